/* A glyph cache that can draw thousands of labels in each frame. Pango renders each character once,
 * into a mask; a label is then only a few masks side by side. A label in a script that needs
 * shaping is laid out and ellipsized by Pango, and gets one mask. */

#pragma once

#include <pango/pangocairo.h>

/* Each character is rendered at this many subpixel offsets, which keeps the spacing even. */
#define FNL_FONT_N_PHASES 4

#define FNL_DEFAULT_FONT_FAMILY "Cantarell,Sans"

typedef struct
{
  guint8 *coverage;
  int left; /* `left` is from the pen and `top` from the top of the line, in device pixels */
  int top;
  int width; /* a multiple of 4, for blending four pixels at a time */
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

/* Returns the glyph of the next character of @text, and advances past it. Returns NULL if it needs
 * shaping; the whole text must then go to fnl_font_shape(). The glyph is valid until the next
 * call. */
const FnlGlyph *fnl_font_take_glyph (FnlFont *self, const char **text);

/* The width of @text as Pango shapes it, in device pixels. */
double fnl_font_measure_shaped (FnlFont *self, const char *text);

/* Renders all of @text as one FnlGlyph, ellipsized to at most @width device pixels. Returns NULL if
 * not even the ellipsis fits. Only `phases[0]` is set, and the glyph is valid until the next
 * call. */
const FnlGlyph *fnl_font_shape (FnlFont *self, const char *text, int width);

/* Lays out @length bytes of @text with Pango, for vector output. It is ellipsized to @width unless
 * that is negative. The line is valid until the next call on the font. */
PangoLayoutLine *fnl_font_lay_out (FnlFont *self, const char *text, gsize length, int width);

/* Copies @text. If it has more than @max_characters, an ellipsis replaces the rest. */
char *fnl_label_dup_shortened (const char *text, guint max_characters);
