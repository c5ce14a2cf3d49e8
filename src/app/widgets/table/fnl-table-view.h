/* Shows an FnlTable: sorted and filtered off the main thread, with a choice of columns, copying and
 * CSV export. Only the cells on screen cost anything.
 *
 * Properties, for templates:
 *   "tools" (widget)         further controls, beside the filter entry
 *   "show-toolbar"           TRUE unless set
 *   "menu" (GMenuModel)      items at the top of the context menu
 *   "sort-column" (key), "sort-descending"
 *   "main-column" (key)      takes all spare width; unless set, the first text column takes most
 *   "main-title"             takes the place of its title
 *   "hidden-columns" (keys)
 *   "spare-columns" (keys)   left out, in this order, while the view is too narrow for all
 *   "icons-activate"         a single click on a cell's icon activates the row
 *   "expanded-depth"         how many levels of a tree start expanded; all unless set
 *   "pin-first-row"          keeps row 0, a total, ahead of any sort and filter
 *   "placeholder"            says why there are no rows
 *
 * Signals, whose rows are those of fnl_table_view_get_table():
 *   "row-selected" (guint)   the user chose it; FNL_TABLE_NO_ROW for none
 *   "row-activated" (guint)  by double click or Enter
 *   "updated"                other rows or another table now show */

#pragma once

#include <adwaita.h>

#include "document/fnl-document.h"
#include "fnl-table.h"

typedef enum
{
  FNL_CELL_BOLD = 1 << 0,
  FNL_CELL_DIM = 1 << 1,
} FnlCellFlags;

#define FNL_CELL_WARNING_COLOR ((GdkRGBA){ 0.85f, 0.58f, 0.04f, 1 })
#define FNL_CELL_ERROR_COLOR ((GdkRGBA){ 0.93f, 0.2f, 0.23f, 1 })

/* How a cell is drawn. A zero-filled style is a plain cell. */
typedef struct
{
  FnlCellFlags flags;
  double bar;            /* the length of a bar behind the text, from 0 to 1 (the whole cell) */
  GdkRGBA bar_color;     /* if transparent, the bar is the default blue */
  double heat;           /* the strength of a heat-map tint, from 0 to 1 */
  GdkRGBA swatch;        /* the colour of a dot before the text; transparent for none */
  const char *icon_name; /* a symbolic icon in place of the dot, in the colour `swatch` if set */
  char text[64];         /* replaces the text unless empty */
} FnlCellStyle;

typedef void (*FnlCellStyleFunc) (const FnlTable *table,
                                  guint row,
                                  guint column,
                                  FnlCellStyle *style,
                                  gpointer data);

#define FNL_TYPE_TABLE_VIEW (fnl_table_view_get_type ())
G_DECLARE_FINAL_TYPE (FnlTableView, fnl_table_view, FNL, TABLE_VIEW, GtkWidget)

/* CSV export writes through @document, and is disabled without one. */
void fnl_table_view_set_document (FnlTableView *self, FnlDocument *document);

/* @table is shown once it is sorted, in the background. The sort order and the column settings
 * carry over by column key, and the selection and the collapsed branches by row identity. NULL
 * empties the view at once, and forgets the selection and the collapsed branches. */
void fnl_table_view_set_table (FnlTableView *self, FnlTable *table);

/* The table that is on screen, or NULL. */
FnlTable *fnl_table_view_get_table (FnlTableView *self);

/* The indices (guint) of all rows that the view lists, in display order, after filtering. */
const GArray *fnl_table_view_get_rows (FnlTableView *self);

/* The text of the filter entry. */
const char *fnl_table_view_get_filter (FnlTableView *self);
void fnl_table_view_set_filter (FnlTableView *self, const char *text);

/* Whether rows are still being sorted or filtered. */
gboolean fnl_table_view_is_busy (FnlTableView *self);

/* For a tree that starts collapsed: expands only the branches that lead to @row, and selects it.
 * @table must be the table that was set last. */
void fnl_table_view_open_path (FnlTableView *self, const FnlTable *table, guint row);

/* Sorts by the column @key, or restores the table's own order if @key is NULL. */
void fnl_table_view_set_sort (FnlTableView *self, const char *key, gboolean descending);
void fnl_table_view_set_placeholder (FnlTableView *self, const char *text);

/* Sets the callback that styles each cell. Call fnl_table_view_redraw() when its results change. */
void fnl_table_view_set_style_func (FnlTableView *self, FnlCellStyleFunc func, gpointer data);
void fnl_table_view_redraw (FnlTableView *self);

/* A callback for tables that leave the cells of hidden columns empty. CSV export includes all
 * columns, so it calls this, on another thread, to get a table with the same rows and all cells. */
typedef FnlTable *(*FnlTableFillFunc) (FnlTable *table, GError **error);
void fnl_table_view_set_fill_func (FnlTableView *self, FnlTableFillFunc func);

/* These give the first selected row, or FNL_TABLE_NO_ROW, and all selected rows (guint). */
guint fnl_table_view_get_selected_row (FnlTableView *self);
GArray *fnl_table_view_list_selected_rows (FnlTableView *self);

/* Selects the row with @identity and scrolls to it, without emitting "row-selected". If a sort is
 * in progress, this happens once it is done. */
void fnl_table_view_select (FnlTableView *self, guint64 identity);
void fnl_table_view_unselect_all (FnlTableView *self);

/* Where a cell, or with FNL_TABLE_NO_ROW a heading, lies in the widget. FALSE if out of view. */
gboolean fnl_table_view_get_cell_bounds (FnlTableView *self,
                                         guint row,
                                         guint column,
                                         graphene_rect_t *bounds);
