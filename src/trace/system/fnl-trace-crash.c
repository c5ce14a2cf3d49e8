#include "fnl-trace-crash.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/utsname.h>

#include "api/fnl-trace-definitions.h"
#include "sender/fnl-trace-keeper.h"
#include "sender/fnl-trace-sender.h"

static int caught;

static const char *
get_signal_name (int signal_number)
{
#define NAME(signal) [signal] = " (" #signal ")"
  static const char *const names[NSIG] = {
    NAME (SIGHUP),  NAME (SIGINT),  NAME (SIGQUIT), NAME (SIGILL),  NAME (SIGTRAP), NAME (SIGABRT),
    NAME (SIGBUS),  NAME (SIGFPE),  NAME (SIGKILL), NAME (SIGUSR1), NAME (SIGSEGV), NAME (SIGUSR2),
    NAME (SIGPIPE), NAME (SIGALRM), NAME (SIGTERM), NAME (SIGXCPU), NAME (SIGXFSZ), NAME (SIGSYS),
  };
#undef NAME

  return signal_number < NSIG && names[signal_number] ? names[signal_number] : "";
}

void
fnl_trace_crash_report (int signal_number)
{
  char message[64];

  if (signal_number == 0)
    return;

  snprintf (message, sizeof message, "The game was ended by signal %d%s.", signal_number,
            get_signal_name (signal_number));
  fnl_trace_definitions_add_loss ("ended-by-signal", message, 1);
}

/* Flushes the trace on a crash. If a later handler of the game's chains to this one, it only
 * flushes, since the game may recover or exit in its own way. If the game's handler just returns,
 * the same fault happens again, and this then lets the signal kill the game. */
static void
handle_crash (int signal_number, siginfo_t *info, void *context)
{
  static mcontext_t last_fault;
  const ucontext_t *fault = context;
  int saved_errno = errno;
  struct sigaction action;

  sigaction (signal_number, NULL, &action);
  if (action.sa_sigaction != handle_crash
      && (fault == NULL || memcmp (&last_fault, &fault->uc_mcontext, sizeof last_fault) != 0))
    {
      if (fault != NULL)
        last_fault = fault->uc_mcontext;
      fnl_trace_sender_flush ();
    }
  else
    {
      __atomic_store_n (&caught, signal_number, __ATOMIC_SEQ_CST);
      fnl_trace_sender_flush ();

      /* Restore the default action and return. A hardware fault then repeats, so the core dump has
       * its true address. Only a signal that a process sent must be raised again. */
      signal (signal_number, SIG_DFL);
      if (info == NULL || info->si_code <= 0)
        raise (signal_number);
    }
  errno = saved_errno;
}

void
fnl_trace_crash_catch_if_needed (void)
{
  static const int signals[] = { SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT };
  struct sigaction ours = { .sa_sigaction = handle_crash, .sa_flags = SA_SIGINFO | SA_ONSTACK };
  struct utsname kernel;

  if (!fnl_trace_keeper_is_missing ()
      && (uname (&kernel) != 0 || strverscmp (kernel.release, "6.15") >= 0))
    return;

  for (size_t i = 0; i < sizeof signals / sizeof *signals; i++)
    {
      struct sigaction theirs;

      if (sigaction (signals[i], NULL, &theirs) == 0 && theirs.sa_handler == SIG_DFL)
        sigaction (signals[i], &ours, NULL);
    }
}

int
fnl_trace_crash_get_caught (void)
{
  return __atomic_load_n (&caught, __ATOMIC_SEQ_CST);
}
