/* Exact summaries of many sets of values that are too large to keep in memory. The caller adds all
 * values several times, and each pass narrows down the intervals in which the percentiles lie. */

#pragma once

#include "fnl-summary-private.h"

typedef struct _FnlQuantiles FnlQuantiles;

/* A pass uses about @max_cells 64-bit words of memory, but at least a few for each set. A set with
 * fewer than @min_count values is padded with zeros. */
FnlQuantiles *fnl_quantiles_new (gsize n_sets, guint64 min_count, gsize max_cells);
void fnl_quantiles_free (FnlQuantiles *self);

/* Call this after adding all values. Returns TRUE if they must all be added once more. */
gboolean fnl_quantiles_end_pass (FnlQuantiles *self);

/* Adds @value to @set. Threads may add at the same time, each with its own @worker number. */
void fnl_quantiles_add (FnlQuantiles *self, guint worker, gsize set, FnlTime value);

FnlSummary fnl_quantiles_get_summary (const FnlQuantiles *self, gsize set);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlQuantiles, fnl_quantiles_free)
