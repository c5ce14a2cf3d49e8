/* The margin of error of the timer sampler, which takes samples only on the kernel's ticks. If
 * frames run in step with the ticks, the same parts of each frame are sampled again and again, so
 * more samples do not reduce the error. */

#pragma once

#include "fnl-findings.h"
#include "fnl-query.h"

/* The largest error that sampling on the kernel's ticks can cause in a function's mean running time
 * per frame, over the whole game frames of @range. It is 0 if the samples are not tied to ticks, or
 * if there are no frames. */
FnlTime fnl_tick_margin_measure (const FnlSession *session, FnlRange range);

/* Like fnl_tick_margin_measure(), for the game frames whose indices (guint64) are in @frames. */
FnlTime fnl_tick_margin_measure_frames (const FnlSession *session, const GArray *frames);

/* A translated warning about the error of sampling on the kernel's ticks, to show beside the sample
 * totals of @range or their difference from @baseline. NULL if none of the traces was sampled on
 * ticks. */
char *fnl_tick_margin_dup_caveat (const FnlSession *session,
                                  FnlRange range,
                                  const FnlRun *baseline,
                                  guint n_runs);

/* A table cell for a sampling error of @margin. The cell is empty if that is 0. */
static inline FnlCell
fnl_cell_of_margin (FnlTime margin)
{
  return (FnlCell){ .number = (double) margin, .is_empty = margin == 0 };
}
