#include "config.h"

#include "fnl-gpu.h"

guint64
fnl_fence_search_value (const FnlFence *fence, guint64 value)
{
  guint64 low = fence->signals.first;
  guint64 high = fence->signals.end;

  while (low < high)
    {
      guint64 middle = low + (high - low) / 2;

      if ((guint64) fnl_paged_array_get_number (&fence->highest, middle, 0) < value)
        low = middle + 1;
      else
        high = middle;
    }

  return low;
}

FnlFenceMarker
fnl_fence_resolve (const FnlFence *fence, guint64 value)
{
  guint64 index = fnl_fence_search_value (fence, value);

  return index < fence->signals.end ? fnl_paged_array_value (&fence->signals, FnlFenceMarker, index)
                                    : FNL_FENCE_MARKER_NONE;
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
         && (guint64) fnl_paged_array_get_number (&fence->highest, fence->highest.end - 1, 0)
                >= value;
}
