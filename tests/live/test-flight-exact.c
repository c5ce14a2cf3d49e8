/* What a flight recorder shows is what it saves, and what a whole recording has for that time. */

#include "config.h"

#include "explain/fnl-explain.h"
#include "fnl-counter-table.h"
#include "fnl-log-table.h"
#include "fnl-session-private.h"
#include "fnl-test-session.h"
#include "frame-stats/fnl-stat-tables.h"
#include "frames/fnl-frame-rate.h"
#include "frames/fnl-hitches.h"
#include "frames/fnl-limiter.h"
#include "gpu-memory/fnl-gpu-memory-tables.h"
#include "gpu/fnl-fences.h"
#include "gpu/fnl-pass-tables.h"
#include "gpu/fnl-queue-idle.h"
#include "state/fnl-timeline-controls.h"
#include "tasks/fnl-task-table.h"
#include "test-flight.h"
#include "timers/fnl-call-tree.h"
#include "timers/fnl-timer-stats.h"

/* The lines of all panels. Rows are sorted, since those that tie come in the order of their ids. */
typedef struct
{
  FnlSession *session;
  FnlRange range;
  GPtrArray *lines;
} Panels;

static int
compare_lines (gconstpointer a, gconstpointer b)
{
  return strcmp (*(const char *const *) a, *(const char *const *) b);
}

/* Takes @table. */
static void
add_table (Panels *self, const char *title, FnlTable *table)
{
  g_autoptr (GString) csv = g_string_new (NULL);

  g_assert_nonnull (table);
  fnl_table_append_csv (table, NULL, csv);
  for (const char *line = csv->str, *end; (end = strchr (line, '\n')) != NULL; line = end + 1)
    g_ptr_array_add (self->lines, g_strdup_printf ("%s: %.*s", title, (int) (end - line), line));
  fnl_table_unref (table);
}

static void
add_timers (Panels *self)
{
  FnlSession *session = self->session;
  FnlTimerId level = fnl_session_find_timer (session, FNL_TRACK_THREAD, "Level");

  for (FnlQueryMode mode = FNL_PER_INSTANCE; mode <= FNL_PER_GPU_FRAME; mode++)
    add_table (self, "timers",
               fnl_timer_table_new (session, &(FnlQuery){ self->range, NULL, mode }, NULL, NULL));

  for (FnlCallDirection direction = FNL_CALLERS; direction <= FNL_CALLEES; direction++)
    add_table (
        self, "calls",
        fnl_call_tree_new (session, &(FnlQuery){ self->range }, level, direction, NULL, NULL));
}

static void
add_frames (Panels *self)
{
  FnlSession *session = self->session;
  g_autoptr (FnlFrameRate) rate = fnl_frame_rate_new (session, self->range, FNL_DEFAULT_BUDGET, 20);
  g_autoptr (FnlFrameLimits) limits = fnl_frame_limits_new (session, self->range, NULL, NULL, NULL);
  const FnlPagedArray *frames = &session->frames[FNL_FRAME_GAME];
  const guint64 explained[] = { frames->first, frames->end - 1 };

  add_table (self, "frame rate", fnl_frame_rate_table_new (rate, session));
  add_table (self, "limiters", fnl_limiter_table_new (session, limits, self->range));
  add_table (self, "limits", fnl_frame_limit_table_new (session, limits));
  add_table (self, "hitches", fnl_hitch_table_new (session, self->range, 15500 * FNL_MICROSECOND));

  for (gsize i = 0; i < G_N_ELEMENTS (explained); i++)
    {
      g_autoptr (FnlExplanation) explanation =
          fnl_explanation_new (session, explained[i], self->range, NULL, NULL, NULL);

      g_ptr_array_add (self->lines, fnl_verdict_dup_text (&explanation->verdict));
      add_table (self, "suspects", fnl_table_ref (explanation->suspects));
      add_table (self, "nearby", fnl_table_ref (explanation->nearby));
      add_table (self, "path", fnl_table_ref (explanation->steps));
    }
}

static void
add_gpu (Panels *self)
{
  FnlSession *session = self->session;
  g_autoptr (GArray) idles = fnl_idle_list (session, self->range, NULL, NULL);
  g_autoptr (FnlPasses) passes = fnl_passes_new (session, self->range, NULL, NULL);

  add_table (self, "queues", fnl_queue_table_new (session, self->range, idles));
  add_table (self, "idle causes", fnl_idle_cause_table_new (session, self->range, idles));
  add_table (self, "idle", fnl_idle_table_new (session, idles));
  add_table (self, "fences", fnl_fence_table_new (session, self->range, NULL, NULL));
  add_table (self, "passes", fnl_pass_table_new (passes, FNL_DEFAULT_BUDGET, 0));
  add_table (self, "pipeline", fnl_pipeline_table_new (passes, 0));

  for (guint i = 0; i < session->memory_snapshots->len; i++)
    add_table (self, "heaps", fnl_heap_table_new (session->memory_snapshots->pdata[i], 0));
}

static void
add_records (Panels *self)
{
  FnlSession *session = self->session;

  add_table (self, "counters", fnl_counter_table_new (session, self->range, NULL, NULL));
  add_table (self, "log", fnl_log_table_new (session, self->range, FNL_LOG_DEBUG));
  add_table (self, "tasks",
             fnl_task_table_new (session, self->range, FNL_TASK_TIMES_ABSOLUTE, NULL, NULL));

  for (guint i = 0; i < fnl_stat_sheet_count (session); i++)
    {
      g_autoptr (FnlStatSheet) sheet = fnl_stat_sheet_new (session, i, NULL, NULL);

      add_table (self, "series", fnl_series_table_new (sheet, self->range, FALSE, NULL, NULL));
      add_table (self, "events", fnl_stat_event_table_new (sheet, self->range));
    }

  for (guint64 i = 0; i < session->problems.end; i++)
    g_ptr_array_add (self->lines, fnl_session_dup_problem_text (
                                      session, fnl_paged_array_get (&session->problems, i)));
}

static GPtrArray *
list_panel_lines (FnlSession *session, FnlRange range)
{
  Panels panels = { session, range, g_ptr_array_new_with_free_func (g_free) };

  add_timers (&panels);
  add_frames (&panels);
  add_gpu (&panels);
  add_records (&panels);
  g_ptr_array_sort (panels.lines, compare_lines);

  return panels.lines;
}

static void
assert_same_panels (FnlSession *live, FnlSession *saved, FnlRange range)
{
  g_autoptr (GPtrArray) shown = list_panel_lines (live, range);
  g_autoptr (GPtrArray) expected = list_panel_lines (saved, range);

  for (guint i = 0; i < MIN (shown->len, expected->len); i++)
    g_assert_cmpstr (shown->pdata[i], ==, expected->pdata[i]);
  g_assert_cmpuint (shown->len, ==, expected->len);
}

static void
assert_shows_what_it_saves (FnlSession *live, GRand *rand)
{
  g_autoptr (FnlSession) loaded = save_and_load (live, FNL_RANGE_ALL);
  g_autoptr (FnlSession) saved = fnl_session_copy (loaded);
  FnlSessionCounts counts[] = { fnl_session_get_counts (live), fnl_session_get_counts (saved) };
  FnlTime length = fnl_range_length (live->extent);

  /* A file's ruler counts from its own start. */
  saved->origin = live->origin;

  g_assert_true (fnl_range_equal (live->extent, saved->extent));
  g_assert_cmpmem (&counts[0], sizeof counts[0], &counts[1], sizeof counts[1]);
  assert_same_panels (live, saved, FNL_RANGE_ALL);
  assert_same_panels (
      live, saved,
      (FnlRange){ live->extent.start - length,
                  live->extent.end - g_rand_int_range (rand, 0, (int) length / 2) });
}

/* If an id were handed out while it is in use, both sides above would be wrong alike. */
static void
assert_keeps_the_truth (FnlSession *live, FnlSession *whole)
{
  g_autoptr (FnlSession) saved = save_and_load (live, FNL_RANGE_ALL);
  g_autoptr (FnlSession) expected =
      save_and_load (whole, (FnlRange){ live->extent.start, FNL_TIME_LIMIT });

  fnl_test_assert_same_session (saved, expected,
                                FNL_DUMP_TRACKS | FNL_DUMP_FRAMES | FNL_DUMP_MARKERS
                                    | FNL_DUMP_FLOWS | FNL_DUMP_FRAME_STATS);
}

static void
test_panels (gconstpointer data)
{
  for (guint32 seed = 1; seed <= (g_test_thorough () ? 40 : 4); seed++)
    {
      g_autoptr (GRand) rand = g_rand_new_with_seed (seed);
      FnlTestFlightPlan plan = { data, .fresh_kinds = FNL_FRESH_ALL,
                                 .n_fresh = seed % 2 != 0 ? 8 : 0, .seed = seed };
      g_autoptr (FnlTestFlight) whole = fnl_test_flight_new (&plan);
      g_autoptr (FnlTestFlight) flight = NULL;

      if (seed % 4 == 3)
        plan.settings.keep_size = 3 << 19;
      else
        plan.settings.keep_time =
            g_rand_int_range (rand, 100000000, plan.n_fresh > 0 ? 200000000 : 700000000);
      flight = fnl_test_flight_new (&plan);

      for (guint round = 0; round < 3; round++)
        {
          guint n_frames = g_rand_int_range (rand, 60, 90);
          FnlSession *live;

          fnl_test_flight_play (whole, n_frames);
          fnl_test_flight_play (flight, n_frames);
          live = fnl_test_flight_get_session (flight);

          g_test_message ("seed %u, round %u", seed, round);
          g_assert_cmpint (live->extent.start, >, live->origin);
          assert_shows_what_it_saves (live, rand);
          assert_keeps_the_truth (live, fnl_test_flight_get_session (whole));
        }
    }
}

static FnlStrip *
find_strip (FnlTimeline *timeline, const char *name)
{
  const GPtrArray *strips = fnl_timeline_get_scene (timeline)->strips;

  for (guint i = 0; i < strips->len; i++)
    if (g_str_equal (((FnlStrip *) strips->pdata[i])->name, name)
        && ((FnlStrip *) strips->pdata[i])->kind == FNL_STRIP_TRACK)
      return strips->pdata[i];

  return NULL;
}

static void
play_into (FnlTimeline *timeline, FnlTestFlight *flight, guint n_rounds)
{
  for (guint i = 0; i < n_rounds; i++)
    {
      fnl_test_flight_play (flight, 12);
      fnl_timeline_set_session (timeline, fnl_test_flight_get_session (flight));
    }
}

/* What the user chose stays with the things that stay, and passes to nothing else. */
static void
test_timeline (void)
{
  g_autoptr (FnlTestFlight) flight =
      fnl_test_flight_new (&(FnlTestFlightPlan){ &fnl_fenceline_protocol,
                                                 { .keep_time = 100 * FNL_MILLISECOND },
                                                 1 << FNL_FRESH_THREADS | 1 << FNL_FRESH_NAMES,
                                                 20 });
  g_autoptr (FnlTimeline) timeline = fnl_timeline_new ();
  g_autofree char *short_lived = NULL;
  g_autofree char *title = NULL;
  g_autofree char *description = NULL;
  const FnlSession *session;
  FnlStrip *strip = NULL;

  play_into (timeline, flight, 8);
  session = fnl_timeline_get_session (timeline);
  for (FnlTrackId id = 0; id < session->n_tracks; id++)
    if (!fnl_track_is_empty (session->tracks[id]))
      strip = fnl_scene_get_track_strip (fnl_timeline_get_scene (timeline), id);
  g_assert_nonnull (strip);
  short_lived = g_strdup (strip->name);
  g_assert_true (g_str_has_prefix (short_lived, "Fresh threads"));

  fnl_timeline_set_strip_hidden (timeline, strip, TRUE);
  fnl_timeline_set_strip_hidden (timeline, find_strip (timeline, "Worker"), TRUE);
  fnl_selection_set_item (
      fnl_timeline_get_selection (timeline),
      &(FnlItem){ FNL_ITEM_SPAN, .span = { find_strip (timeline, "Main")->id } });
  fnl_timeline_set_view (timeline, session->extent);
  g_assert_false (fnl_selection_is_dropped (fnl_timeline_get_selection (timeline),
                                            fnl_timeline_get_view (timeline)));

  play_into (timeline, flight, 8);
  g_assert_null (find_strip (timeline, short_lived));
  g_assert_false (strip->is_hidden);
  g_assert_true (find_strip (timeline, "Worker")->is_hidden);
  title = fnl_item_dup_title (fnl_selection_get_item (fnl_timeline_get_selection (timeline)),
                              fnl_timeline_get_session (timeline));
  g_assert_cmpstr (title, ==, "Level");

  description = fnl_timeline_dup_description (timeline);
  g_assert_nonnull (strstr (description, "Dropped by the flight recorder"));
  while (fnl_timeline_is_busy (timeline))
    g_main_context_iteration (NULL, TRUE);
}

void
test_flight_add_exactness_tests (void)
{
  g_test_add_data_func ("/flight/exact/fnl", &fnl_fenceline_protocol, test_panels);
  g_test_add_data_func ("/flight/exact/unreal", &fnl_unreal_protocol, test_panels);
  g_test_add_func ("/flight/exact/timeline", test_timeline);
}
