/* Reads the JSON of vmaBuildStatsString(), from versions 2 and 3 of the Vulkan Memory Allocator. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "fnl-vma-private.h"
#include "syntax/fnl-json-number.h"

const char *
fnl_vma_intern (FnlVma *self, FnlSlice text)
{
  return fnl_builder_intern_in (self->capture.builder, self->snapshot->names, text.data,
                                (gssize) text.length);
}

static FnlCaptureObject
open_member (const FnlCaptureObject *object, const char *key)
{
  return fnl_capture_open (object->capture, fnl_slice (key), fnl_capture_find (object, key));
}

void
fnl_vma_for_each_type (FnlVma *self, FnlSlice key, FnlJsonValue object, FnlVmaTypeFunc func)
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
             && type < FNL_VMA_MAX_TYPES)
      func (self, type, name.text, value);
    else
      fnl_capture_reject (&self->capture, key, name, _ ("memory types from 0 to 31"));
}

/* Reads the statistics of either version. @object may be absent: VMA 2 leaves them out for what is
 * unused. */
static FnlVmaStats
read_stats (FnlVma *self, const FnlCaptureObject *object)
{
  FnlCaptureObject gaps;
  FnlVmaStats stats = { 0 };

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

  /* VMA writes no largest gap when there is only one, so all free space is that gap. */
  if (stats.largest_gap == 0)
    stats.largest_gap = stats.allocated - MIN (stats.used, stats.allocated);

  return stats;
}

static FnlVmaStats
read_stats_of (FnlVma *self, const FnlCaptureObject *owner)
{
  FnlCaptureObject stats = open_member (owner, "Stats");

  return read_stats (self, &stats);
}

static void
read_type (FnlVma *self, guint type, FnlSlice key, FnlJsonValue value)
{
  FnlCaptureObject object = fnl_capture_open (&self->capture, key, value);

  self->types[type].heap = self->snapshot->heaps->len;
  self->types[type].stats = read_stats_of (self, &object);
}

static FnlGpuMemorySide
read_side (const FnlCaptureObject *heap)
{
  FnlJsonCursor cursor = fnl_json_enter (fnl_capture_get (heap, "Flags", FNL_JSON_ARRAY));
  FnlJsonValue flag;

  while (fnl_json_next_item (&cursor, &flag))
    if (fnl_slice_is (flag.text, "DEVICE_LOCAL"))
      return FNL_GPU_MEMORY_DEVICE;

  return FNL_GPU_MEMORY_HOST;
}

static void
read_heap (FnlVma *self, FnlSlice key, FnlJsonValue value)
{
  FnlGpuMemoryHeap heap = { fnl_vma_intern (self, key) };
  FnlCaptureObject object = fnl_capture_open (&self->capture, key, value);
  FnlCaptureObject budget = open_member (&object, "Budget");
  FnlVmaStats stats;

  heap.side = read_side (&object);
  heap.budget = fnl_capture_get_uint (&object, "Size");
  stats = read_stats_of (self, &object);
  heap.allocated = stats.allocated;
  heap.used = stats.used;

  if (budget.whole.type != FNL_JSON_ABSENT)
    heap.budget = fnl_capture_get_uint (
        &budget, fnl_capture_has (&budget, "Budget") ? "Budget" : "BudgetBytes");

  fnl_vma_for_each_type (
      self, key,
      fnl_capture_has (&object, "MemoryPools") ? fnl_capture_find (&object, "MemoryPools") : value,
      read_type);
  g_array_append_val (self->snapshot->heaps, heap);
}

void
fnl_vma_for_each_member (FnlVma *self,
                         FnlSlice key,
                         FnlJsonValue object,
                         void (*func) (FnlVma *, FnlSlice, FnlJsonValue))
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
  FnlVma *self = data;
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
  else if (fnl_slice_is (key, "MemoryInfo"))
    fnl_vma_for_each_member (self, key, value, read_heap);
  else
    fnl_vma_read_pools (self, key, value);
}

static FnlSniffResult
sniff (const guint8 *data, gsize size)
{
  /* A tool may have sorted the keys, so any of them can come first. */
  static const char *const keys[] = { "General",
                                      "Total",
                                      "MemoryInfo",
                                      "Heap 0",
                                      "DefaultPools",
                                      "CustomPools",
                                      "DedicatedAllocations",
                                      "Pools",
                                      NULL };

  return fnl_capture_sniff (data, size, keys, 1U << FNL_JSON_OBJECT);
}

static gpointer
create (FnlBuilder *builder, const FnlReadOptions *options)
{
  static const FnlJsonHandler handler = { choose, take };
  FnlVma *self = g_new0 (FnlVma, 1);

  fnl_capture_init (&self->capture, builder, &handler);
  self->snapshot = fnl_gpu_memory_snapshot_new (FNL_TIME_NONE, FNL_GPU_MEMORY_FLAGS_VULKAN);
  self->pools = g_array_new (FALSE, FALSE, sizeof (FnlVmaPool));

  for (guint type = 0; type < FNL_VMA_MAX_TYPES; type++)
    self->types[type] = (FnlVmaType){ FNL_ID_NONE, FNL_ID_NONE };

  return self;
}

static void
destroy (gpointer reader)
{
  FnlVma *self = reader;

  fnl_capture_clear (&self->capture);
  fnl_gpu_memory_snapshot_unref (self->snapshot);
  g_array_unref (self->pools);
  g_free (self);
}

static gboolean
finish (gpointer reader, GError **error)
{
  FnlVma *self = reader;
  FnlGpuMemorySnapshot *snapshot = self->snapshot;

  if (!fnl_capture_finish (&self->capture, "Total", error))
    return FALSE;

  snapshot->n_unlisted =
      self->total.n_allocations - MIN (snapshot->allocations->len, self->total.n_allocations);
  snapshot->unlisted_bytes = self->total.used - MIN (self->listed_bytes, self->total.used);

  if (snapshot->n_unlisted > 0)
    fnl_builder_add_problem (
        self->capture.builder, "unlisted-allocations", FNL_PROBLEM_NOTE, snapshot->n_unlisted,
        FNL_MOMENT_NONE,
        N_ ("The dump counts allocations that it does not list. To list them, pass VK_TRUE as “detailedMap” to vmaBuildStatsString()."));

  fnl_vma_place_pools (self);
  fnl_builder_add_gpu_memory (self->capture.builder, snapshot);

  return TRUE;
}

const FnlFormat fnl_vma_format = {
  .id = "vma",
  .title = N_ ("Vulkan Memory Allocator dumps"),
  .suffixes = { "json" },
  .sniff = sniff,
  .create = create,
  .feed = fnl_capture_feed,
  .finish = finish,
  .destroy = destroy,
};
