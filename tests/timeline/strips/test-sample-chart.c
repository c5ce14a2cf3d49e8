/* The state line and the chart of samples: boxes, layout, hits, keys, search and pixels. */

#include "config.h"

#include "test-timeline.h"

#include "fnl-sampled-scene.h"
#include "layout/fnl-call-boxes.h"
#include "state/fnl-timeline-controls.h"
#include "strips/fnl-sample-chart.h"

#define MS FNL_MILLISECOND
/* The view of 100 ms has ten columns for each millisecond. */
#define WIDTH 1000
#define HEIGHT 600

#define assert_taken(text, expected)                                                               \
  G_STMT_START                                                                                     \
  {                                                                                                \
    g_autofree char *taken = (text);                                                               \
    g_assert_cmpstr (taken, ==, expected);                                                         \
  }                                                                                                \
  G_STMT_END

static FnlTimeline *
new_timeline (FnlSession *session)
{
  FnlTimeline *timeline = fnl_timeline_new ();

  fnl_timeline_set_size (timeline, FNL_HEADER_WIDTH + WIDTH, HEIGHT);
  fnl_timeline_set_session (timeline, session);
  fnl_timeline_set_view (timeline, (FnlRange){ 0, 100 * MS });
  fnl_session_unref (session);

  return timeline;
}

static FnlStrip *
get_strip (FnlTimeline *timeline, FnlTrackId track)
{
  return fnl_scene_get_track_strip (fnl_timeline_lay_out (timeline), track);
}

static int
get_part_top (FnlTimeline *timeline, FnlTrackId track, FnlStripPart part)
{
  const FnlStrip *strip = get_strip (timeline, track);

  return fnl_scene_get_strip_top (fnl_timeline_get_scene (timeline), strip)
         + strip->part_tops[part];
}

/* Blocked boxes are in brackets. */
static char *
dup_boxes (const FnlSession *session, int width, guint depth)
{
  FnlViewport viewport = { .scale = 100.0 * MS / width, .width = width };
  g_autoptr (GArray) runs = fnl_stack_runs_new (session, FNL_SAMPLED_MAIN, &viewport);
  g_autofree FnlCallBox *boxes = g_new (FnlCallBox, runs->len);
  guint n_boxes = fnl_boxes_of_calls (runs, &session->samples, depth, boxes);
  GString *text = g_string_new (NULL);

  g_assert_cmpuint (runs->len, <=, width);
  for (const FnlCallBox *box = boxes; box < boxes + n_boxes; box++)
    g_string_append_printf (text, box->is_blocked ? "[%s %d-%d] " : "%s %d-%d ",
                            fnl_samples_get_leaf (&session->samples, box->frame)->name, box->left,
                            box->right);

  return g_strchomp (g_string_free (text, FALSE));
}

static void
test_boxes (void)
{
  g_autoptr (FnlSession) session = fnl_sampled_scene_new (FALSE);

  assert_taken (dup_boxes (session, 1000, 1), "main 0-1000");
  assert_taken (dup_boxes (session, 1000, 2),
                "update 0-100 draw 100-200 [save 200-600] update 600-700 [nanosleep 700-1000]");
  assert_taken (dup_boxes (session, 1000, 4), "[__futex 200-600]");
  assert_taken (dup_boxes (session, 10, FNL_INNERMOST_ROW),
                "think 0-1 draw 1-2 [pthread_mutex_lock 2-6] think 6-7 [nanosleep 7-10]");
}

/* One function under two callers is two boxes, and a sample that misses the middle of its column
 * still shows. */
static void
test_boxes_stay_apart (void)
{
  g_autoptr (FnlBuilder) builder = fnl_builder_new ();
  FnlTrackId thread = fnl_test_add_thread (builder, "Main", 1);
  g_autoptr (FnlSession) session = NULL;

  fnl_test_add_running (builder, thread, (FnlRange){ 0, 10 * MS }, "a;leaf");
  fnl_test_add_running (builder, thread, (FnlRange){ 10 * MS, 20 * MS }, "b;leaf");
  fnl_test_add_running (builder, thread, (FnlRange){ 71 * MS, 72 * MS }, "b;leaf");
  session = fnl_builder_finish (builder);

  assert_taken (dup_boxes (session, 10, 1), "leaf 0-1 leaf 1-2 leaf 7-8");
  assert_taken (dup_boxes (session, 1000, 1), "leaf 0-100 leaf 100-200 leaf 710-720");
}

static void
test_layout (void)
{
  g_autoptr (FnlTimeline) timeline = new_timeline (fnl_sampled_scene_new (TRUE));
  FnlStrip *main = get_strip (timeline, FNL_SAMPLED_MAIN);

  g_assert_cmpuint (main->chart.first_depth, ==, 1);
  g_assert_cmpuint (main->chart.n_rows, ==, 4);
  g_assert_cmpint (main->height, ==, 2 + 8 + 18 + 18 + 4 + 4 * 18 + 2);
  g_assert_cmpuint (get_strip (timeline, FNL_SAMPLED_LOADER)->chart.n_rows, ==, 2);
  g_assert_cmpint (get_strip (timeline, FNL_SAMPLED_DRIVER)->height, ==, 35);
  g_assert_cmpint (get_strip (timeline, FNL_SAMPLED_IDLE)->height, ==, 0);

  g_object_set (timeline, "hide-empty", FALSE, "max-depth", 1, NULL);
  g_assert_cmpint (get_strip (timeline, FNL_SAMPLED_IDLE)->height, ==, 35);
  g_assert_cmpuint (main->chart.n_rows, ==, 1);

  fnl_timeline_set_strip_collapsed (timeline, main, TRUE);
  g_assert_false (fnl_strip_shows_samples (get_strip (timeline, FNL_SAMPLED_MAIN)));
  fnl_timeline_set_strip_hidden (timeline, main, TRUE);
  fnl_timeline_go_to (timeline,
                      (FnlItem[]){ fnl_item_of_range (FNL_SAMPLED_MAIN, (FnlRange){ 0, MS }) });
  g_assert_cmpuint (get_strip (timeline, FNL_SAMPLED_MAIN)->chart.n_rows, ==, 1);

  /* The main thread stays even where it only waits. */
  g_object_set (timeline, "hide-empty", TRUE, "max-depth", 0, NULL);
  fnl_timeline_set_view (timeline, (FnlRange){ 80 * MS, 90 * MS });
  g_assert_cmpuint (get_strip (timeline, FNL_SAMPLED_MAIN)->chart.n_rows, ==, 2);
  g_assert_cmpint (get_strip (timeline, FNL_SAMPLED_LOADER)->height, ==, 0);
}

static void
test_deep_stacks (void)
{
  g_autoptr (FnlBuilder) builder = fnl_builder_new ();
  FnlTrackId thread = fnl_test_add_thread (builder, "Main", 1);
  g_autoptr (FnlTimeline) timeline = NULL;
  FnlStrip *strip;

  /* Two stacks of 200 frames, which part after 150. */
  for (FnlTime half = 0; half < 2; half++)
    {
      g_autoptr (GString) stack = g_string_new ("main");

      for (int depth = 1; depth < 200; depth++)
        g_string_append_printf (stack, ";%c%d", depth >= 150 && half == 1 ? 'b' : 'a', depth);
      fnl_test_add_running (builder, thread, (FnlRange){ half * 50 * MS, (half + 1) * 50 * MS },
                            stack->str);
    }
  timeline = new_timeline (fnl_builder_finish (builder));
  strip = get_strip (timeline, thread);
  g_assert_cmpuint (strip->chart.first_depth, ==, 149);
  g_assert_cmpuint (strip->chart.n_rows, ==, FNL_CHART_ROWS);

  fnl_timeline_set_view (timeline, (FnlRange){ 0, 40 * MS });
  g_assert_cmpuint (get_strip (timeline, thread)->chart.first_depth, ==, 200 - FNL_CHART_ROWS);

  fnl_timeline_go_to (timeline, (FnlItem[]){ fnl_item_of_call (
                                    thread, &(FnlSampledCall){ { 0, 10 * MS }, MS, 20 }) });
  g_assert_cmpuint (get_strip (timeline, thread)->chart.first_depth, ==, 20);

  fnl_timeline_set_whole_stacks (timeline, strip, TRUE);
  g_assert_cmpuint (get_strip (timeline, thread)->chart.n_rows, ==, 200);
}

/* The title and the facts of what lies at a time of the main thread, @below the top of @part. */
static char *
dup_hit (FnlTimeline *timeline, int milliseconds, FnlStripPart part, int below)
{
  int y = get_part_top (timeline, FNL_SAMPLED_MAIN, part) + below;
  const FnlScene *scene = fnl_timeline_get_scene (timeline);
  FnlHit hit = fnl_scene_hit_test (scene, FNL_HEADER_WIDTH + 10 * milliseconds, y);
  g_autofree char *title = fnl_item_dup_title (&hit.item, scene->session);
  g_autoptr (GArray) facts = fnl_item_list_facts (&hit.item, scene->session, NULL);

  return fnl_facts_dup_text (facts, title);
}

static void
test_hits (void)
{
  g_autoptr (FnlTimeline) timeline = new_timeline (fnl_sampled_scene_new (FALSE));

  assert_taken (dup_hit (timeline, 30, FNL_PART_LINE, 3),
                "Blocked in pthread_mutex_lock, called from save\n"
                "Length: 40.00 ms\n"
                "Lock held by: Loader, in parse\n"
                "Start: 0.020 000 000 s on Main\n"
                "Stack: __futex (libc)\n"
                "  pthread_mutex_lock (libc)\n"
                "  save (game.c:40)\n"
                "  main (game.c:3)\n"
                "  _start (game)");
  assert_taken (dup_hit (timeline, 5, FNL_PART_CALLS, FNL_CHART_GAP + 2 * FNL_ROW_HEIGHT),
                "think\n"
                "On the CPU: about 10.00 ms, from 10 samples\n"
                "Inlined into: update\n"
                "Module: game\n"
                "Source: game.c:20\n"
                "Start: 0.000 000 000 s on Main\n"
                "Stack: think (game.c:20, inlined)\n"
                "  update (game.c:10)\n"
                "  main (game.c:1)\n"
                "  _start (game)");
  assert_taken (dup_hit (timeline, 80, FNL_PART_INNERMOST, 5), "nanosleep\n"
                                                               "Blocked: 30.00 ms\n"
                                                               "Called from: main\n"
                                                               "Module: libc\n"
                                                               "Start: 0.070 000 000 s on Main\n"
                                                               "Stack: nanosleep (libc)\n"
                                                               "  main (game.c:4)\n"
                                                               "  _start (game)");
  assert_taken (dup_hit (timeline, 5, FNL_PART_CALLS, FNL_CHART_GAP + 3 * FNL_ROW_HEIGHT), "");
}

static void
test_doubtful_stacks (void)
{
  g_autoptr (FnlBuilder) builder = fnl_builder_new ();
  FnlTrackId thread = fnl_test_add_thread (builder, "Main", 1);
  g_autoptr (FnlTimeline) timeline = NULL;
  g_autofree char *cut = NULL;
  g_autofree char *guessed = NULL;

  fnl_test_add_running (builder, thread, (FnlRange){ 0, MS }, "main");
  fnl_test_add_blocked (builder, thread, (FnlRange){ MS, 50 * MS }, "[cut];libc!read", FNL_ID_NONE);
  fnl_builder_add_sampled_wait (
      builder, thread,
      &(FnlSampledWait){ 50 * MS, 100 * MS, fnl_test_intern_stack (builder, "main;libc!poll"),
                         FNL_ID_NONE, TRUE });
  timeline = new_timeline (fnl_builder_finish (builder));

  cut = dup_hit (timeline, 25, FNL_PART_INNERMOST, 5);
  guessed = dup_hit (timeline, 75, FNL_PART_INNERMOST, 5);
  g_assert_true (g_str_has_suffix (cut, "Stack (cut): read (libc)\n  [cut stack]"));
  g_assert_true (g_str_has_suffix (guessed, "Stack (guessed): poll (libc)\n  main (game)"));
}

static char *
dup_selected (FnlTimeline *timeline)
{
  const FnlScene *scene = fnl_timeline_get_scene (timeline);
  g_autofree char *title = fnl_item_dup_title (&scene->item, scene->session);
  FnlRange range = { 0 };

  fnl_item_get_range (&scene->item, scene->session, &range);

  return g_strdup_printf ("%s %g-%g", title, (double) range.start / MS, (double) range.end / MS);
}

static void
test_keys (void)
{
  static const struct
  {
    FnlSelectionMove move;
    const char *selected;
  } steps[] = {
    { FNL_MOVE_NEXT, "pthread_mutex_lock 20-60" },
    { FNL_MOVE_PARENT, "Blocked in pthread_mutex_lock, called from save 20-60" },
    { FNL_MOVE_PREVIOUS, "Running 10-20" },
    { FNL_MOVE_CHILD, "draw 10-20" },
    { FNL_MOVE_CHILD, "draw 10-20" },
    { FNL_MOVE_CHILD, "glDraw 10-20" },
    { FNL_MOVE_PREVIOUS, "think 0-10" },
    { FNL_MOVE_PARENT, "update 0-10" },
    { FNL_MOVE_PARENT, "main 0-100" },
    { FNL_MOVE_CHILD, "save 20-60" },
  };
  g_autoptr (FnlTimeline) timeline = new_timeline (fnl_sampled_scene_new (FALSE));

  for (gsize i = 0; i < G_N_ELEMENTS (steps); i++)
    {
      fnl_timeline_walk (timeline, steps[i].move);
      assert_taken (dup_selected (timeline), steps[i].selected);
    }

  g_assert_true (fnl_timeline_follow_link (timeline, FALSE));
  assert_taken (dup_selected (timeline), "parse 0-60");
  g_assert_cmpuint (fnl_timeline_get_trail (timeline)->len, ==, 2);
}

static void
test_search (void)
{
  static const char *const matches[] = { "Tick 0-20", "update 0-10", "parse 0-60", "Tick 60-70",
                                         "update 60-70" };
  g_autoptr (FnlTimeline) timeline = new_timeline (fnl_sampled_scene_new (TRUE));
  guint64 count, selected;

  g_object_set (timeline, "search", "tick, update, parse", NULL);
  while (fnl_timeline_is_busy (timeline))
    g_main_context_iteration (NULL, TRUE);

  /* Forward around the end, and all the way back. */
  for (int step = 0; step <= 12; step++)
    {
      guint index = (step <= 6 ? step : 12 - step) % G_N_ELEMENTS (matches);

      fnl_timeline_step_match (timeline, step <= 6);
      assert_taken (dup_selected (timeline), matches[index]);
      g_assert_true (fnl_timeline_get_match_count (timeline, &count, &selected));
      g_assert_cmpuint (count, ==, G_N_ELEMENTS (matches));
      g_assert_cmpuint (selected, ==, index + 1);
    }
}

/* Counts the pixels in a part of the main thread, at a time, that differ from its last row. */
static int
count_ink (FnlTimeline *timeline, cairo_surface_t *surface, double milliseconds, FnlStripPart part)
{
  const guint32 *column = (const guint32 *) (gconstpointer) cairo_image_surface_get_data (surface)
                          + FNL_HEADER_WIDTH + (int) (10 * milliseconds);
  gsize stride = cairo_image_surface_get_stride (surface) / sizeof *column;
  int last = get_part_top (timeline, FNL_SAMPLED_MAIN, part + 1) - 1;
  int count = 0;

  for (int y = get_part_top (timeline, FNL_SAMPLED_MAIN, part); y < last; y++)
    count += column[y * stride] != column[last * stride];

  return count;
}

/* States differ in their shape, not only in their colour. */
static void
test_shapes (void)
{
  g_autoptr (FnlBuilder) builder = fnl_builder_new ();
  FnlTrackId thread = fnl_test_add_thread (builder, "Main", 1);
  cairo_surface_t *surface =
      cairo_image_surface_create (CAIRO_FORMAT_RGB24, FNL_HEADER_WIDTH + WIDTH, HEIGHT);
  cairo_t *cr = cairo_create (surface);
  g_autoptr (FnlTimeline) timeline = NULL;

  fnl_test_add_running (builder, thread, (FnlRange){ 0, 30 * MS }, "main");
  fnl_test_add_blocked (builder, thread, (FnlRange){ 30 * MS, 70 * MS }, "main;libc!read",
                        FNL_ID_NONE);
  fnl_builder_add_context_switch (
      builder,
      &(FnlContextSwitch){ .ready = 70 * MS, .start = 80 * MS, .end = 100 * MS, .thread = 1 },
      NULL);
  timeline = new_timeline (fnl_builder_finish (builder));
  fnl_scene_paint (fnl_timeline_lay_out (timeline), cr, 0);
  cairo_surface_flush (surface);

  g_assert_cmpint (count_ink (timeline, surface, 28.5, FNL_PART_LINE), ==, 7);
  g_assert_cmpint (count_ink (timeline, surface, 75.5, FNL_PART_LINE), ==, 3);
  g_assert_cmpint (count_ink (timeline, surface, 68.5, FNL_PART_LINE), ==, 1);
  g_assert_cmpint (count_ink (timeline, surface, 28.5, FNL_PART_INNERMOST), ==, 17);
  g_assert_cmpint (count_ink (timeline, surface, 68.5, FNL_PART_INNERMOST), ==, 2);
  g_assert_cmpint (count_ink (timeline, surface, 95.5, FNL_PART_INNERMOST), ==, 0);

  cairo_destroy (cr);
  cairo_surface_destroy (surface);
}

void
add_sample_chart_tests (void)
{
  g_test_add_func ("/samples/boxes", test_boxes);
  g_test_add_func ("/samples/boxes-stay-apart", test_boxes_stay_apart);
  g_test_add_func ("/samples/layout", test_layout);
  g_test_add_func ("/samples/deep-stacks", test_deep_stacks);
  g_test_add_func ("/samples/hits", test_hits);
  g_test_add_func ("/samples/doubtful-stacks", test_doubtful_stacks);
  g_test_add_func ("/samples/keys", test_keys);
  g_test_add_func ("/samples/search", test_search);
  g_test_add_func ("/samples/shapes", test_shapes);
}
