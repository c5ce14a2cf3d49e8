#include "config.h"

#include "fnl-texture.h"

static GdkTexture *
paint_texture (int width, int height, int scale, FnlPaintFunc paint, FnlTimeline *timeline)
{
  int stride = cairo_format_stride_for_width (CAIRO_FORMAT_ARGB32, width);
  gsize size = (gsize) stride * height;
  /* The painters cover every pixel, so it need not be cleared. */
  guint8 *pixels = g_malloc (size);
  g_autoptr (GBytes) bytes = g_bytes_new_take (pixels, size);
  cairo_surface_t *surface =
      cairo_image_surface_create_for_data (pixels, CAIRO_FORMAT_ARGB32, width, height, stride);
  cairo_t *cr;

  cairo_surface_set_device_scale (surface, scale, scale);
  cr = cairo_create (surface);
  paint (timeline, cr);
  cairo_destroy (cr);
  cairo_surface_destroy (surface);

  return gdk_memory_texture_new (width, height, GDK_MEMORY_DEFAULT, bytes, stride);
}

void
fnl_snapshot_append_painting (GtkSnapshot *snapshot,
                              GtkWidget *widget,
                              GdkTexture **texture,
                              FnlPaintFunc paint,
                              FnlTimeline *timeline)
{
  int scale = gtk_widget_get_scale_factor (widget);
  int width = gtk_widget_get_width (widget);
  int height = gtk_widget_get_height (widget);

  if (width <= 0 || height <= 0)
    return;

  if (*texture != NULL
      && (gdk_texture_get_width (*texture) != width * scale
          || gdk_texture_get_height (*texture) != height * scale))
    g_clear_object (texture);
  if (*texture == NULL)
    *texture = paint_texture (width * scale, height * scale, scale, paint, timeline);

  gtk_snapshot_append_texture (snapshot, *texture, &GRAPHENE_RECT_INIT (0, 0, width, height));
}
