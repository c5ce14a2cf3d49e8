/* Tracks the game's command pools and command buffers, and finds the state for a handle. */

#include "config.h"

#include "fnl-vk-commands.h"

#include <stdlib.h>

/* Each thread caches its latest lookup, so that recording a command need not take the device's
 * lock. Freeing any command buffer raises `n_freed`, which invalidates every thread's cache. */
static _Atomic uint64_t n_freed;
static _Thread_local struct
{
  VkCommandBuffer handle;
  FnlVkCommands *commands;
  uint64_t n_freed;
} latest;

FnlVkCommands *
fnl_vk_commands_find (FnlVkDevice *device, VkCommandBuffer handle)
{
  if (latest.handle != handle || latest.commands == NULL || latest.n_freed != n_freed)
    {
      FNL_VK_LOCK (&device->lock);
      const FnlVkObject *object =
          fnl_vk_object_get (device, VK_OBJECT_TYPE_COMMAND_BUFFER, (uintptr_t) handle);

      latest.handle = handle;
      latest.commands = object != NULL ? object->commands : NULL;
      latest.n_freed = n_freed;
    }

  return latest.commands;
}

FnlVkCommands *
fnl_vk_commands_get (FnlVkDevice *device, VkCommandBuffer handle)
{
  FnlVkCommands *self = fnl_vk_commands_find (device, handle);

  return self != NULL && self->log != NULL ? self : NULL;
}

FnlVkCommands *
fnl_vk_commands_get_watched (FnlVkDevice *device, VkCommandBuffer handle)
{
  FnlVkCommands *self = fnl_vk_commands_find (device, handle);

  return self != NULL && self->is_watched ? self : NULL;
}

void
fnl_vk_commands_free (FnlVkCommands *self)
{
  n_freed++;
  LIST_REMOVE (self, link);
  fnl_vk_commands_reset (self);
  fnl_vk_command_log_unref (self->log);
  free (self->own_secondaries.items);
  free (self);
}

static FnlVkCommandPool *
get_pool (const FnlVkDevice *device, VkCommandPool handle)
{
  FnlVkObject *object =
      fnl_vk_object_get (device, VK_OBJECT_TYPE_COMMAND_POOL, FNL_VK_KEY (handle));

  return object != NULL ? &object->pool : NULL;
}

VKAPI_ATTR VkResult VKAPI_CALL
fnl_vk_CreateCommandPool (VkDevice handle,
                          const VkCommandPoolCreateInfo *info,
                          const VkAllocationCallbacks *allocator,
                          VkCommandPool *pool)
{
  FnlVkDevice *device = fnl_vk_device_get (handle);
  VkResult result = device->vk.CreateCommandPool (handle, info, allocator, pool);
  bool is_protected = info->flags & VK_COMMAND_POOL_CREATE_PROTECTED_BIT;

  if (result == VK_SUCCESS && info->queueFamilyIndex < device->n_families)
    fnl_vk_object_remember (
        device, VK_OBJECT_TYPE_COMMAND_POOL, FNL_VK_KEY (*pool),
        (FnlVkObject){ .pool = { *pool, info->queueFamilyIndex, is_protected } });

  return result;
}

VKAPI_ATTR VkResult VKAPI_CALL
fnl_vk_ResetCommandPool (VkDevice handle, VkCommandPool pool, VkCommandPoolResetFlags flags)
{
  FnlVkDevice *device = fnl_vk_device_get (handle);

  {
    FNL_VK_LOCK (&device->lock);
    const FnlVkCommandPool *known = get_pool (device, pool);
    FnlVkCommands *commands;

    if (known != NULL)
      LIST_FOREACH (commands, &known->buffers, link)
        fnl_vk_commands_reset (commands);
  }

  return device->vk.ResetCommandPool (handle, pool, flags);
}

VKAPI_ATTR void VKAPI_CALL
fnl_vk_DestroyCommandPool (VkDevice handle,
                           VkCommandPool pool,
                           const VkAllocationCallbacks *allocator)
{
  FnlVkDevice *device = fnl_vk_device_get (handle);

  {
    FNL_VK_LOCK (&device->lock);
    const FnlVkCommandPool *known = get_pool (device, pool);

    while (known != NULL && !LIST_EMPTY (&known->buffers))
      fnl_vk_object_remove (device, VK_OBJECT_TYPE_COMMAND_BUFFER,
                            (uintptr_t) LIST_FIRST (&known->buffers)->handle);
    fnl_vk_object_remove (device, VK_OBJECT_TYPE_COMMAND_POOL, FNL_VK_KEY (pool));
  }

  device->vk.DestroyCommandPool (handle, pool, allocator);
}

static void
add_buffer (FnlVkDevice *device, const VkCommandBufferAllocateInfo *info, VkCommandBuffer handle)
{
  FNL_VK_LOCK (&device->lock);
  FnlVkCommandPool *pool = get_pool (device, info->commandPool);
  FnlVkCommands *commands = pool != NULL ? malloc (sizeof *commands) : NULL;
  FnlVkObject *object = commands != NULL ? fnl_vk_object_add (device, VK_OBJECT_TYPE_COMMAND_BUFFER,
                                                              (uintptr_t) handle)
                                         : NULL;

  if (object == NULL)
    {
      free (commands);
      return;
    }

  *commands =
      (FnlVkCommands){ device, handle, pool, info->level == VK_COMMAND_BUFFER_LEVEL_SECONDARY };
  LIST_INSERT_HEAD (&pool->buffers, commands, link);
  object->commands = commands;
}

VKAPI_ATTR VkResult VKAPI_CALL
fnl_vk_AllocateCommandBuffers (VkDevice handle,
                               const VkCommandBufferAllocateInfo *info,
                               VkCommandBuffer *buffers)
{
  FnlVkDevice *device = fnl_vk_device_get (handle);
  VkResult result = device->vk.AllocateCommandBuffers (handle, info, buffers);

  for (uint32_t i = 0; result == VK_SUCCESS && i < info->commandBufferCount; i++)
    add_buffer (device, info, buffers[i]);

  return result;
}

VKAPI_ATTR void VKAPI_CALL
fnl_vk_FreeCommandBuffers (VkDevice handle,
                           VkCommandPool pool,
                           uint32_t count,
                           const VkCommandBuffer *buffers)
{
  FnlVkDevice *device = fnl_vk_device_get (handle);

  for (uint32_t i = 0; i < count; i++)
    {
      FnlVkCommands *commands = fnl_vk_commands_find (device, buffers[i]);

      if (commands != NULL)
        fnl_vk_commands_free_own_secondaries (commands);
      fnl_vk_object_forget (handle, VK_OBJECT_TYPE_COMMAND_BUFFER, (uintptr_t) buffers[i]);
    }

  device->vk.FreeCommandBuffers (handle, pool, count, buffers);
}
