#include "config.h"

/* The real window at 1920 x 1080, from a real key or pointer event to the finished frame. */

#include <math.h>

#include "fnl-bench-game.h"
#include "fnl-bench.h"
#include "fnl-load.h"
#include "fnl-ui.h"
#include "math/fnl-summary.h"

#define N_EVENTS 80

typedef struct
{
  double event_time; /* of the oldest event that is not on screen yet, or 0 */
  GArray *latencies; /* FnlTime */
  double longest_turn;
} Watch;

static gboolean
on_event (Watch *watch, GdkEvent *event)
{
  GdkEventType type = gdk_event_get_event_type (event);

  if (watch->event_time == 0 && (type == GDK_SCROLL || type == GDK_KEY_PRESS))
    watch->event_time = fnl_bench_now ();

  return FALSE;
}

static void
on_painted (Watch *watch)
{
  FnlTime latency = (FnlTime) ((fnl_bench_now () - watch->event_time) * FNL_SECOND);

  if (watch->event_time != 0)
    g_array_append_val (watch->latencies, latency);
  watch->event_time = 0;
}

static void
take_turn (Watch *watch)
{
  double before = fnl_bench_now ();

  if (!g_main_context_iteration (NULL, FALSE))
    g_usleep (500);
  else
    watch->longest_turn = fmax (watch->longest_turn, fnl_bench_now () - before);
}

/* Runs @script in an xdotool of its own, so that the main loop does nothing but answer it. */
static void
measure (FnlWindow *window, const char *what, const char *script)
{
  g_autofree char *command = g_strconcat ("xdotool ", script, " sleep 0.5", NULL);
  g_autofree char *latency_title = g_strconcat (what, ", input to frame, 99th percentile", NULL);
  g_autofree char *turn_title = g_strconcat (what, ", longest turn of the main loop", NULL);
  g_autoptr (GArray) latencies = g_array_new (FALSE, FALSE, sizeof (FnlTime));
  g_autoptr (GSubprocess) xdotool =
      g_subprocess_new (G_SUBPROCESS_FLAGS_NONE, NULL, "sh", "-c", command, NULL);
  GtkEventController *events = gtk_event_controller_legacy_new ();
  GdkFrameClock *clock = gtk_widget_get_frame_clock (GTK_WIDGET (window));
  Watch watch = { .latencies = latencies };
  FnlSummary summary;

  gtk_event_controller_set_propagation_phase (events, GTK_PHASE_CAPTURE);
  gtk_widget_add_controller (GTK_WIDGET (window), events);
  g_signal_connect_swapped (events, "event", G_CALLBACK (on_event), &watch);
  g_signal_connect_swapped (clock, "after-paint", G_CALLBACK (on_painted), &watch);

  while (g_subprocess_get_identifier (xdotool) != NULL)
    take_turn (&watch);

  g_signal_handlers_disconnect_by_data (clock, &watch);
  gtk_widget_remove_controller (GTK_WIDGET (window), events);
  g_assert_true (g_subprocess_get_successful (xdotool));
  g_assert_cmpuint (latencies->len, >, 0);

  summary = fnl_summary_of_values (&g_array_index (latencies, FnlTime, 0), latencies->len, 0);
  g_print ("%s, input to frame, median of %u: %.3g ms\n", what, latencies->len,
           summary.median / FNL_MILLISECOND);
  g_print ("%s: %.3g ms\n", latency_title, (double) summary.p99 / FNL_MILLISECOND);
  fnl_bench_report_limit (turn_title, watch.longest_turn * 1e3, "ms", 50);
}

static void
repeat (FnlWindow *window, const char *trace, const char *action, const char *step, guint n_steps)
{
  g_autofree char *what = g_strconcat (trace, ", ", action, NULL);
  g_autoptr (GString) script = g_string_new (NULL);

  for (guint i = 0; i < n_steps; i++)
    g_string_append_printf (script, "%s sleep 0.06 ", step);
  measure (window, what, script->str);
}

static void
exercise (FnlWindow *window, const char *trace, FnlSession *session)
{
  gtk_window_set_default_size (GTK_WINDOW (window), 1920, 1080);
  fnl_ui_wait_until (gtk_widget_get_width (GTK_WIDGET (window)) > 1900);
  fnl_ui_show_session (window, session);
  fnl_ui_move (fnl_ui_center_of ("timeline_slot/tracks"));

  repeat (window, trace, "zooming in", "click 4", N_EVENTS / 2);
  repeat (window, trace, "panning", "key d", N_EVENTS);
  repeat (window, trace, "zooming out", "click 5", N_EVENTS / 2);

  /* Each new range starts the timer table over, so its job never rests. */
  repeat (window, trace, "panning while statistics run",
          "key ctrl+a d sleep 0.06 key a a sleep 0.06 key d", N_EVENTS / 4);
  fnl_ui_press ("Escape ctrl+f");
  repeat (window, trace, "searching",
          "key e sleep 0.1 key r sleep 0.1 key Return sleep 0.1 key BackSpace BackSpace",
          N_EVENTS / 8);
}

static void
bench_game (FnlWindow *window)
{
  g_autoptr (FnlBenchGame) game = fnl_bench_game_new (FNL_BENCH_GAME_SPANS);

  if (game != NULL)
    exercise (window, "10 million spans", fnl_load (game->path, NULL, NULL, NULL, NULL));
}

static void
bench_wide (FnlWindow *window)
{
  g_autoptr (FnlBuilder) builder = fnl_builder_new ();
  guint serial = 0;

  for (guint i = 0; i < 2000; i++)
    {
      g_autofree char *name = g_strdup_printf ("Worker %u", i);
      FnlTrackWriter *track = fnl_builder_add_track (builder, FNL_TRACK_THREAD, name);

      for (FnlTime time = 0; time < 250 * FNL_MILLISECOND; time += FNL_MILLISECOND)
        {
          for (guint depth = 0; depth < 4; depth++)
            {
              char timer[32];

              g_snprintf (timer, sizeof timer, "Timer %u", serial++ % 500000);
              fnl_track_writer_begin (
                  track, time + depth * 1000,
                  fnl_builder_intern_timer (builder, FNL_TRACK_THREAD, timer, -1), FNL_NO_ARGS);
            }
          for (guint depth = 0; depth < 4; depth++)
            fnl_track_writer_end (track, time + 500000 + depth * 100000 + serial % 9973);
        }
    }

  exercise (window, "2,000 tracks and 500,000 timers", fnl_builder_finish (builder));
}

int
main (int argc, char **argv)
{
  fnl_ui_init (&argc, &argv);
  fnl_ui_add_test ("/bench/window/game", bench_game);
  fnl_ui_add_test ("/bench/window/wide", bench_wide);

  return fnl_ui_run ();
}
