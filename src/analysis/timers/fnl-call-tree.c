/* The spans are first merged by their path from the root of their lane, into a tree of calling
 * contexts. Callers and callees are then read off that tree, which is far smaller than the
 * trace. */

#include "config.h"

#include "fnl-call-tree.h"

#include <glib/gi18n-lib.h>

#include "fnl-id-map.h"
#include "fnl-parallel.h"
#include "fnl-record-table-private.h"
#include "math/fnl-summary-private.h"
#include "scan/fnl-lane-slices-private.h"
#include "spans/fnl-span-walker.h"

#define NO_NODE FNL_TABLE_NO_ROW
#define BATCH_LENGTH 256

/* A node of a tree. Its index is always higher than its parent's. */
typedef struct
{
  FnlTotal inclusive;
  FnlTotal exclusive;
  guint64 count;
  guint64 identity;
  FnlTimerId timer;
  guint parent;
} Node;

typedef struct
{
  GArray *nodes;
  FnlIdMap children; /* from a parent and a timer to a node */
} Tree;

typedef struct
{
  const FnlSession *session;
  FnlTimerId timer;
  GArray *slices;
  GCancellable *cancellable;
  Tree *trees; /* by worker */
} Search;

/* One level of the path to a span. The callers of the wanted timer get a node only when needed. */
typedef struct
{
  FnlTimerId timer;
  guint node;
  gboolean is_within; /* it is the wanted timer, or one of its descendants */
} Level;

static const FnlColumn columns[FNL_N_CALL_COLUMNS] = {
  { "name", N_ ("Timer"), FNL_COLUMN_TEXT },
  { "count", N_ ("Count"), FNL_COLUMN_COUNT },
  { "inclusive_ns", N_ ("Inclusive"), FNL_COLUMN_DURATION },
  { "exclusive_ns", N_ ("Exclusive"), FNL_COLUMN_DURATION },
  { "share", N_ ("Share"), FNL_COLUMN_SHARE },
};

static void
tree_init (Tree *tree)
{
  *tree = (Tree){ .nodes = g_array_new (FALSE, TRUE, sizeof (Node)) };
}

static void
tree_clear (Tree *tree)
{
  g_clear_pointer (&tree->nodes, g_array_unref);
  fnl_id_map_clear (&tree->children);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Tree, tree_clear)

static Node *
tree_get (const Tree *tree, guint index)
{
  return &g_array_index (tree->nodes, Node, index);
}

/* The index of the child of @parent that stands for @timer, which is added if it is new. */
static guint
tree_ensure (Tree *tree, guint parent, FnlTimerId timer)
{
  guint n_nodes = tree->nodes->len;
  Node *node =
      fnl_id_map_ensure_record (&tree->children, (guint64) parent << 32 | timer, tree->nodes);

  if (tree->nodes->len > n_nodes)
    {
      guint64 above = parent != NO_NODE ? tree_get (tree, parent)->identity : 0;

      *node =
          (Node){ .identity = fnl_path_identity (above, timer), .timer = timer, .parent = parent };
    }

  return node - tree_get (tree, 0);
}

static void
add_span (Tree *tree, Level *path, const FnlSpan *span, const FnlLaneSlice *slice)
{
  guint depth = span->depth;
  Node *node;

  while (depth > 0 && path[depth - 1].node == NO_NODE)
    depth--;

  for (; depth <= span->depth; depth++)
    path[depth].node =
        tree_ensure (tree, depth > 0 ? path[depth - 1].node : NO_NODE, path[depth].timer);

  node = tree_get (tree, path[span->depth].node);
  node->count++;
  node->inclusive += (guint64) fnl_span_get_length_in (span, slice->range);
}

static void
search_slice (gsize index, guint worker, gpointer data)
{
  const Search *search = data;
  const FnlLaneSlice *slice = &g_array_index (search->slices, FnlLaneSlice, index);
  const FnlLane *lane = &slice->track->lanes[slice->lane];
  g_autoptr (FnlSpanWalker) walker = fnl_span_walker_new (lane, slice->starts);
  g_autofree Level *path = g_new0 (Level, lane->n_rows);
  FnlSpan spans[BATCH_LENGTH];
  guint n_spans;

  while (!g_cancellable_is_cancelled (search->cancellable)
         && (n_spans = fnl_span_walker_read (walker, spans, BATCH_LENGTH)) > 0)
    for (const FnlSpan *span = spans; span < spans + n_spans; span++)
      {
        FnlTimerId timer = fnl_session_get_timer (search->session, span->timer)->canonical;
        gboolean is_within =
            timer == search->timer || (span->depth > 0 && path[span->depth - 1].is_within);

        path[span->depth] = (Level){ timer, NO_NODE, is_within };

        if (is_within && fnl_lane_slice_has_span (slice, span))
          add_span (&search->trees[worker], path, span, slice);
      }
}

/* Adds one worker's tree to @contexts. Exclusive times may wrap around until all trees are in. */
static void
merge_contexts (Tree *contexts, const Tree *part)
{
  g_autofree guint *targets = g_new0 (guint, part->nodes->len);

  for (guint i = 0; i < part->nodes->len; i++)
    {
      const Node *node = tree_get (part, i);
      guint parent = node->parent != NO_NODE ? targets[node->parent] : NO_NODE;
      Node *target;

      targets[i] = tree_ensure (contexts, parent, node->timer);
      target = tree_get (contexts, targets[i]);
      target->count += node->count;
      target->inclusive += node->inclusive;
      target->exclusive += node->inclusive;

      if (parent != NO_NODE)
        tree_get (contexts, parent)->exclusive -= node->inclusive;
    }
}

static void
find_contexts (Search *search, const FnlQuery *query, Tree *contexts)
{
  guint n_workers = fnl_parallel_get_n_workers ();
  guint64 n_spans;
  g_autoptr (GArray) lanes = fnl_lane_slices_list_lanes (search->session, query, &n_spans);
  g_autoptr (GArray) slices = fnl_lane_slices_split (lanes);
  g_autofree Tree *trees = g_new (Tree, n_workers);

  for (guint i = 0; i < n_workers; i++)
    tree_init (&trees[i]);

  search->slices = slices;
  search->trees = trees;
  fnl_parallel_for (slices->len, search_slice, search);

  for (guint i = 0; i < n_workers; i++)
    {
      if (!g_cancellable_is_cancelled (search->cancellable))
        merge_contexts (contexts, &trees[i]);

      tree_clear (&trees[i]);
    }
}

/* Adds the figures of @context to @node. As in the timer table, the inclusive time of a recursive
 * call is left out, since its ancestor has already added it. */
static void
add_context (Node *node, const Node *context, gboolean is_recursive)
{
  node->count += context->count;
  node->exclusive += context->exclusive;
  node->inclusive += is_recursive ? 0 : context->inclusive;
}

/* Builds the tree of callees. A recursive instance of @timer is a leaf under its caller, and its
 * own callees are added under the root again. */
static void
fold_callees (const Tree *contexts, FnlTimerId timer, Tree *tree)
{
  /* For each context: the node that its children go under, the node that shows it as a callee, and
   * whether it lies within a recursive call of @timer. */
  g_autofree guint *nodes = g_new0 (guint, contexts->nodes->len);
  g_autofree guint *rows = g_new0 (guint, contexts->nodes->len);
  g_autofree guint8 *is_nested = g_malloc0 (contexts->nodes->len);

  for (guint i = 0; i < contexts->nodes->len; i++)
    {
      const Node *context = tree_get (contexts, i);
      guint caller = context->parent != NO_NODE ? nodes[context->parent] : NO_NODE;

      nodes[i] = rows[i] = caller != NO_NODE ? tree_ensure (tree, caller, context->timer) : NO_NODE;

      if (caller != NO_NODE)
        {
          guint above = is_nested[context->parent] ? context->parent : NO_NODE;

          while (above != NO_NODE && rows[above] != rows[i])
            above = tree_get (contexts, above)->parent;

          add_context (tree_get (tree, rows[i]), context, above != NO_NODE);
          is_nested[i] = is_nested[context->parent] || context->timer == timer;
        }

      if (context->timer == timer)
        {
          nodes[i] = tree_ensure (tree, NO_NODE, timer);
          add_context (tree_get (tree, nodes[i]), context, caller != NO_NODE);
        }
    }
}

/* How many levels of callers, itself included, a context shares with one of its ancestors.
 * This is the Z-algorithm on its @path, which runs from the context up to the root. */
static guint
count_recursive_levels (const FnlTimerId *path, guint length)
{
  g_autofree guint *matches = g_new0 (guint, length);
  guint longest = 0;

  for (guint i = 1, start = 0, end = 0; i < length; i++)
    {
      matches[i] = i < end ? MIN (end - i, matches[i - start]) : 0;

      while (i + matches[i] < length && path[matches[i]] == path[i + matches[i]])
        matches[i]++;

      if (i + matches[i] > end)
        {
          start = i;
          end = i + matches[i];
        }

      longest = MAX (longest, matches[i]);
    }

  return longest;
}

static void
fold_callers (const Tree *contexts, FnlTimerId timer, Tree *tree)
{
  FnlTimerId path[FNL_MAX_DEPTH];

  for (guint i = 0; i < contexts->nodes->len; i++)
    {
      const Node *context = tree_get (contexts, i);
      guint node = NO_NODE;
      guint length = 0;
      guint n_recursive;

      if (context->timer != timer || context->count == 0)
        continue;

      for (guint above = i; above != NO_NODE; above = tree_get (contexts, above)->parent)
        path[length++] = tree_get (contexts, above)->timer;

      n_recursive = count_recursive_levels (path, length);

      for (guint level = 0; level < length; level++)
        {
          node = tree_ensure (tree, node, path[level]);
          add_context (tree_get (tree, node), context, level < n_recursive);
        }
    }
}

static void
get_cell (gconstpointer data, guint row, guint column, FnlCell *cell)
{
  const Node *node = fnl_record_table_at (data, Node, row);

  if (column == FNL_CALL_COLUMN_NAME)
    cell->text = fnl_session_get_timer (fnl_record_table_get_owner (data), node->timer)->name;
  else if (column == FNL_CALL_COLUMN_COUNT)
    cell->integer = node->count;
  else if (column == FNL_CALL_COLUMN_SHARE)
    cell->number =
        (double) node->inclusive / (double) fnl_record_table_at (data, Node, 0)->inclusive;
  else
    cell->number =
        (double) (column == FNL_CALL_COLUMN_INCLUSIVE ? node->inclusive : node->exclusive);
}

static guint
get_parent (gconstpointer data, guint row)
{
  return fnl_record_table_at (data, Node, row)->parent;
}

static guint64
get_identity (gconstpointer data, guint row)
{
  return fnl_record_table_at (data, Node, row)->identity;
}

FnlTable *
fnl_call_tree_new (FnlSession *session,
                   const FnlQuery *query,
                   FnlTimerId timer,
                   FnlCallDirection direction,
                   GCancellable *cancellable,
                   GError **error)
{
  Search search = { session, .cancellable = cancellable };
  g_auto (Tree) contexts = { 0 };
  g_auto (Tree) tree = { 0 };
  FnlTable *table;

  g_return_val_if_fail (session != NULL && query != NULL && timer < session->timers.end, NULL);

  search.timer = fnl_session_get_timer (session, timer)->canonical;
  tree_init (&contexts);
  tree_init (&tree);
  find_contexts (&search, query, &contexts);

  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return NULL;

  if (direction == FNL_CALLERS)
    fold_callers (&contexts, search.timer, &tree);
  else
    fold_callees (&contexts, search.timer, &tree);

  table = fnl_record_table_new (session, tree.nodes, columns, FNL_N_CALL_COLUMNS, get_cell,
                                get_identity);
  fnl_table_set_parent_func (table, get_parent);

  return table;
}

FnlTimerId
fnl_call_tree_get_timer (const FnlTable *table, guint row)
{
  return fnl_record_table_at (fnl_table_get_data (table), Node, row)->timer;
}
