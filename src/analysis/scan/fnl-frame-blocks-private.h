/* An index from frames to the tracks that are active in them. Without it, an analysis that goes
 * frame by frame would visit every thread that ever lived in every frame. */

#pragma once

#include "fnl-session.h"

/* Returns the start of the first activity of @item that ends at or after @time, or
 * FNL_TIME_LIMIT. */
typedef FnlTime (*FnlNextActivityFunc) (guint item, FnlTime time, gconstpointer data);

/* The start of the first span of @lane that ends at or after @time, or FNL_TIME_LIMIT. */
FnlTime fnl_lane_find_activity (const FnlLane *lane, FnlTime time);

typedef struct _FnlFrameBlocks FnlFrameBlocks;

/* Indexes the items 0 to @n_items - 1, such as track ids, over @n_frames from @first_frame on. */
FnlFrameBlocks *fnl_frame_blocks_new (const FnlPagedArray *frames,
                                      guint64 first_frame,
                                      guint64 n_frames,
                                      guint n_items,
                                      FnlNextActivityFunc func,
                                      gconstpointer data);
void fnl_frame_blocks_free (FnlFrameBlocks *self);

/* The items (guint), ascending, that are active in the block of frames around the frame at
 * @index. */
const GArray *fnl_frame_blocks_get_items (const FnlFrameBlocks *self, guint64 index);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlFrameBlocks, fnl_frame_blocks_free)
