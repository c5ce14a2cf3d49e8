#include "config.h"

#include "fnl-o3de-memory-save.h"

#include <math.h>

#include "fnl-basics.h"
#include "fnl-output.h"
#include "syntax/fnl-json-writer.h"

/* O3DE's closest bind flags, indexed by the number of a Vulkan usage bit. */
static const guint32 buffer_flags[] = { 1 << 5, 1 << 6, 1 << 3, 3 << 3, 1 << 2,
                                        3 << 3, 1 << 0, 1 << 0, 1 << 8 };
static const guint32 image_flags[] = { 1 << 5, 1 << 6, 1 << 0, 3 << 0, 1 << 2, 3 << 3, 0, 1 << 0 };

static guint32
translate_usage (const FnlGpuMemoryAllocation *allocation)
{
  gboolean is_image = allocation->kind == FNL_GPU_ALLOCATION_IMAGE;
  guint n_bits = is_image ? G_N_ELEMENTS (image_flags) : G_N_ELEMENTS (buffer_flags);
  guint32 flags = 0;

  for (guint bit = 0; bit < n_bits; bit++)
    if ((allocation->flags >> bit & 1) != 0)
      flags |= is_image ? image_flags[bit] : buffer_flags[bit];

  return flags;
}

static void
add_allocation (FnlJsonWriter *json, const FnlGpuMemoryAllocation *allocation, gboolean is_vulkan)
{
  fnl_json_begin_object (json, NULL, FNL_JSON_INLINE);
  fnl_json_add_string (json,
                       allocation->kind == FNL_GPU_ALLOCATION_IMAGE ? "ImageName" : "BufferName",
                       allocation->name);
  fnl_json_add_uint (json, "SizeInBytes", allocation->size);
  fnl_json_add_uint (json, "BindFlags",
                     is_vulkan ? translate_usage (allocation) : allocation->flags);

  if (is_vulkan)
    fnl_json_add_uint (json, "FencelineVulkanUsage", allocation->flags);
  if (allocation->kind == FNL_GPU_ALLOCATION_UNKNOWN)
    fnl_json_add_boolean (json, "FencelineUnknownKind", TRUE);
  if (!isnan (allocation->fragmentation))
    fnl_json_add_double (json, "FencelineFragmentation", allocation->fragmentation);

  fnl_json_end (json);
}

static void
add_list (FnlJsonWriter *json,
          const FnlGpuMemorySnapshot *snapshot,
          const char *key,
          const GSList *allocations)
{
  fnl_json_begin_array (json, key, FNL_JSON_LINES);
  for (; allocations != NULL; allocations = allocations->next)
    add_allocation (json, allocations->data, snapshot->flag_set == FNL_GPU_MEMORY_FLAGS_VULKAN);
  fnl_json_end (json);
}

/* Adds the keys that pools and heaps both have. */
static void
add_sizes (FnlJsonWriter *json,
           FnlGpuMemorySide side,
           guint64 budget,
           guint64 allocated,
           guint64 used)
{
  fnl_json_add_string (json, "MemoryType", side == FNL_GPU_MEMORY_HOST ? "Host" : "Device");
  fnl_json_add_uint (json, "BudgetInBytes", budget);
  fnl_json_add_uint (json, "TotalResidentInBytes", allocated);
  fnl_json_add_uint (json, "UsedResidentInBytes", used);
}

static void
add_pool (FnlJsonWriter *json,
          const FnlGpuMemorySnapshot *snapshot,
          guint index,
          GSList *buffers,
          GSList *images)
{
  const FnlGpuMemoryPool *pool = &g_array_index (snapshot->pools, FnlGpuMemoryPool, index);

  fnl_json_begin_object (json, NULL, FNL_JSON_LINES);
  fnl_json_add_string (json, "PoolName", pool->name);
  add_sizes (json, pool->side, pool->budget, pool->allocated, pool->used);
  fnl_json_add_double (json, "Fragmentation",
                       isnan (pool->fragmentation) ? 0 : pool->fragmentation);
  fnl_json_add_uint (json, "UniqueAllocationsInBytes", pool->dedicated);
  fnl_json_add_uint (json, "BufferCount", g_slist_length (buffers));
  fnl_json_add_uint (json, "ImageCount", g_slist_length (images));

  if (isnan (pool->fragmentation))
    fnl_json_add_boolean (json, "FencelineUnknownFragmentation", TRUE);
  if (pool->heap != FNL_ID_NONE)
    fnl_json_add_uint (json, "FencelineHeap", pool->heap);

  add_list (json, snapshot, "BuffersList", buffers);
  add_list (json, snapshot, "ImagesList", images);
  fnl_json_end (json);
}

static void
add_extras (const FnlGpuMemorySnapshot *snapshot, FnlJsonWriter *json)
{
  fnl_json_begin_object (json, "Fenceline", FNL_JSON_LINES);
  fnl_json_add_string (json, "Flags",
                       snapshot->flag_set == FNL_GPU_MEMORY_FLAGS_O3DE ? "O3DE" : "Vulkan");
  fnl_json_add_boolean (json, "TotalsAreSums", snapshot->totals_are_sums);
  if (snapshot->time != FNL_TIME_NONE)
    fnl_json_add_int (json, "TimeInNanoseconds", snapshot->time);
  fnl_json_add_uint (json, "UnlistedCount", snapshot->n_unlisted);
  fnl_json_add_uint (json, "UnlistedBytes", snapshot->unlisted_bytes);
  fnl_json_begin_array (json, "Heaps", FNL_JSON_LINES);

  FNL_ARRAY_FOREACH (const FnlGpuMemoryHeap, heap, snapshot->heaps)
    {
      fnl_json_begin_object (json, NULL, FNL_JSON_INLINE);
      fnl_json_add_string (json, "Name", heap->name);
      add_sizes (json, heap->side, heap->budget, heap->allocated, heap->used);
      fnl_json_end (json);
    }

  fnl_json_end (json);
  fnl_json_end (json);
}

static void
add_pools (const FnlGpuMemorySnapshot *snapshot, FnlJsonWriter *json)
{
  g_autofree GSList **buffers = g_new0 (GSList *, snapshot->pools->len);
  g_autofree GSList **images = g_new0 (GSList *, snapshot->pools->len);

  for (guint i = snapshot->allocations->len; i-- > 0;)
    {
      FnlGpuMemoryAllocation *allocation =
          &g_array_index (snapshot->allocations, FnlGpuMemoryAllocation, i);
      GSList **lists = allocation->kind == FNL_GPU_ALLOCATION_IMAGE ? images : buffers;

      g_assert (allocation->pool < snapshot->pools->len);
      lists[allocation->pool] = g_slist_prepend (lists[allocation->pool], allocation);
    }

  fnl_json_begin_array (json, "Pools", FNL_JSON_LINES);
  for (guint i = 0; i < snapshot->pools->len; i++)
    {
      add_pool (json, snapshot, i, buffers[i], images[i]);
      g_slist_free (buffers[i]);
      g_slist_free (images[i]);
    }
  fnl_json_end (json);
}

gboolean
fnl_gpu_memory_snapshot_save (const FnlGpuMemorySnapshot *snapshot,
                              const char *path,
                              GError **error)
{
  g_autoptr (GString) text = g_string_new (NULL);
  FnlJsonWriter json = { text };

  g_return_val_if_fail (snapshot != NULL, FALSE);
  g_return_val_if_fail (path != NULL, FALSE);

  fnl_json_begin_object (&json, NULL, FNL_JSON_LINES);
  add_pools (snapshot, &json);
  fnl_json_add_uint (&json, "MemoryDataVersionMajor", 1);
  fnl_json_add_uint (&json, "MemoryDataVersionMinor", 0);
  fnl_json_add_uint (&json, "MemoryDataVersionRevision", 0);
  add_extras (snapshot, &json);
  fnl_json_end (&json);

  return fnl_output_save (path, text->str, text->len, error);
}
