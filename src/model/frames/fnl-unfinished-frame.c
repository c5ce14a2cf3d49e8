/* A frame that never ends is a hang, and the worst frame of all. But nearly every recording ends
 * inside a frame, so such a frame counts only once it is longer than a hitch. */

#include "config.h"

#include "fnl-session-private.h"

/* Every live snapshot needs the median frame length, so it is estimated from at most this many
 * frames, spread evenly. */
#define MAX_FRAMES_COMPARED 4096

/* Threads send their data in turn, so the end of a frame may arrive this much later than other
 * threads' events. That delay must not count as a hang. */
#define MAX_THREAD_LAG (50 * FNL_MILLISECOND)

/* Whether @length is above the default budget, and above twice the median of @frames. */
static gboolean
is_longer_than_a_hitch (const FnlPagedArray *frames, FnlTime length)
{
  guint64 step = fnl_paged_array_length (frames) / MAX_FRAMES_COMPARED + 1;
  guint n_compared = 0, n_below_half = 0;

  if (length <= FNL_DEFAULT_BUDGET)
    return FALSE;

  for (guint64 i = frames->first; i < frames->end; i += step, n_compared++)
    {
      const FnlFrame *frame = fnl_paged_array_get (frames, i);

      n_below_half += frame->end - frame->start < length / 2;
    }

  return n_compared == 0 || n_below_half > n_compared / 2;
}

/* Guesses which thread runs the frames: the first to begin a span in the last whole frame, or in
 * @open if there is no whole frame. */
static const FnlTrack *
guess_frame_thread (const FnlSession *self, const FnlPagedArray *frames, const FnlOpenFrame *open)
{
  FnlTime frame_start = frames->first < frames->end
                            ? fnl_paged_array_at (frames, FnlFrame, frames->end - 1)->start
                            : open->range.start;
  const FnlTrack *best = NULL;
  FnlTime best_start = FNL_TIME_LIMIT;

  for (guint i = 0; i < self->n_tracks; i++)
    {
      const FnlTrack *track = self->tracks[i];
      FnlSpan span;

      if (track->kind == FNL_TRACK_THREAD
          && fnl_session_get_span (self, fnl_track_find_next (track, frame_start), &span)
          && span.start < best_start)
        {
          best = track;
          best_start = span.start;
        }
    }

  return best;
}

/* Whether the frame's thread began a span during @open that never ended, and is longer than a
 * hitch. */
static gboolean
is_stuck_in_a_span (const FnlSession *self, const FnlPagedArray *frames, const FnlOpenFrame *open)
{
  const FnlTrack *track = open->thread < self->n_tracks ? self->tracks[open->thread]
                                                        : guess_frame_thread (self, frames, open);

  for (guint lane = 0; track != NULL && lane < track->n_lanes; lane++)
    for (guint depth = 0; depth < track->lanes[lane].n_rows; depth++)
      {
        const FnlRow *row = &track->lanes[lane].rows[depth];
        FnlSpan span;

        if (row->first < row->end && fnl_row_get (row, row->end - 1, &span)
            && (span.flags & FNL_SPAN_OPEN) && span.start >= open->range.start
            && is_longer_than_a_hitch (frames, span.end - span.start))
          return TRUE;
      }

  return FALSE;
}

gboolean
fnl_session_add_unfinished_frame (FnlSession *self, FnlFrameKind kind, const FnlOpenFrame *open)
{
  FnlPagedArray *frames = &self->frames[kind];
  FnlRange range = fnl_range_intersect (open->range, self->extent);
  FnlTime doubt = open->range.end == FNL_TIME_LIMIT && !open->is_presumed ? MAX_THREAD_LAG : 0;

  /* Ignore @open if it is stale: that frame, or a later one, has already ended. */
  if (frames->first < frames->end
      && open->range.start < fnl_paged_array_at (frames, FnlFrame, frames->end - 1)->end)
    return FALSE;

  if (!is_longer_than_a_hitch (frames, range.end - range.start - doubt)
      || (open->is_presumed && !is_stuck_in_a_span (self, frames, open)))
    return FALSE;

  fnl_paged_array_push (frames, FnlFrame, range.start, range.end,
                        open->number != FNL_FRAME_NONE ? open->number : (gint64) frames->end,
                        .is_unfinished = TRUE);

  return TRUE;
}

const FnlFrame *
fnl_session_get_unfinished_frame (const FnlSession *self, FnlFrameKind kind)
{
  const FnlPagedArray *frames = &self->frames[kind];
  const FnlFrame *last =
      frames->first < frames->end ? fnl_paged_array_get (frames, frames->end - 1) : NULL;

  return last != NULL && last->is_unfinished ? last : NULL;
}
