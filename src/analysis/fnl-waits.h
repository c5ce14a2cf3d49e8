/* Which timers stand for waiting rather than for work. */

#pragma once

#include "fnl-session.h"

G_BEGIN_DECLS

/* A name filter (fnl-filter.h), which the user can edit. */
#define FNL_DEFAULT_WAIT_PATTERN                                                                   \
  "wait, sleep, idle, stall, vsync, present, acquirenextimage, framelimit, frame cap"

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
