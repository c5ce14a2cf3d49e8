#include "config.h"

#include "fnl-vk-chain-edit.h"
#include "fnl-vk-containers.h"

#include <string.h>

/* A table entry with the size of a Vulkan structure. It is given by its @members and not as a
 * number, so that the size is right on any processor. */
#define SIZE(type, members)                                                                        \
  { type, sizeof (struct {                                                                         \
      VkStructureType sType;                                                                       \
      void *pNext;                                                                                 \
      members                                                                                      \
    }) },

static const struct
{
  uint32_t type;
  uint32_t size;
} sizes[] = {
  { VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO, sizeof (VkLayerDeviceCreateInfo) },
#include "tables/fnl-vk-sizes.inc"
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
