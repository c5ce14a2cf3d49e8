/* Reads snapshots of GPU memory. A snapshot is added to the session only at its end record, so it
 * is never partial. */

#include "config.h"

#include <math.h>

#include "fnl-native-private.h"

static const char *
intern (FnlNativeReader *self, FnlGpuMemorySnapshot *snapshot, const char *text)
{
  return fnl_builder_intern_in (self->builder, snapshot->names, text, -1);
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
add_pool (FnlNativeReader *self, FnlGpuMemorySnapshot *snapshot, const FnlWireFields *record)
{
  guint64 heap = fnl_wire_to_optional (record->memory_pool.heap, 0);
  FnlGpuMemoryPool pool = {
    .name = intern (self, snapshot, record->name),
    .side = get_side (record->memory_pool.flags),
    .budget = record->memory_pool.budget,
    .allocated = record->memory_pool.allocated,
    .used = record->memory_pool.used,
    .dedicated = record->memory_pool.dedicated,
    .fragmentation = get_fragmentation (record->memory_pool.fragmentation),
    .heap = heap < snapshot->heaps->len ? heap : FNL_ID_NONE,
  };

  g_array_append_val (snapshot->pools, pool);
}

static void
add_allocation (FnlNativeReader *self, FnlGpuMemorySnapshot *snapshot, const FnlWireFields *record)
{
  FnlGpuMemoryAllocation allocation = {
    .name = intern (self, snapshot, record->name),
    .usage = fnl_native_or_null (intern (self, snapshot, record->allocation_text.usage)),
    .kind = (record->memory_allocation.flags & FNL_TRACE_GPU_MEMORY_IMAGE) != 0
                ? FNL_GPU_ALLOCATION_IMAGE
                : FNL_GPU_ALLOCATION_BUFFER,
    .pool = record->memory_allocation.pool,
    .size = record->memory_allocation.size,
    .fragmentation = get_fragmentation (record->memory_allocation.fragmentation),
    .flags = record->memory_allocation.usage_flags,
  };

  if ((record->memory_allocation.flags & FNL_WIRE_MEMORY_UNKNOWN_KIND) != 0)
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

  if (record->type == FNL_WIRE_MEMORY_BEGIN)
    {
      g_clear_pointer (open, fnl_gpu_memory_snapshot_unref);
      *open = fnl_gpu_memory_snapshot_new (
          fnl_time_is_valid (record->time) ? record->time : FNL_TIME_NONE,
          record->memory_begin.has_o3de_flags != 0 ? FNL_GPU_MEMORY_FLAGS_O3DE
                                                   : FNL_GPU_MEMORY_FLAGS_VULKAN);
      (*open)->totals_are_sums = record->memory_begin.totals_are_sums != 0;
      (*open)->n_unlisted = record->memory_begin.n_unlisted;
      (*open)->unlisted_bytes = record->memory_begin.unlisted_bytes;
    }
  else if (snapshot == NULL) /* the snapshot's begin was lost, or predates the viewer */
    return;
  else if (record->type == FNL_WIRE_MEMORY_HEAP)
    g_array_append_vals (
        snapshot->heaps,
        &(FnlGpuMemoryHeap){ intern (self, snapshot, record->name),
                             get_side (record->memory_heap.flags), record->memory_heap.budget,
                             record->memory_heap.allocated, record->memory_heap.used },
        1);
  else if (record->type == FNL_WIRE_MEMORY_POOL)
    add_pool (self, snapshot, record);
  else if (record->type == FNL_WIRE_MEMORY_END)
    {
      fnl_builder_add_gpu_memory (self->builder, snapshot);
      g_clear_pointer (open, fnl_gpu_memory_snapshot_unref);
    }
  else if (record->memory_allocation.pool < snapshot->pools->len)
    add_allocation (self, snapshot, record);
  else
    fnl_native_report_record (self, record);
}
