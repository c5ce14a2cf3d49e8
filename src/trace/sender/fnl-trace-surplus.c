#include "fnl-trace-surplus.h"

#include "fnl-trace-blame.h"
#include "fnl-trace-nesting.h"
#include "system/fnl-trace-heap.h"

/* How long to delay an fnl_trace_end() whose call site ends many different scopes, in case it is
 * one too many. A game may make all its ends from one wrapper, so this is also how far a live view
 * of it may lag. */
#define SHORT_PATIENCE_NS 100000000

/* After an end that finds no open scope, how many more entries are searched for further clues to
 * the mistake. */
#define MAX_ENTRIES_AFTER_SURPLUS 4096

/* Limits on the search for extra ends, so that a frame with very many cannot stall the sender. */
#define MAX_WALKS 16
#define MAX_ANCESTORS 16
#define MAX_SURPLUSES 16

/* A look-ahead starts with only this many of the innermost open scopes, so that it stays cheap in a
 * deep recursion. If they all end, it is repeated with four times as many. */
#define FIRST_REACH 4

/* The state of one look-ahead ("walk") from a doubtful end. It builds a tree, in `nodes`, of the
 * scopes from fnl_trace_begin() that lie within the innermost open scope macro. */
typedef struct
{
  FnlTraceThread *thread;
  FnlTraceCursor *cursor;
  const FnlTraceClock *clock;
  size_t reach;      /* the most scopes, of those open at the start, that the look-ahead tracks */
  bool is_partial;   /* more than `reach` scopes were open, so the outer ones are not tracked */
  bool needs_reach;  /* the look-ahead must be repeated with a larger `reach` */
  int32_t n_initial; /* how many of the first `nodes` are scopes that were open at the start */
  int32_t n_nodes;
  /* The index in `nodes` of the innermost open scope, or FNL_TRACE_NO_PARENT. */
  int32_t top;
  uint32_t n_macros; /* how many scope macros began during the look-ahead and are still open */
  /* The time of the latest end within the first FNL_TRACE_CURSOR_MAX_ENTRIES / 2 entries. */
  int64_t halfway_time;

  FnlTraceEnd surplus; /* the first end that found no open scope to close */
  int32_t n_nodes_before_surplus;
  uint32_t n_entries_before_surplus;
  uint32_t n_surpluses;
  bool is_suspect; /* an end looks like one too many, so learn no pairings from this look-ahead */
} Walk;

static FnlTraceNode nodes[FNL_TRACE_MAX_DEPTH + FNL_TRACE_CURSOR_MAX_ENTRIES];

static FnlTraceBegin
get_open_begin (const FnlTraceThread *thread, size_t depth)
{
  const FnlWireOpenScope *scope = &thread->scopes.open[depth];

  return (FnlTraceBegin){ fnl_trace_pairs_make_key (scope->site, scope->name),
                          thread->functions != NULL ? thread->functions[depth] : 0 };
}

void
fnl_trace_surplus_note_begin (FnlTraceThread *thread, uint32_t function)
{
  const size_t size = FNL_TRACE_MAX_DEPTH * sizeof *thread->functions;
  size_t depth = thread->scopes.depth - 1;

  if (thread->functions == NULL && (thread->functions = fnl_trace_sender_heap_resize (NULL, size)))
    memset (thread->functions, 0, size);
  if (thread->functions != NULL)
    thread->functions[depth] = function;

  /* `doubt` holds a scope that may have been closed by the wrong end. If that scope begins again,
   * it had really ended, so clear the doubt. */
  if (thread->doubt.is_set && get_open_begin (thread, depth).key == thread->doubt.begin.key)
    thread->doubt.is_set = false;
}

/* An end needs no look-ahead if its call site is known to close this scope. A call site that ends
 * many different scopes proves nothing, so it is trusted only in the function that began the scope
 * (as in a loop over named jobs), and only until the thread has had an extra end. */
bool
fnl_trace_surplus_is_settled (const FnlTraceThread *thread, uint64_t origin)
{
  FnlTraceBegin begin;

  if (origin & FNL_TRACE_ORIGIN_JUDGED)
    return true;

  begin = get_open_begin (thread, thread->scopes.depth - 1);

  if (fnl_trace_pairs_is_shared (origin))
    return fnl_trace_origin_is_in (origin, begin.function)
           && (!thread->has_erred || begin.function == FNL_TRACE_WAIT_FUNCTION);
  return fnl_trace_pairs_rate (begin, origin) == FNL_TRACE_FIT_KNOWN;
}

static FnlTraceFit
rate (int32_t node, FnlTraceEnd end)
{
  return fnl_trace_pairs_rate (nodes[node].begin, *end.origin);
}

static int64_t
get_time (const Walk *self)
{
  return fnl_trace_entry_get_time (self->cursor->stamp, self->clock);
}

static void
push (Walk *self, FnlTraceBegin begin, int64_t start)
{
  nodes[self->n_nodes] = (FnlTraceNode){ .begin = begin, .start = start, .parent = self->top };
  self->top = self->n_nodes++;
}

/* Marks the ends up to the time @until as correct, so that each closes the innermost scope. With
 * @learns, it also remembers which call site ended which scope. */
static void
accept (const Walk *self, int64_t until, bool learns)
{
  for (const FnlTraceNode *node = nodes; node < nodes + self->n_nodes; node++)
    if (node->end.origin != NULL && node->end.time <= until)
      {
        *node->end.origin |= FNL_TRACE_ORIGIN_JUDGED;
        if (learns && !self->is_suspect && !(*node->end.origin & FNL_TRACE_ORIGIN_UNCERTAIN))
          fnl_trace_pairs_learn (node->begin.key, *node->end.origin);
      }
}

/* Like accept(), when the look-ahead could not prove that begins and ends balance. Saves the
 * outermost closed scope in the thread's `doubt`, in case an extra end shows up later. If `doubt`
 * already holds a scope that was closed from an unlikely call site, that scope is kept. */
static void
accept_unproven (const Walk *self, int64_t until, bool learns)
{
  FnlTraceDoubt *doubt = &self->thread->doubt;
  int32_t i = 0;
  bool is_foreign;

  while (nodes[i].end.origin == NULL || nodes[i].end.time > until)
    i++;

  is_foreign = rate (i, nodes[i].end) == FNL_TRACE_FIT_FOREIGN;
  if (!doubt->is_set || !doubt->is_foreign)
    *doubt =
        (FnlTraceDoubt){ nodes[self->n_initial - 1].end.time, nodes[i].begin, true, is_foreign };
  accept (self, until, learns);
}

/* Marks the fnl_trace_end() @extra as one that closes no scope of this thread. It goes on the list
 * of unmatched ends at once, since it may be the missing end of a scope that another thread has
 * begun. */
static void
leave_out (const Walk *self, FnlTraceEnd extra)
{
  *extra.origin |= FNL_TRACE_ORIGIN_JUDGED | FNL_TRACE_ORIGIN_EXTRA;
  fnl_trace_nesting_add_stray (self->thread, extra.time, 0);
  self->thread->has_erred = true;
}

/* Drops the extra end that made the scope @node close too early, so that @node stays open. The
 * candidates are the end that closed @node and the ends of its descendants. */
static void
blame_within (const Walk *self, int32_t node)
{
  leave_out (self, fnl_trace_blame (nodes, node, nodes[node].limit, nodes[node].end));
}

static void
blame_first_surplus (const Walk *self)
{
  leave_out (self, fnl_trace_blame (nodes, FNL_TRACE_NO_PARENT, self->n_nodes_before_surplus,
                                    self->surplus));
}

/* Whether the scope @node is usually closed from the call site of @end, but was closed from an
 * unfamiliar one. Correct games do that too, so it counts as proof of a mistake only on a thread
 * that has already had an extra end. */
static bool
is_usual_end (int32_t node, FnlTraceEnd end)
{
  return rate (node, end) == FNL_TRACE_FIT_KNOWN && !fnl_trace_pairs_is_shared (*end.origin)
         && fnl_trace_origin_is_in (*end.origin, nodes[node].begin.function)
         && rate (node, nodes[node].end) != FNL_TRACE_FIT_KNOWN;
}

/* Whether the scope @node has @key, was open when the look-ahead started, and has since ended. */
static bool
is_ended_initial (const Walk *self, int32_t node, uint32_t key)
{
  return node < self->n_initial && nodes[node].end.origin != NULL && nodes[node].begin.key == key;
}

/* Handles a begin, and returns whether the look-ahead has reached a decision. It does when a scope
 * that was open at its start begins again, since the thread has then gone round its loop. */
static bool
pass_begin (Walk *self)
{
  const FnlTraceCursor *cursor = self->cursor;
  FnlTraceBegin begin = { fnl_trace_pairs_make_key (cursor->site, cursor->name), cursor->function };
  int32_t same_depth = self->top + 1;
  bool was_deeper = is_ended_initial (self, same_depth + 1, begin.key);

  if (!was_deeper && is_ended_initial (self, same_depth, begin.key))
    {
      if (self->surplus.origin != NULL)
        blame_first_surplus (self);
      else
        accept (self, INT64_MAX, true);
      return true;
    }

  /* An extra end in a loop may close a long outer scope, such as a level's, and no end is left over
   * until minutes later. Detect that here: the loop's scope begins again one level too high, and
   * the outer scope was closed by the call that usually ends the loop's scope. */
  if (was_deeper && is_usual_end (same_depth + 1, nodes[same_depth].end)
      && rate (same_depth, nodes[same_depth].end) == FNL_TRACE_FIT_FOREIGN)
    {
      if (self->thread->has_erred)
        {
          blame_within (self, same_depth);
          return true;
        }
      self->is_suspect = true;
    }

  push (self, begin, get_time (self));
  return false;
}

/* An extra end in a loop wrongly closes one outer scope in each iteration, until none is open and
 * the end @surplus is left over. Returns the first scope that the call site of @surplus closed in
 * that way, or FNL_TRACE_NO_PARENT. */
static int32_t
find_scope_closed_by_loop (const Walk *self, FnlTraceEnd surplus)
{
  uint32_t place = fnl_trace_origin_get_place (*surplus.origin);

  for (int32_t i = self->n_nodes_before_surplus - 1; i >= 0; i--)
    if (fnl_trace_origin_get_place (*nodes[i].end.origin) == place)
      return i < self->n_initial && nodes[i].limit < self->n_nodes
                     && rate (i, surplus) == FNL_TRACE_FIT_FOREIGN
                 ? i
                 : FNL_TRACE_NO_PARENT;
  return FNL_TRACE_NO_PARENT;
}

/* Whether @end fits the scope @node better than the end that closed it. Returns false if @end may
 * belong to a later instance of the same scope, among the nodes with an index below @limit. */
static bool
is_better_end (int32_t node, FnlTraceEnd end, int32_t limit)
{
  if (rate (node, end) >= rate (node, nodes[node].end))
    return false;

  for (int32_t i = nodes[node].limit; i < limit; i++)
    if (nodes[i].begin.key == nodes[node].begin.key)
      return false;
  return true;
}

/* Whether the scope @node was evidently closed too early, because a later end fits it better: one
 * that closed an ancestor, or the left-over end @surplus. */
static bool
was_closed_early (const Walk *self, int32_t node, FnlTraceEnd surplus)
{
  int32_t i = nodes[node].parent;

  if (rate (node, nodes[node].end) == FNL_TRACE_FIT_KNOWN)
    return false;

  for (int n = 0; i != FNL_TRACE_NO_PARENT && n < MAX_ANCESTORS; i = nodes[i].parent, n++)
    if (rate (node, nodes[i].end) < rate (i, nodes[i].end)
        && is_better_end (node, nodes[i].end, nodes[i].limit))
      return true;
  return is_better_end (node, surplus, self->n_nodes);
}

/* Of the scopes that were closed too early, returns the one that ended first, or
 * FNL_TRACE_NO_PARENT. A scope ends before its ancestors, but has a higher index. */
static int32_t
find_scope_closed_early (const Walk *self, FnlTraceEnd surplus)
{
  int32_t first = find_scope_closed_by_loop (self, surplus);

  for (int32_t i = first + 1; i < (first < 0 ? self->n_nodes_before_surplus : nodes[first].limit);
       i++)
    if (was_closed_early (self, i, surplus))
      first = i;
  return first;
}

/* Handles an end that finds no open scope. Returns whether the look-ahead is over. */
static bool
pass_surplus (Walk *self, FnlTraceEnd end)
{
  int32_t early;

  if (self->n_surpluses++ == 0)
    {
      self->surplus = end;
      self->n_nodes_before_surplus = self->n_nodes;
      self->n_entries_before_surplus = self->cursor->n_entries;
    }

  /* Accept an unmatched end if it may belong to a scope that began before the recording did. */
  if (self->n_surpluses == 1 && self->thread->scopes.depth == (size_t) self->n_initial
      && fnl_trace_nesting_has_ends_due (self->thread)
      && !(self->thread->has_erred && is_usual_end (0, end)
           && rate (0, nodes[0].end) == FNL_TRACE_FIT_FOREIGN))
    {
      accept_unproven (self, INT64_MAX, false);
      return true;
    }

  if ((early = find_scope_closed_early (self, end)) != FNL_TRACE_NO_PARENT)
    {
      blame_within (self, early);
      return true;
    }

  /* If the outermost scope was closed from an unlikely call site, read on: with several extra ends,
   * its true end may be still to come. */
  if (rate (0, nodes[0].end) == FNL_TRACE_FIT_FOREIGN && self->n_surpluses < MAX_SURPLUSES)
    return false;

  blame_first_surplus (self);
  return true;
}

/* Handles the end that the cursor has just read. Returns whether the look-ahead is over. */
static bool
pass_end (Walk *self)
{
  FnlTraceEnd end = { self->cursor->origin, get_time (self) };

  if (*end.origin & FNL_TRACE_ORIGIN_EXTRA)
    return false;

  if ((self->needs_reach = self->is_partial && self->top == 0))
    return true;

  if (self->cursor->n_entries <= FNL_TRACE_CURSOR_MAX_ENTRIES / 2 && end.time > self->halfway_time)
    self->halfway_time = end.time;

  if (self->top != FNL_TRACE_NO_PARENT)
    {
      nodes[self->top].end = end;
      nodes[self->top].limit = self->n_nodes;
      self->top = nodes[self->top].parent;
      return false;
    }

  return pass_surplus (self, end);
}

/* Reads ahead from an end until it is clear whether there is an extra one. Returns false if it
 * stopped without a decision, with the reason in @step. */
static bool
walk (Walk *self, FnlTraceStep *step)
{
  FnlTraceCursor *cursor = self->cursor;

  for (*step = FNL_TRACE_STEP_END; *step == FNL_TRACE_STEP_BEGIN || *step == FNL_TRACE_STEP_END;
       *step = fnl_trace_cursor_next (cursor))
    {
      if (self->surplus.origin != NULL
          && cursor->n_entries > self->n_entries_before_surplus + MAX_ENTRIES_AFTER_SURPLUS)
        return false;

      if (*step == FNL_TRACE_STEP_BEGIN && cursor->tag != 0)
        self->n_macros++;
      else if (self->n_macros > 0)
        self->n_macros -= cursor->tag != 0;
      else if (*step == FNL_TRACE_STEP_END && cursor->origin == NULL)
        return false;
      else if (*step == FNL_TRACE_STEP_BEGIN ? pass_begin (self) : pass_end (self))
        return true;
    }
  return false;
}

/* Returns whether the end at @time has been delayed for less than the timeout @patience. If the
 * game gave a @time in the future, the delay counts from the first call of this instead. */
static bool
is_still_patient (FnlTraceThread *thread, int64_t time, int64_t now, int64_t patience)
{
  if (thread->waiting_since == 0)
    thread->waiting_since = time < now ? time : now;
  return thread->waiting_since > now - patience;
}

/* Runs one look-ahead, which drops one extra end, accepts some ends as correct, or sets
 * `needs_reach` to be repeated with more scopes. Returns false if it must wait for the thread to
 * record more. */
static bool
judge_once (Walk *self, bool may_wait)
{
  FnlTraceThread *thread = self->thread;
  int64_t time = get_time (self);
  size_t depth = thread->scopes.depth;
  int64_t patience = FNL_TRACE_PATIENCE_NS;
  FnlTraceStep step;

  while (depth > 0 && thread->scopes.open[depth - 1].tag == 0 && !self->is_partial)
    if (thread->scopes.depth - depth < self->reach)
      depth--;
    else
      self->is_partial = true;
  for (; depth < thread->scopes.depth; depth++)
    push (self, get_open_begin (thread, depth), thread->scopes.open[depth].start);
  self->n_initial = self->n_nodes;

  if (!thread->has_erred
      && fnl_trace_pairs_rate (nodes[self->top].begin, *self->cursor->origin)
             == FNL_TRACE_FIT_KNOWN)
    patience = SHORT_PATIENCE_NS;

  /* If the look-ahead stops undecided, the ends near the last entry read are, where possible, left
   * for the next look-ahead, which sees further. The earlier ends are accepted as correct. */
  if (!walk (self, &step))
    {
      if (step == FNL_TRACE_STEP_CAUGHT_UP && may_wait
          && is_still_patient (thread, time, self->clock->now.time, patience))
        return false;

      if (self->surplus.origin != NULL)
        blame_first_surplus (self);
      else if (step == FNL_TRACE_STEP_END) /* the enclosing scope macro has ended */
        accept (self, INT64_MAX, self->top == FNL_TRACE_NO_PARENT);
      else if (step == FNL_TRACE_STEP_TOO_FAR)
        accept_unproven (self, self->halfway_time, true);
      else if (step == FNL_TRACE_STEP_CAUGHT_UP && may_wait)
        accept_unproven (self, time + patience / 2, true);
      else
        accept_unproven (self, INT64_MAX, false);
    }

  return true;
}

/* A look-ahead drops at most one extra end, so it repeats until the end at @first is decided. */
bool
fnl_trace_surplus_judge (FnlTraceThread *thread,
                         const FnlTraceCursor *first,
                         const FnlTraceClock *clock,
                         bool may_wait)
{
  size_t reach = FIRST_REACH;

  for (int n_walks = 0; !(*first->origin & FNL_TRACE_ORIGIN_JUDGED);)
    {
      FnlTraceCursor cursor = *first;
      Walk walk = {
        thread, &cursor, clock, reach, .top = FNL_TRACE_NO_PARENT, .halfway_time = INT64_MIN
      };

      if (!judge_once (&walk, may_wait))
        return false;
      if (walk.needs_reach)
        reach *= 4;
      else if (++n_walks == MAX_WALKS)
        *first->origin |= FNL_TRACE_ORIGIN_JUDGED;
    }

  thread->waiting_since = 0;
  return true;
}

int64_t
fnl_trace_surplus_note_late (FnlTraceThread *thread, uint64_t origin, int64_t time)
{
  FnlTraceDoubt *doubt = &thread->doubt;
  int64_t since = time;

  /* Ends from a call site that closes many different scopes are written with little or no
   * look-ahead. So such an end may have cut a recent scope short. */
  if (!thread->has_erred && thread->functions != NULL && fnl_trace_pairs_is_shared (origin))
    since = time - FNL_TRACE_PATIENCE_NS;

  if (doubt->is_set && doubt->since < since
      && (doubt->is_foreign || doubt->begin.function == fnl_trace_origin_get_function (origin)))
    since = doubt->since;

  doubt->is_set = false;
  thread->has_erred = true;
  return since;
}
