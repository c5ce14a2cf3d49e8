/* <fenceline/trace.hpp>, and fibers. */

#include "config.h"

#include "fnl-test-game.h"

#define SPAN(spans, index) g_array_index (spans, FnlSpan, index)

static void
test_names_and_arguments (void)
{
  g_autoptr (FnlSession) session = fnl_test_game_record (SCENES_PATH, "names", "");

  fnl_test_assert_dump_is (session, FNL_DUMP_TRACKS | FNL_DUMP_PROBLEMS,
                           "thread -/Main\n"
                           " T..T Physics::Update\n"
                           " T..T Audio::Update\n"
                           "  T..T Audio::Update::lambda\n"
                           " T..T Typed int=-4 bool=1 enum=3 float=0.5 "
                           "hash='18446744073709551615' literal='a' string='b' view='c'\n");
}

static void
test_shared_lock (void)
{
  g_autoptr (FnlSession) session = fnl_test_game_record (SCENES_PATH, "shared-lock", "");

  g_assert_cmpuint (fnl_session_get_counts (session).flows, ==, 3);
  fnl_test_assert_dump_has (session, FNL_DUMP_TRACKS | FNL_DUMP_FLOWS,
                            LINES ("thread -/Writer\n T..T World\n T..T World\n",
                                   "flow World T@Main (Write) > T@Reader 1 (World)\n",
                                   "flow World T@Main (Write) > T@Reader 2 (World)\n",
                                   "flow World T@Main (Read) > T@Writer (World)\n"));
  fnl_test_assert_dump_is (session, FNL_DUMP_PROBLEMS, "");
}

/* One moves to another thread, which lets it wait 20 ms. The next is destroyed while suspended. */
static void
test_coroutines (void)
{
  g_autoptr (FnlSession) session = fnl_test_game_record (SCENES_PATH, "coroutines", "");
  g_autoptr (GArray) parked = fnl_test_list_spans (session, "Parked");

  fnl_test_assert_dump_is (session, FNL_DUMP_TRACKS | FNL_DUMP_PROBLEMS,
                           "thread -/Fiber 1\n"
                           " T..T load answer=7\n  T..T Parked\n  T..T Parse\n"
                           " T..T Cancelled\n  T..T Parked\n"
                           "thread -/Loader\n T..T Coroutine fiber=1\n"
                           "thread -/Main\n T..T Start\n  T..T Coroutine fiber=1\n"
                           "  T..T Coroutine fiber=1\n  T..T Coroutine fiber=1\n");
  g_assert_cmpint (SPAN (parked, 0).end - SPAN (parked, 0).start, >, 19 * FNL_MILLISECOND);
  g_assert_true (fnl_session_get_timer (session, SPAN (parked, 0).timer)->flags
                 & FNL_TIMER_IS_WAIT);
}

/* A fiber is resumed twice at once, and freed within a scope. A thread exits within a fiber, and
 * one fiber runs another. */
static void
test_fiber_mishaps (void)
{
  g_autoptr (FnlSession) session = fnl_test_game_record (SCENES_PATH, "fiber-mishaps", "");

  fnl_test_assert_dump_is (session, FNL_DUMP_TRACKS | FNL_DUMP_PROBLEMS,
                           "thread -/Fiber 1\n"
                           " T..T Left open\n  T..T Parked\n T..T Call\n  T..T Parked\n"
                           "thread -/Fiber 2\n T..T Called\n"
                           "thread -/Main\n T..T Killed fiber=1\n T..T Outer fiber=1\n"
                           " T..T Inner fiber=2\n T..T Outer fiber=1\n"
                           "thread -/scenes\n T..T Outer fiber=1\n"
                           "loss fiber-in-use x1\n");
}

static void
test_many_fibers (void)
{
  g_autoptr (FnlSession) session = fnl_test_game_record (SCENES_PATH, "many-fibers", "");
  g_autoptr (GArray) steps = fnl_test_list_spans (session, "Step");
  g_autoptr (GArray) parked = fnl_test_list_spans (session, "Parked");
  g_autoptr (GArray) turns = fnl_test_list_spans (session, "Job");

  fnl_test_assert_dump_is (session, FNL_DUMP_PROBLEMS, "");
  g_assert_cmpuint (turns->len, ==, 64 * 200);
  g_assert_cmpuint (steps->len, ==, 64 * 100);
  g_assert_cmpuint (parked->len, ==, steps->len);
  for (guint i = 0; i < steps->len; i++)
    {
      g_assert_cmpint (SPAN (steps, i).start, <=, SPAN (parked, i).start);
      g_assert_cmpint (SPAN (parked, i).end, <=, SPAN (steps, i).end);
    }
}

int
main (int argc, char **argv)
{
  fnl_test_game_init ();
  fnl_test_init (&argc, &argv);

  g_test_add_func ("/trace-cpp/names-and-arguments", test_names_and_arguments);
  g_test_add_func ("/trace-cpp/shared-lock", test_shared_lock);
  g_test_add_func ("/trace-cpp/coroutines", test_coroutines);
  g_test_add_func ("/trace-cpp/fiber-mishaps", test_fiber_mishaps);
  g_test_add_func ("/trace-cpp/many-fibers", test_many_fibers);

  return g_test_run ();
}
