#include "config.h"

#include "fnl-record-table-private.h"

#include <glib/gi18n-lib.h>

static void
record_table_free (gpointer data)
{
  FnlRecordTable *self = data;

  g_array_unref (self->records);
  g_clear_pointer (&self->texts, g_string_chunk_free);
  self->unref_owner (self->owner);
  g_free (self);
}

FnlTable *
fnl_record_table_new_take (FnlRecordTable data,
                           const FnlColumn *columns,
                           guint n_columns,
                           FnlTableCellFunc cell_func,
                           FnlTableIdentityFunc identity_func)
{
  g_autofree FnlColumn *translated = g_memdup2 (columns, n_columns * sizeof *columns);
  FnlTable *table;

  for (guint i = 0; i < n_columns; i++)
    translated[i].title = fnl_column_is_for_people (&columns[i]) ? _ (columns[i].title) : "";

  table = fnl_table_new (translated, n_columns, data.records->len, cell_func,
                         g_memdup2 (&data, sizeof data), record_table_free);
  fnl_table_set_identity_func (table, identity_func);

  return table;
}

FnlTable *
fnl_record_table_new (FnlSession *session,
                      GArray *records,
                      const FnlColumn *columns,
                      guint n_columns,
                      FnlTableCellFunc cell_func,
                      FnlTableIdentityFunc identity_func)
{
  FnlRecordTable data = { fnl_session_ref (session), (GDestroyNotify) fnl_session_unref,
                          g_array_ref (records) };

  return fnl_record_table_new_take (data, columns, n_columns, cell_func, identity_func);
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
