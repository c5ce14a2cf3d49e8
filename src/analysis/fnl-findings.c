#include "config.h"

#include "fnl-findings.h"

#include <glib/gi18n-lib.h>

#include "fnl-record-table-private.h"

struct _FnlFindings
{
  FnlSession *session;
  const FnlColumn *columns;
  guint n_columns;
  GArray *cells;    /* FnlCell, row by row */
  GArray *evidence; /* FnlItem */
  GStringChunk *texts;
};

FnlFindings *
fnl_findings_new (FnlSession *session, const FnlColumn *columns, guint n_columns)
{
  FnlFindings *self = g_new (FnlFindings, 1);

  *self = (FnlFindings){
    .session = fnl_session_ref (session),
    .columns = columns,
    .n_columns = n_columns,
    .cells = g_array_new (FALSE, FALSE, sizeof (FnlCell)),
    .evidence = g_array_new (FALSE, FALSE, sizeof (FnlItem)),
    .texts = g_string_chunk_new (1024),
  };

  return self;
}

static void
findings_free (gpointer data)
{
  FnlFindings *self = data;

  g_string_chunk_free (self->texts);
  g_array_unref (self->evidence);
  g_array_unref (self->cells);
  fnl_session_unref (self->session);
  g_free (self);
}

void
fnl_findings_add_cells (FnlFindings *self, FnlItem evidence, const FnlCell *cells, guint n_cells)
{
  g_return_if_fail (n_cells == self->n_columns);

  for (guint i = 0; i < n_cells; i++)
    {
      FnlCell cell = cells[i];

      if (cell.text != NULL)
        cell.text = g_string_chunk_insert_const (self->texts, cell.text);

      g_array_append_val (self->cells, cell);
    }

  g_array_append_val (self->evidence, evidence);
}

static void
get_cell (gconstpointer data, guint row, guint column, FnlCell *cell)
{
  const FnlFindings *self = data;

  *cell = g_array_index (self->cells, FnlCell, (gsize) row * self->n_columns + column);
}

FnlTable *
fnl_findings_free_to_table (FnlFindings *self)
{
  g_autofree FnlColumn *columns = fnl_columns_dup_translated (self->columns, self->n_columns);

  return fnl_table_new (columns, self->n_columns, self->evidence->len, get_cell, self,
                        findings_free);
}

FnlItem
fnl_findings_get_evidence (const FnlTable *table, guint row)
{
  const FnlFindings *self = fnl_table_get_data (table);

  return g_array_index (self->evidence, FnlItem, row);
}

FnlTable *
fnl_findings_table_of_pairs (FnlSession *session, const FnlPagedArray *pairs)
{
  static const FnlColumn columns[] = {
    { "key", N_ ("Name"), FNL_COLUMN_TEXT },
    { "value", N_ ("Value"), FNL_COLUMN_TEXT },
  };
  FnlFindings *findings = fnl_findings_new (session, columns, G_N_ELEMENTS (columns));

  for (guint64 i = pairs->first; i < pairs->end; i++)
    {
      const FnlKeyValue *pair = fnl_paged_array_get (pairs, i);

      fnl_findings_add (findings, FNL_NO_ITEM, FNL_CELL_TEXT (pair->key),
                        FNL_CELL_TEXT (pair->value));
    }

  return fnl_findings_free_to_table (findings);
}
