/* Looking for a game's loop must cost no more in a trace of ten times the size. */

#include "config.h"

#include "build/fnl-builder.h"
#include "fnl-bench.h"

#define N_THREADS 8

/* Each thread has a loop, so none is obvious. */
static FnlSession *
session_new (guint n_turns)
{
  g_autoptr (FnlBuilder) builder = fnl_builder_new ();
  FnlTimerId timer = fnl_builder_intern_timer (builder, FNL_TRACK_THREAD, "Turn", -1);

  for (guint i = 0; i < N_THREADS; i++)
    {
      FnlTrackWriter *thread = fnl_builder_add_track (builder, FNL_TRACK_THREAD, "Worker");

      for (FnlTime turn = 0; turn < n_turns; turn++)
        fnl_track_writer_add_span (thread, turn * FNL_MILLISECOND, (turn + 1) * FNL_MILLISECOND,
                                   timer, FNL_NO_ARGS);
    }

  return fnl_builder_finish (builder);
}

static void
search (gpointer session)
{
  g_auto (GStrv) names = fnl_session_list_frame_markers (session);

  g_assert_cmpstr (names[0], ==, "Turn");
}

int
main (void)
{
  g_autoptr (FnlSession) small = session_new (50000);
  g_autoptr (FnlSession) large = session_new (500000);

  fnl_bench_report_spreads ("Finding loops in 4 million spans, against 400,000",
                            fnl_bench_scale (fnl_bench_time (5, search, large), 1000),
                            fnl_bench_scale (fnl_bench_time (5, search, small), 1000), "ms", 1.5);

  return 0;
}
