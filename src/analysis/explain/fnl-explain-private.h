/* Types and functions shared by the files that explain a slow frame, mainly to find its
 * suspects. */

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
  gboolean is_background; /* the span ran throughout the frame, but is not on the critical path */
  FnlItem evidence;
  FnlTime time; /* exclusive time in the frame */
  double usual_time;
  guint64 count; /* calls in the frame; 0 if the suspect is not a timer */
  double usual_count;

  double blame;       /* the part of its excess that is on the critical path */
  FnlLimiter limiter; /* the limiter that the suspect's time on the critical path counts towards */
  FnlTime off_cpu;    /* the part of its time on the critical path that was not work */
  /* the suspect's CPU time, if it was both on and off the CPU for long; else 0 */
  FnlTime ran;
  gboolean is_queued; /* the suspect was ready to go on, but did not start */

  /* For a timer that waits for a lock: the total time of those waits, and the longest of them. */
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

/* The frame to be explained, and an accountant over the neighbouring frames it is compared with. */
typedef struct
{
  const FnlAccountant *accountant;
  guint64 frame;
  const FnlFrameAccount *account;
  gboolean has_median; /* there are enough frames for a median; if not, every usual time is 0 */
  GStringChunk *names; /* owns strings that the suspects point to */
} FnlInquiry;

/* The median of @values, which has one value for each of the accountant's frames, or 0 if there are
 * too few frames. Reorders @values. */
double fnl_inquiry_get_usual (const FnlInquiry *inquiry, FnlTime *values);

/* These two append an FnlSuspect to @suspects for everything that took time in the frame, in no
 * particular order. One is for traces with threads, the other for frame logs. */
gboolean fnl_suspects_add_from_trace (GArray *suspects,
                                      const FnlInquiry *inquiry,
                                      GCancellable *cancellable,
                                      GError **error);
void fnl_suspects_add_from_log (GArray *suspects, const FnlInquiry *inquiry);

/* Makes a table of findings with a row for each of @suspects (FnlSuspect). */
FnlTable *fnl_suspect_table_new (FnlSession *session, const GArray *suspects);

FnlReason fnl_suspect_find_reason (const FnlSuspect *suspect);

/* Makes a table of findings: the pipeline compiles, events, bookmarks and log lines in the game
 * frame at @index and its two neighbours. Also counts the frame's own compiles into @verdict. */
FnlTable *fnl_nearby_table_new (FnlSession *session, guint64 index, FnlVerdict *verdict);

/* The sampled functions (FnlFunctionSuspect) with an excess on the frame's critical path, the
 * likeliest cause first. The usual frames are those no longer than @longest_usual. */
GArray *fnl_function_suspects_list (const FnlInquiry *inquiry,
                                    FnlTime longest_usual,
                                    GCancellable *cancellable);
FnlTable *fnl_function_suspect_table_new (FnlSession *session, const GArray *suspects);
