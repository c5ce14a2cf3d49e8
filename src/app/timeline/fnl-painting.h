/* Lets the timeline's painters fill a widget. */

#pragma once

#include <gtk/gtk.h>

#include "scene/fnl-scene.h"

G_BEGIN_DECLS

typedef void (*FnlScenePaintFunc) (const FnlScene *scene, cairo_t *cr, int top);

/* A picture that is kept from frame to frame. All zeros is none. */
typedef struct
{
  GskRenderNode *node;
  int width;
  int height;
  int scale;
} FnlPainting;

void fnl_painting_clear (FnlPainting *self);

/* Adds a picture that fills @widget to @snapshot. Unless @painting holds it already, @paint makes
 * it. */
void fnl_snapshot_append_painting (GtkSnapshot *snapshot,
                                   GtkWidget *widget,
                                   FnlPainting *painting,
                                   FnlScenePaintFunc paint,
                                   const FnlScene *scene);

/* For a GPU. @surface is an image, which fills @bounds and must not change any more. */
GskRenderNode *fnl_texture_node_new_for_surface (cairo_surface_t *surface,
                                                 const graphene_rect_t *bounds);

/* For the software renderer, or for a recording. */
GskRenderNode *fnl_cairo_node_new_for_surface (cairo_surface_t *surface,
                                               const graphene_rect_t *bounds);

G_END_DECLS
