/* The source that launches a program. The trace library, whether linked by the program, the Vulkan
 * layer or the OpenGL library, connects to the socket in FENCELINE_CONNECT as it starts, so that
 * nothing is missed. */

#include "config.h"

#include <gio/gunixsocketaddress.h>
#include <glib/gi18n-lib.h>
#include <signal.h>
#include <unistd.h>

#include "fnl-basics.h"
#include "fnl-descendants.h"
#include "fnl-error.h"
#include "fnl-preloading.h"
#include "fnl-program.h"
#include "fnl-source-private.h"
#include "fnl-text.h"

#define MANIFEST "vulkan/implicit_layer.d/VkLayer_fenceline.json"
#define POLL_INTERVAL (20 * G_TIME_SPAN_MILLISECOND)
#define TERMINATION_GRACE (3 * G_TIME_SPAN_SECOND)
#define SEARCH_INTERVAL (100 * G_TIME_SPAN_MILLISECOND)

/* A process in the middle of an exec has no readable environment, so it cannot be recognised as one
 * of the program's. Waiting for it ends after this long. */
#define EXEC_PATIENCE (500 * G_TIME_SPAN_MILLISECOND)

/* The user is told what the recording is waiting for after this long. */
#define HINT_DELAY (5 * G_TIME_SPAN_SECOND)

typedef struct
{
  FnlSource source;
  GSocket *listener;
  GSocket *accepted; /* a connection that the recording has not taken yet, or NULL */
  GPid accepted_pid;
  GPtrArray *probes;        /* FnlLaunchProbe */
  FnlLaunchProbe *answered; /* the probe whose connection is waiting to be taken, or NULL */
  GSubprocess *process;
  gboolean ends_with_recording;
  gboolean has_layer;
  char *variable;  /* "FENCELINE_CONNECT=…", which marks the program's processes */
  GArray *callers; /* the GPid of each process that has connected */
  gint64 start_timeout;

  /* The times from `launched` to `next_search` are on the monotonic clock. */
  gint64 launched;
  /* When the program last ran, or a process that may be the game was connected. */
  gint64 last_active;
  gint64 last_found; /* when any of the program's processes was last seen */
  gint64 next_search;

  gboolean has_explained_silence;
  gboolean has_explained_wait;
  gboolean is_over; /* nothing more is expected to connect */
} LaunchSource;

/* GLib reaps the child on a thread of its own, after which the process has no identifier. */
static gboolean
has_exited (const LaunchSource *self)
{
  return g_subprocess_get_identifier (self->process) == NULL;
}

static char *
describe_exit (const LaunchSource *self)
{
  int signal_number;

  g_subprocess_wait (self->process, NULL, NULL);
  if (g_subprocess_get_if_exited (self->process))
    return g_strdup_printf (_ ("%s exited with status %d"), self->source.title,
                            g_subprocess_get_exit_status (self->process));

  signal_number = g_subprocess_get_term_sig (self->process);
  return g_strdup_printf (_ ("%s was ended by signal %d (%s)"), self->source.title, signal_number,
                          g_strsignal (signal_number));
}

static void
set_silence_error (const LaunchSource *self, GError **error)
{
  g_autofree char *exit = describe_exit (self);

  if (self->source.lacks_32_bit)
    g_set_error (
        error, FNL_ERROR, FNL_ERROR_NO_DATA,
        /* Translators: %s is a sentence such as "game exited with status 1". */
        _ ("%s, and nothing was recorded: it is a 32-bit program, and Fenceline’s 32-bit libraries are not installed"),
        exit);
  else if (self->has_layer)
    g_set_error (
        error, FNL_ERROR, FNL_ERROR_NO_DATA,
        /* Translators: %s is a sentence such as "game exited with status 1". */
        _ ("%s, and reported nothing through Vulkan, OpenGL, Tracy or the trace library, so nothing was recorded"),
        exit);
  else
    g_set_error (
        error, FNL_ERROR, FNL_ERROR_NO_DATA,
        /* Translators: %s is a sentence such as "game exited with status 1". */
        _ ("%s, and nothing was recorded: it uses neither Tracy nor the trace library, and Fenceline’s Vulkan layer is not installed"),
        exit);
}

/* Sends @notice to the user, and frees it. */
static void
notify (LaunchSource *self, char *notice)
{
  self->source.notify (self->source.notify_data, notice);
  g_free (notice);
}

static void
explain_silence (LaunchSource *self)
{
  const char *title = self->source.title;

  self->has_explained_silence = TRUE;
  if (self->source.lacks_32_bit)
    notify (
        self,
        g_strdup_printf (
            _ ("No frames from %s yet: it is a 32-bit program. Install Fenceline’s 32-bit libraries"),
            title));
  else if (!self->has_layer)
    notify (self,
            g_strdup_printf (
                _ ("No frames from %s yet. If it uses Vulkan, install Fenceline’s Vulkan layer"),
                title));
  else
    notify (
        self,
        g_strdup_printf (
            _ ("No frames from %s yet. A 32-bit game needs Fenceline’s 32-bit libraries, and a static one the trace library. For a game in a container or a sandbox, run Fenceline in there too. If a launcher that was already running starts the game, set FENCELINE=1 there and attach"),
            title));
}

/* Whether to stop waiting for connections: the program has exited, and the processes that it left
 * behind have exited too, or have not connected within `start_timeout`. */
static gboolean
check_is_over (LaunchSource *self, gint64 now)
{
  g_autoptr (GArray) left = NULL;
  g_autofree char *name = NULL, *printable = NULL;
  gboolean may_lack_some = FALSE;

  if (!has_exited (self) || self->source.is_connected)
    self->last_active = self->last_found = now;
  if (self->last_active == now || now < self->next_search)
    return FALSE;

  self->next_search = now + SEARCH_INTERVAL;
  left = fnl_descendants_list (self->variable, &may_lack_some);
  if (left->len == 0)
    return !may_lack_some || now - self->last_found >= EXEC_PATIENCE;

  self->last_found = now;
  name = fnl_descendants_dup_name (g_array_index (left, GPid, 0));
  printable = fnl_text_dup_printable (name);
  if (now - self->last_active >= self->start_timeout)
    {
      notify (self, g_strdup_printf (_ ("Stopped waiting for %s, which %s left running"), printable,
                                     self->source.title));
      return TRUE;
    }

  if (now - self->last_active >= HINT_DELAY && !self->has_explained_wait)
    {
      self->has_explained_wait = TRUE;
      notify (
          self,
          g_strdup_printf (
              _ ("Waiting for %s, which %s left running. If that is not the game, stop the recording"),
              printable, self->source.title));
    }
  return FALSE;
}

static FnlLaunchProbe *
poll_probes (LaunchSource *self, GCancellable *cancellable)
{
  FNL_PTR_ARRAY_FOREACH (FnlLaunchProbe, probe, self->probes)
    if (probe->poll (probe, self->accepted != NULL ? self->accepted_pid : 0, cancellable))
      return probe;

  return NULL;
}

static FnlPeerState
await_peer (FnlSource *source, gint64 timeout, GCancellable *cancellable)
{
  LaunchSource *self = (LaunchSource *) source;
  gint64 now = g_get_monotonic_time ();

  if (!self->is_over)
    self->is_over = check_is_over (self, now);
  if (self->accepted == NULL && !self->is_over && timeout > 0)
    g_socket_condition_timed_wait (self->listener, G_IO_IN, timeout, cancellable, NULL);

  while (self->accepted == NULL
         && (self->accepted = g_socket_accept (self->listener, NULL, NULL)) != NULL)
    if (!fnl_socket_check_same_user (self->accepted, &self->accepted_pid, NULL))
      g_clear_object (&self->accepted);
    else
      g_array_append_val (self->callers, self->accepted_pid);

  if (self->callers->len == 0 && !self->has_explained_silence && now - self->launched >= HINT_DELAY)
    explain_silence (self);

  /* If a launch probe has switched the protocol, but its connection ended before any data, switch
   * back to the trace library's protocol. */
  if (source->protocol->hosts_layer)
    fnl_source_set_protocol (source, &fnl_fenceline_protocol);

  /* While the trace library's stream is being received, poll the launch probes only when another
   * process connects. */
  self->answered =
      self->accepted != NULL || !source->is_received ? poll_probes (self, cancellable) : NULL;

  if (self->accepted != NULL || self->answered != NULL)
    return FNL_PEER_CALLING;
  return self->is_over ? FNL_PEER_GONE : FNL_PEER_SILENT;
}

/* Waits for the program's next connection. It may be called several times, since a launcher or a
 * GPU detection helper may use Vulkan before the game does. */
static GSocket *
wait_for_program (FnlSource *source, FnlAttempt previous, GCancellable *cancellable, GError **error)
{
  LaunchSource *self = (LaunchSource *) source;
  FnlPeerState state;

  while ((state = await_peer (source, POLL_INTERVAL, cancellable)) == FNL_PEER_SILENT)
    if (g_cancellable_set_error_if_cancelled (cancellable, error))
      return NULL;

  if (self->answered != NULL)
    {
      g_autoptr (GSocket) layer = g_steal_pointer (&self->accepted);

      return self->answered->take (self->answered, source, self->listener, layer);
    }

  if (state == FNL_PEER_GONE && previous == FNL_ATTEMPT_NONE)
    set_silence_error (self, error);
  return g_steal_pointer (&self->accepted);
}

static void
stop_listening (FnlSource *source)
{
  g_clear_object (&((LaunchSource *) source)->listener);
  g_clear_object (&((LaunchSource *) source)->accepted);
}

/* Returns an FnlDescendant for each process to terminate along with the program: those that have
 * connected, and the program's descendants, since a game that is still loading has not connected
 * yet. */
static GArray *
list_others (LaunchSource *self)
{
  g_autoptr (GArray) running = fnl_descendants_list (self->variable, NULL);
  GArray *others = g_array_new (FALSE, FALSE, sizeof (FnlDescendant));

  if (!has_exited (self))
    fnl_descendants_add_attached (others, self->source.pid);

  FNL_ARRAY_FOREACH (const GPid, pid, running)
    FNL_ARRAY_FOREACH (const GPid, caller, self->callers)
      if (*pid == *caller && *pid != self->source.pid)
        fnl_descendants_add (others, *pid);

  return others;
}

/* Terminates the program. Its other processes are signalled directly, since a launcher may have
 * exited, or may not pass the signal on to the game. */
static void
end_program (LaunchSource *self)
{
  g_autoptr (GArray) others = list_others (self);
  gint64 deadline = g_get_monotonic_time () + TERMINATION_GRACE;

  g_subprocess_send_signal (self->process, SIGTERM);
  fnl_descendants_signal (others, SIGTERM);
  while ((!has_exited (self) || fnl_descendants_signal (others, 0))
         && g_get_monotonic_time () < deadline)
    g_usleep (POLL_INTERVAL);
  g_subprocess_force_exit (self->process);
  fnl_descendants_signal (others, SIGKILL);
}

static char *
finish (FnlSource *source, GCancellable *cancellable)
{
  LaunchSource *self = (LaunchSource *) source;
  const char *refusal = NULL;
  g_autofree char *exit = NULL;

  for (guint i = 0; i < self->probes->len && refusal == NULL; i++)
    refusal = ((const FnlLaunchProbe *) self->probes->pdata[i])->refusal;

  while (!has_exited (self) && !g_cancellable_is_cancelled (cancellable))
    g_usleep (POLL_INTERVAL);

  if (has_exited (self))
    exit = describe_exit (self);
  if (self->ends_with_recording && g_cancellable_is_cancelled (cancellable))
    end_program (self);

  return refusal != NULL && exit != NULL ? g_strconcat (exit, ". ", refusal, NULL)
                                         : g_strdup (refusal != NULL ? refusal : exit);
}

static void
clear (FnlSource *source)
{
  stop_listening (source);
  g_clear_object (&((LaunchSource *) source)->process);
  g_ptr_array_unref (((LaunchSource *) source)->probes);
  g_array_unref (((LaunchSource *) source)->callers);
  g_free (((LaunchSource *) source)->variable);
}

static GSocket *
listen_privately (const char *name, GError **error)
{
  g_autoptr (GSocketAddress) address =
      g_unix_socket_address_new_with_type (name, -1, G_UNIX_SOCKET_ADDRESS_ABSTRACT);
  g_autoptr (GSocket) socket = g_socket_new (G_SOCKET_FAMILY_UNIX, G_SOCKET_TYPE_STREAM, 0, error);

  if (socket == NULL || !g_socket_bind (socket, address, FALSE, error)
      || !g_socket_listen (socket, error))
    return NULL;

  g_socket_set_blocking (socket, FALSE);
  return g_steal_pointer (&socket);
}

static gboolean
add_environment (GSubprocessLauncher *launcher, const char *const *environment, GError **error)
{
  for (; environment != NULL && *environment != NULL; environment++)
    {
      g_auto (GStrv) parts = g_strsplit (*environment, "=", 2);

      if (g_strv_length (parts) != 2 || *parts[0] == '\0')
        {
          g_set_error (error, FNL_ERROR, FNL_ERROR_INVALID_VALUE,
                       _ ("“%s” is not of the form NAME=VALUE"), *environment);
          return FALSE;
        }
      g_subprocess_launcher_setenv (launcher, parts[0], parts[1], TRUE);
    }

  return TRUE;
}

/* Switches the Vulkan layer on, and returns whether it is installed. The Vulkan loader finds
 * implicit layers through XDG_DATA_DIRS, which may lack our prefix. */
static gboolean
add_layer (GSubprocessLauncher *launcher)
{
  g_autofree char *manifest = fnl_program_find_file ("src/" MANIFEST, "share/" MANIFEST);
  g_autofree char *ours = manifest != NULL ? g_canonicalize_filename ("../../..", manifest) : NULL;
  const char *others = g_subprocess_launcher_getenv (launcher, "XDG_DATA_DIRS");
  g_auto (GStrv) folders = g_strsplit (
      others != NULL && *others != '\0' ? others : "/usr/local/share:/usr/share", ":", -1);

  g_subprocess_launcher_setenv (launcher, "FENCELINE", "1", TRUE);
  if (ours != NULL && !g_strv_contains ((const char *const *) folders, ours))
    {
      g_autofree char *joined = g_strjoinv (":", folders);
      g_autofree char *all = g_strconcat (ours, ":", joined, NULL);

      g_subprocess_launcher_setenv (launcher, "XDG_DATA_DIRS", all, TRUE);
    }

  return ours != NULL;
}

/* Adds @flag to the comma-separated list in the variable @name. */
static void
add_flag (GSubprocessLauncher *launcher, const char *name, const char *flag)
{
  const char *given = g_subprocess_launcher_getenv (launcher, name) ?: "";
  g_auto (GStrv) flags = g_strsplit_set (given, ",;", -1);
  g_autofree char *all = g_strconcat (given, *given != '\0' ? "," : "", flag, NULL);

  if (!g_strv_contains ((const char *const *) flags, flag))
    g_subprocess_launcher_setenv (launcher, name, all, TRUE);
}

/* DXVK and vkd3d-proton pass a Direct3D game's labels on to Vulkan only if they are asked to.
 * DXVK_DEBUG holds a single mode, so a value that the user has set is not overwritten. */
static void
ask_for_labels (GSubprocessLauncher *launcher)
{
  g_subprocess_launcher_setenv (launcher, "DXVK_DEBUG", "markers", FALSE);
  add_flag (launcher, "VKD3D_CONFIG", "debug_utils");
}

static void
free_probe (gpointer data)
{
  FnlLaunchProbe *probe = data;

  probe->free (probe);
}

static void
add_probes (LaunchSource *self, GSubprocessLauncher *launcher)
{
  gboolean is_sampled = fnl_instrument_set_stands_alone (self->source.instruments);

  FNL_FOR_PROTOCOLS (protocol)
    {
      FnlLaunchProbe *probe = protocol->new_launch_probe != NULL
                                  ? protocol->new_launch_probe (launcher, is_sampled)
                                  : NULL;

      if (probe != NULL)
        g_ptr_array_add (self->probes, probe);
    }
}

static gboolean
spawn (LaunchSource *self, const FnlLaunch *launch, const char *socket_name, GError **error)
{
  g_autoptr (GSubprocessLauncher) launcher =
      g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_STDIN_INHERIT);
  const char *pid;

  if (!add_environment (launcher, launch->environment, error))
    return FALSE;

  self->has_layer = add_layer (launcher);
  self->source.lacks_32_bit = fnl_preload_lacks_32_bit (launch->argv[0], launch->folder);
  fnl_preload_opengl (launcher);
  ask_for_labels (launcher);
  add_probes (self, launcher);
  g_subprocess_launcher_setenv (launcher, "FENCELINE_CONNECT", socket_name, TRUE);
  if (launch->folder != NULL)
    g_subprocess_launcher_set_cwd (launcher, launch->folder);
  if (launch->keeps_off_stdout)
    g_subprocess_launcher_take_stdout_fd (launcher, dup (STDERR_FILENO));

  if (!fnl_instrument_set_prepare (self->source.instruments, launcher, error)
      || (self->process = g_subprocess_launcher_spawnv (launcher, launch->argv, error)) == NULL)
    return FALSE;

  /* A program that has exited already has no id. */
  if ((pid = g_subprocess_get_identifier (self->process)) != NULL)
    fnl_source_announce_process (&self->source, atoi (pid), 0);
  return TRUE;
}

FnlSource *
fnl_source_new_for_launch (const FnlLaunch *launch, GError **error)
{
  static const FnlSourceClass class = {
    wait_for_program, stop_listening, finish, clear, .await_peer = await_peer, .awaits_frames = TRUE
  };
  g_autofree char *unique = g_uuid_string_random ();
  g_autofree char *socket_name = g_strconcat ("fenceline-launch-", unique, NULL);
  g_autofree char *printable = NULL;
  g_autofree char *title = NULL;
  g_autoptr (FnlSource) source = NULL;
  LaunchSource *self;

  g_return_val_if_fail (launch != NULL && launch->argv != NULL && launch->argv[0] != NULL, NULL);

  title = g_path_get_basename (launch->argv[0]);
  printable = fnl_text_dup_printable (title);
  source = fnl_source_alloc (
      &class, sizeof *self, title,
      g_strdup_printf (_ ("Waiting for %s to use Vulkan, OpenGL, Tracy or the trace library…"),
                       printable));
  self = (LaunchSource *) source;
  self->ends_with_recording = launch->ends_with_recording;
  source->game_name = g_strdup (launch->game_name);
  self->variable = g_strconcat ("FENCELINE_CONNECT=", socket_name, NULL);
  self->probes = g_ptr_array_new_with_free_func (free_probe);
  self->callers = g_array_new (FALSE, FALSE, sizeof (GPid));
  self->start_timeout = (launch->start_timeout ?: FNL_DEFAULT_START_TIMEOUT) / FNL_MICROSECOND;
  self->launched = self->last_active = self->last_found = g_get_monotonic_time ();
  for (guint i = 0; launch->instruments != NULL && launch->instruments[i] != NULL; i++)
    fnl_source_add_instrument (source, launch->instruments[i]);

  if ((self->listener = listen_privately (socket_name, error)) != NULL
      && spawn (self, launch, socket_name, error))
    return g_steal_pointer (&source);

  g_prefix_error (error, _ ("Cannot start %s: "), source->title);
  return NULL;
}
