/* Keeps the sampler out of a process that has a seccomp filter of its own. Such a filter may kill
 * the process for a system call that its author did not expect, such as one of the sampler's. */

#include <fcntl.h>
#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "fnl-preload-private.h"

#define FILTER_COUNT_KEY "\nSeccomp_filters:"

static void *next_prctl;

static bool has_withdrawn; /* atomic */
/* Atomic: the number of threads that may be in one of the sampler's system calls. */
static unsigned n_at_work;

/* Parses the first number in @text. This avoids strtol(), which newer glibc headers redirect to a
 * symbol that older glibc lacks. */
static int
read_number (const char *text)
{
  unsigned number = 0;

  for (text += strcspn (text, "0123456789"); *text >= '0' && *text <= '9'; text++)
    number = 10 * number + (unsigned) (*text - '0');

  return (int) number;
}

/* The number of seccomp filters in a /proc status file. It is 0 before Linux 5.9, which does not
 * report it. */
static int
count_filters (const char *status_path)
{
  char text[4096];
  int fd = open (status_path, O_RDONLY | O_CLOEXEC);
  ssize_t length = fd >= 0 ? read (fd, text, sizeof text - 1) : 0;
  const char *line;

  if (fd >= 0)
    close (fd);

  text[length > 0 ? length : 0] = '\0';
  line = strstr (text, FILTER_COUNT_KEY);
  return line != NULL ? read_number (line) : 0;
}

bool
fnl_preload_has_own_filter (const char *mailbox_path)
{
  char status_path[64];

  snprintf (status_path, sizeof status_path, "/proc/%d/status", read_number (mailbox_path));
  return count_filters ("/proc/self/status") > count_filters (status_path);
}

bool
fnl_preload_begin_work (void)
{
  __atomic_fetch_add (&n_at_work, 1, __ATOMIC_SEQ_CST);
  if (!__atomic_load_n (&has_withdrawn, __ATOMIC_SEQ_CST))
    return true;

  fnl_preload_end_work ();
  return false;
}

void
fnl_preload_end_work (void)
{
  __atomic_fetch_sub (&n_at_work, 1, __ATOMIC_SEQ_CST);
}

void
fnl_preload_forget_other_threads (void)
{
  n_at_work = 0;
}

/* Stops sampling this process for good. The timers of other threads go on, but their signals are
 * ignored. */
static void
withdraw (void)
{
  if (__atomic_exchange_n (&has_withdrawn, true, __ATOMIC_SEQ_CST))
    return;

  fnl_preload_disarm_thread ();
  __atomic_fetch_add (&fnl_preload_mailbox->n_sandboxed, 1, __ATOMIC_RELAXED);
  while (__atomic_load_n (&n_at_work, __ATOMIC_SEQ_CST) > 0)
    sched_yield ();
}

/* Hooks prctl() to stop sampling before a sandbox is set up. A seccomp filter may be installed by a
 * raw system call, but an unprivileged process must set PR_SET_NO_NEW_PRIVS first. */
FNL_PRELOAD_EXPORT int
prctl (int option, ...)
{
  unsigned long arguments[4];
  va_list list;

  va_start (list, option);
  for (int i = 0; i < 4; i++)
    arguments[i] = va_arg (list, unsigned long);
  va_end (list);

  if ((option == PR_SET_NO_NEW_PRIVS || option == PR_SET_SECCOMP)
      && !__atomic_load_n (&has_withdrawn, __ATOMIC_SEQ_CST) && fnl_preload_is_own_process ())
    withdraw ();

  return FNL_PRELOAD_NEXT (prctl) (option, arguments[0], arguments[1], arguments[2], arguments[3]);
}

/* Looks prctl() up at load time, since programs call it after a fork, where dlsym() is not safe. */
__attribute__ ((constructor)) static void
find_prctl_early (void)
{
  (void) FNL_PRELOAD_NEXT (prctl);
}
