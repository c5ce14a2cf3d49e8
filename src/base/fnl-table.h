/* A read-only table of typed cells, made on demand. Every table of the window and every report of
 * the command line is one, so they share their numbers, sorting, filtering and CSV. All calls are
 * safe from any thread. */

#pragma once

#include "fnl-filter.h"
#include "fnl-time.h"

typedef enum
{
  FNL_COLUMN_TEXT,     /* text */
  FNL_COLUMN_COUNT,    /* integer */
  FNL_COLUMN_ID,       /* integer, shown without grouping */
  FNL_COLUMN_FRAME,    /* integer: the gint64 number of a frame, which may be negative */
  FNL_COLUMN_BYTES,    /* integer */
  FNL_COLUMN_DURATION, /* number, in nanoseconds */
  FNL_COLUMN_MOMENT,   /* number, in nanoseconds from the start of the trace */
  FNL_COLUMN_NUMBER,   /* number */
  FNL_COLUMN_SHARE,    /* number, 1 being 100% */
} FnlColumnType;

typedef struct
{
  const char *key;   /* in CSV and JSON; never translated */
  const char *title; /* translated; empty for a column that only programs need */
  FnlColumnType type;
} FnlColumn;

static inline gboolean
fnl_column_is_for_people (const FnlColumn *column)
{
  return *column->title != '\0';
}

/* One cell. The column's type says which member is used. A cell function gets it zeroed. A NULL
 * text, or a number that is not finite, makes it empty. */
typedef struct
{
  gboolean is_empty;
  const char *text; /* lasts as long as the table */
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

/* A row's parent, which comes before it, or FNL_TABLE_NO_ROW. */
typedef guint (*FnlTableParentFunc) (gconstpointer data, guint row);

/* What stays the same for a row when the table is made again from newer data. */
typedef guint64 (*FnlTableIdentityFunc) (gconstpointer data, guint row);

/* Copies @columns and their strings, and takes @data. */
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

/* A cell as people read it, with its unit, on one line, and translated if it is a placeholder. */
char *fnl_table_dup_cell_text (const FnlTable *self, guint row, guint column);

/* Appends a cell that is not text as programs read it: with all its digits, in no locale. */
void fnl_cell_append_number (const FnlCell *cell, FnlColumnType type, GString *string);

/* The numbers (guint) of the rows whose text columns pass @filter, stably sorted by @sort_column
 * unless that is negative. Empty cells come last. A tree keeps the ancestors of what passes, sorts
 * siblings, and lists each row before its children. */
GArray *fnl_table_list_rows (const FnlTable *self,
                             const FnlFilter *filter,
                             int sort_column,
                             gboolean descending);

/* Appends a header of the keys, then @rows (all when NULL) with plain numbers in no locale. */
void fnl_table_append_csv (const FnlTable *self, const GArray *rows, GString *csv);

/* Appends one CSV cell, quoted where needed, that a spreadsheet will not take for a formula. */
void fnl_csv_append_text (GString *csv, const char *text);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlTable, fnl_table_unref)
