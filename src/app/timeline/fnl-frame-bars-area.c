#include "config.h"

#include "fnl-frame-bars-area.h"

#include "fnl-painting.h"
#include "fnl-scrolling.h"
#include "state/fnl-timeline-controls.h"
#include "widgets/fnl-gtk-basics.h"

struct _FnlFrameBarsArea
{
  GtkWidget parent_instance;

  FnlTimeline *timeline;
  FnlSelection *selection;
  const FnlScene *scene;
  FnlPainting bars;
  double dragged; /* how far the present drag has gone, in pixels */
  gboolean is_dragging;
};

G_DEFINE_FINAL_TYPE (FnlFrameBarsArea, fnl_frame_bars_area, GTK_TYPE_WIDGET)

static void
on_changed (FnlFrameBarsArea *self)
{
  fnl_painting_clear (&self->bars);
  gtk_widget_set_size_request (GTK_WIDGET (self), -1, self->scene->bars_height);
  gtk_widget_set_visible (GTK_WIDGET (self), self->scene->frames != NULL);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

void
fnl_frame_bars_area_set_timeline (FnlFrameBarsArea *self, FnlTimeline *timeline)
{
  self->timeline = g_object_ref (timeline);
  self->selection = fnl_timeline_get_selection (timeline);
  self->scene = fnl_timeline_get_scene (timeline);
  g_signal_connect_object (timeline, "changed", G_CALLBACK (on_changed), self, G_CONNECT_SWAPPED);
  on_changed (self);
}

static void
select_frame_at (FnlFrameBarsArea *self, double x, gboolean extends)
{
  FnlRange range = fnl_selection_get_range (self->selection);
  const FnlFrame *frame;
  guint64 index;

  if (!fnl_scene_find_frame_bar (self->scene, x, &index))
    return;

  if (!extends || !fnl_selection_has_range (self->selection))
    {
      fnl_timeline_select_frame (self->timeline, self->scene->frame_kind, index);
      return;
    }

  frame = fnl_paged_array_get (self->scene->frames, index);
  range = (FnlRange){ MIN (range.start, frame->start), MAX (range.end, frame->end) };
  fnl_timeline_fit (self->timeline, range);
  fnl_selection_set_range (self->selection, range);
}

static void
on_drag_update (FnlFrameBarsArea *self, double dx, double dy)
{
  self->is_dragging |= gtk_drag_check_threshold (GTK_WIDGET (self), 0, 0, (int) dx, 0);
  if (!self->is_dragging)
    return;

  fnl_timeline_pan_frame_bars (self->timeline, self->dragged - dx);
  self->dragged = dx;
}

static void
on_drag_end (FnlFrameBarsArea *self, double dx, double dy, GtkGestureDrag *gesture)
{
  double x;

  gtk_gesture_drag_get_start_point (gesture, &x, NULL);
  if (!self->is_dragging)
    select_frame_at (self, x,
                     gtk_event_controller_get_current_event_state (GTK_EVENT_CONTROLLER (gesture))
                         & GDK_SHIFT_MASK);

  self->is_dragging = FALSE;
  self->dragged = 0;
  gtk_widget_activate_action (GTK_WIDGET (self), "timeline.focus", NULL);
}

static void
zoom (GtkWidget *widget, double factor, double x)
{
  fnl_timeline_zoom_frame_bars (FNL_FRAME_BARS_AREA (widget)->timeline, factor, x);
}

static void
on_scroll (GtkWidget *widget, const FnlScrollStep *step)
{
  FnlTimeline *timeline = FNL_FRAME_BARS_AREA (widget)->timeline;

  if (step->dx != 0)
    fnl_timeline_pan_frame_bars (timeline, step->dx);
  else if (step->modifiers & GDK_SHIFT_MASK)
    fnl_timeline_scale_frame_bars (timeline, step->zoom);
  else if (step->dy != 0)
    zoom (widget, step->zoom, step->x);
}

static gboolean
fnl_frame_bars_area_query_tooltip (GtkWidget *widget,
                                   int x,
                                   int y,
                                   gboolean by_keyboard,
                                   GtkTooltip *tooltip)
{
  FnlFrameBarsArea *self = FNL_FRAME_BARS_AREA (widget);
  g_autofree char *markup = NULL;
  guint64 index;

  if (self->is_dragging || !fnl_scene_find_frame_bar (self->scene, x, &index))
    return FALSE;

  markup = fnl_scene_dup_frame_tooltip (self->scene, index);
  gtk_tooltip_set_markup (tooltip, markup);
  gtk_tooltip_set_tip_area (tooltip,
                            &(GdkRectangle){ x - 8, 0, 16, gtk_widget_get_height (widget) });

  return TRUE;
}

static void
fnl_frame_bars_area_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  FnlFrameBarsArea *self = FNL_FRAME_BARS_AREA (widget);

  fnl_snapshot_append_painting (snapshot, widget, &self->bars,
                                (FnlPaintingFunc) fnl_scene_paint_frame_bars, self->scene);
}

static void
fnl_frame_bars_area_finalize (GObject *object)
{
  FnlFrameBarsArea *self = FNL_FRAME_BARS_AREA (object);

  fnl_painting_clear (&self->bars);
  g_clear_object (&self->timeline);

  G_OBJECT_CLASS (fnl_frame_bars_area_parent_class)->finalize (object);
}

static void
fnl_frame_bars_area_class_init (FnlFrameBarsAreaClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = fnl_frame_bars_area_finalize;
  widget_class->snapshot = fnl_frame_bars_area_snapshot;
  widget_class->query_tooltip = fnl_frame_bars_area_query_tooltip;
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_IMG);
}

static void
fnl_frame_bars_area_init (FnlFrameBarsArea *self)
{
  static const FnlScrollFuncs scrolling = { on_scroll, zoom };
  GtkWidget *widget = GTK_WIDGET (self);
  GtkGesture *drag = gtk_gesture_drag_new ();

  gtk_widget_set_has_tooltip (widget, TRUE);

  g_signal_connect_swapped (drag, "drag-update", G_CALLBACK (on_drag_update), self);
  g_signal_connect_swapped (drag, "drag-end", G_CALLBACK (on_drag_end), self);
  gtk_widget_add_controller (widget, GTK_EVENT_CONTROLLER (drag));
  fnl_widget_add_scrolling (widget, &scrolling);

  /* Query the tooltip on each motion, or GTK shows none when the pointer jumps to another bar. */
  fnl_widget_add_handler (self, gtk_event_controller_motion_new (), "motion",
                          G_CALLBACK (gtk_widget_trigger_tooltip_query));
}
