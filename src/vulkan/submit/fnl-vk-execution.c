#include "config.h"

#include "fnl-vk-queue.h"

static char *
get_results (const FnlVkExecution *self)
{
  return self->place.mapped != NULL ? self->place.mapped + self->place.offset : NULL;
}

size_t
fnl_vk_execution_get_size (const FnlVkExecution *self)
{
  return fnl_vk_queries_get_size (&self->recording->timestamps)
         + (self->is_counted ? fnl_vk_queries_get_size (&self->recording->statistics) : 0);
}

static bool
is_on_host (const FnlVkExecution *self)
{
  return self->recording->timestamps.is_on_host;
}

/* Whether the recording's `runs` follow it. */
static bool
is_followed (const FnlVkExecution *self)
{
  return self->recording->timestamps.n_results > 0
         && (is_on_host (self) || self->recording->timestamps.may_be_unwritten);
}

static void
fetch (FnlVkRecording *recording)
{
  if (recording->runs.unread != NULL)
    fnl_vk_queries_read_on_host (&recording->timestamps, recording->runs.unread);
  recording->runs.unread = NULL;
}

static void
join_runs (FnlVkExecution *self, FnlVkRuns *runs)
{
  if (runs->queue != self->queue)
    *runs = (FnlVkRuns){ self->queue, runs->n_moves + 1, runs->count, runs->count };

  runs->count++;
  self->n_moves = runs->n_moves;
  self->is_spoiled |= runs->n_before_move > 0;
}

static void
leave_runs (FnlVkExecution *self, FnlVkRuns *runs)
{
  runs->count--;
  if (self->n_moves != runs->n_moves)
    {
      runs->n_before_move--;
      self->is_spoiled = true;
    }
}

void
fnl_vk_execution_begin (FnlVkExecution *self, const FnlVkQueue *queue)
{
  FnlVkRecording *recording = self->recording;

  self->queue = queue;
  recording->n_submits++;
  if (!is_followed (self))
    return;

  FNL_VK_LOCK (&recording->device->queries_lock);
  if (is_on_host (self))
    {
      fetch (recording);
      fnl_vk_queries_reset_on_host (&recording->timestamps);
      recording->runs.unread = get_results (self);
    }
  else
    join_runs (self, &recording->runs);
}

/* The ring was zeroed, and without a wait what is not ready is left out. */
static bool
has_gaps (const FnlVkExecution *self)
{
  const uint64_t *ticks = (const uint64_t *) get_results (self);

  for (uint32_t i = 0; ticks != NULL && i < self->recording->timestamps.n_results; i++)
    if (ticks[i] == 0)
      return true;

  return false;
}

void
fnl_vk_execution_end (FnlVkExecution *self)
{
  FnlVkRecording *recording = self->recording;

  if (self->queue != NULL && is_followed (self))
    {
      pthread_mutex_lock (&recording->device->queries_lock);
      if (!is_on_host (self))
        leave_runs (self, &recording->runs);
      else if (recording->runs.unread == get_results (self))
        fetch (recording);
      pthread_mutex_unlock (&recording->device->queries_lock);

      self->is_spoiled |= has_gaps (self);
    }

  self->queue = NULL;
}

bool
fnl_vk_execution_needs_reset (const FnlVkExecution *self)
{
  return fnl_vk_queries_need_commands (&self->recording->timestamps)
         || fnl_vk_queries_need_commands (&self->recording->statistics);
}

bool
fnl_vk_execution_needs_copy (const FnlVkExecution *self)
{
  return fnl_vk_queries_need_commands (&self->recording->timestamps)
         || (self->is_counted && fnl_vk_queries_need_commands (&self->recording->statistics));
}

void
fnl_vk_execution_record_reset (const FnlVkExecution *self, VkCommandBuffer commands)
{
  fnl_vk_queries_record_reset (&self->recording->timestamps, commands);
  fnl_vk_queries_record_reset (&self->recording->statistics, commands);
}

void
fnl_vk_execution_record_copy (const FnlVkExecution *self, VkCommandBuffer commands)
{
  const FnlVkRecording *recording = self->recording;
  FnlVkResultPlace place = self->place;

  if (self->is_spoiled)
    return;

  fnl_vk_queries_record_copy (&recording->timestamps, commands, place);
  place.offset += fnl_vk_queries_get_size (&recording->timestamps);
  if (self->is_counted)
    fnl_vk_queries_record_copy (&recording->statistics, commands, place);
}

const uint64_t *
fnl_vk_execution_get_ticks (const FnlVkExecution *self, uint32_t result)
{
  return self->is_spoiled || result == FNL_VK_NO_RESULT
             ? NULL
             : (const uint64_t *) get_results (self) + result;
}

const FnlTraceGpuStatistics *
fnl_vk_execution_get_statistics (const FnlVkExecution *self, uint32_t result)
{
  if (self->is_spoiled || !self->is_counted || result == FNL_VK_NO_RESULT)
    return NULL;

  return (const FnlTraceGpuStatistics *) (get_results (self)
                                          + fnl_vk_queries_get_size (&self->recording->timestamps))
         + result;
}
