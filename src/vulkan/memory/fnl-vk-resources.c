/* Tracks blocks of device memory, and the buffers and images that are bound in them. */

#include "config.h"

#include "fnl-vk-memory.h"

static void
add_block (FnlVkDevice *device, VkDeviceMemory memory, const VkMemoryAllocateInfo *info)
{
  const VkMemoryDedicatedAllocateInfo *owner =
      fnl_vk_chain_find (info->pNext, VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO);
  FNL_VK_LOCK_OBJECTS (device, VK_OBJECT_TYPE_DEVICE_MEMORY);
  FnlVkObject *object =
      fnl_vk_object_add (device, VK_OBJECT_TYPE_DEVICE_MEMORY, FNL_VK_KEY (memory));

  if (object == NULL)
    return;

  object->block = (FnlVkBlock){
    .number = ++device->n_numbered[VK_OBJECT_TYPE_DEVICE_MEMORY],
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

/* Detects a *backing* buffer, which covers a whole block and which the game sub-allocates from, as
 * DXVK and vkd3d-proton do. Unlike an ordinary buffer that fills its block, it shares the block
 * with other resources, or has all the common usage flags. */
static void
find_backing (FnlVkDevice *device, const FnlVkBlock *block)
{
  const uint64_t every_use = VK_BUFFER_USAGE_INDEX_BUFFER_BIT | VK_BUFFER_USAGE_VERTEX_BUFFER_BIT
                             | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT
                             | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT;
  FnlVkObject *cover = fnl_vk_object_get (device, VK_OBJECT_TYPE_BUFFER, block->cover);

  /* The buffer that covered the block may have been destroyed, and its handle reused. */
  if (cover == NULL || cover->resource.block != block->number || cover->resource.size < block->size
      || cover->resource.is_backing)
    return;

  if (block->n_resources > 1 || (cover->resource.usage & every_use) == every_use)
    {
      cover->resource.is_backing = true;
      fnl_vk_memory_count (device, block->heap, 0, -(int64_t) cover->resource.size);
      fnl_vk_report_problem (FNL_VK_PROBLEM_BACKING_BUFFERS);
    }
}

static void
bind_resource (FnlVkDevice *device,
               VkObjectType type,
               uint64_t key,
               VkDeviceMemory memory,
               uint64_t offset)
{
  FNL_VK_LOCK_OBJECTS (device, type);
  FnlVkObject *block =
      fnl_vk_object_get (device, VK_OBJECT_TYPE_DEVICE_MEMORY, FNL_VK_KEY (memory));
  FnlVkObject *object = fnl_vk_object_get (device, type, key);

  if (block == NULL || object == NULL || object->resource.size == 0 || object->resource.block != 0)
    return;

  object->resource.block = block->block.number;
  object->resource.block_key = FNL_VK_KEY (memory);
  object->resource.heap = block->block.heap;
  object->resource.offset = offset;
  fnl_vk_memory_count (device, object->resource.heap, 0, (int64_t) object->resource.size);

  if (type == VK_OBJECT_TYPE_BUFFER && !block->block.is_dedicated
      && object->resource.size >= block->block.size)
    block->block.cover = key;
  block->block.n_resources++;
  find_backing (device, &block->block);
}

void
fnl_vk_memory_unbind (FnlVkDevice *device, const FnlVkResource *resource)
{
  FnlVkObject *block =
      fnl_vk_object_get (device, VK_OBJECT_TYPE_DEVICE_MEMORY, resource->block_key);

  /* The block may have been freed before the resource, and its handle reused. */
  if (block != NULL && block->block.number == resource->block)
    block->block.n_resources--;
  if (!resource->is_backing)
    fnl_vk_memory_count (device, resource->heap, 0, -(int64_t) resource->size);
}

static uint64_t
get_buffer_usage (const VkBufferCreateInfo *info)
{
  const FnlVkBufferUsageFlags2 *wide =
      fnl_vk_chain_find (info->pNext, FNL_VK_STRUCTURE_TYPE_BUFFER_USAGE_FLAGS_2);

  return wide != NULL ? wide->usage : info->usage;
}

static uint64_t
get_image_usage (const VkImageCreateInfo *info)
{
  return info->usage;
}

/* Defines the hooks that create and bind a buffer or an image. A resource with one of
 * @unlisted_flags is not bound in one piece, so it gets a size of 0, which keeps it out of
 * snapshots. */
#define DEFINE_HOOKS(Kind, type, field, unlisted_flags)                                            \
  VKAPI_ATTR VkResult VKAPI_CALL fnl_vk_Create##Kind (                                             \
      VkDevice handle, const Vk##Kind##CreateInfo *info, const VkAllocationCallbacks *allocator,   \
      Vk##Kind *resource)                                                                          \
  {                                                                                                \
    FnlVkDevice *device = fnl_vk_device_get (handle);                                              \
    VkResult result = device->vk.Create##Kind (handle, info, allocator, resource);                 \
    VkMemoryRequirements needs = { 0 };                                                            \
                                                                                                   \
    if (result != VK_SUCCESS)                                                                      \
      return result;                                                                               \
                                                                                                   \
    if (info->flags & (unlisted_flags))                                                            \
      fnl_vk_report_problem (FNL_VK_PROBLEM_UNLISTED_MEMORY);                                      \
    else                                                                                           \
      device->vk.Get##Kind##MemoryRequirements (handle, *resource, &needs);                        \
    fnl_vk_object_remember (                                                                       \
        device, type, FNL_VK_KEY (*resource),                                                      \
        (FnlVkObject){ .resource = { get_##field##_usage (info), .size = needs.size } });          \
                                                                                                   \
    return result;                                                                                 \
  }                                                                                                \
                                                                                                   \
  VKAPI_ATTR VkResult VKAPI_CALL fnl_vk_Bind##Kind##Memory (                                       \
      VkDevice handle, Vk##Kind resource, VkDeviceMemory memory, VkDeviceSize offset)              \
  {                                                                                                \
    FnlVkDevice *device = fnl_vk_device_get (handle);                                              \
    VkResult result = device->vk.Bind##Kind##Memory (handle, resource, memory, offset);            \
                                                                                                   \
    if (result == VK_SUCCESS)                                                                      \
      bind_resource (device, type, FNL_VK_KEY (resource), memory, offset);                         \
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
      bind_resource (device, type, FNL_VK_KEY (infos[i].field), infos[i].memory,                   \
                     infos[i].memoryOffset);                                                       \
                                                                                                   \
    return result;                                                                                 \
  }

DEFINE_HOOKS (Buffer, VK_OBJECT_TYPE_BUFFER, buffer, VK_BUFFER_CREATE_SPARSE_BINDING_BIT)
DEFINE_HOOKS (Image,
              VK_OBJECT_TYPE_IMAGE,
              image,
              VK_IMAGE_CREATE_SPARSE_BINDING_BIT | VK_IMAGE_CREATE_DISJOINT_BIT)

FNL_VK_DEFINE_DESTROY (DestroyBuffer, VkBuffer, VK_OBJECT_TYPE_BUFFER)
FNL_VK_DEFINE_DESTROY (DestroyImage, VkImage, VK_OBJECT_TYPE_IMAGE)
FNL_VK_DEFINE_DESTROY (FreeMemory, VkDeviceMemory, VK_OBJECT_TYPE_DEVICE_MEMORY)
