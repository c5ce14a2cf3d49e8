/* Writes a file off the main thread. */

#include "config.h"

#include "fnl-window-private.h"

#include <glib/gi18n-lib.h>

#include "document/fnl-file-names.h"
#include "fnl-input.h"

typedef struct
{
  GWeakRef window;
  GApplication *application;
  GFile *file;
  const FnlSaveFuncs *funcs;
  gpointer data;
} Save;

static void
run_save (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  const Save *save = data;
  const char *path = g_file_peek_path (save->file);
  GError *error = NULL;

  if (fnl_inputs_check_output (path, &error) && save->funcs->write (save->data, path, &error))
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, error);
}

static void
on_saved (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autofree Save *save = data;
  g_autoptr (FnlWindow) window = g_weak_ref_get (&save->window);
  g_autofree char *name = fnl_file_dup_display_name (save->file);
  g_autofree char *message = g_strdup_printf (_ ("Saved %s"), name);
  g_autoptr (GError) error = NULL;

  g_task_propagate_boolean (G_TASK (result), &error);
  if (window != NULL && error != NULL)
    fnl_window_show_error (window, error->message);
  else if (window != NULL)
    fnl_window_show_toast (window, message);
  else if (error != NULL)
    g_printerr ("%s: %s\n", g_get_prgname (), error->message);

  if (error == NULL && save->funcs->saved != NULL)
    save->funcs->saved (window, save->file, save->data);

  save->funcs->free_data (save->data);
  g_object_unref (save->file);
  g_weak_ref_clear (&save->window);
  g_application_release (save->application);
}

void
fnl_window_save_file (FnlWindow *self, GFile *file, const FnlSaveFuncs *funcs, gpointer data)
{
  Save *save = g_new (Save, 1);
  g_autoptr (GTask) task = g_task_new (NULL, NULL, on_saved, save);

  *save = (Save){ .application = g_application_get_default (),
                  .file = g_object_ref (file),
                  .funcs = funcs,
                  .data = data };
  g_weak_ref_init (&save->window, self);
  g_application_hold (save->application);

  g_task_set_task_data (task, save, NULL);
  g_task_run_in_thread (task, run_save);
}
