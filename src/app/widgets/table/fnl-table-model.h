/* The list model of a table view, with its selection. An item stands only for a position, so a new
 * order costs the list a redraw and no rebinding, and leaves its scroll position alone. */

#pragma once

#include <gtk/gtk.h>

#include "fnl-table-order.h"

G_BEGIN_DECLS

#define FNL_TYPE_TABLE_MODEL (fnl_table_model_get_type ())
G_DECLARE_FINAL_TYPE (FnlTableModel, fnl_table_model, FNL, TABLE_MODEL, GObject)

/* Takes @order, which may be NULL. The selection moves with its rows. */
void fnl_table_model_set_order (FnlTableModel *self, FnlTableOrder *order);
const FnlTableOrder *fnl_table_model_get_order (FnlTableModel *self);

G_END_DECLS
