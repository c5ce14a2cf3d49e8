/* Edits the pattern of the timers that count as waits. */

#pragma once

#include "panels/fnl-panel.h"

G_BEGIN_DECLS

#define FNL_TYPE_WAIT_BUTTON (fnl_wait_button_get_type ())
G_DECLARE_FINAL_TYPE (FnlWaitButton, fnl_wait_button, FNL, WAIT_BUTTON, AdwBin)

/* For a panel's `dup_options`. */
gpointer fnl_panel_dup_wait_pattern (FnlPanel *panel);

/* Makes @panel ask again whenever the pattern changes. */
void fnl_panel_follow_wait_pattern (FnlPanel *panel);

G_END_DECLS
