/* Reports a memory snapshot. Each VkDeviceMemory block becomes a pool, except that the dedicated
 * allocations of one memory type share a pool. */

#include "config.h"

#include "fnl-vk-heaps.h"
#include "fnl-vk-memory.h"
#include "fnl-vk-usage.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* A snapshot copies SLICE objects at a time under `memory_lock`. A mutex is not fair, so it pauses
 * after each slice to let the game's threads take the lock. */
#define SLICE 512
#define PAUSE_NS 50000

/* The snapshot's copy of a memory block, a buffer or an image. */
typedef struct
{
  VkObjectType type;
  FnlVkObject object;
  /* An index into `pools`. NO_POOL keeps a resource out of the report: it is in no block, or the
   * game sub-allocates from it. */
  uint32_t pool;
} ObjectCopy;

#define NO_POOL UINT32_MAX

typedef struct
{
  FnlTraceGpuPool totals;
  /* The pool's one memory block; NULL for a pool of dedicated allocations. */
  const ObjectCopy *block;
  uint32_t type;
} Pool;

struct FnlVkSnapshot
{
  FnlVkDevice *device;
  size_t n_objects; /* how many blocks, buffers and images existed when the snapshot began */
  FNL_VK_ARRAY (ObjectCopy) items;
  FNL_VK_ARRAY (Pool) pools;
  /* For each memory type: 1 + the index in `pools` of its pool of dedicated allocations, or 0. */
  uint32_t dedicated_pools[VK_MAX_MEMORY_TYPES];
};

static const VkObjectType types[] = { VK_OBJECT_TYPE_DEVICE_MEMORY, VK_OBJECT_TYPE_BUFFER,
                                      VK_OBJECT_TYPE_IMAGE };

void
fnl_vk_memory_keep_for_snapshot (FnlVkDevice *device, VkObjectType type, FnlVkObject *object)
{
  ObjectCopy item;

  if (device->snapshot == NULL || object->snapshot == device->n_snapshots)
    return;

  object->snapshot = device->n_snapshots;
  item = (ObjectCopy){ type, *object, NO_POOL };
  item.object.name = object->name != NULL ? strdup (object->name) : NULL;
  fnl_vk_array_put (&device->snapshot->items, item);
}

static bool
begin_copying (FnlVkSnapshot *self)
{
  FnlVkDevice *device = self->device;
  FNL_VK_LOCK_OBJECTS (device, VK_OBJECT_TYPE_DEVICE_MEMORY);

  for (size_t i = 0; i < FNL_VK_COUNT (types); i++)
    self->n_objects += device->objects[types[i]].count;
  if (!fnl_vk_array_reserve (&self->items, self->n_objects)
      || !fnl_vk_array_reserve (&self->pools, device->objects[VK_OBJECT_TYPE_DEVICE_MEMORY].count))
    return false;

  device->snapshot = self;
  device->n_snapshots++;

  return true;
}

/* Copies up to SLICE objects, and returns whether any are left. @turn and @cursor keep the position
 * in the hash tables. The scan wraps around, to find entries that moved between slices. */
static bool
copy_slice (FnlVkSnapshot *self, size_t *turn, size_t *cursor)
{
  FnlVkDevice *device = self->device;
  FNL_VK_LOCK (&device->memory_lock);

  for (int i = 0; i < SLICE && self->items.length < self->n_objects; i++)
    {
      VkObjectType type = types[*turn % FNL_VK_COUNT (types)];
      FnlVkObject *object = fnl_vk_map_next (&device->objects[type], cursor);

      if (object != NULL)
        fnl_vk_memory_keep_for_snapshot (device, type, object);
      else
        {
          ++*turn;
          *cursor = 0;
        }
    }

  if (self->items.length == self->n_objects)
    device->snapshot = NULL;

  return device->snapshot != NULL;
}

/* Copies just the objects that exist now, while the game goes on making and freeing others. */
static bool
copy_items (FnlVkSnapshot *self)
{
  size_t turn = 0, cursor = 0;

  if (!begin_copying (self))
    return false;

  while (copy_slice (self, &turn, &cursor))
    nanosleep (&(struct timespec){ .tv_nsec = PAUSE_NS }, NULL);

  return true;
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
choose_pool (FnlVkSnapshot *self, const ObjectCopy *item)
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

/* Adds the block @first, whose resources follow it in the array, to its pool's totals. Bytes that
 * several resources share count as used once. */
static void
measure_block (FnlVkSnapshot *self, ObjectCopy *first)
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
report_heaps (const FnlVkSnapshot *self)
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
report_resource (const FnlVkSnapshot *self, const ObjectCopy *item)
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
report (FnlVkSnapshot *self)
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
  FnlVkSnapshot self = { device };
  FNL_VK_LOCK (&device->snapshot_lock);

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
