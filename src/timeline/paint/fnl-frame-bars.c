#include "config.h"

/* A bar for each frame. Where frames share a bar, it shows the worst. */

#include <glib/gi18n-lib.h>
#include <math.h>

#include "fnl-text.h"
#include "state/fnl-timeline-private.h"

#define MAX_BAR_WIDTH 14
#define TOP_PADDING 5
#define END_PADDING 8
/* While the view follows a live game, the bars show its latest frames. */
#define FOLLOWED_BAR_WIDTH 3

/* The frames that the bars span, and the columns that they take. */
typedef struct
{
  const FnlPagedArray *frames;
  guint64 first;
  guint64 end;
  double frames_per_column;

  /* Before rounding to whole frames, which would swallow the small steps of a touchpad. */
  double exact_first;
  double exact_count;
} Window;

typedef struct
{
  guint64 frame;
  FnlTime length;
  int left;
  int right;
} Bar;

void
fnl_timeline_reset_frame_bars (FnlTimeline *self)
{
  g_clear_pointer (&self->bars.worst, g_array_unref);
  g_clear_pointer (&self->bars.categories, g_byte_array_unref);
  g_clear_pointer (&self->bars.legend, g_array_unref);
  self->bars = (FnlFrameBars){ .height_factor = 1 };
}

gboolean
fnl_timeline_get_frame_kind (FnlTimeline *self, FnlFrameKind *kind)
{
  *kind = self->switches[FNL_SWITCH_RENDER_FRAMES] ? FNL_FRAME_RENDER : FNL_FRAME_GAME;
  if (self->session == NULL)
    return FALSE;

  if (fnl_paged_array_length (&self->session->frames[*kind]) == 0)
    *kind = *kind == FNL_FRAME_GAME ? FNL_FRAME_RENDER : FNL_FRAME_GAME;

  return fnl_paged_array_length (&self->session->frames[*kind]) > 0;
}

static double
get_width (FnlTimeline *self)
{
  return MAX (self->viewport.width - END_PADDING, 1);
}

static gboolean
get_window (FnlTimeline *self, Window *window)
{
  gboolean is_following = self->switches[FNL_SWITCH_FOLLOWING];
  double width = get_width (self);
  double count = self->bars.count;
  double length;
  FnlFrameKind kind;

  if (!fnl_timeline_get_frame_kind (self, &kind))
    return FALSE;

  window->frames = &self->session->frames[kind];
  length = (double) fnl_paged_array_length (window->frames);
  if (count == 0)
    count = is_following ? width / FOLLOWED_BAR_WIDTH : length;
  window->exact_count = MAX (count, width / MAX_BAR_WIDTH);
  count = ceil (window->exact_count);

  window->exact_first =
      (double) window->frames->first
      + CLAMP (is_following ? length : self->bars.first - (double) window->frames->first, 0,
               MAX (length - count, 0));
  window->first = (guint64) window->exact_first;
  window->end = MIN (window->first + (guint64) count, window->frames->end);
  window->frames_per_column = count / width;

  return TRUE;
}

static int
get_column (const Window *window, guint64 index)
{
  return (int) floor (((double) index - (double) window->first) / window->frames_per_column);
}

/* The worst frame of each column that a frame starts in. */
static const GArray *
get_bars (FnlTimeline *self, const Window *window)
{
  FnlFrameBars *bars = &self->bars;
  double total = 0;
  Bar *bar = NULL;

  if (bars->worst != NULL && bars->worst_first == window->first && bars->worst_end == window->end
      && bars->worst_density == window->frames_per_column)
    return bars->worst;

  g_clear_pointer (&bars->worst, g_array_unref);
  bars->worst = g_array_new (FALSE, FALSE, sizeof (Bar));
  for (guint64 i = window->first; i < window->end; i++)
    {
      const FnlFrame *frame = fnl_paged_array_get (window->frames, i);
      FnlTime length = frame->end - frame->start;
      int left = get_column (window, i);

      if (bar == NULL || left != bar->left)
        {
          g_array_append_vals (bars->worst, &(Bar){ .length = -1 }, 1);
          bar = &g_array_index (bars->worst, Bar, bars->worst->len - 1);
        }
      if (length > bar->length)
        *bar = (Bar){ i, length, left, MAX (get_column (window, i + 1), left + 1) };
      total += (double) length;
    }

  bars->worst_first = window->first;
  bars->worst_end = window->end;
  bars->worst_density = window->frames_per_column;
  bars->mean = total / (double) (window->end - window->first);

  return bars->worst;
}

static void
category_clear (gpointer data)
{
  g_free ((char *) ((FnlCategory *) data)->title);
}

void
fnl_timeline_set_frame_categories (FnlTimeline *self,
                                   guint64 first,
                                   const guint8 *categories,
                                   guint64 n_frames,
                                   const FnlCategory *legend,
                                   guint n_categories)
{
  FnlFrameBars *bars = &self->bars;

  g_clear_pointer (&bars->categories, g_byte_array_unref);
  g_clear_pointer (&bars->legend, g_array_unref);
  if (n_frames > 0)
    {
      bars->first_categorized = first;
      bars->categories = g_byte_array_append (g_byte_array_new (), categories, n_frames);
      bars->legend = g_array_new (FALSE, FALSE, sizeof (FnlCategory));
      g_array_set_clear_func (bars->legend, category_clear);
      for (guint i = 0; i < n_categories; i++)
        g_array_append_vals (
            bars->legend,
            &(FnlCategory){ g_utf8_make_valid (legend[i].title, -1), legend[i].color }, 1);
    }
  fnl_timeline_emit (self, FNL_CHANGE_OVERLAY);
}

const FnlCategory *
fnl_timeline_get_frame_category (FnlTimeline *self, guint64 index)
{
  const FnlFrameBars *bars = &self->bars;
  FnlFrameKind kind;

  index -= bars->first_categorized;
  if (bars->categories == NULL || !fnl_timeline_get_frame_kind (self, &kind)
      || kind != FNL_FRAME_GAME || index >= bars->categories->len
      || bars->categories->data[index] >= bars->legend->len)
    return NULL;

  return &g_array_index (bars->legend, FnlCategory, bars->categories->data[index]);
}

/* Marks the columns of the frames that meet @range. */
static void
mark_range (FnlCanvas *canvas, const Window *window, FnlRange range, FnlRect rect, FnlColor color)
{
  guint64 first = fnl_paged_array_search (window->frames, range.start);
  guint64 end = fnl_paged_array_search (window->frames, range.end);

  if (first > window->frames->first
      && fnl_paged_array_at (window->frames, FnlFrame, first - 1)->end > range.start)
    first--;
  first = MAX (first, window->first);
  end = MIN (end, window->end);
  if (first >= end)
    return;

  rect.x = FNL_HEADER_WIDTH + get_column (window, first);
  rect.width = MAX (get_column (window, end) - get_column (window, first), 2);
  fnl_canvas_fill (canvas, rect, color);
}

/* The length that a bar of full height stands for: the budget shows, and one hitch flattens
 * nothing. */
static double
choose_full_length (FnlTimeline *self, const GArray *worst)
{
  double budget = (double) self->budget;
  double longest = 0;

  for (guint i = 0; i < worst->len; i++)
    longest = MAX (longest, (double) g_array_index (worst, Bar, i).length);

  return CLAMP (longest, 1.3 * budget, MAX (3 * budget, 3 * self->bars.mean))
         / self->bars.height_factor;
}

/* Each category has stripes of its own, for those who cannot tell the colours. They lie across, so
 * that they show in a bar of one column. */
static void
fill_category (FnlTimeline *self, FnlCanvas *canvas, FnlRect rect, const FnlCategory *category)
{
  /* A bit for each row from the bottom up that is pale. */
  static const guint8 patterns[] = { 0x00, 0x88, 0xAA, 0xCC, 0xF0, 0x28, 0x18, 0xEE };
  guint8 pattern = patterns[(category - &g_array_index (self->bars.legend, FnlCategory, 0))
                            % G_N_ELEMENTS (patterns)];
  FnlColor pale = fnl_color_with_alpha (fnl_timeline_get_theme (self)->background, 0.75);

  fnl_canvas_fill (canvas, rect, category->color);
  for (int row = 0; row < rect.height; row++)
    if (pattern >> row % 8 & 1)
      fnl_canvas_fill (canvas, (FnlRect){ rect.x, rect.y + rect.height - 1 - row, rect.width, 1 },
                       pale);
}

static void
paint_bars (FnlTimeline *self, FnlCanvas *canvas, const Window *window)
{
  const FnlTheme *theme = fnl_timeline_get_theme (self);
  const GArray *worst = get_bars (self, window);
  int bottom = fnl_timeline_grow (self, FNL_FRAME_BARS_HEIGHT) - 1;
  double room = bottom - TOP_PADDING;
  double full_length = choose_full_length (self, worst);
  int budget_y = bottom - (int) MIN (round ((double) self->budget / full_length * room), 1000);

  for (guint i = 0; i < worst->len; i++)
    {
      const Bar *bar = &g_array_index (worst, Bar, i);
      const FnlCategory *category = fnl_timeline_get_frame_category (self, bar->frame);
      FnlColor color = category != NULL
                           ? category->color
                           : fnl_theme_get_frame_color (theme, bar->length, self->budget);
      int left = FNL_HEADER_WIDTH + bar->left;
      int width = bar->right - bar->left - (window->frames_per_column <= 1.0 / 3);
      int height = (int) CLAMP (round ((double) bar->length / full_length * room), 1, room);

      if (category != NULL)
        fill_category (self, canvas, (FnlRect){ left, bottom - height, width, height }, category);
      else
        fnl_canvas_fill (canvas, (FnlRect){ left, bottom - height, width, height }, color);

      /* A cap tells that the bar would go higher. */
      if ((double) bar->length > full_length)
        fnl_canvas_fill (canvas, (FnlRect){ left - 1, 1, width + 2, TOP_PADDING - 2 }, color);
    }

  for (int x = FNL_HEADER_WIDTH; x < self->width; x += 8)
    fnl_canvas_fill (canvas, (FnlRect){ x, budget_y, 5, 1 },
                     fnl_color_with_alpha (theme->text, 0.55));
}

/* Says beside its bar how long an unfinished frame has lasted, which no height can tell. */
static void
paint_hang (FnlTimeline *self, FnlCanvas *canvas, const Window *window)
{
  const FnlTheme *theme = fnl_timeline_get_theme (self);
  const FnlFrame *last = fnl_paged_array_get (window->frames, window->end - 1);
  char length[FNL_TIME_TEXT_SIZE];
  g_autofree char *text = NULL;
  FnlRect box = { .y = 17, .height = 16 };

  if (!last->is_unfinished)
    return;

  text = g_strdup_printf (_ ("Unfinished: at least %s"),
                          fnl_time_format ((double) (last->end - last->start), length));
  box.width = (int) ceil (fnl_canvas_measure_text (canvas, FNL_FONT_BOLD, text)) + 10;
  box.x = FNL_HEADER_WIDTH + get_column (window, window->end) + 2;
  if (box.x + box.width > self->width)
    box.x = FNL_HEADER_WIDTH + get_column (window, window->end - 1) - box.width - 2;

  fnl_canvas_fill (canvas, box, fnl_color_with_alpha (theme->background, 0.85));
  fnl_canvas_draw_text (canvas, (FnlRect){ box.x + 4, box.y, box.width - 4, box.height },
                        FNL_FONT_BOLD, theme->text, text);
}

static void
paint_legend (FnlTimeline *self, FnlCanvas *canvas)
{
  const FnlTheme *theme = fnl_timeline_get_theme (self);
  int height = fnl_timeline_grow (self, 14);
  int right = self->width - 4;

  for (guint i = self->bars.legend != NULL ? self->bars.legend->len : 0; i-- > 0;)
    {
      const FnlCategory *category = &g_array_index (self->bars.legend, FnlCategory, i);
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
paint_captions (FnlTimeline *self, FnlCanvas *canvas, const Window *window)
{
  const FnlTheme *theme = fnl_timeline_get_theme (self);
  guint64 n_frames = fnl_paged_array_length (window->frames);
  int line = fnl_timeline_grow (self, 15);
  char number[FNL_NUMBER_TEXT_SIZE];
  char time[FNL_TIME_TEXT_SIZE];
  g_autofree char *count =
      g_strdup_printf (g_dngettext (GETTEXT_PACKAGE, "%s frame", "%s frames", n_frames),
                       fnl_text_format_count (n_frames, number));
  g_autofree char *mean = g_strdup_printf (_ ("Mean %s"), fnl_time_format (self->bars.mean, time));
  g_autofree char *budget =
      g_strdup_printf (_ ("Budget %s"), fnl_time_format ((double) self->budget, time));

  fnl_canvas_draw_text (canvas, (FnlRect){ 8, 4, FNL_HEADER_WIDTH - 12, line + 1 }, FNL_FONT_BOLD,
                        theme->text, count);
  fnl_canvas_draw_text (canvas, (FnlRect){ 8, 5 + line, FNL_HEADER_WIDTH - 12, line },
                        FNL_FONT_REGULAR, theme->dim_text, mean);
  fnl_canvas_draw_text (canvas, (FnlRect){ 8, 5 + 2 * line, FNL_HEADER_WIDTH - 12, line },
                        FNL_FONT_REGULAR, theme->dim_text, budget);
}

void
fnl_timeline_paint_frame_bars (FnlTimeline *self, cairo_t *cr)
{
  const FnlTheme *theme = fnl_timeline_get_theme (self);
  FnlRect bars = { FNL_HEADER_WIDTH, 0, self->viewport.width,
                   fnl_timeline_grow (self, FNL_FRAME_BARS_HEIGHT) - 1 };
  FnlCanvas canvas;
  Window window;

  fnl_timeline_begin_canvas (self, &canvas, cr, 0, fnl_timeline_grow (self, FNL_FRAME_BARS_HEIGHT),
                             FALSE);
  fnl_canvas_fill (&canvas,
                   (FnlRect){ 0, 0, self->width, fnl_timeline_grow (self, FNL_FRAME_BARS_HEIGHT) },
                   theme->border);
  fnl_canvas_fill (&canvas, (FnlRect){ 0, 0, FNL_HEADER_WIDTH - 1, bars.height }, theme->header);
  fnl_canvas_fill (&canvas, bars, theme->background);

  if (get_window (self, &window))
    {
      get_bars (self, &window);
      paint_captions (self, &canvas, &window);
      fnl_canvas_set_clip (&canvas, bars);
      mark_range (&canvas, &window, fnl_timeline_get_view (self), bars,
                  fnl_color_over (fnl_color_with_alpha (theme->text, 0.08), theme->background));
      if (fnl_timeline_has_range (self))
        mark_range (&canvas, &window, self->range, bars, fnl_color_with_alpha (theme->accent, 0.3));
      paint_bars (self, &canvas, &window);
      mark_range (&canvas, &window, fnl_timeline_get_view (self), (FnlRect){ .height = 2 },
                  theme->dim_text);
      paint_hang (self, &canvas, &window);
      paint_legend (self, &canvas);
    }
  fnl_canvas_end (&canvas);
}

gboolean
fnl_timeline_find_frame_bar (FnlTimeline *self, double x, guint64 *index)
{
  int column = (int) x - FNL_HEADER_WIDTH;
  const GArray *worst;
  FnlTime longest = -1;
  Window window;
  int reach;

  if (column < 0 || !get_window (self, &window))
    return FALSE;

  /* Thin bars are hard to hit, so the worst within a pixel or two is taken. */
  worst = get_bars (self, &window);
  reach = window.frames_per_column > 1.0 / 3 ? 2 : 0;
  for (guint i = 0; i < worst->len; i++)
    {
      const Bar *bar = &g_array_index (worst, Bar, i);

      if (column >= bar->left - reach && column < bar->right + reach && bar->length > longest)
        {
          *index = bar->frame;
          longest = bar->length;
        }
    }

  return longest >= 0;
}

void
fnl_timeline_zoom_frame_bars (FnlTimeline *self, double factor, double x)
{
  double width = get_width (self);
  double column = CLAMP (x - FNL_HEADER_WIDTH, 0, width);
  double count;
  Window window;

  if (!get_window (self, &window))
    return;

  count = MAX (window.exact_count / factor, width / MAX_BAR_WIDTH);
  self->bars.first = window.exact_first + column / width * (window.exact_count - count);
  self->bars.count = count < (double) fnl_paged_array_length (window.frames) ? count : 0;
  fnl_timeline_emit (self, FNL_CHANGE_OVERLAY);
}

void
fnl_timeline_pan_frame_bars (FnlTimeline *self, double pixels)
{
  Window window;

  if (!get_window (self, &window))
    return;

  self->bars.first = window.exact_first + pixels * window.frames_per_column;
  self->bars.count =
      self->bars.count > 0 || self->switches[FNL_SWITCH_FOLLOWING] ? window.exact_count : 0;
  fnl_timeline_set_following (self, FALSE);
  fnl_timeline_emit (self, FNL_CHANGE_OVERLAY);
}

void
fnl_timeline_scale_frame_bars (FnlTimeline *self, double factor)
{
  self->bars.height_factor = CLAMP (self->bars.height_factor * factor, 1.0 / 256, 256);
  fnl_timeline_emit (self, FNL_CHANGE_OVERLAY);
}
