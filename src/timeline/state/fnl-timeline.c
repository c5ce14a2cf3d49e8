#include "config.h"

#include "fnl-timeline-private.h"
#include "fnl-waits.h"

G_DEFINE_FINAL_TYPE (FnlTimeline, fnl_timeline, G_TYPE_OBJECT)

enum
{
  PROP_MAX_DEPTH = 1,
  PROP_ROW_HEIGHT,
  PROP_HEADER_WIDTH,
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
  /* The flags to emit, besides FNL_CHANGE_OPTIONS, when the option is toggled. */
  FnlTimelineChange change;
} switch_specs[FNL_N_SWITCHES] = {
  [FNL_SWITCH_DARK] = { "dark" },
  [FNL_SWITCH_FOLLOWING] = { "following" },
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

/* Tells the selection which tracks are visible. */
static void
publish_tracks (FnlTimeline *self)
{
  GArray *tracks = g_array_new (FALSE, FALSE, sizeof (FnlTrackId));

  for (FnlTrackId id = 0; id < self->scene.by_id[FNL_STRIP_TRACK]->len; id++)
    if (fnl_scene_wants_strip (&self->scene, fnl_scene_get_track_strip (&self->scene, id)))
      g_array_append_val (tracks, id);

  fnl_selection_take_tracks (self->selection, tracks);
}

void
fnl_timeline_emit (FnlTimeline *self, FnlTimelineChange change)
{
  if (change
      & (FNL_CHANGE_SESSION | FNL_CHANGE_VIEW | FNL_CHANGE_TRACKS | FNL_CHANGE_OPTIONS
         | FNL_CHANGE_LAYOUT))
    self->scene.layout.is_valid = FALSE;
  if (change & (FNL_CHANGE_TRACKS | FNL_CHANGE_OPTIONS))
    self->scene.layout.is_fresh = self->scene.layout.is_rearranged = TRUE;
  if (change & (FNL_CHANGE_TRACKS | FNL_CHANGE_SESSION))
    publish_tracks (self);

  g_signal_emit (self, changed_signal, 0, (guint) change);
}

static void
set_switch (FnlTimeline *self, FnlTimelineSwitch which, gboolean is_on)
{
  if (self->scene.switches[which] == !!is_on)
    return;

  self->scene.switches[which] = !!is_on;
  fnl_scene_update (&self->scene);
  if (which == FNL_SWITCH_FOLLOWING && is_on)
    fnl_timeline_update_view (self);
  else if (which == FNL_SWITCH_DARK)
    fnl_scene_forget_timer_colors (&self->scene);
  else if (which == FNL_SWITCH_RENDER_FRAMES)
    fnl_timeline_reset_frame_bars (self);
  else if (which >= FNL_SWITCH_FIRST_TASK)
    fnl_timeline_update_links (self, TRUE);
  else if (switch_specs[which].change == FNL_CHANGE_TRACKS && !is_on)
    g_array_append_vals (self->hidings,
                         &(FnlHiding){ NULL, (FnlStripFamily) (which - FNL_SWITCH_SHOW_GPU) }, 1);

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
    case PROP_MAX_DEPTH:
      self->scene.max_depth = g_value_get_uint (value);
      break;
    case PROP_ROW_HEIGHT:
      self->scene.nominal_row_height = g_value_get_int (value);
      self->scene.layout.is_rearranged = TRUE;
      change = FNL_CHANGE_LAYOUT;
      break;
    case PROP_HEADER_WIDTH:
      self->scene.nominal_header_width = g_value_get_int (value);
      change = FNL_CHANGE_LAYOUT;
      break;
    case PROP_TRACK_FILTER:
      if (!replace_text (&self->track_filter, value))
        return;
      fnl_timeline_update_strips (self, FALSE);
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
      if (!replace_text (&self->scene.font_family, value))
        return;
      fnl_scene_forget_fonts (&self->scene);
      break;
    case PROP_TEXT_SCALE:
      self->scene.text_scale = g_value_get_double (value);
      fnl_scene_forget_fonts (&self->scene);
      break;
    case PROP_WAIT_PATTERN:
      if (!replace_text (&self->scene.wait_pattern, value))
        return;
      fnl_scene_forget_timer_colors (&self->scene);
      fnl_timeline_update_links (self, TRUE);
      break;
    default:
      set_switch (self, id - PROP_FIRST_SWITCH, g_value_get_boolean (value));
      return;
    }

  fnl_scene_update (&self->scene);
  g_object_notify_by_pspec (object, pspec);
  fnl_timeline_emit (self, change);
}

static void
fnl_timeline_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  FnlTimeline *self = FNL_TIMELINE (object);

  switch (id)
    {
    case PROP_MAX_DEPTH:
      g_value_set_uint (value, self->scene.max_depth);
      break;
    case PROP_ROW_HEIGHT:
      g_value_set_int (value, self->scene.nominal_row_height);
      break;
    case PROP_HEADER_WIDTH:
      g_value_set_int (value, self->scene.nominal_header_width);
      break;
    case PROP_TRACK_FILTER:
      g_value_set_string (value, self->track_filter);
      break;
    case PROP_SEARCH:
      g_value_set_string (value, self->search);
      break;
    case PROP_FONT_FAMILY:
      g_value_set_string (value, self->scene.font_family);
      break;
    case PROP_TEXT_SCALE:
      g_value_set_double (value, self->scene.text_scale);
      break;
    case PROP_WAIT_PATTERN:
      g_value_set_string (value, self->scene.wait_pattern);
      break;
    default:
      g_value_set_boolean (value, self->scene.switches[id - PROP_FIRST_SWITCH]);
      break;
    }
}

/* Forgets all that belonged to the previous trace. */
static FnlTimelineChange
start_trace (FnlTimeline *self)
{
  self->highlighted = FNL_ID_NONE;
  g_clear_pointer (&self->scene.matches, fnl_matches_free);
  g_clear_pointer (&self->scene.path_links, fnl_links_free);
  fnl_timeline_reset_strips (self);
  fnl_timeline_reset_frame_bars (self);
  fnl_timeline_reset_view (self);

  return FNL_CHANGE_VIEW | FNL_CHANGE_TRACKS | FNL_CHANGE_HIGHLIGHT;
}

/* Updates the timeline for a newer snapshot of the same trace. @old is the previous snapshot. */
static FnlTimelineChange
advance_trace (FnlTimeline *self, const FnlSession *old)
{
  FnlTimelineChange change = 0;
  FnlViewport before = self->scene.viewport;

  if (fnl_timeline_update_strips (self, self->scene.session->names != old->names))
    change |= FNL_CHANGE_TRACKS;

  if (fnl_selection_has_lost_timer (self->selection, self->highlighted))
    {
      self->highlighted = FNL_ID_NONE;
      change |= FNL_CHANGE_HIGHLIGHT;
    }

  /* A complete trace gets a new snapshot only when the user changes how its frames are defined, so
   * the frame bars must be reset. */
  if (old->is_complete)
    fnl_timeline_reset_frame_bars (self);
  else if (fnl_session_get_unfinished_frame (old, FNL_FRAME_GAME) != NULL
           || fnl_session_get_unfinished_frame (old, FNL_FRAME_RENDER) != NULL)
    g_clear_pointer (&self->bars.worst, g_array_unref);

  fnl_timeline_update_view (self);
  if (before.start != self->scene.viewport.start || before.scale != self->scene.viewport.scale)
    change |= FNL_CHANGE_VIEW;

  return change;
}

/* Brings the scene up to date with the selection, and emits @change together with the further
 * changes that it causes. */
static void
on_selection_changed (FnlTimeline *self, FnlTimelineChange change, FnlSelection *selection)
{
  FnlScene *scene = &self->scene;

  scene->range = fnl_selection_get_range (selection);
  scene->item = *fnl_selection_get_item (selection);
  scene->budget = fnl_selection_get_budget (selection);

  if (change & FNL_CHANGE_SESSION)
    {
      g_autoptr (FnlSession) old = scene->session;
      FnlSession *session = fnl_selection_get_session (selection);

      scene->session = session != NULL ? fnl_session_ref (session) : NULL;
      fnl_scene_update (scene);
      fnl_scene_forget_timer_colors (scene);
      change |= old != NULL && session != NULL && old->lineage == session->lineage
                    ? advance_trace (self, old)
                    : start_trace (self);
      fnl_timeline_update_matches (self, change & FNL_CHANGE_HIGHLIGHT);
    }

  if ((change & FNL_CHANGE_SELECTION) && scene->item.track != FNL_ID_NONE)
    scene->current_strip = fnl_scene_get_track_strip (scene, scene->item.track);
  if (change & (FNL_CHANGE_SESSION | FNL_CHANGE_SELECTION))
    {
      fnl_timeline_check_trail (self);
      fnl_timeline_update_links (self, change & FNL_CHANGE_SELECTION);
    }
  fnl_timeline_emit (self, change);
}

static void
fnl_timeline_finalize (GObject *object)
{
  FnlTimeline *self = FNL_TIMELINE (object);
  FnlScene *scene = &self->scene;

  g_clear_pointer (&scene->session, fnl_session_unref);
  fnl_scene_update (scene);
  start_trace (self);
  fnl_worker_free (self->links_worker);
  fnl_worker_free (self->search_worker);
  fnl_scene_forget_fonts (scene);
  fnl_scene_forget_timer_colors (scene);
  fnl_links_free (scene->links);
  fnl_links_free (scene->trail_links);
  g_ptr_array_unref (scene->strips);
  for (FnlStripKind kind = 0; kind < FNL_N_STRIP_KINDS; kind++)
    g_ptr_array_unref (scene->by_id[kind]);
  g_free (scene->font_family);
  g_free (scene->wait_pattern);
  g_hash_table_unref (self->cache.labels);
  g_array_unref (self->history);
  g_array_unref (self->cache.label_bounds);
  g_array_unref (self->trail);
  g_array_unref (self->hidings);
  g_hash_table_unref (self->remembered_strips);
  g_array_unref (scene->notes);
  g_free (self->track_filter);
  g_free (self->search);
  g_object_unref (self->selection);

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

  properties[PROP_MAX_DEPTH] =
      g_param_spec_uint ("max-depth", NULL, NULL, 0, FNL_MAX_DEPTH, 0, flags);
  properties[PROP_ROW_HEIGHT] = g_param_spec_int ("row-height", NULL, NULL, FNL_COMPACT_ROW_HEIGHT,
                                                  FNL_ROW_HEIGHT, FNL_ROW_HEIGHT, flags);
  properties[PROP_HEADER_WIDTH] =
      g_param_spec_int ("header-width", NULL, NULL, FNL_MIN_HEADER_WIDTH, FNL_MAX_HEADER_WIDTH,
                        FNL_HEADER_WIDTH, flags);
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
note_mark_clear (gpointer data)
{
  g_free (((FnlNoteMark *) data)->text);
}

static void
fnl_timeline_init (FnlTimeline *self)
{
  self->scene = (FnlScene){
    .nominal_row_height = FNL_ROW_HEIGHT,
    .nominal_header_width = FNL_HEADER_WIDTH,
    .text_scale = 1,
    .font_family = g_strdup (FNL_DEFAULT_FONT_FAMILY),
    .wait_pattern = g_strdup (FNL_DEFAULT_WAIT_PATTERN),
    .width = FNL_HEADER_WIDTH + 1000,
    .height = 600,
    .viewport = { .scale = 1, .width = 1000 },
    .bars = &self->bars,
    .strips = g_ptr_array_new_with_free_func ((GDestroyNotify) fnl_strip_free),
    .cache = &self->cache,
    .trail_links = fnl_links_new_for_arrows (NULL, 0),
  };
  for (guint i = 0; i < FNL_N_SWITCHES; i++)
    self->scene.switches[i] = switch_specs[i].is_on;
  for (FnlStripKind kind = 0; kind < FNL_N_STRIP_KINDS; kind++)
    self->scene.by_id[kind] = g_ptr_array_new ();

  self->cache.labels = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  self->cache.label_bounds = g_array_new (FALSE, FALSE, sizeof (FnlRect));
  self->trail = g_array_new (FALSE, FALSE, sizeof (FnlTrailStop));
  self->hidings = g_array_new (FALSE, FALSE, sizeof (FnlHiding));
  self->remembered_strips =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_variant_unref);
  self->scene.notes = g_array_new (FALSE, FALSE, sizeof (FnlNoteMark));
  g_array_set_clear_func (self->scene.notes, note_mark_clear);
  self->track_filter = g_strdup ("");
  self->search = g_strdup ("");
  self->history = g_array_new (FALSE, FALSE, sizeof (FnlRange));
  self->links_worker = fnl_worker_new (&fnl_timeline_links_job, self);
  self->search_worker = fnl_worker_new (&fnl_timeline_search_job, self);

  self->selection = g_object_new (FNL_TYPE_SELECTION, NULL);
  g_signal_connect_object (self->selection, "changed", G_CALLBACK (on_selection_changed), self,
                           G_CONNECT_SWAPPED);
  on_selection_changed (self, FNL_CHANGE_SESSION | FNL_CHANGE_SELECTION, self->selection);
}

FnlTimeline *
fnl_timeline_new (void)
{
  return g_object_new (FNL_TYPE_TIMELINE, NULL);
}

void
fnl_timeline_set_following (FnlTimeline *self, gboolean following)
{
  set_switch (self, FNL_SWITCH_FOLLOWING, following);
}

gboolean
fnl_timeline_get_following (FnlTimeline *self)
{
  return self->scene.switches[FNL_SWITCH_FOLLOWING];
}

void
fnl_timeline_set_session (FnlTimeline *self, FnlSession *session)
{
  g_return_if_fail (FNL_IS_TIMELINE (self));

  fnl_selection_set_session (self->selection, session);
}

FnlSession *
fnl_timeline_get_session (FnlTimeline *self)
{
  return self->scene.session;
}

FnlSelection *
fnl_timeline_get_selection (FnlTimeline *self)
{
  return self->selection;
}

const FnlScene *
fnl_timeline_get_scene (FnlTimeline *self)
{
  return &self->scene;
}

const FnlScene *
fnl_timeline_lay_out (FnlTimeline *self)
{
  fnl_scene_lay_out (&self->scene);

  return &self->scene;
}

gboolean
fnl_timeline_is_busy (FnlTimeline *self)
{
  return fnl_worker_is_busy (self->links_worker) || fnl_worker_is_busy (self->search_worker);
}

void
fnl_timeline_set_notes (FnlTimeline *self, const FnlNoteMark *marks, guint n_marks)
{
  g_array_set_size (self->scene.notes, 0);
  for (guint i = 0; i < n_marks; i++)
    g_array_append_vals (self->scene.notes,
                         &(FnlNoteMark){ marks[i].range, marks[i].span,
                                         g_strndup (marks[i].text, strcspn (marks[i].text, "\n")) },
                         1);

  fnl_timeline_emit (self, FNL_CHANGE_OVERLAY);
}
