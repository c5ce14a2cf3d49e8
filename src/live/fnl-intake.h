/* One stream on its way into a session and a spool. One thread uses it, except to save. */

#pragma once

#include "fnl-flight-recorder.h"
#include "sources/fnl-source-private.h"

G_BEGIN_DECLS

typedef struct _FnlIntake FnlIntake;

FnlIntake *fnl_intake_new (FnlStreamKind kind, const char *title);
FnlIntake *fnl_intake_ref (FnlIntake *self);

/* The last one removes the spool, unless fnl_intake_keep_spool() was called. */
void fnl_intake_unref (FnlIntake *self);
gboolean fnl_intake_keep_spool (FnlIntake *self);

/* Fails when the stream is not of its kind, or the game refuses. */
gboolean fnl_intake_feed (FnlIntake *self, const guint8 *data, gsize size, GError **error);

/* Whether it has turned out to be of its kind. */
gboolean fnl_intake_has_started (const FnlIntake *self);
guint32 fnl_intake_get_kinds (const FnlIntake *self);

/* Whether the game has said that its stream is complete. An Unreal game never does. */
gboolean fnl_intake_has_ended (const FnlIntake *self);

FnlSession *fnl_intake_snapshot (FnlIntake *self);

/* With @is_detached it was we who left, so that the stream is not cut off. */
FnlSession *fnl_intake_finish (FnlIntake *self, gboolean is_detached, GError **error);

/* Lets go of what is beyond @settings on disk. In memory, the next snapshot starts at @horizon,
 * unless that is FNL_TIME_NONE, and names that are no longer used are forgotten now and then.
 * @session is the latest snapshot. */
void fnl_intake_trim (FnlIntake *self,
                      const FnlFlightSettings *settings,
                      const FnlSession *session,
                      FnlTime horizon);

/* What counts towards a limit on size: the data of @session, the latest snapshot, and its names. */
gsize fnl_intake_get_memory_size (const FnlIntake *self, const FnlSession *session);

/* Why the spool was given up, once. */
GError *fnl_intake_steal_spool_error (FnlIntake *self);

/* Whether all that was received is on disk, as it came. Safe from any thread, as is the next. */
gboolean fnl_intake_has_all_bytes (FnlIntake *self);
gboolean fnl_intake_save_bytes (FnlIntake *self,
                                const char *path,
                                GCancellable *cancellable,
                                GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlIntake, fnl_intake_unref)

G_END_DECLS
