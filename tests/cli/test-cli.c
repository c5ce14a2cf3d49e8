/* Runs the real program through a shell, in a folder with a few small traces. */

#include "config.h"

#include "build/fnl-builder.h"
#include "export/fnl-export.h"
#include "test-cli.h"

#define MS FNL_MILLISECOND
#define ORIGIN (1000 * FNL_SECOND)

static void
add_span (FnlBuilder *builder, FnlTrackId track, const char *name, FnlTime start, FnlTime end)
{
  FnlTimerId timer = fnl_builder_intern_timer (
      builder, track < 2 ? FNL_TRACK_THREAD : FNL_TRACK_GPU_QUEUE, name, -1);

  fnl_track_writer_add_span (fnl_builder_get_track (builder, track), start, end, timer,
                             FNL_NO_ARGS);
}

static void
add_frame (FnlBuilder *builder, guint64 number, FnlRange frame, FnlTime physics)
{
  FnlTime start = frame.start;

  fnl_builder_add_frame (builder, FNL_FRAME_GAME, frame, (gint64) number);
  add_span (builder, 0, "Tick", start, frame.end);
  add_span (builder, 0, "Physics", start + MS, start + MS + physics);
  add_span (builder, 1, HOSTILE, start + MS, start + 2 * MS);
  add_span (builder, 2, "Draw", start + 3 * MS, start + 5 * MS);
  fnl_track_writer_add_work (
      fnl_builder_get_track (builder, 2),
      &(FnlGpuWork){ start + 3 * MS, start + 5 * MS, { start, 0 }, (gint64) number });
  fnl_builder_add_fence_marker (
      builder, &(FnlFenceMarker){ start, { start, 0 }, number, 0, 2, FNL_FENCE_WAIT, TRUE });
  fnl_builder_add_fence_marker (
      builder,
      &(FnlFenceMarker){ start + 2 * MS, { start + 2 * MS, 1 }, number, 0, 1, FNL_FENCE_SIGNAL });
  fnl_builder_set_task_moment (builder, number, FNL_TASK_STARTED, (FnlMoment){ start + MS, 1 });
  fnl_builder_set_task_moment (builder, number, FNL_TASK_FINISHED,
                               (FnlMoment){ start + 2 * MS, 1 });

  if (number > 1)
    fnl_builder_link_tasks (builder, FNL_LINK_PREREQUISITE, number - 1, number, start);
}

/* 60 frames, numbered from 1, of 6 ms and @physics. The last has 40 ms more of that. */
static void
write_game (const char *name, FnlTime physics)
{
  g_autofree char *path = fnl_test_dup_scratch_path (name);
  g_autoptr (FnlBuilder) builder = fnl_builder_new ();
  g_autoptr (FnlSession) session = NULL;

  fnl_builder_add_track (builder, FNL_TRACK_THREAD, "Game");
  fnl_builder_add_track (builder, FNL_TRACK_THREAD, "Worker");
  fnl_builder_add_track (builder, FNL_TRACK_GPU_QUEUE, "Graphics");
  fnl_builder_add_fence (builder, "Upload");

  for (FnlTime number = 1, time = ORIGIN; number <= 60; number++, time += 6 * MS + physics)
    {
      FnlTime own_physics = physics + (number == 60 ? 40 * MS : 0);

      add_frame (builder, number, (FnlRange){ time, time + 6 * MS + own_physics }, own_physics);
    }

  session = fnl_builder_finish (builder);
  g_assert_true (fnl_export (session, FNL_RANGE_ALL, FNL_EXPORT_FNL, path, NULL, NULL));
}

FnlTestRun *
run (const char *script, int status)
{
  g_autofree char *folder = fnl_test_dup_scratch_path (".");
  g_autofree char *game = fnl_test_dup_scratch_path ("game.fnl");
  g_autofree char *whole = g_strconcat ("cd \"$1\"; cli () { \"$0\" \"$@\"; }; ", script, NULL);
  FnlTestRun *result;

  if (!g_file_test (game, G_FILE_TEST_EXISTS))
    write_game ("game.fnl", 4 * MS);

  result = fnl_test_run ((const char *[]){ "sh", "-c", whole, CLI_PATH, folder, NULL });

  if (result->status != status)
    g_error ("%s: status %d, not %d\n%s", script, result->status, status, result->err);

  return result;
}

static void
assert_matches (const char *text, const char *pattern)
{
  if (!g_pattern_match_simple (pattern, text))
    g_error ("expected:\n%s\ngot:\n%s", pattern, text);
}

void
assert_output (const char *script, int status, const char *pattern)
{
  g_autoptr (FnlTestRun) result = run (script, status);

  assert_matches (result->out, pattern);
}

void
assert_failure (const char *script, int status, const char *pattern)
{
  g_autoptr (FnlTestRun) result = run (script, status);

  g_assert_cmpstr (result->out, ==, "");
  assert_matches (result->err, pattern);
}

void
assert_json (const char *script, int status, const char *paths, const char *expected)
{
  g_autofree char *command = g_strconcat (script, " --format json", NULL);
  g_autoptr (FnlTestRun) result = run (command, status);
  g_autoptr (JsonNode) root = json_from_string (result->out, NULL);
  g_autoptr (GString) found = g_string_new (NULL);
  g_auto (GStrv) list = g_strsplit (paths, " ", -1);

  g_assert_nonnull (root);

  for (char **path = list; *path != NULL; path++)
    {
      g_autofree char *query = g_strconcat ("$.", *path, NULL);
      g_autoptr (JsonNode) matches = json_path_query (query, root, NULL);
      g_autofree char *text = json_to_string (matches, FALSE);

      g_string_append (found, text);
    }

  g_assert_cmpstr (found->str, ==, expected);
}

static void
test_info (void)
{
  assert_json (
      "cli info - <game.fnl", 0, "format duration_ns problems counts",
      "[\"fnl\"][640000000][[]][{\"cpu_spans\":180,\"gpu_spans\":60,\"async_spans\":0,\"open_spans\":0,\"cpu_tracks\":2,\"gpu_queues\":1,\"fence_signals\":60,\"fence_waits\":60,\"tasks\":60,\"flows\":0,\"counter_samples\":0,\"game_frames\":60,\"render_frames\":0,\"instants\":0,\"log_lines\":0,\"context_switches\":0,\"stack_samples\":0}]");
  assert_output ("cli info game.fnl", 0, "Format  *fnl\nDuration  *640.0 ms\n*");
  assert_output ("cli info game.fnl --format csv", 0,
                 "format,duration_ns,counts.cpu_spans,*\nfnl,640000000,180,*");
}

static void
test_stats (void)
{
  assert_json (
      "cli stats game.fnl", 0, "timers[0]",
      "[{\"name\":\"Tick\",\"kind\":\"cpu\",\"count\":60,\"inclusive\":{\"total_ns\":640000000,\"min_ns\":10000000,\"max_ns\":50000000,\"mean_ns\":10666666.666666666,\"median_ns\":10000000,\"p95_ns\":10000000,\"p99_ns\":50000000},\"exclusive\":{\"total_ns\":360000000,\"min_ns\":6000000,\"max_ns\":6000000,\"mean_ns\":6000000,\"median_ns\":6000000,\"p95_ns\":6000000,\"p99_ns\":6000000}}]");
  assert_json ("cli stats game.fnl --from 2ms --to 0.012s --tracks game", 0,
               "timers[*].inclusive.total_ns", "[10000000,4000000]");
  assert_json ("cli stats game.fnl --per gpu-frame --to 25ms", 0,
               "frames timers[*].name timers[*].count", "[2][\"Draw\"][2]");
  assert_json ("cli stats game.fnl --filter=-=,-draw --sort exclusive.total_ns --limit 1", 0,
               "timers[*].name", "[\"Physics\"]");
  assert_output (
      "cli stats game.fnl --sort -name --limit 1", 0,
      "Timers\nTimer  Kind  Count  Incl. Total *\nTick   cpu      60     640.0 ms *\n… and 3 more rows\n");
}

static void
test_frames (void)
{
  assert_json ("cli frames game.fnl --budget 30fps", 0,
               "count median_ns p95_ns p99_ns max_ns over_budget",
               "[60][10000000][10000000][50000000][50000000][1]");
  assert_json ("cli frames game.fnl --frame-marker Physics --budget 3ms", 0, "max_ns over_budget",
               "[44000000][60]");
}

static void
test_tasks_and_gpu (void)
{
  assert_json ("cli tasks game.fnl --to 20ms", 0,
               "tasks[*].id tasks[1].times.started_ns tasks[1].threads.started",
               "[1,2][11000000][\"Worker\"]");
  assert_json ("cli tasks game.fnl --task 7", 0,
               "critical_path_ns prerequisites[*].id subsequents[*].id critical_path[59].id",
               "[60000000][6][8][60]");
  assert_failure ("cli tasks game.fnl --task 61", 2, "*no task 61\n");
  assert_output (
      "cli gpu game.fnl --to 20ms --format csv", 0,
      "name,busy_ns,waiting_ns,idle_ns,busy_share\nGraphics,4000000,4000000,12000000,0.2\n");
  assert_json ("cli gpu game.fnl --to 10ms", 0, "gaps[*].cause fence_waits[*].signal.track",
               "[\"fence\",\"launch\",\"no-work\"][\"Worker\"]");
}

static void
test_explain (void)
{
  assert_json (
      "cli explain game.fnl", 0,
      "frame limited_by suspects[*].name suspects[0].excess_ns hitches[*].frame path.running_ns",
      "[60][\"Game\"][\"Physics\"][40000000][60][50000000]");
  assert_json (
      "cli explain game.fnl", 0,
      "median_ns unfinished cause.kind cause.name cause.track cause.excess_ns path.length_ns path.preempted_ns",
      "[10000000][0][\"work\"][\"Physics\"][\"Game\"][40000000][50000000][0]");
  assert_json ("cli explain game.fnl --at 25ms", 0, "frame suspects", "[3][[]]");
  assert_json ("cli explain game.fnl --frame 60 --waits physics", 0, "suspects[0].role limiter",
               "[\"wait\"][\"unknown\"]");
  assert_json ("cli limiter game.fnl", 0, "limiters[*].name limiters[0].share frames[59].cpu_ns",
               "[\"Game\"][1][50000000]");
  assert_failure ("cli explain game.fnl --frame 0", 2, "*no frame “0”\n");
  assert_failure ("cli explain game.fnl --to 5ms", 3, "*no whole frame\n");
}

static void
test_compare (void)
{
  write_game ("slow.fnl", 5 * MS);
  assert_json ("cli compare game.fnl slow.fnl --to 500ms", 1,
               "regressions timers[0].name timers[0].change_ns", "[2][\"Physics\"][1000000]");
  assert_json ("cli compare game.fnl slow.fnl --to 500ms --threshold 30%", 0, "timers[0].verdict",
               "[\"small\"]");
  assert_json ("cli compare slow.fnl game.fnl --to 500ms", 0, "timers[0].verdict", "[\"faster\"]");
  assert_json ("cli compare game.fnl game.fnl --to 200ms --from-b 200ms --to-b 500ms", 0,
               "frames_before frames_after regressions", "[20][30][0]");
  assert_json ("cli compare game.fnl slow.fnl --to 100ms", 3, "result regressions",
               "[\"undecided\"][0]");
  assert_json ("cli compare --before game.fnl --after slow.fnl --before game.fnl --to 500ms", 1,
               "result runs_before runs_after frames_before timers[0].name",
               "[\"fail\"][2][1][100][\"Physics\"]");
  assert_failure ("cli compare game.fnl", 2, "*Name two traces*");
  assert_failure ("cli compare --before game.fnl", 2, "*Name two traces*");
  assert_failure ("cli compare --before game.fnl game.fnl --after slow.fnl", 2,
                  "*Name two traces*");
}

/* @script with the path of the sample @name in $sample, or NULL after a skip. */
static char *
dup_sample_script (const char *name, const char *script)
{
  g_autofree char *path = fnl_test_dup_sample_path (name);
  g_autofree char *quoted = path != NULL ? g_shell_quote (path) : NULL;

  return path != NULL ? g_strconcat ("sample=", quoted, "; ", script, NULL) : NULL;
}

/* Columns 10 to 12 are the time, and the time between presents and between display changes. */
static void
test_compare_slower_log (void)
{
  g_autofree char *script = dup_sample_script (
      "captures/presentmon/v1-game.csv",
      "LC_ALL=C awk -F, -v OFS=, -v CONVFMT=%.6f 'NR > 1 { $10 *= 1.2; $11 *= 1.2; $12 *= 1.2 } 1' "
      "\"$sample\" >slow.csv; cli compare \"$sample\" slow.csv");

  if (script != NULL)
    assert_output (script, 1, "Verdict *: slower. * “MsBetweenPresents” rose the most, *");
}

/* One timer is 90% of the change, and ten others grew by a few microseconds, but more steadily. */
static void
test_compare_unreal_ranges (void)
{
  g_autofree char *script = dup_sample_script (
      "unreal/ue58-game.utrace",
      "cli compare \"$sample\" \"$sample\" --from 11.56s --to 11.9s --from-b 12.2s --to-b 12.7s");

  if (script != NULL)
    assert_output (script, 1, "Verdict *: slower. * “LineBatchComponent” the most, by 3.67 ms *");
}

static void
test_check (void)
{
  write_game ("slow.fnl", 5 * MS);
  assert_output (
      "printf '[frames]\\nmedian = 11ms, +5%%\\n' >b.ini; cli check game.fnl --budgets b.ini --baseline slow.fnl",
      0, "Result  *pass\n*");
  assert_json (
      "cli check slow.fnl --budgets b.ini --baseline game.fnl --save-worst w.fnl --worst 2", 1,
      "result broken limits[*].result limits[1].limit",
      "[\"fail\"][1][\"pass\",\"fail\"][10500000]");
  assert_json ("test -s w-2.fnl && cli frames w.fnl", 0, "count max_ns", "[6][51000000]");
  assert_output (
      "cli check slow.fnl --budgets b.ini --baseline game.fnl --format junit", 1,
      "<?xml *tests=\"2\" failures=\"1\"*<failure message=\"11.00 ms &gt; 10.50 ms\"/>*</testsuites>\n");
  assert_failure ("cli check game.fnl --budgets b.ini", 2,
                  "*b.ini:2: A relative limit needs a baseline\n");
  assert_failure ("cli check game.fnl --budgets none.ini", 3, "*none.ini*");

  assert_failure (
      "printf '[frames]\\nmax = 1s\\n' >b.ini; head -c -3 game.fnl >cut.fnl; cli check cut.fnl --budgets b.ini",
      3, "*cut.fnl: warning: *--allow-lossy*");
  assert_failure ("cli check game.fnl --budgets b.ini --baseline cut.fnl", 3, "*--allow-lossy*");
  assert_output ("cli check cut.fnl --budgets b.ini --allow-lossy --format markdown", 0,
                 "- **Result:** pass\n*|---|---|*");
  assert_json ("cli info cut.fnl", 0, "problems[0].severity problems[0].count", "[\"loss\"][1]");
}

static void
test_check_budgets_as_saved (void)
{
  g_autofree char *script = dup_sample_script (
      "verdicts/demo-three-queues.fnl",
      "check () { cli check \"$sample\" --budgets \"$1\"; }; folder=$(dirname \"$sample\"); "
      "tr '\\r' '\\n' <\"$folder/budgets-cr.ini\" >clean.ini; check clean.ini >clean; "
      "check \"$folder/budgets-cr.ini\" | diff clean - && "
      "check \"$folder/budgets-inline-comment.ini\" | diff clean - && cat clean");

  if (script != NULL)
    assert_output (script, 0, "*Broken limits  2\n*");
}

static void
test_names_stay_text (void)
{
  static const char *const formats[] = { "table", "json", "markdown", "junit" };
  const GMarkupParser nothing = { 0 };

  assert_json ("cli stats game.fnl --tracks worker", 0, "timers[0].name",
               "[\"=<a&\\\"b\\\">|%s\\n\\u001b[2J\xc2\x9b\"]");
  assert_output ("cli stats game.fnl --tracks worker --format csv", 0,
                 "*\n\"'=<a&\"\"b\"\">|%s\n*");
  assert_output ("cli stats game.fnl --tracks worker --format markdown", 0,
                 "*| =\\<a\\&\"b\"\\>\\|%s*");

  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++)
    {
      g_autofree char *script = g_strconcat (
          "printf '[timer =*]\\nmax = 1ns\\n' >b.ini; cli check game.fnl --budgets b.ini --format ",
          formats[i], NULL);
      g_autoptr (FnlTestRun) result = run (script, 1);
      g_autoptr (GMarkupParseContext) xml = g_markup_parse_context_new (&nothing, 0, NULL, NULL);

      g_assert_nonnull (strstr (result->out, "[2J"));
      g_assert_null (strchr (result->out, '\033'));
      g_assert_null (strstr (result->out, "\xc2\x9b"));

      if (g_str_equal (formats[i], "junit"))
        g_assert_true (g_markup_parse_context_parse (xml, result->out, -1, NULL)
                       && g_markup_parse_context_end_parse (xml, NULL));
    }
}

static void
test_usage (void)
{
  static const char *const cases[][2] = {
    { "cli", "Usage: *" },
    { "cli statz", "*no command “statz”*" },
    { "cli stats", "*Usage: fenceline-cli stats*" },
    { "cli stats game.fnl game.fnl", "*Usage: *" },
    { "cli stats game.fnl --bogus", "*--bogus\n" },
    { "cli stats game.fnl --from 5", "*--from: *" },
    { "cli stats game.fnl --from 2s --to 1s", "*--to must be later*" },
    { "cli stats game.fnl --per week", "*--per: “week” is not one of instance, *" },
    { "cli stats game.fnl --format junit", "*--format: *" },
    { "cli stats game.fnl --tracks nobody", "*no track matches*" },
    { "cli stats game.fnl --sort size", "*--sort: “size” is not one of name, *" },
    { "cli stats game.fnl --section gaps", "*--section: *" },
    { "cli stats game.fnl --limit -1", "*--limit: *" },
    { "cli csv game.fnl --limit 1", "*--limit need --summary\n" },
    { "cli frames game.fnl --budget 0fps", "*--budget: *" },
    { "cli compare game.fnl game.fnl --threshold 5", "*--threshold: *" },
    { "cli check game.fnl", "*--budgets\n" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    assert_failure (cases[i][0], 2, cases[i][1]);

  assert_output ("cli --help", 0, "Usage: *  stats  *");
  assert_output ("cli stats --help", 0,
                 "Usage: fenceline-cli stats [OPTION…] FILE\n*--per=*--tracks=*");
  assert_output ("cli --version", 0, "fenceline-cli " PACKAGE_VERSION "\n");
}

static void
test_failed_input_and_output (void)
{
  assert_failure ("cli info none.fnl", 3, "*none.fnl*");
  assert_failure ("echo 'Dear diary' >diary; cli info diary", 3, "*diary: This is not a trace*");
  assert_failure ("cli stats game.fnl >/dev/full", 3, "*No space left*");
  assert_failure ("cli stats --help >/dev/full", 3, "*No space left*");

  /* The pipe's only reader is gone before the program starts. */
  assert_failure ("mkfifo pipe; exec 3<>pipe 4>pipe 3<&-; cli tasks game.fnl >&4", 3,
                  "*Broken pipe*");
}

int
main (int argc, char **argv)
{
  fnl_test_init (&argc, &argv);

  g_test_add_func ("/cli/info", test_info);
  g_test_add_func ("/cli/stats", test_stats);
  g_test_add_func ("/cli/frames", test_frames);
  g_test_add_func ("/cli/tasks-and-gpu", test_tasks_and_gpu);
  g_test_add_func ("/cli/explain", test_explain);
  g_test_add_func ("/cli/compare", test_compare);
  g_test_add_func ("/cli/compare-slower-log", test_compare_slower_log);
  g_test_add_func ("/cli/compare-unreal-ranges", test_compare_unreal_ranges);
  g_test_add_func ("/cli/check", test_check);
  g_test_add_func ("/cli/check-budgets-as-saved", test_check_budgets_as_saved);
  g_test_add_func ("/cli/names-stay-text", test_names_stay_text);
  g_test_add_func ("/cli/usage", test_usage);
  g_test_add_func ("/cli/failed-input-and-output", test_failed_input_and_output);
  add_bad_input_tests ();
  add_language_tests ();
  add_limit_tests ();
  add_output_tests ();
  add_perfetto_limit_tests ();
  add_unreal_limit_tests ();
  add_digging_tests ();
  add_gpu_command_tests ();

  return g_test_run ();
}
