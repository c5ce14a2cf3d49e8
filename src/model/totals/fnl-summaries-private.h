/* How a session holds its summaries. */

#pragma once

#include "fnl-summaries.h"

/* All copies of a complete session share one reference-counted FnlSummaries. */
struct _FnlSummaries
{
  /* FnlStretch, sorted by track, lane and start; a stretch precedes the smaller ones that it
   * contains. The pointer is atomic, and NULL until the session has been summarised. */
  GArray *stretches;
};

/* The FnlStretches of @session, or NULL if it has not been summarised. */
static inline const GArray *
fnl_session_get_stretches (const FnlSession *session)
{
  return session->summaries != NULL ? g_atomic_pointer_get (&session->summaries->stretches) : NULL;
}

/* An empty array that owns the FnlStretches that are added to it. */
GArray *fnl_stretch_array_new (void);

/* How much of a lane one summary (FnlStretch) covers. The smallest cover about `n_spans` spans, and
 * each tier joins `fan_out` summaries of the tier below. */
typedef struct
{
  guint64 n_spans;
  guint fan_out;
  guint spans_per_timer; /* a stretch grows until it has this many spans for each of its timers */
} FnlStretchSizes;

/* Like fnl_session_summarize(), with other @sizes. For tests, which need many stretches in a small
 * trace. */
gboolean fnl_session_summarize_with_sizes (const FnlSession *session,
                                           FnlStretchSizes sizes,
                                           FnlStore *store,
                                           GCancellable *cancellable);
