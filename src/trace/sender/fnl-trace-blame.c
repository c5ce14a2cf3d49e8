#include "fnl-trace-blame.h"

/* If a scope's two possible end times differ by less than this fraction of its length, the choice
 * between them is not flagged as uncertain. */
#define NEGLIGIBLE_PART 0.01

typedef struct
{
  FnlTraceNode *nodes;
  int32_t root;
  FnlTraceEnd surplus;
  int32_t n_best; /* how many ends are tied as the most likely to be the extra one */
} Blame;

static FnlTraceEnd
get_parent_end (const Blame *self, const FnlTraceNode *node)
{
  return node->parent == self->root ? self->surplus : self->nodes[node->parent].end;
}

/* Sets each scope's `cost`: how much worse the remaining ends match their scopes if this scope's
 * end is dropped in place of the last, left-over end. Returns the lowest cost, at most 0. */
static int32_t
rate_choices (const Blame *self, int32_t limit)
{
  int32_t lowest = 0;

  for (FnlTraceNode *node = self->nodes + self->root + 1; node < self->nodes + limit; node++)
    {
      node->cost = (int32_t) fnl_trace_pairs_rate (node->begin, *get_parent_end (self, node).origin)
                   - (int32_t) fnl_trace_pairs_rate (node->begin, *node->end.origin)
                   + (node->parent == self->root ? 0 : self->nodes[node->parent].cost);
      node->n_best = 0;
      node->is_shifted = false;
      if (node->cost < lowest)
        lowest = node->cost;
    }
  return lowest;
}

/* Returns the scope whose end is the extra one, or the root if the left-over end (`surplus`) is.
 * Ties go to the earliest end, since dropping that cuts no outer scope short. */
static int32_t
choose (Blame *self, int32_t limit)
{
  int32_t lowest = rate_choices (self, limit);
  int32_t chosen = self->root;

  self->n_best = lowest == 0;
  for (int32_t i = limit - 1; i > self->root; i--)
    {
      FnlTraceNode *node = &self->nodes[i];

      if (node->cost == lowest)
        {
          node->n_best++;
          self->n_best++;
          if (chosen == self->root || node->limit <= chosen)
            chosen = i;
        }
      if (node->parent != self->root)
        self->nodes[node->parent].n_best += node->n_best;
    }
  return chosen;
}

/* Whether @end may be the wrong end for the scope @node. It may if an earlier search flagged the
 * scope's end as uncertain, if the likeliest choices of the extra end give the scope clearly
 * different lengths, or if the extra end may be in the scope and @end has an unlikely call site. */
static bool
is_uncertain (const Blame *self, const FnlTraceNode *node, FnlTraceEnd end)
{
  double difference = (double) get_parent_end (self, node).time - (double) node->end.time;

  if (*node->end.origin & FNL_TRACE_ORIGIN_UNCERTAIN)
    return true;
  if (node->n_best == 0)
    return false;
  if (fnl_trace_pairs_rate (node->begin, *end.origin) == FNL_TRACE_FIT_FOREIGN)
    return true;
  return node->n_best < self->n_best
         && difference > NEGLIGIBLE_PART * ((double) node->end.time - (double) node->start);
}

FnlTraceEnd
fnl_trace_blame (FnlTraceNode *nodes, int32_t root, int32_t limit, FnlTraceEnd surplus)
{
  Blame self = { nodes, root, surplus };
  int32_t chosen = choose (&self, limit);

  for (int32_t i = chosen; i != root; i = nodes[i].parent)
    nodes[i].is_shifted = true;

  for (const FnlTraceNode *node = nodes + root + 1; node < nodes + limit; node++)
    {
      FnlTraceEnd end = node->is_shifted ? get_parent_end (&self, node) : node->end;

      if (is_uncertain (&self, node, end))
        *end.origin |= FNL_TRACE_ORIGIN_UNCERTAIN;
    }

  return chosen == root ? surplus : nodes[chosen].end;
}
