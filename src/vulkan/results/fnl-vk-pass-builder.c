#include "config.h"

#include "common/fnl-vk-statistics.h"
#include "submit/fnl-vk-queue.h"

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
begin_span (Player *player,
            const FnlVkRecording *recording,
            const FnlVkEvent *event,
            int64_t time,
            bool is_counted)
{
  FnlVkReplay *self = player->replay;
  const FnlVkSpan span = {
    .name = recording->names.items + event->name,
    .kind = event->span_kind,
    .interval = { .queue = player->work->queue, .start = time, .submit = player->work->submit },
    .is_counted = is_counted,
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
read_time (Player *player, const uint64_t *ticks)
{
  int64_t time;

  if (ticks == NULL)
    return 0;

  time = fnl_vk_clock_to_time (player->clock, *ticks,
                               player->batch->queue->family->properties.timestampValidBits,
                               player->latest);
  if (time > player->latest)
    player->latest = time < player->work->end ? time : player->work->end;

  return player->latest;
}

static void
add_statistics (FnlVkReplay *self, const FnlTraceGpuStatistics *results, uint32_t n_views)
{
  if (results == NULL)
    {
      lose_count (self);
      return;
    }

  for (uint32_t depth = 0; depth < self->open.length; depth++)
    for (uint32_t view = 0; view < n_views; view++)
      fnl_vk_statistics_add (&get_open (self, depth)->statistics, &results[view]);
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

/* The timestamps just outside a buffer. Either may be NULL. */
typedef struct
{
  const uint64_t *before, *after;
} Surroundings;

static int64_t
get_event_time (Player *player,
                const FnlVkExecution *execution,
                const FnlVkEvent *event,
                Surroundings around)
{
  const FnlVkRecording *recording = execution->recording;
  const uint64_t *ticks = fnl_vk_execution_get_ticks (execution, event->result);
  uint32_t index = event - recording->events.items;

  if (ticks == NULL && index < recording->n_at_edge[FNL_VK_EDGE_START])
    ticks = around.before;
  if (ticks == NULL && recording->events.length - index <= recording->n_at_edge[FNL_VK_EDGE_END])
    ticks = around.after;

  return read_time (player, ticks);
}

static void
play (Player *player, const FnlVkExecution *execution, Surroundings around)
{
  const FnlVkRecording *recording = execution->recording;
  const FnlVkExecution *secondary = execution + 1;
  bool is_counted = execution->is_counted && !execution->is_spoiled;

  if (!is_counted)
    lose_count (player->replay);

  /* A secondary's labels end inside it, so the primary's do not suffer. */
  if (recording->is_blind)
    {
      if (execution->primary != VK_NULL_HANDLE)
        drop_open (player->replay);
      return;
    }

  if (player->batch->wants_statistics && recording->events.length > 0
      && recording->why_uncounted != FNL_VK_PROBLEM_NONE)
    fnl_vk_report_problem (recording->why_uncounted);

  FNL_VK_FOREACH (event, &recording->events)
    switch ((FnlVkEventType) event->type)
      {
      case FNL_VK_EVENT_BEGIN:
        begin_span (player, recording, event, get_event_time (player, execution, event, around),
                    is_counted);
        break;
      case FNL_VK_EVENT_END:
        end_span (player->replay, event->span_kind,
                  get_event_time (player, execution, event, around));
        break;
      case FNL_VK_EVENT_COUNTED:
        add_statistics (player->replay, fnl_vk_execution_get_statistics (execution, event->result),
                        event->n_results);
        break;
      case FNL_VK_EVENT_EXECUTE:
        play (player, secondary,
              (Surroundings){ fnl_vk_execution_get_ticks (execution, event->result),
                              fnl_vk_execution_get_ticks (execution, event->after) });
        secondary = skip (secondary);
        break;
      }
}

static void
play_batch (Player *player)
{
  const FnlVkBatch *batch = player->batch;
  const FnlVkExecution *first = batch->executions.items, *end = first + batch->executions.length;
  FnlVkReplay *self = player->replay;

  /* A label of the queue's runs from the first work after its begin to the last before its end.
   * It is reported after what it holds, so only a nanosecond's lead keeps it the outer one. */
  for (uint32_t depth = 0; depth < self->open.length; depth++)
    {
      FnlVkSpan *span = get_open (self, depth);

      if (span->kind == FNL_VK_SPAN_QUEUE_LABEL && span->interval.start == 0)
        {
          span->interval.start = player->latest;
          player->latest += player->latest < player->work->end;
        }
    }

  for (const FnlVkExecution *execution = first, *next; execution < end; execution = next)
    {
      next = skip (execution);
      play (player, execution,
            (Surroundings){ execution == first ? batch->edges[FNL_VK_EDGE_START] : NULL,
                            next == end ? batch->edges[FNL_VK_EDGE_END] : NULL });
    }
}

static void
play_queue_label (Player *player, const FnlVkRecording *labels)
{
  FNL_VK_FOREACH (event, &labels->events)
    if (event->type == FNL_VK_EVENT_BEGIN)
      begin_span (player, labels, event, 0, true);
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
