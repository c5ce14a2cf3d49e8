#include "config.h"

#include "test-model.h"

#include "build/fnl-builder.h"
#include "spans/fnl-span-walker.h"

typedef struct
{
  FnlBuilder *builder;
  FnlTrackWriter *track;
} Fixture;

static void
set_up (Fixture *fixture, gconstpointer data)
{
  fixture->builder = fnl_builder_new ();
  fixture->track = fnl_builder_add_track (fixture->builder, FNL_TRACK_THREAD, "Main");
}

static void
tear_down (Fixture *fixture, gconstpointer data)
{
  fnl_builder_free (fixture->builder);
}

static FnlTimerId
timer (Fixture *fixture, const char *name)
{
  return fnl_builder_intern_timer (fixture->builder, FNL_TRACK_THREAD, name, -1);
}

static void
add (Fixture *fixture, const char *name, FnlTime start, FnlTime end)
{
  fnl_track_writer_add_span (fixture->track, start, end, timer (fixture, name), FNL_NO_ARGS);
}

static void
begin (Fixture *fixture, const char *name, FnlTime time)
{
  fnl_track_writer_begin (fixture->track, time, timer (fixture, name), FNL_NO_ARGS);
}

/* Walks the lanes, as "A0-10 .B1-4 | C5-20", and checks each span's parent on the way. */
static char *
describe (const FnlSession *session)
{
  const FnlTrack *track = session->tracks[0];
  GString *text = g_string_new (NULL);

  for (guint lane = 0; lane < track->n_lanes; lane++)
    {
      g_autoptr (FnlSpanWalker) walker = fnl_span_walker_new (&track->lanes[lane], FNL_RANGE_ALL);
      FnlSpanRef ancestors[16];
      FnlSpan span;

      g_string_append (text, lane > 0 ? " |" : "");
      while (fnl_span_walker_read (walker, &span, 1) > 0)
        {
          FnlSpanRef ref = ancestors[span.depth] = fnl_track_find_span (track, lane, &span);
          guint64 first;
          guint64 end;

          g_string_append_printf (text, "%s%.*s%s%d-%d%s", text->len > 0 ? " " : "", span.depth,
                                  "........", fnl_session_get_timer (session, span.timer)->name,
                                  (int) span.start, (int) span.end,
                                  span.flags & FNL_SPAN_OPEN ? "+" : "");
          if (span.depth == 0)
            continue;

          g_assert_true (
              fnl_span_ref_equal (fnl_track_get_parent (track, ref), ancestors[span.depth - 1]));
          fnl_track_get_children (track, ancestors[span.depth - 1], &first, &end);
          g_assert_true (first <= ref.index && ref.index < end);
        }
    }

  for (guint64 i = 0; i < session->problems.end; i++)
    g_string_append_printf (text, " !%s",
                            fnl_paged_array_at (&session->problems, FnlProblem, i)->code);

  return g_string_free (text, FALSE);
}

static void
assert_session (FnlSession *session, const char *expected)
{
  g_autofree char *text = describe (session);

  g_assert_cmpstr (text, ==, expected);
  fnl_session_unref (session);
}

static void
test_overlap_opens_a_lane (Fixture *fixture, gconstpointer data)
{
  add (fixture, "Both", 35, 40);
  add (fixture, "Late", 60, 70);
  add (fixture, "B", 30, 80);
  add (fixture, "Early", 5, 10);
  add (fixture, "A", 0, 50);
  add (fixture, "C", 80, 90);
  assert_session (fnl_builder_finish (fixture->builder),
                  "A0-50 .Early5-10 C80-90 | B30-80 .Both35-40 .Late60-70");
}

static void
test_ties (Fixture *fixture, gconstpointer data)
{
  add (fixture, "Inner", 0, 10);
  add (fixture, "Zero", 0, 0);
  fnl_track_writer_settle (fixture->track, 0);
  add (fixture, "Outer", 0, 10);
  add (fixture, "After", 10, 10);
  assert_session (fnl_builder_finish (fixture->builder),
                  "Outer0-10 .Inner0-10 ..Zero0-0 After10-10");
}

static void
test_families (Fixture *fixture, gconstpointer data)
{
  fnl_track_writer_add_family_span (fixture->track, 0, 10, timer (fixture, "A"), FNL_NO_ARGS, 1);
  fnl_track_writer_add_family_span (fixture->track, 1, 9, timer (fixture, "B"), FNL_NO_ARGS, 2);
  fnl_track_writer_add_family_span (fixture->track, 2, 3, timer (fixture, "C"), FNL_NO_ARGS, 1);
  assert_session (fnl_builder_finish (fixture->builder), "A0-10 .C2-3 | B1-9");
}

static void
test_late_span_stays_whole (Fixture *fixture, gconstpointer data)
{
  add (fixture, "A", 10, 20);
  fnl_track_writer_settle (fixture->track, 15);
  add (fixture, "Late", 0, 30);
  add (fixture, "Open", 40, FNL_TIME_NONE);
  add (fixture, "Child", 45, 50);
  assert_session (fnl_builder_finish (fixture->builder),
                  "A10-20 Open40-50+ .Child45-50 | Late0-30");
}

static void
test_empty_scopes_keep_their_parents (Fixture *fixture, gconstpointer data)
{
  static const char *const events[] = { "A",      "Last", NULL, NULL,   "Empty",
                                        "Inside", NULL,   NULL, "Bare", NULL };

  for (guint i = 0; i < G_N_ELEMENTS (events); i++)
    if (events[i] != NULL)
      begin (fixture, events[i], i == 0 ? 0 : 5);
    else
      fnl_track_writer_end (fixture->track, 5);
  begin (fixture, "B", 6);
  fnl_track_writer_end (fixture->track, 7);
  begin (fixture, "C", 7);
  begin (fixture, "First", 7);
  fnl_track_writer_end (fixture->track, 7);
  fnl_track_writer_end (fixture->track, 9);
  assert_session (fnl_builder_finish (fixture->builder),
                  "A0-5 .Last5-5 Empty5-5 .Inside5-5 Bare5-5 B6-7 C7-9 .First7-7");
}

static void
test_snapshots_show_open_scopes (Fixture *fixture, gconstpointer data)
{
  FnlSession *early;

  fnl_track_writer_end (fixture->track, 0);
  begin (fixture, "A", 1);
  begin (fixture, "B", 4);
  fnl_builder_extend (fixture->builder, 6);
  early = fnl_builder_snapshot (fixture->builder);
  fnl_track_writer_end (fixture->track, 3);
  fnl_track_writer_end (fixture->track, 9);

  assert_session (fnl_builder_finish (fixture->builder), "A1-9 .B4-4 !stray-end !time-reversed");
  assert_session (early, "A1-6+ .B4-6+ !stray-end");
}

static void
test_end_at_depth (Fixture *fixture, gconstpointer data)
{
  begin (fixture, "Inner", 0);
  begin (fixture, "Outer", 0);
  fnl_track_writer_end_at_depth (fixture->track, 0, 3);
  begin (fixture, "Crossing", 4);
  fnl_track_writer_end_at_depth (fixture->track, 0, 6);
  fnl_track_writer_end (fixture->track, 8);
  assert_session (fnl_builder_finish (fixture->builder),
                  "Outer0-6 .Inner0-3 .Crossing4-6 Crossing6-8 !split-span");
}

/* With ties, stray ends and times that run backwards, and enough spans to seal chunks. */
static void
test_batches_equal_single_events (Fixture *fixture, gconstpointer data)
{
  FnlTrackWriter *singly = fnl_builder_add_track (fixture->builder, FNL_TRACK_THREAD, "Singly");
  const FnlTimerId timers[] = { timer (fixture, "A"), timer (fixture, "B") };
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  g_autoptr (FnlSession) session = NULL;
  FnlTime time = 0;

  for (guint batch = 0; batch < 500; batch++)
    {
      FnlScopeEvent events[200];
      guint8 args[] = { FNL_ARG_STRING + 1, 0, 0 }; /* an empty text without a key */

      for (guint i = 0; i < G_N_ELEMENTS (events); i++)
        {
          gboolean is_end =
              g_rand_int_range (rand, -1, 8) < (int) fnl_track_writer_get_depth (singly);

          time += g_rand_int_range (rand, -1, 4);
          events[i] = (FnlScopeEvent){ time, is_end ? FNL_ID_NONE : timers[g_rand_boolean (rand)] };
          if (is_end)
            fnl_track_writer_end (singly, time);
          else
            fnl_track_writer_begin (singly, time, events[i].timer, FNL_NO_ARGS);
        }

      fnl_track_writer_add_events (fixture->track, events, G_N_ELEMENTS (events));
      fnl_track_writer_add_args (fixture->track, (FnlArgs){ args, sizeof args });
      fnl_track_writer_add_args (singly, (FnlArgs){ args, sizeof args });
    }

  session = fnl_builder_finish (fixture->builder);
  g_assert_cmpuint (session->tracks[0]->n_spans, ==, session->tracks[1]->n_spans);
  for (guint depth = 0; depth < session->tracks[1]->lanes[0].n_rows; depth++)
    for (guint64 i = 0; i < fnl_track_get_row (session->tracks[1], 0, depth)->end; i++)
      {
        FnlSpanRef refs[] = { { 0, 0, depth, i }, { 1, 0, depth, i } };
        FnlSpan spans[2];

        g_assert_true (fnl_session_get_span (session, refs[0], &spans[0]));
        g_assert_true (fnl_session_get_span (session, refs[1], &spans[1]));
        g_assert_cmpmem (&spans[0], sizeof (FnlSpan), &spans[1], sizeof (FnlSpan));
        g_assert_cmpuint (fnl_track_get_span_args (session->tracks[0], refs[0]).size, ==,
                          fnl_track_get_span_args (session->tracks[1], refs[1]).size);
      }
}

static void
test_limits (Fixture *fixture, gconstpointer data)
{
  g_autoptr (FnlSession) session = NULL;

  for (guint i = 0; i < FNL_MAX_DEPTH + 10; i++)
    begin (fixture, "Deep", i);
  for (guint i = 0; i < FNL_MAX_DEPTH + 10; i++)
    fnl_track_writer_end (fixture->track, 10000 + i);
  add (fixture, "Far", G_MAXINT64 - 5, G_MAXINT64);
  session = fnl_builder_finish (fixture->builder);

  g_assert_cmpuint (fnl_session_get_counts (session).cpu_spans, ==, FNL_MAX_DEPTH);
  g_assert_cmpuint (session->problems.end, ==, 2);
  g_assert_cmpstr (fnl_paged_array_at (&session->problems, FnlProblem, 0)->code, ==, "bad-time");
  g_assert_cmpuint (fnl_paged_array_at (&session->problems, FnlProblem, 1)->count, ==, 10);
  g_assert_true (fnl_session_is_lossy (session));
}

/* Whatever the order and the overlaps, every span is kept whole, inside the one above it. */
static void
test_random_spans (Fixture *fixture, gconstpointer data)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  g_autoptr (FnlSession) session = NULL;
  FnlTime expected = 0;
  FnlTime total = 0;
  guint count = 0;

  for (guint i = 0; i < 5000; i++)
    {
      FnlTime start = 10 * i + g_rand_int_range (rand, -200, 200);
      FnlTime length = g_rand_int_range (rand, 0, 1 << g_rand_int_range (rand, 1, 10));

      add (fixture, "A", start, start + length);
      expected += length;
      if (i % 50 == 0)
        fnl_track_writer_settle (fixture->track, 10 * i - 150);
    }
  session = fnl_builder_finish (fixture->builder);

  for (guint lane = 0; lane < session->tracks[0]->n_lanes; lane++)
    {
      g_autoptr (FnlSpanWalker) walker =
          fnl_span_walker_new (&session->tracks[0]->lanes[lane], FNL_RANGE_ALL);
      FnlSpan latest[64] = { 0 };
      FnlSpan span;

      for (; fnl_span_walker_read (walker, &span, 1) > 0; count++)
        {
          g_assert_true (span.depth == 0
                         || (latest[span.depth - 1].start <= span.start
                             && span.end <= latest[span.depth - 1].end));
          latest[span.depth] = span;
          total += span.end - span.start;
        }
    }
  g_assert_cmpuint (count, ==, 5000);
  g_assert_cmpint (total, ==, expected);
}

void
add_nesting_tests (void)
{
#define ADD(name, func) g_test_add ("/nesting/" name, Fixture, NULL, set_up, func, tear_down)
  ADD ("overlap-opens-a-lane", test_overlap_opens_a_lane);
  ADD ("ties", test_ties);
  ADD ("families", test_families);
  ADD ("late-span-stays-whole", test_late_span_stays_whole);
  ADD ("empty-scopes-keep-their-parents", test_empty_scopes_keep_their_parents);
  ADD ("snapshots-show-open-scopes", test_snapshots_show_open_scopes);
  ADD ("end-at-depth", test_end_at_depth);
  ADD ("batches-equal-single-events", test_batches_equal_single_events);
  ADD ("limits", test_limits);
  ADD ("random", test_random_spans);
#undef ADD
}
