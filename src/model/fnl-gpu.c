#include "config.h"

#include "fnl-gpu.h"

const FnlFenceMarker *
fnl_fence_resolve (const FnlFence *fence, guint64 value)
{
  guint64 low = fence->signals.first;
  guint64 high = fence->signals.end;

  while (low < high)
    {
      guint64 middle = low + (high - low) / 2;

      if (*fnl_paged_array_at (&fence->highest, guint64, middle) < value)
        low = middle + 1;
      else
        high = middle;
    }

  return low < fence->signals.end ? fnl_paged_array_get (&fence->signals, low) : NULL;
}

gboolean
fnl_fence_marker_equal (const FnlFenceMarker *a, const FnlFenceMarker *b)
{
  return a->time == b->time && a->value == b->value && a->fence == b->fence && a->track == b->track
         && a->operation == b->operation;
}

gboolean
fnl_fence_reaches (const FnlFence *fence, guint64 value)
{
  return fnl_paged_array_length (&fence->highest) > 0
         && *fnl_paged_array_at (&fence->highest, guint64, fence->highest.end - 1) >= value;
}
