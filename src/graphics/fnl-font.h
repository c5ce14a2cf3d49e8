/* A glyph cache that can draw thousands of labels in each frame. Pango renders each character once,
 * into a mask; a label is then only a few masks side by side. A label in a script that needs
 * shaping is laid out and ellipsized by Pango, and gets one mask. */

#pragma once

#include <pango/pangocairo.h>

/* Characters are rendered at this many positions between two pixels, which keeps their spacing
 * even. */
#define FNL_FONT_N_PHASES 4

#define FNL_DEFAULT_FONT_FAMILY "Cantarell,Sans"

typedef struct
{
  guint8 *coverage;
  int left; /* from the pen and the top of the line, in device pixels */
  int top;
  int width; /* a multiple of 4 */
  int height;
} FnlMask;

typedef struct
{
  double advance; /* in device pixels */
  FnlMask phases[FNL_FONT_N_PHASES];
} FnlGlyph;

typedef struct _FnlFont FnlFont;

/* @text_scale is 1 for a desktop whose font is 11 points at 96 dpi. @scale is the device scale. */
FnlFont *fnl_font_new (const char *family, PangoWeight weight, double text_scale, int scale);
void fnl_font_free (FnlFont *self);

/* The font's metrics, in device pixels. */
int fnl_font_get_height (const FnlFont *self);
int fnl_font_get_baseline (const FnlFont *self);

/* Takes the next character off @text. NULL if that needs shaping, which means that all of the text
 * must go to fnl_font_shape(). The glyph lasts until the next call. */
const FnlGlyph *fnl_font_take_glyph (FnlFont *self, const char **text);

/* The width of @text as Pango shapes it, in device pixels. */
double fnl_font_measure_shaped (FnlFont *self, const char *text);

/* All of @text as one glyph, ellipsized to at most @width device pixels, or NULL if not even the
 * ellipsis fits. It has only the first phase, and lasts until the next call. */
const FnlGlyph *fnl_font_shape (FnlFont *self, const char *text, int width);

/* For drawing as outlines: @length bytes of @text, ellipsized to @width unless that is negative.
 * Valid until the next call on the font. */
PangoLayoutLine *fnl_font_lay_out (FnlFont *self, const char *text, gsize length, int width);
