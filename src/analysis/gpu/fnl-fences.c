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

/* A reference to one wait on one fence. */
typedef struct
{
  FnlTime time;
  guint64 index; /* index into the fence's `waits` */
  FnlFenceId fence;
} WaitRef;

/* The lowest wait value that the fence's signal at @index is the first to reach. Found by binary
 * search between 0 and that signal's own @value. */
static guint64
find_lowest_released_value (const FnlFence *fence, guint64 index, guint64 value)
{
  guint64 low = 0;

  for (guint64 high = value; low < high;)
    {
      guint64 middle = low + (high - low) / 2;

      if (fnl_fence_search_value (fence, middle) == index)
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
  FnlFenceMarker first = fnl_fence_resolve (fence, signal->value);
  GArray *waits = g_array_new (FALSE, FALSE, sizeof (FnlFenceMarker));
  guint64 lowest;

  if (!fnl_fence_marker_equal (&first, signal))
    return waits;

  lowest = find_lowest_released_value (fence, fnl_fence_search_value (fence, signal->value),
                                       signal->value);

  for (guint64 i = fence->waits.first; i < fence->waits.end; i++)
    {
      guint64 value = fnl_paged_array_get_number (&fence->waits, i, FNL_FENCE_MEMBER_VALUE);

      if (value >= lowest && value <= signal->value)
        g_array_append_vals (waits, &fnl_paged_array_value (&fence->waits, FnlFenceMarker, i), 1);
    }

  return waits;
}

/* Lists the fence waits (WaitRef) in @range, sorted by fence and then by time. */
static GArray *
list_waits (const FnlSession *session, FnlRange range)
{
  GArray *refs = g_array_new (FALSE, FALSE, sizeof (WaitRef));

  for (FnlFenceId id = 0; id < session->n_fences; id++)
    {
      const FnlPagedArray *waits = &session->fences[id].waits;
      guint64 end = fnl_paged_array_search (waits, range.end);

      for (guint64 i = fnl_paged_array_search (waits, range.start); i < end; i++)
        g_array_append_vals (refs, &(WaitRef){ fnl_paged_array_get_time (waits, i), i, id }, 1);
    }

  return refs;
}

GArray *
fnl_fence_list_unreleased_waits (const FnlSession *session, FnlRange range)
{
  GArray *unreleased = g_array_new (FALSE, FALSE, sizeof (FnlFenceMarker));

  for (FnlFenceId id = 0; id < session->n_fences; id++)
    FNL_FOR_RANGE (FnlFenceMarker, wait, &session->fences[id].waits, range)
      if (!fnl_fence_reaches (&session->fences[id], wait->value))
        g_array_append_vals (unreleased, wait, 1);

  return unreleased;
}

/* One of the table's cells that describe the signal that releases @wait. @column 0 is "State". */
static FnlCell
get_signal_cell (const FnlSession *session, const FnlFenceMarker *wait, guint column)
{
  FnlFenceMarker signal = fnl_fence_resolve (&session->fences[wait->fence], wait->value);

  if (signal.time == FNL_TIME_NONE)
    return column == 0 ? FNL_CELL_TEXT ("unreleased") : FNL_CELL_EMPTY;

  return (FnlCell[]){
    FNL_CELL_TEXT ("released"),
    fnl_cell_of_moment (session, signal.time),
    fnl_cell_of_track (session, signal.track),
    FNL_CELL_INTEGER (signal.value),
    FNL_CELL_NUMBER (MAX (signal.time - wait->time, 0)),
  }[column];
}

static void
get_cell (gconstpointer data, guint row, guint column, FnlCell *cell)
{
  const FnlSession *session = fnl_record_table_get_owner (data);
  const WaitRef *ref = fnl_record_table_at (data, WaitRef, row);
  FnlFenceMarker wait =
      fnl_paged_array_value (&session->fences[ref->fence].waits, FnlFenceMarker, ref->index);
  const FnlCell cells[] = {
    fnl_cell_of_moment (session, wait.time),
    fnl_cell_of_track (session, wait.track),
    FNL_CELL_TEXT (session->fences[wait.fence].name),
    FNL_CELL_INTEGER (wait.value),
  };

  *cell = column < G_N_ELEMENTS (cells)
              ? cells[column]
              : get_signal_cell (session, &wait, column - G_N_ELEMENTS (cells));
}

FNL_DEFINE_ASCENDING (compare_times, WaitRef, time)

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
