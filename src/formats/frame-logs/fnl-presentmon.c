/* Reads the CSV logs of PresentMon, in all its sets of columns, and those of OCAT and CapFrameX.
 * They have a row for each present of every process, and a session gets the rows of one swap chain.
 */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "fnl-presentmon-private.h"

static const char *const descriptions[] = { "Runtime", "PresentRuntime", "PresentMode", "FrameType",
                                            NULL };
static const char *const not_series[] = { "Application", "ProcessID", "SwapChainAddress",
                                          "AnimationTime", NULL };

/* The columns that give the frame time, best first. Two in one entry are added up. */
static const char *const frame_times[][2] = {
  { "MsBetweenPresents" },      { "FrameTime" }, { "MsBetweenAppStart" }, { "CPUBusy", "CPUWait" },
  { "MsCPUBusy", "MsCPUWait" },
};

/* The header, and the lines above it */

static gboolean
is_header (const FnlCsvRow *row)
{
  return fnl_csv_row_has (row, "Application") && fnl_csv_row_has (row, "ProcessID");
}

/* Reads the lines "//Key=value" that CapFrameX writes above the header. */
static void
read_preamble (gpointer data, const FnlCsvRow *row)
{
  g_autofree char *text = fnl_csv_row_dup_joined (row, 0, row->n_cells);
  char *equals = strchr (text, '=');

  if (!g_str_has_prefix (text, "//") || equals == NULL)
    return;

  *equals = '\0';
  fnl_builder_set_stat_metadata (((FnlPresentLog *) data)->log.builder, g_strstrip (text + 2),
                                 g_strstrip (equals + 1));
}

static void
add_column (FnlPresentLog *self, const FnlCsvRow *row, guint index)
{
  g_autofree char *heading = fnl_csv_row_dup (row, index);
  const char *description = fnl_csv_cell_match (&row->cells[index], descriptions);
  FnlPresentColumn column = { index };
  const char *known = description ?: fnl_presents_find_column (heading, &column.unit);

  if (fnl_presents_is_clock (heading))
    {
      self->clock = MIN (self->clock, index);
      return;
    }

  column.name = known ?: fnl_builder_intern (self->log.builder, heading, -1);
  if (known == NULL)
    column.flags |= FNL_LOG_COLUMN_MAY_BE_TEXT;
  if (column.unit == FNL_UNIT_MILLISECONDS || g_ascii_strncasecmp (heading, "Ms", 2) == 0)
    column.flags |= FNL_LOG_COLUMN_SMALL;

  g_array_append_val (description != NULL || (known == NULL && index >= self->min_width)
                          ? self->described
                          : self->series,
                      column);
}

static void
read_header (gpointer data, const FnlCsvRow *row)
{
  FnlPresentLog *self = data;

  self->application = fnl_csv_row_find (row, "Application");
  self->process = fnl_csv_row_find (row, "ProcessID");
  self->address = fnl_csv_row_find (row, "SwapChainAddress");
  self->present_mode = fnl_csv_row_find (row, "PresentMode");
  self->frame_type = fnl_csv_row_find (row, "FrameType");
  self->clock = FNL_CSV_NO_COLUMN;

  /* OCAT describes the system in further columns, which only the first row has. */
  self->max_width = row->n_cells;
  self->min_width = MIN (row->n_cells, fnl_csv_row_find (row, "Motherboard"));

  for (guint index = 0; index < row->n_cells; index++)
    if (row->cells[index].length > 0 && fnl_csv_cell_match (&row->cells[index], not_series) == NULL)
      add_column (self, row, index);

  for (gsize i = 0; i < G_N_ELEMENTS (frame_times); i++)
    if (fnl_csv_row_has (row, frame_times[i][0])
        && (frame_times[i][1] == NULL || fnl_csv_row_has (row, frame_times[i][1])))
      {
        self->interval[0] = fnl_csv_row_find (row, frame_times[i][0]);
        self->interval[1] = frame_times[i][1] != NULL ? fnl_csv_row_find (row, frame_times[i][1])
                                                      : FNL_CSV_NO_COLUMN;
        return;
      }

  fnl_csv_fail (
      self->log.csv, FNL_ERROR_NO_DATA,
      _ ("The header has no column of frame times, such as “MsBetweenPresents” or “FrameTime”."));
}

/* Rows */

static double
read_interval (FnlPresentLog *self, const FnlCsvRow *row)
{
  double first = fnl_csv_read_number (self->log.csv, row, self->interval[0], NULL);

  return self->interval[1] != FNL_CSV_NO_COLUMN
             ? first + fnl_csv_read_number (self->log.csv, row, self->interval[1], NULL)
             : first;
}

static void
add_row (FnlPresentLog *self, const FnlCsvRow *row, const FnlPresent *present)
{
  FnlPresentChain *chain = fnl_present_log_get_chain (self, row);
  g_autofree char *mode = fnl_csv_row_dup (row, self->present_mode);

  fnl_presents_set_mode (&chain->presents, mode);
  g_array_append_vals (chain->presents.rows, present, 1);

  for (guint i = 0; i < self->series->len; i++)
    {
      const FnlPresentColumn *column = &g_array_index (self->series, FnlPresentColumn, i);
      double value =
          fnl_frame_log_read_value (&self->log, row, column->index, column->name, column->flags);

      g_array_append_val (g_array_index (chain->presents.series, FnlPresentSeries, i).values,
                          value);
    }
}

static void
read_row (gpointer data, const FnlCsvRow *row)
{
  FnlPresentLog *self = data;
  FnlCsv *csv = self->log.csv;
  gboolean has_interval = !fnl_csv_cell_is (fnl_csv_row_get (row, self->interval[0]), "NA");
  gboolean describes_system = self->chains->len == 0 && self->max_width > self->min_width;
  const FnlCsvCell *type = fnl_csv_row_get (row, self->frame_type);
  FnlPresent present = { .is_generated = fnl_presents_is_generator (type->text, type->length) };

  if (fnl_csv_cell_is (fnl_csv_row_get (row, self->process), "ProcessID")
      || !fnl_csv_check_width (csv, row, self->min_width,
                               describes_system ? G_MAXUINT : self->max_width))
    return;

  /* The first present of a swap chain has no earlier one to be measured from. */
  if (!has_interval && !present.is_generated && !fnl_present_log_has_chain (self, row))
    {
      fnl_csv_report (csv, "no-frame-time", FNL_PROBLEM_NOTE,
                      N_ ("The present has no frame time, and was left out."));
      return;
    }

  /* A generated frame needs no present of its own. */
  present.interval = !has_interval && present.is_generated ? 0 : read_interval (self, row);
  if (!fnl_frame_log_check_frame_time (&self->log, present.interval))
    return;

  /* The clock only tells whether two rows are of one present, so any notation will do. */
  fnl_csv_parse_number (fnl_csv_row_get (row, self->clock), fnl_csv_get_notation (csv),
                        &present.clock);
  add_row (self, row, &present);
}

/* The session */

static void
describe (FnlPresentLog *self, const FnlPresentChain *chosen)
{
  FnlBuilder *builder = self->log.builder;

  fnl_builder_set_detail (builder, "Process", chosen->selector);
  fnl_builder_set_stat_metadata (builder, "Application", chosen->application);

  for (guint i = 0; i < chosen->texts->len; i++)
    if (*(const char *) chosen->texts->pdata[i] != '\0')
      fnl_builder_set_stat_metadata (builder,
                                     g_array_index (self->described, FnlPresentColumn, i).name,
                                     chosen->texts->pdata[i]);

  for (guint i = 0; i < self->chains->len; i++)
    {
      const FnlPresentChain *chain = self->chains->pdata[i];

      fnl_builder_add_swap_chain (
          builder, &(FnlSwapChain){ chain->selector, chain->presents.rows->len, chain == chosen });
    }

  if (self->wanted == NULL && self->chains->len > 1)
    fnl_csv_report (
        self->log.csv, "swap-chain-chosen", FNL_PROBLEM_NOTE,
        N_ ("Of %u swap chains, this is %s: the one with the most frames, the compositor’s aside."),
        self->chains->len, chosen->selector);
}

static gboolean
finish (gpointer data)
{
  FnlPresentLog *self = data;
  g_autoptr (GError) error = NULL;
  FnlPresentChain *chosen;

  if (self->chains->len == 0 || (chosen = fnl_present_log_choose_chain (self)) == NULL)
    return FALSE;

  describe (self, chosen);
  if (!fnl_presents_write (&chosen->presents, self->frame_time, self->log.builder, &error))
    fnl_csv_fail (self->log.csv, error->code, "%s", error->message);

  return TRUE;
}

static gpointer
create (FnlCsv *csv, FnlBuilder *builder, const FnlReadOptions *options)
{
  FnlPresentLog log = {
    .log = { csv, builder },
    .wanted = g_strdup (options->process),
    .frame_time = options->frame_time,
    .series = g_array_new (FALSE, FALSE, sizeof (FnlPresentColumn)),
    .described = g_array_new (FALSE, FALSE, sizeof (FnlPresentColumn)),
  };

  fnl_present_log_init_chains (&log);

  return g_memdup2 (&log, sizeof log);
}

static void
destroy (gpointer data)
{
  FnlPresentLog *self = data;

  g_free (self->wanted);
  g_array_unref (self->series);
  g_array_unref (self->described);
  fnl_present_log_clear_chains (self);
  g_free (self);
}

static const FnlCsvDialect dialect = { is_header,   0,        create, read_preamble,
                                       read_header, read_row, finish, destroy };

FNL_CSV_DEFINE_FORMAT (fnl_presentmon_format, "presentmon", N_ ("PresentMon log"), dialect);
