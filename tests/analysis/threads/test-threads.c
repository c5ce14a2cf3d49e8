/* A thread's states, its samples over time, and the triggers of both. */

#include "config.h"

#include "test-analysis.h"

#include "fnl-sampled-scene.h"
#include "fnl-test-session.h"
#include "triggers/fnl-trigger.h"

#define US FNL_MICROSECOND
#define MILLIS FNL_MILLISECOND

#define assert_range(range, from, to)                                                              \
  G_STMT_START                                                                                     \
  {                                                                                                \
    FnlRange checked = (range);                                                                    \
    g_assert_cmpint (checked.start, ==, (from));                                                   \
    g_assert_cmpint (checked.end, ==, (to));                                                       \
  }                                                                                                \
  G_STMT_END

static void
add_turn (FnlBuilder *builder, guint32 thread, FnlTime ready, FnlRange turn, guint32 waker)
{
  fnl_builder_add_context_switch (builder,
                                  &(FnlContextSwitch){ .ready = ready * US,
                                                       .start = turn.start * US,
                                                       .end = turn.end * US,
                                                       .thread = thread,
                                                       .waker = waker,
                                                       .core = thread },
                                  NULL);
}

/* In microseconds: A runs until 2000, is preempted until 5000, runs until 7000, and is blocked
 * until B wakes it at 9000. It runs again from 9500 to 20000, and after lost data from 30000. */
static FnlSession *
new_scheduled (void)
{
  static const FnlTime times[] = { 1000, 5100, 6000, 10000, 11400, 15000 };
  g_autoptr (FnlBuilder) builder = fnl_builder_new ();
  FnlTrackId a = fnl_test_add_thread (builder, "A", 1);

  fnl_test_add_thread (builder, "B", 2);
  add_turn (builder, 1, 0, (FnlRange){ 0, 2000 }, 0);
  add_turn (builder, 1, 2000, (FnlRange){ 5000, 7000 }, 0);
  add_turn (builder, 2, 8000, (FnlRange){ 8000, 9200 }, 0);
  add_turn (builder, 1, 9000, (FnlRange){ 9500, 20000 }, 2);
  add_turn (builder, 1, 30000, (FnlRange){ 30000, 31000 }, 0);
  fnl_builder_add_gap (builder, a, (FnlRange){ 22000 * US, 23000 * US });

  for (gsize i = 0; i < G_N_ELEMENTS (times); i++)
    fnl_builder_add_sample (builder, (FnlMoment){ times[i] * US, a }, MILLIS,
                            fnl_test_intern_stack (builder, "main"));

  return fnl_builder_finish (builder);
}

static void
test_states (void)
{
  static const FnlThreadStretch expected[] = {
    { { 0, 2000 }, FNL_THREAD_RUNNING },    { { 2000, 5000 }, FNL_THREAD_READY },
    { { 5000, 7000 }, FNL_THREAD_RUNNING }, { { 7000, 9000 }, FNL_THREAD_BLOCKED },
    { { 9000, 9500 }, FNL_THREAD_READY },   { { 9500, 20000 }, FNL_THREAD_RUNNING },
  };
  g_autoptr (FnlSession) session = new_scheduled ();

  for (const FnlThreadStretch *want = expected; want < expected + G_N_ELEMENTS (expected); want++)
    for (int at_end = 0; at_end <= 1; at_end++)
      {
        FnlThreadStretch got = fnl_thread_find_stretch (
            session, 0, at_end ? want->range.end * US - 1 : want->range.start * US);

        g_assert_cmpint (got.state, ==, want->state);
        assert_range (got.range, want->range.start * US, want->range.end * US);
      }

  /* Nothing is claimed around lost data, or outside a thread's first and last turn. */
  g_assert_cmpint (fnl_thread_find_stretch (session, 0, 25000 * US).state, ==, FNL_THREAD_UNKNOWN);
  g_assert_cmpint (fnl_thread_find_stretch (session, 1, 100 * US).state, ==, FNL_THREAD_UNKNOWN);
  g_assert_cmpint (fnl_thread_find_stretch (session, 1, 9300 * US).state, ==, FNL_THREAD_UNKNOWN);
}

static void
test_covers (void)
{
  static const FnlRange expected[] = {
    { 0, 1000 * US + 1 },
    { 1000 * US + 1, 5100 * US + 1 },   /* over the preemption */
    { 5100 * US + 1, 7000 * US },       /* on to the end of the turn */
    { 9500 * US, 10000 * US + 1 },      /* not back over the wait */
    { 10000 * US + 1, 11400 * US + 1 }, /* late, but not by much */
    { 14000 * US + 1, 15000 * US + 1 }, /* after a real gap */
  };
  g_autoptr (FnlSession) session = new_scheduled ();
  FnlCover cover;

  for (gsize i = 0; i < G_N_ELEMENTS (expected); i++)
    assert_range (fnl_thread_get_sample_cover (session, 0, i).range, expected[i].start,
                  expected[i].end);

  g_assert_true (fnl_thread_find_cover (session, 0, 6900 * US, &cover));
  g_assert_false (fnl_thread_find_cover (session, 0, 8000 * US, &cover));
  g_assert_false (fnl_thread_find_cover (session, 0, 13000 * US, &cover));
}

/* Polled states have turns of no length, and a timer's sample may come after many turns, at a
 * time when its thread seems to wait for a core. */
static void
test_cover_of_a_late_sample (void)
{
  g_autoptr (FnlBuilder) builder = fnl_builder_new ();
  FnlTrackId thread = fnl_test_add_thread (builder, "A", 1);
  g_autoptr (FnlSession) session = NULL;

  for (FnlTime at = 0; at < 100000; at += 5000)
    {
      add_turn (builder, 1, at, (FnlRange){ at + 2000, at + 2000 }, 0);
      add_turn (builder, 1, at + 2000, (FnlRange){ at + 4000, at + 5000 }, 0);
    }
  fnl_builder_add_sample (builder, (FnlMoment){ 98 * MILLIS - 1, thread }, 20 * MILLIS,
                          fnl_test_intern_stack (builder, "main"));
  session = fnl_builder_finish (builder);

  assert_range (fnl_thread_get_sample_cover (session, thread, 0).range, 2 * MILLIS, 98 * MILLIS);
}

static void
test_waker (void)
{
  g_autoptr (FnlSession) session = new_scheduled ();
  FnlItem item = fnl_item_find_stretch (session, 0, 12000 * US);
  FnlTrigger trigger = fnl_item_find_trigger (&item, session, NULL);

  g_assert_cmpint (trigger.kind, ==, FNL_TRIGGER_EARLIER_WAIT);
  assert_range (trigger.item.range, 7000 * US, 9000 * US);

  item = trigger.item;
  trigger = fnl_item_find_trigger (&item, session, NULL);
  g_assert_cmpint (trigger.kind, ==, FNL_TRIGGER_THREAD);
  g_assert_true (trigger.ends_wait);
  g_assert_cmpint (trigger.from.time, ==, 9000 * US);
  g_assert_cmpuint (trigger.item.track, ==, 1);
  assert_range (trigger.item.range, 8000 * US, 9200 * US);
}

static void
test_waker_without_a_track (void)
{
  g_autoptr (FnlBuilder) builder = fnl_builder_new ();
  g_autoptr (FnlSession) session = NULL;
  FnlItem item;

  fnl_test_add_thread (builder, "A", 1);
  add_turn (builder, 1, 0, (FnlRange){ 0, 1000 }, 0);
  add_turn (builder, 7, 4000, (FnlRange){ 4000, 6000 }, 0);
  add_turn (builder, 1, 5000, (FnlRange){ 5000, 8000 }, 7);
  session = fnl_builder_finish (builder);

  item = fnl_item_find_stretch (session, 0, 2000 * US);
  item = fnl_item_find_trigger (&item, session, NULL).item;
  g_assert_cmpint (item.kind, ==, FNL_ITEM_SPAN);
  g_assert_cmpstr (session->tracks[item.track]->info.name, ==, "Core 7");
  assert_range (item.range, 4000 * US, 6000 * US);
}

static void
test_holder (void)
{
  g_autoptr (FnlSession) session = fnl_sampled_scene_new (FALSE);
  FnlItem item = fnl_item_find_stretch (session, FNL_SAMPLED_MAIN, 30 * MILLIS);
  FnlTrigger trigger = fnl_item_find_trigger (&item, session, NULL);
  g_autofree char *stack =
      fnl_test_dup_stack (session, fnl_item_find_stack (&trigger.item, session));

  g_assert_cmpint (trigger.kind, ==, FNL_TRIGGER_LOCK);
  g_assert_cmpuint (trigger.item.track, ==, FNL_SAMPLED_LOADER);
  g_assert_cmpstr (stack, ==, "clone;load;parse");
  assert_range (trigger.item.range, 0, 60 * MILLIS);

  /* A wait that is still open lasts to the end, and nothing has ended it. */
  item = fnl_item_find_stretch (session, FNL_SAMPLED_LOADER, 80 * MILLIS);
  trigger = fnl_item_find_trigger (&item, session, NULL);
  assert_range (item.range, 60 * MILLIS, 100 * MILLIS);
  g_assert_cmpint (trigger.kind, ==, FNL_TRIGGER_NONE);
  g_assert_true (trigger.ends_wait);
}

/* A span that is mostly blocked leads to that stretch, and a holder's span beats its samples. */
static void
test_span_to_holder (void)
{
  g_autoptr (FnlBuilder) builder = fnl_builder_new ();
  FnlTrackId main = fnl_test_add_thread (builder, "Main", 1);
  FnlTrackId holder = fnl_test_add_thread (builder, "Holder", 2);
  FnlTimerId timer = fnl_builder_intern_timer (builder, FNL_TRACK_THREAD, "Work", -1);
  FnlItem item = fnl_item_of_span ((FnlSpanRef){ main });
  g_autoptr (FnlSession) session = NULL;
  FnlTrigger trigger;

  fnl_test_add_running (builder, main, (FnlRange){ 0, MILLIS }, "main");
  fnl_test_add_blocked (builder, main, (FnlRange){ MILLIS, 9 * MILLIS }, "main;libc!lock", holder);
  fnl_test_add_running (builder, main, (FnlRange){ 9 * MILLIS, 10 * MILLIS }, "main");
  fnl_test_add_running (builder, holder, (FnlRange){ 0, 9 * MILLIS }, "hold");
  for (FnlTrackId id = main; id <= holder; id++)
    fnl_track_writer_add_span (fnl_builder_get_track (builder, id), 0, 10 * MILLIS, timer,
                               FNL_NO_ARGS);
  session = fnl_builder_finish (builder);

  trigger = fnl_item_find_trigger (&item, session, NULL);
  g_assert_cmpint (trigger.kind, ==, FNL_TRIGGER_INNER_WAIT);
  assert_range (trigger.item.range, MILLIS, 9 * MILLIS);

  item = trigger.item;
  trigger = fnl_item_find_trigger (&item, session, NULL);
  g_assert_cmpint (trigger.kind, ==, FNL_TRIGGER_LOCK);
  g_assert_cmpint (trigger.item.kind, ==, FNL_ITEM_SPAN);
  g_assert_cmpuint (trigger.item.track, ==, holder);
}

/* Each wake-up that Android recorded between two threads is the trigger of a blocked stretch. */
static void
test_perfetto_wake_ups (void)
{
  g_autoptr (FnlSession) session = fnl_test_load_sample ("traces/android-startup.pftrace.gz");
  guint n_followed = 0;

  if (session == NULL)
    return;

  for (guint64 i = 0; i < session->context_switches.end; i += 7)
    {
      const FnlContextSwitch *turn = fnl_paged_array_get (&session->context_switches, i);
      FnlTrackId waker = fnl_session_find_thread (session, turn->waker);
      FnlItem item = fnl_item_find_stretch (
          session, fnl_session_find_thread (session, turn->thread), turn->ready - 1);

      if (turn->waker == 0 || turn->waker == turn->thread || waker == FNL_ID_NONE
          || item.kind == FNL_ITEM_NONE || item.stretch.state != FNL_THREAD_BLOCKED)
        continue;

      g_assert_cmpuint (fnl_item_find_trigger (&item, session, NULL).from.track, ==, waker);
      n_followed++;
    }

  g_assert_cmpuint (n_followed, >, 100);
}

void
add_thread_tests (void)
{
  g_test_add_func ("/threads/states", test_states);
  g_test_add_func ("/threads/covers", test_covers);
  g_test_add_func ("/threads/cover-of-a-late-sample", test_cover_of_a_late_sample);
  g_test_add_func ("/threads/waker", test_waker);
  g_test_add_func ("/threads/waker-without-a-track", test_waker_without_a_track);
  g_test_add_func ("/threads/holder", test_holder);
  g_test_add_func ("/threads/span-to-holder", test_span_to_holder);
  g_test_add_func ("/threads/perfetto-wake-ups", test_perfetto_wake_ups);
}
