/* The fences of a session, with their signals and waits. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "build/fnl-track-writer-private.h"
#include "fnl-fence-array.h"
#include "fnl-part.h"

FnlFenceId
fnl_builder_add_fence (FnlBuilder *self, const char *name)
{
  FnlSession *session = self->session;
  FnlFenceId id = fnl_builder_take_vacant_id (self, FNL_ID_FENCE);
  FnlFence *fence;

  if (id == FNL_ID_NONE)
    {
      id = session->n_fences++;
      session->fences = fnl_fence_array_grow (session->fences, id);
    }
  fence = fnl_fence_array_edit (session->fences, id);
  fnl_paged_array_init_packed (&fence->signals, &fnl_fence_marker_packing);
  fnl_paged_array_init_packed (&fence->waits, &fnl_fence_marker_packing);
  fnl_paged_array_init_packed (&fence->highest, &fnl_number_packing);
  fnl_builder_set_fence_name (self, id, name);

  return id;
}

void
fnl_builder_set_fence_name (FnlBuilder *self, FnlFenceId id, const char *name)
{
  g_return_if_fail (id < self->session->n_fences);

  self->session->fences[id].name = fnl_builder_intern (self, name != NULL ? name : "", -1);
}

void
fnl_builder_add_fence_marker (FnlBuilder *self, const FnlFenceMarker *marker)
{
  FnlTrackWriter *track = fnl_builder_get_track (self, marker->track);
  FnlFence *fence = fnl_fence_array_edit (self->session->fences, marker->fence);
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

static guint64
get_signalled_value (const FnlFence *fence, guint64 index)
{
  return fnl_paged_array_get_number (&fence->signals, index, FNL_FENCE_MEMBER_VALUE);
}

static void
update_fence (FnlFence *fence)
{
  guint64 highest = 0;

  fnl_paged_array_sort (&fence->waits);
  fnl_paged_array_truncate (&fence->highest, fnl_paged_array_sort (&fence->signals));
  if (fnl_paged_array_length (&fence->highest) > 0)
    highest = fnl_paged_array_value (&fence->highest, guint64, fence->highest.end - 1);

  while (fence->highest.end < fence->signals.end)
    {
      guint64 value = get_signalled_value (fence, fence->highest.end);

      highest = MAX (highest, value);
      *(guint64 *) fnl_paged_array_append (&fence->highest) = highest;
    }
}

/* The first fence from @id on that may have changed since the last snapshot, or may have a signal
 * or wait before @time. */
static FnlFenceId
find_affected (const FnlBuilder *self, FnlFenceId id, FnlTime time)
{
  return fnl_fence_array_skip_unchanged (self->session->fences, self->session->n_fences, id, time);
}

static void
update (FnlBuilder *self)
{
  for (FnlFenceId id = 0; (id = find_affected (self, id, G_MININT64)) < self->session->n_fences;
       id++)
    update_fence (&self->session->fences[id]);
}

static void
finish (FnlBuilder *self)
{
  update (self);

  for (guint i = 0; i < self->session->n_fences; i++)
    {
      const FnlFence *fence = &self->session->fences[i];
      FnlFenceMarker highest = FNL_FENCE_MARKER_NONE;

      FNL_FOR_ALL (FnlFenceMarker, signal, &fence->signals)
        {
          if (highest.time == FNL_TIME_NONE || signal->value > highest.value)
            highest = *signal;
          else if (signal->value < highest.value && signal->time > highest.time)
            fnl_builder_add_problem (
                self, "fence-went-backwards", FNL_PROBLEM_NOTE, 1,
                (FnlMoment){ signal->time, signal->track },
                N_ ("The fence “%s” was signalled with a lower value than before."), fence->name);
        }
    }
}

static void
drop_from_fence (FnlFence *fence, FnlTime time)
{
  fnl_drop_moments_before (&fence->signals, time);
  fnl_drop_moments_before (&fence->waits, time);
  fnl_paged_array_drop_front (&fence->highest, fence->signals.first);

  /* `highest` is the running maximum of the signalled values. If a dropped signal set that maximum,
   * recompute it from the remaining signals. */
  if (fnl_paged_array_length (&fence->signals) > 0
      && fnl_paged_array_value (&fence->highest, guint64, fence->highest.first)
             != get_signalled_value (fence, fence->signals.first))
    {
      fnl_paged_array_truncate (&fence->highest, fence->highest.first);
      update_fence (fence);
    }

  /* Most fences are never used again, so free the last pages of an emptied fence now, and not only
   * when its id is freed. */
  if (fnl_fence_get_first_time (fence) == G_MAXINT64)
    fnl_fence_clear_markers (fence);
}

static void
drop (FnlBuilder *self, FnlTime time)
{
  for (FnlFenceId id = 0; (id = find_affected (self, id, time)) < self->session->n_fences; id++)
    if (fnl_fence_get_first_time (&self->session->fences[id]) < time)
      drop_from_fence (fnl_fence_array_edit (self->session->fences, id), time);
}

static void
vacate_fence (FnlBuilder *self, guint32 id)
{
  FnlFence *fence = &self->session->fences[id];

  if (fence->signals.end > 0 || fence->waits.end > 0)
    fnl_fence_clear_markers (fnl_fence_array_edit (self->session->fences, id));
  fence->name = "";
}

static void
forget (FnlBuilder *self, FnlUsage *usage)
{
  fnl_builder_vacate_unused (self, usage, FNL_ID_FENCE, vacate_fence);
  for (guint i = 0; i < self->session->n_fences; i++)
    fnl_builder_move_name (self, &self->session->fences[i].name);
}

static void
copy (FnlSession *copy, const FnlSession *source)
{
  copy->fences = fnl_fence_array_copy (source->fences, source->n_fences);
}

static void
clear (FnlSession *session)
{
  fnl_fence_array_free (session->fences, session->n_fences);
}

static void
add_size (const FnlSession *session, gsize *size)
{
  *size += fnl_fence_array_get_memory_size (session->fences, session->n_fences);
}

FNL_ASSERT_MEMBERS (FnlFence, name, signals, waits, highest);

static void
archive (FnlArchive *archive, FnlSession *session)
{
  fnl_archive_value (archive, &session->n_fences);
  if (fnl_archive_is_restoring (archive))
    session->fences = fnl_fence_array_new (session->n_fences);

  for (guint i = 0; i < session->n_fences; i++)
    {
      FnlFence *fence = &session->fences[i];

      fnl_archive_text (archive, &fence->name);
      fnl_archive_packed_array (archive, &fence->signals, &fnl_fence_marker_packing);
      fnl_archive_packed_array (archive, &fence->waits, &fnl_fence_marker_packing);
      fnl_archive_packed_array (archive, &fence->highest, &fnl_number_packing);
    }
}

static void
add_counts (const FnlSession *session, FnlSessionCounts *counts)
{
  for (guint i = 0; i < session->n_fences; i++)
    {
      counts->fence_signals += fnl_paged_array_length (&session->fences[i].signals);
      counts->fence_waits += fnl_paged_array_length (&session->fences[i].waits);
    }
}

static guint64
count_fences (const FnlSession *session)
{
  return session->n_fences;
}

static const FnlIdType id_types[] = {
  {
      .kind = FNL_ID_FENCE,
      .size_in_snapshot = sizeof (FnlFence),
      .size_in_all = 4 * sizeof (FnlFence) + 192,
      .count = count_fences,
  },
};

const FnlPart fnl_fences_part = {
  .copy = copy,
  .clear = clear,
  .add_size = add_size,
  .archive = archive,
  .id_types = id_types,
  .n_id_types = G_N_ELEMENTS (id_types),
  .add_counts = add_counts,
  .finish = finish,
  .update = update,
  .drop = drop,
  .forget = forget,
};
