#include "config.h"

/* Creates and removes strips, and keeps the user's arrangement of them. */

#include "fnl-basics.h"
#include "fnl-filter.h"
#include "fnl-timeline-private.h"

void
fnl_timeline_reset_strips (FnlTimeline *self)
{
  self->scene.current_strip = self->task_strip = self->path_strip = NULL;
  self->is_reordered = FALSE;
  g_array_set_size (self->hidings, 0);
  g_hash_table_remove_all (self->remembered_strips);
  g_array_set_size (self->scene.notes, 0);
  for (FnlStripKind kind = 0; kind < FNL_N_STRIP_KINDS; kind++)
    g_ptr_array_set_size (self->scene.by_id[kind], 0);
  g_ptr_array_set_size (self->scene.strips, 0);
  fnl_timeline_update_strips (self, FALSE);
}

static void
forget_settings (FnlTimeline *self, FnlStrip *strip)
{
  fnl_strip_apply_settings (strip, NULL);
  strip->chart.is_whole = FALSE;
  g_array_set_size (strip->fence_times, 0);
  if (strip == self->scene.current_strip)
    self->scene.current_strip = NULL;
}

gboolean
fnl_timeline_update_strips (FnlTimeline *self, gboolean ids_were_freed)
{
  g_autoptr (FnlFilter) filter = fnl_filter_new (self->track_filter);
  const FnlSession *session = self->scene.session;
  gboolean has_changed = FALSE;

  for (FnlStripKind kind = 0; session != NULL && kind < FNL_N_STRIP_KINDS; kind++)
    {
      const FnlStripClass *klass = fnl_strip_classes[kind];
      GPtrArray *by_id = self->scene.by_id[kind];

      while (klass->count != NULL && by_id->len < klass->count (session))
        {
          g_ptr_array_add (by_id, fnl_strip_new (kind, by_id->len));
          g_ptr_array_add (self->scene.strips, g_ptr_array_index (by_id, by_id->len - 1));
          has_changed = TRUE;
        }

      FNL_PTR_ARRAY_FOREACH (FnlStrip, strip, by_id)
        {
          const char *old_name = strip->name;

          klass->update (strip, session);
          strip->passes_filter =
              fnl_filter_matches_any (filter, (const char *[]){ strip->name, strip->group }, 2);
          if (ids_were_freed && old_name != NULL && !g_str_equal (old_name, strip->name))
            {
              forget_settings (self, strip);
              has_changed = TRUE;
            }
        }

      if (klass->choose_shown != NULL)
        klass->choose_shown (by_id, session);
    }

  /* Arrange the strips for every snapshot, since names and sort hints may come long after a track's
   * first span. */
  fnl_timeline_arrange_strips (self);

  return has_changed;
}

void
fnl_timeline_set_current_strip (FnlTimeline *self, FnlStrip *strip)
{
  if (self->scene.current_strip == strip)
    return;

  self->scene.current_strip = strip;
  fnl_timeline_emit (self, FNL_CHANGE_OVERLAY);
}

void
fnl_timeline_remove_strip (FnlTimeline *self, FnlStrip *strip)
{
  if (strip == self->scene.current_strip)
    self->scene.current_strip = NULL;
  if (strip == self->task_strip)
    self->task_strip = NULL;
  if (strip == self->path_strip)
    {
      self->path_strip = NULL;
      g_clear_pointer (&self->scene.path_links, fnl_links_free);
    }
  g_ptr_array_remove (self->scene.strips, strip);
  self->scene.layout.is_valid = FALSE;
}

static void
rearranged (FnlTimeline *self)
{
  self->scene.layout.is_fresh = self->scene.layout.is_rearranged = TRUE;
  fnl_timeline_emit (self, FNL_CHANGE_LAYOUT);
}

void
fnl_timeline_set_strip_collapsed (FnlTimeline *self, FnlStrip *strip, gboolean collapsed)
{
  g_return_if_fail (strip != NULL);

  strip->is_collapsed = !!collapsed;
  rearranged (self);
}

void
fnl_timeline_set_strip_section (FnlTimeline *self, FnlStrip *strip, FnlStripSection section)
{
  g_return_if_fail (strip != NULL && section < FNL_N_SECTIONS);

  strip->section = strip->kind != FNL_STRIP_GROUP ? section : FNL_SECTION_MAIN;
  rearranged (self);
}

void
fnl_timeline_set_strip_depth (FnlTimeline *self, FnlStrip *strip, guint max_depth)
{
  g_return_if_fail (strip != NULL);

  strip->max_depth = max_depth;
  rearranged (self);
}

void
fnl_timeline_set_whole_stacks (FnlTimeline *self, FnlStrip *strip, gboolean is_whole)
{
  g_return_if_fail (strip != NULL);

  strip->chart.is_whole = !!is_whole;
  strip->is_collapsed = FALSE;
  rearranged (self);
}

void
fnl_timeline_set_strip_height (FnlTimeline *self, FnlStrip *strip, int height)
{
  g_return_if_fail (strip != NULL && strip->klass->is_resizable);

  strip->chosen_height = CLAMP (height, FNL_MIN_STRIP_HEIGHT, FNL_MAX_STRIP_HEIGHT);
  strip->is_collapsed = FALSE;
  rearranged (self);
}

void
fnl_timeline_set_strip_scale (FnlTimeline *self, FnlStrip *strip, FnlGraphScale scale)
{
  g_return_if_fail (strip != NULL && scale < FNL_N_SCALES);

  strip->scale = scale;
  fnl_timeline_emit (self, FNL_CHANGE_LAYOUT);
}

void
fnl_timeline_move_strip (FnlTimeline *self, FnlStrip *strip, FnlStrip *target)
{
  guint from;
  guint to;

  if (strip == target || strip->kind == FNL_STRIP_GROUP
      || !g_ptr_array_find (self->scene.strips, strip, &from)
      || !g_ptr_array_find (self->scene.strips, target, &to))
    return;

  g_ptr_array_insert (self->scene.strips, (int) to,
                      g_ptr_array_steal_index (self->scene.strips, from));
  strip->section = target->section;
  self->is_reordered = TRUE;
  rearranged (self);
}

FnlStrip *
fnl_timeline_find_neighbour (FnlTimeline *self, const FnlStrip *strip, gboolean below)
{
  FnlStrip *previous = NULL;

  fnl_timeline_lay_out (self);
  for (FnlStripSection section = 0; section < FNL_N_SECTIONS; section++)
    FNL_PTR_ARRAY_FOREACH (FnlStrip, other, self->scene.strips)
      {
        if (other->section != section || (other->height == 0 && other != strip))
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
  self->scene.layout.is_valid = FALSE;
  fnl_timeline_scroll_into_view (self, strip, NULL);
}

void
fnl_timeline_set_counter_visible (FnlTimeline *self, FnlCounterId counter, gboolean visible)
{
  const GPtrArray *strips = self->scene.by_id[FNL_STRIP_COUNTER];

  if (counter < strips->len && visible)
    show_graph (self, g_ptr_array_index (strips, counter));
  else if (counter < strips->len)
    fnl_timeline_set_strip_hidden (self, g_ptr_array_index (strips, counter), TRUE);
}

gboolean
fnl_timeline_get_counter_visible (FnlTimeline *self, FnlCounterId counter)
{
  const GPtrArray *strips = self->scene.by_id[FNL_STRIP_COUNTER];

  return counter < strips->len && !((FnlStrip *) g_ptr_array_index (strips, counter))->is_hidden;
}

static FnlStrip *
find_plot (FnlTimeline *self, const char *key)
{
  FNL_PTR_ARRAY_FOREACH (FnlStrip, strip, self->scene.strips)
    if (g_strcmp0 (strip->key, key) == 0)
      return strip;

  return NULL;
}

/* Adds a strip that does not come from the session, such as a plot, and pins it to the top so that
 * it stays in sight. */
static FnlStrip *
add_own_strip (FnlTimeline *self, FnlStripKind kind)
{
  FnlStrip *strip = fnl_strip_new (kind, self->n_plots_added++);

  strip->section = FNL_SECTION_TOP;
  g_ptr_array_insert (self->scene.strips, 0, strip);
  fnl_timeline_arrange_strips (self);

  return strip;
}

static const char *
keep_name (FnlStrip *strip, const char *name)
{
  return name != NULL ? fnl_interner_add (strip->names, name, strlen (name)) : "";
}

void
fnl_strip_retitle (FnlStrip *strip, const char *title)
{
  g_clear_pointer (&strip->names, fnl_interner_unref);
  strip->names = fnl_interner_new ();
  strip->name = keep_name (strip, title);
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

  g_return_if_fail (key != NULL && title != NULL && (series != NULL || n_series == 0));

  if (self->scene.session == NULL)
    return;

  if (is_new)
    {
      strip = add_own_strip (self, FNL_STRIP_PLOT);
      strip->key = g_strdup (key);
      strip->series = g_array_new (FALSE, TRUE, sizeof (FnlCounter));
      g_array_set_clear_func (strip->series, (GDestroyNotify) fnl_counter_clear);
    }

  fnl_strip_retitle (strip, title);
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

  if (is_new && (flags & FNL_PLOT_UNASKED) != 0)
    {
      strip->section = FNL_SECTION_MAIN;
      strip->rank = FNL_RANK_COUNTER;
      fnl_timeline_arrange_strips (self);
    }
  else if (is_new)
    {
      show_graph (self, strip);
    }

  if (is_new)
    fnl_timeline_recall_plot (self, strip);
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
        fnl_timeline_remove_strip (self, strip);
      return;
    }

  if (strip == NULL)
    {
      strip = *slot = add_own_strip (self, FNL_STRIP_STEPS);
      strip->steps = g_array_new (FALSE, FALSE, sizeof (FnlStep));
      /* The strip of task stages comes and goes with each click. Pin it to the bottom, where that
       * does not shift the track under the pointer. */
      if (slot == &self->task_strip)
        strip->section = FNL_SECTION_BOTTOM;
    }

  fnl_strip_retitle (strip, title);
  g_array_set_size (strip->steps, 0);
  g_array_append_vals (strip->steps, steps, n_steps);
  FNL_ARRAY_FOREACH (FnlStep, step, strip->steps)
    {
      step->label = keep_name (strip, step->label);
      if (step->item.kind == FNL_ITEM_RANGE || step->item.kind == FNL_ITEM_FRAME)
        step->item = FNL_NO_ITEM;
    }
  self->scene.layout.is_valid = FALSE;
}

void
fnl_timeline_set_path (FnlTimeline *self,
                       const char *title,
                       const FnlStep *steps,
                       guint n_steps,
                       const FnlArrow *arrows,
                       guint n_arrows)
{
  g_return_if_fail ((steps != NULL || n_steps == 0) && (arrows != NULL || n_arrows == 0));

  if (self->scene.session == NULL)
    return;

  fnl_timeline_set_steps (self, &self->path_strip, title, steps, n_steps);
  g_clear_pointer (&self->scene.path_links, fnl_links_free);
  if (n_steps > 0)
    self->scene.path_links = fnl_links_new_for_arrows (arrows, n_arrows);
  fnl_timeline_emit (self, FNL_CHANGE_LAYOUT);
}

gboolean
fnl_timeline_has_path (FnlTimeline *self)
{
  return self->path_strip != NULL;
}
