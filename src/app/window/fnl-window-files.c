/* The ways to open a file in a window: the dialog, drag and drop, recent files and reloading. */

#include "config.h"

#include "fnl-window-private.h"

#include <glib/gi18n-lib.h>

#include "fnl-error.h"
#include "fnl-file-names.h"
#include "fnl-settings.h"
#include "widgets/fnl-file-dialog.h"
#include "widgets/fnl-tick-rate-dialog.h"

static void load (GtkWidget *window, GFile *file, const FnlReadOptions *options);

/* Closing the window cancels its load, so @window is alive unless the load was cancelled. */
static void
on_loaded (GObject *source, GAsyncResult *result, gpointer window)
{
  g_autoptr (GError) error = NULL;
  const FnlLoader *loader;

  if (fnl_document_load_finish (FNL_DOCUMENT (source), result, &loader, &error))
    return;

  if (g_error_matches (error, FNL_ERROR, FNL_ERROR_NO_TICK_RATE))
    fnl_tick_rate_dialog_ask (window, loader, load);
  else if (!g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    fnl_document_post_message (FNL_DOCUMENT (source), FNL_MESSAGE_ERROR, error->message);
}

static void
load (GtkWidget *window, GFile *file, const FnlReadOptions *options)
{
  fnl_document_load_async (FNL_WINDOW (window)->document, file, options, on_loaded, window);
}

static void
on_load_progress (FnlWindow *self, GFile *file, double fraction)
{
  if (!gtk_revealer_get_reveal_child (self->progress_revealer))
    {
      g_autofree char *name = fnl_file_dup_display_name (file);
      g_autofree char *text = g_strdup_printf (_ ("Loading %s…"), name);

      gtk_label_set_text (self->progress_label, text);
      gtk_revealer_set_reveal_child (self->progress_revealer, TRUE);
    }

  if (fraction < 0)
    gtk_progress_bar_pulse (self->progress_bar);
  else
    gtk_progress_bar_set_fraction (self->progress_bar, fraction);
}

/* Whether @document has a recording, or a session that came from no file. That could not be loaded
 * again, so opening a file must not replace it. */
static gboolean
has_session_without_file (FnlDocument *document)
{
  return fnl_document_get_recording (document) != NULL
         || (fnl_document_get_file (document) == NULL && !fnl_document_is_loading (document)
             && fnl_document_get_session (document) != NULL);
}

void
fnl_window_open (FnlWindow *self, GFile *file)
{
  g_return_if_fail (FNL_IS_WINDOW (self) && G_IS_FILE (file));

  if (has_session_without_file (self->document))
    self = fnl_window_present_another (self);

  load (GTK_WIDGET (self), file, NULL);
}

/* The first of several files takes this window, and each of the others gets a new one. */
static void
open_one_of_several (GtkWidget *widget, GFile *file, const char *encoding)
{
  FnlWindow *self = FNL_WINDOW (widget);

  if (fnl_document_is_loading (self->document) || has_session_without_file (self->document))
    self = fnl_window_present_another (self);

  load (GTK_WIDGET (self), file, &(FnlReadOptions){ .encoding = encoding });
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
on_open (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  fnl_file_dialog_open (data, _ ("Open Trace"), TRUE, open_one_of_several);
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
  FnlDocument *document = FNL_WINDOW (data)->document;

  load (data, fnl_document_get_file (document), fnl_document_get_read_options (document));
}

static void
on_cancel_load (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  fnl_document_cancel_load (FNL_WINDOW (data)->document);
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
  static const GActionEntry actions[] = {
    { "open", on_open },
    { "open-uri", on_open_uri, "s" },
    { "reload", on_reload },
    { "cancel-load", on_cancel_load },
  };
  GtkDropTarget *target = gtk_drop_target_new (GDK_TYPE_FILE_LIST, GDK_ACTION_COPY);

  g_action_map_add_action_entries (G_ACTION_MAP (self), actions, G_N_ELEMENTS (actions), self);
  g_signal_connect_swapped (self->document, "load-progress", G_CALLBACK (on_load_progress), self);

  g_signal_connect_swapped (target, "drop", G_CALLBACK (on_drop), self);
  gtk_widget_add_controller (GTK_WIDGET (self), GTK_EVENT_CONTROLLER (target));

  g_signal_connect_object (fnl_settings_get (), "changed::" FNL_RECENT_FILES,
                           G_CALLBACK (update_recent_menu), self, G_CONNECT_SWAPPED);
  update_recent_menu (self);
}
