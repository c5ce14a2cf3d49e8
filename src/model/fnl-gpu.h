/* GPU batches, fences with their signals and waits, and passes that have no place on the
 * timeline. */

#pragma once

#include "fnl-args.h"
#include "fnl-paged-array.h"

/* One batch that a queue executed. */
typedef struct
{
  FnlTime start;
  FnlTime end;
  FnlMoment submit;
  gint64 frame; /* the number of the frame that submitted the batch, or FNL_FRAME_NONE */
} FnlGpuWork;

#define FNL_GPU_WORK_NONE                                                                          \
  ((FnlGpuWork){ FNL_TIME_NONE, FNL_TIME_NONE, FNL_MOMENT_NONE, FNL_FRAME_NONE })

typedef enum
{
  FNL_FENCE_SIGNAL,
  FNL_FENCE_WAIT,
} FnlFenceOperation;

typedef struct
{
  FnlTime time;  /* the time on the timeline: the GPU time if known, else the CPU time */
  FnlMoment cpu; /* when, and by which thread, the signal or wait was submitted */
  guint64 value;
  FnlFenceId fence;
  FnlTrackId track; /* the GPU queue that signals or waits, or the thread if the CPU does */
  FnlFenceOperation operation;
  gboolean has_gpu_time;
} FnlFenceMarker;

#define FNL_FENCE_MARKER_NONE                                                                      \
  ((FnlFenceMarker){ FNL_TIME_NONE, FNL_MOMENT_NONE, .fence = FNL_ID_NONE, .track = FNL_ID_NONE })

/* Column numbers in a packed array of FnlFenceMarker, for fnl_paged_array_get_number(). */
typedef enum
{
  FNL_FENCE_MEMBER_TIME,
  FNL_FENCE_MEMBER_OPERATION,
  FNL_FENCE_MEMBER_VALUE,
  FNL_FENCE_MEMBER_FENCE,
} FnlFenceMember;

/* A counter that each signal raises, such as a Vulkan semaphore or an Unreal queue's fence. */
typedef struct
{
  const char *name;
  FnlPagedArray signals; /* packed FnlFenceMarker, by time */
  FnlPagedArray waits;   /* packed FnlFenceMarker, by time */

  /* private */
  FnlPagedArray highest; /* packed guint64: the running maximum of the signalled values */
} FnlFence;

/* The signal that releases a wait for @value: the first whose value is at least @value. Returns
 * FNL_FENCE_MARKER_NONE if there is none. */
FnlFenceMarker fnl_fence_resolve (const FnlFence *fence, guint64 value);

/* The index of the first signal whose value is at least @value, or `signals.end`. */
guint64 fnl_fence_search_value (const FnlFence *fence, guint64 value);

/* Whether any signal reaches @value. Takes constant time. */
gboolean fnl_fence_reaches (const FnlFence *fence, guint64 value);

gboolean fnl_fence_marker_equal (const FnlFenceMarker *a, const FnlFenceMarker *b);

/* A GPU pass from a format that gives only a flat list, without depths or start times. */
typedef struct
{
  const char *name;
  FnlTime duration; /* or FNL_TIME_NONE */
  gboolean has_statistics;
  FnlPipelineStatistics statistics; /* a parent pass has the sum of its children's statistics */
} FnlListedPass;
