/* Paints a scene with cairo. */

#pragma once

#include "layout/fnl-boxes.h"
#include "scene/fnl-scene.h"

#define FNL_PAINTER_SPARE_COLUMNS 8
#define FNL_MIN_LABEL_WIDTH 22
#define FNL_NAME_INDENT 22

/* The opacity of what a search does not match. */
#define FNL_FADED 0.12
#define FNL_FADED_LABEL 0.6

/* What the ruler and the strips share while one picture is drawn. */
struct _FnlPainter
{
  const FnlScene *scene;
  const FnlSession *session;
  const FnlTheme *theme;
  FnlCanvas canvas;
  FnlViewport viewport; /* a column for each device pixel */
  FnlRect bounds;       /* of the dock that is being painted */

  /* Each has an entry for every column, and FNL_PAINTER_SPARE_COLUMNS more. */
  FnlColor *backdrop;   /* under all strips: grid, frame edges, bookmarks */
  FnlColor *background; /* under the strip that is being painted */
  FnlColor *colors;     /* of the row that is being painted */
  FnlSpanBox *boxes;
  FnlFenceBox *fence_boxes;
  gboolean paints_matches; /* `boxes` are of the spans that a search has found */
};

/* Each fnl_scene_paint…() draws from @top downwards. fnl_canvas_begin() says how to set up @cr. */

/* The ruler and the strips, which do not change with the selection. Needs the layout. */
void fnl_scene_paint (const FnlScene *self, cairo_t *cr, int top);

/* The range, the selected item and its arrows. Needs the layout. @cr may be transformed. */
void fnl_scene_paint_overlay (const FnlScene *self, cairo_t *cr, int top);

void fnl_scene_paint_frame_bars (const FnlScene *self, cairo_t *cr, int top);

/* Writes the frame bars, the strips and the overlay to a file; see fnl_picture_write(). */
gboolean fnl_scene_save_picture (const FnlScene *self, const char *path, GError **error);

/* For the painters and the strip classes */

/* Draws the ruler, and puts its grid lines into the backdrop. */
void fnl_paint_ruler (FnlPainter *painter);

/* The methods `prefetch_paint` and `paint` of a track's strip. */
void fnl_track_strip_prefetch (FnlPainter *painter, const FnlStrip *strip, int top);
void fnl_track_strip_paint (FnlPainter *painter, const FnlStrip *strip, int top);
void fnl_paint_fence_row (FnlPainter *painter, const FnlTrack *track, int top, int height);

/* Fills the rows from @top with @columns, right of the header. */
static inline void
fnl_painter_fill_rows (FnlPainter *painter, int top, int height, const FnlColor *columns)
{
  fnl_canvas_fill_columns (
      &painter->canvas,
      (FnlRect){ painter->scene->header_width, top, painter->scene->viewport.width, height },
      columns);
}

/* Puts @color over the @columns from @left up to @right, which may lie outside the view. */
static inline void
fnl_painter_tint (const FnlPainter *painter, FnlColor *columns, int left, int right, FnlColor color)
{
  for (int x = MAX (left, 0); x < MIN (right, painter->viewport.width); x++)
    columns[x] = fnl_color_over (color, columns[x]);
}

/* The logical rectangle of the columns from @left up to @right. */
static inline FnlRect
fnl_painter_get_rect (const FnlPainter *painter, int left, int right, int top, int height)
{
  return (FnlRect){ painter->scene->header_width + left / painter->canvas.scale, top,
                    (right - left) / painter->canvas.scale, height };
}

/* Tells the overlay that @box has a line of text in the middle of its height. */
void fnl_painter_note_label (FnlPainter *painter, FnlRect box);

/* The opacity of labels, which fade out as rows become compact. */
double fnl_painter_get_label_opacity (const FnlPainter *painter);

/* Draws @name and, if there is room, @length inside @box. @length may be FNL_TIME_NONE. */
void fnl_painter_label (FnlPainter *painter,
                        FnlRect box,
                        FnlColor color,
                        const char *name,
                        FnlTime length);

/* A triangle with its tip at the middle of @column, @size logical pixels high; upside down when
 * negative. */
void fnl_painter_triangle (FnlPainter *painter, int column, int tip, int size, FnlColor color);
