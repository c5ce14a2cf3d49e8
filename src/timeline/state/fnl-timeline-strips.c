#include "config.h"

/* Which strips there are, and how the user has arranged them. */

#include "fnl-filter.h"
#include "fnl-timeline-private.h"

/* A trace may have thousands of counters, so only its first few show unasked. */
#define N_COUNTERS_SHOWN 6

void
fnl_timeline_reset_strips (FnlTimeline *self)
{
  self->current_strip = self->task_strip = self->path_strip = NULL;
  self->is_reordered = FALSE;
  g_ptr_array_set_size (self->track_strips, 0);
  g_ptr_array_set_size (self->counter_strips, 0);
  g_ptr_array_set_size (self->strips, 0);
  fnl_timeline_update_strips (self);
}

static void
sort_strips (FnlTimeline *self)
{
  if (!self->is_reordered)
    g_ptr_array_sort_with_data (self->strips, fnl_strip_compare, self->session);
}

static void
add_strips (FnlTimeline *self, GPtrArray *by_id, FnlStripKind kind, guint count)
{
  while (by_id->len < count)
    {
      FnlStrip *strip = fnl_strip_new (kind, by_id->len);

      g_ptr_array_add (by_id, strip);
      g_ptr_array_add (self->strips, strip);
    }
}

/* Of a frame log's many columns, those about the whole frame. */
static gboolean
is_headline (const FnlCounter *counter)
{
  return g_strcmp0 (counter->group, FNL_FRAME_LOG_GROUP) != 0
         || (counter->unit != FNL_UNIT_NONE && strchr (counter->name, '/') == NULL);
}

static void
choose_counters (FnlTimeline *self)
{
  guint n_shown = 0;

  for (guint i = 0; i < self->counter_strips->len; i++)
    {
      FnlStrip *strip = g_ptr_array_index (self->counter_strips, i);
      gboolean is_candidate = !fnl_strip_is_empty (strip, self->session)
                              && self->session->counters[i].cpu_time_of == FNL_ID_NONE
                              && is_headline (&self->session->counters[i]);

      n_shown += is_candidate;
      if (!strip->was_chosen)
        strip->is_hidden = !is_candidate || n_shown > N_COUNTERS_SHOWN;
    }
}

gboolean
fnl_timeline_renew_strips (FnlTimeline *self)
{
  gboolean has_any = FALSE;

  for (guint i = 0; self->previous != NULL && i < self->strips->len; i++)
    {
      FnlStrip *strip = g_ptr_array_index (self->strips, i);

      if (g_str_equal (fnl_strip_get_name (strip, self->previous),
                       fnl_strip_get_name (strip, self->session)))
        continue;

      strip->is_hidden = strip->is_collapsed = strip->was_chosen = FALSE;
      strip->dock = FNL_DOCK_NONE;
      strip->max_depth = 0;
      g_array_set_size (strip->fence_samples, 0);
      if (strip == self->current_strip)
        self->current_strip = NULL;
      has_any = TRUE;
    }

  return has_any;
}

gboolean
fnl_timeline_update_strips (FnlTimeline *self)
{
  g_autoptr (FnlFilter) filter = fnl_filter_new (self->track_filter);
  guint old_count = self->strips->len;

  if (self->session == NULL)
    return FALSE;

  add_strips (self, self->track_strips, FNL_STRIP_TRACK, self->session->n_tracks);
  add_strips (self, self->counter_strips, FNL_STRIP_COUNTER, self->session->n_counters);
  choose_counters (self);

  /* Names and sort hints may come long after a track's first span. */
  sort_strips (self);
  for (guint i = 0; i < self->strips->len; i++)
    {
      FnlStrip *strip = g_ptr_array_index (self->strips, i);
      const char *texts[] = { fnl_strip_get_name (strip, self->session),
                              fnl_strip_get_group (strip, self->session) };

      strip->passes_filter =
          strip->title != NULL || fnl_filter_matches_any (filter, texts, G_N_ELEMENTS (texts));
    }

  return self->strips->len != old_count;
}

static const char *
get_switch (FnlTimeline *self, const FnlStrip *strip, FnlTimelineSwitch *which)
{
  if (strip->kind != FNL_STRIP_TRACK)
    {
      *which = FNL_SWITCH_SHOW_GRAPHS;
      return "show-graphs";
    }
  *which = self->session->tracks[strip->id]->kind == FNL_TRACK_GPU_QUEUE ? FNL_SWITCH_SHOW_GPU
                                                                         : FNL_SWITCH_SHOW_CPU;

  return *which == FNL_SWITCH_SHOW_GPU ? "show-gpu" : "show-cpu";
}

gboolean
fnl_timeline_wants_strip (FnlTimeline *self, const FnlStrip *strip)
{
  FnlTimelineSwitch which;

  /* The id of a track that a flight recorder has forgotten has no name and no data. */
  if (strip->title == NULL && *fnl_strip_get_name (strip, self->session) == '\0'
      && fnl_strip_is_empty (strip, self->session))
    return FALSE;

  get_switch (self, strip, &which);

  return strip->kind == FNL_STRIP_STEPS
         || (!strip->is_hidden && strip->passes_filter && self->switches[which]);
}

void
fnl_timeline_unhide_strip (FnlTimeline *self, FnlStrip *strip)
{
  FnlTimelineSwitch which;

  if (fnl_timeline_wants_strip (self, strip))
    return;

  g_object_set (self, get_switch (self, strip, &which), TRUE, NULL);
  if (!strip->passes_filter)
    g_object_set (self, "track-filter", "", NULL);
  fnl_timeline_set_strip_hidden (self, strip, FALSE);
}

const GPtrArray *
fnl_timeline_get_strips (FnlTimeline *self)
{
  return self->strips;
}

FnlStrip *
fnl_timeline_get_track_strip (FnlTimeline *self, FnlTrackId track)
{
  return track < self->track_strips->len ? g_ptr_array_index (self->track_strips, track) : NULL;
}

FnlStrip *
fnl_timeline_get_current_strip (FnlTimeline *self)
{
  return self->current_strip;
}

void
fnl_timeline_set_current_strip (FnlTimeline *self, FnlStrip *strip)
{
  if (self->current_strip == strip)
    return;

  self->current_strip = strip;
  fnl_timeline_emit (self, FNL_CHANGE_OVERLAY);
}

GArray *
fnl_timeline_list_visible_tracks (FnlTimeline *self)
{
  GArray *tracks = g_array_new (FALSE, FALSE, sizeof (FnlTrackId));

  for (FnlTrackId id = 0; id < self->track_strips->len; id++)
    if (fnl_timeline_wants_strip (self, g_ptr_array_index (self->track_strips, id)))
      g_array_append_val (tracks, id);

  return tracks;
}

static void
remove_strip (FnlTimeline *self, FnlStrip *strip)
{
  if (strip == self->current_strip)
    self->current_strip = NULL;
  if (strip == self->task_strip)
    self->task_strip = NULL;
  if (strip == self->path_strip)
    {
      self->path_strip = NULL;
      g_clear_pointer (&self->path_links, fnl_links_free);
    }
  g_ptr_array_remove (self->strips, strip);
  self->layout.is_valid = FALSE;
}

void
fnl_timeline_set_strip_hidden (FnlTimeline *self, FnlStrip *strip, gboolean hidden)
{
  strip->was_chosen = TRUE;
  if (strip->is_hidden == !!hidden)
    return;

  strip->is_hidden = !!hidden;
  if (strip->title != NULL)
    remove_strip (self, strip);
  fnl_timeline_emit (self, FNL_CHANGE_TRACKS);
}

void
fnl_timeline_set_tracks_hidden (FnlTimeline *self, gboolean hidden)
{
  for (guint i = 0; i < self->track_strips->len; i++)
    {
      FnlStrip *strip = g_ptr_array_index (self->track_strips, i);

      if (strip->passes_filter)
        strip->is_hidden = !!hidden;
    }
  fnl_timeline_emit (self, FNL_CHANGE_TRACKS);
}

static void
rearranged (FnlTimeline *self)
{
  self->layout.is_fresh = TRUE;
  fnl_timeline_emit (self, FNL_CHANGE_LAYOUT);
}

void
fnl_timeline_set_strip_collapsed (FnlTimeline *self, FnlStrip *strip, gboolean collapsed)
{
  strip->is_collapsed = !!collapsed;
  rearranged (self);
}

void
fnl_timeline_set_strip_dock (FnlTimeline *self, FnlStrip *strip, FnlDock dock)
{
  strip->dock = dock;
  rearranged (self);
}

void
fnl_timeline_set_strip_depth (FnlTimeline *self, FnlStrip *strip, guint max_depth)
{
  strip->max_depth = max_depth;
  rearranged (self);
}

void
fnl_timeline_move_strip (FnlTimeline *self, FnlStrip *strip, FnlStrip *target)
{
  guint from;
  guint to;

  if (strip == target || !g_ptr_array_find (self->strips, strip, &from)
      || !g_ptr_array_find (self->strips, target, &to))
    return;

  g_ptr_array_insert (self->strips, (int) to, g_ptr_array_steal_index (self->strips, from));
  strip->dock = target->dock;
  self->is_reordered = TRUE;
  rearranged (self);
}

FnlStrip *
fnl_timeline_find_neighbour (FnlTimeline *self, const FnlStrip *strip, gboolean below)
{
  FnlStrip *previous = NULL;

  fnl_timeline_lay_out (self);
  for (FnlDock dock = 0; dock < FNL_N_DOCKS; dock++)
    for (guint i = 0; i < self->strips->len; i++)
      {
        FnlStrip *other = g_ptr_array_index (self->strips, i);

        if (other->dock != dock || (other->height == 0 && other != strip))
          continue;
        if (below ? previous == strip : other == strip)
          return below ? other : previous;

        previous = other;
      }

  return NULL;
}

/* Scrolls to a graph that the user has just asked for. */
static void
show_graph (FnlTimeline *self, FnlStrip *strip)
{
  fnl_timeline_unhide_strip (self, strip);
  self->layout.is_valid = FALSE;
  fnl_timeline_lay_out (self);
  fnl_timeline_scroll_into_view (
      self, strip,
      (FnlRect){ .y = fnl_timeline_get_strip_top (self, strip), .height = strip->height });
}

void
fnl_timeline_set_counter_visible (FnlTimeline *self, FnlCounterId counter, gboolean visible)
{
  if (counter >= self->counter_strips->len)
    return;

  if (visible)
    show_graph (self, g_ptr_array_index (self->counter_strips, counter));
  else
    fnl_timeline_set_strip_hidden (self, g_ptr_array_index (self->counter_strips, counter), TRUE);
}

gboolean
fnl_timeline_get_counter_visible (FnlTimeline *self, FnlCounterId counter)
{
  return counter < self->counter_strips->len
         && !((const FnlStrip *) g_ptr_array_index (self->counter_strips, counter))->is_hidden;
}

static FnlStrip *
find_plot (FnlTimeline *self, const char *key)
{
  for (guint i = 0; i < self->strips->len; i++)
    {
      FnlStrip *strip = g_ptr_array_index (self->strips, i);

      if (g_strcmp0 (strip->key, key) == 0)
        return strip;
    }

  return NULL;
}

/* Adds a strip that the session does not have, at the top, where it stays in sight. */
static FnlStrip *
add_own_strip (FnlTimeline *self, FnlStripKind kind)
{
  FnlStrip *strip = fnl_strip_new (kind, self->n_plots_added++);

  strip->dock = FNL_DOCK_TOP;
  g_ptr_array_insert (self->strips, 0, strip);
  sort_strips (self);

  return strip;
}

static void
retitle (FnlStrip *strip, const char *title)
{
  g_free (strip->title);
  strip->title = g_utf8_make_valid (title, -1);
  g_clear_pointer (&strip->names, fnl_interner_unref);
  strip->names = fnl_interner_new ();
}

static const char *
keep_name (FnlStrip *strip, const char *name)
{
  return name != NULL ? fnl_interner_add (strip->names, name, strlen (name)) : "";
}

void
fnl_timeline_set_plot (FnlTimeline *self,
                       const char *key,
                       const char *title,
                       const FnlCounter *series,
                       guint n_series,
                       FnlPlotFlags flags)
{
  FnlStrip *strip = find_plot (self, key);
  gboolean is_new = strip == NULL;

  if (self->session == NULL)
    return;

  if (is_new)
    {
      strip = add_own_strip (self, FNL_STRIP_PLOT);
      strip->key = g_strdup (key);
      strip->series = g_array_new (FALSE, TRUE, sizeof (FnlCounter));
      g_array_set_clear_func (strip->series, (GDestroyNotify) fnl_counter_clear);
    }

  retitle (strip, title);
  strip->plot_flags = flags;
  g_array_set_size (strip->series, 0);
  g_array_set_size (strip->series, n_series);
  for (guint i = 0; i < n_series; i++)
    {
      FnlCounter *copy = &g_array_index (strip->series, FnlCounter, i);

      fnl_counter_init_copy (copy, &series[i]);
      copy->name = keep_name (strip, series[i].name);
      copy->group = NULL;
    }

  if (is_new)
    show_graph (self, strip);
  fnl_timeline_emit (self, is_new ? FNL_CHANGE_TRACKS : FNL_CHANGE_LAYOUT);
}

void
fnl_timeline_remove_plot (FnlTimeline *self, const char *key)
{
  FnlStrip *strip = find_plot (self, key);

  if (strip != NULL)
    fnl_timeline_set_strip_hidden (self, strip, TRUE);
}

gboolean
fnl_timeline_has_plot (FnlTimeline *self, const char *key)
{
  return find_plot (self, key) != NULL;
}

void
fnl_timeline_set_steps (FnlTimeline *self,
                        FnlStrip **slot,
                        const char *title,
                        const FnlStep *steps,
                        guint n_steps)
{
  FnlStrip *strip = *slot;

  if (n_steps == 0)
    {
      if (strip != NULL)
        remove_strip (self, strip);
      return;
    }

  if (strip == NULL)
    {
      strip = *slot = add_own_strip (self, FNL_STRIP_STEPS);
      strip->steps = g_array_new (FALSE, FALSE, sizeof (FnlStep));
      /* It comes and goes with each click, and from the bottom it moves no track under the pointer.
       */
      if (slot == &self->task_strip)
        strip->dock = FNL_DOCK_BOTTOM;
    }

  retitle (strip, title);
  g_array_set_size (strip->steps, 0);
  g_array_append_vals (strip->steps, steps, n_steps);
  for (guint i = 0; i < n_steps; i++)
    {
      FnlStep *step = &g_array_index (strip->steps, FnlStep, i);

      step->label = keep_name (strip, step->label);
      if (step->item.kind == FNL_ITEM_RANGE || step->item.kind == FNL_ITEM_FRAME)
        step->item = FNL_NO_ITEM;
    }
  self->layout.is_valid = FALSE;
}

void
fnl_timeline_set_path (FnlTimeline *self,
                       const char *title,
                       const FnlStep *steps,
                       guint n_steps,
                       const FnlArrow *arrows,
                       guint n_arrows)
{
  if (self->session == NULL)
    return;

  fnl_timeline_set_steps (self, &self->path_strip, title, steps, n_steps);
  g_clear_pointer (&self->path_links, fnl_links_free);
  if (n_steps > 0)
    self->path_links = fnl_links_new_for_arrows (arrows, n_arrows);
  fnl_timeline_emit (self, FNL_CHANGE_LAYOUT);
}

gboolean
fnl_timeline_has_path (FnlTimeline *self)
{
  return self->path_strip != NULL;
}
