#include "config.h"

#include "fnl-stat-tables.h"

#include <glib/gi18n-lib.h>

#include "fnl-findings.h"
#include "fnl-parallel.h"
#include "fnl-record-table-private.h"
#include "frames/fnl-frame-summary.h"

#define MAX_TREE_DEPTH 16

GArray *
fnl_stat_sheet_list_series (const FnlStatSheet *sheet, const FnlFilter *filter)
{
  GArray *indices = g_array_new (FALSE, FALSE, sizeof (guint));

  for (guint i = 0; i < sheet->n_series; i++)
    if (fnl_filter_matches (filter, sheet->series[i].counter.name))
      g_array_append_val (indices, i);

  return indices;
}

/* The table of series */

enum
{
  SERIES_NAME,
  SERIES_UNIT,
  SERIES_COUNT,
  SERIES_FIRST_FIGURE
};

typedef struct
{
  char *path;
  const char *name; /* the last component of `path` */
  guint parent;
  guint n_twins; /* the number of earlier rows with the same path */
  const FnlStatSeries *series;
  FnlStatSummary summary;
} Node;

typedef struct
{
  FnlStatSheet *sheet;
  GArray *nodes;
  FnlRange range;
  GCancellable *cancellable;
} Summarizing;

static const Node *
get_node (gconstpointer data, guint row)
{
  return fnl_record_table_at (data, Node, row);
}

static void
get_series_cell (gconstpointer data, guint row, guint column, FnlCell *cell)
{
  static const char *const units[] = { [FNL_UNIT_NONE] = "",
                                       [FNL_UNIT_BYTES] = "B",
                                       [FNL_UNIT_NANOSECONDS] = "ns",
                                       [FNL_UNIT_MILLISECONDS] = "ms",
                                       [FNL_UNIT_PERCENT] = "%" };
  const Node *node = get_node (data, row);
  const FnlStatSummary *summary = &node->summary;
  const double figures[] = { summary->min, summary->mean, summary->median, summary->p95,
                             summary->p99, summary->max,  summary->total };

  if (column == SERIES_NAME)
    cell->text = node->name;
  else if (node->series == NULL)
    cell->is_empty = TRUE;
  else if (column == SERIES_UNIT)
    cell->text = units[node->series->counter.unit];
  else if (column == SERIES_COUNT)
    cell->integer = summary->count;
  else
    cell->number = figures[column - SERIES_FIRST_FIGURE];
}

static guint
get_series_parent (gconstpointer data, guint row)
{
  return get_node (data, row)->parent;
}

static guint64
get_series_identity (gconstpointer data, guint row)
{
  guint64 hash = get_node (data, row)->n_twins;

  for (const char *c = get_node (data, row)->path; *c != '\0'; c++)
    hash = (hash ^ (guchar) *c) * G_GUINT64_CONSTANT (0x100000001b3);

  return hash >> 1;
}

static void
clear_node (gpointer data)
{
  g_free (((Node *) data)->path);
}

/* Finds or adds the tree row for the first @length bytes of @path. A series with the same full name
 * as an earlier one gets a row of its own. */
static guint
ensure_node (GArray *nodes,
             GHashTable *by_path,
             const char *path,
             gsize name_start,
             gsize length,
             guint parent)
{
  Node node = { g_strndup (path, length), .parent = parent };
  gpointer row;

  if (g_hash_table_lookup_extended (by_path, node.path, NULL, &row))
    {
      const Node *twin = &g_array_index (nodes, Node, GPOINTER_TO_UINT (row));

      if (path[length] != '\0' || twin->series == NULL)
        {
          g_free (node.path);
          return GPOINTER_TO_UINT (row);
        }

      node.n_twins = twin->n_twins + 1;
    }

  node.name = node.path + name_start;
  g_hash_table_insert (by_path, node.path, GUINT_TO_POINTER (nodes->len));
  g_array_append_val (nodes, node);

  return nodes->len - 1;
}

static void
add_series_nodes (GArray *nodes, GHashTable *by_path, const FnlStatSeries *series, guint max_depth)
{
  const char *path = series->counter.name, *part = path, *slash;
  guint row = FNL_TABLE_NO_ROW;

  /* Split the name at slashes into parent rows, except where a part would be empty. */
  for (guint depth = 0; depth < max_depth && *part != '\0'
                        && (slash = strchr (part + 1, '/')) != NULL && slash[1] != '\0';
       depth++)
    {
      row = ensure_node (nodes, by_path, path, part - path, slash - path, row);
      part = slash + 1;
    }

  row = ensure_node (nodes, by_path, path, part - path, strlen (path), row);
  g_array_index (nodes, Node, row).series = series;
}

/* Whether @counter is a top-level time, such as the frame time. Those are listed first in the tree,
 * even if the log has other columns before them. */
static gboolean
is_headline (const FnlCounter *counter)
{
  return counter->unit == FNL_UNIT_MILLISECONDS && strchr (counter->name, '/') == NULL;
}

static void
summarize_node (gsize index, guint worker, gpointer data)
{
  const Summarizing *job = data;
  Node *node = &g_array_index (job->nodes, Node, index);

  if (node->series != NULL && !g_cancellable_is_cancelled (job->cancellable))
    node->summary = fnl_stat_sheet_summarize (job->sheet, node->series, job->range);
}

FnlTable *
fnl_series_table_new (FnlStatSheet *sheet,
                      FnlRange range,
                      gboolean is_tree,
                      GCancellable *cancellable,
                      GError **error)
{
  const FnlColumn columns[] = {
    { "name", N_ ("Series"), FNL_COLUMN_TEXT },
    { "unit", N_ ("Unit"), FNL_COLUMN_TEXT },
    { "count", sheet->is_sampled ? N_ ("Samples") : N_ ("Frames"), FNL_COLUMN_COUNT },
    { "min", N_ ("Min"), FNL_COLUMN_NUMBER },
    { "mean", N_ ("Mean"), FNL_COLUMN_NUMBER },
    { "median", N_ ("Median"), FNL_COLUMN_NUMBER },
    { "p95", N_ ("p95"), FNL_COLUMN_NUMBER },
    { "p99", N_ ("p99"), FNL_COLUMN_NUMBER },
    { "max", N_ ("Max"), FNL_COLUMN_NUMBER },
    { "total", N_ ("Total"), FNL_COLUMN_NUMBER },
  };
  g_autoptr (GHashTable) by_path = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GArray) nodes = g_array_new (FALSE, FALSE, sizeof (Node));
  g_autoptr (FnlTable) table = NULL;

  g_array_set_clear_func (nodes, clear_node);

  for (int of_headlines = TRUE; of_headlines >= FALSE; of_headlines--)
    for (guint i = 0; i < sheet->n_series; i++)
      if ((is_tree && is_headline (&sheet->series[i].counter)) == of_headlines)
        add_series_nodes (nodes, by_path, &sheet->series[i], is_tree ? MAX_TREE_DEPTH : 0);
  fnl_parallel_for (nodes->len, summarize_node, &(Summarizing){ sheet, nodes, range, cancellable });

  table = fnl_record_table_new_take (
      (FnlRecordTable){ fnl_stat_sheet_ref (sheet), (GDestroyNotify) fnl_stat_sheet_unref,
                        g_array_ref (nodes) },
      columns, G_N_ELEMENTS (columns), get_series_cell, get_series_identity);
  if (is_tree)
    fnl_table_set_parent_func (table, get_series_parent);

  return g_cancellable_set_error_if_cancelled (cancellable, error) ? NULL
                                                                   : g_steal_pointer (&table);
}

const char *
fnl_series_table_get_path (const FnlTable *table, guint row)
{
  return get_node (fnl_table_get_data (table), row)->path;
}

const FnlStatSeries *
fnl_series_table_get_series (const FnlTable *table, guint row)
{
  return get_node (fnl_table_get_data (table), row)->series;
}

/* The grid of frames by series */

enum
{
  GRID_NUMBER,
  GRID_START,
  GRID_LENGTH,
  GRID_EVENTS,
  GRID_FIRST_SERIES
};

typedef struct
{
  FnlStatSheet *sheet;
  GArray *series;
  guint first;
  GHashTable *events; /* row of the sheet -> GString with the texts of its events */
} Grid;

static guint64
get_row_number (const FnlStatSheet *sheet, guint row)
{
  guint64 index = sheet->first_frame + row;

  return sheet->is_sampled ? index : fnl_frames_get_number (sheet->session, index);
}

static guint64
get_grid_identity (gconstpointer data, guint row)
{
  return ((const Grid *) data)->first + row;
}

static void
get_grid_cell (gconstpointer data, guint table_row, guint column, FnlCell *cell)
{
  const Grid *grid = data;
  const FnlStatSheet *sheet = grid->sheet;
  guint row = grid->first + table_row;
  FnlRange range = fnl_stat_sheet_get_row_range (sheet, row);
  const GString *events;

  if (column == GRID_NUMBER)
    cell->integer = get_row_number (sheet, row);
  else if (column == GRID_START)
    *cell = fnl_cell_of_moment (sheet->session, range.start);
  else if (column == GRID_LENGTH)
    *cell = sheet->is_sampled ? FNL_CELL_EMPTY : FNL_CELL_NUMBER (fnl_range_length (range));
  else if (column == GRID_EVENTS)
    cell->text = (events = g_hash_table_lookup (grid->events, GUINT_TO_POINTER (row))) != NULL
                     ? events->str
                     : "";
  else
    fnl_stat_sheet_read (
        sheet, &sheet->series[g_array_index (grid->series, guint, column - GRID_FIRST_SERIES)], row,
        row + 1, &cell->number);
}

static void
free_string (gpointer data)
{
  g_string_free (data, TRUE);
}

static GHashTable *
join_events (const FnlStatSheet *sheet)
{
  GHashTable *texts = g_hash_table_new_full (NULL, NULL, NULL, free_string);

  for (guint i = 0; i < sheet->n_events; i++)
    {
      const FnlSheetEvent *event = &sheet->events[i];
      GString *text = g_hash_table_lookup (texts, GUINT_TO_POINTER (event->row));

      if (text != NULL)
        g_string_append_printf (text, "; %s", event->text);
      else
        g_hash_table_insert (texts, GUINT_TO_POINTER (event->row), g_string_new (event->text));
    }

  return texts;
}

static void
free_grid (gpointer data)
{
  Grid *grid = data;

  fnl_stat_sheet_unref (grid->sheet);
  g_array_unref (grid->series);
  g_hash_table_unref (grid->events);
  g_free (grid);
}

FnlTable *
fnl_stat_grid_new (FnlStatSheet *sheet, FnlRange range, const GArray *series)
{
  g_autofree FnlColumn *columns = NULL;
  Grid *grid;
  FnlTable *table;
  guint end;

  g_return_val_if_fail (sheet != NULL && series != NULL, NULL);

  columns = g_new (FnlColumn, GRID_FIRST_SERIES + series->len);
  grid = g_new (Grid, 1);
  *grid = (Grid){ fnl_stat_sheet_ref (sheet), g_array_copy ((GArray *) series),
                  .events = join_events (sheet) };
  fnl_stat_sheet_get_rows (sheet, range, &grid->first, &end);

  columns[GRID_NUMBER] =
      (FnlColumn){ "number", sheet->is_sampled ? _ ("Sample") : _ ("Frame"), FNL_COLUMN_FRAME };
  columns[GRID_START] = (FnlColumn){ "start_ns", _ ("Start"), FNL_COLUMN_MOMENT };
  columns[GRID_LENGTH] = (FnlColumn){ "length_ns", _ ("Length"), FNL_COLUMN_DURATION };
  columns[GRID_EVENTS] = (FnlColumn){ "events", _ ("Events"), FNL_COLUMN_TEXT };
  for (guint i = 0; i < series->len; i++)
    {
      const char *name = sheet->series[g_array_index (series, guint, i)].counter.name;

      columns[GRID_FIRST_SERIES + i] = (FnlColumn){ name, name, FNL_COLUMN_NUMBER };
    }

  table = fnl_table_new (columns, GRID_FIRST_SERIES + series->len, end - grid->first, get_grid_cell,
                         grid, free_grid);
  fnl_table_set_identity_func (table, get_grid_identity);

  return table;
}

/* The table of events */

FnlTable *
fnl_stat_event_table_new (FnlStatSheet *sheet, FnlRange range)
{
  static const FnlColumn columns[] = {
    { "frame", N_ ("Frame"), FNL_COLUMN_FRAME },
    { "time_ns", N_ ("Time"), FNL_COLUMN_MOMENT },
    { "text", N_ ("Event"), FNL_COLUMN_TEXT },
  };
  FnlFindings *findings = fnl_findings_new (sheet->session, columns, G_N_ELEMENTS (columns));

  for (guint i = 0; i < sheet->n_events; i++)
    {
      const FnlSheetEvent *event = &sheet->events[i];

      if (fnl_range_contains (range, event->time))
        fnl_findings_add (
            findings, fnl_item_of_frame (sheet->session, sheet->first_frame + event->row),
            FNL_CELL_INTEGER (get_row_number (sheet, event->row)),
            fnl_cell_of_moment (sheet->session, event->time), FNL_CELL_TEXT (event->text));
    }

  return fnl_findings_free_to_table (findings);
}
