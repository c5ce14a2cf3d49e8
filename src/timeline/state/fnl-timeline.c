#include "config.h"

#include <math.h>

#include "fnl-placeholder.h"
#include "fnl-timeline-private.h"

#define MAX_CACHED_LABELS 4096

#include "fnl-waits.h"
#include "frames/fnl-frame-summary.h"

G_DEFINE_FINAL_TYPE (FnlTimeline, fnl_timeline, G_TYPE_OBJECT)

enum
{
  PROP_BUDGET = 1,
  PROP_MAX_DEPTH,
  PROP_ROW_HEIGHT,
  PROP_TRACK_FILTER,
  PROP_SEARCH,
  PROP_FONT_FAMILY,
  PROP_TEXT_SCALE,
  PROP_WAIT_PATTERN,
  PROP_FIRST_SWITCH,
  N_PROPERTIES = PROP_FIRST_SWITCH + FNL_N_SWITCHES,
};

static const struct
{
  const char *name;
  gboolean is_on;
  FnlTimelineChange change; /* besides FNL_CHANGE_OPTIONS */
} switch_specs[FNL_N_SWITCHES] = {
  [FNL_SWITCH_DARK] = { "dark" },
  [FNL_SWITCH_FOLLOWING] = { "following", FALSE, FNL_CHANGE_VIEW },
  [FNL_SWITCH_COLOR_BY_LENGTH] = { "color-by-length" },
  [FNL_SWITCH_HIDE_EMPTY] = { "hide-empty", TRUE },
  [FNL_SWITCH_SHOW_GPU] = { "show-gpu", TRUE, FNL_CHANGE_TRACKS },
  [FNL_SWITCH_SHOW_CPU] = { "show-cpu", TRUE, FNL_CHANGE_TRACKS },
  [FNL_SWITCH_SHOW_GRAPHS] = { "show-graphs", TRUE, FNL_CHANGE_TRACKS },
  [FNL_SWITCH_SHOW_BOOKMARKS] = { "show-bookmarks", TRUE },
  [FNL_SWITCH_SHOW_LOG] = { "show-log" },
  [FNL_SWITCH_RENDER_FRAMES] = { "render-frames" },
  [FNL_SWITCH_GPU_OVERLAYS] = { "gpu-overlays", TRUE },
  [FNL_SWITCH_GPU_LINES] = { "gpu-lines" },
  [FNL_SWITCH_FENCE_LINES] = { "fence-lines", TRUE },
  [FNL_SWITCH_FIRST_TASK] = { "task-transitions", TRUE },
  { "task-connections", TRUE },
  { "task-prerequisites" },
  { "task-subsequents" },
  { "task-parents" },
  { "task-nested" },
  { "task-critical-path" },
};

static GParamSpec *properties[N_PROPERTIES];
static guint changed_signal;

void
fnl_timeline_emit (FnlTimeline *self, FnlTimelineChange change)
{
  if (change
      & (FNL_CHANGE_SESSION | FNL_CHANGE_VIEW | FNL_CHANGE_TRACKS | FNL_CHANGE_OPTIONS
         | FNL_CHANGE_LAYOUT))
    self->layout.is_valid = FALSE;
  if (change & (FNL_CHANGE_TRACKS | FNL_CHANGE_OPTIONS))
    self->layout.is_fresh = TRUE;

  g_signal_emit (self, changed_signal, 0, (guint) change);
}

static void
clear_fonts (FnlTimeline *self)
{
  for (guint i = 0; i < FNL_N_FONTS; i++)
    g_clear_pointer (&self->fonts[i], fnl_font_free);
  self->font_scale = 0;
}

int
fnl_timeline_grow (const FnlTimeline *self, int size)
{
  return (int) lround (size * MAX (self->text_scale, 1));
}

/* A picture has thousands of labels, and searching the catalogue for each would slow it down. */
const char *
fnl_timeline_get_label (FnlTimeline *self, const char *name)
{
  gpointer translation;

  if (strnlen (name, FNL_MAX_PLACEHOLDER_LENGTH + 1) > FNL_MAX_PLACEHOLDER_LENGTH)
    return name;

  if (!g_hash_table_lookup_extended (self->labels, name, NULL, &translation))
    {
      if (g_hash_table_size (self->labels) == MAX_CACHED_LABELS)
        g_hash_table_remove_all (self->labels);
      translation = fnl_placeholder_translate (name);
      g_hash_table_insert (self->labels, g_strdup (name), translation);
    }

  return translation ?: name;
}

void
fnl_timeline_begin_canvas (FnlTimeline *self,
                           FnlCanvas *canvas,
                           cairo_t *cr,
                           int top,
                           int height,
                           gboolean as_paths)
{
  /* Paths look the same at any scale, so they take the fonts that are there. */
  int scale = as_paths && self->font_scale > 0 ? self->font_scale : fnl_canvas_get_scale (cr);

  if (self->font_scale != scale)
    {
      clear_fonts (self);
      self->fonts[FNL_FONT_REGULAR] =
          fnl_font_new (self->font_family, PANGO_WEIGHT_NORMAL, self->text_scale, scale);
      self->fonts[FNL_FONT_BOLD] =
          fnl_font_new (self->font_family, PANGO_WEIGHT_BOLD, self->text_scale, scale);
      self->font_scale = scale;
    }
  fnl_canvas_begin (canvas, cr, (FnlRect){ 0, top, self->width, height }, self->fonts, scale,
                    as_paths);
}

static void
set_switch (FnlTimeline *self, FnlTimelineSwitch which, gboolean is_on)
{
  if (self->switches[which] == !!is_on)
    return;

  self->switches[which] = !!is_on;
  if (which == FNL_SWITCH_FOLLOWING && is_on)
    fnl_timeline_update_view (self);
  else if (which == FNL_SWITCH_DARK)
    fnl_timeline_reset_timer_colors (self);
  else if (which == FNL_SWITCH_RENDER_FRAMES)
    fnl_timeline_reset_frame_bars (self);
  else if (which >= FNL_SWITCH_FIRST_TASK)
    fnl_timeline_update_links (self, TRUE);

  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_FIRST_SWITCH + which]);
  fnl_timeline_emit (self, which == FNL_SWITCH_FOLLOWING
                               ? FNL_CHANGE_VIEW
                               : FNL_CHANGE_OPTIONS | switch_specs[which].change);
}

static gboolean
replace_text (char **text, const GValue *value)
{
  const char *new_text = g_value_get_string (value) != NULL ? g_value_get_string (value) : "";

  if (g_strcmp0 (*text, new_text) == 0)
    return FALSE;

  g_free (*text);
  *text = g_strdup (new_text);

  return TRUE;
}

static void
fnl_timeline_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  FnlTimeline *self = FNL_TIMELINE (object);
  FnlTimelineChange change = FNL_CHANGE_OPTIONS;

  switch (id)
    {
    case PROP_BUDGET:
      self->budget = g_value_get_int64 (value);
      break;
    case PROP_MAX_DEPTH:
      self->max_depth = g_value_get_uint (value);
      break;
    case PROP_ROW_HEIGHT:
      self->nominal_row_height = g_value_get_int (value);
      change = FNL_CHANGE_LAYOUT;
      break;
    case PROP_TRACK_FILTER:
      if (!replace_text (&self->track_filter, value))
        return;
      fnl_timeline_update_strips (self);
      change = FNL_CHANGE_TRACKS;
      break;
    case PROP_SEARCH:
      if (!replace_text (&self->search, value))
        return;
      if (*self->search != '\0')
        self->highlighted = FNL_ID_NONE;
      fnl_timeline_update_matches (self, TRUE);
      change = FNL_CHANGE_HIGHLIGHT;
      break;
    case PROP_FONT_FAMILY:
      if (!replace_text (&self->font_family, value))
        return;
      clear_fonts (self);
      break;
    case PROP_TEXT_SCALE:
      self->text_scale = g_value_get_double (value);
      clear_fonts (self);
      break;
    case PROP_WAIT_PATTERN:
      if (!replace_text (&self->wait_pattern, value))
        return;
      fnl_timeline_reset_timer_colors (self);
      break;
    default:
      set_switch (self, id - PROP_FIRST_SWITCH, g_value_get_boolean (value));
      return;
    }

  self->row_height = fnl_timeline_grow (self, self->nominal_row_height);
  g_object_notify_by_pspec (object, pspec);
  fnl_timeline_emit (self, change);
}

static void
fnl_timeline_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  FnlTimeline *self = FNL_TIMELINE (object);

  switch (id)
    {
    case PROP_BUDGET:
      g_value_set_int64 (value, self->budget);
      break;
    case PROP_MAX_DEPTH:
      g_value_set_uint (value, self->max_depth);
      break;
    case PROP_ROW_HEIGHT:
      g_value_set_int (value, self->nominal_row_height);
      break;
    case PROP_TRACK_FILTER:
      g_value_set_string (value, self->track_filter);
      break;
    case PROP_SEARCH:
      g_value_set_string (value, self->search);
      break;
    case PROP_FONT_FAMILY:
      g_value_set_string (value, self->font_family);
      break;
    case PROP_TEXT_SCALE:
      g_value_set_double (value, self->text_scale);
      break;
    case PROP_WAIT_PATTERN:
      g_value_set_string (value, self->wait_pattern);
      break;
    default:
      g_value_set_boolean (value, self->switches[id - PROP_FIRST_SWITCH]);
      break;
    }
}

static void
replace_session (FnlTimeline *self, FnlSession *session)
{
  g_autoptr (FnlSession) old = self->session;

  self->session = session != NULL ? fnl_session_ref (session) : NULL;
  self->range = FNL_RANGE_ALL;
  self->selection = FNL_NO_ITEM;
  self->highlighted = FNL_ID_NONE;
  g_clear_pointer (&self->matches, fnl_matches_free);
  g_clear_pointer (&self->path_links, fnl_links_free);
  fnl_timeline_reset_timer_colors (self);
  fnl_timeline_reset_strips (self);
  fnl_timeline_reset_frame_bars (self);
  fnl_timeline_reset_view (self);
  fnl_timeline_update_links (self, TRUE);
  fnl_timeline_update_matches (self, TRUE);
}

static void
fnl_timeline_finalize (GObject *object)
{
  FnlTimeline *self = FNL_TIMELINE (object);

  replace_session (self, NULL);
  clear_fonts (self);
  fnl_links_free (self->links);
  g_ptr_array_unref (self->strips);
  g_ptr_array_unref (self->track_strips);
  g_ptr_array_unref (self->counter_strips);
  g_array_unref (self->history);
  g_free (self->track_filter);
  g_free (self->search);
  g_free (self->font_family);
  g_hash_table_unref (self->labels);
  g_free (self->wait_pattern);
  g_clear_pointer (&self->wait_names, fnl_word_pattern_free);
  g_free (self->timer_colors);

  G_OBJECT_CLASS (fnl_timeline_parent_class)->finalize (object);
}

static void
fnl_timeline_class_init (FnlTimelineClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GParamFlags flags = G_PARAM_READWRITE | G_PARAM_EXPLICIT_NOTIFY | G_PARAM_STATIC_STRINGS;

  object_class->finalize = fnl_timeline_finalize;
  object_class->get_property = fnl_timeline_get_property;
  object_class->set_property = fnl_timeline_set_property;

  properties[PROP_BUDGET] =
      g_param_spec_int64 ("budget", NULL, NULL, 1, 3600 * FNL_SECOND, FNL_DEFAULT_BUDGET, flags);
  properties[PROP_MAX_DEPTH] =
      g_param_spec_uint ("max-depth", NULL, NULL, 0, FNL_MAX_DEPTH, 0, flags);
  properties[PROP_ROW_HEIGHT] = g_param_spec_int ("row-height", NULL, NULL, FNL_COMPACT_ROW_HEIGHT,
                                                  FNL_ROW_HEIGHT, FNL_ROW_HEIGHT, flags);
  properties[PROP_TRACK_FILTER] = g_param_spec_string ("track-filter", NULL, NULL, "", flags);
  properties[PROP_SEARCH] = g_param_spec_string ("search", NULL, NULL, "", flags);
  properties[PROP_FONT_FAMILY] = g_param_spec_string ("font-family", NULL, NULL, NULL, flags);
  properties[PROP_TEXT_SCALE] = g_param_spec_double ("text-scale", NULL, NULL, FNL_MIN_TEXT_SCALE,
                                                     FNL_MAX_TEXT_SCALE, 1, flags);
  properties[PROP_WAIT_PATTERN] =
      g_param_spec_string ("wait-pattern", NULL, NULL, FNL_DEFAULT_WAIT_PATTERN, flags);
  for (guint i = 0; i < FNL_N_SWITCHES; i++)
    properties[PROP_FIRST_SWITCH + i] =
        g_param_spec_boolean (switch_specs[i].name, NULL, NULL, switch_specs[i].is_on, flags);
  g_object_class_install_properties (object_class, N_PROPERTIES, properties);

  changed_signal = g_signal_new ("changed", FNL_TYPE_TIMELINE, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 1, G_TYPE_UINT);
}

static void
fnl_timeline_init (FnlTimeline *self)
{
  for (guint i = 0; i < FNL_N_SWITCHES; i++)
    self->switches[i] = switch_specs[i].is_on;
  self->budget = FNL_DEFAULT_BUDGET;
  self->row_height = self->nominal_row_height = FNL_ROW_HEIGHT;
  self->text_scale = 1;
  self->labels = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  self->track_filter = g_strdup ("");
  self->search = g_strdup ("");
  self->font_family = g_strdup ("Cantarell,Sans");
  self->wait_pattern = g_strdup (FNL_DEFAULT_WAIT_PATTERN);
  self->width = FNL_HEADER_WIDTH + 1000;
  self->height = 600;
  self->viewport = (FnlViewport){ .scale = 1, .width = self->width - FNL_HEADER_WIDTH };
  self->history = g_array_new (FALSE, FALSE, sizeof (FnlRange));
  self->strips = g_ptr_array_new_with_free_func ((GDestroyNotify) fnl_strip_free);
  self->track_strips = g_ptr_array_new ();
  self->counter_strips = g_ptr_array_new ();
  replace_session (self, NULL);
}

FnlTimeline *
fnl_timeline_new (void)
{
  return g_object_new (FNL_TYPE_TIMELINE, NULL);
}

/* A hang that is selected stays so while it grows, and when it ends. */
static gboolean
follow_unfinished_frame (FnlTimeline *self, const FnlSession *old)
{
  for (FnlFrameKind kind = 0; kind < FNL_N_FRAME_KINDS && !old->is_complete; kind++)
    {
      const FnlFrame *hang = fnl_session_get_unfinished_frame (old, kind);
      guint64 index = old->frames[kind].end - 1;

      if (hang != NULL && fnl_range_equal (self->range, (FnlRange){ hang->start, hang->end })
          && fnl_paged_array_has (&self->session->frames[kind], index))
        {
          self->range = fnl_frames_get_range (self->session, kind, index);
          return TRUE;
        }
    }

  return FALSE;
}

gboolean
fnl_timeline_has_lost_timer (FnlTimeline *self, FnlTimerId timer)
{
  return self->previous != NULL && timer < self->previous->timers.end
         && !g_str_equal (fnl_session_get_timer (self->previous, timer)->name,
                          fnl_session_get_timer (self->session, timer)->name);
}

gboolean
fnl_timeline_is_dropped (FnlTimeline *self, FnlRange range)
{
  return self->session != NULL && self->session->extent.start > self->session->origin
         && range.end <= self->session->extent.start;
}

/* A flight recorder may move a task to another index. */
static void
find_selected_task (FnlTimeline *self, const FnlSession *old)
{
  const FnlTask *task = self->selection.kind == FNL_ITEM_TASK
                            ? fnl_tasks_get (&old->tasks, self->selection.task)
                            : NULL;

  if (task != NULL && self->selection.task < self->session->tasks.records.first)
    self->selection.task = fnl_tasks_find_by_id (&self->session->tasks, task->id);
}

static FnlTimelineChange
advance_session (FnlTimeline *self, FnlSession *session)
{
  g_autoptr (FnlSession) old = self->session;
  FnlTimelineChange change = FNL_CHANGE_SESSION;
  FnlViewport before = self->viewport;
  FnlRange range;

  self->session = fnl_session_ref (session);
  fnl_timeline_reset_timer_colors (self);
  if (fnl_timeline_renew_strips (self))
    change |= FNL_CHANGE_TRACKS;
  if (fnl_timeline_update_strips (self))
    change |= FNL_CHANGE_TRACKS;

  if (fnl_timeline_has_lost_timer (self, self->highlighted))
    {
      self->highlighted = FNL_ID_NONE;
      change |= FNL_CHANGE_HIGHLIGHT;
    }

  /* A complete trace changes only when other frames are chosen for it. */
  if (old->is_complete)
    fnl_timeline_reset_frame_bars (self);
  else if (fnl_session_get_unfinished_frame (old, FNL_FRAME_GAME) != NULL
           || fnl_session_get_unfinished_frame (old, FNL_FRAME_RENDER) != NULL)
    g_clear_pointer (&self->bars.worst, g_array_unref);
  if (follow_unfinished_frame (self, old))
    change |= FNL_CHANGE_RANGE;

  fnl_timeline_update_view (self);
  if (before.start != self->viewport.start || before.scale != self->viewport.scale)
    change |= FNL_CHANGE_VIEW;

  find_selected_task (self, old);
  if (self->selection.kind != FNL_ITEM_NONE
      && !fnl_item_get_range (&self->selection, session, &range))
    {
      self->selection = FNL_NO_ITEM;
      change |= FNL_CHANGE_SELECTION;
    }
  fnl_timeline_update_links (self, change & FNL_CHANGE_SELECTION);
  fnl_timeline_update_matches (self, change & FNL_CHANGE_HIGHLIGHT);

  return change;
}

void
fnl_timeline_set_session (FnlTimeline *self, FnlSession *session)
{
  g_return_if_fail (FNL_IS_TIMELINE (self));

  if (session == self->session)
    return;

  if (session != NULL && self->session != NULL && session->lineage == self->session->lineage)
    {
      /* Ids are freed only together with the names. */
      g_autoptr (FnlSession) previous =
          session->names != self->session->names ? fnl_session_ref (self->session) : NULL;

      self->previous = previous;
      fnl_timeline_emit (self, advance_session (self, session));
      self->previous = NULL;
      return;
    }

  replace_session (self, session);
  fnl_timeline_emit (self, FNL_CHANGE_SESSION | FNL_CHANGE_VIEW | FNL_CHANGE_TRACKS
                               | FNL_CHANGE_RANGE | FNL_CHANGE_SELECTION | FNL_CHANGE_HIGHLIGHT);
}

FnlSession *
fnl_timeline_get_session (FnlTimeline *self)
{
  return self->session;
}

void
fnl_timeline_set_following (FnlTimeline *self, gboolean following)
{
  set_switch (self, FNL_SWITCH_FOLLOWING, following);
}

gboolean
fnl_timeline_get_following (FnlTimeline *self)
{
  return self->switches[FNL_SWITCH_FOLLOWING];
}

FnlTime
fnl_timeline_get_budget (FnlTimeline *self)
{
  return self->budget;
}

const FnlTheme *
fnl_timeline_get_theme (FnlTimeline *self)
{
  return fnl_theme_get (self->switches[FNL_SWITCH_DARK]);
}

gboolean
fnl_timeline_is_busy (FnlTimeline *self)
{
  return self->links_job != NULL || self->matches_job != NULL;
}
