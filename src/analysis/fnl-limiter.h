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
  FNL_LIMITER_PACING, /* presentation, or a frame cap */
  FNL_N_LIMITERS,
} FnlLimiter;

typedef struct
{
  FnlLimiter limiter;
  FnlTrackId thread; /* the one that limits, else the busiest; or FNL_ID_NONE */
  FnlTime cpu;       /* that thread's time less its waits */
  FnlTime gpu;       /* the union of the queues: during the frame, or for it if that is more */
  FnlTime pacing;    /* the most that one thread waited for presentation or a frame cap */
} FnlFrameLimit;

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

/* "unknown", "cpu", "gpu" or "pacing"; never translated. */
const char *fnl_limiter_get_key (FnlLimiter limiter);

/* Translated. */
const char *fnl_limiter_get_title (FnlLimiter limiter);

/* The same, but the name of a thread that limits. */
const char *fnl_frame_limit_get_title (const FnlFrameLimit *limit, const FnlSession *session);

/* Findings, a row for each limiter with its share of the frames in @range, the largest first. The
 * evidence is its longest frame. */
FnlTable *fnl_limiter_table_new (FnlSession *session, const FnlFrameLimits *limits, FnlRange range);

/* Findings, a row for each frame. */
FnlTable *fnl_frame_limit_table_new (FnlSession *session, const FnlFrameLimits *limits);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlFrameLimits, g_free)

G_END_DECLS
