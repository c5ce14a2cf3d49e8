#include "config.h"

#include "test-timeline.h"

#include "fnl-test-scene.h"
#include "state/fnl-timeline-controls.h"

#define MS FNL_MILLISECOND

static FnlTimeline *
new_timeline (FnlSession *session)
{
  FnlTimeline *timeline = fnl_timeline_new ();

  fnl_timeline_set_session (timeline, session);
  fnl_session_unref (session);

  return timeline;
}

static void
wait_for_search (FnlTimeline *timeline, const char *text)
{
  g_object_set (timeline, "search", text, NULL);
  while (fnl_timeline_is_busy (timeline))
    g_main_context_iteration (NULL, TRUE);
}

/* Stepping goes through every match once in each direction, among equal times and in dense rows
 * too. */
static void
test_steps_through_all_matches (void)
{
  g_autoptr (FnlBuilder) builder = fnl_builder_new ();
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  g_autoptr (FnlTimeline) timeline = NULL;
  g_autoptr (GArray) order = g_array_new (FALSE, FALSE, sizeof (FnlSpanRef));
  FnlTimerId needle = fnl_builder_intern_timer (builder, FNL_TRACK_THREAD, "Needle", -1);
  FnlTimerId hay = fnl_builder_intern_timer (builder, FNL_TRACK_THREAD, "Hay", -1);
  guint64 expected = 0;
  guint64 count, selected;
  FnlTime last = 0;

  for (guint track = 0; track < 3; track++)
    {
      FnlTrackWriter *writer = fnl_builder_add_track (builder, FNL_TRACK_THREAD, "Thread");

      for (guint i = 0; i < (track == 0 ? 70000 : 3000); i++)
        {
          gboolean is_needle = i < 3000 && g_rand_int_range (rand, 0, 20) == 0;

          fnl_track_writer_begin (writer, i / 3, is_needle ? needle : hay, FNL_NO_ARGS);
          fnl_track_writer_end (writer, i / 3);
          expected += is_needle;
        }
    }
  timeline = new_timeline (fnl_builder_finish (builder));
  g_object_set (timeline, "search", "hay", NULL);
  g_assert_false (fnl_timeline_is_awaiting_match (timeline));
  fnl_timeline_step_match (timeline, TRUE);
  g_assert_true (fnl_timeline_is_awaiting_match (timeline));

  /* Another search drops the step that waited. */
  wait_for_search (timeline, "needle");
  g_assert_false (fnl_timeline_is_awaiting_match (timeline));
  g_assert_true (fnl_timeline_get_match_count (timeline, &count, &selected));
  g_assert_cmpuint (count, ==, expected);

  for (guint64 i = 0; i < expected; i++)
    {
      FnlSpan span;

      fnl_timeline_step_match (timeline, TRUE);
      g_assert_true (fnl_session_get_span (
          fnl_timeline_get_session (timeline),
          fnl_selection_get_item (fnl_timeline_get_selection (timeline))->span, &span));
      g_assert_cmpuint (span.timer, ==, needle);
      g_assert_cmpint (span.start, >=, last);
      last = span.start;
      g_assert_true (fnl_timeline_get_match_count (timeline, &count, &selected));
      g_assert_cmpuint (selected, ==, i + 1);
      g_array_append_val (order,
                          fnl_selection_get_item (fnl_timeline_get_selection (timeline))->span);
    }

  fnl_timeline_step_match (timeline, TRUE);
  for (guint i = order->len; i-- > 0;)
    {
      fnl_timeline_step_match (timeline, FALSE);
      g_assert_true (
          fnl_span_ref_equal (fnl_selection_get_item (fnl_timeline_get_selection (timeline))->span,
                              g_array_index (order, FnlSpanRef, i)));
    }

  wait_for_search (timeline, "hay");
  g_assert_true (fnl_timeline_get_match_count (timeline, &count, &selected));
  g_assert_cmpuint (count, ==, 76000 - expected);
  g_assert_cmpuint (selected, ==, 0);

  /* The first track is dense, and alone has the last 67,000 spans. */
  fnl_timeline_go_to_span (timeline, (FnlSpanRef){ .index = 69000 });
  g_assert_true (fnl_timeline_get_match_count (timeline, &count, &selected));
  g_assert_cmpuint (selected, ==, count - 999);
}

static void
test_follows_until_panned (void)
{
  g_autoptr (FnlBuilder) builder = fnl_test_scene_new_builder ();
  g_autoptr (FnlTimeline) timeline = new_timeline (fnl_builder_snapshot (builder));
  g_autoptr (FnlSession) second = NULL;
  g_autoptr (FnlSession) third = NULL;
  FnlItem item = fnl_item_of_span ((FnlSpanRef){ FNL_SCENE_GAME });
  FnlRange paused;

  fnl_selection_set_item (fnl_timeline_get_selection (timeline), &item);
  fnl_timeline_set_following (timeline, TRUE);
  fnl_timeline_zoom (timeline, 2, 500);
  fnl_builder_extend (builder, 500 * MS);
  fnl_timeline_set_session (timeline, second = fnl_builder_snapshot (builder));
  g_assert_cmpint (fnl_timeline_get_view (timeline).end, ==, 500 * MS);

  fnl_timeline_pan (timeline, -100);
  paused = fnl_timeline_get_view (timeline);
  fnl_builder_extend (builder, 900 * MS);
  fnl_timeline_set_session (timeline, third = fnl_builder_snapshot (builder));
  g_assert_true (fnl_range_equal (fnl_timeline_get_view (timeline), paused));
  g_assert_true (
      fnl_item_equal (fnl_selection_get_item (fnl_timeline_get_selection (timeline)), &item));

  fnl_timeline_go_to_end (timeline);
  g_assert_cmpint (fnl_timeline_get_view (timeline).end, ==, 900 * MS);
}

/* The GPU reports two frames late. */
static void
test_follows_whole_frames (void)
{
  g_autoptr (FnlBuilder) builder = fnl_builder_new ();
  FnlTrackWriter *queue = fnl_builder_add_track (builder, FNL_TRACK_GPU_QUEUE, "Graphics");
  FnlTimerId pass = fnl_builder_intern_timer (builder, FNL_TRACK_GPU_QUEUE, "Pass", -1);
  g_autoptr (FnlTimeline) timeline = NULL;

  for (FnlTime i = 0; i < 20; i++)
    {
      fnl_builder_add_frame (builder, FNL_FRAME_GAME, (FnlRange){ i * 80 * MS, (i + 1) * 80 * MS },
                             i);
      if (i < 18)
        fnl_track_writer_add_span (queue, (i * 80 + 10) * MS, (i * 80 + 85) * MS, pass,
                                   FNL_NO_ARGS);
    }
  fnl_track_writer_settle (queue, 1600 * MS);
  timeline = new_timeline (fnl_builder_snapshot (builder));
  fnl_timeline_set_following (timeline, TRUE);

  g_assert_true (
      fnl_range_equal (fnl_timeline_get_view (timeline), (FnlRange){ 13 * 80 * MS, 18 * 80 * MS }));
}

static void
test_numbered_threads_sort (void)
{
  static const char *const names[] = { "Main",      "Worker #10", "Audio",
                                       "Worker #2", "Worker #0",  "Audio" };
  g_autoptr (FnlBuilder) builder = fnl_builder_new ();
  g_autoptr (GString) order = g_string_new (NULL);
  g_autoptr (FnlTimeline) timeline = NULL;
  const GPtrArray *strips;

  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    fnl_track_writer_add_span (fnl_builder_add_track (builder, FNL_TRACK_THREAD, names[i]), 0, 10,
                               fnl_builder_intern_timer (builder, FNL_TRACK_THREAD, "Work", -1),
                               FNL_NO_ARGS);
  timeline = new_timeline (fnl_builder_finish (builder));

  strips = fnl_timeline_get_scene (timeline)->strips;
  for (guint i = 0; i < strips->len; i++)
    {
      const FnlStrip *strip = strips->pdata[i];

      g_string_append_printf (order, "%s%s;", strip->name, strip->has_namesake ? "*" : "");
    }
  g_assert_cmpstr (order->str, ==, "Main;Worker #0;Audio*;Worker #2;Worker #10;Audio*;");
}

static void
test_notice_names_three_tracks (void)
{
  g_autoptr (FnlBuilder) builder = fnl_test_scene_new_builder ();
  g_autoptr (FnlTimeline) timeline = NULL;
  g_autofree char *notice = NULL;
  gboolean has_hidden_tracks;

  for (guint i = 0; i < 32; i++)
    {
      FnlTrackId track = i < 4 ? fnl_track_writer_get_id (
                             fnl_builder_add_track (builder, FNL_TRACK_THREAD, "Helper"))
                               : FNL_SCENE_GAME;

      fnl_builder_set_task_moment (builder, 10 + i, FNL_TASK_STARTED, (FnlMoment){ 9 * MS, track });
      fnl_builder_link_tasks (builder, FNL_LINK_PREREQUISITE, 2, 10 + i, 0);
    }
  timeline = new_timeline (fnl_builder_finish (builder));
  g_object_set (timeline, "track-filter", "-helper", NULL);
  fnl_timeline_go_to_span (timeline, (FnlSpanRef){ FNL_SCENE_WORKER_2 });
  notice = fnl_timeline_dup_link_notice (timeline, &has_hidden_tracks);

  g_assert_true (has_hidden_tracks);
  g_assert_cmpstr (
      notice, ==,
      "Arrows end on hidden tracks: Helper, Helper, Helper and 1 other. 2 more relations are not drawn.");
}

static void
test_names_stay_text (void)
{
  g_autoptr (FnlBuilder) builder = fnl_builder_new ();
  g_autoptr (FnlTimeline) timeline = NULL;
  g_autofree char *markup = NULL;
  g_autofree char *text = NULL;
  const char *name = "<b>%s&\x01";
  FnlHit hit;

  fnl_track_writer_add_span (fnl_builder_add_track (builder, FNL_TRACK_THREAD, name), 0, 10,
                             fnl_builder_intern_timer (builder, FNL_TRACK_THREAD, name, -1),
                             FNL_NO_ARGS);
  timeline = new_timeline (fnl_builder_finish (builder));
  hit = fnl_scene_hit_test (fnl_timeline_lay_out (timeline), 600, 32);
  markup = fnl_scene_dup_tooltip (fnl_timeline_get_scene (timeline), &hit);

  g_assert_true (pango_parse_markup (markup, -1, 0, NULL, &text, NULL, NULL));
  g_assert_true (g_str_has_prefix (text, "<b>%s&␁\n"));
}

static void
test_fence_box_tells_what_it_hides (void)
{
  g_autoptr (FnlBuilder) builder = fnl_test_scene_new_builder ();
  g_autoptr (FnlTimeline) timeline = NULL;
  g_autofree char *markup = NULL;
  g_autofree char *text = NULL;
  FnlItem item = { FNL_ITEM_FENCE, FNL_SCENE_GRAPHICS,
                   .fence = { 30 * MS, FNL_MOMENT_NONE, 1, 0, FNL_SCENE_GRAPHICS } };
  FnlRect bounds;
  FnlHit hit;

  for (guint i = 0; i < 5; i++)
    {
      item.fence.operation = i < 3 ? FNL_FENCE_SIGNAL : FNL_FENCE_WAIT;
      fnl_builder_add_fence_marker (builder, &item.fence);
    }
  timeline = new_timeline (fnl_builder_finish (builder));
  g_assert_true (fnl_scene_get_item_bounds (fnl_timeline_lay_out (timeline), &item, &bounds));
  hit = fnl_scene_hit_test (fnl_timeline_lay_out (timeline), bounds.x, bounds.y + 5);
  markup = fnl_scene_dup_tooltip (fnl_timeline_get_scene (timeline), &hit);

  g_assert_true (pango_parse_markup (markup, -1, 0, NULL, &text, NULL, NULL));
  g_assert_true (g_str_has_prefix (text, "Signal Timeline 1\n"));
  g_assert_true (
      g_str_has_suffix (text, "5 markers here; click again for the next\n"
                              "◥  Signal Timeline 1\n◥  Signal Timeline 1\n◥  Signal Timeline 1\n"
                              "◢  Wait for Timeline 1\n◢  Wait for Timeline 1"));
}

static void
test_merged_bar_keeps_the_worst (void)
{
  g_autoptr (FnlBuilder) builder = fnl_builder_new ();
  g_autoptr (FnlTimeline) timeline = NULL;
  gboolean is_found = FALSE;
  guint64 index;

  for (FnlTime i = 0; i < 100000; i++)
    fnl_builder_add_frame (builder, FNL_FRAME_GAME,
                           (FnlRange){ i * 100, i * 100 + (i == 77777 ? 11 : 10) }, i);
  timeline = new_timeline (fnl_builder_finish (builder));

  for (int x = 0; x < 1000; x++)
    is_found |=
        fnl_scene_find_frame_bar (fnl_timeline_get_scene (timeline), FNL_HEADER_WIDTH + x, &index)
        && index == 77777;
  g_assert_true (is_found);
}

static void
collect_changes (guint *changes, guint change)
{
  *changes |= change;
}

static void
test_selection_stands_alone (void)
{
  g_autoptr (FnlBuilder) builder = fnl_test_scene_new_builder ();
  g_autoptr (FnlSession) first = fnl_builder_snapshot (builder);
  g_autoptr (FnlSession) newer = fnl_builder_finish (builder);
  g_autoptr (FnlSelection) selection = g_object_new (FNL_TYPE_SELECTION, NULL);
  FnlItem item = fnl_item_of_span ((FnlSpanRef){ FNL_SCENE_GAME });
  guint changes = 0;

  fnl_selection_set_session (selection, first);
  fnl_selection_set_range (selection, (FnlRange){ MS, 2 * MS });
  fnl_selection_set_item (selection, &item);
  g_signal_connect_swapped (selection, "changed", G_CALLBACK (collect_changes), &changes);

  fnl_selection_set_session (selection, newer);
  g_assert_cmpuint (changes, ==, FNL_CHANGE_SESSION);
  g_assert_cmpint (fnl_selection_get_range (selection).end, ==, 2 * MS);
  g_assert_true (fnl_item_equal (fnl_selection_get_item (selection), &item));

  fnl_selection_set_session (selection, NULL);
  g_assert_cmpuint (changes, ==, FNL_CHANGE_SESSION | FNL_CHANGE_RANGE | FNL_CHANGE_SELECTION);
  g_assert_false (fnl_selection_has_range (selection));
  g_assert_cmpint (fnl_selection_get_item (selection)->kind, ==, FNL_ITEM_NONE);
}

/* With so many tasks the arrows come from the worker. Only those of the latest selection show. */
static void
test_arrows_in_the_background (void)
{
  g_autoptr (FnlBuilder) builder = fnl_test_scene_new_builder ();
  g_autoptr (FnlTimeline) timeline = NULL;
  const FnlScene *scene;

  for (guint i = 0; i < 30000; i++)
    fnl_builder_set_task_moment (builder, 10 + i, FNL_TASK_CREATED,
                                 (FnlMoment){ 9 * MS, FNL_SCENE_GAME });
  timeline = new_timeline (fnl_builder_finish (builder));
  scene = fnl_timeline_get_scene (timeline);

  fnl_timeline_go_to_span (timeline, (FnlSpanRef){ FNL_SCENE_GAME });
  g_main_context_iteration (NULL, TRUE);
  fnl_timeline_go_to_span (timeline, (FnlSpanRef){ FNL_SCENE_WORKER_2 });
  g_assert_true (fnl_timeline_is_busy (timeline));
  g_assert_cmpuint (scene->links->links->len, ==, 0);

  while (fnl_timeline_is_busy (timeline))
    g_main_context_iteration (NULL, TRUE);
  g_assert_cmpuint (scene->links->links->len, ==, 3);
  g_assert_cmpuint (fnl_tasks_get (&scene->session->tasks, scene->links->task).id, ==, 2);
}

void
add_state_tests (void)
{
  g_test_add_func ("/timeline/steps-through-all-matches", test_steps_through_all_matches);
  g_test_add_func ("/timeline/follows-until-panned", test_follows_until_panned);
  g_test_add_func ("/timeline/follows-whole-frames", test_follows_whole_frames);
  g_test_add_func ("/timeline/numbered-threads-sort", test_numbered_threads_sort);
  g_test_add_func ("/timeline/notice-names-three-tracks", test_notice_names_three_tracks);
  g_test_add_func ("/timeline/selection-stands-alone", test_selection_stands_alone);
  g_test_add_func ("/timeline/arrows-in-the-background", test_arrows_in_the_background);
  g_test_add_func ("/timeline/names-stay-text", test_names_stay_text);
  g_test_add_func ("/timeline/fence-box-tells-what-it-hides", test_fence_box_tells_what_it_hides);
  g_test_add_func ("/timeline/merged-bar-keeps-the-worst", test_merged_bar_keeps_the_worst);
}
