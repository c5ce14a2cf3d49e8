/* Stack samples in the window: the chart, the Functions panel and the flame graph. */

#include "config.h"

#include "test-app.h"

#include "fnl-sampled-scene.h"
#include "panels/stacks/fnl-flame-view.h"
#include "timeline/timeline-points.h"

static void
choose (const char *path, guint item)
{
  gtk_drop_down_set_selected (fnl_ui_find (path), item);
  fnl_ui_settle ();
}

static FnlStackTree *
get_flame_tree (void)
{
  fnl_ui_settle ();

  return fnl_flame_view_get_tree (fnl_ui_find ("flame/graph"));
}

/* A game without spans opens on its samples, and a blocked stretch leads to the holder's function.
 */
static void
test_from_wait_to_source (FnlWindow *window)
{
  FnlTimeline *timeline = fnl_ui_get_timeline (window);

  fnl_ui_show_session (window, fnl_sampled_scene_new (FALSE));
  fnl_ui_find ("functions/table");
  g_assert_true (get_flame_tree ()->is_sampled);
  g_assert_cmpint (get_flame_tree ()->nodes[FNL_STACK_ROOT].inclusive, ==, 190 * MS);
  choose ("flame/sources", 2);
  g_assert_cmpint (get_flame_tree ()->nodes[FNL_STACK_ROOT].inclusive, ==, 210 * MS);

  fnl_ui_click_at (point_on (timeline, fnl_item_find_stretch (fnl_timeline_get_session (timeline),
                                                              FNL_SAMPLED_MAIN, 30 * MS)),
                   FNL_UI_LEFT);
  assert_selected (timeline, "Blocked in pthread_mutex_lock, called from save");
  fnl_ui_find ("__futex (libc)");

  fnl_ui_press ("q");
  assert_selected (timeline, "parse");
  fnl_ui_assert_table ("functions/calls", "name,count", "parse|60\nload|60\nclone|60\n");

  choose ("functions/part", 2);
  fnl_ui_assert_table ("functions/lines", "name,line", "parse|60\n");
  fnl_ui_click_at (fnl_ui_cell ("functions/lines", "parse", "name"), FNL_UI_LEFT);
  fnl_ui_find ("source/game.c:60");
}

static void
test_inside_a_scope (FnlWindow *window)
{
  FnlTimeline *timeline = fnl_ui_get_timeline (window);

  fnl_ui_show_session (window, fnl_sampled_scene_new (TRUE));
  fnl_ui_show_panel ("flame");
  g_assert_false (get_flame_tree ()->is_sampled);
  choose ("flame/sources", 1);
  fnl_ui_show_panel ("functions");

  fnl_ui_click_at (point_on_span (timeline, FNL_SAMPLED_MAIN, 0, 1), FNL_UI_LEFT);
  g_assert_cmpint (get_flame_tree ()->nodes[FNL_STACK_ROOT].inclusive, ==, 10 * MS);
  fnl_ui_find ("functions/Inside This “Tick”");
  fnl_ui_assert_table ("functions/table", "name,total_samples",
                       "think|10\n_start|10\nmain|10\nupdate|10\n");

  choose ("functions/scopes", 1);
  fnl_ui_assert_table ("functions/table", "name,total_samples",
                       "think|20\nglDraw|10\n_start|30\nmain|30\nupdate|20\ndraw|10\n");
}

static void
test_first_sample_brings_the_panels (FnlWindow *window)
{
  g_autoptr (FnlBuilder) builder = fnl_builder_new ();
  FnlTrackId thread = fnl_test_add_thread (builder, "Main", 1);

  fnl_track_writer_add_span (
      fnl_builder_get_track (builder, thread), 0, MS,
      fnl_builder_intern_timer (builder, FNL_TRACK_THREAD, "vkQueueSubmit", -1), FNL_NO_ARGS);
  fnl_ui_show_session (window, fnl_builder_snapshot (builder));
  fnl_ui_show_panel ("flame");
  fnl_ui_settle ();
  g_assert_null (fnl_ui_lookup ("Functions"));
  g_assert_null (fnl_ui_lookup ("flame/sources"));

  fnl_test_add_running (builder, thread, (FnlRange){ 0, 5 * MS }, "main");
  fnl_ui_show_session (window, fnl_builder_snapshot (builder));
  g_assert_true (get_flame_tree ()->is_sampled);
  fnl_ui_show_panel ("functions");
  fnl_ui_assert_table ("functions/table", "name,self_samples", "main|5\n");
}

static void
test_caveat_of_ticks (FnlWindow *window)
{
  g_autoptr (FnlBuilder) builder = fnl_builder_new ();
  FnlTrackId thread = fnl_test_add_thread (builder, "Main", 1);

  fnl_test_add_running (builder, thread, (FnlRange){ 0, 5 * MS }, "main");
  fnl_test_add_blocked (builder, thread, (FnlRange){ 5 * MS, 9 * MS }, "main;read", FNL_ID_NONE);
  fnl_builder_set_detail (builder, FNL_DETAIL_SAMPLING_TICK, "4000000 ns");
  fnl_ui_show_session (window, fnl_builder_finish (builder));
  fnl_ui_settle ();
  g_assert_nonnull (strstr (fnl_ui_get_text ("functions/caveat"), "4.00 ms apart"));
  g_assert_nonnull (strstr (fnl_ui_get_text ("flame/caveat"), "4.00 ms apart"));

  /* The lengths of waits are measured. */
  choose ("flame/sources", 2);
  g_assert_cmpint (get_flame_tree ()->nodes[FNL_STACK_ROOT].inclusive, ==, 4 * MS);
  g_assert_null (fnl_ui_lookup ("flame/caveat"));
}

/* A game without scopes, whose frames think for @milliseconds. */
static FnlSession *
thinker_new (FnlTime milliseconds)
{
  g_autoptr (FnlBuilder) builder = fnl_builder_new ();
  FnlTrackId thread = fnl_test_add_thread (builder, "Main", 1);

  for (FnlTime i = 0; i < 40; i++)
    {
      FnlRange frame = { i * milliseconds * MS, (i + 1) * milliseconds * MS };

      fnl_test_add_running (builder, thread, frame, "main;think");
      fnl_builder_add_frame (builder, FNL_FRAME_GAME, frame, i);
    }

  return fnl_builder_finish (builder);
}

static void
test_compare_opens_on_functions (FnlWindow *window)
{
  fnl_ui_show_session (window, thinker_new (4));
  fnl_ui_show_panel ("compare");
  fnl_ui_click ("compare/use_selection");
  fnl_ui_assert_table ("compare/table", "name,change_ns,samples_after", "think|0 ns|160\n");

  fnl_ui_show_session (window, thinker_new (6));
  fnl_ui_show_panel ("compare");
  fnl_ui_assert_table ("compare/table", "name,change_ns,verdict_text", "think|2.00 ms|slower\n");
}

void
add_sample_tests (void)
{
  fnl_ui_add_test ("/samples/from-wait-to-source", test_from_wait_to_source);
  fnl_ui_add_test ("/samples/inside-a-scope", test_inside_a_scope);
  fnl_ui_add_test ("/samples/first-sample-brings-the-panels", test_first_sample_brings_the_panels);
  fnl_ui_add_test ("/samples/caveat-of-ticks", test_caveat_of_ticks);
  fnl_ui_add_test ("/samples/compare-opens-on-functions", test_compare_opens_on_functions);
}
