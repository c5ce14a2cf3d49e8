/* The fields and private functions of FnlTableView.
 *
 * It does not use GtkColumnView, which makes a widget for each cell of 200 rows, and so stalls on
 * hundreds of columns or ten updates a second. Instead, each row of a GtkListView is one widget
 * that draws its visible cells. */

#pragma once

#include "fnl-table-order.h"
#include "fnl-table-view.h"
#include "fnl-worker.h"

#define FNL_CELL_PADDING 6
#define FNL_TREE_INDENT 14

/* Implemented in fnl-table-model.c */
#define FNL_TYPE_TABLE_MODEL (fnl_table_model_get_type ())
G_DECLARE_FINAL_TYPE (FnlTableModel, fnl_table_model, FNL, TABLE_MODEL, GObject)

/* Takes ownership of @order, which may be NULL. Selected rows stay selected when they move. */
void fnl_table_model_set_order (FnlTableModel *self, FnlTableOrder *order);
const FnlTableOrder *fnl_table_model_get_order (FnlTableModel *self);

/* A column that is not hidden. */
typedef struct
{
  guint column;
  int width; /* in pixels, before the spare width is shared out */
} FnlShownColumn;

struct _FnlTableView
{
  GtkWidget parent_instance;

  FnlDocument *document;
  FnlTable *table; /* the newest table, which reaches the model only once it is sorted */
  FnlTableModel *model;
  FnlWorker *worker;
  gboolean is_selecting; /* the selection is being changed by code, and not by the user */
  gboolean has_wanted_identity;
  guint64 wanted_identity;

  char *sort_key;
  gboolean descending;
  gboolean pin_first_row;
  guint expanded_depth;
  GHashTable *toggled;
  char *placeholder;
  gboolean icons_activate;
  FnlCellStyleFunc style_func;
  gpointer style_data;
  FnlTableFillFunc fill_func; /* or NULL */

  char *main_key;
  char *main_title;
  GHashTable *hidden_keys;
  GStrv spare_keys;        /* the property "spare-columns", or NULL */
  int fitted_width;        /* the view's width when the columns were last chosen */
  GHashTable *widths;      /* column key -> measured width in pixels, which only ever grows */
  GHashTable *user_widths; /* column key -> the width in pixels that the user dragged it to */
  GArray *shown;           /* FnlShownColumn */
  /* The index in `shown` of the column that takes spare width, or G_MAXUINT. */
  guint main_index;
  guint widen_tick; /* the tick callback that will update the column widths, or 0 */
  int total_width;
  int header_height;
  int digit_width;
  int line_height;

  /* From the template. */
  GtkWidget *toolbar;
  GtkEditable *filter;
  AdwBin *tools;
  GtkMenuButton *columns_button;
  GtkWidget *header;
  GtkAdjustment *horizontal;
  GtkListView *list;
  GtkLabel *placeholder_label;
  GMenu *context_menu;

  GtkPopover *context_popover;
};

/* Where a column lies, in pixels from the left edge of the view. */
typedef struct
{
  int x;
  int width;
  int clip_x; /* anything to the left of this x has scrolled out of sight */
} FnlColumnPlace;

/* An iterator over the columns that are in view. The first is frozen while the others scroll. */
typedef struct
{
  guint index; /* the column's index in the view's `shown` array */
  guint column;
  FnlColumnPlace place;

  /* private */
  const FnlTableView *view;
  guint next_index;
  int next_x;
} FnlColumnIter;

/* Implemented in fnl-table-rows.c */
void fnl_table_view_toggle_branch (FnlTableView *self, guint row);
void fnl_table_view_set_expanded_depth (FnlTableView *self, guint depth);
void fnl_table_view_sort_again (FnlTableView *self);
void fnl_table_view_init_rows (FnlTableView *self);

/* Implemented in fnl-table-columns.c */
int fnl_table_view_find_column (const FnlTable *table, const char *key);
void fnl_table_view_update_columns (FnlTableView *self);
void fnl_table_view_fit_columns (FnlTableView *self);
void fnl_table_view_resize_column (FnlTableView *self, guint index, int width);
void fnl_table_view_widen_column (FnlTableView *self, const char *key, int width);
int fnl_table_view_get_column_width (const FnlTableView *self, guint index);
void fnl_table_view_scroll_to_column (FnlTableView *self, guint index);
void fnl_table_view_create_columns_popover (GtkMenuButton *button, gpointer data);
void fnl_column_iter_init (FnlColumnIter *iter, const FnlTableView *view);
gboolean fnl_column_iter_next (FnlColumnIter *iter);
gboolean fnl_column_iter_find (FnlColumnIter *iter, const FnlTableView *view, double x);

/* Implemented in fnl-table-actions.c */
void fnl_table_view_class_install_actions (GtkWidgetClass *widget_class);
void fnl_table_view_update_actions (FnlTableView *self);
void fnl_table_view_show_menu (FnlTableView *self, GtkWidget *origin, double x, double y);

/* Implemented in fnl-table-header.c */
#define FNL_TYPE_TABLE_HEADER (fnl_table_header_get_type ())
G_DECLARE_FINAL_TYPE (FnlTableHeader, fnl_table_header, FNL, TABLE_HEADER, GtkWidget)

PangoLayout *fnl_table_header_create_layout (GtkWidget *header, const FnlColumn *column, int width);

/* Implemented in fnl-table-row.c */
#define FNL_TYPE_TABLE_ROW (fnl_table_row_get_type ())
G_DECLARE_FINAL_TYPE (FnlTableRow, fnl_table_row, FNL, TABLE_ROW, GtkWidget)

/* Gives a new @item of the list its row widget. */
void fnl_table_view_set_up_item (FnlTableView *view, GtkListItem *item);

/* The widget of @row, if the list has one now. */
GtkWidget *fnl_table_view_find_row_widget (FnlTableView *self, guint row);
