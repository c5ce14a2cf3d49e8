/* Finds each game frame's limiter: the thread, the GPU or the pacing that set its length. */

#pragma once

#include "fnl-findings.h"
#include "fnl-query.h"

typedef enum
{
  FNL_LIMITER_UNKNOWN, /* nothing in the trace accounts for most of the frame */
  FNL_LIMITER_CPU,
  FNL_LIMITER_GPU,
  FNL_LIMITER_PACING,  /* the display's refresh, or a frame cap */
  FNL_LIMITER_BLOCKED, /* a thread did not run, for a reason that the trace does not show */
  FNL_N_LIMITERS,
} FnlLimiter;

typedef struct
{
  FnlLimiter limiter;
  gboolean is_of_log; /* the limit comes from the columns of a frame log */

  /* The name of the limiting thread. If the limiter is no thread, it names the game thread, or a
   * frame log's busiest one. It may be NULL, and lives as long as the session. */
  const char *thread;

  /* Times within the frame. */
  FnlTime cpu;    /* the time for which `thread` worked */
  FnlTime gpu;    /* the time for which any GPU queue was busy */
  FnlTime pacing; /* the time on the critical path spent waiting to keep a frame rate */

  gboolean lacks_cpu_time; /* the CPU time of `thread` is missing for this frame */
} FnlFrameLimit;

static inline gboolean
fnl_limiter_is_thread (FnlLimiter limiter)
{
  return limiter == FNL_LIMITER_CPU || limiter == FNL_LIMITER_BLOCKED;
}

typedef struct
{
  guint64 first_frame;
  guint64 n_frames;
  FnlFrameLimit frames[];
} FnlFrameLimits;

/* Finds the limiter of each whole frame in @range. @wait_pattern is as for fnl_waits_new(). Free
 * the result with g_free(). */
FnlFrameLimits *fnl_frame_limits_new (const FnlSession *session,
                                      FnlRange range,
                                      const char *wait_pattern,
                                      GCancellable *cancellable,
                                      GError **error);

/* The name of @limiter in JSON: "cpu", "gpu", "pacing" or "unknown". FNL_LIMITER_BLOCKED gives
 * "unknown", since the trace does not show what the thread waited for. */
const char *fnl_limiter_get_key (FnlLimiter limiter);

/* The translated name of @limiter. */
const char *fnl_limiter_get_title (FnlLimiter limiter);

/* Whether the `thread` of @limit is no real thread, but a log's single figure for the whole CPU. */
gboolean fnl_frame_limit_is_whole_cpu (const FnlFrameLimit *limit);

/* The name of the frame's limiter, with the thread's name if it is a thread. The result is in
 * English, and is translated when shown (see fnl-placeholder.h). */
char *fnl_frame_limit_dup_name (const FnlFrameLimit *limit);

/* Makes a table of findings with a row for each limiter and its share of the frames in @range, the
 * largest first. Each row points to that limiter's longest frame. */
FnlTable *fnl_limiter_table_new (FnlSession *session, const FnlFrameLimits *limits, FnlRange range);

/* Makes a table of findings with a row for each frame of @limits. */
FnlTable *fnl_frame_limit_table_new (FnlSession *session, const FnlFrameLimits *limits);

/* Makes a table of findings without evidence: the sampled functions on the critical paths of the
 * frames in @range, with their mean time per frame, the largest first. Time in system code counts
 * towards the game function that called it. */
FnlTable *fnl_limiting_function_table_new (FnlSession *session,
                                           FnlRange range,
                                           const char *wait_pattern,
                                           GCancellable *cancellable,
                                           GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlFrameLimits, g_free)
