#include "config.h"

/* The real window at 1920 x 1080, from a real key or pointer event to the finished frame. */

#include <math.h>

#include "fnl-bench-game.h"
#include "fnl-bench.h"
#include "fnl-load.h"
#include "fnl-ui.h"
#include "math/fnl-summary.h"

#define MIN_EVENTS 500
#define WHEEL_UP "4"
#define WHEEL_DOWN "5"

/* The target for the 99th percentile of every case, as a multiple of the median of panning. */
#define TARGET_RATIO 3

typedef struct
{
  GArray *unanswered; /* FnlTime: when the events happened that are not on screen yet */
  GArray *latencies;  /* FnlTime */
  double longest_turn;
} Watch;

/* The X server stamps an event with the milliseconds of the monotonic clock, cut to 32 bits.
 * Counting from there includes the time that the event waited for the main loop. */
static FnlTime
get_event_time (GdkEvent *event)
{
  gint64 now = g_get_monotonic_time () / G_TIME_SPAN_MILLISECOND;
  guint32 age = (guint32) now - gdk_event_get_time (event);

  g_assert_cmpuint (age, <, 60000);

  return (now - age) * FNL_MILLISECOND;
}

static gboolean
on_event (Watch *watch, GdkEvent *event)
{
  GdkEventType type = gdk_event_get_event_type (event);

  if (type == GDK_SCROLL || (type == GDK_KEY_PRESS && !gdk_key_event_is_modifier (event)))
    g_array_append_vals (watch->unanswered, &(FnlTime){ get_event_time (event) }, 1);

  return FALSE;
}

static void
on_painted (Watch *watch)
{
  FnlTime now = g_get_monotonic_time () * FNL_MICROSECOND;

  FNL_ARRAY_FOREACH (const FnlTime, time, watch->unanswered)
    g_array_append_vals (watch->latencies, &(FnlTime){ now - *time }, 1);
  g_array_set_size (watch->unanswered, 0);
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
run_script (Watch *watch, const char *script)
{
  g_autofree char *command = g_strconcat ("xdotool ", script, " sleep 0.3", NULL);
  g_autoptr (GSubprocess) xdotool =
      g_subprocess_new (G_SUBPROCESS_FLAGS_NONE, NULL, "sh", "-c", command, NULL);
  guint n_before = watch->latencies->len;

  while (g_subprocess_get_identifier (xdotool) != NULL)
    take_turn (watch);

  g_assert_true (g_subprocess_get_successful (xdotool));
  g_assert_cmpuint (watch->latencies->len, >, n_before);
  g_assert_cmpuint (watch->unanswered->len, ==, 0);
}

/* Repeats @script until it has made enough events, and returns their median in milliseconds. The
 * 99th percentile is compared with @baseline, or with that median if @baseline is 0. */
static double
measure (FnlWindow *window,
         const char *trace,
         const char *action,
         const char *script,
         double baseline)
{
  g_autofree char *title = g_strdup_printf ("%s, %s, 99th percentile", trace, action);
  g_autoptr (GArray) unanswered = g_array_new (FALSE, FALSE, sizeof (FnlTime));
  g_autoptr (GArray) latencies = g_array_new (FALSE, FALSE, sizeof (FnlTime));
  GtkEventController *events = gtk_event_controller_legacy_new ();
  GdkFrameClock *clock = gtk_widget_get_frame_clock (GTK_WIDGET (window));
  Watch watch = { unanswered, latencies };
  FnlSummary summary;
  double median;

  gtk_event_controller_set_propagation_phase (events, GTK_PHASE_CAPTURE);
  gtk_widget_add_controller (GTK_WIDGET (window), events);
  g_signal_connect_swapped (events, "event", G_CALLBACK (on_event), &watch);
  g_signal_connect_swapped (clock, "after-paint", G_CALLBACK (on_painted), &watch);

  while (latencies->len < MIN_EVENTS)
    run_script (&watch, script);

  g_signal_handlers_disconnect_by_data (clock, &watch);
  gtk_widget_remove_controller (GTK_WIDGET (window), events);

  summary = fnl_summary_of_values (&g_array_index (latencies, FnlTime, 0), latencies->len, 0);
  median = summary.median / FNL_MILLISECOND;
  g_print (
      "%s, %s: %u events, median %.3g ms, longest %.3g ms; longest turn of the main loop %.3g ms\n",
      trace, action, latencies->len, median, (double) summary.max / FNL_MILLISECOND,
      watch.longest_turn * 1e3);
  fnl_bench_report_ratio (title, (double) summary.p99 / FNL_MILLISECOND,
                          baseline != 0 ? baseline : median, "ms", TARGET_RATIO);

  return median;
}

/* A script of @n_steps times @first, and then as many times @second. */
static char *
dup_script (const char *first, const char *second, guint n_steps)
{
  GString *script = g_string_new (NULL);

  for (guint i = 0; i < 2 * n_steps; i++)
    g_string_append_printf (script, "%s sleep 0.06 ", i < n_steps ? first : second);

  return g_string_free (script, FALSE);
}

static void
zoom (const char *button)
{
  const char *argv[] = { "xdotool", "click", "--repeat", "40", "--delay", "30", button, NULL };
  g_autoptr (GSubprocess) xdotool = g_subprocess_newv (argv, G_SUBPROCESS_FLAGS_NONE, NULL);

  while (g_subprocess_get_identifier (xdotool) != NULL)
    take_turn (&(Watch){ 0 });
}

static void
exercise (FnlWindow *window, const char *trace, FnlSession *session)
{
  /* Each new range starts the timer table over, so its job never rests. */
  static const char selecting[] = "key ctrl+a d sleep 0.06 key a a sleep 0.06 key d";
  static const char typing[] =
      "key e sleep 0.1 key r sleep 0.1 key Return sleep 0.1 key BackSpace BackSpace";
  g_autofree char *zooming = dup_script ("click " WHEEL_UP, "click " WHEEL_DOWN, 40);
  g_autofree char *panning = dup_script ("key d", "key a", 40);
  g_autofree char *statistics = dup_script (selecting, selecting, 10);
  g_autofree char *searching = dup_script (typing, typing, 5);
  double baseline;

  gtk_window_set_default_size (GTK_WINDOW (window), 1920, 1080);
  fnl_ui_wait_until (gtk_widget_get_width (GTK_WIDGET (window)) > 1900);
  fnl_ui_show_session (window, session);
  fnl_ui_move (fnl_ui_center_of ("timeline_slot/tracks"));

  zoom (WHEEL_UP);
  baseline = measure (window, trace, "panning", panning, 0);
  zoom (WHEEL_DOWN);
  measure (window, trace, "zooming", zooming, baseline);
  measure (window, trace, "panning while statistics run", statistics, baseline);
  fnl_ui_press ("Escape ctrl+f");
  measure (window, trace, "searching", searching, baseline);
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
