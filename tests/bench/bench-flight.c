/* The flight recorder on a game that keeps making new fences or names. Ten times the frames may
 * take ten times the time, and must take no more memory and no larger file. */

#include "config.h"

#include <glib/gstdio.h>

#include "fnl-bench-game.h"
#include "fnl-bench.h"

#define N_FRAMES 300

typedef struct
{
  FnlBenchUsage usage; /* the time includes the game's */
  double file_megabytes;
} Result;

static Result
record (const char *kind, const char *n_fresh, const char *limit, guint n_frames)
{
  g_autofree char *path = g_build_filename (g_getenv ("XDG_STATE_HOME"), "run.fnl", NULL);
  g_autofree char *frames = g_strdup_printf ("%u", n_frames);
  const char *argv[] = { CLI_PATH, "record",           "--sample=off", limit,  "-o",    path,
                         "--",     CHURNING_GAME_PATH, kind,           frames, n_fresh, NULL };
  FnlBenchUsage usage = fnl_bench_run_process (argv, 1);
  GStatBuf status;

  g_assert_no_errno (g_stat (path, &status));
  g_assert_no_errno (g_remove (path));

  return (Result){ usage, (double) status.st_size / 1e6 };
}

static void
compare_sizes (const char *kind, const char *n_fresh, const char *limit)
{
  Result small = record (kind, n_fresh, limit, N_FRAMES);
  Result large = record (kind, n_fresh, limit, 10 * N_FRAMES);

  g_print ("%s fresh %s a frame, %s: %u frames against %u\n", n_fresh, kind, limit, 10 * N_FRAMES,
           N_FRAMES);
  fnl_bench_report_ratio ("  CPU time", large.usage.cpu_seconds, small.usage.cpu_seconds, "s", 12);
  fnl_bench_report_ratio ("  Peak memory", large.usage.peak_megabytes, small.usage.peak_megabytes,
                          "MB", 1.5);
  fnl_bench_report_ratio ("  Saved file", large.file_megabytes, small.file_megabytes, "MB", 1.5);
}

int
main (void)
{
  g_autofree char *folder = g_dir_make_tmp ("fenceline-bench-XXXXXX", NULL);
  g_autofree char *state = g_build_filename (folder, "fenceline", NULL);
  g_autofree char *spools = g_build_filename (state, "spool", NULL);

  g_setenv ("XDG_STATE_HOME", folder, TRUE);
  compare_sizes ("fences", "200", "--keep=250ms");
  compare_sizes ("fences", "200", "--keep-mb=5");
  compare_sizes ("names", "300", "--keep=250ms");
  compare_sizes ("names", "300", "--keep-mb=5");

  g_rmdir (spools);
  g_rmdir (state);
  g_rmdir (folder);
  return 0;
}
