#include "config.h"

#include <math.h>

#include "compare/fnl-change-estimate-private.h"
#include "fnl-test-session.h"
#include "replay.h"
#include "scene.h"

#define N_TRIALS 100
#define N_FRAMES 600

static FnlComparison *
compare_runs (FnlRun before, FnlRun after, double threshold)
{
  return fnl_comparison_new (&(FnlCompareQuery){ { &before, &after }, { 1, 1 }, threshold }, NULL,
                             NULL);
}

static FnlComparison *
compare (FnlSession *before, FnlSession *after, double threshold)
{
  return compare_runs ((FnlRun){ before, FNL_RANGE_ALL }, (FnlRun){ after, FNL_RANGE_ALL },
                       threshold);
}

static const ReplayKind replay_kinds[] = {
  { "steady", 1000, 12, 1, 0, 0.05, 0.03, 0.8, REPLAY_CUT, 0, 0, 0.005 },
  { "scenes", 1000, 4, 4, 0, 0.04, 0.02, 0.8, REPLAY_CUT, 0.2, 0.1, 0.005 },
  { "ramps", 1000, 4, 1, 4, 0.04, 0.02, 0.8, REPLAY_CUT, 0.2, 0.1, 0.005 },
  { "stretched", 1000, 4, 4, 1, 0.04, 0.02, 0.8, REPLAY_STRETCHED, 0.2, 0.1, 0.01 },
  { "warped", 1000, 4, 4, 1, 0.04, 0.02, 0.8, REPLAY_WARPED, 0.25, 0.1, 0.01 },
  { "shared-noise", 600, 5, 2, 0, 0.02, 0.06, 0.9, REPLAY_CUT, 0.2, 0.1, 0 },
  { "three-runs", 400, 4, 3, 0.5, 0.04, 0.02, 0.8, REPLAY_CUT, 0.2, 0.1, 0.005, 3, 0.015 },
};

static void
test_trials (gconstpointer kind)
{
  ReplayScore score = replay_run_trials (kind, 1, N_TRIALS);

  g_test_message ("%u false alarms, %u undecided, %u slowdowns ranked first", score.n_false_alarms,
                  score.n_undecided, score.n_found);
  g_assert_cmpuint (score.n_false_alarms + score.n_undecided, <=, 5);
  g_assert_cmpuint (score.n_found, >=, 95);
}

/* A timer's milliseconds in a frame. */
typedef double (*Shape) (guint frame);

/* Each frame has 1 ms of “Input”, and then @timer. Both have 2% of noise. */
static FnlSession *
shaped_run_new (const char *timer, Shape shape, double factor, guint n_frames, guint32 seed)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (seed);
  FnlBuilder *scene = fnl_builder_new ();
  FnlTrackId thread = scene_thread (scene, "Main");
  double start = 0;

  for (guint i = 0; i < n_frames; i++)
    {
      double middle = start + g_rand_double_range (rand, 0.965, 1.035);
      double end = middle + factor * shape (i) * g_rand_double_range (rand, 0.965, 1.035);

      scene_span (scene, thread, "Input", start, middle);
      scene_span (scene, thread, timer, middle, end);
      scene_frame (scene, start, end);
      start = end;
    }

  return scene_finish (scene);
}

static double
scatter (guint32 seed)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (seed);

  return g_rand_double_range (rand, 1, 20);
}

#define SHAPE(name, milliseconds)                                                                  \
  static double name (guint i) { return milliseconds; }

SHAPE (flat, 10)
SHAPE (two_scenes, i < 300 ? 10 : 20)
SHAPE (four_scenes, 10 * pow (1.3, floor (i / 150.0)))
SHAPE (one_scene_slower, four_scenes (i) * (i / 150 == 1 ? 1.2 : 1))
SHAPE (last_scene_slower, four_scenes (i) * (i >= 450 ? 1.2 : 1))
SHAPE (cliff, i < 300 ? 10 : 1000)
SHAPE (slow_end, i < 540 ? 10 : 15)
SHAPE (ramp, 10 + 40.0 * i / N_FRAMES)
SHAPE (later_ramp, ramp (i + 60))
SHAPE (four_hitches, i % 150 == 70 ? 500 : 10)
SHAPE (four_early_hitches, i < 280 && i % 70 == 30 ? 500 : 10)
SHAPE (loading, i == 5 ? 900 : 10)
SHAPE (loading_and_four_hitches, fmax (loading (i), four_hitches (i)))
SHAPE (one_hitch, i == 70 ? 500 : 10)
SHAPE (hang, i == N_FRAMES - 1 ? 3500 : 10)
SHAPE (stutter, i % 25 == 0 ? 16 : 9.75)
SHAPE (lopsided, i >= 100 && i < 160 ? 19 : 9)
SHAPE (every_tenth, i % 10 == 0 ? 4 : 0.001)
SHAPE (new_last_scene, i < N_FRAMES ? four_scenes (i) : 100)
SHAPE (wild, scatter (i))
SHAPE (other_wild, scatter (N_FRAMES + i))

typedef struct
{
  const char *name;
  Shape before;
  Shape after;
  double factor; /* on the shape after */
  FnlOutcome outcome;
  guint n_frames[FNL_N_SIDES]; /* 0 for N_FRAMES */
} Story;

static const Story stories[] = {
  { "two-scenes-doubled", two_scenes, two_scenes, 2, FNL_OUTCOME_FAIL },
  { "cliff", flat, cliff, 1, FNL_OUTCOME_FAIL },
  { "cliff-in-a-longer-run", flat, cliff, 1, FNL_OUTCOME_FAIL, { 300 } },
  { "slow-end", flat, slow_end, 1, FNL_OUTCOME_FAIL },
  { "new-ramp", flat, ramp, 1, FNL_OUTCOME_FAIL },
  { "slower-ramp", ramp, ramp, 1.1, FNL_OUTCOME_FAIL },
  { "four-scenes-slower", four_scenes, four_scenes, 1.3, FNL_OUTCOME_FAIL },
  { "one-scene-slower", four_scenes, one_scene_slower, 1, FNL_OUTCOME_FAIL },
  { "last-scene-slower", four_scenes, last_scene_slower, 1, FNL_OUTCOME_FAIL },
  { "four-hitches", flat, four_hitches, 1, FNL_OUTCOME_FAIL },
  { "four-hitches-beside-loading", loading, loading_and_four_hitches, 1, FNL_OUTCOME_FAIL },
  { "hang", flat, hang, 1, FNL_OUTCOME_FAIL },
  { "stutter-with-the-same-mean", flat, stutter, 1, FNL_OUTCOME_FAIL },
  { "every-tenth-frame", every_tenth, every_tenth, 1.3, FNL_OUTCOME_FAIL },

  { "one-hitch", flat, one_hitch, 1, FNL_OUTCOME_UNDECIDED },
  { "too-few-frames", flat, flat, 2, FNL_OUTCOME_UNDECIDED, { 10, 10 } },
  { "too-noisy", wild, other_wild, 1.15, FNL_OUTCOME_UNDECIDED, { 31, 31 } },
  { "slow-scene-never-seen-before",
    four_scenes,
    new_last_scene,
    1,
    FNL_OUTCOME_UNDECIDED,
    { 0, 700 } },

  { "same-scenes", four_scenes, four_scenes, 1, FNL_OUTCOME_PASS },
  { "same-hitches", four_hitches, four_hitches, 1, FNL_OUTCOME_PASS },
  { "hitches-gone", four_hitches, flat, 1, FNL_OUTCOME_PASS },
  { "faster", two_scenes, two_scenes, 0.5, FNL_OUTCOME_PASS },
  { "later-start", ramp, later_ramp, 1, FNL_OUTCOME_PASS },
  { "later-stop", ramp, ramp, 1, FNL_OUTCOME_PASS, { 450 } },
};

/* The timer's name has a word of waiting in it, which must hide nothing. */
static void
test_story (gconstpointer data)
{
  const Story *story = data;
  const guint *n_frames = story->n_frames;
  g_autoptr (FnlSession) before =
      shaped_run_new ("IdleAnimation", story->before, 1,
                      n_frames[FNL_BEFORE] > 0 ? n_frames[FNL_BEFORE] : N_FRAMES, 1);
  g_autoptr (FnlSession) after =
      shaped_run_new ("IdleAnimation", story->after, story->factor,
                      n_frames[FNL_AFTER] > 0 ? n_frames[FNL_AFTER] : N_FRAMES, 2);
  g_autoptr (FnlComparison) comparison = compare (before, after, FNL_DEFAULT_THRESHOLD);

  g_test_message ("%s", comparison->verdict);
  g_assert_cmpint (comparison->outcome, ==, story->outcome);

  if (story->outcome == FNL_OUTCOME_FAIL)
    {
      assert_table (comparison->timers, "name", "IdleAnimation; Input");
      g_assert_cmpint (fnl_change_table_get_verdict (comparison->timers, 0), ==,
                       FNL_VERDICT_SLOWER);
      g_assert_cmpint (fnl_change_table_get_verdict (comparison->timers, 1), ==, FNL_VERDICT_NOISE);
      g_assert_nonnull (strstr (comparison->verdict, "“IdleAnimation”"));
    }
}

static void
test_slow_scene_with_the_same_mean (void)
{
  g_autoptr (FnlSession) before = shaped_run_new ("Cull", flat, 1, N_FRAMES, 1);
  g_autoptr (FnlSession) after = shaped_run_new ("Cull", lopsided, 1, N_FRAMES, 2);
  g_autoptr (FnlComparison) comparison = compare (before, after, FNL_DEFAULT_THRESHOLD);

  g_assert_cmpint (comparison->outcome, ==, FNL_OUTCOME_FAIL);
  g_assert_nonnull (strstr (comparison->verdict, "slowest part"));
}

/* The hitches add less than the threshold to the mean. */
static void
test_hitches_in_a_long_run (void)
{
  g_autoptr (FnlSession) before = shaped_run_new ("Stream", flat, 1, 30000, 1);
  g_autoptr (FnlSession) after = shaped_run_new ("Stream", four_early_hitches, 1, 30000, 2);
  g_autoptr (FnlComparison) comparison = compare (before, after, FNL_DEFAULT_THRESHOLD);

  assert_table (comparison->timers, "name verdict", "Stream slower; Input noise");
  g_assert_cmpuint (comparison->n_hitches[FNL_BEFORE], ==, 0);
  g_assert_cmpuint (comparison->n_hitches[FNL_AFTER], ==, 4);
}

static FnlOutcome
compare_three_runs (const double factors[FNL_N_SIDES][3], Shape last_shape)
{
  g_autoptr (FnlComparison) comparison = NULL;
  FnlRun runs[FNL_N_SIDES][3];

  for (guint i = 0; i < 6; i++)
    runs[i / 3][i % 3] = (FnlRun){ shaped_run_new ("Cull", i == 5 ? last_shape : flat,
                                                   factors[i / 3][i % 3], 300, i),
                                   FNL_RANGE_ALL };

  comparison = fnl_comparison_new (
      &(FnlCompareQuery){ { runs[FNL_BEFORE], runs[FNL_AFTER] }, { 3, 3 }, FNL_DEFAULT_THRESHOLD },
      NULL, NULL);

  for (guint i = 0; i < 6; i++)
    fnl_session_unref (runs[i / 3][i % 3].session);

  return comparison->outcome;
}

/* The first two differ by the same 4% in the mean. */
static void
test_noise_between_runs (void)
{
  static const double steady[FNL_N_SIDES][3] = { { 1, 1.002, 0.998 }, { 1.04, 1.042, 1.038 } };
  static const double uneven[FNL_N_SIDES][3] = { { 1, 1.04, 0.96 }, { 1.04, 1.08, 1 } };
  static const double erratic[FNL_N_SIDES][3] = { { 1, 1.3, 0.7 }, { 1.2, 1.5, 0.9 } };
  static const double same[FNL_N_SIDES][3] = { { 1, 1, 1 }, { 1, 1, 1 } };

  g_assert_cmpint (compare_three_runs (steady, flat), ==, FNL_OUTCOME_FAIL);
  g_assert_cmpint (compare_three_runs (uneven, flat), ==, FNL_OUTCOME_PASS);
  g_assert_cmpint (compare_three_runs (erratic, flat), ==, FNL_OUTCOME_UNDECIDED);
  g_assert_cmpint (compare_three_runs (same, four_early_hitches), ==, FNL_OUTCOME_UNDECIDED);
}

static void
test_binomial (void)
{
  g_assert_cmpfloat_with_epsilon (fnl_binomial_get_tail (4, 4, 0.5), 1.0 / 16, 1e-12);
  g_assert_cmpfloat_with_epsilon (fnl_binomial_get_tail (8, 10, 0.5), 56.0 / 1024, 1e-12);
  g_assert_cmpfloat_with_epsilon (fnl_binomial_get_tail (1, 3, 0.25), 37.0 / 64, 1e-12);
  g_assert_cmpfloat_with_epsilon (fnl_binomial_get_tail (5001, 10001, 0.5), 0.5, 1e-6);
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
  g_assert_cmpint (unsure->outcome, ==, FNL_OUTCOME_UNDECIDED);
  g_assert_cmpint (fnl_change_table_get_verdict (unsure->timers, 0), ==, FNL_VERDICT_UNKNOWN);
}

#define UNREAL_COLUMNS                                                                             \
  "EVENTS,FrameTime,GameThreadTime,Exclusive/GameThread/AI,Exclusive/GameThread/EventWait,GPUTime\n"
#define PRESENTMON_COLUMNS "Application,ProcessID,SwapChainAddress,MsBetweenPresents"

static FnlSession *
log_new (const char *header, const char *row)
{
  g_autoptr (GString) text = g_string_new (header);

  for (guint i = 0; i < 100; i++)
    g_string_append (text, row);

  return fnl_test_decode_text (text->str);
}

static void
assert_logs_compare (FnlSession *before, const char *header, const char *row, const char *verdict)
{
  g_autoptr (FnlSession) after = log_new (header, row);
  g_autoptr (FnlComparison) comparison = compare (before, after, FNL_DEFAULT_THRESHOLD);

  g_test_message ("%s", comparison->verdict);
  g_assert_cmpint (comparison->outcome, ==, verdict != NULL ? FNL_OUTCOME_FAIL : FNL_OUTCOME_PASS);
  g_assert_true (verdict == NULL || strstr (comparison->verdict, verdict) != NULL);
}

/* A cap keeps the frames as long as they were, so only the columns show more work. */
static void
test_capped_logs (void)
{
  g_autoptr (FnlSession) unreal = log_new (UNREAL_COLUMNS, ",20,4,3,16,8\n");
  g_autoptr (FnlSession) plain = log_new (PRESENTMON_COLUMNS "\n", "a.exe,1,0xA,20\n");

  assert_logs_compare (unreal, UNREAL_COLUMNS, ",20,10.5,9,9.5,8\n",
                       "“Exclusive/GameThread/AI” the most, by 6.00 ms");
  assert_logs_compare (unreal, UNREAL_COLUMNS, ",20,4,3,16,15\n", "“GPU”, by 7.00 ms");
  assert_logs_compare (unreal, UNREAL_COLUMNS, ",20,2,1,18,8\n", NULL);
  assert_logs_compare (unreal, UNREAL_COLUMNS, ",25,4,3,21,8\n",
                       "“Exclusive/GameThread/EventWait” takes 5.00 ms more");
  assert_logs_compare (plain, PRESENTMON_COLUMNS ",MsGPUBusy\n", "a.exe,1,0xA,20,9\n", NULL);
}

static void
test_new_timer (void)
{
  g_autoptr (FnlSession) before = shaped_run_new ("Cull", flat, 1, N_FRAMES, 1);
  g_autoptr (FnlSession) after = shaped_run_new ("Occlude", flat, 1, N_FRAMES, 2);
  g_autoptr (FnlComparison) comparison = compare (before, after, FNL_DEFAULT_THRESHOLD);

  g_assert_nonnull (strstr (comparison->verdict, "“Occlude” is new"));
}

/* “Hold” has a span from the start and a child from frame 1000 on. @n_others more threads have a
 * span all along. Every 97th frame is slow. */
static FnlSession *
holding_run_new (guint n_others)
{
  FnlBuilder *scene = fnl_builder_new ();
  FnlTrackId holder = scene_thread (scene, "Holder");
  double end = 0, middle = 0;

  for (guint i = 0; i < 1500; i++)
    {
      double start = end;

      middle = i == 1000 ? start + 1 : middle;
      end += i % 97 == 50 ? 30 + i / 97 : 10;
      scene_frame (scene, start, end);
    }

  scene_span (scene, holder, "Hold", 0, end);
  scene_span (scene, holder, "Child", middle, end);

  for (guint i = 0; i < n_others; i++)
    {
      g_autofree char *name = g_strdup_printf ("Other %u", i);

      scene_span (scene, scene_thread (scene, name), name, 0, end);
    }

  return scene_finish (scene);
}

/* Many spans that pass through frames are counted in bulk, and a few frame by frame. */
static void
test_passing_spans (void)
{
  g_autoptr (FnlSession) few = holding_run_new (0);
  g_autoptr (FnlSession) many = holding_run_new (100);
  g_autoptr (FnlComparison) comparison = compare (few, many, FNL_DEFAULT_THRESHOLD);
  const FnlTable *timers = comparison->timers;
  guint n_checked = 0;

  for (guint row = 0; row < fnl_table_get_n_rows (timers); row++)
    if (!g_str_has_prefix (table_get (timers, row, "name").text, "Other"))
      {
        gboolean is_child = g_str_equal (table_get (timers, row, "name").text, "Child");

        g_assert_cmpfloat (table_get (timers, row, "after_ns").number, >, MS (3));
        g_assert_cmpfloat (table_get (timers, row, "change_ns").number, ==, 0);
        g_assert_cmpfloat (table_get (timers, row, "inclusive_change_ns").number, ==, 0);
        g_assert_cmpfloat (table_get (timers, row, "calls_after").number, ==,
                           is_child ? 1.0 / 3 : 1);
        g_assert_cmpfloat (table_get (timers, row, "per_call_after_ns").number, ==,
                           table_get (timers, row, "per_call_before_ns").number);
        g_assert_cmpint (fnl_range_length (fnl_findings_get_evidence (timers, row).range), ==,
                         MS (is_child ? 44 : 39));
        n_checked++;
      }

  g_assert_cmpuint (n_checked, ==, 2);
}

void
add_compare_tests (void)
{
  for (gsize i = 0; i < G_N_ELEMENTS (replay_kinds); i++)
    {
      g_autofree char *path = g_strconcat ("/compare/trials/", replay_kinds[i].name, NULL);

      g_test_add_data_func (path, &replay_kinds[i], test_trials);
    }

  for (gsize i = 0; i < G_N_ELEMENTS (stories); i++)
    {
      g_autofree char *path = g_strconcat ("/compare/stories/", stories[i].name, NULL);

      g_test_add_data_func (path, &stories[i], test_story);
    }

  g_test_add_func ("/compare/slow-scene-with-the-same-mean", test_slow_scene_with_the_same_mean);
  g_test_add_func ("/compare/hitches-in-a-long-run", test_hitches_in_a_long_run);
  g_test_add_func ("/compare/noise-between-runs", test_noise_between_runs);
  g_test_add_func ("/compare/passing-spans", test_passing_spans);
  g_test_add_func ("/compare/binomial", test_binomial);
  g_test_add_func ("/compare/student", test_student);
  g_test_add_func ("/compare/capped-logs", test_capped_logs);
  g_test_add_func ("/compare/new-timer", test_new_timer);
  g_test_add_func ("/compare/changes", test_changes);
}
