#include "fnl-trace-lookahead.h"

typedef struct
{
  const FnlWireOpenScope *open;
  size_t depth;   /* how many scopes of `open` are still open at this point of the look-ahead */
  size_t n_known; /* how many scopes `open` had when the look-ahead started */
  size_t n_new;   /* how many scopes began during the look-ahead and are still open */
} Lookahead;

/* Handles a begin. If it repeats a scope that was open when the look-ahead started, the thread has
 * gone round its loop. An end is then missing if that scope is still open. */
static FnlTraceBalance
pass_begin (Lookahead *self, uint32_t site, const char *name)
{
  if (self->n_new++ == 0)
    for (size_t i = self->n_known; i-- > 0;)
      if (fnl_trace_scope_is (&self->open[i], site, name))
        return i < self->depth ? FNL_TRACE_BALANCE_SHORT : FNL_TRACE_BALANCE_EVEN;
  return FNL_TRACE_BALANCE_UNKNOWN;
}

/* Handles an end. The end of a scope macro has a @tag that tells which scope it closes, so it
 * reveals whether an fnl_trace_end() inside that scope is missing. */
static FnlTraceBalance
pass_end (Lookahead *self, uint32_t tag)
{
  uint32_t open_tag;

  if (self->n_new > 0)
    {
      self->n_new--;
      return FNL_TRACE_BALANCE_UNKNOWN;
    }

  open_tag = self->open[--self->depth].tag;
  if (open_tag != 0)
    return FNL_TRACE_BALANCE_EVEN;
  if (tag != 0)
    return FNL_TRACE_BALANCE_SHORT;
  return self->depth == 0 ? FNL_TRACE_BALANCE_EVEN : FNL_TRACE_BALANCE_UNKNOWN;
}

FnlTraceBalance
fnl_trace_look_ahead (const FnlTraceThread *thread, FnlTraceCursor *cursor, bool is_final)
{
  Lookahead self = { thread->scopes.open, thread->scopes.depth, thread->scopes.depth };
  FnlTraceBalance balance = FNL_TRACE_BALANCE_UNKNOWN;

  while (balance == FNL_TRACE_BALANCE_UNKNOWN)
    switch (fnl_trace_cursor_next (cursor))
      {
      case FNL_TRACE_STEP_BEGIN:
        balance = pass_begin (&self, cursor->site, cursor->name);
        break;
      case FNL_TRACE_STEP_END:
        balance = pass_end (&self, cursor->tag);
        break;
      case FNL_TRACE_STEP_CAUGHT_UP:
        if (!is_final)
          return FNL_TRACE_BALANCE_UNKNOWN;
        return self.depth + self.n_new == 1 ? FNL_TRACE_BALANCE_SHORT : FNL_TRACE_BALANCE_EVEN;
      default:
        return FNL_TRACE_BALANCE_EVEN;
      }
  return balance;
}
