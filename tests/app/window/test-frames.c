/* Choosing a trace's frames in the window, and seeing a hang. */

#include "config.h"

#include "test-app.h"

#include "build/fnl-builder.h"

#define MS FNL_MILLISECOND
#define N_UPDATES 41

/* Every 20 ms the game updates for @update_us; it draws every 40 ms. */
static char *
write_trace (const char *name, int update_us)
{
  static const char span[] = "%c{\"ph\":\"X\",\"name\":\"%s\",\"tid\":1,\"ts\":%d,\"dur\":%d}";
  g_autoptr (GString) json = g_string_new (NULL);
  char *path = fnl_test_dup_scratch_path (name);

  for (int i = 0; i < N_UPDATES; i++)
    {
      g_string_append_printf (json, span, i == 0 ? '[' : ',', "<On_Update>", i * 20000, update_us);
      if (i % 2 == 0)
        g_string_append_printf (json, span, ',', "Draw", i * 20000 + 10000, 1000);
    }
  g_assert_true (g_file_set_contents (path, g_string_append_c (json, ']')->str, -1, NULL));

  return path;
}

static guint64
count_frames (FnlWindow *window)
{
  return fnl_timeline_get_session (fnl_ui_get_timeline (window))->frames[FNL_FRAME_GAME].end;
}

static void
wait_for_change (const char *expected)
{
  g_autofree char *rows = g_strconcat ("<On_Update>|", expected, "\nDraw|0 ns\n", NULL);

  fnl_ui_assert_table ("compare/table", "name,change_ns", rows);
}

static void
test_offered_marker (FnlWindow *window)
{
  FnlTimeline *timeline = fnl_ui_get_timeline (window);
  g_autofree char *path = write_trace ("after.json", 5000);
  g_autofree char *baseline = write_trace ("before.json", 2000);
  guint lineage;

  fnl_ui_open (window, path);
  fnl_ui_find ("frames_notice/Draw");
  fnl_ui_screenshot ("frame-markers");
  fnl_ui_click ("frames_notice/<On_Update>");
  fnl_ui_wait_until (count_frames (window) == N_UPDATES - 1);
  g_assert_null (fnl_ui_lookup ("frames_notice"));

  lineage = fnl_timeline_get_session (timeline)->lineage;
  g_action_group_activate_action (G_ACTION_GROUP (window), "reload", NULL);
  fnl_ui_wait_until (fnl_timeline_get_session (timeline)->lineage != lineage);
  fnl_ui_settle ();
  g_assert_cmpuint (count_frames (window), ==, N_UPDATES - 1);

  fnl_ui_show_panel ("compare");
  fnl_ui_click ("compare/open_baseline");
  fnl_ui_choose_file (baseline);
  wait_for_change ("3.00 ms");

  /* The baseline that is loaded already follows another choice. */
  fnl_selection_set_item (fnl_timeline_get_selection (timeline),
                          (FnlItem[]){ fnl_item_of_span ((FnlSpanRef){ .index = 1 }) });
  gtk_widget_activate_action (fnl_ui_find ("frame_bars"), "timeline.use-as-frames", NULL);
  fnl_ui_wait_until (count_frames (window) == N_UPDATES / 2);
  wait_for_change ("6.00 ms");
}

static void
show_snapshot (FnlWindow *window, FnlBuilder *builder, FnlRange open_frame)
{
  fnl_builder_extend (builder, open_frame.end);
  fnl_builder_set_open_frame (builder, FNL_FRAME_GAME, open_frame, FNL_FRAME_NONE);
  fnl_ui_show_session (window, fnl_builder_snapshot (builder));
}

static void
test_growing_hang (FnlWindow *window)
{
  FnlTimeline *timeline = fnl_ui_get_timeline (window);
  g_autoptr (FnlBuilder) builder = fnl_builder_new ();
  FnlRange hang = { 500 * MS, 1500 * MS };

  for (FnlTime time = 0; time < hang.start; time += 10 * MS)
    fnl_builder_add_frame (builder, FNL_FRAME_GAME, (FnlRange){ time, time + 10 * MS },
                           FNL_FRAME_NONE);
  show_snapshot (window, builder, hang);

  fnl_ui_press ("F8");
  fnl_ui_assert_table ("hitches/list", "frame,length_ns,note",
                       "50|1.00 s|Unfinished: at least this long\n");
  g_assert_true (
      fnl_range_equal (fnl_selection_get_range (fnl_timeline_get_selection (timeline)), hang));

  hang.end = 4000 * MS;
  show_snapshot (window, builder, hang);
  fnl_ui_assert_table ("hitches/list", "frame,length_ns", "50|3.50 s\n");
  g_assert_true (
      fnl_range_equal (fnl_selection_get_range (fnl_timeline_get_selection (timeline)), hang));

  /* The game was only shutting down. */
  show_snapshot (window, builder, (FnlRange){ hang.end, hang.end });
  fnl_ui_assert_table ("hitches/list", "frame", "");
  g_assert_cmpuint (count_frames (window), ==, 50);
}

void
add_frame_tests (void)
{
  fnl_ui_add_test ("/frames/offered-marker", test_offered_marker);
  fnl_ui_add_test ("/frames/growing-hang", test_growing_hang);
}
