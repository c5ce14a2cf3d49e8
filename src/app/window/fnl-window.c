#include "config.h"

#include "fnl-window-private.h"

#include <glib/gi18n-lib.h>

#include "fnl-settings.h"
#include "fnl-welcome-page.h"
#include "widgets/fnl-focus-guard.h"
#include "widgets/fnl-gtk-basics.h"

G_DEFINE_FINAL_TYPE (FnlWindow, fnl_window, ADW_TYPE_APPLICATION_WINDOW)

FnlWindow *
fnl_window_new (GtkApplication *application)
{
  g_return_val_if_fail (GTK_IS_APPLICATION (application), NULL);

  return g_object_new (FNL_TYPE_WINDOW, "application", application, NULL);
}

FnlWindow *
fnl_window_present_another (FnlWindow *self)
{
  FnlWindow *window = fnl_window_new (gtk_window_get_application (GTK_WINDOW (self)));

  gtk_window_present (GTK_WINDOW (window));

  return window;
}

FnlDocument *
fnl_window_get_document (FnlWindow *self)
{
  return self->document;
}

static void
on_message (FnlWindow *self, FnlMessageKind kind, const char *text)
{
  if (kind == FNL_MESSAGE_BRIEF)
    {
      g_autofree char *markup = g_markup_escape_text (text, -1);

      adw_toast_overlay_add_toast (self->toasts, adw_toast_new (markup));
    }
  else if (kind == FNL_MESSAGE_WITHDRAWN)
    fnl_notice_hide (self->notice);
  else
    fnl_notice_show (self->notice, kind, text);
}

static void
on_frame_markers_found (FnlWindow *self, const char *const *markers)
{
  fnl_notice_offer (self->frames_notice,
                    _ ("This trace marks no frames. Use one of these spans as frames:"),
                    "win.use-as-frames", markers);
}

static void
on_document_changed (FnlWindow *self)
{
  g_autofree char *title =
      fnl_document_dup_title (self->document) ?: g_strdup (g_get_application_name ());
  g_autofree char *folder = fnl_document_dup_folder (self->document);
  gboolean is_loading = fnl_document_is_loading (self->document);

  if (g_strcmp0 (title, gtk_window_get_title (GTK_WINDOW (self))) != 0)
    gtk_window_set_title (GTK_WINDOW (self), title);

  adw_window_title_set_title (self->title, title);
  adw_window_title_set_subtitle (self->title, folder);
  if (!is_loading)
    gtk_revealer_set_reveal_child (self->progress_revealer, FALSE);

  fnl_action_map_enable (self, "reload", fnl_document_get_file (self->document) != NULL);
  fnl_action_map_enable (self, "cancel-load", is_loading);
  fnl_window_update_live (self);
}

static void
on_selection_changed (FnlWindow *self, FnlTimelineChange change, FnlSelection *selection)
{
  const FnlSession *session = fnl_document_get_session (self->document);
  gboolean has_session = session != NULL;

  fnl_action_map_enable (self, "save-range", has_session && fnl_selection_has_range (selection));
  if ((change & FNL_CHANGE_SESSION) == 0)
    return;

  fnl_action_map_enable (self, "save", has_session);
  fnl_action_map_enable (self, "copy-finding", has_session);
  fnl_action_map_enable (self, "save-finding", has_session);
  fnl_action_map_enable (self, "focus-next-area", has_session);
  fnl_action_map_enable (self, "maximize-dock", has_session);
  fnl_action_map_enable (self, "use-as-frames", has_session && session->is_complete);
  fnl_notice_hide (self->frames_notice);
  if (has_session == gtk_widget_get_visible (self->session_buttons))
    return;

  gtk_widget_set_visible (self->session_buttons, has_session);
  gtk_stack_set_visible_child_name (self->pages, has_session ? "workspace" : "welcome");
  if (has_session)
    gtk_widget_grab_focus (GTK_WIDGET (self->workspace));
}

static void
restore_size (GtkWindow *window)
{
  int width, height;

  g_settings_get (fnl_settings_get (), "window-size", "(ii)", &width, &height);
  gtk_window_set_default_size (window, MAX (width, 1), MAX (height, 1));
  if (g_settings_get_boolean (fnl_settings_get (), "window-maximized"))
    gtk_window_maximize (window);
}

/* Replaces the underscores in the key names of GTK's shortcuts window, such as "Page_Up". */
static void
spell_key_names (GtkWidget *widget)
{
  if (GTK_IS_LABEL (widget) && gtk_widget_has_css_class (widget, "keycap"))
    {
      g_autofree char *name = g_strdup (gtk_label_get_text (GTK_LABEL (widget)));

      gtk_label_set_text (GTK_LABEL (widget), g_strdelimit (name, "_", ' '));
    }

  for (GtkWidget *child = gtk_widget_get_first_child (widget); child != NULL;
       child = gtk_widget_get_next_sibling (child))
    spell_key_names (child);
}

/* Maximises the window again, since GTK 4.8 on X11 loses a request made before it is mapped. */
static void
fnl_window_map (GtkWidget *widget)
{
  GtkShortcutsWindow *shortcuts =
      gtk_application_window_get_help_overlay (GTK_APPLICATION_WINDOW (widget));

  GTK_WIDGET_CLASS (fnl_window_parent_class)->map (widget);
  if (g_settings_get_boolean (fnl_settings_get (), "window-maximized"))
    gtk_window_maximize (GTK_WINDOW (widget));
  if (shortcuts != NULL)
    spell_key_names (GTK_WIDGET (shortcuts));
}

static void
fnl_window_unmap (GtkWidget *widget)
{
  GtkWindow *window = GTK_WINDOW (widget);
  int width, height;

  gtk_window_get_default_size (window, &width, &height);
  g_settings_set (fnl_settings_get (), "window-size", "(ii)", width, height);
  g_settings_set_boolean (fnl_settings_get (), "window-maximized",
                          gtk_window_is_maximized (window));

  GTK_WIDGET_CLASS (fnl_window_parent_class)->unmap (widget);
}

static void
fnl_window_dispose (GObject *object)
{
  FnlWindow *self = FNL_WINDOW (object);

  if (self->document != NULL)
    {
      g_signal_handlers_disconnect_by_data (self->document, self);
      g_signal_handlers_disconnect_by_data (
          fnl_timeline_get_selection (fnl_document_get_timeline (self->document)), self);
      fnl_document_close (self->document);
    }

  G_OBJECT_CLASS (fnl_window_parent_class)->dispose (object);

  g_clear_object (&self->document);
  g_clear_pointer (&self->abandoned_spools, g_ptr_array_unref);
}

static void
fnl_window_class_init (FnlWindowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = fnl_window_dispose;
  widget_class->map = fnl_window_map;
  widget_class->unmap = fnl_window_unmap;

  g_type_ensure (FNL_TYPE_LIVE_BAR);
  g_type_ensure (FNL_TYPE_NOTICE);
  g_type_ensure (FNL_TYPE_WELCOME_PAGE);
  g_type_ensure (FNL_TYPE_WORKSPACE);

  gtk_widget_class_set_template_from_resource (widget_class, FNL_UI_PATH "window/window.ui");
  gtk_widget_class_bind_template_child (widget_class, FnlWindow, toasts);
  gtk_widget_class_bind_template_child (widget_class, FnlWindow, title);
  gtk_widget_class_bind_template_child (widget_class, FnlWindow, recent_menu);
  gtk_widget_class_bind_template_child (widget_class, FnlWindow, session_buttons);
  gtk_widget_class_bind_template_child (widget_class, FnlWindow, search_button);
  gtk_widget_class_bind_template_child (widget_class, FnlWindow, progress_revealer);
  gtk_widget_class_bind_template_child (widget_class, FnlWindow, progress_label);
  gtk_widget_class_bind_template_child (widget_class, FnlWindow, progress_bar);
  gtk_widget_class_bind_template_child (widget_class, FnlWindow, live_bar);
  gtk_widget_class_bind_template_child (widget_class, FnlWindow, notice);
  gtk_widget_class_bind_template_child (widget_class, FnlWindow, frames_notice);
  gtk_widget_class_bind_template_child (widget_class, FnlWindow, pages);
  gtk_widget_class_bind_template_child (widget_class, FnlWindow, workspace);
}

static void
fnl_window_init (FnlWindow *self)
{
  FnlDocument *document = self->document = fnl_document_new ();
  FnlSelection *selection = fnl_timeline_get_selection (fnl_document_get_timeline (document));

  gtk_widget_init_template (GTK_WIDGET (self));
  fnl_workspace_set_document (self->workspace, document);
  g_object_bind_property (fnl_workspace_get_timeline_view (self->workspace), "searching",
                          self->search_button, "active", G_BINDING_BIDIRECTIONAL);

  fnl_window_init_actions (self);
  fnl_window_init_files (self);
  fnl_window_init_finding (self);
  fnl_window_init_live (self);
  fnl_window_init_saving (self);
  fnl_guard_focus (GTK_WINDOW (self));

  g_signal_connect_swapped (document, "changed", G_CALLBACK (on_document_changed), self);
  g_signal_connect_swapped (document, "message", G_CALLBACK (on_message), self);
  g_signal_connect_swapped (document, "frame-markers-found", G_CALLBACK (on_frame_markers_found),
                            self);
  g_signal_connect_swapped (selection, "changed", G_CALLBACK (on_selection_changed), self);
  on_document_changed (self);
  on_selection_changed (self, FNL_CHANGE_SESSION, selection);
  restore_size (GTK_WINDOW (self));
}
