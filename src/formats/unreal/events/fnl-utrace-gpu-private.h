/* The queues of Unreal's GPU profiler, shared by the handlers of passes and those of work and
 * fences. */

#pragma once

#include "build/fnl-span-matcher.h"
#include "unreal/fnl-utrace-private.h"

/* The lookup key for a GPU's only queue, up to Unreal 5.5. Bit 32 keeps it apart from the 32-bit
 * queue ids of later versions. */
#define FNL_UTRACE_OLD_QUEUE_KEY(gpu) (G_GUINT64_CONSTANT (1) << 32 | (gpu))

typedef struct
{
  guint64 key;
  FnlTrackWriter *writer;
  FnlFenceId fence; /* `fence` and `counters` are FNL_ID_NONE until first used */
  FnlCounterId counters[2];
  guint64 totals[2];
  /* The stack of open passes. A pass's `start` is FNL_TIME_NONE if the GPU gave no time. */
  FnlSpanMatcher passes;
  GArray *open_work; /* FnlGpuWork */
  guint n_ignored_passes;
  FnlTime latest_start;
  FnlTime latest_end;
} FnlUtraceGpuQueue;

typedef struct
{
  /* Interned by the reader. Empty if each pass's name is formatted from its arguments. */
  const char *name;
  FnlUtraceArgSpec *args; /* NULL up to Unreal 5.5 */
} FnlUtracePassSpec;

struct _FnlUtraceGpu
{
  FnlUtrace *reader;
  GPtrArray *queues;
  FnlIdMap queue_indices;
  GHashTable *pass_specs; /* FnlUtracePassSpec, by id */
};

/* These return the queue with @key, or with the id in @field of @event, made on first use. */
FnlUtraceGpuQueue *fnl_utrace_get_gpu_queue (FnlUtraceGpu *self, guint64 key);
FnlUtraceGpuQueue *fnl_utrace_get_gpu_queue_in (FnlUtraceGpu *self,
                                                const FnlUtraceEvent *event,
                                                const char *field);

/* Converts the GPU timestamp in @field of @event. If it is 0 (unknown) or invalid, reports a
 * problem and returns FNL_TIME_NONE. */
FnlTime fnl_utrace_get_gpu_time (FnlUtraceGpu *self,
                                 const FnlUtraceEvent *event,
                                 const char *field);
