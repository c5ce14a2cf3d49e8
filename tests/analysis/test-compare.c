#include "config.h"

#include <math.h>

#include "fnl-compare.h"
#include "fnl-noise-private.h"
#include "scene.h"

#define N_TRIALS 100
#define N_FRAMES 1000
#define N_TIMERS 12

/* How much of a frame's noise carries over to the next, and how large it is. */
#define CORRELATION 0.8
#define OWN_NOISE 0.05
#define SHARED_NOISE 0.03

static FnlComparison *
compare (FnlSession *before, FnlSession *after, double threshold)
{
  return fnl_comparison_new (
      &(FnlCompareQuery){ { before, after }, { FNL_RANGE_ALL, FNL_RANGE_ALL }, threshold }, NULL,
      NULL);
}

static double
pick_normal (GRand *rand)
{
  return sqrt (-2 * log (1 - g_rand_double (rand))) * cos (2 * G_PI * g_rand_double (rand));
}

static double
drift (GRand *rand, double noise)
{
  return CORRELATION * noise + sqrt (1 - CORRELATION * CORRELATION) * pick_normal (rand);
}

/* Each timer has noise of its own, and all share some more. One frame in 200 has a spike. */
static FnlSession *
noisy_run_new (GRand *rand, guint slow_timer)
{
  FnlBuilder *scene = fnl_builder_new ();
  FnlTrackWriter *track = fnl_builder_add_track (scene, FNL_TRACK_THREAD, "Main");
  double noises[N_TIMERS + 1];
  FnlTime time = 0;

  for (guint i = 0; i <= N_TIMERS; i++)
    {
      noises[i] = pick_normal (rand);
      g_assert_cmpuint (fnl_builder_intern_timer (scene, FNL_TRACK_THREAD, &"ABCDEFGHIJKLM"[i], 1),
                        ==, i);
    }

  for (guint frame = 0; frame < N_FRAMES; frame++)
    {
      guint spike = g_rand_int_range (rand, 0, 200 * N_TIMERS);
      FnlTime start = time;

      noises[N_TIMERS] = drift (rand, noises[N_TIMERS]);

      for (guint i = 0; i < N_TIMERS; i++)
        {
          noises[i] = drift (rand, noises[i]);
          fnl_track_writer_begin (track, time, i, FNL_NO_ARGS);
          time += MS ((0.3 + 0.2 * i) * (i == slow_timer ? 1.1 : 1) * (i == spike ? 3 : 1)
                      * exp (OWN_NOISE * noises[i] + SHARED_NOISE * noises[N_TIMERS]));
          fnl_track_writer_end (track, time);
        }

      fnl_builder_add_frame (scene, FNL_FRAME_GAME, (FnlRange){ start, time }, FNL_FRAME_NONE);
    }

  return scene_finish (scene);
}

/* Without a threshold, so that the test of significance alone has to keep false alarms down. */
static void
test_trials (void)
{
  guint n_false_alarms = 0, n_found = 0;

  for (guint32 seed = 1; seed <= N_TRIALS; seed++)
    {
      g_autoptr (GRand) rand = g_rand_new_with_seed (seed);
      g_autoptr (FnlSession) before = noisy_run_new (rand, N_TIMERS);
      g_autoptr (FnlSession) alike = noisy_run_new (rand, N_TIMERS);
      g_autoptr (FnlSession) slower = noisy_run_new (rand, seed % N_TIMERS);
      g_autoptr (FnlComparison) with_alike = compare (before, alike, 0);
      g_autoptr (FnlComparison) with_slower = compare (before, slower, FNL_DEFAULT_THRESHOLD);

      n_false_alarms += with_alike->n_regressions > 0;
      n_found +=
          fnl_change_table_get_verdict (with_slower->timers, 0) == FNL_VERDICT_SLOWER
          && *table_get (with_slower->timers, 0, "name").text == (char) ('A' + seed % N_TIMERS);
    }

  g_test_message ("%u false alarms, %u slowdowns ranked first", n_false_alarms, n_found);
  g_assert_cmpuint (n_false_alarms, <=, 5);
  g_assert_cmpuint (n_found, >=, 95);
}

/* The two-sided 5% and 0.1% points of the usual tables. */
static void
test_student (void)
{
  g_assert_cmpfloat_with_epsilon (fnl_student_get_tails (12.706, 1), 0.05, 1e-4);
  g_assert_cmpfloat_with_epsilon (fnl_student_get_tails (4.303, 2), 0.05, 1e-4);
  g_assert_cmpfloat_with_epsilon (fnl_student_get_tails (-2.131, 15), 0.05, 1e-4);
  g_assert_cmpfloat_with_epsilon (fnl_student_get_tails (3.646, 30), 0.001, 1e-5);
}

static FnlSession *
steady_run_new (gboolean is_after, int n_frames)
{
  FnlBuilder *scene = fnl_builder_new ();
  FnlTrackId thread = scene_thread (scene, "Main"), queue = scene_queue (scene, "Graphics");

  fnl_builder_define_stat (scene, &(FnlStatDefinition){ 1, "Draws" });

  for (int i = 0; i < n_frames; i++)
    {
      int start = 40 * i;

      scene_frame (scene, start, start + 40);
      scene_span (scene, thread, "Calls", start, start + 2);
      scene_span (scene, thread, is_after ? "Calls" : "Gone", start + 2, start + 4);
      scene_span (scene, thread, "Cost", start + 4, start + (is_after ? 8 : 5));
      scene_span (scene, thread, "Slight", start + 10, start + (is_after ? 20.1 : 20));
      scene_span (scene, thread, "Wait", start + 25, start + (is_after ? 35 : 26));
      scene_batch (scene, queue, is_after ? "New" : "Cost", MS_RANGE (start + 45, start + 46.5),
                   thread, start + 9);
      fnl_builder_add_stat_marker (
          scene, &(FnlStatMarker){ MS (start + 1), 1, .int_value = is_after ? 150 : 100,
                                   .track = thread, .operation = FNL_STAT_SET });
    }

  return scene_finish (scene);
}

static void
test_changes (void)
{
  g_autoptr (FnlSession) before = steady_run_new (FALSE, 30);
  g_autoptr (FnlSession) after = steady_run_new (TRUE, 47);
  g_autoptr (FnlSession) brief = steady_run_new (TRUE, 19);
  g_autoptr (FnlComparison) comparison = compare (before, after, FNL_DEFAULT_THRESHOLD);
  g_autoptr (FnlComparison) unsure = compare (before, brief, FNL_DEFAULT_THRESHOLD);

  assert_table (
      comparison->timers,
      "name kind change_ns verdict presence calls_before calls_after per_call_before_ns per_call_after_ns",
      "Cost cpu 3 slower both 1 1 1 4; Calls cpu 2 slower both 1 2 2 2; Gone cpu -2 faster removed 1 0 2 -; "
      "Cost gpu -1.5 faster removed 1 0 1.5 -; New gpu 1.5 slower added 0 1 - 1.5; Wait cpu 9 higher both 1 1 1 10; "
      "Slight cpu 0.1 small both 1 1 10 10.1");
  assert_table (comparison->stats, "name before after verdict", "Draws 100 150 higher");
  g_assert_cmpuint (comparison->n_regressions, ==, 3);
  g_assert_cmpuint (comparison->histograms[FNL_AFTER]->total_count, ==, 47);
  g_assert_cmpuint (unsure->n_regressions, ==, 0);
  g_assert_cmpint (fnl_change_table_get_verdict (unsure->timers, 0), ==, FNL_VERDICT_UNKNOWN);
}

void
add_compare_tests (void)
{
  g_test_add_func ("/compare/trials", test_trials);
  g_test_add_func ("/compare/student", test_student);
  g_test_add_func ("/compare/changes", test_changes);
}
