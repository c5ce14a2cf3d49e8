/* The queues of Unreal's GPU profiler, shared by the handlers of passes and those of work and
 * fences. */

#pragma once

#include "build/fnl-span-matcher.h"
#include "unreal/fnl-utrace-private.h"

/* The key of a GPU's only queue, up to Unreal 5.5. Later versions have ids of 32 bits. */
#define FNL_UTRACE_OLD_QUEUE_KEY(gpu) (G_GUINT64_CONSTANT (1) << 32 | (gpu))

typedef struct
{
  guint64 key;
  FnlTrackWriter *writer;
  FnlFenceId fence; /* FNL_ID_NONE until it is needed, like the counters */
  FnlCounterId counters[2];
  guint64 totals[2];
  FnlSpanMatcher passes; /* all with the id 0; `start` is FNL_TIME_NONE if the GPU gave none */
  GArray *open_work;     /* FnlGpuWork */
  guint n_ignored_passes;
  FnlTime latest_start;
  FnlTime latest_end;
} FnlUtraceGpuQueue;

typedef struct
{
  const char *name;       /* interned by the reader; empty when each instance has its own */
  FnlUtraceArgSpec *args; /* or NULL */
} FnlUtracePassSpec;

struct _FnlUtraceGpu
{
  FnlUtrace *reader;
  GPtrArray *queues;
  FnlIdMap queue_indices;
  GHashTable *pass_specs; /* FnlUtracePassSpec, by id */
};

/* The queue with @key, or with the id in a @field of @event. It is made on first use. */
FnlUtraceGpuQueue *fnl_utrace_get_gpu_queue (FnlUtraceGpu *self, guint64 key);
FnlUtraceGpuQueue *fnl_utrace_get_gpu_queue_in (FnlUtraceGpu *self,
                                                const FnlUtraceEvent *event,
                                                const char *field);

/* The time in @field. For 0, which stands for an unknown time, it reports a problem and returns
 * FNL_TIME_NONE. */
FnlTime fnl_utrace_get_gpu_time (FnlUtraceGpu *self,
                                 const FnlUtraceEvent *event,
                                 const char *field);
