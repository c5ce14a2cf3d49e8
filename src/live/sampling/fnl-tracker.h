/* Tracks the processes and threads of a sampled program. The perf, timer or /proc capture reports
 * events to it, and it turns them into batches of FnlObservation. Only the capture thread uses
 * it. */

#pragma once

#include "fnl-observation.h"
#include "fnl-problem-log.h"
#include "fnl-tick-weights.h"

/* The most threads at a time whose states (running, ready or blocked) are tracked. Further threads
 * get only samples. */
#define FNL_MAX_FOLLOWED_THREADS 512

/* At most this many stacks of blocked threads are copied in one poll, so that the buffers of
 * samples do not overflow meanwhile. */
#define FNL_MAX_WAITS_PER_POLL 16

typedef struct
{
  GPid pid;
  char name[FNL_THREAD_NAME_SIZE];
  FnlAddressSpace *space;
  guint n_threads;

  /* For mappings that must be read from /proc: when they were last read, to tell whether `space` is
   * out of date. */
  FnlTime maps_time; /* 0 if they were never read */
  guint32 maps_version;
} FnlTrackedProcess;

typedef enum
{
  FNL_TRACKED_UNKNOWN,
  FNL_TRACKED_RUNNING,
  FNL_TRACKED_PREEMPTED,
  FNL_TRACKED_BLOCKED,
} FnlTrackedState;

/* The copied stack of a blocked thread. It is valid only if the thread turns out to have stayed
 * blocked past `copied_at`. */
typedef struct
{
  FnlRawStack *stack; /* NULL if no stack was copied */
  guint32 holder;
  FnlTime copied_at;
  gboolean was_tried;
  gboolean is_shown; /* the wait has been reported as still going on */
} FnlTrackedWait;

typedef struct
{
  guint32 id;
  FnlTrackedProcess *process;
  char name[FNL_THREAD_NAME_SIZE];
  gboolean is_ours;    /* a thread of the trace library or the Vulkan layer, which is left out */
  gboolean has_states; /* the thread is among the first FNL_MAX_FOLLOWED_THREADS */

  FnlTrackedState state;
  FnlTime since;
  FnlTime ready;       /* when the running thread began to wait for its core */
  guint32 core;        /* the core that the running thread is on */
  FnlTime shown_until; /* the current run has been reported up to this time */
  FnlTrackedWait wait;
  FnlTickWeights weights; /* used only when sampling with timers */

  FnlTime first_seen;
  GArray *held; /* observations held back until `is_ours` is known; or NULL */

  gpointer data; /* private data of the capture */
} FnlTrackedThread;

typedef struct
{
  FnlProblemLog *problems;
  GHashTable *threads;   /* from an id to its FnlTrackedThread */
  GHashTable *processes; /* from an id to its FnlTrackedProcess */
  GDestroyNotify free_thread_data;

  /* private */
  FnlModuleSet *modules;
  FnlUnwinder *unwinder;
  FnlObservationBatch *batch;
  guint n_followed;
  guint8 *wait_buffer;
  FnlUnwoundStack unwound;
} FnlTracker;

#define FNL_TRACKER_FOR_EACH_THREAD(tracker, thread)                                               \
  GHashTableIter thread##_iter;                                                                    \
  g_hash_table_iter_init (&thread##_iter, (tracker)->threads);                                     \
  for (FnlTrackedThread * thread;                                                                  \
       g_hash_table_iter_next (&thread##_iter, NULL, (gpointer *) &thread);)

FnlTracker *fnl_tracker_new (FnlModuleSet *modules, FnlProblemLog *problems);
void fnl_tracker_free (FnlTracker *self);

FnlTrackedThread *fnl_tracker_find_thread (const FnlTracker *self, guint32 id);

/* Adds a thread, and its process if that is new. The thread inherits the name of @parent, and a new
 * process inherits its mappings. Without a @parent, the name is read from /proc and nothing is
 * mapped. */
FnlTrackedThread *fnl_tracker_add_thread (FnlTracker *self,
                                          GPid pid,
                                          guint32 id,
                                          const FnlTrackedThread *parent,
                                          FnlTime time);
void fnl_tracker_rename_thread (FnlTracker *self, FnlTrackedThread *thread, const char *name);

/* Ends and frees @thread, and frees its process too if it has no other threads. */
void fnl_tracker_end_thread (FnlTracker *self, FnlTrackedThread *thread, FnlTime time);

/* Notes that @thread got a core at @time. @ready is when it began to wait for one. A @ready of
 * FNL_TIME_NONE means the time of its preemption if it was preempted, and otherwise @time. */
void fnl_tracker_switch_in (FnlTracker *self,
                            FnlTrackedThread *thread,
                            FnlTime ready,
                            FnlTime time,
                            guint32 core);
void fnl_tracker_switch_out (FnlTracker *self,
                             FnlTrackedThread *thread,
                             FnlTime time,
                             FnlLeftState state);

/* Unwinds @copy, a stack of @thread. The result is valid until the next call. */
const FnlUnwoundStack *fnl_tracker_unwind (FnlTracker *self,
                                           const FnlTrackedThread *thread,
                                           const FnlStackCopy *copy);

/* Adds a sample, and takes ownership of @stack. @stack is NULL for a timer tick in the kernel,
 * where no stack is captured. */
void fnl_tracker_add_sample (FnlTracker *self,
                             FnlTrackedThread *thread,
                             FnlTime time,
                             FnlTime weight,
                             FnlRawStack *stack);

/* Adds a stack that is not a sample, such as one from a page fault, and takes ownership of it. It
 * has no weight, and only helps to guess the callers of nearby time in the kernel. */
void fnl_tracker_add_landmark (FnlTracker *self, FnlTrackedThread *thread, FnlRawStack *stack);

/* Whether the stack of @thread should be copied: it has been blocked long enough at @now, and no
 * copy has been tried during this wait. */
gboolean fnl_tracker_wants_wait (const FnlTrackedThread *thread, FnlTime now);

/* Copies and unwinds the stack of the blocked @thread into its `wait`. Returns the stack, which is
 * valid until the next unwinding, or NULL on failure. */
const FnlUnwoundStack *fnl_tracker_copy_wait (FnlTracker *self, FnlTrackedThread *thread);

/* Notes that @thread was still in its current state at @time. A long run or wait is reported now,
 * so that a live view shows it before it ends. */
void fnl_tracker_confirm (FnlTracker *self, FnlTrackedThread *thread, FnlTime time);

void fnl_tracker_report_crowd (FnlTracker *self, guint n_threads);
void fnl_tracker_report_lost (FnlTracker *self, guint64 n_records);
void fnl_tracker_report_vanished (FnlTracker *self);

/* Returns the observations since the last call. With @is_last, the runs and waits of all threads
 * end at @now. */
FnlObservationBatch *fnl_tracker_take_batch (FnlTracker *self, FnlTime now, gboolean is_last);
