#include "config.h"

#include "fnl-scrolling.h"

#include <math.h>

#define NOTCH_PIXELS 60
#define NOTCH_ZOOM 1.3
/* The speed of two-finger scrolling in GTK's scrolled windows, so that the timeline scrolls like
 * the tables beside it. */
#define FINGER_SPEED 2.5
/* The factor by which a touchpad's accumulated travel decays at each event, when finding the main
 * direction of a scroll. */
#define TRAVEL_DECAY 0.8

typedef struct
{
  GtkWidget *widget;
  const FnlScrollFuncs *funcs;
  double x;
  double y;
  double travel_x;
  double travel_y;
  double pinch_scale;
} Scrolling;

static void
on_motion (Scrolling *self, double x, double y)
{
  self->x = x;
  self->y = y;
}

/* Keeps only the main direction of a scroll. Fingers never move straight, and a stray pixel
 * sideways would stop the view from following a live game. */
static void
straighten (Scrolling *self, FnlScrollStep *step)
{
  double decay = step->is_wheel ? 0 : TRAVEL_DECAY;

  self->travel_x = self->travel_x * decay + fabs (step->dx);
  self->travel_y = self->travel_y * decay + fabs (step->dy);

  if (self->travel_x < self->travel_y / 2)
    step->dx = 0;
  else if (self->travel_y < self->travel_x / 2)
    step->dy = 0;
}

static gboolean
on_scroll (Scrolling *self, double dx, double dy, GtkEventControllerScroll *controller)
{
  gboolean is_wheel = gtk_event_controller_scroll_get_unit (controller) == GDK_SCROLL_UNIT_WHEEL;
  double unit = is_wheel ? NOTCH_PIXELS : FINGER_SPEED;
  FnlScrollStep step = { dx * unit, dy * unit, .x = self->x, .y = self->y, .is_wheel = is_wheel };

  straighten (self, &step);
  step.zoom = pow (NOTCH_ZOOM, -step.dy / NOTCH_PIXELS);
  step.modifiers = gtk_event_controller_get_current_event_state (GTK_EVENT_CONTROLLER (controller));
  self->funcs->scroll (self->widget, &step);

  return GDK_EVENT_STOP;
}

static void
on_scroll_begin (Scrolling *self)
{
  self->travel_x = self->travel_y = 0;
}

static void
on_pinch_begin (Scrolling *self)
{
  self->pinch_scale = 1;
}

static void
on_pinch (Scrolling *self, double scale, GtkGesture *gesture)
{
  double x, y;

  if (scale <= 0 || !gtk_gesture_get_bounding_box_center (gesture, &x, &y))
    return;

  self->funcs->pinch (self->widget, scale / self->pinch_scale, x);
  self->pinch_scale = scale;
}

void
fnl_widget_add_scrolling (GtkWidget *widget, const FnlScrollFuncs *funcs)
{
  Scrolling *self = g_new (Scrolling, 1);
  GtkEventController *motion = gtk_event_controller_motion_new ();
  GtkEventController *scroll =
      gtk_event_controller_scroll_new (GTK_EVENT_CONTROLLER_SCROLL_BOTH_AXES);
  GtkGesture *pinch = gtk_gesture_zoom_new ();

  *self = (Scrolling){ widget, funcs };
  g_object_set_data_full (G_OBJECT (widget), "fnl-scrolling", self, g_free);

  g_signal_connect_swapped (motion, "enter", G_CALLBACK (on_motion), self);
  g_signal_connect_swapped (motion, "motion", G_CALLBACK (on_motion), self);
  g_signal_connect_swapped (scroll, "scroll-begin", G_CALLBACK (on_scroll_begin), self);
  g_signal_connect_swapped (scroll, "scroll", G_CALLBACK (on_scroll), self);
  g_signal_connect_swapped (pinch, "begin", G_CALLBACK (on_pinch_begin), self);
  g_signal_connect_swapped (pinch, "scale-changed", G_CALLBACK (on_pinch), self);

  gtk_widget_add_controller (widget, motion);
  gtk_widget_add_controller (widget, scroll);
  gtk_widget_add_controller (widget, GTK_EVENT_CONTROLLER (pinch));
}
