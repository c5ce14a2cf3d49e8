/* The panels for frame stats and frame times. */

#include "config.h"

#include "test-app.h"

#include "fnl-test-utrace.h"
#include "frames/fnl-frame-summary.h"
#include "widgets/fnl-histogram-view.h"

#define SERIES "frame-stats/series_table"
#define STACKED_GAME_THREAD "stacked-stats:Exclusive/GameThread/"

static void
open_text (FnlWindow *window, const char *name, const char *text)
{
  g_autofree char *path = fnl_test_dup_scratch_path (name);

  g_assert_true (g_file_set_contents (path, text, -1, NULL));
  fnl_ui_open (window, path);
}

static void
choose_view (const char *title)
{
  fnl_ui_click ("frame-stats/view");
  fnl_ui_click (title);
}

static void
assert_export (const char *button, const char *expected)
{
  g_autofree char *path = fnl_test_dup_scratch_path ("Export.csv");
  g_autofree char *text = NULL;

  remove (path);
  fnl_ui_click (button);
  fnl_ui_choose_file (path);
  fnl_ui_wait_until (g_file_get_contents (path, &text, NULL, NULL));
  g_assert_cmpstr (text, ==, expected);
}

static void
test_unreal_log (FnlWindow *window)
{
  FnlTimeline *timeline = fnl_ui_get_timeline (window);

  open_text (window, "Profile.csv",
             "EVENTS,FrameTime,Exclusive/GameThread/AI,Exclusive/GameThread/<b>&UI,Draws\n"
             ",10,4,1,700\nBoss,30,20,2,900\n,20,6,3,800\n"
             "EVENTS,FrameTime,Exclusive/GameThread/AI,Exclusive/GameThread/<b>&UI,Draws\n"
             "[HasHeaderRowAtEnd],1,[platform],Linux\n");
  fnl_ui_assert_table (
      SERIES, "name,min,median,max",
      "FrameTime|10|20|30\nExclusive|||\nGameThread|||\nAI|4|6|20\n<b>&UI|1|2|3\nDraws|700|800|900\n");
  fnl_ui_find ("frame-times/50 fps");

  fnl_ui_click ("stack_button");
  fnl_ui_wait_until (fnl_timeline_has_plot (timeline, STACKED_GAME_THREAD));
  fnl_ui_double_click_at (fnl_ui_cell (SERIES, "GameThread", "max"));
  fnl_ui_wait_until (!fnl_timeline_has_plot (timeline, STACKED_GAME_THREAD));

  g_assert_false (fnl_timeline_get_counter_visible (timeline, 3));
  fnl_ui_double_click_at (fnl_ui_cell (SERIES, "Draws", "max"));
  fnl_ui_wait_until (fnl_timeline_get_counter_visible (timeline, 3));

  fnl_ui_set_key_down ("ctrl", TRUE);
  fnl_ui_click_at (fnl_ui_cell (SERIES, "AI", "max"), FNL_UI_LEFT);
  fnl_ui_set_key_down ("ctrl", FALSE);
  fnl_ui_click_at (fnl_ui_cell (SERIES, "AI", "max"), FNL_UI_RIGHT);
  fnl_ui_click ("Overlay on the Timeline");
  fnl_ui_wait_until (fnl_timeline_has_plot (timeline, "stats:Exclusive/GameThread/AI,Draws"));

  fnl_ui_click_at (fnl_ui_cell (SERIES, "AI", "max"), FNL_UI_RIGHT);
  fnl_ui_click ("Show Frame by Frame");
  fnl_ui_assert_table ("values_table", "number,events,Draws", "0||700\n1|Boss|900\n2||800\n");
  g_assert_cmpuint (
      fnl_table_get_n_columns (fnl_table_view_get_table (fnl_ui_find ("values_table"))), ==, 6);

  choose_view ("Events");
  fnl_ui_assert_table ("events_table", "frame,text", "1|Boss\n");
  choose_view ("Metadata");
  fnl_ui_assert_table ("metadata_table", "key,value", "platform|Linux\n");

  choose_view ("Series");
  fnl_selection_set_range (fnl_timeline_get_selection (timeline),
                           (FnlRange){ 10 * FNL_MILLISECOND, 60 * FNL_MILLISECOND });
  fnl_ui_assert_table (SERIES, "name,min",
                       "FrameTime|20\nExclusive|\nGameThread|\nAI|6\n<b>&UI|2\nDraws|800\n");
  fnl_ui_find ("frame-times/40 fps");
  assert_export (
      "export_button",
      "EVENTS,FrameTime,Exclusive/GameThread/AI,Exclusive/GameThread/<b>&UI,Draws\nBoss,30,20,2,900\n,20,6,3,800\n"
      "EVENTS,FrameTime,Exclusive/GameThread/AI,Exclusive/GameThread/<b>&UI,Draws\n[HasHeaderRowAtEnd],1,[platform],Linux\n");
}

#define FRAME(start, end, body)                                                                    \
  "2 Misc.BeginFrame Cycle:u64=@" #start "\n" body "2 Misc.EndFrame Cycle:u64=@" #end "\n"
#define CAPTURE(start, name)                                                                       \
  "2 CsvProfiler.BeginCapture Cycle:u64=@" #start " FileName:wstr=" name "\n"
#define VALUE(time, value)                                                                         \
  "2 CsvProfiler.CustomStatInt StatId:u64=1 Cycle:u64=@" #time " Value:i32=" #value "\n"

static void
test_captures (FnlWindow *window)
{
  FnlTimeline *timeline = fnl_ui_get_timeline (window);

  /* clang-format off */
  fnl_ui_show_session (window, fnl_test_utrace_load (7,
    "1 CsvProfiler.DefineDeclaredStat StatId:u64=1 Name:str=Moles\n"
    FRAME (0, 10, CAPTURE (1, "Menu") VALUE (2, 3))
    FRAME (10, 20, "2 CsvProfiler.EndCapture Cycle:u64=@11\n")
    FRAME (20, 30, CAPTURE (21, "Cave") VALUE (22, 40))));
  /* clang-format on */

  fnl_ui_show_panel ("frame-stats");
  fnl_ui_assert_table (SERIES, "name,max", "Moles|3\n");
  fnl_ui_double_click_at (fnl_ui_cell (SERIES, "Moles", "max"));
  fnl_ui_wait_until (fnl_timeline_has_plot (timeline, "stats:Moles"));

  fnl_ui_click ("frame-stats/capture");
  fnl_ui_click ("Cave");
  fnl_ui_assert_table (SERIES, "name,max", "Moles|40\n");
  g_assert_true (fnl_timeline_has_plot (timeline, "stats:Moles"));
}

static void
test_timer_export (FnlWindow *window)
{
  fnl_ui_show_session (
      window,
      fnl_test_utrace_load (
          7,
          "1 CpuProfiler.EventSpec Id:u32=1 Name:str=Tick\n1 CpuProfiler.EventSpec Id:u32=2 Name:str=Draw\n" FRAME (
              0, 5000000, "2 batch 0+1 2000000- 2000000+2 3000000-\n")));
  g_assert_null (fnl_ui_lookup ("frame-stats-tab"));
  fnl_ui_click ("timers/filter");
  fnl_ui_type ("draw");
  fnl_ui_click ("timers/menu_button");
  assert_export (
      "Export Totals per Frame…",
      "EVENTS,FrameTime,Timers/Draw\n,5,1\nEVENTS,FrameTime,Timers/Draw\n[HasHeaderRowAtEnd],1\n");
}

static void
test_swap_chains (FnlWindow *window)
{
  open_text (
      window, "PresentMon.csv",
      "Application,ProcessID,SwapChainAddress,MsBetweenPresents\n"
      "dwm.exe,1,0xA,20\ndwm.exe,1,0xA,20\ndwm.exe,1,0xA,20\nmole.exe,2,0xB,4\nmole.exe,2,0xB,6\n");
  fnl_ui_find ("frame-times/200 fps");
  fnl_ui_click ("frame-times/swap_chain");
  fnl_ui_click ("dwm.exe:1:0xA (3 frames)");
  fnl_ui_find ("frame-times/50 fps");
  g_assert_cmpuint (fnl_histogram_view_get_histogram (fnl_ui_find ("frame_histogram"))->total_count,
                    ==, 3);

  open_text (window, "MangoHud.csv", "fps,frametime,elapsed\n100,10,100000000\n100,10,200000000\n");
  fnl_ui_find ("frame-times/2 samples, not every frame");
  g_assert_null (fnl_ui_lookup ("frame-times/swap_chain"));
}

static void
test_generated_frames (FnlWindow *window)
{
  open_text (window, "PresentMon.csv",
             "Application,ProcessID,FrameType,FrameTime,DisplayedTime\n"
             "mole.exe,2,Application,20,10\nmole.exe,2,AMD AFMF,0,10\n");
  fnl_ui_find ("frame-times/100 fps");
  fnl_ui_find ("frame-times/Rendered rate");
  fnl_ui_find ("frame-times/50 fps");

  fnl_ui_click ("frame-times/frame_time");
  fnl_ui_click ("Presented");
  fnl_ui_find ("frame-times/1 frame");
  g_assert_null (fnl_ui_lookup ("frame-times/100 fps"));

  open_text (window, "Unreal.csv", "EVENTS,FrameTime\n,10\n,10\n[a],b\n");
  fnl_ui_find ("frame-times/2 frames");
  g_assert_null (fnl_ui_lookup ("frame-times/Rendered rate"));
  g_assert_null (fnl_ui_lookup ("frame-times/frame_time"));
}

static void
test_android_sample (FnlWindow *window)
{
  if (!fnl_ui_open_sample (window, "verdicts/android-app.pftrace.gz"))
    return;

  fnl_ui_show_panel ("frame-times");
  fnl_ui_find ("frame-times/Missed deadline");
  fnl_ui_find ("frame-times/16");
  fnl_ui_find ("frame-times/Layer");
}

#define TICK(end)                                                                                                         \
  "{\"groupName\":\"G\",\"regionName\":\"Component application tick\",\"stackDepth\":0,\"startTick\":0,\"endTick\":" #end \
  "}"

static void
wait_for_frame_of (FnlWindow *window, FnlTime length)
{
  FnlTimeline *timeline = fnl_ui_get_timeline (window);

  fnl_ui_wait_until (fnl_timeline_get_session (timeline) != NULL
                     && !fnl_document_is_loading (fnl_window_get_document (window)));
  g_assert_cmpint (fnl_range_length (fnl_frames_get_range (fnl_timeline_get_session (timeline),
                                                           FNL_FRAME_GAME, 0)),
                   ==, length);
}

static void
test_tick_rate (FnlWindow *window)
{
  static const char text[] = "{\"ClassData\":{\"cpuProfilingStatisticsSerializerEntries\":[" TICK (
      1000) "," TICK (3000) "]}}";
  g_autofree char *path = fnl_test_dup_scratch_path ("cpu.json");
  g_autoptr (GFile) file = g_file_new_for_path (path);

  g_assert_true (g_file_set_contents (path, text, -1, NULL));
  fnl_window_open (window, file);
  fnl_ui_click ("tick_rate");
  fnl_ui_type ("1e5");
  fnl_ui_press ("Return");
  wait_for_frame_of (window, 20 * FNL_MILLISECOND);

  /* Neither Reload nor Compare asks again. */
  gtk_widget_activate_action (GTK_WIDGET (window), "win.reload", NULL);
  wait_for_frame_of (window, 20 * FNL_MILLISECOND);
  fnl_ui_show_panel ("compare");
  fnl_ui_click ("compare/open_baseline");
  fnl_ui_choose_file (path);
  fnl_ui_find ("compare/Baseline: cpu.json");
  g_assert_null (fnl_ui_lookup ("tick_rate"));
}

void
add_frame_stats_tests (void)
{
  fnl_ui_add_test ("/frame-stats/unreal-log", test_unreal_log);
  fnl_ui_add_test ("/frame-stats/captures", test_captures);
  fnl_ui_add_test ("/frame-stats/timer-export", test_timer_export);
  fnl_ui_add_test ("/frame-stats/swap-chains", test_swap_chains);
  fnl_ui_add_test ("/frame-stats/generated-frames", test_generated_frames);
  fnl_ui_add_test ("/frame-stats/android-sample", test_android_sample);
  fnl_ui_add_test ("/frame-stats/tick-rate", test_tick_rate);
}
