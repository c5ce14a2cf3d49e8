/* The frame stats of a capture or a frame log: its series, their values frame by frame, its events
 * and its metadata. */

#pragma once

#include "panels/fnl-panel.h"

G_BEGIN_DECLS

#define FNL_TYPE_FRAME_STATS_PANEL (fnl_frame_stats_panel_get_type ())
G_DECLARE_FINAL_TYPE (FnlFrameStatsPanel, fnl_frame_stats_panel, FNL, FRAME_STATS_PANEL, FnlPanel)

G_END_DECLS
