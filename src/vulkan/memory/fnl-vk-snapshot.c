/* Reports a memory snapshot. Each block is a pool, but a type's dedicated blocks share one pool. */

#include "config.h"

#include "fnl-vk-heaps.h"
#include "fnl-vk-memory.h"
#include "fnl-vk-usage.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A copy of a block, or of a resource in it. */
typedef struct
{
  VkObjectType type;
  FnlVkObject object;
  uint32_t pool; /* NO_POOL for a backing buffer, and a resource that has outlived its block */
} ObjectCopy;

#define NO_POOL UINT32_MAX

typedef struct
{
  FnlTraceGpuPool totals;
  const ObjectCopy *block; /* NULL for a pool of dedicated blocks */
  uint32_t type;
} Pool;

typedef struct
{
  FnlVkDevice *device;
  FNL_VK_ARRAY (ObjectCopy) items;
  FNL_VK_ARRAY (Pool) pools;
  uint32_t dedicated_pools[VK_MAX_MEMORY_TYPES]; /* an index into `pools` plus one, or 0 */
} Snapshot;

/* The snapshot is built from copies of the objects, so that the lock is held briefly. */
static bool
copy_items (Snapshot *self)
{
  static const VkObjectType types[] = { VK_OBJECT_TYPE_DEVICE_MEMORY, VK_OBJECT_TYPE_BUFFER,
                                        VK_OBJECT_TYPE_IMAGE };
  FNL_VK_LOCK (&self->device->memory_lock);

  for (size_t i = 0; i < FNL_VK_COUNT (types); i++)
    {
      const FnlVkMap *map = &self->device->objects[types[i]];
      const FnlVkObject *object;
      size_t cursor = 0;

      if (!fnl_vk_array_reserve (&self->items, map->count))
        return false;

      while ((object = fnl_vk_map_next (map, &cursor)) != NULL)
        {
          ObjectCopy item = { types[i], *object, NO_POOL };

          item.object.name = object->name != NULL ? strdup (object->name) : NULL;
          fnl_vk_array_put (&self->items, item);
        }
    }

  return fnl_vk_array_reserve (&self->pools,
                               self->device->objects[VK_OBJECT_TYPE_DEVICE_MEMORY].count);
}

static uint32_t
get_block_number (const ObjectCopy *item)
{
  return item->type == VK_OBJECT_TYPE_DEVICE_MEMORY ? item->object.block.number
                                                    : item->object.resource.block;
}

/* Orders by block number, with each block followed by its resources in order of offset. */
static int
compare_items (const void *first, const void *second)
{
  const ObjectCopy *a = first, *b = second;

  if (get_block_number (a) != get_block_number (b))
    return get_block_number (a) < get_block_number (b) ? -1 : 1;
  if (a->type == VK_OBJECT_TYPE_DEVICE_MEMORY || b->type == VK_OBJECT_TYPE_DEVICE_MEMORY)
    return (b->type == VK_OBJECT_TYPE_DEVICE_MEMORY) - (a->type == VK_OBJECT_TYPE_DEVICE_MEMORY);

  return (a->object.resource.offset > b->object.resource.offset)
         - (a->object.resource.offset < b->object.resource.offset);
}

static uint32_t
choose_pool (Snapshot *self, const ObjectCopy *item)
{
  const FnlVkBlock *block = &item->object.block;
  uint32_t *shared = &self->dedicated_pools[block->type];

  if (block->is_dedicated && *shared != 0)
    return *shared - 1;

  fnl_vk_array_put (&self->pools,
                    (Pool){ .block = block->is_dedicated ? NULL : item, .type = block->type });
  if (block->is_dedicated)
    *shared = self->pools.length;

  return self->pools.length - 1;
}

static uint64_t
larger (uint64_t a, uint64_t b)
{
  return a > b ? a : b;
}

/* Adds the block @first to its pool's totals. Bytes that resources share count as used once. */
static void
measure_block (Snapshot *self, ObjectCopy *first)
{
  const FnlVkBlock *block = &first->object.block;
  uint32_t pool = choose_pool (self, first);
  FnlTraceGpuPool *totals = &self->pools.items[pool].totals;
  uint64_t reached = 0, used = 0, largest_gap = 0;
  bool has_backing = false;

  for (ObjectCopy *item = first + 1;
       item < self->items.items + self->items.length && get_block_number (item) == block->number;
       item++)
    {
      const FnlVkResource *resource = &item->object.resource;
      uint64_t start = larger (resource->offset, reached),
               end = larger (resource->offset + resource->size, start);

      has_backing |= resource->is_backing;
      if (resource->is_backing)
        continue;

      item->pool = pool;
      largest_gap = larger (largest_gap, start - reached);
      used += end - start;
      reached = end;
    }

  totals->allocated += block->size;
  totals->used += used;
  if (block->is_dedicated)
    totals->dedicated += block->size;
  else if (has_backing)
    totals->fragmentation = (double) NAN;
  else if (used < block->size && reached <= block->size)
    totals->fragmentation =
        1 - (double) larger (largest_gap, block->size - reached) / (double) (block->size - used);
}

static void
report_heaps (const Snapshot *self)
{
  const FnlVkDevice *device = self->device;
  const VkPhysicalDeviceMemoryBudgetPropertiesEXT budgets =
      fnl_vk_heaps_get_budgets (device->get_budgets, device->physical);

  for (uint32_t i = 0; i < device->memory.memoryHeapCount; i++)
    {
      FnlTraceGpuHeap heap = { fnl_vk_heaps_get_host_flag (&device->memory, i),
                               device->heaps[i].name, budgets.heapBudget[i] };

      FNL_VK_FOREACH (pool, &self->pools)
        if (device->memory.memoryTypes[pool->type].heapIndex == i)
          {
            heap.allocated += pool->totals.allocated;
            heap.used += pool->totals.used;
          }

      fnl_trace_gpu_memory_heap (&heap);
    }
}

static void
report_pool (const FnlVkDevice *device, const Pool *pool)
{
  FnlTraceGpuPool totals = pool->totals;
  char name[256];

  if (pool->block == NULL)
    snprintf (name, sizeof name, "Dedicated (type %u)", pool->type);
  else if (pool->block->object.name != NULL)
    snprintf (name, sizeof name, "%.200s (block %u)", pool->block->object.name,
              get_block_number (pool->block));
  else
    snprintf (name, sizeof name, "Block %u (type %u)", get_block_number (pool->block), pool->type);

  totals.name = name;
  totals.flags = fnl_vk_heaps_get_host_flag (&device->memory,
                                             device->memory.memoryTypes[pool->type].heapIndex);
  fnl_trace_gpu_memory_pool (&totals);
}

static void
report_resource (const Snapshot *self, const ObjectCopy *item)
{
  bool is_image = item->type == VK_OBJECT_TYPE_IMAGE;
  FnlVkUsageText usage = fnl_vk_usage_describe (item->object.resource.usage, is_image);

  fnl_trace_gpu_memory_allocation (&(FnlTraceGpuAllocation){
      .flags = (is_image ? FNL_TRACE_GPU_MEMORY_IMAGE : 0)
               | (self->pools.items[item->pool].block == NULL ? FNL_TRACE_GPU_MEMORY_DEDICATED : 0),
      .pool = item->pool,
      .name = item->object.name,
      .usage = usage.text,
      .size = item->object.resource.size,
  });
}

static void
report (Snapshot *self)
{
  qsort (self->items.items, self->items.length, sizeof (ObjectCopy), compare_items);
  FNL_VK_FOREACH (item, &self->items)
    if (item->type == VK_OBJECT_TYPE_DEVICE_MEMORY)
      measure_block (self, item);

  fnl_trace_gpu_memory_begin ();
  report_heaps (self);
  FNL_VK_FOREACH (pool, &self->pools)
    report_pool (self->device, pool);
  FNL_VK_FOREACH (item, &self->items)
    if (item->pool != NO_POOL)
      report_resource (self, item);
  fnl_trace_gpu_memory_end ();
}

void
fnl_vk_memory_take_snapshot (FnlVkDevice *device)
{
  Snapshot self = { device };

  if (fnl_trace_gpu_memory_is_superseded ())
    return;

  if (!copy_items (&self))
    fnl_vk_report_problem (FNL_VK_PROBLEM_NO_RESOURCES);
  else if (self.items.length > 0)
    report (&self);

  FNL_VK_FOREACH (item, &self.items)
    free (item->object.name);
  free (self.items.items);
  free (self.pools.items);
}
