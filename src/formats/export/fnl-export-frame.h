/* Widens the range of a saved frame by its neighbours, since explaining a frame compares it with
 * them. */

#pragma once

#include "fnl-session.h"

/* How many frames are saved on each side. They also cover the time by which the GPU lags. */
#define FNL_SAVED_NEIGHBOURS 5

/* The range of @frame and its neighbours. @frame is one of @frames, or follows them. */
FnlRange fnl_export_get_frame_range (const FnlPagedArray *frames, const FnlFrame *frame);

/* If @range is one game frame, give or take a tenth, adds that frame's neighbours to it. Returns a
 * translated sentence that says so, or NULL if @range stays as it is. */
char *fnl_export_widen_one_frame (const FnlSession *session, FnlRange *range);
