/* Reads the JSON of vmaBuildStatsString(), from versions 2 and 3 of the Vulkan Memory Allocator. */

#include "config.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "syntax/fnl-json-capture.h"
#include "syntax/fnl-json-number.h"

/* The value of Vulkan's VK_MAX_MEMORY_TYPES. */
#define MAX_TYPES 32

typedef struct
{
  guint64 allocated;
  guint64 used;
  guint64 n_allocations;
  guint64 largest_gap;
} VmaStats;

typedef struct
{
  guint32 heap;
  guint32 default_pool;
  VmaStats stats;
} VmaType;

typedef struct
{
  FnlGpuMemoryPool pool;
  guint type;
  guint64 largest_gap;
} VmaPool;

typedef struct
{
  FnlCapture capture;
  FnlGpuMemorySnapshot *snapshot;
  VmaType types[MAX_TYPES];
  GArray *pools;
  VmaStats total;
  guint64 listed_bytes;
  guint64 block_bytes;
} VmaReader;

typedef void (*VmaTypeFunc) (VmaReader *self, guint type, FnlSlice key, FnlJsonValue value);

static const char *
intern (VmaReader *self, FnlSlice text)
{
  return fnl_builder_intern_in (self->capture.builder, self->snapshot->names, text.data,
                                (gssize) text.length);
}

static FnlCaptureObject
open_member (const FnlCaptureObject *object, const char *key)
{
  return fnl_capture_open (object->capture, fnl_slice (key), fnl_capture_find (object, key));
}

/* Calls @func for each member named "Type N". */
static void
for_each_type (VmaReader *self, FnlSlice key, FnlJsonValue object, VmaTypeFunc func)
{
  const gsize prefix_length = strlen ("Type ");
  guint64 type;

  if (!fnl_capture_expect (&self->capture, key, object, FNL_JSON_OBJECT))
    return;

  FNL_JSON_FOR_MEMBERS (member, object)
    if (!fnl_slice_has_prefix (member.key.text, "Type "))
      continue;
    else if (fnl_json_parse_uint ((FnlSlice){ member.key.text.data + prefix_length,
                                              member.key.text.length - prefix_length },
                                  &type)
             && type < MAX_TYPES)
      func (self, type, member.key.text, member.value);
    else
      fnl_capture_reject (&self->capture, key, member.key, _ ("memory types from 0 to 31"));
}

/* Heaps and totals */

/* Reads a statistics object of VMA 2 or 3. @object may be absent, since VMA 2 omits it for an
 * unused heap or memory type. */
static VmaStats
read_stats (VmaReader *self, const FnlCaptureObject *object)
{
  FnlCaptureObject gaps;
  VmaStats stats = { 0 };

  if (object->whole.type == FNL_JSON_ABSENT)
    return stats;

  if (fnl_capture_has (object, "BlockBytes") || fnl_capture_has (object, "BlockCount"))
    {
      fnl_builder_set_format (self->capture.builder, "vma-3");
      fnl_capture_add_size (&self->capture, &stats.allocated,
                            fnl_capture_get_uint (object, "BlockBytes"), object->whole);
      fnl_capture_add_size (&self->capture, &stats.used,
                            fnl_capture_get_uint (object, "AllocationBytes"), object->whole);
      stats.n_allocations = fnl_capture_get_uint32 (object, "AllocationCount");
      stats.largest_gap = fnl_capture_find_uint (object, "UnusedRangeSizeMax");
    }
  else
    {
      fnl_builder_set_format (self->capture.builder, "vma-2");
      stats.allocated = stats.used = fnl_capture_get_uint (object, "UsedBytes");
      fnl_capture_add_size (&self->capture, &stats.allocated,
                            fnl_capture_get_uint (object, "UnusedBytes"), object->whole);
      stats.n_allocations = fnl_capture_get_uint32 (object, "Allocations");
      gaps = open_member (object, "UnusedRangeSize");
      stats.largest_gap = fnl_capture_find_uint (&gaps, "Max");
    }

  /* VMA omits the largest free range if there is only one, which is then all the free space. */
  if (stats.largest_gap == 0)
    stats.largest_gap = stats.allocated - MIN (stats.used, stats.allocated);

  return stats;
}

static VmaStats
read_stats_of (VmaReader *self, const FnlCaptureObject *owner)
{
  FnlCaptureObject stats = open_member (owner, "Stats");

  return read_stats (self, &stats);
}

static void
read_type (VmaReader *self, guint type, FnlSlice key, FnlJsonValue value)
{
  FnlCaptureObject object = fnl_capture_open (&self->capture, key, value);

  self->types[type].heap = self->snapshot->heaps->len;
  self->types[type].stats = read_stats_of (self, &object);
}

static FnlGpuMemorySide
read_side (const FnlCaptureObject *heap)
{
  FNL_JSON_FOR_ITEMS (flag, fnl_capture_get (heap, "Flags", FNL_JSON_ARRAY))
    if (fnl_slice_is (flag.value.text, "DEVICE_LOCAL"))
      return FNL_GPU_MEMORY_DEVICE;

  return FNL_GPU_MEMORY_HOST;
}

static void
read_heap (VmaReader *self, FnlSlice key, FnlJsonValue value)
{
  FnlGpuMemoryHeap heap = { intern (self, key) };
  FnlCaptureObject object = fnl_capture_open (&self->capture, key, value);
  FnlCaptureObject budget = open_member (&object, "Budget");
  VmaStats stats;

  heap.side = read_side (&object);
  heap.budget = fnl_capture_get_uint (&object, "Size");
  stats = read_stats_of (self, &object);
  heap.allocated = stats.allocated;
  heap.used = stats.used;

  if (budget.whole.type != FNL_JSON_ABSENT)
    heap.budget = fnl_capture_get_uint (
        &budget, fnl_capture_has (&budget, "Budget") ? "Budget" : "BudgetBytes");

  for_each_type (
      self, key,
      fnl_capture_has (&object, "MemoryPools") ? fnl_capture_find (&object, "MemoryPools") : value,
      read_type);
  g_array_append_val (self->snapshot->heaps, heap);
}

/* Pools, and the allocations in them */

/* Adds a pool and returns its index. @label is NULL for the default pool of the memory @type. */
static guint
add_pool (VmaReader *self, guint type, const char *label)
{
  g_autofree char *name =
      label != NULL ? g_strdup_printf ("%s (type %u)", label, type)
                    : g_strdup_printf (NC_ ("placeholder", "Default pool (type %u)"), type);
  VmaPool pool = { { intern (self, fnl_slice (name)) }, type };

  g_array_append_val (self->pools, pool);

  return self->pools->len - 1;
}

static guint
get_default_pool (VmaReader *self, guint type)
{
  if (self->types[type].default_pool == FNL_ID_NONE)
    self->types[type].default_pool = add_pool (self, type, NULL);

  return self->types[type].default_pool;
}

/* Reads whether @item is a buffer or an image. Returns FALSE for a free range. */
static gboolean
read_kind (const FnlCaptureObject *item, FnlAllocationKind *kind)
{
  static const char *const types[] = { "UNKNOWN",      "FREE",          "BUFFER", "IMAGE_UNKNOWN",
                                       "IMAGE_LINEAR", "IMAGE_OPTIMAL", NULL };
  const char *type = types[fnl_capture_get_choice (item, "Type", types)];

  if (g_str_equal (type, "BUFFER"))
    *kind = FNL_GPU_ALLOCATION_BUFFER;
  else
    *kind =
        g_str_has_prefix (type, "IMAGE") ? FNL_GPU_ALLOCATION_IMAGE : FNL_GPU_ALLOCATION_UNKNOWN;

  return !g_str_equal (type, "FREE");
}

/* Adds the allocations in @list to the pool at @index, and returns the sum of their sizes. */
static guint64
read_allocations (VmaReader *self, guint index, FnlSlice key, FnlJsonValue list)
{
  VmaPool *pool = &g_array_index (self->pools, VmaPool, index);
  guint64 used_before = pool->pool.used;

  if (fnl_capture_expect (&self->capture, key, list, FNL_JSON_ARRAY))
    FNL_JSON_FOR_ITEMS (entry, list)
      {
        FnlGpuMemoryAllocation allocation = { .name = "", .pool = index, .fragmentation = NAN };
        FnlCaptureObject item = fnl_capture_open (&self->capture, key, entry.value);
        const char *name_key;

        allocation.size = fnl_capture_get_uint (&item, "Size");

        if (!read_kind (&item, &allocation.kind))
          {
            pool->largest_gap = MAX (pool->largest_gap, allocation.size);
            continue;
          }

        allocation.flags = fnl_capture_find_uint (&item, "Usage");
        name_key = fnl_capture_has (&item, "Name") ? "Name" : "UserData";

        if (fnl_capture_has (&item, name_key))
          allocation.name = intern (self, fnl_capture_get_text (&item, name_key));

        fnl_capture_add_size (&self->capture, &self->listed_bytes, allocation.size, entry.value);
        pool->pool.used += allocation.size;
        g_array_append_val (self->snapshot->allocations, allocation);
      }

  return pool->pool.used - used_before;
}

static void
read_dedicated (VmaReader *self, guint index, FnlSlice key, FnlJsonValue list)
{
  guint64 size = read_allocations (self, index, key, list);
  FnlGpuMemoryPool *pool = &g_array_index (self->pools, VmaPool, index).pool;

  fnl_capture_add_size (&self->capture, &self->block_bytes, size, list);
  pool->dedicated += size;
  pool->allocated += size;
}

static void
read_pool (VmaReader *self, guint index, const FnlCaptureObject *object)
{
  FNL_JSON_FOR_MEMBERS (entry, fnl_capture_get (object, "Blocks", FNL_JSON_OBJECT))
    {
      FnlCaptureObject block = fnl_capture_open (&self->capture, entry.key.text, entry.value);
      guint64 size = fnl_capture_get_uint (&block, "TotalBytes");

      fnl_capture_add_size (&self->capture, &self->block_bytes, size, entry.value);
      g_array_index (self->pools, VmaPool, index).pool.allocated += size;
      read_allocations (self, index, fnl_slice ("Suballocations"),
                        fnl_capture_get (&block, "Suballocations", FNL_JSON_ARRAY));
    }

  if (fnl_capture_has (object, "DedicatedAllocations"))
    read_dedicated (self, index, fnl_slice ("DedicatedAllocations"),
                    fnl_capture_find (object, "DedicatedAllocations"));
}

static void
read_default_pool (VmaReader *self, guint type, FnlSlice key, FnlJsonValue value)
{
  FnlCaptureObject object = fnl_capture_open (&self->capture, key, value);

  read_pool (self, get_default_pool (self, type), &object);
}

static void
read_default_dedicated (VmaReader *self, guint type, FnlSlice key, FnlJsonValue list)
{
  read_dedicated (self, get_default_pool (self, type), key, list);
}

/* Reads a custom pool. In VMA 3 its "Name" is "0" or "0 - label". In VMA 2 "Name" is only the
 * label, and the pool's number comes as @id. */
static void
read_custom_pool (VmaReader *self, guint type, FnlSlice id, const FnlCaptureObject *object)
{
  g_autofree char *name = g_strdup (
      intern (self, fnl_capture_has (object, "Name") ? fnl_capture_get_text (object, "Name") : id));
  const char *rest = name + strspn (name, "0123456789");
  g_autofree char *label =
      *rest == '\0' ? g_strdup_printf (NC_ ("placeholder", "Pool %s"), name)
                    : g_strdup (g_str_has_prefix (rest, " - ") ? rest + strlen (" - ") : name);

  read_pool (self, add_pool (self, type, label), object);
}

static void
read_custom_pools (VmaReader *self, guint type, FnlSlice key, FnlJsonValue list)
{
  if (fnl_capture_expect (&self->capture, key, list, FNL_JSON_ARRAY))
    FNL_JSON_FOR_ITEMS (entry, list)
      {
        FnlCaptureObject object = fnl_capture_open (&self->capture, key, entry.value);

        read_custom_pool (self, type, FNL_SLICE_EMPTY, &object);
      }
}

static void
read_old_custom_pool (VmaReader *self, FnlSlice id, FnlJsonValue value)
{
  static const char type_key[] = "MemoryTypeIndex";
  FnlCaptureObject object = fnl_capture_open (&self->capture, id, value);
  guint64 type = fnl_capture_get_uint (&object, type_key);

  if (type < MAX_TYPES)
    read_custom_pool (self, type, id, &object);
  else
    fnl_capture_reject (&self->capture, fnl_slice (type_key), fnl_capture_find (&object, type_key),
                        _ ("memory types from 0 to 31"));
}

/* Reads a member of the root, if it is one that lists pools or allocations. */
static void
read_pools (VmaReader *self, FnlSlice key, FnlJsonValue value)
{
  if (fnl_slice_is (key, "DefaultPools"))
    for_each_type (self, key, value, read_default_pool);
  else if (fnl_slice_is (key, "CustomPools"))
    for_each_type (self, key, value, read_custom_pools);
  else if (fnl_slice_is (key, "DedicatedAllocations"))
    for_each_type (self, key, value, read_default_dedicated);
  else if (fnl_slice_is (key, "Pools")
           && fnl_capture_expect (&self->capture, key, value, FNL_JSON_OBJECT))
    FNL_JSON_FOR_MEMBERS (pool, value)
      read_old_custom_pool (self, pool.key.text, pool.value);
}

/* A dump made without VMA's `detailedMap` option lists no pools, so add one pool for each memory
 * type in use. */
static void
add_pools_from_stats (VmaReader *self)
{
  for (guint type = 0; type < MAX_TYPES; type++)
    {
      const VmaStats *stats = &self->types[type].stats;
      VmaPool pool = { { .allocated = stats->allocated, .used = stats->used },
                       type,
                       stats->largest_gap };
      g_autofree char *name = g_strdup_printf (NC_ ("placeholder", "All pools (type %u)"), type);

      if (stats->allocated == 0)
        continue;

      pool.pool.name = intern (self, fnl_slice (name));
      g_array_append_val (self->pools, pool);
    }
}

static void
place_pool (VmaReader *self, const VmaPool *source)
{
  FnlGpuMemoryPool pool = source->pool;
  guint64 free_bytes = pool.allocated - MIN (pool.used, pool.allocated);

  pool.heap = self->types[source->type].heap;
  pool.side = pool.heap != FNL_ID_NONE
                  ? g_array_index (self->snapshot->heaps, FnlGpuMemoryHeap, pool.heap).side
                  : FNL_GPU_MEMORY_DEVICE;
  pool.fragmentation =
      free_bytes > source->largest_gap ? 1 - (double) source->largest_gap / (double) free_bytes : 0;
  g_array_append_val (self->snapshot->pools, pool);

  if (pool.heap == FNL_ID_NONE)
    fnl_builder_add_problem (
        self->capture.builder, "unknown-heap", FNL_PROBLEM_LOSS, 1, FNL_MOMENT_NONE,
        N_ ("No heap lists the memory type %u; its pools are shown as device memory."),
        source->type);
}

/* JSON stream callbacks and the format */

static FnlJsonAction
choose (gpointer data, guint depth, FnlSlice key, FnlJsonType type)
{
  return depth == 0 && type == FNL_JSON_OBJECT ? FNL_JSON_ENTER : FNL_JSON_TAKE;
}

static void
take (gpointer data, guint depth, FnlSlice key, FnlJsonValue value)
{
  VmaReader *self = data;
  FnlCaptureObject object;

  if (fnl_slice_is (key, "General"))
    {
      object = fnl_capture_open (&self->capture, key, value);
      fnl_capture_set_detail (&self->capture, "GPU", fnl_capture_find (&object, "GPU"));
      fnl_capture_set_detail (&self->capture, "API", fnl_capture_find (&object, "API"));
      fnl_capture_set_detail (&self->capture, NC_ ("detail", "API version"),
                              fnl_capture_find (&object, "apiVersion"));
    }
  else if (fnl_slice_is (key, "Total"))
    {
      object = fnl_capture_open (&self->capture, key, value);
      self->total = read_stats (self, &object);
      self->capture.has_content = TRUE;
    }
  else if (fnl_slice_has_prefix (key, "Heap "))
    read_heap (self, key, value);
  else if (fnl_slice_is (key, "MemoryInfo")
           && fnl_capture_expect (&self->capture, key, value, FNL_JSON_OBJECT))
    FNL_JSON_FOR_MEMBERS (heap, value)
      read_heap (self, heap.key.text, heap.value);
  else
    read_pools (self, key, value);
}

static void
init (gpointer reader, const FnlReadOptions *options)
{
  VmaReader *self = reader;

  self->snapshot = fnl_gpu_memory_snapshot_new (FNL_TIME_NONE, FNL_GPU_MEMORY_FLAGS_VULKAN);
  self->pools = g_array_new (FALSE, FALSE, sizeof (VmaPool));

  for (guint type = 0; type < MAX_TYPES; type++)
    self->types[type] = (VmaType){ FNL_ID_NONE, FNL_ID_NONE };
}

static void
clear (gpointer reader)
{
  VmaReader *self = reader;

  fnl_gpu_memory_snapshot_unref (self->snapshot);
  g_array_unref (self->pools);
}

static gboolean
finish (gpointer reader, GError **error)
{
  VmaReader *self = reader;
  FnlGpuMemorySnapshot *snapshot = self->snapshot;

  snapshot->n_unlisted =
      self->total.n_allocations - MIN (snapshot->allocations->len, self->total.n_allocations);
  snapshot->unlisted_bytes = self->total.used - MIN (self->listed_bytes, self->total.used);

  if (snapshot->n_unlisted > 0)
    fnl_builder_add_problem (
        self->capture.builder, "unlisted-allocations", FNL_PROBLEM_NOTE, snapshot->n_unlisted,
        FNL_MOMENT_NONE,
        N_ ("The dump counts allocations that it does not list. To list them, pass VK_TRUE as “detailedMap” to vmaBuildStatsString()."));

  if (self->pools->len == 0)
    add_pools_from_stats (self);

  FNL_ARRAY_FOREACH (const VmaPool, pool, self->pools)
    place_pool (self, pool);
  fnl_builder_add_gpu_memory (self->capture.builder, snapshot);

  return TRUE;
}

/* Sniffing accepts any of these root keys, since a tool may have reordered them. */
static const FnlCaptureDialect dialect = { { "Total", "General", "MemoryInfo", "Heap 0",
                                             "DefaultPools", "CustomPools", "DedicatedAllocations",
                                             "Pools" },
                                           1U << FNL_JSON_OBJECT,
                                           sizeof (VmaReader),
                                           { choose, take },
                                           init,
                                           finish,
                                           clear };

FNL_DEFINE_DIALECT (fnl_vma_format,
                    fnl_capture,
                    dialect,
                    "vma",
                    "json",
                    N_ ("Vulkan Memory Allocator dumps"));
