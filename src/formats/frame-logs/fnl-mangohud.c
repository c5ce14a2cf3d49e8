/* Reads the logs of MangoHud, and the summaries that it writes beside them. A log states neither
 * the unit of its frame times nor whether each row is a frame. Both are inferred from all rows, so
 * those are buffered until the end. */

#include "config.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "fnl-frame-log.h"

/* A log's rows are frames if their frame times add up to the elapsed time, within this fraction. */
#define TOLERANCE 0.05

static const char *const known_columns[] = {
  "fps",       "frametime", "cpu_load",       "gpu_load",      "cpu_temp", "gpu_temp",
  "cpu_power", "gpu_power", "gpu_core_clock", "gpu_mem_clock", "cpu_mhz",  "gpu_vram_used",
  "ram_used",  "swap_used", "process_rss",    "elapsed",       NULL,
};
static const char *const system_columns[] = { "os",     "cpu",    "gpu",          "ram",
                                              "kernel", "driver", "cpuscheduler", NULL };

typedef struct
{
  FnlFrameLog log;
  GPtrArray *names;           /* headings of the system information, then of the log's columns */
  guint blanks_between_facts; /* blanks after each separator in the system information */
  guint fps, frame_time, elapsed;
  GArray *values; /* double: all cells, in row-major order */
  guint64 n_rows;
  double milliseconds_per_unit;
} MangoLog;

static void
set_names (MangoLog *self, const FnlCsvRow *row, const char *const *spellings)
{
  g_ptr_array_set_size (self->names, 0);

  for (guint column = 0; column < row->n_cells; column++)
    {
      const char *known = fnl_csv_cell_match (&row->cells[column], spellings);

      g_ptr_array_add (self->names,
                       known != NULL ? g_strdup (known) : fnl_csv_row_dup (row, column));
    }
}

static gboolean
is_whole_number (const FnlCsvCell *cell)
{
  return strspn (cell->text, "0123456789") >= cell->length;
}

/* Returns the index after the last cell of field @index of the system information, which starts at
 * cell @first. MangoHud quotes nothing, so a value such as "llvmpipe (LLVM 15.0.6, 256 bits)" is
 * split into several cells. */
static guint
find_end_of_fact (const MangoLog *self, const FnlCsvRow *row, guint index, guint first)
{
  guint n_later = self->names->len - index - 1, end = first + 1;

  while (end < row->n_cells && row->cells[end].n_leading_blanks > self->blanks_between_facts)
    end++;

  /* A value that was split at a comma normally shows by the blank after that comma, but a
   * spreadsheet may have trimmed it. So the field before "ram" ends at the next whole number, which
   * is the size of the memory. */
  if (n_later > 0 && g_str_equal (self->names->pdata[index + 1], "ram"))
    {
      guint ram = end;

      while (ram < row->n_cells && !is_whole_number (&row->cells[ram]))
        ram++;

      return ram < row->n_cells && row->cells[ram].length > 0 ? ram : end;
    }

  if (g_str_equal (self->names->pdata[index], "driver") && end + n_later < row->n_cells)
    return row->n_cells - n_later;

  return end;
}

static void
set_metadata (MangoLog *self, const FnlCsvRow *row)
{
  for (guint index = 0, first = 0; index < self->names->len; index++)
    {
      guint end = find_end_of_fact (self, row, index, first);
      g_autofree char *value = fnl_csv_row_dup_joined (row, first, end);

      if (value[0] != '\0')
        fnl_builder_set_stat_metadata (self->log.builder, self->names->pdata[index], value);

      first = end;
    }
}

static void
read_preamble (gpointer data, const FnlCsvRow *row)
{
  MangoLog *self = data;

  if (row->n_cells > 1 || !fnl_csv_cell_is (row->cells, "FRAME METRICS"))
    set_metadata (self, row);

  g_ptr_array_set_size (self->names, 0);
  if (fnl_csv_row_has (row, "os") && fnl_csv_row_has (row, "cpu"))
    {
      set_names (self, row, system_columns);
      self->blanks_between_facts = row->cells[1].n_leading_blanks;
    }
}

static gboolean
is_header (const FnlCsvRow *row)
{
  return fnl_csv_row_has (row, "fps")
         && (fnl_csv_row_has (row, "elapsed") || fnl_csv_row_has (row, "frametime"));
}

static void
read_header (gpointer data, const FnlCsvRow *row)
{
  MangoLog *self = data;

  set_names (self, row, known_columns);
  self->fps = fnl_csv_row_find (row, "fps");
  self->frame_time = fnl_csv_row_find (row, "frametime");
  self->elapsed = fnl_csv_row_find (row, "elapsed");
}

static double
get_value (const MangoLog *self, guint64 row, guint column)
{
  return column < self->names->len
             ? g_array_index (self->values, double, row * self->names->len + column)
             : (double) NAN;
}

static double
get_frame_time (const MangoLog *self, guint64 row)
{
  if (self->frame_time == FNL_CSV_NO_COLUMN)
    return 1000 / get_value (self, row, self->fps);

  return get_value (self, row, self->frame_time) * self->milliseconds_per_unit;
}

/* The time of @row in nanoseconds. MangoHud versions without "frametime" log microseconds. */
static double
get_elapsed (const MangoLog *self, guint64 row)
{
  return get_value (self, row, self->elapsed)
         * (self->frame_time == FNL_CSV_NO_COLUMN ? FNL_MICROSECOND : 1);
}

static gboolean
check_clock (MangoLog *self, const FnlCsvRow *row)
{
  double elapsed = get_elapsed (self, self->n_rows);

  if (self->elapsed == FNL_CSV_NO_COLUMN
      || (elapsed >= (self->n_rows > 0 ? get_elapsed (self, self->n_rows - 1) : 0)
          && elapsed < (double) FNL_TIME_LIMIT / 2))
    return TRUE;

  if (row->n_lines == 0)
    fnl_csv_report_cut (self->log.csv);
  else
    fnl_csv_report (
        self->log.csv, "bad-row", FNL_PROBLEM_LOSS,
        N_ ("The time under “elapsed” is missing or runs backwards, so the row was left out."));

  return FALSE;
}

/* Reads the number in @column. Wrapped-around values are rejected, except for the elapsed time and
 * the frame time, which read_row() checks itself. */
static double
read_value (MangoLog *self, const FnlCsvRow *row, guint column)
{
  const char *name = self->names->pdata[column];

  if (column == self->elapsed || column == self->frame_time)
    return fnl_csv_read_number (self->log.csv, row, column, name);

  return fnl_frame_log_read_value (
      &self->log, row, column, name,
      g_strv_contains (known_columns, name) ? FNL_LOG_COLUMN_SMALL : FNL_LOG_COLUMN_MAY_BE_TEXT);
}

static void
read_row (gpointer data, const FnlCsvRow *row)
{
  MangoLog *self = data;
  guint width = self->names->len;

  if (fnl_csv_cell_is (fnl_csv_row_get (row, self->fps), "fps")
      || !fnl_csv_check_width (self->log.csv, row, width, width))
    return;

  for (guint column = 0; column < width; column++)
    {
      double value = read_value (self, row, column);

      g_array_append_val (self->values, value);
    }

  if (fnl_frame_log_check_frame_time (&self->log, get_frame_time (self, self->n_rows))
      && check_clock (self, row))
    self->n_rows++;
  else
    g_array_set_size (self->values, self->n_rows * width);
}

/* Whether most frame times are in microseconds. The product of frame time and FPS is about a
 * thousand if the unit is milliseconds, and a million if it is microseconds. */
static gboolean
is_in_microseconds (const MangoLog *self)
{
  guint64 n_votes = 0;

  for (guint64 row = 0; row < self->n_rows; row++)
    n_votes += get_value (self, row, self->fps) * get_value (self, row, self->frame_time) > 30000;

  return 2 * n_votes > self->n_rows;
}

/* Whether the rows are readings taken at an interval, and not one for each frame. */
static gboolean
has_periodic_rows (const MangoLog *self)
{
  double passed = (get_elapsed (self, self->n_rows - 1) - get_elapsed (self, 0)) / FNL_MILLISECOND,
         total = 0;

  for (guint64 row = 1; row < self->n_rows; row++)
    total += get_frame_time (self, row);

  return fabs (total - passed) > TOLERANCE * passed;
}

static gboolean
is_series (const MangoLog *self, guint column)
{
  guint64 row = 0;

  while (row < self->n_rows && isnan (get_value (self, row, column)))
    row++;

  return column != self->elapsed && column != self->frame_time && row < self->n_rows;
}

static void
report_doubts (MangoLog *self, gboolean is_periodic)
{
  if (is_periodic)
    fnl_csv_report (
        self->log.csv, "sampled-rows", FNL_PROBLEM_NOTE,
        N_ ("The rows are samples taken at an interval, not frames, so most frames and hitches are not in the log. MangoHud logs every frame with log_interval=0."));

  if (get_frame_time (self, 0) * FNL_MILLISECOND > get_elapsed (self, 0) + FNL_SECOND)
    fnl_csv_report (
        self->log.csv, "odd-first-row", FNL_PROBLEM_NOTE,
        N_ ("The first frame time reaches back to long before the log began. A range that starts after it leaves it out of the figures."));
}

static gboolean
finish (gpointer data)
{
  MangoLog *self = data;
  g_autoptr (GArray) series = g_array_new (FALSE, FALSE, sizeof (guint));
  gboolean is_periodic;

  if (self->n_rows == 0)
    return FALSE;

  self->milliseconds_per_unit = is_in_microseconds (self) ? 0.001 : 1;
  is_periodic = has_periodic_rows (self);
  report_doubts (self, is_periodic);

  fnl_frame_log_add_column (&self->log, is_periodic ? FNL_SAMPLED_FRAME_TIME : "FrameTime",
                            FNL_UNIT_MILLISECONDS);
  for (guint column = 0; column < self->names->len; column++)
    if (is_series (self, column))
      {
        const char *name = self->names->pdata[column];

        fnl_frame_log_add_column (
            &self->log, name, g_str_has_suffix (name, "_load") ? FNL_UNIT_PERCENT : FNL_UNIT_NONE);
        g_array_append_val (series, column);
      }

  for (guint64 row = 0; row < self->n_rows; row++)
    {
      if (is_periodic)
        fnl_frame_log_add_value (&self->log,
                                 MAX (llround (get_elapsed (self, row)), self->log.row.end + 1));
      else
        fnl_frame_log_add_frame (&self->log, get_frame_time (self, row));

      fnl_frame_log_set (&self->log, 0, get_frame_time (self, row));
      for (guint i = 0; i < series->len; i++)
        fnl_frame_log_set (&self->log, 1 + i,
                           get_value (self, row, g_array_index (series, guint, i)));
    }

  return TRUE;
}

static gpointer
create (FnlCsv *csv, FnlBuilder *builder, const FnlReadOptions *options)
{
  MangoLog log = { { csv, builder },
                   g_ptr_array_new_with_free_func (g_free),
                   .values = g_array_new (FALSE, FALSE, sizeof (double)),
                   .milliseconds_per_unit = 1 };

  return g_memdup2 (&log, sizeof log);
}

static void
destroy (gpointer data)
{
  MangoLog *self = data;

  fnl_frame_log_clear (&self->log);
  g_ptr_array_unref (self->names);
  g_array_unref (self->values);
  g_free (self);
}

static const FnlCsvDialect log_dialect = { is_header,   0,        create, read_preamble,
                                           read_header, read_row, finish, destroy };

FNL_DEFINE_DIALECT (fnl_mangohud_format,
                    fnl_csv,
                    log_dialect,
                    "mangohud",
                    "csv",
                    N_ ("MangoHud log"));

/* MangoHud's summary files */

static gboolean
is_summary_header (const FnlCsvRow *row)
{
  return fnl_csv_row_has (row, "0.1% Min FPS") && fnl_csv_row_has (row, "Average FPS");
}

static void
read_summary_row (gpointer data, const FnlCsvRow *row)
{
  MangoLog *self = data;

  if (!fnl_csv_check_width (self->log.csv, row, self->names->len, self->names->len))
    return;

  for (guint column = 0; column < self->names->len; column++)
    {
      double value = fnl_csv_read_number (self->log.csv, row, column, self->names->pdata[column]);
      char text[G_ASCII_DTOSTR_BUF_SIZE];

      if (!isnan (value))
        fnl_builder_set_detail (self->log.builder, self->names->pdata[column],
                                g_ascii_formatd (text, sizeof text, "%g", value));
    }

  self->n_rows++;
}

static gboolean
finish_summary (gpointer data)
{
  MangoLog *self = data;

  fnl_csv_report (
      self->log.csv, "summary-only", FNL_PROBLEM_NOTE,
      N_ ("This is MangoHud’s summary, which has no frames. They are in the file of the same name without “_summary”."));

  return self->n_rows > 0;
}

static const FnlCsvDialect summary_dialect = {
  is_summary_header, 0, create, NULL, read_header, read_summary_row, finish_summary, destroy
};

FNL_DEFINE_DIALECT (fnl_mangohud_summary_format,
                    fnl_csv,
                    summary_dialect,
                    "mangohud-summary",
                    "csv",
                    N_ ("MangoHud summary"));
