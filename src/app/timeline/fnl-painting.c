#include "config.h"

#include "fnl-painting.h"

static cairo_surface_t *
paint_surface (int width, int height, int scale, FnlPaintingFunc paint, gconstpointer data)
{
  static const cairo_user_data_key_t pixels_key;
  int stride = cairo_format_stride_for_width (CAIRO_FORMAT_ARGB32, width * scale);
  /* The buffer is not cleared, since the painters cover every pixel. */
  guint8 *pixels = g_malloc ((gsize) stride * height * scale);
  cairo_surface_t *surface = cairo_image_surface_create_for_data (
      pixels, CAIRO_FORMAT_ARGB32, width * scale, height * scale, stride);
  cairo_t *cr;

  cairo_surface_set_user_data (surface, &pixels_key, pixels, g_free);
  cairo_surface_set_device_scale (surface, scale, scale);
  cr = cairo_create (surface);
  paint (data, cr, 0);
  cairo_destroy (cr);

  return surface;
}

GskRenderNode *
fnl_texture_node_new_for_surface (cairo_surface_t *surface, const graphene_rect_t *bounds)
{
  int height = cairo_image_surface_get_height (surface);
  int stride = cairo_image_surface_get_stride (surface);
  g_autoptr (GBytes) bytes = g_bytes_new_with_free_func (
      cairo_image_surface_get_data (surface), (gsize) stride * height,
      (GDestroyNotify) cairo_surface_destroy, cairo_surface_reference (surface));
  g_autoptr (GdkTexture) texture = gdk_memory_texture_new (
      cairo_image_surface_get_width (surface), height, GDK_MEMORY_DEFAULT, bytes, stride);

  return gsk_texture_node_new (texture, bounds);
}

GskRenderNode *
fnl_cairo_node_new_for_surface (cairo_surface_t *surface, const graphene_rect_t *bounds)
{
  GskRenderNode *node = gsk_cairo_node_new (bounds);
  cairo_t *cr = gsk_cairo_node_get_draw_context (node);

  cairo_set_source_surface (cr, surface, 0, 0);
  cairo_paint (cr);
  cairo_destroy (cr);

  return node;
}

void
fnl_painting_clear (FnlPainting *self)
{
  g_clear_pointer (&self->node, gsk_render_node_unref);
}

void
fnl_snapshot_append_painting (GtkSnapshot *snapshot,
                              GtkWidget *widget,
                              FnlPainting *painting,
                              FnlPaintingFunc paint,
                              gconstpointer data)
{
  int scale = gtk_widget_get_scale_factor (widget);
  int width = gtk_widget_get_width (widget);
  int height = gtk_widget_get_height (widget);

  if (width <= 0 || height <= 0)
    return;

  if (painting->node == NULL || painting->width != width || painting->height != height
      || painting->scale != scale)
    {
      GskRenderer *renderer = gtk_native_get_renderer (gtk_widget_get_native (widget));
      cairo_surface_t *surface = paint_surface (width, height, scale, paint, data);
      graphene_rect_t bounds = GRAPHENE_RECT_INIT (0, 0, width, height);

      /* Use a cairo node with the software renderer, which in GTK 4.8 would convert every pixel of
       * a texture in each frame. */
      fnl_painting_clear (painting);
      *painting = (FnlPainting){ GSK_IS_CAIRO_RENDERER (renderer)
                                     ? fnl_cairo_node_new_for_surface (surface, &bounds)
                                     : fnl_texture_node_new_for_surface (surface, &bounds),
                                 width, height, scale };
      cairo_surface_destroy (surface);
    }

  gtk_snapshot_append_node (snapshot, painting->node);
}
