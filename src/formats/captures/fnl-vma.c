#include "config.h"

/* The statistics string of the Vulkan Memory Allocator, versions 2 and 3. */

#include <glib/gi18n-lib.h>
#include <math.h>

#include "fnl-capture-formats.h"
#include "fnl-capture.h"
#include "json/fnl-json-number.h"

/* Vulkan's own limit. */
#define MAX_TYPES 32

typedef struct
{
  guint64 allocated;
  guint64 used;
  guint64 n_allocations;
  guint64 largest_gap;
} Stats;

typedef struct
{
  guint32 heap;
  guint32 default_pool;
  Stats stats;
} MemoryType;

typedef struct
{
  FnlMemoryPool pool;
  guint type;
  guint64 largest_gap;
} Pool;

typedef struct
{
  FnlCapture capture;
  FnlMemorySnapshot *snapshot;
  MemoryType types[MAX_TYPES];
  GArray *pools;
  Stats total;
  guint64 listed_bytes;
  guint64 block_bytes;
} Reader;

typedef void (*TypeFunc) (Reader *self, guint type, FnlSlice key, FnlJsonValue value);

static const char *
intern (Reader *self, FnlSlice text)
{
  return fnl_interner_add (self->snapshot->names, text.data,
                           MIN (text.length, FNL_MAX_NAME_LENGTH));
}

static guint64
find_uint (const FnlCaptureObject *object, const char *key)
{
  return fnl_capture_has (object, key) ? fnl_capture_get_uint (object, key) : 0;
}

static void
open_member (const FnlCaptureObject *object, const char *key, FnlCaptureObject *member)
{
  fnl_capture_open (object->capture, fnl_slice (key), fnl_capture_find (object, key), member);
}

/* Calls @func for each member named "Type N". */
static void
for_each_type (Reader *self, FnlSlice key, FnlJsonValue object, TypeFunc func)
{
  FnlJsonCursor cursor = fnl_json_enter (object);
  const gsize prefix_length = strlen ("Type ");
  FnlJsonValue name;
  FnlJsonValue value;
  guint64 type;

  if (!fnl_capture_expect (&self->capture, key, object, FNL_JSON_OBJECT))
    return;

  while (fnl_json_next_member (&cursor, &name, &value))
    if (!fnl_slice_has_prefix (name.text, "Type "))
      continue;
    else if (fnl_json_parse_uint (
                 (FnlSlice){ name.text.data + prefix_length, name.text.length - prefix_length },
                 &type)
             && type < MAX_TYPES)
      func (self, type, name.text, value);
    else
      fnl_capture_reject (&self->capture, key, name, _ ("memory types from 0 to 31"));
}

/* Version 2 leaves out the stats of what is unused. */
static Stats
read_stats (Reader *self, const FnlCaptureObject *object)
{
  FnlCaptureObject gaps;
  Stats stats = { 0 };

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
      stats.largest_gap = find_uint (object, "UnusedRangeSizeMax");
    }
  else
    {
      fnl_builder_set_format (self->capture.builder, "vma-2");
      stats.allocated = stats.used = fnl_capture_get_uint (object, "UsedBytes");
      fnl_capture_add_size (&self->capture, &stats.allocated,
                            fnl_capture_get_uint (object, "UnusedBytes"), object->whole);
      stats.n_allocations = fnl_capture_get_uint32 (object, "Allocations");
      open_member (object, "UnusedRangeSize", &gaps);
      stats.largest_gap = find_uint (&gaps, "Max");
    }

  /* A single gap has no extremes written. */
  if (stats.largest_gap == 0)
    stats.largest_gap = stats.allocated - MIN (stats.used, stats.allocated);

  return stats;
}

static Stats
read_stats_of (Reader *self, const FnlCaptureObject *owner)
{
  FnlCaptureObject stats;

  open_member (owner, "Stats", &stats);

  return read_stats (self, &stats);
}

static void
read_type (Reader *self, guint type, FnlSlice key, FnlJsonValue value)
{
  FnlCaptureObject object;

  fnl_capture_open (&self->capture, key, value, &object);
  self->types[type].heap = self->snapshot->heaps->len;
  self->types[type].stats = read_stats_of (self, &object);
}

static FnlMemorySide
read_side (const FnlCaptureObject *heap)
{
  FnlJsonCursor cursor = fnl_json_enter (fnl_capture_get (heap, "Flags", FNL_JSON_ARRAY));
  FnlJsonValue flag;

  while (fnl_json_next_item (&cursor, &flag))
    if (fnl_slice_is (flag.text, "DEVICE_LOCAL"))
      return FNL_MEMORY_DEVICE;

  return FNL_MEMORY_HOST;
}

static void
read_heap (Reader *self, FnlSlice key, FnlJsonValue value)
{
  FnlMemoryHeap heap = { intern (self, key) };
  FnlCaptureObject object;
  FnlCaptureObject budget;
  Stats stats;

  fnl_capture_open (&self->capture, key, value, &object);
  heap.side = read_side (&object);
  heap.budget = fnl_capture_get_uint (&object, "Size");
  stats = read_stats_of (self, &object);
  heap.allocated = stats.allocated;
  heap.used = stats.used;

  open_member (&object, "Budget", &budget);

  if (budget.whole.type != FNL_JSON_ABSENT)
    heap.budget = fnl_capture_get_uint (
        &budget, fnl_capture_has (&budget, "Budget") ? "Budget" : "BudgetBytes");

  for_each_type (
      self, key,
      fnl_capture_has (&object, "MemoryPools") ? fnl_capture_find (&object, "MemoryPools") : value,
      read_type);
  g_array_append_val (self->snapshot->heaps, heap);
}

/* Returns its index. @label is NULL for the default pool of @type. */
static guint
add_pool (Reader *self, guint type, const char *label)
{
  g_autofree char *name = label != NULL ? g_strdup_printf (_ ("%s (type %u)"), label, type)
                                        : g_strdup_printf (_ ("Default pool (type %u)"), type);
  Pool pool = { { intern (self, fnl_slice (name)) }, type };

  g_array_append_val (self->pools, pool);

  return self->pools->len - 1;
}

static guint
get_default_pool (Reader *self, guint type)
{
  if (self->types[type].default_pool == FNL_ID_NONE)
    self->types[type].default_pool = add_pool (self, type, NULL);

  return self->types[type].default_pool;
}

/* FALSE for a free range. */
static gboolean
read_kind (const FnlCaptureObject *item, FnlAllocationKind *kind)
{
  static const char *const types[] = { "UNKNOWN",      "FREE",          "BUFFER", "IMAGE_UNKNOWN",
                                       "IMAGE_LINEAR", "IMAGE_OPTIMAL", NULL };
  const char *type = types[fnl_capture_get_choice (item, "Type", types)];

  if (g_str_equal (type, "BUFFER"))
    *kind = FNL_ALLOCATION_BUFFER;
  else
    *kind = g_str_has_prefix (type, "IMAGE") ? FNL_ALLOCATION_IMAGE : FNL_ALLOCATION_UNKNOWN;

  return !g_str_equal (type, "FREE");
}

/* Returns the bytes in use. */
static guint64
read_allocations (Reader *self, guint index, FnlSlice key, FnlJsonValue list)
{
  Pool *pool = &g_array_index (self->pools, Pool, index);
  FnlJsonCursor cursor = fnl_json_enter (list);
  guint64 used_before = pool->pool.used;
  FnlJsonValue value;

  while (fnl_capture_expect (&self->capture, key, list, FNL_JSON_ARRAY)
         && fnl_json_next_item (&cursor, &value))
    {
      FnlMemoryAllocation allocation = { .name = "", .pool = index, .fragmentation = NAN };
      FnlCaptureObject item;
      const char *name_key;

      fnl_capture_open (&self->capture, key, value, &item);
      allocation.size = fnl_capture_get_uint (&item, "Size");

      if (!read_kind (&item, &allocation.kind))
        {
          pool->largest_gap = MAX (pool->largest_gap, allocation.size);
          continue;
        }

      allocation.flags = find_uint (&item, "Usage");
      name_key = fnl_capture_has (&item, "Name") ? "Name" : "UserData";

      if (fnl_capture_has (&item, name_key))
        allocation.name = intern (self, fnl_capture_get_text (&item, name_key));

      fnl_capture_add_size (&self->capture, &self->listed_bytes, allocation.size, value);
      pool->pool.used += allocation.size;
      g_array_append_val (self->snapshot->allocations, allocation);
    }

  return pool->pool.used - used_before;
}

static void
read_dedicated (Reader *self, guint index, FnlSlice key, FnlJsonValue list)
{
  guint64 size = read_allocations (self, index, key, list);
  FnlMemoryPool *pool = &g_array_index (self->pools, Pool, index).pool;

  fnl_capture_add_size (&self->capture, &self->block_bytes, size, list);
  pool->dedicated += size;
  pool->allocated += size;
}

static void
read_pool (Reader *self, guint index, const FnlCaptureObject *object)
{
  FnlJsonCursor cursor = fnl_json_enter (fnl_capture_get (object, "Blocks", FNL_JSON_OBJECT));
  FnlJsonValue id;
  FnlJsonValue value;

  while (fnl_json_next_member (&cursor, &id, &value))
    {
      FnlCaptureObject block;
      guint64 size;

      fnl_capture_open (&self->capture, id.text, value, &block);
      size = fnl_capture_get_uint (&block, "TotalBytes");
      fnl_capture_add_size (&self->capture, &self->block_bytes, size, value);
      g_array_index (self->pools, Pool, index).pool.allocated += size;
      read_allocations (self, index, fnl_slice ("Suballocations"),
                        fnl_capture_get (&block, "Suballocations", FNL_JSON_ARRAY));
    }

  if (fnl_capture_has (object, "DedicatedAllocations"))
    read_dedicated (self, index, fnl_slice ("DedicatedAllocations"),
                    fnl_capture_find (object, "DedicatedAllocations"));
}

static void
read_default_pool (Reader *self, guint type, FnlSlice key, FnlJsonValue value)
{
  FnlCaptureObject object;

  fnl_capture_open (&self->capture, key, value, &object);
  read_pool (self, get_default_pool (self, type), &object);
}

static void
read_default_dedicated (Reader *self, guint type, FnlSlice key, FnlJsonValue list)
{
  read_dedicated (self, get_default_pool (self, type), key, list);
}

/* Version 3 names a pool "0" or "0 - label"; version 2 has the label alone, and the number as @id.
 */
static void
read_custom_pool (Reader *self, guint type, FnlSlice id, const FnlCaptureObject *object)
{
  g_autofree char *name = g_strdup (
      intern (self, fnl_capture_has (object, "Name") ? fnl_capture_get_text (object, "Name") : id));
  const char *rest = name + strspn (name, "0123456789");
  g_autofree char *label =
      *rest == '\0' ? g_strdup_printf (_ ("Pool %s"), name)
                    : g_strdup (g_str_has_prefix (rest, " - ") ? rest + strlen (" - ") : name);

  read_pool (self, add_pool (self, type, label), object);
}

static void
read_custom_pools (Reader *self, guint type, FnlSlice key, FnlJsonValue list)
{
  FnlJsonCursor cursor = fnl_json_enter (list);
  FnlCaptureObject object;
  FnlJsonValue value;

  while (fnl_capture_expect (&self->capture, key, list, FNL_JSON_ARRAY)
         && fnl_json_next_item (&cursor, &value))
    {
      fnl_capture_open (&self->capture, key, value, &object);
      read_custom_pool (self, type, FNL_SLICE_EMPTY, &object);
    }
}

static void
read_old_custom_pool (Reader *self, FnlSlice id, FnlJsonValue value)
{
  static const char type_key[] = "MemoryTypeIndex";
  FnlCaptureObject object;
  guint64 type;

  fnl_capture_open (&self->capture, id, value, &object);
  type = fnl_capture_get_uint (&object, type_key);

  if (type < MAX_TYPES)
    read_custom_pool (self, type, id, &object);
  else
    fnl_capture_reject (&self->capture, fnl_slice (type_key), fnl_capture_find (&object, type_key),
                        _ ("memory types from 0 to 31"));
}

static void
for_each_member (Reader *self,
                 FnlSlice key,
                 FnlJsonValue object,
                 void (*func) (Reader *, FnlSlice, FnlJsonValue))
{
  FnlJsonCursor cursor = fnl_json_enter (object);
  FnlJsonValue name;
  FnlJsonValue value;

  while (fnl_capture_expect (&self->capture, key, object, FNL_JSON_OBJECT)
         && fnl_json_next_member (&cursor, &name, &value))
    func (self, name.text, value);
}

static FnlJsonAction
choose (gpointer data, guint depth, FnlSlice key, FnlJsonType type)
{
  return depth == 0 && type == FNL_JSON_OBJECT ? FNL_JSON_ENTER : FNL_JSON_TAKE;
}

static void
take (gpointer data, guint depth, FnlSlice key, FnlJsonValue value)
{
  Reader *self = data;
  FnlCaptureObject object;

  if (fnl_slice_is (key, "General"))
    {
      fnl_capture_open (&self->capture, key, value, &object);
      fnl_capture_set_detail (&self->capture, _ ("GPU"), fnl_capture_find (&object, "GPU"));
      fnl_capture_set_detail (&self->capture, _ ("API"), fnl_capture_find (&object, "API"));
      fnl_capture_set_detail (&self->capture, _ ("API version"),
                              fnl_capture_find (&object, "apiVersion"));
    }
  else if (fnl_slice_is (key, "Total"))
    {
      fnl_capture_open (&self->capture, key, value, &object);
      self->total = read_stats (self, &object);
      self->capture.has_content = TRUE;
    }
  else if (fnl_slice_has_prefix (key, "Heap "))
    read_heap (self, key, value);
  else if (fnl_slice_is (key, "MemoryInfo"))
    for_each_member (self, key, value, read_heap);
  else if (fnl_slice_is (key, "DefaultPools"))
    for_each_type (self, key, value, read_default_pool);
  else if (fnl_slice_is (key, "CustomPools"))
    for_each_type (self, key, value, read_custom_pools);
  else if (fnl_slice_is (key, "DedicatedAllocations"))
    for_each_type (self, key, value, read_default_dedicated);
  else if (fnl_slice_is (key, "Pools"))
    for_each_member (self, key, value, read_old_custom_pool);
}

static FnlSniffResult
sniff (const guint8 *data, gsize size)
{
  return fnl_capture_sniff (data, size, FNL_CAPTURE_VMA);
}

static gpointer
create (FnlBuilder *builder, const FnlReadOptions *options)
{
  static const FnlJsonHandler handler = { choose, take };
  Reader *self = g_new0 (Reader, 1);

  fnl_capture_init (&self->capture, builder, &handler);
  self->snapshot = fnl_memory_snapshot_new (FNL_TIME_NONE, FNL_MEMORY_FLAGS_VULKAN);
  self->pools = g_array_new (FALSE, FALSE, sizeof (Pool));

  for (guint type = 0; type < MAX_TYPES; type++)
    self->types[type] = (MemoryType){ FNL_ID_NONE, FNL_ID_NONE };

  return self;
}

static void
destroy (gpointer reader)
{
  Reader *self = reader;

  fnl_capture_clear (&self->capture);
  fnl_memory_snapshot_unref (self->snapshot);
  g_array_unref (self->pools);
  g_free (self);
}

/* A dump of totals has no pools, so each memory type in use stands for one. */
static void
add_pools_from_stats (Reader *self)
{
  for (guint type = 0; type < MAX_TYPES; type++)
    {
      const Stats *stats = &self->types[type].stats;
      Pool pool = { { .allocated = stats->allocated, .used = stats->used },
                    type,
                    stats->largest_gap };
      g_autofree char *name = g_strdup_printf (_ ("All pools (type %u)"), type);

      if (stats->allocated == 0)
        continue;

      pool.pool.name = intern (self, fnl_slice (name));
      g_array_append_val (self->pools, pool);
    }
}

static void
place_pool (Reader *self, const Pool *source)
{
  FnlMemoryPool pool = source->pool;
  guint64 free_bytes = pool.allocated - MIN (pool.used, pool.allocated);

  pool.heap = self->types[source->type].heap;
  pool.side = pool.heap != FNL_ID_NONE
                  ? g_array_index (self->snapshot->heaps, FnlMemoryHeap, pool.heap).side
                  : FNL_MEMORY_DEVICE;
  pool.fragmentation =
      free_bytes > source->largest_gap ? 1 - (double) source->largest_gap / (double) free_bytes : 0;
  g_array_append_val (self->snapshot->pools, pool);

  if (pool.heap == FNL_ID_NONE)
    fnl_builder_add_problem (
        self->capture.builder, "unknown-heap", FNL_PROBLEM_NOTE, 1, FNL_MOMENT_NONE,
        _ ("No heap lists the memory type %u; its pools are shown as device memory."),
        source->type);
}

static gboolean
finish (gpointer reader, GError **error)
{
  Reader *self = reader;
  FnlMemorySnapshot *snapshot = self->snapshot;

  if (!fnl_capture_finish (&self->capture, "Total", error))
    return FALSE;

  snapshot->n_unlisted =
      self->total.n_allocations - MIN (snapshot->allocations->len, self->total.n_allocations);
  snapshot->unlisted_bytes = self->total.used - MIN (self->listed_bytes, self->total.used);

  if (snapshot->n_unlisted > 0)
    fnl_builder_add_problem (
        self->capture.builder, "unlisted-allocations", FNL_PROBLEM_NOTE, snapshot->n_unlisted,
        FNL_MOMENT_NONE, "%s",
        _ ("The dump counts allocations that it does not list. To list them, pass VK_TRUE as “detailedMap” to vmaBuildStatsString()."));

  if (self->pools->len == 0)
    add_pools_from_stats (self);

  for (guint i = 0; i < self->pools->len; i++)
    place_pool (self, &g_array_index (self->pools, Pool, i));

  fnl_builder_add_memory_snapshot (self->capture.builder, snapshot);

  return TRUE;
}

const FnlFormat fnl_vma_format = {
  .id = "vma",
  .title = N_ ("Vulkan Memory Allocator dumps"),
  .sniff = sniff,
  .create = create,
  .feed = fnl_capture_feed,
  .finish = finish,
  .destroy = destroy,
};
