#include "config.h"

#include "demo-memory.h"
#include "memory/fnl-vk-heaps.h"
#include "memory/fnl-vk-usage.h"

#include <assert.h>
#include <fenceline/trace.h>
#include <stdlib.h>

#define BLOCK_SIZE (1 << 20)
#define MAX_RESOURCES 32

typedef struct
{
  VkDeviceMemory handle;
  char *mapped;
  DemoPoolKind pool;
  uint32_t type;
  bool dedicated;
  VkDeviceSize size;
  VkDeviceSize end;  /* the offset at which the last resource ends */
  VkDeviceSize used; /* the bytes in resources, without alignment padding */
} PoolBlock;

typedef struct
{
  const char *name;
  VkBuffer buffer;
  DemoImage image;
  VkFlags usage;
  const PoolBlock *block;
  VkDeviceSize offset;
  VkDeviceSize size;
} Resource;

struct DemoMemory
{
  const DemoGpu *gpu;
  PoolBlock blocks[MAX_RESOURCES];
  uint32_t n_blocks;
  Resource resources[MAX_RESOURCES];
  uint32_t n_resources;
};

static const struct
{
  const char *name;
  bool on_host;
} pools[DEMO_N_POOLS] = {
  [DEMO_POOL_SCENE] = { "Scene" },
  [DEMO_POOL_ATTACHMENTS] = { "Transient attachments" },
  [DEMO_POOL_STAGING] = { "Staging", true },
  [DEMO_POOL_READBACK] = { "Readback", true },
};

DemoMemory *
demo_memory_new (const DemoGpu *gpu)
{
  DemoMemory *memory = demo_alloc (sizeof *memory);

  memory->gpu = gpu;

  return memory;
}

void
demo_memory_free (DemoMemory *memory)
{
  VkDevice device = memory->gpu->device;

  for (uint32_t i = 0; i < memory->n_resources; i++)
    {
      vkDestroyBuffer (device, memory->resources[i].buffer, NULL);
      vkDestroyImageView (device, memory->resources[i].image.view, NULL);
      vkDestroyImage (device, memory->resources[i].image.handle, NULL);
    }

  for (uint32_t i = 0; i < memory->n_blocks; i++)
    vkFreeMemory (device, memory->blocks[i].handle, NULL);
  free (memory);
}

static uint32_t
choose_type (const DemoGpu *gpu, DemoPoolKind pool, uint32_t allowed_types)
{
  VkMemoryPropertyFlags wanted = pools[pool].on_host ? VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT
                                                           | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT
                                                     : VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
  uint32_t type = fnl_vk_heaps_find_type (&gpu->memory, allowed_types, wanted);

  if (type == gpu->memory.memoryTypeCount)
    demo_fail (DEMO_EXIT_FAILURE, _ ("The device has no memory for the pool “%s”"),
               pools[pool].name);

  return type;
}

static PoolBlock *
add_block (DemoMemory *memory, DemoPoolKind pool, uint32_t type, VkDeviceSize least_size)
{
  PoolBlock *block = &memory->blocks[memory->n_blocks++];
  const VkMemoryAllocateInfo info = {
    .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
    .allocationSize = least_size > BLOCK_SIZE ? least_size : BLOCK_SIZE,
    .memoryTypeIndex = type,
  };

  *block = (PoolBlock){
    .pool = pool, .type = type, .dedicated = least_size >= BLOCK_SIZE, .size = info.allocationSize
  };
  DEMO_CHECK (vkAllocateMemory (memory->gpu->device, &info, NULL, &block->handle));
  demo_gpu_set_name (memory->gpu, VK_OBJECT_TYPE_DEVICE_MEMORY, (uint64_t) block->handle,
                     pools[pool].name);
  if (pools[pool].on_host)
    DEMO_CHECK (vkMapMemory (memory->gpu->device, block->handle, 0, VK_WHOLE_SIZE, 0,
                             (void **) &block->mapped));

  return block;
}

static Resource *
place_resource (DemoMemory *memory,
                DemoPoolKind pool,
                const char *name,
                VkFlags usage,
                const VkMemoryRequirements *needs)
{
  VkDeviceSize granularity = memory->gpu->properties.limits.bufferImageGranularity;
  VkDeviceSize alignment = needs->alignment > granularity ? needs->alignment : granularity;
  uint32_t type = choose_type (memory->gpu, pool, needs->memoryTypeBits);
  PoolBlock *block = memory->blocks, *end = memory->blocks + memory->n_blocks;
  Resource *resource;

  assert (memory->n_resources < MAX_RESOURCES);
  while (block < end
         && (block->pool != pool || block->type != type
             || block->end + alignment + needs->size > block->size))
    block++;
  if (block == end)
    block = add_block (memory, pool, type, needs->size);

  resource = &memory->resources[memory->n_resources++];
  *resource = (Resource){
    .name = name,
    .usage = usage,
    .block = block,
    .offset = (block->end + alignment - 1) / alignment * alignment,
    .size = needs->size,
  };
  block->end = resource->offset + resource->size;
  block->used += resource->size;

  return resource;
}

static VkSharingMode
get_sharing_mode (const DemoGpu *gpu)
{
  return gpu->n_families > 1 ? VK_SHARING_MODE_CONCURRENT : VK_SHARING_MODE_EXCLUSIVE;
}

DemoBuffer
demo_memory_create_buffer (DemoMemory *memory,
                           DemoPoolKind pool,
                           const char *name,
                           VkDeviceSize size,
                           VkBufferUsageFlags usage)
{
  const DemoGpu *gpu = memory->gpu;
  const VkBufferCreateInfo info = {
    .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
    .size = size,
    .usage = usage,
    .sharingMode = get_sharing_mode (gpu),
    .queueFamilyIndexCount = gpu->n_families,
    .pQueueFamilyIndices = gpu->families,
  };
  VkMemoryRequirements needs;
  Resource *resource;
  VkBuffer buffer;

  DEMO_CHECK (vkCreateBuffer (gpu->device, &info, NULL, &buffer));
  demo_gpu_set_name (gpu, VK_OBJECT_TYPE_BUFFER, (uint64_t) buffer, name);

  vkGetBufferMemoryRequirements (gpu->device, buffer, &needs);
  resource = place_resource (memory, pool, name, usage, &needs);
  resource->buffer = buffer;
  DEMO_CHECK (vkBindBufferMemory (gpu->device, buffer, resource->block->handle, resource->offset));

  return (DemoBuffer){ buffer,
                       pools[pool].on_host ? resource->block->mapped + resource->offset : NULL };
}

DemoImage
demo_memory_create_image (DemoMemory *memory,
                          DemoPoolKind pool,
                          const char *name,
                          VkExtent2D size,
                          VkFormat format,
                          VkImageUsageFlags usage)
{
  const DemoGpu *gpu = memory->gpu;
  const VkImageCreateInfo info = {
    .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
    .imageType = VK_IMAGE_TYPE_2D,
    .format = format,
    .extent = { size.width, size.height, 1 },
    .mipLevels = 1,
    .arrayLayers = 1,
    .samples = VK_SAMPLE_COUNT_1_BIT,
    .usage = usage,
    .sharingMode = get_sharing_mode (gpu),
    .queueFamilyIndexCount = gpu->n_families,
    .pQueueFamilyIndices = gpu->families,
  };
  DemoImage image = { .format = format, .size = size };
  VkMemoryRequirements needs;
  Resource *resource;

  DEMO_CHECK (vkCreateImage (gpu->device, &info, NULL, &image.handle));
  demo_gpu_set_name (gpu, VK_OBJECT_TYPE_IMAGE, (uint64_t) image.handle, name);

  vkGetImageMemoryRequirements (gpu->device, image.handle, &needs);
  resource = place_resource (memory, pool, name, usage, &needs);
  DEMO_CHECK (
      vkBindImageMemory (gpu->device, image.handle, resource->block->handle, resource->offset));
  demo_image_create_view (&image, gpu);
  resource->image = image;

  return image;
}

static void
report_heaps (const DemoMemory *memory)
{
  const DemoGpu *gpu = memory->gpu;
  const VkPhysicalDeviceMemoryBudgetPropertiesEXT budgets = fnl_vk_heaps_get_budgets (
      gpu->has_budget ? vkGetPhysicalDeviceMemoryProperties2 : NULL, gpu->physical);

  for (uint32_t index = 0; index < gpu->memory.memoryHeapCount; index++)
    {
      uint32_t host_flag = fnl_vk_heaps_get_host_flag (&gpu->memory, index);
      FnlTraceGpuHeap heap = { host_flag, host_flag == 0 ? "Device" : "Host",
                               budgets.heapBudget[index] };

      for (const PoolBlock *block = memory->blocks; block < memory->blocks + memory->n_blocks;
           block++)
        if (gpu->memory.memoryTypes[block->type].heapIndex == index)
          {
            heap.allocated += block->size;
            heap.used += block->used;
          }

      fnl_trace_gpu_memory_heap (&heap);
    }
}

static void
report_pool (const DemoMemory *memory, DemoPoolKind kind)
{
  FnlTraceGpuPool pool = { pools[kind].on_host ? FNL_TRACE_GPU_MEMORY_HOST : 0, pools[kind].name };
  VkDeviceSize largest_gap = 0;

  for (const PoolBlock *block = memory->blocks; block < memory->blocks + memory->n_blocks; block++)
    if (block->pool == kind)
      {
        pool.allocated += block->size;
        pool.used += block->used;
        pool.dedicated += block->dedicated ? block->size : 0;
        if (block->size - block->end > largest_gap)
          largest_gap = block->size - block->end;
      }

  if (pool.used < pool.allocated)
    pool.fragmentation = 1 - (double) largest_gap / (double) (pool.allocated - pool.used);
  fnl_trace_gpu_memory_pool (&pool);
}

void
demo_memory_report (const DemoMemory *memory)
{
  fnl_trace_gpu_memory_begin ();
  report_heaps (memory);
  for (DemoPoolKind kind = 0; kind < DEMO_N_POOLS; kind++)
    report_pool (memory, kind);

  for (uint32_t i = 0; i < memory->n_resources; i++)
    {
      const Resource *resource = &memory->resources[i];
      bool is_image = resource->buffer == VK_NULL_HANDLE;
      FnlVkUsageText usage = fnl_vk_usage_describe (resource->usage, is_image);

      fnl_trace_gpu_memory_allocation (&(FnlTraceGpuAllocation){
          .flags = (is_image ? FNL_TRACE_GPU_MEMORY_IMAGE : 0)
                   | (resource->block->dedicated ? FNL_TRACE_GPU_MEMORY_DEDICATED : 0),
          .pool = resource->block->pool,
          .name = resource->name,
          .usage = usage.text,
          .size = resource->size,
      });
    }
  fnl_trace_gpu_memory_end ();
}
