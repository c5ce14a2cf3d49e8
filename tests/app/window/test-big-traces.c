/* What big traces need of the window: use while they load, and the cache. */

#include "config.h"

#include "test-app.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cache/fnl-cache.h"
#include "fnl-settings.h"
#include "fnl-test-cache.h"
#include "fnl-test-scene.h"
#include "fnl-test-utrace.h"
#include "panels/fnl-panel.h"
#include "state/fnl-timeline-controls.h"

#define TRACKS "timeline_slot/tracks"

static guint64
count_frames (FnlTimeline *timeline)
{
  const FnlSession *session = fnl_timeline_get_session (timeline);

  return session != NULL ? fnl_session_get_counts (session).game_frames : 0;
}

static void
send_all (int fd, const char *data, gsize size)
{
  g_assert_cmpint (write (fd, data, size), ==, size);
}

/* Zooms in on the second frame, and clicks the span that it has on the first track. */
static void
navigate (FnlTimeline *timeline)
{
  const FnlSession *session = fnl_timeline_get_session (timeline);
  FnlFrame frame = *fnl_paged_array_at (&session->frames[FNL_FRAME_GAME], FnlFrame, 1);
  const FnlRow *roots = fnl_track_get_row (session->tracks[0], 0, 0);
  FnlItem item = fnl_item_of_span (
      (FnlSpanRef){ .index = fnl_row_search (roots, (frame.start + frame.end) / 2) });
  FnlRect bounds;

  fnl_ui_find (TRACKS);
  fnl_ui_wait_for_paint ();
  for (guint i = 0; i < 3; i++)
    {
      FnlTime length = fnl_range_length (fnl_timeline_get_view (timeline));

      fnl_ui_click_at (
          fnl_ui_point_in (fnl_ui_find (TRACKS),
                           fnl_scene_get_x (fnl_timeline_get_scene (timeline), frame.end), 150),
          FNL_UI_WHEEL_UP);
      g_assert_cmpint (fnl_range_length (fnl_timeline_get_view (timeline)), <, length);
    }

  g_assert_true (fnl_scene_get_item_bounds (fnl_timeline_lay_out (timeline), &item, &bounds));
  fnl_ui_click_at (fnl_ui_point_in (fnl_ui_find (TRACKS), bounds.x + bounds.width / 2.0,
                                    bounds.y + bounds.height / 2.0),
                   FNL_UI_LEFT);
  g_assert_true (
      fnl_item_equal (fnl_selection_get_item (fnl_timeline_get_selection (timeline)), &item));
}

/* Through a pipe, the rest of @data comes only once the test has had its look. */
static void
check_usable_while_loading (FnlWindow *window, const char *name, const char *data, gsize size)
{
  FnlTimeline *timeline = fnl_ui_get_timeline (window);
  g_autofree char *path = fnl_test_dup_scratch_path (name);
  g_autoptr (GFile) file = g_file_new_for_path (path);
  guint64 n_early_frames;
  FnlItem selection;
  FnlRange view;
  int fd;

  g_assert_no_errno (mkfifo (path, 0600));
  g_assert_no_errno (fd = open (path, O_RDWR | O_CLOEXEC));
  fnl_window_open (window, file);
  send_all (fd, data, size / 2);

  fnl_ui_wait_until (count_frames (timeline) > 2);
  navigate (timeline);
  fnl_ui_screenshot (name);
  g_assert_true (fnl_document_is_loading (fnl_window_get_document (window)));
  n_early_frames = count_frames (timeline);
  selection = *fnl_selection_get_item (fnl_timeline_get_selection (timeline));
  view = fnl_timeline_get_view (timeline);

  send_all (fd, data + size / 2, size - size / 2);
  close (fd);
  fnl_ui_wait_until (!fnl_document_is_loading (fnl_window_get_document (window)));
  g_assert_cmpuint (count_frames (timeline), >, n_early_frames);
  g_assert_true (fnl_range_equal (fnl_timeline_get_view (timeline), view));
  g_assert_true (
      fnl_item_equal (fnl_selection_get_item (fnl_timeline_get_selection (timeline)), &selection));
}

static void
test_fnl_while_loading (FnlWindow *window)
{
  g_autofree char *path = fnl_test_dup_recording_path ("whole.fnl", 100000);
  g_autofree char *data = NULL;
  gsize size = 0;

  g_assert_true (g_file_get_contents (path, &data, &size, NULL));
  check_usable_while_loading (window, "loading.fnl", data, size);
}

static void
test_utrace_while_loading (FnlWindow *window)
{
  g_autoptr (FnlTestUtrace) trace = fnl_test_utrace_new (7, 256);
  g_autoptr (GBytes) bytes = NULL;

  fnl_test_utrace_add_clock (trace);
  for (guint start = 0; start < 60000; start += 1000)
    fnl_test_utrace_runf (trace,
                          "2 Misc.BeginFrame Cycle:u64=@%u FrameType:u8=0\n"
                          "2 batch %u+7 %u-\n"
                          "2 Misc.EndFrame Cycle:u64=@%u FrameType:u8=0",
                          start, start + 10, start + 990, start + 1000);
  bytes = fnl_test_utrace_take (trace);

  check_usable_while_loading (window, "loading.utrace", g_bytes_get_data (bytes, NULL),
                              g_bytes_get_size (bytes));
}

static void
choose_from_menu (const char *label)
{
  fnl_ui_click ("main_menu_button");
  fnl_ui_find (label);
  fnl_ui_screenshot ("main-menu");
  fnl_ui_click (label);
}

static void
test_cache_menu (FnlWindow *window)
{
  g_autofree char *path = fnl_test_dup_recording_path ("menu.fnl", 100000);

  g_setenv ("FENCELINE_CACHE_MIN_TRACE_MB", "0", TRUE);
  fnl_ui_open (window, path);
  g_assert_cmpuint (fnl_test_count_cache_files (), ==, 1);

  choose_from_menu ("Clear Cache");
  fnl_ui_find ("Cache cleared");
  g_assert_cmpuint (fnl_test_count_cache_files (), ==, 0);

  choose_from_menu ("Cache Big Traces");
  fnl_ui_wait_until (!g_settings_get_boolean (fnl_settings_get (), "use-cache"));
  fnl_ui_open (window, path);
  g_assert_cmpuint (fnl_test_count_cache_files (), ==, 0);
  g_setenv ("FENCELINE_CACHE_MIN_TRACE_MB", "100", TRUE);
}

static guint
get_lineage (FnlWindow *window)
{
  const FnlSession *session = fnl_timeline_get_session (fnl_ui_get_timeline (window));

  return session->lineage;
}

static void
test_damaged_index (FnlWindow *window)
{
  g_autofree char *path = fnl_test_dup_recording_path ("damaged.fnl", 100000);
  g_autofree char *expected = NULL;
  guint lineage;

  g_setenv ("FENCELINE_CACHE_MIN_TRACE_MB", "0", TRUE);
  fnl_ui_open (window, path);
  expected = fnl_ui_dup_table ("timers/table", "name,count");
  lineage = get_lineage (window);

  /* One session comes from the index, and the next from the trace. */
  fnl_test_damage_index (0.001);
  fnl_ui_open (window, path);
  fnl_ui_wait_until (get_lineage (window) == lineage + 2
                     && !fnl_document_is_loading (fnl_window_get_document (window)));
  fnl_ui_assert_table ("timers/table", "name,count", expected);
  g_assert_null (fnl_ui_lookup ("notice"));

  g_assert_true (fnl_cache_clear (NULL));
  g_setenv ("FENCELINE_CACHE_MIN_TRACE_MB", "100", TRUE);
}

static GAsyncQueue *answers;

static gpointer
await_answer (const FnlPanelQuery *query, GCancellable *cancellable, GError **error)
{
  g_async_queue_pop (answers);

  return NULL;
}

static void
slow_panel_class_init (gpointer klass, gpointer data)
{
  FNL_PANEL_CLASS (klass)->compute = await_answer;
}

static void
test_slow_answer (FnlWindow *window)
{
  GType type = g_type_register_static_simple (FNL_TYPE_PANEL, "SlowPanel", sizeof (FnlPanelClass),
                                              slow_panel_class_init, sizeof (FnlPanel), NULL, 0);
  GtkWindow *holder = GTK_WINDOW (gtk_window_new ());
  FnlPanel *panel =
      g_object_new (type, "name", "slow", "document", fnl_window_get_document (window), NULL);

  answers = g_async_queue_new ();
  fnl_ui_show_session (window, fnl_test_scene_new ());
  gtk_window_set_child (holder, GTK_WIDGET (panel));
  gtk_window_present (holder);
  fnl_ui_find ("slow/Calculating…");

  g_async_queue_push (answers, panel);
  fnl_ui_wait_until (!fnl_panel_is_busy (panel));
  g_assert_null (fnl_ui_lookup ("slow/Calculating…"));

  gtk_window_destroy (holder);
  g_async_queue_unref (answers);
}

void
add_big_trace_tests (void)
{
  fnl_ui_add_test ("/app/big/slow-answer", test_slow_answer);
  fnl_ui_add_test ("/app/big/fnl-while-loading", test_fnl_while_loading);
  fnl_ui_add_test ("/app/big/utrace-while-loading", test_utrace_while_loading);
  fnl_ui_add_test ("/app/big/cache-menu", test_cache_menu);
  fnl_ui_add_test ("/app/big/damaged-index", test_damaged_index);
}
