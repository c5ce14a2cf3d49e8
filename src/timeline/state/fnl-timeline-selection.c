#include "config.h"

/* The selected range and item, and moving the selection with the keys. */

#include "fnl-timeline-private.h"

FnlRange
fnl_timeline_get_range (FnlTimeline *self)
{
  return self->range;
}

gboolean
fnl_timeline_has_range (FnlTimeline *self)
{
  return !fnl_range_equal (self->range, FNL_RANGE_ALL);
}

void
fnl_timeline_set_range (FnlTimeline *self, FnlRange range)
{
  if (range.end <= range.start)
    range = FNL_RANGE_ALL;
  if (fnl_range_equal (range, self->range))
    return;

  self->range = range;
  fnl_timeline_emit (self, FNL_CHANGE_RANGE);
}

const FnlItem *
fnl_timeline_get_selection (FnlTimeline *self)
{
  return &self->selection;
}

FnlTimerId
fnl_timeline_get_selected_timer (FnlTimeline *self)
{
  FnlSpan span;

  if (self->session == NULL
      || !fnl_session_get_span (self->session, fnl_item_find_span (&self->selection, self->session),
                                &span))
    return FNL_ID_NONE;

  return fnl_session_get_timer (self->session, span.timer)->canonical;
}

FnlTaskIndex
fnl_timeline_get_selected_task (FnlTimeline *self)
{
  return self->session != NULL ? fnl_item_find_task (&self->selection, self->session)
                               : FNL_TASK_NONE;
}

void
fnl_timeline_select (FnlTimeline *self, const FnlItem *item)
{
  FnlItem selection =
      item != NULL && item->kind != FNL_ITEM_NONE && self->session != NULL ? *item : FNL_NO_ITEM;
  const FnlTask *task;

  if (selection.kind == FNL_ITEM_SPAN)
    selection.track = selection.span.track;
  else if (selection.kind == FNL_ITEM_FENCE)
    selection.track = selection.fence.track;
  else if (selection.kind == FNL_ITEM_BOOKMARK)
    selection.track = FNL_ID_NONE;
  else if (selection.kind == FNL_ITEM_TASK
           && (task = fnl_tasks_get (&self->session->tasks, selection.task)) != NULL)
    selection.track = task->tracks[FNL_TASK_STARTED];

  if (fnl_item_equal (&selection, &self->selection))
    return;

  self->selection = selection;
  if (selection.track != FNL_ID_NONE)
    self->current_strip = fnl_timeline_get_track_strip (self, selection.track);
  fnl_timeline_update_links (self, TRUE);
  fnl_timeline_emit (self, FNL_CHANGE_SELECTION);
}

/* Opens what would cover the row of @span. */
static void
uncover_row (FnlTimeline *self, FnlStrip *strip, FnlSpanRef span)
{
  guint limit = strip->max_depth > 0 ? strip->max_depth : self->max_depth;

  if (strip->is_collapsed && span.depth + span.lane > 0)
    fnl_timeline_set_strip_collapsed (self, strip, FALSE);
  if (limit > 0 && span.depth >= limit)
    fnl_timeline_set_strip_depth (self, strip, span.depth + 1);
}

void
fnl_timeline_scroll_to_selection (FnlTimeline *self)
{
  FnlStrip *strip = fnl_timeline_get_track_strip (self, self->selection.track);
  FnlRect row;

  if (strip == NULL || self->selection.kind == FNL_ITEM_LOG_LINE)
    return;

  uncover_row (self, strip, fnl_item_find_span (&self->selection, self->session));
  fnl_timeline_lay_out (self);
  if (fnl_timeline_place_item (self, &self->selection, &row) != NULL)
    fnl_timeline_scroll_into_view (self, strip, row);
}

void
fnl_timeline_go_to (FnlTimeline *self, const FnlItem *item)
{
  FnlRange range;

  if (self->session == NULL || !fnl_item_get_range (item, self->session, &range))
    return;

  fnl_timeline_select (self, item);
  fnl_timeline_reveal_range (self, range);
  if (self->selection.track != FNL_ID_NONE && self->selection.kind != FNL_ITEM_LOG_LINE)
    fnl_timeline_unhide_strip (self, fnl_timeline_get_track_strip (self, self->selection.track));
  fnl_timeline_scroll_to_selection (self);
}

void
fnl_timeline_go_to_span (FnlTimeline *self, FnlSpanRef span)
{
  FnlItem item = fnl_item_of_span (span);

  fnl_timeline_go_to (self, &item);
}

/* Like going to it, but the zoom stays. */
static void
walk_to (FnlTimeline *self, FnlItem item)
{
  FnlRange view = fnl_timeline_get_view (self);
  FnlRange range;

  if (!fnl_item_get_range (&item, self->session, &range))
    return;

  fnl_timeline_select (self, &item);
  if (range.end < view.start || range.start >= view.end)
    {
      FnlTime nearest = range.end < view.start ? range.end : range.start;

      fnl_timeline_pan (self,
                        fnl_viewport_get_x (&self->viewport, nearest) - self->viewport.width / 2.0);
    }
  fnl_timeline_scroll_to_selection (self);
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

  /* The edges are left out, since the children of its neighbours may touch them. */
  if (!fnl_row_find_longest (row, (FnlRange){ parent.start + 1, parent.end - 1 }, &child.index)
      || child.index < first || child.index >= end)
    child.index = first;

  return child;
}

/* The elements of @array begin with a time, and an item of theirs holds a copy of one. */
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
    case FNL_ITEM_FENCE:
      return &session->tracks[track]->fence_markers;
    case FNL_ITEM_NONE:
    case FNL_ITEM_RANGE:
    case FNL_ITEM_FRAME:
    case FNL_ITEM_SPAN:
    case FNL_ITEM_TASK:
    default:
      return NULL;
    }
}

/* The kinds of item that a track has, from its top. */
static const FnlItemKind track_items[] = { FNL_ITEM_GPU_WORK, FNL_ITEM_FENCE, FNL_ITEM_INSTANT,
                                           FNL_ITEM_SPAN };

/* The item of @kind on @track that is in view and near @time. */
static FnlItem
find_near (FnlTimeline *self, FnlItemKind kind, FnlTrackId id, FnlTime time)
{
  const FnlPagedArray *array = get_array_of (self->session, kind, id);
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
          const FnlTrack *track = self->session->tracks[id];

          item.span = FNL_SPAN_REF_NONE;
          for (guint lane = track->n_lanes; lane-- > 0;)
            {
              FnlSpanRef ref = { id, lane, 0,
                                 track->lanes[lane].n_rows > 0
                                     ? fnl_row_search (track->lanes[lane].rows, time) - back
                                     : 0 };
              FnlSpan span;

              if (fnl_session_get_span (self->session, ref, &span) && span.end >= view.start
                  && span.start < view.end)
                item.span = ref;
            }
        }

      if (fnl_item_get_range (&item, self->session, &range) && range.end >= view.start
          && range.start < view.end)
        return item;
    }

  return FNL_NO_ITEM;
}

/* The first item on @strip from the row @position of track_items on, in the direction of @step. */
static FnlItem
find_on_strip (FnlTimeline *self, const FnlStrip *strip, int position, int step, FnlTime time)
{
  FnlItem item = FNL_NO_ITEM;

  for (; strip->kind == FNL_STRIP_TRACK && item.kind == FNL_ITEM_NONE && position >= 0
         && position < (int) G_N_ELEMENTS (track_items);
       position += step)
    item = find_near (self, track_items[position], strip->id, time);

  return item;
}

static void
walk_across (FnlTimeline *self, gboolean below, FnlTime time)
{
  FnlStrip *strip = self->current_strip;
  FnlItemKind kind = self->selection.kind == FNL_ITEM_TASK ? FNL_ITEM_SPAN : self->selection.kind;
  int step = below ? 1 : -1;
  FnlItem item = FNL_NO_ITEM;

  for (int i = 0; strip != NULL && i < (int) G_N_ELEMENTS (track_items); i++)
    if (track_items[i] == kind)
      item = find_on_strip (self, strip, i + step, step, time);

  if (item.kind == FNL_ITEM_NONE)
    {
      strip = fnl_timeline_find_neighbour (self, strip, below || strip == NULL);
      if (strip != NULL)
        item = find_on_strip (self, strip, below ? 0 : (int) G_N_ELEMENTS (track_items) - 1, step,
                              time);
      else if (below
               || (item = find_near (self, FNL_ITEM_BOOKMARK, FNL_ID_NONE, time)).kind
                      == FNL_ITEM_NONE)
        return;
      fnl_timeline_set_current_strip (self, strip);
    }

  if (item.kind != FNL_ITEM_NONE)
    walk_to (self, item);
  else if (strip != NULL && strip != self->task_strip)
    {
      fnl_timeline_select (self, NULL);
      fnl_timeline_lay_out (self);
      fnl_timeline_scroll_into_view (
          self, strip,
          (FnlRect){ .y = fnl_timeline_get_strip_top (self, strip), .height = strip->height });
    }
}

static FnlItem
find_first_span (FnlTimeline *self, FnlTime time)
{
  const FnlLayout *layout = fnl_timeline_lay_out (self);
  FnlStrip *strip = self->current_strip != NULL
                        ? self->current_strip
                        : fnl_timeline_find_strip (self, layout->docks[FNL_DOCK_NONE].top);
  FnlItem item = FNL_NO_ITEM;

  for (; strip != NULL && item.kind == FNL_ITEM_NONE;
       strip = fnl_timeline_find_neighbour (self, strip, TRUE))
    if (strip->kind == FNL_STRIP_TRACK)
      item = find_near (self, FNL_ITEM_SPAN, strip->id, time);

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

  if (self->session == NULL)
    return;

  fnl_item_get_range (&self->selection, self->session, &range);
  view = fnl_range_intersect (view, range);
  middle = view.start + fnl_range_length (view) / 2;
  span = fnl_item_find_span (&self->selection, self->session);
  array = get_array_of (self->session, self->selection.kind, self->selection.track);

  if (walk == FNL_MOVE_TRACK_ABOVE || walk == FNL_MOVE_TRACK_BELOW
      || (array != NULL && (walk == FNL_MOVE_PARENT || walk == FNL_MOVE_CHILD)))
    walk_across (self, walk == FNL_MOVE_TRACK_BELOW || walk == FNL_MOVE_CHILD, middle);
  else if (array != NULL)
    walk_to (self, step_in_array (self->selection, array, range.start, step));
  else if (span.track == FNL_ID_NONE)
    walk_to (self, find_first_span (self, middle));
  else if (walk == FNL_MOVE_PARENT)
    walk_to (self,
             fnl_item_of_span (fnl_track_get_parent (self->session->tracks[span.track], span)));
  else if (walk == FNL_MOVE_CHILD)
    walk_to (self, fnl_item_of_span (find_longest_child (self->session->tracks[span.track], span)));
  else
    {
      span.index += step;
      walk_to (self, fnl_item_of_span (span));
    }
}
