#include "config.h"

#include "fnl-picture.h"

#include <cairo-svg.h>
#include <glib/gi18n-lib.h>

#include "fnl-error.h"
#include "fnl-output.h"
#include "fnl-timeline-private.h"

/* A failure is kept by the output, which names its cause. */
static cairo_status_t
write_bytes (void *output, const unsigned char *data, unsigned int size)
{
  fnl_output_write (output, data, size);

  return CAIRO_STATUS_SUCCESS;
}

int
fnl_picture_get_bars_height (FnlTimeline *timeline)
{
  FnlFrameKind kind;

  return fnl_timeline_get_frame_kind (timeline, &kind) ? FNL_FRAME_BARS_HEIGHT : 0;
}

gboolean
fnl_picture_save (FnlTimeline *timeline, const char *path, GError **error)
{
  g_autoptr (FnlOutput) output = fnl_output_new (path, error);
  g_autofree char *lower_path = g_ascii_strdown (path, -1);
  gboolean is_svg = g_str_has_suffix (lower_path, ".svg");
  int top = fnl_picture_get_bars_height (timeline);
  cairo_surface_t *surface;
  cairo_status_t status;
  cairo_t *cr;

  if (output == NULL)
    return FALSE;

  surface = is_svg ? cairo_svg_surface_create_for_stream (write_bytes, output, timeline->width,
                                                          top + timeline->height)
                   : cairo_image_surface_create (CAIRO_FORMAT_RGB24, timeline->width,
                                                 top + timeline->height);
  if (is_svg)
    cairo_svg_surface_set_document_unit (surface, CAIRO_SVG_UNIT_PX);

  cr = cairo_create (surface);
  if (cairo_status (cr) == CAIRO_STATUS_SUCCESS)
    {
      if (top > 0)
        fnl_timeline_paint_frame_bars (timeline, cr);
      fnl_timeline_paint (timeline, cr, top);
      fnl_timeline_paint_overlay (timeline, cr, top);
    }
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
