/* One timer's time in each frame, and the distribution of its lengths. */

#pragma once

#include "fnl-query.h"
#include "math/fnl-histogram.h"

/* Initialises @plot, even on failure, with the inclusive total of @timer in each whole frame of the
 * range, placed at the frame's start. If the query's mode is FNL_PER_INSTANCE, GPU frames are used
 * for a GPU timer, and game frames otherwise. The plot's name belongs to @session. */
gboolean fnl_timer_plot_init (FnlCounter *plot,
                              FnlSession *session,
                              const FnlQuery *query,
                              FnlTimerId timer,
                              GCancellable *cancellable,
                              GError **error);

/* A histogram of @timer's inclusive times, per instance or per frame as the mode of @query says. */
FnlHistogram *fnl_timer_histogram_new (FnlSession *session,
                                       const FnlQuery *query,
                                       FnlTimerId timer,
                                       guint max_bins,
                                       GCancellable *cancellable,
                                       GError **error);
