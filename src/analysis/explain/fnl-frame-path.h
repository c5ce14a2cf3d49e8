/* The critical path of one game frame. It is traced back from the frame's end to its start, always
 * along the dependency that ended last. Each moment of the frame gets one track and one
 * FnlTimeUse. */

#pragma once

#include "fnl-arrow.h"
#include "fnl-findings.h"

typedef enum
{
  FNL_USE_WORK,        /* a thread or a queue ran */
  FNL_USE_INTERRUPTED, /* off the CPU in the midst of work, for an unknown reason */
  FNL_USE_PREEMPTED,   /* ready to run, but without a core */
  FNL_USE_OFF_CPU,     /* asleep or blocked, but not inside a wait span */
  FNL_USE_WAIT,        /* in a wait whose cause the trace does not show */
  FNL_USE_UNSIGNALLED, /* waiting for a fence whose signalling thread shows no work */
  FNL_USE_PACING,      /* held back to keep a frame rate */
  FNL_USE_QUEUED,      /* ready to start or resume, but has not done so yet */
  FNL_USE_UNTRACED,    /* the trace cannot tell */
  FNL_N_USES,
} FnlTimeUse;

/* The coarser groups of FnlTimeUse that users see. */
typedef enum
{
  FNL_PATH_RUNNING,
  FNL_PATH_QUEUED,
  FNL_PATH_BLOCKED,
  FNL_PATH_PREEMPTED,
  FNL_PATH_UNTRACED,
  FNL_N_PATH_STATES,
} FnlPathState;

typedef struct
{
  FnlRange range;
  FnlTrackId track;
  FnlTimeUse use;
  const char *name; /* owned by the FnlFramePath */
  FnlItem evidence;
} FnlPathStep;

/* A wait for a lock, which the path follows to the thread that held it. */
typedef struct
{
  FnlItem wait;
  FnlRange range; /* the part of the wait that is within the frame */
  FnlMoment release;
} FnlLockWait;

typedef struct
{
  FnlRange range; /* the frame's start and end */
  GArray *steps;  /* FnlPathStep; they tile the range, in order. A frame log has none. */
  GArray *locks;  /* FnlLockWait */
  FnlTime totals[FNL_N_PATH_STATES]; /* time in each state; they add up to the frame's length */

  /* private */
  GStringChunk *names;
} FnlFramePath;

/* Creates an empty path for the frame that covers @range. */
FnlFramePath *fnl_frame_path_new (FnlRange range);
void fnl_frame_path_free (FnlFramePath *self);

FnlTime fnl_frame_path_sum_use (const FnlFramePath *self, FnlTrackId track, FnlTimeUse use);

/* Lists an FnlArrow for each place where the path changes tracks. */
GArray *fnl_frame_path_list_arrows (const FnlFramePath *self, const FnlSession *session);

/* Makes a table of findings with a row for each step of @path. */
FnlTable *fnl_frame_path_table_new (FnlSession *session, const FnlFramePath *path);

FnlPathState fnl_time_use_get_state (FnlTimeUse use);

/* The name of @state in JSON, such as "queued". */
const char *fnl_path_state_get_key (FnlPathState state);

/* The translated name of @state. */
const char *fnl_path_state_get_title (FnlPathState state);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlFramePath, fnl_frame_path_free)
