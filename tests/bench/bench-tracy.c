/* Tracy's data at scale: a file of 10 million zones against the same trace as .fnl, and a mock game
 * that sends 10 million zones for each second of its time to a flight recorder. */

#include "config.h"

#include <glib/gstdio.h>
#include <sys/wait.h>

#include "fnl-bench-game.h"
#include "fnl-bench.h"
#include "fnl-load.h"
#include "fnl-mock-tracy.h"
#include "fnl-test-tracy.h"

#define N_ZONES 10000000
#define N_THREADS 16
#define N_TIMERS 2000
#define MAX_DEPTH 12
#define RUNS 5

#define ZONES_PER_BLOCK 10000
#define N_BLOCKS 20
#define N_LIVE_TIMERS 200

/* Writes a zone with @n_inner zones below it. */
static void
write_zone (GByteArray *bytes, GRand *random, guint depth, guint n_inner)
{
  guint n_children = depth + 2 >= MAX_DEPTH ? n_inner : (guint) g_rand_int_range (random, 1, 5);

  n_children = MIN (n_children, n_inner);
  fnl_test_tracy_put (bytes, -g_rand_int_range (random, 1, N_TIMERS + 1), 2);
  fnl_test_tracy_put (bytes, g_rand_int_range (random, 20, 500), 8);
  fnl_test_tracy_put (bytes, (guint64) n_children << 32, 8);
  for (guint i = 0, n_left = n_inner; i < n_children; i++)
    {
      guint share = n_left / (n_children - i);

      write_zone (bytes, random, depth + 1, share - 1);
      n_left -= share;
    }
  fnl_test_tracy_put (bytes, g_rand_int_range (random, 20, 5000), 8);
}

static void
write_file (const char *path)
{
  const guint zones_per_root = 1000, n_roots = N_ZONES / N_THREADS / zones_per_root;
  g_autoptr (GPtrArray) texts = g_ptr_array_new_null_terminated (0, g_free, TRUE);
  g_autoptr (GString) sources = g_string_new (G_STRINGIFY (N_TIMERS));
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  g_autoptr (GByteArray) threads = g_byte_array_new ();
  g_autoptr (GByteArray) content = NULL;
  g_autoptr (GByteArray) file = NULL;

  for (guint i = 0; i < N_TIMERS; i++)
    {
      g_ptr_array_add (texts, g_strdup_printf ("Timer %u", i));
      g_string_append_printf (sources, " %u 3:1 0 0:1 0 0:1 0", i);
    }

  for (guint thread = 1; thread <= N_THREADS; thread++)
    {
      fnl_test_tracy_put (threads, thread, 8);
      fnl_test_tracy_append (threads, "0 0 0:1 0:4");
      fnl_test_tracy_put (threads, n_roots, 4);
      for (guint i = 0; i < n_roots; i++)
        write_zone (threads, random, 0, zones_per_root - 1);
      fnl_test_tracy_append (threads, "0 0 0");
    }

  content = fnl_test_tracy_new_content (&(FnlTestTracyFile){
      .frames = "1  0 1:1 4  0 -1:4 0 -1:4 0 -1:4 16000000 -1:4",
      .texts = (const char *const *) texts->pdata,
      .sources = sources->str,
      .threads = G_STRINGIFY (N_THREADS),
      .more_threads = threads,
  });
  file = fnl_test_tracy_compress (content, TRUE, 4, 65536);
  g_assert_true (g_file_set_contents (path, (const char *) file->data, file->len, NULL));
}

/* A child starts with the peak memory of its parent, so the file is made in a process of its own.
 */
static void
write_file_apart (const char *path)
{
  pid_t child = fork ();
  int status;

  if (child == 0)
    {
      write_file (path);
      _exit (EXIT_SUCCESS);
    }

  g_assert_cmpint (waitpid (child, &status, 0), ==, child);
  g_assert_cmpint (status, ==, 0);
}

static void
measure_file (const char *tracy_path, const char *fnl_path)
{
  FnlBenchUsage tracy, fnl;

  write_file_apart (tracy_path);
  fnl_bench_run_process (
      (const char *[]){ CLI_PATH, "convert", "--no-cache", tracy_path, "-o", fnl_path, NULL }, 1);
  tracy = fnl_bench_run_process (
      (const char *[]){ CLI_PATH, "stats", "--no-cache", tracy_path, NULL }, RUNS);
  fnl = fnl_bench_run_process ((const char *[]){ CLI_PATH, "stats", "--no-cache", fnl_path, NULL },
                               RUNS);

  fnl_bench_report_spreads (".tracy, 10 million zones, load and timer table, against .fnl",
                            tracy.wall, fnl.wall, "s", 1.3);
  g_print ("  CPU time: %.3g s against %.3g s\n", tracy.cpu_seconds, fnl.cpu_seconds);
  fnl_bench_report_limit (".tracy, peak memory", tracy.peak_megabytes, "MB", 200);
}

/* A game of protocol 82 whose zones come in fives, one around four, and 100 ns apart on average. */
static FnlMockTracy *
new_game (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  FnlMockTracy *game = fnl_mock_tracy_new (82);

  for (guint i = 1; i <= N_LIVE_TIMERS; i++)
    {
      g_autofree char *location = g_strdup_printf ("87:1 %u 0 0 0:7", i);
      g_autofree char *name = g_strdup_printf ("119:1 %u 'Timer %u':2", i, i);

      fnl_mock_tracy_set_answer (game, 3, (guint64) 32 * i, location);
      fnl_mock_tracy_set_answer (game, 1, i, name);
    }

  fnl_mock_tracy_add (game, "75:1 1:4");
  for (guint block = 0; block < N_BLOCKS; block++)
    {
      g_autoptr (GByteArray) items = g_byte_array_new ();

      for (guint i = 0; i < 2 * ZONES_PER_BLOCK; i++)
        {
          gboolean is_begin = "++-+-+-+--"[i % 10] == '+';

          fnl_test_tracy_put (items, is_begin ? 21 : 27, 1);
          fnl_test_tracy_put (items, g_rand_int_range (random, 10, 91), 2);
          fnl_test_tracy_put (items, (guint64) 32 * g_rand_int_range (random, 1, N_LIVE_TIMERS + 1),
                              is_begin ? 8 : 0);
        }
      fnl_mock_tracy_add_bytes (game, items);
    }
  fnl_mock_tracy_add (game, "73:1");

  return game;
}

static FnlBenchUsage
record (const char *path, guint seconds)
{
  g_autoptr (FnlMockTracy) game = new_game ();
  const char *address = fnl_mock_tracy_start (game, FNL_MOCK_TRACY_WAITS,
                                              seconds * (N_ZONES / ZONES_PER_BLOCK / N_BLOCKS));

  return fnl_bench_run_process ((const char *[]){ CLI_PATH, "record", "--keep=1s", "--attach-tracy",
                                                  address, "-o", path, NULL },
                                1);
}

static void
measure_live (const char *path)
{
  FnlBenchUsage small = record (path, 3);
  FnlBenchUsage large = record (path, 30);

  fnl_bench_report_ratio ("Live, 10 million zones a second, against the game's time", large.seconds,
                          30, "s", 1);
  g_print ("  CPU time: %.3g s\n", large.cpu_seconds);
  fnl_bench_report_ratio ("Live, peak memory under --keep 1s, 30 s against 3 s",
                          large.peak_megabytes, small.peak_megabytes, "MB", 1.5);
}

static guint64
count_spans_and_remove (const char *path)
{
  g_autoptr (FnlSession) session = fnl_load (path, NULL, NULL, NULL, NULL);

  g_assert_false (fnl_session_is_lossy (session));
  g_assert_no_errno (g_remove (path));
  return fnl_session_get_counts (session).cpu_spans;
}

int
main (void)
{
  g_autofree char *folder = g_dir_make_tmp ("fenceline-bench-XXXXXX", NULL);
  g_autofree char *tracy_path = g_build_filename (folder, "game.tracy", NULL);
  g_autofree char *fnl_path = g_build_filename (folder, "game.fnl", NULL);
  g_autofree char *live_path = g_build_filename (folder, "live.fnl", NULL);
  g_autofree char *state = g_build_filename (folder, "fenceline", NULL);
  g_autofree char *spools = g_build_filename (state, "spool", NULL);

  g_setenv ("XDG_STATE_HOME", folder, TRUE);
  measure_file (tracy_path, fnl_path);
  measure_live (live_path);

  g_assert_cmpuint (count_spans_and_remove (tracy_path), ==, N_ZONES);
  g_assert_cmpuint (count_spans_and_remove (fnl_path), ==, N_ZONES);
  g_assert_cmpuint (count_spans_and_remove (live_path), >, N_ZONES - N_ZONES / 100);

  g_rmdir (spools);
  g_rmdir (state);
  g_rmdir (folder);
  return EXIT_SUCCESS;
}
