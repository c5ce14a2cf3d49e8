/* Tells a tracker the states of threads by polling /proc, for when there are no perf events. A
 * change of state is placed to within the time between two polls. */

#pragma once

#include "fnl-sample-mailbox.h"
#include "fnl-tracker.h"

typedef struct _FnlPollCapture FnlPollCapture;

/* @mailbox tells when a process has unmapped code. Without one, maps are read now and then. */
FnlPollCapture *fnl_poll_capture_new (FnlTracker *tracker, FnlMailbox *mailbox);
void fnl_poll_capture_free (FnlPollCapture *self);

/* Follows the thread @id, and from then on all threads of its process. */
FnlTrackedThread *fnl_poll_capture_ensure_thread (FnlPollCapture *self,
                                                  GPid pid,
                                                  guint32 id,
                                                  FnlTime time);

/* Reads the maps of @process if they are known to be out of date. With @is_incomplete it also reads
 * them if that has not taken too much time lately. Returns whether it did. */
gboolean fnl_poll_capture_refresh_maps (FnlPollCapture *self,
                                        FnlTrackedProcess *process,
                                        gboolean is_incomplete);

void fnl_poll_capture_poll (FnlPollCapture *self, FnlTime now);
