/* Sorting and searching of paged arrays by time. */

#include "config.h"

#include "fnl-paged-array.h"

#include <string.h>

/* How many elements of a packed page a search scans one by one from its guess, before it falls back
 * on a binary search. */
#define NEAR_DISTANCE 8

static guint64
search_between (const FnlPagedArray *array, guint64 low, guint64 high, FnlTime time)
{
  while (low < high)
    {
      guint64 middle = low + (high - low) / 2;

      if (fnl_paged_array_get_time (array, middle) < time)
        low = middle + 1;
      else
        high = middle;
    }

  return low;
}

typedef struct
{
  FnlTime time;
  gsize position; /* the element's original index, counted from the start of the sort */
} SortKey;

/* A stable merge sort. Trace data comes in sorted runs that overlap only a little, so each merge
 * skips the keys that are already in place. @scratch must have room for half of the keys. */
static void
sort_keys (SortKey *keys, gsize count, SortKey *scratch)
{
  SortKey *right = keys + count / 2, *out = right;
  gsize n_moving;

  if (count < 2)
    return;

  sort_keys (keys, count / 2, scratch);
  sort_keys (right, count - count / 2, scratch);

  while (out > keys && out[-1].time > right->time)
    out--;
  n_moving = right - out;
  for (gsize i = 0; i < n_moving; i++)
    scratch[i] = out[i];

  for (gsize i = 0; i < n_moving;)
    *out++ = right == keys + count || scratch[i].time <= right->time ? scratch[i++] : *right++;
}

/* Sorts the elements from @from on. It sorts their keys, and then applies the permutation in place,
 * so each element moves at most once and the array is never duplicated. */
static void
sort_from (FnlPagedArray *array, guint64 from)
{
  gsize count = array->end - from, size = array->element_size;
  g_autofree SortKey *keys = g_new (SortKey, count + count / 2);
  g_autofree gpointer first = g_malloc (size);

  /* Collect the keys. Also edit one element of each page, which triggers copy-on-write, so that the
   * pages can be written directly below. */
  for (gsize i = 0; i < count; i++)
    {
      if (i == 0 || (from + i) % FNL_PAGE_LENGTH == 0)
        fnl_paged_array_edit (array, from + i);
      keys[i] = (SortKey){ fnl_paged_array_get_time (array, from + i), i };
    }
  sort_keys (keys, count, keys + count);

  for (gsize start = 0; start < count; start++)
    {
      gsize hole = start;

      if (keys[start].position == start)
        continue;

      memcpy (first, fnl_paged_array_get (array, from + start), size);
      for (gsize next; keys[hole].position != hole; hole = next)
        {
          next = keys[hole].position;
          keys[hole].position = hole;
          memcpy ((gpointer) fnl_paged_array_get (array, from + hole),
                  next == start ? first : fnl_paged_array_get (array, from + next), size);
        }
    }
}

/* A sorted run in a k-way merge: the time and the index of its next element. */
typedef struct
{
  FnlTime time;
  guint64 index;
} Run;

static inline gboolean
comes_first (Run a, Run b)
{
  return a.time < b.time || (a.time == b.time && a.index < b.index);
}

/* Stores @run at index @place of a binary min-heap, and sifts it down. */
static void
sift_down (Run *heap, gsize count, gsize place, Run run)
{
  for (gsize child; (child = 2 * place + 1) < count; place = child)
    {
      child += child + 1 < count && comes_first (heap[child + 1], heap[child]);
      if (!comes_first (heap[child], run))
        break;
      heap[place] = heap[child];
    }
  heap[place] = run;
}

static GArray *
list_runs (const FnlPagedArray *array, guint64 from)
{
  GArray *runs = g_array_new (FALSE, FALSE, sizeof (Run));
  FnlTime previous = 0;

  for (guint64 i = from; i < array->end; i++)
    {
      Run run = { fnl_paged_array_get_time (array, i), i };

      if (i == from || run.time < previous)
        g_array_append_val (runs, run);
      previous = run.time;
    }

  return runs;
}

/* Sorts the elements of a packed array from @from on, by a k-way merge of its sorted runs. Elements
 * are read from a copy and appended again, so they are never all unpacked at once. */
static void
merge_from (FnlPagedArray *array, guint64 from)
{
  g_autoptr (GArray) runs = list_runs (array, from);
  g_auto (FnlPagedArray) old = { 0 };
  Run *heap = &g_array_index (runs, Run, 0);
  gsize count = runs->len;

  for (gsize place = count / 2; place-- > 0;)
    sift_down (heap, count, place, heap[place]);

  fnl_paged_array_init_copy (&old, array);
  fnl_paged_array_truncate (array, from);
  while (count > 0)
    {
      Run next = { 0, heap->index + 1 };

      fnl_paged_array_read (&old, heap->index, fnl_paged_array_append (array));
      if (next.index == old.end
          || (next.time = fnl_paged_array_get_time (&old, next.index)) < heap->time)
        next = heap[--count];
      sift_down (heap, count, 0, next);
    }
}

guint64
fnl_paged_array_sort (FnlPagedArray *array)
{
  guint64 first_new = array->sorted_end;
  FnlTime earliest = G_MAXINT64, previous = G_MININT64;
  gboolean is_sorted = TRUE;
  guint64 from;

  if (first_new > array->first && first_new < array->end)
    previous = fnl_paged_array_get_time (array, first_new - 1);
  for (guint64 i = first_new; i < array->end; i++)
    {
      FnlTime time = fnl_paged_array_get_time (array, i);

      earliest = MIN (earliest, time);
      is_sorted = is_sorted && previous <= time;
      previous = time;
    }
  array->sorted_end = array->end;
  if (is_sorted)
    return first_new;

  from = search_between (array, array->first, first_new, earliest + 1);
  if (array->packing != NULL)
    merge_from (array, from);
  else
    sort_from (array, from);
  array->sorted_end = array->end;

  return from;
}

guint64
fnl_paged_array_search (const FnlPagedArray *array, FnlTime time)
{
  return search_between (array, array->first, array->end, time);
}

guint64
fnl_paged_array_search_from (const FnlPagedArray *array, guint64 index, FnlTime time)
{
  guint64 step = 1;

  while (index + step <= array->end && fnl_paged_array_get_time (array, index + step - 1) < time)
    {
      index += step;
      step *= 2;
    }

  return search_between (array, index, MIN (index + step - 1, array->end), time);
}

/* The fast path of fnl_paged_array_search_near(): scans from @guess within one packed page, and
 * stores the result in @guess. Returns FALSE if it is not found within NEAR_DISTANCE elements. */
static gboolean
walk_to_time (const FnlPagedArray *array, guint64 index, guint64 *guess, FnlTime time)
{
  const FnlPackedPage *page = fnl_page_get_packed (fnl_paged_array_get_page (array, *guess));
  gsize slot = *guess % FNL_PAGE_LENGTH;
  const guint8 *row;
  gboolean is_early;
  gssize stride;

  if (page == NULL || slot < NEAR_DISTANCE || slot + NEAR_DISTANCE >= FNL_PAGE_LENGTH)
    return FALSE;

  row = page->rows + slot * page->row_size;
  is_early = (FnlTime) fnl_packed_column_decode (page->columns, row) < time;
  stride = is_early ? page->row_size : -(gssize) page->row_size;
  for (guint n_steps = 1; n_steps <= NEAR_DISTANCE; n_steps++)
    if (((FnlTime) fnl_packed_column_decode (page->columns, row += stride) < time) != is_early
        || (!is_early && *guess - n_steps < index))
      {
        *guess = is_early ? *guess + n_steps : *guess - n_steps + 1;
        return TRUE;
      }

  return FALSE;
}

guint64
fnl_paged_array_search_near (const FnlPagedArray *array, guint64 index, guint64 guess, FnlTime time)
{
  guint64 high = CLAMP (guess, index, array->end);

  if (array->packing != NULL && high < array->end && walk_to_time (array, index, &high, time))
    return high;

  if (high < array->end && fnl_paged_array_get_time (array, high) < time)
    return fnl_paged_array_search_from (array, high + 1, time);

  for (guint64 step = 1; high > index; step *= 2)
    {
      guint64 low = high - MIN (step, high - index);

      if (fnl_paged_array_get_time (array, low) < time)
        return search_between (array, low + 1, high, time);
      high = low;
    }

  return high;
}

static gboolean
is_earlier (FnlTime candidate, FnlTime time)
{
  return candidate != FNL_TIME_NONE && candidate < time;
}

static gboolean
has_earlier (const FnlPackedColumn *column, FnlTime time)
{
  FnlTime second_least = (FnlTime) (column->base + 1);

  return is_earlier ((FnlTime) column->least, time) || (column->mask != 0 && second_least < time);
}

guint64
fnl_paged_array_find_earlier (const FnlPagedArray *array,
                              guint64 index,
                              guint member,
                              guint n_members,
                              FnlTime time)
{
  g_return_val_if_fail (array->packing != NULL, array->end);

  while (index < array->end)
    {
      const FnlPackedPage *packed = fnl_page_get_packed (fnl_paged_array_get_page (array, index));
      gboolean page_has_any = packed == NULL;

      for (guint i = member; i < member + n_members; i++)
        {
          if (is_earlier (fnl_paged_array_get_number (array, index, i), time))
            return index;
          page_has_any = page_has_any || has_earlier (&packed->columns[i], time);
        }
      index += page_has_any ? 1 : FNL_PAGE_LENGTH - index % FNL_PAGE_LENGTH;
    }

  return array->end;
}
