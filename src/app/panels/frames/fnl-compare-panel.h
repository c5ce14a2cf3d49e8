/* The selected range against a baseline: another trace, or a range that was selected before. */

#pragma once

#include "panels/fnl-panel.h"

G_BEGIN_DECLS

#define FNL_TYPE_COMPARE_PANEL (fnl_compare_panel_get_type ())
G_DECLARE_FINAL_TYPE (FnlComparePanel, fnl_compare_panel, FNL, COMPARE_PANEL, FnlPanel)

G_END_DECLS
