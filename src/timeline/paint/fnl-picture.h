/* A timeline as a picture file. */

#pragma once

#include "state/fnl-timeline.h"

G_BEGIN_DECLS

#define FNL_MIN_PICTURE_WIDTH 320
#define FNL_MIN_PICTURE_HEIGHT 120
#define FNL_MAX_PICTURE_SIZE 16384

typedef void (*FnlPaintFunc) (cairo_t *cr, gpointer data);

/* Writes what @paint draws, as SVG when @path ends in ".svg" and else as PNG. */
gboolean fnl_picture_write (const char *path,
                            int width,
                            int height,
                            FnlPaintFunc paint,
                            gpointer data,
                            GError **error);

/* How much of a picture's height the frame bars take. */
int fnl_picture_get_bars_height (FnlTimeline *timeline);

/* The same for the frame bars and the timeline, at its present size. */
gboolean fnl_picture_save (FnlTimeline *timeline, const char *path, GError **error);

G_END_DECLS
