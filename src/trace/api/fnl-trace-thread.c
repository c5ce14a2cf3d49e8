#include "fnl-trace-thread.h"

#include <errno.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "fnl-trace-definitions.h"
#include "fnl-trace-fibers.h"
#include "sender/fnl-trace-nesting.h"
#include "system/fnl-trace-clock.h"
#include "system/fnl-trace-heap.h"
#include "system/fnl-trace-mutex.h"

_Static_assert(FNL_TRACE_ENTRY_BITS + FNL_TRACE_TAG_BITS_ == FNL_TRACE_TICKS_SHIFT,
               "The first word of an entry is its ticks, its tag and its type");

/* A dummy chunk that is always full. Threads without a chunk point to it, so that the fast path
 * needs no check for NULL. */
static const FnlTraceChunk no_chunk = { .used = FNL_TRACE_CHUNK_WORDS };
#define NO_CHUNK ((FnlTraceChunk *) &no_chunk)

static FNL_TRACE_THREAD_LOCAL struct
{
  FnlTraceChunk *chunk;
  FnlTraceThread *thread;
  uint32_t id;
  int64_t n_unrecorded;
  bool busy; /* guards against re-entry, since libc may call a malloc() that the game traces */
} current = { .chunk = NO_CHUNK };

static FnlTraceMutex threads_lock;
static FnlTraceHeap heap;
static FnlTraceThread *threads;
static pthread_key_t exit_key;

/* Runs when a thread exits. If a later thread-local destructor records an event, the thread is
 * registered again. */
static void
thread_exiting (void *unused)
{
  fnl_trace_fibers_switch (NULL);
  if (current.thread != NULL)
    __atomic_store_n (&current.thread->exited, true, __ATOMIC_RELEASE);
  current.chunk = NO_CHUNK;
  current.thread = NULL;

  fnl_trace_definitions_forget (FNL_TRACE_KEY_NUMBER,
                                FNL_WIRE_RECORD (FNL_WIRE_THREAD, FNL_WIRE_NUMBERS (current.id)));
}

static void
create_exit_key (void)
{
  pthread_key_create (&exit_key, thread_exiting);
}

static void
watch_exit (void)
{
  static pthread_once_t once = PTHREAD_ONCE_INIT;

  pthread_once (&once, create_exit_key);
  pthread_setspecific (exit_key, &exit_key);
}

uint32_t
fnl_trace_thread_introduce (void)
{
  char name[17] = "";

  if (FNL_TRACE_LIKELY (current.id != 0))
    return current.id;

  current.id = (uint32_t) syscall (SYS_gettid);
  prctl (PR_GET_NAME, name);
  fnl_trace_definitions_add (
      FNL_TRACE_KEY_NUMBER,
      FNL_WIRE_RECORD (FNL_WIRE_THREAD, FNL_WIRE_NUMBERS (current.id), FNL_WIRE_STRINGS (name)));
  watch_exit ();
  return current.id;
}

static FnlTraceThread *
ensure_thread (void)
{
  FnlTraceThread *thread = current.thread;

  if (thread != NULL || current.busy)
    return thread;

  current.busy = true;
  fnl_trace_thread_introduce ();
  watch_exit ();
  current.busy = false;

  fnl_trace_threads_lock ();
  if ((thread = fnl_trace_heap_alloc (&heap, sizeof *thread)))
    {
      thread->id = current.id;
      thread->n_unrecorded = current.n_unrecorded;
      thread->next = threads;
      __atomic_store_n (&threads, thread, __ATOMIC_RELEASE);
    }
  fnl_trace_threads_unlock ();
  return current.thread = thread;
}

void
fnl_trace_thread_count_unrecorded (int change)
{
  current.n_unrecorded += change;
  if (current.thread != NULL)
    __atomic_store_n (&current.thread->n_unrecorded, current.n_unrecorded, __ATOMIC_RELAXED);
}

void
fnl_trace_thread_swap_context (FnlTraceContext *previous, const FnlTraceContext *next)
{
  *previous = (FnlTraceContext){ current.chunk, current.thread, current.id, current.n_unrecorded };
  current.chunk = next->chunk != NULL ? next->chunk : NO_CHUNK;
  current.thread = next->thread;
  current.id = next->id;
  current.n_unrecorded = next->n_unrecorded;
}

static inline uint64_t
stamp (FnlTraceEntry entry, uint32_t tag)
{
  return fnl_trace_clock_ticks () << FNL_TRACE_TICKS_SHIFT | (tag << FNL_TRACE_ENTRY_BITS | entry);
}

/* Gives the calling thread a new chunk. If none is free, counts one lost event and returns NULL. */
static FnlTraceChunk *
next_chunk (void)
{
  int saved_errno = errno;
  FnlTraceThread *thread = ensure_thread ();
  FnlTraceChunk *chunk = thread ? fnl_trace_pool_take () : NULL;

  errno = saved_errno;
  current.chunk = chunk ? chunk : NO_CHUNK;
  if (chunk != NULL)
    {
      chunk->lost_before = __atomic_exchange_n (&thread->lost, 0, __ATOMIC_RELAXED);
      chunk->lost_since = __atomic_load_n (&thread->lost_since, __ATOMIC_RELAXED);
      __atomic_store_n (thread->last ? &thread->last->next : &thread->first, chunk,
                        __ATOMIC_RELEASE);
      __atomic_store_n (&thread->last, chunk, __ATOMIC_RELEASE);
    }
  else if (thread != NULL)
    {
      if (__atomic_load_n (&thread->lost, __ATOMIC_RELAXED) == 0)
        __atomic_store_n (&thread->lost_since, fnl_trace_now (), __ATOMIC_RELAXED);
      __atomic_add_fetch (&thread->lost, 1, __ATOMIC_RELEASE);
    }
  return chunk;
}

void
fnl_trace_thread_record (int64_t time, const FnlWireRecord *record)
{
  FnlTracePacked packed = { (uint16_t) record->type, 0, (uint16_t) record->n_numbers,
                            (uint16_t) record->n_strings };
  FnlTraceChunk *chunk = current.chunk;
  size_t lengths[FNL_WIRE_MAX_STRINGS];
  size_t size = (2 + record->n_numbers) * sizeof (uint64_t);
  uint64_t *words;
  char *text;

  for (uint32_t i = 0; i < record->n_strings; i++)
    {
      lengths[i] = fnl_wire_string_length (record->strings[i], FNL_TRACE_MAX_STRING);
      size += lengths[i] + 1;
    }
  packed.n_words = (uint16_t) ((size + 7) / 8);
  if (chunk->used + packed.n_words > FNL_TRACE_CHUNK_WORDS && (chunk = next_chunk ()) == NULL)
    return;

  words = chunk->words + chunk->used;
  memcpy (&words[1], &packed, sizeof packed);
  for (uint32_t i = 0; i < record->n_numbers; i++)
    words[2 + i] = record->numbers[i];
  text = (char *) &words[2 + record->n_numbers];
  for (uint32_t i = 0; i < record->n_strings; i++)
    {
      text = mempcpy (text, lengths[i] ? record->strings[i] : "", lengths[i]);
      *text++ = 0;
    }

  if (time == FNL_TRACE_NOW)
    words[0] = stamp (FNL_TRACE_ENTRY_RECORD, 0);
  else
    words[0] = (uint64_t) time << FNL_TRACE_ENTRY_BITS | FNL_TRACE_ENTRY_RECORD_AT;
  __atomic_store_n (&chunk->used, chunk->used + packed.n_words, __ATOMIC_RELEASE);
}

/* The fast paths of beginning and ending a scope. They fall back to the slow path for a site's
 * first use, for a full chunk, and in a copy of the library that forwards its calls to another
 * copy, since its threads never have a chunk. */

static inline bool
is_idle_core (void)
{
  return !fnl_trace_is_on (FNL_TRACE_KIND_SCOPES) && fnl_trace_chosen_core == &fnl_trace_local_core;
}

static inline void
begin_scope (FnlTraceSite *site, uint32_t tag, uint32_t function)
{
  FnlTraceChunk *chunk = current.chunk;
  uint32_t id = __atomic_load_n (&site->id_, __ATOMIC_ACQUIRE);
  uint32_t used = chunk->used;

  if (!FNL_TRACE_LIKELY (fnl_trace_is_on (FNL_TRACE_KIND_SCOPES) && id != 0
                         && used + 2 <= FNL_TRACE_CHUNK_WORDS))
    {
      if (is_idle_core ())
        fnl_trace_thread_count_unrecorded (+1);
      else
        fnl_trace_record_begin (site, tag, function, FNL_TRACE_NOW);
      return;
    }

  chunk->words[used + 1] = (uint64_t) function << 32 | id;
  chunk->words[used] = stamp (FNL_TRACE_ENTRY_BEGIN, tag);
  __atomic_store_n (&chunk->used, used + 2, __ATOMIC_RELEASE);
}

/* Records the end of a scope. @origin, the call site, is stored only for an explicit
 * fnl_trace_end(), whose @tag is 0. */
static inline void
end_scope (uint32_t tag, uint64_t origin)
{
  FnlTraceChunk *chunk = current.chunk;
  uint32_t used = chunk->used;

  if (!FNL_TRACE_LIKELY (fnl_trace_is_on (FNL_TRACE_KIND_SCOPES)
                         && used + 2 <= FNL_TRACE_CHUNK_WORDS))
    {
      if (is_idle_core ())
        fnl_trace_thread_count_unrecorded (-1);
      else
        fnl_trace_record_end (tag, origin, FNL_TRACE_NOW);
      return;
    }

  chunk->words[used] = stamp (FNL_TRACE_ENTRY_END, tag);
  if (tag == 0)
    chunk->words[++used] = origin;
  __atomic_store_n (&chunk->used, used + 1, __ATOMIC_RELEASE);
}

/* <fenceline/trace.h> has macros with these names. Define real functions too, for callers that use
 * a function pointer, another language or an older header. */
#undef fnl_trace_begin
#undef fnl_trace_end

void
fnl_trace_begin (FnlTraceSite *site)
{
  begin_scope (site, 0, 0);
}

void
fnl_trace_end (void)
{
  end_scope (0, FNL_TRACE_ORIGIN_OF_CALLER (NULL));
}

void
fnl_trace_begin_in_ (FnlTraceSite *site, int64_t time, const char *function)
{
  if (time == FNL_TRACE_NOW)
    begin_scope (site, 0, fnl_trace_function_from_name (function));
  else
    fnl_trace_record_begin (site, 0, fnl_trace_function_from_name (function), time);
}

void
fnl_trace_end_in_ (int64_t time, const char *function)
{
  if (time == FNL_TRACE_NOW)
    end_scope (0, FNL_TRACE_ORIGIN_OF_CALLER (function));
  else
    fnl_trace_record_end (0, FNL_TRACE_ORIGIN_OF_CALLER (function), time);
}

void
fnl_trace_enter_ (FnlTraceSite *site, uint32_t tag)
{
  begin_scope (site, tag, 0);
}

void
fnl_trace_leave_ (uint32_t tag)
{
  end_scope (tag, 0);
}

/* Builds the id of a thread's CPU clock from its thread id, as Linux does. That is safe even when
 * the thread has just exited, which pthread_getcpuclockid() is not. */
static int64_t
read_cpu_time (uint32_t thread)
{
  struct timespec used;

  if (clock_gettime ((clockid_t) (~thread << 3 | 6), &used) != 0)
    return -1;
  return (int64_t) used.tv_sec * 1000000000 + used.tv_nsec;
}

void
fnl_trace_threads_sample_cpu (uint64_t frame, int64_t previous_start)
{
  int64_t now = fnl_trace_now ();

  if (ensure_thread () == NULL)
    return;

  fnl_trace_threads_lock ();
  for (FnlTraceThread *thread = threads; thread; thread = thread->next)
    {
      bool has_clock = thread->id < FNL_TRACE_FIRST_FIBER_ID
                       && !__atomic_load_n (&thread->exited, __ATOMIC_RELAXED);
      int64_t used = has_clock ? read_cpu_time (thread->id) : -1;

      if (used < 0)
        continue;

      if (previous_start != 0 && thread->cpu_frame != 0 && thread->cpu_frame + 1 == frame)
        fnl_trace_thread_record (
            previous_start,
            FNL_WIRE_RECORD (FNL_TRACE_RECORD_CPU_TIME,
                             FNL_WIRE_NUMBERS (thread->id, fnl_wire_length (thread->cpu_time, used),
                                               (uint64_t) now)));
      thread->cpu_time = used;
      thread->cpu_frame = frame;
    }
  fnl_trace_threads_unlock ();
}

FnlTraceThread *
fnl_trace_threads_get_first (void)
{
  return __atomic_load_n (&threads, __ATOMIC_ACQUIRE);
}

void
fnl_trace_threads_remove (FnlTraceThread *thread)
{
  FnlTraceThread **link = &threads;

  fnl_wire_scopes_clear (&thread->scopes);
  if (thread->functions != NULL)
    fnl_trace_sender_heap_resize (thread->functions, 0);

  fnl_trace_threads_lock ();
  while (*link != thread)
    link = &(*link)->next;
  __atomic_store_n (link, thread->next, __ATOMIC_RELEASE);
  fnl_trace_heap_free (&heap, thread);
  fnl_trace_threads_unlock ();
}

void
fnl_trace_threads_lock (void)
{
  fnl_trace_mutex_acquire (&threads_lock);
}

void
fnl_trace_threads_unlock (void)
{
  fnl_trace_mutex_release (&threads_lock);
}

void
fnl_trace_threads_reset (void)
{
  fnl_trace_fibers_reset ();

  /* The forking thread may have open scopes, and only the parent's sender knows how many. So the
   * child ignores any number of unmatched ends on this thread. */
  if (current.thread != NULL)
    current.n_unrecorded = FNL_TRACE_MAX_DEPTH;
  current.chunk = NO_CHUNK;
  current.thread = NULL;
  current.id = 0;
  threads = NULL;
}
