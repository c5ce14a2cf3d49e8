/* One batch of a submit, from the game's call until its results have been reported.
 *
 * The layer puts a command buffer of its own first and last in it. The first resets the queries and
 * takes a timestamp; the last takes another, and copies all results into the queue's ring. Reading
 * them on the host instead would wait for the whole device on some drivers. */

#pragma once

#include "fnl-vk-recording.h"
#include "fnl-vk-sync.h"

/* One run of a recording. Those of its secondaries follow it. */
typedef struct
{
  FnlVkRecording *recording;
  VkCommandBuffer primary; /* null for a secondary */
  size_t offset;           /* of its timestamps in the ring; its statistics come next */
} FnlVkExecution;

typedef struct FnlVkBatch
{
  STAILQ_ENTRY (FnlVkBatch) link;
  FnlVkQueue *queue;

  FnlTraceGpuSubmit call;
  FNL_VK_ARRAY (FnlVkSyncPoint) syncs;
  FNL_VK_ARRAY (FnlVkExecution) executions;
  FnlVkRecording *labels; /* a label of the queue's own, in place of commands; or NULL */
  bool follows_gap;       /* submits before it went unseen */
  bool lacks_buffers;     /* there was no memory to follow them all */
  bool wants_statistics;
  bool is_timed;
  size_t offset; /* of its own two timestamps in the ring */
  uint64_t ring_end;
  VkFence done; /* that of the call's last batch; null if nothing was submitted */

  /* What is submitted in place of the game's buffers. */
  FNL_VK_ARRAY (VkCommandBuffer) handles;
  FNL_VK_ARRAY (VkCommandBufferSubmitInfo) infos;

  /* Kept from one use to the next. */
  FnlVkQueries timestamps;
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
                            FnlVkObjectKind kind,
                            uint64_t key,
                            bool is_signal,
                            uint64_t value);
void fnl_vk_batch_add_commands (FnlVkBatch *self, VkCommandBuffer handle);

/* Fills `handles` with the game's buffers and the layer's. If it cannot, submit the game's alone.
 */
bool fnl_vk_batch_wrap (FnlVkBatch *self);

/* Its fence, not signalled; or null. */
VkFence fnl_vk_batch_prepare_fence (FnlVkBatch *self);

/* Once it is done: brings the results into the ring, where the GPU could not. */
void fnl_vk_batch_fetch (FnlVkBatch *self);
