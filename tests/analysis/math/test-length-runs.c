#include "config.h"

#include "math/fnl-length-runs-private.h"
#include "test-analysis.h"

/* Compares the summary of some random runs with that of their values, listed one by one. */
static void
check_runs (GRand *rand, gsize n_lengths, guint bits, gboolean has_zeros)
{
  g_autofree FnlTime *lengths = g_new (FnlTime, n_lengths);
  g_autofree FnlTime *values = g_new0 (FnlTime, n_lengths);
  g_autoptr (GArray) runs = g_array_new (FALSE, FALSE, sizeof (FnlLengthRun));
  g_autoptr (GArray) others = g_array_new (FALSE, FALSE, sizeof (FnlTime));
  g_autoptr (FnlLengthIndex) index = NULL;
  FnlSummary found, expected;

  for (gsize i = 0; i < n_lengths; i++)
    lengths[i] = (FnlTime) (((guint64) g_rand_int (rand) << 31 ^ g_rand_int (rand)) >> (63 - bits));

  for (gsize first = 0; first < n_lengths;)
    {
      gsize end = first + g_rand_int_range (rand, 1, 8000);
      FnlLengthRun run = { first, MIN (end, n_lengths), g_rand_int_range (rand, !has_zeros, 4) };

      for (; first < run.end; first++)
        values[first] = lengths[first] * (FnlTime) run.factor;

      if (run.factor > 0)
        g_array_append_val (runs, run);

      for (int n = g_rand_int_range (rand, 0, 300); n > 0 && first < n_lengths; n--, first++)
        {
          values[first] = lengths[first] * 5 / 2;
          g_array_append_val (others, values[first]);
        }
    }

  index = fnl_length_index_new (lengths, n_lengths);
  found = fnl_length_index_summarize (index, runs, others);
  expected = fnl_summary_of_values (values, n_lengths, 0);
  g_assert_cmpmem (&found, sizeof found, &expected, sizeof expected);
}

static void
test_exact (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);

  for (guint i = 0; i < 120; i++)
    check_runs (rand, i % 4 == 0 ? 64 * (i + 1) : (guint) g_rand_int_range (rand, 1, 20000), i / 2,
                i % 3 == 0);
}

void
add_length_run_tests (void)
{
  g_test_add_func ("/length-runs/exact", test_exact);
}
