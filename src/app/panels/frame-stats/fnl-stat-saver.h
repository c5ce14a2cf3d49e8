/* Exports frame stats from the window, off the main thread, and says how it went. */

#pragma once

#include "panels/fnl-panel.h"
#include "widgets/fnl-file-dialog.h"

G_BEGIN_DECLS

void fnl_stat_saver_choose_file (GtkWidget *widget, FnlFileFunc func);

/* Writes the selected frames of the sheet numbered @capture. */
void fnl_stat_saver_save_capture (FnlPanel *panel, guint capture, GFile *file);

/* Writes for each selected frame the totals of the timers on the visible tracks that pass the name
 * filter @filter, or with an empty one of the costliest. */
void fnl_stat_saver_save_timers (FnlPanel *panel, const char *filter, GFile *file);

G_END_DECLS
