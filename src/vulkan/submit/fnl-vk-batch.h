/* One batch (VkSubmitInfo) of a submit, from the game's call until its results are reported. */

#pragma once

#include "fnl-vk-execution.h"
#include "fnl-vk-sync.h"

typedef struct FnlVkBatch
{
  STAILQ_ENTRY (FnlVkBatch) link;
  FnlVkQueue *queue;

  FnlTraceGpuSubmit call;
  FNL_VK_ARRAY (FnlVkSyncPoint) syncs;
  /* Each primary command buffer, followed by its secondaries. */
  FNL_VK_ARRAY (FnlVkExecution) executions;
  /* If the batch only stands for a queue label's begin or end: a command log with that event. */
  FnlVkCommandLog *labels;
  bool follows_gap;   /* the layer skipped submits before this batch */
  bool lacks_buffers; /* some command buffers are not in `executions`, for lack of memory */
  bool wants_statistics;
  bool is_timed;
  /* The batch's start and end timestamps, in the queue's ring buffer. */
  const uint64_t *edges[FNL_VK_N_EDGES];
  FnlVkResultPlace place; /* where the results of `timestamps` go */
  /* The end of the batch's space in the queue's ring buffer, or 0 if it has none. */
  uint64_t ring_end;
  /* Signalled once the whole submit has run: its last batch's `fence`. Null for a sparse bind or a
   * queue label. */
  VkFence done;

  /* The game's command buffers and the layer's, as they are passed to the driver. */
  FNL_VK_ARRAY (VkCommandBuffer) handles;
  FNL_VK_ARRAY (VkCommandBufferSubmitInfo) infos;

  FnlVkQueries timestamps; /* queries for the timestamps that the game's buffers do not provide */

  /* The layer's own command buffers and fence, which are kept when the batch is reused. */
  FNL_VK_ARRAY (VkCommandBuffer) own_buffers;
  uint32_t n_own_in_use;
  VkFence fence;
} FnlVkBatch;

typedef STAILQ_HEAD (FnlVkBatchList, FnlVkBatch) FnlVkBatchList;

/* Returns NULL when there is no memory. */
FnlVkBatch *fnl_vk_batch_new (FnlVkQueue *queue);
void fnl_vk_batch_free (FnlVkBatch *self);

/* Releases the batch's command logs and queries, so that it can be reused. */
void fnl_vk_batch_empty (FnlVkBatch *self);

void fnl_vk_batch_add_sync (FnlVkBatch *self,
                            VkObjectType type,
                            uint64_t key,
                            bool is_signal,
                            uint64_t value);

/* Adds waits or signals. Timeline semaphores take their values from the pNext @chain. */
void fnl_vk_batch_add_semaphores (FnlVkBatch *self,
                                  const void *chain,
                                  bool is_signal,
                                  uint32_t count,
                                  const VkSemaphore *semaphores);
void fnl_vk_batch_add_commands (FnlVkBatch *self, VkCommandBuffer handle);

/* Fills `handles` with the game's command buffers and the layer's. On false, the caller must submit
 * the game's batch unchanged. */
bool fnl_vk_batch_add_brackets (FnlVkBatch *self);

/* Creates or resets `fence`. Returns false on failure. */
bool fnl_vk_batch_prepare_fence (FnlVkBatch *self);

/* Once the GPU has finished the batch, reads its CPU-side queries into the queue's ring buffer. */
void fnl_vk_batch_fetch (FnlVkBatch *self);
