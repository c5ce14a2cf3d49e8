/* Pairs the begin and end events of a queue's finished batches, and reports them as GPU passes. */

#pragma once

#include "common/fnl-vk-clock.h"
#include "submit/fnl-vk-batch.h"

typedef struct
{
  const char *name;
  char *own_name; /* a copy of the name, once the span has outlived its command log */
  FnlVkSpanKind kind;
  bool is_closed;
  FnlTraceGpuInterval interval;     /* a start or end of 0 is unknown */
  FnlTraceGpuStatistics statistics; /* the sum of the statistics queries in the span so far */
  bool is_counted;
} FnlVkSpan;

/* One queue's spans, which may stay open from one batch to the next. Starts zeroed. */
typedef struct
{
  /* The spans in the order of their begins. Between batches, only open ones remain. */
  FNL_VK_ARRAY (FnlVkSpan) spans;
  FNL_VK_ARRAY (uint32_t) open;            /* the stack of open spans, as indices into `spans` */
  uint32_t n_ignored[FNL_VK_N_SPAN_KINDS]; /* how many open spans were nested too deeply to keep */
  bool has_had_gap;
} FnlVkPassBuilder;

/* Adds the begins and ends of a finished batch. @work is when the batch ran. For a batch without
 * timestamps, it is an empty interval at the end of the queue's previous work. */
void fnl_vk_pass_builder_add_batch (FnlVkPassBuilder *self,
                                    const FnlVkBatch *batch,
                                    const FnlVkClock *clock,
                                    const FnlTraceGpuInterval *work);

/* The earliest start of a pass that is still open, or @limit if that is earlier. */
int64_t fnl_vk_pass_builder_get_settled (const FnlVkPassBuilder *self, int64_t limit);

void fnl_vk_pass_builder_clear (FnlVkPassBuilder *self);
