/* Snapshots of GPU memory. One joins the session with its end, so never in part. */

#include "config.h"

#include <math.h>

#include "fnl-native-private.h"

static const char *
intern (FnlGpuMemorySnapshot *snapshot, const char *text)
{
  return fnl_interner_add (snapshot->names, text, strlen (text));
}

static FnlGpuMemorySide
get_side (guint64 flags)
{
  return (flags & FNL_TRACE_GPU_MEMORY_HOST) != 0 ? FNL_GPU_MEMORY_HOST : FNL_GPU_MEMORY_DEVICE;
}

static double
get_fragmentation (guint64 number)
{
  double value = fnl_wire_to_double (number);

  return value >= 0 && value <= 1 ? value : (double) NAN;
}

static void
add_pool (FnlGpuMemorySnapshot *snapshot, const FnlWireFields *record)
{
  const guint64 *n = record->numbers;
  guint64 heap = fnl_wire_to_optional (n[6], 0);
  FnlGpuMemoryPool pool = {
    .name = intern (snapshot, record->strings[0]),
    .side = get_side (n[0]),
    .budget = n[1],
    .allocated = n[2],
    .used = n[3],
    .dedicated = n[4],
    .fragmentation = get_fragmentation (n[5]),
    .heap = heap < snapshot->heaps->len ? heap : FNL_ID_NONE,
  };

  g_array_append_val (snapshot->pools, pool);
}

static void
add_allocation (FnlGpuMemorySnapshot *snapshot, const FnlWireFields *record)
{
  const guint64 *n = record->numbers;
  FnlGpuMemoryAllocation allocation = {
    .name = intern (snapshot, record->strings[0]),
    .usage = fnl_native_or_null (intern (snapshot, record->strings[1])),
    .kind = (n[0] & FNL_TRACE_GPU_MEMORY_IMAGE) != 0 ? FNL_GPU_ALLOCATION_IMAGE
                                                     : FNL_GPU_ALLOCATION_BUFFER,
    .pool = n[1],
    .size = n[2],
    .fragmentation = get_fragmentation (n[3]),
    .flags = n[4],
  };

  if ((n[0] & FNL_WIRE_MEMORY_UNKNOWN_KIND) != 0)
    allocation.kind = FNL_GPU_ALLOCATION_UNKNOWN;
  g_array_append_val (snapshot->allocations, allocation);
}

void
fnl_native_read_memory_event (FnlNativeReader *self, const FnlWireFields *record)
{
  FnlGpuMemorySnapshot **open = record->thread != 0
                                    ? &fnl_native_ensure_thread (self, record->thread)->memory
                                    : &self->memory;
  FnlGpuMemorySnapshot *snapshot = *open;
  const guint64 *n = record->numbers;

  if (record->type == FNL_WIRE_MEMORY_BEGIN)
    {
      g_clear_pointer (open, fnl_gpu_memory_snapshot_unref);
      *open = fnl_gpu_memory_snapshot_new (
          fnl_time_is_valid (record->time) ? record->time : FNL_TIME_NONE,
          n[0] != 0 ? FNL_GPU_MEMORY_FLAGS_O3DE : FNL_GPU_MEMORY_FLAGS_VULKAN);
      (*open)->totals_are_sums = n[1] != 0;
      (*open)->n_unlisted = n[2];
      (*open)->unlisted_bytes = n[3];
    }
  else if (snapshot == NULL) /* it began before the viewer attached, or in a gap */
    return;
  else if (record->type == FNL_WIRE_MEMORY_HEAP)
    g_array_append_vals (snapshot->heaps,
                         &(FnlGpuMemoryHeap){ intern (snapshot, record->strings[0]),
                                              get_side (n[0]), n[1], n[2], n[3] },
                         1);
  else if (record->type == FNL_WIRE_MEMORY_POOL)
    add_pool (snapshot, record);
  else if (record->type == FNL_WIRE_MEMORY_END)
    {
      fnl_builder_add_gpu_memory (self->builder, snapshot);
      g_clear_pointer (open, fnl_gpu_memory_snapshot_unref);
    }
  else if (n[1] < snapshot->pools->len)
    add_allocation (snapshot, record);
  else
    fnl_native_report_record (self, record);
}
