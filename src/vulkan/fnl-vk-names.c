#include "config.h"

#include "fnl-vk-names.h"
#include "submit/fnl-vk-queue.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void
name_object (FnlVkDevice *device, VkObjectType type, uint64_t key, const char *name)
{
  FNL_VK_LOCK_OBJECTS (device, type);
  FnlVkObject *object = fnl_vk_object_get (device, type, key);

  /* Pipelines, framebuffers and shader objects are tracked only for their names, so they are added
   * when they get one. */
  if (object == NULL
      && (type == VK_OBJECT_TYPE_PIPELINE || type == VK_OBJECT_TYPE_FRAMEBUFFER
          || type == FNL_VK_OBJECT_TYPE_SHADER))
    object = fnl_vk_object_add (device, type, key);
  if (object == NULL)
    return;

  free (object->name);
  object->name = name != NULL && *name != '\0' ? strndup (name, FNL_TRACE_MAX_STRING) : NULL;

  if ((type == VK_OBJECT_TYPE_FENCE || type == VK_OBJECT_TYPE_SEMAPHORE)
      && object->sync.is_announced && object->name != NULL)
    fnl_trace_gpu_fence_name (object->sync.id, object->name);
}

static void
set_name (FnlVkDevice *device, VkObjectType type, uint64_t key, const char *name)
{
  if (type == VK_OBJECT_TYPE_QUEUE && name != NULL && *name != '\0')
    {
      for (const FnlVkQueue *queue = device->queues; queue != NULL; queue = queue->next)
        if ((uintptr_t) queue->handle == key)
          fnl_trace_gpu_queue_rename (queue->id, name);
    }
  else if (type < FNL_VK_SWAPCHAIN_TABLE || type == FNL_VK_OBJECT_TYPE_SHADER)
    name_object (device, type, key, name);
}

/* Some games call this without enabling the extension, so the next layer's function may be NULL. */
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

  /* VkDebugReportObjectTypeEXT and VkObjectType have equal values for the types of Vulkan 1.0. */
  set_name (device, (VkObjectType) info->objectType, info->object, info->pObjectName);

  return device->vk.DebugMarkerSetObjectNameEXT != NULL
             ? device->vk.DebugMarkerSetObjectNameEXT (handle, info)
             : VK_SUCCESS;
}

/* Returns NULL for an object that is unknown or has no name. */
static const char *
get_name (const FnlVkDevice *device, VkObjectType type, uint64_t key)
{
  const FnlVkObject *object = fnl_vk_object_get (device, type, key);

  return object != NULL ? object->name : NULL;
}

/* Returns @prefix and @given. Without a @given name, the render pass is named after the size of
 * @area, which helps to tell it from the game's others. */
static FnlVkPassName
make_name (const char *prefix, const char *given, const VkRect2D *area)
{
  FnlVkPassName name;

  if (given != NULL)
    snprintf (name.text, sizeof name.text, "%s%s", prefix, given);
  else
    snprintf (name.text, sizeof name.text, "Render pass %u×%u", area->extent.width,
              area->extent.height);

  return name;
}

FnlVkPassName
fnl_vk_name_render_pass (FnlVkDevice *device, const VkRenderPassBeginInfo *info)
{
  FNL_VK_LOCK (&device->lock);
  const char *given = get_name (device, VK_OBJECT_TYPE_RENDER_PASS, FNL_VK_KEY (info->renderPass));

  if (given == NULL)
    given = get_name (device, VK_OBJECT_TYPE_FRAMEBUFFER, FNL_VK_KEY (info->framebuffer));

  return make_name ("", given, &info->renderArea);
}

FnlVkPassName
fnl_vk_name_rendering (FnlVkDevice *device, const VkRenderingInfo *info)
{
  FNL_VK_LOCK (&device->lock);
  const VkRenderingAttachmentInfo *target =
      info->colorAttachmentCount > 0 ? info->pColorAttachments : info->pDepthAttachment;
  const FnlVkObject *view = target != NULL ? fnl_vk_object_get (device, VK_OBJECT_TYPE_IMAGE_VIEW,
                                                                FNL_VK_KEY (target->imageView))
                                           : NULL;
  const char *given = NULL;

  if (view != NULL)
    given = view->name ?: get_name (device, VK_OBJECT_TYPE_IMAGE, FNL_VK_KEY (view->image));

  return make_name ("Render to ", given, &info->renderArea);
}

FnlVkPassName
fnl_vk_name_dispatches (FnlVkDevice *device, VkObjectType type, uint64_t key)
{
  FNL_VK_LOCK (&device->lock);
  const char *given = get_name (device, type, key);

  return make_name ("", given ?: "Dispatch", NULL);
}
