/* One execution of a command buffer, and how its query results reach the queue's ring buffer.
 *
 * Every execution of a buffer writes the same queries. The host reads them at the latest when the
 * game submits the buffer again, which Vulkan allows only once the previous execution is over.
 * Queries that the host does not read are copied by the queue after each execution. Executions on
 * two queues at once overwrite each other's results, and are marked as spoiled. */

#pragma once

#include "commands/fnl-vk-command-log.h"

typedef struct
{
  FnlVkCommandLog *log;
  VkCommandBuffer primary; /* null for a secondary */
  const FnlVkQueue *queue; /* set from the submit until the buffer has run, and otherwise NULL */
  /* The value of `log->in_flight.n_moves` at the submit, to detect a later change of queue. */
  uint32_t n_moves;
  bool is_counted; /* the log has statistics queries, and they are wanted */
  bool is_spoiled; /* another run of the buffer may have overwritten the query results */
  /* Where this run's timestamps and then its statistics go; zeroed if the batch is not timed. */
  FnlVkResultPlace place;

  /* The timestamp written before a mid-batch primary command buffer that has labels but no work. */
  FnlVkQueryRange idle_query;
  const uint64_t *idle_ticks;
} FnlVkExecution;

/* The bytes that the command buffer's query results need in the queue's ring buffer. */
size_t fnl_vk_execution_get_size (const FnlVkExecution *self);

/* Call this just before the submit, and fnl_vk_execution_end() once the buffer has run or never
 * will. Ending twice is harmless. */
void fnl_vk_execution_begin (FnlVkExecution *self, const FnlVkQueue *queue);
void fnl_vk_execution_end (FnlVkExecution *self);

/* These functions handle the queries that the host does not read, which GPU commands must reset and
 * copy. */
bool fnl_vk_execution_needs_reset (const FnlVkExecution *self);
bool fnl_vk_execution_needs_copy (const FnlVkExecution *self);
void fnl_vk_execution_record_reset (const FnlVkExecution *self, VkCommandBuffer commands);
void fnl_vk_execution_record_copy (const FnlVkExecution *self, VkCommandBuffer commands);

/* Each returns a result by its index, or NULL. Results are valid once the execution has ended. */
const uint64_t *fnl_vk_execution_get_ticks (const FnlVkExecution *self, uint32_t result);
const FnlTraceGpuStatistics *fnl_vk_execution_get_statistics (const FnlVkExecution *self,
                                                              uint32_t result);
