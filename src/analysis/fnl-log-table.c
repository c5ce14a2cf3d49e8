#include "config.h"

#include "fnl-log-table.h"

#include <glib/gi18n-lib.h>

#include "fnl-record-table-private.h"

static const FnlLogLine *
get_line (gconstpointer data, guint row)
{
  return *fnl_record_table_at (data, const FnlLogLine *, row);
}

static void
get_cell (gconstpointer data, guint row, guint column, FnlCell *cell)
{
  static const char *const levels[] = { N_ ("Fatal"), N_ ("Error"), N_ ("Warning"), N_ ("Info"),
                                        N_ ("Debug") };
  const FnlSession *session = fnl_record_table_get_owner (data);
  const FnlLogLine *line = get_line (data, row);

  switch (column)
    {
    case FNL_LOG_COLUMN_TIME:
      *cell = fnl_cell_of_moment (session, line->time);
      break;
    case FNL_LOG_COLUMN_LEVEL:
      cell->text = _ (levels[line->level]);
      break;
    case FNL_LOG_COLUMN_CATEGORY:
      cell->text = line->category;
      break;
    case FNL_LOG_COLUMN_THREAD:
      *cell = fnl_cell_of_track (session, line->track);
      break;
    case FNL_LOG_COLUMN_FILE:
      cell->text = line->file;
      break;
    case FNL_LOG_COLUMN_LINE:
      *cell = (FnlCell){ .is_empty = line->file == NULL, .integer = line->line };
      break;
    default:
      cell->text = fnl_session_get_text (session, line->text);
    }
}

static guint64
get_identity (gconstpointer data, guint row)
{
  return get_line (data, row)->text;
}

FnlTable *
fnl_log_table_new (FnlSession *session, FnlRange range, FnlLogLevel level)
{
  static const FnlColumn columns[] = {
    [FNL_LOG_COLUMN_TIME] = { "time_ns", N_ ("Time"), FNL_COLUMN_MOMENT },
    [FNL_LOG_COLUMN_LEVEL] = { "level", N_ ("Level"), FNL_COLUMN_TEXT },
    [FNL_LOG_COLUMN_CATEGORY] = { "category", N_ ("Category"), FNL_COLUMN_TEXT },
    [FNL_LOG_COLUMN_MESSAGE] = { "message", N_ ("Message"), FNL_COLUMN_TEXT },
    [FNL_LOG_COLUMN_THREAD] = { "thread", N_ ("Thread"), FNL_COLUMN_TEXT },
    [FNL_LOG_COLUMN_FILE] = { "file", N_ ("File"), FNL_COLUMN_TEXT },
    [FNL_LOG_COLUMN_LINE] = { "line", N_ ("Line"), FNL_COLUMN_ID },
  };
  g_autoptr (GArray) lines = g_array_new (FALSE, FALSE, sizeof (const FnlLogLine *));

  g_return_val_if_fail (session != NULL, NULL);

  FNL_FOR_RANGE (FnlLogLine, line, &session->log, range)
    if (line->level <= level)
      g_array_append_val (lines, line);

  return fnl_record_table_new (session, lines, columns, G_N_ELEMENTS (columns), get_cell,
                               get_identity);
}

const FnlLogLine *
fnl_log_table_get (const FnlTable *table, guint row)
{
  return get_line (fnl_table_get_data (table), row);
}
