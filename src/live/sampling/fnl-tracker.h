/* Follows the processes and threads of a sampled program, and turns what a capture reports about
 * them into observations. Only the capture thread uses it. */

#pragma once

#include "fnl-observation.h"
#include "fnl-problem-log.h"
#include "fnl-tick-weights.h"

/* Threads past this many at once get samples, but no states. */
#define FNL_MAX_FOLLOWED_THREADS 512

typedef struct
{
  GPid pid;
  char name[FNL_THREAD_NAME_SIZE];
  FnlAddressSpace *space;
  guint n_threads;

  /* For a capture that is not told of mappings, and must read them. */
  FnlTime maps_time; /* when they were last read, or 0 */
  guint32 maps_version;
} FnlTrackedProcess;

typedef enum
{
  FNL_THREAD_UNKNOWN,
  FNL_THREAD_RUNNING,
  FNL_THREAD_PREEMPTED,
  FNL_THREAD_BLOCKED,
} FnlThreadState;

/* The stack of a blocked thread. It counts only if the thread stays blocked past `copied_at`. */
typedef struct
{
  FnlRawStack *stack; /* or NULL */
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

  FnlThreadState state;
  FnlTime since;
  FnlTime ready;       /* of the current turn */
  guint32 core;        /* of the current turn */
  FnlTime shown_until; /* how much of the current turn has been reported */
  FnlTrackedWait wait;
  FnlTickWeights weights; /* only with timers */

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

/* Adds a thread, and its process if that is new. The thread takes its name from @parent, and a new
 * process its mappings. Without a @parent, the name is read from /proc and nothing is mapped. */
FnlTrackedThread *fnl_tracker_add_thread (FnlTracker *self,
                                          GPid pid,
                                          guint32 id,
                                          const FnlTrackedThread *parent,
                                          FnlTime time);
void fnl_tracker_rename_thread (FnlTracker *self, FnlTrackedThread *thread, const char *name);

/* Frees @thread, and its process if it was the last. */
void fnl_tracker_end_thread (FnlTracker *self, FnlTrackedThread *thread, FnlTime time);

/* Notes that @thread got a core. @ready is when it began to wait for one, or FNL_TIME_NONE to go by
 * its state. */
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

/* Adds a sample, and takes @stack. NULL stands for a timer tick in the kernel, which gives no
 * stack. */
void fnl_tracker_add_sample (FnlTracker *self,
                             FnlTrackedThread *thread,
                             FnlTime time,
                             FnlTime weight,
                             FnlRawStack *stack);

/* Takes @stack, in which @thread was just seen other than by a timer's sample, such as at a page
 * fault. It stands for no time. */
void fnl_tracker_add_landmark (FnlTracker *self, FnlTrackedThread *thread, FnlRawStack *stack);

/* Whether @thread has been blocked long enough at @now, and its stack has not been asked for. */
gboolean fnl_tracker_wants_wait (const FnlTrackedThread *thread, FnlTime now);

/* Fills the `wait` of a blocked thread. Returns its stack as fnl_tracker_unwind() does, or NULL. */
const FnlUnwoundStack *fnl_tracker_copy_wait (FnlTracker *self, FnlTrackedThread *thread);

/* Reports the long turn or wait that @thread is known to have been in until @time, so that a live
 * view has it before it ends. */
void fnl_tracker_confirm (FnlTracker *self, FnlTrackedThread *thread, FnlTime time);

void fnl_tracker_report_crowd (FnlTracker *self, guint n_threads);
void fnl_tracker_report_lost (FnlTracker *self, guint64 n_records);
void fnl_tracker_report_vanished (FnlTracker *self);

/* The observations since the last call. With @is_last, all turns and waits end at @now. */
FnlObservationBatch *fnl_tracker_take_batch (FnlTracker *self, FnlTime now, gboolean is_last);
