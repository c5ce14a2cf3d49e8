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
  /* Word 0 has the ticks and the scope's tag. If that is 0, word 1 has the call site (origin). */
  FNL_TRACE_ENTRY_END,
  /* Word 0 has the ticks and the tag; word 1 the calling function (high half) and the site id. */
  FNL_TRACE_ENTRY_BEGIN,
  FNL_TRACE_ENTRY_RECORD,    /* word 0: the time in ticks; then a FnlTracePacked */
  FNL_TRACE_ENTRY_RECORD_AT, /* word 0: the time in nanoseconds; then a FnlTracePacked */
} FnlTraceEntry;

#define FNL_TRACE_ENTRY_BITS 2
#define FNL_TRACE_ENTRY_MASK 3u
#define FNL_TRACE_TAG_MASK ((1u << FNL_TRACE_TAG_BITS_) - 1)

/* The head of a record in a chunk. Its numbers follow, then its strings, each with its NUL. */
typedef struct
{
  uint16_t type;
  uint16_t n_words; /* the size of the whole entry, in 64-bit words */
  uint16_t n_numbers;
  uint16_t n_strings;
} FnlTracePacked;

/* A scope from fnl_trace_begin() that may have been closed by the wrong fnl_trace_end(). If an
 * extra end shows up later, the thread's spans may be wrong from `since` on. */
typedef struct
{
  int64_t since; /* the time of the first end call that may have been one too many */
  FnlTraceBegin begin;
  bool is_set;
  /* The scope was closed from an unfamiliar call site, and not in the function that began it. */
  bool is_foreign;
} FnlTraceDoubt;

typedef struct FnlTraceThread
{
  struct FnlTraceThread *next;
  uint32_t id;

  /* The members of this group are written by the thread itself. */
  FnlTraceChunk *first;
  FnlTraceChunk *last;
  uint64_t lost;
  int64_t lost_since;
  int64_t n_unrecorded; /* begins minus ends of scopes, while they were not being recorded */
  bool exited;

  /* The members of this group are used only by the sender. */
  FnlTraceChunk *reading;
  uint32_t n_read;
  int64_t last_time;
  size_t n_too_deep;
  /* This plus `n_unrecorded` is the number of ends that may still come without an open scope,
   * because their begins were lost or not recorded, or their scopes were closed early. */
  int64_t n_ends_due;
  FnlWireScopes scopes;
  /* Maps a scope's depth to the function that called fnl_trace_begin(); NULL until needed. */
  uint32_t *functions;
  /* When the sender began to hold back a fnl_trace_end() that may have no matching begin; 0 if it
   * holds none back. */
  int64_t waiting_since;
  FnlTraceDoubt doubt;
  bool has_erred; /* the thread has called fnl_trace_end() once too often */
  FnlTraceRunDelay run_delay;

  /* Guarded by the lock of the list of threads. */
  int64_t cpu_time;
  uint64_t cpu_frame;
} FnlTraceThread;

/* Fibers get thread ids from this value on. Linux gives no thread such an id. */
#define FNL_TRACE_FIRST_FIBER_ID 0x40000000u

/* The recording state of a thread or a fiber. Before its first event, only `id` needs to be set. */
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

/* Whether @scope has the name @name or, if @name is NULL, the site id @site. */
static inline bool
fnl_trace_scope_is (const FnlWireOpenScope *scope, uint32_t site, const char *name)
{
  return name ? scope->name != NULL && strcmp (scope->name, name) == 0 : scope->site == site;
}

/* Returns the calling thread's id. The first call on a thread also registers the thread's name,
 * which viewers are sent until the thread exits. */
uint32_t fnl_trace_thread_introduce (void);

/* Saves the calling thread's recording state in @previous, and replaces it with @next. */
void fnl_trace_thread_swap_context (FnlTraceContext *previous, const FnlTraceContext *next);

void fnl_trace_thread_record (int64_t time, const FnlWireRecord *record);

/* Counts the calling thread's scopes while they are not recorded: @change is +1 for a begin, and -1
 * for an end. */
void fnl_trace_thread_count_unrecorded (int change);

/* Samples each thread's CPU time at the start of @frame, and records how much it used in the frame
 * before. That frame began at @previous_start, which is 0 if it was not recorded. */
void fnl_trace_threads_sample_cpu (uint64_t frame, int64_t previous_start);

/* Only the sender calls this and fnl_trace_threads_remove(). No other thread removes entries, so
 * the sender can walk the list without the lock. */
FnlTraceThread *fnl_trace_threads_get_first (void);
void fnl_trace_threads_remove (FnlTraceThread *thread);

/* The lock of the list of threads. It is also held across a fork. */
void fnl_trace_threads_lock (void);
void fnl_trace_threads_unlock (void);

/* Forgets every thread, in the child of a fork. */
void fnl_trace_threads_reset (void);
