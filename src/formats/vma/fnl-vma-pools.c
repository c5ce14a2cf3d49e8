/* The pools of a VMA dump, and the allocations in them. */

#include "config.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "fnl-vma-private.h"

/* Adds a pool and returns its index. @label is NULL for the default pool of the memory @type. */
static guint
add_pool (FnlVma *self, guint type, const char *label)
{
  g_autofree char *name =
      label != NULL ? g_strdup_printf ("%s (type %u)", label, type)
                    : g_strdup_printf (NC_ ("placeholder", "Default pool (type %u)"), type);
  FnlVmaPool pool = { { fnl_vma_intern (self, fnl_slice (name)) }, type };

  g_array_append_val (self->pools, pool);

  return self->pools->len - 1;
}

static guint
get_default_pool (FnlVma *self, guint type)
{
  if (self->types[type].default_pool == FNL_ID_NONE)
    self->types[type].default_pool = add_pool (self, type, NULL);

  return self->types[type].default_pool;
}

/* Reads what @item is bound to. Returns FALSE for a free range. */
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
read_allocations (FnlVma *self, guint index, FnlSlice key, FnlJsonValue list)
{
  FnlVmaPool *pool = &g_array_index (self->pools, FnlVmaPool, index);
  FnlJsonCursor cursor = fnl_json_enter (list);
  guint64 used_before = pool->pool.used;
  FnlJsonValue value;

  while (fnl_capture_expect (&self->capture, key, list, FNL_JSON_ARRAY)
         && fnl_json_next_item (&cursor, &value))
    {
      FnlGpuMemoryAllocation allocation = { .name = "", .pool = index, .fragmentation = NAN };
      FnlCaptureObject item;
      const char *name_key;

      item = fnl_capture_open (&self->capture, key, value);
      allocation.size = fnl_capture_get_uint (&item, "Size");

      if (!read_kind (&item, &allocation.kind))
        {
          pool->largest_gap = MAX (pool->largest_gap, allocation.size);
          continue;
        }

      allocation.flags = fnl_capture_find_uint (&item, "Usage");
      name_key = fnl_capture_has (&item, "Name") ? "Name" : "UserData";

      if (fnl_capture_has (&item, name_key))
        allocation.name = fnl_vma_intern (self, fnl_capture_get_text (&item, name_key));

      fnl_capture_add_size (&self->capture, &self->listed_bytes, allocation.size, value);
      pool->pool.used += allocation.size;
      g_array_append_val (self->snapshot->allocations, allocation);
    }

  return pool->pool.used - used_before;
}

static void
read_dedicated (FnlVma *self, guint index, FnlSlice key, FnlJsonValue list)
{
  guint64 size = read_allocations (self, index, key, list);
  FnlGpuMemoryPool *pool = &g_array_index (self->pools, FnlVmaPool, index).pool;

  fnl_capture_add_size (&self->capture, &self->block_bytes, size, list);
  pool->dedicated += size;
  pool->allocated += size;
}

static void
read_pool (FnlVma *self, guint index, const FnlCaptureObject *object)
{
  FnlJsonCursor cursor = fnl_json_enter (fnl_capture_get (object, "Blocks", FNL_JSON_OBJECT));
  FnlJsonValue id;
  FnlJsonValue value;

  while (fnl_json_next_member (&cursor, &id, &value))
    {
      FnlCaptureObject block = fnl_capture_open (&self->capture, id.text, value);
      guint64 size = fnl_capture_get_uint (&block, "TotalBytes");

      fnl_capture_add_size (&self->capture, &self->block_bytes, size, value);
      g_array_index (self->pools, FnlVmaPool, index).pool.allocated += size;
      read_allocations (self, index, fnl_slice ("Suballocations"),
                        fnl_capture_get (&block, "Suballocations", FNL_JSON_ARRAY));
    }

  if (fnl_capture_has (object, "DedicatedAllocations"))
    read_dedicated (self, index, fnl_slice ("DedicatedAllocations"),
                    fnl_capture_find (object, "DedicatedAllocations"));
}

static void
read_default_pool (FnlVma *self, guint type, FnlSlice key, FnlJsonValue value)
{
  FnlCaptureObject object = fnl_capture_open (&self->capture, key, value);

  read_pool (self, get_default_pool (self, type), &object);
}

static void
read_default_dedicated (FnlVma *self, guint type, FnlSlice key, FnlJsonValue list)
{
  read_dedicated (self, get_default_pool (self, type), key, list);
}

/* VMA 3 names a pool "0" or "0 - label". VMA 2 has the label alone as its name, and the number as
 * @id. */
static void
read_custom_pool (FnlVma *self, guint type, FnlSlice id, const FnlCaptureObject *object)
{
  g_autofree char *name = g_strdup (fnl_vma_intern (
      self, fnl_capture_has (object, "Name") ? fnl_capture_get_text (object, "Name") : id));
  const char *rest = name + strspn (name, "0123456789");
  g_autofree char *label =
      *rest == '\0' ? g_strdup_printf (NC_ ("placeholder", "Pool %s"), name)
                    : g_strdup (g_str_has_prefix (rest, " - ") ? rest + strlen (" - ") : name);

  read_pool (self, add_pool (self, type, label), object);
}

static void
read_custom_pools (FnlVma *self, guint type, FnlSlice key, FnlJsonValue list)
{
  FnlJsonCursor cursor = fnl_json_enter (list);
  FnlJsonValue value;

  while (fnl_capture_expect (&self->capture, key, list, FNL_JSON_ARRAY)
         && fnl_json_next_item (&cursor, &value))
    {
      FnlCaptureObject object = fnl_capture_open (&self->capture, key, value);

      read_custom_pool (self, type, FNL_SLICE_EMPTY, &object);
    }
}

static void
read_old_custom_pool (FnlVma *self, FnlSlice id, FnlJsonValue value)
{
  static const char type_key[] = "MemoryTypeIndex";
  FnlCaptureObject object = fnl_capture_open (&self->capture, id, value);
  guint64 type = fnl_capture_get_uint (&object, type_key);

  if (type < FNL_VMA_MAX_TYPES)
    read_custom_pool (self, type, id, &object);
  else
    fnl_capture_reject (&self->capture, fnl_slice (type_key), fnl_capture_find (&object, type_key),
                        _ ("memory types from 0 to 31"));
}

void
fnl_vma_read_pools (FnlVma *self, FnlSlice key, FnlJsonValue value)
{
  if (fnl_slice_is (key, "DefaultPools"))
    fnl_vma_for_each_type (self, key, value, read_default_pool);
  else if (fnl_slice_is (key, "CustomPools"))
    fnl_vma_for_each_type (self, key, value, read_custom_pools);
  else if (fnl_slice_is (key, "DedicatedAllocations"))
    fnl_vma_for_each_type (self, key, value, read_default_dedicated);
  else if (fnl_slice_is (key, "Pools"))
    fnl_vma_for_each_member (self, key, value, read_old_custom_pool);
}

/* A dump without the detailed map lists no pools, so each memory type in use becomes one. */
static void
add_pools_from_stats (FnlVma *self)
{
  for (guint type = 0; type < FNL_VMA_MAX_TYPES; type++)
    {
      const FnlVmaStats *stats = &self->types[type].stats;
      FnlVmaPool pool = { { .allocated = stats->allocated, .used = stats->used },
                          type,
                          stats->largest_gap };
      g_autofree char *name = g_strdup_printf (NC_ ("placeholder", "All pools (type %u)"), type);

      if (stats->allocated == 0)
        continue;

      pool.pool.name = fnl_vma_intern (self, fnl_slice (name));
      g_array_append_val (self->pools, pool);
    }
}

static void
place_pool (FnlVma *self, const FnlVmaPool *source)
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

void
fnl_vma_place_pools (FnlVma *self)
{
  if (self->pools->len == 0)
    add_pools_from_stats (self);

  for (guint i = 0; i < self->pools->len; i++)
    place_pool (self, &g_array_index (self->pools, FnlVmaPool, i));
}
