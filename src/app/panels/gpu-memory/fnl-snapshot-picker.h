/* Chooses a memory snapshot, and one to compare it with, among those of the session and those
 * loaded from files, the newest first. It also captures, loads and saves them. The signal "changed"
 * follows any other choice. */

#pragma once

#include <gtk/gtk.h>

#include "document/fnl-document.h"

G_BEGIN_DECLS

#define FNL_TYPE_SNAPSHOT_PICKER (fnl_snapshot_picker_get_type ())
G_DECLARE_FINAL_TYPE (FnlSnapshotPicker, fnl_snapshot_picker, FNL, SNAPSHOT_PICKER, GtkBox)

/* Call this for each session of @document. Lists its new snapshots, after forgetting all others if
 * it is another trace. Returns whether there were new ones. */
gboolean fnl_snapshot_picker_update (FnlSnapshotPicker *self, FnlDocument *document);

/* Either may be NULL. */
FnlGpuMemorySnapshot *fnl_snapshot_picker_get_snapshot (FnlSnapshotPicker *self);
FnlGpuMemorySnapshot *fnl_snapshot_picker_get_baseline (FnlSnapshotPicker *self);

void fnl_snapshot_picker_show_baseline (FnlSnapshotPicker *self, gboolean visible);

G_END_DECLS
