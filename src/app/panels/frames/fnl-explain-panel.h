/* Why a frame was slow: the longest of the selected range, or the one around a shorter range. */

#pragma once

#include "panels/fnl-panel.h"

G_BEGIN_DECLS

#define FNL_TYPE_EXPLAIN_PANEL (fnl_explain_panel_get_type ())
G_DECLARE_FINAL_TYPE (FnlExplainPanel, fnl_explain_panel, FNL, EXPLAIN_PANEL, FnlPanel)

G_END_DECLS
