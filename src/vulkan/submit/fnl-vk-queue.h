/* One of the game's queues, with its batches from their submit until the collector reports them. */

#pragma once

#include "common/fnl-vk-chain-edit.h"
#include "fnl-vk-batch.h"
#include "results/fnl-vk-pass-builder.h"
#include "results/fnl-vk-ring.h"

struct FnlVkQueue
{
  FnlVkQueue *next;
  FnlVkDevice *device;
  VkQueue handle;
  uint32_t family_index;
  const FnlVkFamily *family;
  FnlTraceGpuQueue id;
  FnlVkRing ring;

  /* Held during each of the game's calls that adds batches, since an internally synchronized queue
   * allows several at once. It guards the members from here to `lock`. */
  pthread_mutex_t call_lock;
  FnlVkChainCopies copies;
  VkCommandPool pool;
  FNL_VK_ARRAY (VkSubmitInfo) submits;
  FNL_VK_ARRAY (VkSubmitInfo2) submits2;
  bool has_gap; /* a submit went untraced since the last batch was added to `pending` */

  pthread_mutex_t lock; /* guards `pending`, `spare` and `n_batches` */
  FnlVkBatchList pending;
  FnlVkBatchList spare;
  uint32_t n_batches;

  /* Used only by the collector thread. */
  FnlVkBatchList finished;
  FnlVkPassBuilder passes;
  int64_t busy_until;
};

/* Returns NULL for a queue that the layer had no memory to track. */
FnlVkQueue *fnl_vk_queue_get (const FnlVkDevice *device, VkQueue handle);

/* Holds the `call_lock` of @queue, which may be NULL, to the end of the enclosing block. */
#define FNL_VK_LOCK_QUEUE(queue) FNL_VK_LOCK ((queue) != NULL ? &(queue)->call_lock : NULL)

/* Whether GPU work is being traced, and the game does not report this queue itself. */
bool fnl_vk_queue_is_wanted (const FnlVkQueue *self);
/* Whether the game itself reports every queue of @family through the trace library. */
bool fnl_vk_queues_are_superseded (const FnlVkDevice *device, uint32_t family);

/* Creates the queue's command pool and its ring buffer for results, unless it has them already. It
 * needs them only once the layer adds commands. */
bool fnl_vk_queue_prepare (FnlVkQueue *self);

/* Returns an empty batch, or NULL when too many are in flight or there is no memory. */
FnlVkBatch *fnl_vk_queue_take_batch (FnlVkQueue *self);
void fnl_vk_queue_return_batch (FnlVkQueue *self, FnlVkBatch *batch);

/* Hands @batches over to the collector. */
void fnl_vk_queue_add_pending (FnlVkQueue *self, FnlVkBatchList *batches);

void fnl_vk_queues_free (FnlVkDevice *device);
