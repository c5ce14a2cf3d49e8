#include "config.h"

/* The colour of each timer, worked out when it is first drawn: matching the wait pattern against
 * all names would hold up every snapshot of a live game. */

#include "fnl-timeline-private.h"
#include "fnl-waits.h"

void
fnl_timeline_reset_timer_colors (FnlTimeline *self)
{
  g_clear_pointer (&self->wait_names, fnl_word_pattern_free);
  g_free (self->timer_colors);
  self->timer_colors = g_new0 (FnlColor, self->session != NULL ? self->session->timers.end : 0);
}

FnlColor
fnl_timeline_get_timer_color (FnlTimeline *self, FnlTimerId id)
{
  if (self->timer_colors[id] == 0)
    {
      const FnlTheme *theme = fnl_timeline_get_theme (self);
      const FnlTimer *timer = fnl_session_get_timer (self->session, id);

      if (self->wait_names == NULL)
        self->wait_names = fnl_wait_names_new (self->session, self->wait_pattern);

      self->timer_colors[id] =
          fnl_timer_is_wait (fnl_session_get_timer (self->session, timer->canonical),
                             self->wait_names)
              ? theme->idle
              : fnl_theme_get_timer_color (theme, timer);
    }

  return self->timer_colors[id];
}
