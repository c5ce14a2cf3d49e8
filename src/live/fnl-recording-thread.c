/* The thread of a recording: connects, receives, and publishes snapshots. */

#include "config.h"

#include <glib/gi18n-lib.h>
#include <malloc.h>
#include <unistd.h>

#include "fnl-error.h"
#include "fnl-recording-private.h"
#include "fnl/fnl-prologue.h"

#define READ_SIZE (1 << 20)
#define PUBLISH_INTERVAL (50 * G_TIME_SPAN_MILLISECOND)
#define RATE_INTERVAL (500 * G_TIME_SPAN_MILLISECOND)
#define SILENCE_LIMIT (10 * G_TIME_SPAN_SECOND)

/* A fresh name or fence takes about this many times as much memory as it does on the wire. */
#define WIRE_EXPANSION 128
#define MIN_PORTION (32 << 10)

/* What a recording that is only for the disk keeps in memory, at least. */
#define DISK_ONLY_WINDOW FNL_SECOND

typedef struct
{
  FnlRecording *recording;
  GSocket *socket;
  FnlIntake *intake;
  FnlFlight *flight;
  GByteArray *unsent;
  FnlRecordingStatus status;
  gboolean has_frames;

  /* On the monotonic clock. */
  gint64 connected;
  gint64 started;
  gint64 next_publish;
  gint64 measured;

  guint64 bytes_published;
  FnlTime end_published;     /* of the trace */
  double bytes_per_trace_ns; /* between the last two snapshots; a backlog does not raise it */
  guint64 bytes_measured;
  guint64 spans_measured;
  gsize peak_memory_size; /* since memory was last given back to the system */

  GError *socket_error; /* why the connection broke, or NULL */
} Stream;

static void
spike_saved (const char *path, const GError *error, gpointer data)
{
  fnl_recording_post_news (data, path != NULL ? FNL_NEWS_SPIKE : FNL_NEWS_WARNING,
                           path != NULL ? path : error->message);
}

/* Those that were dropped since are included. */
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

/* The second number of statm, in pages. */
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

/* glibc keeps what was freed, such as all that a new, lower limit has dropped. */
static void
give_memory_back (Stream *self)
{
  if (self->status.memory_size >= self->peak_memory_size / 2)
    return;

#ifdef __GLIBC__
  malloc_trim (0);
#endif
  self->peak_memory_size = self->status.memory_size;
}

static void
measure (Stream *self, const FnlSession *session)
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
    }

  if (is_due)
    give_memory_back (self);
  if (is_due || status->memory_size == 0 || session->is_complete)
    status->resident_size = read_resident_size ();
  if (is_due || status->memory_size == 0 || session->is_complete
      || fnl_flight_get_settings (self->flight)->keep_size > 0)
    status->memory_size = fnl_intake_get_memory_size (self->intake, session);
  self->peak_memory_size = MAX (self->peak_memory_size, status->memory_size);

  status->n_drops = session->gaps.end;
  status->kinds = fnl_intake_get_kinds (self->intake);
}

static void
apply_flight_rules (Stream *self, FnlSession *session)
{
  FnlTime horizon = fnl_flight_update (self->flight, session, self->status.memory_size);

  if (session->is_complete)
    return;

  /* Should the disk fail, memory has to do from there on. */
  if (self->recording->disk_only && fnl_intake_has_all_bytes (self->intake)
      && fnl_range_length (session->extent) > 2 * DISK_ONLY_WINDOW)
    horizon = session->extent.end - DISK_ONLY_WINDOW;
  fnl_intake_trim (self->intake, fnl_flight_get_settings (self->flight), session, horizon);
}

/* Takes @session. */
static void
publish (Stream *self, FnlSession *session)
{
  FnlRecording *recording = self->recording;
  g_autoptr (FnlSession) old_session = NULL;
  g_autoptr (FnlIntake) old_intake = NULL;
  g_autoptr (GError) spool_error = NULL;

  g_mutex_lock (&recording->mutex);
  if (recording->flight_changed || recording->intake != self->intake)
    fnl_flight_configure (self->flight, &recording->flight);
  recording->flight_changed = FALSE;
  g_mutex_unlock (&recording->mutex);

  measure (self, session);
  apply_flight_rules (self, session);
  if ((spool_error = fnl_intake_steal_spool_error (self->intake)) != NULL)
    fnl_recording_post_news (recording, FNL_NEWS_WARNING, spool_error->message);

  self->has_frames |=
      session->frames[FNL_FRAME_GAME].end + session->frames[FNL_FRAME_RENDER].end > 0;
  if ((self->has_frames || recording->source->class->kind == FNL_STREAM_UNREAL)
      && recording->source->class->stop_listening != NULL)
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

/* A game that has gone shows when reading. */
static void
send_commands (Stream *self)
{
  GByteArray *commands = self->recording->commands;
  gssize n_sent = 0;

  g_mutex_lock (&self->recording->mutex);
  g_byte_array_append (self->unsent, commands->data, commands->len);
  g_byte_array_set_size (commands, 0);
  g_mutex_unlock (&self->recording->mutex);

  if (self->unsent->len > 0)
    n_sent = g_socket_send (self->socket, (const char *) self->unsent->data, self->unsent->len,
                            NULL, NULL);
  if (n_sent > 0)
    g_byte_array_remove_range (self->unsent, 0, n_sent);
}

static gboolean
check_silence (Stream *self, gint64 now, GError **error)
{
  if (self->started != 0 || !self->recording->source->is_remote
      || now - self->connected < SILENCE_LIMIT)
    return TRUE;

  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_TIMED_OUT,
                       _ ("The connection was made, but no game answered"));
  return FALSE;
}

/* After a stall, the game's whole backlog can arrive between two snapshots. Limits are applied only
 * at snapshots, so it is taken in portions that are no larger than what a limit keeps. */
static guint64
get_portion_size (const Stream *self)
{
  const FnlFlightSettings *limits = fnl_flight_get_settings (self->flight);
  double size = (double) G_MAXINT64;

  if (limits->keep_size > 0)
    size = (double) limits->keep_size / WIRE_EXPANSION;
  if (limits->keep_time > 0)
    size = MIN (size, self->bytes_per_trace_ns * (double) limits->keep_time);

  return (guint64) MAX (size, MIN_PORTION);
}

static void
publish_portion (Stream *self)
{
  FnlSession *session = fnl_intake_snapshot (self->intake);
  FnlTime start = self->bytes_published > 0 ? self->end_published : session->extent.start;

  if (session->extent.end > start)
    self->bytes_per_trace_ns = (double) (self->status.n_bytes - self->bytes_published)
                               / (double) (session->extent.end - start);
  self->bytes_published = self->status.n_bytes;
  self->end_published = session->extent.end;
  publish (self, session);
}

static void
tend (Stream *self, gint64 now)
{
  FnlRecording *recording = self->recording;

  send_commands (self);
  if (self->started == 0 && fnl_intake_has_started (self->intake))
    self->started = self->measured = self->next_publish = now;
  if (self->started == 0)
    return;

  if (recording->duration > 0 && (now - self->started) * FNL_MICROSECOND >= recording->duration)
    fnl_recording_stop (recording);

  /* Most of a snapshot's time is decoding that was put off, which a longer pause would only add to.
   * However slow, it leaves a fifth. */
  if (now >= self->next_publish
      || self->status.n_bytes - self->bytes_published >= get_portion_size (self))
    {
      publish_portion (self);
      self->next_publish = now + MAX (PUBLISH_INTERVAL, (g_get_monotonic_time () - now) * 5 / 4);
    }
}

/* Until the stream ends or the recording is stopped. Returns whether it was the stream. */
static gboolean
receive (Stream *self, GError **error)
{
  GCancellable *stopping = self->recording->stopping;
  g_autofree char *buffer = g_malloc (READ_SIZE);

  while (!g_cancellable_is_cancelled (stopping))
    {
      g_autoptr (GError) cause = NULL;
      gssize size = g_socket_receive (self->socket, buffer,
                                      MIN (get_portion_size (self), READ_SIZE), NULL, &cause);
      gint64 now = g_get_monotonic_time ();

      if (size <= 0 && !g_error_matches (cause, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK))
        {
          /* A game that exits without reading our last command resets the connection. */
          if (!fnl_intake_has_ended (self->intake))
            self->socket_error = g_steal_pointer (&cause);
          return TRUE;
        }

      self->status.n_bytes += MAX (size, 0);
      if (size > 0 && !fnl_intake_feed (self->intake, (const guint8 *) buffer, size, error))
        return TRUE;

      tend (self, now);
      if (!check_silence (self, now, error))
        return TRUE;
      if (size < 0)
        g_socket_condition_timed_wait (self->socket, G_IO_IN, PUBLISH_INTERVAL / 4, stopping, NULL);
    }

  return FALSE;
}

static void
say_hello (Stream *self)
{
  FnlWireOutput output = fnl_wire_output_for_bytes (self->unsent);
  const char *token = self->recording->source->token;
  g_autofree char *cut = g_strndup (token, FNL_TRACE_MAX_STRING);

  fnl_wire_write_header (&output);
  fnl_wire_write_record (&output, FNL_WIRE_BLOCK_COMMANDS, 0,
                         FNL_WIRE_RECORD (FNL_WIRE_HELLO, FNL_WIRE_STRINGS (cut)));
  send_commands (self);
}

/* Returns FNL_ATTEMPT_NONE if this was the stream that the recording is for. */
static FnlAttempt
record_stream (FnlRecording *recording, GSocket *socket, GError **error)
{
  const FnlSource *source = recording->source;
  g_autoptr (FnlIntake) intake = fnl_intake_new (source->class->kind, source->title);
  g_autoptr (GByteArray) unsent = g_byte_array_new ();
  Stream self = { recording, socket,
                  intake,    fnl_flight_new (spike_saved, recording),
                  unsent,    .connected = g_get_monotonic_time () };
  FnlSession *session = NULL;
  gboolean has_ended;

  self.status =
      (FnlRecordingStatus){ FNL_RECORDING_RECEIVING,
                            .takes_commands = source->class->kind == FNL_STREAM_FENCELINE };
  g_socket_set_blocking (socket, FALSE);
  if (self.status.takes_commands)
    say_hello (&self);

  has_ended = receive (&self, error);
  g_socket_close (socket, NULL);

  /* One more round holds the last data to the flight recorder's limits too. */
  if (*error == NULL && fnl_intake_has_started (intake))
    {
      publish (&self, fnl_intake_snapshot (intake));
      session = fnl_intake_finish (intake, !has_ended, error);
    }

  if (*error == NULL && self.socket_error != NULL)
    g_propagate_prefixed_error (error, g_steal_pointer (&self.socket_error),
                                _ ("The connection to the game broke: "));
  else if (*error == NULL && has_ended && session == NULL)
    g_set_error_literal (error, FNL_ERROR, FNL_ERROR_NO_DATA,
                         _ ("The connection was closed before any data came"));
  g_clear_error (&self.socket_error);

  self.status.takes_commands = FALSE;
  if (session != NULL)
    publish (&self, session);
  fnl_flight_free (self.flight);

  if (session == NULL && self.started == 0)
    return FNL_ATTEMPT_USELESS;
  return self.has_frames || source->class->kind == FNL_STREAM_UNREAL ? FNL_ATTEMPT_NONE
                                                                     : FNL_ATTEMPT_NO_FRAMES;
}

static void
record (FnlRecording *self, GError **error)
{
  FnlAttempt attempt = FNL_ATTEMPT_NONE;

  do
    {
      g_autoptr (GError) cause = NULL;
      g_autoptr (GSocket) socket =
          self->source->class->connect (self->source, attempt, self->stopping, &cause);

      if (socket == NULL && cause == NULL)
        return;

      g_clear_error (error);
      if (socket == NULL)
        {
          if (!g_cancellable_is_cancelled (self->stopping))
            g_propagate_error (error, g_steal_pointer (&cause));
          return;
        }

      attempt = record_stream (self, socket, error);
      if (attempt == FNL_ATTEMPT_USELESS && *error != NULL
          && self->source->class->kind == FNL_STREAM_UNREAL)
        fnl_recording_post_news (self, FNL_NEWS_WARNING, (*error)->message);
    }
  while (attempt != FNL_ATTEMPT_NONE && !g_cancellable_is_cancelled (self->stopping));
}

gpointer
fnl_recording_run (gpointer recording)
{
  FnlRecording *self = recording;
  const FnlSourceClass *class = self->source->class;

  /* The owner reads these two only once the state says that it has ended. */
  record (self, &self->error);
  if (class->stop_listening != NULL)
    class->stop_listening (self->source);
  if (class->finish != NULL)
    self->outcome = class->finish (self->source, self->stopping);

  g_mutex_lock (&self->mutex);
  self->status.state = FNL_RECORDING_ENDED;
  self->status.takes_commands = FALSE;
  g_mutex_unlock (&self->mutex);

  fnl_recording_wake_owner (self);
  return NULL;
}
