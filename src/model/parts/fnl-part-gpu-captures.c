/* A session's GPU data that is not on the timeline: memory snapshots, and flat lists of passes. */

#include "config.h"

#include "fnl-part.h"

void
fnl_builder_add_listed_pass (FnlBuilder *self, const FnlListedPass *pass)
{
  FnlListedPass *added = fnl_paged_array_append (&self->session->listed_passes);

  *added = *pass;
  added->name = fnl_builder_intern (self, pass->name, -1);
}

void
fnl_builder_add_gpu_memory (FnlBuilder *self, FnlGpuMemorySnapshot *snapshot)
{
  g_return_if_fail (snapshot != NULL);

  g_ptr_array_add (self->session->memory_snapshots, fnl_gpu_memory_snapshot_ref (snapshot));
}

static gpointer
ref_memory_snapshot (gconstpointer snapshot, gpointer data)
{
  return fnl_gpu_memory_snapshot_ref ((FnlGpuMemorySnapshot *) snapshot);
}

static void
copy (FnlSession *copy, const FnlSession *source)
{
  copy->memory_snapshots = g_ptr_array_copy (source->memory_snapshots, ref_memory_snapshot, NULL);
}

static void
clear (FnlSession *session)
{
  g_ptr_array_unref (session->memory_snapshots);
}

static void
add_size (const FnlSession *session, gsize *size)
{
  FNL_PTR_ARRAY_FOREACH (const FnlGpuMemorySnapshot, snapshot, session->memory_snapshots)
    *size += snapshot->allocations->len * sizeof (FnlGpuMemoryAllocation);
}

FNL_ASSERT_MEMBERS (FnlGpuMemorySnapshot,
                    time,
                    flag_set,
                    totals_are_sums,
                    heaps,
                    pools,
                    allocations,
                    names,
                    n_unlisted,
                    unlisted_bytes);

static void
archive_list (FnlArchive *archive, GArray *list, FnlRecordLayout layout)
{
  guint64 count = fnl_archive_count (archive, list->len);

  if (fnl_archive_is_restoring (archive))
    g_array_set_size (list, count);
  for (guint i = 0; i < count; i++)
    fnl_archive_record (archive, list->data + i * layout.size, layout);
}

static void
archive_memory_snapshot (FnlArchive *archive, FnlGpuMemorySnapshot *snapshot)
{
  fnl_archive_value (archive, &snapshot->time);
  fnl_archive_value (archive, &snapshot->flag_set);
  fnl_archive_value (archive, &snapshot->totals_are_sums);
  fnl_archive_value (archive, &snapshot->n_unlisted);
  fnl_archive_value (archive, &snapshot->unlisted_bytes);
  archive_list (
      archive, snapshot->heaps,
      (FnlRecordLayout) FNL_LAYOUT (FnlGpuMemoryHeap, name, side, budget, allocated, used));
  archive_list (archive, snapshot->pools,
                (FnlRecordLayout) FNL_LAYOUT (FnlGpuMemoryPool, name, side, heap, budget, allocated,
                                              used, dedicated, fragmentation));
  archive_list (archive, snapshot->allocations,
                (FnlRecordLayout) FNL_LAYOUT (FnlGpuMemoryAllocation, name, kind, pool, size, flags,
                                              fragmentation, usage));
}

static void
archive (FnlArchive *archive, FnlSession *session)
{
  guint64 count = fnl_archive_count (archive, session->memory_snapshots->len);

  for (guint i = 0; i < count; i++)
    {
      if (fnl_archive_is_restoring (archive))
        {
          FnlGpuMemorySnapshot *snapshot =
              fnl_gpu_memory_snapshot_new (FNL_TIME_NONE, FNL_GPU_MEMORY_FLAGS_VULKAN);

          fnl_interner_unref (snapshot->names);
          snapshot->names = fnl_interner_ref (session->names);
          g_ptr_array_add (session->memory_snapshots, snapshot);
        }
      archive_memory_snapshot (archive, g_ptr_array_index (session->memory_snapshots, i));
    }
}

/* Drops old memory snapshots, except the two newest: the user asked for them, and may want to
 * compare them. */
static void
drop (FnlBuilder *self, FnlTime time)
{
  GPtrArray *snapshots = self->session->memory_snapshots;

  while (snapshots->len > 2
         && ((FnlGpuMemorySnapshot *) g_ptr_array_index (snapshots, 0))->time < time)
    g_ptr_array_remove_index (snapshots, 0);
}

static const FnlPartArray arrays[] = {
  FNL_ARRAY (listed_passes, LIST, FnlListedPass, name, duration, has_statistics, statistics),
};

const FnlPart fnl_gpu_captures_part = {
  .arrays = arrays,
  .n_arrays = G_N_ELEMENTS (arrays),
  .copy = copy,
  .clear = clear,
  .add_size = add_size,
  .archive = archive,
  .drop = drop,
};
