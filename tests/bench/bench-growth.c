/* Traces in which not only the frames grow in number, but also the threads, the open spans or the
 * timers. Work that visits each of those in each frame takes a hundred times as long at ten times
 * the size. Each figure is of a whole run of fenceline-cli. */

#include "config.h"

#include <glib/gstdio.h>
#include <stdio.h>

#include "fnl-bench-game.h"
#include "fnl-bench.h"

#define TARGET_RATIO 12
#define N_RUNS 3

#define FRAMES_PER_SECOND 60
#define FRAME_US 16000

#define BUDGETS "budgets.ini"
#define SMALL "small.json"
#define LARGE "large.json"

typedef struct
{
  const char *name;
  guint n_frames; /* of the small trace */
  guint interval; /* frames from one novelty to the next */
  void (*write_novelty) (FILE *file, guint number, guint64 start_us);
} Growth;

static void
write_span (FILE *file, const char *name, guint thread, guint64 start_us, guint length_us)
{
  fprintf (file,
           "{\"ph\":\"X\",\"name\":\"%s\",\"pid\":1,\"tid\":%u,\"ts\":%" G_GUINT64_FORMAT
           ",\"dur\":%u},\n",
           name, thread, start_us, length_us);
}

static void
write_short_thread (FILE *file, guint number, guint64 start_us)
{
  write_span (file, "Job", 2 + number, start_us, 2000);
}

static void
write_async_begin (FILE *file, const char *name, guint id, guint64 start_us)
{
  fprintf (file,
           "{\"ph\":\"b\",\"name\":\"%s\",\"cat\":\"net\",\"pid\":1,\"tid\":1,\"id\":%u,"
           "\"ts\":%" G_GUINT64_FORMAT "},\n",
           name, id, start_us);
}

static void
write_endless_span (FILE *file, guint number, guint64 start_us)
{
  write_async_begin (file, "Request", number, start_us);
}

static void
write_endless_timer (FILE *file, guint number, guint64 start_us)
{
  g_autofree char *name = g_strdup_printf ("Request %u", number);

  write_async_begin (file, name, number, start_us);
}

static void
write_new_timer (FILE *file, guint number, guint64 start_us)
{
  g_autofree char *name = g_strdup_printf ("Load %u", number);

  write_span (file, name, 2, start_us, 2000);
}

/* The large traces stay just within the limits on tracks and lanes. */
static const Growth growths[] = {
  { "thread-a-second", 24000, FRAMES_PER_SECOND, write_short_thread },
  { "thread-a-frame", 6500, 1, write_short_thread },
  { "endless-spans", 24000, FRAMES_PER_SECOND, write_endless_span },
  { "endless-timers", 24000, FRAMES_PER_SECOND, write_endless_timer },
  { "timer-a-frame", 6500, 1, write_new_timer },
};

/* Each `@` stands for the trace. */
static const char *const commands[] = {
  "limiter @",
  "explain @",
  "frames @",
  "stats @ --per game-frame",
  "csv @",
  "compare @ @",
  ("check @ --baseline @ --budgets " BUDGETS),
};

static void
write_trace (const char *path, const Growth *growth, guint n_frames)
{
  FILE *file = fopen (path, "we");

  g_assert_nonnull (file);
  fputs ("[", file);

  for (guint i = 0; i < n_frames; i++)
    {
      guint64 start_us = (guint64) i * FRAME_US;

      write_span (file, "Frame", 1, start_us, FRAME_US);
      write_span (file, "Update", 1, start_us + 100, 9000 + i % 7 * 100);
      write_span (file, "Render", 1, start_us + 10000, 5000);
      if (i % growth->interval == 0)
        growth->write_novelty (file, i / growth->interval, start_us + 500);
    }

  fputs ("{\"ph\":\"i\",\"name\":\"Start\",\"pid\":1,\"tid\":1,\"ts\":0}]", file);
  g_assert_no_errno (fclose (file));
}

static FnlBenchUsage
measure (const char *command, const char *path)
{
  g_autoptr (GString) line = g_string_new (command);
  g_auto (GStrv) argv = NULL;

  g_string_replace (line, "@", path, 0);
  g_string_prepend (line, "cli ");
  argv = g_strsplit (g_string_append (line, " --frame-marker Frame")->str, " ", -1);
  g_free (argv[0]);
  argv[0] = g_strdup (CLI_PATH);

  return fnl_bench_run_process ((const char *const *) argv, N_RUNS);
}

static void
report (const Growth *growth)
{
  write_trace (SMALL, growth, growth->n_frames);
  write_trace (LARGE, growth, 10 * growth->n_frames);

  for (guint i = 0; i < G_N_ELEMENTS (commands); i++)
    {
      int name_length = (int) strcspn (commands[i], " ");
      g_autofree char *what = g_strdup_printf ("%s, %.*s", growth->name, name_length, commands[i]);
      FnlBenchUsage small = measure (commands[i], SMALL);
      FnlBenchUsage large = measure (commands[i], LARGE);

      fnl_bench_report_ratio (what, large.cpu_seconds, small.cpu_seconds, "s of CPU", TARGET_RATIO);
      fnl_bench_report_ratio (what, large.peak_megabytes, small.peak_megabytes, "MB", TARGET_RATIO);
    }
}

/* The arguments may name the growths to measure. */
int
main (int argc, char **argv)
{
  g_autofree char *folder = g_dir_make_tmp ("fenceline-bench-XXXXXX", NULL);

  g_assert_nonnull (folder);
  g_assert_no_errno (g_chdir (folder));
  g_setenv ("FENCELINE_CACHE_MAX_MB", "0", TRUE);
  g_assert_true (g_file_set_contents (BUDGETS, "[timer *]\np95 = +10%\n", -1, NULL));

  for (guint i = 0; i < G_N_ELEMENTS (growths); i++)
    if (argc == 1 || g_strv_contains ((const char *const *) argv, growths[i].name))
      report (&growths[i]);

  g_remove (SMALL);
  g_remove (LARGE);
  g_remove (BUDGETS);
  g_assert_no_errno (g_rmdir (folder));

  return 0;
}
