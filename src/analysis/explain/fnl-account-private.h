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
#include "scan/fnl-innermost-spans-private.h"

typedef struct
{
  FnlFramePath *path;
  FnlFrameLimit limit;
} FnlFrameAccount;

typedef struct
{
  const FnlCounter *cpu_times;  /* the thread's CPU time in each frame, or NULL */
  const FnlCounter *run_delays; /* the thread's run delay in each frame, or NULL */
  GArray *batches;    /* FnlGpuWork, sorted by start; NULL unless the track is a queue with work */
  GArray *task_waits; /* FnlTaskWait, sorted by start; NULL if the track has none */
} FnlTrackFacts;

/* The data needed to work out where the time went in each of a range of game frames. Any number of
 * threads may use it at once. */
typedef struct
{
  const FnlSession *session;
  guint64 first_frame;
  guint64 n_frames;
  FnlRange range; /* the time that the accountant's frames cover */
  FnlCadences *cadences;
  FnlLogColumns *log; /* NULL unless the session is a frame log */

  FnlTrackId game_thread; /* FNL_ID_NONE if the trace has none; likewise `render_thread` */
  FnlTrackId render_thread;
  FnlWaits *waits;
  FnlWordPattern *display_names;
  FnlWordPattern *cap_names;
  FnlWordPattern *condition_names; /* matches condition waits, which games report like locks */
  FnlWordPattern *lone_call_names; /* matches calls that no thread wakes: sleeps, file I/O */
  FnlIdMap threads_by_id;          /* operating system's thread id -> FnlTrackId */
  FnlTrackFacts *tracks;
  FnlFrameBlocks *active_threads;
  GArray *queues;   /* FnlTrackId, of the queues that have work */
  GArray *gpu_busy; /* FnlRange, sorted: the times when any GPU queue was busy */
} FnlAccountant;

/* Prepares the accounts of @n_frames game frames from @first_frame on. @wait_pattern is as for
 * fnl_waits_new(). */
FnlAccountant *fnl_accountant_new (const FnlSession *session,
                                   guint64 first_frame,
                                   guint64 n_frames,
                                   const char *wait_pattern);
void fnl_accountant_free (FnlAccountant *self);

/* Finds the critical path and the limiter of the game frame at @index, which must be among the
 * accountant's frames. The caller frees the result's `path`. */
FnlFrameAccount fnl_accountant_take_account (const FnlAccountant *self, guint64 index);

/* Lists what @thread did (FnlSegment) in any game frame, not only in the accountant's. */
GArray *fnl_accountant_list_activity (const FnlAccountant *self, FnlTrackId thread, guint64 index);

/* The segments of @thread in the game frame @frame, split where it went on or off the CPU. Those
 * moments come from its context switches, or else from its @cpu_times and @run_delays per frame,
 * which may be NULL. */
GArray *fnl_thread_list_activity (const FnlTrack *thread,
                                  FnlRange frame,
                                  const FnlWaits *waits,
                                  const FnlCounter *cpu_times,
                                  const FnlCounter *run_delays);

/* The total length of the @segments whose activity is FNL_ACTIVITY_WORK. */
FnlTime fnl_segments_sum_work (const GArray *segments);

/* Whether context switches or @cpu_times tell for how long @thread ran in @frame. */
gboolean fnl_thread_is_measured (const FnlTrack *thread,
                                 FnlRange frame,
                                 const FnlCounter *cpu_times);

/* The time within @range during which any GPU queue was busy. */
FnlTime fnl_accountant_measure_gpu (const FnlAccountant *self, FnlRange range);

/* The limiter that the time of @step counts towards. */
FnlLimiter fnl_path_step_get_limiter (const FnlPathStep *step, const FnlSession *session);

/* The rows of a frame log from which one frame's CPU, GPU and present times are read. They can
 * differ around a hitch, whose times a log may list in a neighbouring row. */
typedef struct
{
  guint64 cpu;
  guint64 gpu;
  guint64 present;
} FnlLogRows;

/* The busy time of the busiest thread in the frame at @index of a frame log. */
FnlTime fnl_log_measure_work (const FnlLogColumns *log, guint64 index);
FnlLogRows fnl_log_find_rows (const FnlAccountant *accountant, guint64 index);
FnlFrameAccount fnl_log_take_account (const FnlAccountant *accountant, guint64 index);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlAccountant, fnl_accountant_free)
