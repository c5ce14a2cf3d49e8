/* A live recording: a thread that receives a source's stream, and publishes snapshots of it. */

#pragma once

#include <fenceline/trace.h>

#include "fnl-flight-recorder.h"
#include "sources/fnl-source.h"

typedef enum
{
  FNL_RECORDING_WAITING,
  FNL_RECORDING_RECEIVING,
  FNL_RECORDING_ENDED,
} FnlRecordingState;

typedef struct
{
  FnlRecordingState state;
  guint64 n_bytes;
  double bytes_per_second;
  double spans_per_second;
  gsize memory_size;   /* bytes of data and names; `keep_size` limits this */
  gsize resident_size; /* of the whole process, or 0 if the system does not say */
  guint64 n_drops;     /* stretches of time whose events the game lost */
  guint n_spikes;      /* saved so far */
  FnlTime hang_length; /* of the unfinished game frame, with any part that was dropped; or 0 */
  gboolean takes_commands;
  guint32 kinds; /* the FNL_TRACE_KIND_ flags that the game has switched on */
} FnlRecordingStatus;

typedef struct
{
  FnlFlightSettings flight;
  FnlTime duration;   /* from the first data on; 0 for no end */
  gboolean disk_only; /* while the spool works, the session holds just the last seconds */
} FnlRecordingOptions;

/* Called in the main context of the thread that made the recording, and not once it is closed. */
typedef struct
{
  /* Called when there is a newer session or status, up to 20 times a second. */
  void (*changed) (gpointer owner);
  void (*spike_saved) (gpointer owner, const char *path);
  /* Something went wrong that does not end the recording. */
  void (*warning) (gpointer owner, const char *message);
  /* Called once, last. @error says why there is no session, or why it ended early. @outcome tells
   * what became of a launched program. Either may be NULL. */
  void (*ended) (gpointer owner, const GError *error, const char *outcome);
  /* The recording holds less than the user may expect, though nothing went wrong. */
  void (*notice) (gpointer owner, const char *message);
} FnlRecordingFuncs;

typedef struct _FnlRecording FnlRecording;

/* Takes @source, and starts at once. Any of @funcs may be NULL. */
FnlRecording *fnl_recording_new (FnlSource *source,
                                 const FnlRecordingOptions *options,
                                 const FnlRecordingFuncs *funcs,
                                 gpointer owner);

/* Stops, waits for the thread, and drops the owner's reference. The spool is removed with the last
 * reference. */
void fnl_recording_close (FnlRecording *self);

/* Like fnl_recording_close(), without blocking. The process must not exit before @callback, or
 * spikes may be lost. The result is the paths of the spikes that the owner was not told of. */
void fnl_recording_close_async (FnlRecording *self, GAsyncReadyCallback callback, gpointer data);
GStrv fnl_recording_close_finish (GAsyncResult *result);

/* A job that saves the recording holds a reference, and so may outlast the owner. */
FnlRecording *fnl_recording_ref (FnlRecording *self);
void fnl_recording_unref (FnlRecording *self);

/* Disconnects from the game. The `ended` callback follows. */
void fnl_recording_stop (FnlRecording *self);

const FnlSource *fnl_recording_get_source (const FnlRecording *self);
FnlRecordingStatus fnl_recording_get_status (FnlRecording *self);

/* The newest snapshot, or NULL. */
FnlSession *fnl_recording_ref_session (FnlRecording *self);

void fnl_recording_set_flight (FnlRecording *self, const FnlFlightSettings *settings);

/* Sends @command as soon as the game is connected, unless its protocol has no commands. */
void fnl_recording_send_command (FnlRecording *self, const FnlTraceCommand *command);

/* The extension to suggest for saving: the protocol's while that loses nothing, else "fnl". */
const char *fnl_recording_get_extension (FnlRecording *self);

/* Saves what has come so far, in the format that the extension of @path names: .fnl, .json, or the
 * protocol's own, which has only the game's data. "-" is standard output. Blocks, and may run on
 * any thread. */
gboolean fnl_recording_save (FnlRecording *self,
                             const char *path,
                             GCancellable *cancellable,
                             GError **error);

/* Leaves the spool on disk, to be recovered. Returns FALSE if it is empty. The recording must have
 * ended. */
gboolean fnl_recording_keep_spool (FnlRecording *self);

/* For a recording that has ended: a file holds all of it, so a crash leaves nothing to recover. */
void fnl_recording_mark_saved (FnlRecording *self);

/* Where notes on the recording are kept until it is saved, so that they are recovered with it. NULL
 * if nothing is kept on disk. */
char *fnl_recording_dup_notes_path (FnlRecording *self);
