/* Chooses a GPU memory snapshot, and a baseline to compare it with, among those of the session and
 * those loaded from files. It also captures, loads and saves them. The signal "changed" is emitted
 * when either choice may have changed. */

#pragma once

#include <gtk/gtk.h>

#include "document/fnl-document.h"

#define FNL_TYPE_SNAPSHOT_PICKER (fnl_snapshot_picker_get_type ())
G_DECLARE_FINAL_TYPE (FnlSnapshotPicker, fnl_snapshot_picker, FNL, SNAPSHOT_PICKER, GtkBox)

/* Call this whenever the session of @document changes. Adds the session's new memory snapshots to
 * the list, which is emptied first if it is another trace. Returns whether there were new ones. */
gboolean fnl_snapshot_picker_update (FnlSnapshotPicker *self, FnlDocument *document);

/* The chosen snapshot and its baseline. Each is NULL when there are too few snapshots. */
FnlGpuMemorySnapshot *fnl_snapshot_picker_get_snapshot (FnlSnapshotPicker *self);
FnlGpuMemorySnapshot *fnl_snapshot_picker_get_baseline (FnlSnapshotPicker *self);

void fnl_snapshot_picker_show_baseline (FnlSnapshotPicker *self, gboolean visible);
