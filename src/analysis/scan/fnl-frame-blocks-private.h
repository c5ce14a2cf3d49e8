/* An index from frames to the tracks or lanes that have something in them. Without it, a question
 * that goes frame by frame would visit every thread that ever lived in every frame. */

#pragma once

#include "fnl-session.h"

G_BEGIN_DECLS

/* The start of the first thing on @item that ends at or after @time, or FNL_TIME_LIMIT. */
typedef FnlTime (*FnlNextActivityFunc) (guint item, FnlTime time, gconstpointer data);

/* The same for the spans of a lane. */
FnlTime fnl_lane_find_activity (const FnlLane *lane, FnlTime time);

typedef struct _FnlFrameBlocks FnlFrameBlocks;

/* For the items below @n_items, and @n_frames from the index @first_frame on. */
FnlFrameBlocks *fnl_frame_blocks_new (const FnlPagedArray *frames,
                                      guint64 first_frame,
                                      guint64 n_frames,
                                      guint n_items,
                                      FnlNextActivityFunc func,
                                      gconstpointer data);
void fnl_frame_blocks_free (FnlFrameBlocks *self);

/* The items (guint) that are active in the frame at @index or in a frame near it, in order. */
const GArray *fnl_frame_blocks_get_items (const FnlFrameBlocks *self, guint64 index);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlFrameBlocks, fnl_frame_blocks_free)

G_END_DECLS
