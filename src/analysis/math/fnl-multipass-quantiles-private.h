/* Exact summaries of many sets of values that are too large to keep. The values are shown to the
 * sieve several times, and each pass narrows down where the percentiles lie. */

#pragma once

#include "fnl-summary-private.h"

G_BEGIN_DECLS

typedef struct _FnlSieve FnlSieve;

/* A pass uses about @max_cells numbers of memory, and never fewer than a handful for each set. A
 * set that has fewer than @min_count values is filled up with zeros. */
FnlSieve *fnl_sieve_new (gsize n_sets, guint64 min_count, gsize max_cells);
void fnl_sieve_free (FnlSieve *self);

/* Call this after adding all values. TRUE when they must be added once more. */
gboolean fnl_sieve_end_pass (FnlSieve *self);

/* Different workers may add at once. */
void fnl_sieve_add (FnlSieve *self, guint worker, gsize set, FnlTime value);

FnlSummary fnl_sieve_get_summary (const FnlSieve *self, gsize set);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlSieve, fnl_sieve_free)

G_END_DECLS
