#include "fnl-trace-clock.h"

#include <fcntl.h>
#include <unistd.h>

#define RATE_WINDOW_NS 1000000000

bool fnl_trace_clock_uses_tsc;

/* Uses the time stamp counter only if the kernel does, which has then checked that it is steady and
 * the same on all cores. */
static void
choose_source (void)
{
  int fd = open ("/sys/devices/system/clocksource/clocksource0/current_clocksource",
                 O_RDONLY | O_CLOEXEC);
  char name[16] = "";

  if (fd < 0)
    return;

  fnl_trace_clock_uses_tsc = read (fd, name, sizeof name - 1) > 0 && strcmp (name, "tsc\n") == 0;
  close (fd);
}

/* Reads the ticks and CLOCK_MONOTONIC together. The thread may be preempted between the two, so the
 * quickest of a few tries is kept. */
static FnlTraceClockSample
take_sample (void)
{
  FnlTraceClockSample best = { 0 };
  uint64_t best_width = UINT64_MAX;

  for (int i = 0; i < 4; i++)
    {
      uint64_t before = fnl_trace_clock_ticks ();
      int64_t time = fnl_trace_now ();
      uint64_t width = fnl_trace_clock_ticks () - before;

      if (width < best_width)
        {
          best_width = width;
          best = (FnlTraceClockSample){ fnl_trace_clock_uses_tsc ? before + width / 2
                                                                 : (uint64_t) time,
                                        time };
        }
    }
  return best;
}

void
fnl_trace_clock_init (FnlTraceClock *self)
{
  static pthread_once_t once = PTHREAD_ONCE_INIT;

  pthread_once (&once, choose_source);
  self->now = self->base = self->next_base = take_sample ();
  self->rate = 1;
}

void
fnl_trace_clock_update (FnlTraceClock *self)
{
  self->now = take_sample ();
  if (self->now.ticks > self->base.ticks)
    self->rate =
        (double) (self->now.time - self->base.time) / (double) (self->now.ticks - self->base.ticks);

  if (self->now.time - self->next_base.time > RATE_WINDOW_NS)
    {
      self->base = self->next_base;
      self->next_base = self->now;
    }
}
