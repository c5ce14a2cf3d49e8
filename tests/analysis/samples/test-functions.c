#include "config.h"

#include "fnl-sampled-trace.h"
#include "fnl-test-table.h"
#include "samples/fnl-functions.h"
#include "stacks/fnl-stack-tree.h"
#include "test-analysis.h"

#define MS(start, end) ((FnlRange){ (start) *FNL_MILLISECOND, (end) *FNL_MILLISECOND })

static const FnlSampleQuery running = { FNL_SAMPLES_RUNNING };

/* Main runs for 20 ms and is blocked for 10; Worker runs for 5. The scope Solve lasts from 2 to 8
 * ms, with another Solve from 3 to 5 ms in it. */
static FnlSession *
session_new (void)
{
  g_autoptr (FnlBuilder) builder = fnl_builder_new ();
  FnlTrackId main_thread = fnl_test_add_thread (builder, "Main", 10);
  FnlTrackId worker = fnl_test_add_thread (builder, "Worker", 11);
  FnlTrackWriter *scopes = fnl_builder_get_track (builder, main_thread);
  FnlTimerId solve = fnl_builder_intern_timer (builder, FNL_TRACK_THREAD, "Solve", -1);

  fnl_test_add_running (builder, main_thread, MS (0, 4), "main:1;walk:10");
  fnl_test_add_running (builder, main_thread, MS (4, 14), "main:1;walk:11;walk:11;+dot:20");
  fnl_test_add_running (builder, main_thread, MS (14, 20), "main:2;libc!malloc;[kernel]");
  fnl_test_add_blocked (builder, main_thread, MS (20, 30), "main:3;libc!read", FNL_ID_NONE);
  fnl_test_add_running (builder, worker, MS (0, 5), "work:30;walk:10");
  fnl_track_writer_add_span (scopes, 2 * FNL_MILLISECOND, 8 * FNL_MILLISECOND, solve, FNL_NO_ARGS);
  fnl_track_writer_add_span (scopes, 3 * FNL_MILLISECOND, 5 * FNL_MILLISECOND, solve, FNL_NO_ARGS);

  return fnl_builder_finish (builder);
}

static FnlFunctionId
find (const FnlSession *session, const char *name)
{
  g_autoptr (GArray) found = fnl_functions_find (session, name);

  g_assert_cmpuint (found->len, ==, 1);
  return g_array_index (found, FnlFunctionId, 0);
}

static void
test_table (void)
{
  g_autoptr (FnlSession) session = session_new ();

  fnl_test_assert_table (
      fnl_function_table_new (session, &FNL_QUERY_ALL, &running, NULL, NULL),
      "name,module,self_samples,total_samples",
      "dot|game|10|10\nwalk|game|9|19\n[kernel]||6|6\nmain|game|0|20\nmalloc|libc|0|6\nwork|game|0|5\n");
}

static void
test_wait_is_cut_to_range (void)
{
  g_autoptr (FnlSession) session = session_new ();
  g_autoptr (FnlTable) table = fnl_function_table_new (
      session, &(FnlQuery){ MS (18, 23) }, &(FnlSampleQuery){ FNL_SAMPLES_ALL }, NULL, NULL);

  g_assert_cmpstr (fnl_function_table_get_location (table, 0)->name, ==, "read");
  g_assert_cmpfloat (fnl_table_get_cell (table, 0, FNL_FUNCTION_COLUMN_SELF).number, ==, 3e6);
  g_assert_cmpstr (fnl_function_table_get_location (table, 2)->name, ==, "main");
  g_assert_cmpfloat (fnl_table_get_cell (table, 2, FNL_FUNCTION_COLUMN_TOTAL).number, ==, 5e6);
}

static void
test_within_scope (void)
{
  g_autoptr (FnlSession) session = session_new ();
  FnlTimerId solve = fnl_session_find_timer (session, FNL_TRACK_THREAD, "Solve");

  fnl_test_assert_table (fnl_function_table_new (session, &FNL_QUERY_ALL,
                                                 &(FnlSampleQuery){ FNL_SAMPLES_ALL, &solve, 1 },
                                                 NULL, NULL),
                         "name,self_samples,total_samples", "dot|4|4\nwalk|2|6\nmain|0|6\n");
}

static void
test_lines (void)
{
  g_autoptr (FnlSession) session = session_new ();

  fnl_test_assert_table (
      fnl_line_table_new (session, &FNL_QUERY_ALL, &running, find (session, "walk"), NULL, NULL),
      "file,line,self_samples,total_samples", "game.c|11|0|10\ngame.c|10|9|9\n");
  fnl_test_assert_table (
      fnl_line_table_new (session, &FNL_QUERY_ALL, &running, FNL_ID_NONE, NULL, NULL),
      "name,line,self_samples", "dot|20|10\nwalk|10|9\n");
}

static void
test_calls (void)
{
  g_autoptr (FnlSession) session = session_new ();
  FnlFunctionId walk = find (session, "walk");

  fnl_test_assert_table (
      fnl_function_calls_new (session, &FNL_QUERY_ALL, &running, walk, FNL_CALLERS, NULL, NULL),
      "name,count", "walk|19\nmain|14\nwork|5\n");
  fnl_test_assert_table (
      fnl_function_calls_new (session, &FNL_QUERY_ALL, &running, walk, FNL_CALLEES, NULL, NULL),
      "name,count", "walk|19\nwalk|10\ndot|10\n");
}

static void
test_hot_node_is_of_the_game (void)
{
  g_autoptr (FnlSession) session = session_new ();
  g_autoptr (FnlStackTree) tree = fnl_stack_tree_new (
      session, &(FnlQuery){ MS (14, 20) }, &(FnlStackOptions){ .samples = running }, NULL, NULL);

  g_assert_cmpstr (fnl_stack_tree_get_name (tree, fnl_stack_tree_find_hot_node (tree, NULL)), ==,
                   "main");
}

static void
test_tree (void)
{
  g_autoptr (FnlSession) session = session_new ();
  g_autoptr (FnlStackTree) tree = fnl_stack_tree_new (
      session, &FNL_QUERY_ALL, &(FnlStackOptions){ .samples = running }, NULL, NULL);
  g_autoptr (FnlStackTree) inverted = fnl_stack_tree_new (
      session, &FNL_QUERY_ALL, &(FnlStackOptions){ .samples = running, .is_inverted = TRUE }, NULL,
      NULL);

  g_assert_cmpint (tree->nodes[FNL_STACK_ROOT].inclusive, ==, 25 * FNL_MILLISECOND);
  g_assert_cmpstr (fnl_stack_tree_get_name (tree, 1), ==, "main");
  g_assert_cmpuint (tree->nodes[1].count, ==, 20);
  g_assert_cmpstr (fnl_stack_tree_get_name (tree, fnl_stack_tree_find_hot_node (tree, NULL)), ==,
                   "dot");

  g_assert_cmpint (fnl_stack_tree_get_width (inverted, FNL_STACK_ROOT), ==, 25 * FNL_MILLISECOND);
  g_assert_cmpstr (fnl_stack_tree_get_name (inverted, 2), ==, "walk");
  g_assert_cmpuint (inverted->nodes[2].count, ==, 9);
  g_assert_cmpint (inverted->nodes[2].inclusive, ==, 19 * FNL_MILLISECOND);
}

/* A pruned tree has every wide node of the whole one, with the same figures, also when zoomed. */
static void
test_pruning (void)
{
  g_autoptr (FnlBuilder) builder = fnl_builder_new ();
  g_autoptr (GRand) random = g_rand_new_with_seed (20);
  FnlTrackId thread = fnl_test_add_thread (builder, "Main", 10);
  FnlStackOptions options = { .samples = running };
  g_autoptr (FnlSession) session = NULL;
  g_autoptr (FnlStackTree) whole = NULL;

  for (FnlTime time = 0; time < 2000; time++)
    {
      g_autofree char *stack =
          g_strdup_printf ("f%d:%d;g%d:%d;h%d", g_rand_int_range (random, 0, 9),
                           g_rand_int_range (random, 1, 4), g_rand_int_range (random, 0, 9),
                           g_rand_int_range (random, 1, 4), g_rand_int_range (random, 0, 9));

      fnl_builder_add_sample (builder, (FnlMoment){ time, thread },
                              time % 100 == 0 ? FNL_SECOND : 1,
                              fnl_test_intern_stack (builder, stack));
    }
  session = fnl_builder_finish (builder);
  whole = fnl_stack_tree_new (session, &FNL_QUERY_ALL, &options, NULL, NULL);
  g_assert_cmpuint (whole->nodes->n_children, ==, 9);
  g_assert_cmpint (whole->nodes->inclusive, ==, 20 * FNL_SECOND + 1980);

  options = (FnlStackOptions){ running, .max_unpruned = 5, .previous = whole };
  for (options.focus = 0; options.focus < 90; options.focus += 89)
    {
      g_autoptr (FnlStackTree) pruned =
          fnl_stack_tree_new (session, &FNL_QUERY_ALL, &options, NULL, NULL);

      g_assert_true (pruned->is_pruned);
      g_assert_cmpuint (pruned->n_nodes, <, whole->n_nodes / 5);
      for (guint i = 0; i < whole->n_nodes; i++)
        if (whole->nodes[i].inclusive >= FNL_SECOND
            || (options.focus != 0 && whole->nodes[i].parent == options.focus))
          {
            const FnlStackNode *same = &pruned->nodes[fnl_stack_tree_find_same (pruned, whole, i)];

            g_assert_cmpuint (same->key, ==, whole->nodes[i].key);
            g_assert_cmpint (same->inclusive, ==, whole->nodes[i].inclusive);
            g_assert_cmpuint (same->count, ==, whole->nodes[i].count);
          }
    }
}

/* The other run numbers its functions differently. */
static void
test_baseline_goes_by_name (void)
{
  g_autoptr (FnlSession) session = session_new ();
  g_autoptr (FnlBuilder) builder = fnl_builder_new ();
  FnlTrackId thread = fnl_test_add_thread (builder, "Main", 20);
  g_autoptr (FnlSession) other = NULL;
  g_autoptr (FnlStackTree) tree = NULL;

  fnl_test_add_running (builder, thread, MS (0, 2), "gone");
  fnl_test_add_running (builder, thread, MS (2, 9), "main;walk");
  other = fnl_builder_finish (builder);
  tree = fnl_stack_tree_new (session, &FNL_QUERY_ALL,
                             &(FnlStackOptions){ .samples = running,
                                                 .runs = &(FnlRun){ other, FNL_RANGE_ALL },
                                                 .n_runs = 1 },
                             NULL, NULL);

  g_assert_cmpfloat (tree->baseline[FNL_STACK_ROOT], ==, 9e6);
  g_assert_cmpfloat (tree->baseline[1], ==, 7e6);
  g_assert_cmpfloat (tree->baseline[2], ==, 0);
}

static void
test_gist (void)
{
  static const char *const cases[][3] = {
    { "main;load;libc!read", "main;load", "main;load;read" },
    { "main;find;+std!lock;libc!pthread_mutex_lock;libc!__lll_lock_wait", "main;find",
      "main;find;lock;pthread_mutex_lock" },
    { "main;sum;+std!push_back", "main;sum", "main;sum;push_back" },
    { "main;fill;[kernel]", "main;fill", "main;fill;[kernel]" },
    { "libc!qsort;compare", "qsort;compare", "" },
    { "libc!start_thread;mesa!rasterize;mesa!_inner", "", "start_thread;rasterize" },
    { "main;join;libc!__new_sem_wait;libc!__futex_wait", "main;join", "main;join;__new_sem_wait" },
    { "main;get;+std!future::get;std!base::_M_wait;libc!syscall", "main;get",
      "main;get;future::get;base::_M_wait;syscall" },
    { "[kernel]", "", "[kernel]" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (FnlBuilder) builder = fnl_builder_new ();
      FnlStackId stack = fnl_test_intern_stack (builder, cases[i][0]);
      g_autoptr (FnlSession) session = fnl_builder_finish (builder);
      FnlStackGist gist = fnl_samples_get_gist (&session->samples, stack);
      g_autofree char *caller = fnl_test_dup_stack (session, gist.caller);
      g_autofree char *call = fnl_test_dup_stack (session, gist.call);

      g_assert_cmpstr (caller, ==, cases[i][1]);
      g_assert_cmpstr (call, ==, cases[i][2]);
    }
}

void
add_function_tests (void)
{
  g_test_add_func ("/functions/table", test_table);
  g_test_add_func ("/functions/wait-is-cut-to-range", test_wait_is_cut_to_range);
  g_test_add_func ("/functions/within-scope", test_within_scope);
  g_test_add_func ("/functions/lines", test_lines);
  g_test_add_func ("/functions/calls", test_calls);
  g_test_add_func ("/functions/tree", test_tree);
  g_test_add_func ("/functions/hot-node", test_hot_node_is_of_the_game);
  g_test_add_func ("/functions/pruning", test_pruning);
  g_test_add_func ("/functions/baseline-goes-by-name", test_baseline_goes_by_name);
  g_test_add_func ("/functions/gist", test_gist);
}
