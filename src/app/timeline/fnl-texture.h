/* Lets the timeline's painters fill a texture. */

#pragma once

#include <gtk/gtk.h>

#include "fnl-timeline.h"

G_BEGIN_DECLS

typedef void (*FnlPaintFunc) (FnlTimeline *timeline, cairo_t *cr);

/* Adds a picture that fills @widget to @snapshot. Unless *@texture holds it already, @paint makes
 * it. */
void fnl_snapshot_append_painting (GtkSnapshot *snapshot,
                                   GtkWidget *widget,
                                   GdkTexture **texture,
                                   FnlPaintFunc paint,
                                   FnlTimeline *timeline);

G_END_DECLS
