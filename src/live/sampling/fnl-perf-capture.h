/* Decodes the kernel's perf records (samples, context switches, threads and mappings), and reports
 * them to an FnlTracker. */

#pragma once

#include "fnl-perf-rings.h"
#include "fnl-tracker.h"

typedef struct _FnlPerfCapture FnlPerfCapture;

/* Creates a capture that reports to @tracker. Fails where the system refuses perf events. */
FnlPerfCapture *fnl_perf_capture_new (FnlTracker *tracker, FnlTime period, GError **error);
void fnl_perf_capture_free (FnlPerfCapture *self);

/* Starts sampling at the next exec of @pid, which must have only one thread. */
gboolean fnl_perf_capture_await_exec (FnlPerfCapture *self, GPid pid, GError **error);

/* Starts sampling all threads of @pid now. After a failure the tracker knows none of them. */
gboolean fnl_perf_capture_attach (FnlPerfCapture *self, GPid pid, GError **error);

/* Reads the records up to @now, and copies the stacks of threads that are blocked. */
void fnl_perf_capture_poll (FnlPerfCapture *self, FnlTime now);
