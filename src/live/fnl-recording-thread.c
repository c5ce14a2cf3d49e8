/* The thread of a recording: gets connections from the source until one is the game's. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "fnl-stream-private.h"

/* If a launched program has not connected after this long, recording starts with the instruments'
 * data alone. */
#define SILENT_START (500 * G_TIME_SPAN_MILLISECOND)

/* Waits for the program to connect, and records with the instruments alone if that takes long.
 * Returns whether it has connected. */
static gboolean
record_until_connected (FnlRecording *self, GError **error)
{
  gint64 deadline =
      g_get_monotonic_time () + (self->source->class->awaits_frames ? SILENT_START : 0);
  g_autofree char *notice = NULL;
  FnlPeerState peer;

  while ((peer = fnl_recording_await_peer (self, FNL_PEER_INTERVAL)) == FNL_PEER_SILENT
         && g_get_monotonic_time () < deadline && !g_cancellable_is_cancelled (self->stopping))
    continue;
  if (peer == FNL_PEER_CALLING)
    return TRUE;

  g_clear_error (error);
  fnl_stream_record (self, NULL, error);
  if (*error != NULL)
    return FALSE;
  if (!g_cancellable_is_cancelled (self->stopping)
      && fnl_recording_await_peer (self, 0) == FNL_PEER_CALLING)
    return TRUE;

  notice = g_strdup_printf (
      self->source->lacks_32_bit
          ? _ (
              "%s was recorded without frames: it is a 32-bit program, and Fenceline’s 32-bit libraries are not installed")
          : _ (
              "%s reported nothing through Vulkan, OpenGL, Tracy or the trace library, so it was recorded without frames"),
      self->source->title);
  fnl_recording_post_news (self, FNL_NEWS_NOTICE, notice);
  return FALSE;
}

static void
record (FnlRecording *self, GError **error)
{
  FnlAttempt attempt = FNL_ATTEMPT_NONE;

  do
    {
      g_autoptr (GError) cause = NULL;
      g_autoptr (GSocket) socket = NULL;

      if (attempt != FNL_ATTEMPT_NO_FRAMES && fnl_source_can_record_silence (self->source)
          && !record_until_connected (self, error))
        return;

      socket = self->source->class->connect (self->source, attempt, self->stopping, &cause);
      if (socket == NULL && cause == NULL)
        return;

      g_clear_error (error);
      if (socket == NULL)
        {
          if (!g_cancellable_is_cancelled (self->stopping))
            g_propagate_error (error, g_steal_pointer (&cause));
          return;
        }

      attempt = self->source->class->awaits_frames && !self->source->protocol->hosts_layer
                    ? fnl_recording_follow_game (self, socket, error)
                    : fnl_stream_record (self, socket, error);
      if (attempt == FNL_ATTEMPT_USELESS && *error != NULL && self->source->class->is_public)
        fnl_recording_post_news (self, FNL_NEWS_WARNING, (*error)->message);
    }
  while (attempt != FNL_ATTEMPT_NONE && !g_cancellable_is_cancelled (self->stopping));
}

static void
post_notice (gpointer recording, const char *text)
{
  fnl_recording_post_news (recording, FNL_NEWS_NOTICE, text);
}

gpointer
fnl_recording_run (gpointer recording)
{
  FnlRecording *self = recording;
  const FnlSourceClass *class = self->source->class;

  self->source->notify = post_notice;
  self->source->notify_data = self;
  fnl_instrument_set_keep_blocks (self->source->instruments, class->awaits_frames);
  if (class->start != NULL)
    class->start (self->source);

  /* The owner reads `error` and `outcome` only once the state is ENDED, so they need no lock. */
  record (self, &self->error);
  fnl_instrument_set_stop (self->source->instruments);
  fnl_instrument_set_keep_blocks (self->source->instruments, FALSE);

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
