#include "config.h"

/* From a wait to its cause and back, with real keys and clicks. */

#include "test-app.h"

#include "frames/fnl-frame-summary.h"
#include "timeline-points.h"

#define DEMO "verdicts/demo-three-queues.fnl"

static void
show_frame (FnlTimeline *timeline, guint64 number)
{
  const FnlSession *session = fnl_timeline_get_session (timeline);
  guint64 index = number - fnl_frames_get_number (session, 0);

  g_assert_cmpuint (fnl_frames_get_number (session, index), ==, number);
  fnl_timeline_fit (timeline, fnl_frames_get_range (session, FNL_FRAME_GAME, index));
}

static const FnlTrack *
find_track (FnlTimeline *timeline, const char *name)
{
  const FnlSession *session = fnl_timeline_get_session (timeline);

  for (FnlTrackId id = 0; id < session->n_tracks; id++)
    if (g_str_equal (session->tracks[id]->info.name, name))
      return session->tracks[id];

  g_assert_not_reached ();
}

/* Clicks the deepest span of the track @name in the middle of the view. */
static void
click_middle_span (FnlTimeline *timeline, const char *name)
{
  FnlRange view = fnl_timeline_get_view (timeline);
  FnlItem span = fnl_item_of_span (fnl_track_find_innermost (
      find_track (timeline, name), view.start + fnl_range_length (view) / 2));

  fnl_timeline_go_to (timeline, &span);
  fnl_selection_set_item (fnl_timeline_get_selection (timeline), NULL);
  fnl_ui_settle ();
  fnl_ui_click_at (point_on (timeline, span), FNL_UI_LEFT);
}

static const FnlLink *
get_release (FnlTimeline *timeline)
{
  const FnlLink *first =
      &g_array_index (fnl_timeline_get_scene (timeline)->links->links, FnlLink, 0);
  FnlRange wait;

  g_assert_cmpint (first->kind, ==, FNL_ARROW_RELEASE);
  g_assert_true (fnl_item_get_range (&fnl_timeline_get_scene (timeline)->item,
                                     fnl_timeline_get_session (timeline), &wait));
  g_assert_cmpint (first->to.time, ==, wait.end);
  g_assert_cmpint (first->from.time, <=, first->to.time);

  return first;
}

static void
test_game_thread_to_pass (FnlWindow *window)
{
  static const char *const stops[] = { "Wait for render thread", "Wait for GPU", "Signal Drawn 78",
                                       "Shadows" };
  FnlTimeline *timeline = fnl_ui_get_timeline (window);
  FnlRange view;

  if (!fnl_ui_open_sample (window, DEMO))
    return;

  show_frame (timeline, 81);
  click_middle_span (timeline, "GameThread");
  view = fnl_timeline_get_view (timeline);
  assert_selected (timeline, stops[0]);
  fnl_ui_find ("selection/RenderThread, in Wait for GPU");

  fnl_ui_press ("q");
  assert_selected (timeline, stops[1]);
  g_assert_cmpuint (get_release (timeline)->from.track, ==, find_track (timeline, "Graphics")->id);
  fnl_ui_find ("selection/Drawn 78, from Graphics");

  fnl_ui_press ("q");
  assert_selected (timeline, stops[2]);
  fnl_ui_press ("q");
  assert_selected (timeline, stops[3]);
  g_assert_cmpuint (fnl_timeline_get_scene (timeline)->trail_links->links->len, ==, 3);
  fnl_ui_find ("trail/Signal Drawn 78");
  fnl_ui_screenshot ("trail");

  for (int i = G_N_ELEMENTS (stops) - 2; i >= 0; i--)
    {
      fnl_ui_press ("e");
      assert_selected (timeline, stops[i]);
    }
  g_assert_null (fnl_ui_lookup ("trail"));
  g_assert_true (fnl_range_equal (fnl_timeline_get_view (timeline), view));

  fnl_ui_press ("q q q");
  fnl_ui_click ("trail/Wait for GPU");
  assert_selected (timeline, stops[1]);
  g_assert_cmpuint (fnl_timeline_get_trail (timeline)->len, ==, 2);
}

static void
test_stall_to_thread (FnlWindow *window)
{
  FnlTimeline *timeline = fnl_ui_get_timeline (window);
  const FnlTrack *compute;
  FnlRange stall;
  FnlRect bounds;
  FnlItem item;

  if (!fnl_ui_open_sample (window, DEMO))
    return;

  show_frame (timeline, 81);
  compute = find_track (timeline, "Compute");
  stall = fnl_paged_array_get_range (
      &compute->stalls,
      fnl_paged_array_search (&compute->stalls, fnl_timeline_get_view (timeline).end) - 1);
  item = fnl_item_of_stall (compute->id, stall);
  fnl_ui_settle ();

  /* Below its thin line too. */
  g_assert_true (fnl_scene_get_item_bounds (fnl_timeline_lay_out (timeline), &item, &bounds));
  fnl_ui_click_at (
      fnl_ui_point_in (fnl_ui_find (TRACKS), bounds.x + bounds.width / 2.0, bounds.y + 32),
      FNL_UI_LEFT);
  assert_selected (timeline, "Queue stall");
  g_assert_cmpuint (get_release (timeline)->from.track, ==, find_track (timeline, "Transfer")->id);

  fnl_ui_click_at (fnl_ui_point_in (fnl_ui_find ("selection/Uploaded 80, from Transfer"), 12, 8),
                   FNL_UI_LEFT);
  assert_selected (timeline, "Signal Uploaded 80");
  fnl_ui_press ("q q");
  assert_selected (timeline, "Signal Streamed 80");
  fnl_ui_press ("q");
  assert_selected (timeline, "Stream clouds");
}

static void
test_lock_to_holder (FnlWindow *window)
{
  FnlTimeline *timeline = fnl_ui_get_timeline (window);

  if (!fnl_ui_open_sample (window, "verdicts/craft.fnl"))
    return;

  show_frame (timeline, 150);
  click_middle_span (timeline, "Main");
  assert_selected (timeline, "AssetTable");
  fnl_ui_find ("selection/Lock held by");
  g_assert_cmpuint (get_release (timeline)->from.track, ==, find_track (timeline, "Streamer")->id);

  fnl_ui_press ("q");
  assert_selected (timeline, "Defragment");
  fnl_ui_press ("e");
  assert_selected (timeline, "AssetTable");
}

/* On Graphics, a frame's last signal and the next frame's wait share a column. */
static void
test_clicks_cycle_markers (FnlWindow *window)
{
  FnlTimeline *timeline = fnl_ui_get_timeline (window);
  const FnlPagedArray *markers;
  FnlUiPoint point;
  FnlRect bounds;
  FnlItem item;

  if (!fnl_ui_open_sample (window, DEMO))
    return;

  show_frame (timeline, 81);
  fnl_ui_settle ();
  markers = &find_track (timeline, "Graphics")->fence_markers;
  item = fnl_item_of_fence (&fnl_paged_array_value (
      markers, FnlFenceMarker,
      fnl_paged_array_search (markers, fnl_timeline_get_view (timeline).end - 20 * MS) - 1));
  g_assert_true (fnl_scene_get_item_bounds (fnl_timeline_lay_out (timeline), &item, &bounds));
  point = fnl_ui_point_in (fnl_ui_find (TRACKS), bounds.x - 3, bounds.y + 3);

  fnl_ui_click_at (point, FNL_UI_LEFT);
  assert_selected (timeline, "Signal Drawn 78");
  fnl_ui_click_at (point, FNL_UI_LEFT);
  assert_selected (timeline, "Wait for Uploaded 79");
  fnl_ui_double_click_at (point);
  assert_selected (timeline, "Wait for Uploaded 79");
}

void
add_following_waits_tests (void)
{
  fnl_ui_add_test ("/waits/game-thread-to-pass", test_game_thread_to_pass);
  fnl_ui_add_test ("/waits/stall-to-thread", test_stall_to_thread);
  fnl_ui_add_test ("/waits/lock-to-holder", test_lock_to_holder);
  fnl_ui_add_test ("/waits/clicks-cycle-markers", test_clicks_cycle_markers);
}
