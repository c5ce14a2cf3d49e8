/* What was wrong with the trace, beside what it says of itself. */

#pragma once

#include "panels/fnl-panel.h"

G_BEGIN_DECLS

#define FNL_TYPE_PROBLEMS_PANEL (fnl_problems_panel_get_type ())
G_DECLARE_FINAL_TYPE (FnlProblemsPanel, fnl_problems_panel, FNL, PROBLEMS_PANEL, FnlPanel)

G_END_DECLS
