/* Two fingers on the timeline, as a Wayland compositor reports them. */

#include "config.h"

#include "build/fnl-builder.h"
#include "state/fnl-timeline-controls.h"
#include "touchpad.h"

#define N_FRAMES 400
#define N_THREADS 40
#define FRAME_LENGTH (10 * FNL_MILLISECOND)
#define POINTER_X 500

/* GTK's lists go so many pixels for each that the fingers report. */
#define SPEED 2.5

static FnlTimeline *
show_game (FnlWindow *window, const char *pointed_at)
{
  g_autoptr (FnlBuilder) builder = fnl_builder_new ();
  FnlTimerId timer = fnl_builder_intern_timer (builder, FNL_TRACK_THREAD, "Work", -1);

  for (guint i = 0; i < N_THREADS; i++)
    fnl_track_writer_add_span (fnl_builder_add_track (builder, FNL_TRACK_THREAD, "Worker"), 0,
                               N_FRAMES * FRAME_LENGTH, timer, FNL_NO_ARGS);
  for (guint i = 0; i < N_FRAMES; i++)
    fnl_builder_add_frame (builder, FNL_FRAME_GAME,
                           (FnlRange){ i * FRAME_LENGTH, (i + 1) * FRAME_LENGTH }, i);

  fnl_ui_show_session (window, fnl_builder_finish (builder));

  touchpad_hold (0);
  touchpad_point_at (fnl_ui_find (pointed_at), POINTER_X, 50);

  return fnl_ui_get_timeline (window);
}

static double
get_view_length (FnlTimeline *timeline)
{
  return (double) fnl_range_length (fnl_timeline_get_view (timeline));
}

/* The view has zoomed by @factor from @length, about @time. */
static void
assert_zoomed (FnlTimeline *timeline, double length, double factor, FnlTime time)
{
  g_assert_cmpfloat_with_epsilon (length / get_view_length (timeline), factor, 0.01);
  g_assert_cmpfloat_with_epsilon (fnl_scene_get_x (fnl_timeline_get_scene (timeline), time),
                                  POINTER_X, 1);
}

static void
test_pinch (FnlWindow *window)
{
  FnlTimeline *timeline = show_game (window, "timeline_slot/tracks");
  FnlTime time = fnl_scene_get_time_at (fnl_timeline_get_scene (timeline), POINTER_X);
  double length = get_view_length (timeline);

  touchpad_pinch (4, 20);
  assert_zoomed (timeline, length, 4, time);

  /* All of it is one step to go back from. */
  fnl_timeline_travel (timeline, FALSE);
  assert_zoomed (timeline, length, 1, time);

  touchpad_pinch (4, 20);
  touchpad_pinch (0.5, 20);
  assert_zoomed (timeline, length, 2, time);
}

static void
test_scroll (FnlWindow *window)
{
  FnlTimeline *timeline = show_game (window, "timeline_slot/tracks");
  FnlTime time = fnl_scene_get_time_at (fnl_timeline_get_scene (timeline), POINTER_X);
  double length;

  /* A view of the whole trace has nowhere to pan to. */
  fnl_timeline_zoom (timeline, 4, POINTER_X);
  length = get_view_length (timeline);

  /* No finger goes straight. */
  touchpad_scroll (20, 1, 2);
  g_assert_cmpfloat_with_epsilon (fnl_scene_get_x (fnl_timeline_get_scene (timeline), time),
                                  POINTER_X - 40 * SPEED, 1);
  g_assert_cmpint (fnl_timeline_get_scroll (timeline)->scroll, ==, 0);
  touchpad_scroll (-1, 20, 2);
  g_assert_cmpfloat_with_epsilon (fnl_scene_get_x (fnl_timeline_get_scene (timeline), time),
                                  POINTER_X - 40 * SPEED, 1);
  g_assert_cmpint (fnl_timeline_get_scroll (timeline)->scroll, ==, 40 * SPEED);

  touchpad_scroll (-20, -16, 2);
  assert_zoomed (timeline, length, 1, time);
  g_assert_cmpint (fnl_timeline_get_scroll (timeline)->scroll, ==, 8 * SPEED);
}

static void
test_slow_scroll_adds_up (FnlWindow *window)
{
  FnlTimeline *timeline = show_game (window, "timeline_slot/tracks");

  touchpad_scroll (0, 0.125, 10);
  g_assert_cmpint (fnl_timeline_get_scroll (timeline)->scroll, ==, 3);
}

static void
test_control_and_wheel_zoom (FnlWindow *window)
{
  FnlTimeline *timeline = show_game (window, "timeline_slot/tracks");
  FnlTime time = fnl_scene_get_time_at (fnl_timeline_get_scene (timeline), POINTER_X);
  double length = get_view_length (timeline);

  touchpad_turn_wheel (-1);
  assert_zoomed (timeline, length, 1.3, time);

  touchpad_hold (GDK_CONTROL_MASK);
  touchpad_scroll (9, -12, 2);
  assert_zoomed (timeline, length, 1.3 * 1.3, time);
}

static guint64
get_frame_at (FnlTimeline *timeline, double x)
{
  guint64 index;

  g_assert_true (fnl_scene_find_frame_bar (fnl_timeline_get_scene (timeline), x, &index));

  return index;
}

static double
count_frames_in_200_pixels (FnlTimeline *timeline)
{
  return (double) (get_frame_at (timeline, POINTER_X + 100)
                   - get_frame_at (timeline, POINTER_X - 100));
}

static void
test_frame_bars (FnlWindow *window)
{
  FnlTimeline *timeline = show_game (window, "frame_bars");
  double frame = (double) get_frame_at (timeline, POINTER_X);
  double count = count_frames_in_200_pixels (timeline);
  double length = get_view_length (timeline);

  /* In steps of less than a frame. */
  touchpad_pinch (2, 400);
  g_assert_cmpfloat_with_epsilon (count_frames_in_200_pixels (timeline), count / 2, 2);
  g_assert_cmpfloat_with_epsilon ((double) get_frame_at (timeline, POINTER_X), frame, 2);

  touchpad_scroll (20, 4, 2);
  g_assert_cmpfloat_with_epsilon (count_frames_in_200_pixels (timeline), count / 2, 2);
  g_assert_cmpfloat_with_epsilon ((double) get_frame_at (timeline, POINTER_X - 40 * SPEED), frame,
                                  2);

  touchpad_scroll (0, -12, 2);
  g_assert_cmpfloat_with_epsilon (count_frames_in_200_pixels (timeline), count / 2 / 1.3, 2);
  g_assert_cmpfloat (get_view_length (timeline), ==, length);
}

int
main (int argc, char **argv)
{
  fnl_ui_init_on_wayland (&argc, &argv, touchpad_start_compositor);
  fnl_ui_add_test ("/touchpad/pinch", test_pinch);
  fnl_ui_add_test ("/touchpad/scroll", test_scroll);
  fnl_ui_add_test ("/touchpad/slow-scroll-adds-up", test_slow_scroll_adds_up);
  fnl_ui_add_test ("/touchpad/control-and-wheel-zoom", test_control_and_wheel_zoom);
  fnl_ui_add_test ("/touchpad/frame-bars", test_frame_bars);

  return fnl_ui_run ();
}
