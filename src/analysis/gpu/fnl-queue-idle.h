/* How busy each GPU queue was, and why it was idle. */

#pragma once

#include "fnl-findings.h"
#include "fnl-query.h"

typedef enum
{
  FNL_IDLE_FENCE,       /* the queue waited for a signal */
  FNL_IDLE_LATE_SUBMIT, /* the next batch's frame had begun, but the batch was not submitted */
  FNL_IDLE_NO_WORK,     /* the frame of its next batch had not begun */
  FNL_IDLE_LAUNCH,      /* the batch was submitted and free to start, but had not started */
  FNL_IDLE_UNKNOWN,     /* the trace cannot tell */
  FNL_N_IDLE_CAUSES,
} FnlIdleCause;

/* A stretch of idle time with one cause. A gap between two batches may have several. */
typedef struct
{
  FnlRange range;
  FnlTrackId queue;
  FnlIdleCause cause;
  FnlTrackId culprit;  /* the track that signalled or submitted, or FNL_ID_NONE */
  FnlFenceMarker wait; /* the fence wait for FNL_IDLE_FENCE, or FNL_FENCE_MARKER_NONE */
  FnlGpuWork next;     /* the next batch; its start is FNL_TIME_NONE if there is none */
} FnlIdle;

/* Lists the idle stretches (FnlIdle) of all queues, clipped to @range, by queue and then time. */
GArray *fnl_idle_list (const FnlSession *session,
                       FnlRange range,
                       GCancellable *cancellable,
                       GError **error);

/* The item to show for @idle: its fence wait, the late batch, or else the idle range. */
FnlItem fnl_idle_get_evidence (const FnlIdle *idle);

/* The name of @cause in files and JSON, such as "late-submit". */
const char *fnl_idle_cause_get_key (FnlIdleCause cause);

/* A translated description, such as: Waiting on “Shadows” from Compute. */
char *fnl_idle_dup_text (const FnlIdle *idle, const FnlSession *session);

/* Makes a table of findings with each queue's busy, waiting and idle time. @idles must be the
 * result of fnl_idle_list() for @range. */
FnlTable *fnl_queue_table_new (FnlSession *session, FnlRange range, const GArray *idles);

/* Makes a table of findings that sums up @idles by queue, cause and culprit, largest first. */
FnlTable *fnl_idle_cause_table_new (FnlSession *session, FnlRange range, const GArray *idles);

/* Makes a table with a row for each of @idles, in their order. */
FnlTable *fnl_idle_table_new (FnlSession *session, GArray *idles);
FnlItem fnl_idle_table_get_evidence (const FnlTable *table, guint row);
