#include "config.h"

#include "fnl-boxes.h"

#include <math.h>

typedef struct
{
  const FnlViewport *viewport;
  FnlSpanBox *boxes;
  guint count;
} Collector;

/* Takes no branch on a span, since which spans share a column cannot be predicted. */
static void
collect (const FnlSpan *spans, guint n_spans, gpointer data)
{
  Collector *collector = data;
  FnlViewport viewport = *collector->viewport;
  FnlSpanBox *boxes = collector->boxes;
  double per_nanosecond = 1 / viewport.scale;
  double width = viewport.width;
  guint count = collector->count;
  /* Of the last box; reading them back from it would stall on every span. */
  int last_left = count > 0 ? boxes[count - 1].left : -1;
  int last_right = count > 0 ? boxes[count - 1].right : 0;
  FnlTime last_length = count > 0 ? fnl_span_estimate_longest (&boxes[count - 1].span) : 0;

  for (const FnlSpan *span = spans; span < spans + n_spans; span++)
    {
      double from = ((double) (span->start - viewport.start) - viewport.fraction) * per_nanosecond;
      double to = ((double) (span->end - viewport.start) - viewport.fraction) * per_nanosecond;
      FnlTime length = fnl_span_estimate_longest (span);
      FnlSpanBox *box;
      int left;
      int right;
      int replaces;
      FnlTime keeps;

      if (G_UNLIKELY (from < 0 || to >= width))
        {
          if (from >= width || (to <= 0 && from < 0))
            continue;

          from = MAX (from, 0);
          to = MIN (to, width);
        }
      left = (int) from;
      right = MAX ((int) to, left + 1);

      /* The box before may have been widened to a whole column that this span starts in. */
      replaces = (left == last_left) & (length > last_length);
      left = MAX (left, last_right & (replaces - 1));
      keeps = -(FnlTime) (left < right);

      count -= replaces;
      box = &boxes[count];
      box->left = left;
      box->right = right;
      box->span.start = span->start;
      box->span.end = span->end;
      box->span.timer = span->timer;
      box->span.flags = span->flags;
      count -= keeps;

      last_left ^= (last_left ^ left) & (int) keeps;
      last_length ^= (last_length ^ length) & keeps;
      last_right = MAX (last_right, right);
    }
  collector->count = count;
}

/* Detail levels come in powers of two, so this gives cells of at most three columns. */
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

  return collector.count;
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
                                 *fnl_paged_array_at (columns->array, FnlTime, columns->first))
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
