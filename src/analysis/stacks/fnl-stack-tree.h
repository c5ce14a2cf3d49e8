/* Where the time of a range went: all its call stacks as one tree, for a flame graph, a table or
 * folded text. A tree never changes, so any thread may read it. */

#pragma once

#include "fnl-filter.h"
#include "fnl-query.h"
#include "fnl-table.h"
#include "fnl-word-pattern.h"
#include "samples/fnl-sample-query.h"

#define FNL_STACK_ROOT 0
#define FNL_STACK_NONE G_MAXUINT

/* A whole tree with more nodes is refused. Inverting multiplies them, so it has a limit of its own.
 */
#define FNL_MAX_STACK_NODES (1 << 24)
#define FNL_MAX_INVERTED_STACKS (1 << 20)

/* A value for `max_unpruned`: this many stacks can be listed in a few milliseconds. */
#define FNL_STACKS_FOR_PICTURE (1 << 16)

typedef struct
{
  FnlTime inclusive;
  FnlTime exclusive;
  guint64 count;
  guint32 key; /* a canonical FnlTimerId or an FnlFunctionId; FNL_ID_NONE for the root */
  guint parent;
  guint first_child; /* the children follow each other, the widest first */
  guint n_children;
} FnlStackNode;

/* A tree of merged call stacks. The members are read-only. */
typedef struct
{
  FnlSession *session;
  gboolean is_sampled; /* the keys are functions, and the counts are of samples */
  gboolean is_inverted;
  gboolean is_pruned;  /* narrow nodes are left out; the figures of the others are still exact */
  FnlStackNode *nodes; /* level by level */
  guint n_nodes;
  guint n_levels;   /* the root's included */
  double *baseline; /* the width that each node has in the baseline; or NULL */
} FnlStackTree;

typedef struct
{
  /* Which samples to build the tree from. If `states` is 0, it is built from spans. */
  FnlSampleQuery samples;

  /* In an inverted tree the outermost nodes are the timers, with their figures from the timer
   * table, and each node's children are its callers. */
  gboolean is_inverted;

  /* For a picture: with more stacks than this, only those that are wide enough to see are kept. 0
   * keeps all. The picture is of the node `focus` of `previous`, or without that of everything. */
  guint max_unpruned;
  const FnlStackTree *previous;
  guint focus;

  /* At most one baseline. Its times are scaled to as many frames as the query has. */
  gboolean against_usual_frame;
  const FnlRun *runs; /* only tracks with the same names as the query's are used */
  guint n_runs;
} FnlStackOptions;

FnlStackTree *fnl_stack_tree_new (FnlSession *session,
                                  const FnlQuery *query,
                                  const FnlStackOptions *options,
                                  GCancellable *cancellable,
                                  GError **error);
FnlStackTree *fnl_stack_tree_ref (FnlStackTree *self);
void fnl_stack_tree_unref (FnlStackTree *self);

/* The time that a node's width stands for: inclusive, or in an inverted tree exclusive. */
static inline FnlTime
fnl_stack_tree_get_width (const FnlStackTree *self, guint node)
{
  return self->is_inverted ? self->nodes[node].exclusive : self->nodes[node].inclusive;
}

const char *fnl_stack_tree_get_name (const FnlStackTree *self, guint node);

/* What a node other than the root stands for. Each is NULL in the other kind of tree. */
const FnlTimer *fnl_stack_tree_get_timer (const FnlStackTree *self, guint node);
const FnlLocation *fnl_stack_tree_get_function (const FnlStackTree *self, guint node);

/* The number of possible keys: every node's key is below it. */
guint32 fnl_stack_tree_count_keys (const FnlStackTree *self);

/* A hash of the node's path, which is the same in every tree of one trace. */
guint64 fnl_stack_tree_get_identity (const FnlStackTree *self, guint node);

/* The node of this tree that has the path of @node in @other, or else its nearest ancestor. */
guint fnl_stack_tree_find_same (const FnlStackTree *self, const FnlStackTree *other, guint node);

/* The end of the hot path. That follows the widest child, or with a baseline the one that grew
 * most, for as long as this is the largest part of its parent and at least a quarter of it. The
 * time in @waits, from fnl_wait_names_new(), does not count. Among samples it ends in the game's
 * code. */
guint fnl_stack_tree_find_hot_node (const FnlStackTree *self, const FnlWordPattern *waits);

/* A byte for each key that tells whether its name passes @filter. Sets @share to the part of
 * the whole that lies in such nodes. */
guint8 *fnl_stack_tree_search (const FnlStackTree *self, const FnlFilter *filter, double *share);

/* A row for each node but the root: the row is the node's index less 1. */
FnlTable *fnl_stack_table_new (FnlStackTree *tree);

/* Writes a line "a;b;c NANOSECONDS" of exclusive time for each stack that has any. */
gboolean fnl_stack_tree_save_folded (const FnlStackTree *self, const char *path, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlStackTree, fnl_stack_tree_unref)
