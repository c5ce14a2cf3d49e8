/* A stack tree as a table, and as folded stacks. */

#include "config.h"

#include "fnl-stack-tree.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "fnl-context-tree-private.h"
#include "fnl-output.h"
#include "fnl-record-table-private.h"
#include "fnl-text.h"

enum
{
  COLUMN_NAME,
  COLUMN_KIND, /* the timer's track kind, or the function's module */
  COLUMN_COUNT,
  COLUMN_INCLUSIVE,
  COLUMN_EXCLUSIVE,
  COLUMN_SHARE,
  COLUMN_BASELINE,
  COLUMN_CHANGE,
  N_COLUMNS,
};

static void
get_cell (gconstpointer data, guint row, guint column, FnlCell *cell)
{
  const FnlStackTree *tree = data;
  const FnlStackNode *node = &tree->nodes[row + 1];
  FnlTime width = fnl_stack_tree_get_width (tree, row + 1);

  if (column == COLUMN_NAME)
    cell->text = fnl_stack_tree_get_name (tree, row + 1);
  else if (column == COLUMN_KIND && tree->is_sampled)
    cell->text = fnl_stack_tree_get_function (tree, row + 1)->module ?: "";
  else if (column == COLUMN_KIND)
    cell->text = fnl_track_kind_get_key (fnl_stack_tree_get_timer (tree, row + 1)->kind);
  else if (column == COLUMN_COUNT)
    cell->integer = node->count;
  else if (column == COLUMN_SHARE)
    *cell = fnl_cell_of_share (width, fnl_stack_tree_get_width (tree, FNL_STACK_ROOT));
  else if (column == COLUMN_BASELINE)
    cell->number = round (tree->baseline[row + 1]);
  else if (column == COLUMN_CHANGE)
    cell->number = (double) width - round (tree->baseline[row + 1]);
  else
    cell->number = (double) (column == COLUMN_INCLUSIVE ? node->inclusive : node->exclusive);
}

static guint
get_parent (gconstpointer data, guint row)
{
  guint parent = ((const FnlStackTree *) data)->nodes[row + 1].parent;

  return parent != FNL_STACK_ROOT ? parent - 1 : FNL_TABLE_NO_ROW;
}

static guint64
get_identity (gconstpointer data, guint row)
{
  return fnl_stack_tree_get_identity (data, row + 1);
}

FnlTable *
fnl_stack_table_new (FnlStackTree *tree)
{
  const FnlColumn columns[N_COLUMNS] = {
    { "name", tree->is_sampled ? _ ("Function") : _ ("Timer"), FNL_COLUMN_TEXT },
    { tree->is_sampled ? "module" : "kind", tree->is_sampled ? _ ("Module") : _ ("Kind"),
      FNL_COLUMN_TEXT },
    { "count", tree->is_sampled ? _ ("Samples") : _ ("Count"), FNL_COLUMN_COUNT },
    { "inclusive_ns", tree->is_sampled ? _ ("Total") : _ ("Inclusive"), FNL_COLUMN_DURATION },
    { "exclusive_ns", tree->is_sampled ? _ ("Self") : _ ("Exclusive"), FNL_COLUMN_DURATION },
    { "share", _ ("Share"), FNL_COLUMN_SHARE },
    { "baseline_ns", _ ("Baseline"), FNL_COLUMN_DURATION },
    { "change_ns", _ ("Change"), FNL_COLUMN_DURATION },
  };
  FnlTable *table = fnl_table_new (columns, tree->baseline != NULL ? N_COLUMNS : COLUMN_BASELINE,
                                   tree->n_nodes - 1, get_cell, fnl_stack_tree_ref (tree),
                                   (GDestroyNotify) fnl_stack_tree_unref);

  fnl_table_set_parent_func (table, get_parent);
  fnl_table_set_identity_func (table, get_identity);

  return table;
}

/* Merges the nodes of @self by name into @merged, whose keys index @names, and whose exclusive
 * times are the values to write. Folded text knows a stack only by its names, so a CPU and a GPU
 * timer with the same name are one there. */
static void
merge_by_name (const FnlStackTree *self, FnlContextTree *merged, GPtrArray *names)
{
  g_autoptr (GHashTable) by_name = g_hash_table_new (g_str_hash, g_str_equal);
  /* Maps a node's key to 1 + its index in @names, or to 0. */
  g_autofree guint *keys = g_new0 (guint, fnl_stack_tree_count_keys (self));
  g_autofree guint *targets = g_new0 (guint, self->n_nodes);

  targets[FNL_STACK_ROOT] = FNL_NO_CONTEXT;
  for (guint i = 1; i < self->n_nodes; i++)
    {
      const FnlStackNode *node = &self->nodes[i];

      if (keys[node->key] == 0)
        {
          char *name =
              g_strdelimit (fnl_text_dup_printable (fnl_stack_tree_get_name (self, i)), ";", ':');

          g_ptr_array_add (names, name);
          keys[node->key] = GPOINTER_TO_UINT (g_hash_table_lookup (by_name, name)) ?: names->len;
          g_hash_table_insert (by_name, name, GUINT_TO_POINTER (keys[node->key]));
        }

      targets[i] = fnl_context_tree_ensure (merged, targets[node->parent], keys[node->key] - 1);
      fnl_context_add (fnl_context_tree_get (merged, targets[i]),
                       &(FnlContext){ .exclusive = node->exclusive }, FALSE);

      /* In an inverted tree a node's time includes that of its children, which get lines of their
       * own, so subtract each child from its parent. */
      if (self->is_inverted && node->parent != FNL_STACK_ROOT)
        fnl_context_tree_get (merged, targets[node->parent])->exclusive -= node->exclusive;
    }
}

gboolean
fnl_stack_tree_save_folded (const FnlStackTree *self, const char *path, GError **error)
{
  g_autoptr (FnlOutput) output = fnl_output_new (path, error);
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GString) line = g_string_new (NULL);
  g_auto (FnlContextTree) merged = { 0 };

  if (output == NULL)
    return FALSE;

  fnl_context_tree_init (&merged);
  merge_by_name (self, &merged, names);

  for (guint i = 0; i < merged.nodes->len; i++)
    {
      guint32 keys[FNL_MAX_DEPTH];
      guint depth = 0;

      if (fnl_context_tree_get (&merged, i)->exclusive <= 0)
        continue;

      for (guint above = i; above != FNL_NO_CONTEXT && depth < FNL_MAX_DEPTH;
           above = fnl_context_tree_get (&merged, above)->parent)
        keys[depth++] = fnl_context_tree_get (&merged, above)->key;

      for (g_string_truncate (line, 0); depth-- > 0;
           g_string_append_c (line, depth > 0 ? ';' : ' '))
        g_string_append (line, names->pdata[keys[depth]]);

      g_string_append_printf (line, "%" G_GINT64_FORMAT "\n",
                              fnl_context_tree_get (&merged, i)->exclusive);
      if (!fnl_output_write (output, line->str, line->len))
        break;
    }

  return fnl_output_commit (output, error);
}
