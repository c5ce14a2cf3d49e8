#include "config.h"

#include "fnl-painter.h"

#include <glib/gi18n-lib.h>

#include "fnl-basics.h"
#include "fnl-picture.h"
#include "strips/fnl-sample-chart.h"

#define LABEL_PADDING 4
#define LABEL_GAP 6
#define MIN_LENGTH_ROOM 34
#define TEXT_HEIGHT 12
#define MEMBER_INDENT 8
/* Span labels fade out as the row height, in pixels, shrinks from SOLID to GONE. */
#define LABELS_GONE_HEIGHT 7
#define LABELS_SOLID_HEIGHT 14

void
fnl_painter_note_label (FnlPainter *painter, FnlRect box)
{
  int height = MIN (fnl_scene_grow (painter->scene, TEXT_HEIGHT), box.height);

  box = (FnlRect){ box.x, box.y + (box.height - height + 1) / 2, box.width, height };
  box = fnl_rect_intersect (box, painter->bounds);
  if (box.width > 0 && box.height > 0)
    g_array_append_val (painter->scene->cache->label_bounds, box);
}

double
fnl_painter_get_label_opacity (const FnlPainter *painter)
{
  return MIN ((double) (painter->scene->nominal_row_height - LABELS_GONE_HEIGHT)
                  / (LABELS_SOLID_HEIGHT - LABELS_GONE_HEIGHT),
              1);
}

void
fnl_painter_label (FnlPainter *painter,
                   FnlRect box,
                   FnlColor color,
                   const char *name,
                   FnlTime length)
{
  FnlCanvas *canvas = &painter->canvas;
  char text[FNL_TIME_TEXT_SIZE];
  FnlRect rest;
  int used;

  box.x += LABEL_PADDING;
  box.width -= LABEL_PADDING + 2;
  used = fnl_canvas_draw_text (canvas, box, FNL_FONT_REGULAR, color,
                               fnl_scene_get_label (painter->scene, name));
  rest = (FnlRect){ box.x + used + LABEL_GAP, box.y, box.width - used - LABEL_GAP, box.height };

  /* The length is drawn whole or not at all, since a cut number would mislead. */
  if (length != FNL_TIME_NONE && rest.width >= MIN_LENGTH_ROOM
      && fnl_canvas_measure_text (canvas, FNL_FONT_REGULAR, fnl_time_format ((double) length, text))
             <= rest.width)
    used +=
        LABEL_GAP
        + fnl_canvas_draw_text (canvas, rest, FNL_FONT_REGULAR,
                                fnl_color_with_alpha (color, (color >> 24) / 255.0 * 0.66), text);

  box.width = used;
  fnl_painter_note_label (painter, box);
}

void
fnl_painter_triangle (FnlPainter *painter, int column, int tip, int size, FnlColor color)
{
  int scale = painter->canvas.scale;
  int left = painter->scene->header_width * scale;

  for (int i = 0; i < ABS (size) * scale; i++)
    {
      int from = MAX (column - i, 0);

      fnl_canvas_fill_device (
          &painter->canvas,
          (FnlRect){ left + from, tip * scale + (size > 0 ? i : -1 - i), column + i + 1 - from, 1 },
          color);
    }
}

static void
paint_disclosure (FnlPainter *painter, const FnlStrip *strip, double middle)
{
  cairo_t *cr = painter->canvas.cr;

  cairo_save (cr);
  cairo_translate (cr, 11 + (strip->heading != NULL ? MEMBER_INDENT : 0), middle);
  cairo_rotate (cr, strip->is_collapsed ? -G_PI / 2 : 0);
  cairo_move_to (cr, -3.5, -1.5);
  cairo_line_to (cr, 0, 2);
  cairo_line_to (cr, 3.5, -1.5);
  cairo_set_line_width (cr, 1.3);
  fnl_color_set_source (painter->theme->dim_text, cr);
  cairo_stroke (cr);
  cairo_restore (cr);
}

/* Returns the dim text beside the name of @strip, or NULL. That is the thread id if another thread
 * has the same name, and otherwise the strip's group, unless a heading already shows it. */
static const char *
get_subtitle (const FnlPainter *painter, const FnlStrip *strip, char text[FNL_TIME_TEXT_SIZE])
{
  guint64 id = strip->has_namesake ? painter->session->tracks[strip->track]->info.system_id : 0;

  if (id != 0)
    {
      g_snprintf (text, FNL_TIME_TEXT_SIZE, "%" G_GUINT64_FORMAT, id);
      return text;
    }

  return strip->heading == NULL && !fnl_strip_is_shared (strip) ? strip->group : NULL;
}

static void
paint_header (FnlPainter *painter, const FnlStrip *strip, int top)
{
  FnlCanvas *canvas = &painter->canvas;
  char text[FNL_TIME_TEXT_SIZE];
  const char *subtitle = get_subtitle (painter, strip, text);
  gboolean is_queue = strip->family == FNL_FAMILY_GPU;
  int height = fnl_scene_grow (painter->scene, FNL_MIN_STRIP_HEIGHT);
  int line = fnl_scene_grow (painter->scene, 15);
  int indent = FNL_NAME_INDENT + (strip->heading != NULL ? MEMBER_INDENT : 0);

  /* Keep the name in view as long as any part of the strip is. */
  int name_top = MIN (MAX (top, painter->bounds.y), top + strip->height - height);
  FnlRect box = { indent, name_top + 1, painter->scene->header_width - indent - 5, height - 2 };
  gboolean has_second_line =
      !fnl_strip_shows_samples (strip) && top + strip->height - name_top >= height + line;
  int kept = 0;
  int used;

  if (is_queue)
    fnl_canvas_fill (canvas, (FnlRect){ 0, top, 3, strip->height - 1 }, painter->theme->busy);
  if (!strip->klass->is_annotation)
    paint_disclosure (painter, strip, name_top + height / 2.0);
  if (fnl_strip_shows_samples (strip))
    fnl_sample_chart_paint_captions (painter, strip, top, name_top + height - 2);
  if (strip->kind == FNL_STRIP_GROUP)
    return;

  /* Shorten a long thread name to leave room for the thread id, since only the id tells it from
   * other threads of that name. */
  if (subtitle == text && !has_second_line)
    kept = (int) fnl_canvas_measure_text (canvas, FNL_FONT_REGULAR, text) + LABEL_GAP + 1;

  used = fnl_canvas_draw_text (canvas, (FnlRect){ box.x, box.y, box.width - kept, box.height },
                               is_queue ? FNL_FONT_BOLD : FNL_FONT_REGULAR, painter->theme->text,
                               fnl_scene_get_label (painter->scene, fnl_strip_is_shared (strip)
                                                                        ? strip->group
                                                                        : strip->name))
         + LABEL_GAP;

  if (has_second_line)
    box.y += line;
  else
    box = (FnlRect){ box.x + used, box.y, box.width - used, box.height };

  if (subtitle != NULL && (box.width > 40 || kept > 0))
    fnl_canvas_draw_text (canvas, box, FNL_FONT_REGULAR, painter->theme->dim_text,
                          fnl_scene_get_label (painter->scene, subtitle));
}

/* Marks the stretches whose data was lost: tints the background if @top is NULL, and otherwise
 * labels them at that y. */
static void
paint_gaps (FnlPainter *painter, const FnlStrip *strip, const int *top)
{
  const FnlPagedArray *gaps = &painter->session->gaps;
  FnlRange view = fnl_viewport_get_range (&painter->viewport);
  int done = 0;

  FNL_FOR_INDICES (FnlGap, gap, gaps, gaps->first, fnl_paged_array_search (gaps, view.end))
    {
      int left;
      int right;

      if (gap->end < view.start || (gap->track != FNL_ID_NONE && gap->track != strip->track))
        continue;

      left = MAX (fnl_viewport_get_column (&painter->viewport, gap->start), done);
      right = fnl_viewport_get_column (&painter->viewport, gap->end) + 1;
      done = MAX (done, right);
      if (top == NULL)
        fnl_painter_tint (painter, painter->background, left, right,
                          fnl_color_with_alpha (painter->theme->bad, 0.16));
      else if (right - left > 60 * painter->canvas.scale)
        fnl_painter_label (painter, fnl_painter_get_rect (painter, left, right, *top + 1, 19),
                           painter->theme->bad, _ ("Data lost"), gap->end - gap->start);
    }
}

static void
paint_strip (FnlPainter *painter, const FnlStrip *strip, int top)
{
  memcpy (painter->background, painter->backdrop, painter->viewport.width * sizeof (FnlColor));
  paint_gaps (painter, strip, NULL);
  strip->klass->paint (painter, strip, top);
  paint_gaps (painter, strip, &top);
  paint_header (painter, strip, top);
  fnl_canvas_fill (&painter->canvas,
                   (FnlRect){ 0, top + strip->height - 1, painter->scene->width, 1 },
                   painter->theme->border);
}

static void
paint_section (FnlPainter *painter, FnlStripSection section)
{
  const FnlScene *scene = painter->scene;
  const FnlSectionLayout *layout = &scene->layout.sections[section];
  FnlRect bounds = fnl_scene_get_section_bounds (scene, section);
  int filled = layout->content_height - layout->scroll;

  painter->bounds = bounds;
  fnl_canvas_set_clip (&painter->canvas, bounds);
  fnl_canvas_fill (&painter->canvas, (FnlRect){ 0, bounds.y, scene->header_width, bounds.height },
                   painter->theme->header);
  fnl_canvas_fill (&painter->canvas,
                   (FnlRect){ scene->header_width - 1, bounds.y, 1, bounds.height },
                   painter->theme->border);
  fnl_painter_fill_rows (painter, bounds.y + filled, bounds.height - filled, painter->backdrop);

  /* The first round only prefetches each strip's data, since a disk serves many reads at once far
   * faster than one after another. The second round paints. */
  for (int is_painting = FALSE; is_painting <= TRUE; is_painting++)
    FNL_PTR_ARRAY_FOREACH (const FnlStrip, strip, scene->strips)
      {
        int top = fnl_scene_get_strip_top (scene, strip);

        if (strip->section != section || strip->height == 0 || top >= bounds.y + bounds.height
            || top + strip->height <= bounds.y)
          continue;

        if (is_painting)
          paint_strip (painter, strip, top);
        else if (strip->klass->prefetch_paint != NULL)
          strip->klass->prefetch_paint (painter, strip, top);
      }

  if (section != FNL_SECTION_MAIN)
    fnl_canvas_fill (
        &painter->canvas,
        (FnlRect){ 0, section == FNL_SECTION_TOP ? bounds.y + bounds.height - 1 : bounds.y,
                   bounds.width, 1 },
        painter->theme->dim_text);
}

void
fnl_scene_paint (const FnlScene *self, cairo_t *cr, int top)
{
  FnlPainter painter = { self, self->session, self->theme, .viewport = self->viewport };
  g_autofree FnlColor *colors = NULL;
  g_autofree FnlSpanBox *boxes = NULL;
  g_autofree FnlFenceBox *fence_boxes = NULL;
  gsize length;

  g_return_if_fail (self->layout.is_valid);

  fnl_scene_begin_canvas (self, &painter.canvas, cr, top, self->height, FALSE);

  fnl_viewport_set_width (&painter.viewport, self->viewport.width * painter.canvas.scale);
  length = painter.viewport.width + FNL_PAINTER_SPARE_COLUMNS;
  painter.backdrop = colors = g_new0 (FnlColor, 3 * length);
  painter.background = colors + length;
  painter.colors = colors + 2 * length;
  painter.boxes = boxes = g_new (FnlSpanBox, length);
  painter.fence_boxes = fence_boxes = g_new (FnlFenceBox, length);

  g_array_set_size (self->cache->label_bounds, 0);
  painter.bounds = (FnlRect){ 0, 0, self->width, self->height };
  if (self->session == NULL)
    fnl_canvas_fill (&painter.canvas, (FnlRect){ 0, 0, self->width, self->height },
                     painter.theme->background);
  else
    {
      fnl_paint_ruler (&painter);
      for (FnlStripSection section = 0; section < FNL_N_SECTIONS; section++)
        paint_section (&painter, section);
    }
  fnl_canvas_end (&painter.canvas);
}

static void
paint_picture (cairo_t *cr, gpointer data)
{
  const FnlScene *self = data;

  if (self->frames != NULL)
    fnl_scene_paint_frame_bars (self, cr, 0);
  fnl_scene_paint (self, cr, self->bars_height);
  fnl_scene_paint_overlay (self, cr, self->bars_height);
}

gboolean
fnl_scene_save_picture (const FnlScene *self, const char *path, GError **error)
{
  g_return_val_if_fail (path != NULL, FALSE);

  return fnl_picture_write (path, self->width, self->bars_height + self->height, paint_picture,
                            (gpointer) self, error);
}
