/* Maps Tracy's data to a session. A .tracy file and a live connection encode it in unrelated ways,
 * so each has a decoder of its own, and both call these functions.
 *
 * Times are nanoseconds since the game's client started. On a connection, a name may come long
 * after the first data that uses it. */

#pragma once

#include "build/fnl-builder.h"
#include "build/fnl-scope-run.h"
#include "io/fnl-slice.h"

typedef struct _FnlTracyTrace FnlTracyTrace;
typedef struct _FnlTracyFrameSet FnlTracyFrameSet;
typedef struct _FnlTracyLock FnlTracyLock;
typedef struct _FnlTracyQueue FnlTracyQueue;

/* The kinds of Tracy data that a session cannot hold, which are counted and skipped. */
typedef enum
{
  FNL_TRACY_SKIPPED_CALL_STACK,   /* the call stack of a zone, a message or an allocation */
  FNL_TRACY_SKIPPED_COLOR,        /* the colour of a source location, zone, message or plot */
  FNL_TRACY_SKIPPED_CPU_TOPOLOGY, /* counted once for each hardware thread */
  FNL_TRACY_SKIPPED_FRAME_IMAGE,
  FNL_TRACY_SKIPPED_GPU_ANNOTATION,
  FNL_TRACY_SKIPPED_HARDWARE_SAMPLE,
  FNL_TRACY_SKIPPED_LOCK_MARK,
  FNL_TRACY_SKIPPED_MACHINE_CODE,
  FNL_TRACY_SKIPPED_PARAMETER,
  FNL_TRACY_SKIPPED_SLEEP_STACK, /* a sleeping thread's stack with no matching context switch */
  FNL_TRACY_SKIPPED_SOURCE_FILE,
  FNL_TRACY_SKIPPED_STRAY_TEXT, /* a zone text, name or value while no zone is open */
  FNL_TRACY_SKIPPED_SYMBOL,
  FNL_TRACY_SKIPPED_THREAD_GROUP,
  FNL_TRACY_SKIPPED_UNSTARTED_TURN, /* a thread left a core, but was not seen to get it */
  FNL_TRACY_SKIPPED_UNTIMED_SAMPLE,
  FNL_TRACY_N_SKIPPED,
} FnlTracySkipped;

/* A thread or a fiber. Its zone events are buffered here, so that its lock waits, which arrive
 * separately, can be merged in by time. */
typedef struct
{
  guint64 id;
  gboolean is_fiber;

  /* private */
  FnlTracyTrace *trace;
  FnlTrackWriter *writer; /* NULL until the thread has data to show */
  char *name;

  FnlScopeEvent *events;
  guint n_events;
  guint capacity;
  guint n_old_events;  /* how many of `events` were already buffered at the last flush */
  guint64 n_released;  /* how many events have been passed to `writer` in all */
  FnlTime released_at; /* the time of the last event that went to the writer */
  guint64 depth;

  GArray *open_notes;   /* the names, texts and values attached to open zones, outermost first */
  guint64 noted_depth;  /* the zone depth of the last entry of `open_notes`, or G_MAXUINT64 */
  GQueue written_notes; /* encoded zone arguments, each with its position among `events` */

  GArray *waits; /* lock waits that are still to be merged with `events` */
  guint n_written_waits;
  gboolean are_waits_sorted;
  guint n_idle_flushes;

  FnlTime turn_start; /* the start of its last time slice on a core, or FNL_TIME_NONE */
  FnlTime turn_end;
  FnlLeftState turn_state;
  /* The intervals in which the thread was blocked, to be paired with the stacks in `sleeps`. */
  GArray *blocks;
  GArray *sleeps;
} FnlTracyThread;

/* @is_live is for a connection, where a lock wait may arrive after the zones around it, so zones
 * must be buffered. */
FnlTracyTrace *fnl_tracy_trace_new (FnlBuilder *builder, gboolean is_live);
void fnl_tracy_trace_free (FnlTracyTrace *self);

/* These implement FnlFormat's flush(), finish() and forget() for both Tracy readers. */
void fnl_tracy_trace_flush (FnlTracyTrace *self);
void fnl_tracy_trace_finish (FnlTracyTrace *self);
void fnl_tracy_trace_forget (FnlTracyTrace *self, FnlUsage *usage);

/* Facts about the profiled program */

void fnl_tracy_set_program (FnlTracyTrace *self, FnlSlice name, guint64 pid, guint64 unix_start);
void fnl_tracy_set_host (FnlTracyTrace *self, FnlSlice description);
void fnl_tracy_add_app_info (FnlTracyTrace *self, FnlSlice text);
void fnl_tracy_report_crash (FnlTracyTrace *self, guint64 thread, FnlTime time, const char *text);
void fnl_tracy_skip (FnlTracyTrace *self, FnlTracySkipped what, guint64 count);

/* Threads and zones */

/* Returns the thread @id, which is made on first use and lasts as long as @self. */
FnlTracyThread *fnl_tracy_ensure_thread (FnlTracyTrace *self, guint64 id);
FnlTracyThread *fnl_tracy_find_thread (FnlTracyTrace *self, guint64 id);
gboolean fnl_tracy_thread_has_track (const FnlTracyThread *self);
void fnl_tracy_thread_set_name (FnlTracyThread *self, const char *name);
void fnl_tracy_thread_make_fiber (FnlTracyThread *self);

/* Marks @self as running during @range. This is for fibers, and for a thread that is still on its
 * core and so has no complete context switch yet. */
void fnl_tracy_thread_add_run (FnlTracyThread *self, FnlRange range);

/* Names the reserved @timer after @name, or else @function. Each string may be NULL. */
void fnl_tracy_define_timer (FnlTracyTrace *self,
                             FnlTimerId timer,
                             const char *name,
                             const char *function,
                             const char *file,
                             guint32 line);

/* The slow paths of the inline functions that begin and end a zone. */
void fnl_tracy_thread_make_room (FnlTracyThread *self);
void fnl_tracy_thread_show_note (FnlTracyThread *self);
void fnl_tracy_thread_end_note (FnlTracyThread *self);

static inline void
fnl_tracy_zone_begin (FnlTracyThread *thread, FnlTime time, FnlTimerId timer)
{
  if (G_UNLIKELY (thread->n_events == thread->capacity))
    fnl_tracy_thread_make_room (thread);
  if (G_UNLIKELY (thread->noted_depth == thread->depth))
    fnl_tracy_thread_show_note (thread);

  thread->events[thread->n_events++] = (FnlScopeEvent){ time, timer };
  thread->depth++;
}

static inline void
fnl_tracy_zone_end (FnlTracyThread *thread, FnlTime time)
{
  if (G_UNLIKELY (thread->n_events == thread->capacity))
    fnl_tracy_thread_make_room (thread);
  if (G_UNLIKELY (thread->noted_depth == thread->depth))
    fnl_tracy_thread_end_note (thread);

  thread->events[thread->n_events++] = (FnlScopeEvent){ time, FNL_ID_NONE };
  thread->depth -= thread->depth > 0;
}

/* Starts the fast path for files, whose lock waits are all known before their zones. Writes the
 * buffered events, and opens @run, which is valid up to the next lock wait. The run may end at most
 * @n_endable of the open zones, and none that has arguments. Returns FALSE if no run can start. */
gboolean fnl_tracy_thread_start_run (FnlTracyThread *self, guint64 n_endable, FnlScopeRun *run);
void fnl_tracy_thread_finish_run (FnlTracyThread *self, FnlScopeRun run);

/* Each of these adds an argument to the innermost open zone, if there is one. */
void fnl_tracy_zone_set_name (FnlTracyThread *thread, FnlSlice name);
void fnl_tracy_zone_add_text (FnlTracyThread *thread, FnlSlice line);
void fnl_tracy_zone_add_value (FnlTracyThread *thread, guint64 value);

/* Locks, whose events come in order of time */

/* The kinds of lock event. Tracy's files store these numbers. */
typedef enum
{
  FNL_TRACY_LOCK_WAIT,
  FNL_TRACY_LOCK_OBTAIN,
  FNL_TRACY_LOCK_RELEASE,
  FNL_TRACY_LOCK_SHARED_WAIT,
  FNL_TRACY_LOCK_SHARED_OBTAIN,
  FNL_TRACY_LOCK_SHARED_RELEASE,
  FNL_TRACY_N_LOCK_EVENTS,
} FnlTracyLockEvent;

FnlTracyLock *fnl_tracy_ensure_lock (FnlTracyTrace *self, guint32 id);
void fnl_tracy_remove_lock (FnlTracyTrace *self, guint32 id);

#define FNL_TRACY_MAX_LOCK_NAME_LENGTH 1024

/* Names the lock. A custom name from the game (@is_given) wins over that of its declaration. */
void fnl_tracy_lock_set_name (FnlTracyLock *self, FnlSlice name, gboolean is_given);

/* @thread is ignored for FNL_TRACY_LOCK_RELEASE, since the holder is known. */
void fnl_tracy_lock_add_event (FnlTracyLock *self,
                               FnlTracyLockEvent event,
                               guint64 thread,
                               FnlTime time);

/* Declares that all lock events up to @time have arrived, so zones up to then can be written. */
void fnl_tracy_settle_locks (FnlTracyTrace *self, FnlTime time);

/* Frames and sections */

/* Returns the frame set called @name, or the main one for NULL. It is made on first use, and lasts
 * as long as @self. */
FnlTracyFrameSet *fnl_tracy_ensure_frame_set (FnlTracyTrace *self, const char *name);
FnlTracyFrameSet *fnl_tracy_ensure_vsync_set (FnlTracyTrace *self, guint32 display);

/* Handles Tracy's FrameMark, which ends one frame and begins the next. */
void fnl_tracy_frame_mark (FnlTracyFrameSet *set, FnlTime time);
void fnl_tracy_frame_begin (FnlTracyFrameSet *set, FnlTime time);
void fnl_tracy_frame_end (FnlTracyFrameSet *set, FnlTime time);

/* Adds a Tracy section as an async span. The end of @range is FNL_TIME_NONE if it never ended. */
void fnl_tracy_add_section (FnlTracyTrace *self, guint16 category, FnlRange range, FnlSlice text);
void fnl_tracy_name_sections (FnlTracyTrace *self, guint16 category, FnlSlice name);

/* Declares that no further section starts before @time, so that earlier ones can be shown. */
void fnl_tracy_settle_sections (FnlTracyTrace *self, FnlTime time);

/* Counters and messages */

/* The kinds of plot. Tracy's files store these numbers. */
typedef enum
{
  FNL_TRACY_PLOT_OF_GAME = 0,
  FNL_TRACY_PLOT_CPU_LOAD = 2,
  FNL_TRACY_PLOT_POWER = 3,
} FnlTracyPlotKind;

/* Returns the counter for the plot of that @kind and @name, made on first use. The id stays valid,
 * even under the flight recorder. */
FnlCounterId fnl_tracy_ensure_plot (FnlTracyTrace *self, FnlTracyPlotKind kind, const char *name);
void fnl_tracy_set_plot_format (FnlTracyTrace *self, const char *name, guint8 format);
void fnl_tracy_add_plot_value (FnlTracyTrace *self, FnlCounterId plot, FnlTime time, double value);

/* These add and name a counter of a memory pool's used bytes. A NULL @name is the default pool. */
FnlCounterId fnl_tracy_add_pool (FnlTracyTrace *self);
void fnl_tracy_name_pool (FnlTracyTrace *self, FnlCounterId pool, const char *name);

/* The level given to messages from versions of Tracy that have no message levels. */
#define FNL_TRACY_LEVEL_INFO 2

typedef struct
{
  FnlTime time;
  FnlSlice text;
  guint8 source; /* 0 is the game, 1 Tracy itself */
  guint8 level;  /* the severity, from 0 (trace) to 5 (fatal) */
} FnlTracyMessage;

/* Adds a message. @thread may be NULL. */
void fnl_tracy_add_message (FnlTracyTrace *self,
                            FnlTracyThread *thread,
                            const FnlTracyMessage *message);

/* The GPU */

typedef struct
{
  FnlRange cpu;   /* when its commands were recorded */
  FnlRange gpu;   /* when it ran; a timestamp that never arrived is FNL_TIME_NONE */
  guint64 thread; /* the thread that recorded the zone */
  FnlTimerId timer;
  gboolean is_outermost;
} FnlTracyGpuZone;

/* Adds the queue for one of Tracy's GPU contexts. It lasts as long as @self. */
FnlTracyQueue *fnl_tracy_add_queue (FnlTracyTrace *self, guint8 api);
void fnl_tracy_queue_set_name (FnlTracyQueue *self, FnlSlice name);

/* Adds a GPU zone. Call it for the zones inside a zone before calling it for that zone. */
void fnl_tracy_queue_add_zone (FnlTracyQueue *self, const FnlTracyGpuZone *zone);

/* Declares that no further zone starts on the GPU before @time, so that the earlier ones can be
 * nested and shown. */
void fnl_tracy_queue_settle (FnlTracyQueue *self, FnlTime time);

/* Samples and scheduling */

/* The function and source line that a code address resolves to. Each string may be NULL. */
typedef struct
{
  const char *function;
  const char *file;
  guint32 line;
} FnlTracyFunction;

void fnl_tracy_set_sampling_period (FnlTracyTrace *self, FnlTime period);

/* Defines the @functions at @address: the inlined ones first, and last the one that they are
 * inlined into. */
void fnl_tracy_define_address (FnlTracyTrace *self,
                               guint64 address,
                               const char *module,
                               const FnlTracyFunction *functions,
                               guint n_functions);

/* Interns the stack of @addresses, innermost first. Use the id at once: the flight recorder frees
 * ids that nothing refers to. */
FnlStackId fnl_tracy_intern_stack (FnlTracyTrace *self, const guint64 *addresses, gsize length);

/* Adds a stack sample. With @is_sleep, @stack is where the thread went to sleep; otherwise it is
 * where the thread was running. */
void fnl_tracy_add_sample (FnlTracyThread *thread,
                           FnlTime time,
                           FnlStackId stack,
                           gboolean is_sleep);

typedef struct
{
  FnlTime woken; /* when the thread was woken, or FNL_TIME_NONE */
  FnlRange range;
  guint8 core;
  guint8 state; /* Tracy's code for the thread's state when it left the core */
} FnlTracyTurn;

/* The FnlTracyTurn.state for a time slice whose final thread state was not recorded. */
#define FNL_TRACY_STATE_UNKNOWN 0

/* Adds a time slice that @thread spent on a core. A thread's slices must come in order. @name
 * labels a thread of another process, and may be NULL. */
void fnl_tracy_add_turn (FnlTracyThread *thread, const FnlTracyTurn *turn, const char *name);
