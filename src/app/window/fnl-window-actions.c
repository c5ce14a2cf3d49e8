/* The actions of the window that have nothing to do with opening, saving or recording. */

#include "config.h"

#include "fnl-window-private.h"

#include <glib/gi18n-lib.h>

#include "cache/fnl-cache.h"
#include "fnl-program.h"
#include "fnl-settings.h"
#include "widgets/fnl-file-opener.h"
#include "widgets/fnl-gtk-basics.h"

#define FIRST_PAGE "getting-started.md"

static void
clear_cache_in_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  GError *error = NULL;

  if (fnl_cache_clear (&error))
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, error);
}

static void
on_cache_cleared (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (FnlDocument) document = data;
  g_autoptr (GError) error = NULL;

  if (g_task_propagate_boolean (G_TASK (result), &error))
    fnl_document_post_message (document, FNL_MESSAGE_BRIEF, _ ("Cache cleared"));
  else
    fnl_document_post_message (document, FNL_MESSAGE_ERROR, error->message);
}

/* Deleting gigabytes takes seconds, so it happens on another thread. */
static void
on_clear_cache (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  g_autoptr (GTask) task =
      g_task_new (NULL, NULL, on_cache_cleared, g_object_ref (FNL_WINDOW (data)->document));

  g_task_run_in_thread (task, clear_cache_in_thread);
}

static void
on_use_as_frames (GSimpleAction *action, GVariant *marker, gpointer data)
{
  fnl_document_use_as_frames (FNL_WINDOW (data)->document, g_variant_get_string (marker, NULL));
}

static void
on_show_panel (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  fnl_workspace_show_panel (FNL_WINDOW (data)->workspace, g_variant_get_string (parameter, NULL));
}

static void
on_focus_next_area (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  fnl_workspace_focus_next_area (FNL_WINDOW (data)->workspace);
}

static void
on_maximize_dock (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  fnl_workspace_toggle_maximized (FNL_WINDOW (data)->workspace);
}

static void
on_help (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  g_autofree char *path =
      fnl_program_find_file ("../docs/" FIRST_PAGE, "share/doc/fenceline/" FIRST_PAGE);

  if (path != NULL)
    fnl_open_text_file (data, FNL_WINDOW (data)->document, path, "text/markdown");
  else
    fnl_document_post_message (FNL_WINDOW (data)->document, FNL_MESSAGE_BRIEF,
                               _ ("The manual is not installed"));
}

static void
on_step_hitch (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  FnlWorkspace *workspace = FNL_WINDOW (data)->workspace;
  int step = g_str_equal (g_action_get_name (G_ACTION (action)), "next-hitch") ? 1 : -1;

  fnl_workspace_show_panel (workspace, "hitches");
  gtk_widget_activate_action (GTK_WIDGET (workspace), "hitches.step", "i", step);
}

void
fnl_window_init_actions (FnlWindow *self)
{
  static const GActionEntry actions[] = {
    { "use-as-frames", on_use_as_frames, "s" },
    { "clear-cache", on_clear_cache },
    { "show-panel", on_show_panel, "s" },
    { "focus-next-area", on_focus_next_area },
    { "maximize-dock", on_maximize_dock },
    { "help", on_help },
    { "next-hitch", on_step_hitch },
    { "previous-hitch", on_step_hitch },
  };
  g_autoptr (GSimpleActionGroup) settings = fnl_settings_create_actions ();

  gtk_widget_insert_action_group (GTK_WIDGET (self), "settings", G_ACTION_GROUP (settings));
  g_action_map_add_action_entries (G_ACTION_MAP (self), actions, G_N_ELEMENTS (actions), self);
  fnl_action_map_add_property (self, self->workspace, "show-side-panels");
  fnl_action_map_add_property (self, self->workspace, "show-bottom-panels");
}
