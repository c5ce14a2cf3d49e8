#include "config.h"

#include "fnl-waits.h"

gboolean
fnl_timer_is_wait (const FnlTimer *timer, const FnlFilter *pattern)
{
  return (timer->flags & FNL_TIMER_IS_WAIT) != 0
         || (timer->kind == FNL_TRACK_THREAD && pattern != NULL
             && fnl_filter_matches (pattern, timer->name));
}

FnlWaits *
fnl_waits_new (const FnlSession *session, const char *pattern)
{
  g_autoptr (FnlFilter) filter =
      fnl_filter_new (pattern != NULL ? pattern : FNL_DEFAULT_WAIT_PATTERN);
  FnlWaits *self = g_malloc0 (sizeof (FnlWaits) + session->timers.end);

  self->n_timers = session->timers.end;

  for (FnlTimerId id = 0; id < self->n_timers; id++)
    {
      const FnlTimer *timer = fnl_session_get_timer (session, id);

      if (fnl_timer_is_wait (timer, filter))
        self->is_wait[timer->canonical] = TRUE;
    }

  for (FnlTimerId id = 0; id < self->n_timers; id++)
    self->is_wait[id] = self->is_wait[fnl_session_get_timer (session, id)->canonical];

  return self;
}
