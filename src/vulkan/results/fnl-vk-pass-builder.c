#include "config.h"

#include "submit/fnl-vk-queue.h"

#include <stdlib.h>
#include <string.h>

#define MAX_OPEN 64

typedef struct
{
  FnlVkPassBuilder *builder;
  const FnlVkBatch *batch;
  const FnlVkClock *clock;
  const FnlTraceGpuInterval *work;
  int64_t latest; /* the latest time of an event so far */
} Replay;

static FnlVkSpan *
get_open (const FnlVkPassBuilder *self, uint32_t depth)
{
  return &self->spans.items[self->open.items[depth]];
}

/* Discards the open spans. After events were missed, an end could close the wrong one. */
static void
drop_open (FnlVkPassBuilder *self)
{
  for (uint32_t depth = 0; depth < self->open.length; depth++)
    get_open (self, depth)->is_closed = true;

  self->open.length = 0;
  memset (self->n_ignored, 0, sizeof self->n_ignored);
  self->has_had_gap = true;
}

static void
drop_statistics (FnlVkPassBuilder *self)
{
  for (uint32_t depth = 0; depth < self->open.length; depth++)
    get_open (self, depth)->is_counted = false;
}

static void
begin_span (Replay *replay,
            const FnlVkCommandLog *log,
            const FnlVkEvent *event,
            int64_t time,
            bool is_counted)
{
  FnlVkPassBuilder *self = replay->builder;
  const FnlVkSpan span = {
    .name = log->names.items + event->name,
    .kind = event->span_kind,
    .interval = { .queue = replay->work->queue, .start = time, .submit = replay->work->submit },
    .is_counted = is_counted,
  };

  if (self->open.length < MAX_OPEN && fnl_vk_array_reserve (&self->open, 1)
      && fnl_vk_array_append (&self->spans, span))
    fnl_vk_array_put (&self->open, self->spans.length - 1);
  else if (self->n_ignored[span.kind]++ == 0)
    fnl_vk_report_problem (FNL_VK_PROBLEM_UNBALANCED_LABELS);
}

static void
end_span (FnlVkPassBuilder *self, FnlVkSpanKind kind, int64_t time)
{
  uint32_t depth = self->open.length;
  FnlVkSpan *span;

  if (self->n_ignored[kind] > 0)
    {
      self->n_ignored[kind]--;
      return;
    }

  while (depth > 0 && get_open (self, depth - 1)->kind != kind)
    depth--;
  if (depth == 0)
    {
      if (!self->has_had_gap)
        fnl_vk_report_problem (FNL_VK_PROBLEM_UNBALANCED_LABELS);
      return;
    }

  span = get_open (self, depth - 1);
  span->is_closed = true;
  span->interval.end = time;
  if (kind != FNL_VK_SPAN_QUEUE_LABEL && (span->interval.start == 0 || time == 0))
    fnl_vk_report_problem (FNL_VK_PROBLEM_UNTIMED_PASS);

  memmove (&self->open.items[depth - 1], &self->open.items[depth],
           (self->open.length - depth) * sizeof *self->open.items);
  self->open.length--;
}

/* Times are clamped to be in order and inside the batch, so rounding cannot break the nesting. */
static int64_t
read_time (Replay *replay, const uint64_t *ticks)
{
  int64_t time;

  if (ticks == NULL)
    return 0;

  time = fnl_vk_clock_to_time (replay->clock, *ticks,
                               replay->batch->queue->family->properties.timestampValidBits,
                               replay->latest);
  if (time > replay->latest)
    replay->latest = time < replay->work->end ? time : replay->work->end;

  return replay->latest;
}

static void
add_counts (FnlTraceGpuStatistics *sum, const FnlTraceGpuStatistics *more)
{
  sum->vertices += more->vertices;
  sum->primitives += more->primitives;
  sum->vertex_invocations += more->vertex_invocations;
  sum->rasterized_primitives += more->rasterized_primitives;
  sum->rendered_primitives += more->rendered_primitives;
  sum->pixel_invocations += more->pixel_invocations;
  sum->compute_invocations += more->compute_invocations;
}

static void
add_statistics (FnlVkPassBuilder *self, const FnlTraceGpuStatistics *results, uint32_t n_views)
{
  if (results == NULL)
    {
      drop_statistics (self);
      return;
    }

  for (uint32_t depth = 0; depth < self->open.length; depth++)
    for (uint32_t view = 0; view < n_views; view++)
      add_counts (&get_open (self, depth)->statistics, &results[view]);
}

/* Returns the batch's next command buffer after @execution and all of its secondaries. */
static const FnlVkExecution *
skip_with_secondaries (const FnlVkExecution *execution)
{
  const FnlVkExecution *next = execution + 1;

  for (uint32_t i = 0; i < execution->log->secondaries.length; i++)
    next = skip_with_secondaries (next);

  return next;
}

/* The timestamps just before and after a command buffer. Either may be NULL. */
typedef struct
{
  const uint64_t *before, *after;
} Surroundings;

static int64_t
get_event_time (Replay *replay,
                const FnlVkExecution *execution,
                const FnlVkEvent *event,
                Surroundings around)
{
  const FnlVkCommandLog *log = execution->log;
  const uint64_t *ticks = fnl_vk_execution_get_ticks (execution, event->result);
  uint32_t index = event - log->events.items;

  if (ticks == NULL && index < log->n_at_edge[FNL_VK_EDGE_START])
    ticks = around.before;
  if (ticks == NULL && log->events.length - index <= log->n_at_edge[FNL_VK_EDGE_END])
    ticks = around.after;

  if (!log->is_idle)
    return read_time (replay, ticks);

  /* The buffer has labels but no work. A secondary's labels are put at the latest known time. An
   * empty label lasts a nanosecond, or it could seem nested in the span next to it. */
  if (read_time (replay, ticks) == 0 && execution->primary != VK_NULL_HANDLE)
    return 0;
  if (fnl_vk_command_log_ends_empty_span (log, event))
    replay->latest += replay->latest < replay->work->end;

  return replay->latest;
}

static void
play (Replay *replay, const FnlVkExecution *execution, Surroundings around)
{
  const FnlVkCommandLog *log = execution->log;
  const FnlVkExecution *secondary = execution + 1;
  bool is_counted = execution->is_counted && !execution->is_spoiled;

  if (!is_counted)
    drop_statistics (replay->builder);

  /* A primary whose passes were not logged may have ended any open span, so drop the open spans. A
   * secondary cannot have ended one, since its labels must begin and end inside it. */
  if (log->lacks_events)
    {
      /* PASSES_TOO_LATE is reported only for a buffer that is reused. One that runs only once was
       * just recorded a moment before a viewer attached. */
      if (log->why_unwatched != FNL_VK_PROBLEM_NONE
          && (log->why_unwatched != FNL_VK_PROBLEM_PASSES_TOO_LATE || log->n_submits > 1))
        fnl_vk_report_problem (log->why_unwatched);
      if (execution->primary != VK_NULL_HANDLE)
        drop_open (replay->builder);
      return;
    }

  if (replay->batch->wants_statistics && log->events.length > 0
      && log->why_uncounted != FNL_VK_PROBLEM_NONE)
    fnl_vk_report_problem (log->why_uncounted);

  FNL_VK_FOREACH (event, &log->events)
    switch ((FnlVkEventType) event->type)
      {
      case FNL_VK_EVENT_BEGIN:
        begin_span (replay, log, event, get_event_time (replay, execution, event, around),
                    is_counted);
        break;
      case FNL_VK_EVENT_END:
        end_span (replay->builder, event->span_kind,
                  get_event_time (replay, execution, event, around));
        break;
      case FNL_VK_EVENT_COUNTED:
        add_statistics (replay->builder, fnl_vk_execution_get_statistics (execution, event->result),
                        event->n_results);
        break;
      case FNL_VK_EVENT_UNCOUNTED:
        drop_statistics (replay->builder);
        if (is_counted)
          fnl_vk_report_problem (event->why);
        break;
      case FNL_VK_EVENT_EXECUTE:
        play (replay, secondary,
              (Surroundings){ fnl_vk_execution_get_ticks (execution, event->result),
                              fnl_vk_execution_get_ticks (execution, event->after) });
        secondary = skip_with_secondaries (secondary);
        break;
      }
}

static void
play_batch (Replay *replay)
{
  const FnlVkBatch *batch = replay->batch;
  const FnlVkExecution *first = batch->executions.items, *end = first + batch->executions.length;
  FnlVkPassBuilder *self = replay->builder;

  /* A queue label lasts from the first work after its begin to the last work before its end. It is
   * reported after the passes in it, so it starts a nanosecond early, to be their parent. */
  for (uint32_t depth = 0; depth < self->open.length; depth++)
    {
      FnlVkSpan *span = get_open (self, depth);

      if (span->kind == FNL_VK_SPAN_QUEUE_LABEL && span->interval.start == 0)
        {
          span->interval.start = replay->latest;
          replay->latest += replay->latest < replay->work->end;
        }
    }

  for (const FnlVkExecution *execution = first, *next; execution < end; execution = next)
    {
      next = skip_with_secondaries (execution);
      play (replay, execution,
            (Surroundings){ execution == first ? batch->edges[FNL_VK_EDGE_START]
                                               : execution->idle_ticks,
                            next == end ? batch->edges[FNL_VK_EDGE_END] : NULL });
    }
}

static void
play_queue_label (Replay *replay, const FnlVkCommandLog *labels)
{
  FNL_VK_FOREACH (event, &labels->events)
    if (event->type == FNL_VK_EVENT_BEGIN)
      begin_span (replay, labels, event, 0, true);
    else
      end_span (replay->builder, FNL_VK_SPAN_QUEUE_LABEL, replay->work->end);
}

/* Reports the spans that have closed, outer ones first, and keeps the open ones for later. */
static void
report_closed (FnlVkPassBuilder *self)
{
  uint32_t n_kept = 0;

  FNL_VK_FOREACH (span, &self->spans)
    if (span->is_closed)
      {
        if (span->interval.start != 0 && span->interval.end != 0)
          fnl_trace_gpu_pass (span->name, &span->interval,
                              span->is_counted ? &span->statistics : NULL);
        free (span->own_name);
      }
    else
      {
        if (span->own_name == NULL && span->name != NULL)
          span->name = span->own_name = strdup (span->name);
        self->open.items[n_kept] = n_kept;
        self->spans.items[n_kept++] = *span;
      }

  self->spans.length = n_kept;
}

void
fnl_vk_pass_builder_add_batch (FnlVkPassBuilder *self,
                               const FnlVkBatch *batch,
                               const FnlVkClock *clock,
                               const FnlTraceGpuInterval *work)
{
  Replay replay = { self, batch, clock, work, work->start };

  if (batch->follows_gap || batch->lacks_buffers
      || (!batch->is_timed && batch->executions.length > 0))
    drop_open (self);

  if (batch->labels != NULL)
    play_queue_label (&replay, batch->labels);
  else if (batch->is_timed && batch->executions.length > 0)
    play_batch (&replay);

  report_closed (self);
}

int64_t
fnl_vk_pass_builder_get_settled (const FnlVkPassBuilder *self, int64_t limit)
{
  FNL_VK_FOREACH (span, &self->spans)
    if (span->interval.start != 0 && span->interval.start < limit)
      limit = span->interval.start;

  return limit;
}

void
fnl_vk_pass_builder_clear (FnlVkPassBuilder *self)
{
  FNL_VK_FOREACH (span, &self->spans)
    free (span->own_name);
  free (self->spans.items);
  free (self->open.items);
}
