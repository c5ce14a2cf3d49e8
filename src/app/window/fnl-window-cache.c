/* The window's part in the cache: clearing it, and recovering from an index that is damaged. */

#include "config.h"

#include "fnl-window-private.h"

#include <glib/gi18n-lib.h>

#include "cache/fnl-cache.h"

static gboolean
on_damage (GCancellable *damaged, gpointer data)
{
  FnlWindow *self = data;

  self->damage_source = 0;
  if (self->loader == NULL)
    fnl_window_reload (self, &self->options);
  fnl_window_show_error (
      self,
      _ ("The cached index of this trace is damaged. Figures are wrong until the trace has been read again."));

  return G_SOURCE_REMOVE;
}

void
fnl_window_watch_damage (FnlWindow *self, GCancellable *damaged)
{
  g_autoptr (GSource) source = NULL;

  g_clear_handle_id (&self->damage_source, g_source_remove);
  if (damaged == NULL)
    return;

  source = g_cancellable_source_new (damaged);
  g_source_set_callback (source, G_SOURCE_FUNC (on_damage), self, NULL);
  self->damage_source = g_source_attach (source, NULL);
}

/* Unlinking gigabytes takes seconds. */
static void
clear_in_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  GError *error = NULL;

  if (fnl_cache_clear (&error))
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, error);
}

static void
on_cleared (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (GError) error = NULL;

  if (gtk_window_get_application (GTK_WINDOW (source)) == NULL)
    return;

  if (g_task_propagate_boolean (G_TASK (result), &error))
    fnl_window_show_toast (FNL_WINDOW (source), _ ("Cache cleared"));
  else
    fnl_window_show_error (FNL_WINDOW (source), error->message);
}

void
fnl_window_clear_cache (FnlWindow *self)
{
  g_autoptr (GTask) task = g_task_new (self, NULL, on_cleared, NULL);

  g_task_run_in_thread (task, clear_in_thread);
}
