/* How long the frames of a range took. */

#pragma once

#include "fnl-query.h"
#include "math/fnl-summary.h"

/* Summarizes the lengths of the frames that lie wholly within @range. */
FnlSummary fnl_frames_summarize (const FnlSession *session, FnlFrameKind kind, FnlRange range);

/* The lengths (FnlTime) of the frames that lie wholly within @range, in order. */
GArray *fnl_frames_list_lengths (const FnlSession *session, FnlFrameKind kind, FnlRange range);

static inline FnlRange
fnl_frames_get_range (const FnlSession *session, FnlFrameKind kind, guint64 index)
{
  const FnlFrame *frame = fnl_paged_array_get (&session->frames[kind], index);

  return (FnlRange){ frame->start, frame->end };
}

static inline FnlTime
fnl_frames_get_length (const FnlSession *session, guint64 index)
{
  return fnl_range_length (fnl_frames_get_range (session, FNL_FRAME_GAME, index));
}

/* The median length of the game frames that lie wholly within @range. */
FnlTime fnl_frames_get_median (const FnlSession *session, FnlRange range);

/* The number that the game gave the frame at @index, which is what users see. */
static inline guint64
fnl_frames_get_number (const FnlSession *session, guint64 index)
{
  return fnl_paged_array_at (&session->frames[FNL_FRAME_GAME], FnlFrame, index)->number;
}

/* The index of the longest whole game frame in @range. It has no meaning if there is none. */
guint64 fnl_frames_find_longest (const FnlSession *session, FnlRange range);
