/* A frame is explained by comparing it with others, so a saved one brings its neighbours along. */

#pragma once

#include "fnl-session.h"

G_BEGIN_DECLS

/* On each side. They also cover the GPU's lag. */
#define FNL_SAVED_NEIGHBOURS 5

/* @frame, which is one of @frames or follows them, with its neighbours. */
FnlRange fnl_export_get_frame_range (const FnlPagedArray *frames, const FnlFrame *frame);

/* If @range is one game frame, give or take a tenth, adds that frame's neighbours to it. Returns a
 * translated sentence that says so, or NULL if @range stays as it is. */
char *fnl_export_widen_one_frame (const FnlSession *session, FnlRange *range);

G_END_DECLS
