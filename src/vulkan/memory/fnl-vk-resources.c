/* Blocks of device memory, and the buffers and images that are bound in them. */

#include "config.h"

#include "fnl-vk-memory.h"

static void
add_block (FnlVkDevice *device, VkDeviceMemory memory, const VkMemoryAllocateInfo *info)
{
  const VkMemoryDedicatedAllocateInfo *owner =
      fnl_vk_chain_find (info->pNext, VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO);
  FNL_VK_LOCK (device);
  FnlVkObject *object = fnl_vk_object_add (device, FNL_VK_OBJECT_MEMORY, FNL_VK_KEY (memory));

  if (object == NULL)
    return;

  object->block = (FnlVkBlock){
    .number = ++device->n_numbered[FNL_VK_OBJECT_MEMORY],
    .type = info->memoryTypeIndex,
    .heap = device->memory.memoryTypes[info->memoryTypeIndex].heapIndex,
    .size = info->allocationSize,
    .is_dedicated =
        owner != NULL && (owner->image != VK_NULL_HANDLE || owner->buffer != VK_NULL_HANDLE),
  };
  fnl_vk_memory_count (device, object->block.heap, (int64_t) object->block.size, 0);
}

VKAPI_ATTR VkResult VKAPI_CALL
fnl_vk_AllocateMemory (VkDevice handle,
                       const VkMemoryAllocateInfo *info,
                       const VkAllocationCallbacks *allocator,
                       VkDeviceMemory *memory)
{
  FnlVkDevice *device = fnl_vk_device_get (handle);
  FNL_TRACE_SCOPE ("vkAllocateMemory");
  VkResult result = device->vk.AllocateMemory (handle, info, allocator, memory);

  fnl_trace_arg_int ("bytes", (int64_t) info->allocationSize);
  if (result == VK_SUCCESS && info->memoryTypeIndex < device->memory.memoryTypeCount)
    add_block (device, *memory, info);

  return result;
}

/* A @size of 0 keeps it out of the snapshots. */
static void
add_resource (FnlVkDevice *device, FnlVkObjectKind kind, uint64_t key, VkFlags usage, uint64_t size)
{
  FNL_VK_LOCK (device);
  FnlVkObject *object = fnl_vk_object_add (device, kind, key);

  if (object != NULL)
    object->resource = (FnlVkResource){ .usage = usage, .size = size };
  if (size == 0)
    fnl_vk_report_problem (FNL_VK_PROBLEM_UNLISTED_MEMORY);
}

VKAPI_ATTR VkResult VKAPI_CALL
fnl_vk_CreateBuffer (VkDevice handle,
                     const VkBufferCreateInfo *info,
                     const VkAllocationCallbacks *allocator,
                     VkBuffer *buffer)
{
  FnlVkDevice *device = fnl_vk_device_get (handle);
  VkResult result = device->vk.CreateBuffer (handle, info, allocator, buffer);
  VkMemoryRequirements needs = { 0 };

  if (result != VK_SUCCESS)
    return result;

  if (!(info->flags & VK_BUFFER_CREATE_SPARSE_BINDING_BIT))
    device->vk.GetBufferMemoryRequirements (handle, *buffer, &needs);
  add_resource (device, FNL_VK_OBJECT_BUFFER, FNL_VK_KEY (*buffer), info->usage, needs.size);

  return result;
}

VKAPI_ATTR VkResult VKAPI_CALL
fnl_vk_CreateImage (VkDevice handle,
                    const VkImageCreateInfo *info,
                    const VkAllocationCallbacks *allocator,
                    VkImage *image)
{
  FnlVkDevice *device = fnl_vk_device_get (handle);
  VkResult result = device->vk.CreateImage (handle, info, allocator, image);
  VkMemoryRequirements needs = { 0 };

  if (result != VK_SUCCESS)
    return result;

  if (!(info->flags & (VK_IMAGE_CREATE_SPARSE_BINDING_BIT | VK_IMAGE_CREATE_DISJOINT_BIT)))
    device->vk.GetImageMemoryRequirements (handle, *image, &needs);
  add_resource (device, FNL_VK_OBJECT_IMAGE, FNL_VK_KEY (*image), info->usage, needs.size);

  return result;
}

static void
bind_resource (FnlVkDevice *device,
               FnlVkObjectKind kind,
               uint64_t key,
               VkDeviceMemory memory,
               uint64_t offset)
{
  FNL_VK_LOCK (device);
  const FnlVkObject *block = fnl_vk_object_get (device, FNL_VK_OBJECT_MEMORY, FNL_VK_KEY (memory));
  FnlVkObject *object = fnl_vk_object_get (device, kind, key);

  if (block == NULL || object == NULL || object->resource.size == 0 || object->resource.block != 0)
    return;

  object->resource.block = block->block.number;
  object->resource.heap = block->block.heap;
  object->resource.offset = offset;
  fnl_vk_memory_count (device, object->resource.heap, 0, (int64_t) object->resource.size);
}

#define DEFINE_BIND_HOOKS(Kind, kind, field)                                                       \
  VKAPI_ATTR VkResult VKAPI_CALL fnl_vk_Bind##Kind##Memory (                                       \
      VkDevice handle, Vk##Kind resource, VkDeviceMemory memory, VkDeviceSize offset)              \
  {                                                                                                \
    FnlVkDevice *device = fnl_vk_device_get (handle);                                              \
    VkResult result = device->vk.Bind##Kind##Memory (handle, resource, memory, offset);            \
                                                                                                   \
    if (result == VK_SUCCESS)                                                                      \
      bind_resource (device, kind, FNL_VK_KEY (resource), memory, offset);                         \
                                                                                                   \
    return result;                                                                                 \
  }                                                                                                \
                                                                                                   \
  VKAPI_ATTR VkResult VKAPI_CALL fnl_vk_Bind##Kind##Memory2 (                                      \
      VkDevice handle, uint32_t count, const VkBind##Kind##MemoryInfo *infos)                      \
  {                                                                                                \
    FnlVkDevice *device = fnl_vk_device_get (handle);                                              \
    VkResult result = device->vk.Bind##Kind##Memory2 (handle, count, infos);                       \
                                                                                                   \
    for (uint32_t i = 0; result == VK_SUCCESS && i < count; i++)                                   \
      bind_resource (device, kind, FNL_VK_KEY (infos[i].field), infos[i].memory,                   \
                     infos[i].memoryOffset);                                                       \
                                                                                                   \
    return result;                                                                                 \
  }

DEFINE_BIND_HOOKS (Buffer, FNL_VK_OBJECT_BUFFER, buffer)
DEFINE_BIND_HOOKS (Image, FNL_VK_OBJECT_IMAGE, image)

FNL_VK_DEFINE_DESTROY (DestroyBuffer, VkBuffer, FNL_VK_OBJECT_BUFFER)
FNL_VK_DEFINE_DESTROY (DestroyImage, VkImage, FNL_VK_OBJECT_IMAGE)
FNL_VK_DEFINE_DESTROY (FreeMemory, VkDeviceMemory, FNL_VK_OBJECT_MEMORY)
