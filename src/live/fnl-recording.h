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
  gsize resident_size; /* the RSS of the Fenceline process, or 0 if it is unknown */
  guint64 n_drops;     /* stretches of time whose events the game lost */
  guint n_spikes;      /* spikes saved so far */
  /* How long the unfinished game frame has lasted, including any part that the flight recorder has
   * dropped; or 0. */
  FnlTime hang_length;
  gboolean takes_commands;
  guint32 kinds; /* the FNL_TRACE_KIND_ flags that the game has switched on */
} FnlRecordingStatus;

typedef struct
{
  FnlFlightSettings flight;
  FnlTime duration;   /* how long to record after the first data; 0 for no limit */
  gboolean disk_only; /* keep only the last seconds in memory, unless spooling fails */
} FnlRecordingOptions;

/* The callbacks of a recording. They run in the main context of the thread that created it, and
 * never after it is closed. */
typedef struct
{
  /* Called when there is a newer session or status, up to 20 times a second. */
  void (*changed) (gpointer owner);
  void (*spike_saved) (gpointer owner, const char *path);
  /* Called for an error that does not end the recording. */
  void (*warning) (gpointer owner, const char *message);
  /* Called once, last. @error says why there is no session, or why it ended early. @outcome tells
   * what became of a launched program. Either may be NULL. */
  void (*ended) (gpointer owner, const GError *error, const char *outcome);
  /* Called with a message that is not an error, such as why the recording holds less than the user
   * may expect. */
  void (*notice) (gpointer owner, const char *message);
} FnlRecordingFuncs;

typedef struct _FnlRecording FnlRecording;

/* Starts recording at once. Takes ownership of @source. Any of @funcs may be NULL. */
FnlRecording *fnl_recording_new (FnlSource *source,
                                 const FnlRecordingOptions *options,
                                 const FnlRecordingFuncs *funcs,
                                 gpointer owner);

/* Stops, waits for the thread, and drops the owner's reference. The spool is removed with the last
 * reference. */
void fnl_recording_close (FnlRecording *self);

/* Like fnl_recording_close(), without blocking. The process must not exit before @callback, or
 * spikes may be lost. The result is the paths of the saved spikes for which spike_saved() was not
 * called. */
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

/* Returns the extension to suggest for saving: the protocol's own if that format loses nothing of
 * the recording, and otherwise "fnl". */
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

/* Notes that the whole recording is saved to a file, so that its spool is not offered for recovery
 * after a crash. The recording must have ended. */
void fnl_recording_mark_saved (FnlRecording *self);

/* Returns the path in the spool for the user's notes on an unsaved recording, so that they are
 * recovered with it. Returns NULL if there is no spool. */
char *fnl_recording_dup_notes_path (FnlRecording *self);
