#include "config.h"

#include "fnl-test-flight-private.h"

#include <glib/gstdio.h>

#define FRAMES_PER_SNAPSHOT 3

struct _FnlTestFlight
{
  FnlTestFlightPlan plan;
  const FnlTestGameClass *class;
  gpointer game;
  guint n_frames;

  FnlIntake *intake;
  FnlInstrumentSet *instruments;
  FnlFlightRecorder *flight;
  FnlSession *session;
  gsize memory_size;
};

const char *
fnl_fresh_kind_get_name (FnlFreshKind kind)
{
  static const char *const names[FNL_N_FRESH_KINDS] = {
    "threads", "sites", "names", "arguments", "counters",     "fences",
    "queues",  "tasks", "stats", "flows",     "async-tracks", "messages",
  };

  return names[kind];
}

gboolean
fnl_fresh_kind_occurs (FnlFreshKind kind, const FnlProtocol *protocol)
{
  return protocol == &fnl_fenceline_protocol
         || (kind != FNL_FRESH_FENCES && kind != FNL_FRESH_QUEUES && kind != FNL_FRESH_FLOWS
             && kind != FNL_FRESH_MESSAGES);
}

FnlTestFlight *
fnl_test_flight_new (const FnlTestFlightPlan *plan)
{
  FnlTestFlight *self = g_new0 (FnlTestFlight, 1);

  self->plan = *plan;
  self->class =
      plan->protocol == &fnl_unreal_protocol ? &fnl_test_unreal_game : &fnl_test_fenceline_game;
  self->game = self->class->create (&self->plan);
  self->intake = fnl_intake_new (plan->protocol, "Game", NULL);
  self->instruments = fnl_instrument_set_new ();
  if (plan->instrument != NULL)
    fnl_instrument_set_add (self->instruments, plan->instrument);
  self->flight = fnl_flight_recorder_new (NULL, NULL);
  fnl_flight_recorder_configure (self->flight, &plan->settings);

  return self;
}

void
fnl_test_flight_free (FnlTestFlight *self)
{
  self->class->destroy (self->game);
  fnl_flight_recorder_free (self->flight);
  fnl_instrument_set_free (self->instruments);
  g_clear_pointer (&self->intake, fnl_intake_unref);
  g_clear_pointer (&self->session, fnl_session_unref);
  g_free (self);
}

static void
take_snapshot (FnlTestFlight *self)
{
  g_assert_true (fnl_intake_run_instruments (self->intake, self->instruments, NULL));

  g_clear_pointer (&self->session, fnl_session_unref);
  self->session = fnl_intake_snapshot (self->intake);
  self->memory_size = fnl_intake_get_memory_size (self->intake, self->session);
  fnl_intake_trim (self->intake, &self->plan.settings, self->session,
                   fnl_flight_recorder_update (self->flight, self->session, self->memory_size));
  g_assert_null (fnl_intake_steal_spool_error (self->intake));
}

void
fnl_test_flight_play (FnlTestFlight *self, guint n_frames)
{
  for (guint end = self->n_frames + n_frames; self->n_frames < end;)
    {
      g_autoptr (GBytes) bytes = self->class->play_frame (self->game, self->n_frames++);
      g_autoptr (GError) error = NULL;

      fnl_intake_feed (self->intake, g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes),
                       &error);
      g_assert_no_error (error);
      if (self->n_frames % FRAMES_PER_SNAPSHOT == 0 || self->n_frames == end)
        take_snapshot (self);
    }
}

FnlSession *
fnl_test_flight_get_session (const FnlTestFlight *self)
{
  return self->session;
}

gsize
fnl_test_flight_get_memory_size (const FnlTestFlight *self)
{
  return self->memory_size;
}

guint64
fnl_test_get_tree_size (const char *path)
{
  g_autoptr (GDir) folder = g_dir_open (path, 0, NULL);
  GStatBuf status;
  guint64 size = 0;

  if (folder == NULL)
    return g_stat (path, &status) == 0 ? status.st_size : 0;

  for (const char *name; (name = g_dir_read_name (folder)) != NULL;)
    {
      g_autofree char *child = g_build_filename (path, name, NULL);

      size += fnl_test_get_tree_size (child);
    }

  return size;
}

guint64
fnl_test_get_spool_size (void)
{
  g_autofree char *root = g_build_filename (g_get_user_state_dir (), "fenceline", "spool", NULL);

  return fnl_test_get_tree_size (root);
}

void
fnl_test_flight_abandon (FnlTestFlight *self)
{
  g_assert_true (fnl_intake_keep_spool (self->intake));
  g_clear_pointer (&self->intake, fnl_intake_unref);
}
