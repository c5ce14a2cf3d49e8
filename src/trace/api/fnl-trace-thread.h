/* A game thread's side of recording: appending to its own chunk, and the list of such threads. */

#pragma once

#include "fnl-trace-pool.h"
#include "fnl-wire-writer.h"
#include "sender/fnl-trace-pairs.h"
#include "sender/fnl-trace-run-delay.h"
#include "system/fnl-trace-clock.h"

/* A chunk holds entries of whole 64-bit words. An entry's first word has its FnlTraceEntry in the
 * low bits, and its time in the high bits. */
typedef enum
{
  FNL_TRACE_ENTRY_END,       /* ticks and a tag; then an origin, if the tag is 0 */
  FNL_TRACE_ENTRY_BEGIN,     /* ticks and a tag; then a function (high half) and a site */
  FNL_TRACE_ENTRY_RECORD,    /* ticks, then a FnlTracePacked */
  FNL_TRACE_ENTRY_RECORD_AT, /* nanoseconds, then a FnlTracePacked */
} FnlTraceEntry;

#define FNL_TRACE_ENTRY_BITS 2
#define FNL_TRACE_ENTRY_MASK 3u
#define FNL_TRACE_TAG_MASK ((1u << FNL_TRACE_TAG_BITS_) - 1)
#define FNL_TRACE_MAX_STRINGS 4

/* The head of a record in a chunk. Its numbers follow, then its strings, each with its NUL. */
typedef struct
{
  uint16_t type;
  uint16_t n_words; /* of the whole entry */
  uint16_t n_numbers;
  uint16_t n_strings;
} FnlTracePacked;

/* A hand-begun scope that was closed although an end may yet turn out to be left over. */
typedef struct
{
  int64_t since; /* the time of the first end that may have been an extra one */
  FnlTraceBegin begin;
  bool is_set;
  bool is_foreign; /* the end that closed the scope fitted badly */
} FnlTraceDoubt;

typedef struct FnlTraceThread
{
  struct FnlTraceThread *next;
  uint32_t id;

  /* Written by the thread. */
  FnlTraceChunk *first;
  FnlTraceChunk *last;
  uint64_t lost;
  int64_t lost_since;
  int64_t n_unrecorded; /* begins minus ends, while scopes were off */
  bool exited;

  /* Used only by the sender. */
  FnlTraceChunk *reading;
  uint32_t n_read;
  int64_t last_time;
  size_t n_too_deep;
  int64_t n_ends_due; /* plus n_unrecorded: the ends to expect for scopes that are not open */
  FnlWireScopes scopes;
  uint32_t *functions; /* by depth, where each open hand-begun scope began; NULL before the first */
  int64_t waiting_since; /* while an end is held back in case it is an extra one; or else 0 */
  FnlTraceDoubt doubt;
  bool has_erred; /* the thread has had an extra end */
  FnlTraceRunDelay run_delay;

  /* Guarded by the lock of the list of threads. */
  int64_t cpu_time;
  uint64_t cpu_frame;
} FnlTraceThread;

/* Fibers record as threads do, with ids from here on. Linux gives no thread such an id. */
#define FNL_TRACE_FIRST_FIBER_ID 0x40000000u

/* Where the events of a thread or a fiber go. One that has not recorded yet needs only its id. */
typedef struct
{
  FnlTraceChunk *chunk;
  FnlTraceThread *thread;
  uint32_t id;
  int64_t n_unrecorded;
} FnlTraceContext;

static inline uint32_t
fnl_trace_entry_get_tag (uint64_t word)
{
  return word >> FNL_TRACE_ENTRY_BITS & FNL_TRACE_TAG_MASK;
}

/* Returns the time of the entry whose first word is @word. */
static inline int64_t
fnl_trace_entry_get_time (uint64_t word, const FnlTraceClock *clock)
{
  if ((word & FNL_TRACE_ENTRY_MASK) == FNL_TRACE_ENTRY_RECORD_AT)
    return (int64_t) word >> FNL_TRACE_ENTRY_BITS;
  return fnl_trace_clock_convert (clock, word);
}

/* Whether @scope has @name, or @site if @name is NULL. */
static inline bool
fnl_trace_scope_is (const FnlWireOpenScope *scope, uint32_t site, const char *name)
{
  return name ? scope->name != NULL && strcmp (scope->name, name) == 0 : scope->site == site;
}

/* Returns the calling thread's id. The first call also defines its name, until the thread exits. */
uint32_t fnl_trace_thread_introduce (void);

/* Makes the calling thread record into @next, and stores its context until now in @previous. */
void fnl_trace_thread_swap_context (FnlTraceContext *previous, const FnlTraceContext *next);

void fnl_trace_thread_record (int64_t time, const FnlWireRecord *record);

/* Counts the calling thread's scopes while they are not recorded: @change is +1 for a begin, and -1
 * for an end. */
void fnl_trace_thread_count_unrecorded (int change);

/* Samples each thread's CPU time at the start of @frame, and records how much it used in the frame
 * before. That frame began at @previous_start, which is 0 if it was not recorded. */
void fnl_trace_threads_sample_cpu (uint64_t frame, int64_t previous_start);

/* Only the sender calls these two. Nobody else removes threads, so it can walk the list without the
 * lock. */
FnlTraceThread *fnl_trace_threads_get_first (void);
void fnl_trace_threads_remove (FnlTraceThread *thread);

/* The lock of the list of threads. It is also held across a fork. */
void fnl_trace_threads_lock (void);
void fnl_trace_threads_unlock (void);

/* Forgets every thread, in the child of a fork. */
void fnl_trace_threads_reset (void);
