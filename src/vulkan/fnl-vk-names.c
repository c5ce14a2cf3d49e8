#include "config.h"

#include "fnl-vk-names.h"
#include "submit/fnl-vk-queue.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void
name_object (FnlVkDevice *device, FnlVkObjectKind kind, uint64_t key, const char *name)
{
  FNL_VK_LOCK (device);
  FnlVkObject *object = fnl_vk_object_get (device, kind, key);

  /* Of these, nothing but a name is kept. */
  if (object == NULL && (kind == FNL_VK_OBJECT_PIPELINE || kind == FNL_VK_OBJECT_FRAMEBUFFER))
    object = fnl_vk_object_add (device, kind, key);
  if (object == NULL)
    return;

  free (object->name);
  object->name = name != NULL && *name != '\0' ? strndup (name, FNL_TRACE_MAX_STRING) : NULL;

  if ((kind == FNL_VK_OBJECT_FENCE || kind == FNL_VK_OBJECT_SEMAPHORE) && object->sync.is_announced
      && object->name != NULL)
    fnl_trace_gpu_fence_name (object->sync.id, object->name);
}

static void
set_name (FnlVkDevice *device, VkObjectType type, uint64_t key, const char *name)
{
  static const VkObjectType types[FNL_VK_N_OBJECT_KINDS] = {
    [FNL_VK_OBJECT_BUFFER] = VK_OBJECT_TYPE_BUFFER,
    [FNL_VK_OBJECT_COMMAND_BUFFER] = VK_OBJECT_TYPE_COMMAND_BUFFER,
    [FNL_VK_OBJECT_COMMAND_POOL] = VK_OBJECT_TYPE_COMMAND_POOL,
    [FNL_VK_OBJECT_FENCE] = VK_OBJECT_TYPE_FENCE,
    [FNL_VK_OBJECT_FRAMEBUFFER] = VK_OBJECT_TYPE_FRAMEBUFFER,
    [FNL_VK_OBJECT_IMAGE] = VK_OBJECT_TYPE_IMAGE,
    [FNL_VK_OBJECT_IMAGE_VIEW] = VK_OBJECT_TYPE_IMAGE_VIEW,
    [FNL_VK_OBJECT_MEMORY] = VK_OBJECT_TYPE_DEVICE_MEMORY,
    [FNL_VK_OBJECT_PIPELINE] = VK_OBJECT_TYPE_PIPELINE,
    [FNL_VK_OBJECT_RENDER_PASS] = VK_OBJECT_TYPE_RENDER_PASS,
    [FNL_VK_OBJECT_SEMAPHORE] = VK_OBJECT_TYPE_SEMAPHORE,
    [FNL_VK_OBJECT_SWAPCHAIN] = VK_OBJECT_TYPE_SWAPCHAIN_KHR,
  };

  for (FnlVkObjectKind kind = 0; kind < FNL_VK_N_OBJECT_KINDS; kind++)
    if (types[kind] == type)
      name_object (device, kind, key, name);

  if (type == VK_OBJECT_TYPE_QUEUE && name != NULL && *name != '\0')
    for (const FnlVkQueue *queue = device->queues; queue != NULL; queue = queue->next)
      if ((uintptr_t) queue->handle == key)
        fnl_trace_gpu_queue_rename (queue->id, name);
}

/* Some games call the functions of debug utils without the extension, so the next may be NULL. */
VKAPI_ATTR VkResult VKAPI_CALL
fnl_vk_SetDebugUtilsObjectNameEXT (VkDevice handle, const VkDebugUtilsObjectNameInfoEXT *info)
{
  FnlVkDevice *device = fnl_vk_device_get (handle);

  set_name (device, info->objectType, info->objectHandle, info->pObjectName);

  return device->vk.SetDebugUtilsObjectNameEXT != NULL
             ? device->vk.SetDebugUtilsObjectNameEXT (handle, info)
             : VK_SUCCESS;
}

VKAPI_ATTR VkResult VKAPI_CALL
fnl_vk_DebugMarkerSetObjectNameEXT (VkDevice handle, const VkDebugMarkerObjectNameInfoEXT *info)
{
  FnlVkDevice *device = fnl_vk_device_get (handle);

  /* The two lists of types agree on those of Vulkan 1.0. */
  set_name (device, (VkObjectType) info->objectType, info->object, info->pObjectName);

  return device->vk.DebugMarkerSetObjectNameEXT != NULL
             ? device->vk.DebugMarkerSetObjectNameEXT (handle, info)
             : VK_SUCCESS;
}

/* NULL if it has none. */
static const char *
get_name (const FnlVkDevice *device, FnlVkObjectKind kind, uint64_t key)
{
  const FnlVkObject *object = fnl_vk_object_get (device, kind, key);

  return object != NULL ? object->name : NULL;
}

/* The size tells apart the passes of a game that names nothing. */
static void
name_by_area (char name[FNL_VK_NAME_SIZE], const VkRect2D *area)
{
  snprintf (name, FNL_VK_NAME_SIZE, "Render pass %u×%u", area->extent.width, area->extent.height);
}

void
fnl_vk_name_render_pass (char name[FNL_VK_NAME_SIZE],
                         FnlVkDevice *device,
                         const VkRenderPassBeginInfo *info)
{
  FNL_VK_LOCK (device);
  const char *given = get_name (device, FNL_VK_OBJECT_RENDER_PASS, FNL_VK_KEY (info->renderPass));

  if (given == NULL)
    given = get_name (device, FNL_VK_OBJECT_FRAMEBUFFER, FNL_VK_KEY (info->framebuffer));

  if (given != NULL)
    snprintf (name, FNL_VK_NAME_SIZE, "%s", given);
  else
    name_by_area (name, &info->renderArea);
}

void
fnl_vk_name_rendering (char name[FNL_VK_NAME_SIZE],
                       FnlVkDevice *device,
                       const VkRenderingInfo *info)
{
  FNL_VK_LOCK (device);
  const VkRenderingAttachmentInfo *target =
      info->colorAttachmentCount > 0 ? info->pColorAttachments : info->pDepthAttachment;
  const FnlVkObject *view = target != NULL ? fnl_vk_object_get (device, FNL_VK_OBJECT_IMAGE_VIEW,
                                                                FNL_VK_KEY (target->imageView))
                                           : NULL;
  const char *given = NULL;

  if (view != NULL)
    given = view->name ?: get_name (device, FNL_VK_OBJECT_IMAGE, FNL_VK_KEY (view->image));

  if (given != NULL)
    snprintf (name, FNL_VK_NAME_SIZE, "Render to %s", given);
  else
    name_by_area (name, &info->renderArea);
}

void
fnl_vk_name_run (char name[FNL_VK_NAME_SIZE], FnlVkDevice *device, VkPipeline pipeline)
{
  FNL_VK_LOCK (device);

  snprintf (name, FNL_VK_NAME_SIZE, "%s",
            get_name (device, FNL_VK_OBJECT_PIPELINE, FNL_VK_KEY (pipeline)) ?: "Dispatch");
}
