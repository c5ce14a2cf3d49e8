/* Writes a cairo drawing to a PNG or SVG file. */

#pragma once

#include <cairo.h>
#include <glib.h>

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
