/* One timer over time, and the spread of its lengths. */

#pragma once

#include "fnl-query.h"
#include "math/fnl-histogram.h"

G_BEGIN_DECLS

/* Initialises @plot, even on failure, with the inclusive total of @timer in each whole frame of the
 * range, placed at the frame's start. FNL_PER_INSTANCE stands for the timer's own kind of frame:
 * GPU frames for a GPU timer, else game frames. The plot's name lasts as long as @session. */
gboolean fnl_timer_plot_init (FnlCounter *plot,
                              FnlSession *session,
                              const FnlQuery *query,
                              FnlTimerId timer,
                              GCancellable *cancellable,
                              GError **error);

/* Of the values behind the inclusive figures of @timer in the timer table. */
FnlHistogram *fnl_timer_histogram_new (FnlSession *session,
                                       const FnlQuery *query,
                                       FnlTimerId timer,
                                       guint max_bins,
                                       GCancellable *cancellable,
                                       GError **error);

G_END_DECLS
