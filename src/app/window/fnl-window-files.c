/* How a session gets into the window: the dialog, drops, recent files, and loading. */

#include "config.h"

#include "fnl-window-private.h"

#include <glib/gi18n-lib.h>

#include "document/fnl-file-names.h"
#include "fnl-error.h"
#include "fnl-settings.h"
#include "fnl-tick-rate-dialog.h"
#include "widgets/fnl-file-dialog.h"

static void start_load (FnlWindow *self, GFile *file, const FnlReadOptions *options);

static void
set_file (FnlWindow *self, GFile *file)
{
  g_set_object (&self->file, file);
  g_clear_pointer (&self->input, fnl_input_free);
  if (file != NULL)
    self->input = fnl_input_new (g_file_peek_path (file));
}

static void
show_file_heading (FnlWindow *self, GFile *file)
{
  g_autofree char *name = file != NULL ? fnl_file_dup_display_name (file) : NULL;
  g_autofree char *folder = file != NULL ? fnl_file_dup_display_folder (file) : NULL;

  fnl_window_set_heading (self, name, folder);
}

void
fnl_window_show_losses (FnlWindow *self, const FnlSession *session)
{
  for (guint64 i = session->problems.first; i < session->problems.end; i++)
    {
      const FnlProblem *problem = fnl_paged_array_get (&session->problems, i);

      if (problem->severity == FNL_PROBLEM_LOSS)
        {
          g_autofree char *cause = fnl_session_dup_problem_text (session, problem);
          g_autofree char *text = g_strdup_printf (
              _ ("Part of this trace is missing, so figures may be short. %s"), cause);

          fnl_notice_show (self->notice, FNL_NOTICE_LOSS, text);
          return;
        }
    }
}

static void
end_load (FnlWindow *self)
{
  g_clear_pointer (&self->loader, fnl_loader_free);
  g_clear_pointer (&self->previous_session, fnl_session_unref);
  gtk_revealer_set_reveal_child (self->progress_revealer, FALSE);
  fnl_window_update_actions (self);
}

void
fnl_window_cancel_load (FnlWindow *self)
{
  if (self->loader == NULL)
    return;

  if (fnl_timeline_get_session (self->timeline) != self->previous_session)
    {
      fnl_timeline_set_session (self->timeline, self->previous_session);
      if (self->previous_session != NULL)
        {
          fnl_timeline_set_view (self->timeline, self->previous_view);
          fnl_timeline_set_range (self->timeline, self->previous_range);
        }
    }

  show_file_heading (self, self->file);
  end_load (self);
}

static void
on_load_progress (gpointer owner, double fraction, FnlSession *partial)
{
  FnlWindow *self = owner;

  gtk_revealer_set_reveal_child (self->progress_revealer, TRUE);
  if (fraction < 0)
    gtk_progress_bar_pulse (self->progress_bar);
  else
    gtk_progress_bar_set_fraction (self->progress_bar, fraction);

  if (partial == NULL || fnl_range_length (partial->extent) == 0)
    return;

  if (fnl_timeline_get_session (self->timeline) == self->previous_session)
    {
      self->previous_view = fnl_timeline_get_view (self->timeline);
      self->previous_range = fnl_timeline_get_range (self->timeline);
      show_file_heading (self, fnl_loader_get_file (self->loader));
    }

  fnl_timeline_set_session (self->timeline, partial);
}

static void
load_with_rate (GtkWidget *widget, GFile *file, const FnlReadOptions *options)
{
  start_load (FNL_WINDOW (widget), file, options);
}

static void
on_load_done (gpointer owner, FnlSession *session, const GError *error)
{
  FnlWindow *self = owner;
  GFile *file = fnl_loader_get_file (self->loader);

  if (g_error_matches (error, FNL_ERROR, FNL_ERROR_NO_TICK_RATE))
    {
      fnl_tick_rate_dialog_ask (GTK_WIDGET (self), self->loader, load_with_rate);
      fnl_window_cancel_load (self);
      return;
    }

  if (session == NULL)
    {
      if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND)
          || g_error_matches (error, G_FILE_ERROR, G_FILE_ERROR_NOENT))
        fnl_settings_remove_recent (FNL_RECENT_FILES, file);

      fnl_window_cancel_load (self);
      fnl_window_show_error (self, error->message);
      return;
    }

  set_file (self, file);
  fnl_window_watch_damage (self, fnl_loader_get_damaged (self->loader));
  fnl_read_options_clear (&self->options);
  fnl_read_options_init_copy (&self->options, fnl_loader_get_options (self->loader));
  end_load (self);

  fnl_settings_add_recent (FNL_RECENT_FILES, self->file);
  show_file_heading (self, self->file);
  fnl_timeline_set_session (self->timeline, session);
  fnl_notice_hide (self->notice);
  fnl_window_show_losses (self, session);
}

static void
start_load (FnlWindow *self, GFile *file, const FnlReadOptions *options)
{
  static const FnlLoaderFuncs funcs = { on_load_progress, on_load_done, .watches_damage = TRUE };
  g_autofree char *name = fnl_file_dup_display_name (file);
  g_autofree char *text = g_strdup_printf (_ ("Loading %s…"), name);
  FnlSession *session;

  fnl_window_cancel_load (self);

  session = fnl_timeline_get_session (self->timeline);
  self->previous_session = session != NULL ? fnl_session_ref (session) : NULL;
  self->loader = fnl_loader_new (file, options, &funcs, self);

  gtk_label_set_text (self->progress_label, text);
  fnl_window_update_actions (self);
}

static void
open_in_new_window (FnlWindow *self, GFile *file, const FnlReadOptions *options)
{
  FnlWindow *window = fnl_window_new (gtk_window_get_application (GTK_WINDOW (self)));

  start_load (window, file, options);
  gtk_window_present (GTK_WINDOW (window));
}

static void
open_with_options (FnlWindow *self, GFile *file, const FnlReadOptions *options)
{
  if (self->recording != NULL
      || (self->file == NULL && self->loader == NULL
          && fnl_timeline_get_session (self->timeline) != NULL))
    open_in_new_window (self, file, options);
  else
    start_load (self, file, options);
}

void
fnl_window_open (FnlWindow *self, GFile *file)
{
  open_with_options (self, file, NULL);
}

void
fnl_window_reload (FnlWindow *self, const FnlReadOptions *options)
{
  if (self->file != NULL)
    start_load (self, self->file, options);
}

void
fnl_window_show_session (FnlWindow *self,
                         FnlSession *session,
                         const char *title,
                         const char *subtitle)
{
  const FnlSession *shown = fnl_timeline_get_session (self->timeline);

  if (shown == NULL || session == NULL || shown->lineage != session->lineage)
    fnl_notice_hide (self->notice);

  set_file (self, NULL);
  fnl_window_watch_damage (self, NULL);
  fnl_read_options_clear (&self->options);
  end_load (self);
  fnl_window_set_heading (self, title, subtitle);
  fnl_timeline_set_session (self->timeline, session);
}

GFile *
fnl_window_get_file (FnlWindow *self)
{
  return self->file;
}

const FnlReadOptions *
fnl_window_get_read_options (FnlWindow *self)
{
  return &self->options;
}

gboolean
fnl_window_is_loading (FnlWindow *self)
{
  return self->loader != NULL;
}

/* Of several files, the first takes this window. */
static void
open_one_of_several (GtkWidget *widget, GFile *file, const char *encoding)
{
  FnlWindow *self = FNL_WINDOW (widget);
  const FnlReadOptions options = { .encoding = encoding };

  if (self->loader != NULL)
    open_in_new_window (self, file, &options);
  else
    open_with_options (self, file, &options);
}

void
fnl_window_choose_files (FnlWindow *self)
{
  fnl_file_dialog_open (GTK_WIDGET (self), _ ("Open Trace"), TRUE, open_one_of_several);
}

static gboolean
on_drop (GtkWidget *widget, const GValue *value)
{
  g_autoptr (GSList) files = gdk_file_list_get_files (g_value_get_boxed (value));

  for (const GSList *link = files; link != NULL; link = link->next)
    open_one_of_several (widget, link->data, NULL);

  return files != NULL;
}

static void
update_recent_menu (FnlWindow *self)
{
  fnl_settings_fill_recent_menu (FNL_RECENT_FILES, self->recent_menu, "win.open-uri");
  if (g_menu_model_get_n_items (G_MENU_MODEL (self->recent_menu)) == 0)
    g_menu_append (self->recent_menu, _ ("No Recent Files"), "win.none");
}

void
fnl_window_init_files (FnlWindow *self)
{
  GtkDropTarget *target = gtk_drop_target_new (GDK_TYPE_FILE_LIST, GDK_ACTION_COPY);

  g_signal_connect_swapped (target, "drop", G_CALLBACK (on_drop), self);
  gtk_widget_add_controller (GTK_WIDGET (self), GTK_EVENT_CONTROLLER (target));

  g_signal_connect_object (fnl_settings_get (), "changed::" FNL_RECENT_FILES,
                           G_CALLBACK (update_recent_menu), self, G_CONNECT_SWAPPED);
  update_recent_menu (self);
}

void
fnl_window_dispose_files (FnlWindow *self)
{
  g_clear_pointer (&self->loader, fnl_loader_free);
  g_clear_pointer (&self->previous_session, fnl_session_unref);
  set_file (self, NULL);
  fnl_window_watch_damage (self, NULL);
  fnl_read_options_clear (&self->options);
}
