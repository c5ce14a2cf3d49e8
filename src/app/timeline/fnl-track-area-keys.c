#include "config.h"

/* The timeline's keys. Those that move the view do so smoothly for as long as they are held. Most
 * also act while the focus is elsewhere in the window, if the widget there has no use for them. */

#include <math.h>

#include "fnl-track-area-private.h"

/* A key press moves the view one step. After this delay, a held key moves it continuously, at
 * STEPS_PER_SECOND. */
#define HOLD_DELAY (180 * G_TIME_SPAN_MILLISECOND)
#define STEPS_PER_SECOND 12
#define STEP_ZOOM 1.3
#define STEP_PIXELS 90

static const struct
{
  guint keyval;
  GdkModifierType modifiers;
  int zoom;
  int pan;
  int scroll;
} motion_keys[] = {
  { GDK_KEY_w, 0, .zoom = 1 },
  { GDK_KEY_s, 0, .zoom = -1 },
  { GDK_KEY_a, 0, .pan = -1 },
  { GDK_KEY_d, 0, .pan = 1 },
  { GDK_KEY_plus, 0, .zoom = 1 },
  { GDK_KEY_equal, 0, .zoom = 1 },
  { GDK_KEY_minus, 0, .zoom = -1 },
  { GDK_KEY_KP_Add, 0, .zoom = 1 },
  { GDK_KEY_KP_Subtract, 0, .zoom = -1 },
  { GDK_KEY_Left, GDK_CONTROL_MASK, .pan = -1 },
  { GDK_KEY_Right, GDK_CONTROL_MASK, .pan = 1 },
  { GDK_KEY_Up, GDK_CONTROL_MASK, .scroll = -1 },
  { GDK_KEY_Down, GDK_CONTROL_MASK, .scroll = 1 },
};

G_STATIC_ASSERT (G_N_ELEMENTS (motion_keys) == FNL_N_MOTION_KEYS);

typedef struct
{
  const char *trigger;
  const char *action;
} Binding;

/* The keys that other widgets use too, and so act only while the tracks have the focus. */
static const Binding focus_bindings[] = {
  { "Left", "timeline.walk::previous" },
  { "Right", "timeline.walk::next" },
  { "Up", "timeline.walk::parent" },
  { "Down", "timeline.walk::child" },
  { "<Shift>Up", "timeline.walk::above" },
  { "<Shift>Down", "timeline.walk::below" },
  { "Page_Up", "timeline.scroll-page(-1)" },
  { "Page_Down", "timeline.scroll-page(1)" },
  { "Return|KP_Enter", "timeline.select-range" },
  { "<Control>a", "timeline.select-view" },
  { "<Control>c", "timeline.copy" },
  { "space", "timeline.collapse" },
  { "Delete", "timeline.hide" },
  { "<Alt>Up", "timeline.move(false)" },
  { "<Alt>Down", "timeline.move(true)" },
  { "Menu|<Shift>F10", "menu.popup" },
  { "<Alt><Shift>Up", "timeline.resize-strip(-1)" },
  { "<Alt><Shift>Down", "timeline.resize-strip(1)" },
  { "<Alt><Shift>Left", "timeline.resize-names(-1)" },
  { "<Alt><Shift>Right", "timeline.resize-names(1)" },
};

static const Binding window_bindings[] = {
  { "q|bracketleft", "timeline.follow-arrow(false)" },
  { "e|bracketright", "timeline.follow-arrow(true)" },
  { "<Shift>q|<Control>bracketleft", "timeline.choose-arrow(false)" },
  { "<Shift>e|<Control>bracketright", "timeline.choose-arrow(true)" },
  { "comma", "timeline.step-frame(-1)" },
  { "period", "timeline.step-frame(1)" },
  { "<Alt>Left", "timeline.back" },
  { "<Alt>Right", "timeline.forward" },
  { "f", "timeline.fit-selection" },
  { "Home", "timeline.fit-all" },
  { "End", "timeline.go-to-end" },
  { "Escape", "timeline.clear" },
  { "h", "timeline.highlight" },
  { "p", "timeline.plot" },
  { "slash", "timeline.search" },
  { "F3", "timeline.step-match(true)" },
  { "<Shift>F3", "timeline.step-match(false)" },
  { "t", "timeline.show-tracks" },
  { "o", "timeline.show-options" },
  { "x", "timeline.cycle-depth" },
  { "c", "timeline.compact" },
  { "v", "timeline.hide-empty" },
  { "y", "timeline.show-gpu" },
  { "u", "timeline.show-cpu" },
  { "g", "timeline.show-graphs" },
  { "b", "timeline.show-bookmarks" },
  { "m", "timeline.show-log" },
  { "question", "win.show-help-overlay" },
  { "<Control>z", "timeline.undo-hiding" },
  { "l", "timeline.go-to-longest" },
  { "n", "timeline.add-note" },
};

void
fnl_track_area_add_key_bindings (GtkWidgetClass *klass)
{
  for (gsize i = 0; i < G_N_ELEMENTS (focus_bindings); i++)
    {
      g_autofree char *name = NULL;
      g_autoptr (GVariant) target = NULL;
      g_autoptr (GtkShortcut) shortcut = NULL;

      g_action_parse_detailed_name (focus_bindings[i].action, &name, &target, NULL);
      shortcut = gtk_shortcut_new (gtk_shortcut_trigger_parse_string (focus_bindings[i].trigger),
                                   gtk_named_action_new (name));
      gtk_shortcut_set_arguments (shortcut, target);
      gtk_widget_class_add_shortcut (klass, shortcut);
    }
}

static gboolean
activate_window_binding (FnlTrackArea *self, GdkEvent *event)
{
  for (gsize i = 0; i < G_N_ELEMENTS (window_bindings); i++)
    {
      g_autoptr (GtkShortcutTrigger) trigger =
          gtk_shortcut_trigger_parse_string (window_bindings[i].trigger);
      g_autofree char *name = NULL;
      g_autoptr (GVariant) target = NULL;

      if (gtk_shortcut_trigger_trigger (trigger, event, FALSE) == GDK_KEY_MATCH_NONE)
        continue;

      g_action_parse_detailed_name (window_bindings[i].action, &name, &target, NULL);
      return gtk_widget_activate_action_variant (GTK_WIDGET (self), name, target);
    }

  return FALSE;
}

/* The x that keyboard zooming centres on: the pointer, else the selected item, else the middle. */
static double
get_focus_x (FnlTrackArea *self)
{
  FnlRect bounds;

  if (self->has_pointer && self->pointer_x >= self->scene->header_width)
    return self->pointer_x;
  if (fnl_scene_get_item_bounds (fnl_timeline_lay_out (self->timeline),
                                 fnl_selection_get_item (self->selection), &bounds))
    return bounds.x + bounds.width / 2.0;

  return (self->scene->header_width + gtk_widget_get_width (GTK_WIDGET (self))) / 2.0;
}

FnlTime
fnl_track_area_get_focus_time (FnlTrackArea *self)
{
  return fnl_scene_get_time_at (self->scene, get_focus_x (self));
}

static void
move_view (FnlTrackArea *self, guint key, double steps)
{
  if (motion_keys[key].scroll != 0)
    {
      fnl_timeline_scroll_to (
          self->timeline, fnl_timeline_get_scroll (self->timeline)->scroll
                              + (int) lround (motion_keys[key].scroll * steps * STEP_PIXELS / 2));
      return;
    }

  fnl_track_area_begin_moving (self);
  if (motion_keys[key].zoom != 0)
    fnl_timeline_zoom (self->timeline, pow (STEP_ZOOM, motion_keys[key].zoom * steps),
                       get_focus_x (self));
  else
    fnl_timeline_pan (self->timeline, motion_keys[key].pan * steps * STEP_PIXELS);
}

static gboolean
on_tick (GtkWidget *widget, GdkFrameClock *clock, gpointer data)
{
  FnlTrackArea *self = FNL_TRACK_AREA (widget);
  gint64 now = g_get_monotonic_time ();
  double seconds = MIN ((double) (now - self->last_tick) / G_TIME_SPAN_SECOND, 0.1);

  if (seconds <= 0)
    return G_SOURCE_CONTINUE;

  self->last_tick = now;
  for (guint key = 0; key < FNL_N_MOTION_KEYS; key++)
    if (self->held_keys[key] != 0)
      move_view (self, key, seconds * STEPS_PER_SECOND);

  return G_SOURCE_CONTINUE;
}

/* Releases the held key with @keycode, or all keys if that is 0. */
static void
release_keys (FnlTrackArea *self, guint keycode)
{
  gboolean is_any_held = FALSE;

  for (guint key = 0; key < FNL_N_MOTION_KEYS; key++)
    {
      if (keycode == 0 || self->held_keys[key] == keycode)
        self->held_keys[key] = 0;
      is_any_held |= self->held_keys[key] != 0;
    }

  if (!is_any_held && self->tick_id != 0)
    {
      gtk_widget_remove_tick_callback (GTK_WIDGET (self), self->tick_id);
      self->tick_id = 0;
    }
}

static gboolean
press_motion_key (FnlTrackArea *self, guint keyval, guint keycode, GdkModifierType modifiers)
{
  for (guint key = 0; key < FNL_N_MOTION_KEYS; key++)
    {
      if (motion_keys[key].keyval != gdk_keyval_to_lower (keyval)
          || motion_keys[key].modifiers != (modifiers & (GDK_CONTROL_MASK | GDK_ALT_MASK)))
        continue;

      /* Auto-repeat is ignored; the tick callback moves the view while a key is held. */
      if (self->held_keys[key] == 0)
        move_view (self, key, 1);
      self->held_keys[key] = keycode;
      if (self->tick_id == 0)
        {
          self->last_tick = g_get_monotonic_time () + HOLD_DELAY;
          self->tick_id = gtk_widget_add_tick_callback (GTK_WIDGET (self), on_tick, NULL, NULL);
        }
      return TRUE;
    }

  return FALSE;
}

/* Hides the tooltip, which would cover what the keys select next. */
static void
hide_tooltip (FnlTrackArea *self)
{
  self->is_keying = TRUE;
  gtk_widget_trigger_tooltip_query (GTK_WIDGET (self));
}

static gboolean
on_own_key_pressed (FnlTrackArea *self, guint keyval, guint keycode, GdkModifierType modifiers)
{
  hide_tooltip (self);

  return gtk_widget_is_focus (GTK_WIDGET (self))
         && press_motion_key (self, keyval, keycode, modifiers);
}

static gboolean
is_for_typing (GtkWidget *widget)
{
  return GTK_IS_EDITABLE (widget)
         || (GTK_IS_TEXT_VIEW (widget) && gtk_text_view_get_editable (GTK_TEXT_VIEW (widget)));
}

/* Handles the keys that the focused widget has not handled. */
static gboolean
on_window_key_pressed (FnlTrackArea *self,
                       guint keyval,
                       guint keycode,
                       GdkModifierType modifiers,
                       GtkEventController *controller)
{
  GtkWidget *focus = gtk_root_get_focus (gtk_widget_get_root (GTK_WIDGET (self)));

  if (!gtk_widget_get_mapped (GTK_WIDGET (self))
      || (focus != NULL && gtk_widget_get_mapped (focus)
          && ((is_for_typing (focus) && keyval != GDK_KEY_F3)
              || gtk_widget_get_ancestor (focus, GTK_TYPE_POPOVER) != NULL)))
    return FALSE;

  hide_tooltip (self);

  return press_motion_key (self, keyval, keycode, modifiers)
         || activate_window_binding (self, gtk_event_controller_get_current_event (controller));
}

static void
on_key_released (FnlTrackArea *self, guint keyval, guint keycode)
{
  release_keys (self, keycode);
}

static void
on_focus_changed (FnlTrackArea *self)
{
  release_keys (self, 0);
}

void
fnl_track_area_init_keys (FnlTrackArea *self)
{
  GtkEventController *keys = gtk_event_controller_key_new ();

  g_signal_connect_swapped (keys, "key-pressed", G_CALLBACK (on_own_key_pressed), self);
  g_signal_connect_swapped (keys, "key-released", G_CALLBACK (on_key_released), self);

  gtk_widget_add_controller (GTK_WIDGET (self), keys);
}

void
fnl_track_area_watch_window_keys (FnlTrackArea *self)
{
  GtkWidget *window = GTK_WIDGET (gtk_widget_get_root (GTK_WIDGET (self)));

  self->window_keys = gtk_event_controller_key_new ();
  g_signal_connect_swapped (self->window_keys, "key-pressed", G_CALLBACK (on_window_key_pressed),
                            self);
  g_signal_connect_swapped (self->window_keys, "key-released", G_CALLBACK (on_key_released), self);
  g_signal_connect_swapped (window, "notify::is-active", G_CALLBACK (on_focus_changed), self);
  g_signal_connect_swapped (window, "notify::focus-widget", G_CALLBACK (on_focus_changed), self);
  gtk_widget_add_controller (window, self->window_keys);
}

void
fnl_track_area_ignore_window_keys (FnlTrackArea *self)
{
  GtkWidget *window = GTK_WIDGET (gtk_widget_get_root (GTK_WIDGET (self)));

  g_signal_handlers_disconnect_by_func (window, on_focus_changed, self);
  gtk_widget_remove_controller (window, g_steal_pointer (&self->window_keys));
}
