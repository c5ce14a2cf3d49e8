/* Which timers stand for waiting rather than for work. */

#pragma once

#include "fnl-filter.h"
#include "fnl-session.h"

G_BEGIN_DECLS

/* The waits that hold a frame back for the display or for a frame cap. A name filter
 * (fnl-filter.h). */
#define FNL_PACING_PATTERN                                                                         \
  "-represent, present, vsync, swapbuffers, acquirenextimage, acquire image, pacing, maxtickrate, framelimit, frame limit, frame cap"

/* A name filter, which the user can edit. */
#define FNL_DEFAULT_WAIT_PATTERN                                                                   \
  "wait, -install, stall, sleep, idle, lookingforwork, " FNL_PACING_PATTERN

/* For a single timer. A NULL @pattern matches nothing. */
gboolean fnl_timer_is_wait (const FnlTimer *timer, const FnlFilter *pattern);

typedef struct
{
  guint64 n_timers;
  guint8 is_wait[]; /* by timer id */
} FnlWaits;

/* The timers that their source flags as waits, and those of threads that @pattern matches. NULL
 * stands for the default pattern; an empty one matches nothing. Free it with g_free(). */
FnlWaits *fnl_waits_new (const FnlSession *session, const char *pattern);

static inline gboolean
fnl_waits_has (const FnlWaits *self, FnlTimerId timer)
{
  return timer < self->n_timers && self->is_wait[timer];
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlWaits, g_free)

G_END_DECLS
