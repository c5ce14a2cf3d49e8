/* Paints a thread's chart of stack samples. Its boxes are paler than spans, on a tinted background.
 * They are paler still where the thread was preempted, and hollow where it was blocked. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "fnl-basics.h"
#include "fnl-sample-chart.h"
#include "layout/fnl-call-boxes.h"
#include "paint/fnl-painter.h"

#define STRENGTH 0.7
#define GROUND_TINT 0.06
#define MIN_HOLLOW_WIDTH 6
#define CAPTION_INDENT (FNL_NAME_INDENT + 8)
#define CAPTION_HEIGHT 15

typedef struct
{
  FnlPainter *painter;
  const FnlSamples *samples;
  GArray *runs;
  FnlCallBox *boxes;
  guint n_preemptions; /* how many boxes of preempted time are in `painter->boxes` */
  /* A row's colours between its top and bottom lines, where boxes may be hollow. */
  FnlColor *inside;
} Chart;

static gboolean
is_faded (const Chart *self, const FnlCallBox *box)
{
  const FnlMatches *matches = self->painter->scene->matches;

  return matches != NULL
         && !fnl_call_matches_has_location (
             fnl_matches_get_calls (matches),
             fnl_samples_get_stack (self->samples, box->frame)->location);
}

static void
pale (const Chart *self, int left, int right, double strength)
{
  for (int x = left; x < right; x++)
    self->inside[x] = fnl_color_over (fnl_color_with_alpha (self->painter->background[x], strength),
                                      self->inside[x]);
}

static void
color_boxes (const Chart *self, guint n_boxes)
{
  FnlPainter *painter = self->painter;
  gsize size = painter->viewport.width * sizeof (FnlColor);
  int scale = painter->canvas.scale;

  memcpy (painter->colors, painter->background, size);
  for (const FnlCallBox *box = self->boxes; box < self->boxes + n_boxes; box++)
    {
      FnlColor color = fnl_theme_get_function_color (
          painter->theme, fnl_samples_get_leaf (self->samples, box->frame));
      gboolean has_edge =
          box->right - box->left >= 4 * scale && box->right < painter->viewport.width;

      /* A wide blocked call is drawn hollow, so its outline needs a colour with more contrast. */
      if (box->is_blocked && box->right - box->left >= MIN_HOLLOW_WIDTH * scale)
        color = fnl_color_over (fnl_color_with_alpha (painter->theme->text, 0.2), color);
      fnl_painter_tint (painter, painter->colors, box->left, box->right - has_edge,
                        fnl_color_with_alpha (color, is_faded (self, box) ? FNL_FADED
                                                     : box->is_blocked    ? 1
                                                                          : STRENGTH));
    }

  memcpy (self->inside, painter->colors, size);
  for (const FnlSpanBox *box = painter->boxes; box < painter->boxes + self->n_preemptions; box++)
    if ((double) fnl_span_estimate_longest (&box->span) >= painter->viewport.scale)
      pale (self, box->left, box->right, 0.5);

  FNL_ARRAY_FOREACH (const FnlStackRun, run, self->runs)
    if (run->cover.is_blocked)
      {
        /* Wide waits are hollow, but narrow ones are only paler, since many outlines would make
         * stripes that hide labels. */
        gboolean is_wide = run->right - run->left >= MIN_HOLLOW_WIDTH * scale;
        int edge = is_wide ? scale : 0;

        pale (self, run->left + edge, run->right - 2 * edge, is_wide ? 1 : 0.5);
      }
}

static void
label_box (const Chart *self, const FnlCallBox *box, gboolean is_innermost, int top, int height)
{
  FnlPainter *painter = self->painter;
  const char *name = fnl_samples_get_leaf (self->samples, box->frame)->name;
  /* Translators: %s is a function. */
  g_autofree char *blocked =
      is_innermost && box->is_blocked
          ? g_strdup_printf (_ ("Blocked in %s"), fnl_scene_get_label (painter->scene, name))
          : NULL;
  FnlRect rect = fnl_painter_get_rect (painter, box->left, box->right, top, height);
  double opacity =
      fnl_painter_get_label_opacity (painter) * (is_faded (self, box) ? FNL_FADED_LABEL : 1);
  /* A box that reaches an edge of the view may go on beyond it, so its length is not shown. */
  gboolean is_whole = box->left > 0 && box->right < painter->viewport.width;

  if (blocked != NULL
      && fnl_canvas_measure_text (&painter->canvas, FNL_FONT_REGULAR, blocked) + 8 <= rect.width)
    name = blocked;

  fnl_painter_label (painter, rect, fnl_color_with_alpha (painter->theme->span_text, opacity), name,
                     is_whole ? fnl_range_length (box->range) : FNL_TIME_NONE);
}

static void
paint_row (const Chart *self, guint depth, int top)
{
  FnlPainter *painter = self->painter;
  int height = painter->scene->row_height - 1;
  guint n_boxes;

  if (top + height < painter->bounds.y || top >= painter->bounds.y + painter->bounds.height)
    return;

  n_boxes = fnl_boxes_of_calls (self->runs, self->samples, depth, self->boxes);
  color_boxes (self, n_boxes);
  fnl_painter_fill_rows (painter, top, 1, painter->colors);
  fnl_painter_fill_rows (painter, top + 1, height - 2, self->inside);
  fnl_painter_fill_rows (painter, top + height - 1, 1, painter->colors);
  fnl_painter_fill_rows (painter, top + height, 1, painter->background);

  for (const FnlCallBox *box = self->boxes;
       box < self->boxes + n_boxes && fnl_painter_get_label_opacity (painter) > 0; box++)
    if (box->right - box->left >= FNL_MIN_LABEL_WIDTH * painter->canvas.scale)
      label_box (self, box, depth == FNL_INNERMOST_ROW, top, height);
}

/* Draws a dotted line under the last row wherever the stacks are deeper than @n_frames. */
static void
mark_deeper_stacks (const Chart *self, guint n_frames, int top)
{
  FnlPainter *painter = self->painter;

  memcpy (painter->colors, painter->background, painter->viewport.width * sizeof (FnlColor));
  FNL_ARRAY_FOREACH (const FnlStackRun, run, self->runs)
    for (int x = run->left;
         x < run->right
         && fnl_samples_get_stack (self->samples, run->cover.stack)->depth > n_frames;
         x++)
      if (x / (2 * painter->canvas.scale) % 2 == 0)
        painter->colors[x] = painter->theme->dim_text;

  fnl_painter_fill_rows (painter, top, 2, painter->colors);
}

/* Underlines the calls that match the search, since a very short or deep call may have no box. */
static void
mark_matches (FnlPainter *painter, FnlTrackId track, int top)
{
  const FnlCallMatches *matches = fnl_matches_get_calls (painter->scene->matches);
  FnlSampledCall call;

  for (int x = 0; x < painter->viewport.width
                  && fnl_call_matches_find_from (
                      matches, track, fnl_viewport_get_time (&painter->viewport, x), &call);)
    {
      int left = MAX (fnl_viewport_get_column (&painter->viewport, call.range.start), x);
      int scale = painter->canvas.scale;

      x = MAX (fnl_viewport_get_column (&painter->viewport, call.range.end - 1), left) + 1;
      fnl_canvas_fill_device (&painter->canvas,
                              (FnlRect){ painter->scene->header_width * scale + left, top * scale,
                                         x - left, 3 * scale },
                              painter->theme->accent);
    }
}

void
fnl_sample_chart_paint (FnlPainter *painter, const FnlStrip *strip, int top)
{
  g_autoptr (GArray) runs = fnl_stack_runs_new (painter->session, strip->track, &painter->viewport);
  g_autofree FnlCallBox *boxes = g_new (FnlCallBox, runs->len + 1);
  g_autofree FnlColor *inside = g_new (FnlColor, painter->viewport.width);
  Chart chart = { painter,
                  &painter->session->samples,
                  runs,
                  boxes,
                  fnl_boxes_of_row (
                      &painter->session->tracks[strip->track]->lines[FNL_LINE_WAITING],
                      &painter->viewport, painter->boxes),
                  inside };
  int stacks_top = top + strip->part_tops[FNL_PART_CALLS];

  fnl_painter_tint (painter, painter->background, 0, painter->viewport.width,
                    fnl_color_with_alpha (painter->theme->accent, GROUND_TINT));
  paint_row (&chart, FNL_INNERMOST_ROW, top + strip->part_tops[FNL_PART_INNERMOST]);

  if (strip->chart.n_rows > 0)
    fnl_painter_fill_rows (painter, stacks_top, FNL_CHART_GAP, painter->background);
  for (guint row = strip->chart.n_rows; row-- > 0;)
    paint_row (&chart, strip->chart.first_depth + row,
               stacks_top + FNL_CHART_GAP + (int) row * painter->scene->row_height);

  if (strip->chart.n_rows > 0)
    mark_deeper_stacks (&chart, strip->chart.first_depth + strip->chart.n_rows,
                        top + strip->part_tops[FNL_N_PARTS] - 1);
  if (painter->scene->matches != NULL)
    mark_matches (painter, strip->track, stacks_top - 3);
}

/* Draws @text at the y @top, if it fits above @bottom. Returns the y for the next caption. */
static int
paint_caption (FnlPainter *painter, const char *text, int top, int bottom)
{
  int height = fnl_scene_grow (painter->scene, CAPTION_HEIGHT);

  if (top + height <= bottom)
    fnl_canvas_draw_text (
        &painter->canvas,
        (FnlRect){ CAPTION_INDENT, top, painter->scene->header_width - CAPTION_INDENT - 5, height },
        FNL_FONT_REGULAR, painter->theme->dim_text, text);

  return top + height;
}

void
fnl_sample_chart_paint_captions (FnlPainter *painter, const FnlStrip *strip, int top, int free_from)
{
  int start = top + strip->part_tops[FNL_PART_INNERMOST];
  int stacks = top + strip->part_tops[FNL_PART_CALLS] + FNL_CHART_GAP;
  int bottom = top + strip->height;
  guint n_folded = strip->chart.first_depth;
  g_autofree char *folded = g_strdup_printf (
      g_dngettext (GETTEXT_PACKAGE, "without %u outer frame", "without %u outer frames", n_folded),
      n_folded);

  if (strip->chart.n_rows == 0 || start + 1 >= free_from)
    free_from = paint_caption (painter, _ ("Sampled function"), MAX (start + 1, free_from), bottom);
  if (strip->chart.n_rows > 0)
    free_from = paint_caption (painter, _ ("Sampled stacks"), MAX (stacks + 1, free_from), bottom);
  if (strip->chart.n_rows > 0 && n_folded > 0)
    paint_caption (painter, folded, free_from, bottom);
}
