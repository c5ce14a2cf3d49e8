#include "config.h"

#include "fnl-call-matches.h"

#include "fnl-basics.h"

/* Special values in the cache that maps a stack id to the depth of its outermost match. */
#define NOT_ASKED 0
#define NO_MATCH G_MAXUINT16

struct _FnlCallMatches
{
  guint8 *is_match; /* location id -> whether its function's name matches */
  guint64 n_locations;
  /* For each track id, a GArray of its matching FnlSampledCall. Empty if no name matches. */
  GPtrArray *threads;
};

/* Returns the depth, from 1, of the outermost frame of @stack whose name matches, or NO_MATCH.
 * @known caches the answer for each stack. */
static guint
find_match (const FnlCallMatches *self, const FnlSamples *samples, guint16 *known, FnlStackId stack)
{
  if (known[stack] != NOT_ASKED)
    return known[stack];

  known[stack] = NO_MATCH;
  for (FnlStackId at = stack; at != FNL_ID_NONE; at = fnl_samples_get_stack (samples, at)->caller)
    if (self->is_match[fnl_samples_get_stack (samples, at)->location])
      known[stack] = fnl_samples_get_stack (samples, at)->depth;

  return known[stack];
}

static GArray *
search_thread (const FnlCallMatches *self,
               const FnlSession *session,
               FnlTrackId track,
               guint16 *known,
               GCancellable *cancellable)
{
  const FnlSamples *samples = &session->samples;
  const FnlThreadSamples *thread = fnl_samples_get_thread (samples, track);
  GArray *calls = g_array_new (FALSE, FALSE, sizeof (FnlSampledCall));
  guint64 next_sample = thread->samples.first, next_wait = thread->waits.first;
  FnlStackId previous = FNL_ID_NONE;

  while ((next_sample < thread->samples.end || next_wait < thread->waits.end)
         && !g_cancellable_is_cancelled (cancellable))
    {
      gboolean is_wait = next_sample == thread->samples.end
                         || (next_wait < thread->waits.end
                             && fnl_paged_array_get_time (&thread->waits, next_wait)
                                    <= fnl_paged_array_get_time (&thread->samples, next_sample));
      const FnlSampledWait *wait =
          is_wait ? &fnl_paged_array_value (&thread->waits, FnlSampledWait, next_wait) : NULL;
      FnlStackId stack =
          is_wait ? wait->stack
                  : fnl_paged_array_value (&thread->samples, FnlSample, next_sample).stack;
      guint n_frames = find_match (self, samples, known, stack);
      FnlSampledCall *last =
          calls->len > 0 ? &g_array_index (calls, FnlSampledCall, calls->len - 1) : NULL;
      FnlRange range;

      next_wait += is_wait;
      next_sample += !is_wait;
      if (n_frames == NO_MATCH)
        continue;

      range = is_wait ? fnl_session_get_wait_range (session, wait)
                      : fnl_thread_get_sample_cover (session, track, next_sample - 1).range;
      if (last != NULL && last->range.end >= range.start
          && fnl_stacks_count_shared (samples, previous, stack) >= n_frames)
        last->range.end = MAX (last->range.end, range.end);
      else if (range.start < range.end && (last == NULL || range.start > last->range.start))
        g_array_append_vals (
            calls,
            &(FnlSampledCall){ range, range.start + fnl_range_length (range) / 2, n_frames - 1 },
            1);
      previous = stack;
    }

  return calls;
}

FnlCallMatches *
fnl_call_matches_new (const FnlSession *session,
                      const FnlSpanSearch *search,
                      GCancellable *cancellable)
{
  const FnlSamples *samples = &session->samples;
  FnlCallMatches *self = g_new0 (FnlCallMatches, 1);
  g_autofree guint16 *known = NULL;

  self->n_locations = samples->locations.end;
  self->is_match = g_new0 (guint8, self->n_locations + 1);
  self->threads = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);

  for (FnlLocationId id = 0; search != NULL && id < self->n_locations; id++)
    if (fnl_span_search_judge_name (search, fnl_samples_get_location (samples, id)->name)
        == FNL_NAME_SUFFICES)
      {
        self->is_match[id] = TRUE;
        known = known ?: g_new0 (guint16, samples->stacks.end + 1);
      }

  for (FnlTrackId track = 0; known != NULL && track < samples->n_threads; track++)
    g_ptr_array_add (self->threads, search_thread (self, session, track, known, cancellable));

  return self;
}

void
fnl_call_matches_free (FnlCallMatches *self)
{
  g_ptr_array_unref (self->threads);
  g_free (self->is_match);
  g_free (self);
}

gboolean
fnl_call_matches_has_location (const FnlCallMatches *self, FnlLocationId location)
{
  return location < self->n_locations && self->is_match[location];
}

gboolean
fnl_call_matches_find_from (const FnlCallMatches *self,
                            FnlTrackId track,
                            FnlTime time,
                            FnlSampledCall *call)
{
  const GArray *calls = track < self->threads->len ? self->threads->pdata[track] : NULL;
  guint index = calls != NULL ? fnl_array_count_before (calls, time) : 0;

  if (index > 0 && g_array_index (calls, FnlSampledCall, index - 1).range.end > time)
    index--;
  if (calls == NULL || index >= calls->len)
    return FALSE;

  *call = g_array_index (calls, FnlSampledCall, index);

  return TRUE;
}

static guint
count_on_thread (const FnlCallMatches *self, FnlTrackId track, FnlMoment place)
{
  return fnl_array_count_before (self->threads->pdata[track], place.time + (track < place.track));
}

guint64
fnl_call_matches_count_before (const FnlCallMatches *self, const GArray *tracks, FnlMoment place)
{
  guint64 count = 0;

  FNL_ARRAY_FOREACH (const FnlTrackId, track, tracks)
    if (*track < self->threads->len)
      count += count_on_thread (self, *track, place);

  return count;
}

FnlItem
fnl_call_matches_find_nearest (const FnlCallMatches *self,
                               const GArray *tracks,
                               FnlMoment place,
                               gboolean forward)
{
  FnlItem best = FNL_NO_ITEM;

  FNL_ARRAY_FOREACH (const FnlTrackId, track, tracks)
    if (*track < self->threads->len)
      {
        const GArray *calls = self->threads->pdata[*track];
        guint index = count_on_thread (self, *track, place) - !forward;
        const FnlSampledCall *call =
            index < calls->len ? &g_array_index (calls, FnlSampledCall, index) : NULL;

        if (call != NULL
            && (best.kind == FNL_ITEM_NONE
                || ((FNL_COMPARE (call->range.start, best.range.start)
                         ?: FNL_COMPARE (*track, best.track))
                    < 0)
                       == !!forward))
          best = fnl_item_of_call (*track, call);
      }

  return best;
}
