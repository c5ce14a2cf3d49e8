#include "config.h"

#include "fnl-table.h"

#include <math.h>
#include <string.h>

#include "fnl-placeholder.h"
#include "fnl-text.h"

struct _FnlTable
{
  FnlColumn *columns;
  guint n_columns;
  guint n_rows;
  GStringChunk *strings;
  FnlTableCellFunc cell_func;
  FnlTableParentFunc parent_func;
  FnlTableIdentityFunc identity_func;
  gpointer data;
  GDestroyNotify free_data;
};

FnlTable *
fnl_table_new (const FnlColumn *columns,
               guint n_columns,
               guint n_rows,
               FnlTableCellFunc cell_func,
               gpointer data,
               GDestroyNotify free_data)
{
  FnlTable *self;

  g_return_val_if_fail (cell_func != NULL, NULL);

  self = g_atomic_rc_box_new0 (FnlTable);
  *self = (FnlTable){
    .columns = g_new (FnlColumn, n_columns),
    .n_columns = n_columns,
    .n_rows = n_rows,
    .strings = g_string_chunk_new (512),
    .cell_func = cell_func,
    .data = data,
    .free_data = free_data,
  };

  for (guint i = 0; i < n_columns; i++)
    self->columns[i] = (FnlColumn){
      .key = g_string_chunk_insert (self->strings, columns[i].key),
      .title = g_string_chunk_insert (self->strings, columns[i].title),
      .type = columns[i].type,
    };

  return self;
}

static void
table_clear (gpointer data)
{
  FnlTable *self = data;

  if (self->free_data != NULL)
    self->free_data (self->data);

  g_string_chunk_free (self->strings);
  g_free (self->columns);
}

FnlTable *
fnl_table_ref (FnlTable *self)
{
  return g_atomic_rc_box_acquire (self);
}

void
fnl_table_unref (FnlTable *self)
{
  g_atomic_rc_box_release_full (self, table_clear);
}

void
fnl_table_set_parent_func (FnlTable *self, FnlTableParentFunc func)
{
  self->parent_func = func;
}

void
fnl_table_set_identity_func (FnlTable *self, FnlTableIdentityFunc func)
{
  self->identity_func = func;
}

gconstpointer
fnl_table_get_data (const FnlTable *self)
{
  return self->data;
}

guint
fnl_table_get_n_rows (const FnlTable *self)
{
  return self->n_rows;
}

guint
fnl_table_get_n_columns (const FnlTable *self)
{
  return self->n_columns;
}

const FnlColumn *
fnl_table_get_column (const FnlTable *self, guint column)
{
  g_assert (column < self->n_columns);

  return &self->columns[column];
}

FnlCell
fnl_table_get_cell (const FnlTable *self, guint row, guint column)
{
  FnlCell cell = { 0 };

  g_return_val_if_fail (row < self->n_rows && column < self->n_columns, FNL_CELL_EMPTY);

  self->cell_func (self->data, row, column, &cell);

  if (self->columns[column].type == FNL_COLUMN_TEXT ? cell.text == NULL : !isfinite (cell.number))
    cell.is_empty = TRUE;

  return cell.is_empty ? FNL_CELL_EMPTY : cell;
}

gboolean
fnl_table_is_tree (const FnlTable *self)
{
  return self->parent_func != NULL;
}

guint
fnl_table_get_parent (const FnlTable *self, guint row)
{
  return self->parent_func != NULL ? self->parent_func (self->data, row) : FNL_TABLE_NO_ROW;
}

guint
fnl_table_get_depth (const FnlTable *self, guint row)
{
  guint depth = 0;

  while ((row = fnl_table_get_parent (self, row)) != FNL_TABLE_NO_ROW)
    depth++;

  return depth;
}

guint64
fnl_table_get_identity (const FnlTable *self, guint row)
{
  return self->identity_func != NULL ? self->identity_func (self->data, row) : row;
}

char *
fnl_table_dup_cell_text (const FnlTable *self, guint row, guint column)
{
  FnlCell cell = fnl_table_get_cell (self, row, column);
  char text[MAX (FNL_TIME_TEXT_SIZE, FNL_NUMBER_TEXT_SIZE)];

  if (cell.is_empty)
    return g_strdup ("");

  switch (self->columns[column].type)
    {
    case FNL_COLUMN_TEXT:
      return fnl_name_dup_label (cell.text);
    case FNL_COLUMN_COUNT:
      return g_strdup (fnl_text_format_count (cell.integer, text));
    case FNL_COLUMN_ID:
      return g_strdup_printf ("%" G_GUINT64_FORMAT, cell.integer);
    case FNL_COLUMN_FRAME:
      return g_strdup_printf ("%" G_GINT64_FORMAT, (gint64) cell.integer);
    case FNL_COLUMN_BYTES:
      return g_strdup (fnl_text_format_bytes ((double) cell.integer, text));
    case FNL_COLUMN_DURATION:
      return g_strdup (fnl_time_format (cell.number, text));
    case FNL_COLUMN_MOMENT:
      return g_strdup (fnl_time_format_moment ((FnlTime) CLAMP (cell.number, -9e18, 9e18),
                                               FNL_MICROSECOND, text));
    case FNL_COLUMN_NUMBER:
      return g_strdup (fnl_text_format_number (cell.number, text));
    case FNL_COLUMN_SHARE:
      return g_strdup_printf ("%.1f%%", 100 * cell.number);
    default:
      g_assert_not_reached ();
    }
}

void
fnl_cell_append_number (const FnlCell *cell, FnlColumnType type, GString *string)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  if (type == FNL_COLUMN_FRAME)
    g_snprintf (text, sizeof text, "%" G_GINT64_FORMAT, (gint64) cell->integer);
  else if (fnl_column_type_is_integer (type))
    g_snprintf (text, sizeof text, "%" G_GUINT64_FORMAT, cell->integer);
  else if (fabs (cell->number) < 1e30 && cell->number == floor (cell->number))
    g_ascii_formatd (text, sizeof text, "%.0f", cell->number);
  else
    fnl_text_format_exact (cell->number, text);

  g_string_append (string, text);
}

/* Appends one CSV cell, quoted where needed, that a spreadsheet will not take for a formula. */
static void
append_csv_text (GString *csv, const char *text)
{
  gboolean needs_quotes = strpbrk (text, ",\"\r\n") != NULL;

  if (needs_quotes)
    g_string_append_c (csv, '"');

  if (fnl_text_looks_like_formula (text))
    g_string_append_c (csv, '\'');

  for (const char *c = text; *c != '\0'; c++)
    {
      if (*c == '"')
        g_string_append_c (csv, '"');

      g_string_append_c (csv, *c);
    }

  if (needs_quotes)
    g_string_append_c (csv, '"');
}

static void
append_csv_row (const FnlTable *self, guint row, GString *csv)
{
  for (guint column = 0; column < self->n_columns; column++)
    {
      FnlCell cell = fnl_table_get_cell (self, row, column);

      if (cell.text != NULL)
        append_csv_text (csv, cell.text);
      else if (!cell.is_empty)
        fnl_cell_append_number (&cell, self->columns[column].type, csv);

      g_string_append_c (csv, column + 1 < self->n_columns ? ',' : '\n');
    }
}

void
fnl_table_append_csv (const FnlTable *self, const GArray *rows, GString *csv)
{
  guint n_rows = rows != NULL ? rows->len : self->n_rows;

  for (guint column = 0; column < self->n_columns; column++)
    {
      append_csv_text (csv, self->columns[column].key);
      g_string_append_c (csv, column + 1 < self->n_columns ? ',' : '\n');
    }

  for (guint i = 0; i < n_rows; i++)
    append_csv_row (self, rows != NULL ? g_array_index (rows, guint, i) : i, csv);
}
