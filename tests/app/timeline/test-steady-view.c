#include "config.h"

/* The view holds still, hides nothing, and leaves the tracks room. */

#include "test-app.h"

#include "timeline-points.h"
#include "widgets/table/fnl-table-view-private.h"

#define UNREAL "unreal/ue58-game.utrace"

static FnlStrip *
find_strip (FnlTimeline *timeline, const char *name)
{
  const FnlScene *scene = fnl_timeline_lay_out (timeline);

  for (guint i = 0; i < scene->strips->len; i++)
    if (g_str_equal (((FnlStrip *) scene->strips->pdata[i])->name, name))
      return scene->strips->pdata[i];

  g_assert_not_reached ();
}

static void
test_track_stays_under_pointer (FnlWindow *window)
{
  FnlTimeline *timeline = fnl_ui_get_timeline (window);
  const FnlScene *scene = fnl_timeline_get_scene (timeline);
  const FnlStrip *worker;
  FnlUiPoint point;
  int y;

  if (!fnl_ui_open_sample (window, UNREAL))
    return;

  fnl_timeline_select_frame (timeline, FNL_FRAME_GAME, 179);
  worker = find_strip (timeline, "Foreground Worker #1");
  g_assert_cmpint (worker->height, >, 0);
  fnl_timeline_scroll_to (timeline, MAX (worker->y - 300, 0));
  fnl_ui_settle ();
  y = fnl_scene_get_strip_top (fnl_timeline_lay_out (timeline), worker) + 10;
  point = fnl_ui_point_in (fnl_ui_find (TRACKS), 500, y);
  fnl_ui_move (point);

  for (guint i = 0; i < 16 + 16 + 8; i++)
    {
      if (i < 32)
        fnl_ui_click_at (point, i < 16 ? FNL_UI_WHEEL_UP : FNL_UI_WHEEL_DOWN);
      else
        fnl_ui_press ("period");

      fnl_timeline_lay_out (timeline);
      g_assert_true (fnl_scene_find_strip (scene, y) == worker);
      g_assert_cmpint (fnl_scene_get_strip_top (scene, worker) + 10, ==, y);
    }
}

static void
test_first_screen_has_the_frames (FnlWindow *window)
{
  FnlTimeline *timeline = fnl_ui_get_timeline (window);

  if (!fnl_ui_open_sample (window, UNREAL))
    return;

  g_assert_cmpint (fnl_range_length (fnl_timeline_get_view (timeline)), <, 2 * FNL_SECOND);
  g_assert_cmpstr (fnl_ui_get_text ("side_dock/scope_label"), ==, "Frames 0 to 302");
  fnl_ui_click ("side_dock/clear_range_button");
  g_assert_cmpstr (fnl_ui_get_text ("side_dock/scope_label"), ==, "Whole trace");
  g_assert_cmpstr (find_strip (timeline, "Background Worker #10")->group, ==, "Background Workers");
}

static void
test_first_screen_has_the_launched_app (FnlWindow *window)
{
  FnlTimeline *timeline = fnl_ui_get_timeline (window);

  if (!fnl_ui_open_sample (window, "traces/android-startup.pftrace.gz"))
    return;

  g_assert_cmpint (find_strip (timeline, "Core 0")->height, >, 0);
  g_assert_cmpint (find_strip (timeline, "enchmark.target")->height, >, 0);
  g_assert_cmpint (find_strip (timeline, "surfaceflinger")->height, ==, 0);
}

static void
test_groups_fold (FnlWindow *window)
{
  FnlTimeline *timeline = fnl_ui_get_timeline (window);
  const FnlScene *scene = fnl_timeline_get_scene (timeline);
  const FnlStrip *first;
  FnlUiPoint point;

  if (!fnl_ui_open_sample (window, "traces/chromium156.json.gz"))
    return;

  first = fnl_timeline_lay_out (timeline)->strips->pdata[0];
  g_assert_cmpstr (first->name, ==, "Renderer 15344");
  g_assert_cmpint (find_strip (timeline, "CrRendererMain")->height, >, 0);
  g_assert_cmpint (find_strip (timeline, "CrBrowserMain")->height, ==, 0);
  g_assert_cmpuint (fnl_timeline_count_hidden_tracks (timeline), ==, 0);

  point = fnl_ui_point_in (fnl_ui_find (TRACKS), 400, fnl_scene_get_strip_top (scene, first) + 10);
  fnl_ui_click_at (point, FNL_UI_LEFT);
  g_assert_cmpint (find_strip (timeline, "CrRendererMain")->height, ==, 0);

  fnl_timeline_go_to_span (timeline, (FnlSpanRef){ find_strip (timeline, "CrBrowserMain")->track });
  g_assert_cmpint (find_strip (timeline, "CrBrowserMain")->height, >, 0);
}

static void
test_hiding_shows_and_is_undone (FnlWindow *window)
{
  FnlTimeline *timeline = show_scene (window);

  fnl_ui_click_at (point_on_header (timeline, FNL_SCENE_WORKER_1, 80), FNL_UI_LEFT);
  fnl_ui_press ("Delete y");
  fnl_ui_find ("hidden_button/Show 3 Hidden");
  g_assert_cmpstr (fnl_ui_get_text ("side_dock/scope_label"), ==,
                   "Whole trace · without 3 hidden tracks");

  fnl_ui_press ("ctrl+z");
  fnl_ui_find ("hidden_button/Show 1 Hidden");
  fnl_ui_press ("ctrl+z");
  g_assert_null (fnl_ui_lookup ("hidden_button"));

  fnl_ui_press ("u g");
  g_assert_cmpuint (fnl_timeline_count_hidden_graphs (timeline), >, 0);
  fnl_ui_click ("hidden_button");
  g_assert_cmpuint (fnl_timeline_count_hidden_graphs (timeline), ==, 0);
  g_assert_cmpuint (fnl_timeline_count_hidden_tracks (timeline), ==, 0);
}

static void
test_keys_work_from_a_table (FnlWindow *window)
{
  FnlTimeline *timeline = show_scene (window);
  FnlTime length = fnl_range_length (fnl_timeline_get_view (timeline));

  fnl_ui_click_at (fnl_ui_cell ("timers/table", "Solve", "name"), FNL_UI_LEFT);
  fnl_ui_press ("w");
  g_assert_cmpint (fnl_range_length (fnl_timeline_get_view (timeline)), <, length);

  length = fnl_range_length (fnl_timeline_get_view (timeline));
  fnl_ui_press ("slash w");
  g_assert_cmpstr (fnl_ui_get_text ("timers/filter"), ==, "w");
  g_assert_cmpint (fnl_range_length (fnl_timeline_get_view (timeline)), ==, length);

  /* A popover keeps its keys, and gives them back as it closes. */
  fnl_ui_click ("main_menu_button");
  fnl_ui_find ("New Window");
  fnl_ui_press ("y Escape");
  g_assert_cmpuint (fnl_timeline_count_hidden_tracks (timeline), ==, 0);
  fnl_ui_click_at (fnl_ui_cell ("timers/table", "Shadows", "name"), FNL_UI_LEFT);
  fnl_ui_press ("y");
  g_assert_cmpuint (fnl_timeline_count_hidden_tracks (timeline), ==, 2);
}

static void
test_resizing (FnlWindow *window)
{
  FnlTimeline *timeline = show_scene (window);
  const FnlScene *scene = fnl_timeline_get_scene (timeline);
  const FnlStrip *graph = find_strip (timeline, "Memory");
  int height = graph->height;
  FnlUiPoint from = fnl_ui_point_in (fnl_ui_find (TRACKS), 400,
                                     fnl_scene_get_strip_top (scene, graph) + height - 1);

  fnl_ui_drag (from, (FnlUiPoint){ from.x, from.y + 50 }, FNL_UI_LEFT);
  g_assert_cmpint (find_strip (timeline, "Memory")->height, ==, height + 50);

  from = fnl_ui_point_in (fnl_ui_find (TRACKS), FNL_HEADER_WIDTH - 3, 100);
  fnl_ui_drag (from, (FnlUiPoint){ from.x + 100, from.y }, FNL_UI_LEFT);
  g_assert_cmpint (scene->header_width, ==, FNL_HEADER_WIDTH + 100);
  fnl_ui_click_at (point_on_span (timeline, FNL_SCENE_WORKER_2, 0, 0), FNL_UI_LEFT);
  assert_selected (timeline, "Skin");
}

/* The path and the colours of a panel go with their frame and with the panel. */
static void
test_marks_do_not_linger (FnlWindow *window)
{
  FnlTimeline *timeline = fnl_ui_get_timeline (window);
  const FnlScene *scene = fnl_timeline_get_scene (timeline);

  if (!fnl_ui_open_sample (window, "verdicts/demo-three-queues.fnl"))
    return;

  fnl_ui_press ("F8 F8 F8");
  fnl_ui_wait_until (fnl_timeline_has_path (timeline));
  fnl_ui_cell ("hitches/list", "Replant meadow", "cause");
  fnl_ui_find ("selection/Frame 120");
  fnl_ui_find ("selection/Replant meadow");

  fnl_ui_show_panel ("passes");
  g_assert_false (fnl_timeline_has_path (timeline));
  fnl_ui_wait_until (g_str_has_suffix (fnl_ui_get_text ("passes/summary"), "frame 120"));

  fnl_ui_show_panel ("bottleneck");
  fnl_ui_wait_until (scene->bars->categories != NULL);
  fnl_ui_show_panel ("hitches");
  g_assert_null (scene->bars->categories);
  fnl_ui_wait_until (fnl_timeline_has_path (timeline));

  fnl_ui_press ("Escape");
  fnl_ui_settle ();
  g_assert_false (fnl_timeline_has_path (timeline));
}

static void
test_tracks_get_the_room (FnlWindow *window)
{
  static const char *const panels[] = { "timers",      "hitches", "bottleneck", "counters",
                                        "frame-stats", "tasks",   "passes",     "memory" };
  GtkWidget *tracks;

  if (!fnl_ui_open_sample (window, "verdicts/demo-three-queues.fnl"))
    return;

  gtk_window_set_default_size (GTK_WINDOW (window), 1366, 768);
  tracks = fnl_ui_find (TRACKS);
  fnl_ui_wait_until (gtk_widget_get_width (GTK_WIDGET (window)) > 1300);
  fnl_ui_settle ();
  g_assert_cmpint (gtk_widget_get_width (tracks) * gtk_widget_get_height (tracks), >=,
                   1366 * 768 / 2);

  for (gsize i = 0; i < G_N_ELEMENTS (panels); i++)
    {
      g_autofree char *path = g_strconcat (panels[i], "/FnlTableView", NULL);
      GtkAdjustment *sideways;

      fnl_ui_show_panel (panels[i]);
      fnl_ui_settle ();
      sideways = ((FnlTableView *) fnl_ui_find (path))->horizontal;
      fnl_ui_wait_until (gtk_adjustment_get_upper (sideways)
                         <= gtk_adjustment_get_page_size (sideways));
    }
}

void
add_steady_view_tests (void)
{
  fnl_ui_add_test ("/view/track-stays-under-pointer", test_track_stays_under_pointer);
  fnl_ui_add_test ("/view/first-screen-has-the-frames", test_first_screen_has_the_frames);
  fnl_ui_add_test ("/view/first-screen-has-the-launched-app",
                   test_first_screen_has_the_launched_app);
  fnl_ui_add_test ("/view/groups-fold", test_groups_fold);
  fnl_ui_add_test ("/view/hiding-shows-and-is-undone", test_hiding_shows_and_is_undone);
  fnl_ui_add_test ("/view/keys-work-from-a-table", test_keys_work_from_a_table);
  fnl_ui_add_test ("/view/resizing", test_resizing);
  fnl_ui_add_test ("/view/marks-do-not-linger", test_marks_do_not_linger);
  fnl_ui_add_test ("/view/tracks-get-the-room", test_tracks_get_the_room);
}
