#include "fnl-trace-fibers.h"

#include <stdio.h>

#include "fnl-trace-definitions.h"
#include "fnl-trace-thread.h"
#include "sender/fnl-trace-nesting.h"
#include "system/fnl-trace-heap.h"

/* The tag that pairs the begin and end of the span that a thread shows while it runs a fiber. */
#define RUNNING_TAG FNL_TRACE_TAG_MASK

/* Freed fibers go on a free list and are reused, so short-lived coroutines need only as many tracks
 * and chunks as there are coroutines at once. */
struct FnlTraceFiber
{
  FnlTraceFiber *next;
  FnlTraceFiber *next_unused;
  /* The fiber's recording state, saved at each switch; stale while it runs. */
  FnlTraceContext context;
  uint32_t number;
  char *name;
  bool is_running;
};

static FNL_TRACE_THREAD_LOCAL struct
{
  FnlTraceFiber *fiber;
  FnlTraceContext own; /* the thread's own recording state, saved while it runs a fiber */
} running;

/* Guarded by the lock of the list of threads. */
static FnlTraceHeap heap;
static FnlTraceFiber *fibers, *unused;

/* Returns an unused or a new fiber, or NULL. Call it with the list of threads locked. */
static FnlTraceFiber *
take_fiber (bool *is_new)
{
  FnlTraceFiber *self = unused;

  *is_new = self == NULL;
  if (self != NULL)
    unused = self->next_unused;
  else if ((self = fnl_trace_heap_alloc (&heap, sizeof *self)))
    {
      self->number = fibers != NULL ? fibers->number + 1 : 1;
      self->context.id = FNL_TRACE_FIRST_FIBER_ID + self->number;
      self->next = fibers;
      fibers = self;
    }
  return self;
}

FnlTraceFiber *
fnl_trace_fibers_add (const char *name)
{
  const char *text = name != NULL ? name : "Fiber";
  size_t length = fnl_wire_string_length (text, FNL_TRACE_MAX_STRING);
  FnlTraceFiber *self;
  char track[32];
  bool is_new;

  fnl_trace_threads_lock ();
  if ((self = take_fiber (&is_new)) && (self->name = fnl_trace_heap_alloc (&heap, length + 1)))
    memcpy (self->name, text, length);
  fnl_trace_threads_unlock ();

  if (self != NULL && is_new)
    {
      snprintf (track, sizeof track, "Fiber %u", self->number);
      fnl_trace_definitions_add (FNL_TRACE_KEY_NUMBER,
                                 FNL_WIRE_RECORD (FNL_WIRE_THREAD,
                                                  FNL_WIRE_NUMBERS (self->context.id),
                                                  FNL_WIRE_STRINGS (track)));
    }
  return self;
}

/* Records that the running fiber was suspended, resumed or freed, as @type says. */
static void
record_change (uint32_t type)
{
  if (fnl_trace_is_on (FNL_TRACE_KIND_SCOPES))
    fnl_trace_thread_record (FNL_TRACE_NOW, &(FnlWireRecord){ .type = type });
}

static bool
claim (FnlTraceFiber *self)
{
  if (!__atomic_exchange_n (&self->is_running, true, __ATOMIC_ACQUIRE))
    return true;

  fnl_trace_definitions_add_loss (
      "fiber-in-use",
      "A fiber was resumed or freed before another thread had switched away from it, so its scopes may be wrong.",
      1);
  return false;
}

static void
enter (FnlTraceFiber *self)
{
  fnl_trace_thread_introduce ();
  if (fnl_trace_is_on (FNL_TRACE_KIND_SCOPES))
    {
      fnl_trace_thread_record (FNL_TRACE_NOW, FNL_WIRE_RECORD (FNL_TRACE_RECORD_BEGIN_NAMED,
                                                               FNL_WIRE_NUMBERS (0, RUNNING_TAG, 0),
                                                               FNL_WIRE_STRINGS (self->name)));
      fnl_trace_thread_record (
          0,
          FNL_WIRE_RECORD (FNL_WIRE_ARG_INT, FNL_WIRE_NUMBERS (fnl_wire_from_signed (self->number)),
                           FNL_WIRE_STRINGS ("fiber")));
    }
  else
    fnl_trace_thread_count_unrecorded (+1);

  fnl_trace_thread_swap_context (&running.own, &self->context);
  running.fiber = self;
  record_change (FNL_TRACE_RECORD_RESUME);
}

static void
leave (FnlTraceFiber *self)
{
  record_change (FNL_TRACE_RECORD_PARK);
  fnl_trace_thread_swap_context (&self->context, &running.own);
  running.fiber = NULL;
  __atomic_store_n (&self->is_running, false, __ATOMIC_RELEASE);

  if (fnl_trace_is_on (FNL_TRACE_KIND_SCOPES))
    fnl_trace_thread_record (
        FNL_TRACE_NOW, FNL_WIRE_RECORD (FNL_TRACE_RECORD_END, FNL_WIRE_NUMBERS (RUNNING_TAG, 0)));
  else
    fnl_trace_thread_count_unrecorded (-1);
}

FnlTraceFiber *
fnl_trace_fibers_switch (FnlTraceFiber *fiber)
{
  FnlTraceFiber *previous = running.fiber;

  if (fiber == previous)
    return previous;

  if (previous != NULL)
    leave (previous);
  if (fiber != NULL && claim (fiber))
    enter (fiber);
  return previous;
}

void
fnl_trace_fibers_remove (FnlTraceFiber *fiber)
{
  FnlTraceContext caller;

  if (fiber == running.fiber)
    fnl_trace_fibers_switch (NULL);
  if (!claim (fiber))
    return;

  fnl_trace_thread_introduce ();
  fnl_trace_thread_swap_context (&caller, &fiber->context);
  record_change (FNL_TRACE_RECORD_FIBER_END);
  fnl_trace_thread_swap_context (&fiber->context, &caller);
  __atomic_store_n (&fiber->is_running, false, __ATOMIC_RELEASE);

  fnl_trace_threads_lock ();
  fnl_trace_heap_free (&heap, fiber->name);
  fiber->next_unused = unused;
  unused = fiber;
  fnl_trace_threads_unlock ();
}

void
fnl_trace_fibers_reset (void)
{
  if (running.fiber != NULL)
    fnl_trace_thread_swap_context (&running.fiber->context, &running.own);
  running.fiber = NULL;

  /* The child of a fork does not know how many scopes each fiber has open, so make it ignore
   * unmatched ends. */
  for (FnlTraceFiber *fiber = fibers; fiber; fiber = fiber->next)
    {
      fiber->context =
          (FnlTraceContext){ .id = fiber->context.id, .n_unrecorded = FNL_TRACE_MAX_DEPTH };
      fiber->is_running = false;
    }
}
