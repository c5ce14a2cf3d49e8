/* What GPU queues did, besides their passes, and the fences between them. */

#pragma once

#include "fnl-args.h"
#include "fnl-paged-array.h"

/* One batch that a queue executed. */
typedef struct
{
  FnlTime start;
  FnlTime end;
  FnlMoment submit;
  gint64 frame; /* the number of the frame that submitted it, or FNL_FRAME_NONE */
} FnlGpuWork;

typedef enum
{
  FNL_FENCE_SIGNAL,
  FNL_FENCE_WAIT,
} FnlFenceOperation;

typedef struct
{
  FnlTime time;  /* where it is drawn: the GPU time if there is one, else the CPU time */
  FnlMoment cpu; /* when, and by which thread, it was submitted */
  guint64 value;
  FnlFenceId fence;
  FnlTrackId track; /* a queue, or a thread for the host's own signals and waits */
  FnlFenceOperation operation;
  gboolean has_gpu_time;
} FnlFenceMarker;

/* A counter that signals raise: a Vulkan semaphore, or one of Unreal's queues. */
typedef struct
{
  const char *name;
  FnlPagedArray signals; /* FnlFenceMarker, by time */
  FnlPagedArray waits;   /* FnlFenceMarker, by time */

  /* private */
  FnlPagedArray highest; /* guint64: the highest value up to each signal */
} FnlFence;

/* The first signal whose value is at least @value, or NULL when nothing releases such a wait. */
const FnlFenceMarker *fnl_fence_resolve (const FnlFence *fence, guint64 value);

/* Whether any signal reaches @value. Takes constant time. */
gboolean fnl_fence_reaches (const FnlFence *fence, guint64 value);

gboolean fnl_fence_marker_equal (const FnlFenceMarker *a, const FnlFenceMarker *b);

/* A GPU pass from a source that gives only a flat list, without depths or start times. */
typedef struct
{
  const char *name;
  FnlTime duration; /* or FNL_TIME_NONE */
  gboolean has_statistics;
  FnlPipelineStatistics statistics; /* a parent's are the sum of its children's */
} FnlListedPass;
