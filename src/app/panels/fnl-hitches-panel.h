/* The hitches of the whole trace, over the explanation of one frame. */

#pragma once

#include "fnl-panel.h"

G_BEGIN_DECLS

#define FNL_TYPE_HITCHES_PANEL (fnl_hitches_panel_get_type ())
G_DECLARE_FINAL_TYPE (FnlHitchesPanel, fnl_hitches_panel, FNL, HITCHES_PANEL, FnlPanel)

/* Selects the next milder hitch, or with @backwards the next worse one. FALSE when there is none.
 */
gboolean fnl_timeline_step_hitch (FnlTimeline *timeline, gboolean backwards);

G_END_DECLS
