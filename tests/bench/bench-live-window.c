/* The real window, following a game that makes 10 million scopes a second. */

#include "config.h"

#include <math.h>

#include "fnl-bench.h"
#include "fnl-test-game.h"
#include "fnl-ui.h"

static void
count_paint (guint *n_paints)
{
  ++*n_paints;
}

static void
bench_following (FnlWindow *window)
{
  const FnlLaunch launch = { LINES (fnl_test_game_get_path (), "start", "load=10000000,500") };
  double longest = 0, longest_cpu = 0;
  FnlRecordingStatus status;
  guint n_paints = 0;
  double start;

  g_signal_connect_swapped (gtk_widget_get_frame_clock (GTK_WIDGET (window)), "after-paint",
                            G_CALLBACK (count_paint), &n_paints);
  fnl_window_record (window, fnl_source_new_for_launch (&launch, NULL));

  /* The first picture builds the panels. */
  fnl_ui_find ("live_bar/Live");
  fnl_ui_wait_for_paint ();
  start = fnl_bench_now ();
  n_paints = 0;

  while ((status = fnl_recording_get_status (
              fnl_document_get_recording (fnl_window_get_document (window))))
             .state
         != FNL_RECORDING_ENDED)
    {
      double before = fnl_bench_now (), cpu_before = fnl_bench_thread_seconds ();

      if (!g_main_context_iteration (NULL, FALSE))
        g_usleep (1000);
      longest = fmax (longest, fnl_bench_now () - before);
      longest_cpu = fmax (longest_cpu, fnl_bench_thread_seconds () - cpu_before);
    }

  g_signal_handlers_disconnect_by_data (gtk_widget_get_frame_clock (GTK_WIDGET (window)),
                                        &n_paints);
  g_print ("Live window: %.3g pictures a second\n", n_paints / (fnl_bench_now () - start));
  fnl_bench_report_limit ("Live window, drops at 10 million scopes a second",
                          (double) status.n_drops, "gaps", 0);
  fnl_bench_report_limit ("Live window, longest turn of the main loop", longest * 1e3, "ms", 50);
  fnl_bench_report_limit ("Live window, the same in CPU time", longest_cpu * 1e3, "ms", 50);
}

int
main (int argc, char **argv)
{
  fnl_test_game_init ();
  fnl_ui_init (&argc, &argv);
  fnl_ui_add_test ("/bench/live-window", bench_following);

  return fnl_ui_run ();
}
