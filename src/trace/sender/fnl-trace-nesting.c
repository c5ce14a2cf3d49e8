#include "fnl-trace-nesting.h"

#include "api/fnl-trace-definitions.h"

#define N_STRAYS_KEPT 256

/* An end that closed nothing on its own thread, and may belong to a scope of another. */
typedef struct
{
  int64_t time; /* the time of the end, or 0 once it has been matched with a scope */
  uint32_t thread;
  uint32_t tag;
} Stray;

static struct
{
  Stray strays[N_STRAYS_KEPT];
  size_t next_stray;
  int64_t latest_stray;
  uint64_t n_stray_ends;
  uint64_t n_missing_ends;
} mistakes;

bool
fnl_trace_nesting_has_ends_due (const FnlTraceThread *thread)
{
  return thread->n_ends_due + __atomic_load_n (&thread->n_unrecorded, __ATOMIC_RELAXED) > 0;
}

void
fnl_trace_nesting_add_stray (const FnlTraceThread *thread, int64_t time, uint32_t tag)
{
  mistakes.strays[mistakes.next_stray++ % N_STRAYS_KEPT] = (Stray){ time, thread->id, tag };
  mistakes.n_stray_ends++;
  if (time > mistakes.latest_stray)
    mistakes.latest_stray = time;
}

/* Returns the earliest unmatched ("stray") end of another thread, at @since or later, whose tag
 * matches the innermost scope of @thread. Returns NULL if there is none. */
static Stray *
find_stray (const FnlTraceThread *thread, int64_t since)
{
  const FnlWireOpenScope *scope = &thread->scopes.open[thread->scopes.depth - 1];
  size_t n_strays = mistakes.next_stray < N_STRAYS_KEPT ? mistakes.next_stray : N_STRAYS_KEPT;
  Stray *first = NULL;

  if (since < scope->start)
    since = scope->start;
  if (mistakes.latest_stray < since)
    return NULL;

  for (Stray *stray = mistakes.strays; stray < mistakes.strays + n_strays; stray++)
    if (stray->time != 0 && stray->time >= since && stray->thread != thread->id
        && stray->tag == scope->tag && (first == NULL || stray->time < first->time))
      first = stray;
  return first;
}

/* Marks the unmatched end that find_stray() gives as used. Returns its time, or 0 for none. */
static int64_t
take_stray (const FnlTraceThread *thread, int64_t since)
{
  Stray *stray = find_stray (thread, since);
  int64_t time = stray != NULL ? stray->time : 0;

  if (stray != NULL)
    stray->time = 0;
  return time;
}

int64_t
fnl_trace_nesting_find_stray (const FnlTraceThread *thread, int64_t time)
{
  const Stray *stray = find_stray (thread, thread->scopes.records.time);

  return stray != NULL && stray->time < time ? stray->time : 0;
}

static void
close_unended (FnlTraceThread *thread, int64_t stray_time, int64_t latest)
{
  fnl_wire_scopes_end (&thread->scopes,
                       stray_time != 0 && stray_time < latest ? stray_time : latest);
  mistakes.n_missing_ends++;
}

bool
fnl_trace_nesting_mend (FnlTraceThread *thread, int64_t time, uint32_t tag)
{
  FnlWireScopes *scopes = &thread->scopes;
  size_t depth = tag != 0 ? scopes->depth : 0;

  while (depth > 0 && scopes->open[depth - 1].tag != tag)
    depth--;
  if (depth == 0 && (tag != 0 || scopes->depth == 0) && fnl_trace_nesting_has_ends_due (thread))
    {
      thread->n_ends_due--;
      return true;
    }
  if (depth == 0)
    {
      fnl_trace_nesting_add_stray (thread, time, tag);
      return false;
    }

  while (scopes->depth > depth)
    close_unended (thread, take_stray (thread, 0), time);
  fnl_wire_scopes_end (scopes, time);
  return true;
}

bool
fnl_trace_nesting_close_handed_over (FnlTraceThread *thread, int64_t since, int64_t time)
{
  int64_t stray_time = thread->scopes.depth > 0 ? take_stray (thread, since) : 0;

  if (stray_time != 0)
    close_unended (thread, stray_time, time);
  return stray_time != 0;
}

void
fnl_trace_nesting_close_all (FnlTraceThread *thread, int64_t time, uint64_t n_lost)
{
  thread->n_ends_due += (int64_t) (thread->scopes.depth + thread->n_too_deep + n_lost);
  thread->n_too_deep = 0;
  while (thread->scopes.depth > 0)
    fnl_wire_scopes_end (&thread->scopes, time);
}

void
fnl_trace_nesting_report (void)
{
  if (mistakes.n_stray_ends > 0)
    fnl_trace_definitions_add_loss (
        "unmatched-end",
        "An end had no begin on its thread, and was left out. Is there one fnl_trace_end() too many, or does a scope end on another thread?",
        mistakes.n_stray_ends);
  if (mistakes.n_missing_ends > 0)
    fnl_trace_definitions_add_loss (
        "missing-end",
        "A scope was not ended on its own thread, so its length may be wrong. Use a fiber or an async span for work that moves between threads.",
        mistakes.n_missing_ends);
  mistakes.n_stray_ends = mistakes.n_missing_ends = 0;
}

void
fnl_trace_nesting_reset (void)
{
  memset (&mistakes, 0, sizeof mistakes);
}
