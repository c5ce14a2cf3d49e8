/* What limits the frames of the selected range, over why its GPU queues stood still. */

#pragma once

#include "panels/fnl-panel.h"

G_BEGIN_DECLS

#define FNL_TYPE_BOTTLENECK_PANEL (fnl_bottleneck_panel_get_type ())
G_DECLARE_FINAL_TYPE (FnlBottleneckPanel, fnl_bottleneck_panel, FNL, BOTTLENECK_PANEL, FnlPanel)

G_END_DECLS
