/* The share of frames that each thread, the GPU and pacing limit. It also colours the frame bars.
 */

#pragma once

#include "panels/fnl-panel.h"

G_BEGIN_DECLS

#define FNL_TYPE_LIMITER_PANEL (fnl_limiter_panel_get_type ())
G_DECLARE_FINAL_TYPE (FnlLimiterPanel, fnl_limiter_panel, FNL, LIMITER_PANEL, FnlPanel)

G_END_DECLS
