/* Why the GPU queues stood still in the selected range. */

#pragma once

#include "panels/fnl-panel.h"

G_BEGIN_DECLS

#define FNL_TYPE_IDLE_PANEL (fnl_idle_panel_get_type ())
G_DECLARE_FINAL_TYPE (FnlIdlePanel, fnl_idle_panel, FNL, IDLE_PANEL, FnlPanel)

G_END_DECLS
