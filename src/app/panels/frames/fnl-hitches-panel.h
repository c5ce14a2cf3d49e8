/* The hitches of the whole trace, over the explanation of one frame. */

#pragma once

#include "panels/fnl-panel.h"

G_BEGIN_DECLS

#define FNL_TYPE_HITCHES_PANEL (fnl_hitches_panel_get_type ())
G_DECLARE_FINAL_TYPE (FnlHitchesPanel, fnl_hitches_panel, FNL, HITCHES_PANEL, FnlPanel)

/* Selects the next milder hitch, or with a @step of -1 the next worse one, as soon as the list is
 * up to date. Rings the bell when there is none. */
void fnl_hitches_panel_step (FnlHitchesPanel *self, int step);

G_END_DECLS
