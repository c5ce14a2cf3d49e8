#include "config.h"

#include "fnl-gpu-memory.h"

#include "fnl-race-notes.h"

FnlMemorySnapshot *
fnl_memory_snapshot_new (FnlTime time, FnlMemoryFlagSet flag_set)
{
  FnlMemorySnapshot *self = g_atomic_rc_box_new0 (FnlMemorySnapshot);

  self->time = time;
  self->flag_set = flag_set;
  self->heaps = g_array_new (FALSE, TRUE, sizeof (FnlMemoryHeap));
  self->pools = g_array_new (FALSE, TRUE, sizeof (FnlMemoryPool));
  self->allocations = g_array_new (FALSE, TRUE, sizeof (FnlMemoryAllocation));
  self->names = fnl_interner_new ();

  return self;
}

FnlMemorySnapshot *
fnl_memory_snapshot_ref (FnlMemorySnapshot *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
snapshot_clear (gpointer data)
{
  FnlMemorySnapshot *self = data;

  fnl_note_last_unref (self);
  g_array_unref (self->heaps);
  g_array_unref (self->pools);
  g_array_unref (self->allocations);
  fnl_interner_unref (self->names);
}

void
fnl_memory_snapshot_unref (FnlMemorySnapshot *self)
{
  fnl_note_unref (self);
  g_atomic_rc_box_release_full (self, snapshot_clear);
}
