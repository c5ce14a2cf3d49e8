/* Why a frame took as long as it did, as data. */

#pragma once

#include "frames/fnl-limiter.h"

typedef enum
{
  FNL_STANDING_NO_MEDIAN,    /* there are too few frames to compare it with */
  FNL_STANDING_USUAL,        /* the frame is not much longer than the median */
  FNL_STANDING_SLOW_STRETCH, /* the frame is much longer, but so are those around it */
  FNL_STANDING_SLOW,
} FnlStanding;

/* What a suspect did for most of its time. */
typedef enum
{
  FNL_CAUSE_NONE,
  FNL_CAUSE_WORK, /* on a thread or on the GPU */
  FNL_CAUSE_PREEMPTED,
  FNL_CAUSE_OFF_CPU,
  FNL_CAUSE_WAIT,
  FNL_CAUSE_LOCK,
  FNL_CAUSE_STALL, /* a fence was not signalled, or something ready did not start */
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
  FnlTime excess;      /* over a usual frame; all of its time without a median */
  FnlTime ran;         /* its time on the CPU, if it was both on and off the CPU for long; else 0 */
  gboolean is_queued;  /* the culprit was ready to go on, but did not start */
  const char *holder;  /* of a lock */
  const char *held_in; /* the holder's span, or NULL */
} FnlCulprit;

/* A sampled function that a frame has more of than a usual one. A name that is unknown is NULL. */
typedef struct
{
  const char *name;
  const char *module;
  const char *track;
  gboolean is_blocked;
  gboolean is_new;   /* the function is absent from usual frames */
  gboolean is_cause; /* the function best explains its thread's excess in this state */
  FnlTime time;      /* with its callees */
  FnlTime excess;
  guint64 n_samples;
  FnlItem evidence;

  /* The members from here on are set only if `is_cause` is. */
  const char *caller;
  const char *inner;  /* a callee that has most of the excess, such as "read" */
  const char *holder; /* the thread whose lock it waited for */
  FnlTrackId holder_track;
  const char *held_in; /* the holder's function */
} FnlFunctionSuspect;

/* The strings of a verdict live as long as the FnlExplanation that holds it. */
typedef struct
{
  gint64 number;
  FnlTime length;
  gboolean is_unfinished; /* the frame has not ended, so its length is a lower bound */
  FnlStanding standing;
  FnlTime median; /* 0 when there is none */

  FnlCulprit chief;
  FnlCulprit next;
  FnlFunctionSuspect function; /* the chief culprit in samples; its name may be NULL */
  gboolean is_sampled;         /* the chief culprit's thread has stack samples */
  FnlFrameLimit limit;
  gboolean is_limited_elsewhere; /* the chief culprit is not what limits the frame */

  guint n_compiles; /* of pipelines and shaders, that began in the frame */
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
