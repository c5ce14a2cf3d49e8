/* The array behind a session's `fences`. A game may make thousands of fences in a second, so a
 * snapshot must not visit each one. Fences are grouped into blocks, and a block that has not
 * changed since the last snapshot is shared as a whole.
 *
 * An array is referred to by its first fence, and NULL is an empty one. */

#pragma once

#include "fnl-gpu.h"

/* Makes an array of zeroed fences for a session that is restored from an archive. */
FnlFence *fnl_fence_array_new (guint length);

/* Adds a zeroed fence to a builder's array of @length fences, which may move. */
FnlFence *fnl_fence_array_grow (FnlFence *fences, guint length);

/* Returns an immutable copy of @fences, for a snapshot. */
FnlFence *fnl_fence_array_copy (FnlFence *fences, guint length);
void fnl_fence_array_free (FnlFence *fences, guint length);
gsize fnl_fence_array_get_memory_size (FnlFence *fences, guint length);

/* Returns a fence of a builder's array. Call this before each change to its markers. */
FnlFence *fnl_fence_array_edit (FnlFence *fences, FnlFenceId id);

/* Returns the first id from @id on of a fence in a builder's array that may have changed since the
 * last copy, or may have a marker before @time. Returns @length or more if there is none. */
FnlFenceId fnl_fence_array_skip_unchanged (FnlFence *fences,
                                           guint length,
                                           FnlFenceId id,
                                           FnlTime time);

/* Releases the signals and waits of @fence, which stays usable. */
void fnl_fence_clear_markers (FnlFence *fence);

/* The time of the first marker of a fence whose markers are sorted, or G_MAXINT64. */
FnlTime fnl_fence_get_first_time (const FnlFence *fence);
