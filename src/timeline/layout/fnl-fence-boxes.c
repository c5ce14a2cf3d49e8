#include "config.h"

/* Turns a row of fence markers into boxes. */

#include "fnl-boxes.h"

#define MIN_LABEL_ROOM 7
#define INDEX_STRIDE 64
#define COLUMNS_AHEAD 8
#define NEAR_MARKERS 3

typedef struct
{
  const FnlPagedArray *markers;
  FnlFenceBox *boxes;
  guint count;
} Collector;

/* The right edge of a pixel column, for rows that have many markers in each column. */
typedef struct
{
  FnlTime time;
  guint64 guess; /* estimated index of the first marker at or after `time` */
} Edge;

static inline FnlFenceOperation
get_operation (const FnlPagedArray *markers, guint64 index)
{
  return fnl_paged_array_get_number (markers, index, FNL_FENCE_MEMBER_OPERATION);
}

static inline void
add_column (Collector *collector, int column, guint64 first, guint64 end)
{
  FnlFenceOperation operation = get_operation (collector->markers, end - 1);
  FnlFenceBox *box = &collector->boxes[collector->count];

  if (collector->count > 0 && box[-1].right == column && box[-1].latest.operation == operation)
    box--;
  else
    *box = (FnlFenceBox){ .left = column, .first = first, .latest.operation = operation };

  box->right = column + 1;
  box->end = end;
  collector->count = box + 1 - collector->boxes;
}

static void
extend_index (const FnlPagedArray *markers, GArray *times)
{
  for (guint64 i = (guint64) times->len * INDEX_STRIDE; i < markers->end; i += INDEX_STRIDE)
    g_array_append_vals (
        times, &(FnlTime){ fnl_paged_array_get_time (markers, MAX (i, markers->first)) }, 1);
}

/* Estimates the marker index of each edge by a binary search of @times and interpolation. The
 * searches advance in lockstep, so that their memory reads overlap. */
static void
guess_edges (const GArray *times, guint64 first, guint64 end, Edge *edges, int n_edges)
{
  const FnlTime *entries = &g_array_index (times, FnlTime, 0);
  guint64 last = MIN (end / INDEX_STRIDE, times->len - 2);

  for (Edge *edge = edges; edge < edges + n_edges; edge++)
    edge->guess = MIN (first / INDEX_STRIDE, last);

  for (guint64 length = last + 1 - edges->guess; length > 1; length -= length / 2)
    for (Edge *edge = edges; edge < edges + n_edges; edge++)
      edge->guess += length / 2 & -(guint64) (entries[edge->guess + length / 2] < edge->time);

  for (Edge *edge = edges; edge < edges + n_edges; edge++)
    {
      const FnlTime *entry = &entries[edge->guess];
      double part = (double) (edge->time - entry[0]) / (double) MAX (entry[1] - entry[0], 1);

      edge->guess = edge->guess * INDEX_STRIDE + (int) (CLAMP (part, 0, 1) * INDEX_STRIDE);
    }
}

/* Returns the estimated marker index at the edge of @column, or of the last column if it is past
 * that. The index is clamped so that NEAR_MARKERS exist on either side of it. */
static guint64
get_guess (const FnlPagedArray *markers, const Edge *edges, int n_edges, int column)
{
  return CLAMP (edges[MIN (column, n_edges - 1)].guess, markers->first + NEAR_MARKERS,
                markers->end - NEAR_MARKERS - 1);
}

/* Prefetches the markers around @index into the CPU cache, along with the page metadata needed to
 * unpack their drawn members. */
static inline void
prefetch_markers (const FnlPagedArray *markers, guint64 index)
{
  const FnlPackedPage *page = fnl_page_get_packed (fnl_paged_array_get_page (markers, index));

  fnl_paged_array_prefetch (markers, index - NEAR_MARKERS);
  fnl_paged_array_prefetch (markers, index + NEAR_MARKERS);
  for (FnlFenceMember member = FNL_FENCE_MEMBER_OPERATION;
       page != NULL && member <= FNL_FENCE_MEMBER_FENCE; member++)
    __builtin_prefetch (&page->columns[member].byte);
}

/* With many markers in a column, each probe of a binary search would miss the CPU cache. So this
 * estimates where each column ends, and prefetches that place a few columns ahead. */
static void
add_dense_columns (Collector *collector,
                   const FnlViewport *viewport,
                   GArray *times,
                   guint64 first,
                   guint64 end)
{
  const FnlPagedArray *markers = collector->markers;
  g_autofree Edge *edges = g_new (Edge, viewport->width);

  for (int x = 0; x < viewport->width; x++)
    edges[x].time = fnl_viewport_get_time_from (viewport, x + 0.5);
  extend_index (markers, times);
  guess_edges (times, first, end, edges, viewport->width);

  for (int x = 0; x < viewport->width; x++)
    {
      guint64 ahead = get_guess (markers, edges, viewport->width, x + COLUMNS_AHEAD);
      guint64 next;

      fnl_paged_array_prefetch_header (
          markers, get_guess (markers, edges, viewport->width, x + 2 * COLUMNS_AHEAD));
      prefetch_markers (markers, ahead);

      next = fnl_paged_array_search_near (markers, first, edges[x].guess, edges[x].time);
      if (next > first)
        add_column (collector, x, first, next);
      first = next;
    }
}

guint
fnl_boxes_of_fences (const FnlPagedArray *markers,
                     const FnlViewport *viewport,
                     GArray *times,
                     FnlFenceBox *boxes)
{
  Collector collector = { markers, boxes };
  guint64 end = fnl_paged_array_search (markers, fnl_viewport_get_time (viewport, viewport->width));
  FnlColumns columns;

  fnl_columns_init (&columns, markers, viewport, TRUE);
  if (end > columns.first + (guint64) viewport->width * INDEX_STRIDE)
    add_dense_columns (&collector, viewport, times, columns.first, end);
  else
    while (fnl_columns_next (&columns))
      add_column (&collector, columns.column, columns.first, columns.end);

  for (guint i = 0; i < collector.count; i++)
    {
      int room = (i + 1 < collector.count ? boxes[i + 1].left : viewport->width) - boxes[i].right;

      boxes[i].label_room = room >= MIN_LABEL_ROOM ? room : 0;
      if (boxes[i].label_room > 0)
        fnl_paged_array_read (markers, boxes[i].end - 1, &boxes[i].latest);
    }

  return collector.count;
}

guint64
fnl_fence_box_find (const FnlFenceBox *box,
                    const FnlPagedArray *markers,
                    FnlFenceOperation operation)
{
  for (guint64 i = box->end; i-- > box->first && box->end - i <= FNL_MAX_MARKERS_CHECKED;)
    if (get_operation (markers, i) == operation)
      return i;

  return box->end;
}
