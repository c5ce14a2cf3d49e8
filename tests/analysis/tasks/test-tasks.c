#include "config.h"

#include "scene.h"
#include "tasks/fnl-task-arrows.h"
#include "tasks/fnl-task-path.h"
#include "tasks/fnl-task-table.h"

static void
assert_path (const FnlSession *session, guint64 id, const char *expected, double expected_total)
{
  double total;
  g_autoptr (GArray) path =
      fnl_task_find_critical_path (session, fnl_tasks_find_by_id (&session->tasks, id), &total);
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; i < path->len; i++)
    g_string_append_c (
        text, (char) fnl_tasks_get (&session->tasks, g_array_index (path, FnlTaskIndex, i)).id);

  g_assert_cmpstr (text->str, ==, expected);
  g_assert_cmpfloat (total, ==, expected_total * 1e6);
}

static const char *const kind_names[FNL_N_ARROW_KINDS] = {
  [FNL_ARROW_LAUNCH] = "launch",
  [FNL_ARROW_SCHEDULE] = "schedule",
  [FNL_ARROW_START] = "start",
  [FNL_ARROW_COMPLETE] = "complete",
  [FNL_ARROW_DESTROY] = "destroy",
  [FNL_ARROW_PREREQUISITE] = "prerequisite",
  [FNL_ARROW_SUBSEQUENT] = "subsequent",
  [FNL_ARROW_PARENT] = "parent",
  [FNL_ARROW_NESTED_ADDED] = "nested-added",
  [FNL_ARROW_NESTED_FINISHED] = "nested-finished",
  [FNL_ARROW_CRITICAL_PATH] = "critical-path",
  [FNL_ARROW_WAIT] = "wait",
  [FNL_ARROW_FRAME_PATH] = "frame-path",
};

/* Each as "kind from>to", an end being its track, its depth and its time. */
static void
assert_arrows_are (const FnlSession *session, const FnlTaskArrows *result, const char *expected)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; i < result->arrows->len; i++)
    {
      const FnlArrow *arrow = &g_array_index (result->arrows, FnlArrow, i);

      g_string_append_printf (
          text, "%s%s %s%u@%g>%s%u@%g", i > 0 ? "; " : "", kind_names[arrow->kind],
          session->tracks[arrow->from.track]->info.name, arrow->from.depth,
          (double) arrow->from.time / 1e6, session->tracks[arrow->to.track]->info.name,
          arrow->to.depth, (double) arrow->to.time / 1e6);
    }

  g_assert_cmpstr (text->str, ==, expected);
}

static void
assert_arrows (const FnlSession *session,
               guint64 id,
               FnlTaskSwitches switches,
               const char *expected)
{
  g_autoptr (FnlTaskArrows) result =
      fnl_task_arrows_new (session, fnl_tasks_find_by_id (&session->tasks, id), switches);

  assert_arrows_are (session, result, expected);
}

static void
add_links (FnlBuilder *scene, const char *pairs)
{
  for (gsize i = 0; i < strlen (pairs); i += 3)
    scene_link (scene, pairs[i], pairs[i + 1]);
}

static void
test_path_example (void)
{
  FnlBuilder *scene = fnl_builder_new ();
  FnlTrackId thread = scene_thread (scene, "w");
  const double lengths[] = { 2, 5, 1, 3, 4, 1 };
  g_autoptr (FnlSession) session = NULL;

  for (int i = 0; i < 6; i++)
    scene_task (scene, 'A' + i, "Job", thread, 10 * (i + 1), 10 * (i + 1) + lengths[i]);

  scene_moment (scene, 'A', FNL_TASK_CREATED, thread, 1);
  add_links (scene, "AB AC BD CD DE DF");
  session = scene_finish (scene);

  assert_path (session, 'D', "ABDE", 14);
  assert_path (session, 'C', "ACDE", 10);
  assert_path (session, '?', "", 0);
  assert_arrows (
      session, 'D', FNL_SHOW_CRITICAL_PATH,
      "critical-path w0@1>w0@10; critical-path w0@12>w0@20; critical-path w0@25>w0@40; critical-path w0@43>w0@50");
}

static void
test_ties_gaps_and_cycles (void)
{
  FnlBuilder *scene = fnl_builder_new ();
  FnlTrackId thread = scene_thread (scene, "w");
  g_autoptr (FnlSession) session = NULL;

  for (int i = 0; i < 7; i++)
    scene_task (scene, "ABCEXYZ"[i], "Job", thread, 10 * i, 10 * i + 1);

  scene_moment (scene, 'D', FNL_TASK_CREATED, thread, 5);
  add_links (scene, "BC AC CD DE E? XY YZ ZX YY");
  session = scene_finish (scene);

  assert_path (session, 'C', "BCDE", 3);
  assert_arrows (session, 'C', FNL_SHOW_CRITICAL_PATH,
                 "critical-path w0@11>w0@20; critical-path w0@21>w0@30");
  assert_path (session, 'Y', "ZXY", 3);
}

#define N_RANDOM_TASKS 10

typedef struct
{
  int lengths[N_RANDOM_TASKS];
  int links[3 * N_RANDOM_TASKS][2];
  int n_links;
} Graph;

/* Tries every chain. Links are followed from their end @side, and @chain gets the best in order. */
static int
search_chains (const Graph *graph, int task, int side, char *chain)
{
  int best = -1;

  *chain = '\0';

  for (int i = 0; i < graph->n_links; i++)
    if (graph->links[i][side] == task)
      {
        int other = graph->links[i][!side];
        char rest[N_RANDOM_TASKS + 2] = { (char) ('A' + other) };
        int sum = graph->lengths[other] + search_chains (graph, other, side, rest + 1);

        if (sum > best)
          {
            best = sum;
            g_strlcpy (chain, rest, N_RANDOM_TASKS);
          }
      }

  return MAX (best, 0);
}

static FnlSession *
make_random_graph (GRand *rand, Graph *graph)
{
  FnlBuilder *scene = fnl_builder_new ();
  FnlTrackId thread = scene_thread (scene, "w");

  for (int i = 0; i < N_RANDOM_TASKS; i++)
    {
      graph->lengths[i] = g_rand_int_range (rand, 0, 4);
      scene_task (scene, 'A' + i, "Job", thread, 10 * i, 10 * i + graph->lengths[i]);
    }

  graph->n_links = g_rand_int_range (rand, 0, G_N_ELEMENTS (graph->links));

  for (int i = 0; i < graph->n_links; i++)
    {
      graph->links[i][1] = g_rand_int_range (rand, 1, N_RANDOM_TASKS);
      graph->links[i][0] = g_rand_int_range (rand, 0, graph->links[i][1]);
      scene_link (scene, 'A' + graph->links[i][0], 'A' + graph->links[i][1]);
    }

  return scene_finish (scene);
}

static void
test_path_property (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (4);

  for (int trial = 0; trial < 200; trial++)
    {
      Graph graph;
      g_autoptr (FnlSession) session = make_random_graph (rand, &graph);

      for (int task = 0; task < N_RANDOM_TASKS; task++)
        {
          char before[N_RANDOM_TASKS + 1], after[N_RANDOM_TASKS + 1];
          int total = graph.lengths[task] + search_chains (&graph, task, 1, before)
                      + search_chains (&graph, task, 0, after);
          g_autofree char *expected =
              g_strdup_printf ("%s%c%s", g_strreverse (before), 'A' + task, after);

          assert_path (session, 'A' + task, expected, total);
        }
    }
}

/* T has the prerequisite P, the subsequent S, the parent U and the nested task N. */
static FnlSession *
family_new (void)
{
  FnlBuilder *scene = fnl_builder_new ();
  FnlTrackId game = scene_thread (scene, "g");
  FnlTrackId worker = scene_thread (scene, "w");
  FnlTrackId other = scene_thread (scene, "x");

  scene_span (scene, game, "Tick", 0, 100);
  scene_span (scene, game, "Spawn", 1, 3);
  scene_span (scene, worker, "Loop", 0, 100);
  scene_task (scene, 'T', "T", worker, 20, 30);
  scene_span (scene, worker, "Inner", 20, 29);
  scene_moment (scene, 'T', FNL_TASK_CREATED, game, 2);
  scene_moment (scene, 'T', FNL_TASK_LAUNCHED, game, 4);
  scene_moment (scene, 'T', FNL_TASK_SCHEDULED, other, 15);
  scene_moment (scene, 'T', FNL_TASK_COMPLETED, other, 41);
  scene_moment (scene, 'T', FNL_TASK_DESTROYED, game, 90);

  scene_task (scene, 'P', "P", other, 10, 14);
  scene_moment (scene, 'P', FNL_TASK_CREATED, other, 10);
  scene_moment (scene, 'P', FNL_TASK_LAUNCHED, other, 10);
  scene_moment (scene, 'P', FNL_TASK_SCHEDULED, other, 10);
  scene_task (scene, 'N', "N", other, 35, 40);
  scene_moment (scene, 'N', FNL_TASK_DESTROYED, FNL_ID_NONE, 45);
  scene_task (scene, 'S', "S", other, 50, 55);
  scene_moment (scene, 'S', FNL_TASK_DESTROYED, other, 56);
  scene_task (scene, 'U', "U", other, 5, 6);
  scene_moment (scene, 'U', FNL_TASK_COMPLETED, other, 42);

  add_links (scene, "PT TS ?T");
  fnl_builder_link_tasks (scene, FNL_LINK_NESTED, 'N', 'T', MS (25));
  fnl_builder_link_tasks (scene, FNL_LINK_NESTED, 'T', 'U', MS (5));
  fnl_builder_begin_task_wait (scene, (FnlMoment){ MS (8), game }, (guint64[]){ 'S', '?' }, 2);
  fnl_builder_end_task_wait (scene, (FnlMoment){ MS (57), game });

  return scene_finish (scene);
}

static void
test_switches (void)
{
  g_autoptr (FnlSession) session = family_new ();
  g_autoptr (FnlTaskArrows) wait =
      fnl_task_arrows_new_for_wait (session, fnl_paged_array_get (&session->tasks.waits, 0));

  assert_arrows (session, 'T', 0, "");
  assert_arrows (session, '?', FNL_SHOW_ALL, "");
  assert_arrows (
      session, 'T', FNL_SHOW_TRANSITIONS,
      "launch g1@2>g0@4; schedule g0@4>x0@15; start x0@15>w1@20; complete w1@30>x0@41; destroy x0@41>g0@90");
  assert_arrows (
      session, 'T', FNL_SHOW_CONNECTIONS,
      "prerequisite x0@14>w1@20; subsequent x0@41>x0@50; parent x0@41>x0@42; nested-added w2@25>x0@35; nested-finished x0@40>x0@41");
  assert_arrows (session, 'T', FNL_SHOW_PREREQUISITES, "start x0@10>x0@10");
  assert_arrows (session, 'T', FNL_SHOW_SUBSEQUENTS, "destroy x0@55>x0@56");
  assert_arrows (session, 'T', FNL_SHOW_PARENTS, "complete x0@6>x0@42");
  assert_arrows (session, 'T', FNL_SHOW_NESTED, "");
  assert_arrows (
      session, 'U', FNL_SHOW_NESTED,
      "launch g1@2>g0@4; schedule g0@4>x0@15; start x0@15>w1@20; complete w1@30>x0@41; destroy x0@41>g0@90");
  assert_arrows_are (session, wait, "wait g0@8>x0@50; wait x0@55>g0@57");
}

static void
test_many_relatives (void)
{
  FnlBuilder *scene = fnl_builder_new ();
  FnlTrackId thread = scene_thread (scene, "w");
  g_autoptr (FnlSession) session = NULL;
  g_autoptr (FnlTaskArrows) result = NULL;

  for (int i = 0; i <= 75; i++)
    {
      scene_task (scene, i, "Job", thread, i, i + 1);

      if (i > 0)
        scene_link (scene, 0, i);
    }

  session = scene_finish (scene);
  result = fnl_task_arrows_new (session, 0, FNL_SHOW_CONNECTIONS);
  g_assert_cmpuint (result->arrows->len, ==, 30);
  g_assert_cmpuint (result->left_out[FNL_TASK_SUBSEQUENT], ==, 45);

  for (guint i = 0; i < 30; i++)
    g_assert_cmpuint (g_array_index (result->arrows, FnlArrow, i).to.task, ==, i + 1);
}

static void
test_table (void)
{
  g_autoptr (FnlSession) session = family_new ();
  g_autoptr (FnlTable) absolute =
      fnl_task_table_new (session, MS_RANGE (46, 51), FNL_TASK_TIMES_ABSOLUTE, NULL, NULL);
  g_autoptr (FnlTable) relative =
      fnl_task_table_new (session, MS_RANGE (46, 51), FNL_TASK_TIMES_RELATIVE, NULL, NULL);
  const char *times = "name times.created_ns times.launched_ns times.started_ns times.finished_ns";

  assert_table (absolute, times, "T 2 4 20 30; S - - 50 55");
  assert_table (relative, times, "T 2 2 5 10; S - - - 5");
  assert_table (
      absolute,
      "execution_ns threads.created threads.started prerequisites subsequents parents nested",
      "10 g w 1 1 1 1; 5 - x 1 0 0 0");
}

void
add_task_tests (void)
{
  g_test_add_func ("/tasks/path/example", test_path_example);
  g_test_add_func ("/tasks/path/ties-gaps-and-cycles", test_ties_gaps_and_cycles);
  g_test_add_func ("/tasks/path/property", test_path_property);
  g_test_add_func ("/tasks/switches", test_switches);
  g_test_add_func ("/tasks/many-relatives", test_many_relatives);
  g_test_add_func ("/tasks/table", test_table);
}
