/* Exports frame stats, or per-frame timer totals, as CSV for Unreal's report tools. */

#pragma once

#include "panels/fnl-panel.h"
#include "widgets/fnl-file-dialog.h"

void fnl_stat_saver_choose_file (GtkWidget *widget, FnlFileFunc func);

/* Writes the selected frames of the capture with the index @capture to @file. With a @timer_filter,
 * it instead writes each selected frame's totals of the visible tracks' timers: those that pass
 * that name filter, or the costliest if the filter is empty. */
void fnl_stat_saver_save (FnlPanel *panel, guint capture, const char *timer_filter, GFile *file);
