/* Keyboard navigation from the selected item to its neighbours. */

#include "config.h"

#include "fnl-timeline-private.h"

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

  /* Search 1 ns inside the parent's ends, since its neighbours' children may touch them. */
  if (!fnl_row_find_longest (row, (FnlRange){ parent.start + 1, parent.end - 1 }, &child.index)
      || child.index < first || child.index >= end)
    child.index = first;

  return child;
}

/* Returns the item @step elements after @item in @array, where @item is at @time. The elements have
 * the type that the union in @item holds, so they are read straight into it. */
static FnlItem
step_in_array (FnlItem item, const FnlPagedArray *array, FnlTime time, int step)
{
  FnlItem other = item;
  guint64 index = fnl_paged_array_search (array, time);

  for (; index < array->end && fnl_paged_array_get_time (array, index) == time; index++)
    {
      fnl_paged_array_read (array, index, &other.marker);
      if (fnl_item_equal (&other, &item))
        break;
    }
  if (!fnl_paged_array_has (array, index + step))
    return FNL_NO_ITEM;

  fnl_paged_array_read (array, index + step, &other.marker);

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
      /* Only a GPU queue's stalls can be selected. A thread's `stalls` are its waits for a core,
       * which are not drawn as stalls. */
      return session->tracks[track]->kind == FNL_TRACK_GPU_QUEUE ? &session->tracks[track]->stalls
                                                                 : &none;
    case FNL_ITEM_FENCE:
      return &session->tracks[track]->fence_markers;
    default:
      return NULL;
    }
}

/* The kinds of item that a track can show, from top to bottom. */
static const FnlItemKind track_items[] = { FNL_ITEM_GPU_WORK, FNL_ITEM_STALL,   FNL_ITEM_STRETCH,
                                           FNL_ITEM_FENCE,    FNL_ITEM_INSTANT, FNL_ITEM_SPAN,
                                           FNL_ITEM_CALL };

#define LAST_TRACK_ITEM ((int) G_N_ELEMENTS (track_items) - 1)

/* Returns the innermost sampled call that is in @view and near @time, or FNL_NO_ITEM. */
static FnlItem
find_call_near (const FnlSession *session, FnlTrackId id, FnlRange view, FnlTime time)
{
  FnlSampledCall call;
  FnlCover cover;

  for (int back = 0; back <= 1; back++)
    if (fnl_thread_find_next_cover (session, id, time, !back, &cover)
        && cover.range.end > view.start && cover.range.start < view.end
        && fnl_thread_find_innermost_call (session, id, cover.range.end - 1, &call))
      return fnl_item_of_call (id, &call);

  return FNL_NO_ITEM;
}

/* The item of @kind on the track @id that is in view and near @time. */
static FnlItem
find_near (FnlTimeline *self, FnlItemKind kind, FnlTrackId id, FnlTime time)
{
  const FnlPagedArray *array = get_array_of (self->scene.session, kind, id);
  FnlRange view = fnl_timeline_get_view (self);
  FnlItem item = { kind, id };
  FnlRange range;

  if (kind == FNL_ITEM_STRETCH)
    return fnl_track_has_states (self->scene.session->tracks[id])
               ? fnl_item_find_stretch (self->scene.session, id, time)
               : FNL_NO_ITEM;
  if (kind == FNL_ITEM_CALL)
    return find_call_near (self->scene.session, id, view, time);

  for (int back = 0; back <= 1; back++)
    {
      if (array != NULL)
        {
          guint64 index = fnl_paged_array_search (array, time) - back;

          if (!fnl_paged_array_has (array, index))
            continue;
          fnl_paged_array_read (array, index, &item.marker);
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

/* Returns an item of @strip near @time. It tries each kind in `track_items` from the index
 * @position on, downwards if @step is 1 and upwards if it is -1. */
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
  FnlStrip *strip =
      self->scene.current_strip != NULL
          ? self->scene.current_strip
          : fnl_scene_find_strip (&self->scene, layout->sections[FNL_SECTION_MAIN].top);
  FnlItem item = FNL_NO_ITEM;

  for (; strip != NULL && item.kind == FNL_ITEM_NONE;
       strip = fnl_timeline_find_neighbour (self, strip, TRUE))
    item = find_on_strip (self, strip, LAST_TRACK_ITEM - 1, 1, time);

  return item;
}

/* Returns the item that @walk leads to from the sampled call @item. Moving down from the summary
 * row of innermost functions leads to the same function in the full stacks below. */
static FnlItem
move_call (const FnlItem *item, const FnlSession *session, FnlSelectionMove walk)
{
  FnlSampledCall call = item->call;
  gboolean has_moved = TRUE;

  if (walk == FNL_MOVE_PREVIOUS || walk == FNL_MOVE_NEXT)
    has_moved = fnl_sampled_call_step (&call, session, item->track, walk == FNL_MOVE_NEXT);
  else if (walk == FNL_MOVE_CHILD && !call.is_innermost)
    has_moved = fnl_sampled_call_descend (&call, session, item->track);
  else if (walk == FNL_MOVE_PARENT && call.depth == 0)
    has_moved = fnl_thread_find_innermost_call (session, item->track, call.probe, &call);
  else
    {
      call.depth -= walk == FNL_MOVE_PARENT;
      call.is_innermost = FALSE;
      fnl_sampled_call_extend (&call, session, item->track);
    }

  return has_moved ? fnl_item_of_call (item->track, &call) : FNL_NO_ITEM;
}

/* Whether @walk leaves the part of the track that holds @item, such as its spans or fences. */
static gboolean
leaves_part (const FnlItem *item, const FnlSession *session, FnlSelectionMove walk)
{
  if (walk == FNL_MOVE_PREVIOUS || walk == FNL_MOVE_NEXT)
    return FALSE;

  return walk == FNL_MOVE_TRACK_ABOVE || walk == FNL_MOVE_TRACK_BELOW
         || item->kind == FNL_ITEM_STRETCH
         || get_array_of (session, item->kind, item->track) != NULL
         || (item->kind == FNL_ITEM_CALL && item->call.is_innermost && walk == FNL_MOVE_PARENT);
}

void
fnl_timeline_walk (FnlTimeline *self, FnlSelectionMove walk)
{
  const FnlSession *session = self->scene.session;
  const FnlItem *item = &self->scene.item;
  FnlRange view = fnl_timeline_get_view (self);
  FnlRange range = view;
  int step = walk == FNL_MOVE_PREVIOUS ? -1 : 1;
  const FnlPagedArray *array;
  FnlSpanRef span;
  FnlTime middle;

  if (session == NULL)
    return;

  fnl_item_get_range (item, session, &range);
  view = fnl_range_intersect (view, range);
  middle = view.start + fnl_range_length (view) / 2;
  span = fnl_item_find_span (item, session);
  array = get_array_of (session, item->kind, item->track);

  if (leaves_part (item, session, walk))
    walk_across (self, walk == FNL_MOVE_TRACK_BELOW || walk == FNL_MOVE_CHILD, middle);
  else if (array != NULL)
    fnl_timeline_walk_to (self, step_in_array (*item, array, range.start, step));
  else if (item->kind == FNL_ITEM_STRETCH)
    fnl_timeline_walk_to (
        self, fnl_item_find_stretch (session, item->track, step > 0 ? range.end : range.start - 1));
  else if (item->kind == FNL_ITEM_CALL)
    fnl_timeline_walk_to (self, move_call (item, session, walk));
  else if (span.track == FNL_ID_NONE)
    fnl_timeline_walk_to (self, find_first_span (self, middle));
  else if (walk == FNL_MOVE_PARENT)
    fnl_timeline_walk_to (
        self, fnl_item_of_span (fnl_track_get_parent (session->tracks[span.track], span)));
  else if (walk == FNL_MOVE_CHILD)
    fnl_timeline_walk_to (
        self, fnl_item_of_span (find_longest_child (session->tracks[span.track], span)));
  else
    {
      span.index += step;
      fnl_timeline_walk_to (self, fnl_item_of_span (span));
    }
}
