/* The panels for timers, calls, the selection, counters, the log and tasks. */

#include "config.h"

#include "test-app.h"

#include "fnl-settings.h"
#include "widgets/fnl-histogram-view.h"

#define MS FNL_MILLISECOND

static void
add_span (FnlBuilder *builder, const char *name, int start, int end, FnlArgs args)
{
  fnl_track_writer_add_span (fnl_builder_get_track (builder, 0), start * MS, end * MS,
                             fnl_builder_intern_timer (builder, FNL_TRACK_THREAD, name, -1), args);
}

/* A 0-10 holds B 1-4 and A 5-9; the inner A holds B 6-7. Frames are 5 ms long. */
static FnlBuilder *
new_builder (void)
{
  g_autoptr (GByteArray) args = g_byte_array_new ();
  FnlBuilder *builder = fnl_builder_new ();

  fnl_builder_set_format (builder, "test");
  fnl_builder_add_track (builder, FNL_TRACK_THREAD, "Game");
  fnl_args_add_string (args, "level", -1, "<b>Docks</b>", -1);
  add_span (builder, "A", 0, 10, FNL_NO_ARGS);
  add_span (builder, "B", 1, 4, fnl_args_view (args));
  add_span (builder, "A", 5, 9, FNL_NO_ARGS);
  add_span (builder, "B", 6, 7, FNL_NO_ARGS);
  fnl_track_writer_settle (fnl_builder_get_track (builder, 0), 15 * MS);

  for (int i = 0; i < 3; i++)
    fnl_builder_add_frame (builder, FNL_FRAME_GAME, (FnlRange){ i * 5 * MS, (i + 1) * 5 * MS }, i);

  return builder;
}

static void
show_all_timer_columns (void)
{
  g_settings_set_strv (fnl_settings_get (), "hidden-timer-columns", NULL);
}

static void
test_timers (FnlWindow *window)
{
  static const char keys[] = "name,count,inclusive.total_ns,inclusive.median_ns,exclusive.total_ns";
  g_autoptr (FnlBuilder) builder = new_builder ();
  FnlTimeline *timeline = fnl_ui_get_timeline (window);

  fnl_ui_show_session (window, fnl_builder_finish (builder));
  fnl_ui_assert_table ("timers/table", keys, "A|2|10.00 ms||6.00 ms\nB|2|4.00 ms||4.00 ms\n");
  show_all_timer_columns ();
  fnl_ui_assert_table ("timers/table", keys,
                       "A|2|10.00 ms|10.00 ms|6.00 ms\nB|2|4.00 ms|2.00 ms|4.00 ms\n");
  g_assert_null (fnl_ui_lookup ("counters-tab"));
  g_assert_null (fnl_ui_lookup ("log-tab"));

  fnl_selection_set_range (fnl_timeline_get_selection (timeline), (FnlRange){ 3 * MS, 8 * MS });
  fnl_ui_assert_table ("timers/table", keys,
                       "A|2|5.00 ms|5.00 ms|3.00 ms\nB|2|2.00 ms|1.00 ms|2.00 ms\n");
  fnl_ui_find ("facts/5.00 ms");

  fnl_ui_click ("timers/mode");
  fnl_ui_click ("Per Game Frame");
  fnl_ui_find ("No whole frame of this kind has spans in this range");

  fnl_selection_set_range (fnl_timeline_get_selection (timeline), FNL_RANGE_ALL);
  fnl_ui_assert_table ("timers/table", "name,inclusive.median_ns,inclusive.max_ns",
                       "A|5.00 ms|5.00 ms\nB|1.00 ms|3.00 ms\n");
}

static void
test_export_has_hidden_percentiles (FnlWindow *window)
{
  g_autoptr (FnlBuilder) builder = new_builder ();
  g_autofree char *path = fnl_test_dup_scratch_path ("timers.csv");
  g_autofree char *csv = NULL;

  fnl_ui_show_session (window, fnl_builder_finish (builder));
  fnl_ui_click_at (fnl_ui_cell ("timers/table", "B", "name"), FNL_UI_LEFT);
  fnl_ui_press ("ctrl+e");
  fnl_ui_choose_file (path);
  fnl_ui_wait_until (g_file_get_contents (path, &csv, NULL, NULL));
  g_assert_nonnull (
      strstr (csv, "\nB,cpu,2,4000000,1000000,3000000,2000000,2000000,3000000,3000000,4000000,"));
}

/* With so many spans, the median comes in a second answer. */
static void
test_late_percentiles (FnlWindow *window)
{
  g_autoptr (FnlBuilder) builder = fnl_builder_new ();
  FnlTrackWriter *track = fnl_builder_add_track (builder, FNL_TRACK_THREAD, "Game");
  FnlTimerId timer = fnl_builder_intern_timer (builder, FNL_TRACK_THREAD, "Tick", -1);

  for (FnlTime i = 0; i < 1200000; i++)
    {
      fnl_track_writer_begin (track, 1000 * i, timer, FNL_NO_ARGS);
      fnl_track_writer_end (track, 1000 * i + 100 * (1 + i % 3));
    }

  show_all_timer_columns ();
  fnl_ui_show_session (window, fnl_builder_finish (builder));
  fnl_ui_assert_table ("timers/table",
                       "name,inclusive.total_ns,inclusive.median_ns,exclusive.p99_ns",
                       "Tick|240.0 ms|200 ns|300 ns\n");
}

static FnlTime
get_selected_start (FnlTimeline *timeline)
{
  const FnlItem *item = fnl_selection_get_item (fnl_timeline_get_selection (timeline));
  FnlSpan span;

  return item->kind == FNL_ITEM_SPAN
                 && fnl_session_get_span (fnl_timeline_get_session (timeline), item->span, &span)
             ? span.start
             : FNL_TIME_NONE;
}

static void
choose_for_b (const char *item)
{
  fnl_ui_click_at (fnl_ui_cell ("timers/table", "B", "name"), FNL_UI_RIGHT);
  fnl_ui_click (item);
}

static void
test_timer_actions (FnlWindow *window)
{
  g_autoptr (FnlBuilder) builder = new_builder ();
  FnlTimeline *timeline = fnl_ui_get_timeline (window);
  FnlTimerId b = fnl_builder_intern_timer (builder, FNL_TRACK_THREAD, "B", -1);
  g_autofree char *plot = g_strdup_printf ("timer-%u", b);
  g_autofree char *details = NULL;

  fnl_ui_show_session (window, fnl_builder_finish (builder));
  fnl_ui_double_click_at (fnl_ui_cell ("timers/table", "B", "count"));
  fnl_ui_wait_until (get_selected_start (timeline) == 1 * MS);
  fnl_ui_wait_until (fnl_histogram_view_get_histogram (fnl_ui_find ("histogram"))->total_count
                     == 2);

  fnl_ui_click ("selection/copy_button");
  fnl_ui_find ("facts/level");
  details = fnl_ui_dup_clipboard ();
  g_assert_nonnull (strstr (details, "\nlevel: <b>Docks</b>"));

  choose_for_b ("Go to Shortest Instance");
  fnl_ui_wait_until (get_selected_start (timeline) == 6 * MS);
  choose_for_b ("Highlight Instances");
  fnl_ui_wait_until (fnl_timeline_get_highlighted_timer (timeline) == b);
  choose_for_b ("Plot per Frame");
  fnl_ui_wait_until (fnl_timeline_has_plot (timeline, plot));
  choose_for_b ("Plot per Frame");
  fnl_ui_wait_until (!fnl_timeline_has_plot (timeline, plot));
  gtk_widget_activate_action (fnl_ui_find ("frame_bars"), "timeline.plot", NULL);
  fnl_ui_wait_until (fnl_timeline_has_plot (timeline, plot));

  choose_for_b ("Show Callers and Callees");
  fnl_ui_assert_table ("callers", "name,count", "B|2\nA|2\nA|1\n");
  fnl_ui_double_click_at (fnl_ui_cell ("callers", "A", "count"));
  fnl_ui_wait_until (fnl_table_view_get_rows (fnl_ui_find ("callees"))->len > 1);
}

static void
test_counters (FnlWindow *window)
{
  g_autoptr (FnlBuilder) builder = new_builder ();
  FnlTimeline *timeline = fnl_ui_get_timeline (window);
  FnlCounterId counter = fnl_builder_add_counter (builder, "Enemies", NULL, FNL_UNIT_NONE);
  gboolean was_visible;

  fnl_builder_add_counter_value (builder, counter, 0, 10);
  fnl_builder_add_counter_value (builder, counter, 5 * MS, 40);
  fnl_ui_show_session (window, fnl_builder_finish (builder));
  fnl_ui_show_panel ("counters");
  fnl_ui_assert_table ("counters/table", "name,min,mean,max,last,samples",
                       "Enemies|10|30|40|40|2\n");

  fnl_selection_set_range (fnl_timeline_get_selection (timeline), (FnlRange){ 2 * MS, 4 * MS });
  fnl_ui_assert_table ("counters/table", "min,mean,max,samples", "10|10|10|0\n");

  was_visible = fnl_timeline_get_counter_visible (timeline, counter);
  fnl_ui_click_at ((FnlUiPoint){ fnl_ui_point_in (fnl_ui_find ("counters"), 12, 0).x,
                                 fnl_ui_cell ("counters/table", "Enemies", "name").y },
                   FNL_UI_LEFT);
  fnl_ui_wait_until (fnl_timeline_get_counter_visible (timeline, counter) != was_visible);
}

static void
test_log (FnlWindow *window)
{
  g_autoptr (FnlBuilder) builder = new_builder ();
  FnlTimeline *timeline = fnl_ui_get_timeline (window);

  fnl_builder_add_log_line (builder, &(FnlLogLine){ .time = 2 * MS, .level = FNL_LOG_INFO },
                            "Loaded", -1);
  fnl_builder_add_log_line (builder, &(FnlLogLine){ .time = 12 * MS, .level = FNL_LOG_ERROR },
                            "Out of cheese", -1);
  fnl_ui_show_session (window, fnl_builder_finish (builder));
  fnl_timeline_set_view (timeline, (FnlRange){ 0, MS });

  fnl_ui_show_panel ("log");
  fnl_ui_assert_table ("log/table", "level,message,thread",
                       "Info|Loaded|Game\nError|Out of cheese|Game\n");
  fnl_ui_click_at (fnl_ui_cell ("log/table", "Out of cheese", "message"), FNL_UI_LEFT);
  fnl_ui_wait_until (fnl_range_contains (fnl_timeline_get_view (timeline), 12 * MS));
  g_assert_cmpint (fnl_selection_get_item (fnl_timeline_get_selection (timeline))->kind, ==,
                   FNL_ITEM_LOG_LINE);

  fnl_ui_click ("log/level");
  fnl_ui_click ("Warnings and Errors");
  fnl_ui_assert_table ("log/table", "message", "Out of cheese\n");
}

static void
add_task (FnlBuilder *builder, guint64 id, const char *name, int start, int end)
{
  fnl_builder_set_task_name (builder, id, name);
  fnl_builder_set_task_moment (builder, id, FNL_TASK_STARTED, (FnlMoment){ start * MS, 0 });
  fnl_builder_set_task_moment (builder, id, FNL_TASK_FINISHED, (FnlMoment){ end * MS, 0 });
}

static void
test_tasks (FnlWindow *window)
{
  g_autoptr (FnlBuilder) builder = new_builder ();
  FnlTimeline *timeline = fnl_ui_get_timeline (window);
  g_autofree char *selected = NULL;

  fnl_ui_show_session (window, fnl_builder_snapshot (builder));
  g_assert_null (fnl_ui_lookup ("tasks-tab"));

  add_task (builder, 7, "Cull", 1, 4);
  add_task (builder, 8, "Sort", 6, 7);
  fnl_ui_show_session (window, fnl_builder_snapshot (builder));
  fnl_ui_show_panel ("tasks");
  fnl_ui_assert_table ("tasks/table", "id,name", "7|Cull\n8|Sort\n");

  fnl_ui_click_at (fnl_ui_cell ("tasks/table", "Cull", "name"), FNL_UI_LEFT);
  fnl_ui_wait_until (fnl_selection_get_task (fnl_timeline_get_selection (timeline)) == 0);

  fnl_timeline_go_to_span (
      timeline,
      fnl_track_find_innermost (fnl_timeline_get_session (timeline)->tracks[0], 6 * MS + 1));
  fnl_ui_settle ();
  selected = fnl_ui_dup_selected ("tasks/table", "name");
  g_assert_cmpstr (selected, ==, "Sort");
}

typedef struct
{
  FnlWindow *window;
  FnlBuilder *builder;
  int time;
} Game;

static gboolean
play_frame (gpointer data)
{
  Game *game = data;
  g_autoptr (FnlSession) session = NULL;

  add_span (game->builder, "B", game->time, game->time + 4, FNL_NO_ARGS);
  game->time += 5;
  fnl_track_writer_settle (fnl_builder_get_track (game->builder, 0), game->time * MS);
  session = fnl_builder_snapshot (game->builder);
  fnl_document_set_session (fnl_window_get_document (game->window), session, "Live");

  return G_SOURCE_CONTINUE;
}

static guint64
get_first_count (void)
{
  FnlTableView *view = fnl_ui_find ("timers/table");

  return fnl_table_get_cell (fnl_table_view_get_table (view),
                             g_array_index (fnl_table_view_get_rows (view), guint, 0), 2)
      .integer;
}

static void
test_live_updates (FnlWindow *window)
{
  g_autoptr (FnlBuilder) builder = new_builder ();
  Game game = { window, builder, 15 };
  g_autofree char *selected = NULL;
  guint source;

  fnl_ui_show_session (window, fnl_builder_snapshot (builder));
  fnl_ui_click_at (fnl_ui_cell ("timers/table", "B", "name"), FNL_UI_LEFT);

  source = g_timeout_add (5, play_frame, &game);
  fnl_ui_wait_until (get_first_count () > 20);
  g_source_remove (source);

  fnl_ui_assert_table ("timers/table", "name", "B\nA\n");
  selected = fnl_ui_dup_selected ("timers/table", "name");
  g_assert_cmpstr (selected, ==, "B");
}

static void
test_unreal_sample (FnlWindow *window)
{
  if (!fnl_ui_open_sample (window, "unreal/ue58-game.utrace"))
    return;

  fnl_ui_click ("timers/filter");
  fnl_ui_type ("tick");
  fnl_ui_settle ();
  fnl_ui_double_click_at (fnl_ui_cell ("timers/table", "FEngineLoop::Tick", "name"));
  fnl_ui_settle ();
  g_assert_cmpstr (fnl_ui_get_text ("selection_title"), ==, "FEngineLoop::Tick");
  fnl_ui_screenshot ("unreal-timers");

  fnl_ui_show_panel ("calls");
  fnl_ui_cell ("callees", "FEngineLoop::Tick", "name");
  fnl_ui_screenshot ("unreal-calls");
}

void
add_panel_tests (void)
{
  fnl_ui_add_test ("/panels/timers", test_timers);
  fnl_ui_add_test ("/panels/late-percentiles", test_late_percentiles);
  fnl_ui_add_test ("/panels/timers-export", test_export_has_hidden_percentiles);
  fnl_ui_add_test ("/panels/timer-actions", test_timer_actions);
  fnl_ui_add_test ("/panels/counters", test_counters);
  fnl_ui_add_test ("/panels/log", test_log);
  fnl_ui_add_test ("/panels/tasks", test_tasks);
  fnl_ui_add_test ("/panels/live-updates", test_live_updates);
  fnl_ui_add_test ("/panels/unreal-sample", test_unreal_sample);
}
