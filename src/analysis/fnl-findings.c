#include "config.h"

#include "fnl-findings.h"

#include <glib/gi18n-lib.h>

#include "fnl-record-table-private.h"

typedef struct
{
  FnlItem evidence;
  FnlCell cells[]; /* one for each column */
} Row;

struct _FnlFindings
{
  FnlRecordTable table; /* its records are of type Row */
  const FnlColumn *columns;
  guint n_columns;
};

FnlFindings *
fnl_findings_new (FnlSession *session, const FnlColumn *columns, guint n_columns)
{
  GArray *rows = g_array_new (FALSE, FALSE, sizeof (Row) + n_columns * sizeof (FnlCell));
  FnlFindings self = { { fnl_session_ref (session), (GDestroyNotify) fnl_session_unref, rows,
                         g_string_chunk_new (1024) },
                       columns,
                       n_columns };

  return g_memdup2 (&self, sizeof self);
}

static Row *
get_row (const FnlRecordTable *table, gsize row)
{
  return (Row *) (table->records->data + row * g_array_get_element_size (table->records));
}

void
fnl_findings_add_cells (FnlFindings *self, FnlItem evidence, const FnlCell *cells, guint n_cells)
{
  guint n_rows = self->table.records->len;
  Row *row;

  g_return_if_fail (n_cells == self->n_columns);

  g_array_set_size (self->table.records, n_rows + 1);
  row = get_row (&self->table, n_rows);
  row->evidence = evidence;

  for (guint i = 0; i < n_cells; i++)
    {
      row->cells[i] = cells[i];
      if (cells[i].text != NULL)
        row->cells[i].text = g_string_chunk_insert_const (self->table.texts, cells[i].text);
    }
}

static void
get_cell (gconstpointer data, guint row, guint column, FnlCell *cell)
{
  *cell = get_row (data, row)->cells[column];
}

FnlTable *
fnl_findings_free_to_table (FnlFindings *self)
{
  g_autofree FnlFindings *spent = self;

  return fnl_record_table_new_take (spent->table, spent->columns, spent->n_columns, get_cell, NULL);
}

FnlItem
fnl_findings_get_evidence (const FnlTable *table, guint row)
{
  g_return_val_if_fail (row < fnl_table_get_n_rows (table), FNL_NO_ITEM);

  return get_row (fnl_table_get_data (table), row)->evidence;
}

FnlTable *
fnl_findings_table_of_pairs (FnlSession *session, const FnlPagedArray *pairs)
{
  static const FnlColumn columns[] = {
    { "key", N_ ("Name"), FNL_COLUMN_TEXT },
    { "value", N_ ("Value"), FNL_COLUMN_TEXT },
  };
  FnlFindings *findings = fnl_findings_new (session, columns, G_N_ELEMENTS (columns));

  FNL_FOR_ALL (FnlKeyValue, pair, pairs)
    fnl_findings_add (findings, FNL_NO_ITEM, FNL_CELL_TEXT (pair->key),
                      FNL_CELL_TEXT (pair->value));

  return fnl_findings_free_to_table (findings);
}

void
fnl_say (GString *text, const char *format, ...)
{
  va_list args;

  if (text->len > 0)
    g_string_append_c (text, ' ');

  va_start (args, format);
  g_string_append_vprintf (text, format, args);
  va_end (args);
}
