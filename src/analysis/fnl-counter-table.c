#include "config.h"

#include "fnl-counter-table.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "fnl-record-table-private.h"

/* The figures of one counter. They are NAN if it has no value in the range. */
typedef struct
{
  double min;
  double mean;
  double max;
  double last;
  guint64 n_values;
  const FnlCounter *counter;
  FnlCounterId id;
} Figures;

static Figures
summarize_counter (const FnlCounter *counter, FnlRange range, FnlTime trace_end)
{
  const FnlPagedArray *values = &counter->values;
  guint64 first = fnl_paged_array_search (values, range.start);
  guint64 end = fnl_paged_array_search (values, range.end);
  Figures figures = { NAN, NAN, NAN, NAN, 0, counter };
  double area = 0, held = 0;

  for (guint64 i = first > values->first ? first - 1 : first; i < end; i++)
    {
      const FnlCounterValue *point = fnl_paged_array_get (values, i);
      FnlTime until = i + 1 < values->end
                          ? fnl_paged_array_at (values, FnlCounterValue, i + 1)->time
                          : trace_end;
      FnlTime length =
          fnl_range_length (fnl_range_intersect ((FnlRange){ point->time, until }, range));

      if (isnan (point->value) || (i < first && length == 0))
        continue;

      figures.min = fmin (figures.min, point->value);
      figures.max = fmax (figures.max, point->value);
      figures.last = point->value;
      figures.n_values += i >= first;
      area += point->value * length;
      held += length;
    }

  figures.mean = held > 0 ? area / held : figures.last;

  return figures;
}

static void
get_cell (gconstpointer data, guint row, guint column, FnlCell *cell)
{
  const Figures *figures = fnl_record_table_at (data, Figures, row);
  const FnlCell cells[] = {
    FNL_CELL_TEXT (figures->counter->name), FNL_CELL_TEXT (figures->counter->group),
    FNL_CELL_NUMBER (figures->min),         FNL_CELL_NUMBER (figures->mean),
    FNL_CELL_NUMBER (figures->max),         FNL_CELL_NUMBER (figures->last),
    FNL_CELL_INTEGER (figures->n_values),
  };

  *cell = cells[column];
}

FnlTable *
fnl_counter_table_new (FnlSession *session,
                       FnlRange range,
                       GCancellable *cancellable,
                       GError **error)
{
  static const FnlColumn columns[] = {
    { "name", N_ ("Counter"), FNL_COLUMN_TEXT },     { "group", N_ ("Group"), FNL_COLUMN_TEXT },
    { "min", N_ ("Min"), FNL_COLUMN_NUMBER },        { "mean", N_ ("Mean"), FNL_COLUMN_NUMBER },
    { "max", N_ ("Max"), FNL_COLUMN_NUMBER },        { "last", N_ ("Last"), FNL_COLUMN_NUMBER },
    { "samples", N_ ("Samples"), FNL_COLUMN_COUNT },
  };
  g_autoptr (GArray) rows = g_array_new (FALSE, FALSE, sizeof (Figures));

  g_return_val_if_fail (session != NULL, NULL);

  for (guint i = 0; i < session->n_counters; i++)
    {
      Figures figures = summarize_counter (&session->counters[i], range, session->extent.end);

      if (g_cancellable_set_error_if_cancelled (cancellable, error))
        return NULL;

      figures.id = i;
      if (session->extent.start == session->origin
          || fnl_paged_array_length (&session->counters[i].values) > 0)
        g_array_append_val (rows, figures);
    }

  return fnl_record_table_new (session, rows, columns, G_N_ELEMENTS (columns), get_cell, NULL);
}

FnlCounterId
fnl_counter_table_get_counter (const FnlTable *table, guint row)
{
  return fnl_record_table_at (fnl_table_get_data (table), Figures, row)->id;
}

FnlUnit
fnl_counter_table_get_unit (const FnlTable *table, guint row)
{
  return fnl_record_table_at (fnl_table_get_data (table), Figures, row)->counter->unit;
}
