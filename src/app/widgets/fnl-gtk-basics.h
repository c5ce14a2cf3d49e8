/* Small helpers that GTK and GIO lack. */

#pragma once

#include <gtk/gtk.h>

#include "fnl-theme.h"

static inline GdkRGBA
fnl_rgba_of_color (FnlColor color)
{
  return (GdkRGBA){ (color >> 16 & 0xFF) / 255.f, (color >> 8 & 0xFF) / 255.f,
                    (color & 0xFF) / 255.f, (color >> 24) / 255.f };
}

static inline void
fnl_snapshot_append_layout_at (GtkSnapshot *snapshot,
                               PangoLayout *layout,
                               float x,
                               float y,
                               const GdkRGBA *color)
{
  gtk_snapshot_save (snapshot);
  gtk_snapshot_translate (snapshot, &GRAPHENE_POINT_INIT (x, y));
  gtk_snapshot_append_layout (snapshot, layout, color);
  gtk_snapshot_restore (snapshot);
}

static inline void
fnl_widget_set_css_class (gpointer widget, const char *name, gboolean has_it)
{
  if (has_it)
    gtk_widget_add_css_class (widget, name);
  else
    gtk_widget_remove_css_class (widget, name);
}

/* Empties a widget that keeps no list of its own children, such as a GtkBox or a GtkGrid. */
static inline void
fnl_widget_remove_children (gpointer widget)
{
  while (gtk_widget_get_first_child (widget) != NULL)
    gtk_widget_unparent (gtk_widget_get_first_child (widget));
}

/* Stands in for gtk_list_box_remove_all(), which needs GTK 4.12. */
static inline void
fnl_list_box_remove_all (GtkListBox *list)
{
  gtk_list_box_bind_model (list, NULL, NULL, NULL, NULL);
}

/* Adds @controller to @widget. @callback handles its @signal, and gets @widget first. */
static inline void
fnl_widget_add_handler (gpointer widget,
                        gpointer controller,
                        const char *signal,
                        GCallback callback)
{
  g_signal_connect_swapped (controller, signal, callback, widget);
  gtk_widget_add_controller (widget, controller);
}

/* A `focus` method for a widget that has one child and its own `grab_focus`. GTK's default calls
 * `grab_focus` as the focus enters and leaves, which would skip controls and trap Shift+Tab. */
static inline gboolean
fnl_widget_pass_focus_on (GtkWidget *widget, GtkDirectionType direction)
{
  return gtk_widget_child_focus (gtk_widget_get_first_child (widget), direction);
}

/* Adds an action that sets, and is named after, the property @name of @object. */
static inline void
fnl_action_map_add_property (gpointer map, gpointer object, const char *name)
{
  g_autoptr (GPropertyAction) action = g_property_action_new (name, object, name);

  g_action_map_add_action (map, G_ACTION (action));
}

/* Enables or disables the action @name, and returns it. */
static inline GSimpleAction *
fnl_action_map_enable (gpointer map, const char *name, gboolean enabled)
{
  GSimpleAction *action = G_SIMPLE_ACTION (g_action_map_lookup_action (map, name));

  g_simple_action_set_enabled (action, enabled);

  return action;
}
