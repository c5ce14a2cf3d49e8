#include "config.h"

#include "fnl-gpu-memory.h"

#include "fnl-race-notes.h"

FnlGpuMemorySnapshot *
fnl_gpu_memory_snapshot_new (FnlTime time, FnlGpuMemoryFlagSet flag_set)
{
  FnlGpuMemorySnapshot *self = g_atomic_rc_box_new0 (FnlGpuMemorySnapshot);

  self->time = time;
  self->flag_set = flag_set;
  self->heaps = g_array_new (FALSE, TRUE, sizeof (FnlGpuMemoryHeap));
  self->pools = g_array_new (FALSE, TRUE, sizeof (FnlGpuMemoryPool));
  self->allocations = g_array_new (FALSE, TRUE, sizeof (FnlGpuMemoryAllocation));
  self->names = fnl_interner_new ();

  return self;
}

FnlGpuMemorySnapshot *
fnl_gpu_memory_snapshot_ref (FnlGpuMemorySnapshot *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
snapshot_clear (gpointer data)
{
  FnlGpuMemorySnapshot *self = data;

  fnl_note_last_unref (self);
  g_array_unref (self->heaps);
  g_array_unref (self->pools);
  g_array_unref (self->allocations);
  fnl_interner_unref (self->names);
}

void
fnl_gpu_memory_snapshot_unref (FnlGpuMemorySnapshot *self)
{
  fnl_note_unref (self);
  g_atomic_rc_box_release_full (self, snapshot_clear);
}
