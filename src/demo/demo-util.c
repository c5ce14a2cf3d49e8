#include "config.h"

#include "demo-util.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void
demo_fail (DemoExit status, const char *format, ...)
{
  va_list arguments;

  fprintf (stderr, "%s: ", program_invocation_short_name);
  va_start (arguments, format);
  vfprintf (stderr, format, arguments);
  va_end (arguments);
  fputc ('\n', stderr);

  /* _exit() skips the exit handlers, which would unload the driver while threads still use it. */
  _exit ((int) status);
}

void *
demo_alloc (size_t size)
{
  void *memory = calloc (1, size);

  if (memory == NULL)
    demo_fail (DEMO_EXIT_FAILURE, _ ("Out of memory"));

  return memory;
}

int64_t
demo_read_clock (clockid_t clock)
{
  struct timespec now;

  clock_gettime (clock, &now);

  return now.tv_sec * DEMO_SECOND + now.tv_nsec;
}

int64_t
demo_now (void)
{
  return demo_read_clock (CLOCK_MONOTONIC);
}

void
demo_sleep_until (int64_t time)
{
  struct timespec deadline = { time / DEMO_SECOND, time % DEMO_SECOND };

  while (clock_nanosleep (CLOCK_MONOTONIC, TIMER_ABSTIME, &deadline, NULL) == EINTR)
    ;
}
