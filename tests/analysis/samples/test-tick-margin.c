/* Verdicts on a made-up game that is sampled only on ticks, in step with them and not. */

#include "config.h"

#include <math.h>

#include "compare/fnl-compare.h"
#include "explain/fnl-explain.h"
#include "fnl-sampled-trace.h"
#include "fnl-test-table.h"
#include "samples/fnl-tick-margin.h"
#include "test-analysis.h"

#define TICK (4 * FNL_MILLISECOND)
#define N_FRAMES 400
#define SLOW_FRAME 200

/* All times are in microseconds. */
typedef struct
{
  FnlTime start;
  FnlTime think; /* the first part of a frame */
  FnlTime draw;  /* the rest */
  FnlTime hitch; /* more thinking in SLOW_FRAME */
} Game;

static FnlTime
run (FnlBuilder *builder, FnlTrackId thread, FnlTime start, FnlTime microseconds, const char *stack)
{
  FnlTime end = start + microseconds * FNL_MICROSECOND;

  fnl_track_writer_add_running (fnl_builder_get_track (builder, thread), (FnlRange){ start, end });
  for (FnlTime time = (start + TICK - 1) / TICK * TICK; time < end; time += TICK)
    fnl_builder_add_sample (builder, (FnlMoment){ time, thread }, TICK,
                            fnl_test_intern_stack (builder, stack));

  return end;
}

static FnlSession *
play (Game game)
{
  g_autoptr (FnlBuilder) builder = fnl_builder_new ();
  FnlTrackId thread = fnl_test_add_thread (builder, "Main", 10);
  FnlTimerId present = fnl_builder_intern_timer (builder, FNL_TRACK_THREAD, "Flip", -1);
  FnlTime now = game.start * FNL_MICROSECOND;

  fnl_builder_set_detail (builder, FNL_DETAIL_SAMPLING_TICK, "4000000 ns");
  for (int frame = 0; frame < N_FRAMES; frame++)
    {
      FnlTime start = now;

      now = run (builder, thread, now, game.think + (frame == SLOW_FRAME ? game.hitch : 0),
                 "main;think");
      now = run (builder, thread, now, game.draw, "main;draw");
      fnl_track_writer_add_span (fnl_builder_get_track (builder, thread), now - FNL_MICROSECOND,
                                 now, present, FNL_NO_ARGS);
      fnl_builder_add_frame (builder, FNL_FRAME_GAME, (FnlRange){ start, now }, frame);
    }

  return fnl_builder_finish (builder);
}

static FnlCell
get_cell (const FnlTable *table, guint row, const char *key)
{
  return fnl_table_get_cell (table, row, fnl_test_find_column (table, key));
}

/* The frame rates are 250, 125, 62.5 and 60 a second, then two that slide past the ticks. */
static void
test_margin_covers_error (void)
{
  static const struct
  {
    FnlTime frame, least, most;
  } rates[] = { { 4000, 3950, 4000 }, { 8000, 3950, 4000 }, { 16000, 3950, 4000 },
                { 16667, 500, 700 },  { 4001, 3500, 3700 }, { 7130, 1, 100 } };

  for (gsize i = 0; i < G_N_ELEMENTS (rates); i++)
    for (FnlTime start = 100; start < 4000; start += 1300)
      {
        Game game = { start, 2400, rates[i].frame - 2400 };
        g_autoptr (FnlSession) session = play (game);
        g_autoptr (FnlTable) table =
            fnl_limiting_function_table_new (session, FNL_RANGE_ALL, NULL, NULL, NULL);

        g_assert_cmpuint (fnl_table_get_n_rows (table), >, 0);
        for (guint row = 0; row < fnl_table_get_n_rows (table); row++)
          {
            FnlTime truth =
                g_str_equal (get_cell (table, row, "name").text, "think") ? game.think : game.draw;
            double margin = get_cell (table, row, "margin_ns").number / FNL_MICROSECOND;
            double time = get_cell (table, row, "per_frame_ns").number / FNL_MICROSECOND;

            g_assert_cmpfloat (fabs (time - (double) truth), <=, margin);
            g_assert_cmpfloat (margin, >=, rates[i].least);
            g_assert_cmpfloat (margin, <=, rates[i].most);
          }
      }
}

static void
assert_comparison (Game before, Game after, const char *verdicts)
{
  g_autoptr (FnlSession) first = play (before);
  g_autoptr (FnlSession) second = play (after);
  FnlRun runs[] = { { first, FNL_RANGE_ALL }, { second, FNL_RANGE_ALL } };
  g_autoptr (FnlComparison) comparison = fnl_comparison_new (
      &(FnlCompareQuery){ { runs, runs + 1 }, { 1, 1 }, FNL_DEFAULT_THRESHOLD }, NULL, NULL);

  fnl_test_assert_table (fnl_table_ref (comparison->functions), "name,verdict_text,state_text",
                         verdicts);
  g_assert_cmpint (strstr (comparison->verdict, "samples") != NULL, ==,
                   strstr (verdicts, "slower") != NULL);
}

/* At 250 frames a second, one run of a game has samples only in `draw`, and the next only in
 * `think`. Out of step, a change of less than a tick is seen. */
static void
test_compare (void)
{
  assert_comparison ((Game){ 500, 2400, 1600 }, (Game){ 3000, 2400, 1600 },
                     "draw|cannot tell|running\nthink|cannot tell|running\n");
  assert_comparison ((Game){ 500, 2400, 4730 }, (Game){ 3000, 3900, 4730 },
                     "think|slower|running\ndraw|within noise|running\n");
}

/* Every frame thinks for 2.4 ms, between two ticks. */
static void
test_unseen_is_not_new (void)
{
  g_autoptr (FnlSession) session = play ((Game){ 500, 2400, 5600, 100000 });
  g_autoptr (FnlExplanation) explanation =
      fnl_explanation_new (session, SLOW_FRAME, FNL_RANGE_ALL, NULL, NULL, NULL);

  g_assert_cmpstr (explanation->verdict.function.name, ==, "think");
  g_assert_false (explanation->verdict.function.is_new);
}

static void
test_caveat (void)
{
  g_autoptr (FnlSession) session = play ((Game){ 500, 2400, 1600 });
  g_autofree char *of_frames = fnl_tick_margin_dup_caveat (session, FNL_RANGE_ALL, NULL, 0);
  g_autofree char *of_none = fnl_tick_margin_dup_caveat (session, (FnlRange){ 0, TICK }, NULL, 0);
  g_autofree char *of_both =
      fnl_tick_margin_dup_caveat (session, FNL_RANGE_ALL, &(FnlRun){ session, FNL_RANGE_ALL }, 1);

  g_assert_nonnull (strstr (of_frames, "off by 4.0"));
  g_assert_nonnull (strstr (of_none, "may be missed"));
  g_assert_nonnull (strstr (of_both, "off by 8.0"));
}

void
add_tick_margin_tests (void)
{
  g_test_add_func ("/tick-margin/covers-error", test_margin_covers_error);
  g_test_add_func ("/tick-margin/compare", test_compare);
  g_test_add_func ("/tick-margin/unseen-is-not-new", test_unseen_is_not_new);
  g_test_add_func ("/tick-margin/caveat", test_caveat);
}
