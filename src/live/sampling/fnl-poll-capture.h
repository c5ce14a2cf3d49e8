/* Polls /proc for the states of threads and reports them to an FnlTracker, for when there are no
 * perf events. The time of a state change is only as exact as the polling interval. */

#pragma once

#include "fnl-sample-mailbox.h"
#include "fnl-tracker.h"

typedef struct _FnlPollCapture FnlPollCapture;

/* @mailbox, the memory shared with the preloaded sampler, tells when a process has unmapped code.
 * If it is NULL, memory maps are read again periodically. */
FnlPollCapture *fnl_poll_capture_new (FnlTracker *tracker, FnlMailbox *mailbox);
void fnl_poll_capture_free (FnlPollCapture *self);

/* Follows the thread @id, and from then on all threads of its process. */
FnlTrackedThread *fnl_poll_capture_ensure_thread (FnlPollCapture *self,
                                                  GPid pid,
                                                  guint32 id,
                                                  FnlTime time);

/* Reads the memory map of @process again if it is known to be out of date. @is_incomplete says that
 * an address was missing from the map, which also triggers a read, at a limited rate. Returns
 * whether the map was read. */
gboolean fnl_poll_capture_refresh_maps (FnlPollCapture *self,
                                        FnlTrackedProcess *process,
                                        gboolean is_incomplete);

void fnl_poll_capture_poll (FnlPollCapture *self, FnlTime now);
