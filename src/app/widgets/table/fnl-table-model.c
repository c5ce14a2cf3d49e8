/* The list model of a table view, with its selection. An item stands only for a position, not for a
 * row. So sorting or filtering only redraws the list, without rebinding or scrolling it. */

#include "config.h"

#include "fnl-table-view-private.h"

#include "fnl-id-map.h"

struct _FnlTableModel
{
  GObject parent_instance;

  FnlTableOrder *order;
  GtkBitset *selected;
};

static void list_model_init (GListModelInterface *iface);
static void selection_model_init (GtkSelectionModelInterface *iface);

G_DEFINE_FINAL_TYPE_WITH_CODE (FnlTableModel,
                               fnl_table_model,
                               G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (G_TYPE_LIST_MODEL, list_model_init)
                                   G_IMPLEMENT_INTERFACE (GTK_TYPE_SELECTION_MODEL,
                                                          selection_model_init))

static GType
get_item_type (GListModel *model)
{
  return G_TYPE_OBJECT;
}

static guint
get_n_items (GListModel *model)
{
  const FnlTableOrder *order = FNL_TABLE_MODEL (model)->order;

  return order != NULL ? order->rows->len : 0;
}

static gpointer
get_item (GListModel *model, guint position)
{
  return position < get_n_items (model) ? g_object_new (G_TYPE_OBJECT, NULL) : NULL;
}

static void
list_model_init (GListModelInterface *iface)
{
  iface->get_item_type = get_item_type;
  iface->get_n_items = get_n_items;
  iface->get_item = get_item;
}

static gboolean
is_selected (GtkSelectionModel *model, guint position)
{
  return gtk_bitset_contains (FNL_TABLE_MODEL (model)->selected, position);
}

static GtkBitset *
get_selection_in_range (GtkSelectionModel *model, guint position, guint n_items)
{
  return gtk_bitset_copy (FNL_TABLE_MODEL (model)->selected);
}

static gboolean
set_selection (GtkSelectionModel *model, GtkBitset *selected, GtkBitset *mask)
{
  FnlTableModel *self = FNL_TABLE_MODEL (model);
  g_autoptr (GtkBitset) changes = gtk_bitset_copy (selected);
  guint first;

  gtk_bitset_difference (changes, self->selected);
  gtk_bitset_intersect (changes, mask);
  gtk_bitset_remove_range_closed (changes, get_n_items (G_LIST_MODEL (self)), G_MAXUINT);
  if (gtk_bitset_is_empty (changes))
    return TRUE;

  gtk_bitset_difference (self->selected, changes);
  first = gtk_bitset_get_minimum (changes);
  gtk_selection_model_selection_changed (model, first,
                                         gtk_bitset_get_maximum (changes) - first + 1);

  return TRUE;
}

static void
selection_model_init (GtkSelectionModelInterface *iface)
{
  iface->is_selected = is_selected;
  iface->get_selection_in_range = get_selection_in_range;
  iface->set_selection = set_selection;
}

static guint64
get_identity_at (const FnlTableOrder *order, guint position)
{
  return fnl_table_get_identity (order->table, fnl_table_order_get_row (order, position));
}

/* The positions in @order of the rows that are selected now. */
static GtkBitset *
carry_selection (FnlTableModel *self, const FnlTableOrder *order)
{
  GtkBitset *carried = gtk_bitset_new_empty ();
  g_auto (FnlIdMap) moved = { 0 };
  GtkBitsetIter iter;
  guint position;

  if (order == NULL)
    return carried;

  for (gtk_bitset_iter_init_first (&iter, self->selected, &position);
       gtk_bitset_iter_is_valid (&iter); gtk_bitset_iter_next (&iter, &position))
    {
      guint64 identity = get_identity_at (self->order, position);

      if (position < order->rows->len && get_identity_at (order, position) == identity)
        gtk_bitset_add (carried, position);
      else
        fnl_id_map_insert (&moved, identity, position);
    }

  for (position = 0; moved.length > 0 && position < order->rows->len; position++)
    {
      guint64 identity = get_identity_at (order, position);

      if (fnl_id_map_lookup (&moved, identity) != FNL_ID_MAP_MISSING)
        {
          gtk_bitset_add (carried, position);
          fnl_id_map_remove (&moved, identity);
        }
    }

  return carried;
}

void
fnl_table_model_set_order (FnlTableModel *self, FnlTableOrder *order)
{
  g_autoptr (GtkBitset) was_selected = self->selected;
  guint n_before = get_n_items (G_LIST_MODEL (self));
  guint n_after = order != NULL ? order->rows->len : 0;
  guint n_kept = MIN (n_before, n_after);

  self->selected = carry_selection (self, order);
  g_clear_pointer (&self->order, fnl_table_order_free);
  self->order = order;

  if (n_before != n_after)
    g_list_model_items_changed (G_LIST_MODEL (self), n_kept, n_before - n_kept, n_after - n_kept);

  if (n_kept > 0 && !gtk_bitset_equals (was_selected, self->selected))
    gtk_selection_model_selection_changed (GTK_SELECTION_MODEL (self), 0, n_kept);
}

const FnlTableOrder *
fnl_table_model_get_order (FnlTableModel *self)
{
  return self->order;
}

static void
fnl_table_model_finalize (GObject *object)
{
  FnlTableModel *self = FNL_TABLE_MODEL (object);

  g_clear_pointer (&self->order, fnl_table_order_free);
  gtk_bitset_unref (self->selected);

  G_OBJECT_CLASS (fnl_table_model_parent_class)->finalize (object);
}

static void
fnl_table_model_class_init (FnlTableModelClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = fnl_table_model_finalize;
}

static void
fnl_table_model_init (FnlTableModel *self)
{
  self->selected = gtk_bitset_new_empty ();
}
