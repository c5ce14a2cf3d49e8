/* Holds stack trees against the timer table, and against a brute-force version. */

#include "config.h"

#include "test-analysis.h"

#include "fnl-basics.h"
#include "fnl-flame-graph.h"
#include "fnl-test.h"
#include "fnl-waits.h"
#include "scene.h"
#include "timers/fnl-timer-stats.h"

typedef struct
{
  GRand *rand;
  FnlBuilder *builder;
  guint n_names;
  FnlRange range;
  GHashTable *folded[2]; /* a stack to its exclusive time in the range; top-down, and inverted */
} Maker;

/* Adds a span with random children, and returns how much of it is in the range. */
static FnlTime
add_span (Maker *maker,
          FnlTrackWriter *track,
          FnlTrackKind kind,
          FnlRange range,
          const char *const above[2],
          guint depth)
{
  g_autofree char *name =
      g_strdup_printf ("T%d", g_rand_int_range (maker->rand, 0, maker->n_names));
  char *stacks[] = { g_strjoin (";", above[0] ?: name, above[0] != NULL ? name : NULL, NULL),
                     g_strjoin (";", name, above[1], NULL) };
  FnlTime length = fnl_range_length (fnl_range_intersect (range, maker->range)), exclusive = length;

  fnl_track_writer_begin (track, range.start,
                          fnl_builder_intern_timer (maker->builder, kind, name, -1), FNL_NO_ARGS);
  for (FnlTime time = range.start;
       depth < 6 && range.end - time > 4 && g_rand_int_range (maker->rand, 0, 4) > 0;)
    {
      FnlTime start = time + g_rand_int_range (maker->rand, 0, 3);

      time = start + g_rand_int_range (maker->rand, 1, (gint32) (range.end - start) + 1);
      exclusive -= add_span (maker, track, kind, (FnlRange){ start, time },
                             (const char *const *) stacks, depth + 1);
    }
  fnl_track_writer_end (track, range.end);

  for (guint i = 0; i < 2; i++)
    g_hash_table_replace (
        maker->folded[i], stacks[i],
        GSIZE_TO_POINTER (GPOINTER_TO_SIZE (g_hash_table_lookup (maker->folded[i], stacks[i]))
                          + exclusive));

  return length;
}

static FnlSession *
make_trace (Maker *maker, guint32 seed, guint n_roots)
{
  maker->rand = g_rand_new_with_seed (seed);
  maker->builder = fnl_builder_new ();
  maker->range = FNL_RANGE_ALL;
  if (seed % 2 == 1)
    maker->range = (FnlRange){ g_rand_int_range (maker->rand, 0, n_roots * 50000),
                               g_rand_int_range (maker->rand, n_roots * 50001, n_roots * 100000) };
  for (guint i = 0; i < 2; i++)
    maker->folded[i] = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (guint i = 0; i < 3; i++)
    {
      FnlTrackKind kind = i < 2 ? FNL_TRACK_THREAD : FNL_TRACK_GPU_QUEUE;
      FnlTrackWriter *track = fnl_builder_add_track (maker->builder, kind, "Track");

      for (FnlTime root = 0; root < n_roots; root++)
        add_span (maker, track, kind, (FnlRange){ root * 100000, root * 100000 + 90000 },
                  (const char *[]){ NULL, NULL }, 0);
    }

  return scene_finish (maker->builder);
}

static void
maker_clear (Maker *maker)
{
  g_rand_free (maker->rand);
  g_hash_table_unref (maker->folded[0]);
  g_hash_table_unref (maker->folded[1]);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Maker, maker_clear)

static FnlStackTree *
tree_new (FnlSession *session, FnlRange range, FnlStackOptions options)
{
  g_autoptr (GError) error = NULL;
  FnlStackTree *tree = fnl_stack_tree_new (session, &(FnlQuery){ range }, &options, NULL, &error);

  g_assert_no_error (error);

  return tree;
}

static gboolean
is_recursive (const FnlStackTree *tree, guint node)
{
  for (guint above = tree->nodes[node].parent; above != FNL_STACK_ROOT;
       above = tree->nodes[above].parent)
    if (tree->nodes[above].key == tree->nodes[node].key)
      return TRUE;

  return FALSE;
}

static void
assert_totals (const FnlStackTree *tree, const FnlTimerStats *stats)
{
  FnlStackNode sum = { 0 };

  for (guint i = 1; i < tree->n_nodes; i++)
    if (tree->nodes[i].key == stats->timer
        && (!tree->is_inverted || tree->nodes[i].parent == FNL_STACK_ROOT))
      {
        sum.count += tree->nodes[i].count;
        sum.exclusive += tree->nodes[i].exclusive;
        sum.inclusive += is_recursive (tree, i) ? 0 : tree->nodes[i].inclusive;
      }

  g_assert_cmpuint (sum.count, ==, stats->count);
  g_assert_cmpint (sum.exclusive, ==, (FnlTime) stats->exclusive.total);
  g_assert_cmpint (sum.inclusive, ==, (FnlTime) stats->inclusive.total);
}

static void
assert_folded (const FnlStackTree *tree, GHashTable *expected)
{
  g_autofree char *path = fnl_test_dup_scratch_path ("stacks.folded");
  g_autoptr (GList) times = g_hash_table_get_values (expected);
  g_autofree char *text = NULL;
  g_auto (GStrv) lines = NULL;

  g_assert_true (fnl_stack_tree_save_folded (tree, path, NULL)
                 && g_file_get_contents (path, &text, NULL, NULL));
  /* Under AddressSanitizer, g_strsplit() measures the rest of the text for each line. */
  lines = g_strsplit_set (g_strchomp (text), "\n", -1);
  times = g_list_remove_all (times, NULL);
  g_assert_cmpuint (g_strv_length (lines), ==, g_list_length (times));

  for (char **line = lines; *line != NULL; line++)
    {
      char *space = strrchr (*line, ' ');

      *space = '\0';
      g_assert_cmpuint (g_ascii_strtoull (space + 1, NULL, 10), ==,
                        GPOINTER_TO_SIZE (g_hash_table_lookup (expected, *line)));
    }
}

static void
test_random_traces (void)
{
  for (guint32 seed = 0; seed < 30; seed++)
    {
      g_auto (Maker) maker = { .n_names = 5 };
      g_autoptr (FnlSession) session = make_trace (&maker, seed, seed < 28 ? 8 : 300);
      g_autoptr (FnlTable) timers =
          fnl_timer_table_new (session, &(FnlQuery){ maker.range }, NULL, NULL);

      g_assert_cmpuint (fnl_table_get_n_rows (timers), >, 0);
      for (gboolean is_inverted = FALSE; is_inverted <= TRUE; is_inverted++)
        {
          g_autoptr (FnlStackTree) tree =
              tree_new (session, maker.range, (FnlStackOptions){ .is_inverted = is_inverted });

          for (guint row = 0; row < fnl_table_get_n_rows (timers); row++)
            assert_totals (tree, fnl_timer_table_get (timers, row));
          assert_folded (tree, maker.folded[is_inverted]);
        }
    }
}

/* Every node of @whole under @focus that is two pixels wide in 2,000 is in @pruned, with its
 * figures. */
static void
assert_has_wide_nodes (const FnlStackTree *pruned, const FnlStackTree *whole, guint focus)
{
  guint n_wide = 0;

  for (guint i = focus; i < whole->n_nodes; i++)
    {
      guint above = i, same;

      while (above > focus)
        above = whole->nodes[above].parent;
      if (above != focus || whole->nodes[i].inclusive < whole->nodes[focus].inclusive / 1000)
        continue;

      same = fnl_stack_tree_find_same (pruned, whole, i);
      g_assert_cmpuint (fnl_stack_tree_get_identity (pruned, same), ==,
                        fnl_stack_tree_get_identity (whole, i));
      g_assert_cmpint (pruned->nodes[same].inclusive, ==, whole->nodes[i].inclusive);
      g_assert_cmpint (pruned->nodes[same].exclusive, ==, whole->nodes[i].exclusive);
      g_assert_cmpuint (pruned->nodes[same].count, ==, whole->nodes[i].count);
      n_wide++;
    }

  g_assert_cmpuint (n_wide, >, 20);
}

static void
test_pruning (void)
{
  for (guint32 seed = 0; seed < 2; seed++)
    {
      g_auto (Maker) maker = { .n_names = 12 };
      g_autoptr (FnlSession) session = make_trace (&maker, seed, 300);
      g_autoptr (FnlStackTree) whole = tree_new (session, maker.range, (FnlStackOptions){ 0 });
      g_autoptr (FnlStackTree) pruned =
          tree_new (session, maker.range, (FnlStackOptions){ .max_unpruned = 100 });
      guint focus = whole->nodes[2].first_child;
      g_autoptr (FnlStackTree) zoomed =
          tree_new (session, maker.range,
                    (FnlStackOptions){ .max_unpruned = 100, .previous = whole, .focus = focus });

      g_assert_true (pruned->is_pruned && pruned->n_nodes < whole->n_nodes / 2);
      assert_has_wide_nodes (pruned, whole, FNL_STACK_ROOT);
      assert_has_wide_nodes (zoomed, whole, focus);
    }
}

static void
test_layout_follows_pixels (void)
{
  g_auto (Maker) maker = { .n_names = 12 };
  g_autoptr (FnlSession) session = make_trace (&maker, 0, 100);
  g_autoptr (FnlStackTree) tree = tree_new (session, FNL_RANGE_ALL, (FnlStackOptions){ 0 });
  int height;
  g_autoptr (GArray) boxes =
      fnl_flame_graph_lay_out (&(FnlFlameGraph){ tree, .width = 200, .row_height = 10 }, &height);
  FnlRect before = { .y = -1 };

  g_assert_cmpuint (boxes->len, <=, 200 * (guint) height / 10);
  g_assert_cmpuint (boxes->len, <, tree->n_nodes / 10);
  FNL_ARRAY_FOREACH (const FnlFlameBox, box, boxes)
    {
      g_assert_true (box->rect.y > before.y || box->rect.x >= before.x + before.width);
      g_assert_cmpint (box->rect.x + box->rect.width, <=, 200);
      if (box->node != FNL_STACK_NONE)
        g_assert_cmpfloat_with_epsilon (
            box->rect.width, 200.0 * tree->nodes[box->node].inclusive / tree->nodes->inclusive,
            1.5);
      before = box->rect;
    }
}

/* Ten frames, in which Physics takes @physics ms, and in the last one 30 ms more. */
static FnlSession *
game_new (double physics, gboolean has_audio_first)
{
  FnlBuilder *scene = fnl_builder_new ();
  FnlTrackId audio = has_audio_first ? scene_thread (scene, "Audio") : FNL_ID_NONE;
  FnlTrackId main = scene_thread (scene, "Main");
  FnlTrackId render = scene_thread (scene, "Render");

  if (has_audio_first)
    scene_span (scene, audio, "Mix", 0, 1);

  for (guint i = 0; i < 10; i++)
    {
      double start = i * 20.0, more = i == 9 ? 30 : 0;

      scene_frame (scene, start, start + 20 + more);
      scene_span (scene, main, "Tick", start, start + 19 + more);
      scene_span (scene, main, "Draw", start, start + 10);
      scene_span (scene, main, "Physics", start + 10, start + 10 + physics + more);
      scene_span (scene, render, "Wait for Main", start, start + 19.5 + 1.01 * more);
    }

  return scene_finish (scene);
}

static void
test_baselines (void)
{
  g_autoptr (FnlSession) before = game_new (2, TRUE);
  g_autoptr (FnlSession) after = game_new (5, FALSE);
  g_autoptr (FnlWordPattern) waits = fnl_wait_names_new (after, NULL);
  g_autoptr (FnlStackTree) plain = tree_new (after, MS_RANGE (0, 40), (FnlStackOptions){ 0 });
  g_autoptr (FnlStackTree) hitch =
      tree_new (after, MS_RANGE (180, 230), (FnlStackOptions){ .against_usual_frame = TRUE });
  g_autoptr (FnlStackTree) change =
      tree_new (after, MS_RANGE (0, 40),
                (FnlStackOptions){ .runs = &(FnlRun){ before, MS_RANGE (0, 100) }, .n_runs = 1 });
  FnlFlameGraph graph = { hitch, fnl_theme_get (FALSE), .waits = waits };
  guint hot = fnl_stack_tree_find_hot_node (hitch, waits);

  g_assert_cmpstr (fnl_stack_tree_get_name (plain, fnl_stack_tree_find_hot_node (plain, waits)), ==,
                   "Draw");

  g_assert_cmpstr (fnl_stack_tree_get_name (hitch, hot), ==, "Physics");
  g_assert_cmpfloat_with_epsilon (hitch->baseline[hot], MS (5), 1);
  g_assert_cmphex (fnl_flame_graph_get_color (&graph, hot), !=, graph.theme->idle);
  g_assert_cmphex (fnl_flame_graph_get_color (&graph, hot + 1), ==, graph.theme->idle);

  hot = fnl_stack_tree_find_hot_node (change, waits);
  g_assert_cmpstr (fnl_stack_tree_get_name (change, hot), ==, "Physics");
  g_assert_cmpfloat_with_epsilon (change->baseline[hot], MS (4), 1);
}

void
add_stack_tests (void)
{
  g_test_add_func ("/stacks/random-traces", test_random_traces);
  g_test_add_func ("/stacks/pruning", test_pruning);
  g_test_add_func ("/stacks/layout-follows-pixels", test_layout_follows_pixels);
  g_test_add_func ("/stacks/baselines", test_baselines);
}
