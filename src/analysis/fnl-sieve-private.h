/* Exact summaries of many sets of values that are too large to keep. The values are shown to the
 * sieve several times, and each pass narrows down where the percentiles lie. */

#pragma once

#include "fnl-summary-private.h"

G_BEGIN_DECLS

typedef struct _FnlSieve FnlSieve;

/* A pass uses about @max_cells numbers of memory, and never fewer than a handful for each set. */
FnlSieve *fnl_sieve_new (gsize n_sets, gsize max_cells);
void fnl_sieve_free (FnlSieve *self);

/* Call this for each set before the first pass. */
void fnl_sieve_define (FnlSieve *self, gsize set, const FnlTally *tally, guint64 n_zeros);

/* Ends the pass before, if any. TRUE when all values must be added once more. */
gboolean fnl_sieve_next_pass (FnlSieve *self);

/* Different workers may add at once. */
void fnl_sieve_add (FnlSieve *self, guint worker, gsize set, FnlTime value);

FnlSummary fnl_sieve_get_summary (const FnlSieve *self, gsize set);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlSieve, fnl_sieve_free)

G_END_DECLS
