/* Which rows a table view shows, and which of them are selected. */

#include "config.h"

#include "fnl-table-view-private.h"

#include <glib/gi18n-lib.h>

#include "fnl-id-map.h"

typedef struct
{
  FnlTable *table;
  FnlOrderRules rules;
  FnlTableOrder *order;
} SortJob;

static GHashTable *
new_identity_set (void)
{
  return g_hash_table_new_full (fnl_id_hash, g_int64_equal, g_free, NULL);
}

static gpointer
prepare_sort (gpointer owner)
{
  FnlTableView *self = owner;
  GHashTableIter iter;
  gpointer identity;
  SortJob *job;

  if (self->table == NULL)
    return NULL;

  job = g_new0 (SortJob, 1);
  job->table = fnl_table_ref (self->table);
  job->rules = (FnlOrderRules){
    .filter = fnl_filter_new (gtk_editable_get_text (self->filter)),
    .sort_column = fnl_table_view_find_column (self->table, self->sort_key),
    .descending = self->descending,
    .pin_first_row = self->pin_first_row,
    .expanded_depth = self->expanded_depth,
    .toggled = new_identity_set (),
  };

  g_hash_table_iter_init (&iter, self->toggled);
  while (g_hash_table_iter_next (&iter, &identity, NULL))
    g_hash_table_add (job->rules.toggled, g_memdup2 (identity, sizeof (guint64)));

  return job;
}

static void
run_sort (gpointer data, GCancellable *cancellable)
{
  SortJob *job = data;

  job->order = fnl_table_order_new (job->table, &job->rules);
}

static void
free_sort (gpointer data)
{
  SortJob *job = data;

  fnl_table_unref (job->table);
  g_clear_pointer (&job->rules.filter, fnl_filter_free);
  g_hash_table_unref (job->rules.toggled);
  g_clear_pointer (&job->order, fnl_table_order_free);
  g_free (job);
}

static void
update_placeholder (FnlTableView *self)
{
  const FnlTableOrder *order = fnl_table_model_get_order (self->model);
  gboolean is_filtered = order != NULL && fnl_table_get_n_rows (order->table) > 0;

  gtk_label_set_text (self->placeholder_label,
                      is_filtered ? _ ("Nothing matches the filter") : self->placeholder);
  gtk_widget_set_visible (GTK_WIDGET (self->placeholder_label),
                          order == NULL || order->rows->len == 0);
}

static void
select_wanted_row (FnlTableView *self)
{
  const FnlTableOrder *order = fnl_table_model_get_order (self->model);
  guint position =
      order != NULL ? fnl_table_order_find (order, self->wanted_identity) : FNL_TABLE_NO_ROW;

  self->has_wanted_identity = position == FNL_TABLE_NO_ROW;

  self->is_selecting = TRUE;
  if (position == FNL_TABLE_NO_ROW)
    gtk_selection_model_unselect_all (GTK_SELECTION_MODEL (self->model));
  else if (!gtk_selection_model_is_selected (GTK_SELECTION_MODEL (self->model), position))
    {
      gtk_widget_activate_action (GTK_WIDGET (self->list), "list.select-item", "(ubb)", position,
                                  FALSE, FALSE);
      gtk_widget_activate_action (GTK_WIDGET (self->list), "list.scroll-to-item", "u", position);
    }
  self->is_selecting = FALSE;
}

static void
show_order (FnlTableView *self, FnlTableOrder *order)
{
  GtkAdjustment *vertical = gtk_scrollable_get_vadjustment (GTK_SCROLLABLE (self->list));
  guint n_shown = fnl_table_view_get_rows (self)->len;

  /* Before the list grows, emit "value-changed". GtkListView then anchors its scroll position to
   * the rows in view, and not to the row that it last scrolled to. */
  if (order != NULL && order->rows->len > n_shown && n_shown > 0
      && gtk_adjustment_get_value (vertical) > 0)
    g_signal_emit_by_name (vertical, "value-changed");

  self->is_selecting = TRUE;
  fnl_table_model_set_order (self->model, order);
  self->is_selecting = FALSE;

  if (self->has_wanted_identity)
    select_wanted_row (self);

  fnl_table_view_update_columns (self);
  fnl_table_view_update_actions (self);
  update_placeholder (self);
  g_signal_emit_by_name (self, "updated");
}

static void
finish_sort (gpointer owner, gpointer job)
{
  show_order (owner, g_steal_pointer (&((SortJob *) job)->order));
}

void
fnl_table_view_sort_again (FnlTableView *self)
{
  fnl_worker_restart (self->worker);
}

void
fnl_table_view_set_table (FnlTableView *self, FnlTable *table)
{
  g_autoptr (FnlTable) old = NULL;

  g_return_if_fail (FNL_IS_TABLE_VIEW (self));

  old = self->table;
  self->table = table != NULL ? fnl_table_ref (table) : NULL;
  if (table != NULL)
    {
      if (table != old)
        fnl_worker_queue (self->worker);
      return;
    }

  fnl_worker_cancel (self->worker);
  g_hash_table_remove_all (self->toggled);
  g_hash_table_remove_all (self->widths);
  self->has_wanted_identity = FALSE;
  show_order (self, NULL);
}

FnlTable *
fnl_table_view_get_table (FnlTableView *self)
{
  const FnlTableOrder *order = fnl_table_model_get_order (self->model);

  return order != NULL ? order->table : NULL;
}

const GArray *
fnl_table_view_get_rows (FnlTableView *self)
{
  static const GArray none;
  const FnlTableOrder *order = fnl_table_model_get_order (self->model);

  return order != NULL ? order->rows : &none;
}

const char *
fnl_table_view_get_filter (FnlTableView *self)
{
  return gtk_editable_get_text (self->filter);
}

void
fnl_table_view_set_filter (FnlTableView *self, const char *text)
{
  if (g_str_equal (text, fnl_table_view_get_filter (self)))
    return;

  g_hash_table_remove_all (self->toggled);
  gtk_editable_set_text (self->filter, text);
}

gboolean
fnl_table_view_is_busy (FnlTableView *self)
{
  return fnl_worker_is_busy (self->worker);
}

void
fnl_table_view_set_sort (FnlTableView *self, const char *key, gboolean descending)
{
  g_object_set (self, "sort-column", key, "sort-descending", descending, NULL);
}

void
fnl_table_view_set_placeholder (FnlTableView *self, const char *text)
{
  g_free (self->placeholder);
  self->placeholder = g_strdup (text != NULL ? text : "");
  update_placeholder (self);
}

void
fnl_table_view_toggle_branch (FnlTableView *self, guint row)
{
  guint64 identity = fnl_table_get_identity (fnl_table_view_get_table (self), row);

  if (!g_hash_table_remove (self->toggled, &identity))
    g_hash_table_add (self->toggled, g_memdup2 (&identity, sizeof identity));

  fnl_table_view_sort_again (self);
}

void
fnl_table_view_open_path (FnlTableView *self, const FnlTable *table, guint row)
{
  g_hash_table_remove_all (self->toggled);
  for (guint above = row; (above = fnl_table_get_parent (table, above)) != FNL_TABLE_NO_ROW
                          && *fnl_table_view_get_filter (self) == '\0';)
    g_hash_table_add (self->toggled, g_memdup2 (&(guint64){ fnl_table_get_identity (table, above) },
                                                sizeof (guint64)));

  fnl_table_view_sort_again (self);
  fnl_table_view_select (self, fnl_table_get_identity (table, row));
}

void
fnl_table_view_set_expanded_depth (FnlTableView *self, guint depth)
{
  self->expanded_depth = depth;
  g_hash_table_remove_all (self->toggled);
  fnl_table_view_sort_again (self);
}

guint
fnl_table_view_get_selected_row (FnlTableView *self)
{
  g_autoptr (GtkBitset) selected =
      gtk_selection_model_get_selection (GTK_SELECTION_MODEL (self->model));

  if (gtk_bitset_is_empty (selected))
    return FNL_TABLE_NO_ROW;

  return fnl_table_order_get_row (fnl_table_model_get_order (self->model),
                                  gtk_bitset_get_minimum (selected));
}

GArray *
fnl_table_view_list_selected_rows (FnlTableView *self)
{
  g_autoptr (GtkBitset) selected =
      gtk_selection_model_get_selection (GTK_SELECTION_MODEL (self->model));
  GArray *rows = g_array_new (FALSE, FALSE, sizeof (guint));
  GtkBitsetIter iter;
  guint position;

  for (gtk_bitset_iter_init_first (&iter, selected, &position); gtk_bitset_iter_is_valid (&iter);
       gtk_bitset_iter_next (&iter, &position))
    {
      guint row = fnl_table_order_get_row (fnl_table_model_get_order (self->model), position);

      g_array_append_val (rows, row);
    }

  return rows;
}

void
fnl_table_view_select (FnlTableView *self, guint64 identity)
{
  self->wanted_identity = identity;
  self->has_wanted_identity = TRUE;
  if (!fnl_table_view_is_busy (self))
    select_wanted_row (self);
}

void
fnl_table_view_unselect_all (FnlTableView *self)
{
  self->has_wanted_identity = FALSE;
  self->is_selecting = TRUE;
  gtk_selection_model_unselect_all (GTK_SELECTION_MODEL (self->model));
  self->is_selecting = FALSE;
}

static void
on_selection_changed (FnlTableView *self)
{
  if (self->is_selecting)
    return;

  self->has_wanted_identity = FALSE;
  g_signal_emit_by_name (self, "row-selected", fnl_table_view_get_selected_row (self));
}

static void
on_activate (FnlTableView *self, guint position)
{
  g_signal_emit_by_name (
      self, "row-activated",
      fnl_table_order_get_row (fnl_table_model_get_order (self->model), position));
}

void
fnl_table_view_init_rows (FnlTableView *self)
{
  static const FnlWorkerFuncs funcs = { prepare_sort, run_sort, finish_sort, free_sort };

  self->model = g_object_new (FNL_TYPE_TABLE_MODEL, NULL);
  self->worker = fnl_worker_new (&funcs, self);
  self->toggled = new_identity_set ();
  self->expanded_depth = G_MAXUINT;
  fnl_table_view_set_placeholder (self, NULL);

  gtk_list_view_set_model (self->list, GTK_SELECTION_MODEL (self->model));

  g_signal_connect_object (self->model, "selection-changed", G_CALLBACK (on_selection_changed),
                           self, G_CONNECT_SWAPPED);
  g_signal_connect_swapped (self->list, "activate", G_CALLBACK (on_activate), self);
}
