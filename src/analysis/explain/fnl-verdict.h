/* The verdict on a frame: why it took as long as it did, as data that can be turned into text. */

#pragma once

#include "frames/fnl-limiter.h"

typedef enum
{
  FNL_STANDING_NO_MEDIAN,    /* the trace has too few frames for a median */
  FNL_STANDING_USUAL,        /* the frame is not much longer than the median */
  FNL_STANDING_SLOW_STRETCH, /* the frame is well above the median, but so are its neighbours */
  FNL_STANDING_SLOW,
} FnlStanding;

/* What a suspect did for most of its time. */
typedef enum
{
  FNL_CAUSE_NONE,
  FNL_CAUSE_WORK, /* it worked, on a thread or on the GPU */
  FNL_CAUSE_PREEMPTED,
  FNL_CAUSE_OFF_CPU,
  FNL_CAUSE_WAIT,
  FNL_CAUSE_LOCK,
  FNL_CAUSE_STALL, /* it waited for an unsignalled fence, or was ready but did not start */
  FNL_CAUSE_PACING,
  FNL_CAUSE_UNTRACED,
  FNL_N_CAUSES,
} FnlCause;

typedef enum
{
  FNL_REASON_NONE,
  FNL_REASON_NEW,
  FNL_REASON_MORE_CALLS,
  FNL_REASON_SLOWER_CALLS,
  FNL_N_REASONS,
} FnlReason;

typedef struct
{
  FnlCause cause;   /* FNL_CAUSE_NONE when there is no culprit */
  const char *name; /* NULL for time outside any span */
  const char *track;
  FnlReason reason;
  FnlTime excess; /* time beyond its usual time; all of its time if the trace has no median */
  /* The culprit's CPU time, if it was both on and off the CPU for long; else 0. */
  FnlTime ran;
  gboolean is_queued;  /* the culprit was ready to go on, but did not start */
  const char *holder;  /* for FNL_CAUSE_LOCK, the name of the thread that held the lock */
  const char *held_in; /* the name of the span in which the lock was held, or NULL */
} FnlCulprit;

/* A sampled function that took longer in a frame than in a usual one. Unknown names are NULL. */
typedef struct
{
  const char *name;
  const char *module;
  const char *track;
  gboolean is_blocked;
  gboolean is_new; /* the function is absent from usual frames */
  /* This function best explains the excess of its thread's running time, or of its blocked time. */
  gboolean is_cause;
  FnlTime time; /* time in the frame, including its callees */
  FnlTime excess;
  guint64 n_samples;
  FnlItem evidence;

  /* The members from here on are set only if `is_cause` is. */
  const char *caller;
  const char *inner;  /* a callee that has most of the excess, such as "read" */
  const char *holder; /* the name of the thread that held the lock that this function waited for */
  FnlTrackId holder_track;
  const char *held_in; /* the function that the lock's holder was in */
} FnlFunctionSuspect;

/* The strings of a verdict live as long as the FnlExplanation that holds it. */
typedef struct
{
  gint64 number;
  FnlTime length;
  gboolean is_unfinished; /* the frame has not ended, so its length is a lower bound */
  FnlStanding standing;
  FnlTime median; /* the median frame length, or 0 if there are too few frames */

  FnlCulprit chief;
  FnlCulprit next;
  FnlFunctionSuspect function; /* the sampled function most to blame; its name is NULL if none is */
  gboolean is_sampled;         /* the chief culprit's thread has stack samples */
  FnlFrameLimit limit;
  gboolean is_limited_elsewhere; /* the chief culprit is not part of the frame's limiter */

  guint n_compiles; /* the pipeline and shader compiles that began in the frame */
  FnlTime compile_time;
  gboolean has_lost_data;
} FnlVerdict;

/* The verdict as a few translated sentences. */
char *fnl_verdict_dup_text (const FnlVerdict *self);

/* The chief cause in a few words, such as "Replant meadow" or "Lock: AssetTable". */
char *fnl_verdict_dup_brief (const FnlVerdict *self);

/* The name of @cause in JSON, such as "off-cpu"; NULL for FNL_CAUSE_NONE. */
const char *fnl_cause_get_key (FnlCause cause);

/* The translated name of @reason; empty for FNL_REASON_NONE. */
const char *fnl_reason_get_title (FnlReason reason);
