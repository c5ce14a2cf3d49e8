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
  GPid local_peer; /* the game's process, to sample once its clock is known; or 0 */
  FnlIntake *intake;
  FnlConnection *connection;
  FnlFlightRecorder *flight;
  FnlRecordingStatus status;
  gboolean has_frames;
  gboolean uses_only_opengl;
  /* The latest unfinished game frame, with the start that it had before the flight recorder cut any
   * of it off. */
  FnlFrame hang;

  /* `connected`, `started`, `next_publish` and `measured` are on the monotonic clock. */
  gint64 connected;
  gint64 started;
  gint64 next_publish;
  gint64 measured;

  guint64 bytes_added; /* how many bytes the instruments have added */
  guint64 bytes_published;
  FnlTime end_published; /* the trace's end time in the last snapshot */
  /* The data rate between the last two snapshots. It is measured in trace time, so that a backlog
   * does not raise it. */
  double bytes_per_trace_ns;
  guint64 bytes_measured;
  guint64 spans_measured;
  gsize peak_memory_size; /* the session's peak size since the heap was last trimmed */

  GError *socket_error; /* why the connection broke, or NULL */

  /* The remaining members are for the connections of a launched program, which are received in
   * parallel until one is chosen as the game. */
  gboolean is_candidate; /* another stream may replace this one, even once it has frames */
  gboolean has_rivals;
  gboolean is_hidden; /* another stream is shown, so these snapshots are discarded */
} FnlStream;

typedef enum
{
  FNL_STREAM_READ_DATA,
  FNL_STREAM_READ_NOTHING,
  FNL_STREAM_READ_END, /* the stream has ended or failed */
} FnlStreamRead;

/* Initializes a stream. Without a @socket, it has only what the instruments add. */
void fnl_stream_init (FnlStream *self, FnlRecording *recording, GSocket *socket);
void fnl_stream_clear (FnlStream *self);

/* Reads the available bytes without blocking, and publishes a snapshot if one is due. @buffer is
 * scratch space of FNL_STREAM_READ_SIZE bytes. */
FnlStreamRead fnl_stream_read (FnlStream *self, char *buffer, GError **error);

/* Publishes a snapshot of all that was received, with what the instruments add to it. */
gboolean fnl_stream_publish (FnlStream *self, GError **error);

/* Stops the recording if the stream has lasted for the recording's duration. */
void fnl_stream_check_duration (FnlStream *self, gint64 now);

/* Ends the stream, and publishes the complete session. @has_ended is TRUE if the game disconnected,
 * and FALSE if Fenceline did. Returns FNL_ATTEMPT_NONE if this was the game's stream, so that no
 * other connection need be tried. */
FnlAttempt fnl_stream_finish (FnlStream *self, gboolean has_ended, GError **error);

/* Whether instruments can record the program of @source even while it is not connected. */
gboolean fnl_source_can_record_silence (const FnlSource *source);

FnlPeerState fnl_recording_await_peer (FnlRecording *recording, gint64 timeout);

/* Records the one connection @socket to its end, or only the instruments if it is NULL. Returns the
 * result of fnl_stream_finish(). */
FnlAttempt fnl_stream_record (FnlRecording *recording, GSocket *socket, GError **error);

/* Receives @socket and all later connections of a launched program, and shows the one that is the
 * game. Returns the result of fnl_stream_finish() for the game's stream. */
FnlAttempt fnl_recording_follow_game (FnlRecording *recording, GSocket *socket, GError **error);
