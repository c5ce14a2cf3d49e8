#include "fnl-trace-lookahead.h"

/* Bounds the sender's work for one stray end. */
#define MAX_ENTRIES 65536

typedef struct
{
  const FnlWireOpenScope *open;
  size_t depth;   /* how many of `open` would still be open */
  size_t n_known; /* how many of `open` were open at the start */
  size_t n_new;   /* scopes that began since, and are open */
} Walk;

/* A thread that begins one of the known scopes anew has gone round its loop. It is short of an end
 * if that scope is still open. */
static FnlTraceBalance
pass_begin (Walk *self, uint32_t site, const char *name)
{
  if (self->n_new++ == 0)
    for (size_t i = self->n_known; i-- > 0;)
      if (fnl_trace_scope_is (&self->open[i], site, name))
        return i < self->depth ? FNL_TRACE_BALANCE_SHORT : FNL_TRACE_BALANCE_EVEN;
  return FNL_TRACE_BALANCE_UNKNOWN;
}

/* The end of a macro's scope settles the matter, since its tag tells which scope it closes. */
static FnlTraceBalance
pass_end (Walk *self, uint32_t tag)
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

/* Moves @word on to the next entry. */
static FnlTraceBalance
pass_entry (Walk *self, const uint64_t **word)
{
  const uint64_t *words = *word;
  FnlTracePacked packed;

  switch (words[0] & FNL_TRACE_ENTRY_MASK)
    {
    case FNL_TRACE_ENTRY_END:
      *word += 1;
      return pass_end (self, fnl_trace_entry_get_tag (words[0]));
    case FNL_TRACE_ENTRY_BEGIN:
      *word += 2;
      return pass_begin (self, (uint32_t) words[1], NULL);
    default:
      memcpy (&packed, &words[1], sizeof packed);
      *word += packed.n_words;
    }

  switch (packed.type)
    {
    case FNL_TRACE_RECORD_END:
      return pass_end (self, packed.n_numbers > 0 ? (uint32_t) words[2] : 0);
    case FNL_TRACE_RECORD_BEGIN:
      return pass_begin (self, (uint32_t) words[2], NULL);
    case FNL_TRACE_RECORD_BEGIN_NAMED:
      return pass_begin (self, 0, (const char *) &words[2 + packed.n_numbers]);
    default:
      return FNL_TRACE_BALANCE_UNKNOWN;
    }
}

FnlTraceBalance
fnl_trace_look_ahead (const FnlTraceThread *thread,
                      const FnlTraceChunk *chunk,
                      const uint64_t *word,
                      bool is_final)
{
  const FnlTraceChunk *last = __atomic_load_n (&thread->last, __ATOMIC_ACQUIRE);
  Walk walk = { thread->scopes.open, thread->scopes.depth, thread->scopes.depth };
  FnlTraceBalance balance = FNL_TRACE_BALANCE_UNKNOWN;

  for (int n_left = MAX_ENTRIES; balance == FNL_TRACE_BALANCE_UNKNOWN; n_left--)
    {
      if (word < chunk->words + __atomic_load_n (&chunk->used, __ATOMIC_ACQUIRE))
        balance = pass_entry (&walk, &word);
      else if (chunk == last)
        break;
      else
        {
          chunk = __atomic_load_n (&chunk->next, __ATOMIC_ACQUIRE);
          word = chunk->words;
        }

      if (n_left == 0 || (word == chunk->words && chunk->lost_before > 0))
        return FNL_TRACE_BALANCE_EVEN;
    }

  if (balance == FNL_TRACE_BALANCE_UNKNOWN && is_final)
    return walk.depth + walk.n_new == 1 ? FNL_TRACE_BALANCE_SHORT : FNL_TRACE_BALANCE_EVEN;
  return balance;
}
