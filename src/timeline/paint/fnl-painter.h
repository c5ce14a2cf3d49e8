/* What the painters of the ruler and of each kind of strip share while one picture is drawn. */

#pragma once

#include "layout/fnl-boxes.h"
#include "layout/fnl-fence-boxes.h"
#include "state/fnl-timeline-private.h"

G_BEGIN_DECLS

#define FNL_PAINTER_SPARE_COLUMNS 8

typedef struct
{
  FnlTimeline *timeline;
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
} FnlPainter;

/* Draws the ruler, and puts its lines into the backdrop. */
void fnl_paint_ruler (FnlPainter *painter);

/* Starts reading from the disk the spans that fnl_paint_track() will need. */
void fnl_prefetch_track (FnlPainter *painter, const FnlStrip *strip, int top);

/* Each fills the part of @strip that is right of its header. */
void fnl_paint_track (FnlPainter *painter, const FnlStrip *strip, int top);
void fnl_paint_graph (FnlPainter *painter, const FnlStrip *strip, int top);
void fnl_paint_steps (FnlPainter *painter, const FnlStrip *strip, int top);

/* Fills the rows from @top with @columns, right of the header. */
static inline void
fnl_painter_fill_rows (FnlPainter *painter, int top, int height, const FnlColor *columns)
{
  fnl_canvas_fill_columns (
      &painter->canvas,
      (FnlRect){ FNL_HEADER_WIDTH, top, painter->timeline->viewport.width, height }, columns);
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
  return (FnlRect){ FNL_HEADER_WIDTH + left / painter->canvas.scale, top,
                    (right - left) / painter->canvas.scale, height };
}

/* Draws @name and, if there is room, @length inside @box. */
void fnl_painter_label (FnlPainter *painter,
                        FnlRect box,
                        FnlColor color,
                        const char *name,
                        FnlTime length);

/* A triangle with its tip at the middle of @column, @size logical pixels high; upside down when
 * negative. */
void fnl_painter_triangle (FnlPainter *painter, int column, int tip, int size, FnlColor color);

G_END_DECLS
