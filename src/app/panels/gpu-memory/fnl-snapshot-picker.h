/* Chooses a memory snapshot, and one to compare it with, among those of the session and those
 * loaded from files, the newest first. It also captures, loads and saves them. The signal "changed"
 * follows any other choice. */

#pragma once

#include <gtk/gtk.h>

#include "fnl-session.h"

G_BEGIN_DECLS

#define FNL_TYPE_SNAPSHOT_PICKER (fnl_snapshot_picker_get_type ())
G_DECLARE_FINAL_TYPE (FnlSnapshotPicker, fnl_snapshot_picker, FNL, SNAPSHOT_PICKER, GtkBox)

/* Lists the snapshots that are new, and forgets all when @session is another trace or NULL. Returns
 * whether the session's own have changed. */
gboolean fnl_snapshot_picker_set_session (FnlSnapshotPicker *self, const FnlSession *session);

/* Either may be NULL. */
FnlGpuMemorySnapshot *fnl_snapshot_picker_get_snapshot (FnlSnapshotPicker *self);
FnlGpuMemorySnapshot *fnl_snapshot_picker_get_baseline (FnlSnapshotPicker *self);

void fnl_snapshot_picker_show_baseline (FnlSnapshotPicker *self, gboolean visible);

G_END_DECLS
