/* Handles the sampling timers' signal, and keeps the program from blocking it or replacing our
 * handler. The program's own handler is remembered, and is called for signals that are not from our
 * timers. */

#include <errno.h>
#include <pthread.h>
#include <unistd.h>

#include "fnl-preload-private.h"

static void *next_sigaction, *next_signal, *next_pthread_sigmask, *next_sigprocmask;

static struct sigaction programs_action;

/* The process that installed our handler. It tells apart the child of a vfork, which shares these
 * variables but has signal handlers of its own. */
static pid_t owner;

static void
pass_to_program (int number, siginfo_t *info, void *context)
{
  struct sigaction action = programs_action;

  if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN)
    return;

  if ((action.sa_flags & SA_RESETHAND) != 0)
    programs_action.sa_handler = SIG_DFL;
  if ((action.sa_flags & SA_SIGINFO) != 0)
    action.sa_sigaction (number, info, context);
  else
    action.sa_handler (number);
}

static void
handle_signal (int number, siginfo_t *info, void *context)
{
  int saved_errno = errno;

  if (info->si_code != SI_TIMER || info->si_value.sival_ptr != fnl_preload_mailbox)
    pass_to_program (number, info, context);
  else if (fnl_preload_begin_work ())
    {
      if (__atomic_load_n (&fnl_preload_mailbox->is_closed, __ATOMIC_RELAXED))
        fnl_preload_disarm_thread ();
      else
        fnl_preload_post (1 + (uint32_t) info->si_overrun, context);
      fnl_preload_end_work ();
    }

  errno = saved_errno;
}

/* The handler blocks all other signals, because a garbage collector that stops threads with a
 * signal must not find one on our alternate stack. */
void
fnl_preload_take_signal (void)
{
  struct sigaction action = { .sa_sigaction = handle_signal,
                              .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK };

  sigfillset (&action.sa_mask);
  FNL_PRELOAD_NEXT (sigaction) (FNL_PRELOAD_SIGNAL, &action, owner == 0 ? &programs_action : NULL);
  owner = getpid ();
}

void
fnl_preload_unblock_signal (void)
{
  sigset_t set;

  sigemptyset (&set);
  sigaddset (&set, FNL_PRELOAD_SIGNAL);
  FNL_PRELOAD_NEXT (pthread_sigmask) (SIG_UNBLOCK, &set, NULL);
}

bool
fnl_preload_is_own_process (void)
{
  return owner == getpid ();
}

static bool
is_taken (int number)
{
  return number == FNL_PRELOAD_SIGNAL && fnl_preload_is_own_process ();
}

FNL_PRELOAD_EXPORT int
sigaction (int sig, const struct sigaction *act, struct sigaction *oact)
{
  struct sigaction previous = programs_action;

  if (!is_taken (sig))
    return FNL_PRELOAD_NEXT (sigaction) (sig, act, oact);

  if (act != NULL)
    programs_action = *act;
  if (oact != NULL)
    *oact = previous;
  return 0;
}

FNL_PRELOAD_EXPORT sighandler_t
signal (int sig, sighandler_t handler)
{
  sighandler_t previous = programs_action.sa_handler;

  if (!is_taken (sig))
    return FNL_PRELOAD_NEXT (signal) (sig, handler);

  programs_action = (struct sigaction){ .sa_handler = handler, .sa_flags = SA_RESTART };
  return previous;
}

/* Returns @set without the sampling signal. If blocked, the signal would cost the thread its
 * samples, and stay pending until it interrupts a call such as ppoll(). */
static const sigset_t *
leave_unblocked (int how, const sigset_t *set, sigset_t *copy)
{
  if (set == NULL || how == SIG_UNBLOCK || fnl_preload_mailbox == NULL)
    return set;

  *copy = *set;
  sigdelset (copy, FNL_PRELOAD_SIGNAL);
  return copy;
}

FNL_PRELOAD_EXPORT int
pthread_sigmask (int how, const sigset_t *newmask, sigset_t *oldmask)
{
  sigset_t copy;

  return FNL_PRELOAD_NEXT (pthread_sigmask) (how, leave_unblocked (how, newmask, &copy), oldmask);
}

FNL_PRELOAD_EXPORT int
sigprocmask (int how, const sigset_t *set, sigset_t *oset)
{
  sigset_t copy;

  return FNL_PRELOAD_NEXT (sigprocmask) (how, leave_unblocked (how, set, &copy), oset);
}

/* Looks the hooked functions up at load time, since programs call them in signal handlers and after
 * a vfork, where dlsym() is not safe. */
__attribute__ ((constructor)) static void
find_functions_early (void)
{
  (void) FNL_PRELOAD_NEXT (sigaction);
  (void) FNL_PRELOAD_NEXT (signal);
  (void) FNL_PRELOAD_NEXT (pthread_sigmask);
  (void) FNL_PRELOAD_NEXT (sigprocmask);
}
