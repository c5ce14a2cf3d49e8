/* A queue of the game's, and its batches on their way from the submit to the collector. */

#pragma once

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

  /* Used only inside the game's calls on the queue, which never overlap. */
  VkCommandPool pool;
  FNL_VK_ARRAY (VkSubmitInfo) submits;
  FNL_VK_ARRAY (VkSubmitInfo2) submits2;
  bool has_gap;

  pthread_mutex_t lock;
  FnlVkBatchList pending;
  FnlVkBatchList spare;
  uint32_t n_batches;

  /* The collector's. */
  FnlVkBatchList finished;
  FnlVkPassBuilder passes;
  int64_t busy_until;
};

/* NULL if there was no memory for it. */
FnlVkQueue *fnl_vk_queue_get (const FnlVkDevice *device, VkQueue handle);

/* Whether somebody listens, and the game does not report this queue itself. */
bool fnl_vk_queue_is_wanted (const FnlVkQueue *self);
bool fnl_vk_queues_are_superseded (const FnlVkDevice *device, uint32_t family);

/* Creates the pool and the ring, which a queue needs only once it is timed. */
bool fnl_vk_queue_prepare (FnlVkQueue *self);

/* An empty batch, or NULL when too many are in flight. */
FnlVkBatch *fnl_vk_queue_take_batch (FnlVkQueue *self);
void fnl_vk_queue_return_batch (FnlVkQueue *self, FnlVkBatch *batch);

/* Hands @batches over to the collector. */
void fnl_vk_queue_add_pending (FnlVkQueue *self, FnlVkBatchList *batches);

void fnl_vk_queues_free (FnlVkDevice *device);
