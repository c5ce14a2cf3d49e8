/* The numbers behind the timer table. */

#pragma once

#include "fnl-timer-stats.h"

G_BEGIN_DECLS

/* Up to this many spans, each value is kept for the percentiles, in 4 bytes. Beyond it the spans
 * are read again instead, as a rule once. */
#define FNL_MAX_KEPT_SPANS (G_GUINT64_CONSTANT (1) << 27)

/* An FnlTimerStats for each timer that occurs, in order of id. */
GArray *fnl_timer_stats_list (const FnlSession *session,
                              const FnlQuery *query,
                              guint64 max_kept_spans,
                              GCancellable *cancellable,
                              GError **error);

G_END_DECLS
