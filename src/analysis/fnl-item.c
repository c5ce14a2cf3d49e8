#include "config.h"

#include "fnl-item.h"

#include "frames/fnl-frame-summary.h"
#include "tasks/fnl-task-arrows.h"

FnlItem
fnl_item_locate_span (const FnlSession *session, FnlSpanRef ref)
{
  FnlSpan span;

  if (!fnl_session_get_span (session, ref, &span))
    return FNL_NO_ITEM;

  return (FnlItem){ FNL_ITEM_SPAN, ref.track, { span.start, span.end }, .span = ref };
}

FnlItem
fnl_item_of_task (const FnlSession *session, FnlTaskIndex index)
{
  FnlTask task = fnl_tasks_get (&session->tasks, index);

  if (!fnl_tasks_has (&session->tasks, index))
    return FNL_NO_ITEM;

  return (FnlItem){ FNL_ITEM_TASK, task.tracks[FNL_TASK_STARTED], fnl_task_get_extent (&task),
                    .task = index };
}

FnlItem
fnl_item_of_frame (const FnlSession *session, guint64 index)
{
  return (FnlItem){ FNL_ITEM_FRAME, FNL_ID_NONE,
                    fnl_frames_get_range (session, FNL_FRAME_GAME, index), .frame = index };
}

FnlItem
fnl_item_of_range (FnlTrackId track, FnlRange range)
{
  return (FnlItem){ FNL_ITEM_RANGE, track, range };
}

FnlItem
fnl_item_of_fence (const FnlFenceMarker *marker)
{
  return (
      FnlItem){ FNL_ITEM_FENCE, marker->track, { marker->time, marker->time }, .fence = *marker };
}

FnlItem
fnl_item_of_work (FnlTrackId queue, const FnlGpuWork *work)
{
  return (FnlItem){ FNL_ITEM_GPU_WORK, queue, { work->start, work->end }, .work = *work };
}

FnlItem
fnl_item_of_stall (FnlTrackId queue, FnlRange stall)
{
  return (FnlItem){ FNL_ITEM_STALL, queue, stall, .stall = stall };
}

FnlItem
fnl_item_of_bookmark (const FnlMarker *bookmark)
{
  return (FnlItem){
    FNL_ITEM_BOOKMARK, FNL_ID_NONE, { bookmark->time, bookmark->time }, .marker = *bookmark
  };
}

FnlItem
fnl_item_of_log_line (const FnlLogLine *line)
{
  return (FnlItem){ FNL_ITEM_LOG_LINE, line->track, { line->time, line->time }, .log_line = *line };
}

FnlItem
fnl_item_of_call (FnlTrackId thread, const FnlSampledCall *call)
{
  return (FnlItem){ FNL_ITEM_CALL, thread, call->range, .call = *call };
}

FnlItem
fnl_item_find_stretch (const FnlSession *session, FnlTrackId thread, FnlTime time)
{
  FnlThreadStretch stretch = fnl_thread_find_stretch (session, thread, time);

  return stretch.state != FNL_THREAD_UNKNOWN
             ? (FnlItem){ FNL_ITEM_STRETCH, thread, stretch.range, .stretch = stretch }
             : FNL_NO_ITEM;
}

gboolean
fnl_item_equal (const FnlItem *a, const FnlItem *b)
{
  if (a->kind != b->kind)
    return FALSE;

  switch (a->kind)
    {
    case FNL_ITEM_SPAN:
      return fnl_span_ref_equal (a->span, b->span);
    case FNL_ITEM_INSTANT:
    case FNL_ITEM_BOOKMARK:
      return a->track == b->track && a->marker.time == b->marker.time
             && a->marker.text == b->marker.text;
    case FNL_ITEM_LOG_LINE:
      return a->log_line.time == b->log_line.time && a->log_line.text == b->log_line.text;
    case FNL_ITEM_GPU_WORK:
      return a->track == b->track && a->work.start == b->work.start && a->work.end == b->work.end;
    case FNL_ITEM_STALL:
      return a->track == b->track && fnl_range_equal (a->stall, b->stall);
    case FNL_ITEM_FENCE:
      return fnl_fence_marker_equal (&a->fence, &b->fence);
    case FNL_ITEM_TASK:
      return a->task == b->task;
    case FNL_ITEM_STRETCH:
      return a->track == b->track && a->stretch.range.start == b->stretch.range.start;
    case FNL_ITEM_CALL:
      return a->track == b->track && fnl_range_equal (a->call.range, b->call.range)
             && a->call.depth == b->call.depth && a->call.is_innermost == b->call.is_innermost;
    case FNL_ITEM_RANGE:
    case FNL_ITEM_FRAME:
      return a->track == b->track && fnl_range_equal (a->range, b->range);
    case FNL_ITEM_NONE:
    default:
      return TRUE;
    }
}

static FnlRange
get_task_range (const FnlTasks *tasks, FnlTaskIndex task)
{
  FnlTime started = fnl_tasks_get_time (tasks, task, FNL_TASK_STARTED);

  return started != FNL_TIME_NONE
             ? (FnlRange){ started, started + fnl_tasks_get_execution_time (tasks, task) }
             : fnl_tasks_get_extent (tasks, task);
}

gboolean
fnl_item_get_range (const FnlItem *item, const FnlSession *session, FnlRange *range)
{
  FnlSpan span;

  switch (item->kind)
    {
    case FNL_ITEM_SPAN:
      if (!fnl_session_get_span (session, item->span, &span))
        return FALSE;
      *range = (FnlRange){ span.start, span.end };
      return TRUE;
    case FNL_ITEM_TASK:
      if (!fnl_tasks_has (&session->tasks, item->task))
        return FALSE;
      *range = get_task_range (&session->tasks, item->task);
      return TRUE;
    case FNL_ITEM_STRETCH:
      /* Look the stretch up again: a wait that was open when it was selected may have grown. */
      *range = fnl_thread_find_stretch (session, item->track, item->stretch.range.end - 1).range;
      return range->start < range->end;
    case FNL_ITEM_CALL:
      *range = item->call.range;
      return fnl_sampled_call_get_stack (&item->call, session, item->track) != FNL_ID_NONE;
    case FNL_ITEM_INSTANT:
    case FNL_ITEM_BOOKMARK:
      *range = (FnlRange){ item->marker.time, item->marker.time };
      break;
    case FNL_ITEM_LOG_LINE:
      *range = (FnlRange){ item->log_line.time, item->log_line.time };
      break;
    case FNL_ITEM_GPU_WORK:
      *range = (FnlRange){ item->work.start, item->work.end };
      break;
    case FNL_ITEM_STALL:
      *range = item->stall;
      break;
    case FNL_ITEM_FENCE:
      *range = (FnlRange){ item->fence.time, item->fence.time };
      break;
    case FNL_ITEM_NONE:
    case FNL_ITEM_RANGE:
    case FNL_ITEM_FRAME:
    default:
      return FALSE;
    }

  return range->end >= session->extent.start;
}

FnlSpanRef
fnl_item_find_span (const FnlItem *item, const FnlSession *session)
{
  if (item->kind == FNL_ITEM_TASK)
    return fnl_task_find_span (session, item->task);

  return item->kind == FNL_ITEM_SPAN ? item->span : FNL_SPAN_REF_NONE;
}

FnlTaskIndex
fnl_item_find_task (const FnlItem *item, const FnlSession *session)
{
  FnlRange range;

  if (!fnl_item_get_range (item, session, &range))
    return FNL_TASK_NONE;
  if (item->kind == FNL_ITEM_TASK)
    return item->task;

  return item->kind == FNL_ITEM_SPAN && session->tracks[item->span.track]->kind == FNL_TRACK_THREAD
             ? fnl_tasks_find_executing (&session->tasks, item->span.track, range.start)
             : FNL_TASK_NONE;
}

const FnlTaskWait *
fnl_item_find_task_wait (const FnlItem *item, const FnlSession *session)
{
  const FnlTaskWait *wait;
  FnlRange range;

  if (item->kind != FNL_ITEM_SPAN || !fnl_item_get_range (item, session, &range))
    return NULL;

  wait = fnl_tasks_find_wait (&session->tasks, item->span.track, range);
  if (wait == NULL)
    return NULL;

  /* Check that the span is the task wait itself, and not an outer span that merely contains the
   * wait, or a task that the thread runs while it waits. */
  if (wait->start >= range.start && wait->end != FNL_TIME_NONE && wait->end <= range.end)
    {
      FnlSpanRef innermost = fnl_track_find_innermost (session->tracks[wait->track], wait->start);

      return innermost.depth <= item->span.depth
                     || wait->end - wait->start >= fnl_range_length (range) / 2
                 ? wait
                 : NULL;
    }

  return fnl_item_find_task (item, session)
                 == fnl_tasks_find_executing (&session->tasks, wait->track, wait->start)
             ? wait
             : NULL;
}

FnlGpuWork
fnl_item_find_work (const FnlItem *item, const FnlSession *session)
{
  FnlRange range;

  if (item->kind == FNL_ITEM_GPU_WORK)
    return item->work;
  if (item->kind != FNL_ITEM_SPAN || !fnl_item_get_range (item, session, &range))
    return FNL_GPU_WORK_NONE;

  return fnl_track_find_work (session->tracks[item->span.track], range.start);
}

FnlStackId
fnl_item_find_stack (const FnlItem *item, const FnlSession *session)
{
  FnlSampledWait wait = FNL_SAMPLED_WAIT_NONE;
  FnlRange range;

  if (item->kind == FNL_ITEM_CALL)
    return fnl_sampled_call_get_stack (&item->call, session, item->track);

  if (item->kind == FNL_ITEM_STRETCH && item->stretch.state == FNL_THREAD_BLOCKED
      && fnl_item_get_range (item, session, &range))
    wait = fnl_thread_find_sampled_wait (session, item->track, range);

  return wait.stack;
}
