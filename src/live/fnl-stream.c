/* One stream of a recording: receives it, and publishes snapshots. */

#include "config.h"

#include <glib/gi18n-lib.h>
#include <malloc.h>
#include <unistd.h>

#include "fnl-error.h"
#include "fnl-stream-private.h"
#include "sources/fnl-local-peer.h"

#define RATE_INTERVAL (500 * G_TIME_SPAN_MILLISECOND)
#define SILENCE_LIMIT (10 * G_TIME_SPAN_SECOND)

/* A new name or fence takes up to about this many times its encoded size in memory. */
#define WIRE_EXPANSION 128
#define MIN_PORTION (32 << 10)

/* With `disk_only`, at least this much of the latest data stays in memory. */
#define DISK_ONLY_WINDOW FNL_SECOND

/* With `disk_only`, everything since the start of the last frame stays in memory too, as long as
 * the session is smaller than this many bytes. */
#define DISK_ONLY_STALL_SIZE (64 << 20)

static void
spike_saved (const char *path, const GError *error, gpointer data)
{
  fnl_recording_post_news (data, path != NULL ? FNL_NEWS_SPIKE : FNL_NEWS_WARNING,
                           path != NULL ? path : error->message);
}

/* Counts all spans that were received, those that a flight recorder has dropped included. */
static guint64
count_spans (const FnlSession *session)
{
  guint64 count = 0;

  for (guint i = 0; i < session->n_tracks; i++)
    for (guint lane = 0; lane < session->tracks[i]->n_lanes; lane++)
      for (guint depth = 0; depth < session->tracks[i]->lanes[lane].n_rows; depth++)
        count += session->tracks[i]->lanes[lane].rows[depth].end;

  return count;
}

/* The resident size is the second number of statm, in pages. */
static gsize
read_resident_size (void)
{
  g_autofree char *text = NULL;
  const char *space;

  if (!g_file_get_contents ("/proc/self/statm", &text, NULL, NULL)
      || (space = strchr (text, ' ')) == NULL)
    return 0;

  return g_ascii_strtoull (space, NULL, 10) * sysconf (_SC_PAGESIZE);
}

/* Trims the heap once the session has shrunk to half its peak size, as after the user lowers a
 * limit. glibc would otherwise hold on to the freed memory. */
static void
give_memory_back (FnlStream *self)
{
  if (self->status.memory_size >= self->peak_memory_size / 2)
    return;

#ifdef __GLIBC__
  malloc_trim (0);
#endif
  self->peak_memory_size = self->status.memory_size;
}

static FnlTime
measure_hang (FnlStream *self, const FnlSession *session)
{
  const FnlFrame *hang = fnl_session_get_unfinished_frame (session, FNL_FRAME_GAME);

  if (hang == NULL)
    return 0;

  if (!self->hang.is_unfinished || hang->number != self->hang.number
      || hang->start > session->extent.start)
    self->hang = *hang;
  return hang->end - self->hang.start;
}

static void
measure (FnlStream *self, const FnlSession *session)
{
  FnlRecordingStatus *status = &self->status;
  gint64 now = g_get_monotonic_time ();
  gboolean is_due = now - self->measured >= RATE_INTERVAL;

  if (is_due)
    {
      double seconds = (double) (now - self->measured) / G_TIME_SPAN_SECOND;
      guint64 n_spans = MAX (count_spans (session), self->spans_measured);

      status->bytes_per_second = (double) (status->n_bytes - self->bytes_measured) / seconds;
      status->spans_per_second = (double) (n_spans - self->spans_measured) / seconds;
      self->bytes_measured = status->n_bytes;
      self->spans_measured = n_spans;
      self->measured = now;
      give_memory_back (self);
    }

  if (is_due || status->memory_size == 0 || session->is_complete)
    status->resident_size = read_resident_size ();
  if (is_due || status->memory_size == 0 || session->is_complete
      || fnl_flight_recorder_get_settings (self->flight)->keep_size > 0)
    status->memory_size = fnl_intake_get_memory_size (self->intake, session);
  self->peak_memory_size = MAX (self->peak_memory_size, status->memory_size);

  status->hang_length = measure_hang (self, session);
  status->n_drops = session->gaps.end;
  status->kinds = fnl_prologue_get_kinds (self->connection->prologue);
}

/* Returns the time before which a `disk_only` recording drops data from memory. The last frame is
 * kept if possible, since it is needed to tell whether a game that exits was stuck or shutting
 * down. */
static FnlTime
get_disk_only_horizon (const FnlStream *self, const FnlSession *session)
{
  const FnlPagedArray *frames = &session->frames[FNL_FRAME_GAME];

  if (frames->first < frames->end && self->status.memory_size < DISK_ONLY_STALL_SIZE)
    return fnl_paged_array_at (frames, FnlFrame, frames->end - 1)->start - DISK_ONLY_WINDOW;
  return session->extent.end - DISK_ONLY_WINDOW;
}

static void
apply_flight_rules (FnlStream *self, FnlSession *session)
{
  const FnlProtocol *protocol = self->recording->source->protocol;
  FnlTime horizon;

  if (protocol->get_whole_until != NULL && self->socket != NULL && !session->is_complete)
    fnl_flight_recorder_set_received_until (self->flight,
                                            protocol->get_whole_until (self->connection));
  else
    fnl_flight_recorder_set_received_until (self->flight, FNL_TIME_LIMIT);
  fnl_flight_recorder_set_complete_until (
      self->flight, fnl_instrument_set_get_complete_until (self->recording->source->instruments));
  horizon = fnl_flight_recorder_update (self->flight, session, self->status.memory_size);

  if (session->is_complete)
    return;

  /* `disk_only` drops data from memory only while the spool has all of it. */
  if (self->recording->disk_only && fnl_intake_has_all_bytes (self->intake)
      && fnl_range_length (session->extent) > 2 * DISK_ONLY_WINDOW)
    horizon = get_disk_only_horizon (self, session);
  fnl_intake_trim (self->intake, fnl_flight_recorder_get_settings (self->flight), session, horizon);
}

static gboolean
is_the_game (const FnlStream *self)
{
  const FnlSource *source = self->recording->source;

  return self->has_frames || !source->class->awaits_frames || source->protocol->hosts_layer;
}

/* Passes the recording's settings to the stream's flight recorder. A hidden stream obeys the
 * limits, but saves no spikes. */
static void
configure_flight (FnlStream *self)
{
  FnlRecording *recording = self->recording;
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&recording->mutex);
  FnlFlightSettings settings = recording->flight;

  if (self->is_hidden)
    settings.spike_threshold = 0;
  if (recording->flight_changed || recording->intake != self->intake || self->is_hidden)
    fnl_flight_recorder_configure (self->flight, &settings);
  if (!self->is_hidden)
    recording->flight_changed = FALSE;
}

/* Whether the instruments' blocks must be buffered for another stream that may replace this one.
 * Under a flight recorder's limit, they are not buffered for a process that has yet to connect. */
static gboolean
shares_instruments (const FnlStream *self)
{
  const FnlFlightSettings *limits = fnl_flight_recorder_get_settings (self->flight);

  return !is_the_game (self) || self->has_rivals
         || (self->is_candidate && limits->keep_time == 0 && limits->keep_size == 0);
}

/* Hands @session to the owner as the newest snapshot. Takes ownership of it. */
static void
publish (FnlStream *self, FnlSession *session)
{
  FnlRecording *recording = self->recording;
  g_autoptr (FnlSession) old_session = NULL;
  g_autoptr (FnlIntake) old_intake = NULL;
  g_autoptr (GError) spool_error = NULL;

  configure_flight (self);
  measure (self, session);
  apply_flight_rules (self, session);
  if ((spool_error = fnl_intake_steal_spool_error (self->intake)) != NULL)
    fnl_recording_post_news (recording, FNL_NEWS_WARNING, spool_error->message);

  self->has_frames |=
      session->frames[FNL_FRAME_GAME].end + session->frames[FNL_FRAME_RENDER].end > 0;
  if (self->is_candidate)
    self->uses_only_opengl = fnl_session_find_detail (session, "OpenGL renderer") != NULL
                             && fnl_session_find_detail (session, "Vulkan device") == NULL;
  if (fnl_intake_has_forgotten (self->intake))
    fnl_instrument_set_refresh (recording->source->instruments);
  if (self->is_hidden)
    {
      fnl_session_unref (session);
      return;
    }

  fnl_instrument_set_keep_blocks (recording->source->instruments, shares_instruments (self));
  if (is_the_game (self) && !self->is_candidate && recording->source->class->stop_listening != NULL)
    recording->source->class->stop_listening (recording->source);

  g_mutex_lock (&recording->mutex);
  old_session = g_steal_pointer (&recording->session);
  old_intake = g_steal_pointer (&recording->intake);
  recording->session = session;
  recording->intake = fnl_intake_ref (self->intake);
  self->status.n_spikes = recording->status.n_spikes;
  recording->status = self->status;
  g_mutex_unlock (&recording->mutex);

  fnl_recording_wake_owner (recording);
}

/* Write errors are ignored, since the next read notices that the game has gone. */
static void
send_replies (FnlStream *self)
{
  FnlRecording *recording = self->recording;
  GByteArray *replies = self->connection->replies;
  gssize n_sent = 0;

  g_mutex_lock (&recording->mutex);
  for (FnlTraceCommand *command;
       !self->is_hidden && (command = g_queue_pop_head (&recording->commands)) != NULL;
       g_free (command))
    if (recording->source->protocol->send_command != NULL)
      recording->source->protocol->send_command (self->connection, command);
  g_mutex_unlock (&recording->mutex);

  if (replies->len > 0)
    n_sent = g_socket_send (self->socket, (const char *) replies->data, replies->len, NULL, NULL);
  if (n_sent > 0)
    g_byte_array_remove_range (replies, 0, n_sent);
}

static gboolean
check_silence (FnlStream *self, gint64 now, GError **error)
{
  if (!self->recording->source->is_remote || now - self->connected < SILENCE_LIMIT)
    return TRUE;

  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_TIMED_OUT,
                       _ ("The connection was made, but no game answered"));
  return FALSE;
}

/* Returns how many bytes may be read between two snapshots. A flight recorder's limits apply only
 * at snapshots, so a game's backlog after a stall would overshoot them if it were read all at
 * once. */
static guint64
get_portion_size (const FnlStream *self)
{
  const FnlFlightSettings *limits = fnl_flight_recorder_get_settings (self->flight);
  double size = (double) G_MAXINT64;

  if (limits->keep_size > 0)
    size = (double) limits->keep_size / WIRE_EXPANSION;
  if (limits->keep_time > 0)
    size = MIN (size, self->bytes_per_trace_ns * (double) limits->keep_time);

  return (guint64) MAX (size, MIN_PORTION);
}

/* Starts the instruments on a game that has connected by TCP, once its timestamps match one of this
 * computer's clocks. They do not match if the peer is only a tunnel, or replays a file. */
static void
match_clock (FnlStream *self)
{
  FnlSource *source = self->recording->source;
  FnlTime latest = fnl_intake_get_time (self->intake), start, offset;

  if (latest != FNL_TIME_NONE && source->protocol->get_clock_start (self->connection, &start)
      && fnl_local_peer_match_clock (start + latest, &offset))
    {
      fnl_source_announce_process (source, self->local_peer, offset - start);
      self->local_peer = 0;
    }
}

static gboolean
advance (FnlStream *self, GError **error)
{
  const FnlSource *source = self->recording->source;

  return fnl_intake_advance (self->intake, source->pid,
                             fnl_instrument_set_get_time (source->instruments), error);
}

static gboolean
run_instruments (FnlStream *self, GError **error)
{
  FnlInstrumentSet *instruments = self->recording->source->instruments;

  if (self->local_peer != 0)
    match_clock (self);
  if ((self->socket == NULL && !advance (self, error))
      || !fnl_intake_run_instruments (self->intake, instruments, error))
    return FALSE;

  self->status.n_bytes += fnl_intake_get_added_size (self->intake) - self->bytes_added;
  self->bytes_added = fnl_intake_get_added_size (self->intake);
  for (char *notice; (notice = fnl_instrument_set_pop_notice (instruments)) != NULL;
       g_free (notice))
    fnl_recording_post_news (self->recording, FNL_NEWS_NOTICE, notice);
  return TRUE;
}

gboolean
fnl_stream_publish (FnlStream *self, GError **error)
{
  FnlSession *session;
  FnlTime start;

  if (!run_instruments (self, error))
    return FALSE;

  session = fnl_intake_snapshot (self->intake);
  start = self->bytes_published > 0 ? self->end_published : session->extent.start;
  if (session->extent.end > start)
    self->bytes_per_trace_ns = (double) (self->status.n_bytes - self->bytes_published)
                               / (double) (session->extent.end - start);
  self->bytes_published = self->status.n_bytes;
  self->end_published = session->extent.end;
  publish (self, session);
  return TRUE;
}

void
fnl_stream_check_duration (FnlStream *self, gint64 now)
{
  FnlTime duration = self->recording->duration;

  if (duration > 0 && (now - self->started) * FNL_MICROSECOND >= duration)
    fnl_recording_stop (self->recording);
}

/* The periodic work between two reads of the socket: sending replies, and publishing a snapshot. */
static gboolean
tend (FnlStream *self, gint64 now, GError **error)
{
  if (self->socket != NULL)
    send_replies (self);
  if (self->started == 0 && self->connection->has_started)
    self->started = self->measured = self->next_publish = now;
  if (self->started == 0)
    return check_silence (self, now, error);

  if (!self->is_hidden)
    fnl_stream_check_duration (self, now);

  if (now < self->next_publish
      && self->status.n_bytes - self->bytes_published < get_portion_size (self))
    return TRUE;

  if (!fnl_stream_publish (self, error))
    return FALSE;

  /* However slow snapshots are, leave a fifth of the time for receiving. A longer pause would not
   * help: most of a snapshot's time goes to decoding what arrived since the last one. */
  self->next_publish = now + MAX (FNL_PUBLISH_INTERVAL, (g_get_monotonic_time () - now) * 5 / 4);
  return TRUE;
}

/* Whether to keep receiving. That can be so even after the recording is stopped, while the protocol
 * waits for the game to answer its queries. */
static gboolean
goes_on (FnlStream *self)
{
  const FnlProtocol *protocol = self->recording->source->protocol;

  if (!g_cancellable_is_cancelled (self->recording->stopping))
    return TRUE;
  if (protocol->leave == NULL || !self->connection->has_started)
    return FALSE;

  protocol->leave (self->connection);
  return !self->connection->has_ended;
}

FnlStreamRead
fnl_stream_read (FnlStream *self, char *buffer, GError **error)
{
  g_autoptr (GError) cause = NULL;
  gssize size = g_socket_receive (
      self->socket, buffer, MIN (get_portion_size (self), FNL_STREAM_READ_SIZE), NULL, &cause);
  gint64 now = g_get_monotonic_time ();

  if (size <= 0 && !g_error_matches (cause, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK))
    {
      /* An error after the stream's end is ignored, since a game that exits without reading our
       * last command resets the connection. */
      if (!self->connection->has_ended)
        self->socket_error = g_steal_pointer (&cause);
      return FNL_STREAM_READ_END;
    }

  self->status.n_bytes += MAX (size, 0);
  if ((size > 0 && !fnl_intake_feed (self->intake, (const guint8 *) buffer, size, error))
      || !tend (self, now, error))
    return FNL_STREAM_READ_END;

  return size > 0 ? FNL_STREAM_READ_DATA : FNL_STREAM_READ_NOTHING;
}

/* Receives until the stream ends or fails, and returns TRUE, or until the recording is stopped, and
 * returns FALSE. */
static gboolean
receive (FnlStream *self, GError **error)
{
  GCancellable *stopping = self->recording->stopping;
  g_autofree char *buffer = g_malloc (FNL_STREAM_READ_SIZE);

  while (goes_on (self))
    {
      FnlStreamRead result = fnl_stream_read (self, buffer, error);

      if (result == FNL_STREAM_READ_END)
        return TRUE;
      if (result == FNL_STREAM_READ_NOTHING)
        g_socket_condition_timed_wait (self->socket, G_IO_IN, FNL_PUBLISH_INTERVAL / 4,
                                       g_cancellable_is_cancelled (stopping) ? NULL : stopping,
                                       NULL);
    }

  return FALSE;
}

gboolean
fnl_source_can_record_silence (const FnlSource *source)
{
  return source->class->await_peer != NULL && fnl_instrument_set_stands_alone (source->instruments);
}

FnlPeerState
fnl_recording_await_peer (FnlRecording *recording, gint64 timeout)
{
  return recording->source->class->await_peer (recording->source, timeout, recording->stopping);
}

/* Publishes what the instruments measure until the program connects or exits, or the recording is
 * stopped. */
static FnlPeerState
record_silence (FnlStream *self, GError **error)
{
  FnlPeerState peer = FNL_PEER_SILENT;

  self->socket = NULL;
  self->status.takes_commands = FALSE;
  if (advance (self, error))
    while (!g_cancellable_is_cancelled (self->recording->stopping)
           && (peer = fnl_recording_await_peer (self->recording, FNL_PEER_INTERVAL))
                  == FNL_PEER_SILENT
           && tend (self, g_get_monotonic_time (), error))
      continue;

  return peer;
}

/* Receives the connection and closes it. Returns TRUE if the stream ended or failed, and FALSE if
 * the recording was stopped. */
static gboolean
record_connection (FnlStream *self, GError **error)
{
  const FnlSource *source = self->recording->source;
  gboolean has_ended;

  if (source->protocol->get_clock_start != NULL
      && fnl_instrument_set_stands_alone (source->instruments))
    self->local_peer = fnl_local_peer_find_process (self->socket);

  send_replies (self);
  has_ended = receive (self, error);
  g_socket_close (self->socket, NULL);

  if (self->local_peer != 0 && self->connection->has_started)
    fnl_recording_post_news (
        self->recording, FNL_NEWS_NOTICE,
        _ ("The game was not sampled, since its times fit none of this computer’s clocks"));
  self->local_peer = 0;
  return has_ended;
}

/* Prepares the stream for finishing. Stops the instruments, unless another stream may replace this
 * one. Then publishes their last data, so that the flight recorder's limits apply to it too. */
static gboolean
wind_up (FnlStream *self, GError **error)
{
  FnlRecording *recording = self->recording;
  FnlInstrumentSet *instruments = recording->source->instruments;
  FnlPeerState peer = FNL_PEER_SILENT;

  /* Publish a snapshot first, since that is what updates `has_frames`. */
  if (self->socket != NULL && !fnl_instrument_set_is_empty (instruments)
      && !fnl_stream_publish (self, error))
    return FALSE;

  if (self->socket == NULL
      || (!is_the_game (self) && fnl_source_can_record_silence (recording->source)))
    peer = record_silence (self, error);
  if ((is_the_game (self) && !self->is_candidate) || peer == FNL_PEER_GONE
      || g_cancellable_is_cancelled (recording->stopping))
    fnl_instrument_set_stop (instruments);

  return *error == NULL && fnl_stream_publish (self, error);
}

void
fnl_stream_init (FnlStream *self, FnlRecording *recording, GSocket *socket)
{
  const FnlSource *source = recording->source;
  FnlIntake *intake = fnl_intake_new (source->protocol, source->title, source->token);

  *self = (FnlStream){
    .recording = recording,
    .socket = socket,
    .intake = intake,
    .connection = fnl_intake_get_connection (intake),
    .flight = fnl_flight_recorder_new (spike_saved, recording),
    .status = { FNL_RECORDING_RECEIVING, .takes_commands = source->protocol->send_command != NULL },
    .connected = g_get_monotonic_time (),
  };
  if (socket != NULL)
    g_socket_set_blocking (socket, FALSE);
}

void
fnl_stream_clear (FnlStream *self)
{
  g_clear_error (&self->socket_error);
  g_clear_pointer (&self->flight, fnl_flight_recorder_free);
  g_clear_pointer (&self->intake, fnl_intake_unref);
}

FnlAttempt
fnl_stream_finish (FnlStream *self, gboolean has_ended, GError **error)
{
  FnlSession *session = NULL;

  if (*error == NULL && (self->socket == NULL || self->connection->has_started)
      && wind_up (self, error))
    session = fnl_intake_finish (self->intake, !has_ended, error);

  if (*error == NULL && self->socket_error != NULL)
    g_propagate_prefixed_error (error, g_steal_pointer (&self->socket_error),
                                _ ("The connection to the game broke: "));
  else if (*error == NULL && has_ended && session == NULL)
    g_set_error_literal (error, FNL_ERROR, FNL_ERROR_NO_DATA,
                         _ ("The connection was closed before any data came"));

  self->status.takes_commands = FALSE;
  if (session != NULL)
    publish (self, session);

  if (session == NULL && self->started == 0)
    return FNL_ATTEMPT_USELESS;
  return is_the_game (self) ? FNL_ATTEMPT_NONE : FNL_ATTEMPT_NO_FRAMES;
}

FnlAttempt
fnl_stream_record (FnlRecording *recording, GSocket *socket, GError **error)
{
  FnlStream self;
  FnlAttempt attempt;

  fnl_stream_init (&self, recording, socket);
  attempt = fnl_stream_finish (&self, socket != NULL && record_connection (&self, error), error);
  fnl_stream_clear (&self);
  return attempt;
}
