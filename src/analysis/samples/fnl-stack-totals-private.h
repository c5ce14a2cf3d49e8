/* The time of each sampled stack. Everything else about samples is worked out from these totals,
 * which are far fewer than the samples. */

#pragma once

#include "fnl-sample-query.h"
#include "stacks/fnl-context-tree-private.h"

typedef struct
{
  FnlStackId stack;
  FnlTime time;
  guint64 count; /* the number of samples and waits */
} FnlStackTotal;

/* A zero-filled struct is a valid empty set of totals. */
typedef struct
{
  GArray *entries; /* FnlStackTotal; or NULL */
  FnlIdMap indices;

  /* Stack id -> 1 + its index in `entries`, or 0. When summing a whole FnlQuery, which may have a
   * million stacks, this array replaces the map `indices`. Untouched pages take no memory. */
  guint32 *places;
} FnlStackTotals;

void fnl_stack_totals_clear (FnlStackTotals *self);

#define FNL_FOR_TOTALS(total, totals)                                                              \
  for (guint total##_index = 0;                                                                    \
       (totals)->entries != NULL && total##_index < (totals)->entries->len; total##_index++)       \
    for (const FnlStackTotal *total =                                                              \
             &g_array_index ((totals)->entries, FnlStackTotal, total##_index);                     \
         total != NULL; total = NULL)

/* Adds the samples and waits of @track in @range, as @states selects. Waits are clipped to it. */
void fnl_stack_totals_add (FnlStackTotals *self,
                           const FnlSession *session,
                           FnlTrackId track,
                           FnlRange range,
                           FnlSampleStates states);

gboolean fnl_stack_totals_add_query (FnlStackTotals *self,
                                     FnlSession *session,
                                     const FnlQuery *query,
                                     const FnlSampleQuery *samples,
                                     GCancellable *cancellable,
                                     GError **error);

typedef struct
{
  gboolean counts_own; /* a node's count is only its self samples, without its callees' */

  /* For a flame graph: once the tree has this many nodes, only those that are wide enough to see
   * are added. 0 adds all. `focus` is the path of the node that the graph is zoomed to, if any. */
  guint max_unpruned;
  const GArray *focus; /* FnlFunctionId; or NULL */
} FnlMergeOptions;

/* Adds the stacks of @totals to @tree, with functions as keys. Returns whether any was pruned. Each
 * call costs time in proportion to all stacks of the session, so sum many ranges into one
 * FnlStackTotals first. */
gboolean fnl_context_tree_add_totals (FnlContextTree *tree,
                                      const FnlSamples *samples,
                                      const FnlStackTotals *totals,
                                      const FnlMergeOptions *options);

/* The function that @stack is attributed to: the game's innermost function or, if there is none,
 * the innermost that has a public name. A function's *own* time is thus its self time plus that of
 * the system code that it calls. */
FnlFunctionId fnl_stack_get_owner (const FnlSamples *samples, FnlStackId stack);

/* The word for one state in JSON, "running" or "blocked", and its translation. */
const char *fnl_sample_state_get_key (FnlSampleStates state);
const char *fnl_sample_state_get_title (FnlSampleStates state);

/* The figures of a function, or of one line of it. Recursion adds to a total only once. */
typedef struct
{
  FnlLocationId location;
  FnlTime self_time;
  FnlTime total_time;
  guint64 self_count;
  guint64 total_count;
  guint seen_in; /* private: 1 + the index of the last stack that was added, to skip recursion */
} FnlCodeTotal;

/* An FnlCodeTotal for each function, or with @by_line for each line, in no order. Fills the empty
 * @indices with the index of each, by its `location`. */
GArray *fnl_stack_totals_list_code (const FnlStackTotals *self,
                                    const FnlSamples *samples,
                                    gboolean by_line,
                                    FnlIdMap *indices);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (FnlStackTotals, fnl_stack_totals_clear)
