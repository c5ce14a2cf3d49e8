/* The spans are first merged by their path from the root of their lane, into a tree of calling
 * contexts. Callers and callees are then read off that tree, which is far smaller than the
 * trace. */

#include "config.h"

#include "fnl-call-tree-private.h"

#include <glib/gi18n-lib.h>

#include "fnl-record-table-private.h"

/* Builds the tree of callees. A recursive instance of @timer is a leaf under its caller, and its
 * own callees are added under the root again. */
static void
fold_callees (const FnlContextTree *contexts, FnlTimerId timer, FnlContextTree *tree)
{
  /* For each context: `nodes` has the node of @tree that its children go under, `rows` the node
   * that shows it as a callee, and `is_nested` whether it lies within a recursive call of
   * @timer. */
  g_autofree guint *nodes = g_new0 (guint, contexts->nodes->len);
  g_autofree guint *rows = g_new0 (guint, contexts->nodes->len);
  g_autofree guint8 *is_nested = g_malloc0 (contexts->nodes->len);

  for (guint i = 0; i < contexts->nodes->len; i++)
    {
      const FnlContext *context = fnl_context_tree_get (contexts, i);
      guint caller = context->parent != FNL_NO_CONTEXT ? nodes[context->parent] : FNL_NO_CONTEXT;

      nodes[i] = rows[i] = caller != FNL_NO_CONTEXT
                               ? fnl_context_tree_ensure (tree, caller, context->key)
                               : FNL_NO_CONTEXT;

      if (caller != FNL_NO_CONTEXT)
        {
          guint above = is_nested[context->parent] ? context->parent : FNL_NO_CONTEXT;

          while (above != FNL_NO_CONTEXT && rows[above] != rows[i])
            above = fnl_context_tree_get (contexts, above)->parent;

          fnl_context_add (fnl_context_tree_get (tree, rows[i]), context, above != FNL_NO_CONTEXT);
          is_nested[i] = is_nested[context->parent] || context->key == timer;
        }

      if (context->key == timer)
        {
          nodes[i] = fnl_context_tree_ensure (tree, FNL_NO_CONTEXT, timer);
          fnl_context_add (fnl_context_tree_get (tree, nodes[i]), context,
                           caller != FNL_NO_CONTEXT);
        }
    }
}

static void
fold_callers (const FnlContextTree *contexts, FnlTimerId timer, FnlContextTree *tree)
{
  for (guint i = 0; i < contexts->nodes->len; i++)
    if (fnl_context_tree_get (contexts, i)->key == timer
        && fnl_context_tree_get (contexts, i)->count > 0)
      fnl_context_tree_add_inverted (tree, contexts, i);
}

static void
get_cell (gconstpointer data, guint row, guint column, FnlCell *cell)
{
  const FnlContext *node = fnl_record_table_at (data, FnlContext, row);

  if (column == FNL_CALL_COLUMN_NAME)
    cell->text = fnl_session_get_timer (fnl_record_table_get_owner (data), node->key)->name;
  else if (column == FNL_CALL_COLUMN_COUNT)
    cell->integer = node->count;
  else if (column == FNL_CALL_COLUMN_SHARE)
    cell->number =
        (double) node->inclusive / (double) fnl_record_table_at (data, FnlContext, 0)->inclusive;
  else
    cell->number =
        (double) (column == FNL_CALL_COLUMN_INCLUSIVE ? node->inclusive : node->exclusive);
}

static void
get_function_cell (gconstpointer data, guint row, guint column, FnlCell *cell)
{
  const FnlSession *session = fnl_record_table_get_owner (data);

  if (column == FNL_CALL_COLUMN_NAME)
    cell->text = fnl_samples_get_location (&session->samples,
                                           fnl_record_table_at (data, FnlContext, row)->key)
                     ->name;
  else
    get_cell (data, row, column, cell);
}

static guint
get_parent (gconstpointer data, guint row)
{
  return fnl_record_table_at (data, FnlContext, row)->parent;
}

static guint64
get_identity (gconstpointer data, guint row)
{
  guint64 identity = 0;

  for (; row != FNL_NO_CONTEXT; row = get_parent (data, row))
    identity = fnl_path_identity (identity, fnl_record_table_at (data, FnlContext, row)->key);

  return identity;
}

FnlTable *
fnl_call_table_new (FnlSession *session, const FnlContextTree *tree, gboolean is_sampled)
{
  const FnlColumn columns[FNL_N_CALL_COLUMNS] = {
    { "name", is_sampled ? N_ ("Function") : N_ ("Timer"), FNL_COLUMN_TEXT },
    { "count", is_sampled ? N_ ("Samples") : N_ ("Count"), FNL_COLUMN_COUNT },
    { "inclusive_ns", is_sampled ? N_ ("Total") : N_ ("Inclusive"), FNL_COLUMN_DURATION },
    { "exclusive_ns", is_sampled ? N_ ("Self") : N_ ("Exclusive"), FNL_COLUMN_DURATION },
    { "share", N_ ("Share"), FNL_COLUMN_SHARE },
  };
  FnlTable *table = fnl_record_table_new (session, tree->nodes, columns, FNL_N_CALL_COLUMNS,
                                          is_sampled ? get_function_cell : get_cell, get_identity);

  fnl_table_set_parent_func (table, get_parent);

  return table;
}

FnlTable *
fnl_call_tree_new (FnlSession *session,
                   const FnlQuery *query,
                   FnlTimerId timer,
                   FnlCallDirection direction,
                   GCancellable *cancellable,
                   GError **error)
{
  g_auto (FnlContextTree) contexts = { 0 };
  g_auto (FnlContextTree) tree = { 0 };

  g_return_val_if_fail (session != NULL && query != NULL && timer < session->timers.end, NULL);

  timer = fnl_session_get_timer (session, timer)->canonical;
  fnl_context_tree_init (&contexts);
  fnl_context_tree_init (&tree);
  fnl_context_tree_add_spans (&contexts, session, query, timer, G_MAXUINT - 1, cancellable);

  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return NULL;

  if (direction == FNL_CALLERS)
    fold_callers (&contexts, timer, &tree);
  else
    fold_callees (&contexts, timer, &tree);

  return fnl_call_table_new (session, &tree, FALSE);
}

guint32
fnl_call_tree_get_key (const FnlTable *table, guint row)
{
  return fnl_record_table_at (fnl_table_get_data (table), FnlContext, row)->key;
}
