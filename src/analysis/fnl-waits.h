/* Decides which timers are waits rather than work. A timer that the trace flags as a wait always
 * is. Names are matched too if the trace has no such flags, or if the user gives a pattern. */

#pragma once

#include "fnl-session.h"
#include "fnl-word-pattern.h"

/* The default names of waits, as word patterns (fnl-word-pattern.h). */

/* Waits for the display. They also block while the GPU is behind, so they do not prove a frame
 * cap. */
#define FNL_DISPLAY_WAIT_PATTERN                                                                                      \
  "present$, present khr, for present, vsync, vblank, swap buffers, swap window, acquire next image, acquire image, " \
  "end drawing$, window display$"

/* Waits that a game makes to keep to a frame rate. */
#define FNL_CAP_WAIT_PATTERN                                                                       \
  "pacing$, max tick rate, target fps, frame cap, frame limit, frame limiter, frame rate limit, fps limit, limit fps"

/* Waits for a condition, which games report in the same way as waits for a lock. */
#define FNL_CONDITION_WAIT_PATTERN "^wait, ^waiting"

/* The default pattern for all waits, which the user can replace. */
#define FNL_DEFAULT_WAIT_PATTERN                                                                                                                  \
  "-wait list, -no wait, wait, waiting$, waiting for, waiting on, -to sleep, sleep$, sleep for, sleep until, usleep, nanosleep, sdl delay, "      \
  "stall$, stall on, ^idle$, idle time, thread idle, loop idle, looking for work, lock contention, monitor contention, " FNL_DISPLAY_WAIT_PATTERN \
  ", " FNL_CAP_WAIT_PATTERN

/* Compiles @pattern, the names that make a timer of @session a wait. NULL means the default
 * pattern, which is replaced by an empty one if the trace flags its own waits. */
FnlWordPattern *fnl_wait_names_new (const FnlSession *session, const char *pattern);

/* Whether @timer is a wait, by its flag or by @names, which may be NULL. */
gboolean fnl_timer_is_wait (const FnlTimer *timer, const FnlWordPattern *names);

/* The thread that held the lock when the span @wait began, or FNL_ID_NONE. The trace library
 * reports it in an argument, and Android in the span's name. */
FnlTrackId fnl_wait_find_lock_holder (const FnlSession *session, FnlSpanRef wait);

/* The name of a wait for a lock, without the "(owner tid: …)" that Android appends. */
char *fnl_wait_dup_lock_name (const char *name);

/* The longest plausible delay between the event that released @wait and the wait's end. */
FnlTime fnl_wait_get_latency (FnlRange wait);

typedef struct
{
  guint64 n_timers;
  guint8 is_wait[]; /* a flag for each timer id */
} FnlWaits;

/* Decides for every timer whether it is a wait. @pattern is as for fnl_wait_names_new(). Free the
 * result with g_free(). */
FnlWaits *fnl_waits_new (const FnlSession *session, const char *pattern);

static inline gboolean
fnl_waits_has (const FnlWaits *self, FnlTimerId timer)
{
  return timer < self->n_timers && self->is_wait[timer];
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlWaits, g_free)
