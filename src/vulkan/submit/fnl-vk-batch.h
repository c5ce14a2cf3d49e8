/* One batch of a submit, from the game's call until its results have been reported. */

#pragma once

#include "fnl-vk-execution.h"
#include "fnl-vk-sync.h"

typedef struct FnlVkBatch
{
  STAILQ_ENTRY (FnlVkBatch) link;
  FnlVkQueue *queue;

  FnlTraceGpuSubmit call;
  FNL_VK_ARRAY (FnlVkSyncPoint) syncs;
  FNL_VK_ARRAY (FnlVkExecution) executions; /* those of a buffer's secondaries follow its own */
  FnlVkCommandLog *labels; /* a label of the queue's own, in place of commands; or NULL */
  bool follows_gap;        /* submits before it went unseen */
  bool lacks_buffers;      /* there was no memory to follow them all */
  bool wants_statistics;
  bool is_timed;
  const uint64_t *edges[FNL_VK_N_EDGES]; /* its timestamps in the ring */
  FnlVkResultPlace place;                /* of those of them that no buffer of the game's takes */
  uint64_t ring_end;                     /* 0 if it has no space there */
  VkFence done; /* that of the call's last batch; null if nothing was submitted */

  /* What is submitted in place of the game's buffers. */
  FNL_VK_ARRAY (VkCommandBuffer) handles;
  FNL_VK_ARRAY (VkCommandBufferSubmitInfo) infos;

  FnlVkQueries timestamps;

  /* Kept from one use to the next. */
  FNL_VK_ARRAY (VkCommandBuffer) own_buffers;
  uint32_t n_own_in_use;
  VkFence fence;
} FnlVkBatch;

typedef STAILQ_HEAD (FnlVkBatchList, FnlVkBatch) FnlVkBatchList;

/* NULL when there is no memory. */
FnlVkBatch *fnl_vk_batch_new (FnlVkQueue *queue);
void fnl_vk_batch_free (FnlVkBatch *self);

/* Makes it ready for another use. */
void fnl_vk_batch_empty (FnlVkBatch *self);

void fnl_vk_batch_add_sync (FnlVkBatch *self,
                            VkObjectType type,
                            uint64_t key,
                            bool is_signal,
                            uint64_t value);

/* With the values of timelines from @chain. */
void fnl_vk_batch_add_semaphores (FnlVkBatch *self,
                                  const void *chain,
                                  bool is_signal,
                                  uint32_t count,
                                  const VkSemaphore *semaphores);
void fnl_vk_batch_add_commands (FnlVkBatch *self, VkCommandBuffer handle);

/* Fills `handles` with the game's buffers and the layer's. If it cannot, submit the game's alone.
 */
bool fnl_vk_batch_add_brackets (FnlVkBatch *self);

/* Its fence, not signalled; or null. */
bool fnl_vk_batch_prepare_fence (FnlVkBatch *self);

/* Once it is done: brings the results that are on the host into the ring. */
void fnl_vk_batch_fetch (FnlVkBatch *self);
