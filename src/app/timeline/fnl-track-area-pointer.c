#include "config.h"

/* The mouse and the touchpad on the tracks. */

#include <math.h>

#include "fnl-scrolling.h"
#include "fnl-track-area-private.h"

#define DRAG_THRESHOLD 3
#define RANGE_EDGE_REACH 4
#define BORDER_REACH 3
#define DISCLOSURE_WIDTH 28
#define BUTTON_BACK 8
#define BUTTON_FORWARD 9

static GdkModifierType
get_modifiers (gpointer controller)
{
  return gtk_event_controller_get_current_event_state (controller);
}

static gboolean
is_on_ruler (const FnlHit *hit)
{
  return hit->area == FNL_AREA_RULER || hit->area == FNL_AREA_FRAMES
         || hit->area == FNL_AREA_MARKERS;
}

/* Returns whether @x is on an edge of the selected range, and sets @other to the opposite edge. */
static gboolean
find_range_edge (FnlTrackArea *self, double x, FnlTime *other)
{
  FnlRange range = fnl_selection_get_range (self->selection);
  gboolean is_at_start = fabs (fnl_scene_get_x (self->scene, range.start) - x) <= RANGE_EDGE_REACH;

  *other = is_at_start ? range.end : range.start;

  return fnl_selection_has_range (self->selection)
         && (is_at_start
             || fabs (fnl_scene_get_x (self->scene, range.end) - x) <= RANGE_EDGE_REACH);
}

/* The resizing drag that would start at @x, @y, or FNL_DRAG_NONE. For FNL_DRAG_STRIP_HEIGHT, @strip
 * is set to the strip whose lower edge is there. */
static FnlDrag
find_border (FnlTrackArea *self, double x, double y, FnlStrip **strip)
{
  *strip = fnl_scene_find_strip (self->scene, y - BORDER_REACH);

  if (x >= self->scene->header_width - 2 * BORDER_REACH && x < self->scene->header_width)
    return FNL_DRAG_HEADER_WIDTH;

  return *strip != NULL && (*strip)->klass->is_resizable
                 && fnl_scene_get_strip_top (self->scene, *strip) + (*strip)->height - y
                        <= BORDER_REACH
             ? FNL_DRAG_STRIP_HEIGHT
             : FNL_DRAG_NONE;
}

static void
set_hovered (FnlTrackArea *self, FnlItem item)
{
  if (fnl_item_equal (&item, &self->hovered))
    return;

  self->hovered = item;
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
on_motion (FnlTrackArea *self, double x, double y)
{
  const char *cursor = NULL;
  FnlStrip *strip;
  FnlDrag border;
  FnlTime other;
  FnlHit hit;

  /* Allow tooltips again after a key press only if the pointer really moved. GTK also reports a
   * motion when the picture changes under a resting pointer. */
  self->is_keying &= x == self->pointer_x && y == self->scene->layout.anchor;
  if (!self->has_pointer || x != self->pointer_x)
    gtk_widget_queue_draw (GTK_WIDGET (self));

  self->has_pointer = TRUE;
  self->pointer_x = x;
  if (self->drag != FNL_DRAG_NONE)
    return;

  hit = fnl_scene_hit_test (fnl_timeline_lay_out (self->timeline), x, y);
  fnl_timeline_set_anchor (self->timeline, y);
  if ((border = find_border (self, x, y, &strip)) != FNL_DRAG_NONE)
    cursor = border == FNL_DRAG_HEADER_WIDTH ? "col-resize" : "row-resize";
  else if (hit.area == FNL_AREA_ARROW)
    cursor = "pointer";
  else if (is_on_ruler (&hit) && find_range_edge (self, x, &other))
    cursor = "col-resize";
  gtk_widget_set_cursor_from_name (GTK_WIDGET (self), cursor);
  set_hovered (self, hit.item);

  /* Query the tooltip now. When the pointer leaves a tooltip's area, GTK only hides it, and would
   * show no new tooltip until the pointer moves again. */
  gtk_widget_trigger_tooltip_query (GTK_WIDGET (self));
}

static void
on_leave (FnlTrackArea *self)
{
  self->has_pointer = FALSE;
  fnl_timeline_set_anchor (self->timeline, 0);
  gtk_widget_queue_draw (GTK_WIDGET (self));
  set_hovered (self, FNL_NO_ITEM);
}

static void
zoom (GtkWidget *widget, double factor, double x)
{
  FnlTrackArea *self = FNL_TRACK_AREA (widget);

  fnl_track_area_begin_moving (self);
  fnl_timeline_zoom (self->timeline, factor, x);
}

static void
pan (FnlTrackArea *self, double pixels)
{
  if (pixels == 0)
    return;

  fnl_track_area_begin_moving (self);
  fnl_timeline_pan (self->timeline, pixels);
}

/* Scrolls by whole pixels and carries the remainder over, since a slow touchpad scroll moves less
 * than a pixel per event. */
static void
scroll (FnlTrackArea *self, double pixels, double y)
{
  double whole;

  self->unscrolled = modf (self->unscrolled + pixels, &whole);
  if (whole != 0)
    fnl_timeline_scroll_at (self->timeline, y, (int) whole);
}

/* A wheel zooms and two fingers scroll; Ctrl makes a wheel pan and two fingers zoom. */
static void
on_scroll (GtkWidget *widget, const FnlScrollStep *step)
{
  FnlTrackArea *self = FNL_TRACK_AREA (widget);
  gboolean has_control = (step->modifiers & GDK_CONTROL_MASK) != 0;

  if ((step->modifiers & GDK_SHIFT_MASK) || step->x < self->scene->header_width
      || (!step->is_wheel && !has_control))
    {
      scroll (self, step->dy, step->y);
      pan (self, step->dx);
    }
  else if (step->dy == 0 || (step->is_wheel && has_control))
    pan (self, step->dx + step->dy);
  else
    zoom (widget, step->zoom, step->x);
}

static FnlDrag
begin_drag (FnlTrackArea *self, GtkGestureDrag *gesture, double x, double y)
{
  FnlHit hit = fnl_scene_hit_test (fnl_timeline_lay_out (self->timeline), x, y);
  gboolean is_primary =
      gtk_gesture_single_get_current_button (GTK_GESTURE_SINGLE (gesture)) == GDK_BUTTON_PRIMARY;
  FnlStrip *strip;
  FnlDrag border = find_border (self, x, y, &strip);

  self->dragged_x = self->dragged_y = 0;
  set_hovered (self, FNL_NO_ITEM);

  if (is_primary && border == FNL_DRAG_STRIP_HEIGHT)
    {
      fnl_timeline_set_current_strip (self->timeline, strip);
      self->dragged_y = strip->height;
    }
  if (is_primary && border != FNL_DRAG_NONE)
    return border;

  if (is_primary && is_on_ruler (&hit))
    {
      if (!find_range_edge (self, x, &self->range_anchor))
        self->range_anchor = hit.time;
      fnl_timeline_set_following (self->timeline, FALSE);
      return FNL_DRAG_RANGE;
    }

  gtk_widget_set_cursor_from_name (GTK_WIDGET (self), "grabbing");
  if (is_primary && hit.area == FNL_AREA_HEADER)
    {
      fnl_timeline_set_current_strip (self->timeline, hit.strip);
      return FNL_DRAG_STRIP;
    }

  fnl_timeline_remember_view (self->timeline);

  return FNL_DRAG_PAN;
}

static void
drag_strip (FnlTrackArea *self, double y, gboolean drops)
{
  FnlStrip *strip = self->scene->current_strip;
  FnlStrip *target = fnl_scene_hit_test (fnl_timeline_lay_out (self->timeline), 0, y).strip;

  self->drop_y = 0;
  gtk_widget_queue_draw (GTK_WIDGET (self));
  if (strip == NULL || target == NULL || target == strip)
    return;

  if (drops)
    fnl_timeline_move_strip (self->timeline, strip, target);
  else
    self->drop_y = fnl_scene_get_strip_top (self->scene, target)
                   + (y > fnl_scene_get_strip_top (self->scene, strip) ? target->height : 0);
}

static void
on_drag_update (FnlTrackArea *self, double dx, double dy, GtkGestureDrag *gesture)
{
  FnlTime time;
  double x;
  double y;

  gtk_gesture_drag_get_start_point (gesture, &x, &y);
  if (self->drag == FNL_DRAG_NONE && hypot (dx, dy) > DRAG_THRESHOLD)
    {
      self->drag = begin_drag (self, gesture, x, y);
      self->was_dragged = TRUE;
    }

  switch (self->drag)
    {
    case FNL_DRAG_PAN:
      if (!(get_modifiers (gesture) & GDK_SHIFT_MASK))
        fnl_timeline_pan (self->timeline, self->dragged_x - dx);
      if (!(get_modifiers (gesture) & GDK_CONTROL_MASK))
        fnl_timeline_scroll_at (self->timeline, y, (int) (lround (self->dragged_y) - lround (dy)));
      self->dragged_x = dx;
      self->dragged_y = dy;
      break;
    case FNL_DRAG_RANGE:
      time = fnl_scene_get_time_at (self->scene, MAX (x + dx, self->scene->header_width));
      fnl_selection_set_range (self->selection, (FnlRange){ MIN (time, self->range_anchor),
                                                            MAX (time, self->range_anchor) });
      break;
    case FNL_DRAG_STRIP:
      drag_strip (self, y + dy, FALSE);
      break;
    case FNL_DRAG_HEADER_WIDTH:
      g_object_set (
          self->timeline, "header-width",
          CLAMP ((int) (x + dx) + BORDER_REACH, FNL_MIN_HEADER_WIDTH, FNL_MAX_HEADER_WIDTH), NULL);
      break;
    case FNL_DRAG_STRIP_HEIGHT:
      if (self->scene->current_strip != NULL && self->scene->current_strip->klass->is_resizable)
        fnl_timeline_set_strip_height (self->timeline, self->scene->current_strip,
                                       (int) (self->dragged_y + dy));
      break;
    case FNL_DRAG_NONE:
    default:
      break;
    }
}

static void
on_drag_end (FnlTrackArea *self, double dx, double dy, GtkGestureDrag *gesture)
{
  double y;

  gtk_gesture_drag_get_start_point (gesture, NULL, &y);
  if (self->drag == FNL_DRAG_STRIP)
    drag_strip (self, y + dy, TRUE);
  self->drag = FNL_DRAG_NONE;
  gtk_widget_set_cursor (GTK_WIDGET (self), NULL);
}

static void
on_pressed (FnlTrackArea *self)
{
  self->was_dragged = FALSE;
  gtk_widget_grab_focus (GTK_WIDGET (self));
}

static void
click (FnlTrackArea *self, const FnlHit *hit, double x)
{
  if (hit->area == FNL_AREA_HEADER)
    {
      fnl_timeline_set_current_strip (self->timeline, hit->strip);
      if (x < DISCLOSURE_WIDTH || hit->strip->kind == FNL_STRIP_GROUP)
        fnl_timeline_set_strip_collapsed (self->timeline, hit->strip, !hit->strip->is_collapsed);
    }
  else if (hit->area == FNL_AREA_FRAMES)
    {
      const FnlFrame *frame = fnl_paged_array_get (self->scene->frames, hit->frame);

      fnl_selection_set_range (self->selection, (FnlRange){ frame->start, frame->end });
    }
  else if (is_on_ruler (hit) && hit->item.kind == FNL_ITEM_NONE)
    fnl_selection_set_range (self->selection, FNL_RANGE_ALL);
  else if (hit->label != NULL)
    fnl_timeline_go_to (self->timeline, &hit->item);
  else
    fnl_selection_set_item (self->selection,
                            (FnlItem[]){ fnl_hit_get_clicked_item (hit, self->scene) });
}

/* Whether a double click on @hit counts as two single clicks. On a box of fence markers each click
 * selects the next marker, and on a group's heading each click folds or unfolds it. */
static gboolean
takes_each_click (const FnlHit *hit)
{
  return hit->item.kind == FNL_ITEM_FENCE
         || (hit->strip != NULL && hit->strip->kind == FNL_STRIP_GROUP);
}

/* Handles the second click of a double click; the first has already selected what it hit. */
static void
double_click (FnlTrackArea *self, const FnlHit *hit, GdkModifierType modifiers)
{
  if (hit->area == FNL_AREA_HEADER)
    fnl_timeline_set_strip_collapsed (self->timeline, hit->strip, !hit->strip->is_collapsed);
  else if (hit->area == FNL_AREA_FRAMES)
    fnl_timeline_fit (self->timeline, fnl_selection_get_range (self->selection));
  else if (fnl_selection_get_item (self->selection)->kind == FNL_ITEM_NONE)
    fnl_timeline_highlight_timer (self->timeline, FNL_ID_NONE);
  else
    gtk_widget_activate_action (
        GTK_WIDGET (self),
        modifiers & GDK_CONTROL_MASK ? "timeline.select-range" : "timeline.highlight", NULL);
}

static void
on_released (FnlTrackArea *self, int n_presses, double x, double y, GtkGestureSingle *gesture)
{
  guint button = gtk_gesture_single_get_current_button (gesture);
  FnlHit hit = fnl_scene_hit_test (fnl_timeline_lay_out (self->timeline), x, y);

  if (self->was_dragged)
    return;

  if (button == GDK_BUTTON_SECONDARY)
    {
      /* Select what was clicked, unless it is an arrow or in a strip of steps: selecting those
       * could remove the strip that the menu is for. */
      if (hit.area != FNL_AREA_ARROW && (hit.strip == NULL || !hit.strip->klass->is_annotation))
        fnl_selection_set_item (self->selection, &hit.item);
      fnl_timeline_set_current_strip (self->timeline, hit.strip);
      fnl_track_area_open_menu (self, &(GdkRectangle){ (int) x, (int) y, 1, 1 });
    }
  else if (button == BUTTON_BACK || button == BUTTON_FORWARD)
    fnl_timeline_travel (self->timeline, button == BUTTON_FORWARD);
  else if (button == GDK_BUTTON_PRIMARY && n_presses == 2 && !takes_each_click (&hit))
    double_click (self, &hit, get_modifiers (gesture));
  else if (button == GDK_BUTTON_PRIMARY)
    {
      click (self, &hit, x);
      if (get_modifiers (gesture) & GDK_SHIFT_MASK && hit.item.kind == FNL_ITEM_SPAN)
        gtk_widget_activate_action (GTK_WIDGET (self), "timeline.plot", NULL);
    }
}

void
fnl_track_area_init_pointer (FnlTrackArea *self)
{
  static const FnlScrollFuncs scrolling = { on_scroll, zoom };
  GtkWidget *widget = GTK_WIDGET (self);
  GtkEventController *motion = gtk_event_controller_motion_new ();
  GtkGesture *drag = gtk_gesture_drag_new ();
  GtkGesture *clicks = gtk_gesture_click_new ();

  gtk_gesture_single_set_button (GTK_GESTURE_SINGLE (drag), 0);
  gtk_gesture_single_set_button (GTK_GESTURE_SINGLE (clicks), 0);

  g_signal_connect_swapped (motion, "enter", G_CALLBACK (on_motion), self);
  g_signal_connect_swapped (motion, "motion", G_CALLBACK (on_motion), self);
  g_signal_connect_swapped (motion, "leave", G_CALLBACK (on_leave), self);
  g_signal_connect_swapped (drag, "drag-update", G_CALLBACK (on_drag_update), self);
  g_signal_connect_swapped (drag, "drag-end", G_CALLBACK (on_drag_end), self);
  g_signal_connect_swapped (clicks, "pressed", G_CALLBACK (on_pressed), self);
  g_signal_connect_swapped (clicks, "released", G_CALLBACK (on_released), self);

  gtk_widget_add_controller (widget, motion);
  gtk_widget_add_controller (widget, GTK_EVENT_CONTROLLER (drag));
  gtk_widget_add_controller (widget, GTK_EVENT_CONTROLLER (clicks));
  fnl_widget_add_scrolling (widget, &scrolling);
}
