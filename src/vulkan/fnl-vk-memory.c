#include "config.h"

#include "fnl-vk-memory.h"

#include <stdio.h>

#define COUNTER_INTERVAL 250000000
#define SNAPSHOT_INTERVAL 1000000000

static void
handle_command (const FnlTraceCommand *command, void *device)
{
  if (command->type == FNL_TRACE_COMMAND_MEMORY_SNAPSHOT)
    fnl_vk_memory_take_snapshot (device);
}

static FnlTraceCounter
new_counter (const FnlVkHeap *heap, const char *what)
{
  char name[sizeof heap->name + 16];

  snprintf (name, sizeof name, "%s %s", heap->name, what);

  return fnl_trace_counter_new (name, FNL_TRACE_UNIT_BYTES);
}

void
fnl_vk_memory_start (FnlVkDevice *device)
{
  for (uint32_t i = 0; i < device->memory.memoryHeapCount; i++)
    {
      FnlVkHeap *heap = &device->heaps[i];
      bool on_device = device->memory.memoryHeaps[i].flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT;

      snprintf (heap->name, sizeof heap->name, "%s%s heap %u", device->prefix,
                on_device ? "Device" : "Host", i);
      heap->allocated_counter = new_counter (heap, "allocated");
      heap->bound_counter = new_counter (heap, "bound");
      if (device->get_budgets != NULL)
        heap->budget_counter = new_counter (heap, "budget");
    }

  fnl_trace_add_command_handler (handle_command, device);
}

void
fnl_vk_memory_stop (FnlVkDevice *device)
{
  fnl_trace_remove_command_handler (handle_command, device);
}

void
fnl_vk_memory_get_budgets (const FnlVkDevice *device, uint64_t budgets[VK_MAX_MEMORY_HEAPS])
{
  VkPhysicalDeviceMemoryBudgetPropertiesEXT found = {
    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT
  };
  VkPhysicalDeviceMemoryProperties2 properties = {
    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2, &found
  };

  if (device->get_budgets != NULL)
    device->get_budgets (device->physical, &properties);

  for (uint32_t i = 0; i < VK_MAX_MEMORY_HEAPS; i++)
    budgets[i] = found.heapBudget[i];
}

static void
set_counter (FnlTraceCounter counter, uint64_t bytes)
{
  if (fnl_trace_is_on (FNL_TRACE_KIND_GPU_MEMORY))
    fnl_trace_counter_set (counter, (double) bytes);
}

/* Returns the bytes that are bound in all heaps. */
static uint64_t
sample_counters (FnlVkDevice *device)
{
  uint64_t budgets[VK_MAX_MEMORY_HEAPS], bound = 0;

  fnl_vk_memory_get_budgets (device, budgets);

  FNL_VK_LOCK (device);
  for (uint32_t i = 0; i < device->memory.memoryHeapCount; i++)
    {
      set_counter (device->heaps[i].allocated_counter, device->heaps[i].allocated);
      set_counter (device->heaps[i].bound_counter, device->heaps[i].bound);
      if (budgets[i] > 0)
        set_counter (device->heaps[i].budget_counter, budgets[i]);
      bound += device->heaps[i].bound;
    }

  return bound;
}

void
fnl_vk_memory_watch (FnlVkMemoryWatch *watch, FnlVkDevice *device)
{
  int64_t now = fnl_trace_now ();
  uint64_t bound;

  if (!fnl_trace_is_on (FNL_TRACE_KIND_GPU_MEMORY))
    {
      *watch = (FnlVkMemoryWatch){ 0 };
      return;
    }

  if (now - watch->counted < COUNTER_INTERVAL)
    return;

  watch->counted = now;
  bound = sample_counters (device);
  if (bound > watch->snapshot_bytes + watch->snapshot_bytes / 4
      && now - watch->snapshot_time >= SNAPSHOT_INTERVAL)
    {
      watch->snapshot_time = now;
      watch->snapshot_bytes = bound;
      fnl_vk_memory_take_snapshot (device);
    }
}

static uint32_t
get_heap_index (const FnlVkDevice *device, const FnlVkBlock *block)
{
  return device->memory.memoryTypes[block->type].heapIndex;
}

static void
add_block (FnlVkDevice *device, VkDeviceMemory memory, const VkMemoryAllocateInfo *info)
{
  const VkMemoryDedicatedAllocateInfo *owner =
      fnl_vk_chain_find (info->pNext, VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO);
  FNL_VK_LOCK (device);
  FnlVkObject *object = fnl_vk_object_add (device, FNL_VK_OBJECT_MEMORY, FNL_VK_KEY (memory));
  FnlVkHeap *heap;

  if (object == NULL)
    return;

  object->block = (FnlVkBlock){
    .number = ++device->n_numbered[FNL_VK_OBJECT_MEMORY],
    .type = info->memoryTypeIndex,
    .size = info->allocationSize,
    .is_dedicated =
        owner != NULL && (owner->image != VK_NULL_HANDLE || owner->buffer != VK_NULL_HANDLE),
  };
  heap = &device->heaps[get_heap_index (device, &object->block)];
  heap->allocated += object->block.size;
  set_counter (heap->allocated_counter, heap->allocated);
}

void
fnl_vk_memory_release_block (FnlVkDevice *device, const FnlVkBlock *block)
{
  FnlVkHeap *heap = &device->heaps[get_heap_index (device, block)];

  heap->allocated -= block->size;
  set_counter (heap->allocated_counter, heap->allocated);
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
  FnlVkHeap *heap;

  if (block == NULL || object == NULL || object->resource.size == 0 || object->resource.block != 0)
    return;

  object->resource.block = block->block.number;
  object->resource.heap = get_heap_index (device, &block->block);
  object->resource.offset = offset;

  heap = &device->heaps[object->resource.heap];
  heap->bound += object->resource.size;
  set_counter (heap->bound_counter, heap->bound);
}

void
fnl_vk_memory_release_resource (FnlVkDevice *device, const FnlVkResource *resource)
{
  FnlVkHeap *heap = &device->heaps[resource->heap];

  if (resource->block == 0)
    return;

  heap->bound -= resource->size;
  set_counter (heap->bound_counter, heap->bound);
}

VKAPI_ATTR VkResult VKAPI_CALL
fnl_vk_BindBufferMemory (VkDevice handle,
                         VkBuffer buffer,
                         VkDeviceMemory memory,
                         VkDeviceSize offset)
{
  FnlVkDevice *device = fnl_vk_device_get (handle);
  VkResult result = device->vk.BindBufferMemory (handle, buffer, memory, offset);

  if (result == VK_SUCCESS)
    bind_resource (device, FNL_VK_OBJECT_BUFFER, FNL_VK_KEY (buffer), memory, offset);

  return result;
}

VKAPI_ATTR VkResult VKAPI_CALL
fnl_vk_BindImageMemory (VkDevice handle, VkImage image, VkDeviceMemory memory, VkDeviceSize offset)
{
  FnlVkDevice *device = fnl_vk_device_get (handle);
  VkResult result = device->vk.BindImageMemory (handle, image, memory, offset);

  if (result == VK_SUCCESS)
    bind_resource (device, FNL_VK_OBJECT_IMAGE, FNL_VK_KEY (image), memory, offset);

  return result;
}

VKAPI_ATTR VkResult VKAPI_CALL
fnl_vk_BindBufferMemory2 (VkDevice handle, uint32_t count, const VkBindBufferMemoryInfo *infos)
{
  FnlVkDevice *device = fnl_vk_device_get (handle);
  VkResult result = device->vk.BindBufferMemory2 (handle, count, infos);

  for (uint32_t i = 0; result == VK_SUCCESS && i < count; i++)
    bind_resource (device, FNL_VK_OBJECT_BUFFER, FNL_VK_KEY (infos[i].buffer), infos[i].memory,
                   infos[i].memoryOffset);

  return result;
}

VKAPI_ATTR VkResult VKAPI_CALL
fnl_vk_BindImageMemory2 (VkDevice handle, uint32_t count, const VkBindImageMemoryInfo *infos)
{
  FnlVkDevice *device = fnl_vk_device_get (handle);
  VkResult result = device->vk.BindImageMemory2 (handle, count, infos);

  for (uint32_t i = 0; result == VK_SUCCESS && i < count; i++)
    bind_resource (device, FNL_VK_OBJECT_IMAGE, FNL_VK_KEY (infos[i].image), infos[i].memory,
                   infos[i].memoryOffset);

  return result;
}

FNL_VK_DEFINE_DESTROY (DestroyBuffer, VkBuffer, FNL_VK_OBJECT_BUFFER)
FNL_VK_DEFINE_DESTROY (DestroyImage, VkImage, FNL_VK_OBJECT_IMAGE)
FNL_VK_DEFINE_DESTROY (FreeMemory, VkDeviceMemory, FNL_VK_OBJECT_MEMORY)
