#include "config.h"

#include "fnl-fences.h"

#include <glib/gi18n-lib.h>

#include "fnl-record-table-private.h"

static const FnlColumn columns[] = {
  { "time_ns", N_ ("Wait At"), FNL_COLUMN_MOMENT },
  { "track", N_ ("Waiter"), FNL_COLUMN_TEXT },
  { "fence", N_ ("Fence"), FNL_COLUMN_TEXT },
  { "value", N_ ("Value"), FNL_COLUMN_ID },
  { "state", N_ ("State"), FNL_COLUMN_TEXT },
  { "signal.time_ns", N_ ("Signalled At"), FNL_COLUMN_MOMENT },
  { "signal.track", N_ ("Signalled By"), FNL_COLUMN_TEXT },
  { "signal.value", N_ ("Signalled Value"), FNL_COLUMN_ID },
  { "delay_ns", N_ ("Until Signal"), FNL_COLUMN_DURATION },
};

/* The lowest fence value whose waits @signal releases, by binary search up to the signal's own. */
static guint64
find_lowest_released_value (const FnlFence *fence, const FnlFenceMarker *signal)
{
  guint64 low = 0;

  for (guint64 high = signal->value; low < high;)
    {
      guint64 middle = low + (high - low) / 2;

      if (fnl_fence_resolve (fence, middle) == signal)
        high = middle;
      else
        low = middle + 1;
    }

  return low;
}

GArray *
fnl_fence_list_released_waits (const FnlSession *session, const FnlFenceMarker *signal)
{
  const FnlFence *fence = &session->fences[signal->fence];
  const FnlFenceMarker *first = fnl_fence_resolve (fence, signal->value);
  GArray *waits = g_array_new (FALSE, FALSE, sizeof (FnlFenceMarker));
  guint64 lowest;

  if (first == NULL || !fnl_fence_marker_equal (first, signal))
    return waits;

  lowest = find_lowest_released_value (fence, first);

  FNL_FOR_ALL (FnlFenceMarker, wait, &fence->waits)
    if (wait->value >= lowest && wait->value <= signal->value)
      g_array_append_vals (waits, wait, 1);

  return waits;
}

/* The waits in @range (const FnlFenceMarker *, into the session), by fence and then by time. */
static GArray *
list_waits (const FnlSession *session, FnlRange range)
{
  GArray *waits = g_array_new (FALSE, FALSE, sizeof (const FnlFenceMarker *));

  for (const FnlFence *fence = session->fences;
       fence != NULL && fence < session->fences + session->n_fences; fence++)
    {
      guint64 end = fnl_paged_array_search (&fence->waits, range.end);

      FNL_FOR_INDICES (FnlFenceMarker, wait, &fence->waits,
                       fnl_paged_array_search (&fence->waits, range.start), end)
        g_array_append_val (waits, wait);
    }

  return waits;
}

GArray *
fnl_fence_list_unreleased_waits (const FnlSession *session, FnlRange range)
{
  g_autoptr (GArray) waits = list_waits (session, range);
  GArray *unreleased = g_array_new (FALSE, FALSE, sizeof (FnlFenceMarker));

  for (guint i = 0; i < waits->len; i++)
    {
      const FnlFenceMarker *wait = g_array_index (waits, const FnlFenceMarker *, i);

      if (fnl_fence_resolve (&session->fences[wait->fence], wait->value) == NULL)
        g_array_append_vals (unreleased, wait, 1);
    }

  return unreleased;
}

/* The cell of @column, counted from the state column, about the signal that releases @wait. */
static FnlCell
get_signal_cell (const FnlSession *session, const FnlFenceMarker *wait, guint column)
{
  const FnlFenceMarker *signal = fnl_fence_resolve (&session->fences[wait->fence], wait->value);

  if (signal == NULL)
    return column == 0 ? FNL_CELL_TEXT ("unreleased") : FNL_CELL_EMPTY;

  return (FnlCell[]){
    FNL_CELL_TEXT ("released"),
    fnl_cell_of_moment (session, signal->time),
    fnl_cell_of_track (session, signal->track),
    FNL_CELL_INTEGER (signal->value),
    FNL_CELL_NUMBER (MAX (signal->time - wait->time, 0)),
  }[column];
}

static void
get_cell (gconstpointer data, guint row, guint column, FnlCell *cell)
{
  const FnlSession *session = fnl_record_table_get_owner (data);
  const FnlFenceMarker *wait = *fnl_record_table_at (data, const FnlFenceMarker *, row);
  const FnlCell cells[] = {
    fnl_cell_of_moment (session, wait->time),
    fnl_cell_of_track (session, wait->track),
    FNL_CELL_TEXT (session->fences[wait->fence].name),
    FNL_CELL_INTEGER (wait->value),
  };

  *cell = column < G_N_ELEMENTS (cells)
              ? cells[column]
              : get_signal_cell (session, wait, column - G_N_ELEMENTS (cells));
}

static int
compare_times (gconstpointer a, gconstpointer b)
{
  return FNL_COMPARE ((*(const FnlFenceMarker *const *) a)->time,
                      (*(const FnlFenceMarker *const *) b)->time);
}

FnlTable *
fnl_fence_table_new (FnlSession *session, FnlRange range, GCancellable *cancellable, GError **error)
{
  g_autoptr (GArray) waits = NULL;

  g_return_val_if_fail (session != NULL, NULL);

  waits = list_waits (session, range);
  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return NULL;

  g_array_sort (waits, compare_times);

  return fnl_record_table_new (session, waits, columns, G_N_ELEMENTS (columns), get_cell, NULL);
}
