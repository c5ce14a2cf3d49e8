#include "config.h"

#include "fnl-record-table-private.h"

#include <glib/gi18n-lib.h>

static void
rows_free (gpointer data)
{
  FnlRecordTable *rows = data;

  g_array_unref (rows->records);
  fnl_session_unref (rows->session);
  g_free (rows);
}

FnlColumn *
fnl_columns_dup_translated (const FnlColumn *columns, guint n_columns)
{
  FnlColumn *translated = g_memdup2 (columns, n_columns * sizeof *columns);

  for (guint i = 0; i < n_columns; i++)
    translated[i].title = fnl_column_is_for_people (&columns[i]) ? _ (columns[i].title) : "";

  return translated;
}

FnlTable *
fnl_record_table_new (FnlSession *session,
                      GArray *records,
                      const FnlColumn *columns,
                      guint n_columns,
                      FnlTableCellFunc cell_func)
{
  g_autofree FnlColumn *translated = fnl_columns_dup_translated (columns, n_columns);
  FnlRecordTable *rows = g_new (FnlRecordTable, 1);

  *rows = (FnlRecordTable){ fnl_session_ref (session), g_array_ref (records) };

  return fnl_table_new (translated, n_columns, records->len, cell_func, rows, rows_free);
}

FnlCell
fnl_cell_of_moment (const FnlSession *session, FnlTime time)
{
  return time != FNL_TIME_NONE ? FNL_CELL_NUMBER (time - session->origin) : FNL_CELL_EMPTY;
}

FnlCell
fnl_cell_of_track (const FnlSession *session, FnlTrackId track)
{
  return track < session->n_tracks ? FNL_CELL_TEXT (session->tracks[track]->info.name)
                                   : FNL_CELL_EMPTY;
}

FnlCell
fnl_cell_of_share (FnlTime part, FnlTime whole)
{
  return whole != 0 ? FNL_CELL_NUMBER ((double) part / (double) whole) : FNL_CELL_EMPTY;
}

guint
fnl_array_count_before (const GArray *array, FnlTime time)
{
  gsize size = g_array_get_element_size ((GArray *) array);
  guint low = 0;

  for (guint high = array->len; low < high;)
    {
      guint middle = low + (high - low) / 2;

      if (*(const FnlTime *) (array->data + middle * size) < time)
        low = middle + 1;
      else
        high = middle;
    }

  return low;
}
