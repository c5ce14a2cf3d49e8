/* Paints the overlay's arrows and their annotations: a legend, numbers, and signs that name the
 * ends that are out of view. */

#pragma once

#include "scene/fnl-scene.h"

/* An arrow that is in view. */
typedef struct
{
  const FnlLink *link;
  FnlCurve curve;
  gboolean is_chosen;
} FnlPlacedArrow;

void fnl_paint_arrows (const FnlScene *self, FnlCanvas *canvas);

/* Draws the arrows' legend, their numbers, and labels for ends that are out of view. @arrows
 * (FnlPlacedArrow) must be sorted from faintest to boldest; the boldest get room first. */
void fnl_paint_arrow_notes (const FnlScene *self, FnlCanvas *canvas, const GArray *arrows);

static inline FnlColor
fnl_scene_get_arrow_color (const FnlScene *self, FnlArrowKind kind)
{
  return fnl_arrow_kind_get_color (kind) ?: self->theme->text;
}

/* Sets the line width and the dashes of @cr for @kind, wider by @spread on each side. */
void fnl_arrow_kind_set_pen (FnlArrowKind kind, double spread, cairo_t *cr);
