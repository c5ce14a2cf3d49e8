/* The timer table against the floor, and the growth of the task analyses with their input. */

#include "config.h"

#include <malloc.h>

#include "fnl-bench-game.h"
#include "fnl-bench.h"
#include "fnl-load.h"
#include "fnl-sampled-trace.h"
#include "instances/fnl-instances.h"
#include "stacks/fnl-stack-tree.h"
#include "tasks/fnl-task-path.h"
#include "tasks/fnl-task-table.h"
#include "timers/fnl-timer-stats-private.h"
#include "totals/fnl-summaries.h"

#define RUNS 3

#define N_SAMPLES 1000000
#define N_LOCATIONS 20000
#define MAX_SAMPLE_DEPTH 46

#define LARGER_THAN_CACHES (256 << 20)

/* Ten times the input may take this many times as long: linear, with room for noise. */
#define LINEAR_RATIO 13

typedef struct
{
  FnlSession *session;
  FnlQueryMode mode;
  guint64 max_kept_spans;
  guint64 n_spans;
} TimerJob;

typedef struct
{
  FnlSession *session;
  guint n_on_path;
} TaskJob;

static void
list_timers (gpointer data)
{
  const TimerJob *job = data;
  FnlQuery query = { FNL_RANGE_ALL, NULL, job->mode };
  g_autoptr (GArray) rows = fnl_timer_stats_list (job->session, &query, FNL_PERCENTILES_ALL,
                                                  job->max_kept_spans, NULL, NULL);
  guint64 count = 0;

  for (guint i = 0; i < rows->len; i++)
    count += g_array_index (rows, FnlTimerStats, i).count;

  g_assert_cmpuint (count, ==, job->n_spans);
}

static FnlBenchSpread
time_timers (FnlSession *session, guint64 n_spans, FnlQueryMode mode, guint64 max_kept_spans)
{
  return fnl_bench_time (RUNS, list_timers, &(TimerJob){ session, mode, max_kept_spans, n_spans });
}

static void
list_totals (gpointer session)
{
  g_autoptr (GArray) rows =
      fnl_timer_stats_list (session, &FNL_QUERY_ALL, FNL_PERCENTILES_NONE, 0, NULL, NULL);
  guint64 count = 0;

  FNL_ARRAY_FOREACH (const FnlTimerStats, row, rows)
    count += row->count;

  g_assert_cmpuint (count, ==, FNL_BENCH_GAME_SPANS);
}

static void
bench_summaries (FnlSession *session)
{
  FnlBenchSpread from_spans = fnl_bench_time (RUNS, list_totals, session);
  gsize size = fnl_session_get_memory_size (session);

  fnl_session_summarize (session, NULL, NULL);
  fnl_bench_report_spreads ("its totals from summaries, against reading the spans",
                            fnl_bench_time (RUNS, list_totals, session), from_spans, "s", 0.1);
  fnl_bench_report_limit ("its summaries",
                          (double) (fnl_session_get_memory_size (session) - size)
                              / FNL_BENCH_GAME_SPANS,
                          "bytes a span", 0.8);
}

static void
make_flame_graph (gpointer session)
{
  g_autoptr (FnlStackTree) tree =
      fnl_stack_tree_new (session, &FNL_QUERY_ALL,
                          &(FnlStackOptions){ .max_unpruned = FNL_STACKS_FOR_PICTURE }, NULL, NULL);

  g_assert_cmpuint (tree->n_nodes, >, 1000);
}

/* Lists the instances of all timers, as if they were one, and sorts them by length. */
static void
list_instances (gpointer data)
{
  FnlSession *session = data;
  g_autofree FnlTimerId *timers = g_new (FnlTimerId, session->timers.end);
  g_autoptr (FnlInstances) instances = NULL;
  g_autoptr (FnlTable) table = NULL;
  g_autoptr (GArray) rows = NULL;

  for (FnlTimerId id = 0; id < session->timers.end; id++)
    timers[id] = id;

  instances =
      fnl_instances_new (session, &FNL_QUERY_ALL, timers, session->timers.end, NULL, NULL, NULL);
  table = fnl_instance_table_new (instances, FALSE);
  rows = fnl_table_list_rows (table, NULL, 1, TRUE);
  g_assert_cmpuint (rows->len, ==, FNL_BENCH_GAME_SPANS);
}

/* A million samples on 8 threads. Each keeps some callers of the one before, and goes on from there
 * to a depth of 15 to 45, mostly through a function's likeliest callee. */
static FnlSession *
sampled_session_new (void)
{
  g_autoptr (FnlBuilder) builder = fnl_builder_new ();
  g_autoptr (GRand) random = g_rand_new_with_seed (20);
  FnlLocationId locations[N_LOCATIONS];
  FnlStackId stack[MAX_SAMPLE_DEPTH] = { FNL_ID_NONE };
  guint places[MAX_SAMPLE_DEPTH] = { 0 };
  int depth = 0;

  for (guint i = 0; i < N_LOCATIONS; i++)
    {
      g_autofree char *name = g_strdup_printf ("function_%u", i / 4);

      locations[i] =
          fnl_builder_intern_location (builder, &(FnlCodeLocation){ name, "game", "game.c", i });
    }
  for (guint32 i = 0; i < 8; i++)
    fnl_test_add_thread (builder, "Worker", i + 1);

  for (FnlTime i = 0; i < N_SAMPLES; i++)
    {
      int target = g_rand_int_range (random, 15, MAX_SAMPLE_DEPTH);

      for (depth = g_rand_int_range (random, 0, MIN (depth, target) + 1); depth < target; depth++)
        {
          guint choice =
              g_rand_int_range (random, 0, 20) == 0 ? g_rand_int_range (random, 1, 4) : 0;

          places[depth + 1] = (places[depth] * 7919 + depth * 31 + choice * 613) % N_LOCATIONS;
          stack[depth + 1] =
              fnl_builder_intern_stack (builder, stack[depth], locations[places[depth + 1]]);
        }
      fnl_builder_add_sample (builder, (FnlMoment){ i / 8 * FNL_MILLISECOND, i % 8 },
                              FNL_MILLISECOND, stack[depth]);
    }

  return fnl_builder_finish (builder);
}

static void
make_sampled_flame_graph (gpointer session)
{
  g_autoptr (FnlStackTree) tree =
      fnl_stack_tree_new (session, &FNL_QUERY_ALL,
                          &(FnlStackOptions){ .samples = { FNL_SAMPLES_RUNNING },
                                              .max_unpruned = FNL_STACKS_FOR_PICTURE },
                          NULL, NULL);

  g_assert_cmpint (tree->nodes[FNL_STACK_ROOT].inclusive, ==, N_SAMPLES * FNL_MILLISECOND);
}

static void
bench_samples (FnlBenchSpread timer_table)
{
  g_autoptr (FnlSession) session = sampled_session_new ();

  g_print ("a million samples have %" G_GUINT64_FORMAT " different stacks and callers\n",
           session->samples.stacks.end);
  fnl_bench_report_spreads ("their flame graph, against the timer table",
                            fnl_bench_time (RUNS, make_sampled_flame_graph, session), timer_table,
                            "s", 1);
}

static void
bench_timer_table (void)
{
  g_autoptr (FnlBenchGame) game = fnl_bench_game_new (FNL_BENCH_GAME_SPANS);
  g_autoptr (FnlSession) session = NULL;
  FnlBenchSpread baseline;
  FnlBenchSpread kept;

  if (game == NULL)
    return;

  baseline = fnl_bench_game_measure_floor (game);
  session = fnl_load (game->path, NULL, NULL, NULL, NULL);
  g_assert_nonnull (session);

  kept = time_timers (session, game->n_spans, FNL_PER_INSTANCE, FNL_MAX_KEPT_SPANS);
  fnl_bench_report_spreads ("timer table of 10 million spans, against the floor", kept, baseline,
                            "s", 0.4);
  fnl_bench_report_spreads ("its flame graph, against the timer table",
                            fnl_bench_time (RUNS, make_flame_graph, session), kept, "s", 1);
  fnl_bench_report_spreads ("its instances, listed and sorted, against the timer table",
                            fnl_bench_time (RUNS, list_instances, session), kept, "s", 10);
  fnl_bench_report_spreads (
      "the timer table in bounded memory, against the first",
      time_timers (session, game->n_spans, FNL_PER_INSTANCE, game->n_spans / 2), kept, "s", 3);
  bench_summaries (session);
  bench_samples (kept);
}

/* 2 million spans in 1,000 frames. */
static FnlBenchSpread
time_timers_per_frame (guint n_timers)
{
  const guint n_spans = 2000000, per_frame = 2000;
  g_autoptr (FnlBuilder) builder = fnl_builder_new ();
  FnlTrackWriter *track = fnl_builder_add_track (builder, FNL_TRACK_THREAD, "Main");
  g_autoptr (FnlSession) session = NULL;

  for (FnlTime i = 0; i < n_spans; i++)
    {
      g_autofree char *name = g_strdup_printf ("Timer %u", (guint) (i % n_timers));

      if (i % per_frame == 0)
        fnl_builder_add_frame (builder, FNL_FRAME_GAME,
                               (FnlRange){ 100 * i, 100 * (i + per_frame) }, FNL_FRAME_NONE);

      fnl_track_writer_begin (track, 100 * i,
                              fnl_builder_intern_timer (builder, FNL_TRACK_THREAD, name, -1),
                              FNL_NO_ARGS);
      fnl_track_writer_end (track, 100 * i + 1 + i % 97);
    }

  session = fnl_builder_finish (builder);

  return time_timers (session, n_spans, FNL_PER_GAME_FRAME, FNL_MAX_KEPT_SPANS);
}

/* A chain of @n_steps, each of which is @width tasks side by side and one that joins them. */
static FnlSession *
task_graph_new (guint n_steps, guint width)
{
  g_autoptr (FnlBuilder) builder = fnl_builder_new ();
  FnlTrackId track =
      fnl_track_writer_get_id (fnl_builder_add_track (builder, FNL_TRACK_THREAD, "Worker"));

  for (guint64 id = 0; id <= (guint64) n_steps * (width + 1); id++)
    {
      guint64 place = id % (width + 1);

      fnl_builder_set_task_name (builder, id, id % 7 == 0 ? "Cull" : "Animate");
      fnl_builder_set_task_moment (builder, id, FNL_TASK_STARTED, (FnlMoment){ 1000 * id, track });
      fnl_builder_set_task_moment (builder, id, FNL_TASK_FINISHED,
                                   (FnlMoment){ 1000 * id + id * 7919 % 997, track });

      if (place > 0)
        fnl_builder_link_tasks (builder, FNL_LINK_PREREQUISITE, id - place, id, FNL_TIME_NONE);

      for (guint i = 1; place == 0 && id > 0 && i <= MAX (width, 1); i++)
        fnl_builder_link_tasks (builder, FNL_LINK_PREREQUISITE, id - i, id, FNL_TIME_NONE);
    }

  return fnl_builder_finish (builder);
}

static void
find_path (gpointer data)
{
  const TaskJob *job = data;
  double total;
  g_autoptr (GArray) path =
      fnl_task_find_critical_path (job->session, job->session->tasks.count / 2, &total);

  g_assert_cmpuint (path->len, ==, job->n_on_path);
}

static void
sort_tasks (gpointer data)
{
  const TaskJob *job = data;
  g_autoptr (FnlTable) table =
      fnl_task_table_new (job->session, FNL_RANGE_ALL, FNL_TASK_TIMES_ABSOLUTE, NULL, NULL);
  g_autoptr (FnlFilter) filter = fnl_filter_new ("-nothing");
  g_autoptr (GArray) rows = fnl_table_list_rows (table, filter, FNL_TASK_COLUMN_EXECUTION, TRUE);

  g_assert_cmpuint (rows->len, ==, job->session->tasks.count);
}

/* As when a user picks a task. Else only the smaller input would find its data in the processor's
 * caches, and its working memory left over from the run before. */
static void
go_cold (void)
{
  g_autofree guint8 *ballast = g_malloc (LARGER_THAN_CACHES);

  explicit_bzero (ballast, LARGER_THAN_CACHES);
  malloc_trim (0);
}

static FnlBenchSpread
time_tasks (FnlBenchFunc func, guint n_steps, guint width)
{
  g_autoptr (FnlSession) session = task_graph_new (n_steps, width);
  double seconds[RUNS];

  for (guint i = 0; i < RUNS; i++)
    {
      go_cold ();
      seconds[i] =
          fnl_bench_time (1, func, &(TaskJob){ session, n_steps * (width > 0 ? 2 : 1) + 1 }).median;
    }

  return fnl_bench_scale (fnl_bench_find_spread (seconds, RUNS), 1000);
}

static void
bench_growth (const char *what, FnlBenchFunc func, guint n_steps, guint width)
{
  fnl_bench_report_spreads (what, time_tasks (func, n_steps, width),
                            time_tasks (func, n_steps / 10, width), "ms", LINEAR_RATIO);
}

int
main (void)
{
  bench_timer_table ();
  fnl_bench_report_spreads ("per-frame table of 500,000 timers, against 2,000",
                            time_timers_per_frame (500000), time_timers_per_frame (2000), "s", 20);
  bench_growth ("critical path through 10,000 stacked diamonds, against 1,000", find_path, 10000,
                2);
  bench_growth ("critical path along a million tasks, against 100,000", find_path, 1000000, 0);
  bench_growth ("listing, filtering and sorting a million tasks, against 100,000", sort_tasks,
                1000000, 0);

  return 0;
}
