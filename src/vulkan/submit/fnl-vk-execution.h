/* One run of a recording, and the way of its results into the ring of its queue.
 *
 * All runs of a recording write the same queries. The host reads them at the latest when the game
 * submits the buffer again, which it may do only once the last run is over. Where the host does not
 * read them, the queue copies them after each run. Runs on two queues at once spoil each other. */

#pragma once

#include "commands/fnl-vk-command-log.h"

typedef struct
{
  FnlVkCommandLog *log;
  VkCommandBuffer primary; /* null for a secondary */
  const FnlVkQueue *queue; /* while it is in flight */
  uint32_t n_moves;        /* of the recording, when it was submitted */
  bool is_counted;         /* its statistics are wanted, and there */
  bool is_spoiled;         /* another run may have written its queries before they were read */
  FnlVkResultPlace place;  /* of its timestamps, then its statistics; all zeros if none is wanted */
} FnlVkExecution;

/* The bytes that it needs at its place. */
size_t fnl_vk_execution_get_size (const FnlVkExecution *self);

/* Just before the submit, and once it has run or never will. The second may be repeated. */
void fnl_vk_execution_begin (FnlVkExecution *self, const FnlVkQueue *queue);
void fnl_vk_execution_end (FnlVkExecution *self);

/* For the queries that are not on the host. */
bool fnl_vk_execution_needs_reset (const FnlVkExecution *self);
bool fnl_vk_execution_needs_copy (const FnlVkExecution *self);
void fnl_vk_execution_record_reset (const FnlVkExecution *self, VkCommandBuffer commands);
void fnl_vk_execution_record_copy (const FnlVkExecution *self, VkCommandBuffer commands);

/* The results, after the end. NULL if there are none. */
const uint64_t *fnl_vk_execution_get_ticks (const FnlVkExecution *self, uint32_t result);
const FnlTraceGpuStatistics *fnl_vk_execution_get_statistics (const FnlVkExecution *self,
                                                              uint32_t result);
