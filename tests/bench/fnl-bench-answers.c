#include "config.h"

#include "fnl-bench-answers.h"

#include "explain/fnl-explain.h"
#include "fnl-findings.h"
#include "fnl-load.h"
#include "frames/fnl-hitches.h"
#include "timers/fnl-timer-stats.h"

#define ROUNDS 15

/* @round chooses among the possible questions. */
typedef void (*QuestionFunc) (FnlSession *session, guint round);

static void
make_table (FnlSession *session, FnlRange range)
{
  g_autoptr (FnlTable) table =
      fnl_timer_table_new_partial (session, &(FnlQuery){ range }, FNL_PERCENTILES_NONE, NULL, NULL);
  FnlTime length = fnl_range_length (fnl_range_intersect (range, session->extent));
  FnlTimerId frame = fnl_session_find_timer (session, FNL_TRACK_THREAD, "Frame");
  double total = 0;

  /* The spans named "Frame" leave no gap in the generated trace. */
  for (guint row = 0; row < fnl_table_get_n_rows (table); row++)
    if (fnl_timer_table_get (table, row)->timer == frame)
      total = fnl_timer_table_get (table, row)->inclusive.total;
  g_assert_cmpfloat (total, ==, (double) length);
}

static void
ask_for_whole_table (FnlSession *session, guint round)
{
  make_table (session, FNL_RANGE_ALL);
}

static void
ask_for_range_table (FnlSession *session, guint round)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (round);
  FnlTime a = (FnlTime) g_rand_double_range (rand, 0, (double) session->extent.end);
  FnlTime b = (FnlTime) g_rand_double_range (rand, 0, (double) session->extent.end);

  make_table (session, (FnlRange){ MIN (a, b), MAX (a, b) });
}

static void
ask_for_verdict (FnlSession *session, guint round)
{
  g_autoptr (FnlTable) hitches = fnl_hitch_table_new (session, FNL_RANGE_ALL, FNL_DEFAULT_BUDGET);
  guint row = round * fnl_table_get_n_rows (hitches) / ROUNDS;
  g_autoptr (FnlExplanation) explanation = fnl_explanation_new (
      session, fnl_findings_get_evidence (hitches, row).frame, FNL_RANGE_ALL, NULL, NULL, NULL);

  g_assert_cmpint (explanation->verdict.standing, ==, FNL_STANDING_SLOW);
}

static double
time_answer (const char *path, void (*prepare) (void), QuestionFunc ask, guint round)
{
  g_autoptr (GCancellable) damaged = g_cancellable_new ();
  g_autoptr (FnlSession) session = NULL;
  double start;

  if (prepare != NULL)
    prepare ();

  session = fnl_load_cached (path, NULL, NULL, damaged, NULL, NULL);
  start = fnl_bench_now ();
  ask (session, round);
  g_assert_false (g_cancellable_is_cancelled (damaged));

  return 1000 * (fnl_bench_now () - start);
}

void
fnl_bench_time_answers (const char *const paths[2],
                        void (*prepare) (void),
                        FnlBenchAnswers answers[2])
{
  static const QuestionFunc questions[] = { ask_for_whole_table, ask_for_range_table,
                                            ask_for_verdict };
  double times[2][G_N_ELEMENTS (questions)][ROUNDS];

  for (guint round = 0; round < ROUNDS; round++)
    for (guint question = 0; question < G_N_ELEMENTS (questions); question++)
      for (guint i = 0; i < 2; i++)
        times[i][question][round] = time_answer (paths[i], prepare, questions[question], round);

  for (guint i = 0; i < 2; i++)
    answers[i] = (FnlBenchAnswers){ fnl_bench_find_spread (times[i][0], ROUNDS),
                                    fnl_bench_find_spread (times[i][1], ROUNDS),
                                    fnl_bench_find_spread (times[i][2], ROUNDS) };
}
