/* The account of a frame: where its time went. The limiter, the suspects and the verdict are all
 * read from it, so they cannot contradict each other or the critical path. */

#pragma once

#include "fnl-frame-path.h"
#include "fnl-id-map.h"
#include "fnl-waits.h"
#include "frames/fnl-frame-cadence-private.h"
#include "frames/fnl-limiter.h"
#include "frames/fnl-log-columns-private.h"
#include "scan/fnl-frame-blocks-private.h"

typedef struct
{
  FnlFramePath *path;
  FnlFrameLimit limit;
} FnlFrameAccount;

typedef struct
{
  const FnlCounter *cpu_times;  /* or NULL */
  const FnlCounter *run_delays; /* or NULL */
  GArray *batches;    /* FnlGpuWork, by start; NULL unless the track is a queue with work */
  GArray *task_waits; /* FnlTaskWait, by start; or NULL */
} FnlTrackFacts;

/* What the accounts of a run of game frames share. Any number of threads may use it at once. */
typedef struct
{
  const FnlSession *session;
  guint64 first_frame;
  guint64 n_frames;
  FnlRange range; /* the time that those frames cover */
  FnlCadences *cadences;
  FnlLogColumns *log; /* NULL unless the session is a frame log */

  FnlTrackId game_thread; /* or FNL_ID_NONE, as for `render_thread` */
  FnlTrackId render_thread;
  FnlWaits *waits;
  FnlWordPattern *display_names;
  FnlWordPattern *cap_names;
  FnlWordPattern *condition_names; /* names of condition waits, which are reported like locks */
  FnlWordPattern *lone_call_names; /* of blocking calls that no other thread ends */
  FnlIdMap threads_by_id;          /* by the system's id */
  FnlTrackFacts *tracks;
  FnlFrameBlocks *active_threads;
  GArray *queues;   /* FnlTrackId, of the queues that have work */
  GArray *gpu_busy; /* FnlRange, by start: the union of the queues */
} FnlAccountant;

/* Prepares the accounts of @n_frames game frames from @first_frame on. @wait_pattern is as for
 * fnl_waits_new(). */
FnlAccountant *fnl_accountant_new (const FnlSession *session,
                                   guint64 first_frame,
                                   guint64 n_frames,
                                   const char *wait_pattern);
void fnl_accountant_free (FnlAccountant *self);

/* The account of the frame at @index, which must be one of the accountant's. The caller frees
 * `path`. */
FnlFrameAccount fnl_accountant_take_account (const FnlAccountant *self, guint64 index);

/* The segments (FnlSegment) of @thread in any game frame. */
GArray *fnl_accountant_list_activity (const FnlAccountant *self, FnlTrackId thread, guint64 index);

/* Whether context switches or @cpu_times tell for how long @thread ran in @frame. */
gboolean fnl_thread_is_measured (const FnlTrack *thread,
                                 FnlRange frame,
                                 const FnlCounter *cpu_times);

/* For how much of @range any queue was busy. */
FnlTime fnl_accountant_measure_gpu (const FnlAccountant *self, FnlRange range);

/* The limiter that the time of @step counts towards. */
FnlLimiter fnl_path_step_get_limiter (const FnlPathStep *step, const FnlSession *session);

/* The rows of a frame log that have the times of a frame. They differ only around a hitch. */
typedef struct
{
  guint64 cpu;
  guint64 gpu;
  guint64 present;
} FnlLogRows;

/* The functions for frame logs, which have figures for each frame but no tracks. */
FnlTime fnl_log_measure_work (const FnlLogColumns *log, guint64 index);
FnlLogRows fnl_log_find_rows (const FnlAccountant *accountant, guint64 index);
FnlFrameAccount fnl_log_take_account (const FnlAccountant *accountant, guint64 index);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlAccountant, fnl_accountant_free)
