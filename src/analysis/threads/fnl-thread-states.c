#include "config.h"

#include "fnl-thread-states.h"

#include "fnl-query.h"

/* The most sampled waits that are searched in one range. A blocked stretch normally has just one,
 * so this matters only in a damaged trace. */
#define MAX_WAITS_CHECKED 64
/* The most context switches that are searched for the core that a waking thread ran on. */
#define MAX_TURNS_CHECKED 10000

gboolean
fnl_track_has_states (const FnlTrack *track)
{
  return track->kind == FNL_TRACK_THREAD
         && (track->lines[FNL_LINE_BUSY].end > 0 || track->lines[FNL_LINE_WAITING].end > 0);
}

/* Whether a span of @line holds @time. If so, sets @range to that span. Otherwise narrows @range to
 * the gap between the spans around @time. */
static gboolean
look_up (const FnlRow *line, FnlTime time, FnlRange *range)
{
  guint64 index = fnl_row_search (line, time + 1);
  FnlSpan span;

  if (fnl_row_get (line, index, &span))
    {
      if (span.start <= time)
        {
          *range = (FnlRange){ span.start, span.end };
          return TRUE;
        }
      range->end = MIN (range->end, span.start);
    }
  if (fnl_row_get (line, index - 1, &span))
    range->start = MAX (range->start, span.end);

  return FALSE;
}

FnlThreadStretch
fnl_thread_find_stretch (const FnlSession *session, FnlTrackId track, FnlTime time)
{
  const FnlThreadStretch unknown = { { time, time }, FNL_THREAD_UNKNOWN };
  FnlRange range = FNL_RANGE_ALL;
  FnlSampledWait wait;

  if (track >= session->n_tracks || session->tracks[track]->kind != FNL_TRACK_THREAD
      || !fnl_range_contains (session->extent, time))
    return unknown;

  if (look_up (&session->tracks[track]->lines[FNL_LINE_BUSY], time, &range))
    return (FnlThreadStretch){ range, FNL_THREAD_RUNNING };
  if (look_up (&session->tracks[track]->lines[FNL_LINE_WAITING], time, &range))
    return (FnlThreadStretch){ range, FNL_THREAD_READY };

  if (range.start > FNL_RANGE_ALL.start && range.end < FNL_RANGE_ALL.end
      && !fnl_query_has_lost_data (session, track, range))
    return (FnlThreadStretch){ range, FNL_THREAD_BLOCKED };

  wait = fnl_thread_find_sampled_wait (session, track, (FnlRange){ time, time + 1 });
  if (wait.start == FNL_TIME_NONE)
    return unknown;

  return (FnlThreadStretch){
    fnl_range_intersect (range, fnl_session_get_wait_range (session, &wait)), FNL_THREAD_BLOCKED
  };
}

FnlSampledWait
fnl_thread_find_sampled_wait (const FnlSession *session, FnlTrackId track, FnlRange range)
{
  const FnlThreadSamples *thread = fnl_samples_get_thread (&session->samples, track);
  guint64 first = fnl_thread_samples_search_wait (thread, range.start);
  guint64 end = fnl_paged_array_search (&thread->waits, range.end);

  FNL_FOR_INDICES (FnlSampledWait, wait, &thread->waits, first,
                   MIN (end, first + MAX_WAITS_CHECKED))
    if (fnl_range_length (fnl_range_intersect (range, fnl_session_get_wait_range (session, wait)))
        > fnl_range_length (range) / 2)
      return *wait;

  return FNL_SAMPLED_WAIT_NONE;
}

/* The track of the core on which the OS thread id @thread ran at @time, or FNL_ID_NONE. */
static FnlTrackId
find_core (const FnlSession *session, guint32 thread, FnlTime time)
{
  const FnlPagedArray *turns = &session->context_switches;
  guint64 end = fnl_paged_array_search (turns, time + 1);
  const FnlContextSwitch *turn = NULL;

  for (guint64 i = end; turn == NULL && i-- > turns->first && end - i <= MAX_TURNS_CHECKED;)
    if (fnl_paged_array_at (turns, FnlContextSwitch, i)->thread == thread)
      turn = fnl_paged_array_get (turns, i);

  if (turn == NULL || turn->start > time || turn->end < time)
    return FNL_ID_NONE;

  for (FnlTrackId id = 0; id < session->n_tracks; id++)
    if (session->tracks[id]->kind == FNL_TRACK_CORE
        && session->tracks[id]->info.system_id == turn->core)
      return id;

  return FNL_ID_NONE;
}

guint32
fnl_thread_find_waker_id (const FnlSession *session, FnlTrackId track, FnlTime time)
{
  FnlRange moment = { time, time + 1 };

  FNL_FOR_RANGE (FnlContextSwitch, turn, &session->context_switches, moment)
    if (turn->thread == session->tracks[track]->info.system_id && turn->waker != 0
        && turn->waker != turn->thread)
      return turn->waker;

  return 0;
}

FnlTrackId
fnl_thread_find_waker (const FnlSession *session, FnlTrackId track, FnlTime time)
{
  guint32 id = fnl_thread_find_waker_id (session, track, time);
  FnlTrackId waker = id != 0 ? fnl_session_find_thread (session, id) : FNL_ID_NONE;

  return id == 0 || waker != FNL_ID_NONE ? waker : find_core (session, id, time);
}
