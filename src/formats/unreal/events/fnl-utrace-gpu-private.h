/* The queues of the GPU profiler, which its passes share with its work and its fences. */

#pragma once

#include "unreal/fnl-utrace-private.h"

G_BEGIN_DECLS

/* Up to Unreal 5.5 there is one queue for each GPU. */
#define FNL_UTRACE_OLD_QUEUE_KEY(gpu) (G_GUINT64_CONSTANT (1) << 32 | (gpu))

typedef struct
{
  FnlTime start; /* FNL_TIME_NONE when the GPU gave none */
  FnlTimerId timer;
  GByteArray *args;
} FnlUtracePass;

typedef struct
{
  guint64 key;
  FnlTrackWriter *writer;
  FnlFenceId fence; /* FNL_ID_NONE until it is needed, like the counters */
  FnlCounterId counters[2];
  guint64 totals[2];
  GArray *open_passes;
  GArray *open_work; /* FnlGpuWork */
  guint n_ignored_passes;
  FnlTime latest_start;
  FnlTime latest_end;
} FnlUtraceGpuQueue;

struct _FnlUtraceGpu
{
  FnlUtrace *reader;
  GPtrArray *queues;
  FnlIdMap queue_indices;
};

/* Made on first use. The second takes the key from a field of @event. */
FnlUtraceGpuQueue *fnl_utrace_get_gpu_queue (FnlUtraceGpu *self, guint64 key);
FnlUtraceGpuQueue *fnl_utrace_get_gpu_queue_in (FnlUtraceGpu *self,
                                                const FnlUtraceEvent *event,
                                                const char *field);

/* FNL_TIME_NONE, as a problem, for the 0 that stands for an unknown time. */
FnlTime fnl_utrace_get_gpu_time (FnlUtraceGpu *self,
                                 const FnlUtraceEvent *event,
                                 const char *field);

G_END_DECLS
