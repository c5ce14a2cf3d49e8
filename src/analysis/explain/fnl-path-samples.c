#include "config.h"

#include "fnl-path-samples-private.h"

#include "frames/fnl-frame-summary.h"
#include "samples/fnl-tick-margin.h"

void
fnl_path_samples_clear (FnlPathSamples *self)
{
  for (guint i = 0; i < self->indices.length; i++)
    fnl_stack_totals_clear (&g_array_index (self->activities, FnlPathActivity, i).totals);
  g_clear_pointer (&self->activities, g_array_unref);
  fnl_id_map_clear (&self->indices);
}

static guint64
get_key (FnlTrackId track, FnlSampleStates state)
{
  return (guint64) track << 32 | state;
}

const FnlPathActivity *
fnl_path_samples_find (const FnlPathSamples *self, FnlTrackId track, FnlSampleStates state)
{
  guint64 index = fnl_id_map_lookup (&self->indices, get_key (track, state));

  return index != FNL_ID_MAP_MISSING ? &g_array_index (self->activities, FnlPathActivity, index)
                                     : NULL;
}

static void
add_stretch (FnlPathSamples *self,
             const FnlSession *session,
             FnlTrackId track,
             FnlRange range,
             FnlSampleStates state)
{
  const FnlThreadSamples *thread = fnl_samples_get_thread (&session->samples, track);
  gboolean has_any = state == FNL_SAMPLES_RUNNING
                         ? fnl_paged_array_search (&thread->samples, range.start)
                               < fnl_paged_array_search (&thread->samples, range.end)
                         : fnl_thread_samples_search_wait (thread, range.start)
                               < fnl_paged_array_search (&thread->waits, range.end);
  FnlPathActivity *activity;

  if (!has_any)
    return;

  activity = fnl_id_map_ensure_record (&self->indices, get_key (track, state), self->activities);
  if (activity->state == 0)
    *activity = (FnlPathActivity){ track, state, .range = range };

  activity->range =
      (FnlRange){ MIN (activity->range.start, range.start), MAX (activity->range.end, range.end) };
  fnl_stack_totals_add (&activity->totals, session, track, range, state);
}

static gboolean
is_own_time (const FnlPathStep *step)
{
  return step->use != FNL_USE_PACING && step->use != FNL_USE_QUEUED;
}

void
fnl_path_samples_add (FnlPathSamples *self, const FnlSession *session, const FnlFramePath *path)
{
  const FnlPathStep *steps = (const FnlPathStep *) path->steps->data;

  if (self->activities == NULL)
    self->activities = g_array_new (FALSE, TRUE, sizeof (FnlPathActivity));

  self->n_frames++;
  self->length = fnl_length_add (self->length, fnl_range_length (path->range));

  /* Merge consecutive steps of one thread, so that a wait that crosses several counts only once. */
  for (guint i = 0; i < path->steps->len; i++)
    {
      FnlPathStep run = steps[i];

      if (!is_own_time (&run))
        continue;

      while (i + 1 < path->steps->len && steps[i + 1].track == run.track
             && is_own_time (&steps[i + 1]))
        run.range.end = steps[++i].range.end;

      add_stretch (self, session, run.track, run.range, FNL_SAMPLES_RUNNING);
      add_stretch (self, session, run.track, run.range, FNL_SAMPLES_BLOCKED);
    }

  FNL_ARRAY_FOREACH (const FnlLockWait, lock, path->locks)
    add_stretch (self, session, lock->wait.track, lock->range, FNL_SAMPLES_BLOCKED);
}

void
fnl_path_samples_add_frames (FnlPathSamples *self,
                             const FnlAccountant *accountant,
                             FnlTime longest,
                             guint limit,
                             GCancellable *cancellable)
{
  g_autoptr (GArray) frames = g_array_new (FALSE, FALSE, sizeof (guint64));
  guint64 n_taken;

  for (guint64 i = accountant->first_frame; i < accountant->first_frame + accountant->n_frames; i++)
    if (fnl_frames_get_length (accountant->session, i) <= longest)
      g_array_append_val (frames, i);

  n_taken = MIN (frames->len, limit);
  for (guint64 i = 0; i < n_taken; i++)
    g_array_index (frames, guint64, i) = g_array_index (frames, guint64, i * frames->len / n_taken);
  g_array_set_size (frames, n_taken);
  self->margin = fnl_tick_margin_measure_frames (accountant->session, frames);

  for (guint i = 0; i < frames->len && !g_cancellable_is_cancelled (cancellable); i++)
    {
      guint64 frame = g_array_index (frames, guint64, i);
      g_autoptr (FnlFramePath) path = fnl_accountant_take_account (accountant, frame).path;

      fnl_path_samples_add (self, accountant->session, path);
    }
}
