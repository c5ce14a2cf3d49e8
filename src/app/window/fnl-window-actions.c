/* The actions under "win". */

#include "config.h"

#include "fnl-window-private.h"

#include "fnl-settings.h"
#include "panels/frames/fnl-hitches-panel.h"

static void
on_open (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  fnl_window_choose_files (data);
}

static void
on_open_uri (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  g_autoptr (GFile) file = g_file_new_for_uri (g_variant_get_string (parameter, NULL));

  fnl_window_open (data, file);
}

static void
on_reload (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  fnl_window_reload (data, fnl_window_get_read_options (data));
}

static void
on_cancel_load (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  fnl_window_cancel_load (data);
}

static void
on_clear_cache (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  fnl_window_clear_cache (data);
}

static void
on_show_panel (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  fnl_window_show_panel (data, g_variant_get_string (parameter, NULL));
}

static void
on_focus_next_area (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  FnlWindow *self = data;

  fnl_workspace_focus_next_area (self->workspace);
}

static void
on_step_hitch (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  FnlWindow *self = data;

  fnl_window_show_panel (self, "hitches");
  fnl_hitches_panel_step (FNL_HITCHES_PANEL (fnl_window_get_panel (self, "hitches")),
                          g_str_has_prefix (g_action_get_name (G_ACTION (action)), "previous") ? -1
                                                                                               : 1);
}

static void
add_workspace_property (FnlWindow *self, const char *name)
{
  g_autoptr (GPropertyAction) action = g_property_action_new (name, self->workspace, name);

  g_action_map_add_action (G_ACTION_MAP (self), G_ACTION (action));
}

void
fnl_window_set_action_enabled (FnlWindow *self, const char *name, gboolean enabled)
{
  g_simple_action_set_enabled (
      G_SIMPLE_ACTION (g_action_map_lookup_action (G_ACTION_MAP (self), name)), enabled);
}

void
fnl_window_update_actions (FnlWindow *self)
{
  fnl_window_set_action_enabled (self, "reload", self->file != NULL);
  fnl_window_set_action_enabled (self, "cancel-load", self->loader != NULL);
  fnl_window_set_action_enabled (self, "focus-next-area",
                                 fnl_timeline_get_session (self->timeline) != NULL);
}

void
fnl_window_init_actions (FnlWindow *self)
{
  static const GActionEntry actions[] = {
    { "open", on_open },
    { "open-uri", on_open_uri, "s" },
    { "reload", on_reload },
    { "cancel-load", on_cancel_load },
    { "clear-cache", on_clear_cache },
    { "show-panel", on_show_panel, "s" },
    { "focus-next-area", on_focus_next_area },
    { "next-hitch", on_step_hitch },
    { "previous-hitch", on_step_hitch },
  };
  g_autoptr (GSimpleActionGroup) settings = fnl_settings_create_actions ();

  gtk_widget_insert_action_group (GTK_WIDGET (self), "settings", G_ACTION_GROUP (settings));
  g_action_map_add_action_entries (G_ACTION_MAP (self), actions, G_N_ELEMENTS (actions), self);
  add_workspace_property (self, "show-side-panels");
  add_workspace_property (self, "show-bottom-panels");
  fnl_window_update_actions (self);
}
