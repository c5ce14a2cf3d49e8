/* Presents the statistics of fnl-timer-stats.c as a table. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "fnl-record-table-private.h"
#include "fnl-timer-stats-private.h"

static const FnlColumn columns[FNL_N_TIMER_COLUMNS] = {
  { "name", N_ ("Timer"), FNL_COLUMN_TEXT },
  { "kind", N_ ("Kind"), FNL_COLUMN_TEXT },
  { "count", N_ ("Count"), FNL_COLUMN_COUNT },
  { "inclusive.total_ns", N_ ("Incl. Total"), FNL_COLUMN_DURATION },
  { "inclusive.min_ns", N_ ("Incl. Min"), FNL_COLUMN_DURATION },
  { "inclusive.max_ns", N_ ("Incl. Max"), FNL_COLUMN_DURATION },
  { "inclusive.mean_ns", N_ ("Incl. Mean"), FNL_COLUMN_DURATION },
  { "inclusive.median_ns", N_ ("Incl. Median"), FNL_COLUMN_DURATION },
  { "inclusive.p95_ns", N_ ("Incl. p95"), FNL_COLUMN_DURATION },
  { "inclusive.p99_ns", N_ ("Incl. p99"), FNL_COLUMN_DURATION },
  { "exclusive.total_ns", N_ ("Excl. Total"), FNL_COLUMN_DURATION },
  { "exclusive.min_ns", N_ ("Excl. Min"), FNL_COLUMN_DURATION },
  { "exclusive.max_ns", N_ ("Excl. Max"), FNL_COLUMN_DURATION },
  { "exclusive.mean_ns", N_ ("Excl. Mean"), FNL_COLUMN_DURATION },
  { "exclusive.median_ns", N_ ("Excl. Median"), FNL_COLUMN_DURATION },
  { "exclusive.p95_ns", N_ ("Excl. p95"), FNL_COLUMN_DURATION },
  { "exclusive.p99_ns", N_ ("Excl. p99"), FNL_COLUMN_DURATION },
  { "count_per_frame", N_ ("Per Frame"), FNL_COLUMN_NUMBER },
};

/* What a table was made from, so that its percentiles can be filled in later. */
typedef struct
{
  FnlSession *session;
  FnlQuery query; /* owns its `tracks` array */
  FnlPercentiles percentiles;
  FnlTimerColumn columns[FNL_N_TIMER_COLUMNS]; /* position in the table -> FnlTimerColumn */
} Source;

static void
source_free (gpointer data)
{
  Source *source = data;

  fnl_session_unref (source->session);
  if (source->query.tracks != NULL)
    g_array_unref ((GArray *) source->query.tracks);
  g_free (source);
}

static const Source *
get_source (const FnlTable *table)
{
  return fnl_record_table_get_owner (fnl_table_get_data (table));
}

FnlPercentiles
fnl_timer_column_get_percentiles (FnlTimerColumn column)
{
  if (column >= FNL_TIMER_COLUMN_INCLUSIVE + FNL_FIGURE_MEDIAN
      && column < FNL_TIMER_COLUMN_EXCLUSIVE)
    return FNL_PERCENTILES_INCLUSIVE;

  if (column >= FNL_TIMER_COLUMN_EXCLUSIVE + FNL_FIGURE_MEDIAN
      && column < FNL_TIMER_COLUMN_COUNT_PER_FRAME)
    return FNL_PERCENTILES_EXCLUSIVE;

  return FNL_PERCENTILES_NONE;
}

const char *
fnl_timer_column_get_key (FnlTimerColumn column)
{
  g_return_val_if_fail (column < FNL_N_TIMER_COLUMNS, NULL);

  return columns[column].key;
}

static void
get_cell (gconstpointer data, guint row, guint place, FnlCell *cell)
{
  const Source *source = fnl_record_table_get_owner (data);
  FnlTimerColumn column = source->columns[place];
  const FnlTimerStats *stats = fnl_record_table_at (data, FnlTimerStats, row);
  const FnlTimer *timer = fnl_session_get_timer (source->session, stats->timer);

  if ((fnl_timer_column_get_percentiles (column) & ~source->percentiles) != 0)
    cell->is_empty = TRUE;
  else if (column == FNL_TIMER_COLUMN_NAME)
    cell->text = timer->name;
  else if (column == FNL_TIMER_COLUMN_KIND)
    cell->text = fnl_track_kind_get_key (timer->kind);
  else if (column == FNL_TIMER_COLUMN_COUNT)
    cell->integer = stats->count;
  else if (column == FNL_TIMER_COLUMN_COUNT_PER_FRAME)
    cell->number = (double) stats->count / (double) stats->inclusive.count;
  else if (column >= FNL_TIMER_COLUMN_EXCLUSIVE)
    cell->number = fnl_summary_get_figure (&stats->exclusive, column - FNL_TIMER_COLUMN_EXCLUSIVE);
  else
    cell->number = fnl_summary_get_figure (&stats->inclusive, column - FNL_TIMER_COLUMN_INCLUSIVE);
}

static guint64
get_identity (gconstpointer data, guint row)
{
  return fnl_record_table_at (data, FnlTimerStats, row)->timer;
}

FNL_DEFINE_DESCENDING (compare_totals, FnlTimerStats, inclusive.total)

static FnlTable *
make_table (FnlSession *session,
            const FnlQuery *query,
            GArray *rows,
            FnlPercentiles percentiles,
            gboolean keeps_empty_columns)
{
  Source *source = g_new (Source, 1);
  FnlColumn chosen[FNL_N_TIMER_COLUMNS];
  guint n_columns = 0;

  *source = (Source){ fnl_session_ref (session), *query, percentiles };
  if (query->tracks != NULL)
    source->query.tracks = g_array_copy ((GArray *) query->tracks);

  for (FnlTimerColumn column = 0; column < FNL_N_TIMER_COLUMNS; column++)
    if ((column != FNL_TIMER_COLUMN_COUNT_PER_FRAME || query->mode != FNL_PER_INSTANCE)
        && (keeps_empty_columns || (fnl_timer_column_get_percentiles (column) & ~percentiles) == 0))
      {
        source->columns[n_columns] = column;
        chosen[n_columns++] = columns[column];
      }

  return fnl_record_table_new_take ((FnlRecordTable){ source, source_free, g_array_ref (rows) },
                                    chosen, n_columns, get_cell, get_identity);
}

static FnlTable *
make_sorted_table (FnlSession *session,
                   const FnlQuery *query,
                   FnlPercentiles percentiles,
                   gboolean keeps_empty_columns,
                   GCancellable *cancellable,
                   GError **error)
{
  g_autoptr (GArray) rows =
      fnl_timer_stats_list (session, query, percentiles, FNL_MAX_KEPT_SPANS, cancellable, error);

  if (rows == NULL)
    return NULL;

  g_array_sort (rows, compare_totals);

  return make_table (session, query, rows, percentiles, keeps_empty_columns);
}

FnlTable *
fnl_timer_table_new (FnlSession *session,
                     const FnlQuery *query,
                     GCancellable *cancellable,
                     GError **error)
{
  return make_sorted_table (session, query, FNL_PERCENTILES_ALL, TRUE, cancellable, error);
}

FnlTable *
fnl_timer_table_new_partial (FnlSession *session,
                             const FnlQuery *query,
                             FnlPercentiles percentiles,
                             GCancellable *cancellable,
                             GError **error)
{
  return make_sorted_table (session, query, percentiles, TRUE, cancellable, error);
}

FnlTable *
fnl_timer_table_new_totals (FnlSession *session,
                            const FnlQuery *query,
                            GCancellable *cancellable,
                            GError **error)
{
  return make_sorted_table (session, query, FNL_PERCENTILES_NONE, FALSE, cancellable, error);
}

FNL_DEFINE_ASCENDING (compare_timers, FnlTimerStats, timer)

FnlTable *
fnl_timer_table_new_filled (FnlTable *table,
                            FnlPercentiles percentiles,
                            GCancellable *cancellable,
                            GError **error)
{
  const Source *source = get_source (table);
  FnlPercentiles missing = percentiles & ~source->percentiles;
  g_autoptr (GArray) found = NULL;
  g_autoptr (GArray) rows = NULL;

  if (missing == FNL_PERCENTILES_NONE)
    return fnl_table_ref (table);

  found = fnl_timer_stats_list (source->session, &source->query, missing, FNL_MAX_KEPT_SPANS,
                                cancellable, error);
  if (found == NULL)
    return NULL;

  rows = g_array_copy (((const FnlRecordTable *) fnl_table_get_data (table))->records);
  FNL_ARRAY_FOREACH (FnlTimerStats, row, rows)
    {
      guint index;

      /* A timer is missing only if its spans are in a damaged part of the cache. */
      if (!g_array_binary_search (found, row, compare_timers, &index))
        continue;

      if ((missing & FNL_PERCENTILES_INCLUSIVE) != 0)
        row->inclusive = g_array_index (found, FnlTimerStats, index).inclusive;
      if ((missing & FNL_PERCENTILES_EXCLUSIVE) != 0)
        row->exclusive = g_array_index (found, FnlTimerStats, index).exclusive;
    }

  return make_table (source->session, &source->query, rows, source->percentiles | missing, TRUE);
}

gboolean
fnl_timer_table_answers (const FnlTable *table, const FnlSession *session, const FnlQuery *query)
{
  const Source *source = get_source (table);
  const GArray *tracks = source->query.tracks;

  if (source->session != session || source->query.mode != query->mode
      || !fnl_range_equal (source->query.range, query->range))
    return FALSE;

  if (tracks == NULL || query->tracks == NULL)
    return tracks == query->tracks;

  return tracks->len == query->tracks->len
         && (tracks->len == 0
             || memcmp (tracks->data, query->tracks->data, tracks->len * sizeof (FnlTrackId)) == 0);
}

FnlPercentiles
fnl_timer_table_get_percentiles (const FnlTable *table)
{
  return get_source (table)->percentiles;
}

static int
compare_kinds (gconstpointer a, gconstpointer b, gpointer session)
{
  return (fnl_session_get_timer (session, ((const FnlTimerStats *) a)->timer)->kind
          == FNL_TRACK_ASYNC)
         - (fnl_session_get_timer (session, ((const FnlTimerStats *) b)->timer)->kind
            == FNL_TRACK_ASYNC);
}

void
fnl_timer_table_put_async_last (FnlTable *table)
{
  const FnlRecordTable *data = fnl_table_get_data (table);

  g_array_sort_with_data (data->records, compare_kinds, get_source (table)->session);
}

const FnlTimerStats *
fnl_timer_table_get (const FnlTable *table, guint row)
{
  return fnl_record_table_at (fnl_table_get_data (table), FnlTimerStats, row);
}

FnlSpanRef
fnl_timer_table_find_longest (const FnlTable *table, guint row)
{
  const FnlTimerStats *stats = fnl_timer_table_get (table, row);

  return fnl_span_locator_find_span (&stats->longest, get_source (table)->session, stats->timer);
}

FnlSpanRef
fnl_timer_table_find_shortest (const FnlTable *table, guint row)
{
  const FnlTimerStats *stats = fnl_timer_table_get (table, row);

  return fnl_span_locator_find_span (&stats->shortest, get_source (table)->session, stats->timer);
}
