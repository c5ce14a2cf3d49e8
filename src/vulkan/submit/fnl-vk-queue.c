#include "config.h"

#include "fnl-vk-queue.h"

#include <stdio.h>
#include <stdlib.h>

#define MAX_BATCHES 4096

FnlVkQueue *
fnl_vk_queue_get (const FnlVkDevice *device, VkQueue handle)
{
  FnlVkQueue *queue = device->queues;

  while (queue != NULL && queue->handle != handle)
    queue = queue->next;

  return queue;
}

static FnlTraceGpuQueue
announce (const FnlVkQueue *self, uint32_t index)
{
  static const struct
  {
    VkQueueFlags flag;
    FnlTraceGpuQueueType type;
    const char *name;
  } kinds[] = {
    { VK_QUEUE_GRAPHICS_BIT, FNL_TRACE_GPU_QUEUE_GRAPHICS, "Graphics" },
    { VK_QUEUE_COMPUTE_BIT, FNL_TRACE_GPU_QUEUE_COMPUTE, "Compute" },
    { VK_QUEUE_TRANSFER_BIT, FNL_TRACE_GPU_QUEUE_TRANSFER, "Transfer" },
    { 0, FNL_TRACE_GPU_QUEUE_OTHER, "Other" },
  };
  size_t kind = 0;
  char name[64];

  while (kinds[kind].flag != 0 && !(self->family->properties.queueFlags & kinds[kind].flag))
    kind++;
  snprintf (name, sizeof name, "%s%s queue %u.%u", self->device->prefix, kinds[kind].name,
            self->family_index, index);

  return fnl_trace_gpu_queue_new (name, kinds[kind].type, (uintptr_t) self->handle);
}

static void
add_queue (FnlVkDevice *device, VkQueue handle, uint32_t family, uint32_t index)
{
  FNL_VK_LOCK (&device->lock);
  FnlVkQueue *self;

  if (handle == VK_NULL_HANDLE || family >= device->n_families
      || fnl_vk_queue_get (device, handle) != NULL)
    return;

  self = malloc (sizeof *self);
  if (self == NULL)
    {
      fnl_vk_report_problem (FNL_VK_PROBLEM_NO_RESOURCES);
      return;
    }

  *self = (FnlVkQueue){ device->queues, device, handle, family, &device->families[family] };
  self->id = announce (self, index);
  pthread_mutex_init (&self->call_lock, NULL);
  pthread_mutex_init (&self->lock, NULL);
  STAILQ_INIT (&self->pending);
  STAILQ_INIT (&self->spare);
  STAILQ_INIT (&self->finished);
  device->queues = self;
}

VKAPI_ATTR void VKAPI_CALL
fnl_vk_GetDeviceQueue (VkDevice handle, uint32_t family, uint32_t index, VkQueue *queue)
{
  FnlVkDevice *device = fnl_vk_device_get (handle);

  device->vk.GetDeviceQueue (handle, family, index, queue);
  add_queue (device, *queue, family, index);
}

VKAPI_ATTR void VKAPI_CALL
fnl_vk_GetDeviceQueue2 (VkDevice handle, const VkDeviceQueueInfo2 *info, VkQueue *queue)
{
  FnlVkDevice *device = fnl_vk_device_get (handle);

  device->vk.GetDeviceQueue2 (handle, info, queue);
  add_queue (device, *queue, info->queueFamilyIndex, info->queueIndex);
}

VKAPI_ATTR VkResult VKAPI_CALL
fnl_vk_QueueWaitIdle (VkQueue handle)
{
  FnlVkDevice *device = fnl_vk_device_get (handle);
  FNL_TRACE_WAIT_SCOPE ("vkQueueWaitIdle");

  return fnl_vk_device_check (device, device->vk.QueueWaitIdle (handle));
}

bool
fnl_vk_queue_is_wanted (const FnlVkQueue *self)
{
  return fnl_trace_is_on (FNL_TRACE_KIND_GPU) && !fnl_trace_gpu_queue_is_superseded (self->id);
}

bool
fnl_vk_queues_are_superseded (const FnlVkDevice *device, uint32_t family)
{
  bool any = false;

  for (const FnlVkQueue *queue = device->queues; queue != NULL; queue = queue->next)
    if (queue->family_index == family)
      {
        if (!fnl_trace_gpu_queue_is_superseded (queue->id))
          return false;
        any = true;
      }

  return any;
}

bool
fnl_vk_queue_prepare (FnlVkQueue *self)
{
  const VkCommandPoolCreateInfo info = {
    .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
    .flags = VK_COMMAND_POOL_CREATE_TRANSIENT_BIT | VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
    .queueFamilyIndex = self->family_index,
  };
  const FnlVkDevice *device = self->device;
  VkCommandPool pool;

  if (self->pool == VK_NULL_HANDLE
      && device->vk.CreateCommandPool (device->handle, &info, NULL, &pool) == VK_SUCCESS)
    self->pool = pool;

  return self->pool != VK_NULL_HANDLE
         && (self->ring.mapped != NULL || fnl_vk_ring_init (&self->ring, device));
}

FnlVkBatch *
fnl_vk_queue_take_batch (FnlVkQueue *self)
{
  FnlVkBatch *batch;

  pthread_mutex_lock (&self->lock);
  batch = STAILQ_FIRST (&self->spare);
  if (batch != NULL)
    STAILQ_REMOVE_HEAD (&self->spare, link);
  else if (self->n_batches < MAX_BATCHES && (batch = fnl_vk_batch_new (self)) != NULL)
    self->n_batches++;
  pthread_mutex_unlock (&self->lock);

  if (batch == NULL)
    fnl_vk_report_problem (FNL_VK_PROBLEM_NO_RESOURCES);

  return batch;
}

void
fnl_vk_queue_return_batch (FnlVkQueue *self, FnlVkBatch *batch)
{
  fnl_vk_batch_empty (batch);

  FNL_VK_LOCK (&self->lock);
  STAILQ_INSERT_HEAD (&self->spare, batch, link);
}

void
fnl_vk_queue_add_pending (FnlVkQueue *self, FnlVkBatchList *batches)
{
  STAILQ_FIRST (batches)->follows_gap = self->has_gap;
  self->has_gap = false;

  FNL_VK_LOCK (&self->lock);
  STAILQ_CONCAT (&self->pending, batches);
}

static void
free_queue (FnlVkQueue *self)
{
  const FnlVkDevice *device = self->device;
  FnlVkBatch *batch;

  STAILQ_CONCAT (&self->spare, &self->finished);
  STAILQ_CONCAT (&self->spare, &self->pending);
  while ((batch = STAILQ_FIRST (&self->spare)) != NULL)
    {
      STAILQ_REMOVE_HEAD (&self->spare, link);
      fnl_vk_batch_free (batch);
    }

  device->vk.DestroyCommandPool (device->handle, self->pool, NULL);
  fnl_vk_ring_clear (&self->ring, device);
  fnl_vk_pass_builder_clear (&self->passes);
  pthread_mutex_destroy (&self->call_lock);
  pthread_mutex_destroy (&self->lock);
  free (self->submits.items);
  free (self->submits2.items);
  free (self);
}

void
fnl_vk_queues_free (FnlVkDevice *device)
{
  for (FnlVkQueue *queue = device->queues, *next; queue != NULL; queue = next)
    {
      next = queue->next;
      free_queue (queue);
    }
}
