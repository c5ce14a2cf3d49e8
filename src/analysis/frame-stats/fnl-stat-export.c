#include "config.h"

#include "fnl-stat-export.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "fnl-error.h"
#include "fnl-output.h"
#include "fnl-text.h"
#include "timers/fnl-timer-stats.h"

#define BLOCK_ROWS 256
#define N_COSTLIEST_TIMERS 50
#define FRAME_TIME "FrameTime"
#define COMMAND_LINE "commandline"
#define TRAILER_KEY "HasHeaderRowAtEnd"

typedef struct
{
  const FnlStatSheet *sheet;
  const GArray *series;
  gboolean adds_frame_time;
  GString *csv;
  guint next_event;
} Export;

static const FnlStatSeries *
get_series (const Export *self, guint column)
{
  return &self->sheet->series[g_array_index (self->series, guint, column)];
}

/* Unreal's CSV has no quoting, so separators in @text are replaced, as Unreal does. A leading
 * apostrophe keeps a spreadsheet from taking the text for a formula. */
static void
append_text (GString *csv, const char *text)
{
  while ((guchar) *text <= ' ' && *text != '\0')
    text++;

  if (fnl_text_looks_like_formula (text) || *text == '"' || *text == '\'')
    g_string_append_c (csv, '\'');

  for (; *text != '\0'; text++)
    g_string_append_c (csv, *text == ',' || *text == ';' ? '.'
                            : g_ascii_iscntrl (*text)    ? ' '
                                                         : *text);
}

/* Unreal's CSV keeps the commas and quotes of the command line, and a spreadsheet may start a new
 * cell after any of them. So insert an apostrophe wherever such a cell would look like a
 * formula. */
static void
append_command_line (GString *csv, const char *text)
{
  gboolean may_start_cell = TRUE;

  g_string_append_c (csv, '"');

  for (; *text != '\0'; text++)
    {
      if (may_start_cell && !g_ascii_iscntrl (*text) && fnl_text_looks_like_formula (text))
        g_string_append_c (csv, '\'');

      may_start_cell = *text == ',' || *text == ';' || (may_start_cell && *text == '"');
      g_string_append_c (csv, g_ascii_iscntrl (*text) ? ' ' : *text);
    }

  g_string_append_c (csv, '"');
}

static void
append_digits (GString *csv, guint64 number, int min_digits)
{
  char digits[24];
  int n = 0;

  for (; number > 0 || n < min_digits; number /= 10)
    digits[sizeof digits - ++n] = (char) ('0' + number % 10);

  g_string_append_len (csv, digits + sizeof digits - n, n);
}

/* Appends a cell in Unreal's style: whole numbers without decimals, numbers under 0.1 with six, and
 * others with four. */
static void
append_number (GString *csv, double value)
{
  double size = isnan (value) ? 0 : fabs (value);
  guint64 scale = size < 0.1 ? 1000000 : 10000, scaled;
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  g_string_append_c (csv, ',');

  if (size >= 1e14)
    {
      g_string_append (csv, g_ascii_dtostr (text, sizeof text, value));
      return;
    }

  scaled = (guint64) size * scale + (guint64) llround ((size - floor (size)) * (double) scale);
  if (value < 0 && scaled > 0)
    g_string_append_c (csv, '-');

  append_digits (csv, scaled / scale, 1);
  if (size != floor (size))
    append_digits (g_string_append_c (csv, '.'), scaled % scale, size < 0.1 ? 6 : 4);
}

static void
append_header (Export *self)
{
  g_string_append (self->csv, self->adds_frame_time ? "EVENTS," FRAME_TIME : "EVENTS");

  for (guint column = 0; column < self->series->len; column++)
    append_text (g_string_append_c (self->csv, ','), get_series (self, column)->counter.name);

  g_string_append_c (self->csv, '\n');
}

static void
append_events (Export *self, guint row)
{
  const FnlSheetEvent *events = self->sheet->events;
  gsize start = self->csv->len;

  for (; self->next_event < self->sheet->n_events && events[self->next_event].row <= row;
       self->next_event++)
    if (events[self->next_event].row == row)
      append_text (g_string_append (self->csv, self->csv->len > start ? ";" : ""),
                   events[self->next_event].text);
}

static void
append_rows (Export *self, guint first, guint end)
{
  g_autofree double *values = g_new (double, (gsize) self->series->len *BLOCK_ROWS);

  for (gsize column = 0; column < self->series->len; column++)
    fnl_stat_sheet_read (self->sheet, get_series (self, column), first, end,
                         values + column * BLOCK_ROWS);

  for (guint row = first; row < end; row++)
    {
      append_events (self, row);
      if (self->adds_frame_time)
        append_number (self->csv,
                       (double) fnl_range_length (fnl_stat_sheet_get_row_range (self->sheet, row))
                           / FNL_MILLISECOND);

      for (gsize column = 0; column < self->series->len; column++)
        append_number (self->csv, values[column * BLOCK_ROWS + row - first]);

      g_string_append_c (self->csv, '\n');
    }
}

static void
append_metadata (Export *self)
{
  const FnlPagedArray *metadata = &self->sheet->session->frame_stats.metadata;
  const char *command_line = NULL;

  g_string_append (self->csv, "[" TRAILER_KEY "],1");

  FNL_FOR_ALL (FnlKeyValue, pair, metadata)
    {
      if (g_ascii_strcasecmp (pair->key, COMMAND_LINE) == 0)
        command_line = pair->value;
      else if (g_ascii_strcasecmp (pair->key, TRAILER_KEY) != 0)
        {
          g_autofree char *key = g_strconcat ("[", pair->key, "]", NULL);

          append_text (g_string_append_c (self->csv, ','), key);
          append_text (g_string_append_c (self->csv, ','), pair->value);
        }
    }

  if (command_line != NULL)
    append_command_line (g_string_append (self->csv, ",[" COMMAND_LINE "],"), command_line);

  g_string_append_c (self->csv, '\n');
}

gboolean
fnl_stat_sheet_export (const FnlStatSheet *self,
                       FnlRange range,
                       const GArray *series,
                       const char *path,
                       GCancellable *cancellable,
                       GError **error)
{
  g_autoptr (GString) csv = g_string_new (NULL);
  g_autoptr (FnlOutput) output = NULL;
  Export export = { self, series, TRUE, csv };
  guint first, end;

  g_return_val_if_fail (self != NULL && series != NULL && path != NULL, FALSE);

  fnl_stat_sheet_get_rows (self, range, &first, &end);
  if (self->is_sampled || first == end)
    {
      g_set_error_literal (
          error, FNL_ERROR, FNL_ERROR_NO_DATA,
          self->is_sampled ? _ (
              "The rows of this log are samples, and Unreal’s tools would take them for frames.")
                           : _ ("There is no whole frame to export."));
      return FALSE;
    }

  if ((output = fnl_output_new (path, error)) == NULL)
    return FALSE;

  for (guint column = 0; column < series->len; column++)
    export.adds_frame_time &= !g_str_equal (get_series (&export, column)->counter.name, FRAME_TIME);

  append_header (&export);

  for (guint row = first; row < end && fnl_output_write (output, csv->str, csv->len);
       row += BLOCK_ROWS)
    {
      if (g_cancellable_set_error_if_cancelled (cancellable, error))
        return FALSE;

      g_string_truncate (csv, 0);
      append_rows (&export, row, MIN (row + BLOCK_ROWS, end));
    }

  append_header (&export);
  append_metadata (&export);
  fnl_output_write (output, csv->str, csv->len);

  return fnl_output_commit (output, error);
}

FnlStatSheet *
fnl_stat_sheet_new_for_export (FnlSession *session,
                               const FnlQuery *query,
                               const FnlFilter *filter,
                               GCancellable *cancellable,
                               GError **error)
{
  g_autoptr (FnlTable) table = fnl_timer_table_new_totals (
      session, &(FnlQuery){ query->range, query->tracks, FNL_PER_GAME_FRAME }, cancellable, error);
  g_autoptr (GArray) timers = g_array_new (FALSE, FALSE, sizeof (FnlTimerId));

  if (table == NULL)
    return NULL;

  for (guint row = 0;
       row < fnl_table_get_n_rows (table) && (filter != NULL || timers->len < N_COSTLIEST_TIMERS);
       row++)
    {
      FnlTimerId timer = fnl_timer_table_get (table, row)->timer;

      if (fnl_filter_matches (filter, fnl_session_get_timer (session, timer)->name))
        g_array_append_val (timers, timer);
    }

  if (filter != NULL && timers->len == 0)
    {
      g_set_error_literal (error, FNL_ERROR, FNL_ERROR_INVALID_VALUE,
                           _ ("No timer in these frames passes the filter."));
      return NULL;
    }

  return fnl_stat_sheet_new_from_timers (session, query, timers, cancellable, error);
}
