/* The GPU passes of one frame or of a range, against the frame budget. */

#pragma once

#include "fnl-pass-panel.h"

G_BEGIN_DECLS

#define FNL_TYPE_PASSES_PANEL (fnl_passes_panel_get_type ())
G_DECLARE_FINAL_TYPE (FnlPassesPanel, fnl_passes_panel, FNL, PASSES_PANEL, FnlPassPanel)

G_END_DECLS
