/* The array behind a session's `fences`. A game may make thousands of fences in a second, so a
 * snapshot must not visit each one. Fences are grouped into blocks, and a block that has not
 * changed since the last snapshot is shared as a whole.
 *
 * An array is passed as a pointer to its first fence, and NULL is an empty array. */

#pragma once

#include "fnl-gpu.h"

/* Makes an array of zeroed fences for a session that is restored from the cache. */
FnlFence *fnl_fence_array_new (guint length);

/* Appends a zeroed fence to a builder's array of @length. Returns the array, which may move. */
FnlFence *fnl_fence_array_grow (FnlFence *fences, guint length);

/* Returns an immutable copy of @fences, for a snapshot. */
FnlFence *fnl_fence_array_copy (FnlFence *fences, guint length);
void fnl_fence_array_free (FnlFence *fences, guint length);
gsize fnl_fence_array_get_memory_size (FnlFence *fences, guint length);

/* Returns a fence of a builder's array, and marks it as changed. Call this before each change to
 * its signals or waits. */
FnlFence *fnl_fence_array_edit (FnlFence *fences, FnlFenceId id);

/* Skips, from @id on, the blocks of a builder's fences that are unchanged since the last copy and
 * have no signal or wait before @time. Returns the next id, which is @length or more at the end. */
FnlFenceId fnl_fence_array_skip_unchanged (FnlFence *fences,
                                           guint length,
                                           FnlFenceId id,
                                           FnlTime time);

/* Releases the signals and waits of @fence, which stays usable. */
void fnl_fence_clear_markers (FnlFence *fence);

/* The time of the fence's first signal or wait, or G_MAXINT64. Both arrays must be sorted. */
FnlTime fnl_fence_get_first_time (const FnlFence *fence);
