#include "config.h"

/* Brings the selected item into view, and describes it. */

#include <glib/gi18n-lib.h>

#include "fnl-timeline-private.h"
#include "strips/fnl-sample-chart.h"

/* Expands @strip, and raises its depth limit, if either hides the row of @span. */
static void
uncover_row (FnlTimeline *self, FnlStrip *strip, FnlSpanRef span)
{
  guint limit = fnl_scene_get_depth_limit (&self->scene, strip);

  if (strip->is_collapsed && span.depth + span.lane > 0)
    fnl_timeline_set_strip_collapsed (self, strip, FALSE);
  if (limit > 0 && span.depth >= limit)
    fnl_timeline_set_strip_depth (self, strip, span.depth + 1);
}

/* Makes the chart of samples in @strip show the row of the selected call, by expanding the strip or
 * laying it out again. */
static void
uncover_chart (FnlTimeline *self, FnlStrip *strip)
{
  if (strip->is_collapsed)
    fnl_timeline_set_strip_collapsed (self, strip, FALSE);
  else
    fnl_timeline_emit (self, FNL_CHANGE_LAYOUT);
}

void
fnl_timeline_scroll_to_selection (FnlTimeline *self)
{
  FnlStrip *strip = fnl_scene_get_track_strip (&self->scene, self->scene.item.track);
  FnlRect row;

  if (strip == NULL || self->scene.item.kind == FNL_ITEM_LOG_LINE)
    return;

  uncover_row (self, strip, fnl_item_find_span (&self->scene.item, self->scene.session));
  if (self->scene.item.kind == FNL_ITEM_CALL)
    uncover_chart (self, strip);
  if (fnl_scene_place_item (fnl_timeline_lay_out (self), &self->scene.item, &row) != NULL)
    fnl_timeline_scroll_into_view (self, strip, &row);
}

static void
show_selected_row (FnlTimeline *self)
{
  if (self->scene.item.track != FNL_ID_NONE && self->scene.item.kind != FNL_ITEM_LOG_LINE)
    fnl_timeline_unhide_strip (self,
                               fnl_scene_get_track_strip (&self->scene, self->scene.item.track));
  fnl_timeline_scroll_to_selection (self);
}

/* Unhides @track and scrolls to it, showing as much of its chart of stack samples as fits. */
static void
show_track (FnlTimeline *self, FnlTrackId track)
{
  FnlStrip *strip = fnl_scene_get_track_strip (&self->scene, track);
  const FnlScene *scene;
  FnlRect part = { 0 };
  int skipped;

  if (strip == NULL)
    return;

  fnl_timeline_unhide_strip (self, strip);
  if (strip->is_collapsed
      && !fnl_thread_samples_is_empty (
          fnl_samples_get_thread (&self->scene.session->samples, track)))
    fnl_timeline_set_strip_collapsed (self, strip, FALSE);

  scene = fnl_timeline_lay_out (self);
  part.height = MIN (strip->height, fnl_scene_get_section_bounds (scene, strip->section).height);
  skipped = fnl_strip_shows_samples (strip)
                ? MIN (strip->height - part.height, strip->part_tops[FNL_PART_INNERMOST])
                : 0;
  part.y = fnl_scene_get_strip_top (scene, strip) + skipped;
  if (strip->height > 0)
    fnl_timeline_scroll_into_view (self, strip, &part);
}

void
fnl_timeline_go_to (FnlTimeline *self, const FnlItem *item)
{
  FnlRange range;

  if (item->kind == FNL_ITEM_RANGE)
    show_track (self, item->track);
  if (self->scene.session == NULL || !fnl_item_get_range (item, self->scene.session, &range))
    return;

  fnl_selection_set_item (self->selection, item);
  fnl_timeline_reveal_range (self, range);
  show_selected_row (self);
}

void
fnl_timeline_go_to_span (FnlTimeline *self, FnlSpanRef span)
{
  FnlItem item = fnl_item_of_span (span);

  fnl_timeline_go_to (self, &item);
}

void
fnl_timeline_walk_to (FnlTimeline *self, FnlItem item)
{
  FnlRange view = fnl_timeline_get_view (self);
  FnlRange range;

  if (!fnl_item_get_range (&item, self->scene.session, &range))
    return;

  /* Stop the layout from holding the strip under the pointer in place, so that it is free to scroll
   * to the new item. */
  self->scene.layout.is_rearranged = TRUE;
  fnl_selection_set_item (self->selection, &item);
  if (fnl_range_length (range) / 2 > fnl_range_length (view))
    fnl_timeline_fit (self, range);
  else if (range.end < view.start || range.start >= view.end)
    {
      FnlTime nearest = range.end < view.start ? range.end : range.start;

      fnl_timeline_pan (self, fnl_viewport_get_x (&self->scene.viewport, nearest)
                                  - self->scene.viewport.width / 2.0);
    }
  show_selected_row (self);
}

void
fnl_timeline_go_to_longest (FnlTimeline *self)
{
  const FnlStrip *strip = self->scene.current_strip;
  const FnlTrack *track = strip != NULL && strip->track != FNL_ID_NONE
                              ? self->scene.session->tracks[strip->track]
                              : NULL;
  FnlItem longest = FNL_NO_ITEM;

  for (guint lane = 0; track != NULL && lane < track->n_lanes; lane++)
    {
      FnlSpanRef ref = { track->id, lane };

      if (track->lanes[lane].n_rows > 0
          && fnl_row_find_longest (track->lanes[lane].rows, self->scene.session->extent, &ref.index)
          && fnl_range_length (fnl_item_locate_span (self->scene.session, ref).range)
                 >= fnl_range_length (longest.range))
        longest = fnl_item_locate_span (self->scene.session, ref);
    }

  fnl_timeline_go_to (self, &longest);
}

char *
fnl_timeline_dup_description (FnlTimeline *self)
{
  GString *text = g_string_new (_ ("Timeline"));
  char length[FNL_TIME_TEXT_SIZE];
  char start[FNL_TIME_TEXT_SIZE];
  FnlRange range;

  if (fnl_selection_is_dropped (self->selection, fnl_timeline_get_view (self)))
    g_string_append_printf (text, ", %s", _ ("Dropped by the flight recorder"));
  if (self->scene.current_strip != NULL)
    g_string_append_printf (text, ", %s", self->scene.current_strip->name);

  if (self->scene.session != NULL
      && fnl_item_get_range (&self->scene.item, self->scene.session, &range))
    {
      g_autofree char *title = fnl_item_dup_title (&self->scene.item, self->scene.session);

      g_string_append (text, ", ");
      g_string_append_printf (
          /* Translators: the name of what is selected, its length, and when it starts. */
          text, _ ("selected: %s, %s, at %s"), title,
          fnl_time_format ((double) fnl_range_length (range), length),
          fnl_time_format_moment (range.start - self->scene.session->origin, FNL_MICROSECOND,
                                  start));
    }
  if (self->scene.session != NULL && fnl_selection_has_range (self->selection))
    {
      g_string_append (text, ", ");
      g_string_append_printf (
          /* Translators: the length of the selected range, and when it starts. */
          text, _ ("range: %s from %s"),
          fnl_time_format ((double) fnl_range_length (self->scene.range), length),
          fnl_time_format_moment (self->scene.range.start - self->scene.session->origin,
                                  FNL_MICROSECOND, start));
    }

  return g_string_free (text, FALSE);
}
