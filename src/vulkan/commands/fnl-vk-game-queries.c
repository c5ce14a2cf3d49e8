/* Hooks the game's own queries. Only one pipeline statistics query may be active in a command
 * buffer, so the layer runs none while the game has one active. */

#include "config.h"

#include "fnl-vk-commands.h"

VKAPI_ATTR VkResult VKAPI_CALL
fnl_vk_CreateQueryPool (VkDevice handle,
                        const VkQueryPoolCreateInfo *info,
                        const VkAllocationCallbacks *allocator,
                        VkQueryPool *pool)
{
  FnlVkDevice *device = fnl_vk_device_get (handle);
  VkResult result = device->vk.CreateQueryPool (handle, info, allocator, pool);

  if (result == VK_SUCCESS && info->queryType == VK_QUERY_TYPE_PIPELINE_STATISTICS)
    {
      fnl_vk_object_remember (device, VK_OBJECT_TYPE_QUERY_POOL, FNL_VK_KEY (*pool),
                              (FnlVkObject){ 0 });
      device->game_has_statistics = true;
    }

  return result;
}

FNL_VK_DEFINE_DESTROY (DestroyQueryPool, VkQueryPool, VK_OBJECT_TYPE_QUERY_POOL)

static bool
is_for_statistics (FnlVkDevice *device, VkQueryPool pool)
{
  FNL_VK_LOCK (&device->lock);

  return fnl_vk_object_get (device, VK_OBJECT_TYPE_QUERY_POOL, FNL_VK_KEY (pool)) != NULL;
}

/* Notes that a query of @pool begins or ends. Returns the buffer's device. */
static FnlVkDevice *
note_query (VkCommandBuffer handle, VkQueryPool pool, bool is_active)
{
  FnlVkDevice *device = fnl_vk_device_get (handle);
  FnlVkCommands *self =
      device->game_has_statistics ? fnl_vk_commands_get_watched (device, handle) : NULL;

  if (self != NULL && self->log->is_counted && is_for_statistics (device, pool))
    {
      self->game_is_counting = is_active;
      if (self->segment.count > 0)
        fnl_vk_commands_drop_statistics (self, FNL_VK_PROBLEM_STATISTICS_IN_USE);
    }

  return device;
}

VKAPI_ATTR void VKAPI_CALL
fnl_vk_CmdBeginQuery (VkCommandBuffer handle,
                      VkQueryPool pool,
                      uint32_t query,
                      VkQueryControlFlags flags)
{
  note_query (handle, pool, true)->vk.CmdBeginQuery (handle, pool, query, flags);
}

VKAPI_ATTR void VKAPI_CALL
fnl_vk_CmdBeginQueryIndexedEXT (VkCommandBuffer handle,
                                VkQueryPool pool,
                                uint32_t query,
                                VkQueryControlFlags flags,
                                uint32_t index)
{
  note_query (handle, pool, true)->vk.CmdBeginQueryIndexedEXT (handle, pool, query, flags, index);
}

VKAPI_ATTR void VKAPI_CALL
fnl_vk_CmdEndQuery (VkCommandBuffer handle, VkQueryPool pool, uint32_t query)
{
  note_query (handle, pool, false)->vk.CmdEndQuery (handle, pool, query);
}

VKAPI_ATTR void VKAPI_CALL
fnl_vk_CmdEndQueryIndexedEXT (VkCommandBuffer handle,
                              VkQueryPool pool,
                              uint32_t query,
                              uint32_t index)
{
  note_query (handle, pool, false)->vk.CmdEndQueryIndexedEXT (handle, pool, query, index);
}
