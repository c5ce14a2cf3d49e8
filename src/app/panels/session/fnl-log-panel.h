/* The log lines of the selected range. */

#pragma once

#include "panels/fnl-panel.h"

G_BEGIN_DECLS

#define FNL_TYPE_LOG_PANEL (fnl_log_panel_get_type ())
G_DECLARE_FINAL_TYPE (FnlLogPanel, fnl_log_panel, FNL, LOG_PANEL, FnlPanel)

G_END_DECLS
