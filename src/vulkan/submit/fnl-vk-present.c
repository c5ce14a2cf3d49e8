#include "config.h"

#include "fnl-vk-present.h"
#include "fnl-vk-queue.h"

/* One window's presents mark the frames. Another takes over after this many presents in a row to
 * other windows. */
#define PATIENCE 8

/* A game with several windows has one series of frames: that of the `leader` surface. */
static struct
{
  pthread_mutex_t lock;
  VkSurfaceKHR leader;
  uint32_t n_missed;
  uint32_t n_swapchains;
  int64_t start; /* when the current frame began, or 0 before the first */
} frames = { PTHREAD_MUTEX_INITIALIZER };

/* Reports the start of the open frame, so that a viewer can see a hang. Without a swapchain no
 * frame is open. */
static void
announce_frame (void)
{
  fnl_trace_frame_announce (FNL_TRACE_FRAME_GAME, frames.n_swapchains > 0 ? frames.start : 0);
}

static void
begin_first_frame (void)
{
  FNL_VK_LOCK (&frames.lock);
  if (frames.start == 0)
    {
      frames.start = fnl_trace_now ();
      announce_frame ();
    }
}

static void
next_frame (void)
{
  int64_t now = fnl_trace_now ();

  fnl_trace_frame_at (FNL_TRACE_FRAME_GAME, frames.start, now);
  frames.start = now;
  frames.n_missed = 0;
  announce_frame ();
}

/* A window is identified by its surface, since a resize replaces its swapchain. */
static VkSurfaceKHR
get_surface (FnlVkDevice *device, VkSwapchainKHR swapchain)
{
  FNL_VK_LOCK (&device->lock);
  const FnlVkObject *object =
      fnl_vk_object_get (device, VK_OBJECT_TYPE_SWAPCHAIN_KHR, FNL_VK_KEY (swapchain));

  return object != NULL ? object->surface : VK_NULL_HANDLE;
}

static void
end_frame (FnlVkDevice *device, const VkPresentInfoKHR *info)
{
  bool leads = false;

  FNL_VK_LOCK (&frames.lock);
  for (uint32_t i = 0; i < info->swapchainCount; i++)
    leads |= get_surface (device, info->pSwapchains[i]) == frames.leader;

  if (!leads && (frames.leader == VK_NULL_HANDLE || ++frames.n_missed > PATIENCE))
    {
      frames.leader = get_surface (device, info->pSwapchains[0]);
      leads = true;
    }

  if (leads)
    next_frame ();
}

void
fnl_vk_frames_begin_batch (const void *chain)
{
  if (fnl_vk_chain_find (chain, FNL_VK_STRUCTURE_TYPE_FRAME_BOUNDARY) != NULL)
    begin_first_frame ();
}

/* Ends a frame at a VkFrameBoundaryEXT, unless the game has a swapchain, whose presents mark the
 * same frames. */
void
fnl_vk_frames_end_batch (const void *chain)
{
  const FnlVkFrameBoundary *boundary =
      fnl_vk_chain_find (chain, FNL_VK_STRUCTURE_TYPE_FRAME_BOUNDARY);

  if (boundary != NULL && (boundary->flags & FNL_VK_FRAME_BOUNDARY_FRAME_END_BIT))
    {
      FNL_VK_LOCK (&frames.lock);

      if (frames.n_swapchains == 0)
        next_frame ();
    }
}

VKAPI_ATTR VkResult VKAPI_CALL
fnl_vk_CreateSwapchainKHR (VkDevice handle,
                           const VkSwapchainCreateInfoKHR *info,
                           const VkAllocationCallbacks *allocator,
                           VkSwapchainKHR *swapchain)
{
  FnlVkDevice *device = fnl_vk_device_get (handle);
  FNL_TRACE_SCOPE ("vkCreateSwapchainKHR");
  VkResult result = device->vk.CreateSwapchainKHR (handle, info, allocator, swapchain);

  if (result != VK_SUCCESS)
    return result;

  fnl_vk_object_remember (device, VK_OBJECT_TYPE_SWAPCHAIN_KHR, FNL_VK_KEY (*swapchain),
                          (FnlVkObject){ .surface = info->surface });

  FNL_VK_LOCK (&frames.lock);
  frames.n_swapchains++;
  announce_frame ();

  return result;
}

VKAPI_ATTR void VKAPI_CALL
fnl_vk_DestroySwapchainKHR (VkDevice handle,
                            VkSwapchainKHR swapchain,
                            const VkAllocationCallbacks *allocator)
{
  FnlVkDevice *device = fnl_vk_device_get (handle);

  /* If this swapchain's presents marked the frames, its window may be gone too. So let the next
   * surface that presents take over. */
  pthread_mutex_lock (&frames.lock);
  if (frames.leader == get_surface (device, swapchain))
    frames.leader = VK_NULL_HANDLE;
  if (swapchain != VK_NULL_HANDLE && frames.n_swapchains > 0)
    frames.n_swapchains--;
  announce_frame ();
  pthread_mutex_unlock (&frames.lock);

  fnl_vk_object_forget (handle, VK_OBJECT_TYPE_SWAPCHAIN_KHR, FNL_VK_KEY (swapchain));
  device->vk.DestroySwapchainKHR (handle, swapchain, allocator);
}

/* An acquire's semaphore and fence are reported as signalled now, though that may come later. */
static VkResult
finish_acquire (FnlVkDevice *device, VkResult result, VkSemaphore semaphore, VkFence fence)
{
  if ((result == VK_SUCCESS || result == VK_SUBOPTIMAL_KHR) && fnl_vk_sync_is_wanted_on_host ())
    {
      FnlTraceGpuSubmit call = fnl_trace_gpu_get_call_ ();
      FnlVkSyncPoint signal =
          fnl_vk_sync_note (device, VK_OBJECT_TYPE_SEMAPHORE, FNL_VK_KEY (semaphore), true, 0);

      fnl_vk_sync_report (device, signal, 0, 0, &call);
      fnl_vk_sync_remember (device, signal, FNL_VK_TIME_UNSEEN);
      fnl_vk_sync_report (
          device, fnl_vk_sync_note (device, VK_OBJECT_TYPE_FENCE, FNL_VK_KEY (fence), true, 0), 0,
          0, &call);
    }

  return fnl_vk_device_check (device, result);
}

VKAPI_ATTR VkResult VKAPI_CALL
fnl_vk_AcquireNextImageKHR (VkDevice handle,
                            VkSwapchainKHR swapchain,
                            uint64_t timeout,
                            VkSemaphore semaphore,
                            VkFence fence,
                            uint32_t *index)
{
  FnlVkDevice *device = fnl_vk_device_get (handle);

  begin_first_frame ();
  FNL_TRACE_WAIT_SCOPE ("vkAcquireNextImageKHR");

  return finish_acquire (
      device, device->vk.AcquireNextImageKHR (handle, swapchain, timeout, semaphore, fence, index),
      semaphore, fence);
}

VKAPI_ATTR VkResult VKAPI_CALL
fnl_vk_AcquireNextImage2KHR (VkDevice handle,
                             const VkAcquireNextImageInfoKHR *info,
                             uint32_t *index)
{
  FnlVkDevice *device = fnl_vk_device_get (handle);

  begin_first_frame ();
  FNL_TRACE_WAIT_SCOPE ("vkAcquireNextImage2KHR");

  return finish_acquire (device, device->vk.AcquireNextImage2KHR (handle, info, index),
                         info->semaphore, info->fence);
}

static VkResult
present (FnlVkDevice *device, VkQueue handle, const VkPresentInfoKHR *info)
{
  FnlVkQueue *queue = fnl_vk_queue_get (device, handle);
  FNL_TRACE_WAIT_SCOPE ("vkQueuePresentKHR");

  if (queue != NULL && fnl_vk_queue_is_wanted (queue))
    {
      FnlTraceGpuSubmit call = fnl_trace_gpu_get_call_ ();

      for (uint32_t i = 0; i < info->waitSemaphoreCount; i++)
        fnl_vk_sync_report (device,
                            fnl_vk_sync_note (device, VK_OBJECT_TYPE_SEMAPHORE,
                                              FNL_VK_KEY (info->pWaitSemaphores[i]), false, 0),
                            queue->id, 0, &call);
    }

  return device->vk.QueuePresentKHR (handle, info);
}

VKAPI_ATTR VkResult VKAPI_CALL
fnl_vk_QueuePresentKHR (VkQueue handle, const VkPresentInfoKHR *info)
{
  FnlVkDevice *device = fnl_vk_device_get (handle);
  VkResult result = present (device, handle, info);

  end_frame (device, info);

  return fnl_vk_device_check (device, result);
}

VKAPI_ATTR VkResult VKAPI_CALL
fnl_vk_WaitForPresentKHR (VkDevice handle, VkSwapchainKHR swapchain, uint64_t id, uint64_t timeout)
{
  FnlVkDevice *device = fnl_vk_device_get (handle);
  FNL_TRACE_WAIT_SCOPE ("vkWaitForPresentKHR");

  return fnl_vk_device_check (device,
                              device->vk.WaitForPresentKHR (handle, swapchain, id, timeout));
}

VKAPI_ATTR VkResult VKAPI_CALL
fnl_vk_WaitForPresent2KHR (VkDevice handle, VkSwapchainKHR swapchain, const void *info)
{
  FnlVkDevice *device = fnl_vk_device_get (handle);
  FNL_TRACE_WAIT_SCOPE ("vkWaitForPresent2KHR");

  return fnl_vk_device_check (device, device->vk.WaitForPresent2KHR (handle, swapchain, info));
}

VKAPI_ATTR VkResult VKAPI_CALL
fnl_vk_LatencySleepNV (VkDevice handle, VkSwapchainKHR swapchain, const void *info)
{
  FNL_TRACE_WAIT_SCOPE ("vkLatencySleepNV");

  return fnl_vk_device_get (handle)->vk.LatencySleepNV (handle, swapchain, info);
}

VKAPI_ATTR void VKAPI_CALL
fnl_vk_AntiLagUpdateAMD (VkDevice handle, const void *data)
{
  FNL_TRACE_WAIT_SCOPE ("vkAntiLagUpdateAMD");

  fnl_vk_device_get (handle)->vk.AntiLagUpdateAMD (handle, data);
}
