/* Loading an Unreal CSV profile of 200,000 frames by 500 columns, against one a tenth as long. */

#include "config.h"

#include <glib/gstdio.h>

#include "fnl-bench-game.h"
#include "fnl-bench.h"
#include "fnl-load.h"
#include "fnl-output.h"

#define N_FRAMES 200000
#define N_COLUMNS 500
#define N_DISTINCT_ROWS 101
#define RUNS 3

/* Half of the columns change in every frame. The others are counts and idle timers. */
static char *
dup_row (GRand *random)
{
  GString *row = g_string_new (",16.5000");

  for (guint column = 1; column < N_COLUMNS; column++)
    if (column % 2 == 0)
      g_string_append_printf (row, ",%d.%04d", g_rand_int_range (random, 0, 20),
                              g_rand_int_range (random, 1000, 10000));
    else
      g_string_append_printf (row, ",%u", g_rand_int_range (random, 0, 50) == 0 ? column : 0);

  return g_string_free (g_string_append_c (row, '\n'), FALSE);
}

static void
generate (const char *path, guint n_frames)
{
  g_autoptr (FnlOutput) output = fnl_output_new (path, NULL);
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  g_autoptr (GPtrArray) rows = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GString) header = g_string_new ("EVENTS,FrameTime");

  for (guint column = 1; column < N_COLUMNS; column++)
    g_string_append_printf (header, ",Exclusive/GameThread/Stat%u", column);
  g_string_append_c (header, '\n');

  while (rows->len < N_DISTINCT_ROWS)
    g_ptr_array_add (rows, dup_row (random));

  fnl_output_write (output, header->str, header->len);
  for (guint frame = 0; frame < n_frames; frame++)
    fnl_output_write (output, rows->pdata[frame % rows->len],
                      strlen (rows->pdata[frame % rows->len]));
  fnl_output_write (output, header->str, header->len);

  g_assert_true (fnl_output_commit (output, NULL));
}

static FnlBenchUsage
measure (const char *path, guint n_frames)
{
  generate (path, n_frames);

  return fnl_bench_run_load (path, RUNS);
}

int
main (void)
{
  g_autofree char *folder = g_dir_make_tmp ("fenceline-bench-XXXXXX", NULL);
  g_autofree char *path = g_build_filename (folder, "Profile.csv", NULL);
  FnlBenchUsage tenth = measure (path, N_FRAMES / 10);
  FnlBenchUsage whole = measure (path, N_FRAMES);
  g_autoptr (FnlSession) session = fnl_load (path, NULL, NULL, NULL, NULL);

  g_unlink (path);
  g_rmdir (folder);
  g_assert_cmpint (session->extent.end, ==, 16500 * FNL_MICROSECOND * N_FRAMES);
  g_assert_cmpuint (session->n_counters, ==, N_COLUMNS);

  fnl_bench_report_spreads ("Unreal CSV, time for ten times the frames", whole.wall, tenth.wall,
                            "s", 12);
  fnl_bench_report_ratio ("Unreal CSV, peak memory for ten times the frames", whole.peak_megabytes,
                          tenth.peak_megabytes, "MB", 12);

  return EXIT_SUCCESS;
}
