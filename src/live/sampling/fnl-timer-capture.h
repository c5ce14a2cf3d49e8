/* Preloads the timer sampler into a program, and gives a tracker the samples from its mailbox. */

#pragma once

#include <gio/gio.h>

#include "fnl-tracker.h"

typedef struct _FnlTimerCapture FnlTimerCapture;

/* Sets the environment of @launcher to preload the sampler library. Fails, without changing the
 * environment, if the library is missing. */
FnlTimerCapture *fnl_timer_capture_new (FnlTracker *tracker,
                                        FnlTime period,
                                        GSubprocessLauncher *launcher,
                                        GError **error);

/* Also makes the program's threads delete their timers, and reports if no process loaded the
 * sampler library. */
void fnl_timer_capture_free (FnlTimerCapture *self);

/* Tracks the thread states of @pid even if it never loads the sampler library. */
void fnl_timer_capture_add_process (FnlTimerCapture *self, GPid pid);

void fnl_timer_capture_poll (FnlTimerCapture *self, FnlTime now);
