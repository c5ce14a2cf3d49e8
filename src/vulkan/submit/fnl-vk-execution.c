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
  return fnl_vk_queries_get_size (&self->log->timestamps)
         + (self->is_counted ? fnl_vk_queries_get_size (&self->log->statistics) : 0);
}

static bool
is_on_host (const FnlVkExecution *self)
{
  return self->log->timestamps.is_on_host;
}

/* Whether this run of the command buffer must be noted in its command log's `in_flight`. */
static bool
is_tracked (const FnlVkExecution *self)
{
  return self->log->timestamps.n_results > 0
         && (is_on_host (self) || self->log->timestamps.may_be_unwritten);
}

static void
fetch (FnlVkCommandLog *log)
{
  if (log->in_flight.unread != NULL)
    fnl_vk_queries_read_on_host (&log->timestamps, log->in_flight.unread);
  log->in_flight.unread = NULL;
}

static void
join_in_flight (FnlVkExecution *self, FnlVkInFlight *in_flight)
{
  if (in_flight->queue != self->queue)
    *in_flight =
        (FnlVkInFlight){ self->queue, in_flight->n_moves + 1, in_flight->count, in_flight->count };

  in_flight->count++;
  self->n_moves = in_flight->n_moves;
  self->is_spoiled |= in_flight->n_before_move > 0;
}

static void
leave_in_flight (FnlVkExecution *self, FnlVkInFlight *in_flight)
{
  in_flight->count--;
  if (self->n_moves != in_flight->n_moves)
    {
      in_flight->n_before_move--;
      self->is_spoiled = true;
    }
}

void
fnl_vk_execution_begin (FnlVkExecution *self, const FnlVkQueue *queue)
{
  FnlVkCommandLog *log = self->log;

  self->queue = queue;

  if (!is_tracked (self))
    return;

  FNL_VK_LOCK (&log->device->queries_lock);
  if (is_on_host (self))
    {
      fetch (log);
      fnl_vk_queries_reset_on_host (&log->timestamps);
      log->in_flight.unread = get_results (self);
    }
  else
    join_in_flight (self, &log->in_flight);
}

/* Whether any timestamp is missing. Its place in the ring buffer is then still zero, since a result
 * that is not available is not written. */
static bool
has_gaps (const FnlVkExecution *self)
{
  const uint64_t *ticks = (const uint64_t *) get_results (self);

  for (uint32_t i = 0; ticks != NULL && i < self->log->timestamps.n_results; i++)
    if (ticks[i] == 0)
      return true;

  return false;
}

void
fnl_vk_execution_end (FnlVkExecution *self)
{
  FnlVkCommandLog *log = self->log;

  if (self->queue != NULL && is_tracked (self))
    {
      pthread_mutex_lock (&log->device->queries_lock);
      if (!is_on_host (self))
        leave_in_flight (self, &log->in_flight);
      else if (log->in_flight.unread == get_results (self))
        fetch (log);
      pthread_mutex_unlock (&log->device->queries_lock);

      self->is_spoiled |= has_gaps (self);
    }

  self->queue = NULL;
}

bool
fnl_vk_execution_needs_reset (const FnlVkExecution *self)
{
  return fnl_vk_queries_need_commands (&self->log->timestamps)
         || fnl_vk_queries_need_commands (&self->log->statistics);
}

bool
fnl_vk_execution_needs_copy (const FnlVkExecution *self)
{
  return fnl_vk_queries_need_commands (&self->log->timestamps)
         || (self->is_counted && fnl_vk_queries_need_commands (&self->log->statistics));
}

void
fnl_vk_execution_record_reset (const FnlVkExecution *self, VkCommandBuffer commands)
{
  fnl_vk_queries_record_reset (&self->log->timestamps, commands);
  fnl_vk_queries_record_reset (&self->log->statistics, commands);
}

void
fnl_vk_execution_record_copy (const FnlVkExecution *self, VkCommandBuffer commands)
{
  const FnlVkCommandLog *log = self->log;
  FnlVkResultPlace place = self->place;

  if (self->is_spoiled)
    return;

  fnl_vk_queries_record_copy (&log->timestamps, commands, place);
  place.offset += fnl_vk_queries_get_size (&log->timestamps);
  if (self->is_counted)
    fnl_vk_queries_record_copy (&log->statistics, commands, place);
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
                                          + fnl_vk_queries_get_size (&self->log->timestamps))
         + result;
}
