#include "config.h"

/* Places the ruler, the docks and the strips, and finds where items and arrows are. */

#include <math.h>

#include "scene/fnl-scene.h"

/* Zooming in by more than this at once counts as a jump. */
#define MAX_ZOOM_STEP 4
/* The end of an arrow is drawn at most this far outside the view, so that its slope still shows. */
#define OFF_SCREEN 300

static void
lay_out_ruler (FnlScene *self)
{
  FnlLayout *layout = &self->layout;
  gboolean has_markers = self->shows_bookmarks || self->shows_events || self->shows_log;

  layout->markers_top = self->ticks_height + (self->frames != NULL ? self->band_height : 0);
  layout->ruler_height = layout->markers_top + (has_markers ? self->band_height : 0) + 1;
}

void
fnl_dock_layout_scroll (FnlDockLayout *dock, int pixels)
{
  dock->scroll = CLAMP (dock->scroll + pixels, 0, MAX (dock->content_height - dock->height, 0));
}

static void
lay_out_docks (FnlScene *self)
{
  FnlDockLayout *top = &self->layout.docks[FNL_DOCK_TOP];
  FnlDockLayout *middle = &self->layout.docks[FNL_DOCK_NONE];
  FnlDockLayout *bottom = &self->layout.docks[FNL_DOCK_BOTTOM];
  int room = MAX (self->height - self->layout.ruler_height, 0);
  int docked_room = room - MIN (middle->content_height, room / 4);

  bottom->height =
      MIN (bottom->content_height, MAX (docked_room / 2, docked_room - top->content_height));
  top->height = MIN (top->content_height, docked_room - bottom->height);
  middle->height = room - top->height - bottom->height;

  top->top = self->layout.ruler_height;
  middle->top = top->top + top->height;
  bottom->top = middle->top + middle->height;
}

/* The strip that keeps its place on the screen when others change their height. NULL while the
 * timeline is scrolled to the very top, so that it stays there. */
static const FnlStrip *
find_anchor (const FnlScene *self)
{
  const FnlDockLayout *middle = &self->layout.docks[FNL_DOCK_NONE];
  const FnlStrip *strip = fnl_scene_find_strip (self, MAX (self->layout.anchor, middle->top));

  return middle->scroll > 0 && strip != NULL && strip->dock == FNL_DOCK_NONE ? strip : NULL;
}

/* After a jump of the view, each row may have to be read from the disk. Asking for all of them at
 * once is far quicker than one by one. */
static void
prefetch_after_jump (FnlScene *self)
{
  FnlRange view = fnl_viewport_get_range (&self->viewport);
  FnlRange before = self->layout.view;

  self->layout.view = view;
  if (view.start <= before.end && view.end >= before.start
      && fnl_range_length (view) >= fnl_range_length (before) / MAX_ZOOM_STEP)
    return;

  for (guint i = 0; i < self->strips->len; i++)
    {
      const FnlStrip *strip = g_ptr_array_index (self->strips, i);

      if (strip->klass->prefetch_layout != NULL && fnl_scene_wants_strip (self, strip))
        strip->klass->prefetch_layout (strip, self);
    }
}

void
fnl_scene_lay_out (FnlScene *self)
{
  FnlLayout *layout = &self->layout;
  const FnlStrip *anchor;
  int anchor_y;

  if (layout->is_valid)
    return;

  prefetch_after_jump (self);
  anchor = find_anchor (self);
  anchor_y = anchor != NULL ? anchor->y : 0;

  for (FnlDock dock = 0; dock < FNL_N_DOCKS; dock++)
    layout->docks[dock].content_height = 0;
  for (guint i = 0; i < self->strips->len; i++)
    {
      FnlStrip *strip = g_ptr_array_index (self->strips, i);
      int *content_height = &layout->docks[strip->dock].content_height;

      strip->y = *content_height;
      strip->height = fnl_scene_wants_strip (self, strip) ? strip->klass->lay_out (strip, self) : 0;
      strip->height = MIN (strip->height, G_MAXINT / 4 - *content_height);
      *content_height += strip->height;
    }

  lay_out_ruler (self);
  lay_out_docks (self);
  if (anchor != NULL)
    layout->docks[FNL_DOCK_NONE].scroll += anchor->y - anchor_y;
  for (FnlDock dock = 0; dock < FNL_N_DOCKS; dock++)
    fnl_dock_layout_scroll (&layout->docks[dock], 0);
  layout->is_valid = TRUE;
  layout->is_fresh = FALSE;
}

int
fnl_scene_get_strip_top (const FnlScene *self, const FnlStrip *strip)
{
  const FnlDockLayout *dock = &self->layout.docks[strip->dock];

  return dock->top + strip->y - dock->scroll;
}

FnlRect
fnl_scene_get_dock_bounds (const FnlScene *self, FnlDock dock)
{
  return (FnlRect){ 0, self->layout.docks[dock].top, self->width, self->layout.docks[dock].height };
}

FnlDock
fnl_scene_find_dock (const FnlScene *self, double y)
{
  if (y >= self->layout.docks[FNL_DOCK_BOTTOM].top)
    return FNL_DOCK_BOTTOM;

  return y >= self->layout.docks[FNL_DOCK_NONE].top ? FNL_DOCK_NONE : FNL_DOCK_TOP;
}

FnlStrip *
fnl_scene_find_strip (const FnlScene *self, double y)
{
  FnlDock dock = fnl_scene_find_dock (self, y);

  for (guint i = 0; i < self->strips->len && y >= self->layout.ruler_height; i++)
    {
      FnlStrip *strip = g_ptr_array_index (self->strips, i);
      int top = fnl_scene_get_strip_top (self, strip);

      if (strip->dock == dock && y >= top && y < top + strip->height)
        return strip;
    }

  return NULL;
}

/* The y and the height of a part of a track, or of one row of its spans. A row that is not shown
 * gives the nearest one that is. */
static FnlRect
get_place (const FnlScene *self, const FnlStrip *strip, FnlStripPart part, guint lane, guint depth)
{
  int top = fnl_scene_get_strip_top (self, strip);
  FnlRect rect = { .y = top + strip->part_tops[part],
                   .height = strip->part_tops[part + 1] - strip->part_tops[part] };
  guint row = 0;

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
    *row = get_place (self, strip,
                      item->kind == FNL_ITEM_FENCE      ? FNL_PART_FENCES
                      : item->kind == FNL_ITEM_GPU_WORK ? FNL_PART_LINE
                                                        : FNL_PART_ROWS,
                      span.lane, span.depth);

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
                              fnl_scene_get_dock_bounds (self, strip->dock));
  else if (item->kind == FNL_ITEM_BOOKMARK || item->kind == FNL_ITEM_LOG_LINE)
    row = (FnlRect){ .y = layout->markers_top, .height = self->height - layout->markers_top };
  else
    return FALSE;

  left = fnl_viewport_get_column (&self->viewport, range.start);
  right = MAX (fnl_viewport_get_column (&self->viewport, range.end), left + 1);
  *bounds =
      fnl_rect_intersect ((FnlRect){ FNL_HEADER_WIDTH + left, row.y, right - left, row.height },
                          (FnlRect){ FNL_HEADER_WIDTH, 0, self->viewport.width, self->height });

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

  bounds = fnl_scene_get_dock_bounds (self, strip->dock);
  row = get_place (self, strip, end->part, end->lane, end->depth);
  *x = CLAMP (fnl_scene_get_x (self, end->time), FNL_HEADER_WIDTH - OFF_SCREEN,
              self->width + OFF_SCREEN);

  /* An end that is scrolled away stays at the edge of its dock, and does not point into the next.
   */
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

  /* The curve leaves its rows steeply, so that it does not strike out their labels. It arches when
   * both ends are in one row, and bows a little otherwise. */
  dx = x[3] - x[0];
  dy = y[3] - y[0];
  if (fabs (dy) < 1)
    {
      x[1] = x[0] + dx / 8;
      x[2] = x[3] - dx / 8;
      y[1] = y[2] = y[0] - CLAMP (fabs (dx) / 4, 14, 26);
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
