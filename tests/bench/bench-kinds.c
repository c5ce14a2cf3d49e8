/* What each kind of data other than plain spans costs: the peak memory for each of a million, and
 * how each command grows from 100,000 to a million. Each figure is of a whole run of fenceline-cli.
 * If FENCELINE_BENCH_BEFORE names an older fenceline-cli, that is run in turn as the baseline. */

#include "config.h"

#include <glib/gstdio.h>

#include "fnl-bench-game.h"
#include "fnl-bench-kinds.h"
#include "fnl-bench.h"

#define COUNT 1000000
#define N_RUNS 3
#define GROWTH_TARGET 12

#define BUDGETS "budgets.ini"
#define EMPTY "empty.fnl"
#define SMALL "small.fnl"
#define LARGE "large.fnl"

typedef struct
{
  const char *name;
  FnlBenchKind kind;
  const char *count_key;   /* in the JSON of `info`; or NULL */
  const char *commands[3]; /* besides the common ones */
} Kind;

/* Each `@` stands for the trace. */
static const Kind kinds[] = {
  { "tasks", FNL_BENCH_TASKS, "tasks", { "tasks @", "tasks @ --task 50000" } },
  { "fences", FNL_BENCH_FENCES, "fence_waits", { "gpu @" } },
  { "flows", FNL_BENCH_FLOWS, "flows", { "locks @" } },
  { "passes", FNL_BENCH_PASSES, "gpu_spans", { "gpu @", "passes @" } },
  { "batches", FNL_BENCH_BATCHES, NULL, { "gpu @" } },
  { "arguments", FNL_BENCH_ARGUMENTS, NULL, { "instances @ --timer Item" } },
  { "samples", FNL_BENCH_SAMPLES, "stack_samples", { "functions @" } },
};

static const char *const common_commands[] = {
  "info @",
  "stats @",
  "tree @",
  "frames @",
  "explain @ --frame 100",
  "limiter @",
  "csv @",
  "compare @ @",
  ("check @ --baseline @ --budgets " BUDGETS),
  "render @ -o out.png",
  "convert @ -o out.fnl",
  NULL,
};

typedef struct
{
  FnlBenchSpread cpu_seconds;
  FnlBenchSpread megabytes;
} Usage;

static GStrv
make_arguments (const char *program, const char *command, const char *path)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) words = g_strsplit (command, " ", -1);

  g_strv_builder_add (builder, program);
  for (char **word = words; *word != NULL; word++)
    g_strv_builder_add (builder, g_str_equal (*word, "@") ? path : *word);

  return g_strv_builder_end (builder);
}

/* Runs @command with each of two programs and traces in turn. */
static void
measure_pair (const char *command,
              const char *const *programs,
              const char *const *paths,
              Usage *usages)
{
  double seconds[2][N_RUNS], megabytes[2][N_RUNS];

  for (guint i = 0; i < 2 * N_RUNS; i++)
    {
      g_auto (GStrv) argv = make_arguments (programs[i % 2], command, paths[i % 2]);
      FnlBenchUsage usage = fnl_bench_run_process ((const char *const *) argv, 1);

      seconds[i % 2][i / 2] = usage.cpu_seconds;
      megabytes[i % 2][i / 2] = usage.peak_megabytes;
    }

  for (guint i = 0; i < 2; i++)
    usages[i] = (Usage){ fnl_bench_find_spread (seconds[i], N_RUNS),
                         fnl_bench_find_spread (megabytes[i], N_RUNS) };
}

static void
check_count (const Kind *kind)
{
  g_auto (GStrv) argv = make_arguments (CLI_PATH, "info @ --format json", LARGE);
  g_autofree char *expected = g_strdup_printf ("\"%s\": %d", kind->count_key, COUNT);
  g_autofree char *json = NULL;

  g_assert_true (g_spawn_sync (NULL, argv, NULL, 0, NULL, NULL, &json, NULL, NULL, NULL));
  g_assert_nonnull (strstr (json, expected));
}

/* The bytes at the peak of a load, for each item, beyond those of a trace with only the frames. */
static double
measure_item_size (const char *program)
{
  Usage usages[2];

  measure_pair ("info @", (const char *[]){ program, program }, (const char *[]){ EMPTY, LARGE },
                usages);

  return (usages[1].megabytes.median - usages[0].megabytes.median) * 1e6 / COUNT;
}

static void
report_size (const Kind *kind, const char *before)
{
  g_autofree char *what = g_strdup_printf ("%s, peak memory for each", kind->name);
  double size = measure_item_size (CLI_PATH);

  /* The baseline may be from before there were samples, and then skips them. */
  if (before != NULL && kind->kind != FNL_BENCH_SAMPLES)
    fnl_bench_report_ratio (what, size, measure_item_size (before), "bytes", 1 / 3.0);
  else
    g_print ("%s: %.3g bytes\n", what, size);
}

static void
report_growth (const Kind *kind, const char *const *commands)
{
  for (; *commands != NULL; commands++)
    {
      g_autofree char *what = g_strdup_printf ("%s, ten times as many, %s", kind->name, *commands);
      Usage usages[2];

      measure_pair (*commands, (const char *[]){ CLI_PATH, CLI_PATH },
                    (const char *[]){ LARGE, SMALL }, usages);
      fnl_bench_report_spreads (what, usages[0].cpu_seconds, usages[1].cpu_seconds, "s of CPU",
                                GROWTH_TARGET);
      fnl_bench_report_spreads (what, usages[0].megabytes, usages[1].megabytes, "MB",
                                GROWTH_TARGET);
    }
}

/* The arguments may name the kinds to measure. With `sizes` as the first, growth is left out. */
int
main (int argc, char **argv)
{
  g_autofree char *folder = g_dir_make_tmp ("fenceline-bench-XXXXXX", NULL);
  const char *older = g_getenv ("FENCELINE_BENCH_BEFORE");
  g_autofree char *before = older != NULL ? g_canonicalize_filename (older, NULL) : NULL;
  const char *files[] = { BUDGETS, EMPTY, SMALL, LARGE, "out.png", "out.fnl" };
  gboolean only_sizes = argc > 1 && g_str_equal (argv[1], "sizes");

  g_assert_nonnull (folder);
  g_assert_no_errno (g_chdir (folder));
  g_setenv ("FENCELINE_CACHE_MAX_MB", "0", TRUE);
  g_assert_true (g_file_set_contents (BUDGETS, "[timer *]\np95 = +10%\n", -1, NULL));
  fnl_bench_write_kind (EMPTY, FNL_BENCH_NOTHING, COUNT);

  for (const Kind *kind = kinds; kind < kinds + G_N_ELEMENTS (kinds); kind++)
    {
      if (argc > 1 + only_sizes && !g_strv_contains ((const char *const *) argv, kind->name))
        continue;

      fnl_bench_write_kind (LARGE, kind->kind, COUNT);
      if (kind->count_key != NULL)
        check_count (kind);
      report_size (kind, before);
      if (only_sizes)
        continue;

      fnl_bench_write_kind (SMALL, kind->kind, COUNT / 10);
      report_growth (kind, common_commands);
      report_growth (kind, kind->commands);
    }

  for (guint i = 0; i < G_N_ELEMENTS (files); i++)
    g_remove (files[i]);
  g_assert_no_errno (g_rmdir (folder));

  return 0;
}
