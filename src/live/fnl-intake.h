/* Takes the bytes of one connection through its protocol into a session and a spool. One thread
 * uses an intake, except where a function says otherwise. */

#pragma once

#include "fnl-flight-recorder.h"
#include "fnl-instrument-set.h"
#include "protocols/fnl-protocol.h"

typedef struct _FnlIntake FnlIntake;

/* Creates an intake. @title names the spool. @token is for the protocol's hello, and may be
 * NULL. */
FnlIntake *fnl_intake_new (const FnlProtocol *protocol, const char *title, const char *token);
FnlIntake *fnl_intake_ref (FnlIntake *self);

/* Dropping the last reference removes the spool, unless fnl_intake_keep_spool() was called. */
void fnl_intake_unref (FnlIntake *self);
gboolean fnl_intake_keep_spool (FnlIntake *self);

/* See fnl_spool_mark_saved(). Only after the intake has finished, and then from any thread. */
void fnl_intake_mark_saved (FnlIntake *self);

/* See fnl_spool_dup_notes_path(). NULL without a spool. */
char *fnl_intake_dup_notes_path (FnlIntake *self);

/* The caller sends the connection's replies, and removes those that it has sent. */
FnlConnection *fnl_intake_get_connection (FnlIntake *self);

/* Passes received bytes to the protocol. Fails when the peer does not speak it, or the game refuses
 * the connection. */
gboolean fnl_intake_feed (FnlIntake *self, const guint8 *data, gsize size, GError **error);

/* Stands in for a game that has sent nothing yet, or has left: starts or extends the stream to
 * @time, for the instruments' sake. The protocol's policy must be FNL_SPOOL_BLOCKS. */
gboolean fnl_intake_advance (FnlIntake *self, GPid pid, FnlTime time, GError **error);

/* Adds what @instruments have measured. The connection must have started. */
gboolean fnl_intake_run_instruments (FnlIntake *self,
                                     FnlInstrumentSet *instruments,
                                     GError **error);

/* Whether the instruments' next blocks must be readable without their earlier ones. */
gboolean fnl_intake_has_forgotten (const FnlIntake *self);

/* The latest time that has been read, or FNL_TIME_NONE. */
FnlTime fnl_intake_get_time (const FnlIntake *self);

/* How many bytes the instruments have added so far. */
guint64 fnl_intake_get_added_size (const FnlIntake *self);

FnlSession *fnl_intake_snapshot (FnlIntake *self);

/* Ends the stream, and returns the complete session. @is_detached says that Fenceline left the
 * game, so that the stream does not count as cut off. */
FnlSession *fnl_intake_finish (FnlIntake *self, gboolean is_detached, GError **error);

/* Trims the spool to @settings, and makes the next snapshot start at @horizon, unless that is
 * FNL_TIME_NONE. Unused names are freed now and then. @session is the latest snapshot. */
void fnl_intake_trim (FnlIntake *self,
                      const FnlFlightSettings *settings,
                      const FnlSession *session,
                      FnlTime horizon);

/* What counts towards a limit on size: the data of @session, the latest snapshot, and its names. */
gsize fnl_intake_get_memory_size (const FnlIntake *self, const FnlSession *session);

/* Returns the error that ended the spool, the first time that it is asked for, or NULL. */
GError *fnl_intake_steal_spool_error (FnlIntake *self);

/* Whether the spool has every accepted byte. Safe from any thread. */
gboolean fnl_intake_has_all_bytes (FnlIntake *self);

/* The extension of the kind of file that loses nothing of the recording. Safe from any thread. */
const char *fnl_intake_get_extension (FnlIntake *self);

/* Copies the accepted bytes from the spool, which must have them all. Safe from any thread. */
gboolean fnl_intake_save_bytes (FnlIntake *self,
                                const char *path,
                                GCancellable *cancellable,
                                GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlIntake, fnl_intake_unref)
