/* Who calls a timer and whom it calls. The timer is that of the selected span, or one that is set.
 */

#pragma once

#include "panels/fnl-panel.h"

G_BEGIN_DECLS

#define FNL_TYPE_CALLS_PANEL (fnl_calls_panel_get_type ())
G_DECLARE_FINAL_TYPE (FnlCallsPanel, fnl_calls_panel, FNL, CALLS_PANEL, FnlPanel)

void fnl_calls_panel_set_timer (FnlCallsPanel *self, FnlTimerId timer);

G_END_DECLS
