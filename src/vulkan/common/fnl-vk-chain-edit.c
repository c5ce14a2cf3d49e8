#include "config.h"

#include "fnl-vk-chain-edit.h"
#include "fnl-vk-containers.h"

#include <string.h>

#define SIZE(type, Struct)                                                                         \
  {                                                                                                \
    VK_STRUCTURE_TYPE_##type, sizeof (Struct)                                                      \
  }
#define FEATURES(type, Name)                                                                       \
  SIZE (PHYSICAL_DEVICE_##type##_FEATURES, VkPhysicalDevice##Name##Features)

/* The sizes of core Vulkan structures that extend VkDeviceCreateInfo or VkSubmitInfo. */
static const struct
{
  VkStructureType type;
  size_t size;
} sizes[] = {
  SIZE (LOADER_DEVICE_CREATE_INFO, VkLayerDeviceCreateInfo),
  SIZE (DEVICE_GROUP_DEVICE_CREATE_INFO, VkDeviceGroupDeviceCreateInfo),
  SIZE (DEVICE_GROUP_SUBMIT_INFO, VkDeviceGroupSubmitInfo),
  SIZE (DEVICE_PRIVATE_DATA_CREATE_INFO, VkDevicePrivateDataCreateInfo),
  SIZE (PHYSICAL_DEVICE_FEATURES_2, VkPhysicalDeviceFeatures2),
  SIZE (PROTECTED_SUBMIT_INFO, VkProtectedSubmitInfo),
  SIZE (TIMELINE_SEMAPHORE_SUBMIT_INFO, VkTimelineSemaphoreSubmitInfo),
  FEATURES (16BIT_STORAGE, 16BitStorage),
  FEATURES (8BIT_STORAGE, 8BitStorage),
  FEATURES (BUFFER_DEVICE_ADDRESS, BufferDeviceAddress),
  FEATURES (DESCRIPTOR_INDEXING, DescriptorIndexing),
  FEATURES (DYNAMIC_RENDERING, DynamicRendering),
  FEATURES (HOST_QUERY_RESET, HostQueryReset),
  FEATURES (IMAGELESS_FRAMEBUFFER, ImagelessFramebuffer),
  FEATURES (MAINTENANCE_4, Maintenance4),
  FEATURES (MULTIVIEW, Multiview),
  FEATURES (PROTECTED_MEMORY, ProtectedMemory),
  FEATURES (SAMPLER_YCBCR_CONVERSION, SamplerYcbcrConversion),
  FEATURES (SCALAR_BLOCK_LAYOUT, ScalarBlockLayout),
  FEATURES (SHADER_DRAW_PARAMETERS, ShaderDrawParameters),
  FEATURES (SHADER_FLOAT16_INT8, ShaderFloat16Int8),
  FEATURES (SYNCHRONIZATION_2, Synchronization2),
  FEATURES (TIMELINE_SEMAPHORE, TimelineSemaphore),
  FEATURES (VULKAN_1_1, Vulkan11),
  FEATURES (VULKAN_1_2, Vulkan12),
  FEATURES (VULKAN_1_3, Vulkan13),
};

static VkBaseOutStructure *
copy_node (FnlVkChainCopies *copies, VkBaseOutStructure *node)
{
  const size_t alignment = _Alignof(max_align_t);
  void *copy = copies->bytes + copies->used;

  if ((uintptr_t) node - (uintptr_t) copies->bytes < copies->used)
    return node;

  for (size_t i = 0; i < FNL_VK_COUNT (sizes); i++)
    if (sizes[i].type == node->sType && sizes[i].size <= sizeof copies->bytes - copies->used)
      {
        copies->used += (sizes[i].size + alignment - 1) / alignment * alignment;
        return memcpy (copy, node, sizes[i].size);
      }

  return NULL;
}

VkBaseOutStructure **
fnl_vk_chain_edit (FnlVkChainCopies *copies, const void **head, VkStructureType type)
{
  for (VkBaseOutStructure **link = (VkBaseOutStructure **) head; *link != NULL;
       link = &(*link)->pNext)
    {
      VkBaseOutStructure *copy = copy_node (copies, *link);

      if (copy == NULL)
        break;

      *link = copy;
      if (copy->sType == type)
        return link;
    }

  return NULL;
}
