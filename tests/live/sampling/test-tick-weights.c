/* The weights of timer samples, for a made-up thread on a made-up kernel. */

#include "config.h"

#include "sampling/fnl-tick-weights.h"
#include "test-sampling.h"

#define TICK (4 * FNL_MILLISECOND)
#define PERIOD FNL_MILLISECOND
#define N_FRAMES 2000

/* The mean milliseconds a frame that the samples stand for. */
typedef struct
{
  double early; /* of those in the first 2 ms of the work */
  double all;
} Means;

/* Each frame works for @work and then sleeps. Its length varies by up to @jitter. */
static Means
sample_frames (FnlTime work, FnlTime frame, FnlTime jitter)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  FnlTickWeights weights = { 0 };
  FnlTime start = FNL_SECOND + TICK / 3, n_periods = 0;
  Means means = { 0 };

  for (FnlTime i = 0; i < N_FRAMES; i++)
    {
      for (FnlTime time = (start / TICK + 1) * TICK; time < start + work; time += TICK)
        {
          FnlTime n_new = (i * work + time - start) / PERIOD - n_periods;
          FnlTime weight =
              n_new > 0 ? fnl_tick_weights_next (&weights, TICK, PERIOD, time, n_new * PERIOD) : 0;
          double share = (double) weight / FNL_MILLISECOND / N_FRAMES;

          n_periods += n_new;
          means.all += share;
          means.early += time - start < 2 * FNL_MILLISECOND ? share : 0;
        }

      start += frame + g_rand_int_range (random, 0, (gint32) jitter + 1);
    }

  return means;
}

/* With the CPU time since the sample before as the weight, the early part would get 1.5 ms. */
static void
test_first_work_after_sleep (void)
{
  Means means = sample_frames (10 * FNL_MILLISECOND, 15 * FNL_MILLISECOND, TICK);

  g_assert_cmpfloat_with_epsilon (means.early, 2, 0.15);
  g_assert_cmpfloat_with_epsilon (means.all, 10, 0.05);
}

static void
test_totals (void)
{
  static const FnlTime works[] = { 300, 3000, 5000, 16000 };

  for (gsize i = 0; i < G_N_ELEMENTS (works); i++)
    {
      FnlTime work = works[i] * FNL_MICROSECOND;
      double expected = (double) work / FNL_MILLISECOND;

      g_assert_cmpfloat_with_epsilon (sample_frames (work, 4 * TICK, TICK).all, expected,
                                      expected / 20);
      if (work > TICK * 2 / 3)
        g_assert_cmpfloat_with_epsilon (sample_frames (work, 4 * TICK, 0).all, expected,
                                        expected / 100);
    }
}

void
test_sampling_add_weight_tests (void)
{
  g_test_add_func ("/sampling/weights/first-work-after-sleep", test_first_work_after_sleep);
  g_test_add_func ("/sampling/weights/totals", test_totals);
}
