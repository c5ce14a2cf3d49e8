/* Finds which fnl_trace_end() is the mistake, in a run of scopes that has one end too many.
 *
 * If each end simply closes the innermost scope, the last end is left over: the *surplus*. But the
 * mistake may be an earlier end. If that one is dropped, its scope and all scopes around it each
 * take the end of their parent, and the outermost takes the surplus. Every such choice is rated by
 * how well the ends then fit their scopes, and the best is taken. */

#pragma once

#include "fnl-trace-pairs.h"

#define FNL_TRACE_NO_PARENT (-1)

typedef struct
{
  /* The end's call site and flags, in the thread's chunk; NULL while the scope is open. */
  uint64_t *origin;
  int64_t time;
} FnlTraceEnd;

/* A scope in the tree, with the end that it gets if every end closes the innermost scope. */
typedef struct
{
  FnlTraceBegin begin;
  int64_t start;
  FnlTraceEnd end;
  int32_t parent; /* the parent's index, always below this node's; or FNL_TRACE_NO_PARENT */
  int32_t limit;  /* one past the index of the scope's last descendant; set when it ends */

  /* The members from here on are used only by fnl_trace_blame(). */
  int32_t cost; /* how much worse the pairing gets if this scope's end is dropped as extra */
  /* How many of the ends that are most likely to be the extra one are in this subtree. */
  int32_t n_best;
  bool is_shifted; /* once the extra end is dropped, this scope takes its parent's end */
} FnlTraceNode;

/* Returns the end that is most likely one too many: either the left-over end @surplus, or the end
 * of a descendant of @root. The descendants are the @nodes with indices above @root and below
 * @limit. Also flags the remaining ends that are uncertain. */
FnlTraceEnd fnl_trace_blame (FnlTraceNode *nodes, int32_t root, int32_t limit, FnlTraceEnd surplus);
