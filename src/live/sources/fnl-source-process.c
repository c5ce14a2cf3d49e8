/* The source for a running process that sends no stream, so that only instruments record it. */

#include "config.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <signal.h>
#include <unistd.h>

#include "fnl-error.h"
#include "fnl-source-private.h"
#include "sampling/fnl-proc.h"

/* A process lives on after its main thread has exited. That thread stays listed as a zombie, so the
 * process is then alive only if a second thread is listed. */
static gboolean
is_alive (GPid pid)
{
  g_autoptr (GArray) others = NULL;
  FnlThreadStatus status;

  return fnl_proc_read_status (pid, pid, &status)
         || (others = fnl_proc_list_threads (pid))->len > 1;
}

static void
start (FnlSource *source)
{
  fnl_source_announce_process (source, source->pid, 0);
}

static FnlPeerState
await_peer (FnlSource *source, gint64 timeout, GCancellable *cancellable)
{
  if (!is_alive (source->pid))
    return FNL_PEER_GONE;

  g_usleep (timeout);
  return FNL_PEER_SILENT;
}

static GSocket *
connect_never (FnlSource *source, FnlAttempt previous, GCancellable *cancellable, GError **error)
{
  g_set_error (
      error, FNL_ERROR, FNL_ERROR_NO_DATA,
      _ ("%s neither uses the trace library nor runs with FENCELINE=1, so it can only be sampled"),
      source->title);
  return NULL;
}

static char *
finish (FnlSource *source, GCancellable *cancellable)
{
  return is_alive (source->pid) ? NULL : g_strdup_printf (_ ("%s has exited"), source->title);
}

/* Whether @pid is a live process and not just a thread. A thread's id has a /proc/ID folder too. */
static gboolean
is_process (GPid pid)
{
  return is_alive (pid) && (tgkill (pid, pid, 0) == 0 || errno == EPERM);
}

FnlSource *
fnl_source_new_for_process (GPid pid, GError **error)
{
  static const FnlSourceClass class = { connect_never, .finish = finish, .start = start,
                                        .await_peer = await_peer };
  g_autofree char *maps = g_strdup_printf ("/proc/%d/maps", pid);
  g_autofree char *text = NULL;
  FnlThreadStatus status = { "?" };
  FnlSource *game;
  FnlSource *self;

  g_return_val_if_fail (pid > 0, NULL);

  if ((game = fnl_source_new_for_pid (pid, NULL)) != NULL)
    return game;

  if (!is_process (pid))
    {
      g_set_error (error, FNL_ERROR, FNL_ERROR_NO_DATA, _ ("There is no process %d"), pid);
      return NULL;
    }

  if (!g_file_get_contents (maps, &text, NULL, NULL))
    {
      g_set_error (error, G_IO_ERROR, G_IO_ERROR_PERMISSION_DENIED,
                   _ ("Process %d is another user’s, or does not let itself be inspected"), pid);
      return NULL;
    }

  fnl_proc_read_status (pid, pid, &status);
  self = fnl_source_alloc (&class, sizeof *self, status.name, NULL);
  self->pid = pid;
  return self;
}
