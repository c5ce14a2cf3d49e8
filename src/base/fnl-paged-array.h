/* An array that one thread changes while others read earlier states of it.
 *
 * Elements live in shared pages. A copy takes constant time and never changes: the writer clones a
 * page before it touches one that a copy still holds. Indices stay the same when old elements are
 * dropped, so they run from `first` up to `end`.
 *
 * A *packed* array keeps its full pages as FnlPackedPages, in a fraction of the memory. Its
 * elements have no address, so they are read by value. It is changed like any other: a page is
 * unpacked for an edit, and packed again once it has been left alone for a while. */

#pragma once

#include "fnl-basics.h"
#include "fnl-packed-page.h"
#include "fnl-time.h"

typedef struct
{
  int references; /* atomic */
  guint32 length;
  guint32 capacity;   /* 0 if `elements` holds an FnlPackedPage */
  gboolean is_edited; /* edited since the last sweep, so not to be packed yet */
  _Alignas(8) guint8 elements[];
} FnlPage;

typedef struct
{
  int references; /* atomic */
  guint32 length;
  guint32 capacity;

  guint32 n_writes;   /* writes since the last sweep that packed idle pages */
  guint32 patience;   /* extra writes, beyond SWEEP_INTERVAL, until the next repacking */
  guint32 n_unpacked; /* pages unpacked since the last repacking */

  guint64 first_page;
  FnlPage *pages[];
} FnlPageTable;

/* A paged array. A zero-filled one is empty, and may be read, copied and cleared. */
typedef struct
{
  guint64 first;
  guint64 end;

  /* private */
  guint64 sorted_end;
  FnlPageTable *table;
  const FnlPacking *packing; /* NULL unless the array is packed */
  guint32 element_size;
  gboolean holds_bytes;
} FnlPagedArray;

void fnl_paged_array_init (FnlPagedArray *array, gsize element_size);

/* Initializes @array for elements that start with a GBytes pointer, which the array owns. */
void fnl_paged_array_init_holding_bytes (FnlPagedArray *array, gsize element_size);

/* @packing must outlast the array and its copies. */
void fnl_paged_array_init_packed (FnlPagedArray *array, const FnlPacking *packing);

void fnl_paged_array_init_copy (FnlPagedArray *array, const FnlPagedArray *source);

/* Releases the elements. The array is left empty, and may be used again. */
void fnl_paged_array_clear (FnlPagedArray *array);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (FnlPagedArray, fnl_paged_array_clear)

static inline guint64
fnl_paged_array_length (const FnlPagedArray *array)
{
  return array->end - array->first;
}

static inline gboolean
fnl_paged_array_has (const FnlPagedArray *array, guint64 index)
{
  return index >= array->first && index < array->end;
}

static inline const FnlPage *
fnl_paged_array_get_page (const FnlPagedArray *array, guint64 index)
{
  /* Tells the static analyzer that an array that holds @index has a table. */
  if (array->table == NULL)
    __builtin_unreachable ();

  return array->table->pages[index / FNL_PAGE_LENGTH - array->table->first_page];
}

/* The packed form of @page, or NULL if it holds plain elements. */
static inline const FnlPackedPage *
fnl_page_get_packed (const FnlPage *page)
{
  return page->capacity == 0 ? (gconstpointer) page->elements : NULL;
}

/* The address of an element of an array that is not packed. */
static inline gconstpointer
fnl_paged_array_get (const FnlPagedArray *array, guint64 index)
{
  g_assert (array->packing == NULL);

  return fnl_paged_array_get_page (array, index)->elements
         + index % FNL_PAGE_LENGTH * array->element_size;
}

#define fnl_paged_array_at(array, Type, index) ((const Type *) fnl_paged_array_get (array, index))

/* Copies the element at @index, packed or not, to @element. Returns @element. */
gpointer fnl_paged_array_read (const FnlPagedArray *array, guint64 index, gpointer element)
    __attribute__ ((returns_nonnull));

#define fnl_paged_array_value(array, Type, index)                                                  \
  (*(const Type *) fnl_paged_array_read (array, index, &(Type){ 0 }))

/* Reads one member of an element of a packed array, which is faster than unpacking them all.
 * @member is an index into FnlPacking.members. */
static inline gint64
fnl_paged_array_get_number (const FnlPagedArray *array, guint64 index, guint member)
{
  const FnlPage *page = fnl_paged_array_get_page (array, index);
  const FnlPackedPage *packed = fnl_page_get_packed (page);
  gsize slot = index % FNL_PAGE_LENGTH;

  return packed != NULL ? (gint64) fnl_packed_column_decode (&packed->columns[member],
                                                             packed->rows + slot * packed->row_size)
                        : fnl_member_get (array->packing->members[member],
                                          page->elements + slot * array->element_size);
}

/* Prefetching, for elements that will be read soon. Finding an element reads its page's header, so
 * a loop should prefetch the header a few iterations before it prefetches the element. */

static inline void
fnl_paged_array_prefetch_header (const FnlPagedArray *array, guint64 index)
{
  const FnlPage *page = fnl_paged_array_get_page (array, index);

  __builtin_prefetch (page);
  __builtin_prefetch (page->elements + sizeof (FnlPackedPage));
}

static inline void
fnl_paged_array_prefetch (const FnlPagedArray *array, guint64 index)
{
  const FnlPage *page = fnl_paged_array_get_page (array, index);
  const FnlPackedPage *packed = fnl_page_get_packed (page);
  gsize slot = index % FNL_PAGE_LENGTH;

  __builtin_prefetch (packed != NULL ? packed->rows + slot * packed->row_size
                                     : page->elements + slot * array->element_size);
}

/* Finds the first element from @index on that has a time before @time, other than FNL_TIME_NONE, in
 * one of the @n_members members starting at @member. Returns its index, or `end`. Packed pages
 * without such a time are skipped whole. */
guint64 fnl_paged_array_find_earlier (const FnlPagedArray *array,
                                      guint64 index,
                                      guint member,
                                      guint n_members,
                                      FnlTime time);

/* Both return a writable element, which is valid until the next call on @array. An appended one is
 * zeroed. */
gpointer fnl_paged_array_append (FnlPagedArray *array);
gpointer fnl_paged_array_edit (FnlPagedArray *array, guint64 index);

#define fnl_paged_array_push(array, Type, ...)                                                     \
  G_STMT_START                                                                                     \
  {                                                                                                \
    Type pushed_ = { __VA_ARGS__ };                                                                \
    *(Type *) fnl_paged_array_append (array) = pushed_;                                            \
  }                                                                                                \
  G_STMT_END

/* Drops the elements before @index. */
void fnl_paged_array_drop_front (FnlPagedArray *array, guint64 index);

/* Drops the elements from @index on. */
void fnl_paged_array_truncate (FnlPagedArray *array, guint64 index);

gsize fnl_paged_array_get_memory_size (const FnlPagedArray *array);

/* Packs all full pages of a packed array now. */
void fnl_paged_array_pack (FnlPagedArray *array);

/* Appends a copy of @page to a packed array whose last page is full. */
void fnl_paged_array_append_page (FnlPagedArray *array, const FnlPackedPage *page);

/* A callback that may replace the string @text of a packed array. It must map equal strings to
 * equal strings. */
typedef void (*FnlReplaceTextFunc) (gpointer data, const char **text);
void fnl_paged_array_replace_texts (FnlPagedArray *array, FnlReplaceTextFunc func, gpointer data);

/* Sorting and searching, for elements whose first member is an FnlTime */

static inline FnlTime
fnl_paged_array_get_time (const FnlPagedArray *array, guint64 index)
{
  return array->packing != NULL ? fnl_paged_array_get_number (array, index, 0)
                                : *fnl_paged_array_at (array, FnlTime, index);
}

/* Reads the first two members of a packed array's element as an FnlRange. */
static inline FnlRange
fnl_paged_array_get_range (const FnlPagedArray *array, guint64 index)
{
  return (FnlRange){ fnl_paged_array_get_number (array, index, 0),
                     fnl_paged_array_get_number (array, index, 1) };
}

/* Sorts the array stably by time, assuming that only the elements appended since the last call are
 * out of order. Returns the first index that is new or has moved. */
guint64 fnl_paged_array_sort (FnlPagedArray *array);

/* The index of the first element at or after @time, or `end`. */
guint64 fnl_paged_array_search (const FnlPagedArray *array, FnlTime time);

/* Like fnl_paged_array_search(), among the elements from @index on. It is fastest when the result
 * is near @index. */
guint64 fnl_paged_array_search_from (const FnlPagedArray *array, guint64 index, FnlTime time);

/* Like fnl_paged_array_search_from(), but fastest when the result is near @guess, which may be any
 * number. */
guint64 fnl_paged_array_search_near (const FnlPagedArray *array,
                                     guint64 index,
                                     guint64 guess,
                                     FnlTime time);

/* These loops declare `const Type *item` and its index, `item_index`. In them, `break` acts like
 * `continue`. For a packed array, `item` points to a copy that the next iteration overwrites.
 * FNL_FOR_RANGE needs an array that is sorted by time. */
#define FNL_FOR_INDICES(Type, item, array, from, to)                                               \
  for (Type item##_copy, *item##_room = &item##_copy; item##_room != NULL; item##_room = NULL)     \
    for (guint64 item##_index = (from), item##_end = (to); item##_index < item##_end;              \
         item##_index++)                                                                           \
      for (const Type *item = (array)->packing != NULL                                             \
                                  ? fnl_paged_array_read (array, item##_index, item##_room)        \
                                  : fnl_paged_array_get (array, item##_index);                     \
           item != NULL; item = NULL)
#define FNL_FOR_ALL(Type, item, array)                                                             \
  FNL_FOR_INDICES (Type, item, array, (array)->first, (array)->end)
#define FNL_FOR_RANGE(Type, item, array, range)                                                    \
  FNL_FOR_INDICES (Type, item, array, fnl_paged_array_search (array, (range).start),               \
                   fnl_paged_array_search (array, (range).end))
