/* Finds the extra end in a run of hand-begun scopes that has one end too many.
 *
 * If each end simply closes the innermost scope, the last end is left over: the *surplus*. But the
 * mistake may be an earlier end. Without that one, its scope and all scopes around it each take the
 * end of their parent, and the outermost takes the surplus. Every such choice is rated by how well
 * the ends then fit their scopes, and the best is taken. */

#pragma once

#include "fnl-trace-pairs.h"

#define FNL_TRACE_NO_PARENT (-1)

typedef struct
{
  uint64_t *origin; /* in the thread's chunk; NULL while the scope is open */
  int64_t time;
} FnlTraceEnd;

/* A scope, with the end that it gets if no end is left out. */
typedef struct
{
  FnlTraceBegin begin;
  int64_t start;
  FnlTraceEnd end;
  int32_t parent; /* an index below the scope's own, or FNL_TRACE_NO_PARENT */
  int32_t limit;  /* once it has ended, the index after that of its last descendant */

  /* Used only by fnl_trace_blame(). */
  int32_t cost;    /* how much worse all ends fit if this scope's end is the extra one */
  int32_t n_best;  /* how many of the best choices leave out an end of this scope or within it */
  bool is_shifted; /* the scope takes the end of its parent */
} FnlTraceNode;

/* Returns the extra end among @surplus and the ends of the descendants of @root, which are the
 * scopes with indices above @root and below @limit. Flags the ends that are then uncertain. */
FnlTraceEnd fnl_trace_blame (FnlTraceNode *nodes, int32_t root, int32_t limit, FnlTraceEnd surplus);
