/* The frame rate and the spread of the frame times, and which swap chain of a log they are of. */

#pragma once

#include "panels/fnl-panel.h"

G_BEGIN_DECLS

#define FNL_TYPE_FRAME_TIMES_PANEL (fnl_frame_times_panel_get_type ())
G_DECLARE_FINAL_TYPE (FnlFrameTimesPanel, fnl_frame_times_panel, FNL, FRAME_TIMES_PANEL, FnlPanel)

G_END_DECLS
