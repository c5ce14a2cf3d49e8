/* Plays the events of a queue's finished batches in order, and reports the passes that they make.
 */

#pragma once

#include "common/fnl-vk-clock.h"
#include "submit/fnl-vk-batch.h"

typedef struct
{
  const char *name;
  char *own_name; /* once the span has outlived its recording */
  FnlVkSpanKind kind;
  bool is_closed;
  FnlTraceGpuInterval interval;     /* a time of 0 is unknown */
  FnlTraceGpuStatistics statistics; /* so far */
  bool is_counted;
} FnlVkSpan;

/* All zeros to begin with. */
typedef struct
{
  FNL_VK_ARRAY (FnlVkSpan) spans; /* as they began: those still open, and those of this batch */
  FNL_VK_ARRAY (uint32_t) open;   /* indices into `spans` */
  uint32_t n_ignored[FNL_VK_N_SPAN_KINDS]; /* open beyond the limit */
  bool has_had_gap;
} FnlVkPassBuilder;

/* @work is the batch's interval. For one that is not timed, both ends are where the last ended. */
void fnl_vk_pass_builder_add_batch (FnlVkPassBuilder *self,
                                    const FnlVkBatch *batch,
                                    const FnlVkClock *clock,
                                    const FnlTraceGpuInterval *work);

/* The earliest start of a pass that is still open, or @limit if that is earlier. */
int64_t fnl_vk_pass_builder_get_settled (const FnlVkPassBuilder *self, int64_t limit);

void fnl_vk_pass_builder_clear (FnlVkPassBuilder *self);
