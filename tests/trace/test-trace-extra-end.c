/* An extra fnl_trace_end() among scopes that are begun by hand. game-extra-end.c explains the
 * arguments of the game. */

#include "config.h"

#include "fnl-test-game.h"

#define N_FRAMES 6
#define N_DEEP_LEVELS 100
#define N_SPOTS 6
#define FIRST_FRAME 0x01
#define LATE_FRAME 0x08
#define ALL_FRAMES 0x3f

static const struct
{
  const char *name;
  FnlTime milliseconds;
} scopes[] = {
  { "Level", 17 * N_FRAMES }, { "Frame", 16 }, { "Update", 8 }, { "Job", 2 }, { "Render", 3 },
};

typedef struct
{
  guint n_right;
  guint n_wrong;
  guint n_unknown;
  guint n_hidden; /* wrong, but in a stretch that is marked as a gap */
  guint64 n_reported;
} Tally;

static gboolean
is_in_gap (const FnlSession *session, FnlTime time)
{
  FNL_FOR_ALL (FnlGap, gap, &session->gaps)
    if (gap->start <= time && time <= gap->end)
      return TRUE;
  return FALSE;
}

/* A game that really sleeps can only take longer than planned, but an extra end cuts a scope short.
 */
static void
count_span (Tally *tally, const FnlSession *session, FnlSpan span, gboolean is_exact)
{
  const char *name = fnl_session_get_timer (session, span.timer)->name;

  tally->n_unknown += g_str_has_suffix (name, "” (end unknown)");
  for (gsize i = 0; i < G_N_ELEMENTS (scopes); i++)
    if (g_str_equal (name, scopes[i].name))
      {
        FnlTime excess = span.end - span.start - scopes[i].milliseconds * FNL_MILLISECOND;

        if ((is_exact ? excess == 0 : excess > -100 * FNL_MICROSECOND)
            && !(span.flags & FNL_SPAN_OPEN))
          tally->n_right++;
        else if (is_in_gap (session, span.end))
          tally->n_hidden++;
        else
          tally->n_wrong++;
      }
}

static Tally
play (const char *style, guint spots, guint frames, const char *outer)
{
  g_autofree char *arguments = g_strdup_printf ("%s %u %u %s", style, spots, frames, outer);
  g_autoptr (FnlSession) session = fnl_test_game_record (EXTRA_END_GAME_PATH, arguments, "");
  const FnlProblem *problem = fnl_test_find_problem (session, "unmatched-end");
  const FnlLane *lane = &session->tracks[0]->lanes[0];
  Tally tally = { .n_reported = problem != NULL ? problem->count : 0 };

  for (const FnlRow *row = lane->rows; row < lane->rows + lane->n_rows; row++)
    for (guint64 i = row->first; i < row->end; i++)
      {
        FnlSpan span;

        g_assert_true (fnl_row_get (row, i, &span));
        count_span (&tally, session, span, !g_str_equal (style, "real-clock"));
      }

  g_test_message ("%s: %u right, %u wrong, %u unknown, %u hidden, %u reported", arguments,
                  tally.n_right, tally.n_wrong, tally.n_unknown, tally.n_hidden,
                  (guint) tally.n_reported);
  return tally;
}

static guint
count_scopes (const char *outer)
{
  return 5 * N_FRAMES
         + (g_str_equal (outer, "deep") ? N_DEEP_LEVELS : g_str_has_suffix (outer, "level"));
}

/* The first spot is in a Job, which runs twice in a frame. */
static guint
count_extra_ends (guint spots, guint frames)
{
  return (__builtin_popcount (spots) + (spots & 1)) * __builtin_popcount (frames);
}

static void
assert_all_right (const char *style, guint spots, guint frames, const char *outer)
{
  Tally tally = play (style, spots, frames, outer);

  g_assert_cmpuint (tally.n_right, ==, count_scopes (outer));
  g_assert_cmpuint (tally.n_reported, ==, count_extra_ends (spots, frames));
}

static Tally
assert_none_wrong (const char *style, guint spots, guint frames, const char *outer)
{
  Tally tally = play (style, spots, frames, outer);

  g_assert_cmpuint (tally.n_right + tally.n_unknown, ==, count_scopes (outer));
  g_assert_cmpuint (tally.n_reported, ==, count_extra_ends (spots, frames));
  return tally;
}

static void
test_no_mistake (void)
{
  for (const char *const *style = LINES ("direct", "unnamed", "wrapper", "real-clock"); *style;
       style++)
    for (const char *const *outer = LINES ("none", "macro", "level", "long-level", "deep"); *outer;
         outer++)
      assert_all_right (*style, 0, 0, *outer);
}

/* The surplus shows only after far more scopes have ended than a first look ahead takes in. */
static void
test_deep (void)
{
  for (guint spot = 0; spot < N_SPOTS; spot++)
    assert_all_right ("helper", 1u << spot, LATE_FRAME, "deep");
}

static void
test_correct_phases (void)
{
  Tally tally = play ("direct", 0, 0, "phases");

  g_assert_cmpuint (tally.n_right, ==, 2 * N_FRAMES + 2);
  g_assert_cmpuint (tally.n_reported, ==, 0);
}

/* The extra end is not in the function that began the scope. */
static void
test_other_function (gconstpointer outer)
{
  for (guint spot = 0; spot < N_SPOTS; spot++)
    {
      assert_all_right ("helper", 1u << spot, FIRST_FRAME, outer);
      assert_all_right ("helper", 1u << spot, LATE_FRAME, outer);
      assert_all_right ("helper", 1u << spot, ALL_FRAMES, outer);
    }
}

static void
test_real_clock (void)
{
  assert_all_right ("real-clock", 1u << 3, ALL_FRAMES, "none");
  assert_all_right ("real-clock", 1u << 4, LATE_FRAME, "level");
}

/* Earlier frames have shown which end belongs to which scope. */
static void
test_earlier_frames (gconstpointer outer)
{
  for (guint spot = 0; spot < N_SPOTS; spot++)
    {
      assert_all_right ("direct", 1u << spot, LATE_FRAME, outer);
      assert_all_right ("unnamed", 1u << spot, LATE_FRAME, outer);
    }
}

/* No surplus shows within the Level, so an end is left out only if the thread has had one before.
 * Otherwise the scopes that were cut short lie in a gap. */
static void
test_long_level (void)
{
  for (guint spot = 1; spot < N_SPOTS; spot++)
    {
      Tally first = play ("direct", 1u << spot, LATE_FRAME, "long-level");
      Tally second = play ("direct", 1u << spot, LATE_FRAME, "second-long-level");

      g_assert_cmpuint (first.n_right + first.n_hidden, ==, count_scopes ("level"));
      g_assert_cmpuint (first.n_reported, ==, 1);
      g_assert_cmpuint (second.n_right, ==, count_scopes ("level"));
      g_assert_cmpuint (second.n_reported, ==, 2);
    }
}

/* Nothing tells a function's two ends apart, but only that function's scope is affected. */
static void
test_same_function (gconstpointer outer)
{
  for (guint spot = 0; spot < N_SPOTS; spot++)
    g_assert_cmpuint (assert_none_wrong ("direct", 1u << spot, ALL_FRAMES, outer).n_unknown, ==,
                      count_extra_ends (1u << spot, ALL_FRAMES));
}

/* It does not matter which of two ends at one time is the extra one. */
static void
test_doubled_end (void)
{
  assert_all_right ("direct", 1u << N_SPOTS, ALL_FRAMES, "none");
  assert_all_right ("direct", 1u << N_SPOTS, ALL_FRAMES, "level");
}

static void
test_no_evidence (gconstpointer outer)
{
  for (guint spot = 0; spot < N_SPOTS; spot++)
    {
      assert_none_wrong ("unnamed", 1u << spot, ALL_FRAMES, outer);
      assert_none_wrong ("wrapper", 1u << spot, ALL_FRAMES, outer);
    }
}

static void
test_several_extra_ends (gconstpointer outer)
{
  for (guint first = 0; first < N_SPOTS; first++)
    for (guint second = 0; second < first; second++)
      {
        assert_none_wrong ("helper", 1u << first | 1u << second, ALL_FRAMES, outer);
        assert_none_wrong ("direct", 1u << first | 1u << second, ALL_FRAMES, outer);
        assert_all_right ("direct", 1u << first | 1u << second, LATE_FRAME, outer);
      }
}

/* The surplus comes after the scopes have been written, so their stretch is marked instead. */
static void
test_late_surplus (void)
{
  Tally tally = play ("helper", 1u << 5, FIRST_FRAME, "long-level");

  g_assert_cmpuint (tally.n_wrong, ==, 0);
  g_assert_cmpuint (tally.n_hidden, ==, 2);
  g_assert_cmpuint (tally.n_reported, ==, 1);

  tally = play ("unnamed", 1u << 5, LATE_FRAME, "long-level");
  g_assert_cmpuint (tally.n_wrong, ==, 0);
  g_assert_cmpuint (tally.n_hidden, ==, 2);
}

static void
add_for_outer (const char *name, GTestDataFunc func, const char *const *outers)
{
  for (; *outers != NULL; outers++)
    {
      g_autofree char *path = g_strdup_printf ("/extra-end/%s/%s", name, *outers);

      g_test_add_data_func (path, *outers, func);
    }
}

int
main (int argc, char **argv)
{
  fnl_test_game_init ();
  fnl_test_init (&argc, &argv);

  g_test_add_func ("/extra-end/no-mistake", test_no_mistake);
  g_test_add_func ("/extra-end/correct-phases", test_correct_phases);
  g_test_add_func ("/extra-end/deep", test_deep);
  g_test_add_func ("/extra-end/long-level", test_long_level);
  g_test_add_func ("/extra-end/real-clock", test_real_clock);
  g_test_add_func ("/extra-end/doubled", test_doubled_end);
  g_test_add_func ("/extra-end/late-surplus", test_late_surplus);
  add_for_outer ("other-function", test_other_function, LINES ("none", "macro", "level"));
  add_for_outer ("earlier-frames", test_earlier_frames, LINES ("none", "level"));
  add_for_outer ("same-function", test_same_function, LINES ("none", "level"));
  add_for_outer ("no-evidence", test_no_evidence, LINES ("none", "level"));
  add_for_outer ("several", test_several_extra_ends, LINES ("none", "level"));

  return g_test_run ();
}
