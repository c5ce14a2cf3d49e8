#include "config.h"

#include "fnl-picture.h"

#include <cairo-svg.h>
#include <glib/gi18n-lib.h>

#include "fnl-error.h"
#include "fnl-output.h"

/* A cairo write callback that always reports success: the FnlOutput keeps any error, and
 * fnl_output_commit() reports it. */
static cairo_status_t
write_bytes (void *output, const unsigned char *data, unsigned int size)
{
  fnl_output_write (output, data, size);

  return CAIRO_STATUS_SUCCESS;
}

gboolean
fnl_picture_write (const char *path,
                   int width,
                   int height,
                   FnlPaintFunc paint,
                   gpointer data,
                   GError **error)
{
  g_autoptr (FnlOutput) output = fnl_output_new (path, error);
  g_autofree char *lower_path = g_ascii_strdown (path, -1);
  gboolean is_svg = g_str_has_suffix (lower_path, ".svg");
  cairo_surface_t *surface;
  cairo_status_t status;
  cairo_t *cr;

  g_return_val_if_fail (width > 0 && height > 0 && paint != NULL, FALSE);

  if (output == NULL)
    return FALSE;

  surface = is_svg ? cairo_svg_surface_create_for_stream (write_bytes, output, width, height)
                   : cairo_image_surface_create (CAIRO_FORMAT_RGB24, width, height);
  if (is_svg)
    cairo_svg_surface_set_document_unit (surface, CAIRO_SVG_UNIT_PX);

  cr = cairo_create (surface);
  if (cairo_status (cr) == CAIRO_STATUS_SUCCESS)
    paint (cr, data);
  status = cairo_status (cr);
  cairo_destroy (cr);

  if (status == CAIRO_STATUS_SUCCESS && !is_svg)
    status = cairo_surface_write_to_png_stream (surface, write_bytes, output);
  cairo_surface_finish (surface);
  cairo_surface_destroy (surface);

  if (status != CAIRO_STATUS_SUCCESS)
    {
      g_set_error (error, FNL_ERROR, FNL_ERROR_LIMIT, _ ("Cannot draw the picture: %s"),
                   cairo_status_to_string (status));
      return FALSE;
    }

  return fnl_output_commit (output, error);
}
