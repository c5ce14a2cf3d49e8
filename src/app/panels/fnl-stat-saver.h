/* Exports frame stats from the window, off the main thread, and says how it went. */

#pragma once

#include "fnl-panel.h"

G_BEGIN_DECLS

/* Writes the selected frames of the sheet numbered @capture; or for a trace without frame stats,
 * the totals of the timers on the visible tracks that pass the name filter @timers. */
void fnl_stat_saver_start (FnlPanel *panel, guint capture, const char *timers, GFile *file);

G_END_DECLS
