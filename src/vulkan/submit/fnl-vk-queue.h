/* A queue of the game's, and its batches on their way from the submit to the collector. */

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

  /* Held through each of the game's calls that adds batches, since those may overlap on an
   * internally synchronized queue. It guards the members up to `lock`. */
  pthread_mutex_t call_lock;
  FnlVkChainCopies copies;
  VkCommandPool pool;
  FNL_VK_ARRAY (VkSubmitInfo) submits;
  FNL_VK_ARRAY (VkSubmitInfo2) submits2;
  bool has_gap; /* a submit was skipped since the last pending batch */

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

/* Creates the command pool and the ring, which a queue needs only once the layer adds commands. */
bool fnl_vk_queue_prepare (FnlVkQueue *self);

/* Returns an empty batch, or NULL when too many are in flight or there is no memory. */
FnlVkBatch *fnl_vk_queue_take_batch (FnlVkQueue *self);
void fnl_vk_queue_return_batch (FnlVkQueue *self, FnlVkBatch *batch);

/* Hands @batches over to the collector. */
void fnl_vk_queue_add_pending (FnlVkQueue *self, FnlVkBatchList *batches);

void fnl_vk_queues_free (FnlVkDevice *device);
