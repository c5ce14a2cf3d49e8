#include "config.h"

/* The ruler: ticks, the band of frames, and the band of bookmarks and log lines. */

#include <glib/gi18n-lib.h>

#include "fnl-painter.h"

#define MIN_FRAME_WIDTH 6
#define MIN_NUMBER_WIDTH 36
#define MIN_NAME_WIDTH 130
/* Each bookmark gets a vertical line through the tracks, unless more than this many are in view. */
#define MAX_BOOKMARK_LINES 40

typedef struct
{
  const FnlFrame *frame;
  int left;
  int right;
} FrameBox;

/* Ticks less than a millisecond apart are labelled as offsets, such as "+200 µs", from the last
 * whole millisecond or microsecond. Returns that unit, or 0 if ticks are labelled in full. */
static FnlTime
get_base_unit (FnlTime step)
{
  return step < FNL_MICROSECOND ? FNL_MICROSECOND : step < FNL_MILLISECOND ? FNL_MILLISECOND : 0;
}

static const char *
format_tick (FnlTime offset, FnlTime step, char text[FNL_TIME_TEXT_SIZE])
{
  FnlTime unit = get_base_unit (step);

  if (unit == 0 || offset % unit == 0)
    return fnl_time_format_moment (offset, unit ?: step, text);

  g_snprintf (text, FNL_TIME_TEXT_SIZE, unit == FNL_MILLISECOND ? "+%d µs" : "+%d ns",
              (int) (offset % unit / (unit / 1000)));

  return text;
}

/* The time between ticks: the first of 1, 2, 5, 10, 20 ns and so on that leaves room for the
 * labels. Above 5 s the steps follow the clock (15 s, 30 s, 1 min …). */
static FnlTime
choose_step (FnlPainter *painter)
{
  static const int seconds[] = { 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600 };
  FnlTime farthest =
      fnl_viewport_get_range (&painter->scene->viewport).end - painter->session->origin;
  double scale = painter->scene->viewport.scale;
  FnlTime step = 1;

  for (guint i = 0, long_step = 0; step < FNL_TIME_LIMIT / 4; i++)
    {
      char text[FNL_TIME_TEXT_SIZE];

      if ((double) step / scale > 70
          && (double) step / scale
                 > fnl_canvas_measure_text (
                       &painter->canvas, FNL_FONT_REGULAR,
                       fnl_time_format_moment (farthest, get_base_unit (step) ?: step, text))
                       + 24)
        break;

      if (step >= 5 * FNL_SECOND)
        step = long_step < G_N_ELEMENTS (seconds) ? seconds[long_step++] * FNL_SECOND : step * 2;
      else
        step = i % 3 == 1 ? step / 2 * 5 : step * 2;
    }

  return step;
}

static void
paint_ticks (FnlPainter *painter, FnlTime step)
{
  const FnlTheme *theme = painter->theme;
  FnlRange view = fnl_viewport_get_range (&painter->scene->viewport);
  FnlTime origin = painter->session->origin;
  int scale = painter->canvas.scale;

  /* There are no ticks before time 0. The tick just left of the view gets no label, since only a
   * part of it would show. */
  for (gint64 tick = MAX ((view.start - origin) / step - 1, 0); tick <= (view.end - origin) / step;
       tick++)
    {
      FnlTime offset = tick * step;
      double x = fnl_viewport_get_x (&painter->scene->viewport, origin + offset);
      int column = fnl_viewport_get_column (&painter->viewport, origin + offset);
      FnlRect label = { painter->scene->header_width + (int) x + 4, 2, 400,
                        painter->scene->ticks_height - 4 };
      char text[FNL_TIME_TEXT_SIZE];

      fnl_painter_tint (painter, painter->backdrop, column, column + 1,
                        fnl_color_with_alpha (theme->text, 0.06));
      fnl_canvas_fill_device (&painter->canvas,
                              (FnlRect){ painter->scene->header_width * scale + column, 5 * scale,
                                         1, (painter->scene->ticks_height - 5) * scale },
                              fnl_color_with_alpha (theme->dim_text, 0.6));
      if (x < -1)
        continue;

      label.width = fnl_canvas_draw_text (&painter->canvas, label, FNL_FONT_REGULAR,
                                          theme->dim_text, format_tick (offset, step, text));
      fnl_painter_note_label (painter, label);
    }
}

/* Paints the frame @index into the painter's `colors`, and adds it to @boxes if it is wide enough
 * for a label. */
static void
color_frame (FnlPainter *painter, const FnlPagedArray *frames, guint64 index, GArray *boxes)
{
  const FnlTheme *theme = painter->theme;
  const FnlFrame *frame = fnl_paged_array_get (frames, index);
  int scale = painter->canvas.scale;
  int left = fnl_viewport_get_column (&painter->viewport, frame->start);
  int right = MAX (fnl_viewport_get_column (&painter->viewport, frame->end), left + 1);
  gboolean is_wide = right - left >= MIN_FRAME_WIDTH * scale;
  FnlColor color =
      fnl_theme_get_frame_color (theme, frame->end - frame->start, painter->scene->budget);

  fnl_painter_tint (painter, painter->colors, left, right - is_wide,
                    fnl_color_with_alpha (color, is_wide && index % 2 == 0 ? 0.28 : 0.38));
  if (right - left >= 4 * MIN_FRAME_WIDTH * scale)
    fnl_painter_tint (painter, painter->backdrop, left, left + 1,
                      fnl_color_with_alpha (theme->text, 0.2));
  if (right - MAX (left, 0) >= fnl_scene_grow (painter->scene, MIN_NUMBER_WIDTH) * scale)
    g_array_append_vals (boxes, &(FrameBox){ frame, MAX (left, 0), right }, 1);
}

static void
label_frame (FnlPainter *painter, const FrameBox *box, int top)
{
  FnlRect rect =
      fnl_painter_get_rect (painter, box->left, box->right, top, painter->scene->band_height - 1);
  g_autofree char *number = g_strdup_printf ("%" G_GINT64_FORMAT, box->frame->number);
  g_autofree char *name = g_strdup_printf (
      box->frame->is_unfinished ? _ ("Frame %s, unfinished") : _ ("Frame %s"), number);

  fnl_painter_label (painter, rect, painter->theme->text,
                     rect.width < fnl_scene_grow (painter->scene, MIN_NAME_WIDTH) ? number : name,
                     box->frame->end - box->frame->start);
}

static void
paint_frames (FnlPainter *painter, int top)
{
  g_autoptr (GArray) boxes = g_array_new (FALSE, FALSE, sizeof (FrameBox));
  const FnlPagedArray *frames = painter->scene->frames;
  FnlColumns columns;

  if (frames == NULL)
    return;

  for (int x = 0; x < painter->viewport.width; x++)
    painter->colors[x] = painter->theme->header;

  fnl_columns_init (&columns, frames, &painter->viewport, FALSE);
  if (columns.first > frames->first)
    color_frame (painter, frames, columns.first - 1, boxes);
  while (fnl_columns_next (&columns))
    color_frame (painter, frames, columns.end - 1, boxes);

  fnl_painter_fill_rows (painter, top, painter->scene->band_height - 1, painter->colors);
  FNL_ARRAY_FOREACH (const FrameBox, box, boxes)
    label_frame (painter, box, top);
}

static void
paint_markers (FnlPainter *painter, const FnlPagedArray *markers, int top, gboolean has_labels)
{
  const FnlTheme *theme = painter->theme;
  gboolean is_log = markers == &painter->session->log;
  FnlRange view = fnl_viewport_get_range (&painter->scene->viewport);
  gboolean has_lines =
      !is_log
      && fnl_paged_array_search (markers, view.end) - fnl_paged_array_search (markers, view.start)
             <= MAX_BOOKMARK_LINES;
  FnlColumns next;
  gboolean has_next;

  fnl_columns_init (&next, markers, &painter->viewport, FALSE);
  for (has_next = fnl_columns_next (&next); has_next;)
    {
      const FnlLogLine *line = is_log ? fnl_paged_array_get (markers, next.end - 1) : NULL;
      FnlBlobRef text = line != NULL ? line->text
                        : markers == &painter->session->bookmarks
                            ? fnl_paged_array_at (markers, FnlMarker, next.end - 1)->text
                            : fnl_paged_array_at (markers, FnlStatEvent, next.end - 1)->text;
      FnlColor color = line == NULL                     ? theme->accent
                       : line->level <= FNL_LOG_ERROR   ? theme->bad
                       : line->level == FNL_LOG_WARNING ? theme->warning
                                                        : theme->dim_text;
      int column = next.column;
      FnlRect box;

      has_next = fnl_columns_next (&next);
      box = fnl_painter_get_rect (painter, column, has_next ? next.column : painter->viewport.width,
                                  top, painter->scene->band_height);
      box = (FnlRect){ box.x + 6, box.y, box.width - 12, box.height };

      fnl_painter_triangle (painter, column, top + painter->scene->band_height - (is_log ? 3 : 0),
                            is_log ? 3 : -5, color);
      if (has_lines)
        fnl_painter_tint (painter, painter->backdrop, column, column + 1,
                          fnl_color_with_alpha (color, 0.45));
      if (has_labels && box.width > 20)
        fnl_canvas_draw_text (&painter->canvas, box, FNL_FONT_REGULAR, color,
                              fnl_session_get_text (painter->session, text));
    }
}

static void
paint_captions (FnlPainter *painter, FnlTime step)
{
  const FnlScene *scene = painter->scene;
  const FnlLayout *layout = &scene->layout;
  FnlRect box = { 8, 2, scene->header_width - 12, scene->ticks_height - 4 };
  FnlColor color = painter->theme->dim_text;
  char length[FNL_TIME_TEXT_SIZE];
  g_autofree char *in_view = g_strdup_printf (
      _ ("%s in view"), fnl_time_format (scene->viewport.scale * scene->viewport.width, length));
  FnlTime unit = get_base_unit (step);

  /* Labels of ticks under a millisecond apart are offsets, so their base time is written too. */
  if (unit != 0)
    {
      FnlTime base = MAX (scene->viewport.start - scene->session->origin, 0) / unit * unit;
      int width = (int) fnl_canvas_measure_text (&painter->canvas, FNL_FONT_BOLD,
                                                 fnl_time_format_moment (base, unit, length))
                  + 1;

      box.width -= width + 4;
      fnl_canvas_draw_text (&painter->canvas,
                            (FnlRect){ box.x + box.width + 4, box.y, width, box.height },
                            FNL_FONT_BOLD, color, length);
    }

  if (fnl_canvas_measure_text (&painter->canvas, FNL_FONT_REGULAR, in_view) <= box.width)
    fnl_canvas_draw_text (&painter->canvas, box, FNL_FONT_REGULAR, color, in_view);

  box = (FnlRect){ box.x, scene->ticks_height, scene->header_width - 12, scene->band_height };
  if (scene->frames != NULL)
    fnl_canvas_draw_text (&painter->canvas, box, FNL_FONT_REGULAR, color,
                          scene->frame_kind == FNL_FRAME_GAME ? _ ("Game frames")
                                                              : _ ("Rendering frames"));

  box.y = layout->markers_top;
  if (layout->ruler_height > layout->markers_top + 1)
    fnl_canvas_draw_text (&painter->canvas, box, FNL_FONT_REGULAR, color,
                          scene->shows_bookmarks ? _ ("Bookmarks")
                          : scene->shows_events  ? _ ("Events")
                                                 : _ ("Log"));
}

void
fnl_paint_ruler (FnlPainter *painter)
{
  const FnlScene *scene = painter->scene;
  const FnlSession *session = painter->session;
  const FnlLayout *layout = &scene->layout;
  const FnlTheme *theme = painter->theme;
  int first = fnl_viewport_get_column (&painter->viewport, session->extent.start);
  int last = fnl_viewport_get_column (&painter->viewport, session->extent.end);
  FnlTime step = choose_step (painter);

  /* Shade the time before the trace's start and after its end. */
  for (int x = 0; x < painter->viewport.width; x++)
    painter->backdrop[x] = x >= first && x <= last ? theme->background : theme->header;

  fnl_canvas_fill (&painter->canvas, (FnlRect){ 0, 0, scene->width, layout->ruler_height },
                   theme->header);
  fnl_canvas_fill (&painter->canvas, (FnlRect){ 0, layout->ruler_height - 1, scene->width, 1 },
                   theme->border);
  fnl_canvas_fill (&painter->canvas,
                   (FnlRect){ scene->header_width - 1, 0, 1, layout->ruler_height }, theme->border);
  paint_captions (painter, step);

  fnl_canvas_set_clip (&painter->canvas, (FnlRect){ scene->header_width, 0, scene->viewport.width,
                                                    layout->ruler_height });
  paint_ticks (painter, step);
  paint_frames (painter, scene->ticks_height);
  if (scene->shows_log)
    paint_markers (painter, &session->log, layout->markers_top,
                   !scene->shows_bookmarks && !scene->shows_events);
  if (scene->shows_events)
    paint_markers (painter, &session->frame_stats.events, layout->markers_top,
                   !scene->shows_bookmarks);
  if (scene->shows_bookmarks)
    paint_markers (painter, &session->bookmarks, layout->markers_top, TRUE);
}
