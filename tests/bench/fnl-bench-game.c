#include "config.h"

#include "fnl-bench-game.h"

#include <glib/gstdio.h>
#include <sys/wait.h>

#define FLOOR_RUNS 3

static char *
run_for_output (const char *const *argv)
{
  g_autoptr (GError) error = NULL;
  char *output = NULL;
  int status = 0;

  if (g_spawn_sync (NULL, (char **) argv, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &output, NULL,
                    &status, &error))
    g_spawn_check_wait_status (status, &error);

  if (error != NULL)
    g_error ("%s: %s", argv[0], error->message);

  return output;
}

/* They are baselines, so they get their own flags and none of the project's. */
static char *
build_tool (const char *source_name)
{
  g_autofree char *source =
      g_build_filename (g_getenv ("FENCELINE_REFERENCE_DIR"), "tools", source_name, NULL);
  char *program = g_strconcat (BENCH_BUILD_DIR "/", source_name, ".bin", NULL);
  const char *c_command[] = { "cc", "-O2", source, "-o", program, NULL };
  const char *cpp_command[] = { "c++",        "-O3", "-march=native", "-std=c++17", source,
                                "-lsimdjson", "-o",  program,         NULL };

  if (!g_file_test (program, G_FILE_TEST_IS_EXECUTABLE))
    g_free (run_for_output (g_str_has_suffix (source, ".c") ? c_command : cpp_command));

  return program;
}

/* Returns the generator's totals. They are saved last, as the sign that the trace is whole. */
static char *
generate (const char *path, guint64 n_spans)
{
  g_autofree char *totals_path = g_strconcat (path, ".totals", NULL);
  g_autofree char *count = g_strdup_printf ("%" G_GUINT64_FORMAT, n_spans);
  g_autofree char *generator = NULL;
  char *totals = NULL;

  if (g_file_test (path, G_FILE_TEST_EXISTS)
      && g_file_get_contents (totals_path, &totals, NULL, NULL))
    return totals;

  generator = build_tool ("gen_game_trace.c");
  totals = run_for_output ((const char *[]){ generator, count, path, NULL });
  g_assert_true (g_file_set_contents (totals_path, totals, -1, NULL));

  return totals;
}

static guint64
get_total (const char *totals, const char *label)
{
  const char *found = strstr (totals, label);

  g_assert_nonnull (found);

  return g_ascii_strtoull (found + strlen (label), NULL, 10);
}

FnlBenchGame *
fnl_bench_game_new (guint64 n_spans)
{
  const char *reference_dir = g_getenv ("FENCELINE_REFERENCE_DIR");
  const char *kept_dir = g_getenv ("FENCELINE_BENCH_DIR");
  g_autofree char *totals = NULL;
  FnlBenchGame *self;

  if (reference_dir == NULL || *reference_dir == '\0')
    {
      g_print ("No trace generator: set the Meson option reference_dir\n");
      return NULL;
    }

  self = g_new0 (FnlBenchGame, 1);
  self->folder = g_dir_make_tmp ("fenceline-bench-XXXXXX", NULL);
  g_assert_nonnull (self->folder);
  self->path = g_strdup_printf ("%s/game-%" G_GUINT64_FORMAT ".json",
                                kept_dir != NULL ? kept_dir : self->folder, n_spans);

  totals = generate (self->path, n_spans);
  self->n_spans = get_total (totals, "spans=");
  self->n_frames = get_total (totals, " frames=");
  self->total_ns = get_total (totals, " all_total_ns=");
  self->last_end_ns = get_total (totals, " last_end_ns=");

  return self;
}

void
fnl_bench_game_free (FnlBenchGame *self)
{
  g_free (run_for_output ((const char *[]){ "rm", "-r", "--", self->folder, NULL }));
  g_free (self->folder);
  g_free (self->path);
  g_free (self);
}

FnlBenchSpread
fnl_bench_game_measure_floor (const FnlBenchGame *self)
{
  g_autofree char *program = build_tool ("json_floor.cpp");
  double seconds[FLOOR_RUNS];

  for (guint i = 0; i < FLOOR_RUNS; i++)
    {
      g_autofree char *output = run_for_output ((const char *[]){ program, self->path, NULL });

      seconds[i] = g_ascii_strtod (output, NULL);
    }

  return fnl_bench_find_spread (seconds, FLOOR_RUNS);
}

static guint64
sum_lengths (const FnlLane *lane)
{
  guint64 total = 0;

  for (guint depth = 0; depth < lane->n_rows; depth++)
    {
      FnlRowCursor cursor;
      FnlSpan span;

      fnl_row_cursor_init (&cursor, &lane->rows[depth], lane->rows[depth].first);
      while (fnl_row_cursor_next (&cursor, &span))
        total += span.end - span.start;
    }

  return total;
}

void
fnl_bench_game_check (const FnlBenchGame *self, const FnlSession *session)
{
  FnlSessionCounts counts = fnl_session_get_counts (session);
  guint64 total = 0;

  for (guint i = 0; i < session->n_tracks; i++)
    {
      g_assert_cmpuint (session->tracks[i]->n_lanes, ==, 1);
      total += sum_lengths (&session->tracks[i]->lanes[0]);
    }

  g_assert_cmpuint (counts.cpu_spans, ==, self->n_spans);
  g_assert_cmpuint (counts.game_frames, ==, self->n_frames);
  g_assert_cmpuint (total, ==, self->total_ns);
  g_assert_cmpuint (session->extent.end, ==, self->last_end_ns);
  g_assert_cmpuint (fnl_paged_array_length (&session->problems), ==, 0);
}

static double
to_seconds (struct timeval time)
{
  return (double) time.tv_sec + (double) time.tv_usec * 1e-6;
}

double
fnl_bench_get_cpu_seconds (const struct rusage *usage)
{
  return to_seconds (usage->ru_utime) + to_seconds (usage->ru_stime);
}

static FnlBenchUsage
run_once (const char *const *argv)
{
  g_autoptr (GError) error = NULL;
  double start = fnl_bench_now ();
  struct rusage usage;
  int status;
  GPid pid;

  g_spawn_async (NULL, (char **) argv, NULL, G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL,
                 NULL, NULL, &pid, &error);
  g_assert_no_error (error);
  g_assert_no_errno (wait4 (pid, &status, 0, &usage));
  g_assert_cmpint (status, ==, 0);

  return (FnlBenchUsage){ fnl_bench_now () - start, fnl_bench_get_cpu_seconds (&usage),
                          (double) usage.ru_maxrss * 1024 / 1e6 };
}

FnlBenchUsage
fnl_bench_run_process (const char *const *argv, guint runs)
{
  g_autofree double *seconds = g_new (double, runs);
  g_autofree double *cpu_seconds = g_new (double, runs);
  g_autofree double *megabytes = g_new (double, runs);
  FnlBenchSpread wall;

  for (guint i = 0; i < runs; i++)
    {
      FnlBenchUsage usage = run_once (argv);

      seconds[i] = usage.seconds;
      cpu_seconds[i] = usage.cpu_seconds;
      megabytes[i] = usage.peak_megabytes;
    }

  wall = fnl_bench_find_spread (seconds, runs);

  return (FnlBenchUsage){ wall.median, fnl_bench_find_spread (cpu_seconds, runs).median,
                          fnl_bench_find_spread (megabytes, runs).median, wall };
}

FnlBenchUsage
fnl_bench_run_load (const char *path, guint runs)
{
  return fnl_bench_run_process ((const char *[]){ BENCH_BUILD_DIR "/load-trace", path, NULL },
                                runs);
}
