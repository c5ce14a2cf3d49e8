/* An intake passes the bytes of one connection through its protocol into a session and a spool.
 * Only one thread may use it, except where a function says otherwise. */

#pragma once

#include "fnl-flight-recorder.h"
#include "fnl-instrument-set.h"
#include "protocols/fnl-protocol.h"

typedef struct _FnlIntake FnlIntake;

/* Creates an intake. @title names the spool. @token, or NULL, goes to the protocol's hello(). */
FnlIntake *fnl_intake_new (const FnlProtocol *protocol, const char *title, const char *token);
FnlIntake *fnl_intake_ref (FnlIntake *self);

/* Dropping the last reference removes the spool, unless fnl_intake_keep_spool() was called. */
void fnl_intake_unref (FnlIntake *self);
gboolean fnl_intake_keep_spool (FnlIntake *self);

/* Marks the spool as saved, so that it is not offered for recovery. The intake must have finished.
 * Safe from any thread. */
void fnl_intake_mark_saved (FnlIntake *self);

/* Returns the path for the user's notes inside the spool, or NULL if there is no spool. */
char *fnl_intake_dup_notes_path (FnlIntake *self);

/* Returns the connection. The caller must send its `replies` to the game, and remove the bytes that
 * were sent. */
FnlConnection *fnl_intake_get_connection (FnlIntake *self);

/* Passes received bytes to the protocol. Fails when the peer does not speak it, or the game refuses
 * the connection. */
gboolean fnl_intake_feed (FnlIntake *self, const guint8 *data, gsize size, GError **error);

/* Starts the stream, or extends it to @time, while the game is not connected, so that the
 * instruments have a stream to add to. The protocol's spool policy must be FNL_SPOOL_BLOCKS. */
gboolean fnl_intake_advance (FnlIntake *self, GPid pid, FnlTime time, GError **error);

/* Adds what @instruments have measured. The connection must have started. */
gboolean fnl_intake_run_instruments (FnlIntake *self,
                                     FnlInstrumentSet *instruments,
                                     GError **error);

/* Whether the stream drops old blocks, which may define names that the instruments still use. If
 * so, the instruments must write those definitions again. Running them clears this. */
gboolean fnl_intake_has_forgotten (const FnlIntake *self);

/* The latest time that has been read, or FNL_TIME_NONE. */
FnlTime fnl_intake_get_time (const FnlIntake *self);

/* How many bytes the instruments have added so far. */
guint64 fnl_intake_get_added_size (const FnlIntake *self);

FnlSession *fnl_intake_snapshot (FnlIntake *self);

/* Ends the stream, and returns the complete session. Set @is_detached if Fenceline disconnected and
 * not the game, so that the stream is not reported as cut off. */
FnlSession *fnl_intake_finish (FnlIntake *self, gboolean is_detached, GError **error);

/* Trims the spool to @settings, and makes the next snapshot start at @horizon, unless that is
 * FNL_TIME_NONE. Unused names are freed now and then. @session is the latest snapshot. */
void fnl_intake_trim (FnlIntake *self,
                      const FnlFlightSettings *settings,
                      const FnlSession *session,
                      FnlTime horizon);

/* Returns the bytes that count towards `keep_size`: the data and the names of @session, which is
 * the latest snapshot. */
gsize fnl_intake_get_memory_size (const FnlIntake *self, const FnlSession *session);

/* Returns the error that ended spooling and clears it, or returns NULL. */
GError *fnl_intake_steal_spool_error (FnlIntake *self);

/* Whether the spool has every accepted byte. Safe from any thread. */
gboolean fnl_intake_has_all_bytes (FnlIntake *self);

/* The extension of the file format that loses nothing of the recording. Safe from any thread. */
const char *fnl_intake_get_extension (FnlIntake *self);

/* Saves the spooled stream to @path. fnl_intake_has_all_bytes() must be TRUE. Safe from any
 * thread. */
gboolean fnl_intake_save_bytes (FnlIntake *self,
                                const char *path,
                                GCancellable *cancellable,
                                GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlIntake, fnl_intake_unref)
