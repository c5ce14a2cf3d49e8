#include "config.h"

#include "fnl-boxes.h"

#include <math.h>

#define MIN_FENCE_LABEL_ROOM 7

typedef struct
{
  const FnlViewport *viewport;
  FnlSpanBox *boxes;
  guint count;
} Collector;

static void
collect (const FnlSpan *spans, guint n_spans, gpointer data)
{
  Collector *collector = data;
  FnlViewport viewport = *collector->viewport;
  FnlSpanBox *boxes = collector->boxes;
  double per_nanosecond = 1 / viewport.scale;
  double width = viewport.width;
  guint count = collector->count;

  for (const FnlSpan *span = spans; span < spans + n_spans; span++)
    {
      double from = ((double) (span->start - viewport.start) - viewport.fraction) * per_nanosecond;
      double to = ((double) (span->end - viewport.start) - viewport.fraction) * per_nanosecond;
      int left;
      int right;

      if (to < 0 || from >= width || (to == 0 && from < 0))
        continue;

      left = (int) MAX (from, 0);
      right = MAX ((int) MIN (to, width), left + 1);

      /* The box before was widened to a whole column, and this span starts in it. */
      if (count > 0 && left < boxes[count - 1].right)
        {
          const FnlSpan *other = &boxes[count - 1].span;

          if (boxes[count - 1].left == left && span->end - span->start > other->end - other->start)
            count--;
          else if ((left = boxes[count - 1].right) >= right)
            continue;
        }
      boxes[count++] = (FnlSpanBox){ left, right, *span };
    }
  collector->count = count;
}

guint
fnl_boxes_of_row (const FnlRow *row, const FnlViewport *viewport, FnlSpanBox *boxes)
{
  Collector collector = { viewport, boxes };

  /* Detail levels come in powers of two, so this gives cells of about one column. */
  fnl_row_visit (row, fnl_viewport_get_range (viewport),
                 (FnlTime) MIN (viewport->scale * 1.5, 0x1p62), collect, &collector);

  return collector.count;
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

static FnlTime
time_at (const FnlColumns *columns, guint64 index)
{
  return *fnl_paged_array_at (columns->array, FnlTime, index);
}

/* The first element from `first` on that is at or after @time. Where there are many to a column,
 * their number changes little from one to the next, so it starts from a guess. */
static guint64
search_near (const FnlColumns *columns, guint64 guess, FnlTime time)
{
  guint64 low = MIN (guess, columns->array->end - 1);

  for (guint64 step = 1; low > columns->first && time_at (columns, low) >= time; step *= 2)
    low -= MIN (step, low - columns->first);

  return fnl_paged_array_search_from (columns->array, low + 1, time);
}

gboolean
fnl_columns_next (FnlColumns *columns)
{
  guint64 previous_count = columns->end - columns->first;
  double x;

  columns->first = columns->end;
  if (columns->first >= columns->array->end)
    return FALSE;

  x = floor (fnl_viewport_get_x (columns->viewport, time_at (columns, columns->first))
             + columns->shift);
  x = MAX (x, columns->column + 1);
  if (x >= columns->viewport->width)
    return FALSE;

  columns->column = (int) x;
  columns->end =
      search_near (columns, columns->first + previous_count,
                   fnl_viewport_get_time_from (columns->viewport, x + 1 - columns->shift));

  return TRUE;
}

guint
fnl_boxes_of_fences (const FnlPagedArray *markers, const FnlViewport *viewport, FnlFenceBox *boxes)
{
  FnlColumns columns;
  guint count = 0;

  fnl_columns_init (&columns, markers, viewport, TRUE);
  while (fnl_columns_next (&columns))
    {
      FnlFenceOperation operation =
          fnl_paged_array_at (markers, FnlFenceMarker, columns.end - 1)->operation;

      if (count == 0 || boxes[count - 1].right != columns.column
          || boxes[count - 1].operation != operation)
        boxes[count++] =
            (FnlFenceBox){ .left = columns.column, .operation = operation, .first = columns.first };
      boxes[count - 1].right = columns.column + 1;
      boxes[count - 1].end = columns.end;
    }

  for (guint i = 0; i < count; i++)
    {
      int room = (i + 1 < count ? boxes[i + 1].left : viewport->width) - boxes[i].right;

      boxes[i].label_room = room >= MIN_FENCE_LABEL_ROOM ? room : 0;
    }

  return count;
}
