#include "config.h"

/* Zooming, panning and scrolling, and the history of views to go back to. */

#include <math.h>

#include "fnl-timeline-private.h"

#define MAX_HISTORY 100
/* At the closest zoom, a nanosecond is this many pixels wide. */
#define MAX_PIXELS_PER_NANOSECOND 128
#define FIT_MARGIN 0.04
/* How much time a view shows when it starts to follow a live game. */
#define FOLLOWED_LENGTH (100 * FNL_MILLISECOND)

static FnlRange
get_extent (FnlTimeline *self)
{
  return self->scene.session != NULL ? self->scene.session->extent : (FnlRange){ 0, FNL_SECOND };
}

static double
limit_scale (FnlTimeline *self, double scale)
{
  double longest =
      MIN (MAX (4 * (double) fnl_range_length (get_extent (self)), (double) FNL_SECOND), 0x1p62);

  return CLAMP (scale, 1.0 / MAX_PIXELS_PER_NANOSECOND, longest / self->scene.viewport.width);
}

/* Pans back if the view has gone too far past either end of the trace. */
static void
limit_position (FnlTimeline *self)
{
  FnlViewport *viewport = &self->scene.viewport;
  FnlRange extent = get_extent (self);
  double start = fnl_viewport_get_x (viewport, extent.start);
  double end = fnl_viewport_get_x (viewport, extent.end);

  if (start > viewport->width * 0.9)
    fnl_viewport_pan (viewport, start - viewport->width * 0.9);
  else if (end < viewport->width * 0.1)
    fnl_viewport_pan (viewport, end - viewport->width * 0.1);
}

static void
show_range (FnlTimeline *self, FnlRange range, double margin)
{
  FnlViewport *viewport = &self->scene.viewport;

  fnl_viewport_set_range (viewport, range);
  fnl_viewport_set_scale (viewport, limit_scale (self, viewport->scale * (1 + 2 * margin)),
                          viewport->width / 2.0);
  self->scene.layout.is_fresh = TRUE;
}

/* Finishes a move by the user, which ends fitting the whole trace and following a live game. */
static void
moved (FnlTimeline *self)
{
  self->shows_all = FALSE;
  limit_position (self);
  fnl_timeline_set_following (self, FALSE);
  fnl_timeline_emit (self, FNL_CHANGE_VIEW);
}

void
fnl_timeline_reset_view (FnlTimeline *self)
{
  g_array_set_size (self->history, 0);
  self->history_position = 0;
  self->shows_all = TRUE;
  self->scene.layout = (FnlLayout){ .is_fresh = TRUE };
  fnl_timeline_update_view (self);
}

void
fnl_timeline_update_view (FnlTimeline *self)
{
  FnlViewport *viewport = &self->scene.viewport;
  FnlRange extent = get_extent (self);

  if (!self->scene.switches[FNL_SWITCH_FOLLOWING])
    {
      if (self->shows_all)
        show_range (self, extent, 0.005);
      return;
    }

  if (self->shows_all)
    viewport->scale = (double) FOLLOWED_LENGTH / viewport->width;
  self->shows_all = FALSE;
  viewport->start = extent.end;
  viewport->fraction = 0;
  fnl_viewport_pan (viewport, -viewport->width);
}

void
fnl_timeline_set_size (FnlTimeline *self, int width, int height)
{
  if (width == self->scene.width && height == self->scene.height)
    return;

  self->scene.width = width;
  self->scene.height = height;
  fnl_viewport_set_width (&self->scene.viewport, width - FNL_HEADER_WIDTH);
  self->scene.layout.is_valid = FALSE;
}

FnlRange
fnl_timeline_get_view (FnlTimeline *self)
{
  return fnl_viewport_get_range (&self->scene.viewport);
}

void
fnl_timeline_set_view (FnlTimeline *self, FnlRange range)
{
  show_range (self, range, 0);
  moved (self);
}

void
fnl_timeline_fit (FnlTimeline *self, FnlRange range)
{
  fnl_timeline_remember_view (self);
  show_range (self, range, FIT_MARGIN);
  moved (self);
}

void
fnl_timeline_fit_all (FnlTimeline *self)
{
  fnl_timeline_remember_view (self);
  fnl_timeline_set_following (self, FALSE);
  self->shows_all = TRUE;
  fnl_timeline_update_view (self);
  fnl_timeline_emit (self, FNL_CHANGE_VIEW);
}

static gboolean
is_fitted (FnlTimeline *self, FnlRange range)
{
  double margin = self->scene.viewport.width * FIT_MARGIN / (1 + 2 * FIT_MARGIN);

  return fabs (fnl_viewport_get_x (&self->scene.viewport, range.start) - margin) < 1
         && fabs (fnl_viewport_get_x (&self->scene.viewport, range.end) + margin
                  - self->scene.viewport.width)
                < 1;
}

static void
centre_on (FnlTimeline *self, FnlTime time)
{
  self->scene.viewport.start = time;
  self->scene.viewport.fraction = 0;
  fnl_viewport_pan (&self->scene.viewport, -self->scene.viewport.width / 2.0);
  moved (self);
}

void
fnl_timeline_fit_selection (FnlTimeline *self)
{
  FnlRange item;
  gboolean has_item = self->scene.session != NULL
                      && fnl_item_get_range (&self->scene.item, self->scene.session, &item);

  if (fnl_selection_has_range (self->selection) && (!has_item || is_fitted (self, item)))
    fnl_timeline_fit (self, self->scene.range);
  else if (has_item && item.start < item.end)
    fnl_timeline_fit (self, item);
  else if (has_item)
    centre_on (self, item.start);
}

void
fnl_timeline_reveal_range (FnlTimeline *self, FnlRange range)
{
  FnlViewport *viewport = &self->scene.viewport;
  double left = fnl_viewport_get_x (viewport, range.start);
  double right = fnl_viewport_get_x (viewport, range.end);
  gboolean is_thin = range.start < range.end && right - left < 3;

  if (!is_thin && left >= 0 && right <= viewport->width)
    return;

  fnl_timeline_remember_view (self);
  if (is_thin)
    show_range (self, range, 4);
  else if (right - left > viewport->width)
    show_range (self, range, FIT_MARGIN);
  centre_on (self, range.start + fnl_range_length (range) / 2);
}

void
fnl_timeline_zoom (FnlTimeline *self, double factor, double x)
{
  FnlViewport *viewport = &self->scene.viewport;

  g_return_if_fail (factor >= 0);

  fnl_viewport_set_scale (viewport, limit_scale (self, viewport->scale / factor),
                          CLAMP (x - FNL_HEADER_WIDTH, 0, viewport->width));
  if (!self->scene.switches[FNL_SWITCH_FOLLOWING])
    {
      moved (self);
      return;
    }

  /* Unlike panning, zooming keeps following a live game. */
  fnl_timeline_update_view (self);
  fnl_timeline_emit (self, FNL_CHANGE_VIEW);
}

void
fnl_timeline_pan (FnlTimeline *self, double pixels)
{
  if (pixels == 0)
    return;

  fnl_viewport_pan (&self->scene.viewport, pixels);
  moved (self);
}

void
fnl_timeline_remember_view (FnlTimeline *self)
{
  FnlRange view = fnl_timeline_get_view (self);

  g_array_set_size (self->history, self->history_position);
  if (self->history->len > 0
      && fnl_range_equal (g_array_index (self->history, FnlRange, self->history->len - 1), view))
    return;

  if (self->history->len == MAX_HISTORY)
    g_array_remove_index (self->history, 0);
  g_array_append_val (self->history, view);
  self->history_position = self->history->len;
}

gboolean
fnl_timeline_can_travel (FnlTimeline *self, gboolean forward)
{
  return forward ? self->history_position + 1 < self->history->len : self->history_position > 0;
}

void
fnl_timeline_travel (FnlTimeline *self, gboolean forward)
{
  FnlRange view = fnl_timeline_get_view (self);

  if (!fnl_timeline_can_travel (self, forward))
    return;

  if (self->history_position == self->history->len)
    g_array_append_val (self->history, view);

  /* Skips entries equal to the present view, left by gestures that ended where they began. */
  do
    self->history_position += forward ? 1 : -1;
  while (
      fnl_timeline_can_travel (self, forward)
      && fnl_range_equal (g_array_index (self->history, FnlRange, self->history_position), view));

  fnl_timeline_set_view (self, g_array_index (self->history, FnlRange, self->history_position));
}

void
fnl_timeline_go_to_end (FnlTimeline *self)
{
  fnl_timeline_remember_view (self);
  if (self->scene.session != NULL && !self->scene.session->is_complete)
    fnl_timeline_set_following (self, TRUE);
  else
    fnl_timeline_pan (self, fnl_viewport_get_x (&self->scene.viewport, get_extent (self).end)
                                - self->scene.viewport.width * (1 - FIT_MARGIN));
}

const FnlDockLayout *
fnl_timeline_get_scroll (FnlTimeline *self)
{
  return &fnl_timeline_lay_out (self)->layout.docks[FNL_DOCK_NONE];
}

static void
scroll_dock (FnlTimeline *self, FnlDock which, int pixels)
{
  FnlDockLayout *dock = &self->scene.layout.docks[which];
  int before = dock->scroll;

  fnl_dock_layout_scroll (dock, pixels);
  if (dock->scroll != before)
    fnl_timeline_emit (self, FNL_CHANGE_VIEW);
}

void
fnl_timeline_scroll_to (FnlTimeline *self, int position)
{
  scroll_dock (self, FNL_DOCK_NONE, position - fnl_timeline_get_scroll (self)->scroll);
}

void
fnl_timeline_scroll_at (FnlTimeline *self, double y, int pixels)
{
  const FnlLayout *layout = &fnl_timeline_lay_out (self)->layout;
  FnlDock dock = fnl_scene_find_dock (&self->scene, y);

  scroll_dock (
      self, layout->docks[dock].content_height > layout->docks[dock].height ? dock : FNL_DOCK_NONE,
      pixels);
}

void
fnl_timeline_scroll_into_view (FnlTimeline *self, const FnlStrip *strip, const FnlRect *row)
{
  const FnlScene *scene = fnl_timeline_lay_out (self);
  FnlRect bounds = fnl_scene_get_dock_bounds (scene, strip->dock);
  FnlRect part = row != NULL ? *row
                             : (FnlRect){ .y = fnl_scene_get_strip_top (scene, strip),
                                          .height = strip->height };
  int margin = MAX (MIN (bounds.height - part.height, 6 * scene->full_row_height) / 2, 0);

  if (part.y < bounds.y)
    scroll_dock (self, strip->dock, part.y - bounds.y - margin);
  else if (part.y + part.height > bounds.y + bounds.height)
    scroll_dock (self, strip->dock, part.y + part.height - bounds.y - bounds.height + margin);
}

void
fnl_timeline_set_anchor (FnlTimeline *self, double y)
{
  self->scene.layout.anchor = y;
}
