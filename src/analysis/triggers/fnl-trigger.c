#include "config.h"

#include "fnl-trigger-private.h"

#include "fnl-waits.h"

/* Finds the span of @row that overlaps @range most. Returns the overlap. */
static FnlTime
find_largest_overlap (const FnlRow *row, FnlRange range, guint64 *found)
{
  guint64 candidates[3] = { fnl_row_search (row, range.start + 1),
                            fnl_row_search_start (row, range.end) - 1, G_MAXUINT64 };
  FnlSpan first, last, span;
  FnlTime largest = 0;

  /* Only the first and last span can stick out of @range, so of the spans between them only the
   * longest is a candidate. */
  if (fnl_row_get (row, candidates[0], &first) && fnl_row_get (row, candidates[1], &last)
      && first.end + 1 < last.start)
    fnl_row_find_longest (row, (FnlRange){ first.end + 1, last.start - 1 }, &candidates[2]);

  for (gsize i = 0; i < G_N_ELEMENTS (candidates); i++)
    if (fnl_row_get (row, candidates[i], &span))
      {
        FnlTime common =
            fnl_range_length (fnl_range_intersect (range, (FnlRange){ span.start, span.end }));

        if (common > largest)
          {
            largest = common;
            *found = candidates[i];
          }
      }

  return largest;
}

FnlSpanRef
fnl_track_find_chief_span (const FnlTrack *track, FnlRange range)
{
  FnlSpanRef chief = FNL_SPAN_REF_NONE;

  for (guint lane = 0; lane < track->n_lanes && chief.track == FNL_ID_NONE; lane++)
    for (guint depth = 0; depth < track->lanes[lane].n_rows; depth++)
      {
        guint64 index = 0;

        if (find_largest_overlap (&track->lanes[lane].rows[depth], range, &index)
            <= fnl_range_length (range) / 2)
          break;

        chief = (FnlSpanRef){ track->id, lane, depth, index };
      }

  return chief;
}

gboolean
fnl_span_is_wait (FnlSpanRef ref, const FnlSession *session, const FnlWordPattern *waits)
{
  const FnlTimer *timer;
  FnlSpan span;

  if (!fnl_session_get_span (session, ref, &span))
    return FALSE;

  timer = fnl_session_get_timer (session, span.timer);

  return fnl_timer_is_wait (timer, NULL)
         || fnl_timer_is_wait (fnl_session_get_timer (session, timer->canonical), waits);
}

FnlTrigger
fnl_item_find_trigger (const FnlItem *item, const FnlSession *session, const FnlWordPattern *waits)
{
  FnlTrigger trigger;
  FnlRange range;

  g_return_val_if_fail (item != NULL && session != NULL, FNL_NO_TRIGGER);

  if (!fnl_item_get_range (item, session, &range))
    return FNL_NO_TRIGGER;

  switch (item->kind)
    {
    case FNL_ITEM_SPAN:
      return session->tracks[item->span.track]->kind == FNL_TRACK_GPU_QUEUE
                 ? fnl_trigger_of_batch (session->tracks[item->span.track], range.start, session)
                 : fnl_trigger_of_span (item->span, session, waits);

    case FNL_ITEM_GPU_WORK:
      return fnl_trigger_of_batch (session->tracks[item->track], range.start, session);

    case FNL_ITEM_STALL:
      return fnl_trigger_of_stall (session->tracks[item->track], range, session);

    case FNL_ITEM_TASK:
      return fnl_trigger_of_task (item->task, session);

    case FNL_ITEM_STRETCH:
      return fnl_trigger_of_stretch (item->track, (FnlThreadStretch){ range, item->stretch.state },
                                     session);
    case FNL_ITEM_CALL:
      return fnl_trigger_of_call (item->track, range, session);
    case FNL_ITEM_FENCE:
      if (item->fence.operation == FNL_FENCE_SIGNAL)
        return fnl_trigger_of_signal (&item->fence, session);

      trigger = fnl_trigger_of_fence_wait (&item->fence, session);
      trigger.to = fnl_fence_wait_find_waiter (&item->fence, session, waits).range.end;
      return trigger;

    default:
      return FNL_NO_TRIGGER;
    }
}
