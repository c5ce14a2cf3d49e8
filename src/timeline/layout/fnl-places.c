/* Finds where items and arrows are in a scene that has been laid out. */

#include "config.h"

#include <math.h>

#include "scene/fnl-scene.h"
#include "strips/fnl-sample-chart.h"

/* The end of an arrow is drawn at most this far outside the view, so that its slope still shows. */
#define OFF_SCREEN 300

/* Returns the y and the height of @part of a track, or of one row within it. For a row that is not
 * shown, it returns the nearest one that is. */
static FnlRect
get_place (const FnlScene *self, const FnlStrip *strip, FnlStripPart part, guint lane, guint depth)
{
  int top = fnl_scene_get_strip_top (self, strip);
  FnlRect rect = { .y = top + strip->part_tops[part],
                   .height = strip->part_tops[part + 1] - strip->part_tops[part] };
  guint row = 0;

  if (part == FNL_PART_CALLS && depth - strip->chart.first_depth < strip->chart.n_rows)
    return (FnlRect){ .y = rect.y + FNL_CHART_GAP
                           + (int) (depth - strip->chart.first_depth) * self->row_height,
                      .height = self->row_height };
  if (part == FNL_PART_CALLS)
    rect = (FnlRect){ .y = top + strip->part_tops[FNL_PART_INNERMOST],
                      .height = strip->part_tops[part] - strip->part_tops[FNL_PART_INNERMOST] };

  if (rect.height == 0)
    return (FnlRect){ .y = top + FNL_STRIP_PADDING,
                      .height =
                          MIN (strip->height - 2 * FNL_STRIP_PADDING, self->full_row_height) };
  if (part != FNL_PART_ROWS)
    return rect;

  for (guint i = 0; i <= lane && i < strip->lane_rows->len; i++)
    {
      guint shown = g_array_index (strip->lane_rows, guint, i);

      row += i < lane ? shown : MIN (depth, MAX (shown, 1) - 1);
    }

  return (FnlRect){ .y =
                        rect.y + MIN ((int) row * self->row_height, rect.height - self->row_height),
                    .height = self->row_height };
}

FnlStrip *
fnl_scene_place_item (const FnlScene *self, const FnlItem *item, FnlRect *row)
{
  FnlSpanRef span = fnl_item_find_span (item, self->session);
  FnlStrip *strip =
      fnl_scene_get_track_strip (self, span.track != FNL_ID_NONE ? span.track : item->track);

  if (strip == NULL || strip->height == 0 || item->kind == FNL_ITEM_BOOKMARK
      || item->kind == FNL_ITEM_LOG_LINE)
    return NULL;

  if (item->kind == FNL_ITEM_INSTANT)
    *row =
        (FnlRect){ .y = fnl_scene_get_strip_top (self, strip) + strip->part_tops[FNL_PART_INSTANTS],
                   .height = FNL_INSTANT_ROW_HEIGHT };
  else
    *row = get_place (self, strip, fnl_strip_part_of_item (item), span.lane,
                      item->kind == FNL_ITEM_CALL ? item->call.depth : span.depth);

  return strip;
}

gboolean
fnl_scene_get_item_bounds (const FnlScene *self, const FnlItem *item, FnlRect *bounds)
{
  const FnlLayout *layout = &self->layout;
  const FnlStrip *strip;
  FnlRange range;
  FnlRect row;
  int left;
  int right;

  g_return_val_if_fail (layout->is_valid, FALSE);

  if (self->session == NULL || !fnl_item_get_range (item, self->session, &range))
    return FALSE;

  if ((strip = fnl_scene_place_item (self, item, &row)) != NULL)
    row = fnl_rect_intersect ((FnlRect){ 0, row.y, self->width, row.height },
                              fnl_scene_get_section_bounds (self, strip->section));
  else if (item->kind == FNL_ITEM_BOOKMARK || item->kind == FNL_ITEM_LOG_LINE)
    row = (FnlRect){ .y = layout->markers_top, .height = self->height - layout->markers_top };
  else
    return FALSE;

  left = fnl_viewport_get_column (&self->viewport, range.start);
  right = MAX (fnl_viewport_get_column (&self->viewport, range.end), left + 1);
  *bounds =
      fnl_rect_intersect ((FnlRect){ self->header_width + left, row.y, right - left, row.height },
                          (FnlRect){ self->header_width, 0, self->viewport.width, self->height });

  return bounds->width > 0 && bounds->height > 0;
}

static gboolean
place_end (const FnlScene *self, const FnlLinkEnd *end, double *x, double *y)
{
  const FnlStrip *strip = fnl_scene_get_track_strip (self, end->track);
  FnlRect bounds;
  FnlRect row;

  if (strip == NULL || strip->height == 0)
    return FALSE;

  bounds = fnl_scene_get_section_bounds (self, strip->section);
  row = get_place (self, strip, end->part, end->lane, end->depth);
  *x = CLAMP (fnl_scene_get_x (self, end->time), self->header_width - OFF_SCREEN,
              self->width + OFF_SCREEN);

  /* Clamp an end that is scrolled out of view to the edge of its section of strips, so that the
   * arrow does not point into a neighbouring one. */
  *y = CLAMP (row.y + row.height / 2.0, bounds.y, bounds.y + bounds.height);

  return TRUE;
}

gboolean
fnl_scene_get_curve (const FnlScene *self, const FnlLink *link, FnlCurve *curve)
{
  FnlRange view = fnl_viewport_get_range (&self->viewport);
  double *x = curve->x;
  double *y = curve->y;
  double dx;
  double dy;

  if (MAX (link->from.time, link->to.time) < view.start
      || MIN (link->from.time, link->to.time) > view.end
      || !place_end (self, &link->from, &x[0], &y[0]) || !place_end (self, &link->to, &x[3], &y[3]))
    return FALSE;

  /* The curve leaves its rows steeply, so that it crosses few labels. With both ends in one row it
   * runs along that row's upper edge, between the labels of two rows. */
  dx = x[3] - x[0];
  dy = y[3] - y[0];
  if (fabs (dy) < 1)
    {
      x[1] = x[0];
      x[2] = x[3] - copysign (MIN (fabs (dx) / 8, 8), dx);
      y[1] = y[2] = y[0] - self->full_row_height * 0.8;
    }
  else
    {
      x[1] = x[0] + MAX (dx / 6, MIN (fabs (dy) / 5, 18));
      x[2] = x[3] - dx / 6;
      y[1] = y[0] + dy * 0.6;
      y[2] = y[3] - dy * 0.6;
    }

  return TRUE;
}

double
fnl_curve_evaluate (const double points[4], double t)
{
  double u = 1 - t;

  return u * u * u * points[0] + 3 * u * t * (u * points[1] + t * points[2])
         + t * t * t * points[3];
}
