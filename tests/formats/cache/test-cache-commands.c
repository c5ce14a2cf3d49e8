/* The cache as fenceline-cli uses it. */

#include "config.h"

#include "test-cache.h"

#include "totals/fnl-summaries-private.h"

#define N_SPANS 100000

#define run_cli(...) run_to_success ((const char *[]){ CLI_PATH, __VA_ARGS__, NULL })

static FnlTestRun *
run_to_success (const char *const *argv)
{
  FnlTestRun *run = fnl_test_run (argv);

  g_test_message ("%s", run->err);
  g_assert_cmpint (run->status, ==, 0);

  return run;
}

static void
test_stats (void)
{
  g_autofree char *path = fnl_test_dup_recording_path ("game.fnl", N_SPANS);
  g_autoptr (FnlTestRun) plain = run_cli ("stats", path, "--no-cache");

  g_assert_cmpuint (fnl_test_count_cache_files (), ==, 0);

  /* The first writes the index, the second reads it, and the third finds it damaged. */
  for (guint i = 0; i < 3; i++)
    {
      g_autoptr (FnlTestRun) cached = NULL;

      if (i == 2)
        fnl_test_damage_index (0.001);
      cached = run_cli ("stats", path);
      g_assert_cmpstr (cached->out, ==, plain->out);
      assert_loads_from (FROM_INDEX, path);
    }
}

static void
test_totals (void)
{
  g_autofree char *path = fnl_test_dup_recording_path ("game.fnl", 8 * N_SPANS);
  g_autoptr (FnlTestRun) plain = run_cli ("stats", path, "--totals", "--format=csv", "--no-cache");
  g_autoptr (FnlSession) session = NULL;

  g_assert_nonnull (strstr (plain->out, "inclusive.mean_ns,exclusive.total_ns"));
  g_assert_null (strstr (plain->out, "median"));

  for (guint i = 0; i < 2; i++)
    {
      g_autoptr (FnlTestRun) cached = run_cli ("stats", path, "--totals", "--format=csv");

      g_assert_cmpstr (cached->out, ==, plain->out);
    }

  session = load_from (FROM_INDEX, path, NULL);
  g_assert_cmpuint (session->summaries->stretches->len, >, 0);
}

/* Close enough to need the first chunk of each row, with which an index starts. */
static GBytes *
render (const char *path, const char *message)
{
  g_autofree char *picture = fnl_test_dup_scratch_path ("picture.png");
  g_autoptr (GFile) file = g_file_new_for_path (picture);
  g_autoptr (FnlTestRun) run = run_cli ("render", path, "--to", "50ms", "-o", picture);

  g_assert_cmpstr (run->err, ==, message);

  return g_file_load_bytes (file, NULL, NULL, NULL);
}

static void
add_to_sum (const FnlSpan *spans, guint n_spans, gpointer data)
{
  for (guint i = 0; i < n_spans; i++)
    *(guint64 *) data += spans[i].start + spans[i].end + spans[i].timer;
}

/* A checksum of what would be drawn of @row at @resolution. */
static guint64
sum_visit (const FnlRow *row, FnlTime resolution)
{
  guint64 sum = 0;

  fnl_row_visit (row, FNL_RANGE_ALL, resolution, add_to_sum, &sum);

  return sum;
}

/* `info` skips the detail levels until the trace turns out big, which is after its first block. */
static void
test_levels_of_a_command_that_draws_nothing (void)
{
  g_autofree char *path = fnl_test_dup_recording_path ("game.fnl", 13 * N_SPANS);
  g_autoptr (FnlSession) plain = fnl_load (path, NULL, NULL, NULL, NULL);
  g_autoptr (FnlSession) bare =
      fnl_load (path, &(FnlReadOptions){ .skips_levels = TRUE }, NULL, NULL, NULL);
  g_autoptr (FnlTestRun) info = run_to_success (
      (const char *[]){ "env", "FENCELINE_CACHE_MIN_TRACE_MB=9", CLI_PATH, "info", path, NULL });
  g_autoptr (FnlSession) cached = load_from (FROM_INDEX, path, NULL);

  for (guint depth = 0; depth < plain->tracks[0]->lanes[0].n_rows; depth++)
    {
      const FnlRow *row = fnl_track_get_row (plain->tracks[0], 0, depth);

      g_assert_cmpuint (sum_visit (fnl_track_get_row (cached->tracks[0], 0, depth), FNL_SECOND), ==,
                        sum_visit (row, FNL_SECOND));
      g_assert_cmpuint (sum_visit (fnl_track_get_row (bare->tracks[0], 0, depth), 1), ==,
                        sum_visit (row, 1));
      g_assert_cmpuint (fnl_track_get_row (bare->tracks[0], 0, depth)->n_tiers, ==, 1);
    }
}

static void
test_render_after_damage (void)
{
  g_autofree char *path = fnl_test_dup_recording_path ("game.fnl", N_SPANS);
  g_autoptr (GBytes) expected = render (path, "");
  g_autoptr (GBytes) picture = NULL;

  for (guint i = 0; i < 20; i++)
    fnl_test_damage_index (0.005 * i);
  picture = render (path, "fenceline-cli: The cached index was damaged; reading the trace again\n");
  g_assert_true (g_bytes_equal (picture, expected));
}

static void
test_pipe (void)
{
  g_autofree char *path = fnl_test_dup_recording_path ("game.fnl", N_SPANS);
  g_autoptr (FnlTestRun) run = run_to_success (
      (const char *[]){ "sh", "-c", "cat \"$1\" | \"$0\" info /dev/stdin && \"$0\" info - < \"$1\"",
                        CLI_PATH, path, NULL });

  g_assert_cmpuint (fnl_test_count_cache_files (), ==, 0);
}

static void
test_usage_and_clear (void)
{
  g_autofree char *path = fnl_test_dup_recording_path ("game.fnl", N_SPANS);
  g_autoptr (FnlSession) session = load_from (FROM_TRACE, path, NULL);
  g_autoptr (FnlTestRun) listed = run_cli ("cache", "--format=json");
  g_autoptr (FnlTestRun) cleared = run_cli ("cache", "--clear", "--format=json");
  g_autoptr (JsonObject) before = fnl_test_parse_json (listed->out);
  g_autoptr (JsonObject) after = fnl_test_parse_json (cleared->out);

  g_assert_cmpint (json_object_get_int_member (before, "index_count"), ==, 1);
  g_assert_cmpint (json_object_get_int_member (before, "size_bytes"), >, N_SPANS);
  g_assert_cmpint (json_object_get_int_member (after, "size_bytes"), ==, 0);
  g_assert_cmpuint (fnl_test_count_cache_files (), ==, 0);
}

void
add_command_tests (void)
{
  g_test_add_func ("/cache/commands/stats", test_stats);
  g_test_add_func ("/cache/commands/totals", test_totals);
  g_test_add_func ("/cache/commands/levels", test_levels_of_a_command_that_draws_nothing);
  g_test_add_func ("/cache/commands/render-after-damage", test_render_after_damage);
  g_test_add_func ("/cache/commands/pipe", test_pipe);
  g_test_add_func ("/cache/commands/usage-and-clear", test_usage_and_clear);
}
