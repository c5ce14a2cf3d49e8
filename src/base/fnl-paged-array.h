/* An array that one thread changes while others read earlier states of it.
 *
 * Elements live in shared pages. A copy takes constant time and never changes: the writer clones a
 * page before it touches one that a copy still holds. Indices stay the same when old elements are
 * dropped, so they run from `first` up to `end`. */

#pragma once

#include "fnl-basics.h"
#include "fnl-time.h"

#define FNL_PAGE_LENGTH 512

typedef struct
{
  int references; /* atomic */
  guint32 length;
  guint32 capacity;
  _Alignas(8) guint8 elements[];
} FnlPage;

typedef struct
{
  int references; /* atomic */
  guint32 length;
  guint32 capacity;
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
  guint32 element_size;
  gboolean holds_bytes;
} FnlPagedArray;

void fnl_paged_array_init (FnlPagedArray *array, gsize element_size);

/* Initializes @array for elements whose first member is a GBytes pointer, which the array then
 * owns. */
void fnl_paged_array_init_holding_bytes (FnlPagedArray *array, gsize element_size);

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

static inline gconstpointer
fnl_paged_array_get (const FnlPagedArray *array, guint64 index)
{
  const FnlPage *page;

  /* Tells the static analyzer that an array that holds @index has a table. */
  if (array->table == NULL)
    __builtin_unreachable ();

  page = array->table->pages[index / FNL_PAGE_LENGTH - array->table->first_page];

  return page->elements + index % FNL_PAGE_LENGTH * array->element_size;
}

#define fnl_paged_array_at(array, Type, index) ((const Type *) fnl_paged_array_get (array, index))

/* Appending and editing return an element to write to, which is valid until the next call on
 * @array. An appended one is zeroed. */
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

/* Sorting and searching, for elements whose first member is an FnlTime */

/* Stably sorts what was appended since the last call into the rest. Returns the first index that is
 * new or has moved. */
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

/* Loops that declare `const Type *item` and its index, `item_index`. `break` only skips an item.
 * FNL_FOR_RANGE is for an array that is sorted by time. */
#define FNL_FOR_INDICES(Type, item, array, from, to)                                               \
  for (guint64 item##_index = (from), item##_end = (to); item##_index < item##_end;                \
       item##_index++)                                                                             \
    for (const Type *item = fnl_paged_array_get (array, item##_index); item != NULL; item = NULL)
#define FNL_FOR_ALL(Type, item, array)                                                             \
  FNL_FOR_INDICES (Type, item, array, (array)->first, (array)->end)
#define FNL_FOR_RANGE(Type, item, array, range)                                                    \
  FNL_FOR_INDICES (Type, item, array, fnl_paged_array_search (array, (range).start),               \
                   fnl_paged_array_search (array, (range).end))
