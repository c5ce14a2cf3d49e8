#include "config.h"

/* Paints the strip of a track: its line of busy and waiting time, its instants and its spans. */

#include "fnl-sample-chart.h"
#include "paint/fnl-painter.h"

#define OPEN_EDGE_WIDTH 24

typedef void (*PartFunc) (FnlPainter *painter, const FnlTrack *track, int top, int height);
typedef void (
    *RowFunc) (FnlPainter *painter, const FnlTrack *track, guint lane, guint depth, int top);

static gboolean
is_faded (const FnlPainter *painter, const FnlSpan *span)
{
  return painter->scene->matches != NULL && !painter->paints_matches
         && !fnl_matches_has_timer (painter->scene->matches, span->timer);
}

/* Fades out the right edge of a span that never ended. */
static void
fade_open_edge (FnlPainter *painter, const FnlSpanBox *box)
{
  int width = MIN (OPEN_EDGE_WIDTH * painter->canvas.scale, (box->right - box->left) / 2);

  for (int i = 0; i < width && box->right < painter->viewport.width; i++)
    {
      int x = box->right - 1 - i;

      painter->colors[x] = fnl_color_over (
          fnl_color_with_alpha (painter->colors[x], (double) i / width), painter->background[x]);
    }
}

static inline void
fill_run (FnlColor *colors, FnlColor color)
{
  for (int x = 0; x < FNL_PAINTER_SPARE_COLUMNS; x++)
    colors[x] = color;
}

/* Colours the painter's boxes into its `colors`, which must start as a copy of @under. Returns
 * whether any box may be wide enough for a label. */
static gboolean
color_boxes (FnlPainter *painter, guint n_boxes, const FnlColor *under)
{
  const FnlSpanBox *end = painter->boxes + n_boxes;
  const FnlColor *timer_colors = painter->scene->cache->timer_colors;
  gboolean has_matches = painter->scene->matches != NULL;
  gboolean is_by_length = painter->scene->switches[FNL_SWITCH_COLOR_BY_LENGTH];
  FnlColor *colors = painter->colors;
  int min_width_with_edge = 4 * painter->canvas.scale;
  int width = painter->viewport.width;
  gboolean has_wide = FALSE;

  for (const FnlSpanBox *box = painter->boxes; box < end; box++)
    {
      FnlColor color =
          is_by_length
              ? fnl_theme_get_length_color (painter->theme, fnl_span_estimate_longest (&box->span))
          : timer_colors[box->span.timer] != 0
              ? timer_colors[box->span.timer]
              : fnl_scene_get_timer_color (painter->scene, box->span.timer);
      int x = box->left;
      /* Leave the last column of a wide box unpainted, as a gap before the next box. */
      int right = box->right - ((box->right - x >= min_width_with_edge) & (box->right < width));

      if (has_matches && is_faded (painter, &box->span))
        color =
            fnl_color_over (fnl_color_with_alpha (color, FNL_FADED), painter->theme->background);

      /* Most boxes are a few columns wide, and a loop over their width would be mispredicted. So
       * this fills a fixed run of columns, and then restores those beyond the box from @under. */
      fill_run (colors + x, color);
      while (G_UNLIKELY ((x += FNL_PAINTER_SPARE_COLUMNS) < right))
        {
          fill_run (colors + x, color);
          has_wide = TRUE;
        }
      memcpy (colors + right, under + right, FNL_PAINTER_SPARE_COLUMNS * sizeof *colors);

      if (G_UNLIKELY (box->span.flags & FNL_SPAN_OPEN))
        fade_open_edge (painter, box);
    }

  return has_wide;
}

static void
label_boxes (FnlPainter *painter, guint n_boxes, int top, int height)
{
  double opacity = fnl_painter_get_label_opacity (painter);

  for (const FnlSpanBox *box = painter->boxes; box < painter->boxes + n_boxes && opacity > 0; box++)
    if (box->right - box->left >= FNL_MIN_LABEL_WIDTH * painter->canvas.scale)
      fnl_painter_label (painter,
                         fnl_painter_get_rect (painter, box->left, box->right, top, height),
                         fnl_color_with_alpha (
                             painter->theme->span_text,
                             is_faded (painter, &box->span) ? FNL_FADED_LABEL * opacity : opacity),
                         fnl_session_get_timer (painter->session, box->span.timer)->name,
                         box->span.end - box->span.start);
}

/* Redraws the labels of matching spans at full opacity. They were first drawn faded if only some
 * spans of their timer match, so the other matches are skipped. */
static void
label_matches (FnlPainter *on_top, guint n_boxes, int top, int height)
{
  guint n_kept = 0;

  for (guint i = 0; i < n_boxes; i++)
    if (!fnl_matches_has_timer (on_top->scene->matches, on_top->boxes[i].span.timer))
      on_top->boxes[n_kept++] = on_top->boxes[i];

  label_boxes (on_top, n_kept, top, height);
}

static void
paint_row (FnlPainter *painter, const FnlTrack *track, guint lane, guint depth, int top)
{
  const FnlMatches *matches = painter->scene->matches;
  const FnlRow *row = fnl_track_get_row (track, lane, depth);
  const FnlRow *matching =
      matches != NULL ? fnl_matches_get_row (matches, track->id, lane, depth) : NULL;
  int height = painter->scene->row_height - 1;
  guint n_boxes = fnl_boxes_of_row (row, &painter->viewport, painter->boxes);
  g_autofree FnlSpanBox *match_boxes = NULL;
  FnlPainter on_top = *painter;
  guint n_matches = 0;
  gboolean has_wide;

  memcpy (painter->colors, painter->background, painter->viewport.width * sizeof (FnlColor));
  has_wide = color_boxes (painter, n_boxes, painter->background);

  /* Paint the search's matches again on top. A longer neighbour may have taken a match's column, or
   * the match may have been faded because only some spans of its timer match. */
  if (matching != NULL)
    {
      g_autofree FnlColor *under =
          g_memdup2 (painter->colors,
                     (painter->viewport.width + FNL_PAINTER_SPARE_COLUMNS) * sizeof (FnlColor));

      on_top.boxes = match_boxes = g_new (FnlSpanBox, painter->viewport.width + 1);
      on_top.paints_matches = TRUE;
      n_matches = fnl_boxes_of_row (matching, &painter->viewport, match_boxes);
      color_boxes (&on_top, n_matches, under);
    }

  fnl_painter_fill_rows (painter, top, height, painter->colors);
  fnl_painter_fill_rows (painter, top + height, 1, painter->background);
  if (has_wide)
    label_boxes (painter, n_boxes, top, height);
  if (has_wide && n_matches > 0)
    label_matches (&on_top, n_matches, top, height);
}

static void
prefetch_row (FnlPainter *painter, const FnlTrack *track, guint lane, guint depth, int top)
{
  fnl_boxes_prefetch_row (fnl_track_get_row (track, lane, depth), &painter->viewport);
}

static void
for_each_row_in_view (FnlPainter *painter, const FnlStrip *strip, int top, RowFunc func)
{
  int height = painter->scene->row_height;

  for (guint lane = 0; lane < strip->lane_rows->len; lane++)
    for (guint depth = 0; depth < g_array_index (strip->lane_rows, guint, lane);
         depth++, top += height)
      if (top + height > painter->bounds.y && top < painter->bounds.y + painter->bounds.height)
        func (painter, painter->session->tracks[strip->id], lane, depth, top);
}

/* Paints a track's busy or waiting time into the painter's `colors`. For a GPU queue it also marks
 * that time in the background of the rows, if GPU overlays or edge lines are switched on. */
static void
color_line (FnlPainter *painter, const FnlTrack *track, FnlLineKind kind)
{
  const gboolean *switches = painter->scene->switches;
  gboolean is_queue = track->kind == FNL_TRACK_GPU_QUEUE;
  FnlColor color = kind == FNL_LINE_WAITING ? painter->theme->stalled
                   : is_queue               ? painter->theme->busy
                                            : FNL_COLOR_SIGNAL;
  double strength = painter->scene->matches != NULL ? FNL_FADED : 1;
  guint n_boxes = fnl_boxes_of_row (&track->lines[kind], &painter->viewport, painter->boxes);

  for (const FnlSpanBox *box = painter->boxes; box < painter->boxes + n_boxes; box++)
    {
      gboolean is_wide = is_queue && box->right - box->left >= 4 * painter->canvas.scale;

      fnl_painter_tint (painter, painter->colors, box->left, box->right - is_wide,
                        fnl_color_with_alpha (color, strength));
      if (is_queue && switches[FNL_SWITCH_GPU_OVERLAYS])
        fnl_painter_tint (painter, painter->background, box->left, box->right,
                          fnl_color_with_alpha (color, 0.1 * strength));
      if (is_queue && switches[FNL_SWITCH_GPU_LINES])
        {
          FnlColor faint = fnl_color_with_alpha (color, 0.35 * strength);

          if (box->left > 0)
            fnl_painter_tint (painter, painter->background, box->left, box->left + 1, faint);
          if (is_wide && box->right < painter->viewport.width)
            fnl_painter_tint (painter, painter->background, box->right - 1, box->right, faint);
        }
    }
}

/* Colours a thread as blocked from when it first ran to when it last did, plus any sampled wait
 * before or after. Its running and ready times are painted over this afterwards. */
static void
color_blocked_time (FnlPainter *painter, const FnlTrack *track)
{
  const FnlRow *turns = &track->lines[FNL_LINE_BUSY];
  FnlColor color = fnl_color_with_alpha (painter->theme->dim_text,
                                         painter->scene->matches != NULL ? FNL_FADED : 0.7);
  FnlSpan first = { 0 }, last = { 0 };
  FnlThreadStretch before, after;

  if (!fnl_row_get (turns, turns->first, &first) || !fnl_row_get (turns, turns->end - 1, &last))
    return;

  before = fnl_thread_find_stretch (painter->session, track->id, first.start - 1);
  if (before.state == FNL_THREAD_READY)
    before = fnl_thread_find_stretch (painter->session, track->id, before.range.start - 1);
  after = fnl_thread_find_stretch (painter->session, track->id, last.end);

  fnl_painter_tint (painter, painter->colors,
                    fnl_viewport_get_column (&painter->viewport, before.range.start),
                    fnl_viewport_get_column (&painter->viewport, after.range.end), color);
}

/* Paints a thread's states in different thicknesses, for colour-blind users: running is a full bar,
 * ready a thinner one, and blocked a hairline. */
static void
paint_states (FnlPainter *painter, const FnlTrack *track, int top, int height)
{
  gsize size = painter->viewport.width * sizeof (FnlColor);
  int middle = top + (height - 2) / 2;

  fnl_painter_fill_rows (painter, top + height - 1, 1, painter->background);

  for (FnlThreadState state = FNL_THREAD_RUNNING; state <= FNL_THREAD_BLOCKED; state++)
    {
      int reach = state == FNL_THREAD_RUNNING ? middle - top : state == FNL_THREAD_READY;

      memcpy (painter->colors, painter->background, size);
      if (state >= FNL_THREAD_BLOCKED)
        color_blocked_time (painter, track);
      if (state >= FNL_THREAD_READY)
        color_line (painter, track, FNL_LINE_WAITING);
      color_line (painter, track, FNL_LINE_BUSY);
      fnl_painter_fill_rows (painter, middle - reach, 2 * reach + 1, painter->colors);
    }
}

static void
paint_line (FnlPainter *painter, const FnlTrack *track, int top, int height)
{
  gsize size = painter->viewport.width * sizeof (FnlColor);
  g_autofree FnlColor *edge = NULL;

  if (track->kind != FNL_TRACK_GPU_QUEUE)
    {
      paint_states (painter, track, top, height);
      return;
    }

  /* Draw a queue's stalls thinner than its work, for colour-blind users. */
  memcpy (painter->colors, painter->background, size);
  color_line (painter, track, FNL_LINE_BUSY);
  edge = g_memdup2 (painter->colors, size);
  color_line (painter, track, FNL_LINE_WAITING);

  fnl_painter_fill_rows (painter, top, height - 1, edge);
  fnl_painter_fill_rows (painter, top + 1, height - 3, painter->colors);
  fnl_painter_fill_rows (painter, top + height - 1, 1, painter->background);
}

static void
paint_instants (FnlPainter *painter, const FnlTrack *track, int top, int height)
{
  FnlColor color =
      fnl_color_over (fnl_color_with_alpha (painter->theme->dim_text,
                                            painter->scene->matches != NULL ? FNL_FADED : 0.8),
                      painter->theme->background);
  FnlColumns columns;

  fnl_painter_fill_rows (painter, top, height, painter->background);
  fnl_columns_init (&columns, &track->instants, &painter->viewport, FALSE);
  while (fnl_columns_next (&columns))
    fnl_painter_triangle (painter, columns.column, top + height - 1, -4, color);
}

void
fnl_track_strip_prefetch (FnlPainter *painter, const FnlStrip *strip, int top)
{
  for_each_row_in_view (painter, strip, top + strip->part_tops[FNL_PART_ROWS], prefetch_row);
}

void
fnl_track_strip_paint (FnlPainter *painter, const FnlStrip *strip, int top)
{
  static const PartFunc painters[] = { [FNL_PART_LINE] = paint_line,
                                       [FNL_PART_FENCES] = fnl_paint_fence_row,
                                       [FNL_PART_INSTANTS] = paint_instants };
  const FnlTrack *track = painter->session->tracks[strip->id];
  const int *tops = strip->part_tops;

  fnl_painter_fill_rows (painter, top, tops[0], painter->background);
  for (FnlStripPart part = 0; part < FNL_PART_ROWS; part++)
    if (tops[part + 1] > tops[part])
      painters[part](painter, track, top + tops[part], tops[part + 1] - tops[part]);
  for_each_row_in_view (painter, strip, top + tops[FNL_PART_ROWS], paint_row);
  fnl_painter_fill_rows (painter, top + tops[FNL_N_PARTS], strip->height - tops[FNL_N_PARTS],
                         painter->background);
  if (fnl_strip_shows_samples (strip))
    fnl_sample_chart_paint (painter, strip, top);
}
