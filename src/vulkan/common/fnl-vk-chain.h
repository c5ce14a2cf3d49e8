/* Helpers for Vulkan's pNext chains, and for the nodes that the loader adds to them for layers. */

#pragma once

#include <stddef.h>
#include <vulkan/vk_layer.h>

/* Points to a temporary VkPipeline<Name>StateCreateInfo with its sType and the given fields. */
#define FNL_VK_PIPELINE_STATE(Name, NAME, ...)                                                     \
  (&(VkPipeline##Name##StateCreateInfo){ VK_STRUCTURE_TYPE_PIPELINE_##NAME##_STATE_CREATE_INFO,    \
                                         __VA_ARGS__ })

/* The first structure of @type in @chain, or NULL. */
static inline const void *
fnl_vk_chain_find (const void *chain, VkStructureType type)
{
  const VkBaseInStructure *node = chain;

  while (node != NULL && node->sType != type)
    node = node->pNext;

  return node;
}

/* Finds the loader's node for @function in the @chain of a VkInstanceCreateInfo or
 * VkDeviceCreateInfo. The result is not const, because layers are meant to write to it. */
static inline void *
fnl_vk_chain_find_loader (const void *chain, VkStructureType type, VkLayerFunction function)
{
  /* VkLayerDeviceCreateInfo starts with the same fields, so this type serves for devices too. */
  const VkLayerInstanceCreateInfo *node = fnl_vk_chain_find (chain, type);

  while (node != NULL && node->function != function)
    node = fnl_vk_chain_find (node->pNext, type);

  return (void *) node;
}

/* Returns the loader's link to the next layer, and advances the list of links for that layer. */
static inline const VkLayerInstanceLink *
fnl_vk_chain_take_instance_link (const VkInstanceCreateInfo *info)
{
  VkLayerInstanceCreateInfo *node = fnl_vk_chain_find_loader (
      info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO, VK_LAYER_LINK_INFO);
  const VkLayerInstanceLink *link = node->u.pLayerInfo;

  node->u.pLayerInfo = link->pNext;

  return link;
}

static inline const VkLayerDeviceLink *
fnl_vk_chain_take_device_link (const VkDeviceCreateInfo *info)
{
  VkLayerDeviceCreateInfo *node = fnl_vk_chain_find_loader (
      info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO, VK_LAYER_LINK_INFO);
  const VkLayerDeviceLink *link = node->u.pLayerInfo;

  node->u.pLayerInfo = link->pNext;

  return link;
}
