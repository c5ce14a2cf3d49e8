#include "config.h"

#include "fnl-window-private.h"

#include "fnl-settings.h"
#include "fnl-welcome-page.h"
#include "live/fnl-window-live.h"

G_DEFINE_FINAL_TYPE (FnlWindow, fnl_window, ADW_TYPE_APPLICATION_WINDOW)

FnlWindow *
fnl_window_new (GtkApplication *application)
{
  return g_object_new (FNL_TYPE_WINDOW, "application", application, NULL);
}

FnlWindow *
fnl_window_of (gpointer widget)
{
  return FNL_WINDOW (gtk_widget_get_root (widget));
}

FnlTimeline *
fnl_window_get_timeline (FnlWindow *self)
{
  return self->timeline;
}

FnlPanel *
fnl_window_get_panel (FnlWindow *self, const char *id)
{
  return fnl_workspace_get_panel (self->workspace, id);
}

void
fnl_window_show_panel (FnlWindow *self, const char *id)
{
  fnl_workspace_show_panel (self->workspace, id);
}

void
fnl_window_show_error (FnlWindow *self, const char *message)
{
  fnl_notice_show (self->notice, FNL_NOTICE_ERROR, message);
}

void
fnl_window_show_toast (FnlWindow *self, const char *message)
{
  g_autofree char *markup = g_markup_escape_text (message, -1);

  adw_toast_overlay_add_toast (self->toasts, adw_toast_new (markup));
}

void
fnl_window_set_heading (FnlWindow *self, const char *title, const char *subtitle)
{
  if (title == NULL)
    title = g_get_application_name ();

  if (g_strcmp0 (title, gtk_window_get_title (GTK_WINDOW (self))) != 0)
    gtk_window_set_title (GTK_WINDOW (self), title);

  adw_window_title_set_title (self->title, title);
  adw_window_title_set_subtitle (self->title, subtitle);
}

static void
on_timeline_changed (FnlWindow *self, FnlTimelineChange change)
{
  gboolean has_session = fnl_timeline_get_session (self->timeline) != NULL;

  if ((change & FNL_CHANGE_SESSION) == 0
      || has_session == gtk_widget_get_visible (self->session_buttons))
    return;

  gtk_widget_set_visible (self->session_buttons, has_session);
  gtk_stack_set_visible_child_name (self->pages, has_session ? "workspace" : "welcome");
  fnl_window_update_actions (self);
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

  fnl_window_close_recording (self);
  fnl_window_dispose_files (self);
  fnl_window_dispose_frames (self);
  if (self->timeline != NULL)
    g_signal_handlers_disconnect_by_data (self->timeline, self);

  G_OBJECT_CLASS (fnl_window_parent_class)->dispose (object);

  g_clear_object (&self->timeline);
}

static void
fnl_window_class_init (FnlWindowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = fnl_window_dispose;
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
  self->timeline = fnl_timeline_new ();

  gtk_widget_init_template (GTK_WIDGET (self));
  fnl_workspace_set_timeline (self->workspace, self->timeline);
  g_object_bind_property (fnl_workspace_get_timeline_view (self->workspace), "searching",
                          self->search_button, "active", G_BINDING_BIDIRECTIONAL);
  g_signal_connect_swapped (self->timeline, "changed", G_CALLBACK (on_timeline_changed), self);

  fnl_window_init_actions (self);
  fnl_window_init_files (self);
  fnl_window_init_frames (self);
  fnl_window_init_live (self);
  fnl_window_init_export (self);
  fnl_window_set_heading (self, NULL, NULL);
  restore_size (GTK_WINDOW (self));
}
