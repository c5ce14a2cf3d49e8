/* Reads the CSV logs of PresentMon, in all its sets of columns, and those of OCAT and CapFrameX.
 * They have a row for each present of every process, and a session gets the rows of one swap chain.
 */

#include "config.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "fnl-frame-log.h"
#include "fnl-id-map.h"
#include "fnl-presents.h"
#include "trace-events/fnl-event-hash.h"

#define COMPOSITOR "dwm.exe"
#define MAX_LISTED_CHAINS 8

typedef struct
{
  guint index; /* the column's position in a CSV row */
  const char *name;
  FnlUnit unit;
  FnlLogColumnFlags flags;
} PresentColumn;

typedef struct
{
  char *application;
  char *process; /* the process id as a canonical number, or the cell's text if it is no number */
  char *address;
  char *selector;
  FnlPresents presents;
  GPtrArray *texts; /* the first row's text for each column in PresentLog.described */
} PresentChain;

typedef struct
{
  FnlFrameLog log;
  char *wanted;
  FnlFrameTime frame_time;
  guint application, process, address, present_mode, frame_type, clock, interval[2];
  guint min_width, max_width;
  GArray *series;    /* PresentColumn: numeric columns, read from every row */
  GArray *described; /* PresentColumn: text columns, read from a swap chain's first row */
  GPtrArray *chains;
  GHashTable *by_selector;
  FnlIdMap by_cells; /* hash of a row's id cells -> PresentChain, to avoid parsing them */
} PresentLog;

static const char *const descriptions[] = { "Runtime", "PresentRuntime", "PresentMode", "FrameType",
                                            NULL };
static const char *const not_series[] = { "Application", "ProcessID", "SwapChainAddress",
                                          "AnimationTime", NULL };

/* The columns that can give the frame time, best first. Two in one entry are added up. */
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
  fnl_builder_set_stat_metadata (((PresentLog *) data)->log.builder, g_strstrip (text + 2),
                                 g_strstrip (equals + 1));
}

static void
add_column (PresentLog *self, const FnlCsvRow *row, guint index)
{
  g_autofree char *heading = fnl_csv_row_dup (row, index);
  const char *description = fnl_csv_cell_match (&row->cells[index], descriptions);
  PresentColumn column = { index };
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
  PresentLog *self = data;

  self->application = fnl_csv_row_find (row, "Application");
  self->process = fnl_csv_row_find (row, "ProcessID");
  self->address = fnl_csv_row_find (row, "SwapChainAddress");
  self->present_mode = fnl_csv_row_find (row, "PresentMode");
  self->frame_type = fnl_csv_row_find (row, "FrameType");
  self->clock = FNL_CSV_NO_COLUMN;

  /* OCAT adds columns from "Motherboard" on, which only the first row fills, so rows may be shorter
   * than the header. */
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

/* Swap chains */

static void
free_chain (gpointer data)
{
  PresentChain *chain = data;

  g_free (chain->application);
  g_free (chain->process);
  g_free (chain->address);
  g_free (chain->selector);
  g_ptr_array_unref (chain->texts);
  fnl_presents_clear (&chain->presents);
  g_free (chain);
}

/* Process ids and swap chain addresses are compared in a canonical spelling. These two functions
 * return it, or NULL if @text is not a number. */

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

/* Reports a process id or swap chain address that is not a number, and returns its text to use
 * instead. The text usually still tells swap chains apart. */
static char *
dup_odd_id (PresentLog *self,
            const FnlCsvRow *row,
            guint column,
            const char *heading,
            gboolean *is_odd)
{
  fnl_csv_report_cell (self->log.csv, row, column, heading);
  *is_odd = TRUE;

  return fnl_csv_row_dup (row, column);
}

static char *
dup_process (PresentLog *self, const FnlCsvRow *row, gboolean *is_odd)
{
  double number = fnl_csv_read_number (self->log.csv, row, self->process, NULL);

  if (number >= 0 && number <= G_MAXUINT32 && number == floor (number))
    return g_strdup_printf ("%u", (guint32) number);

  return dup_odd_id (self, row, self->process, "ProcessID", is_odd);
}

static char *
dup_address (PresentLog *self, const FnlCsvRow *row, gboolean *is_odd)
{
  g_autofree char *text = fnl_csv_row_dup (row, self->address);
  char *plain = dup_plain_address (self->address != FNL_CSV_NO_COLUMN ? text : "0");

  return plain != NULL ? plain : dup_odd_id (self, row, self->address, "SwapChainAddress", is_odd);
}

static PresentChain *
find_by_ids (PresentLog *self, const FnlCsvRow *row, gboolean *is_odd)
{
  g_autofree char *application = fnl_csv_row_dup (row, self->application);
  g_autofree char *process = dup_process (self, row, is_odd);
  g_autofree char *address = dup_address (self, row, is_odd);
  g_autofree char *selector = g_strjoin (":", application, process, address, NULL);
  PresentChain *chain = g_hash_table_lookup (self->by_selector, selector);

  if (chain != NULL)
    return chain;

  chain = g_new (PresentChain, 1);
  *chain = (PresentChain){
    g_steal_pointer (&application),
    g_steal_pointer (&process),
    g_steal_pointer (&address),
    g_steal_pointer (&selector),
    .texts = g_ptr_array_new_with_free_func (g_free),
  };
  fnl_presents_init (&chain->presents);
  FNL_ARRAY_FOREACH (const PresentColumn, column, self->series)
    fnl_presents_add_series (&chain->presents, column->name, column->unit);

  FNL_ARRAY_FOREACH (const PresentColumn, column, self->described)
    g_ptr_array_add (chain->texts, fnl_csv_row_dup (row, column->index));

  g_ptr_array_add (self->chains, chain);
  g_hash_table_insert (self->by_selector, chain->selector, chain);

  return chain;
}

static guint64
hash_id_cells (const PresentLog *self, const FnlCsvRow *row)
{
  const guint columns[] = { self->application, self->process, self->address };
  guint64 hash = 0;

  for (gsize i = 0; i < G_N_ELEMENTS (columns); i++)
    {
      const FnlCsvCell *cell = fnl_csv_row_get (row, columns[i]);

      hash = fnl_hash_text (hash + cell->is_quoted, (FnlSlice){ cell->text, cell->length });
    }

  return hash;
}

/* The swap chain of @row, made on first use. */
static PresentChain *
get_chain (PresentLog *self, const FnlCsvRow *row)
{
  guint64 key = hash_id_cells (self, row);
  guint64 known = fnl_id_map_lookup (&self->by_cells, key);
  gboolean is_odd = FALSE;
  PresentChain *chain;

  if (known != FNL_ID_MAP_MISSING)
    return GSIZE_TO_POINTER (known);

  chain = find_by_ids (self, row, &is_odd);
  if (!is_odd)
    fnl_id_map_insert (&self->by_cells, key, GPOINTER_TO_SIZE (chain));

  return chain;
}

static int
compare_chains (gconstpointer a, gconstpointer b)
{
  return FNL_COMPARE ((*(PresentChain *const *) b)->presents.rows->len,
                      (*(PresentChain *const *) a)->presents.rows->len);
}

static gboolean
matches_id (const char *wanted, char *(*dup_plain) (const char *), const char *id)
{
  g_autofree char *plain = dup_plain (wanted);

  return wanted[0] == '\0' || g_str_equal (plain != NULL ? plain : wanted, id);
}

static gboolean
is_wanted (const PresentChain *chain, const char *wanted)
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

/* Sorts the swap chains (at least one) by their number of frames, and returns the one to show. If
 * the user asked for one and none matches, it fails the load and returns NULL. */
static PresentChain *
choose_chain (PresentLog *self)
{
  g_autoptr (GString) list = g_string_new (NULL);

  g_ptr_array_sort (self->chains, compare_chains);

  for (guint i = 0; i < self->chains->len; i++)
    {
      PresentChain *chain = self->chains->pdata[i];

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

/* Rows */

static double
read_interval (PresentLog *self, const FnlCsvRow *row)
{
  double first = fnl_csv_read_number (self->log.csv, row, self->interval[0], NULL);

  return self->interval[1] != FNL_CSV_NO_COLUMN
             ? first + fnl_csv_read_number (self->log.csv, row, self->interval[1], NULL)
             : first;
}

static void
add_row (PresentLog *self, const FnlCsvRow *row, const FnlPresent *present)
{
  PresentChain *chain = get_chain (self, row);
  g_autofree char *mode = fnl_csv_row_dup (row, self->present_mode);

  fnl_presents_set_mode (&chain->presents, mode);
  g_array_append_vals (chain->presents.rows, present, 1);

  for (guint i = 0; i < self->series->len; i++)
    {
      const PresentColumn *column = &g_array_index (self->series, PresentColumn, i);
      double value =
          fnl_frame_log_read_value (&self->log, row, column->index, column->name, column->flags);

      g_array_append_val (g_array_index (chain->presents.series, FnlPresentSeries, i).values,
                          value);
    }
}

static void
read_row (gpointer data, const FnlCsvRow *row)
{
  PresentLog *self = data;
  FnlCsv *csv = self->log.csv;
  gboolean has_interval = !fnl_csv_cell_is (fnl_csv_row_get (row, self->interval[0]), "NA");
  gboolean describes_system = self->chains->len == 0 && self->max_width > self->min_width;
  const FnlCsvCell *type = fnl_csv_row_get (row, self->frame_type);
  FnlPresent present = { .is_generated = fnl_presents_is_generator (type->text, type->length) };

  if (fnl_csv_cell_is (fnl_csv_row_get (row, self->process), "ProcessID")
      || !fnl_csv_check_width (csv, row, self->min_width,
                               describes_system ? G_MAXUINT : self->max_width))
    return;

  /* A swap chain's first present cannot have a frame time, so leave it out with only a note. */
  if (!has_interval && !present.is_generated
      && fnl_id_map_lookup (&self->by_cells, hash_id_cells (self, row)) == FNL_ID_MAP_MISSING)
    {
      fnl_csv_report (csv, "no-frame-time", FNL_PROBLEM_NOTE,
                      N_ ("The present has no frame time, and was left out."));
      return;
    }

  /* A generated frame may have no present of its own, so a missing interval counts as 0. */
  present.interval = !has_interval && present.is_generated ? 0 : read_interval (self, row);
  if (!fnl_frame_log_check_frame_time (&self->log, present.interval))
    return;

  /* The timestamp is only compared for equality, to find rows of the same present, so an ambiguous
   * or bad number is no error. */
  fnl_csv_parse_number (fnl_csv_row_get (row, self->clock), fnl_csv_get_notation (csv),
                        &present.clock);
  add_row (self, row, &present);
}

/* Building the session */

static void
describe (PresentLog *self, const PresentChain *chosen)
{
  FnlBuilder *builder = self->log.builder;

  fnl_builder_set_detail (builder, "Process", chosen->selector);
  fnl_builder_set_stat_metadata (builder, "Application", chosen->application);

  for (guint i = 0; i < chosen->texts->len; i++)
    if (*(const char *) chosen->texts->pdata[i] != '\0')
      fnl_builder_set_stat_metadata (
          builder, g_array_index (self->described, PresentColumn, i).name, chosen->texts->pdata[i]);

  FNL_PTR_ARRAY_FOREACH (const PresentChain, chain, self->chains)
    fnl_builder_add_swap_chain (
        builder, &(FnlSwapChain){ chain->selector, chain->presents.rows->len, chain == chosen });

  if (self->wanted == NULL && self->chains->len > 1)
    fnl_csv_report (
        self->log.csv, "swap-chain-chosen", FNL_PROBLEM_NOTE,
        N_ ("Of %u swap chains, this is %s: the one with the most frames, the compositor’s aside."),
        self->chains->len, chosen->selector);
}

static gboolean
finish (gpointer data)
{
  PresentLog *self = data;
  g_autoptr (GError) error = NULL;
  PresentChain *chosen;

  if (self->chains->len == 0 || (chosen = choose_chain (self)) == NULL)
    return FALSE;

  describe (self, chosen);
  if (!fnl_presents_write (&chosen->presents, self->frame_time, self->log.builder, &error))
    fnl_csv_fail (self->log.csv, error->code, "%s", error->message);

  return TRUE;
}

static gpointer
create (FnlCsv *csv, FnlBuilder *builder, const FnlReadOptions *options)
{
  PresentLog log = {
    .log = { csv, builder },
    .wanted = g_strdup (options->process),
    .frame_time = options->frame_time,
    .series = g_array_new (FALSE, FALSE, sizeof (PresentColumn)),
    .described = g_array_new (FALSE, FALSE, sizeof (PresentColumn)),
    .chains = g_ptr_array_new_with_free_func (free_chain),
    .by_selector = g_hash_table_new (g_str_hash, g_str_equal),
  };

  return g_memdup2 (&log, sizeof log);
}

static void
destroy (gpointer data)
{
  PresentLog *self = data;

  g_free (self->wanted);
  g_array_unref (self->series);
  g_array_unref (self->described);
  fnl_id_map_clear (&self->by_cells);
  g_hash_table_unref (self->by_selector);
  g_ptr_array_unref (self->chains);
  g_free (self);
}

static const FnlCsvDialect dialect = { is_header,   0,        create, read_preamble,
                                       read_header, read_row, finish, destroy };

FNL_DEFINE_DIALECT (fnl_presentmon_format,
                    fnl_csv,
                    dialect,
                    "presentmon",
                    "csv",
                    N_ ("PresentMon log"));
