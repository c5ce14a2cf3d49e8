/* What keeps each game frame from being shorter. */

#pragma once

#include "fnl-findings.h"
#include "fnl-query.h"

G_BEGIN_DECLS

typedef enum
{
  FNL_LIMITER_UNKNOWN, /* nothing in the trace fills the frame */
  FNL_LIMITER_CPU,
  FNL_LIMITER_GPU,
  FNL_LIMITER_PACING,  /* the display's refresh, or a frame cap */
  FNL_LIMITER_BLOCKED, /* a thread did not run, for a reason that the trace does not show */
  FNL_N_LIMITERS,
} FnlLimiter;

typedef struct
{
  FnlLimiter limiter;
  gboolean is_of_log; /* it rests on the columns of a frame log */

  /* The thread that limits, else the frame's own; or NULL. It lasts as long as the session. */
  const char *thread;

  /* Within the frame. */
  FnlTime cpu;    /* that thread's work */
  FnlTime gpu;    /* the union of the queues */
  FnlTime pacing; /* on the critical path */

  gboolean lacks_cpu_time; /* the trace has CPU times, but none for that thread in this frame */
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

/* For the whole frames in @range. @wait_pattern is as for fnl_waits_new(). Free it with g_free().
 */
FnlFrameLimits *fnl_frame_limits_new (const FnlSession *session,
                                      FnlRange range,
                                      const char *wait_pattern,
                                      GCancellable *cancellable,
                                      GError **error);

/* "unknown", "cpu", "gpu" or "pacing"; never translated. What a blocked thread waited for is
 * unknown. */
const char *fnl_limiter_get_key (FnlLimiter limiter);

/* Translated. */
const char *fnl_limiter_get_title (FnlLimiter limiter);

/* Whether its `thread` stands for a log's one figure for the CPU. */
gboolean fnl_frame_limit_is_whole_cpu (const FnlFrameLimit *limit);

/* The same with the name of a thread that limits, as a placeholder (fnl-placeholder.h). */
char *fnl_frame_limit_dup_name (const FnlFrameLimit *limit);

/* Findings, a row for each limiter with its share of the frames in @range, the largest first. The
 * evidence is its longest frame. */
FnlTable *fnl_limiter_table_new (FnlSession *session, const FnlFrameLimits *limits, FnlRange range);

/* Findings, a row for each frame. */
FnlTable *fnl_frame_limit_table_new (FnlSession *session, const FnlFrameLimits *limits);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlFrameLimits, g_free)

G_END_DECLS
