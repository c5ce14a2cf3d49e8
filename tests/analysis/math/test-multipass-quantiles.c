#include "config.h"

#include "fnl-parallel.h"
#include "math/fnl-multipass-quantiles-private.h"
#include "scene.h"

#define N_SETS 6
#define MAX_VALUES 20000

/* Lengths of every magnitude up to 2 to the power of @bits. */
static GArray *
make_values (GRand *rand, guint count, int bits)
{
  GArray *values = g_array_new (FALSE, FALSE, sizeof (FnlTime));

  for (guint i = 0; i < count; i++)
    {
      FnlTime value = (FnlTime) (((guint64) g_rand_int (rand) << 32 | g_rand_int (rand))
                                 >> (63 - g_rand_int_range (rand, 0, bits)));

      g_array_append_val (values, value);
    }

  return values;
}

/* Returns the number of passes. */
static guint
check_quantiles (guint32 seed, int bits, guint64 min_count, gsize max_cells)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (seed);
  g_autoptr (FnlQuantiles) quantiles = fnl_quantiles_new (N_SETS, min_count, max_cells);
  GArray *sets[N_SETS];
  guint n_passes = 0;

  for (guint set = 0; set < N_SETS; set++)
    sets[set] =
        make_values (rand, set < 3 ? set : (guint) g_rand_int_range (rand, 3, MAX_VALUES), bits);

  do
    {
      for (guint set = 0; set < N_SETS; set++)
        for (guint i = 0; i < sets[set]->len; i++)
          fnl_quantiles_add (quantiles, (i + n_passes) % fnl_parallel_get_n_workers (), set,
                             g_array_index (sets[set], FnlTime, i));
      n_passes++;
    }
  while (fnl_quantiles_end_pass (quantiles));

  for (guint set = 0; set < N_SETS; set++)
    {
      guint count = sets[set]->len;
      FnlSummary found = fnl_quantiles_get_summary (quantiles, set);
      FnlSummary expected = fnl_summary_of_values ((gpointer) sets[set]->data, count,
                                                   min_count - MIN (count, min_count));

      g_assert_cmpmem (&found, sizeof found, &expected, sizeof expected);
      g_array_unref (sets[set]);
    }

  return n_passes;
}

static void
test_exact (void)
{
  for (guint32 seed = 1; seed <= 63; seed++)
    check_quantiles (seed, (int) seed, seed % 3 == 0 ? MAX_VALUES : 0, (gsize) 1 << seed % 17);
}

static void
test_two_passes (void)
{
  g_assert_cmpuint (check_quantiles (1, 30, 0, 1024 * N_SETS * fnl_parallel_get_n_workers ()), ==,
                    2);
}

void
add_quantile_tests (void)
{
  g_test_add_func ("/quantiles/exact", test_exact);
  g_test_add_func ("/quantiles/two-passes", test_two_passes);
}
