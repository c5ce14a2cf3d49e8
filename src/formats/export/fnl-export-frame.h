/* Adds the neighbouring frames to the range of a saved frame, since they are needed to explain why
 * it was slow. */

#pragma once

#include "fnl-session.h"

/* How many frames are saved on each side of a saved frame. The later ones also hold its GPU work,
 * which lags behind the CPU. */
#define FNL_SAVED_NEIGHBOURS 5

/* The time range of @frame and its neighbours. @frame is in @frames, or after the last one. */
FnlRange fnl_export_get_frame_range (const FnlPagedArray *frames, const FnlFrame *frame);

/* If @range is one game frame, give or take a tenth, adds that frame's neighbours to it. Returns a
 * translated sentence that says so, or NULL if @range stays as it is. */
char *fnl_export_widen_one_frame (const FnlSession *session, FnlRange *range);
