/* A trace of a billion spans, through the cache: the first load, the second, painting at any zoom,
 * the timer table and a verdict. It runs only when FENCELINE_BENCH_SPANS gives the number of spans.
 * FENCELINE_BENCH_BEFORE may name an older fenceline-cli, whose timer table is then the baseline.
 */

#include "config.h"

#include <fcntl.h>
#include <locale.h>
#include <signal.h>
#include <sys/statvfs.h>
#include <sys/wait.h>

#include "cache/fnl-cache.h"
#include "fnl-bench-answers.h"
#include "fnl-bench-game.h"
#include "fnl-bench-paint.h"
#include "fnl-bench.h"
#include "fnl-load.h"
#include "fnl-test-recording.h"

#define SMALL_SPANS 100000
#define MEDIUM_SPANS 10000000
#define ROUNDS_OF_STATS 3
#define TRACE_BYTES_PER_SPAN 8
#define INDEX_BYTES_PER_SPAN 10
#define SPARE_DISK_BYTES 1e9

typedef struct
{
  double seconds;
  double cpu_seconds;
  double anonymous_megabytes; /* at most */
} Usage;

static double
get_anonymous_megabytes (GPid pid)
{
  g_autofree char *path = g_strdup_printf ("/proc/%d/status", pid);
  g_autofree char *status = NULL;
  const char *line;

  if (!g_file_get_contents (path, &status, NULL, NULL)
      || (line = strstr (status, "RssAnon:")) == NULL)
    return 0;

  return g_ascii_strtod (line + strlen ("RssAnon:"), NULL) * 1024 / 1e6;
}

/* The kernel keeps no peak of the memory that is not file-backed, so this samples it. */
static Usage
run (const char *const *argv)
{
  g_autoptr (GError) error = NULL;
  double start = fnl_bench_now ();
  double peak = 0;
  struct rusage used = { 0 };
  int status = -1;
  GPid pid;

  g_spawn_async (NULL, (char **) argv, NULL, G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL,
                 NULL, NULL, &pid, &error);
  g_assert_no_error (error);
  while (wait4 (pid, &status, WNOHANG, &used) == 0)
    {
      double now = get_anonymous_megabytes (pid);

      peak = MAX (peak, now);
      g_usleep (5000);
    }
  g_assert_cmpint (status, ==, 0);

  return (Usage){ fnl_bench_now () - start, fnl_bench_get_cpu_seconds (&used), peak };
}

static void
report_usage (const char *what, Usage usage)
{
  g_print ("%s: %.4g s, %.4g s of CPU time, %.4g MB that is not file-backed\n", what, usage.seconds,
           usage.cpu_seconds, usage.anonymous_megabytes);
}

/* Drops the indexes from the system's memory, as a restart would. */
static void
leave_index_on_disk (void)
{
  g_autofree char *folder = fnl_cache_dup_folder ();
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);

  for (const char *name; (name = g_dir_read_name (dir)) != NULL;)
    {
      g_autofree char *path = g_build_filename (folder, name, NULL);
      int fd;

      g_assert_no_errno (fd = open (path, O_RDONLY | O_CLOEXEC));
      g_assert_no_errno (fdatasync (fd));
      g_assert_cmpint (posix_fadvise (fd, 0, 0, POSIX_FADV_DONTNEED), ==, 0);
      close (fd);
    }
}

static void
measure_second_open (const FnlBenchGame *game, const char *path)
{
  g_autofree char *picture = g_build_filename (game->folder, "big.png", NULL);
  double floor_seconds = fnl_bench_game_measure_floor (game).median;
  Usage usage;

  leave_index_on_disk ();
  usage =
      run ((const char *[]){ CLI_PATH, "render", path, "--size=1920x1080", "-o", picture, NULL });
  report_usage ("Second open", usage);
  fnl_bench_report_ratio (
      "Second open to a picture, from the disk, whole process, against the floor", usage.seconds,
      floor_seconds, "s", 1);
  fnl_bench_report_limit ("Second open, memory that is not file-backed", usage.anonymous_megabytes,
                          "MB", 1000);
}

/* As the window would: each chunk is verified when it is first painted. */
static void
measure_paint (const char *small_path, const char *path, const FnlTestRecording *recording)
{
  g_autoptr (GCancellable) damaged = g_cancellable_new ();
  g_autoptr (FnlSession) small = fnl_load (small_path, NULL, NULL, NULL, NULL);
  g_autoptr (FnlSession) big = NULL;
  FnlBenchPaint first[2], all[2];

  leave_index_on_disk ();
  big = fnl_load_cached (path, NULL, NULL, damaged, NULL, NULL);
  fnl_bench_paint ((FnlSession *[]){ small, big }, first, all);
  fnl_bench_report_ratio ("A frame at any zoom, 99th percentile, against 100,000 spans", all[1].p99,
                          all[0].p99, "ms", 1.5);
  fnl_bench_report_limit ("A frame at any zoom, 99th percentile", all[1].p99, "ms", 8);
  g_print ("A frame at any zoom, median: %.4g ms, against %.4g ms\n", all[1].all.median,
           all[0].all.median);
  g_print ("The first visit to each view, from the disk: median %.4g ms, 99th percentile %.4g ms\n",
           first[1].all.median, first[1].p99);

  fnl_bench_game_check (&(FnlBenchGame){ .n_spans = recording->n_spans,
                                         .n_frames = recording->n_frames,
                                         .total_ns = recording->total_ns,
                                         .last_end_ns = recording->end },
                        big);
  g_assert_false (g_cancellable_is_cancelled (damaged));
}

/* Returns the slowest answer for the timer table of the big trace, in milliseconds. */
static double
measure_answers (const char *medium_path, const char *path, gboolean is_from_disk)
{
  const char *where = is_from_disk ? "on the disk" : "in memory";
  FnlBenchAnswers answers[2];

  fnl_bench_time_answers ((const char *[]){ medium_path, path },
                          is_from_disk ? leave_index_on_disk : NULL, answers);
  g_print ("First answers after opening, against 10 million spans, with the index %s:\n", where);
  fnl_bench_report_spreads ("  the Timers table of the whole trace", answers[1].whole_table,
                            answers[0].whole_table, "ms", 3);
  fnl_bench_report_spreads ("  the Timers table of a random range", answers[1].range_table,
                            answers[0].range_table, "ms", 3);
  fnl_bench_report_spreads ("  F8 to a verdict", answers[1].verdict, answers[0].verdict, "ms", 3);

  return MAX (answers[1].whole_table.max, answers[1].range_table.max);
}

/* Runs `stats` of this fenceline-cli in turn with that of an older one, which has a cache of its
 * own. */
static void
measure_stats (const FnlBenchGame *game, const char *path, double slowest_table)
{
  const char *before = g_getenv ("FENCELINE_BENCH_BEFORE");
  g_autofree char *cache = g_strconcat ("XDG_CACHE_HOME=", game->folder, "/before", NULL);
  double old[ROUNDS_OF_STATS], new[ROUNDS_OF_STATS];
  FnlBenchSpread baseline;

  report_usage ("stats --totals",
                run ((const char *[]){ CLI_PATH, "stats", "--totals", path, NULL }));
  report_usage ("stats", run ((const char *[]){ CLI_PATH, "stats", path, NULL }));
  if (before == NULL)
    return;

  report_usage ("First load of the older program",
                run ((const char *[]){ "/usr/bin/env", cache, before, "info", path, NULL }));
  for (guint round = 0; round < ROUNDS_OF_STATS; round++)
    {
      old[round] =
          run ((const char *[]){ "/usr/bin/env", cache, before, "stats", path, NULL }).seconds;
      new[round] = run ((const char *[]){ CLI_PATH, "stats", path, NULL }).seconds;
    }

  baseline = fnl_bench_find_spread (old, ROUNDS_OF_STATS);
  fnl_bench_report_spreads ("stats, against the older program",
                            fnl_bench_find_spread (new, ROUNDS_OF_STATS), baseline, "s", 1 / 1.5);
  fnl_bench_report_ratio ("The slowest Timers table above, against its stats", slowest_table / 1000,
                          baseline.median, "s", 1 / 250.0);
}

static void
measure (const FnlBenchGame *game, guint64 n_spans)
{
  g_autofree char *path = g_build_filename (game->folder, "big.fnl", NULL);
  g_autofree char *small_path = g_build_filename (game->folder, "small.fnl", NULL);
  g_autofree char *medium_path = g_build_filename (game->folder, "medium.fnl", NULL);
  double start = fnl_bench_now ();
  FnlTestRecording big = fnl_test_write_recording (path, n_spans);
  double from_disk, from_memory;

  g_print ("Writing %" G_GUINT64_FORMAT " spans: %.4g s, %.4g GB\n", n_spans,
           fnl_bench_now () - start, (double) big.size / 1e9);

  report_usage ("First load", run ((const char *[]){ CLI_PATH, "info", path, NULL }));
  g_assert_cmpuint (fnl_cache_get_usage ().n_indexes, ==, 1);
  g_print ("Index: %.4g GB\n", (double) fnl_cache_get_usage ().size / 1e9);

  measure_second_open (game, path);
  fnl_test_write_recording (small_path, SMALL_SPANS);
  measure_paint (small_path, path, &big);

  fnl_test_write_recording (medium_path, MEDIUM_SPANS);
  run ((const char *[]){ CLI_PATH, "info", medium_path, NULL });
  from_disk = measure_answers (medium_path, path, TRUE);

  /* Verifying all chunks brings the indexes into memory. */
  fnl_session_unref (fnl_load_cached (path, NULL, NULL, NULL, NULL, NULL));
  fnl_session_unref (fnl_load_cached (medium_path, NULL, NULL, NULL, NULL, NULL));
  from_memory = measure_answers (medium_path, path, FALSE);
  measure_stats (game, path, MAX (from_disk, from_memory));
}

static gboolean
has_room (const char *folder, guint64 n_spans)
{
  guint n_indexes = g_getenv ("FENCELINE_BENCH_BEFORE") != NULL ? 2 : 1;
  double needed = (double) n_spans * (TRACE_BYTES_PER_SPAN + n_indexes * INDEX_BYTES_PER_SPAN)
                  + SPARE_DISK_BYTES;
  struct statvfs disk;

  g_assert_no_errno (statvfs (folder, &disk));
  if ((double) disk.f_bavail * (double) disk.f_frsize >= needed)
    return TRUE;

  g_print ("This needs %.0f GB of free disk in %s; TMPDIR chooses the place\n", needed / 1e9,
           folder);

  return FALSE;
}

int
main (void)
{
  const char *count = g_getenv ("FENCELINE_BENCH_SPANS");
  g_autoptr (FnlBenchGame) game = NULL;
  guint64 n_spans;
  int status;
  pid_t child;

  if (count == NULL
      || !g_ascii_string_to_unsigned (count, 10, SMALL_SPANS, G_MAXINT64, &n_spans, NULL))
    {
      g_print ("To run this, set FENCELINE_BENCH_SPANS=1000000000\n");
      return FNL_BENCH_SKIPPED;
    }

  if (!has_room (g_get_tmp_dir (), n_spans)
      || (game = fnl_bench_game_new (FNL_BENCH_GAME_SPANS)) == NULL)
    return FNL_BENCH_SKIPPED;

  /* An index is for one language, so this has to have that of fenceline-cli. */
  setlocale (LC_ALL, "");
  g_setenv ("XDG_CACHE_HOME", game->folder, TRUE);
  g_setenv ("FENCELINE_CACHE_MIN_TRACE_MB", "2", TRUE);
  g_setenv ("FENCELINE_CACHE_MAX_MB", "1000000000", TRUE);

  /* The files are removed even if the measuring aborts or is interrupted. */
  g_assert_no_errno (child = fork ());
  if (child == 0)
    {
      measure (game, n_spans);
      _exit (EXIT_SUCCESS);
    }

  signal (SIGINT, SIG_IGN);
  signal (SIGTERM, SIG_IGN);
  g_assert_no_errno (waitpid (child, &status, 0));

  return status == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
