#include "config.h"

#include <math.h>

#include "budgets/fnl-budget-check.h"
#include "fnl-error.h"
#include "scene.h"

/* A first frame of 100 ms, and ten of 10 ms times @scale, of which the last takes five times that.
 */
static FnlSession *
run_new (double scale)
{
  FnlBuilder *scene = fnl_builder_new ();
  FnlTrackId thread = scene_thread (scene, "Main"), queue = scene_queue (scene, "Graphics");
  FnlCounterId heap = fnl_builder_add_counter (scene, "Heap", NULL, FNL_UNIT_BYTES);
  g_autoptr (FnlGpuMemorySnapshot) memory =
      fnl_gpu_memory_snapshot_new (0, FNL_GPU_MEMORY_FLAGS_VULKAN);
  double time = 0;

  fnl_builder_define_stat (scene, &(FnlStatDefinition){ 1, "Draws" });

  for (int i = 0; i <= 10; i++)
    {
      double length = i == 0 ? 100 : scale * (i == 10 ? 50 : 10);

      scene_frame (scene, time, time + length);
      scene_span (scene, thread, "Tick [game]", time, time + length);
      scene_span (scene, thread, "Physics", time, time + length / 2);
      scene_batch (scene, queue, "Bloom", MS_RANGE (time + 1, time + 3), thread, time);
      fnl_builder_add_counter_value (scene, heap, MS (time), 1024 * (i == 0 ? 100 : i));
      fnl_builder_add_stat_marker (scene,
                                   &(FnlStatMarker){ MS (time + 1), 1, .int_value = i,
                                                     .track = thread, .operation = FNL_STAT_SET });
      time += length;
    }

  g_array_append_vals (memory->pools,
                       (FnlGpuMemoryPool[]){ { "Textures", .allocated = 3 << 20, .used = 1 << 20 },
                                             { "Meshes", .allocated = 1 << 20 } },
                       2);
  fnl_builder_add_gpu_memory (scene, memory);

  return scene_finish (scene);
}

static FnlTable *
check (const char *text, gboolean has_baseline, GError **error)
{
  g_autoptr (FnlBudgets) budgets = fnl_budgets_parse ("b.ini", text, strlen (text), error);
  g_autoptr (FnlSession) session = run_new (1.1);
  g_autoptr (FnlSession) baseline = has_baseline ? run_new (1) : NULL;
  guint n_broken;

  return budgets != NULL ? fnl_check_table_new (budgets, session, baseline, &n_broken, error)
                         : NULL;
}

static void
test_limits (void)
{
  static const char *const cases[][2] = {
    { "[frames]\nmax = 55ms", "fail - max 1e+08 5.5e+07" },
    { "\xef\xbb\xbf# Note\r\n[settings]\r\nversion=1\r\nwarmup_frames = 1\r\n[frames]\r\nmax = 55ms\r\n",
      "pass - max 5.5e+07 5.5e+07" },
    { "[frames]\nmax = 1s, +4ms\n[settings]\nwarmup = 50ms",
      "pass - max 5.5e+07 1e+09; fail - max 5.5e+07 5.4e+07" },
    { "[frames]\nmedian = +10%\np95 = +0%",
      "pass - median 1.1e+07 1.1e+07; pass - p95 1e+08 1e+08" },
    { "# Note\r[settings]\rwarmup_frames = 1\r\r[frames]\rmax = 55ms\r",
      "pass - max 5.5e+07 5.5e+07" },
    { "\ufeff[frames]\r\n# Was:\rmedian = 1ms\r\nmax = 1s\r\n", "pass - max 1e+08 1e+09" },
    { "[settings]\nallow_lossy = True\n[frames]\nmax\u00a0=\u00a01\u00a0s\u00a0",
      "pass - max 1e+08 1e+09" },
    { "[settings] # see [1]\nwarmup_frames = 1  # checked\n[frames];all\nmax = 55ms ; 2 = a, b",
      "pass - max 5.5e+07 5.5e+07" },
    { "[timer Tick [game]]\t# the loop\nmedian = 10ms#, +5%",
      "fail Tick [game] median 1.1e+07 1e+07" },
    { "[hitches]\ncount = 1", "fail - count 2 1" },
    { "[settings]\nhitch_threshold = 60ms\n[hitches]\nper_minute = 300",
      "pass - per_minute 236.22 300" },
    { "[timer Tick [game]]\nmedian = 10ms\nexclusive_median = 6ms",
      "fail Tick [game] median 1.1e+07 1e+07; pass Tick [game] exclusive_median 5.5e+06 6e+06" },
    { "[timer *i*]\ncalls = 1", "pass Tick [game] calls 1 1; pass Physics calls 1 1" },
    { "[pass Bloom]\np99 = 1.5ms", "fail Bloom p99 2e+06 1.5e+06" },
    { "[settings]\nwarmup_frames=1\n[counter Heap]\nmax = 10KiB\ngrowth = 9kB",
      "pass Heap max 10240 10240; fail Heap growth 9216 9000" },
    { "[stat Draws]\nmean = 4.5", "fail Draws mean 5 4.5" },
    { "[memory]\nallocated = 4MB\n[memory Tex*]\nused = 1 MiB",
      "fail - allocated 4.1943e+06 4e+06; pass Tex* used 1.04858e+06 1.04858e+06" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GError) error = NULL;
      g_autoptr (FnlTable) results = check (cases[i][0], TRUE, &error);

      g_assert_no_error (error);
      assert_table (results, "result name key value limit", cases[i][1]);
    }
}

/* What the Vulkan layer reports of two blocks of 4 MiB, each with 1 MiB that is seen to be used.
 * The first has no fragmentation, as if it had a backing buffer. @problem may be NULL. */
static FnlSession *
layer_run_new (const char *problem)
{
  FnlBuilder *scene = fnl_builder_new ();
  FnlCounterId bound = fnl_builder_add_counter (scene, "Device heap 0 bound", NULL, FNL_UNIT_BYTES);
  g_autoptr (FnlGpuMemorySnapshot) memory =
      fnl_gpu_memory_snapshot_new (0, FNL_GPU_MEMORY_FLAGS_VULKAN);

  scene_frame (scene, 0, 10);
  fnl_builder_add_counter_value (scene, bound, 0, 2 << 20);
  g_array_append_vals (
      memory->heaps, &(FnlGpuMemoryHeap){ "Device heap 0", .allocated = 8 << 20, .used = 2 << 20 },
      1);
  g_array_append_vals (memory->pools,
                       (FnlGpuMemoryPool[]){ { "Block 1", .allocated = 4 << 20, .used = 1 << 20,
                                               .fragmentation = (double) NAN },
                                             { "Block 2", .allocated = 4 << 20, .used = 1 << 20 } },
                       2);
  fnl_builder_add_gpu_memory (scene, memory);
  if (problem != NULL)
    fnl_builder_add_problem (scene, problem, FNL_PROBLEM_NOTE, 1, FNL_MOMENT_NONE, "Unseen use");

  return scene_finish (scene);
}

static void
test_lower_bounds (void)
{
#define BACKING "backing-buffers"
#define UNLISTED "unlisted-memory"
#define UNDECIDED "b.ini:2: The trace cannot show*only a lower bound*"
  static const struct
  {
    const char *text, *problem, *baseline_problem, *expected;
  } cases[] = {
    { "[memory]\nused = 2MiB", NULL, NULL, "pass" },
    { "[memory]\nused = 2MiB", BACKING, NULL, UNDECIDED },
    { "[memory]\nused = 1MiB", BACKING, NULL, "fail" },
    { "[memory]\nused = 5MiB", BACKING, NULL, "pass" },
    { "[memory]\nused = 5MiB", UNLISTED, NULL, UNDECIDED },
    { "[memory]\nused = 8MiB", UNLISTED, NULL, "pass" },
    { "[memory]\nallocated = 8MiB", BACKING, NULL, "pass" },
    { "[memory Block 1]\nused = 1MiB", BACKING, NULL, UNDECIDED },
    { "[memory Block 2]\nused = 1MiB", BACKING, NULL, "pass" },
    { "[memory]\nused = +10%", BACKING, BACKING, UNDECIDED },
    { "[memory]\nused = +3MiB", BACKING, BACKING, "pass" },
    { "[memory]\nused = +0%", NULL, BACKING, "pass" },
    { "[counter * bound]\nmax = 1GiB", NULL, NULL, "pass" },
    { "[counter * bound]\nmax = 1GiB", BACKING, NULL, UNDECIDED },
    { "[counter * bound]\nmax = 1MiB", BACKING, NULL, "fail" },
    { "[counter * bound]\ngrowth = 1MiB", UNLISTED, NULL, UNDECIDED },
    { "[counter * bound]\ngrowth = +1MiB", NULL, BACKING, "b.ini:2: The baseline cannot show*" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GError) error = NULL;
      g_autoptr (FnlBudgets) budgets =
          fnl_budgets_parse ("b.ini", cases[i].text, strlen (cases[i].text), NULL);
      g_autoptr (FnlSession) session = layer_run_new (cases[i].problem);
      g_autoptr (FnlSession) baseline = layer_run_new (cases[i].baseline_problem);
      guint n_broken;
      g_autoptr (FnlTable) results =
          fnl_check_table_new (budgets, session, baseline, &n_broken, &error);
      const char *outcome = results == NULL ? error->message : n_broken > 0 ? "fail" : "pass";

      if (!g_pattern_match_simple (cases[i].expected, outcome))
        g_error ("%s: expected %s, got %s", cases[i].text, cases[i].expected, outcome);
    }
}

static void
test_marks_in_names (void)
{
  static const char *const cases[][2] = {
    { "[timer Worker #1]", "Worker #1" },
    { "[timer a ; b]", "a ; b" },
    { "[timer Pool[0] #2 [io]]", "Pool[0] #2 [io]" },
    { "[timer Worker #1] # the first", "Worker #1" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *text = g_strconcat (cases[i][0], "\nmax = 1ms", NULL);
      g_autoptr (FnlBudgets) budgets = fnl_budgets_parse ("b.ini", text, strlen (text), NULL);

      g_assert_cmpstr (g_array_index (budgets->budgets, FnlBudget, 0).pattern, ==, cases[i][1]);
    }
}

/* A counter for each letter of @names, with the values @first, @first + 1 and so on. */
static FnlSession *
counters_new (const char *names, double first)
{
  FnlBuilder *scene = fnl_builder_new ();

  for (guint i = 0; names[i] != '\0'; i++)
    fnl_builder_add_counter_value (
        scene, fnl_builder_add_counter (scene, (char[]){ names[i], '\0' }, NULL, FNL_UNIT_NONE), 0,
        first + i);

  return scene_finish (scene);
}

static void
test_namesakes (void)
{
  static const char text[] = "[counter *]\nmax = +0%";
  g_autoptr (FnlBudgets) budgets = fnl_budgets_parse ("b.ini", text, strlen (text), NULL);
  g_autoptr (FnlSession) session = counters_new ("abaca", 1);
  g_autoptr (FnlSession) baseline = counters_new ("baad", 10);
  guint n_broken;
  g_autoptr (FnlTable) results = fnl_check_table_new (budgets, session, baseline, &n_broken, NULL);

  assert_table (results, "name value baseline", "a 1 11; b 2 10; a 3 12; c 4 0; a 5 0");
}

static void
test_faults (void)
{
  static const char *const cases[][2] = {
    { "", "b.ini:*: The file sets no limit" },
    { "[settings]\nwarmup = 1s", "*: The file sets no limit" },
    { "p95 = 1ms", "b.ini:1: Expected a [section]*" },
    { "[frame]\np95 = 1ms", "b.ini:1: Unknown section “frame”" },
    { "[frames]\n\np90 = 1ms", "b.ini:3: Unknown key “p90”*" },
    { "[frames]\np95 = 1ms\n[frames]\np95 = 1s", "b.ini:4: “p95” is given twice" },
    { "[timer Physics]\n[frames]\np95 = 1ms", "b.ini:1: This section sets no limit" },
    { "[timer]\np95 = 1ms", "b.ini:1: [timer] needs a name" },
    { "[frames]\r\n\rp90 = 1ms", "b.ini:3: Unknown key “p90”*" },
    { "[frames]\np95 = # none", "b.ini:2: “p95” has no value" },
    { "[frames]\np95 = 1ms; +5%", "b.ini:2: “+5%” looks like a limit*" },
    { "[frames] fast\np95 = 1ms", "b.ini:1: Expected a [section]*" },
    { "[frames fast]\np95 = 1ms", "b.ini:1: [frames] takes no name" },
    { "[frames]\np95 =", "b.ini:2: “p95” has no value" },
    { "[frames]\np95 = 16", "b.ini:2: The limit has the wrong unit*" },
    { "[frames]\np95 = 5%", "b.ini:2: The limit has the wrong unit*" },
    { "[frames]\np95 = 16,7ms", "b.ini:2: A key takes at most*" },
    { "[hitches]\ncount = nan", "b.ini:2: “nan” is not a limit*" },
    { "[hitches]\ncount = 1e999", "b.ini:2: “1e999” is not a limit*" },
    { "[frames]\np95 = +5%", "b.ini:2: A relative limit needs a baseline" },
    { "[timer physics]\nmax = 1s", "b.ini:2: [timer physics] matches nothing*" },
    { "[pass Physics]\nmax = 1s", "b.ini:2: [pass Physics] matches nothing*" },
    { "[memory Audio]\nused = 1GB", "b.ini:2: [memory Audio] matches nothing*" },
    { "[settings]\nwarmup = 1h\n[counter Heap]\nmax = 1GB",
      "b.ini:4: [counter Heap] matches nothing*" },
    { "[settings]\nwarmup_frames = 11\n[hitches]\ncount = 0",
      "b.ini:4: [hitches] matches nothing*" },
    { "[settings]\nversion = 2", "b.ini:2: Version 2 needs*" },
    { "[settings]\nallow_lossy = yes", "b.ini:2: “yes” is not a value*" },
    { "[frames]\n\xff", "b.ini:2: This is not UTF-8 text" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GError) error = NULL;

      g_assert_null (check (cases[i][0], FALSE, &error));
      g_assert_error (error, FNL_ERROR, FNL_ERROR_INVALID_VALUE);

      if (!g_pattern_match_simple (cases[i][1], error->message))
        g_error ("expected %s, got %s", cases[i][1], error->message);
    }

  g_assert_null (fnl_budgets_parse ("b.ini", "[frames]\nmax=1s\n\0p95=1ms", 24, NULL));
}

void
add_check_tests (void)
{
  g_test_add_func ("/check/limits", test_limits);
  g_test_add_func ("/check/lower-bounds", test_lower_bounds);
  g_test_add_func ("/check/marks-in-names", test_marks_in_names);
  g_test_add_func ("/check/namesakes", test_namesakes);
  g_test_add_func ("/check/faults", test_faults);
}
