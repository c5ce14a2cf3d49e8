/* Writes the queries around the passes of a command buffer.
 *
 * SPDX-License-Identifier: MIT */

#pragma once

#include "vulkan-device.h"

static inline FnlTraceVkLog_ *
fnl_trace_vk_find_log_ (const FnlTraceVkQueue_ *queue, VkCommandBuffer commands)
{
  FnlTraceVkLog_ *log = queue->logs;

  while (log && log->commands != commands)
    log = log->next;
  return log;
}

/* Returns a log (a list of passes, with their queries) for a command buffer, or NULL. We are not
 * told when a command buffer is freed, so at the limit a log is reused: an empty one, or else the
 * least recently submitted. */
static inline FnlTraceVkLog_ *
fnl_trace_vk_take_log_ (const FnlTraceVk *gpu, FnlTraceVkQueue_ *queue)
{
  FnlTraceVkLog_ *taken = FNL_TRACE_NULL_;

  if (queue->n_logs == FNL_TRACE_VK_MAX_LOGS_)
    {
      for (FnlTraceVkLog_ *log = queue->logs; log; log = log->next)
        if ((log->last_batch != 0 || log->n_passes + log->n_open_untimed == 0)
            && (!taken || log->last_batch < taken->last_batch))
          taken = log;
      return taken;
    }

  taken = FNL_TRACE_NEW_ (FnlTraceVkLog_, 1);
  if (!taken
      || !fnl_trace_vk_create_queries_ (gpu, 2 * FNL_TRACE_VK_MAX_PASSES_, 0, &taken->timestamps))
    {
      free (taken);
      return FNL_TRACE_NULL_;
    }

  taken->next = queue->logs;
  queue->logs = taken;
  queue->n_logs++;
  return taken;
}

/* Returns the log of @commands, ready for a new pass, or NULL if that is not to be timed. */
static inline FnlTraceVkLog_ *
fnl_trace_vk_prepare_log_ (const FnlTraceVk *gpu, FnlTraceVkQueue_ *queue, VkCommandBuffer commands)
{
  FnlTraceVkLog_ *log = fnl_trace_vk_find_log_ (queue, commands);
  bool is_on = fnl_trace_is_on (FNL_TRACE_KIND_GPU);

  if (!log && is_on)
    log = fnl_trace_vk_take_log_ (gpu, queue);

  /* Clear the list of passes if it was another command buffer's, or if the buffer has been
   * submitted and is now being recorded anew. */
  if (log && (log->commands != commands || log->last_batch != 0))
    {
      log->commands = commands;
      log->last_batch = 0;
      log->n_passes = log->n_open = log->n_open_untimed = 0;
      log->is_counting = false;
    }

  if (log && is_on && log->n_open_untimed == 0 && log->n_passes < FNL_TRACE_VK_MAX_PASSES_)
    return log;

  if (log)
    log->n_open_untimed++;
  if (is_on && (!log || log->n_passes == FNL_TRACE_VK_MAX_PASSES_))
    fnl_trace_problem (
        "untimed-pass",
        "A pass was not timed: its command buffer has over 256 passes, or no queries were left.");
  return FNL_TRACE_NULL_;
}

static inline void
fnl_trace_vk_begin (FnlTraceVk *gpu,
                    VkQueue queue,
                    VkCommandBuffer commands,
                    const char *name,
                    uint32_t flags)
{
  FnlTraceVkQueue_ *known = fnl_trace_vk_find_queue_ (gpu, queue);
  FnlTraceVkLog_ *log;

  if (!known || known->timestamp_bits == 0)
    return;

  pthread_mutex_lock (&gpu->lock);
  log = fnl_trace_vk_prepare_log_ (gpu, known, commands);
  if (log)
    {
      uint32_t index = log->n_passes++;
      FnlTraceVkPass_ *pass = &log->passes[index];

      fnl_trace_gpu_copy_name_ (pass->name, name);
      pass->n_inside = 0;
      pass->is_open = true;
      pass->is_counted = (flags & FNL_TRACE_VK_STATISTICS) && known->statistics != 0
                         && !log->is_counting && fnl_trace_is_on (FNL_TRACE_KIND_GPU_STATISTICS)
                         && (log->statistics
                             || fnl_trace_vk_create_queries_ (gpu, FNL_TRACE_VK_MAX_PASSES_,
                                                              known->statistics, &log->statistics));
      log->n_open++;

      /* Use BOTTOM_OF_PIPE, since a GPU can reach any earlier stage before the work ahead of the
       * pass is done. */
      vkCmdWriteTimestamp (commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, log->timestamps,
                           2 * index);
      if (pass->is_counted)
        {
          log->is_counting = true;
          vkCmdBeginQuery (commands, log->statistics, index, 0);
        }
    }
  pthread_mutex_unlock (&gpu->lock);
}

static inline void
fnl_trace_vk_end_pass_ (FnlTraceVkLog_ *log)
{
  uint32_t index = log->n_passes - 1;

  while (!log->passes[index].is_open)
    index--;

  log->n_open--;
  log->passes[index].is_open = false;
  log->passes[index].n_inside = log->n_passes - 1 - index;
  if (log->passes[index].is_counted)
    {
      log->is_counting = false;
      vkCmdEndQuery (log->commands, log->statistics, index);
    }
  vkCmdWriteTimestamp (log->commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, log->timestamps,
                       2 * index + 1);
}

static inline void
fnl_trace_vk_end (FnlTraceVk *gpu, VkCommandBuffer commands)
{
  if (!gpu)
    return;

  pthread_mutex_lock (&gpu->lock);
  for (FnlTraceVkQueue_ *queue = gpu->queues; queue; queue = queue->next)
    {
      FnlTraceVkLog_ *log = fnl_trace_vk_find_log_ (queue, commands);

      if (!log || log->last_batch != 0)
        continue;

      if (log->n_open_untimed > 0)
        log->n_open_untimed--;
      else if (log->n_open > 0)
        fnl_trace_vk_end_pass_ (log);
    }
  pthread_mutex_unlock (&gpu->lock);
}

typedef struct
{
  FnlTraceVk *gpu;
  VkCommandBuffer commands;
} FnlTraceVkScope_;

static inline FnlTraceVkScope_
fnl_trace_vk_enter_ (FnlTraceVk *gpu, VkQueue queue, VkCommandBuffer commands, const char *name)
{
  FnlTraceVkScope_ scope = { gpu, commands };

  fnl_trace_vk_begin (gpu, queue, commands, name, 0);
  return scope;
}

static inline void
fnl_trace_vk_leave_ (const FnlTraceVkScope_ *scope)
{
  fnl_trace_vk_end (scope->gpu, scope->commands);
}

#define FNL_TRACE_VK_SCOPE_(gpu, queue, commands, name, n)                                         \
  const FnlTraceVkScope_ FNL_TRACE_JOIN_ (fnl_trace_vk_scope_, n)                                  \
      __attribute__ ((cleanup (fnl_trace_vk_leave_), unused)) =                                    \
          fnl_trace_vk_enter_ (gpu, queue, commands, name)
