/* What the files that explain a frame share: suspects, and the frames that it is compared with. */

#pragma once

#include "fnl-account-private.h"
#include "fnl-explain.h"

/* An excess below this share of the frame is noise. */
#define FNL_NOISE_FLOOR 0.01

typedef struct
{
  const char *name;  /* NULL for time outside any span */
  const char *track; /* the track's name */
  FnlCause cause;
  gboolean is_background; /* it ran throughout the frame and held nothing up */
  FnlItem evidence;
  FnlTime time; /* exclusive */
  double usual_time;
  guint64 count; /* calls in the frame; 0 if the suspect is not a timer */
  double usual_count;

  double blame;       /* the part of its excess that is on the critical path */
  FnlLimiter limiter; /* what the `blame` counts towards */
  FnlTime off_cpu;    /* the part of its time on the critical path that was not work */
  FnlTime ran;        /* as in FnlCulprit */
  gboolean is_queued; /* as in FnlCulprit */

  /* Set for a timer that waits for a lock. */
  FnlTime lock_time;
  const FnlLockWait *longest_lock;
} FnlSuspect;

static inline double
fnl_suspect_get_excess (const FnlSuspect *suspect)
{
  return (double) suspect->time - suspect->usual_time;
}

static inline gboolean
fnl_suspect_is_of_limiter (const FnlSuspect *suspect, const FnlFrameLimit *limit)
{
  return suspect->limiter == limit->limiter
         && (!fnl_limiter_is_thread (limit->limiter)
             || g_strcmp0 (suspect->track, limit->thread) == 0);
}

/* A frame, and the frames that it is compared with, which are those of the accountant. */
typedef struct
{
  const FnlAccountant *accountant;
  guint64 frame;
  const FnlFrameAccount *account;
  gboolean has_median; /* without one, every usual time is 0 */
  GStringChunk *names; /* for the suspects' strings */
} FnlInquiry;

/* The median of a value for each of the accountant's frames. Reorders @values. */
double fnl_inquiry_get_usual (const FnlInquiry *inquiry, FnlTime *values);

/* Each appends to @suspects (FnlSuspect) whatever took time in the frame, in no particular
 * order. */
gboolean fnl_suspects_add_from_trace (GArray *suspects,
                                      const FnlInquiry *inquiry,
                                      GCancellable *cancellable,
                                      GError **error);
void fnl_suspects_add_from_log (GArray *suspects, const FnlInquiry *inquiry);

/* Findings, a row for each of @suspects. */
FnlTable *fnl_suspect_table_new (FnlSession *session, const GArray *suspects);

FnlReason fnl_suspect_find_reason (const FnlSuspect *suspect);

/* Findings about what happened in the game frame at @index and in its two neighbours. Also counts
 * the frame's pipeline compiles into @verdict. */
FnlTable *fnl_nearby_table_new (FnlSession *session, guint64 index, FnlVerdict *verdict);

/* The sampled functions (FnlFunctionSuspect) with an excess on the frame's critical path, the
 * likeliest cause first. The usual frames are those no longer than @longest_usual. */
GArray *fnl_function_suspects_list (const FnlInquiry *inquiry,
                                    FnlTime longest_usual,
                                    GCancellable *cancellable);
FnlTable *fnl_function_suspect_table_new (FnlSession *session, const GArray *suspects);
