#include "config.h"

#include "fnl-pass-strip.h"

#include <math.h>

#include "fnl-placeholder.h"
#include "fnl-waits.h"
#include "widgets/fnl-gtk-basics.h"

#define ROW_HEIGHT 17
#define N_FULL_ROWS 4
#define MIN_LABEL_WIDTH 28

struct _FnlPassStrip
{
  GtkWidget parent_instance;

  FnlPasses *passes;
  FnlTimeline *timeline;
};

G_DEFINE_FINAL_TYPE (FnlPassStrip, fnl_pass_strip, GTK_TYPE_WIDGET)

void
fnl_pass_strip_set_passes (FnlPassStrip *self, FnlPasses *passes, FnlTimeline *timeline)
{
  GtkWidget *widget = GTK_WIDGET (self);
  int height = MIN (passes->n_box_rows, N_FULL_ROWS) * ROW_HEIGHT;

  /* The strip never shrinks within one trace, so that the table under it keeps still. */
  if (self->passes != NULL && self->passes->session->lineage == passes->session->lineage)
    height = MAX (height, gtk_widget_get_height (widget));

  g_clear_pointer (&self->passes, fnl_passes_unref);
  self->passes = fnl_passes_ref (passes);
  self->timeline = timeline;

  gtk_widget_set_size_request (widget, -1, height);
  gtk_widget_set_visible (widget, height > 0);
  gtk_widget_queue_draw (widget);
}

static graphene_rect_t
get_bounds (FnlPassStrip *self, const FnlPassBox *box)
{
  FnlRange frame = self->passes->frame_extent;
  double scale =
      (double) gtk_widget_get_width (GTK_WIDGET (self)) / MAX (1, fnl_range_length (frame));
  int height = CLAMP (gtk_widget_get_height (GTK_WIDGET (self)) / (int) self->passes->n_box_rows, 1,
                      ROW_HEIGHT);
  double left = round ((box->extent.start - frame.start) * scale);
  double right = round ((box->extent.end - frame.start) * scale);

  return GRAPHENE_RECT_INIT (left, box->row * height, MAX (1, right - left - 1),
                             MAX (1, height - 1));
}

static void
draw_label (FnlPassStrip *self,
            GtkSnapshot *snapshot,
            const graphene_rect_t *bounds,
            const char *name)
{
  g_autofree char *text = fnl_name_dup_label (name);
  g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (GTK_WIDGET (self), text);
  GdkRGBA color = fnl_rgba_of_color (fnl_timeline_get_scene (self->timeline)->theme->span_text);
  int height;

  pango_layout_set_width (layout, (bounds->size.width - 6) * PANGO_SCALE);
  pango_layout_set_ellipsize (layout, PANGO_ELLIPSIZE_END);
  pango_layout_get_pixel_size (layout, NULL, &height);
  if (height > bounds->size.height + 3)
    return;

  fnl_snapshot_append_layout_at (snapshot, layout, bounds->origin.x + 3,
                                 bounds->origin.y + floorf ((bounds->size.height - height) / 2),
                                 &color);
}

static void
fnl_pass_strip_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  FnlPassStrip *self = FNL_PASS_STRIP (widget);

  for (guint i = 0; self->passes != NULL && i < self->passes->boxes->len; i++)
    {
      const FnlPassBox *box = &g_array_index (self->passes->boxes, FnlPassBox, i);
      const FnlTimer *timer = fnl_session_get_timer (
          self->passes->session, fnl_passes_get (self->passes, box->pass)->timer);
      const FnlTheme *theme = fnl_timeline_get_scene (self->timeline)->theme;
      /* Get the colour from the theme, not from the timeline by timer id, because the timeline may
       * already show another trace. */
      GdkRGBA color = fnl_rgba_of_color (
          fnl_timer_is_wait (timer, NULL) ? theme->idle : fnl_theme_get_timer_color (theme, timer));
      graphene_rect_t bounds = get_bounds (self, box);

      gtk_snapshot_append_color (snapshot, &color, &bounds);
      if (bounds.size.width >= MIN_LABEL_WIDTH)
        draw_label (self, snapshot, &bounds, timer->name);
    }
}

static const FnlPassBox *
find_box (FnlPassStrip *self, double x, double y)
{
  for (guint i = 0; self->passes != NULL && i < self->passes->boxes->len; i++)
    {
      const FnlPassBox *box = &g_array_index (self->passes->boxes, FnlPassBox, i);
      graphene_rect_t bounds = get_bounds (self, box);

      if (graphene_rect_contains_point (&bounds, &GRAPHENE_POINT_INIT (x, y)))
        return box;
    }

  return NULL;
}

static gboolean
fnl_pass_strip_query_tooltip (GtkWidget *widget,
                              int x,
                              int y,
                              gboolean from_keyboard,
                              GtkTooltip *tooltip)
{
  FnlPassStrip *self = FNL_PASS_STRIP (widget);
  const FnlPassBox *box = find_box (self, x, y);
  char length[FNL_TIME_TEXT_SIZE];
  g_autofree char *path = NULL;
  g_autofree char *markup = NULL;

  if (box == NULL)
    return FALSE;

  path = fnl_passes_dup_path (self->passes, box->pass);
  markup =
      g_markup_printf_escaped ("<b>%s</b>\n%s\n%s", fnl_passes_get (self->passes, box->pass)->name,
                               path, fnl_time_format (fnl_range_length (box->extent), length));
  gtk_tooltip_set_markup (tooltip, markup);

  return TRUE;
}

static void
on_pressed (FnlPassStrip *self, int n_presses, double x, double y)
{
  const FnlPassBox *box = find_box (self, x, y);

  if (box != NULL)
    fnl_timeline_go_to_span (self->timeline, box->span);
}

static void
fnl_pass_strip_finalize (GObject *object)
{
  g_clear_pointer (&FNL_PASS_STRIP (object)->passes, fnl_passes_unref);

  G_OBJECT_CLASS (fnl_pass_strip_parent_class)->finalize (object);
}

static void
fnl_pass_strip_class_init (FnlPassStripClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = fnl_pass_strip_finalize;
  widget_class->snapshot = fnl_pass_strip_snapshot;
  widget_class->query_tooltip = fnl_pass_strip_query_tooltip;

  gtk_widget_class_set_css_name (widget_class, "passstrip");
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_IMG);
}

static void
fnl_pass_strip_init (FnlPassStrip *self)
{
  fnl_widget_add_handler (self, gtk_gesture_click_new (), "pressed", G_CALLBACK (on_pressed));
  gtk_widget_set_has_tooltip (GTK_WIDGET (self), TRUE);
}
