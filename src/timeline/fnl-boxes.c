#include "config.h"

#include "fnl-boxes.h"

#include <math.h>

#define MIN_FENCE_LABEL_ROOM 7
#define SAMPLE_STRIDE 64
#define NEAR_ELEMENTS 2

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
  /* Of the last box; reading them back from it would stall on every span. */
  int last_left = count > 0 ? boxes[count - 1].left : 0;
  int last_right = count > 0 ? boxes[count - 1].right : 0;
  FnlTime last_length = count > 0 ? boxes[count - 1].span.end - boxes[count - 1].span.start : 0;

  for (const FnlSpan *span = spans; span < spans + n_spans; span++)
    {
      double from = ((double) (span->start - viewport.start) - viewport.fraction) * per_nanosecond;
      double to = ((double) (span->end - viewport.start) - viewport.fraction) * per_nanosecond;
      FnlSpanBox *box;
      int left;
      int right;

      if (to < 0 || from >= width || (to == 0 && from < 0))
        continue;

      left = (int) MAX (from, 0);
      right = MAX ((int) MIN (to, width), left + 1);

      /* The box before was widened to a whole column, and this span starts in it. */
      if (left < last_right)
        {
          if (span->end - span->start > last_length && last_left == left)
            count--;
          else if ((left = last_right) >= right)
            continue;
        }

      box = &boxes[count++];
      box->left = last_left = left;
      box->right = last_right = right;
      box->span.start = span->start;
      box->span.end = span->end;
      box->span.timer = span->timer;
      box->span.flags = span->flags;
      last_length = span->end - span->start;
    }
  collector->count = count;
}

guint
fnl_boxes_of_row (const FnlRow *row, const FnlViewport *viewport, FnlSpanBox *boxes)
{
  Collector collector = { viewport, boxes };

  /* Detail levels come in powers of two, so this gives cells of at most three columns. */
  fnl_row_visit (row, fnl_viewport_get_range (viewport),
                 (FnlTime) MIN (viewport->scale * 3, 0x1p62), collect, &collector);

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

/* The first element from `first` on that is at or after @time, which is likely to be near @guess.
 */
static guint64
search_near (const FnlColumns *columns, guint64 guess, FnlTime time)
{
  guint64 low = CLAMP (guess, columns->first, columns->array->end - 1);

  for (guint64 step = 1; low > columns->first && time_at (columns, low) >= time; step *= 2)
    low -= MIN (step, low - columns->first);

  return fnl_paged_array_search_from (columns->array, low + 1, time);
}

static void
extend_samples (const FnlColumns *columns, GArray *samples)
{
  for (guint64 i = (guint64) samples->len * SAMPLE_STRIDE; i < columns->array->end;
       i += SAMPLE_STRIDE)
    {
      FnlTime time = time_at (columns, MAX (i, columns->array->first));

      g_array_append_val (samples, time);
    }
}

/* With many elements to a column, each probe of a search misses the cache. This finds about where
 * each column ends from @samples alone, and fetches those places side by side. NULL when there are
 * too few for that to pay. */
static guint64 *
guess_column_ends (const FnlColumns *columns, GArray *samples)
{
  const FnlViewport *viewport = columns->viewport;
  guint64 end =
      fnl_paged_array_search (columns->array, fnl_viewport_get_time (viewport, viewport->width));
  guint64 sample = columns->first / SAMPLE_STRIDE;
  const FnlTime *times;
  guint64 *guesses;

  if (end < columns->first + (guint64) viewport->width * SAMPLE_STRIDE)
    return NULL;

  extend_samples (columns, samples);
  times = &g_array_index (samples, FnlTime, 0);
  guesses = g_new (guint64, viewport->width);
  for (int x = 0; x < viewport->width; x++)
    {
      FnlTime time = fnl_viewport_get_time (viewport, x + 1 - columns->shift);
      double part;

      for (guint64 step = (end - columns->first) / SAMPLE_STRIDE / viewport->width; step > 0;
           step /= 4)
        while (sample + step + 1 < samples->len && times[sample + step] < time)
          sample += step;
      while (sample + 2 < samples->len && times[sample + 1] < time)
        sample++;

      part = (double) (time - times[sample]) / (double) MAX (times[sample + 1] - times[sample], 1);
      guesses[x] = sample * SAMPLE_STRIDE + (guint64) (CLAMP (part, 0, 1) * SAMPLE_STRIDE);
    }

  for (int x = 0; x < viewport->width; x++)
    for (guint64 i = MAX (guesses[x], columns->first + NEAR_ELEMENTS) - NEAR_ELEMENTS;
         i <= guesses[x] + NEAR_ELEMENTS + 1 && i < end; i++)
      __builtin_prefetch (fnl_paged_array_get (columns->array, i));

  return guesses;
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
      search_near (columns,
                   columns->guesses != NULL ? columns->guesses[columns->column]
                                            : columns->first + previous_count,
                   fnl_viewport_get_time_from (columns->viewport, x + 1 - columns->shift));

  return TRUE;
}

guint
fnl_boxes_of_fences (const FnlPagedArray *markers,
                     const FnlViewport *viewport,
                     GArray *samples,
                     FnlFenceBox *boxes)
{
  g_autofree guint64 *guesses = NULL;
  FnlColumns columns;
  guint count = 0;

  fnl_columns_init (&columns, markers, viewport, TRUE);
  columns.guesses = guesses = guess_column_ends (&columns, samples);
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
