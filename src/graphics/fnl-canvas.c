#include "config.h"

#include "fnl-canvas.h"

#include <math.h>
#include <string.h>

#define ELLIPSIS "…"

/* Two SIMD views of four pixels: as 32-bit pixels, and as 16-bit lanes of two channels each. */
typedef guint32 Pixels __attribute__ ((vector_size (16)));
typedef guint16 Channels __attribute__ ((vector_size (16)));

FnlRect
fnl_rect_intersect (FnlRect a, FnlRect b)
{
  int x = MAX (a.x, b.x);
  int y = MAX (a.y, b.y);

  return (FnlRect){ x, y, MAX (MIN (a.x + a.width, b.x + b.width) - x, 0),
                    MAX (MIN (a.y + a.height, b.y + b.height) - y, 0) };
}

static FnlRect
to_device (const FnlCanvas *canvas, FnlRect rect)
{
  return (FnlRect){ rect.x * canvas->scale, rect.y * canvas->scale, rect.width * canvas->scale,
                    rect.height * canvas->scale };
}

static void
add_device_rectangle (const FnlCanvas *canvas, FnlRect rect)
{
  double scale = canvas->scale;

  cairo_rectangle (canvas->cr, rect.x / scale, rect.y / scale, rect.width / scale,
                   rect.height / scale);
}

int
fnl_canvas_get_scale (cairo_t *cr)
{
  double x_scale;
  double y_scale;

  cairo_surface_get_device_scale (cairo_get_target (cr), &x_scale, &y_scale);

  return MAX ((int) x_scale, 1);
}

void
fnl_canvas_begin (FnlCanvas *canvas,
                  cairo_t *cr,
                  FnlRect area,
                  FnlFont *const *fonts,
                  int scale,
                  gboolean as_paths)
{
  cairo_surface_t *surface = cairo_get_target (cr);

  *canvas = (FnlCanvas){ .cr = cr, .scale = scale, .fonts = fonts };
  canvas->bounds = to_device (canvas, (FnlRect){ 0, 0, area.width, area.height });

  if (!as_paths && cairo_surface_get_type (surface) == CAIRO_SURFACE_TYPE_IMAGE)
    {
      int device_top = area.y * scale;

      cairo_surface_flush (surface);
      canvas->stride = cairo_image_surface_get_stride (surface) / (int) sizeof (guint32);
      canvas->pixels = (guint32 *) (gpointer) cairo_image_surface_get_data (surface)
                       + (gsize) device_top * canvas->stride;
      canvas->bounds = fnl_rect_intersect (
          canvas->bounds, (FnlRect){ 0, 0, cairo_image_surface_get_width (surface),
                                     cairo_image_surface_get_height (surface) - device_top });
    }

  cairo_save (cr);
  cairo_translate (cr, 0, area.y);
  cairo_save (cr);
  fnl_canvas_set_clip (canvas, (FnlRect){ 0, 0, area.width, area.height });
}

void
fnl_canvas_end (FnlCanvas *canvas)
{
  cairo_restore (canvas->cr);
  cairo_restore (canvas->cr);
  if (canvas->pixels != NULL)
    cairo_surface_mark_dirty (cairo_get_target (canvas->cr));
}

void
fnl_canvas_set_clip (FnlCanvas *canvas, FnlRect clip)
{
  canvas->clip = fnl_rect_intersect (canvas->bounds, to_device (canvas, clip));
  cairo_restore (canvas->cr);
  cairo_save (canvas->cr);
  add_device_rectangle (canvas, canvas->clip);
  cairo_clip (canvas->cr);
}

static inline guint32 *
pixel_at (const FnlCanvas *canvas, int x, int y)
{
  return canvas->pixels + (gsize) y * canvas->stride + x;
}

void
fnl_canvas_fill_device (FnlCanvas *canvas, FnlRect rect, FnlColor color)
{
  rect = fnl_rect_intersect (rect, canvas->clip);
  if (rect.width == 0 || rect.height == 0)
    return;

  if (canvas->pixels == NULL)
    {
      fnl_color_set_source (color, canvas->cr);
      add_device_rectangle (canvas, rect);
      cairo_fill (canvas->cr);
      return;
    }

  if (rect.width == 1 && color >> 24 == 0xFF)
    {
      guint32 *pixel = pixel_at (canvas, rect.x, rect.y);

      for (int y = 0, stride = canvas->stride; y < rect.height; y++)
        pixel[(gsize) y * stride] = color;
      return;
    }

  for (int y = rect.y; y < rect.y + rect.height; y++)
    {
      guint32 *row = pixel_at (canvas, rect.x, y);

      if (color >> 24 != 0xFF)
        for (int x = 0; x < rect.width; x++)
          row[x] = fnl_color_over (color, row[x]);
      else if (y == rect.y || rect.width < 16)
        for (int x = 0; x < rect.width; x++)
          row[x] = color;
      else
        memcpy (row, row - canvas->stride, rect.width * sizeof *row);
    }
}

void
fnl_canvas_fill (FnlCanvas *canvas, FnlRect rect, FnlColor color)
{
  fnl_canvas_fill_device (canvas, to_device (canvas, rect), color);
}

void
fnl_canvas_fill_columns (FnlCanvas *canvas, FnlRect rect, const FnlColor *columns)
{
  FnlRect area = fnl_rect_intersect (to_device (canvas, rect), canvas->clip);

  if (area.width == 0)
    return;

  columns += area.x - rect.x * canvas->scale;
  if (canvas->pixels != NULL)
    {
      for (int y = area.y; y < area.y + area.height; y++)
        memcpy (pixel_at (canvas, area.x, y), columns, area.width * sizeof *columns);
      return;
    }

  for (int x = 0, end; x < area.width; x = end)
    {
      for (end = x + 1; end < area.width && columns[end] == columns[x];)
        end++;
      fnl_canvas_fill_device (canvas, (FnlRect){ area.x + x, area.y, end - x, area.height },
                              columns[x]);
    }
}

static inline void
blend_four (guint32 *target, const guint8 *coverage, FnlColor color, guint16 opacity)
{
  Pixels covered = { coverage[0], coverage[1], coverage[2], coverage[3] };
  Channels alpha = (Channels) (covered | covered << 16) * opacity >> 8;
  Pixels source = { color, color, color, color };
  Pixels below;
  Channels red_blue;
  Channels green;

  memcpy (&below, target, sizeof below);
  alpha += alpha >> 7;
  red_blue = ((Channels) source & 0xFF) * alpha + ((Channels) below & 0xFF) * (256 - alpha);
  green = ((Channels) source >> 8) * alpha + ((Channels) below >> 8) * (256 - alpha);
  below = (Pixels) (red_blue >> 8 | (green & 0xFF00)) | 0xFF000000;
  memcpy (target, &below, sizeof below);
}

static void
blend_glyph (FnlCanvas *canvas,
             const FnlGlyph *glyph,
             double pen,
             int top,
             FnlRect clip,
             FnlColor color)
{
  int position = (int) floor (pen * FNL_FONT_N_PHASES);
  const FnlMask *mask = &glyph->phases[position & (FNL_FONT_N_PHASES - 1)];
  FnlRect placed = { (int) floor (pen) + mask->left, top + mask->top, mask->width, mask->height };
  FnlRect area = fnl_rect_intersect (placed, clip);
  guint16 opacity = (color >> 24) + 1;

  for (int y = area.y; y < area.y + area.height; y++)
    {
      const guint8 *coverage = mask->coverage + (y - placed.y) * mask->width + area.x - placed.x;
      guint32 *row = pixel_at (canvas, area.x, y);
      int x = 0;

      for (; x + 4 <= area.width; x += 4)
        blend_four (row + x, coverage + x, color, opacity);
      for (; x < area.width; x++)
        row[x] = fnl_color_over ((FnlColor) (coverage[x] * opacity >> 8) << 24 | (color & 0xFFFFFF),
                                 row[x]);
    }
}

static double
measure (FnlFont *font, const char *text)
{
  double width = 0;

  for (const char *next = text; *next != '\0';)
    {
      const FnlGlyph *glyph = fnl_font_take_glyph (font, &next);

      if (glyph == NULL)
        return fnl_font_measure_shaped (font, text);
      width += glyph->advance;
    }

  return width;
}

double
fnl_canvas_measure_text (FnlCanvas *canvas, FnlFontStyle style, const char *text)
{
  return measure (canvas->fonts[style], text) / canvas->scale;
}

gssize
fnl_canvas_fit_text (FnlCanvas *canvas, FnlFontStyle style, const char *text, int width)
{
  FnlFont *font = canvas->fonts[style];
  double room = width * canvas->scale;
  double reserve = measure (font, ELLIPSIS);
  const char *next = text;
  const char *cut = text;

  while (*next != '\0')
    {
      const FnlGlyph *glyph = fnl_font_take_glyph (font, &next);

      if (glyph == NULL)
        return -1;

      room -= glyph->advance;
      if (room < 0)
        return cut - text;
      if (room >= reserve)
        cut = next;
    }

  return next - text;
}

static int
get_line_top (const FnlFont *font, FnlRect box)
{
  return box.y + (box.height - fnl_font_get_height (font)) / 2;
}

static FnlRect
get_text_clip (const FnlCanvas *canvas, FnlRect box)
{
  return fnl_rect_intersect (canvas->clip,
                             (FnlRect){ canvas->clip.x, box.y, canvas->clip.width, box.height });
}

static void
show_line (FnlCanvas *canvas, PangoLayoutLine *line, double x, int baseline, FnlColor color)
{
  cairo_save (canvas->cr);
  cairo_scale (canvas->cr, 1.0 / canvas->scale, 1.0 / canvas->scale);
  fnl_color_set_source (color, canvas->cr);
  cairo_move_to (canvas->cr, x, baseline);
  pango_cairo_show_layout_line (canvas->cr, line);
  cairo_new_path (canvas->cr);
  cairo_restore (canvas->cr);
}

/* Draws text that Pango has to shape. @box and the returned width are in device pixels. */
static double
draw_shaped (FnlCanvas *canvas, FnlFont *font, FnlRect box, FnlColor color, const char *text)
{
  double width = MIN (fnl_font_measure_shaped (font, text), box.width);
  const FnlGlyph *glyph = fnl_font_shape (font, text, box.width);
  int top = get_line_top (font, box);

  if (glyph != NULL && canvas->pixels != NULL)
    blend_glyph (canvas, glyph, box.x, top, get_text_clip (canvas, box), color);
  else if (glyph != NULL)
    show_line (canvas, fnl_font_lay_out (font, text, strlen (text), (int) ceil (width)), box.x,
               top + fnl_font_get_baseline (font), color);

  return width;
}

/* Draws @text up to @end with the pen at @x, in device pixels, and returns where the pen stops. */
static double
draw_run (FnlCanvas *canvas,
          FnlFont *font,
          double x,
          FnlRect box,
          FnlColor color,
          const char *text,
          const char *end)
{
  int top = get_line_top (font, box);
  FnlRect clip = get_text_clip (canvas, box);

  if (canvas->pixels == NULL)
    show_line (canvas, fnl_font_lay_out (font, text, end - text, -1), x,
               top + fnl_font_get_baseline (font), color);

  while (text < end)
    {
      const FnlGlyph *glyph = fnl_font_take_glyph (font, &text);

      if (canvas->pixels != NULL)
        blend_glyph (canvas, glyph, x, top, clip, color);
      x += glyph->advance;
    }

  return x;
}

int
fnl_canvas_draw_text (FnlCanvas *canvas,
                      FnlRect box,
                      FnlFontStyle style,
                      FnlColor color,
                      const char *text)
{
  gssize length = fnl_canvas_fit_text (canvas, style, text, box.width);
  const char *end = text + MAX (length, 0);
  FnlRect area = to_device (canvas, box);
  double pen;

  if (length < 0)
    return (int) ceil (draw_shaped (canvas, canvas->fonts[style], area, color, text)
                       / canvas->scale);

  if (end == text)
    return *text != '\0' ? box.width : 0;

  pen = draw_run (canvas, canvas->fonts[style], area.x, area, color, text, end);
  if (*end == '\0')
    return (int) ceil (pen / canvas->scale) - box.x;

  draw_run (canvas, canvas->fonts[style], pen, area, color, ELLIPSIS, &ELLIPSIS[strlen (ELLIPSIS)]);

  return box.width;
}
