/* Writes a session's events other than frames and spans as .fnl. */

#include "config.h"

#include "fnl-export-native-private.h"

static FnlRange
cut (const FnlNativeWriter *self, FnlTime start, FnlTime end)
{
  return (FnlRange){ fnl_export_clamp (self->export, start), fnl_export_clamp (self->export, end) };
}

static void
write_gpu_records (FnlNativeWriter *self, const FnlTrack *track)
{
  guint32 id = WIRE_ID (track->id);

  FNL_FOR_ALL (FnlGpuWork, work, &track->work)
    if (fnl_export_meets (self->export, work->start, work->end))
      {
        FnlRange range = cut (self, work->start, work->end);

        EMIT (self, range.start, FNL_WIRE_GPU_WORK,
              FNL_WIRE_NUMBERS (id, fnl_range_length (range),
                                OPTIONAL (work->submit.time, range.start),
                                WIRE_ID (work->submit.track), OPTIONAL (work->frame, 0)));
      }

  /* Skip the stalls of threads, since they are saved as part of the context switches. */
  FNL_FOR_ALL (FnlRange, stall, &track->stalls)
    if (track->kind != FNL_TRACK_THREAD
        && fnl_export_meets (self->export, stall->start, stall->end))
      {
        FnlRange range = cut (self, stall->start, stall->end);

        EMIT (self, range.start, FNL_WIRE_GPU_WAIT,
              FNL_WIRE_NUMBERS (id, fnl_range_length (range)));
      }

  FNL_FOR_RANGE (FnlFenceMarker, marker, &track->fence_markers, self->range)
    EMIT (
        self, marker->time,
        marker->operation == FNL_FENCE_SIGNAL ? FNL_WIRE_GPU_FENCE_SIGNAL : FNL_WIRE_GPU_FENCE_WAIT,
        FNL_WIRE_NUMBERS (id, marker->has_gpu_time, OPTIONAL (marker->cpu.time, marker->time),
                          WIRE_ID (marker->cpu.track), 0, WIRE_ID (marker->fence), marker->value));
}

static void
write_running (FnlNativeWriter *self, const FnlTrack *track)
{
  const FnlRow *line = &track->lines[FNL_LINE_BUSY];
  FnlRowCursor cursor;
  FnlSpan span;

  fnl_row_cursor_init (&cursor, line, fnl_row_search (line, self->range.start));
  while (fnl_row_cursor_next (&cursor, &span) && span.start < self->range.end)
    {
      FnlRange range = cut (self, span.start, span.end);

      EMIT (self, range.start, FNL_WIRE_RUNNING, FNL_WIRE_NUMBERS (fnl_range_length (range)),
            .thread = WIRE_ID (track->id));
    }
}

static void
write_tracks (FnlNativeWriter *self)
{
  for (guint i = 0; i < self->session->n_tracks; i++)
    {
      const FnlTrack *track = self->session->tracks[i];

      FNL_FOR_RANGE (FnlMarker, instant, &track->instants, self->range)
        {
          fnl_native_write_args (self, NULL, instant->time,
                                 fnl_track_get_args (track, instant->args));
          EMIT (self, instant->time, FNL_WIRE_INSTANT,
                FNL_WIRE_STRINGS (fnl_blob_arena_get (&track->heap, instant->text, NULL)),
                .thread = WIRE_ID (i));
        }

      write_gpu_records (self, track);
      if (track->kind == FNL_TRACK_THREAD)
        write_running (self, track);
    }
}

static void
write_context_switches (FnlNativeWriter *self)
{
  FNL_FOR_ALL (FnlContextSwitch, whole, &self->session->context_switches)
    {
      FnlContextSwitch turn = *whole;

      if (fnl_context_switch_cut (&turn, self->range))
        EMIT (self, turn.ready, FNL_WIRE_CONTEXT_SWITCH,
              FNL_WIRE_FIELDS (context_switch, .wait = turn.start - turn.ready,
                               .length = turn.end - turn.start, .thread = turn.thread,
                               .waker = turn.waker, .core = turn.core, .state = turn.state));
    }
}

static void
write_messages (FnlNativeWriter *self)
{
  static const guint64 levels[] = {
    [FNL_LOG_FATAL] = FNL_WIRE_LOG_FATAL,      [FNL_LOG_ERROR] = FNL_TRACE_LOG_ERROR,
    [FNL_LOG_WARNING] = FNL_TRACE_LOG_WARNING, [FNL_LOG_INFO] = FNL_TRACE_LOG_INFO,
    [FNL_LOG_DEBUG] = FNL_TRACE_LOG_DEBUG,
  };
  const FnlSession *session = self->session;

  FNL_FOR_RANGE (FnlMarker, bookmark, &session->bookmarks, self->range)
    {
      fnl_native_write_args (self, NULL, bookmark->time,
                             fnl_export_get_bookmark_args (self->export, bookmark));
      EMIT (self, bookmark->time, FNL_WIRE_BOOKMARK,
            FNL_WIRE_STRINGS (fnl_session_get_text (session, bookmark->text)));
    }

  FNL_FOR_RANGE (FnlLogLine, line, &session->log, self->range)
    EMIT (self, line->time, FNL_WIRE_LOG, FNL_WIRE_NUMBERS (levels[line->level], line->line),
          FNL_WIRE_STRINGS (line->category, fnl_session_get_text (session, line->text), line->file),
          .thread = WIRE_ID (line->track));

  FNL_FOR_ALL (FnlGap, gap, &session->gaps)
    if (fnl_export_meets (self->export, gap->start, gap->end))
      {
        FnlRange range = cut (self, gap->start, gap->end);

        EMIT (self, range.start, FNL_WIRE_GAP, FNL_WIRE_NUMBERS (fnl_range_length (range)),
              .thread = WIRE_ID (gap->track));
      }
}

static void
write_counters (FnlNativeWriter *self)
{
  for (guint i = 0; i < self->session->n_counters; i++)
    {
      const FnlCounter *counter = &self->session->counters[i];

      FNL_EXPORT_FOR_VALUES (point, counter, self->range)
        {
          FnlTime time = fnl_export_clamp (self->export, point->time);

          if (counter->cpu_time_of == FNL_ID_NONE)
            EMIT (self, time, FNL_WIRE_COUNTER_VALUE,
                  FNL_WIRE_NUMBERS (WIRE_ID (i), fnl_wire_from_double (point->value)));
          else if (point->value >= 0)
            EMIT (self, time, counter->is_run_delay ? FNL_WIRE_RUN_DELAY : FNL_WIRE_CPU_TIME,
                  FNL_WIRE_NUMBERS (WIRE_ID (counter->cpu_time_of), (guint64) point->value));
        }
    }
}

static void
write_flows (FnlNativeWriter *self)
{
  static const guint64 bindings[] = {
    [FNL_BIND_ENCLOSING] = 0, [FNL_BIND_NEXT] = 1, [FNL_BIND_TIMER] = 2
  };

  FNL_FOR_RANGE (FnlFlow, flow, &self->session->flows.outgoing, self->range)
    {
      const FnlFlowEnd *from = &flow->near, *to = &flow->far;

      if (fnl_range_contains (self->range, to->time))
        EMIT (self, from->time, FNL_WIRE_ARROW,
              FNL_WIRE_NUMBERS (bindings[from->binding], WIRE_ID (from->timer),
                                OPTIONAL (to->time, from->time), WIRE_ID (to->track),
                                bindings[to->binding], WIRE_ID (to->timer)),
              FNL_WIRE_STRINGS (flow->name), .thread = WIRE_ID (from->track));
    }
}

static void
write_task (FnlNativeWriter *self, const FnlTask *task)
{
  const char *name = task->name;

  for (guint stage = 0; stage < FNL_N_TASK_STAGES; stage++)
    {
      FnlMoment moment = fnl_export_get_task_moment (self->export, task, stage);

      if (moment.time != FNL_TIME_NONE)
        {
          EMIT (self, moment.time, FNL_WIRE_TASK, FNL_WIRE_NUMBERS (task->id, stage),
                FNL_WIRE_STRINGS (name), .thread = WIRE_ID (moment.track));
          name = NULL;
        }
    }
}

static void
write_task_wait (FnlNativeWriter *self, const FnlTaskWait *wait)
{
  FnlTime start = fnl_export_clamp (self->export, wait->start);
  const FnlPagedArray *awaited = &self->session->tasks.awaited;

  FNL_FOR_INDICES (FnlTaskIndex, index, awaited, MAX (wait->first_task, awaited->first),
                   wait->first_task + wait->n_tasks)
    if (fnl_export_has_task (self->export, *index))
      EMIT (self, start, FNL_WIRE_TASK_WAIT_FOR,
            FNL_WIRE_NUMBERS (fnl_tasks_get_id (&self->session->tasks, *index)),
            .thread = WIRE_ID (wait->track));

  EMIT (self, start, FNL_WIRE_TASK_WAIT_BEGIN, .thread = WIRE_ID (wait->track));
  if (wait->end != FNL_TIME_NONE)
    EMIT (self, fnl_export_clamp (self->export, wait->end), FNL_WIRE_TASK_WAIT_END,
          .thread = WIRE_ID (wait->track));
}

static void
write_tasks (FnlNativeWriter *self)
{
  const FnlTasks *tasks = &self->session->tasks;

  FNL_FOR_ALL (FnlTask, task, &tasks->records)
    if (fnl_export_has_task (self->export, task_index))
      write_task (self, task);

  FNL_FOR_ALL (FnlTaskLink, link, &tasks->links)
    {
      FnlTime time =
          link->time != FNL_TIME_NONE ? fnl_export_clamp (self->export, link->time) : FNL_TIME_NONE;

      if (fnl_export_has_task (self->export, link->from)
          && fnl_export_has_task (self->export, link->to))
        EMIT (self, time,
              link->kind == FNL_LINK_NESTED ? FNL_WIRE_TASK_NEST : FNL_WIRE_TASK_DEPENDS,
              FNL_WIRE_NUMBERS (fnl_tasks_get_id (tasks, link->to),
                                fnl_tasks_get_id (tasks, link->from),
                                link->kind == FNL_LINK_BY_TIME));
    }

  FNL_FOR_ALL (FnlTaskWait, wait, &tasks->waits)
    if (fnl_export_meets (self->export, wait->start, wait->end))
      write_task_wait (self, wait);
}

static void
write_stat_marker (FnlNativeWriter *self, const FnlStatMarker *marker)
{
  static const struct
  {
    FnlWireRecordType type;
    guint64 variant;
  } operations[] = {
    [FNL_STAT_BEGIN] = { FNL_WIRE_STAT_BEGIN, FALSE },
    [FNL_STAT_END] = { FNL_WIRE_STAT_END, FALSE },
    [FNL_STAT_BEGIN_EXCLUSIVE] = { FNL_WIRE_STAT_BEGIN, TRUE },
    [FNL_STAT_END_EXCLUSIVE] = { FNL_WIRE_STAT_END, TRUE },
    [FNL_STAT_SET] = { FNL_WIRE_STAT_INT, FNL_TRACE_STAT_SET },
    [FNL_STAT_MIN] = { FNL_WIRE_STAT_INT, FNL_TRACE_STAT_MIN },
    [FNL_STAT_MAX] = { FNL_WIRE_STAT_INT, FNL_TRACE_STAT_MAX },
    [FNL_STAT_ACCUMULATE] = { FNL_WIRE_STAT_INT, FNL_TRACE_STAT_ACCUMULATE },
  };
  FnlWireRecordType type = operations[marker->operation].type;
  gboolean is_double = type == FNL_WIRE_STAT_INT && marker->is_float;
  guint64 value = is_double ? fnl_wire_from_double (marker->float_value)
                            : fnl_wire_from_signed (marker->int_value);

  EMIT (self, marker->time, is_double ? FNL_WIRE_STAT_DOUBLE : type,
        FNL_WIRE_NUMBERS (marker->stat, operations[marker->operation].variant, value),
        .thread = WIRE_ID (marker->track));
}

static void
write_frame_stats (FnlNativeWriter *self)
{
  const FnlFrameStats *stats = &self->session->frame_stats;

  FNL_FOR_RANGE (FnlStatMarker, marker, &stats->markers, self->range)
    write_stat_marker (self, marker);

  FNL_FOR_RANGE (FnlStatEvent, event, &stats->events, self->range)
    EMIT (self, event->time, FNL_WIRE_STAT_EVENT, FNL_WIRE_NUMBERS ((guint32) event->category),
          FNL_WIRE_STRINGS (fnl_session_get_text (self->session, event->text)),
          .thread = WIRE_ID (event->track));

  FNL_FOR_ALL (FnlStatCapture, capture, &stats->captures)
    if (capture->end != FNL_TIME_NONE && fnl_range_contains (self->range, capture->end))
      EMIT (self, capture->end, FNL_WIRE_CAPTURE_END);
}

static guint64
get_side_flag (FnlGpuMemorySide side)
{
  return side == FNL_GPU_MEMORY_HOST ? FNL_TRACE_GPU_MEMORY_HOST : 0;
}

static void
write_memory_snapshot (FnlNativeWriter *self, const FnlGpuMemorySnapshot *snapshot)
{
  static const guint64 kinds[] = { [FNL_GPU_ALLOCATION_BUFFER] = 0,
                                   [FNL_GPU_ALLOCATION_IMAGE] = FNL_TRACE_GPU_MEMORY_IMAGE,
                                   [FNL_GPU_ALLOCATION_UNKNOWN] = FNL_WIRE_MEMORY_UNKNOWN_KIND };
  FnlTime time = snapshot->time;

  EMIT (self, time, FNL_WIRE_MEMORY_BEGIN,
        FNL_WIRE_NUMBERS (snapshot->flag_set == FNL_GPU_MEMORY_FLAGS_O3DE,
                          snapshot->totals_are_sums, snapshot->n_unlisted,
                          snapshot->unlisted_bytes));

  FNL_ARRAY_FOREACH (const FnlGpuMemoryHeap, heap, snapshot->heaps)
    EMIT (self, time, FNL_WIRE_MEMORY_HEAP,
          FNL_WIRE_NUMBERS (get_side_flag (heap->side), heap->budget, heap->allocated, heap->used),
          FNL_WIRE_STRINGS (heap->name));

  FNL_ARRAY_FOREACH (const FnlGpuMemoryPool, pool, snapshot->pools)
    EMIT (self, time, FNL_WIRE_MEMORY_POOL,
          FNL_WIRE_NUMBERS (get_side_flag (pool->side), pool->budget, pool->allocated, pool->used,
                            pool->dedicated, fnl_wire_from_double (pool->fragmentation),
                            fnl_wire_from_optional (pool->heap != FNL_ID_NONE, pool->heap, 0)),
          FNL_WIRE_STRINGS (pool->name));

  FNL_ARRAY_FOREACH (const FnlGpuMemoryAllocation, item, snapshot->allocations)
    EMIT (self, time, FNL_WIRE_MEMORY_ALLOCATION,
          FNL_WIRE_NUMBERS (kinds[item->kind], item->pool, item->size,
                            fnl_wire_from_double (item->fragmentation), item->flags),
          FNL_WIRE_STRINGS (item->name, item->usage));

  EMIT (self, time, FNL_WIRE_MEMORY_END);
}

static void
write_gpu_captures (FnlNativeWriter *self)
{
  FNL_FOR_ALL (FnlListedPass, pass, &self->session->listed_passes)
    EMIT (self, 0, FNL_WIRE_LISTED_PASS,
          FNL_WIRE_NUMBERS (OPTIONAL (pass->duration, 0), pass->has_statistics,
                            STATISTICS (pass->statistics)),
          FNL_WIRE_STRINGS (pass->name));

  FNL_PTR_ARRAY_FOREACH (const FnlGpuMemorySnapshot, snapshot, self->session->memory_snapshots)
    if (fnl_export_keeps_snapshot (self->export, snapshot))
      write_memory_snapshot (self, snapshot);
}

void
fnl_native_write_records (FnlNativeWriter *self)
{
  static void (*const parts[]) (FnlNativeWriter *) = { write_tracks,       write_messages,
                                                       write_counters,     write_flows,
                                                       write_tasks,        write_frame_stats,
                                                       write_gpu_captures, write_context_switches };

  for (guint i = 0; i < G_N_ELEMENTS (parts) && !fnl_export_is_stopped (self->export); i++)
    parts[i](self);
}
