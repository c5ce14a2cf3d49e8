/* Exact summaries of many sets of values that are too large to keep. The values are shown to the
 * sieve several times, and each pass narrows down where the percentiles lie. */

#pragma once

#include "fnl-summary-private.h"

G_BEGIN_DECLS

typedef struct _FnlQuantiles FnlQuantiles;

/* A pass uses about @max_cells numbers of memory, and never fewer than a handful for each set. A
 * set that has fewer than @min_count values is filled up with zeros. */
FnlQuantiles *fnl_quantiles_new (gsize n_sets, guint64 min_count, gsize max_cells);
void fnl_quantiles_free (FnlQuantiles *self);

/* Call this after adding all values. TRUE when they must be added once more. */
gboolean fnl_quantiles_end_pass (FnlQuantiles *self);

/* Different workers may add at once. */
void fnl_quantiles_add (FnlQuantiles *self, guint worker, gsize set, FnlTime value);

FnlSummary fnl_quantiles_get_summary (const FnlQuantiles *self, gsize set);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlQuantiles, fnl_quantiles_free)

G_END_DECLS
