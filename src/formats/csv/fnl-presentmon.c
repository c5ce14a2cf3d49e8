/* The logs of PresentMon, in all its sets of columns, and those of OCAT and CapFrameX. They have a
 * row for each present of every process, and a session has those of one swap chain. */

#include "config.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "fnl-csv-formats.h"
#include "fnl-presentmon-private.h"

/* Each is spelled as the series will be, whichever version wrote it. */
static const char *const durations[] = {
  "MsBetweenPresents",
  "MsBetweenAppStart",
  "MsBetweenDisplayChange",
  "MsBetweenSimulationStart",
  "MsInPresentAPI",
  "MsUntilRenderStart",
  "MsUntilRenderComplete",
  "MsUntilDisplayed",
  "MsRenderPresentLatency",
  "MsGPUActive",
  "MsGPUVideoActive",
  "MsSinceInput",
  "MsFlipDelay",
  "MsPCLatency",
  "MsCPUBusy",
  "MsCPUWait",
  "MsGPULatency",
  "MsGPUTime",
  "MsGPUBusy",
  "MsGPUWait",
  "MsVideoBusy",
  "MsAnimationError",
  "MsAllInputToPhotonLatency",
  "MsClickToPhotonLatency",
  "MsInstrumentedLatency",
  "FrameTime",
  "CPUBusy",
  "CPUWait",
  "GPULatency",
  "GPUTime",
  "GPUBusy",
  "GPUWait",
  "VideoBusy",
  "DisplayLatency",
  "DisplayedTime",
  "AnimationError",
  "AllInputToPhotonLatency",
  "ClickToPhotonLatency",
  "InstrumentedLatency",
  NULL,
};
static const char *const integers[] = {
  "SyncInterval", "PresentFlags", "AllowsTearing", "Dropped", "WasBatched", "DwmNotified", NULL
};
static const char *const descriptions[] = { "Runtime", "PresentRuntime", "PresentMode", "FrameType",
                                            NULL };
static const char *const not_series[] = { "Application", "ProcessID", "SwapChainAddress", "TimeIn*",
                                          "QPCTime",     "CPUStart*", "AnimationTime",    NULL };

/* The frame time is the sum of the first of these that the log has. */
static const char *const frame_times[][2] = {
  { "MsBetweenPresents" },      { "FrameTime" }, { "MsBetweenAppStart" }, { "CPUBusy", "CPUWait" },
  { "MsCPUBusy", "MsCPUWait" },
};

/* The head */

static gboolean
is_header (const FnlCsvRow *row)
{
  return fnl_csv_row_has (row, "Application") && fnl_csv_row_has (row, "ProcessID");
}

/* CapFrameX writes "//Key=value". */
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
  const FnlCsvCell *cell = &row->cells[index];
  const char *duration = fnl_csv_cell_match (cell, durations),
             *description = fnl_csv_cell_match (cell, descriptions);
  const char *known = duration != NULL      ? duration
                      : description != NULL ? description
                                            : fnl_csv_cell_match (cell, integers);
  FnlPresentColumn column = { index,
                              known != NULL ? g_strdup (known) : fnl_csv_row_dup (row, index),
                              duration != NULL ? FNL_UNIT_MILLISECONDS : FNL_UNIT_NONE,
                              known != NULL };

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

  /* OCAT describes the system in further columns, of the first row alone. */
  self->max_width = row->n_cells;
  self->min_width = MIN (row->n_cells, fnl_csv_row_find (row, "Motherboard"));

  for (guint index = 0; index < row->n_cells; index++)
    if (row->cells[index].length > 0 && fnl_csv_cell_match (&row->cells[index], not_series) == NULL)
      add_column (self, row, index);

  for (gsize i = 0; i < G_N_ELEMENTS (frame_times); i++)
    if (fnl_csv_row_has (row, frame_times[i][0])
        && (frame_times[i][1] == NULL || fnl_csv_row_has (row, frame_times[i][1])))
      {
        self->frame_time[0] = fnl_csv_row_find (row, frame_times[i][0]);
        self->frame_time[1] = frame_times[i][1] != NULL ? fnl_csv_row_find (row, frame_times[i][1])
                                                        : FNL_CSV_NO_COLUMN;
        return;
      }

  fnl_csv_fail (
      self->log.csv, FNL_ERROR_NO_DATA,
      _ ("The header has no column of frame times, such as “MsBetweenPresents” or “FrameTime”."));
}

/* Rows */

static void
follow_present_mode (FnlPresentLog *self, FnlPresentChain *chain, const FnlCsvRow *row)
{
  g_autofree char *mode = fnl_csv_row_dup (row, self->present_mode);

  if (g_str_equal (mode, chain->present_mode))
    return;

  g_array_append_vals (
      chain->events, &(FnlPresentEvent){ chain->n_rows, g_strconcat ("PresentMode/", mode, NULL) },
      1);
  g_free (chain->present_mode);
  chain->present_mode = g_steal_pointer (&mode);
}

static double
read_frame_time (FnlPresentLog *self, const FnlCsvRow *row)
{
  double first = fnl_csv_read_number (self->log.csv, row, self->frame_time[0], NULL);

  return self->frame_time[1] != FNL_CSV_NO_COLUMN
             ? first + fnl_csv_read_number (self->log.csv, row, self->frame_time[1], NULL)
             : first;
}

static void
read_row (gpointer data, const FnlCsvRow *row)
{
  FnlPresentLog *self = data;
  FnlCsv *csv = self->log.csv;
  gboolean describes_system = self->chains->len == 0 && self->max_width > self->min_width;
  double frame_time;
  FnlPresentChain *chain;

  if (fnl_csv_cell_is (fnl_csv_row_get (row, self->process), "ProcessID")
      || !fnl_csv_check_width (csv, row, self->min_width,
                               describes_system ? G_MAXUINT : self->max_width))
    return;

  /* The first present of a swap chain has nothing to be measured from. */
  if (fnl_csv_cell_is (fnl_csv_row_get (row, self->frame_time[0]), "NA"))
    {
      fnl_csv_report (csv, "no-frame-time", FNL_PROBLEM_NOTE,
                      N_ ("The present has no frame time, and was left out."));
      return;
    }

  if (!fnl_frame_log_check_frame_time (&self->log, frame_time = read_frame_time (self, row)))
    return;

  chain = fnl_present_log_get_chain (self, row);
  follow_present_mode (self, chain, row);
  g_array_append_val (chain->values, frame_time);
  chain->n_rows++;

  for (guint i = 0; i < self->series->len; i++)
    {
      const FnlPresentColumn *column = &g_array_index (self->series, FnlPresentColumn, i);
      double value =
          fnl_csv_read_number (csv, row, column->index, column->is_known ? column->name : NULL);

      g_array_append_val (chain->values, value);
    }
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
          builder, &(FnlSwapChain){ chain->selector, chain->n_rows, chain == chosen });
    }

  if (self->wanted == NULL && self->chains->len > 1)
    fnl_csv_report (
        self->log.csv, "swap-chain-chosen", FNL_PROBLEM_NOTE,
        N_ ("Of %u swap chains, this is %s: the one with the most frames, the compositor’s aside."),
        self->chains->len, chosen->selector);
}

static void
write_chain (FnlPresentLog *self, const FnlPresentChain *chain)
{
  const double *values = (const double *) chain->values->data;
  gsize stride = 1 + self->series->len;
  g_autoptr (GArray) kept = g_array_new (FALSE, FALSE, sizeof (gsize));
  guint next_event = 0;

  /* Columns of nothing but "NA" are left out. */
  for (gsize i = 1; i < stride; i++)
    for (gsize at = i; at < chain->values->len; at += stride)
      if (!isnan (values[at]))
        {
          const FnlPresentColumn *column = &g_array_index (self->series, FnlPresentColumn, i - 1);

          fnl_frame_log_add_column (&self->log, column->name, column->unit);
          g_array_append_val (kept, i);
          break;
        }

  for (guint64 row = 0; row < chain->n_rows; row++, values += stride)
    {
      fnl_frame_log_add_frame (&self->log, values[0]);

      for (guint i = 0; i < kept->len; i++)
        fnl_frame_log_set (&self->log, i, values[g_array_index (kept, gsize, i)]);

      if (next_event < chain->events->len
          && g_array_index (chain->events, FnlPresentEvent, next_event).row == row)
        fnl_frame_log_add_event (&self->log,
                                 g_array_index (chain->events, FnlPresentEvent, next_event++).text);
    }
}

static gboolean
finish (gpointer data)
{
  FnlPresentLog *self = data;
  const FnlPresentChain *chosen;

  if (self->chains->len == 0 || (chosen = fnl_present_log_choose_chain (self)) == NULL)
    return FALSE;

  describe (self, chosen);
  write_chain (self, chosen);

  return TRUE;
}

static void
clear_column (gpointer data)
{
  g_free (((FnlPresentColumn *) data)->name);
}

static GArray *
new_columns (void)
{
  GArray *columns = g_array_new (FALSE, FALSE, sizeof (FnlPresentColumn));

  g_array_set_clear_func (columns, clear_column);

  return columns;
}

static gpointer
create (FnlCsv *csv, FnlBuilder *builder, const FnlReadOptions *options)
{
  FnlPresentLog log = {
    .log = { csv, builder },
    .wanted = g_strdup (options->process),
    .series = new_columns (),
    .described = new_columns (),
  };

  fnl_present_log_init_chains (&log);

  return g_memdup2 (&log, sizeof log);
}

static void
destroy (gpointer data)
{
  FnlPresentLog *self = data;

  fnl_frame_log_clear (&self->log);
  g_free (self->wanted);
  g_array_unref (self->series);
  g_array_unref (self->described);
  fnl_present_log_clear_chains (self);
  g_free (self);
}

static const FnlCsvDialect dialect = { is_header,   0,        create, read_preamble,
                                       read_header, read_row, finish, destroy };

FNL_CSV_DEFINE_FORMAT (fnl_presentmon_format, "presentmon", N_ ("PresentMon log"), dialect);
