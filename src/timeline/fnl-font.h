/* Text for thousands of labels a frame. Pango renders each character once, into a mask; a label is
 * then only a few masks side by side. Scripts that need shaping get one mask for each whole label.
 */

#pragma once

#include <pango/pangocairo.h>

G_BEGIN_DECLS

/* Characters are rendered at this many positions between two pixels, which keeps their spacing
 * even. */
#define FNL_FONT_N_PHASES 4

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

FnlFont *fnl_font_new (const char *family, PangoWeight weight, int scale);
void fnl_font_free (FnlFont *self);

/* In device pixels. */
int fnl_font_get_height (const FnlFont *self);
int fnl_font_get_baseline (const FnlFont *self);

/* Takes the next piece off @text: one character, or all the rest if that needs shaping. The glyph
 * lasts until the next call. */
const FnlGlyph *fnl_font_take_glyph (FnlFont *self, const char **text);

/* For drawing as outlines. Valid until the next call on the font. */
PangoLayout *fnl_font_lay_out (FnlFont *self, const char *text, int length);

G_END_DECLS
