#include "fnl-trace-sender.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "fnl-trace-definitions.h"
#include "fnl-trace-server.h"
#include "fnl-trace-switches.h"
#include "fnl-trace-thread.h"

#define DEFAULT_MEMORY_LIMIT (64u << 20)
#define MIN_MEMORY_LIMIT (2u << 20)
#define MAX_MEMORY_MB 2048
#define FLUSH_TIMEOUT_NS 1000000000

/* Held while starting or stopping. */
static pthread_mutex_t life_lock = PTHREAD_MUTEX_INITIALIZER;
static unsigned int n_users;
static pthread_t thread;
static __thread __attribute__ ((tls_model ("initial-exec"))) bool on_sender;

/* Held by the thread while it serves. */
static pthread_mutex_t server_lock = PTHREAD_MUTEX_INITIALIZER;
static FnlTraceServer server;

/* Never closed: a game's thread may be about to write to it. */
static int wake_fd = -1;

/* Atomic. */
static bool running;
static uint64_t flushes_asked;
static uint64_t flushes_done;

static void
serve (const struct pollfd *fds, bool was_woken)
{
  uint64_t asked = __atomic_load_n (&flushes_asked, __ATOMIC_ACQUIRE);
  FnlTraceCommand command;

  fnl_trace_server_serve (&server, fds,
                          was_woken || asked > __atomic_load_n (&flushes_done, __ATOMIC_RELAXED));
  if (fnl_trace_server_count_queued (&server) == 0)
    __atomic_store_n (&flushes_done, asked, __ATOMIC_RELEASE);

  /* A handler may fork, which takes the lock. */
  while (fnl_trace_server_next_command (&server, &command))
    {
      pthread_mutex_unlock (&server_lock);
      fnl_trace_switches_dispatch (&command);
      pthread_mutex_lock (&server_lock);
    }
}

static void *
run (void *unused)
{
  struct pollfd fds[FNL_TRACE_N_POLL_FDS + 1];
  eventfd_t count;
  bool was_woken;

  on_sender = true;
  pthread_setname_np (pthread_self (), "fenceline-trace");

  pthread_mutex_lock (&server_lock);
  while (__atomic_load_n (&running, __ATOMIC_ACQUIRE))
    {
      int timeout = fnl_trace_server_prepare_poll (&server, fds);

      pthread_mutex_unlock (&server_lock);
      fds[FNL_TRACE_N_POLL_FDS] = (struct pollfd){ .fd = wake_fd, .events = POLLIN };
      poll (fds, FNL_TRACE_N_POLL_FDS + 1, timeout);
      was_woken = eventfd_read (wake_fd, &count) == 0;
      pthread_mutex_lock (&server_lock);

      serve (fds, was_woken);
    }
  fnl_trace_server_finish (&server);
  pthread_mutex_unlock (&server_lock);
  return NULL;
}

static size_t
choose_memory_limit (const FnlTraceOptions *options)
{
  const char *text = secure_getenv ("FENCELINE_MEMORY_MB");
  size_t limit = options->memory_limit ? options->memory_limit : DEFAULT_MEMORY_LIMIT;

  if (text != NULL && *text != 0)
    {
      char *end;
      unsigned long megabytes = strtoul (text, &end, 10);

      if (*end == 0 && megabytes > 0 && megabytes <= MAX_MEMORY_MB)
        limit = (size_t) megabytes << 20;
      else
        fprintf (
            stderr,
            "fenceline-trace: FENCELINE_MEMORY_MB is not a number from 1 to %d, and is ignored\n",
            MAX_MEMORY_MB);
    }
  return limit < MIN_MEMORY_LIMIT ? MIN_MEMORY_LIMIT : limit;
}

/* Half of the memory is for what threads record, and half for what slow receivers have not taken.
 */
static int
start_thread (const FnlTraceOptions *options)
{
  size_t limit = choose_memory_limit (options);
  sigset_t all, old;
  int error;

  if (wake_fd < 0 && (wake_fd = eventfd (0, EFD_CLOEXEC | EFD_NONBLOCK)) < 0)
    return errno;
  if (!fnl_trace_pool_init (limit / 2, wake_fd))
    return errno;

  fnl_trace_server_init (&server, limit / 2);
  __atomic_store_n (&running, true, __ATOMIC_RELEASE);

  sigfillset (&all);
  pthread_sigmask (SIG_SETMASK, &all, &old);
  error = pthread_create (&thread, NULL, run, NULL);
  pthread_sigmask (SIG_SETMASK, &old, NULL);

  if (error != 0)
    __atomic_store_n (&running, false, __ATOMIC_RELEASE);
  return error;
}

int
fnl_trace_sender_start (const FnlTraceOptions *options)
{
  int error = 0;

  pthread_mutex_lock (&life_lock);
  pthread_mutex_lock (&server_lock);

  if (n_users == 0 && (error = start_thread (options)) != 0)
    fprintf (stderr, "fenceline-trace: cannot start: %s\n", strerror (error));
  else
    {
      n_users++;
      error = fnl_trace_server_configure (&server, options);
      eventfd_write (wake_fd, 1);
    }

  pthread_mutex_unlock (&server_lock);
  pthread_mutex_unlock (&life_lock);
  return error;
}

static void
release_users (bool all)
{
  if (on_sender)
    return;

  pthread_mutex_lock (&life_lock);
  if (n_users > 1 && !all)
    n_users--;
  else if (n_users > 0)
    {
      n_users = 0;
      __atomic_store_n (&running, false, __ATOMIC_RELEASE);
      eventfd_write (wake_fd, 1);
      pthread_join (thread, NULL);
    }
  pthread_mutex_unlock (&life_lock);
}

void
fnl_trace_sender_stop (void)
{
  release_users (false);
}

void
fnl_trace_sender_stop_at_exit (void)
{
  release_users (true);
}

void
fnl_trace_sender_flush (void)
{
  int64_t deadline = fnl_trace_now () + FLUSH_TIMEOUT_NS;
  uint64_t asked;

  if (on_sender || !__atomic_load_n (&running, __ATOMIC_ACQUIRE))
    return;

  asked = __atomic_add_fetch (&flushes_asked, 1, __ATOMIC_ACQ_REL);
  eventfd_write (wake_fd, 1);
  while (__atomic_load_n (&flushes_done, __ATOMIC_ACQUIRE) < asked
         && __atomic_load_n (&running, __ATOMIC_ACQUIRE) && fnl_trace_now () < deadline)
    usleep (100);
}

uint16_t
fnl_trace_sender_get_port (void)
{
  uint16_t port;

  pthread_mutex_lock (&server_lock);
  port = server.port;
  pthread_mutex_unlock (&server_lock);
  return port;
}

static void
before_fork (void)
{
  pthread_mutex_lock (&server_lock);
  fnl_trace_threads_lock ();
  fnl_trace_definitions_lock ();
}

static void
release_fork_locks (bool in_child)
{
  fnl_trace_definitions_unlock ();
  fnl_trace_threads_unlock (in_child);
  pthread_mutex_unlock (&server_lock);
}

static void
after_fork_in_parent (void)
{
  release_fork_locks (false);
}

/* The child must not hold the parent's sockets open, nor write into its stream. */
static void
after_fork_in_child (void)
{
  fnl_trace_switches_reset ();
  release_fork_locks (true);
  fnl_trace_pool_reset ();
  if (wake_fd >= 0)
    {
      fnl_trace_server_clear (&server);
      close (wake_fd);
    }

  pthread_mutex_init (&life_lock, NULL);
  wake_fd = -1;
  n_users = 0;
  running = false;
  on_sender = false;
}

void
fnl_trace_sender_prepare_for_forks (void)
{
  server.local_listener = server.tcp_listener = -1;
  pthread_atfork (before_fork, after_fork_in_parent, after_fork_in_child);
}
