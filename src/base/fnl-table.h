/* A read-only table of typed cells, which a callback computes on demand. The window's tables and
 * the command line's reports are all FnlTables, so they share their numbers, sorting, filtering and
 * CSV. All calls are safe from any thread. */

#pragma once

#include "fnl-filter.h"
#include "fnl-time.h"

typedef enum
{
  FNL_COLUMN_TEXT,     /* uses FnlCell.text */
  FNL_COLUMN_COUNT,    /* uses FnlCell.integer */
  FNL_COLUMN_ID,       /* uses FnlCell.integer; shown without thousands separators */
  FNL_COLUMN_FRAME,    /* uses FnlCell.integer as a gint64: a frame number may be negative */
  FNL_COLUMN_BYTES,    /* uses FnlCell.integer */
  FNL_COLUMN_DURATION, /* uses FnlCell.number, in nanoseconds */
  FNL_COLUMN_MOMENT,   /* uses FnlCell.number, in nanoseconds from the start of the trace */
  FNL_COLUMN_NUMBER,   /* uses FnlCell.number */
  FNL_COLUMN_SHARE,    /* uses FnlCell.number, where 1 is 100% */
} FnlColumnType;

typedef struct
{
  const char *key;   /* the column's name in CSV and JSON; never translated */
  const char *title; /* translated; empty for a column that appears only in CSV and JSON */
  FnlColumnType type;
} FnlColumn;

static inline gboolean
fnl_column_is_for_people (const FnlColumn *column)
{
  return *column->title != '\0';
}

/* One cell. The column's type says which member is used. An FnlTableCellFunc receives it zeroed.
 * The cell counts as empty if its text is NULL, or its number is not finite. */
typedef struct
{
  gboolean is_empty;
  const char *text; /* must stay valid as long as the table */
  guint64 integer;
  double number;
} FnlCell;

#define FNL_CELL_EMPTY ((FnlCell){ .is_empty = TRUE })
#define FNL_CELL_TEXT(value) ((FnlCell){ .text = (value) })
#define FNL_CELL_INTEGER(value) ((FnlCell){ .integer = (value) })
#define FNL_CELL_NUMBER(value) ((FnlCell){ .number = (double) (value) })

static inline gboolean
fnl_column_type_is_integer (FnlColumnType type)
{
  return type == FNL_COLUMN_COUNT || type == FNL_COLUMN_ID || type == FNL_COLUMN_FRAME
         || type == FNL_COLUMN_BYTES;
}

#define FNL_TABLE_NO_ROW G_MAXUINT

typedef struct _FnlTable FnlTable;

typedef void (*FnlTableCellFunc) (gconstpointer data, guint row, guint column, FnlCell *cell);

/* Returns the parent of @row, which must have a lower index, or FNL_TABLE_NO_ROW. */
typedef guint (*FnlTableParentFunc) (gconstpointer data, guint row);

/* Returns a stable key for @row, which identifies it when the table is rebuilt from newer data. */
typedef guint64 (*FnlTableIdentityFunc) (gconstpointer data, guint row);

/* Copies @columns and their strings, and takes ownership of @data. */
FnlTable *fnl_table_new (const FnlColumn *columns,
                         guint n_columns,
                         guint n_rows,
                         FnlTableCellFunc cell_func,
                         gpointer data,
                         GDestroyNotify free_data);
FnlTable *fnl_table_ref (FnlTable *self);
void fnl_table_unref (FnlTable *self);

/* Call the setters before the table is shared. A parent function makes the table a tree. Without an
 * identity function, a row's identity is its number. */
void fnl_table_set_parent_func (FnlTable *self, FnlTableParentFunc func);
void fnl_table_set_identity_func (FnlTable *self, FnlTableIdentityFunc func);

gconstpointer fnl_table_get_data (const FnlTable *self);
guint fnl_table_get_n_rows (const FnlTable *self);
guint fnl_table_get_n_columns (const FnlTable *self);
const FnlColumn *fnl_table_get_column (const FnlTable *self, guint column);
FnlCell fnl_table_get_cell (const FnlTable *self, guint row, guint column);
gboolean fnl_table_is_tree (const FnlTable *self);
guint fnl_table_get_parent (const FnlTable *self, guint row);
guint fnl_table_get_depth (const FnlTable *self, guint row);
guint64 fnl_table_get_identity (const FnlTable *self, guint row);

/* Formats a cell for display: with its unit, on one line, and with made-up names such as "Thread
 * 12" translated. */
char *fnl_table_dup_cell_text (const FnlTable *self, guint row, guint column);

/* Appends a numeric cell in machine-readable form: with full precision, in the C locale. */
void fnl_cell_append_number (const FnlCell *cell, FnlColumnType type, GString *string);

/* Returns the indices (guint) of the rows whose text columns pass @filter, stably sorted by
 * @sort_column unless that is negative. Empty cells come last. In a tree, the ancestors of a
 * matching row are kept, siblings are sorted, and each row comes before its children. */
GArray *fnl_table_list_rows (const FnlTable *self,
                             const FnlFilter *filter,
                             int sort_column,
                             gboolean descending);

/* Appends a header of the column keys, then @rows (all when NULL), with numbers in the C locale. */
void fnl_table_append_csv (const FnlTable *self, const GArray *rows, GString *csv);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlTable, fnl_table_unref)
