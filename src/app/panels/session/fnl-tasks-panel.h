/* The tasks of the selected range. */

#pragma once

#include "panels/fnl-panel.h"

G_BEGIN_DECLS

#define FNL_TYPE_TASKS_PANEL (fnl_tasks_panel_get_type ())
G_DECLARE_FINAL_TYPE (FnlTasksPanel, fnl_tasks_panel, FNL, TASKS_PANEL, FnlPanel)

G_END_DECLS
