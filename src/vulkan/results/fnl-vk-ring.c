#include "config.h"

#include "fnl-vk-ring.h"
#include "memory/fnl-vk-heaps.h"

#include <string.h>

static bool
allocate (FnlVkRing *self, const FnlVkDevice *device)
{
  const VkMemoryPropertyFlags coherent =
      VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  VkMemoryAllocateInfo info = { VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO };
  VkMemoryRequirements needs;
  VkDeviceMemory memory;

  /* Prefer cached memory, which is faster to read. Fall back to any coherent type, which is all
   * that Vulkan guarantees. */
  device->vk.GetBufferMemoryRequirements (device->handle, self->buffer, &needs);
  info.allocationSize = needs.size;
  info.memoryTypeIndex = fnl_vk_heaps_find_type (&device->memory, needs.memoryTypeBits,
                                                 coherent | VK_MEMORY_PROPERTY_HOST_CACHED_BIT);
  if (info.memoryTypeIndex == device->memory.memoryTypeCount)
    info.memoryTypeIndex = fnl_vk_heaps_find_type (&device->memory, needs.memoryTypeBits, coherent);

  if (device->vk.AllocateMemory (device->handle, &info, NULL, &memory) != VK_SUCCESS)
    return false;
  self->memory = memory;

  return device->vk.BindBufferMemory (device->handle, self->buffer, memory, 0) == VK_SUCCESS;
}

bool
fnl_vk_ring_init (FnlVkRing *self, const FnlVkDevice *device)
{
  const VkBufferCreateInfo info = { VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = FNL_VK_RING_SIZE,
                                    .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT };
  VkBuffer buffer;
  void *mapped;

  if (device->vk.CreateBuffer (device->handle, &info, NULL, &buffer) != VK_SUCCESS)
    return false;

  self->buffer = buffer;
  if (!allocate (self, device)
      || device->vk.MapMemory (device->handle, self->memory, 0, VK_WHOLE_SIZE, 0, &mapped)
             != VK_SUCCESS)
    {
      fnl_vk_ring_clear (self, device);
      return false;
    }

  self->mapped = mapped;

  return true;
}

void
fnl_vk_ring_clear (FnlVkRing *self, const FnlVkDevice *device)
{
  device->vk.DestroyBuffer (device->handle, self->buffer, NULL);
  device->vk.FreeMemory (device->handle, self->memory, NULL);
  *self = (FnlVkRing){ 0 };
}

bool
fnl_vk_ring_take (FnlVkRing *self, size_t size, size_t *offset, uint64_t *end)
{
  size_t rest = FNL_VK_RING_SIZE - self->taken % FNL_VK_RING_SIZE;
  uint64_t start = self->taken + (size > rest ? rest : 0);

  if (size > FNL_VK_RING_SIZE / 2 || start + size - self->returned > FNL_VK_RING_SIZE)
    return false;

  *offset = start % FNL_VK_RING_SIZE;
  *end = self->taken = start + size;
  memset (self->mapped + *offset, 0, size);

  return true;
}
