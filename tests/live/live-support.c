#include "config.h"

#include "test-live.h"

static void
changed (gpointer owner)
{
  Viewer *self = owner;

  g_clear_pointer (&self->session, fnl_session_unref);
  self->session = fnl_recording_ref_session (self->recording);
}

static void
spike_saved (gpointer owner, const char *path)
{
  g_ptr_array_add (((Viewer *) owner)->spikes, g_strdup (path));
}

static void
warning (gpointer owner, const char *message)
{
  g_ptr_array_add (((Viewer *) owner)->warnings, g_strdup (message));
}

static void
ended (gpointer owner, const GError *error, const char *outcome)
{
  Viewer *self = owner;

  g_assert_false (self->has_ended);
  self->has_ended = TRUE;
  self->error = error != NULL ? g_error_copy (error) : NULL;
  self->outcome = g_strdup (outcome);
}

Viewer *
viewer_new (FnlSource *source, const FnlFlightSettings *flight)
{
  static const FnlRecordingFuncs funcs = { changed, spike_saved, warning, ended };
  FnlRecordingOptions options = { flight != NULL ? *flight : (FnlFlightSettings){ 0 } };
  Viewer *self = g_new0 (Viewer, 1);

  g_assert_nonnull (source);
  self->spikes = g_ptr_array_new_with_free_func (g_free);
  self->warnings = g_ptr_array_new_with_free_func (g_free);
  self->recording = fnl_recording_new (source, &options, &funcs, self);
  return self;
}

Viewer *
viewer_attach (const FnlTestGame *game, const FnlFlightSettings *flight)
{
  Viewer *self = viewer_new (fnl_source_new_for_pid (game->pid, NULL), flight);

  viewer_wait_for_frames (self, 1);
  return self;
}

void
viewer_free (Viewer *self)
{
  fnl_recording_close (self->recording);
  g_clear_pointer (&self->session, fnl_session_unref);
  g_clear_error (&self->error);
  g_ptr_array_unref (self->spikes);
  g_ptr_array_unref (self->warnings);
  g_free (self->outcome);
  g_free (self);
}

static guint64
count_frames (const Viewer *self)
{
  return self->session != NULL ? self->session->frames[FNL_FRAME_GAME].end : 0;
}

void
viewer_wait_for_frames (Viewer *self, guint64 n_more)
{
  guint64 n_wanted = count_frames (self) + n_more;

  WAIT_UNTIL (count_frames (self) >= n_wanted || self->has_ended);
  g_assert_no_error (self->error);
  g_assert_cmpuint (count_frames (self), >=, n_wanted);
}

static gboolean
dump_has (const Viewer *self, FnlDumpParts parts, const char *text)
{
  g_autofree char *dump =
      self->session != NULL ? fnl_test_dump_timeless (self->session, parts) : NULL;

  return dump != NULL && strstr (dump, text) != NULL;
}

void
viewer_wait_for_dump (Viewer *self, FnlDumpParts parts, const char *text)
{
  WAIT_UNTIL (dump_has (self, parts, text));
}

void
viewer_wait_for_end (Viewer *self)
{
  WAIT_UNTIL (self->has_ended);
}

FnlSession *
viewer_save_and_load (Viewer *self, const char *name)
{
  g_autofree char *path = fnl_test_dup_scratch_path (name);
  g_autoptr (GError) error = NULL;

  fnl_recording_save (self->recording, path, NULL, &error);
  g_assert_no_error (error);
  return fnl_test_load (path);
}

void
live_take_turn (void)
{
  if (!g_main_context_iteration (NULL, FALSE))
    g_usleep (5000);
}

static GSocket *
new_socket (void)
{
  GSocket *socket = g_socket_new (G_SOCKET_FAMILY_IPV4, G_SOCKET_TYPE_STREAM, 0, NULL);

  g_socket_set_timeout (socket, 60);
  return socket;
}

GSocket *
live_connect (guint port)
{
  g_autoptr (GSocketAddress) address = g_inet_socket_address_new_from_string ("127.0.0.1", port);
  GSocket *socket = new_socket ();

  g_assert_true (g_socket_connect (socket, address, NULL, NULL));
  return socket;
}

GSocket *
live_listen (guint *port)
{
  g_autoptr (GSocketAddress) address = g_inet_socket_address_new_from_string ("127.0.0.1", 0);
  g_autoptr (GSocketAddress) bound = NULL;
  GSocket *socket = new_socket ();

  g_assert_true (g_socket_bind (socket, address, FALSE, NULL) && g_socket_listen (socket, NULL));
  bound = g_socket_get_local_address (socket, NULL);
  *port = g_inet_socket_address_get_port (G_INET_SOCKET_ADDRESS (bound));
  return socket;
}

void
live_send (GSocket *socket, gconstpointer data, gsize size)
{
  for (gssize n_sent, done = 0; (gsize) done < size; done += n_sent)
    {
      n_sent = g_socket_send (socket, (const char *) data + done, size - done, NULL, NULL);
      g_assert_cmpint (n_sent, >, 0);
    }
}
