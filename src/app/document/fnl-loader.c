#include "config.h"

#include "fnl-loader.h"

#include <glib/gi18n-lib.h>

#include "fnl-input.h"
#include "fnl-settings.h"

#define PROGRESS_INTERVAL_MS 100

/* The loader is reference-counted, because the loading thread may outlive its owner. */
struct _FnlLoader
{
  GFile *file;
  FnlReadOptions options;
  const FnlLoaderFuncs *funcs;
  gpointer owner;
  GCancellable *cancellable;
  guint progress_source;
  gboolean uses_cache;
  GCancellable *damaged; /* cancelled if the cached index proves damaged; or NULL */

  GMutex mutex; /* guards `fraction` and `partial`, which the loading thread writes */
  double fraction;
  FnlSession *partial;
};

static gboolean is_cache_off;

void
fnl_loader_turn_cache_off (void)
{
  is_cache_off = TRUE;
}

static void
loader_clear (gpointer data)
{
  FnlLoader *self = data;

  g_object_unref (self->file);
  g_object_unref (self->cancellable);
  g_clear_object (&self->damaged);
  fnl_read_options_clear (&self->options);
  g_clear_pointer (&self->partial, fnl_session_unref);
  g_mutex_clear (&self->mutex);
}

static void
store_fraction (double fraction, gpointer data)
{
  FnlLoader *self = data;

  g_mutex_lock (&self->mutex);
  self->fraction = fraction;
  g_mutex_unlock (&self->mutex);
}

static void
store_partial (FnlSession *session, gpointer data)
{
  FnlLoader *self = data;

  g_mutex_lock (&self->mutex);
  g_clear_pointer (&self->partial, fnl_session_unref);
  self->partial = fnl_session_ref (session);
  g_mutex_unlock (&self->mutex);
}

static gboolean
report_progress (gpointer data)
{
  FnlLoader *self = data;
  g_autoptr (FnlSession) partial = NULL;
  double fraction;

  g_mutex_lock (&self->mutex);
  fraction = self->fraction;
  partial = g_steal_pointer (&self->partial);
  g_mutex_unlock (&self->mutex);

  if (self->funcs->progress != NULL)
    self->funcs->progress (self->owner, fraction, partial);

  return G_SOURCE_CONTINUE;
}

static void
load_in_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  FnlLoader *self = data;
  const FnlLoadObserver observer = { store_fraction, store_partial, self };
  const char *path = g_file_peek_path (self->file);
  G_GNUC_UNUSED g_autoptr (FnlInput) input = path != NULL ? fnl_input_new (path) : NULL;
  GError *error = NULL;
  FnlSession *session;

  if (path == NULL)
    {
      g_autofree char *uri = g_file_get_uri (self->file);

      g_task_return_new_error (task, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                               _ ("%s is not a local file. Copy it to this computer first."), uri);
      return;
    }

  session = self->uses_cache ? fnl_load_cached (path, &self->options, &observer, self->damaged,
                                                cancellable, &error)
                             : fnl_load (path, &self->options, &observer, cancellable, &error);
  if (session != NULL)
    g_task_return_pointer (task, session, (GDestroyNotify) fnl_session_unref);
  else
    g_task_return_error (task, error);
}

static void
on_loaded (GObject *source, GAsyncResult *result, gpointer data)
{
  FnlLoader *self = data;
  g_autoptr (GError) error = NULL;
  g_autoptr (FnlSession) session = g_task_propagate_pointer (G_TASK (result), &error);

  g_clear_handle_id (&self->progress_source, g_source_remove);
  if (!g_cancellable_is_cancelled (self->cancellable))
    self->funcs->done (self->owner, session, error);

  g_rc_box_release_full (self, loader_clear);
}

FnlLoader *
fnl_loader_new (GFile *file,
                const FnlReadOptions *options,
                const FnlLoaderFuncs *funcs,
                gpointer owner)
{
  g_autoptr (GTask) task = NULL;
  FnlLoader *self;

  g_return_val_if_fail (G_IS_FILE (file) && funcs->done != NULL, NULL);

  self = g_rc_box_new0 (FnlLoader);
  self->file = g_object_ref (file);
  self->funcs = funcs;
  self->owner = owner;
  self->fraction = -1;
  self->cancellable = g_cancellable_new ();
  self->uses_cache = !is_cache_off && g_settings_get_boolean (fnl_settings_get (), "use-cache");
  self->damaged = funcs->watches_damage ? g_cancellable_new () : NULL;
  self->progress_source = g_timeout_add (PROGRESS_INTERVAL_MS, report_progress, self);
  g_mutex_init (&self->mutex);
  fnl_read_options_init_copy (&self->options, options);

  task = g_task_new (NULL, self->cancellable, on_loaded, g_rc_box_acquire (self));
  g_task_set_task_data (task, self, NULL);
  g_task_run_in_thread (task, load_in_thread);

  return self;
}

void
fnl_loader_free (FnlLoader *self)
{
  g_cancellable_cancel (self->cancellable);
  g_clear_handle_id (&self->progress_source, g_source_remove);
  g_rc_box_release_full (self, loader_clear);
}

GFile *
fnl_loader_get_file (const FnlLoader *self)
{
  return self->file;
}

const FnlReadOptions *
fnl_loader_get_options (const FnlLoader *self)
{
  return &self->options;
}

GCancellable *
fnl_loader_get_damaged (const FnlLoader *self)
{
  return self->damaged;
}
