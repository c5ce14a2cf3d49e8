#include "config.h"

/* The timeline, driven by real keys and clicks. fnl-test-scene.h tells what it shows. */

#include "test-app.h"

#include "timeline-points.h"
#include "timeline/fnl-painting.h"

static FnlUiPoint
point_at (FnlTimeline *timeline, double milliseconds, int y)
{
  return fnl_ui_point_in (
      fnl_ui_find (TRACKS),
      fnl_scene_get_x (fnl_timeline_get_scene (timeline), (FnlTime) (milliseconds * MS)), y);
}

static void
assert_shows (FnlTimeline *timeline, FnlTime start, FnlTime end)
{
  FnlRange view = fnl_timeline_get_view (timeline);

  g_assert_cmpint (view.start, <=, start);
  g_assert_cmpint (view.end, >=, end);
  g_assert_cmpint (fnl_range_length (view), <, (end - start) * 11 / 10);
}

static void
test_mouse_moves_the_view (FnlWindow *window)
{
  FnlTimeline *timeline = show_scene (window);
  FnlUiPoint point = point_at (timeline, 30, 150);
  double x = fnl_scene_get_x (fnl_timeline_get_scene (timeline), 30 * MS);
  FnlRange zoomed;

  assert_shows (timeline, 0, 40 * MS);
  for (guint i = 0; i < 4; i++)
    fnl_ui_click_at (point, FNL_UI_WHEEL_UP);
  zoomed = fnl_timeline_get_view (timeline);
  g_assert_cmpint (fnl_range_length (zoomed), <, 20 * MS);
  g_assert_cmpfloat_with_epsilon (fnl_scene_get_x (fnl_timeline_get_scene (timeline), 30 * MS), x,
                                  3);

  x = fnl_scene_get_x (fnl_timeline_get_scene (timeline), 30 * MS);
  fnl_ui_drag (point, (FnlUiPoint){ point.x - 100, point.y }, FNL_UI_LEFT);
  g_assert_cmpfloat_with_epsilon (fnl_scene_get_x (fnl_timeline_get_scene (timeline), 30 * MS),
                                  x - 100, 1);
  assert_selected (timeline, "");

  fnl_ui_press ("alt+Left");
  g_assert_true (fnl_range_equal (fnl_timeline_get_view (timeline), zoomed));
  fnl_ui_press ("alt+Right");
  fnl_ui_click_at (point, FNL_UI_WHEEL_LEFT);
  g_assert_cmpfloat_with_epsilon (fnl_scene_get_x (fnl_timeline_get_scene (timeline), 30 * MS),
                                  x - 40, 1);

  x = fnl_scene_get_x (fnl_timeline_get_scene (timeline), 30 * MS);
  point = fnl_ui_point_in (fnl_ui_find ("time_scrollbar"), 12, 10);
  fnl_ui_click_at (point, FNL_UI_LEFT);
  g_assert_cmpfloat (fnl_scene_get_x (fnl_timeline_get_scene (timeline), 30 * MS), >, x + 100);
}

static gboolean
tooltip_starts_with (const char *text)
{
  GtkLabel *label = fnl_ui_lookup ("GtkTooltipWindow/GtkLabel");

  return label != NULL && g_str_has_prefix (gtk_label_get_text (label), text);
}

static void
test_tooltip_after_a_jump (FnlWindow *window)
{
  FnlTimeline *timeline = show_scene (window);

  fnl_ui_move (point_on_span (timeline, FNL_SCENE_WORKER_2, 0, 0));
  fnl_ui_wait_until (tooltip_starts_with ("Skin"));
  fnl_ui_move (point_on_span (timeline, FNL_SCENE_GAME, 1, 2));
  fnl_ui_wait_until (tooltip_starts_with ("Physics"));
}

static void
test_ranges_and_frames (FnlWindow *window)
{
  FnlTimeline *timeline = show_scene (window);

  fnl_ui_drag (point_at (timeline, 25, 10), point_at (timeline, 5, 10), FNL_UI_LEFT);
  g_assert_cmpfloat_with_epsilon (
      (double) fnl_selection_get_range (fnl_timeline_get_selection (timeline)).start, 5.0 * MS,
      0.1 * MS);
  g_assert_cmpfloat_with_epsilon (
      (double) fnl_selection_get_range (fnl_timeline_get_selection (timeline)).end, 25.0 * MS,
      0.1 * MS);

  fnl_ui_drag (point_at (timeline, 25, 10), point_at (timeline, 35, 10), FNL_UI_LEFT);
  g_assert_cmpfloat_with_epsilon (
      (double) fnl_range_length (fnl_selection_get_range (fnl_timeline_get_selection (timeline))),
      30.0 * MS, 0.2 * MS);

  fnl_ui_click_at (fnl_ui_point_in (fnl_ui_find ("frame_bars"), FNL_HEADER_WIDTH + 20, 40),
                   FNL_UI_LEFT);
  g_assert_true (fnl_range_equal (fnl_selection_get_range (fnl_timeline_get_selection (timeline)),
                                  (FnlRange){ 10 * MS, 40 * MS }));
  assert_shows (timeline, 10 * MS, 40 * MS);

  fnl_ui_press ("comma");
  assert_shows (timeline, 0, 10 * MS);
  fnl_ui_press ("Escape");
  g_assert_false (fnl_selection_has_range (fnl_timeline_get_selection (timeline)));
}

static void
test_keys (FnlWindow *window)
{
  static const char *const steps[][2] = {
    { "Up", "Frame" },
    { "Down", "Physics" },
    { "Left", "Input" },
    { "Right", "Physics" },
    { "Down", "Solve" },
    { "shift+Down", "Animate" },
    { "shift+Up", "Frame" },
    { "shift+Up", "Blur" },
    { "shift+Up", "Wait for Timeline 7" },
    { "Left", "Wait for Timeline 1" },
    { "shift+Up", "Queue stall" },
  };
  FnlTimeline *timeline = show_scene (window);
  FnlTime start;

  fnl_ui_click_at (point_on_span (timeline, FNL_SCENE_GAME, 1, 1), FNL_UI_LEFT);
  assert_selected (timeline, "Physics");
  fnl_ui_press ("f");
  assert_shows (timeline, 2 * MS, 6 * MS);
  fnl_ui_press ("Return");
  g_assert_true (fnl_range_equal (fnl_selection_get_range (fnl_timeline_get_selection (timeline)),
                                  (FnlRange){ 2 * MS, 6 * MS }));
  fnl_ui_press ("Home");
  assert_shows (timeline, 0, 40 * MS);

  for (gsize i = 0; i < G_N_ELEMENTS (steps); i++)
    {
      fnl_ui_press (steps[i][0]);
      assert_selected (timeline, steps[i][1]);
    }

  fnl_ui_press ("w w");
  g_assert_cmpint (fnl_range_length (fnl_timeline_get_view (timeline)), <, 25 * MS);
  start = fnl_timeline_get_view (timeline).start;
  fnl_ui_press ("d");
  g_assert_cmpint (fnl_timeline_get_view (timeline).start, >, start);

  /* A held key goes on by itself. */
  fnl_ui_set_key_down ("s", TRUE);
  fnl_ui_wait_until (fnl_range_length (fnl_timeline_get_view (timeline)) > 40 * MS);
  fnl_ui_set_key_down ("s", FALSE);

  /* The view ends with the trace. */
  fnl_ui_press ("s s a");
  assert_shows (timeline, 0, 40 * MS);
}

static void
test_highlight_and_search (FnlWindow *window)
{
  FnlTimeline *timeline = show_scene (window);

  fnl_ui_double_click_at (point_on_span (timeline, FNL_SCENE_GAME, 0, 1));
  g_assert_cmpuint (
      fnl_timeline_get_highlighted_timer (timeline), ==,
      fnl_session_find_timer (fnl_timeline_get_session (timeline), FNL_TRACK_THREAD, "Frame"));
  fnl_ui_press ("Escape ctrl+f");
  g_assert_cmpuint (fnl_timeline_get_highlighted_timer (timeline), ==, FNL_ID_NONE);

  fnl_ui_type ("phys, skin");
  fnl_ui_wait_until (g_str_equal (fnl_ui_get_text ("match_count"), "3 matches"));
  fnl_ui_press ("Return Return");
  assert_selected (timeline, "Skin");
  g_assert_cmpstr (fnl_ui_get_text ("match_count"), ==, "2 of 3");
  fnl_ui_screenshot ("search");
  fnl_ui_press ("shift+Return");
  assert_selected (timeline, "Physics");

  fnl_ui_press ("Escape Up");
  assert_selected (timeline, "Frame");
  g_assert_false (gtk_toggle_button_get_active (fnl_ui_find ("search_button")));
}

static void
test_arranging_tracks (FnlWindow *window)
{
  FnlTimeline *timeline = show_scene (window);
  const FnlStrip *game =
      fnl_scene_get_track_strip (fnl_timeline_get_scene (timeline), FNL_SCENE_GAME);
  const FnlStrip *worker =
      fnl_scene_get_track_strip (fnl_timeline_get_scene (timeline), FNL_SCENE_WORKER_1);
  int full_height = game->height;
  GtkWidget *item;

  fnl_ui_click_at (point_on_header (timeline, FNL_SCENE_GAME, 10), FNL_UI_LEFT);
  g_assert_true (game->is_collapsed);
  fnl_ui_press ("space x");
  g_assert_cmpint (game->height, ==, full_height - 2 * FNL_ROW_HEIGHT);
  fnl_ui_press ("x x c");
  fnl_ui_wait_until (game->height < 2 * FNL_ROW_HEIGHT);
  fnl_ui_press ("c");
  fnl_ui_wait_until (game->height == full_height);

  fnl_ui_drag (point_on_header (timeline, FNL_SCENE_WORKER_1, 80),
               point_on_header (timeline, FNL_SCENE_GRAPHICS, 80), FNL_UI_LEFT);
  g_assert_cmpint (worker->y, ==, 0);
  fnl_ui_press ("alt+Down");
  g_assert_cmpint (worker->y, >, 0);

  fnl_ui_click_at (point_on_header (timeline, FNL_SCENE_GAME, 80), FNL_UI_RIGHT);
  fnl_ui_click ("Dock Track");
  item =
      gtk_widget_get_ancestor (fnl_ui_find ("At the Bottom"), g_type_from_name ("GtkModelButton"));
  fnl_ui_click ("At the Bottom");
  fnl_ui_wait_until (game->section == FNL_SECTION_BOTTOM);

  /* As GTK's hover timer does after a quick click. */
  g_assert_true (gtk_widget_grab_focus (item));
  g_assert_false (gtk_widget_is_focus (item));

  fnl_ui_press ("t");
  fnl_ui_find ("track_list/filter");
  fnl_ui_type ("worker");
  fnl_ui_wait_until (game->height == 0);
  fnl_ui_click ("track_list/Worker 1");
  g_assert_cmpint (worker->height, ==, 0);
  fnl_ui_screenshot ("track-list");
  fnl_ui_press ("Escape");
  fnl_ui_assert_table ("timers/table", "name", "Skin\n");
}

static char *
describe_arrows (FnlTimeline *timeline)
{
  const GArray *links = fnl_timeline_get_scene (timeline)->links->links;
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < links->len; i++)
    {
      const FnlLink *link = &g_array_index (links, FnlLink, i);

      g_string_append_printf (text, "%06X %u.%u@%g>%u.%u@%g;",
                              fnl_arrow_kind_get_color (link->kind) & 0xFFFFFF, link->from.track,
                              link->from.depth, (double) link->from.time / MS, link->to.track,
                              link->to.depth, (double) link->to.time / MS);
    }

  return g_string_free (text, FALSE);
}

#define assert_arrows(timeline, expected)                                                          \
  G_STMT_START                                                                                     \
  {                                                                                                \
    g_autofree char *arrows = describe_arrows (timeline);                                          \
    g_assert_cmpstr (arrows, ==, expected);                                                        \
  }                                                                                                \
  G_STMT_END

static FnlUiPoint
find_arrow (FnlTimeline *timeline, double milliseconds)
{
  int y = 0;

  while (fnl_scene_hit_test (
             fnl_timeline_lay_out (timeline),
             fnl_scene_get_x (fnl_timeline_get_scene (timeline), (FnlTime) (milliseconds * MS)), y)
             .area
         != FNL_AREA_ARROW)
    g_assert_cmpint (++y, <, 1000);

  return point_at (timeline, milliseconds, y + 1);
}

static void
test_task_arrows (FnlWindow *window)
{
  FnlTimeline *timeline = show_scene (window);

  fnl_timeline_set_view (timeline, (FnlRange){ 0, 10 * MS });
  fnl_ui_click_at (point_on_span (timeline, FNL_SCENE_WORKER_2, 0, 0), FNL_UI_LEFT);
  assert_arrows (timeline, "000000 3.0@3>4.0@5;26BBFF 2.1@1.5>4.0@5;FF729C 3.0@4>4.0@5;");
  fnl_ui_screenshot ("task-arrows");

  fnl_ui_press ("bracketleft");
  assert_selected (timeline, "Animate #1");
  fnl_ui_press ("bracketright");
  assert_selected (timeline, "Skin");
  fnl_ui_click_at (find_arrow (timeline, 2.5), FNL_UI_LEFT);
  assert_selected (timeline, "Input");

  fnl_ui_click_at (point_on_header (timeline, FNL_SCENE_WORKER_1, 80), FNL_UI_LEFT);
  fnl_ui_press ("Delete");
  fnl_ui_click_at (point_on_span (timeline, FNL_SCENE_WORKER_2, 0, 0), FNL_UI_LEFT);
  g_assert_cmpstr (fnl_ui_get_text ("link_notice_label"), ==,
                   "Arrows end on a hidden track: Worker 1.");
  fnl_ui_click ("show_linked_button");
  g_assert_null (fnl_ui_lookup ("link_notice"));

  fnl_ui_click ("arrows_button");
  fnl_ui_click ("arrows_popover/Transitions");
  fnl_ui_click ("arrows_popover/Connections");
  fnl_ui_click ("arrows_popover/Critical Path");
  fnl_ui_screenshot ("arrow-switches");
  fnl_ui_press ("Escape");
  assert_arrows (timeline, "000000 3.0@3>4.0@5;A139BF 3.0@4>4.0@5;");
}

static void
test_gpu_arrows (FnlWindow *window)
{
  FnlTimeline *timeline = show_scene (window);
  const FnlTrack *graphics = fnl_timeline_get_session (timeline)->tracks[FNL_SCENE_GRAPHICS];

  fnl_ui_click_at (
      point_on (timeline, (FnlItem){ FNL_ITEM_FENCE, graphics->id,
                                     .fence = fnl_paged_array_value (&graphics->fence_markers,
                                                                     FnlFenceMarker, 0) }),
      FNL_UI_LEFT);
  assert_arrows (timeline, "3A9C7B 0.0@9>1.0@9;");
  fnl_ui_press ("bracketright");
  assert_selected (timeline, "Wait for Timeline 1");

  fnl_ui_click_at (point_on (timeline, (FnlItem){ FNL_ITEM_GPU_WORK, graphics->id,
                                                  .work = fnl_paged_array_value (&graphics->work,
                                                                                 FnlGpuWork, 0) }),
                   FNL_UI_LEFT);
  assert_arrows (timeline, "3584E4 2.2@3>0.0@4;");
  fnl_ui_find ("selection/Queued for");
  fnl_ui_screenshot ("gpu-arrows");
}

/* Each launch has an arrow to its kernel. */
static void
test_kernel_arrows (FnlWindow *window)
{
  FnlTimeline *timeline = fnl_ui_get_timeline (window);
  const FnlSession *session;

  if (!fnl_ui_open_sample (window, "traces/kineto-cuda-alexnet.json.gz"))
    return;

  session = fnl_timeline_get_session (timeline);
  fnl_ui_press ("ctrl+f");
  fnl_ui_type ("cudaLaunchKernel");
  fnl_ui_wait_until (!fnl_timeline_is_busy (timeline));
  fnl_ui_press ("Return Return Return Escape bracketright");
  g_assert_cmpint (
      session->tracks[fnl_selection_get_item (fnl_timeline_get_selection (timeline))->track]->kind,
      ==, FNL_TRACK_GPU_QUEUE);
  fnl_ui_press ("bracketleft");
  assert_selected (timeline, "cudaLaunchKernel");
}

static cairo_surface_t *
create_hidpi_image (void)
{
  cairo_surface_t *image = cairo_image_surface_create (CAIRO_FORMAT_ARGB32, 4, 2);

  cairo_surface_set_device_scale (image, 2, 2);

  return image;
}

/* The other tests see only the node for the software renderer. */
static void
test_nodes_keep_every_pixel (void)
{
  static const guint32 pixels[] = { 0xFF102030, 0xFFFFFFFF, 0xFF000000, 0xFFFF0000,
                                    0xFF00FF00, 0xFF0000FF, 0xFF808080, 0xFF010203 };
  const graphene_rect_t bounds = GRAPHENE_RECT_INIT (0, 0, 2, 1);
  cairo_surface_t *source = create_hidpi_image ();
  GskRenderNode *nodes[2];

  memcpy (cairo_image_surface_get_data (source), pixels, sizeof pixels);
  cairo_surface_mark_dirty (source);
  nodes[0] = fnl_texture_node_new_for_surface (source, &bounds);
  nodes[1] = fnl_cairo_node_new_for_surface (source, &bounds);
  cairo_surface_destroy (source);

  for (guint i = 0; i < G_N_ELEMENTS (nodes); i++)
    {
      cairo_surface_t *target = create_hidpi_image ();
      cairo_t *cr = cairo_create (target);

      gsk_render_node_draw (nodes[i], cr);
      g_assert_cmpmem (cairo_image_surface_get_data (target), sizeof pixels, pixels, sizeof pixels);
      cairo_destroy (cr);
      cairo_surface_destroy (target);
      gsk_render_node_unref (nodes[i]);
    }
}

void
add_timeline_view_tests (void)
{
  g_test_add_func ("/timeline/nodes-keep-every-pixel", test_nodes_keep_every_pixel);
  fnl_ui_add_test ("/timeline/mouse-moves-the-view", test_mouse_moves_the_view);
  fnl_ui_add_test ("/timeline/tooltip-after-a-jump", test_tooltip_after_a_jump);
  fnl_ui_add_test ("/timeline/ranges-and-frames", test_ranges_and_frames);
  fnl_ui_add_test ("/timeline/keys", test_keys);
  fnl_ui_add_test ("/timeline/highlight-and-search", test_highlight_and_search);
  fnl_ui_add_test ("/timeline/arranging-tracks", test_arranging_tracks);
  fnl_ui_add_test ("/timeline/task-arrows", test_task_arrows);
  fnl_ui_add_test ("/timeline/gpu-arrows", test_gpu_arrows);
  fnl_ui_add_test ("/timeline/kernel-arrows", test_kernel_arrows);
}
