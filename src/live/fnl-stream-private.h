/* One connection of a recording, as the recording's thread receives it. */

#pragma once

#include "fnl-recording-private.h"

#define FNL_STREAM_READ_SIZE (1 << 20)
#define FNL_PUBLISH_INTERVAL (50 * G_TIME_SPAN_MILLISECOND)

/* How long to wait for a program to connect before doing other work. */
#define FNL_PEER_INTERVAL (FNL_PUBLISH_INTERVAL / 4)

typedef struct
{
  FnlRecording *recording;
  GSocket *socket; /* NULL while only instruments add to the stream */
  GPid local_peer; /* a process to be measured as soon as its clock is known, or 0 */
  FnlIntake *intake;
  FnlConnection *connection;
  FnlFlightRecorder *flight;
  FnlRecordingStatus status;
  gboolean has_frames;
  gboolean uses_only_opengl;
  FnlFrame hang; /* the latest unfinished game frame as it was first seen, before any was dropped */

  /* These four times are on the monotonic clock. */
  gint64 connected;
  gint64 started;
  gint64 next_publish;
  gint64 measured;

  guint64 bytes_added; /* by instruments */
  guint64 bytes_published;
  FnlTime end_published;     /* the trace's end time in the last snapshot */
  double bytes_per_trace_ns; /* between the last two snapshots; a backlog does not raise it */
  guint64 bytes_measured;
  guint64 spans_measured;
  gsize peak_memory_size; /* since memory was last given back to the system */

  GError *socket_error; /* why the connection broke, or NULL */

  /* For the connections of a launched program, which are received side by side. */
  gboolean is_candidate; /* another stream may take its place, even once it has frames */
  gboolean has_rivals;
  gboolean is_hidden; /* the owner is shown another stream */
} FnlStream;

typedef enum
{
  FNL_STREAM_READ_DATA,
  FNL_STREAM_READ_NOTHING,
  FNL_STREAM_READ_END, /* or a failure */
} FnlStreamRead;

/* Initializes a stream. Without a @socket, it has only what the instruments add. */
void fnl_stream_init (FnlStream *self, FnlRecording *recording, GSocket *socket);
void fnl_stream_clear (FnlStream *self);

/* Takes what has arrived without waiting, and publishes a snapshot if one is due. @buffer has
 * FNL_STREAM_READ_SIZE bytes. */
FnlStreamRead fnl_stream_read (FnlStream *self, char *buffer, GError **error);

/* Publishes a snapshot of all that was received, with what the instruments add to it. */
gboolean fnl_stream_publish (FnlStream *self, GError **error);

/* Stops the recording if the stream has lasted for the recording's duration. */
void fnl_stream_check_duration (FnlStream *self, gint64 now);

/* Publishes the complete session. @has_ended says that the game left, not Fenceline. Returns
 * FNL_ATTEMPT_NONE if this was the stream that the recording is for. */
FnlAttempt fnl_stream_finish (FnlStream *self, gboolean has_ended, GError **error);

/* Whether the program of @source is recorded even while it has no connection. */
gboolean fnl_source_can_record_silence (const FnlSource *source);

FnlPeerState fnl_recording_await_peer (FnlRecording *recording, gint64 timeout);

/* Records one stream on its own. Returns what fnl_stream_finish() does. */
FnlAttempt fnl_stream_record (FnlRecording *recording, GSocket *socket, GError **error);

/* Receives @socket and all later connections of a launched program, and shows the one that is the
 * game. Returns what fnl_stream_finish() does for that one. */
FnlAttempt fnl_recording_follow_game (FnlRecording *recording, GSocket *socket, GError **error);
