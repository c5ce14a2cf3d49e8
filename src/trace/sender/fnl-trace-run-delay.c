#include "fnl-trace-run-delay.h"

#include "system/fnl-trace-process.h"

static int64_t
clamp (int64_t value, int64_t least, int64_t most)
{
  value = value < most ? value : most;
  return value > least ? value : least;
}

static bool
read_total (FnlTraceRunDelay *self, uint32_t thread)
{
  int64_t total = fnl_trace_process_read_run_delay (thread);
  int64_t now = fnl_trace_now ();

  if (total < self->total)
    return false;

  if (self->read_at == 0)
    self->shared_until = now;
  else
    self->unshared += total - self->total;
  self->total = total;
  self->read_at = now;
  return true;
}

/* Removes from `unshared` the time spent waiting for a core before @time, up to @most, and returns
 * it. The waiting is taken to be spread evenly, and what remains must fit between @time and
 * `read_at`. */
static int64_t
share_until (FnlTraceRunDelay *self, int64_t time, int64_t most)
{
  int64_t room = self->read_at - time;
  int64_t share;

  if (time <= self->shared_until)
    return 0;

  share = self->unshared
          - clamp ((int64_t) ((double) self->unshared * (double) room
                              / (double) (self->read_at - self->shared_until)),
                   0, room);
  share = clamp (share, 0, most);
  self->unshared = clamp (self->unshared - share, 0, room);
  self->shared_until = time;
  return share;
}

int64_t
fnl_trace_run_delay_take (FnlTraceRunDelay *self,
                          uint32_t thread,
                          int64_t start,
                          int64_t end,
                          int64_t cpu_time)
{
  /* Skip reading /proc for a thread that did not run, since Linux adds to a thread's total delay
   * only when it gets a core. */
  if (cpu_time == 0)
    return self->read_at != 0 ? 0 : -1;
  if (self->read_at < end && !read_total (self, thread))
    return -1;
  if (end <= self->shared_until || end > self->read_at || start > end)
    return -1;

  share_until (self, start, INT64_MAX);
  return share_until (self, end, end - start - cpu_time);
}
