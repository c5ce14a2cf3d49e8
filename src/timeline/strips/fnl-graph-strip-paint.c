/* Paints counters and plots. Each column shows the extremes of its values, so no spike is lost. */

#include "config.h"

#include "fnl-graph-strip.h"

#include <float.h>
#include <glib/gi18n-lib.h>
#include <math.h>

#include "fnl-basics.h"
#include "paint/fnl-painter.h"

#define PADDING 4
#define CAPTION_HEIGHT 14
#define MIN_NUMBERED_HEIGHT 5
#define MIN_TICK_DISTANCE 22
#define MAX_TICKS 8
#define MAX_DECADES 6

/* With FNL_SCALE_CLAMPED, the y axis ends at this many times the median of the values in view. */
#define CLAMP_FACTOR 2.5

typedef struct
{
  FnlPainter *painter;
  const FnlCounter *series;
  guint n_series;
  gboolean is_stacked;
  /* On a logarithmic axis, `extremes.min` is above 0, and lower values are drawn at the bottom. */
  gboolean is_logarithmic;
  /* The range of each series in each pixel column; min > max if it has no value. */
  FnlValueRange *columns;
  FnlValueRange extremes;
  int top; /* `top` and `height` are in device pixels */
  int height;
} Graph;

static FnlValueRange
widen (FnlValueRange range, double value)
{
  return isnan (value) ? range : (FnlValueRange){ MIN (range.min, value), MAX (range.max, value) };
}

static void
measure_series (const Graph *graph, const FnlCounter *counter, FnlValueRange *out)
{
  const FnlViewport *viewport = &graph->painter->viewport;
  const FnlPagedArray *values = &counter->values;
  int last = fnl_viewport_get_column (viewport, graph->painter->session->extent.end);
  double held = (double) NAN;
  FnlColumns columns;
  gboolean has_more;

  fnl_columns_init (&columns, values, viewport, FALSE);
  if (columns.first > values->first)
    held = fnl_paged_array_at (values, FnlCounterValue, columns.first - 1)->value;
  has_more = fnl_columns_next (&columns);

  for (int x = 0; x < viewport->width; x++)
    {
      /* Draw the last value a little past the end of the trace. Otherwise a value that was set at
       * the very end would be invisible. */
      out[x] = widen ((FnlValueRange){ INFINITY, -INFINITY },
                      x <= last + 4 * graph->painter->canvas.scale ? held : (double) NAN);
      if (!has_more || columns.column != x)
        continue;

      out[x] = widen (fnl_counter_get_extremes (counter, columns.first, columns.end), held);
      held = fnl_paged_array_at (values, FnlCounterValue, columns.end - 1)->value;
      has_more = fnl_columns_next (&columns);
    }
}

/* Picks the moment that each column of a stacked graph shows: the start of its longest frame.
 * Stacking the maxima of the series instead would give a total that never occurred. */
static void
choose_moments (const Graph *graph, FnlTime *moments)
{
  const FnlViewport *viewport = &graph->painter->viewport;
  const FnlPagedArray *frames = &graph->painter->session->frames[FNL_FRAME_GAME];
  FnlColumns columns;

  for (int x = 0; x < viewport->width; x++)
    moments[x] = fnl_viewport_get_time (viewport, x);

  fnl_columns_init (&columns, frames, viewport, FALSE);
  while (fnl_columns_next (&columns))
    {
      FnlTime longest = -1;

      FNL_FOR_INDICES (FnlFrame, frame, frames, columns.first, columns.end)
        if (frame->end - frame->start > longest)
          {
            longest = frame->end - frame->start;
            moments[columns.column] = frame->start;
          }
    }
}

static void
measure_stack (const Graph *graph)
{
  int width = graph->painter->viewport.width;
  g_autofree FnlTime *moments = g_new (FnlTime, width);

  choose_moments (graph, moments);
  for (guint i = 0; i < graph->n_series; i++)
    {
      const FnlPagedArray *values = &graph->series[i].values;
      FnlValueRange *out = graph->columns + (gsize) i * width;
      guint64 next = values->first;

      for (int x = 0; x < width; x++)
        {
          double below = i > 0 ? out[x - width].max : 0;
          double value = 0;

          next = fnl_paged_array_search_from (values, next, moments[x] + 1);
          if (next > values->first && moments[x] <= graph->painter->session->extent.end)
            value = fnl_paged_array_at (values, FnlCounterValue, next - 1)->value;
          out[x] = (FnlValueRange){ below, below + (value > 0 ? value : 0) };
        }
    }
}

static int
get_y (const Graph *graph, double value)
{
  /* On a linear axis the values are halved first, so that their difference cannot overflow. */
  double part = graph->is_logarithmic ? log (value / graph->extremes.min)
                                            / log (graph->extremes.max / graph->extremes.min)
                                      : (value / 2 - graph->extremes.min / 2)
                                            / (graph->extremes.max / 2 - graph->extremes.min / 2);

  return graph->top + (int) lround ((1 - (part > 0 ? MIN (part, 1) : 0)) * graph->height);
}

static void
paint_series (const Graph *graph, const FnlValueRange *columns, FnlColor color)
{
  FnlCanvas *canvas = &graph->painter->canvas;
  int width = graph->painter->viewport.width;
  int zero = get_y (graph, 0);

  for (int x = 0, end; x < width; x = end)
    {
      FnlRect rect = { graph->painter->scene->header_width * canvas->scale + x,
                       get_y (graph, columns[x].max) };
      int bottom = get_y (graph, columns[x].min);

      for (end = x + 1;
           end < width && columns[end].min == columns[x].min && columns[end].max == columns[x].max;)
        end++;
      if (columns[x].min > columns[x].max)
        continue;

      rect.width = end - x;
      if (graph->n_series == 1 && !graph->is_stacked)
        fnl_canvas_fill_device (
            canvas, (FnlRect){ rect.x, MIN (bottom, zero), rect.width, ABS (zero - bottom) },
            fnl_color_with_alpha (color, 0.22));
      rect.height = bottom - rect.y + (graph->is_stacked ? 0 : canvas->scale);
      fnl_canvas_fill_device (canvas, rect, color);
      if (columns[x].max > graph->extremes.max)
        fnl_canvas_fill_device (canvas,
                                (FnlRect){ rect.x - 1, graph->top - 3 * canvas->scale,
                                           rect.width + 2, 3 * canvas->scale },
                                graph->painter->theme->bad);
    }
}

static FnlColor
get_series_color (const FnlPainter *painter, const FnlStrip *strip, guint index)
{
  return painter->theme
      ->series[(index + (strip->kind == FNL_STRIP_COUNTER ? strip->id : 0)) % FNL_N_SERIES_COLORS];
}

/* Draws text on a backing box, to be readable over the graph. Returns the box's right edge. */
static int
paint_caption (FnlPainter *painter, int x, int top, const char *text, FnlColor swatch)
{
  int caption_height = fnl_scene_grow (painter->scene, CAPTION_HEIGHT);
  int indent = swatch != 0 ? 14 : 3;
  int width = (int) MIN (fnl_canvas_measure_text (&painter->canvas, FNL_FONT_REGULAR, text), 200)
              + indent + 4;

  fnl_canvas_fill (&painter->canvas, (FnlRect){ x, top, width, caption_height },
                   fnl_color_with_alpha (painter->theme->background, 0.8));
  if (swatch != 0)
    fnl_canvas_fill (&painter->canvas, (FnlRect){ x + 3, top + (caption_height - 8) / 2, 8, 8 },
                     swatch);
  fnl_canvas_draw_text (&painter->canvas,
                        (FnlRect){ x + indent, top, width - indent, caption_height },
                        FNL_FONT_REGULAR, painter->theme->dim_text, text);

  return x + width;
}

static gboolean
has_room_for_number (const Graph *graph, FnlValueRange values)
{
  return values.min <= values.max
         && (!graph->is_stacked
             || get_y (graph, values.min) - get_y (graph, values.max)
                    >= MIN_NUMBERED_HEIGHT * graph->painter->canvas.scale);
}

/* Draws a series' number from the legend on the series, for colour-blind users. The numbers are
 * spread from left to right. A stacked band that is too thin everywhere gets none. */
static void
paint_number (const Graph *graph, guint index)
{
  int width = graph->painter->viewport.width;
  int scale = graph->painter->canvas.scale;
  int first = (int) ((gint64) width * (index + 1) / (graph->n_series + 1));
  const FnlValueRange *columns = graph->columns + (gsize) index * width;
  int caption_height = fnl_scene_grow (graph->painter->scene, CAPTION_HEIGHT);
  char number[12];

  g_snprintf (number, sizeof number, "%u", index + 1);
  for (int step = 0; step < width; step += caption_height * scale)
    {
      int x = (first - step + width) % width;
      int middle;

      if (!has_room_for_number (graph, columns[x]))
        continue;

      middle = (get_y (graph, columns[x].min) + get_y (graph, columns[x].max)) / 2;
      paint_caption (graph->painter, graph->painter->scene->header_width + x / scale - 6,
                     CLAMP (middle / scale - caption_height / 2, graph->top / scale,
                            (graph->top + graph->height) / scale - caption_height),
                     number, 0);
      return;
    }
}

/* Returns the smallest round step between ticks of the y axis that leaves room for their labels, or
 * 0 if none fits. */
static double
choose_tick_step (const Graph *graph)
{
  int room = graph->height / graph->painter->canvas.scale
             / fnl_scene_grow (graph->painter->scene, MIN_TICK_DISTANCE);
  double least = (graph->extremes.max - graph->extremes.min) / CLAMP (room, 1, MAX_TICKS);

  if (room == 0 || !isnormal (least))
    return 0;
  if (graph->series->unit == FNL_UNIT_BYTES)
    return exp2 (ceil (log2 (least)));

  return fnl_round_up_for_axis (least);
}

/* Widens the extremes to whole ticks, so that the axis has a label at its top. */
static void
round_extremes (Graph *graph, double step)
{
  FnlValueRange rounded = { floor (graph->extremes.min / step) * step,
                            ceil (graph->extremes.max / step) * step };

  if (isfinite (rounded.max - rounded.min))
    graph->extremes = rounded;
}

/* Draws the label of the tick at @value if @label is set, and otherwise its grid line. */
static void
paint_tick (const Graph *graph, double value, gboolean label)
{
  FnlPainter *painter = graph->painter;
  int scale = painter->canvas.scale;
  int caption_height = fnl_scene_grow (painter->scene, CAPTION_HEIGHT);
  int left = painter->scene->header_width;
  int y = get_y (graph, value);
  char text[FNL_VALUE_TEXT_SIZE];

  if (label)
    paint_caption (painter, left + 2,
                   CLAMP (y / scale - caption_height / 2, graph->top / scale - 2,
                          (graph->top + graph->height) / scale - caption_height + 1),
                   fnl_unit_format (graph->series->unit, value, text), 0);
  else
    fnl_canvas_fill_device (&painter->canvas,
                            (FnlRect){ left * scale, y, painter->viewport.width, 1 },
                            fnl_color_with_alpha (painter->theme->text, 0.1));
}

/* Draws the y axis. If it is logarithmic, @step is the factor from one tick to the next. */
static void
paint_axis (const Graph *graph, double step, gboolean labels)
{
  double first = ceil (graph->extremes.min / step - 0.01);

  for (int i = 0; i <= MAX_TICKS + 1; i++)
    if (graph->is_logarithmic && graph->extremes.max / pow (step, i) >= 0.99 * graph->extremes.min)
      paint_tick (graph, graph->extremes.max / pow (step, i), labels);
    else if (!graph->is_logarithmic && (first + i - 0.01) * step <= graph->extremes.max)
      paint_tick (graph, first + i != 0 ? (first + i) * step : 0, labels);
}

/* Makes the y axis logarithmic, from one power of ten to another, unless no value is above 0.
 * Returns the factor from one tick to the next, or 0 for no ticks. */
static double
make_logarithmic (Graph *graph)
{
  int room = graph->height / graph->painter->canvas.scale
             / fnl_scene_grow (graph->painter->scene, MIN_TICK_DISTANCE);
  double top = ceil (log10 (graph->extremes.max));
  double least = graph->extremes.max;
  double n_decades;

  if (!(fabs (top) < DBL_MAX_10_EXP - MAX_DECADES))
    return 0;

  for (gsize i = 0; i < graph->n_series * (gsize) graph->painter->viewport.width; i++)
    if (graph->columns[i].max > 0)
      least =
          MIN (least, graph->columns[i].min > 0 ? graph->columns[i].min : graph->columns[i].max);

  n_decades = CLAMP (top - floor (log10 (least)), 1, MAX_DECADES);
  graph->extremes = (FnlValueRange){ pow (10, top - n_decades), pow (10, top) };
  graph->is_logarithmic = TRUE;

  return room > 0 ? pow (10, ceil (n_decades / room)) : 0;
}

static int
compare_values (const void *a, const void *b)
{
  return FNL_COMPARE (*(const double *) a, *(const double *) b);
}

/* Returns the top of the y axis for FNL_SCALE_CLAMPED, from the series with the highest median. It
 * is infinite if no value is above 0. */
static double
find_clamp (const Graph *graph)
{
  gsize width = graph->painter->viewport.width;
  g_autofree double *values = g_new (double, width);
  double median = 0;

  for (guint i = 0; i < graph->n_series; i++)
    {
      gsize count = 0;

      for (const FnlValueRange *column = graph->columns + i * width;
           column < graph->columns + (i + 1) * width; column++)
        if (column->max > 0)
          values[count++] = column->max;

      qsort (values, count, sizeof (double), compare_values);
      median = count > 0 ? MAX (median, values[(count - 1) / 2]) : median;
    }

  return median > 0 ? CLAMP_FACTOR * median : (double) INFINITY;
}

/* Writes the range of values as text, for a graph that has no room for a y axis. */
static void
paint_extremes (const Graph *graph, FnlValueRange values, int top)
{
  char min[FNL_VALUE_TEXT_SIZE];
  char max[FNL_VALUE_TEXT_SIZE];
  /* Translators: the lowest and the highest value of a graph. */
  g_autofree char *both =
      g_strdup_printf (_ ("%s to %s"), fnl_unit_format (graph->series->unit, values.min, min),
                       fnl_unit_format (graph->series->unit, values.max, max));

  if (values.min <= values.max)
    paint_caption (graph->painter, graph->painter->scene->header_width + 2, top + 3,
                   values.min < values.max ? both : max, 0);
}

static void
paint_legend (const Graph *graph, const FnlStrip *strip, int top)
{
  FnlPainter *painter = graph->painter;
  int x = painter->scene->header_width + 2;

  for (guint i = 0; i < graph->n_series && x < painter->scene->width; i++)
    {
      const char *slash = strrchr (graph->series[i].name, '/');
      g_autofree char *caption =
          g_strdup_printf ("%u %s", i + 1, slash != NULL ? slash + 1 : graph->series[i].name);

      x = paint_caption (painter, x, top + 2, caption, get_series_color (painter, strip, i));
      paint_number (graph, i);
    }
}

static void
paint_budget (const Graph *graph, double budget)
{
  FnlPainter *painter = graph->painter;
  int scale = painter->canvas.scale;
  int y = get_y (graph, budget);

  for (int x = 0; x < painter->viewport.width; x += 8 * scale)
    fnl_canvas_fill_device (
        &painter->canvas,
        (FnlRect){ painter->scene->header_width * scale + x, y, 5 * scale, scale },
        painter->theme->text);
}

/* Computes each series' range in each pixel column, and returns the extremes of all of them. */
static FnlValueRange
measure (const Graph *graph)
{
  gsize width = graph->painter->viewport.width;
  FnlValueRange values = { INFINITY, -INFINITY };

  if (graph->is_stacked)
    measure_stack (graph);
  else
    for (guint i = 0; i < graph->n_series; i++)
      measure_series (graph, &graph->series[i], graph->columns + i * width);

  for (gsize i = 0; i < graph->n_series * width; i++)
    if (graph->columns[i].min <= graph->columns[i].max)
      values = widen (widen (values, graph->columns[i].min), graph->columns[i].max);

  return values;
}

void
fnl_graph_strip_paint (FnlPainter *painter, const FnlStrip *strip, int top)
{
  int scale = painter->canvas.scale;
  gsize width = painter->viewport.width;
  int caption_height = fnl_scene_grow (painter->scene, CAPTION_HEIGHT);
  Graph graph = { painter, .is_stacked = strip->plot_flags & FNL_PLOT_STACKED,
                  .top = (top + PADDING) * scale, .height = (strip->height - PADDING - 3) * scale };
  g_autofree FnlValueRange *columns = NULL;
  double budget = (double) painter->scene->budget;
  gboolean has_legend, has_budget;
  FnlValueRange values;
  double step;

  fnl_painter_fill_rows (painter, top, strip->height, painter->background);
  graph.series = fnl_graph_strip_get_series (strip, &graph.n_series);
  if (graph.n_series == 0)
    return;

  has_budget = (strip->plot_flags & FNL_PLOT_BUDGET) || fnl_counter_has_frame_times (graph.series);
  has_legend = graph.n_series > 1 && strip->height > 3 * caption_height;
  if (has_legend)
    {
      graph.top += (caption_height + 2) * scale;
      graph.height -= (caption_height + 2) * scale;
    }

  graph.columns = columns = g_new (FnlValueRange, graph.n_series * width);
  values = measure (&graph);
  graph.extremes = widen (values, 0);
  if (strip->scale == FNL_SCALE_CLAMPED)
    graph.extremes.max = fmin (graph.extremes.max, find_clamp (&graph));

  if (graph.series->unit != FNL_UNIT_NANOSECONDS)
    budget /= FNL_MILLISECOND;
  if (has_budget)
    graph.extremes = widen (graph.extremes, budget);
  if (graph.extremes.min == graph.extremes.max)
    graph.extremes.max = 1;

  step = strip->scale == FNL_SCALE_LOGARITHMIC ? make_logarithmic (&graph) : 0;
  if (!graph.is_logarithmic && (step = choose_tick_step (&graph)) > 0)
    round_extremes (&graph, step);
  if (step > 0)
    paint_axis (&graph, step, FALSE);

  /* The series are drawn in reverse, so that the first, which matters most, is on top. */
  for (guint i = graph.n_series; i-- > 0;)
    paint_series (&graph, columns + i * width, get_series_color (painter, strip, i));

  if (has_budget)
    paint_budget (&graph, budget);
  if (step > 0)
    paint_axis (&graph, step, TRUE);
  else
    paint_extremes (&graph, values, top);
  if (has_legend)
    paint_legend (&graph, strip, top);
}
