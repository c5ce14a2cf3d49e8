/* Widens a saved frame's range to its neighbours, since explaining it compares it with them. */

#pragma once

#include "fnl-session.h"

/* How many frames are saved on each side of a saved frame. They also cover the GPU's lag. */
#define FNL_SAVED_NEIGHBOURS 5

/* The time range of @frame and its neighbours. @frame is in @frames, or after the last one. */
FnlRange fnl_export_get_frame_range (const FnlPagedArray *frames, const FnlFrame *frame);

/* If @range is one game frame, give or take a tenth, adds that frame's neighbours to it. Returns a
 * translated sentence that says so, or NULL if @range stays as it is. */
char *fnl_export_widen_one_frame (const FnlSession *session, FnlRange *range);
