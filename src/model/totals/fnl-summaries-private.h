/* How a session holds its summaries. */

#pragma once

#include "fnl-summaries.h"

/* Copies of a complete session share this. */
struct _FnlSummaries
{
  /* FnlStretch, by track, lane and start, and each before those within it. It is atomic, and NULL
   * until the session has been summarized. */
  GArray *stretches;
};

/* An empty array that owns the FnlStretches that are added to it. */
GArray *fnl_stretch_array_new (void);

/* The smallest stretch has about this many spans, and the next tier joins this many stretches. */
typedef struct
{
  guint64 n_spans;
  guint fan_out;
  guint spans_per_timer; /* a stretch grows until it has this many spans for each of its timers */
} FnlStretchSizes;

/* For tests, which need many stretches in a small trace. */
gboolean fnl_session_summarize_with_sizes (const FnlSession *session,
                                           FnlStretchSizes sizes,
                                           FnlStore *store,
                                           GCancellable *cancellable);
