#include "config.h"

/* Brings the selected item into view, moves it with the keys, and describes it. */

#include <glib/gi18n-lib.h>

#include "fnl-timeline-private.h"

/* Expands @strip, and raises its depth limit, if either hides the row of @span. */
static void
uncover_row (FnlTimeline *self, FnlStrip *strip, FnlSpanRef span)
{
  guint limit = strip->max_depth > 0 ? strip->max_depth : self->scene.max_depth;

  if (strip->is_collapsed && span.depth + span.lane > 0)
    fnl_timeline_set_strip_collapsed (self, strip, FALSE);
  if (limit > 0 && span.depth >= limit)
    fnl_timeline_set_strip_depth (self, strip, span.depth + 1);
}

void
fnl_timeline_scroll_to_selection (FnlTimeline *self)
{
  FnlStrip *strip = fnl_scene_get_track_strip (&self->scene, self->scene.item.track);
  FnlRect row;

  if (strip == NULL || self->scene.item.kind == FNL_ITEM_LOG_LINE)
    return;

  uncover_row (self, strip, fnl_item_find_span (&self->scene.item, self->scene.session));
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

void
fnl_timeline_go_to (FnlTimeline *self, const FnlItem *item)
{
  FnlRange range;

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

  /* Releases the anchor under the pointer, so that the whole trail can be scrolled into view. */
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

static FnlSpanRef
find_longest_child (const FnlTrack *track, FnlSpanRef ref)
{
  FnlSpanRef child = { ref.track, ref.lane, ref.depth + 1 };
  const FnlRow *row = fnl_track_get_row (track, child.lane, child.depth);
  FnlSpan parent;
  guint64 first;
  guint64 end;

  fnl_track_get_children (track, ref, &first, &end);
  if (first == end
      || !fnl_row_get (fnl_track_get_row (track, ref.lane, ref.depth), ref.index, &parent))
    return FNL_SPAN_REF_NONE;

  /* The parent's edges are left out, since the children of its neighbours may touch them. */
  if (!fnl_row_find_longest (row, (FnlRange){ parent.start + 1, parent.end - 1 }, &child.index)
      || child.index < first || child.index >= end)
    child.index = first;

  return child;
}

/* The item @step elements after @item in @array. Each element starts with its time, and is the type
 * that the union of @item holds, so it can be copied there. */
static FnlItem
step_in_array (FnlItem item, const FnlPagedArray *array, FnlTime time, int step)
{
  FnlItem other = item;
  guint64 index = fnl_paged_array_search (array, time);

  for (; index < array->end && *fnl_paged_array_at (array, FnlTime, index) == time; index++)
    {
      memcpy (&other.marker, fnl_paged_array_get (array, index), array->element_size);
      if (fnl_item_equal (&other, &item))
        break;
    }
  if (!fnl_paged_array_has (array, index + step))
    return FNL_NO_ITEM;

  memcpy (&other.marker, fnl_paged_array_get (array, index + step), array->element_size);

  return other;
}

static const FnlPagedArray *
get_array_of (const FnlSession *session, FnlItemKind kind, FnlTrackId track)
{
  static const FnlPagedArray none;

  switch (kind)
    {
    case FNL_ITEM_BOOKMARK:
      return &session->bookmarks;
    case FNL_ITEM_LOG_LINE:
      return &session->log;
    case FNL_ITEM_INSTANT:
      return &session->tracks[track]->instants;
    case FNL_ITEM_GPU_WORK:
      return &session->tracks[track]->work;
    case FNL_ITEM_STALL:
      /* Only a GPU queue's stalls are drawn. Those of a thread are its waits for a core. */
      return session->tracks[track]->kind == FNL_TRACK_GPU_QUEUE ? &session->tracks[track]->stalls
                                                                 : &none;
    case FNL_ITEM_FENCE:
      return &session->tracks[track]->fence_markers;
    default:
      return NULL;
    }
}

/* The kinds of item that a track has, from its top. Spans come last. */
static const FnlItemKind track_items[] = { FNL_ITEM_GPU_WORK, FNL_ITEM_STALL, FNL_ITEM_FENCE,
                                           FNL_ITEM_INSTANT, FNL_ITEM_SPAN };

#define LAST_TRACK_ITEM ((int) G_N_ELEMENTS (track_items) - 1)

/* The item of @kind on the track @id that is in view and near @time. */
static FnlItem
find_near (FnlTimeline *self, FnlItemKind kind, FnlTrackId id, FnlTime time)
{
  const FnlPagedArray *array = get_array_of (self->scene.session, kind, id);
  FnlRange view = fnl_timeline_get_view (self);
  FnlItem item = { kind, id };
  FnlRange range;

  for (int back = 0; back <= 1; back++)
    {
      if (array != NULL)
        {
          guint64 index = fnl_paged_array_search (array, time) - back;

          if (!fnl_paged_array_has (array, index))
            continue;
          memcpy (&item.marker, fnl_paged_array_get (array, index), array->element_size);
        }
      else
        {
          const FnlTrack *track = self->scene.session->tracks[id];

          item.span = FNL_SPAN_REF_NONE;
          for (guint lane = track->n_lanes; lane-- > 0;)
            {
              FnlSpanRef ref = { id, lane, 0,
                                 track->lanes[lane].n_rows > 0
                                     ? fnl_row_search (track->lanes[lane].rows, time) - back
                                     : 0 };
              FnlSpan span;

              if (fnl_session_get_span (self->scene.session, ref, &span) && span.end >= view.start
                  && span.start < view.end)
                item.span = ref;
            }
        }

      if (fnl_item_get_range (&item, self->scene.session, &range) && range.end >= view.start
          && range.start < view.end)
        return item;
    }

  return FNL_NO_ITEM;
}

/* Tries the kinds of `track_items` from the index @position on, downwards or with a @step of -1
 * upwards, and returns the first item that @strip has near @time. */
static FnlItem
find_on_strip (FnlTimeline *self, const FnlStrip *strip, int position, int step, FnlTime time)
{
  FnlItem item = FNL_NO_ITEM;

  for (; strip->track != FNL_ID_NONE && item.kind == FNL_ITEM_NONE && position >= 0
         && position <= LAST_TRACK_ITEM;
       position += step)
    item = find_near (self, track_items[position], strip->track, time);

  return item;
}

static void
walk_across (FnlTimeline *self, gboolean below, FnlTime time)
{
  FnlStrip *strip = self->scene.current_strip;
  FnlItemKind kind = self->scene.item.kind == FNL_ITEM_TASK ? FNL_ITEM_SPAN : self->scene.item.kind;
  int step = below ? 1 : -1;
  FnlItem item = FNL_NO_ITEM;

  for (int i = 0; strip != NULL && i <= LAST_TRACK_ITEM; i++)
    if (track_items[i] == kind)
      item = find_on_strip (self, strip, i + step, step, time);

  if (item.kind == FNL_ITEM_NONE)
    {
      strip = fnl_timeline_find_neighbour (self, strip, below || strip == NULL);
      if (strip != NULL)
        item = find_on_strip (self, strip, below ? 0 : LAST_TRACK_ITEM, step, time);
      else if (below
               || (item = find_near (self, FNL_ITEM_BOOKMARK, FNL_ID_NONE, time)).kind
                      == FNL_ITEM_NONE)
        return;
      fnl_timeline_set_current_strip (self, strip);
    }

  if (item.kind != FNL_ITEM_NONE)
    fnl_timeline_walk_to (self, item);
  else if (strip != NULL && strip != self->task_strip)
    {
      fnl_selection_set_item (self->selection, NULL);
      fnl_timeline_scroll_into_view (self, strip, NULL);
    }
}

static FnlItem
find_first_span (FnlTimeline *self, FnlTime time)
{
  const FnlLayout *layout = &fnl_timeline_lay_out (self)->layout;
  FnlStrip *strip = self->scene.current_strip != NULL
                        ? self->scene.current_strip
                        : fnl_scene_find_strip (&self->scene, layout->docks[FNL_DOCK_NONE].top);
  FnlItem item = FNL_NO_ITEM;

  for (; strip != NULL && item.kind == FNL_ITEM_NONE;
       strip = fnl_timeline_find_neighbour (self, strip, TRUE))
    item = find_on_strip (self, strip, LAST_TRACK_ITEM, 1, time);

  return item;
}

void
fnl_timeline_walk (FnlTimeline *self, FnlSelectionMove walk)
{
  FnlRange view = fnl_timeline_get_view (self);
  FnlRange range = view;
  int step = walk == FNL_MOVE_PREVIOUS ? -1 : 1;
  const FnlPagedArray *array;
  FnlSpanRef span;
  FnlTime middle;

  if (self->scene.session == NULL)
    return;

  fnl_item_get_range (&self->scene.item, self->scene.session, &range);
  view = fnl_range_intersect (view, range);
  middle = view.start + fnl_range_length (view) / 2;
  span = fnl_item_find_span (&self->scene.item, self->scene.session);
  array = get_array_of (self->scene.session, self->scene.item.kind, self->scene.item.track);

  if (walk == FNL_MOVE_TRACK_ABOVE || walk == FNL_MOVE_TRACK_BELOW
      || (array != NULL && (walk == FNL_MOVE_PARENT || walk == FNL_MOVE_CHILD)))
    walk_across (self, walk == FNL_MOVE_TRACK_BELOW || walk == FNL_MOVE_CHILD, middle);
  else if (array != NULL)
    fnl_timeline_walk_to (self, step_in_array (self->scene.item, array, range.start, step));
  else if (span.track == FNL_ID_NONE)
    fnl_timeline_walk_to (self, find_first_span (self, middle));
  else if (walk == FNL_MOVE_PARENT)
    fnl_timeline_walk_to (self, fnl_item_of_span (fnl_track_get_parent (
                                    self->scene.session->tracks[span.track], span)));
  else if (walk == FNL_MOVE_CHILD)
    fnl_timeline_walk_to (self, fnl_item_of_span (find_longest_child (
                                    self->scene.session->tracks[span.track], span)));
  else
    {
      span.index += step;
      fnl_timeline_walk_to (self, fnl_item_of_span (span));
    }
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
