/* The logs of PresentMon, in all its sets of columns, and those of OCAT and CapFrameX. They have a
 * row for each present of every process, and a session has those of one swap chain. */

#include "config.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "fnl-csv-formats.h"
#include "fnl-frame-log-private.h"

#define COMPOSITOR "dwm.exe"
#define MAX_LISTED_CHAINS 8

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

typedef struct
{
  guint index; /* in a row */
  char *name;
  FnlUnit unit;
  gboolean is_known;
} Column;

typedef struct
{
  guint64 row;
  char *text;
} Event;

typedef struct
{
  char *application;
  char *process; /* these two are plain numbers, unless the log has none */
  char *address;
  char *selector;
  guint64 n_rows;
  GArray *values;   /* for each row its frame time, and then those of the series */
  GPtrArray *texts; /* the first row's, of the columns that describe */
  char *present_mode;
  GArray *events;
} Chain;

typedef struct
{
  FnlFrameLog log;
  char *wanted;
  guint application, process, address, present_mode, frame_time[2];
  guint min_width, max_width;
  GArray *series;    /* Column */
  GArray *described; /* Column */
  GPtrArray *chains;
  GHashTable *by_selector;
} Log;

static void
clear_column (gpointer data)
{
  g_free (((Column *) data)->name);
}

static void
clear_event (gpointer data)
{
  g_free (((Event *) data)->text);
}

static void
free_chain (gpointer data)
{
  Chain *chain = data;

  g_free (chain->application);
  g_free (chain->process);
  g_free (chain->address);
  g_free (chain->selector);
  g_array_unref (chain->values);
  g_ptr_array_unref (chain->texts);
  g_free (chain->present_mode);
  g_array_unref (chain->events);
  g_free (chain);
}

static GArray *
new_array (gsize element_size, GDestroyNotify clear_func)
{
  GArray *array = g_array_new (FALSE, FALSE, element_size);

  g_array_set_clear_func (array, clear_func);

  return array;
}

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
  fnl_builder_set_stat_metadata (((Log *) data)->log.builder, g_strstrip (text + 2),
                                 g_strstrip (equals + 1));
}

static void
add_column (Log *self, const FnlCsvRow *row, guint index)
{
  const FnlCsvCell *cell = &row->cells[index];
  const char *duration = fnl_csv_cell_match (cell, durations),
             *description = fnl_csv_cell_match (cell, descriptions);
  const char *known = duration != NULL      ? duration
                      : description != NULL ? description
                                            : fnl_csv_cell_match (cell, integers);
  Column column = { index, known != NULL ? g_strdup (known) : fnl_csv_row_dup (row, index),
                    duration != NULL ? FNL_UNIT_MILLISECONDS : FNL_UNIT_NONE, known != NULL };

  g_array_append_val (description != NULL || (known == NULL && index >= self->min_width)
                          ? self->described
                          : self->series,
                      column);
}

static void
read_header (gpointer data, const FnlCsvRow *row)
{
  Log *self = data;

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

/* These two give the one spelling of a number, or NULL for other text. */

static char *
dup_plain_process (const char *text)
{
  guint64 number;

  return g_ascii_string_to_unsigned (text, 10, 0, G_MAXUINT32, &number, NULL)
             ? g_strdup_printf ("%u", (guint32) number)
             : NULL;
}

static char *
dup_plain_address (const char *text)
{
  const char *digits = g_ascii_strncasecmp (text, "0x", 2) == 0 ? text + 2 : text;
  guint64 number;

  return g_ascii_string_to_unsigned (digits, 16, 0, G_MAXUINT64, &number, NULL)
             ? g_strdup_printf ("0x%" G_GINT64_MODIFIER "X", number)
             : NULL;
}

/* Text in place of a number still tells swap chains apart, but perhaps not as the number did. */
static char *
dup_odd_id (Log *self, const FnlCsvRow *row, guint column, const char *heading)
{
  fnl_csv_report_cell (self->log.csv, row, column, heading);

  return fnl_csv_row_dup (row, column);
}

static char *
dup_process (Log *self, const FnlCsvRow *row)
{
  double number = fnl_csv_read_number (self->log.csv, row, self->process, NULL);

  if (number >= 0 && number <= G_MAXUINT32 && number == floor (number))
    return g_strdup_printf ("%u", (guint32) number);

  return dup_odd_id (self, row, self->process, "ProcessID");
}

static char *
dup_address (Log *self, const FnlCsvRow *row)
{
  g_autofree char *text = fnl_csv_row_dup (row, self->address);
  char *plain = dup_plain_address (self->address != FNL_CSV_NO_COLUMN ? text : "0");

  return plain != NULL ? plain : dup_odd_id (self, row, self->address, "SwapChainAddress");
}

static Chain *
get_chain (Log *self, const FnlCsvRow *row)
{
  g_autofree char *application = fnl_csv_row_dup (row, self->application);
  g_autofree char *process = dup_process (self, row);
  g_autofree char *address = dup_address (self, row);
  g_autofree char *selector = g_strjoin (":", application, process, address, NULL);
  Chain *chain = g_hash_table_lookup (self->by_selector, selector);

  if (chain != NULL)
    return chain;

  chain = g_new (Chain, 1);
  *chain = (Chain){
    g_steal_pointer (&application),
    g_steal_pointer (&process),
    g_steal_pointer (&address),
    g_steal_pointer (&selector),
    .values = new_array (sizeof (double), NULL),
    .texts = g_ptr_array_new_with_free_func (g_free),
    .present_mode = fnl_csv_row_dup (row, self->present_mode),
    .events = new_array (sizeof (Event), clear_event),
  };
  for (guint i = 0; i < self->described->len; i++)
    g_ptr_array_add (chain->texts,
                     fnl_csv_row_dup (row, g_array_index (self->described, Column, i).index));

  g_ptr_array_add (self->chains, chain);
  g_hash_table_insert (self->by_selector, chain->selector, chain);

  return chain;
}

static void
follow_present_mode (Log *self, Chain *chain, const FnlCsvRow *row)
{
  g_autofree char *mode = fnl_csv_row_dup (row, self->present_mode);

  if (g_str_equal (mode, chain->present_mode))
    return;

  g_array_append_vals (chain->events,
                       &(Event){ chain->n_rows, g_strconcat ("PresentMode/", mode, NULL) }, 1);
  g_free (chain->present_mode);
  chain->present_mode = g_steal_pointer (&mode);
}

static double
read_frame_time (Log *self, const FnlCsvRow *row)
{
  double first = fnl_csv_read_number (self->log.csv, row, self->frame_time[0], NULL);

  return self->frame_time[1] != FNL_CSV_NO_COLUMN
             ? first + fnl_csv_read_number (self->log.csv, row, self->frame_time[1], NULL)
             : first;
}

static void
read_row (gpointer data, const FnlCsvRow *row)
{
  Log *self = data;
  FnlCsv *csv = self->log.csv;
  gboolean describes_system = self->chains->len == 0 && self->max_width > self->min_width;
  double frame_time;
  Chain *chain;

  if (fnl_csv_cell_is (fnl_csv_row_get (row, self->process), "ProcessID")
      || !fnl_csv_check_width (csv, row, self->min_width,
                               describes_system ? G_MAXUINT : self->max_width))
    return;

  /* The first present of a swap chain has nothing to be measured from. */
  if (fnl_csv_cell_is (fnl_csv_row_get (row, self->frame_time[0]), "NA"))
    {
      fnl_csv_report (csv, "no-frame-time", FNL_PROBLEM_NOTE,
                      _ ("The present has no frame time, and was left out."));
      return;
    }

  if (!fnl_frame_log_check_frame_time (&self->log, frame_time = read_frame_time (self, row)))
    return;

  chain = get_chain (self, row);
  follow_present_mode (self, chain, row);
  g_array_append_val (chain->values, frame_time);
  chain->n_rows++;

  for (guint i = 0; i < self->series->len; i++)
    {
      const Column *column = &g_array_index (self->series, Column, i);
      double value =
          fnl_csv_read_number (csv, row, column->index, column->is_known ? column->name : NULL);

      g_array_append_val (chain->values, value);
    }
}

/* The choice of a swap chain */

static int
compare_chains (gconstpointer a, gconstpointer b)
{
  guint64 x = (*(Chain *const *) a)->n_rows, y = (*(Chain *const *) b)->n_rows;

  return (x < y) - (x > y);
}

static gboolean
matches_id (const char *wanted, char *(*dup_plain) (const char *), const char *id)
{
  g_autofree char *plain = dup_plain (wanted);

  return wanted[0] == '\0' || g_str_equal (plain != NULL ? plain : wanted, id);
}

static gboolean
is_wanted (const Chain *chain, const char *wanted)
{
  g_auto (GStrv) parts = g_strsplit (wanted, ":", 3);
  g_autofree char *with_extension = g_strconcat (parts[0], ".exe", NULL);

  if (parts[0] == NULL || g_str_equal (wanted, chain->selector))
    return TRUE;

  if (parts[0][0] != '\0' && g_ascii_strcasecmp (parts[0], chain->application) != 0
      && g_ascii_strcasecmp (with_extension, chain->application) != 0)
    return FALSE;

  return parts[1] == NULL
         || (matches_id (parts[1], dup_plain_process, chain->process)
             && (parts[2] == NULL || matches_id (parts[2], dup_plain_address, chain->address)));
}

static const Chain *
choose_chain (Log *self)
{
  g_autoptr (GString) list = g_string_new (NULL);

  for (guint i = 0; i < self->chains->len; i++)
    {
      const Chain *chain = self->chains->pdata[i];

      if (self->wanted != NULL ? is_wanted (chain, self->wanted)
                               : g_ascii_strcasecmp (chain->application, COMPOSITOR) != 0)
        return chain;

      if (i <= MAX_LISTED_CHAINS)
        g_string_append_printf (list, "%s%s", i > 0 ? ", " : "",
                                i < MAX_LISTED_CHAINS ? chain->selector : "…");
    }

  if (self->wanted == NULL)
    return self->chains->pdata[0];

  fnl_csv_fail (self->log.csv, FNL_ERROR_INVALID_VALUE,
                _ ("No swap chain matches “%s”. The log has %s."), self->wanted, list->str);

  return NULL;
}

static void
describe (Log *self, const Chain *chosen)
{
  FnlBuilder *builder = self->log.builder;

  fnl_builder_set_detail (builder, "Process", chosen->selector);
  fnl_builder_set_stat_metadata (builder, "Application", chosen->application);

  for (guint i = 0; i < chosen->texts->len; i++)
    if (*(const char *) chosen->texts->pdata[i] != '\0')
      fnl_builder_set_stat_metadata (builder, g_array_index (self->described, Column, i).name,
                                     chosen->texts->pdata[i]);

  for (guint i = 0; i < self->chains->len; i++)
    {
      const Chain *chain = self->chains->pdata[i];

      fnl_builder_add_swap_chain (
          builder, &(FnlSwapChain){ chain->selector, chain->n_rows, chain == chosen });
    }

  if (self->wanted == NULL && self->chains->len > 1)
    fnl_csv_report (
        self->log.csv, "swap-chain-chosen", FNL_PROBLEM_NOTE,
        g_dngettext (
            GETTEXT_PACKAGE,
            "Of %u swap chain, this is %s: the one with the most frames, the compositor’s aside.",
            "Of %u swap chains, this is %s: the one with the most frames, the compositor’s aside.",
            self->chains->len),
        self->chains->len, chosen->selector);
}

static void
write_chain (Log *self, const Chain *chain)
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
          const Column *column = &g_array_index (self->series, Column, i - 1);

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
          && g_array_index (chain->events, Event, next_event).row == row)
        fnl_frame_log_add_event (&self->log,
                                 g_array_index (chain->events, Event, next_event++).text);
    }
}

static gboolean
finish (gpointer data)
{
  Log *self = data;
  const Chain *chosen;

  g_ptr_array_sort (self->chains, compare_chains);
  if (self->chains->len == 0 || (chosen = choose_chain (self)) == NULL)
    return FALSE;

  describe (self, chosen);
  write_chain (self, chosen);

  return TRUE;
}

static gpointer
create (FnlCsv *csv, FnlBuilder *builder, const FnlReadOptions *options)
{
  Log log = {
    .log = { csv, builder },
    .wanted = g_strdup (options->process),
    .series = new_array (sizeof (Column), clear_column),
    .described = new_array (sizeof (Column), clear_column),
    .chains = g_ptr_array_new_with_free_func (free_chain),
    .by_selector = g_hash_table_new (g_str_hash, g_str_equal),
  };

  return g_memdup2 (&log, sizeof log);
}

static void
destroy (gpointer data)
{
  Log *self = data;

  fnl_frame_log_clear (&self->log);
  g_free (self->wanted);
  g_array_unref (self->series);
  g_array_unref (self->described);
  g_hash_table_unref (self->by_selector);
  g_ptr_array_unref (self->chains);
  g_free (self);
}

static const FnlCsvDialect dialect = { is_header,   0,        create, read_preamble,
                                       read_header, read_row, finish, destroy };

FNL_CSV_DEFINE_FORMAT (fnl_presentmon_format, "presentmon", N_ ("PresentMon log"), dialect);
