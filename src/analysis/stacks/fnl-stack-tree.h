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

/* An unpruned tree with more nodes than this is refused. Inverting a tree multiplies its nodes, so
 * a tree that is to be inverted has a lower limit. */
#define FNL_MAX_STACK_NODES (1 << 24)
#define FNL_MAX_INVERTED_STACKS (1 << 20)

/* The `max_unpruned` for a flame graph: this many stacks can be listed in a few milliseconds. */
#define FNL_STACKS_FOR_PICTURE (1 << 16)

typedef struct
{
  FnlTime inclusive;
  FnlTime exclusive;
  guint64 count;
  guint32 key; /* a canonical FnlTimerId or an FnlFunctionId; FNL_ID_NONE for the root */
  guint parent;
  guint first_child; /* the children are consecutive in `nodes`, the widest first */
  guint n_children;
} FnlStackNode;

/* A tree of merged call stacks. The members are read-only. */
typedef struct
{
  FnlSession *session;
  gboolean is_sampled; /* the keys are functions, and the counts are of samples */
  gboolean is_inverted;
  gboolean is_pruned;  /* narrow nodes are left out; the figures of the others are still exact */
  FnlStackNode *nodes; /* in breadth-first order */
  guint n_nodes;
  guint n_levels;   /* including the root's level */
  double *baseline; /* each node's width in the baseline; NULL without a baseline */
} FnlStackTree;

typedef struct
{
  /* Which samples to build the tree from. If `states` is 0, it is built from spans. */
  FnlSampleQuery samples;

  /* In an inverted tree the outermost nodes are the timers, with their figures from the timer
   * table, and each node's children are its callers. */
  gboolean is_inverted;

  /* For a flame graph: with more stacks than this, only those that are wide enough to see are kept.
   * 0 keeps all. If `previous` is set, the graph is zoomed to that tree's node `focus`. */
  guint max_unpruned;
  const FnlStackTree *previous;
  guint focus;

  /* The baseline is either the trace's usual frame or `runs`, never both. Its times are scaled to
   * the query's number of frames. */
  gboolean against_usual_frame;
  const FnlRun *runs; /* the baseline runs, whose tracks are matched to the query's by name */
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

/* The timer or the function of @node, which must not be the root. The timer is NULL in a tree of
 * samples, and the function is NULL in a tree of spans. */
const FnlTimer *fnl_stack_tree_get_timer (const FnlStackTree *self, guint node);
const FnlLocation *fnl_stack_tree_get_function (const FnlStackTree *self, guint node);

/* The number of possible keys: every node's key is below it. */
guint32 fnl_stack_tree_count_keys (const FnlStackTree *self);

/* A hash of the node's path, which is the same in every tree of one trace. */
guint64 fnl_stack_tree_get_identity (const FnlStackTree *self, guint node);

/* The node of @self with the same path as @node has in @other, or else its nearest ancestor. */
guint fnl_stack_tree_find_same (const FnlStackTree *self, const FnlStackTree *other, guint node);

/* Returns the last node of the hot path. The path follows the widest child (with a baseline, the
 * one that grew most) while that child is the largest part of its parent, and at least a quarter of
 * it. Time in timers that match @waits, from fnl_wait_names_new(), does not count. In a tree of
 * samples, the path ends in the game's code. */
guint fnl_stack_tree_find_hot_node (const FnlStackTree *self, const FnlWordPattern *waits);

/* Returns a byte for each key, which tells whether its name passes @filter. Sets @share to the
 * fraction of the root's width that the matching nodes cover. */
guint8 *fnl_stack_tree_search (const FnlStackTree *self, const FnlFilter *filter, double *share);

/* A row for each node but the root: the row is the node's index less 1. */
FnlTable *fnl_stack_table_new (FnlStackTree *tree);

/* Writes a line "a;b;c NANOSECONDS" of exclusive time for each stack that has any. */
gboolean fnl_stack_tree_save_folded (const FnlStackTree *self, const char *path, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlStackTree, fnl_stack_tree_unref)
