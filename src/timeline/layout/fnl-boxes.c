#include "config.h"

#include "fnl-boxes.h"

#include <math.h>

typedef struct
{
  const FnlViewport *viewport;
  FnlSpanBox *next;
  int last_right;
  FnlTime last_length; /* the length of the longest span that starts in the latest column */
} Collector;

/* A span that ends exactly at the left edge is not in view. */
static gboolean
is_in_view (const FnlViewport *viewport, const FnlSpan *span)
{
  double from = fnl_viewport_get_x (viewport, span->start);

  return from < viewport->width && (from >= 0 || fnl_viewport_get_x (viewport, span->end) > 0);
}

/* Turns spans into boxes. The loop avoids branching on whether two spans share a column, since the
 * processor cannot predict that. */
static void
collect (const FnlSpan *spans, guint n_spans, gpointer data)
{
  Collector *collector = data;
  FnlViewport viewport = *collector->viewport;
  const FnlSpan *end = spans + n_spans;
  FnlSpanBox *next = collector->next;
  FnlTime last_length = collector->last_length;
  int last_right = collector->last_right;
  double per_nanosecond = 1 / viewport.scale;
  double last_column = viewport.width - 1;
  double width = viewport.width;

  while (spans < end && !is_in_view (&viewport, spans))
    spans++;
  while (spans < end && !is_in_view (&viewport, end - 1))
    end--;

  for (const FnlSpan *span = spans; span < end; span++)
    {
      double from = ((double) (span->start - viewport.start) - viewport.fraction) * per_nanosecond;
      double to = ((double) (span->end - viewport.start) - viewport.fraction) * per_nanosecond;
      int left = (int) (G_UNLIKELY (from < 0)             ? 0
                        : G_UNLIKELY (from > last_column) ? last_column
                                                          : from);
      int right = MAX ((int) (to < width ? to : width), left + 1);
      FnlTime length = fnl_span_estimate_longest (span);

      /* The previous box may have been widened into the column where this span starts. The longer
       * of the two spans gets that column. */
      int shares = left < last_right;
      FnlTime rival = last_length | (shares - 1);
      int loses = length <= rival;

      next -= shares - loses;
      *next = (FnlSpanBox){ left + loses, right, *span };
      next += left + loses < right;
      last_length = MAX (length, rival);
      last_right = right;
    }

  *collector = (Collector){ collector->viewport, next, last_right, last_length };
}

/* Returns the resolution to read a row at. Detail levels come in powers of two, so the chosen level
 * has cells of at most three columns. */
static FnlTime
get_resolution (const FnlViewport *viewport)
{
  return (FnlTime) MIN (viewport->scale * 3, 0x1p62);
}

guint
fnl_boxes_of_row (const FnlRow *row, const FnlViewport *viewport, FnlSpanBox *boxes)
{
  Collector collector = { viewport, boxes };

  fnl_row_visit (row, fnl_viewport_get_range (viewport), get_resolution (viewport), collect,
                 &collector);

  return collector.next - boxes;
}

void
fnl_boxes_prefetch_row (const FnlRow *row, const FnlViewport *viewport)
{
  fnl_row_prefetch (row, fnl_viewport_get_range (viewport), get_resolution (viewport));
}

void
fnl_columns_init (FnlColumns *columns,
                  const FnlPagedArray *array,
                  const FnlViewport *viewport,
                  gboolean to_nearest)
{
  *columns = (FnlColumns){
    .column = -1, .array = array, .viewport = viewport, .shift = to_nearest ? 0.5 : 0
  };
  columns->first = columns->end =
      fnl_paged_array_search (array, fnl_viewport_get_time_from (viewport, -columns->shift));
}

gboolean
fnl_columns_next (FnlColumns *columns)
{
  guint64 previous_count = columns->end - columns->first;
  double x;

  columns->first = columns->end;
  if (columns->first >= columns->array->end)
    return FALSE;

  x = floor (fnl_viewport_get_x (columns->viewport,
                                 fnl_paged_array_get_time (columns->array, columns->first))
             + columns->shift);
  x = MAX (x, columns->column + 1);
  if (x >= columns->viewport->width)
    return FALSE;

  columns->column = (int) x;
  columns->end = fnl_paged_array_search_near (
      columns->array, columns->first + 1, columns->first + previous_count,
      fnl_viewport_get_time_from (columns->viewport, x + 1 - columns->shift));

  return TRUE;
}
