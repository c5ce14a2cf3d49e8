#include "config.h"

#include "fnl-paged-array.h"

#include <string.h>

static GBytes **
bytes_at (const FnlPagedArray *array, FnlPage *page, guint32 slot)
{
  return (GBytes **) (gpointer) (page->elements + (gsize) slot * array->element_size);
}

static void
release_elements (const FnlPagedArray *array, FnlPage *page, guint32 first, guint32 end)
{
  for (guint32 slot = first; array->holds_bytes && slot < end; slot++)
    g_clear_pointer (bytes_at (array, page, slot), g_bytes_unref);
}

static void
page_unref (const FnlPagedArray *array, FnlPage *page)
{
  if (!g_atomic_int_dec_and_test (&page->references))
    return;

  release_elements (array, page, 0, page->length);
  g_free (page);
}

static void
table_unref (const FnlPagedArray *array, FnlPageTable *table)
{
  if (table == NULL || !g_atomic_int_dec_and_test (&table->references))
    return;

  for (guint32 i = 0; i < table->length; i++)
    page_unref (array, table->pages[i]);
  g_free (table);
}

static FnlPage *
page_new (const FnlPagedArray *array, guint32 capacity)
{
  FnlPage *page = g_malloc (sizeof (FnlPage) + (gsize) capacity * array->element_size);

  *page = (FnlPage){ .references = 1, .capacity = capacity };

  return page;
}

/* Returns a page table that no copy shares, with room for @capacity pages. */
static FnlPageTable *
own_table (FnlPagedArray *array, guint32 capacity)
{
  FnlPageTable *old = array->table;
  FnlPageTable *table;

  if (old != NULL && old->capacity >= capacity && g_atomic_int_get (&old->references) == 1)
    return old;

  capacity = MAX (capacity, old != NULL ? old->length : 0);
  capacity += capacity / 2;
  table = g_malloc (sizeof (FnlPageTable) + capacity * sizeof (FnlPage *));
  *table = (FnlPageTable){ .references = 1,
                           .capacity = capacity,
                           .first_page = array->first / FNL_PAGE_LENGTH };
  for (guint32 i = 0; old != NULL && i < old->length; i++)
    {
      g_atomic_int_inc (&old->pages[i]->references);
      table->pages[table->length++] = old->pages[i];
    }
  table_unref (array, old);

  return array->table = table;
}

/* Returns the page of @index, cloned if a copy shares it, with room for that element. */
static FnlPage *
own_page (FnlPagedArray *array, guint64 index)
{
  guint32 position = index / FNL_PAGE_LENGTH - array->first / FNL_PAGE_LENGTH;
  guint32 slot = index % FNL_PAGE_LENGTH;
  FnlPageTable *table = own_table (array, position + 1);
  FnlPage *old;
  FnlPage *page;

  /* Most arrays stay tiny, so the first page grows step by step. */
  if (position == table->length)
    table->pages[table->length++] = page_new (array, index == 0 ? 2 : FNL_PAGE_LENGTH);

  old = table->pages[position];
  if (slot < old->capacity && g_atomic_int_get (&old->references) == 1)
    return old;

  page = page_new (array, slot < old->capacity ? old->capacity : old->capacity * 2);
  page->length = old->length;
  memcpy (page->elements, old->elements, (gsize) old->length * array->element_size);
  for (guint32 i = 0; array->holds_bytes && i < page->length; i++)
    if (*bytes_at (array, page, i) != NULL)
      g_bytes_ref (*bytes_at (array, page, i));
  page_unref (array, old);

  return table->pages[position] = page;
}

void
fnl_paged_array_init (FnlPagedArray *array, gsize element_size)
{
  *array = (FnlPagedArray){ .element_size = element_size };
}

void
fnl_paged_array_init_holding_bytes (FnlPagedArray *array, gsize element_size)
{
  *array = (FnlPagedArray){ .element_size = element_size, .holds_bytes = TRUE };
}

void
fnl_paged_array_init_copy (FnlPagedArray *array, const FnlPagedArray *source)
{
  *array = *source;
  if (array->table != NULL)
    g_atomic_int_inc (&array->table->references);
}

void
fnl_paged_array_clear (FnlPagedArray *array)
{
  table_unref (array, array->table);
  *array =
      (FnlPagedArray){ .element_size = array->element_size, .holds_bytes = array->holds_bytes };
}

gpointer
fnl_paged_array_append (FnlPagedArray *array)
{
  FnlPage *page = own_page (array, array->end++);

  return memset (page->elements + (gsize) page->length++ * array->element_size, 0,
                 array->element_size);
}

gpointer
fnl_paged_array_edit (FnlPagedArray *array, guint64 index)
{
  g_assert (fnl_paged_array_has (array, index));

  return own_page (array, index)->elements + index % FNL_PAGE_LENGTH * array->element_size;
}

void
fnl_paged_array_drop_front (FnlPagedArray *array, guint64 index)
{
  FnlPageTable *table;
  guint32 n_pages;

  index = MIN (index, array->end);
  if (index <= array->first)
    return;

  table = own_table (array, 0);
  n_pages = index / FNL_PAGE_LENGTH - table->first_page;
  for (guint32 i = 0; i < n_pages; i++)
    page_unref (array, table->pages[i]);
  table->length -= n_pages;
  table->first_page += n_pages;
  memmove (table->pages, table->pages + n_pages, table->length * sizeof (FnlPage *));
  array->first = index;
  array->sorted_end = MAX (array->sorted_end, index);

  if (array->holds_bytes && index % FNL_PAGE_LENGTH > 0)
    release_elements (array, own_page (array, index - 1), 0, index % FNL_PAGE_LENGTH);
}

void
fnl_paged_array_truncate (FnlPagedArray *array, guint64 index)
{
  FnlPageTable *table;
  guint32 slot;

  index = MAX (index, array->first);
  if (index >= array->end)
    return;

  table = own_table (array, 0);
  while ((table->first_page + table->length) * FNL_PAGE_LENGTH >= index + FNL_PAGE_LENGTH)
    page_unref (array, table->pages[--table->length]);

  slot = index % FNL_PAGE_LENGTH;
  if (slot > 0)
    {
      FnlPage *page = own_page (array, index - 1);

      release_elements (array, page, slot, page->length);
      page->length = slot;
    }
  array->end = index;
  array->sorted_end = MIN (array->sorted_end, index);
}

gsize
fnl_paged_array_get_memory_size (const FnlPagedArray *array)
{
  gsize size = 0;

  for (guint32 i = 0; array->table != NULL && i < array->table->length; i++)
    size += sizeof (FnlPage *) + sizeof (FnlPage)
            + (gsize) array->table->pages[i]->capacity * array->element_size;

  for (guint64 i = array->first; array->holds_bytes && i < array->end; i++)
    size += g_bytes_get_size (*(GBytes *const *) fnl_paged_array_get (array, i));

  return size;
}

static inline FnlTime
time_at (const FnlPagedArray *array, guint64 index)
{
  return *fnl_paged_array_at (array, FnlTime, index);
}

static guint64
search_between (const FnlPagedArray *array, guint64 low, guint64 high, FnlTime time)
{
  while (low < high)
    {
      guint64 middle = low + (high - low) / 2;

      if (time_at (array, middle) < time)
        low = middle + 1;
      else
        high = middle;
    }

  return low;
}

typedef struct
{
  FnlTime time;
  gsize position; /* among the elements that are being sorted */
} SortKey;

/* A stable merge sort. Traces come in sorted runs that overlap only a little, so each merge leaves
 * the keys that are already in place untouched. @scratch has room for half of the keys. */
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

/* Sorts the elements from @from on. Each cycle of the permutation is followed in place, so that
 * elements are moved once at most, and the array is never held twice. */
static void
sort_from (FnlPagedArray *array, guint64 from)
{
  gsize count = array->end - from, size = array->element_size;
  g_autofree SortKey *keys = g_new (SortKey, count + count / 2);
  g_autofree gpointer first = g_malloc (size);

  /* Editing one element of each page makes sure that no copy shares the pages that are written. */
  for (gsize i = 0; i < count; i++)
    {
      if (i == 0 || (from + i) % FNL_PAGE_LENGTH == 0)
        fnl_paged_array_edit (array, from + i);
      keys[i] = (SortKey){ time_at (array, from + i), i };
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

guint64
fnl_paged_array_sort (FnlPagedArray *array)
{
  guint64 first_new = array->sorted_end;
  FnlTime earliest = G_MAXINT64;
  gboolean is_sorted = TRUE;
  guint64 from;

  for (guint64 i = first_new; i < array->end; i++)
    {
      earliest = MIN (earliest, time_at (array, i));
      is_sorted = is_sorted && (i == array->first || time_at (array, i - 1) <= time_at (array, i));
    }
  array->sorted_end = array->end;
  if (is_sorted)
    return first_new;

  from = search_between (array, array->first, first_new, earliest + 1);
  sort_from (array, from);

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

  while (index + step <= array->end && time_at (array, index + step - 1) < time)
    {
      index += step;
      step *= 2;
    }

  return search_between (array, index, MIN (index + step - 1, array->end), time);
}

guint64
fnl_paged_array_search_near (const FnlPagedArray *array, guint64 index, guint64 guess, FnlTime time)
{
  guint64 high = CLAMP (guess, index, array->end);

  if (high < array->end && time_at (array, high) < time)
    return fnl_paged_array_search_from (array, high + 1, time);

  for (guint64 step = 1; high > index; step *= 2)
    {
      guint64 low = high - MIN (step, high - index);

      if (time_at (array, low) < time)
        return search_between (array, low + 1, high, time);
      high = low;
    }

  return high;
}
