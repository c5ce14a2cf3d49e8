/* libfenceline-trace: what a game calls to be seen in Fenceline.
 *
 *   fnl_trace_init (NULL);
 *   while (running)
 *     {
 *       fnl_trace_frame_begin (FNL_TRACE_FRAME_GAME);
 *       FNL_TRACE_SCOPE ("Update");
 *       ...
 *     }
 *
 * - Every call may be made from any thread, also before fnl_trace_init() and after
 *   fnl_trace_shutdown(), but not from a signal handler. Recording never waits for a viewer.
 * - Times are nanoseconds of CLOCK_MONOTONIC. In a struct, a time, thread or frame of 0 is unknown.
 * - Strings are UTF-8, are copied, may be NULL, and are cut at FNL_TRACE_MAX_STRING bytes.
 * - Zero a struct before filling it in. Later releases add fields only at its end, and read them
 *   only when a new flag says so.
 * - With FNL_TRACE_DISABLE defined, all of this compiles to nothing and needs no library.
 * - <fenceline/trace.hpp> adds classes for C++. <fenceline/trace-vulkan.h> and
 *   <fenceline/trace-opengl.h> time the GPU.
 *
 * SPDX-License-Identifier: MIT */

#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(__cplusplus)
#define FNL_TRACE_API extern "C"
#elif defined(FNL_TRACE_BUILDING_SHARED_)
#define FNL_TRACE_API extern __attribute__ ((visibility ("default")))
#else
#define FNL_TRACE_API extern
#endif

#define FNL_TRACE_MAX_STRING 4000

/* ---- Starting and stopping ---- */

enum
{
  /* Stay out of the viewer's list of local games. */
  FNL_TRACE_INIT_NO_LOCAL_SOCKET = 1 << 0,
  /* For a layer or overlay that links its own copy of the library. The game's own name, frames, GPU
   * queues and host fence events then take precedence over those that this copy reports, and this
   * copy's fnl_trace_shutdown() only flushes. */
  FNL_TRACE_INIT_FALLBACK = 1 << 1,
};

typedef struct
{
  uint32_t flags;
  const char *name;    /* shown in the viewer; the program's name by default */
  const char *output;  /* a file to record into; FENCELINE_OUTPUT overrides it */
  const char *listen;  /* "PORT" (loopback) or "ADDRESS:PORT"; FENCELINE_LISTEN overrides it */
  const char *token;   /* needed to listen beyond loopback; FENCELINE_TOKEN overrides it */
  size_t memory_limit; /* in bytes, 64 MiB by default; FENCELINE_MEMORY_MB overrides it */
} FnlTraceOptions;

/* Starts the library; @options may be NULL. Returns 0, or the errno of the first output that could
 * not be set up, which is also explained on standard error; the other outputs still work. All
 * copies of the library in a process share one stream, and calls to this are reference-counted. */
FNL_TRACE_API int fnl_trace_init (const FnlTraceOptions *options);

/* Undoes one fnl_trace_init(). The last call sends the remaining events and stops the library, as
 * exit() also does. A later fnl_trace_init() appends to the same file. A crash needs no call:
 * nothing is lost. */
FNL_TRACE_API void fnl_trace_shutdown (void);

/* Returns when all that was recorded so far has been handed to the outputs, or after a second. */
FNL_TRACE_API void fnl_trace_flush (void);

/* The TCP port that is being listened on, or 0. Useful after asking for port 0. */
FNL_TRACE_API uint16_t fnl_trace_listen_port (void);

/* The kinds of data that a viewer can switch on and off. */
enum
{
  FNL_TRACE_KIND_SCOPES = 1 << 0, /* includes waits and locks */
  FNL_TRACE_KIND_FRAMES = 1 << 1,
  FNL_TRACE_KIND_COUNTERS = 1 << 2,
  FNL_TRACE_KIND_MESSAGES = 1 << 3, /* bookmarks and log lines */
  FNL_TRACE_KIND_FLOWS = 1 << 4,    /* includes async spans */
  FNL_TRACE_KIND_TASKS = 1 << 5,
  FNL_TRACE_KIND_CPU_TIME = 1 << 6,
  FNL_TRACE_KIND_GPU = 1 << 7,
  FNL_TRACE_KIND_GPU_STATISTICS = 1 << 8, /* the only kind that is off until asked for */
  FNL_TRACE_KIND_GPU_MEMORY = 1 << 9,
  FNL_TRACE_KIND_FRAME_STATS = 1 << 10,
  FNL_TRACE_KIND_ANY = 0x7fffffff,
};

FNL_TRACE_API uint32_t fnl_trace_active_kinds_;

/* Whether someone is listening and one of @kinds is on. The library's calls check this themselves,
 * so ask only to skip work of your own. */
static inline bool
fnl_trace_is_on (uint32_t kinds)
{
  return (__atomic_load_n (&fnl_trace_active_kinds_, __ATOMIC_RELAXED) & kinds) != 0;
}

/* The time now. */
FNL_TRACE_API int64_t fnl_trace_now (void);

/* Returns an id above 2^48 that is unique in the process, for tasks, flows, fences and so on. */
FNL_TRACE_API uint64_t fnl_trace_new_id (void);

/* A fact about the whole run, such as a build number. A later value replaces the earlier. */
FNL_TRACE_API void fnl_trace_metadata (const char *key, const char *value);

/* Reports a problem, such as something that could not be measured. @code is short and stable, such
 * as "no-timestamps". Viewers that attach later are told too. */
FNL_TRACE_API void fnl_trace_problem (const char *code, const char *message);

/* ---- Commands from the viewer ---- */

typedef enum
{
  FNL_TRACE_COMMAND_SET_KINDS = 1,       /* @kinds were switched on or off */
  FNL_TRACE_COMMAND_MEMORY_SNAPSHOT = 2, /* answer with fnl_trace_gpu_memory_begin() and so on */
  FNL_TRACE_COMMAND_CUSTOM = 3,          /* the game gives @text a meaning of its own */
} FnlTraceCommandType;

typedef struct
{
  uint32_t version;
  uint32_t type; /* a FnlTraceCommandType; ignore those that you do not know */
  uint32_t kinds;
  bool enabled;
  const char *text; /* never NULL */
} FnlTraceCommand;

/* A command handler runs on a thread of the library's, for one command at a time. It may record,
 * but must not start or stop the library, nor add or remove handlers. */
typedef void (*FnlTraceCommandFunc) (const FnlTraceCommand *command, void *data);

FNL_TRACE_API void fnl_trace_add_command_handler (FnlTraceCommandFunc func, void *data);

/* Once this returns, @func is not running and will not be called again with @data. */
FNL_TRACE_API void fnl_trace_remove_command_handler (FnlTraceCommandFunc func, void *data);

/* ---- Threads and scopes ---- */

FNL_TRACE_API void fnl_trace_thread_name (const char *name);

/* The id of the calling thread, or of the fiber that it runs, for the `thread` fields and arguments
 * in this header. */
FNL_TRACE_API uint32_t fnl_trace_thread_id (void);

enum
{
  FNL_TRACE_SCOPE_WAIT = 1 << 0, /* the thread is blocked, not working */
};

/* The name and source location of a scope. An FnlTraceSite must be static, and not const. */
typedef struct
{
  const char *name;
  const char *file;
  const char *function;
  uint32_t line;
  uint32_t flags;
  uint32_t id_; /* private to the library; initialise it to 0 */
} FnlTraceSite;

/* Scopes nest: an end closes the thread's innermost one. An extra end is left out and reported; to
 * help the library find it, begin and end a scope in the same function. For work that ends on
 * another thread, use a fiber or an async span. Macros such as FNL_TRACE_SCOPE() are cheaper
 * while nobody listens, as they do not enter the library. */
FNL_TRACE_API void fnl_trace_begin (FnlTraceSite *site);
FNL_TRACE_API void fnl_trace_begin_named (const char *name, uint32_t flags);
FNL_TRACE_API void fnl_trace_end (void);

/* Begin and end a scope at a @time that you measured yourself. A time before the thread's last
 * begin or end is clamped to that. */
FNL_TRACE_API void fnl_trace_begin_at (FnlTraceSite *site, int64_t time);
FNL_TRACE_API void fnl_trace_begin_named_at (const char *name, uint32_t flags, int64_t time);
FNL_TRACE_API void fnl_trace_end_at (int64_t time);

/* Attach an argument to the thread's innermost open scope. */
FNL_TRACE_API void fnl_trace_arg_int (const char *key, int64_t value);
FNL_TRACE_API void fnl_trace_arg_double (const char *key, double value);
FNL_TRACE_API void fnl_trace_arg_string (const char *key, const char *value);

/* Scopes that end with the enclosing block. Only FNL_TRACE_SCOPE_NAMED() takes a name that is not a
 * string literal. In C++, FNL_TRACE_FUNCTION() gives the qualified name, such as Physics::Update.
 */
#define FNL_TRACE_SCOPE(name) FNL_TRACE_SCOPE_ (name, 0, __COUNTER__)
#define FNL_TRACE_WAIT_SCOPE(name) FNL_TRACE_SCOPE_ (name, FNL_TRACE_SCOPE_WAIT, __COUNTER__)
#define FNL_TRACE_FUNCTION() FNL_TRACE_FUNCTION_ (__COUNTER__)
#define FNL_TRACE_SCOPE_NAMED(name) FNL_TRACE_SCOPE_NAMED_ (name, __COUNTER__)

/* ---- Fibers and coroutines ----
 *
 * A fiber has a track of its own, so its scopes may begin on one thread and end on another. While
 * no thread runs it, its open scopes have the wait "Parked" inside them. */

typedef struct FnlTraceFiber FnlTraceFiber;

/* Creates a fiber. A thread shows a span called @name while it runs the fiber. Returns NULL if
 * there is no memory. */
FNL_TRACE_API FnlTraceFiber *fnl_trace_fiber_new (const char *name);

/* Ends the fiber's open scopes and frees it; a later fiber reuses its track. No other thread may be
 * running it. @fiber may be NULL. */
FNL_TRACE_API void fnl_trace_fiber_free (FnlTraceFiber *fiber);

/* Tells the library that the calling thread runs @fiber from now on, or no fiber if @fiber is NULL.
 * Returns the fiber that it ran until now, or NULL. Switch away from a fiber before another thread
 * can resume it. */
FNL_TRACE_API FnlTraceFiber *fnl_trace_fiber_switch (FnlTraceFiber *fiber);

/* ---- Locks ---- */

/* Keep one of these beside each lock. A wait for the lock then shows as a wait scope, with an arrow
 * from the thread that released it. */
typedef struct
{
  const char *name; /* not copied */
  uint32_t waiters_;
  uint32_t releaser_;
  int64_t released_;
} FnlTraceLock;

#define FNL_TRACE_LOCK_INIT(name)                                                                  \
  {                                                                                                \
    (name), 0, 0, 0                                                                                \
  }

/* For any kind of lock: after a try-lock has failed, put _wait_begin() and _wait_end() around the
 * blocking call. Call _release() just before every unlock. */
FNL_TRACE_API void fnl_trace_lock_wait_begin (FnlTraceLock *lock);
FNL_TRACE_API void fnl_trace_lock_wait_end (FnlTraceLock *lock);
FNL_TRACE_API void fnl_trace_lock_release (FnlTraceLock *lock);

/* Replacements for pthread_mutex_lock() and pthread_mutex_unlock() that make the fnl_trace_lock_
 * calls for you. */
FNL_TRACE_API int fnl_trace_mutex_lock (pthread_mutex_t *mutex, FnlTraceLock *lock);
FNL_TRACE_API int fnl_trace_mutex_unlock (pthread_mutex_t *mutex, FnlTraceLock *lock);

/* ---- Frames ---- */

typedef enum
{
  FNL_TRACE_FRAME_GAME,
  FNL_TRACE_FRAME_RENDER,
} FnlTraceFrameType;

/* Begins a frame, ending the open one if there is one, and returns its number, counted from 1. The
 * end of a game frame also records how much CPU time each thread used in it. */
FNL_TRACE_API uint64_t fnl_trace_frame_begin (FnlTraceFrameType type);
FNL_TRACE_API void fnl_trace_frame_end (FnlTraceFrameType type);

/* Reports the current frame as a whole, instead of a begin and an end, and returns its number. */
FNL_TRACE_API uint64_t fnl_trace_frame_at (FnlTraceFrameType type, int64_t start, int64_t end);

/* For use with fnl_trace_frame_at(): announces that the current frame began at @start, so that it
 * shows as a hang if it is never reported. A @start of 0 says that no frame is under way. */
FNL_TRACE_API void fnl_trace_frame_announce (FnlTraceFrameType type, int64_t start);

/* The number of the open frame, or else of the next one. */
FNL_TRACE_API uint64_t fnl_trace_frame_current (FnlTraceFrameType type);

/* For a layer: whether the game itself has begun or reported a frame of @type. */
FNL_TRACE_API bool fnl_trace_frame_is_reported (FnlTraceFrameType type);

/* ---- Counters and messages ---- */

typedef uint32_t FnlTraceCounter;

typedef enum
{
  FNL_TRACE_UNIT_NONE,
  FNL_TRACE_UNIT_BYTES,
  FNL_TRACE_UNIT_NANOSECONDS,
  FNL_TRACE_UNIT_PERCENT,
} FnlTraceUnit;

/* The same @name and @unit give the same counter. */
FNL_TRACE_API FnlTraceCounter fnl_trace_counter_new (const char *name, FnlTraceUnit unit);
FNL_TRACE_API void fnl_trace_counter_set (FnlTraceCounter counter, double value);
FNL_TRACE_API void fnl_trace_counter_set_at (FnlTraceCounter counter, double value, int64_t time);

typedef enum
{
  FNL_TRACE_LOG_DEBUG,
  FNL_TRACE_LOG_INFO,
  FNL_TRACE_LOG_WARNING,
  FNL_TRACE_LOG_ERROR,
} FnlTraceLogLevel;

FNL_TRACE_API void fnl_trace_bookmark (const char *text);
FNL_TRACE_API void fnl_trace_log (FnlTraceLogLevel level,
                                  const char *category,
                                  const char *format,
                                  ...) __attribute__ ((format (printf, 3, 4)));

/* ---- Async spans and flows ---- */

/* Begins a span that may end on another thread. Spans with the same @track are shown together. */
FNL_TRACE_API void fnl_trace_async_begin (uint64_t id, const char *track, const char *name);
FNL_TRACE_API void fnl_trace_async_end (uint64_t id);

/* A flow is drawn as arrows from the scope that calls _begin(), through the scopes that call
 * _step(), to the scope that calls _end(). */
FNL_TRACE_API void fnl_trace_flow_begin (uint64_t id, const char *name);
FNL_TRACE_API void fnl_trace_flow_step (uint64_t id);
FNL_TRACE_API void fnl_trace_flow_end (uint64_t id);

/* ---- Tasks ---- */

typedef enum
{
  FNL_TRACE_TASK_CREATED,
  FNL_TRACE_TASK_LAUNCHED,
  FNL_TRACE_TASK_SCHEDULED,
  FNL_TRACE_TASK_STARTED,
  FNL_TRACE_TASK_FINISHED,
  FNL_TRACE_TASK_COMPLETED,
  FNL_TRACE_TASK_DESTROYED,
} FnlTraceTaskMoment;

/* Records that @task has reached @moment, now and on this thread. Give the @name with any one of a
 * task's moments, and NULL with the rest. This makes no scope: open one between STARTED and
 * FINISHED. */
FNL_TRACE_API void fnl_trace_task (uint64_t task, FnlTraceTaskMoment moment, const char *name);

/* @task cannot start before @prerequisite has completed. */
FNL_TRACE_API void fnl_trace_task_depends (uint64_t task, uint64_t prerequisite);

/* @parent cannot complete before @nested has. */
FNL_TRACE_API void fnl_trace_task_nest (uint64_t parent, uint64_t nested);

/* Begins a wait scope that is linked to the @tasks that it waits for. Waits may nest. */
FNL_TRACE_API void fnl_trace_task_wait_begin (const char *name,
                                              const uint64_t *tasks,
                                              size_t n_tasks);
FNL_TRACE_API void fnl_trace_task_wait_end (void);

/* ---- GPU queues ----
 *
 * These are reported after the fact, from any thread, with GPU times converted to CLOCK_MONOTONIC.
 */

typedef uint32_t FnlTraceGpuQueue; /* 0 means the host (the CPU) */

typedef enum
{
  FNL_TRACE_GPU_QUEUE_GRAPHICS,
  FNL_TRACE_GPU_QUEUE_COMPUTE,
  FNL_TRACE_GPU_QUEUE_TRANSFER,
  FNL_TRACE_GPU_QUEUE_OTHER,
} FnlTraceGpuQueueType;

/* Registers a queue; call this before the first submit. @handle is the graphics API's own, such as
 * the VkQueue. The game's queue supersedes a layer's queue with the same handle, or all of a
 * layer's queues if @handle is 0. */
FNL_TRACE_API FnlTraceGpuQueue fnl_trace_gpu_queue_new (const char *name,
                                                        FnlTraceGpuQueueType type,
                                                        uint64_t handle);
FNL_TRACE_API void fnl_trace_gpu_queue_rename (FnlTraceGpuQueue queue, const char *name);

/* For a layer: whether the game reports this queue itself, so that measuring it is of no use. */
FNL_TRACE_API bool fnl_trace_gpu_queue_is_superseded (FnlTraceGpuQueue queue);

/* Promises that nothing more will be reported on @queue that starts before @time, so that a live
 * view shows its passes at once. Without it they are shown a second late. */
FNL_TRACE_API void fnl_trace_gpu_queue_settle (FnlTraceGpuQueue queue, int64_t time);

/* When, on which thread and in which frame something was submitted to a queue. */
typedef struct
{
  int64_t time;
  uint32_t thread; /* from fnl_trace_thread_id() */
  uint64_t frame;  /* from fnl_trace_frame_current(); a rendering frame if the game reports those */
} FnlTraceGpuSubmit;

/* An interval in which a queue executed, or waited. */
typedef struct
{
  uint32_t flags; /* no flags are defined yet */
  FnlTraceGpuQueue queue;
  int64_t start;
  int64_t end;
  FnlTraceGpuSubmit submit;
} FnlTraceGpuInterval;

FNL_TRACE_API void fnl_trace_gpu_work (const FnlTraceGpuInterval *interval);
FNL_TRACE_API void fnl_trace_gpu_wait (const FnlTraceGpuInterval *interval);

typedef struct
{
  uint64_t vertices;
  uint64_t primitives;
  uint64_t vertex_invocations;
  uint64_t rasterized_primitives; /* sent to clipping */
  uint64_t rendered_primitives;   /* left after clipping */
  uint64_t pixel_invocations;
  uint64_t compute_invocations;
} FnlTraceGpuStatistics;

/* A named span on a queue. Passes nest by their times, and may be reported in any order; of two
 * with the same times, report the outer first. @statistics may be NULL, and includes the nested
 * passes. */
FNL_TRACE_API void fnl_trace_gpu_pass (const char *name,
                                       const FnlTraceGpuInterval *interval,
                                       const FnlTraceGpuStatistics *statistics);

typedef struct
{
  uint32_t flags; /* no flags are defined yet */
  /* This is 0 for an event on the host, whose time and thread then go into `submit`. */
  FnlTraceGpuQueue queue;
  uint64_t fence; /* any number that is never used for another fence */
  uint64_t value;
  int64_t gpu_time;
  FnlTraceGpuSubmit submit;
} FnlTraceGpuFenceEvent;

/* A wait is released by the first signal of its fence with a value at least as large. */
FNL_TRACE_API void fnl_trace_gpu_fence_signal (const FnlTraceGpuFenceEvent *event);
FNL_TRACE_API void fnl_trace_gpu_fence_wait (const FnlTraceGpuFenceEvent *event);

/* Names a fence. The name is kept for later viewers until it is set to NULL. */
FNL_TRACE_API void fnl_trace_gpu_fence_name (uint64_t fence, const char *name);

/* ---- GPU memory ----
 *
 * To report a snapshot, call _begin(), then give its heaps, pools and allocations in that order,
 * then call _end(), all on one thread. Heaps and pools are numbered from 0 as they are given. To
 * show memory use over time, use counters. */

enum
{
  FNL_TRACE_GPU_MEMORY_HOST = 1 << 0,      /* the heap or pool is not on the device */
  FNL_TRACE_GPU_MEMORY_IMAGE = 1 << 1,     /* the allocation is an image, not a buffer */
  FNL_TRACE_GPU_MEMORY_DEDICATED = 1 << 2, /* the allocation has a memory block to itself */
};

typedef struct
{
  uint32_t flags;
  const char *name;
  uint64_t budget; /* 0 if unknown */
  uint64_t allocated;
  uint64_t used;
} FnlTraceGpuHeap;

typedef struct
{
  uint32_t flags;
  const char *name;
  uint64_t budget; /* 0 if unknown */
  uint64_t allocated;
  uint64_t used;
  uint64_t dedicated;   /* bytes in dedicated allocations */
  double fragmentation; /* from 0 to 1 */
} FnlTraceGpuPool;

typedef struct
{
  uint32_t flags;
  uint32_t pool;
  const char *name;
  const char *usage; /* bind flags spelled out, such as "Vertex | Index" */
  uint64_t size;
  double fragmentation;
} FnlTraceGpuAllocation;

FNL_TRACE_API void fnl_trace_gpu_memory_begin (void);
FNL_TRACE_API void fnl_trace_gpu_memory_heap (const FnlTraceGpuHeap *heap);
FNL_TRACE_API void fnl_trace_gpu_memory_pool (const FnlTraceGpuPool *pool);
FNL_TRACE_API void fnl_trace_gpu_memory_allocation (const FnlTraceGpuAllocation *allocation);
FNL_TRACE_API void fnl_trace_gpu_memory_end (void);

/* For a layer: whether the game has taken a memory snapshot itself, in which case the layer should
 * take none. */
FNL_TRACE_API bool fnl_trace_gpu_memory_is_superseded (void);

/* ---- Frame stats: one value for each series and frame ---- */

/* The default category is 0, and adds no prefix to names. */
typedef uint32_t FnlTraceStatCategory;
typedef uint32_t FnlTraceStat;

/* Calling this or fnl_trace_stat_new() again with the same arguments returns the same id. */
FNL_TRACE_API FnlTraceStatCategory fnl_trace_stat_category_new (const char *name);
FNL_TRACE_API FnlTraceStat fnl_trace_stat_new (FnlTraceStatCategory category, const char *name);

FNL_TRACE_API void fnl_trace_stat_begin (FnlTraceStat stat);
FNL_TRACE_API void fnl_trace_stat_end (FnlTraceStat stat);

/* Begins an exclusive timer: one that is paused while another exclusive timer is open inside it. */
FNL_TRACE_API void fnl_trace_stat_begin_exclusive (FnlTraceStat stat);
FNL_TRACE_API void fnl_trace_stat_end_exclusive (FnlTraceStat stat);

typedef enum
{
  FNL_TRACE_STAT_SET,
  FNL_TRACE_STAT_MIN,
  FNL_TRACE_STAT_MAX,
  FNL_TRACE_STAT_ACCUMULATE,
} FnlTraceStatOp;

FNL_TRACE_API void fnl_trace_stat_int (FnlTraceStat stat, FnlTraceStatOp op, int64_t value);
FNL_TRACE_API void fnl_trace_stat_double (FnlTraceStat stat, FnlTraceStatOp op, double value);
FNL_TRACE_API void fnl_trace_stat_event (FnlTraceStatCategory category, const char *text);
FNL_TRACE_API void fnl_trace_stat_metadata (const char *key, const char *value);

enum
{
  FNL_TRACE_CAPTURE_COUNTS = 1 << 0, /* give each series a twin that counts its calls */
};

/* Begins a capture: a run of frames whose stats make one table. The stats of the threads
 * @render_thread and @rhi_thread, either of which may be 0, go by rendering frames instead of game
 * frames. */
FNL_TRACE_API void fnl_trace_stat_capture_begin (const char *name,
                                                 uint32_t render_thread,
                                                 uint32_t rhi_thread,
                                                 uint32_t flags);
FNL_TRACE_API void fnl_trace_stat_capture_end (void);

#include "trace-macros.h"
