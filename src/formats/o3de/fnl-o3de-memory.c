/* Reads O3DE's GPU memory JSON, with the extra keys that fnl_gpu_memory_snapshot_save() writes. */

#include "config.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "syntax/fnl-json-capture.h"
#include "syntax/fnl-json-number.h"

#define KNOWN_VERSION 1

typedef struct
{
  FnlCapture capture;
  FnlGpuMemorySnapshot *snapshot;
  FnlGpuMemoryHeap sums[2]; /* the totals of the pools, by FnlGpuMemorySide */
  gboolean has_extras;
  guint64 allocated;
  guint64 used;
  guint64 allocation_bytes;
} MemoryReader;

/* In the order of FnlGpuMemorySide. */
static const char *const side_names[] = { "Host", "Device", NULL };

static const char *
get_name (MemoryReader *self, const FnlCaptureObject *object, const char *key)
{
  FnlSlice text = fnl_capture_get_text (object, key);

  return fnl_builder_intern_in (self->capture.builder, self->snapshot->names, text.data,
                                (gssize) text.length);
}

static gboolean
is_set (const FnlCaptureObject *object, const char *key)
{
  return fnl_capture_has (object, key)
         && fnl_slice_is (fnl_capture_get (object, key, FNL_JSON_BOOLEAN).text, "true");
}

/* Reads a fragmentation from 0 to 1. Null and NaN give NAN and are no error, since O3DE divides 0
 * by 0 for an empty pool. */
static double
get_fragmentation (const FnlCaptureObject *object, const char *key)
{
  FnlJsonValue value = fnl_capture_get (object, key, FNL_JSON_ABSENT);
  double share;

  if (!fnl_json_parse_double (value.text, &share))
    share = NAN;

  if (isnan (share) ? value.type != FNL_JSON_NULL && value.type != FNL_JSON_NUMBER
                    : share < 0 || share > 1)
    fnl_capture_reject (object->capture, fnl_slice (key), value, _ ("a number from 0 to 1"));

  return share;
}

static void
read_allocation (MemoryReader *self, const FnlCaptureObject *item, FnlAllocationKind kind)
{
  FnlGpuMemoryAllocation allocation = { .kind = kind,
                                        .pool = self->snapshot->pools->len,
                                        .fragmentation = NAN };

  allocation.name =
      get_name (self, item, kind == FNL_GPU_ALLOCATION_IMAGE ? "ImageName" : "BufferName");
  allocation.size = fnl_capture_get_uint (item, "SizeInBytes");
  allocation.flags = fnl_capture_get_uint (item, "BindFlags");

  if (fnl_capture_has (item, "FencelineVulkanUsage"))
    {
      allocation.flags = fnl_capture_get_uint (item, "FencelineVulkanUsage");
      self->snapshot->flag_set = FNL_GPU_MEMORY_FLAGS_VULKAN;
    }

  if (fnl_capture_has (item, "FencelineFragmentation"))
    allocation.fragmentation = get_fragmentation (item, "FencelineFragmentation");

  if (is_set (item, "FencelineUnknownKind"))
    allocation.kind = FNL_GPU_ALLOCATION_UNKNOWN;

  fnl_capture_add_size (&self->capture, &self->allocation_bytes, allocation.size, item->whole);
  g_array_append_val (self->snapshot->allocations, allocation);
}

static void
read_list (MemoryReader *self,
           const FnlCaptureObject *pool,
           const char *key,
           const char *count_key,
           FnlAllocationKind kind)
{
  guint64 count = 0;

  FNL_JSON_FOR_ITEMS (entry, fnl_capture_get (pool, key, FNL_JSON_ARRAY))
    {
      FnlCaptureObject item = fnl_capture_open (&self->capture, fnl_slice (key), entry.value);

      read_allocation (self, &item, kind);
      count++;
    }

  if (fnl_capture_has (pool, count_key) && fnl_capture_get_uint (pool, count_key) != count
      && self->capture.error == NULL)
    fnl_builder_add_problem (
        self->capture.builder, "count-mismatch", FNL_PROBLEM_LOSS, 1, FNL_MOMENT_NONE,
        N_ ("The “%s” of a pool is not the length of its “%s”."), count_key, key);
}

/* Reads the name, side and sizes of a pool, or of a heap in a file that Fenceline saved. */
static FnlGpuMemoryHeap
read_usage (MemoryReader *self, const FnlCaptureObject *object, const char *name_key)
{
  FnlGpuMemoryHeap usage;

  usage.name = get_name (self, object, name_key);
  usage.side = fnl_capture_get_choice (object, "MemoryType", side_names);
  usage.budget = fnl_capture_get_uint (object, "BudgetInBytes");
  usage.allocated = fnl_capture_get_uint (object, "TotalResidentInBytes");
  usage.used = fnl_capture_get_uint (object, "UsedResidentInBytes");

  return usage;
}

static void
read_pool (MemoryReader *self, const FnlCaptureObject *object)
{
  FnlGpuMemoryHeap usage = read_usage (self, object, "PoolName");
  FnlGpuMemoryPool pool = { usage.name,   usage.side,      FNL_ID_NONE,
                            usage.budget, usage.allocated, usage.used };
  FnlGpuMemoryHeap *sum = &self->sums[usage.side];

  pool.fragmentation = get_fragmentation (object, "Fragmentation");
  pool.dedicated = fnl_capture_get_uint (object, "UniqueAllocationsInBytes");

  if (is_set (object, "FencelineUnknownFragmentation"))
    pool.fragmentation = NAN;

  if (fnl_capture_has (object, "FencelineHeap"))
    pool.heap = fnl_capture_get_uint32 (object, "FencelineHeap");

  read_list (self, object, "BuffersList", "BufferCount", FNL_GPU_ALLOCATION_BUFFER);
  read_list (self, object, "ImagesList", "ImageCount", FNL_GPU_ALLOCATION_IMAGE);
  g_array_append_val (self->snapshot->pools, pool);

  fnl_capture_add_size (&self->capture, &self->allocated, pool.allocated, object->whole);
  fnl_capture_add_size (&self->capture, &self->used, pool.used, object->whole);
  *sum = (FnlGpuMemoryHeap){ side_names[usage.side], usage.side, 0, sum->allocated + pool.allocated,
                             sum->used + pool.used };
}

static void
read_extras (MemoryReader *self, const FnlCaptureObject *extras)
{
  static const char *const flag_sets[] = {
    [FNL_GPU_MEMORY_FLAGS_VULKAN] = "Vulkan", [FNL_GPU_MEMORY_FLAGS_O3DE] = "O3DE", NULL
  };
  FnlJsonValue heaps = fnl_capture_get (extras, "Heaps", FNL_JSON_ARRAY);
  FnlGpuMemorySnapshot *snapshot = self->snapshot;

  self->has_extras = TRUE;
  snapshot->flag_set = fnl_capture_get_choice (extras, "Flags", flag_sets);
  snapshot->totals_are_sums = is_set (extras, "TotalsAreSums");
  snapshot->n_unlisted = fnl_capture_get_uint32 (extras, "UnlistedCount");
  snapshot->unlisted_bytes = fnl_capture_get_uint (extras, "UnlistedBytes");
  fnl_capture_add_size (&self->capture, &self->allocation_bytes, snapshot->unlisted_bytes,
                        extras->whole);

  if (fnl_capture_has (extras, "TimeInNanoseconds")
      && fnl_time_is_valid (fnl_capture_get_int (extras, "TimeInNanoseconds")))
    snapshot->time = fnl_capture_get_int (extras, "TimeInNanoseconds");

  FNL_JSON_FOR_ITEMS (entry, heaps)
    {
      FnlCaptureObject object = fnl_capture_open (&self->capture, fnl_slice ("Heaps"), entry.value);
      FnlGpuMemoryHeap heap = read_usage (self, &object, "Name");

      g_array_append_val (snapshot->heaps, heap);
    }
}

static FnlJsonAction
choose (gpointer data, guint depth, FnlSlice key, FnlJsonType type)
{
  if ((depth == 0 && type == FNL_JSON_OBJECT)
      || (type == FNL_JSON_ARRAY && fnl_slice_is (key, "Pools")))
    return FNL_JSON_ENTER;

  return FNL_JSON_TAKE;
}

static void
take (gpointer data, guint depth, FnlSlice key, FnlJsonValue value)
{
  MemoryReader *self = data;
  FnlCapture *capture = &self->capture;
  FnlCaptureObject object;

  if (depth == 2)
    {
      object = fnl_capture_open (capture, fnl_slice ("Pools"), value);
      read_pool (self, &object);
      capture->has_content = TRUE;
    }
  else if (fnl_slice_is (key, "Pools"))
    fnl_capture_expect (capture, key, value, FNL_JSON_ARRAY);
  else if (fnl_slice_is (key, "Fenceline"))
    {
      object = fnl_capture_open (capture, key, value);
      read_extras (self, &object);
    }
  else if (fnl_slice_is (key, "MemoryDataVersionMajor"))
    {
      capture->has_content = TRUE;

      if (fnl_capture_to_uint (capture, key, value) != KNOWN_VERSION)
        fnl_capture_reject (capture, key, value, _ ("1, the only version that is known"));
    }
}

static void
init (gpointer reader, const FnlReadOptions *options)
{
  ((MemoryReader *) reader)->snapshot =
      fnl_gpu_memory_snapshot_new (FNL_TIME_NONE, FNL_GPU_MEMORY_FLAGS_O3DE);
}

static void
clear (gpointer reader)
{
  fnl_gpu_memory_snapshot_unref (((MemoryReader *) reader)->snapshot);
}

/* Assigns each pool to a heap. A file that Fenceline saved lists its heaps. O3DE's own files do
 * not, so one heap is made for the host and one for the device, each the sum of its pools. */
static void
place_pools (MemoryReader *self)
{
  GArray *heaps = self->snapshot->heaps;
  guint32 heap_of_side[G_N_ELEMENTS (self->sums)] = { 0 };

  for (guint side = 0; side < G_N_ELEMENTS (self->sums) && !self->has_extras; side++)
    {
      heap_of_side[side] = heaps->len;

      if (self->sums[side].name != NULL)
        g_array_append_val (heaps, self->sums[side]);
    }

  FNL_ARRAY_FOREACH (FnlGpuMemoryPool, pool, self->snapshot->pools)
    if (!self->has_extras)
      pool->heap = heap_of_side[pool->side];
    else if (pool->heap >= heaps->len)
      pool->heap = FNL_ID_NONE;
}

static gboolean
finish (gpointer reader, GError **error)
{
  MemoryReader *self = reader;

  place_pools (self);
  fnl_builder_add_gpu_memory (self->capture.builder, self->snapshot);

  return TRUE;
}

/* Sniffing accepts a "Pools" key of any JSON type but object, which would mean a dump of VMA 2. */
static const FnlCaptureDialect dialect = {
  { "Pools" }, ~(1U << FNL_JSON_OBJECT), sizeof (MemoryReader), { choose, take }, init, finish,
  clear
};

FNL_DEFINE_DIALECT (fnl_o3de_memory_format,
                    fnl_capture,
                    dialect,
                    "o3de-gpu-memory-json",
                    "json",
                    N_ ("O3DE GPU memory JSON"));
