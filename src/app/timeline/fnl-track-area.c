#include "config.h"

#include "fnl-track-area-private.h"

#include "widgets/fnl-gtk-basics.h"

#define PAUSE_BETWEEN_MOVES (700 * G_TIME_SPAN_MILLISECOND)

G_DEFINE_FINAL_TYPE (FnlTrackArea, fnl_track_area, GTK_TYPE_WIDGET)

static guint resized_signal;

/* Screen readers cannot see the picture, so they are told what is selected. */
static void
describe_selection (FnlTrackArea *self)
{
  g_autofree char *description = fnl_timeline_dup_description (self->timeline);

  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_LABEL, description,
                                  -1);
}

static void
on_changed (FnlTrackArea *self, FnlTimelineChange change)
{
  /* A change of selection only needs a new overlay. It repaints the tracks only if it added or
   * removed a strip, which invalidates the layout. */
  if (change & ~(FNL_CHANGE_RANGE | FNL_CHANGE_OVERLAY | FNL_CHANGE_SELECTION)
      || !self->scene->layout.is_valid)
    {
      fnl_painting_clear (&self->tracks);
      self->hovered = FNL_NO_ITEM;
    }
  if (change & (FNL_CHANGE_SELECTION | FNL_CHANGE_RANGE | FNL_CHANGE_OVERLAY))
    describe_selection (self);

  g_clear_pointer (&self->overlay, gsk_render_node_unref);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

void
fnl_track_area_set_timeline (FnlTrackArea *self, FnlTimeline *timeline, GMenuModel *context_menu)
{
  self->timeline = g_object_ref (timeline);
  self->selection = fnl_timeline_get_selection (timeline);
  self->scene = fnl_timeline_get_scene (timeline);
  self->context_menu = GTK_POPOVER (gtk_popover_menu_new_from_model (context_menu));
  gtk_popover_set_has_arrow (self->context_menu, FALSE);
  gtk_widget_set_halign (GTK_WIDGET (self->context_menu), GTK_ALIGN_START);
  gtk_widget_set_parent (GTK_WIDGET (self->context_menu), GTK_WIDGET (self));
  g_signal_connect_swapped (self->context_menu, "closed", G_CALLBACK (gtk_widget_grab_focus), self);

  g_signal_connect_object (timeline, "changed", G_CALLBACK (on_changed), self, G_CONNECT_SWAPPED);
  describe_selection (self);
}

void
fnl_track_area_open_menu (FnlTrackArea *self, const GdkRectangle *at)
{
  gtk_popover_set_pointing_to (self->context_menu, at);
  gtk_popover_popup (self->context_menu);
}

void
fnl_track_area_begin_moving (FnlTrackArea *self)
{
  gint64 now = g_get_monotonic_time ();

  if (now - self->last_move_time > PAUSE_BETWEEN_MOVES)
    fnl_timeline_remember_view (self->timeline);
  self->last_move_time = now;
}

static void
append_color (GtkSnapshot *snapshot, FnlColor color, FnlRect rect)
{
  GdkRGBA rgba = fnl_rgba_of_color (color);

  gtk_snapshot_append_color (snapshot, &rgba,
                             &GRAPHENE_RECT_INIT (rect.x, rect.y, rect.width, rect.height));
}

/* The overlay's render node, cropped to what is drawn, since a GPU renderer uploads all of it. */
static GskRenderNode *
create_overlay (FnlTrackArea *self)
{
  cairo_surface_t *recording = cairo_recording_surface_create (CAIRO_CONTENT_COLOR_ALPHA, NULL);
  cairo_t *cr = cairo_create (recording);
  GskRenderNode *node;
  double x, y, width, height;

  fnl_scene_paint_overlay (fnl_timeline_lay_out (self->timeline), cr, 0);
  cairo_destroy (cr);
  cairo_recording_surface_ink_extents (recording, &x, &y, &width, &height);

  node = fnl_cairo_node_new_for_surface (
      recording, &GRAPHENE_RECT_INIT (x, y, MAX (width, 1), MAX (height, 1)));
  cairo_surface_destroy (recording);

  return node;
}

/* A line through the tracks at the pointer, with its time on the ruler. */
static void
append_pointer_line (FnlTrackArea *self, GtkSnapshot *snapshot)
{
  const FnlScene *scene = self->scene;
  int x = (int) self->pointer_x;
  GdkRGBA color = fnl_rgba_of_color (scene->theme->background);
  g_autoptr (PangoLayout) layout = NULL;
  g_autoptr (PangoAttrList) attributes = pango_attr_list_new ();
  char text[FNL_TIME_TEXT_SIZE];
  FnlRect plate;

  layout = gtk_widget_create_pango_layout (
      GTK_WIDGET (self),
      fnl_time_format_moment (fnl_scene_get_time_at (scene, x) - scene->session->origin,
                              (FnlTime) scene->viewport.scale, text));
  pango_attr_list_insert (attributes, pango_attr_scale_new (0.8));
  pango_layout_set_attributes (layout, attributes);
  pango_layout_get_pixel_size (layout, &plate.width, &plate.height);
  plate.width += 8;
  plate.x = x + plate.width <= scene->width ? x : x + 1 - plate.width;
  plate.y = scene->layout.ruler_height - plate.height - 2;

  append_color (snapshot, fnl_color_with_alpha (scene->theme->text, 0.35),
                (FnlRect){ x, plate.y, 1, scene->height });
  append_color (snapshot, scene->theme->dim_text, plate);
  fnl_snapshot_append_layout_at (snapshot, layout, plate.x + 4, plate.y, &color);
}

static void
fnl_track_area_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  FnlTrackArea *self = FNL_TRACK_AREA (widget);
  const FnlTheme *theme = self->scene->theme;
  int width = gtk_widget_get_width (widget);
  FnlRect bounds;

  fnl_snapshot_append_painting (snapshot, widget, &self->tracks, (FnlPaintingFunc) fnl_scene_paint,
                                fnl_timeline_lay_out (self->timeline));

  /* Highlight the hovered item here, so that hovering repaints neither tracks nor overlay. */
  if (fnl_scene_get_item_bounds (fnl_timeline_lay_out (self->timeline), &self->hovered, &bounds))
    append_color (snapshot, fnl_color_with_alpha (theme->text, 0.16), bounds);

  if (self->overlay == NULL)
    self->overlay = create_overlay (self);
  gtk_snapshot_append_node (snapshot, self->overlay);

  if (self->has_pointer && self->drag == FNL_DRAG_NONE && self->scene->session != NULL
      && self->pointer_x >= self->scene->header_width)
    append_pointer_line (self, snapshot);

  if (self->drop_y > 0)
    append_color (snapshot, theme->accent, (FnlRect){ 0, self->drop_y - 1, width, 2 });
}

static void
fnl_track_area_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  FnlTrackArea *self = FNL_TRACK_AREA (widget);

  fnl_timeline_set_size (self->timeline, width, height);
  g_clear_pointer (&self->overlay, gsk_render_node_unref);
  gtk_popover_present (self->context_menu);
  g_signal_emit (self, resized_signal, 0);
}

static gboolean
fnl_track_area_query_tooltip (GtkWidget *widget,
                              int x,
                              int y,
                              gboolean by_keyboard,
                              GtkTooltip *tooltip)
{
  FnlTrackArea *self = FNL_TRACK_AREA (widget);
  g_autofree char *markup = NULL;
  FnlHit hit;

  if (by_keyboard || self->is_keying || self->drag != FNL_DRAG_NONE || self->tick_id != 0
      || gtk_widget_get_visible (GTK_WIDGET (self->context_menu)))
    return FALSE;

  hit = fnl_scene_hit_test (fnl_timeline_lay_out (self->timeline), x, y);
  markup = fnl_scene_dup_tooltip (self->scene, &hit);
  gtk_tooltip_set_markup (tooltip, markup);
  gtk_tooltip_set_tip_area (tooltip, &(GdkRectangle){ x - 12, y - 9, 24, 22 });

  return markup != NULL;
}

static void
on_open_menu (GtkWidget *widget, const char *name, GVariant *parameter)
{
  FnlTrackArea *self = FNL_TRACK_AREA (widget);
  FnlRect at = { self->scene->header_width, 60, 1, 1 };

  fnl_scene_get_item_bounds (fnl_timeline_lay_out (self->timeline),
                             fnl_selection_get_item (self->selection), &at);
  fnl_track_area_open_menu (self,
                            &(GdkRectangle){ at.x, at.y, 1, MIN (at.height, FNL_ROW_HEIGHT) });
}

static void
fnl_track_area_root (GtkWidget *widget)
{
  GTK_WIDGET_CLASS (fnl_track_area_parent_class)->root (widget);
  fnl_track_area_watch_window_keys (FNL_TRACK_AREA (widget));
}

static void
fnl_track_area_unroot (GtkWidget *widget)
{
  fnl_track_area_ignore_window_keys (FNL_TRACK_AREA (widget));
  GTK_WIDGET_CLASS (fnl_track_area_parent_class)->unroot (widget);
}

static void
fnl_track_area_dispose (GObject *object)
{
  FnlTrackArea *self = FNL_TRACK_AREA (object);

  if (self->context_menu != NULL)
    gtk_widget_unparent (GTK_WIDGET (g_steal_pointer (&self->context_menu)));

  G_OBJECT_CLASS (fnl_track_area_parent_class)->dispose (object);
}

static void
fnl_track_area_finalize (GObject *object)
{
  FnlTrackArea *self = FNL_TRACK_AREA (object);

  fnl_painting_clear (&self->tracks);
  g_clear_pointer (&self->overlay, gsk_render_node_unref);
  g_clear_object (&self->timeline);

  G_OBJECT_CLASS (fnl_track_area_parent_class)->finalize (object);
}

static void
fnl_track_area_class_init (FnlTrackAreaClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  object_class->dispose = fnl_track_area_dispose;
  object_class->finalize = fnl_track_area_finalize;
  widget_class->snapshot = fnl_track_area_snapshot;
  widget_class->size_allocate = fnl_track_area_size_allocate;
  widget_class->query_tooltip = fnl_track_area_query_tooltip;
  widget_class->root = fnl_track_area_root;
  widget_class->unroot = fnl_track_area_unroot;

  resized_signal = g_signal_new ("resized", FNL_TYPE_TRACK_AREA, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 0);

  gtk_widget_class_set_css_name (widget_class, "tracks");
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_GROUP);
  gtk_widget_class_install_action (widget_class, "menu.popup", NULL, on_open_menu);
  fnl_track_area_add_key_bindings (widget_class);
}

static void
fnl_track_area_init (FnlTrackArea *self)
{
  self->hovered = FNL_NO_ITEM;
  gtk_widget_set_focusable (GTK_WIDGET (self), TRUE);
  gtk_widget_set_has_tooltip (GTK_WIDGET (self), TRUE);
  gtk_widget_set_overflow (GTK_WIDGET (self), GTK_OVERFLOW_HIDDEN);
  fnl_track_area_init_pointer (self);
  fnl_track_area_init_keys (self);
}
