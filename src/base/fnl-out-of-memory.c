#include "config.h"

#include "fnl-out-of-memory.h"

#include <glib/gi18n-lib.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

/* Memory counts as exhausted if this much cannot be mapped. That is enough for a thread's stack,
 * the largest allocation that bypasses g_malloc(). */
#define PROBE_SIZE (16 << 20)

static const int fatal_signals[] = { SIGABRT, SIGSEGV, SIGTRAP };
static struct sigaction former_actions[NSIG];
static char message[256];
static int exit_status;

/* Prints the message and exits. It allocates nothing, and is safe in a signal handler. */
static void
give_up (void)
{
  static atomic_flag has_given_up = ATOMIC_FLAG_INIT;
  G_GNUC_UNUSED ssize_t n_written;

  while (atomic_flag_test_and_set (&has_given_up))
    pause ();

  n_written = write (STDERR_FILENO, message, strlen (message));
  _exit (exit_status);
}

static gboolean
is_exhausted (void)
{
  void *probe = mmap (NULL, PROBE_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

  return probe == MAP_FAILED || munmap (probe, PROBE_SIZE) != 0;
}

static void
on_glib_error (const char *domain, GLogLevelFlags level, const char *text, gpointer data)
{
  if (strstr (text, "failed to allocate") != NULL || is_exhausted ())
    give_up ();

  g_log_default_handler (domain, level, text, data);
}

/* With no memory left, GLib can crash before it logs the failed allocation, so check for that on a
 * fatal signal. Any other crash is passed on to the former handler. */
static void
on_fatal_signal (int number)
{
  if (is_exhausted ())
    give_up ();

  sigaction (number, &former_actions[number], NULL);
  if (number != SIGSEGV)
    raise (number);
}

void
fnl_out_of_memory_watch (int status)
{
  struct sigaction action = { .sa_handler = on_fatal_signal };

  exit_status = status;
  g_snprintf (message, sizeof message, "%s: %s\n", g_get_prgname (), _ ("Out of memory"));
  g_log_set_handler ("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL, on_glib_error, NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (fatal_signals); i++)
    sigaction (fatal_signals[i], &action, &former_actions[fatal_signals[i]]);
}
