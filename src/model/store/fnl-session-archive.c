#include "config.h"

#include "fnl-session-archive.h"

#include "fnl-session-private.h"
#include "fnl-track-private.h"

/* When one of these fails, the struct has a new member. Add it to the walk below, or for a text in
 * a record to that record's layout, here or in fnl_session_arrays. Then correct the size. */
#if GLIB_SIZEOF_VOID_P == 8
#define ASSERT_ARCHIVED(Type, size)                                                                \
  _Static_assert(sizeof (Type) == (size), "a new member of " #Type " must be archived")
ASSERT_ARCHIVED (FnlSession, 1080);
ASSERT_ARCHIVED (FnlTrack, 432);
ASSERT_ARCHIVED (FnlTrackInfo, 40);
ASSERT_ARCHIVED (FnlLane, 16);
ASSERT_ARCHIVED (FnlRow, 72);
ASSERT_ARCHIVED (FnlRowTier, 112);
ASSERT_ARCHIVED (FnlCounter, 344);
ASSERT_ARCHIVED (FnlFence, 128);
ASSERT_ARCHIVED (FnlFenceMarker, 48);
ASSERT_ARCHIVED (FnlGpuWork, 40);
ASSERT_ARCHIVED (FnlGpuMemorySnapshot, 64);
ASSERT_ARCHIVED (FnlGpuMemoryHeap, 40);
ASSERT_ARCHIVED (FnlGpuMemoryPool, 56);
ASSERT_ARCHIVED (FnlGpuMemoryAllocation, 48);
ASSERT_ARCHIVED (FnlTimer, 40);
ASSERT_ARCHIVED (FnlFrame, 32);
ASSERT_ARCHIVED (FnlMarker, 24);
ASSERT_ARCHIVED (FnlLogLine, 48);
ASSERT_ARCHIVED (FnlGap, 24);
ASSERT_ARCHIVED (FnlKeyValue, 16);
ASSERT_ARCHIVED (FnlProblem, 56);
ASSERT_ARCHIVED (FnlListedPass, 80);
ASSERT_ARCHIVED (FnlFlow, 56);
ASSERT_ARCHIVED (FnlTask, 120);
ASSERT_ARCHIVED (FnlTaskLink, 48);
ASSERT_ARCHIVED (FnlTaskRun, 24);
ASSERT_ARCHIVED (FnlTaskWait, 32);
ASSERT_ARCHIVED (FnlStatCategory, 16);
ASSERT_ARCHIVED (FnlStatDefinition, 24);
ASSERT_ARCHIVED (FnlStatMarker, 32);
ASSERT_ARCHIVED (FnlStatEvent, 24);
ASSERT_ARCHIVED (FnlStatCapture, 40);
ASSERT_ARCHIVED (FnlSwapChain, 24);
#endif

#define PLAIN(Type) ((FnlRecordLayout){ sizeof (Type) })
#define NAMED(Type, other_texts)                                                                   \
  ((FnlRecordLayout){ sizeof (Type), FNL_RECORD_TEXT (Type, name) | (other_texts) })

/* The length of a C array, which is made, zeroed, when it is being restored. Saving writes nothing
 * to the session, as others may be reading it. */
#define ARCHIVE_LENGTH(archive, elements, length)                                                  \
  G_STMT_START                                                                                     \
  {                                                                                                \
    fnl_archive_value (archive, &(length));                                                        \
    if (fnl_archive_is_restoring (archive))                                                        \
      (elements) = g_new0 (__typeof__ (*(elements)), length);                                      \
  }                                                                                                \
  G_STMT_END

static void
archive_lane (FnlArchive *archive, FnlLane *lane)
{
  ARCHIVE_LENGTH (archive, lane->rows, lane->n_rows);
  for (guint depth = 0; depth < lane->n_rows; depth++)
    fnl_archive_row (archive, &lane->rows[depth]);
}

static void
archive_track (FnlArchive *archive, FnlTrack *track)
{
  fnl_archive_value (archive, &track->id);
  fnl_archive_value (archive, &track->kind);
  fnl_archive_record (archive, &track->info,
                      NAMED (FnlTrackInfo, FNL_RECORD_TEXT (FnlTrackInfo, group)));
  fnl_archive_value (archive, &track->n_spans);
  fnl_archive_value (archive, &track->n_open_spans);

  ARCHIVE_LENGTH (archive, track->lanes, track->n_lanes);
  for (guint lane = 0; lane < track->n_lanes; lane++)
    archive_lane (archive, &track->lanes[lane]);
  for (guint line = 0; line < FNL_N_LINES; line++)
    fnl_archive_row (archive, &track->lines[line]);

  fnl_archive_array (archive, &track->instants, PLAIN (FnlMarker));
  fnl_archive_array (archive, &track->work, PLAIN (FnlGpuWork));
  fnl_archive_array (archive, &track->stalls, PLAIN (FnlRange));
  fnl_archive_array (archive, &track->fence_markers, PLAIN (FnlFenceMarker));
  fnl_archive_heap (archive, &track->heap);
}

static void
archive_tracks (FnlArchive *archive, FnlSession *session)
{
  ARCHIVE_LENGTH (archive, session->tracks, session->n_tracks);
  for (guint i = 0; i < session->n_tracks; i++)
    {
      if (fnl_archive_is_restoring (archive))
        session->tracks[i] = fnl_track_new ();
      archive_track (archive, session->tracks[i]);
    }
}

static void
archive_counter (FnlArchive *archive, FnlCounter *counter)
{
  fnl_archive_text (archive, &counter->name);
  fnl_archive_text (archive, &counter->group);
  fnl_archive_value (archive, &counter->unit);
  fnl_archive_value (archive, &counter->cpu_time_of);
  fnl_archive_array (archive, &counter->values, PLAIN (FnlCounterValue));
  for (guint level = 0; level < FNL_COUNTER_N_LEVELS; level++)
    fnl_archive_array (archive, &counter->levels[level], PLAIN (FnlValueRange));
}

static void
archive_fence (FnlArchive *archive, FnlFence *fence)
{
  fnl_archive_text (archive, &fence->name);
  fnl_archive_array (archive, &fence->signals, PLAIN (FnlFenceMarker));
  fnl_archive_array (archive, &fence->waits, PLAIN (FnlFenceMarker));
  fnl_archive_array (archive, &fence->highest, PLAIN (guint64));
}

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
  archive_list (archive, snapshot->heaps, NAMED (FnlGpuMemoryHeap, 0));
  archive_list (archive, snapshot->pools, NAMED (FnlGpuMemoryPool, 0));
  archive_list (archive, snapshot->allocations,
                NAMED (FnlGpuMemoryAllocation, FNL_RECORD_TEXT (FnlGpuMemoryAllocation, usage)));
}

static void
archive_memory_snapshots (FnlArchive *archive, FnlSession *session)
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

static void
archive_session (FnlArchive *archive, FnlSession *session)
{
  fnl_archive_text (archive, &session->format);
  fnl_archive_value (archive, &session->is_complete);
  fnl_archive_value (archive, &session->origin);
  fnl_archive_value (archive, &session->extent);
  fnl_archive_value (archive, &session->tasks.count);
  fnl_archive_heap (archive, &session->heap);

  for (guint i = 0; i < fnl_session_n_arrays; i++)
    fnl_archive_array (archive, G_STRUCT_MEMBER_P (session, fnl_session_arrays[i].offset),
                       fnl_session_arrays[i].layout);

  ARCHIVE_LENGTH (archive, session->counters, session->n_counters);
  for (guint i = 0; i < session->n_counters; i++)
    archive_counter (archive, &session->counters[i]);

  ARCHIVE_LENGTH (archive, session->fences, session->n_fences);
  for (guint i = 0; i < session->n_fences; i++)
    archive_fence (archive, &session->fences[i]);

  archive_tracks (archive, session);
  archive_memory_snapshots (archive, session);
}

gboolean
fnl_session_save (const FnlSession *self, FnlStore *store, guint64 key)
{
  g_autoptr (FnlArchive) archive = fnl_archive_new_for_saving (store);

  archive_session (archive, (FnlSession *) self);

  return fnl_archive_finish_saving (archive, key);
}

FnlSession *
fnl_session_restore (FnlStore *store, const FnlBlob *root, gboolean verifies_chunks)
{
  g_autoptr (FnlSession) self = fnl_session_new ();
  g_autoptr (FnlArchive) archive = fnl_archive_new_for_restoring (store, root, self->names);

  archive_session (archive, self);

  return fnl_archive_finish_restoring (archive, verifies_chunks) ? g_steal_pointer (&self) : NULL;
}
