#include "config.h"

/* Paints the frame bars, with their captions and legend. */

#include <glib/gi18n-lib.h>
#include <math.h>

#include "fnl-painter.h"
#include "fnl-text.h"

#define TOP_PADDING 5

/* Returns the rectangle around the bars of the frames that overlap @range; it may be empty. */
static FnlRect
place_range (const FnlScene *self, const FnlBarWindow *window, FnlRange range)
{
  guint64 first = fnl_paged_array_search (window->frames, range.start);
  guint64 end = fnl_paged_array_search (window->frames, range.end);
  FnlRect rect = { .height = self->bars_height - 1 };

  if (first > window->frames->first
      && fnl_paged_array_at (window->frames, FnlFrame, first - 1)->end > range.start)
    first--;

  first = MAX (first, window->first);
  end = MIN (end, window->end);
  if (first >= end)
    return (FnlRect){ self->header_width, 0, 0, rect.height };

  rect.x = self->header_width + fnl_bar_window_get_column (window, first);
  rect.width =
      MAX (fnl_bar_window_get_column (window, end) - fnl_bar_window_get_column (window, first), 2);

  return rect;
}

/* The frame bars do not share the ruler's time axis, so the bars of the frames in view get an
 * outline, and the others are dimmed. */
static void
paint_view (const FnlScene *self, FnlCanvas *canvas, const FnlBarWindow *window)
{
  FnlRect view = place_range (self, window, fnl_viewport_get_range (&self->viewport));
  FnlColor veil = fnl_color_with_alpha (self->theme->header, 0.5);
  int right = view.x + view.width;

  fnl_canvas_fill (canvas, (FnlRect){ 0, 0, view.x, view.height }, veil);
  fnl_canvas_fill (canvas, (FnlRect){ right, 0, self->width, view.height }, veil);
  if (view.width == 0)
    return;

  fnl_canvas_fill (canvas, (FnlRect){ view.x - 2, 0, 2, view.height }, self->theme->dim_text);
  fnl_canvas_fill (canvas, (FnlRect){ right, 0, 2, view.height }, self->theme->dim_text);
  fnl_canvas_fill (canvas, (FnlRect){ view.x, 0, view.width, 1 }, self->theme->dim_text);
  fnl_canvas_fill (canvas, (FnlRect){ view.x, view.height - 1, view.width, 1 },
                   self->theme->dim_text);
}

/* Returns the frame length that a bar of full height stands for. It is above the budget, to keep
 * the budget line in sight, and is capped so that one hitch does not flatten the other bars. */
static double
choose_full_length (const FnlScene *self, const GArray *worst)
{
  double budget = (double) self->budget;
  double longest = 0;

  for (guint i = 0; i < worst->len; i++)
    longest = MAX (longest, (double) g_array_index (worst, FnlBar, i).length);

  return CLAMP (longest, 1.3 * budget, MAX (3 * budget, 3 * self->bars->mean))
         / self->bars->height_factor;
}

/* Each category has its own stripe pattern, for colour-blind users. The stripes are horizontal, so
 * that they show in a bar one pixel wide. */
static void
fill_category (const FnlScene *self, FnlCanvas *canvas, FnlRect rect, const FnlCategory *category)
{
  /* In each pattern, bit n makes the nth row of pixels from the bottom pale. */
  static const guint8 patterns[] = { 0x00, 0x88, 0xAA, 0xCC, 0xF0, 0x28, 0x18, 0xEE };
  guint8 pattern = patterns[(category - &g_array_index (self->bars->legend, FnlCategory, 0))
                            % G_N_ELEMENTS (patterns)];
  FnlColor pale = fnl_color_with_alpha (self->theme->background, 0.75);

  fnl_canvas_fill (canvas, rect, category->color);
  for (int row = 0; row < rect.height; row++)
    if (pattern >> row % 8 & 1)
      fnl_canvas_fill (canvas, (FnlRect){ rect.x, rect.y + rect.height - 1 - row, rect.width, 1 },
                       pale);
}

static void
paint_bars (const FnlScene *self, FnlCanvas *canvas, const FnlBarWindow *window)
{
  const FnlTheme *theme = self->theme;
  const GArray *worst = fnl_scene_get_bars (self, window);
  int bottom = self->bars_height - 1;
  double room = bottom - TOP_PADDING;
  double full_length = choose_full_length (self, worst);
  int budget_y = bottom - (int) MIN (round ((double) self->budget / full_length * room), 1000);

  FNL_ARRAY_FOREACH (const FnlBar, bar, worst)
    {
      const FnlCategory *category = fnl_scene_get_frame_category (self, bar->frame);
      FnlColor color = category != NULL
                           ? category->color
                           : fnl_theme_get_frame_color (theme, bar->length, self->budget);
      int left = self->header_width + bar->left;
      int width = bar->right - bar->left - (window->frames_per_column <= 1.0 / 3);
      int height = (int) CLAMP (round ((double) bar->length / full_length * room), 1, room);

      if (category != NULL)
        fill_category (self, canvas, (FnlRect){ left, bottom - height, width, height }, category);
      else
        fnl_canvas_fill (canvas, (FnlRect){ left, bottom - height, width, height }, color);

      /* A bar that is too tall for the chart gets a cap above it, to show that it is cut off. */
      if ((double) bar->length > full_length)
        fnl_canvas_fill (canvas, (FnlRect){ left - 1, 1, width + 2, TOP_PADDING - 2 }, color);
    }

  for (int x = self->header_width; x < self->width; x += 8)
    fnl_canvas_fill (canvas, (FnlRect){ x, budget_y, 5, 1 },
                     fnl_color_with_alpha (theme->text, 0.55));
}

/* If the last frame is a hang, writes beside its bar how long it has lasted so far. */
static void
paint_hang (const FnlScene *self, FnlCanvas *canvas, const FnlBarWindow *window)
{
  const FnlTheme *theme = self->theme;
  const FnlFrame *last = fnl_paged_array_get (window->frames, window->end - 1);
  char length[FNL_TIME_TEXT_SIZE];
  g_autofree char *text = NULL;
  FnlRect box = { .y = 17, .height = 16 };

  if (!last->is_unfinished)
    return;

  text = g_strdup_printf (_ ("Unfinished: at least %s"),
                          fnl_time_format ((double) (last->end - last->start), length));
  box.width = (int) ceil (fnl_canvas_measure_text (canvas, FNL_FONT_BOLD, text)) + 10;
  box.x = self->header_width + fnl_bar_window_get_column (window, window->end) + 2;
  if (box.x + box.width > self->width)
    box.x =
        self->header_width + fnl_bar_window_get_column (window, window->end - 1) - box.width - 2;

  fnl_canvas_fill (canvas, box, fnl_color_with_alpha (theme->background, 0.85));
  fnl_canvas_draw_text (canvas, (FnlRect){ box.x + 4, box.y, box.width - 4, box.height },
                        FNL_FONT_BOLD, theme->text, text);
}

static void
paint_legend (const FnlScene *self, FnlCanvas *canvas)
{
  const FnlTheme *theme = self->theme;
  int height = fnl_scene_grow (self, 14);
  int right = self->width - 4;

  for (guint i = self->bars->legend != NULL ? self->bars->legend->len : 0; i-- > 0;)
    {
      const FnlCategory *category = &g_array_index (self->bars->legend, FnlCategory, i);
      int width =
          (int) MIN (fnl_canvas_measure_text (canvas, FNL_FONT_REGULAR, category->title), 150) + 22;

      right -= width;
      fnl_canvas_fill (canvas, (FnlRect){ right, 1, width, height },
                       fnl_color_with_alpha (theme->background, 0.85));
      fill_category (self, canvas, (FnlRect){ right + 4, 3, 8, height - 3 }, category);
      fnl_canvas_draw_text (canvas, (FnlRect){ right + 15, 1, width - 15, height },
                            FNL_FONT_REGULAR, theme->text, category->title);
    }
}

static void
paint_captions (const FnlScene *self, FnlCanvas *canvas, const FnlBarWindow *window)
{
  const FnlTheme *theme = self->theme;
  guint64 n_frames = fnl_paged_array_length (window->frames);
  int line = fnl_scene_grow (self, 15);
  char number[FNL_NUMBER_TEXT_SIZE];
  char time[FNL_TIME_TEXT_SIZE];
  g_autofree char *count =
      g_strdup_printf (g_dngettext (GETTEXT_PACKAGE, "%s frame", "%s frames", n_frames),
                       fnl_text_format_count (n_frames, number));
  g_autofree char *mean = g_strdup_printf (_ ("Mean %s"), fnl_time_format (self->bars->mean, time));
  g_autofree char *budget =
      g_strdup_printf (_ ("Budget %s"), fnl_time_format ((double) self->budget, time));

  fnl_canvas_draw_text (canvas, (FnlRect){ 8, 4, self->header_width - 12, line + 1 }, FNL_FONT_BOLD,
                        theme->text, count);
  fnl_canvas_draw_text (canvas, (FnlRect){ 8, 5 + line, self->header_width - 12, line },
                        FNL_FONT_REGULAR, theme->dim_text, mean);
  fnl_canvas_draw_text (canvas, (FnlRect){ 8, 5 + 2 * line, self->header_width - 12, line },
                        FNL_FONT_REGULAR, theme->dim_text, budget);
}

void
fnl_scene_paint_frame_bars (const FnlScene *self, cairo_t *cr, int top)
{
  const FnlTheme *theme = self->theme;
  FnlRect bars = { self->header_width, 0, self->viewport.width, self->bars_height - 1 };
  FnlCanvas canvas;
  FnlBarWindow window;

  fnl_scene_begin_canvas (self, &canvas, cr, top, self->bars_height, FALSE);
  fnl_canvas_fill (&canvas, (FnlRect){ 0, 0, self->width, self->bars_height }, theme->border);
  fnl_canvas_fill (&canvas, (FnlRect){ 0, 0, self->header_width - 1, bars.height }, theme->header);
  fnl_canvas_fill (&canvas, bars, theme->background);

  if (fnl_scene_get_bar_window (self, &window))
    {
      fnl_scene_get_bars (self, &window);
      paint_captions (self, &canvas, &window);
      fnl_canvas_set_clip (&canvas, bars);

      if (!fnl_range_equal (self->range, FNL_RANGE_ALL))
        fnl_canvas_fill (&canvas, place_range (self, &window, self->range),
                         fnl_color_with_alpha (theme->accent, 0.25));
      paint_bars (self, &canvas, &window);
      paint_view (self, &canvas, &window);
      paint_hang (self, &canvas, &window);
      paint_legend (self, &canvas);
    }
  fnl_canvas_end (&canvas);
}
