/* How far times from the timer sampler may be off. Its samples are taken only on the kernel's
 * ticks. Where frames keep in step with those, the same parts of each frame are sampled again and
 * again, and more samples do not help. */

#pragma once

#include "fnl-findings.h"
#include "fnl-query.h"

/* How far sampling on ticks may put a function's mean running time per frame off, over the whole
 * game frames of @range. It is 0 for samples that are not tied to ticks, and without frames. */
FnlTime fnl_tick_margin_measure (const FnlSession *session, FnlRange range);

/* The same for the game frames whose indices (guint64) are in @frames. */
FnlTime fnl_tick_margin_measure_frames (const FnlSession *session, const GArray *frames);

/* A translated warning for totals of the running samples in @range, or for their difference from
 * the @n_runs of a @baseline. It is NULL if no side is tied to ticks. */
char *fnl_tick_margin_dup_caveat (const FnlSession *session,
                                  FnlRange range,
                                  const FnlRun *baseline,
                                  guint n_runs);

/* A cell for a table's column of margins, which is empty where there is none. */
static inline FnlCell
fnl_cell_of_margin (FnlTime margin)
{
  return (FnlCell){ .number = (double) margin, .is_empty = margin == 0 };
}
