/* Paints a scene with cairo. */

#pragma once

#include "layout/fnl-boxes.h"
#include "scene/fnl-scene.h"

#define FNL_PAINTER_SPARE_COLUMNS 8
#define FNL_MIN_LABEL_WIDTH 22
#define FNL_NAME_INDENT 22

/* The opacity of spans, and of their labels, that do not match the current search. */
#define FNL_FADED 0.12
#define FNL_FADED_LABEL 0.6

/* The state that the painters of the ruler and the strips share while one picture is drawn. */
struct _FnlPainter
{
  const FnlScene *scene;
  const FnlSession *session;
  const FnlTheme *theme;
  FnlCanvas canvas;
  FnlViewport viewport; /* the scene's viewport, but with a column for each device pixel */
  /* The area being painted: one section of the strips, or the whole scene for the ruler. */
  FnlRect bounds;

  /* Each of the arrays below has an entry for every column, and FNL_PAINTER_SPARE_COLUMNS more. */
  FnlColor *backdrop;   /* the colours under all strips: grid lines, frame edges, bookmarks */
  FnlColor *background; /* the colours under the strip that is being painted */
  FnlColor *colors;     /* the colours of the row that is being painted */
  FnlSpanBox *boxes;
  FnlFenceBox *fence_boxes;
  gboolean paints_matches; /* `boxes` holds only spans that match the search, so none is faded */
};

/* Each fnl_scene_paint…() draws from @top downwards. fnl_canvas_begin() says how to set up @cr. */

/* Paints the ruler and the strips of a laid-out scene. They do not depend on the selection. */
void fnl_scene_paint (const FnlScene *self, cairo_t *cr, int top);

/* Paints the range, the selected item and its arrows. The scene must be laid out. @cr may have any
 * transformation. */
void fnl_scene_paint_overlay (const FnlScene *self, cairo_t *cr, int top);

void fnl_scene_paint_frame_bars (const FnlScene *self, cairo_t *cr, int top);

/* Writes the frame bars, the strips and the overlay to a file; see fnl_picture_write(). */
gboolean fnl_scene_save_picture (const FnlScene *self, const char *path, GError **error);

/* The rest is internal to the painters and the strip classes. */

/* Draws the ruler, and puts its grid lines into the backdrop. */
void fnl_paint_ruler (FnlPainter *painter);

/* The methods `prefetch_paint` and `paint` of a track's strip. */
void fnl_track_strip_prefetch (FnlPainter *painter, const FnlStrip *strip, int top);
void fnl_track_strip_paint (FnlPainter *painter, const FnlStrip *strip, int top);
void fnl_paint_fence_row (FnlPainter *painter, const FnlTrack *track, int top, int height);

/* Fills @height lines of pixels from @top, right of the headers, with the colours in @columns. */
static inline void
fnl_painter_fill_rows (FnlPainter *painter, int top, int height, const FnlColor *columns)
{
  fnl_canvas_fill_columns (
      &painter->canvas,
      (FnlRect){ painter->scene->header_width, top, painter->scene->viewport.width, height },
      columns);
}

/* Blends @color over the entries of @columns from @left up to @right, clipped to the view. */
static inline void
fnl_painter_tint (const FnlPainter *painter, FnlColor *columns, int left, int right, FnlColor color)
{
  for (int x = MAX (left, 0); x < MIN (right, painter->viewport.width); x++)
    columns[x] = fnl_color_over (color, columns[x]);
}

/* Converts the device columns from @left up to @right to a rectangle in logical pixels. */
static inline FnlRect
fnl_painter_get_rect (const FnlPainter *painter, int left, int right, int top, int height)
{
  return (FnlRect){ painter->scene->header_width + left / painter->canvas.scale, top,
                    (right - left) / painter->canvas.scale, height };
}

/* Records that a line of text is centred vertically in @box, so that the overlay avoids it. */
void fnl_painter_note_label (FnlPainter *painter, FnlRect box);

/* The opacity of labels, which fade out as rows become compact. */
double fnl_painter_get_label_opacity (const FnlPainter *painter);

/* Draws @name and, if there is room, @length inside @box. @length may be FNL_TIME_NONE. */
void fnl_painter_label (FnlPainter *painter,
                        FnlRect box,
                        FnlColor color,
                        const char *name,
                        FnlTime length);

/* Draws a triangle, @size logical pixels high, with its tip in @column at the y @tip. It points up,
 * or down if @size is negative. */
void fnl_painter_triangle (FnlPainter *painter, int column, int tip, int size, FnlColor color);
