#include "config.h"

/* Counters and plots. Each column shows the extremes of its values, so no spike is lost. */

#include <glib/gi18n-lib.h>
#include <math.h>

#include "layout/fnl-hit.h"
#include "paint/fnl-painter.h"

/* A trace may have thousands of counters, so only this many show until the user picks others. */
#define N_COUNTERS_SHOWN 6
#define COUNTER_HEIGHT 56
#define PLOT_HEIGHT 84
#define PADDING 4
#define CAPTION_HEIGHT 14
#define MIN_NUMBERED_HEIGHT 5

typedef struct
{
  FnlPainter *painter;
  const FnlCounter *series;
  guint n_series;
  gboolean is_stacked;
  FnlValueRange *columns; /* for each series and column; min > max where it has no value */
  FnlValueRange extremes;
  int top; /* `top` and `height` are in device pixels */
  int height;
} Graph;

static const FnlCounter *
get_series (const FnlStrip *strip, const FnlSession *session, guint *n_series)
{
  *n_series = strip->series != NULL ? strip->series->len : 1;

  return strip->series != NULL ? &g_array_index (strip->series, FnlCounter, 0)
                               : &session->counters[strip->id];
}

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
      /* The last value goes on a little past the end, or one at the very end could not be seen. */
      out[x] = widen ((FnlValueRange){ INFINITY, -INFINITY },
                      x <= last + 4 * graph->painter->canvas.scale ? held : (double) NAN);
      if (!has_more || columns.column != x)
        continue;

      out[x] = widen (fnl_counter_get_extremes (counter, columns.first, columns.end), held);
      held = fnl_paged_array_at (values, FnlCounterValue, columns.end - 1)->value;
      has_more = fnl_columns_next (&columns);
    }
}

/* The extremes of series do not add up, so a stack shows one moment of each column: its worst
 * frame. */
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
  /* Halved, so that the largest doubles can be subtracted. */
  double part =
      (value / 2 - graph->extremes.min / 2) / (graph->extremes.max / 2 - graph->extremes.min / 2);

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
      FnlRect rect = { FNL_HEADER_WIDTH * canvas->scale + x, get_y (graph, columns[x].max) };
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
    }
}

static FnlColor
get_series_color (const FnlPainter *painter, const FnlStrip *strip, guint index)
{
  return painter->theme
      ->series[(index + (strip->kind == FNL_STRIP_COUNTER ? strip->id : 0)) % FNL_N_SERIES_COLORS];
}

/* Draws text on a backing box, so that it can be read over the graph. Returns the box's right
 * edge. */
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

/* Draws the number of a series on it, for those who cannot tell the colours. The numbers are spread
 * from left to right; a stacked band that is too thin everywhere gets none. */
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
      paint_caption (graph->painter, FNL_HEADER_WIDTH + x / scale - 6,
                     CLAMP (middle / scale - caption_height / 2, graph->top / scale,
                            (graph->top + graph->height) / scale - caption_height),
                     number, 0);
      return;
    }
}

static void
paint_captions (const Graph *graph, const FnlStrip *strip, int top)
{
  FnlPainter *painter = graph->painter;
  int caption_height = fnl_scene_grow (painter->scene, CAPTION_HEIGHT);
  char text[FNL_VALUE_TEXT_SIZE];
  int x = paint_caption (painter, FNL_HEADER_WIDTH + 2, top + 2,
                         fnl_unit_format (graph->series->unit, graph->extremes.max, text), 0)
          + 8;

  if (graph->extremes.min < 0 && strip->height > 32)
    paint_caption (painter, FNL_HEADER_WIDTH + 2, top + strip->height - caption_height - 3,
                   fnl_unit_format (graph->series->unit, graph->extremes.min, text), 0);

  for (guint i = 0; graph->n_series > 1 && i < graph->n_series && x < painter->scene->width; i++)
    {
      const char *slash = strrchr (graph->series[i].name, '/');
      g_autofree char *caption =
          g_strdup_printf ("%u %s", i + 1, slash != NULL ? slash + 1 : graph->series[i].name);

      x = paint_caption (painter, x, top + 2, caption, get_series_color (painter, strip, i));
      if (strip->height > 3 * caption_height)
        paint_number (graph, i);
    }
}

static void
paint (FnlPainter *painter, const FnlStrip *strip, int top)
{
  int scale = painter->canvas.scale;
  int width = painter->viewport.width;
  int caption_height = fnl_scene_grow (painter->scene, CAPTION_HEIGHT);
  Graph graph = { painter, .is_stacked = strip->plot_flags & FNL_PLOT_STACKED,
                  .top = (top + PADDING) * scale, .height = (strip->height - PADDING - 3) * scale };
  g_autofree FnlValueRange *columns = NULL;
  double budget = (double) painter->scene->budget;

  fnl_painter_fill_rows (painter, top, strip->height, painter->background);
  graph.series = get_series (strip, painter->session, &graph.n_series);
  if (graph.n_series == 0)
    return;

  /* The row of captions would hide the top of a stack, and the budget. */
  if (graph.n_series > 1 && strip->height > 3 * caption_height)
    {
      graph.top += caption_height * scale;
      graph.height -= caption_height * scale;
    }

  graph.columns = columns = g_new (FnlValueRange, (gsize) graph.n_series * width);
  if (graph.is_stacked)
    measure_stack (&graph);
  else
    for (guint i = 0; i < graph.n_series; i++)
      measure_series (&graph, &graph.series[i], columns + (gsize) i * width);

  for (gsize i = 0; i < (gsize) graph.n_series * width; i++)
    if (columns[i].min <= columns[i].max)
      graph.extremes = widen (widen (graph.extremes, columns[i].min), columns[i].max);
  if (graph.series->unit != FNL_UNIT_NANOSECONDS)
    budget /= FNL_MILLISECOND;
  if (strip->plot_flags & FNL_PLOT_BUDGET)
    graph.extremes = widen (graph.extremes, budget);
  if (graph.extremes.min == graph.extremes.max)
    graph.extremes.max = 1;

  for (guint i = 0; i < graph.n_series; i++)
    paint_series (&graph, columns + (gsize) i * width, get_series_color (painter, strip, i));

  for (int x = 0; strip->plot_flags & FNL_PLOT_BUDGET && x < width; x += 8 * scale)
    fnl_canvas_fill_device (
        &painter->canvas,
        (FnlRect){ FNL_HEADER_WIDTH * scale + x, get_y (&graph, budget), 5 * scale, scale },
        painter->theme->text);
  paint_captions (&graph, strip, top);
}

static int
lay_out (FnlStrip *strip, const FnlScene *scene)
{
  if (strip->is_collapsed)
    return fnl_scene_grow (scene, FNL_MIN_STRIP_HEIGHT);

  /* A graph shrinks along with compact rows. */
  return fnl_scene_grow (scene, strip->kind == FNL_STRIP_PLOT ? PLOT_HEIGHT : COUNTER_HEIGHT)
         - (scene->full_row_height - scene->row_height) * 2;
}

static void
add_tooltip (const FnlScene *scene, const FnlHit *hit, GString *markup)
{
  guint n_series;
  const FnlCounter *series = get_series (hit->strip, scene->session, &n_series);

  for (guint i = 0, n_lines = 0;
       hit->area == FNL_AREA_STRIP && i < n_series && n_lines < FNL_MAX_TOOLTIP_LINES; i++)
    {
      double value = fnl_counter_get_value_at (&series[i], hit->time);
      char text[FNL_VALUE_TEXT_SIZE];

      if (isnan (value))
        continue;

      if (n_lines++ == 0)
        fnl_tooltip_add_title (markup, hit->strip->name);
      fnl_tooltip_add_line (markup, n_series > 1 ? series[i].name : _ ("Value"),
                            fnl_unit_format (series[i].unit, value, text));
    }
}

static guint
count_counters (const FnlSession *session)
{
  return session->n_counters;
}

static void
update_counter (FnlStrip *strip, const FnlSession *session)
{
  const FnlCounter *counter = &session->counters[strip->id];

  strip->name = counter->name;
  strip->group = counter->group;
  strip->is_empty = fnl_paged_array_length (&counter->values) == 0;
}

/* FALSE for the many columns of a frame log that describe only a part of the frame. */
static gboolean
is_headline (const FnlCounter *counter)
{
  return g_strcmp0 (counter->group, FNL_FRAME_LOG_GROUP) != 0
         || (counter->unit != FNL_UNIT_NONE && strchr (counter->name, '/') == NULL);
}

static void
choose_counters (const GPtrArray *strips, const FnlSession *session)
{
  guint n_shown = 0;

  for (guint i = 0; i < strips->len; i++)
    {
      FnlStrip *strip = g_ptr_array_index (strips, i);
      gboolean is_candidate = !strip->is_empty && session->counters[i].cpu_time_of == FNL_ID_NONE
                              && is_headline (&session->counters[i]);

      n_shown += is_candidate;
      if (!strip->was_chosen)
        strip->is_hidden = !is_candidate || n_shown > N_COUNTERS_SHOWN;
    }
}

const FnlStripClass fnl_counter_strip_class = {
  .rank = FNL_RANK_COUNTER,
  .family = FNL_FAMILY_GRAPHS,
  .count = count_counters,
  .update = update_counter,
  .choose_shown = choose_counters,
  .lay_out = lay_out,
  .paint = paint,
  .add_tooltip = add_tooltip,
};

const FnlStripClass fnl_plot_strip_class = {
  .rank = FNL_RANK_PLOT,
  .family = FNL_FAMILY_GRAPHS,
  .lay_out = lay_out,
  .paint = paint,
  .add_tooltip = add_tooltip,
};
