#include "config.h"

#include "commands/fnl-vk-commands.h"
#include "fnl-vk-objects.h"
#include "memory/fnl-vk-memory.h"

#include <stdlib.h>

FnlVkObject *
fnl_vk_object_add (FnlVkDevice *device, VkObjectType type, uint64_t key)
{
  FnlVkObject *object = calloc (1, sizeof *object);

  /* Remove any old entry: a driver may give two identical objects one non-dispatchable handle. */
  fnl_vk_object_remove (device, type, key);
  if (object != NULL
      && fnl_vk_map_add (&device->objects[fnl_vk_object_get_table (type)], key, object))
    {
      object->snapshot = device->n_snapshots;
      return object;
    }

  fnl_vk_report_problem (FNL_VK_PROBLEM_NO_RESOURCES);
  free (object);

  return NULL;
}

static void
free_object (FnlVkDevice *device, VkObjectType type, FnlVkObject *object)
{
  if (type == VK_OBJECT_TYPE_COMMAND_BUFFER)
    fnl_vk_commands_free (object->commands);
  else if (type == VK_OBJECT_TYPE_RENDER_PASS)
    free (object->views.items);
  else if (type == VK_OBJECT_TYPE_DEVICE_MEMORY)
    fnl_vk_memory_count (device, object->block.heap, -(int64_t) object->block.size, 0);
  else if ((type == VK_OBJECT_TYPE_BUFFER || type == VK_OBJECT_TYPE_IMAGE)
           && object->resource.block != 0)
    fnl_vk_memory_unbind (device, &object->resource);
  else if ((type == VK_OBJECT_TYPE_FENCE || type == VK_OBJECT_TYPE_SEMAPHORE)
           && object->sync.is_announced)
    fnl_trace_gpu_fence_name (object->sync.id, NULL);

  free (object->name);
  free (object);
}

void
fnl_vk_object_remove (FnlVkDevice *device, VkObjectType type, uint64_t key)
{
  FnlVkObject *object = fnl_vk_map_take (&device->objects[fnl_vk_object_get_table (type)], key);

  if (object == NULL)
    return;

  if (fnl_vk_object_is_memory (type))
    fnl_vk_memory_keep_for_snapshot (device, type, object);
  free_object (device, type, object);
}

void
fnl_vk_object_remember (FnlVkDevice *device, VkObjectType type, uint64_t key, FnlVkObject object)
{
  FNL_VK_LOCK_OBJECTS (device, type);
  FnlVkObject *added = fnl_vk_object_add (device, type, key);

  object.snapshot = device->n_snapshots;
  if (added != NULL)
    *added = object;
}

FnlVkDevice *
fnl_vk_object_forget (VkDevice handle, VkObjectType type, uint64_t key)
{
  FnlVkDevice *device = fnl_vk_device_get (handle);
  FNL_VK_LOCK_OBJECTS (device, type);

  fnl_vk_object_remove (device, type, key);

  return device;
}

/* Frees the objects in the order of VkObjectType, so command buffers go before their pools. */
void
fnl_vk_objects_free (FnlVkDevice *device)
{
  for (size_t table = 0; table < FNL_VK_N_OBJECT_TABLES; table++)
    {
      VkObjectType type = table < FNL_VK_SWAPCHAIN_TABLE ? table : VK_OBJECT_TYPE_UNKNOWN;
      FnlVkObject *object;
      size_t cursor = 0;

      while ((object = fnl_vk_map_next (&device->objects[table], &cursor)) != NULL)
        free_object (device, type, object);
      fnl_vk_map_clear (&device->objects[table]);
    }
}

VKAPI_ATTR VkResult VKAPI_CALL
fnl_vk_CreateImageView (VkDevice handle,
                        const VkImageViewCreateInfo *info,
                        const VkAllocationCallbacks *allocator,
                        VkImageView *view)
{
  FnlVkDevice *device = fnl_vk_device_get (handle);
  VkResult result = device->vk.CreateImageView (handle, info, allocator, view);

  if (result == VK_SUCCESS)
    fnl_vk_object_remember (device, VK_OBJECT_TYPE_IMAGE_VIEW, FNL_VK_KEY (*view),
                            (FnlVkObject){ .image = info->image });

  return result;
}

/* Returns the array in which the caller is to put each subpass's number of views, or NULL. */
static uint8_t *
add_render_pass (FnlVkDevice *device, VkRenderPass pass, uint32_t n_subpasses)
{
  FNL_VK_LOCK (&device->lock);
  FnlVkObject *object = fnl_vk_object_add (device, VK_OBJECT_TYPE_RENDER_PASS, FNL_VK_KEY (pass));

  if (object == NULL || !fnl_vk_array_reserve (&object->views, n_subpasses))
    return NULL;

  object->views.length = n_subpasses;

  return object->views.items;
}

VKAPI_ATTR VkResult VKAPI_CALL
fnl_vk_CreateRenderPass (VkDevice handle,
                         const VkRenderPassCreateInfo *info,
                         const VkAllocationCallbacks *allocator,
                         VkRenderPass *pass)
{
  const VkRenderPassMultiviewCreateInfo *multiview =
      fnl_vk_chain_find (info->pNext, VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO);
  FnlVkDevice *device = fnl_vk_device_get (handle);
  VkResult result = device->vk.CreateRenderPass (handle, info, allocator, pass);
  uint8_t *views =
      result == VK_SUCCESS ? add_render_pass (device, *pass, info->subpassCount) : NULL;

  for (uint32_t i = 0; views != NULL && i < info->subpassCount; i++)
    views[i] = fnl_vk_count_views (
        multiview != NULL && i < multiview->subpassCount ? multiview->pViewMasks[i] : 0);

  return result;
}

VKAPI_ATTR VkResult VKAPI_CALL
fnl_vk_CreateRenderPass2 (VkDevice handle,
                          const VkRenderPassCreateInfo2 *info,
                          const VkAllocationCallbacks *allocator,
                          VkRenderPass *pass)
{
  FnlVkDevice *device = fnl_vk_device_get (handle);
  VkResult result = device->vk.CreateRenderPass2 (handle, info, allocator, pass);
  uint8_t *views =
      result == VK_SUCCESS ? add_render_pass (device, *pass, info->subpassCount) : NULL;

  for (uint32_t i = 0; views != NULL && i < info->subpassCount; i++)
    views[i] = fnl_vk_count_views (info->pSubpasses[i].viewMask);

  return result;
}

FNL_VK_DEFINE_DESTROY (DestroyFramebuffer, VkFramebuffer, VK_OBJECT_TYPE_FRAMEBUFFER)
FNL_VK_DEFINE_DESTROY (DestroyImageView, VkImageView, VK_OBJECT_TYPE_IMAGE_VIEW)
FNL_VK_DEFINE_DESTROY (DestroyPipeline, VkPipeline, VK_OBJECT_TYPE_PIPELINE)
FNL_VK_DEFINE_DESTROY (DestroyRenderPass, VkRenderPass, VK_OBJECT_TYPE_RENDER_PASS)
FNL_VK_DEFINE_DESTROY (DestroyShaderEXT, uint64_t, FNL_VK_OBJECT_TYPE_SHADER)
