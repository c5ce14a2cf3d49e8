#include "config.h"

#include "fnl-paged-array.h"

#include <string.h>

/* The fewest writes between two sweeps, which repack the pages that are no longer edited. It is
 * large because a task is edited whenever another thread's data about it arrives, thousands of
 * elements later. */
#define SWEEP_INTERVAL 65536

/* The next repacking sweep is delayed by this many writes for each page that had to be unpacked,
 * and for each page in the array. That amortises the sweeps, so random edits cost memory and not
 * time. */
#define WRITES_PER_UNPACKING 128
#define WRITES_PER_PAGE 8

static FnlPackedPage *
get_packed (FnlPage *page)
{
  return (FnlPackedPage *) fnl_page_get_packed (page);
}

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

  if (get_packed (page) != NULL)
    fnl_packed_page_clear (get_packed (page));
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

/* Returns a full page whose FnlPackedPage is still to be initialized. */
static FnlPage *
packed_page_new (const FnlPagedArray *array)
{
  FnlPage *page = g_malloc (sizeof (FnlPage) + fnl_packed_page_get_struct_size (array->packing));

  *page = (FnlPage){ .references = 1, .length = FNL_PAGE_LENGTH };

  return page;
}

static FnlPage *
packed_page_new_copy (const FnlPagedArray *array, const FnlPackedPage *source)
{
  FnlPage *page = packed_page_new (array);

  fnl_packed_page_init_copy (get_packed (page), source);

  return page;
}

static void
replace_page (const FnlPagedArray *array, FnlPage **place, FnlPage *page)
{
  page_unref (array, *place);
  *place = page;
}

/* Packs the page at @place, if it is full. The page table must not be shared with a copy. */
static void
pack_page (const FnlPagedArray *array, FnlPage **place)
{
  FnlPage *page;

  if ((*place)->length < FNL_PAGE_LENGTH || get_packed (*place) != NULL)
    return;

  page = packed_page_new (array);
  fnl_packed_page_init (get_packed (page), array->packing, (*place)->elements);
  replace_page (array, place, page);
}

static void
unpack_page (const FnlPagedArray *array, FnlPage **place)
{
  FnlPage *page = page_new (array, FNL_PAGE_LENGTH);

  memset (page->elements, 0, (gsize) FNL_PAGE_LENGTH * array->element_size);
  for (; page->length < FNL_PAGE_LENGTH; page->length++)
    fnl_packed_page_read (get_packed (*place), page->length,
                          page->elements + (gsize) page->length * array->element_size);
  replace_page (array, place, page);
}

/* Whether @page should stay unpacked: it was edited since the last sweep, and no copy of the array
 * shares it. */
static gboolean
is_being_edited (FnlPage *page)
{
  return g_atomic_int_get (&page->references) == 1 && page->is_edited;
}

static void
sweep (const FnlPagedArray *array, FnlPageTable *table)
{
  guint64 patience = (guint64) table->n_unpacked * WRITES_PER_UNPACKING
                     + (guint64) table->length * WRITES_PER_PAGE;

  for (guint32 i = 0; i < table->length; i++)
    if (is_being_edited (table->pages[i]))
      table->pages[i]->is_edited = FALSE;
    else
      pack_page (array, &table->pages[i]);

  table->patience = MIN (patience, G_MAXINT32);
  table->n_writes = table->n_unpacked = 0;
}

/* Prepares a packed array for a write to the page at @position: sweeps if that is due, and then
 * unpacks the page or, for a new page, packs the one before it. */
static void
prepare_write (const FnlPagedArray *array, FnlPageTable *table, guint32 position)
{
  if (++table->n_writes > SWEEP_INTERVAL + table->patience)
    sweep (array, table);

  if (position == table->length)
    {
      if (position > 0 && !is_being_edited (table->pages[position - 1]))
        pack_page (array, &table->pages[position - 1]);
    }
  else if (get_packed (table->pages[position]) != NULL)
    {
      unpack_page (array, &table->pages[position]);
      table->n_unpacked++;
    }
}

/* Copy-on-write: returns the page table, cloned if a copy of the array shares it, with room for
 * @capacity pages. */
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
  if (old != NULL)
    {
      table->n_writes = old->n_writes;
      table->patience = old->patience;
      table->n_unpacked = old->n_unpacked;
    }
  for (guint32 i = 0; old != NULL && i < old->length; i++)
    {
      g_atomic_int_inc (&old->pages[i]->references);
      table->pages[table->length++] = old->pages[i];
    }
  table_unref (array, old);

  return array->table = table;
}

/* Copy-on-write: returns the page of @index, cloned if a copy of the array shares it, with room for
 * that element. */
static FnlPage *
own_page (FnlPagedArray *array, guint64 index)
{
  guint32 position = index / FNL_PAGE_LENGTH - array->first / FNL_PAGE_LENGTH;
  guint32 slot = index % FNL_PAGE_LENGTH;
  FnlPageTable *table = own_table (array, position + 1);
  FnlPage *old;
  FnlPage *page;

  if (array->packing != NULL)
    prepare_write (array, table, position);

  /* Most arrays stay tiny, so the first page starts with room for two elements and doubles. */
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
fnl_paged_array_init_packed (FnlPagedArray *array, const FnlPacking *packing)
{
  *array = (FnlPagedArray){ .element_size = packing->element_size, .packing = packing };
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
  *array = (FnlPagedArray){ .packing = array->packing,
                            .element_size = array->element_size,
                            .holds_bytes = array->holds_bytes };
}

gpointer
fnl_paged_array_read (const FnlPagedArray *array, guint64 index, gpointer element)
{
  const FnlPage *page = fnl_paged_array_get_page (array, index);
  gsize slot = index % FNL_PAGE_LENGTH;

  if (fnl_page_get_packed (page) == NULL)
    return memcpy (element, page->elements + slot * array->element_size, array->element_size);

  fnl_packed_page_read (fnl_page_get_packed (page), slot, element);

  return element;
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
  FnlPage *page;

  g_assert (fnl_paged_array_has (array, index));

  page = own_page (array, index);
  page->is_edited = TRUE;

  return page->elements + index % FNL_PAGE_LENGTH * array->element_size;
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
    {
      const FnlPage *page = array->table->pages[i];

      size += sizeof (FnlPage *) + sizeof (FnlPage) + (gsize) page->capacity * array->element_size;
      if (fnl_page_get_packed (page) != NULL)
        size += fnl_packed_page_get_struct_size (array->packing)
                + fnl_packed_page_get_data_size (fnl_page_get_packed (page));
    }

  for (guint64 i = array->first; array->holds_bytes && i < array->end; i++)
    size += g_bytes_get_size (*(GBytes *const *) fnl_paged_array_get (array, i));

  return size;
}

void
fnl_paged_array_pack (FnlPagedArray *array)
{
  FnlPageTable *table;

  g_return_if_fail (array->packing != NULL);

  if (array->end < FNL_PAGE_LENGTH)
    return;

  table = own_table (array, 0);
  for (guint32 i = 0; i < table->length; i++)
    pack_page (array, &table->pages[i]);
}

void
fnl_paged_array_append_page (FnlPagedArray *array, const FnlPackedPage *page)
{
  FnlPageTable *table;

  g_return_if_fail (array->packing != NULL && array->end % FNL_PAGE_LENGTH == 0);

  table = own_table (array, array->end / FNL_PAGE_LENGTH - array->first / FNL_PAGE_LENGTH + 1);
  table->pages[table->length++] = packed_page_new_copy (array, page);
  array->end += FNL_PAGE_LENGTH;
}

static void
replace_texts_of_packed_page (FnlPagedArray *array,
                              guint64 index,
                              FnlReplaceTextFunc func,
                              gpointer data)
{
  FnlPageTable *table = own_table (array, 0);
  FnlPage **place = &table->pages[index / FNL_PAGE_LENGTH - table->first_page];
  FnlPackedPage *packed;

  replace_page (array, place, packed_page_new_copy (array, get_packed (*place)));
  packed = get_packed (*place);
  for (guint i = 0; i < packed->n_texts; i++)
    func (data, &packed->texts[i]);
}

static gboolean
has_texts (const FnlPacking *packing)
{
  for (guint i = 0; i < packing->n_members; i++)
    if (packing->members[i].kind == FNL_MEMBER_TEXT)
      return TRUE;

  return FALSE;
}

void
fnl_paged_array_replace_texts (FnlPagedArray *array, FnlReplaceTextFunc func, gpointer data)
{
  const FnlPacking *packing = array->packing;

  g_return_if_fail (packing != NULL);

  if (!has_texts (packing))
    return;

  /* In a packed page, replace the texts in the page's own list. A partly dropped page goes element
   * by element instead, since the texts of its dropped elements may have been freed. */
  for (guint64 index = array->first; index < array->end;)
    if (index % FNL_PAGE_LENGTH == 0
        && fnl_page_get_packed (fnl_paged_array_get_page (array, index)) != NULL)
      {
        replace_texts_of_packed_page (array, index, func, data);
        index += FNL_PAGE_LENGTH;
      }
    else
      {
        gpointer element = fnl_paged_array_edit (array, index++);

        for (guint i = 0; i < packing->n_members; i++)
          if (packing->members[i].kind == FNL_MEMBER_TEXT)
            func (data, G_STRUCT_MEMBER_P (element, packing->members[i].offset));
      }
}
