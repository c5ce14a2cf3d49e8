#include "config.h"

#include "fnl-table-order.h"

static void
pin_first_row (GArray *rows)
{
  const guint first = 0;

  for (guint i = 0; i < rows->len; i++)
    if (g_array_index (rows, guint, i) == first)
      {
        g_array_remove_index (rows, i);
        break;
      }

  g_array_prepend_val (rows, first);
}

/* With a filter, all branches start expanded, so that no match is hidden. */
static FnlBranchState
get_branch_state (const FnlTable *table, guint row, const FnlOrderRules *rules)
{
  guint64 identity = fnl_table_get_identity (table, row);
  gboolean starts_expanded = rules->filter != NULL || rules->expanded_depth == G_MAXUINT
                             || fnl_table_get_depth (table, row) < rules->expanded_depth;

  return starts_expanded != g_hash_table_contains (rules->toggled, &identity)
             ? FNL_BRANCH_EXPANDED
             : FNL_BRANCH_COLLAPSED;
}

static void
fold_branches (FnlTableOrder *self, const FnlOrderRules *rules)
{
  guint n_rows = fnl_table_get_n_rows (self->table);
  g_autofree guint8 *is_hidden = g_malloc0 (n_rows);

  self->branches = g_malloc0 (n_rows);
  self->rows = g_array_new (FALSE, FALSE, sizeof (guint));

  for (guint i = 0; i < self->listed->len; i++)
    {
      guint row = g_array_index (self->listed, guint, i);
      guint parent = fnl_table_get_parent (self->table, row);

      if (parent != FNL_TABLE_NO_ROW)
        {
          if (!is_hidden[parent] && self->branches[parent] == FNL_BRANCH_LEAF)
            self->branches[parent] = get_branch_state (self->table, parent, rules);

          is_hidden[row] = self->branches[parent] != FNL_BRANCH_EXPANDED;
        }

      if (!is_hidden[row])
        g_array_append_val (self->rows, row);
    }
}

FnlTableOrder *
fnl_table_order_new (FnlTable *table, const FnlOrderRules *rules)
{
  FnlTableOrder *self = g_new0 (FnlTableOrder, 1);

  self->table = fnl_table_ref (table);
  self->listed = fnl_table_list_rows (table, rules->filter, rules->sort_column, rules->descending);

  if (rules->pin_first_row && fnl_table_get_n_rows (table) > 0)
    pin_first_row (self->listed);

  if (fnl_table_is_tree (table))
    fold_branches (self, rules);
  else
    self->rows = g_array_ref (self->listed);

  return self;
}

void
fnl_table_order_free (FnlTableOrder *self)
{
  fnl_table_unref (self->table);
  g_array_unref (self->listed);
  g_array_unref (self->rows);
  g_free (self->branches);
  g_free (self);
}

guint
fnl_table_order_find (const FnlTableOrder *self, guint64 identity)
{
  for (guint position = 0; position < self->rows->len; position++)
    if (fnl_table_get_identity (self->table, fnl_table_order_get_row (self, position)) == identity)
      return position;

  return FNL_TABLE_NO_ROW;
}
