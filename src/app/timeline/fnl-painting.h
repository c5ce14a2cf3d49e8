/* Turns what a painter draws into a cached render node for a widget. It paints on an image surface,
 * where FnlCanvas is far faster than on the cairo surface that GTK provides. */

#pragma once

#include <gtk/gtk.h>

/* Paints @data, such as an FnlScene, over every pixel of @cr from the y @top down. */
typedef void (*FnlPaintingFunc) (gconstpointer data, cairo_t *cr, int top);

/* A cached render node, and the size that it was painted for. A zeroed struct is empty. */
typedef struct
{
  GskRenderNode *node;
  int width;
  int height;
  int scale;
} FnlPainting;

void fnl_painting_clear (FnlPainting *self);

/* Appends a picture that fills @widget to @snapshot. @painting caches it, so @paint is called only
 * if that is empty or has another size. */
void fnl_snapshot_append_painting (GtkSnapshot *snapshot,
                                   GtkWidget *widget,
                                   FnlPainting *painting,
                                   FnlPaintingFunc paint,
                                   gconstpointer data);

/* A node for a GPU renderer. The image @surface fills @bounds, and must not change any more. */
GskRenderNode *fnl_texture_node_new_for_surface (cairo_surface_t *surface,
                                                 const graphene_rect_t *bounds);

/* A node for the software renderer, or for a recording surface. */
GskRenderNode *fnl_cairo_node_new_for_surface (cairo_surface_t *surface,
                                               const graphene_rect_t *bounds);
