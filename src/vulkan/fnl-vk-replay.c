#include "config.h"

#include "fnl-vk-queue.h"
#include "fnl-vk-statistics.h"

#include <stdlib.h>
#include <string.h>

#define MAX_OPEN 64

typedef struct
{
  FnlVkReplay *replay;
  const FnlVkBatch *batch;
  const FnlVkClock *clock;
  const FnlTraceGpuInterval *work;
  int64_t latest; /* of the times so far */
} Player;

static FnlVkSpan *
get_open (const FnlVkReplay *self, uint32_t depth)
{
  return &self->spans.items[self->open.items[depth]];
}

/* After events went unseen, an end could close the wrong span. */
static void
drop_open (FnlVkReplay *self)
{
  for (uint32_t depth = 0; depth < self->open.length; depth++)
    get_open (self, depth)->is_closed = true;

  self->open.length = 0;
  memset (self->n_ignored, 0, sizeof self->n_ignored);
  self->has_had_gap = true;
}

static void
lose_count (FnlVkReplay *self)
{
  for (uint32_t depth = 0; depth < self->open.length; depth++)
    get_open (self, depth)->is_counted = false;
}

static void
begin_span (Player *player, const FnlVkRecording *recording, const FnlVkEvent *event, int64_t time)
{
  FnlVkReplay *self = player->replay;
  const FnlVkSpan span = {
    .name = recording->names.items + event->name,
    .kind = event->span_kind,
    .interval = { .queue = player->work->queue, .start = time, .submit = player->work->submit },
    .is_counted = recording->is_counted || event->span_kind == FNL_VK_SPAN_QUEUE_LABEL,
  };

  if (self->open.length < MAX_OPEN && fnl_vk_array_reserve (&self->open, 1)
      && fnl_vk_array_append (&self->spans, span))
    fnl_vk_array_put (&self->open, self->spans.length - 1);
  else if (self->n_ignored[span.kind]++ == 0)
    fnl_vk_report_problem (FNL_VK_PROBLEM_UNBALANCED_LABELS);
}

static void
end_span (FnlVkReplay *self, FnlVkSpanKind kind, int64_t time)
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

/* Kept in order and inside the batch, so that rounding cannot break the nesting. */
static int64_t
read_time (Player *player, const uint64_t *ticks, uint32_t result)
{
  int64_t time;

  if (result == FNL_VK_NO_RESULT)
    return 0;

  time = fnl_vk_clock_to_time (player->clock, ticks[result],
                               player->batch->queue->family->properties.timestampValidBits,
                               player->latest);
  if (time > player->latest)
    player->latest = time < player->work->end ? time : player->work->end;

  return player->latest;
}

static void
add_statistics (FnlVkReplay *self, const FnlTraceGpuStatistics *results, const FnlVkEvent *event)
{
  if (event->result == FNL_VK_NO_RESULT)
    {
      lose_count (self);
      return;
    }

  for (uint32_t depth = 0; depth < self->open.length; depth++)
    for (uint32_t view = 0; view < event->n_results; view++)
      fnl_vk_statistics_add (&get_open (self, depth)->statistics, &results[event->result + view]);
}

/* Returns the execution after this one and those of its secondaries. */
static const FnlVkExecution *
skip (const FnlVkExecution *execution)
{
  const FnlVkExecution *next = execution + 1;

  for (uint32_t i = 0; i < execution->recording->secondaries.length; i++)
    next = skip (next);

  return next;
}

static void
play (Player *player, const FnlVkExecution *execution)
{
  const FnlVkRecording *recording = execution->recording;
  const uint64_t *ticks =
      (const uint64_t *) (player->batch->queue->ring.mapped + execution->offset);
  const FnlVkExecution *secondary = execution + 1;

  if (!recording->is_counted)
    lose_count (player->replay);

  /* A secondary's labels end inside it, so the primary's do not suffer. */
  if (recording->is_blind)
    {
      if (execution->primary != VK_NULL_HANDLE)
        drop_open (player->replay);
      return;
    }

  if (!recording->wants_statistics && recording->events.length > 0
      && player->batch->wants_statistics
      && !(recording->usage & VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT))
    fnl_vk_report_problem (FNL_VK_PROBLEM_STATISTICS_TOO_LATE);

  FNL_VK_FOREACH (event, &recording->events)
    switch ((FnlVkEventType) event->type)
      {
      case FNL_VK_EVENT_BEGIN:
        begin_span (player, recording, event, read_time (player, ticks, event->result));
        break;
      case FNL_VK_EVENT_END:
        end_span (player->replay, event->span_kind, read_time (player, ticks, event->result));
        break;
      case FNL_VK_EVENT_COUNTED:
        add_statistics (player->replay,
                        (const FnlTraceGpuStatistics *) (ticks + recording->timestamps.n_results),
                        event);
        break;
      case FNL_VK_EVENT_EXECUTE:
        play (player, secondary);
        secondary = skip (secondary);
        break;
      }
}

static void
play_batch (Player *player)
{
  const FnlVkBatch *batch = player->batch;
  FnlVkReplay *self = player->replay;

  /* A label of the queue's runs from the first work after its begin to the last before its end. */
  for (uint32_t depth = 0; depth < self->open.length; depth++)
    {
      FnlVkSpan *span = get_open (self, depth);

      if (span->kind == FNL_VK_SPAN_QUEUE_LABEL && span->interval.start == 0)
        span->interval.start = player->work->start;
    }

  FNL_VK_FOREACH (execution, &batch->executions)
    if (execution->primary != VK_NULL_HANDLE)
      play (player, execution);
}

static void
play_queue_label (Player *player, const FnlVkRecording *labels)
{
  FNL_VK_FOREACH (event, &labels->events)
    if (event->type == FNL_VK_EVENT_BEGIN)
      begin_span (player, labels, event, 0);
    else
      end_span (player->replay, FNL_VK_SPAN_QUEUE_LABEL, player->work->end);
}

/* Reports the spans that have closed, outer ones first, and keeps the others. */
static void
flush (FnlVkReplay *self)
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
fnl_vk_replay_batch (FnlVkReplay *self,
                     const FnlVkBatch *batch,
                     const FnlVkClock *clock,
                     const FnlTraceGpuInterval *work)
{
  Player player = { self, batch, clock, work, work->start };

  if (batch->follows_gap || batch->lacks_buffers
      || (!batch->is_timed && batch->executions.length > 0))
    drop_open (self);

  if (batch->labels != NULL)
    play_queue_label (&player, batch->labels);
  else if (batch->is_timed && batch->executions.length > 0)
    play_batch (&player);

  flush (self);
}

int64_t
fnl_vk_replay_get_settled (const FnlVkReplay *self, int64_t limit)
{
  FNL_VK_FOREACH (span, &self->spans)
    if (span->interval.start != 0 && span->interval.start < limit)
      limit = span->interval.start;

  return limit;
}

void
fnl_vk_replay_clear (FnlVkReplay *self)
{
  FNL_VK_FOREACH (span, &self->spans)
    free (span->own_name);
  free (self->spans.items);
  free (self->open.items);
}
