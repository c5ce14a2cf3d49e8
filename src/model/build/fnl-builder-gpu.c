#include "config.h"

#include <glib/gi18n-lib.h>

#include "fnl-builder-private.h"
#include "fnl-track-writer-private.h"

FnlFenceId
fnl_builder_add_fence (FnlBuilder *self, const char *name)
{
  FnlSession *session = self->session;
  FnlFenceId id = fnl_builder_take_vacant_id (self, FNL_ID_FENCE);
  FnlFence *fence;

  if (id == FNL_ID_NONE)
    {
      id = session->n_fences++;
      session->fences = fnl_grow_array (session->fences, id, sizeof (FnlFence));
    }
  fence = &session->fences[id];
  fnl_paged_array_init (&fence->signals, sizeof (FnlFenceMarker));
  fnl_paged_array_init (&fence->waits, sizeof (FnlFenceMarker));
  fnl_paged_array_init (&fence->highest, sizeof (guint64));
  fnl_builder_set_fence_name (self, id, name);

  return id;
}

void
fnl_builder_set_fence_name (FnlBuilder *self, FnlFenceId id, const char *name)
{
  self->session->fences[id].name = fnl_builder_intern (self, name != NULL ? name : "", -1);
}

void
fnl_builder_add_fence_marker (FnlBuilder *self, const FnlFenceMarker *marker)
{
  FnlTrackWriter *track = fnl_builder_get_track (self, marker->track);
  FnlFence *fence = &self->session->fences[marker->fence];
  FnlFenceMarker added = *marker;

  if (!fnl_track_writer_accept_time (track, marker->time))
    return;

  if (!fnl_time_is_valid (added.cpu.time))
    added.cpu.time = FNL_TIME_NONE;
  *(FnlFenceMarker *) fnl_paged_array_append (&track->fence_markers) = added;
  *(FnlFenceMarker *) fnl_paged_array_append (
      added.operation == FNL_FENCE_SIGNAL ? &fence->signals : &fence->waits) = added;

  if (added.value == G_MAXUINT64)
    fnl_builder_add_problem (
        self, "fence-value-limit", FNL_PROBLEM_NOTE, 1, (FnlMoment){ added.time, added.track },
        N_ ("A fence reached its largest value, which often means that the device was lost."));
}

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
  g_ptr_array_add (self->session->memory_snapshots, fnl_gpu_memory_snapshot_ref (snapshot));
}

static void
update_fence (FnlFence *fence)
{
  guint64 highest = 0;

  fnl_paged_array_sort (&fence->waits);
  fnl_paged_array_truncate (&fence->highest, fnl_paged_array_sort (&fence->signals));
  if (fnl_paged_array_length (&fence->highest) > 0)
    highest = *fnl_paged_array_at (&fence->highest, guint64, fence->highest.end - 1);

  while (fence->highest.end < fence->signals.end)
    {
      highest = MAX (
          highest, fnl_paged_array_at (&fence->signals, FnlFenceMarker, fence->highest.end)->value);
      *(guint64 *) fnl_paged_array_append (&fence->highest) = highest;
    }
}

void
fnl_builder_update_fences (FnlBuilder *self)
{
  for (guint i = 0; i < self->session->n_fences; i++)
    update_fence (&self->session->fences[i]);
}

void
fnl_builder_check_fences (FnlBuilder *self)
{
  fnl_builder_update_fences (self);

  for (guint i = 0; i < self->session->n_fences; i++)
    {
      const FnlFence *fence = &self->session->fences[i];
      const FnlFenceMarker *highest = NULL;

      for (guint64 index = fence->signals.first; index < fence->signals.end; index++)
        {
          const FnlFenceMarker *signal = fnl_paged_array_get (&fence->signals, index);

          if (highest == NULL || signal->value > highest->value)
            highest = signal;
          else if (signal->value < highest->value && signal->time > highest->time)
            fnl_builder_add_problem (
                self, "fence-went-backwards", FNL_PROBLEM_NOTE, 1,
                (FnlMoment){ signal->time, signal->track },
                N_ ("The fence “%s” was signalled with a lower value than before."), fence->name);
        }
    }
}

void
fnl_builder_drop_fences (FnlBuilder *self, FnlTime time)
{
  GPtrArray *snapshots = self->session->memory_snapshots;

  for (guint i = 0; i < self->session->n_fences; i++)
    {
      FnlFence *fence = &self->session->fences[i];

      fnl_drop_moments_before (&fence->signals, time);
      fnl_drop_moments_before (&fence->waits, time);
      fnl_paged_array_drop_front (&fence->highest, fence->signals.first);

      /* The highest value so far may be that of a signal that is gone. */
      if (fnl_paged_array_length (&fence->signals) > 0
          && *fnl_paged_array_at (&fence->highest, guint64, fence->highest.first)
                 != fnl_paged_array_at (&fence->signals, FnlFenceMarker, fence->signals.first)
                        ->value)
        {
          fnl_paged_array_truncate (&fence->highest, fence->highest.first);
          update_fence (fence);
        }
    }

  /* Memory snapshots were asked for, so the two newest stay, to be compared. */
  while (snapshots->len > 2
         && ((FnlGpuMemorySnapshot *) g_ptr_array_index (snapshots, 0))->time < time)
    g_ptr_array_remove_index (snapshots, 0);
}
