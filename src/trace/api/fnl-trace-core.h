/* The internals of the public calls, and how several copies of the library in a process cooperate.
 *
 * A game, its plug-ins and the Vulkan layer may each link the library statically. The first copy to
 * be loaded does the work, and the others call it through its FnlTraceCore. They may be of
 * different releases, so this struct only ever grows at its end, and a member after
 * `memory_is_claimed` may only be used after FNL_TRACE_CORE_HAS(). */

#pragma once

#include <fenceline/trace.h>

#include "fnl-trace-origin.h"
#include "fnl-wire.h"

#define FNL_TRACE_HIDDEN __attribute__ ((visibility ("hidden")))

/* List each file that uses FNL_TRACE_THREAD_LOCAL in `trace_tls_sources` in meson.build. Those
 * files are built a second time with dynamic TLS, for modules that are loaded with dlopen(). */
#ifdef FNL_TRACE_DYNAMIC_TLS
#define FNL_TRACE_THREAD_LOCAL __thread
#else
#define FNL_TRACE_THREAD_LOCAL __thread __attribute__ ((tls_model ("initial-exec")))
#endif

#define FNL_TRACE_LIKELY(condition) __builtin_expect (!!(condition), 1)

/* Pass this as the time of a record to mean "the current time". */
#define FNL_TRACE_NOW FNL_TRACE_NOW_

/* Internal record types, which the sender converts and never writes as they are. See
 * fnl-trace-nesting.h for tags, and fnl-trace-origin.h for functions and origins. */
enum
{
  FNL_TRACE_RECORD_BEGIN = 0xff00, /* fields: site id, tag, calling function */
  FNL_TRACE_RECORD_BEGIN_NAMED,    /* fields: flags, tag, calling function; string: name */
  FNL_TRACE_RECORD_END,            /* fields: tag, origin */
  FNL_TRACE_RECORD_CPU_TIME,       /* fields: thread id, CPU time used in ns, time of the reading */
  FNL_TRACE_RECORD_PARK,           /* a fiber was suspended; no fields, like RESUME and FIBER_END */
  FNL_TRACE_RECORD_RESUME,
  FNL_TRACE_RECORD_FIBER_END,
};

/* A flag of a site or a named scope: the scope is a layer's, and not the game's. */
#define FNL_TRACE_SCOPE_OF_LAYER (1u << 6)

typedef enum
{
  FNL_TRACE_FRAME_OP_BEGIN,
  FNL_TRACE_FRAME_OP_END,
  FNL_TRACE_FRAME_OP_WHOLE,
  FNL_TRACE_FRAME_OP_CURRENT,
  FNL_TRACE_FRAME_OP_IS_CLAIMED,
  FNL_TRACE_FRAME_OP_ANNOUNCE,
} FnlTraceFrameOp;

/* Which part of a definition (a record that names a thread, a counter or the like) is its key.
 * There is at most one definition for each record type and key. */
typedef enum
{
  FNL_TRACE_KEY_NONE,
  FNL_TRACE_KEY_NUMBER,
  FNL_TRACE_KEY_STRING,
  FNL_TRACE_KEY_CONTENT, /* the key is every field but the first number, which is assigned an id */
} FnlTraceKey;

typedef struct
{
  size_t size;

  int (*init) (const FnlTraceOptions *options);
  void (*shutdown) (void);
  void (*flush) (void);
  uint16_t (*listen_port) (void);
  void (*watch_kinds) (uint32_t *kinds, bool watch);
  void (*add_handler) (FnlTraceCommandFunc func, void *data);
  void (*remove_handler) (FnlTraceCommandFunc func, void *data);

  uint32_t (*thread_id) (void);
  void (*record) (int64_t time, const FnlWireRecord *record);
  uint32_t (*define) (FnlTraceKey key, const FnlWireRecord *record);
  void (*forget) (FnlTraceKey key, const FnlWireRecord *record);

  uint64_t (*new_id) (void);
  uint64_t (*frame) (FnlTraceFrameOp op,
                     FnlTraceFrameType type,
                     int64_t start,
                     int64_t end,
                     bool fallback);
  uint32_t (*queue_new) (uint64_t handle, bool fallback);
  bool (*queue_is_claimed) (uint32_t queue);
  bool (*memory_is_claimed) (bool claim);

  void (*count_unrecorded) (int change);

  FnlTraceFiber *(*fiber_new) (const char *name);
  void (*fiber_free) (FnlTraceFiber *fiber);
  FnlTraceFiber *(*fiber_switch) (FnlTraceFiber *fiber);
} FnlTraceCore;

#define FNL_TRACE_CORE_HAS(core, member) ((core)->size > offsetof (FnlTraceCore, member))

/* This copy of the library's own table of functions. */
extern const FnlTraceCore fnl_trace_local_core FNL_TRACE_HIDDEN;

/* The table of functions that this copy calls, or NULL before its constructor has run. */
extern const FnlTraceCore *fnl_trace_chosen_core FNL_TRACE_HIDDEN;

/* Returns the table of functions that all copies of the library in the process share. */
const FnlTraceCore *fnl_trace_core (void);

/* Whether this copy of the library was started with FNL_TRACE_INIT_FALLBACK, as a layer's is. */
bool fnl_trace_is_fallback (void);

/* The slow paths of beginning and ending a scope. fnl-trace-thread.c has the fast ones. */
void fnl_trace_record_begin (FnlTraceSite *site, uint32_t tag, uint32_t function, int64_t time);
void fnl_trace_record_end (uint32_t tag, uint64_t origin, int64_t time);

/* Begin and end the scope that the library puts around a wait for a lock or for tasks. */
void fnl_trace_record_wait_begin (const char *name);
void fnl_trace_record_wait_end (void);

/* Records an event at @time, if @kind is on. The other arguments are those of FNL_WIRE_RECORD(). */
#define FNL_TRACE_EMIT_AT(kind, time, ...)                                                         \
  do                                                                                               \
    {                                                                                              \
      if (fnl_trace_is_on (kind))                                                                  \
        fnl_trace_core ()->record (time, FNL_WIRE_RECORD (__VA_ARGS__));                           \
    }                                                                                              \
  while (0)

#define FNL_TRACE_EMIT(kind, ...) FNL_TRACE_EMIT_AT (kind, FNL_TRACE_NOW, __VA_ARGS__)
#define FNL_TRACE_DEFINE(key, ...) fnl_trace_core ()->define (key, FNL_WIRE_RECORD (__VA_ARGS__))
