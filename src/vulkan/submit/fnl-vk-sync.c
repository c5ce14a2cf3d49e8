#include "config.h"

#include "fnl-vk-sync.h"

#include <stdio.h>

static void
announce (FnlVkObject *object, VkObjectType type)
{
  const char *noun = type == VK_OBJECT_TYPE_FENCE ? "Fence"
                     : object->sync.is_timeline   ? "Timeline"
                                                  : "Semaphore";
  char name[32];

  snprintf (name, sizeof name, "%s %u", noun, object->sync.number);
  fnl_trace_gpu_fence_name (object->sync.id, object->name ?: name);
  object->sync.is_announced = true;
}

FnlVkSyncPoint
fnl_vk_sync_note (FnlVkDevice *device,
                  VkObjectType type,
                  uint64_t key,
                  bool is_signal,
                  uint64_t value)
{
  FNL_VK_LOCK (&device->lock);
  FnlVkObject *object = fnl_vk_object_get (device, type, key);
  FnlVkSync *sync;

  if (object == NULL)
    return (FnlVkSyncPoint){ 0 };

  /* A wait that cannot be paired with a signal is not reported. It is for the initial value, or for
   * a signal from another process or from before tracing began. */
  sync = &object->sync;
  if (sync->is_timeline)
    {
      if (!is_signal && value <= sync->signalled)
        return (FnlVkSyncPoint){ 0 };
    }
  else if (is_signal)
    value = ++sync->signalled;
  else if (sync->awaited < sync->signalled)
    value = sync->awaited = sync->signalled;
  else
    return (FnlVkSyncPoint){ 0 };

  if (!sync->is_announced)
    announce (object, type);

  return (FnlVkSyncPoint){ sync->id, value, is_signal };
}

void
fnl_vk_sync_remember (FnlVkDevice *device, FnlVkSyncPoint signal, int64_t time)
{
  FNL_VK_LOCK (&device->lock);

  device->signals[device->n_signals++ % FNL_VK_RECENT_SIGNALS] =
      (FnlVkSignal){ signal.fence, signal.value, time };
}

void
fnl_vk_sync_report (FnlVkDevice *device,
                    FnlVkSyncPoint point,
                    FnlTraceGpuQueue queue,
                    int64_t gpu_time,
                    const FnlTraceGpuSubmit *call)
{
  const FnlTraceGpuFenceEvent event = { .queue = queue,
                                        .fence = point.fence,
                                        .value = point.value,
                                        .gpu_time = gpu_time,
                                        .submit = *call };

  if (point.fence == 0)
    return;

  if (point.is_signal)
    {
      fnl_trace_gpu_fence_signal (&event);
      fnl_vk_sync_remember (device, point,
                            gpu_time
                                ?: queue == 0 ? call->time
                                              : FNL_VK_TIME_UNSEEN);
    }
  else
    fnl_trace_gpu_fence_wait (&event);
}

int64_t
fnl_vk_sync_get_release (FnlVkDevice *device, FnlVkSyncPoint wait)
{
  FNL_VK_LOCK (&device->lock);
  const FnlVkSignal *found = NULL;

  for (uint64_t age = 1; age <= FNL_VK_RECENT_SIGNALS && age <= device->n_signals; age++)
    {
      const FnlVkSignal *signal =
          &device->signals[(device->n_signals - age) % FNL_VK_RECENT_SIGNALS];

      if (signal->fence != wait.fence)
        continue;
      if (signal->value == wait.value)
        return signal->time;
      if (signal->value < wait.value)
        break;
      found = signal;
    }

  return found != NULL ? found->time : 0;
}

static void
add_sync (FnlVkDevice *device,
          VkObjectType type,
          uint64_t key,
          const VkSemaphoreTypeCreateInfo *info)
{
  FNL_VK_LOCK (&device->lock);
  FnlVkObject *object = fnl_vk_object_add (device, type, key);
  bool is_timeline = info != NULL && info->semaphoreType == VK_SEMAPHORE_TYPE_TIMELINE;

  if (object != NULL)
    object->sync = (FnlVkSync){
      .id = fnl_trace_new_id (),
      .number = ++device->n_numbered[type],
      .is_timeline = is_timeline,
      .signalled = is_timeline ? info->initialValue : 0,
    };
}

VKAPI_ATTR VkResult VKAPI_CALL
fnl_vk_CreateSemaphore (VkDevice handle,
                        const VkSemaphoreCreateInfo *info,
                        const VkAllocationCallbacks *allocator,
                        VkSemaphore *semaphore)
{
  FnlVkDevice *device = fnl_vk_device_get (handle);
  VkResult result = device->vk.CreateSemaphore (handle, info, allocator, semaphore);

  if (result == VK_SUCCESS)
    add_sync (device, VK_OBJECT_TYPE_SEMAPHORE, FNL_VK_KEY (*semaphore),
              fnl_vk_chain_find (info->pNext, VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO));

  return result;
}

VKAPI_ATTR VkResult VKAPI_CALL
fnl_vk_CreateFence (VkDevice handle,
                    const VkFenceCreateInfo *info,
                    const VkAllocationCallbacks *allocator,
                    VkFence *fence)
{
  FnlVkDevice *device = fnl_vk_device_get (handle);
  VkResult result = device->vk.CreateFence (handle, info, allocator, fence);

  if (result == VK_SUCCESS)
    add_sync (device, VK_OBJECT_TYPE_FENCE, FNL_VK_KEY (*fence), NULL);

  return result;
}

FNL_VK_DEFINE_DESTROY (DestroySemaphore, VkSemaphore, VK_OBJECT_TYPE_SEMAPHORE)
FNL_VK_DEFINE_DESTROY (DestroyFence, VkFence, VK_OBJECT_TYPE_FENCE)

VKAPI_ATTR VkResult VKAPI_CALL
fnl_vk_SignalSemaphore (VkDevice handle, const VkSemaphoreSignalInfo *info)
{
  FnlVkDevice *device = fnl_vk_device_get (handle);
  FNL_TRACE_SCOPE ("vkSignalSemaphore");

  if (fnl_vk_sync_is_wanted_on_host ())
    {
      FnlTraceGpuSubmit call = fnl_trace_gpu_get_call_ ();

      fnl_vk_sync_report (device,
                          fnl_vk_sync_note (device, VK_OBJECT_TYPE_SEMAPHORE,
                                            FNL_VK_KEY (info->semaphore), true, info->value),
                          0, 0, &call);
    }

  return device->vk.SignalSemaphore (handle, info);
}

/* The hooks for vkWaitSemaphores and vkWaitForFences report only waits that succeed, since games
 * also poll with them. A wait for any one of several fences is left out, since it is not known
 * which fence ended it. */

VKAPI_ATTR VkResult VKAPI_CALL
fnl_vk_WaitSemaphores (VkDevice handle, const VkSemaphoreWaitInfo *info, uint64_t timeout)
{
  FnlVkDevice *device = fnl_vk_device_get (handle);

  if (timeout == 0)
    return fnl_vk_device_check (device, device->vk.WaitSemaphores (handle, info, timeout));

  FNL_TRACE_WAIT_SCOPE ("vkWaitSemaphores");
  FnlTraceGpuSubmit call = fnl_trace_gpu_get_call_ ();
  VkResult result = fnl_vk_device_check (device, device->vk.WaitSemaphores (handle, info, timeout));
  bool for_all = info->semaphoreCount == 1 || !(info->flags & VK_SEMAPHORE_WAIT_ANY_BIT);

  if (result == VK_SUCCESS && for_all && fnl_vk_sync_is_wanted_on_host ())
    for (uint32_t i = 0; i < info->semaphoreCount; i++)
      fnl_vk_sync_report (device,
                          fnl_vk_sync_note (device, VK_OBJECT_TYPE_SEMAPHORE,
                                            FNL_VK_KEY (info->pSemaphores[i]), false,
                                            info->pValues[i]),
                          0, 0, &call);

  return result;
}

VKAPI_ATTR VkResult VKAPI_CALL
fnl_vk_WaitForFences (VkDevice handle,
                      uint32_t count,
                      const VkFence *fences,
                      VkBool32 for_all,
                      uint64_t timeout)
{
  FnlVkDevice *device = fnl_vk_device_get (handle);

  if (timeout == 0)
    return fnl_vk_device_check (device,
                                device->vk.WaitForFences (handle, count, fences, for_all, timeout));

  FNL_TRACE_WAIT_SCOPE ("vkWaitForFences");
  FnlTraceGpuSubmit call = fnl_trace_gpu_get_call_ ();
  VkResult result = fnl_vk_device_check (
      device, device->vk.WaitForFences (handle, count, fences, for_all, timeout));

  if (result == VK_SUCCESS && (count == 1 || for_all) && fnl_vk_sync_is_wanted_on_host ())
    for (uint32_t i = 0; i < count; i++)
      fnl_vk_sync_report (
          device, fnl_vk_sync_note (device, VK_OBJECT_TYPE_FENCE, FNL_VK_KEY (fences[i]), false, 0),
          0, 0, &call);

  return result;
}
