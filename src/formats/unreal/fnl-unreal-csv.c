/* Reads the files of Unreal's CSV profiler. Rows get more columns as new stats appear, so only a
 * second header, at the end of the file, names all the columns. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "frame-logs/fnl-frame-log.h"

#define MAX_COLUMNS 65536

typedef struct
{
  FnlFrameLog log;
  GPtrArray *names;    /* the name of each column, or NULL if no header has named it yet */
  GArray *flags;       /* FnlLogColumnFlags for each column */
  guint first_column;  /* the first column whose header cell is not empty */
  guint events_column; /* FNL_CSV_NO_COLUMN if the file has no "EVENTS" column */
  guint frame_time_column;
  /* The previous row's width. A shorter row resets the columns that it lacks to 0. */
  guint last_width;
  gboolean has_trailer;
  gboolean has_ended;
} CsvProfile;

/* Helpers for cell text */

/* Takes off the leading apostrophe that keeps a spreadsheet from running @text as a formula. */
static char *
unguard (char *text)
{
  if (text[0] == '\'' && text[1] != '\0' && strchr ("=+-@\"'", text[1]) != NULL)
    memmove (text, text + 1, strlen (text));

  return text;
}

static gboolean
is_thread (const char *name)
{
  return g_str_has_suffix (name, "thread") || strstr (name, "worker") != NULL;
}

static FnlUnit
guess_unit (const char *name)
{
  g_autofree char *lower = g_ascii_strdown (name, -1);
  g_auto (GStrv) parts = g_strsplit (lower, "/", 3);
  gboolean is_time;

  if (parts[0] == NULL || g_str_equal (parts[0], "counts"))
    is_time = FALSE;
  else if (parts[1] == NULL)
    is_time = g_str_equal (lower, "frametime") || g_str_equal (lower, "gputime")
              || strstr (lower, "threadtime") != NULL;
  else
    is_time = g_strv_contains ((const char *[]){ "exclusive", "gpu", "timers", NULL }, parts[0])
              || is_thread (parts[0]) || (parts[2] != NULL && is_thread (parts[1]));

  return is_time ? FNL_UNIT_MILLISECONDS : FNL_UNIT_NONE;
}

/* Columns */

static gboolean
is_series (const CsvProfile *self, guint column)
{
  return column >= self->first_column && column != self->events_column;
}

static guint
get_series (const CsvProfile *self, guint column)
{
  return column - self->first_column - (column > self->events_column);
}

static gboolean
widen (CsvProfile *self, guint width)
{
  if (width > MAX_COLUMNS)
    {
      fnl_csv_fail (self->log.csv, FNL_ERROR_LIMIT, _ ("The row has more than %d columns."),
                    MAX_COLUMNS);
      return FALSE;
    }

  for (; self->names->len < width; g_ptr_array_add (self->names, NULL))
    if (is_series (self, self->names->len))
      {
        g_autofree char *name = g_strdup_printf ("[column%u]", self->names->len + 1);
        guint series = fnl_frame_log_add_column (&self->log, name, FNL_UNIT_NONE);

        if (self->log.n_rows > 0)
          fnl_frame_log_fill (&self->log, series, 0);
      }

  g_array_set_size (self->flags, self->names->len);

  return TRUE;
}

static char *
dup_name (const CsvProfile *self, const FnlCsvRow *row, guint column)
{
  return column == self->frame_time_column ? g_strdup ("FrameTime")
                                           : unguard (fnl_csv_row_dup (row, column));
}

static void
name_columns (CsvProfile *self, const FnlCsvRow *row)
{
  if (!widen (self, row->n_cells))
    return;

  for (guint column = 0; column < row->n_cells; column++)
    if (is_series (self, column) && self->names->pdata[column] == NULL
        && row->cells[column].length > 0)
      {
        char *name = self->names->pdata[column] = dup_name (self, row, column);
        FnlUnit unit = guess_unit (name);

        fnl_frame_log_rename_column (&self->log, get_series (self, column), name, unit);
        if (unit == FNL_UNIT_MILLISECONDS)
          g_array_index (self->flags, FnlLogColumnFlags, column) = FNL_LOG_COLUMN_SMALL;
      }
}

static guint
find_first (const FnlCsvRow *row)
{
  guint column = 0;

  while (column < row->n_cells && row->cells[column].length == 0)
    column++;

  return column;
}

/* Whether @row is an Unreal header without its "EVENTS" column, which some scripts remove. Other
 * tools' logs have "FrameTime" too, so a second typical Unreal column is required. */
static gboolean
is_stripped_header (const FnlCsvRow *row)
{
  static const char *const times[] = { "GameThreadTime*", "RenderThreadTime*", "RHIThreadTime",
                                       "GPUTime", NULL };

  if (!fnl_csv_row_has (row, "FrameTime") || fnl_csv_row_has (row, "ProcessID")
      || fnl_csv_row_has (row, "elapsed"))
    return FALSE;

  for (const FnlCsvCell *cell = row->cells; cell < row->cells + row->n_cells; cell++)
    if (fnl_csv_cell_match (cell, times) != NULL || memchr (cell->text, '/', cell->length) != NULL)
      return TRUE;

  return FALSE;
}

static gboolean
is_header (const FnlCsvRow *row)
{
  guint events = fnl_csv_row_find (row, "EVENTS");

  if (events == FNL_CSV_NO_COLUMN)
    return is_stripped_header (row);

  return fnl_csv_row_has (row, "FrameTime")
         || (events == find_first (row) && strncmp (row->cells[events].text, "EVENTS", 6) == 0);
}

/* Finds the "FrameTime" column. An exact match is tried first, because the loose match of
 * fnl_csv_row_find() would also accept a stat named "Frame/Time". */
static guint
find_frame_time (const FnlCsvRow *row)
{
  for (guint column = 0; column < row->n_cells; column++)
    if (row->cells[column].length == strlen ("FrameTime")
        && strncmp (row->cells[column].text, "FrameTime", row->cells[column].length) == 0)
      return column;

  return fnl_csv_row_find (row, "FrameTime");
}

static void
read_header (gpointer data, const FnlCsvRow *row)
{
  CsvProfile *self = data;

  self->first_column = find_first (row);
  self->events_column = fnl_csv_row_find (row, "EVENTS");
  self->frame_time_column = find_frame_time (row);

  if (self->frame_time_column == FNL_CSV_NO_COLUMN)
    fnl_csv_fail (self->log.csv, FNL_ERROR_NO_DATA,
                  _ ("The header has no column “FrameTime”, which frames are made of."));
  else
    name_columns (self, row);

  self->last_width = self->names->len;
}

/* The second header and the metadata row, which end the file */

static gboolean
is_number (const CsvProfile *self, const FnlCsvRow *row, guint column)
{
  double value;

  return fnl_csv_parse_number (fnl_csv_row_get (row, column), fnl_csv_get_notation (self->log.csv),
                               &value)
         != FNL_CSV_TEXT;
}

static gboolean
is_key (const FnlCsvCell *cell)
{
  return cell->length > 2 && cell->text[0] == '[' && cell->text[cell->length - 1] == ']';
}

static gboolean
is_metadata (const CsvProfile *self, const FnlCsvRow *row)
{
  const FnlCsvCell *first = fnl_csv_row_get (row, self->first_column);

  /* The metadata row starts with a key in brackets. A frame's row can too, if the text of its event
   * is in brackets, but then the next cells are numbers. */
  return is_key (first)
         && (fnl_csv_cell_is (first, "HasHeaderRowAtEnd")
             || !is_number (self, row, self->first_column + 1)
             || !is_number (self, row, self->first_column + 2));
}

/* The command line, which runs from the cell @first to the end of the row. Its quotes and the
 * apostrophes that guard against formulas are taken off. */
static char *
dup_command_line (const FnlCsvRow *row, guint first)
{
  g_autofree char *text = fnl_csv_row_dup_joined (row, first, row->n_cells);
  gsize length = strlen (text);
  gsize n_quotes = length >= 2 && text[0] == '"' && text[length - 1] == '"';
  GString *plain = g_string_new (NULL);

  for (const char *c = text + n_quotes; c < text + length - n_quotes; c++)
    if (*c != '\'' || c[1] == '\0' || strchr ("=+-@", c[1]) == NULL
        || (c > text && strchr (",;\"", c[-1]) == NULL))
      g_string_append_c (plain, *c);

  return g_strstrip (g_string_free (plain, FALSE));
}

static void
read_metadata (CsvProfile *self, const FnlCsvRow *row)
{
  for (guint column = self->first_column, end; column < row->n_cells; column = end)
    {
      g_autofree char *key = fnl_csv_row_dup (row, column);
      gboolean is_command_line = fnl_csv_cell_is (&row->cells[column], "commandline");
      g_autofree char *value = NULL;

      for (end = column + 2; end < row->n_cells && (is_command_line || !is_key (&row->cells[end]));)
        end++;

      value = is_command_line ? dup_command_line (row, column + 1)
                              : unguard (fnl_csv_row_dup_joined (row, column + 1, end));
      key[strlen (key) - 1] = '\0';
      if (!fnl_csv_cell_is (&row->cells[column], "HasHeaderRowAtEnd"))
        fnl_builder_set_stat_metadata (self->log.builder, key + 1, value);
    }

  self->has_ended = TRUE;
}

static void
read_trailer (CsvProfile *self, const FnlCsvRow *row)
{
  if (row->n_lines == 0 && row->n_cells < self->names->len)
    fnl_csv_report_cut (self->log.csv);
  else if (find_frame_time (row) != self->frame_time_column)
    fnl_csv_fail (self->log.csv, FNL_ERROR_DAMAGED,
                  _ ("This header has its columns in another order than the first."));
  else if (row->n_cells < self->names->len)
    fnl_csv_fail (
        self->log.csv, FNL_ERROR_DAMAGED,
        _ ("The complete header has %u columns, but a row above has %u. Numbers with decimal commas need quotes, or another separator."),
        row->n_cells, self->names->len);
  else
    name_columns (self, row);

  self->has_trailer = TRUE;
}

/* Frames */

static void
add_events (CsvProfile *self, const char *cell)
{
  g_auto (GStrv) events = g_strsplit (cell, ";", -1);

  for (char **event = events; *event != NULL; event++)
    {
      char *stamp = g_strrstr (*event, "##");

      if (stamp != NULL && stamp[2] != '\0' && stamp[2 + strspn (stamp + 2, "0123456789.")] == '\0')
        *stamp = '\0';

      if (*g_strstrip (*event) != '\0')
        fnl_frame_log_add_event (&self->log, unguard (*event));
    }
}

/* Returns how many extra cells the "EVENTS" text of @row spills into. Early versions of Unreal do
 * not escape its commas, and a spreadsheet may split it at its semicolons. */
static guint
count_event_overflow (const CsvProfile *self, const FnlCsvRow *row)
{
  guint width = self->names->len, n = 0;

  while (fnl_csv_row_get (row, self->events_column)->length > 0 && width + n < row->n_cells
         && !is_number (self, row, self->events_column + 1 + n))
    n++;

  return n;
}

static void
read_frame (CsvProfile *self, const FnlCsvRow *row)
{
  guint overflow = count_event_overflow (self, row), width = row->n_cells - overflow;
  guint events = self->events_column;
  double frame_time = fnl_csv_read_number (
      self->log.csv, row,
      self->frame_time_column + (self->frame_time_column > events ? overflow : 0), NULL);

  if (!fnl_frame_log_check_frame_time (&self->log, frame_time) || !widen (self, width))
    return;

  fnl_frame_log_add_frame (&self->log, frame_time);

  if (fnl_csv_row_get (row, events)->length > 0)
    {
      g_autofree char *text = fnl_csv_row_dup_joined (row, events, events + 1 + overflow);

      add_events (self, text);
    }

  for (guint column = self->first_column; column < MAX (width, self->last_width); column++)
    {
      const char *name = self->names->pdata[column] != NULL ? self->names->pdata[column] : "?";
      guint cell = column + (column > events ? overflow : 0);

      if (column != events)
        fnl_frame_log_set (
            &self->log, get_series (self, column),
            fnl_csv_row_get (row, cell)->length > 0 ? fnl_frame_log_read_value (
                &self->log, row, cell, name, g_array_index (self->flags, FnlLogColumnFlags, column))
                                                    : 0);
    }

  self->last_width = width;
}

static gboolean
is_stripped (const CsvProfile *self)
{
  return self->events_column == FNL_CSV_NO_COLUMN;
}

static gboolean
is_trailer (const CsvProfile *self, const FnlCsvRow *row)
{
  if (is_stripped (self))
    return fnl_csv_cell_is (fnl_csv_row_get (row, self->frame_time_column), "FrameTime");

  return fnl_csv_cell_is (fnl_csv_row_get (row, self->events_column), "EVENTS")
         && !is_number (self, row, self->frame_time_column);
}

/* Whether the file is truncated inside @row. Unreal ends every row with a line break, but scripts
 * that remove the "EVENTS" column may omit the final one, so in such files the row must also be
 * short. */
static gboolean
is_cut (const CsvProfile *self, const FnlCsvRow *row)
{
  return row->n_lines == 0 && (!is_stripped (self) || row->width < self->names->len);
}

static gboolean
has_unnamed_columns (const CsvProfile *self)
{
  return self->names->pdata[self->names->len - 1] == NULL;
}

static void
read_row (gpointer data, const FnlCsvRow *row)
{
  CsvProfile *self = data;

  if (self->has_ended)
    fnl_csv_report (self->log.csv, "rows-after-end", FNL_PROBLEM_LOSS,
                    N_ ("The capture has ended, and the rows that follow were left out."));
  else if (is_metadata (self, row))
    read_metadata (self, row);
  else if (is_trailer (self, row))
    read_trailer (self, row);
  else if (is_cut (self, row))
    fnl_csv_report_cut (self->log.csv);
  else
    read_frame (self, row);
}

static gboolean
finish (gpointer data)
{
  CsvProfile *self = data;

  if (self->log.n_rows == 0)
    return FALSE;

  if (!self->has_trailer && !self->has_ended && (!is_stripped (self) || has_unnamed_columns (self)))
    fnl_csv_report (
        self->log.csv, "unfinished-capture", FNL_PROBLEM_LOSS,
        N_ ("The capture was not finished: it has no metadata, and no names for the stats that appeared late."));

  return TRUE;
}

static gpointer
create (FnlCsv *csv, FnlBuilder *builder, const FnlReadOptions *options)
{
  return g_memdup2 (&(CsvProfile){ { csv, builder },
                                   g_ptr_array_new_with_free_func (g_free),
                                   g_array_new (FALSE, TRUE, sizeof (FnlLogColumnFlags)) },
                    sizeof (CsvProfile));
}

static void
destroy (gpointer data)
{
  CsvProfile *self = data;

  fnl_frame_log_clear (&self->log);
  g_ptr_array_unref (self->names);
  g_array_unref (self->flags);
  g_free (self);
}

static const FnlCsvDialect dialect = {
  is_header, FNL_CSV_SINGLE_LINE, create, NULL, read_header, read_row, finish, destroy
};

FNL_DEFINE_DIALECT (fnl_unreal_csv_format,
                    fnl_csv,
                    dialect,
                    "unreal-csv",
                    "csv",
                    N_ ("Unreal CSV profile"));
