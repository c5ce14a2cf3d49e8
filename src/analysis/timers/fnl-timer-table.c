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

static void
get_cell (gconstpointer data, guint row, guint column, FnlCell *cell)
{
  const FnlTimerStats *stats = fnl_record_table_at (data, FnlTimerStats, row);
  const FnlTimer *timer = fnl_session_get_timer (fnl_record_table_get_owner (data), stats->timer);

  if (column == FNL_TIMER_COLUMN_NAME)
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

FnlTable *
fnl_timer_table_new (FnlSession *session,
                     const FnlQuery *query,
                     GCancellable *cancellable,
                     GError **error)
{
  g_autoptr (GArray) rows =
      fnl_timer_stats_list (session, query, FNL_MAX_KEPT_SPANS, cancellable, error);

  if (rows == NULL)
    return NULL;

  g_array_sort (rows, compare_totals);

  return fnl_record_table_new (session, rows, columns,
                               query->mode == FNL_PER_INSTANCE ? FNL_TIMER_COLUMN_COUNT_PER_FRAME
                                                               : FNL_N_TIMER_COLUMNS,
                               get_cell, get_identity);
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

  g_array_sort_with_data (data->records, compare_kinds, data->owner);
}

const FnlTimerStats *
fnl_timer_table_get (const FnlTable *table, guint row)
{
  return fnl_record_table_at (fnl_table_get_data (table), FnlTimerStats, row);
}
