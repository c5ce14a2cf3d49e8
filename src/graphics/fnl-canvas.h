/* Draws rectangles and text on a cairo context. On an image surface they go straight into its
 * pixels, many times faster than a cairo_fill() for each box; elsewhere they become paths.
 * Positions are in logical pixels unless a call says otherwise. */

#pragma once

#include "fnl-font.h"
#include "fnl-theme.h"

typedef enum
{
  FNL_FONT_REGULAR,
  FNL_FONT_BOLD,
  FNL_N_FONTS,
} FnlFontStyle;

typedef struct
{
  int x;
  int y;
  int width;
  int height;
} FnlRect;

FnlRect fnl_rect_intersect (FnlRect a, FnlRect b);

typedef struct
{
  cairo_t *cr;
  int scale; /* device pixels for each logical pixel */

  /* private */
  FnlFont *const *fonts;
  guint32 *pixels;
  int stride;
  FnlRect bounds; /* `bounds` and `clip` are in device pixels */
  FnlRect clip;
} FnlCanvas;

/* Starts drawing on @area of @cr; the area's x must be 0. The @fonts must be made for @scale.
 * Unless @as_paths is set, @cr must have no transformation but a device scale of @scale. */
void fnl_canvas_begin (FnlCanvas *canvas,
                       cairo_t *cr,
                       FnlRect area,
                       FnlFont *const *fonts,
                       int scale,
                       gboolean as_paths);
void fnl_canvas_end (FnlCanvas *canvas);

/* The device scale of @cr. */
int fnl_canvas_get_scale (cairo_t *cr);

/* Replaces the clip, both for direct pixel writes and on the cairo context. */
void fnl_canvas_set_clip (FnlCanvas *canvas, FnlRect clip);

void fnl_canvas_fill (FnlCanvas *canvas, FnlRect rect, FnlColor color);
void fnl_canvas_fill_device (FnlCanvas *canvas, FnlRect rect, FnlColor color);

/* Fills @rect with vertical stripes: @columns has an opaque colour for each device column. */
void fnl_canvas_fill_columns (FnlCanvas *canvas, FnlRect rect, const FnlColor *columns);

double fnl_canvas_measure_text (FnlCanvas *canvas, FnlFontStyle style, const char *text);

/* Draws @text at the left of @box and in the middle of its height. What does not fit is cut at a
 * whole character, and ends in an ellipsis. Returns the width of the text, or of the box if it was
 * cut. */
int fnl_canvas_draw_text (FnlCanvas *canvas,
                          FnlRect box,
                          FnlFontStyle style,
                          FnlColor color,
                          const char *text);

/* How many bytes of @text fnl_canvas_draw_text() draws in @width, or -1 if the text needs shaping,
 * in which case Pango ellipsizes it. */
gssize fnl_canvas_fit_text (FnlCanvas *canvas, FnlFontStyle style, const char *text, int width);
