/* What an instrument adds is wherever the game's own data is. */

#include "config.h"

#include "fnl-spool.h"
#include "fnl-test-flight.h"
#include "test-live.h"

#define N_FRAMES 100

/* Adds a span on a thread of its own, and a counter that counts its calls. */
typedef struct
{
  FnlInstrument instrument;
  const char *name;
  guint n_values;
  FnlTime last_time;
  GString *calls;
  GPid pid;
  FnlTime stopped_at;
} Probe;

static gboolean
prepare (FnlInstrument *instrument, GSubprocessLauncher *launcher, GError **error)
{
  g_string_append (((Probe *) instrument)->calls, "prepare ");
  g_subprocess_launcher_setenv (launcher, "PROBE_ORDERS", "start frames=3", TRUE);
  return TRUE;
}

static void
process_started (FnlInstrument *instrument, GPid pid)
{
  g_string_append (((Probe *) instrument)->calls, "started ");
  ((Probe *) instrument)->pid = pid;
}

static void
produce (FnlInstrument *instrument, FnlInstrumentOutput *output)
{
  static const FnlWireRecordType definitions[] = { FNL_WIRE_THREAD, FNL_WIRE_SITE,
                                                   FNL_WIRE_COUNTER };
  Probe *self = (Probe *) instrument;
  guint32 id = output->first_id;
  FnlWireScopes scopes;

  if (output->is_fresh)
    {
      g_string_append (self->calls, "produce ");
      self->last_time = output->now;
      for (guint i = 0; i < G_N_ELEMENTS (definitions); i++)
        fnl_wire_write_record (
            &output->blocks, FNL_WIRE_BLOCK_DEFINITIONS, 0,
            FNL_WIRE_RECORD (definitions[i], FNL_WIRE_NUMBERS (id), FNL_WIRE_STRINGS (self->name)));
    }

  fnl_wire_write_record (
      &output->blocks, FNL_WIRE_BLOCK_EVENTS, output->now,
      FNL_WIRE_RECORD (FNL_WIRE_COUNTER_VALUE,
                       FNL_WIRE_FIELDS (counter_value, .counter = id,
                                        .value = fnl_wire_from_double (++self->n_values))));

  fnl_wire_scopes_init (&scopes, &output->blocks, id);
  fnl_wire_scopes_begin (&scopes, self->last_time, id);
  fnl_wire_scopes_end (&scopes, self->last_time = output->now);
  fnl_wire_scopes_clear (&scopes);
}

static void
stop (FnlInstrument *instrument)
{
  g_string_append (((Probe *) instrument)->calls, "stop ");
}

static void
probe_free (FnlInstrument *instrument)
{
  g_string_append (((Probe *) instrument)->calls, "free");
}

static Probe
make_probe (const char *name, GString *calls)
{
  return (Probe){ { prepare, process_started, produce, stop, probe_free }, name, .calls = calls };
}

/* Returns the last value of the probe's counter. */
static double
check_probe (const FnlSession *session, const char *name)
{
  guint n_tracks = 0;

  for (guint i = 0; i < session->n_tracks; i++)
    if (g_str_equal (session->tracks[i]->info.name, name))
      {
        const FnlRow *row = &session->tracks[i]->lanes[0].rows[0];
        FnlRowCursor cursor;
        FnlSpan span = { 0 };

        fnl_row_cursor_init (&cursor, row, row->end - 1);
        g_assert_true (fnl_row_cursor_next (&cursor, &span));
        g_assert_cmpstr (fnl_session_get_timer (session, span.timer)->name, ==, name);
        n_tracks++;
      }
  g_assert_cmpuint (n_tracks, ==, 1);

  for (guint i = 0; i < session->n_counters; i++)
    if (g_str_equal (session->counters[i].name, name))
      return fnl_counter_get_value_at (&session->counters[i], session->extent.end);

  g_assert_not_reached ();
}

static void
test_attach (void)
{
  g_autoptr (FnlTestGame) game = fnl_test_game_start ("start everything", "");
  g_autoptr (GString) calls = g_string_new (NULL);
  g_autoptr (GString) other_calls = g_string_new (NULL);
  Probe probe = make_probe ("Probe", calls), other = make_probe ("Other", other_calls);
  FnlSource *source = fnl_source_new_for_pid (game->pid, NULL);
  g_autoptr (FnlSession) saved = NULL;
  Viewer *viewer;

  fnl_source_add_instrument (source, &probe.instrument);
  fnl_source_add_instrument (source, &other.instrument);
  viewer = viewer_new (source, NULL);
  viewer_wait_for_frames (viewer, 2);
  viewer_wait_for_dump (viewer, FNL_DUMP_TRACKS, "T..T Probe\n");
  fnl_recording_stop (viewer->recording);
  viewer_wait_for_end (viewer);

  saved = viewer_save_and_load (viewer, "saved.fnl");
  fnl_test_assert_same_session (viewer->session, saved, FNL_DUMP_ALL);
  fnl_test_assert_dump_has (saved, FNL_DUMP_ALL,
                            LINES ("T..T Update\n", "counter -/Heap (bytes)\n"));
  g_assert_cmpfloat (check_probe (saved, "Probe"), ==, probe.n_values);
  g_assert_cmpfloat (check_probe (saved, "Other"), ==, other.n_values);

  viewer_free (viewer);
  g_assert_cmpint (probe.pid, ==, game->pid);
  g_assert_cmpstr (calls->str, ==, "started produce stop free");
}

/* The game gets its orders from the probe, and ends its stream before the probe's last blocks. */
static void
test_launch (void)
{
  const char *const argv[] = { "sh", "-c", "exec \"$0\" $PROBE_ORDERS", fnl_test_game_get_path (),
                               NULL };
  g_autoptr (GString) calls = g_string_new (NULL);
  Probe probe = make_probe ("Probe", calls);
  FnlInstrument *const instruments[] = { &probe.instrument, NULL };
  Viewer *viewer = viewer_new (
      fnl_source_new_for_launch (&(FnlLaunch){ argv, .instruments = instruments }, NULL), NULL);
  g_autoptr (FnlSession) saved = NULL;
  g_autofree char *pid = g_strdup_printf ("detail Process ID=%d\n", probe.pid);

  viewer_wait_for_end (viewer);
  g_assert_no_error (viewer->error);
  saved = viewer_save_and_load (viewer, "saved.fnl");
  fnl_test_assert_dump_has (saved, FNL_DUMP_SUMMARY, LINES (pid));
  fnl_test_assert_dump_is (saved, FNL_DUMP_PROBLEMS, "");
  g_assert_cmpfloat (check_probe (saved, "Probe"), ==, probe.n_values);

  viewer_free (viewer);
  g_assert_cmpstr (calls->str, ==, "prepare started produce stop free");
}

static void
stop_slowly (FnlInstrument *instrument)
{
  ((Probe *) instrument)->stopped_at = g_get_monotonic_time () * FNL_MICROSECOND;
  g_usleep (20 * G_TIME_SPAN_MILLISECOND);
}

/* A sampler may take seconds to name its last stacks. If that time were part of the trace, a flight
 * recorder would keep it in place of the program's last moments. */
static void
test_slow_stop (void)
{
  const char *const argv[] = { "sleep", "0.05", NULL };
  g_autoptr (GString) calls = g_string_new (NULL);
  Probe probe = make_probe ("Probe", calls);
  FnlInstrument *const instruments[] = { &probe.instrument, NULL };
  Viewer *viewer;

  probe.instrument.stop = stop_slowly;
  probe.instrument.stands_alone = TRUE;
  viewer = viewer_new (
      fnl_source_new_for_launch (&(FnlLaunch){ argv, .instruments = instruments }, NULL), NULL);
  viewer_wait_for_end (viewer);

  g_assert_no_error (viewer->error);
  g_assert_cmpfloat (check_probe (viewer->session, "Probe"), ==, probe.n_values);
  g_assert_cmpint (viewer->session->extent.end, <=, probe.stopped_at);
  viewer_free (viewer);
}

static FnlSession *
recover (FnlTestFlight *flight)
{
  g_autofree char *path = fnl_test_dup_scratch_path ("recovered.fnl");
  g_autoptr (GPtrArray) spools = NULL;

  fnl_test_flight_abandon (flight);
  spools = fnl_spool_list_abandoned ();
  g_assert_cmpuint (spools->len, ==, 1);
  g_assert_cmpstr (fnl_spool_get_extension (spools->pdata[0]), ==, "fnl");
  g_assert_true (fnl_spool_save (spools->pdata[0], path, NULL, NULL));
  fnl_spool_discard (spools->pdata[0]);
  return fnl_test_load (path);
}

/* The game makes fresh threads, sites and counters all the time, and none may mix with the probe's.
 */
static void
test_spool (gconstpointer protocol)
{
  g_autoptr (GString) calls = g_string_new (NULL);

  for (FnlTime keep = 0; keep <= 200 * FNL_MILLISECOND; keep += 200 * FNL_MILLISECOND)
    {
      Probe probe = make_probe ("Probe", calls);
      g_autoptr (FnlTestFlight) flight = fnl_test_flight_new (&(FnlTestFlightPlan){
          protocol, { .keep_time = keep }, FNL_FRESH_ALL, 2, .instrument = &probe.instrument });
      g_autoptr (FnlSession) recovered = NULL;
      const FnlSession *live;

      fnl_test_flight_play (flight, N_FRAMES);
      live = fnl_test_flight_get_session (flight);
      g_assert_cmpfloat (check_probe (live, "Probe"), ==, probe.n_values);
      g_assert_cmpint (live->extent.start > live->origin, ==, keep > 0);

      /* A checkpoint may be some seconds old. */
      recovered = recover (flight);
      if (keep > 0 && protocol == &fnl_unreal_protocol)
        g_assert_cmpfloat (check_probe (recovered, "Probe"), >, 0);
      else
        g_assert_cmpfloat (check_probe (recovered, "Probe"), ==, probe.n_values);
      g_assert_cmpuint (recovered->frames[FNL_FRAME_GAME].end, >, keep > 0 ? 0 : N_FRAMES - 3);
    }
}

void
test_live_add_instrument_tests (void)
{
  g_test_add_func ("/live/instrument/attach", test_attach);
  g_test_add_func ("/live/instrument/launch", test_launch);
  g_test_add_func ("/live/instrument/slow-stop", test_slow_stop);
  g_test_add_data_func ("/live/instrument/spool/fnl", &fnl_fenceline_protocol, test_spool);
  g_test_add_data_func ("/live/instrument/spool/unreal", &fnl_unreal_protocol, test_spool);
}
