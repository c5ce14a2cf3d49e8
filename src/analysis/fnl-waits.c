#include "config.h"

#include "fnl-waits.h"

#include <string.h>

#define ANDROID_OWNER "(owner tid: "

/* A woken thread may wait this long for a core. */
#define SCHEDULER_LATENCY (4 * FNL_MILLISECOND)

/* Whether the trace flags its waits, so that names need not be used. The file format cannot tell,
 * since any trace can be converted to one with flags. A trace with CPU times counts even if nothing
 * is flagged: those come only from the trace library, where the game could have flagged its
 * waits. */
static gboolean
has_wait_flags (const FnlSession *session)
{
  for (guint i = 0; i < session->n_counters; i++)
    if (session->counters[i].cpu_time_of != FNL_ID_NONE)
      return TRUE;

  for (FnlTimerId id = 0; id < session->timers.end; id++)
    {
      const FnlTimer *timer = fnl_session_get_timer (session, id);

      if (timer->kind == FNL_TRACK_THREAD && (timer->flags & FNL_TIMER_IS_WAIT) != 0)
        return TRUE;
    }

  return FALSE;
}

FnlWordPattern *
fnl_wait_names_new (const FnlSession *session, const char *pattern)
{
  if (pattern == NULL || g_str_equal (pattern, FNL_DEFAULT_WAIT_PATTERN))
    pattern = has_wait_flags (session) ? "" : FNL_DEFAULT_WAIT_PATTERN;

  return fnl_word_pattern_new (pattern);
}

gboolean
fnl_timer_is_wait (const FnlTimer *timer, const FnlWordPattern *names)
{
  return (timer->flags & FNL_TIMER_IS_WAIT) != 0
         || (timer->kind == FNL_TRACK_THREAD && names != NULL
             && fnl_word_pattern_matches (names, timer->name));
}

FnlTrackId
fnl_wait_find_lock_holder (const FnlSession *session, FnlSpanRef wait)
{
  FnlArgs args = fnl_track_get_span_args (session->tracks[wait.track], wait);
  FnlArg arg;
  FnlSpan span;
  const char *owner;
  gint64 thread;

  while (fnl_args_next (&args, &arg))
    if (arg.type == FNL_ARG_INT && g_str_equal (arg.key, "lock_holder"))
      return fnl_session_find_thread (session, arg.int_value);

  fnl_session_get_span (session, wait, &span);
  owner = strstr (fnl_session_get_timer (session, span.timer)->name, ANDROID_OWNER);
  thread = owner != NULL ? g_ascii_strtoll (owner + strlen (ANDROID_OWNER), NULL, 10) : 0;

  return thread > 0 ? fnl_session_find_thread (session, thread) : FNL_ID_NONE;
}

char *
fnl_wait_dup_lock_name (const char *name)
{
  const char *owner = strstr (name, ANDROID_OWNER);

  return owner != NULL ? g_strchomp (g_strndup (name, owner - name)) : g_strdup (name);
}

FnlWaits *
fnl_waits_new (const FnlSession *session, const char *pattern)
{
  g_autoptr (FnlWordPattern) names = fnl_wait_names_new (session, pattern);
  FnlWaits *self = g_malloc0 (sizeof (FnlWaits) + session->timers.end);

  self->n_timers = session->timers.end;

  for (FnlTimerId id = 0; id < self->n_timers; id++)
    {
      const FnlTimer *timer = fnl_session_get_timer (session, id);

      if (fnl_timer_is_wait (timer, names))
        self->is_wait[timer->canonical] = TRUE;
    }

  for (FnlTimerId id = 0; id < self->n_timers; id++)
    self->is_wait[id] = self->is_wait[fnl_session_get_timer (session, id)->canonical];

  return self;
}

FnlTime
fnl_wait_get_latency (FnlRange wait)
{
  return MIN (fnl_range_length (wait) / 4, SCHEDULER_LATENCY + fnl_range_length (wait) / 50);
}
