/* Call stacks, merged by their paths from the root. A frame of a stack is known only by a key, so
 * spans and stack samples can fill the same tree. */

#pragma once

#include "fnl-id-map.h"
#include "fnl-query.h"
#include "fnl-table.h"
#include "math/fnl-summary-private.h"
#include "scan/fnl-span-walk-private.h"

#define FNL_NO_CONTEXT FNL_TABLE_NO_ROW

/* A node of the tree. Its index is always higher than its parent's. */
typedef struct
{
  FnlTime inclusive;
  FnlTime exclusive;
  guint64 count;
  guint32 key;
  guint parent;
} FnlContext;

typedef struct
{
  GArray *nodes;     /* FnlContext */
  FnlIdMap children; /* (parent index << 32 | key) -> the child's index in `nodes` */
  FnlTime left_out;  /* the total time of the outermost calls that were pruned */
} FnlContextTree;

void fnl_context_tree_init (FnlContextTree *self);
void fnl_context_tree_clear (FnlContextTree *self);

static inline FnlContext *
fnl_context_tree_get (const FnlContextTree *self, guint index)
{
  return &g_array_index (self->nodes, FnlContext, index);
}

/* The index of the child of @parent that has @key, which is added if it is new. */
guint fnl_context_tree_ensure (FnlContextTree *self, guint parent, guint32 key);

/* The index of the child of @parent that has @key, or FNL_NO_CONTEXT. */
guint fnl_context_tree_find (const FnlContextTree *self, guint parent, guint32 key);

/* Adds the figures of @source to @node. As in the timer table, the inclusive time of a recursive
 * call is left out, since its ancestor has already added it. */
void fnl_context_add (FnlContext *node, const FnlContext *source, gboolean is_recursive);

/* Adds the spans of @query, with their canonical timer ids as keys. Unless @only is FNL_ID_NONE,
 * adds only that timer's spans and their descendants. Returns FALSE, with @self partly filled, if
 * it was cancelled or would have more than @max_nodes. */
gboolean fnl_context_tree_add_spans (FnlContextTree *self,
                                     const FnlSession *session,
                                     const FnlQuery *query,
                                     FnlTimerId only,
                                     guint max_nodes,
                                     GCancellable *cancellable);

/* Fills the empty @self with only the stacks that are wide enough to see in a flame graph. Their
 * figures are exact. @focus is the path of the node that the graph is zoomed to, and @focus_time is
 * that node's time. @focus is NULL if the graph is not zoomed. */
void fnl_context_tree_add_wide_spans (FnlContextTree *self,
                                      const FnlSession *session,
                                      const FnlQuery *query,
                                      const GArray *focus,
                                      FnlTime focus_time,
                                      GCancellable *cancellable);

/* The node for level @depth of a walk's @path. Adds it and its ancestors if they are new. */
guint fnl_context_tree_ensure_path (FnlContextTree *self, FnlWalkLevel *path, guint depth);

/* Adds @part to @self, with each key replaced by its entry in @keys unless that is NULL. */
void fnl_context_tree_merge (FnlContextTree *self, const FnlContextTree *part, const guint32 *keys);

/* Adds the call path of the node @index of @source in reverse, so that its callers become its
 * descendants. Every node on the new path gets that node's figures. */
void fnl_context_tree_add_inverted (FnlContextTree *self,
                                    const FnlContextTree *source,
                                    guint index);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (FnlContextTree, fnl_context_tree_clear)
