/* Opening files, and what the window remembers. */

#include "config.h"

#include "test-app.h"

#include <fcntl.h>
#include <glib/gstdio.h>

#include "fnl-settings.h"

#define TRACE                                                                                      \
  "[{\"ph\":\"X\",\"name\":\"Tick\",\"pid\":1,\"tid\":1,\"ts\":0,\"dur\":900},"                    \
  "{\"ph\":\"X\",\"name\":\"Tick\",\"pid\":1,\"tid\":1,\"ts\":1000,\"dur\":700}]"

static char *
write_file (const char *name, const char *text)
{
  char *path = fnl_test_dup_scratch_path (name);

  g_assert_true (g_file_set_contents (path, text, -1, NULL));

  return path;
}

static FnlSession *
get_session (FnlWindow *window)
{
  return fnl_timeline_get_session (fnl_ui_get_timeline (window));
}

static FnlWindow *
get_newest_window (void)
{
  return fnl_ui_find ("FnlWindow");
}

static void
test_dialog_and_recent_files (FnlWindow *window)
{
  g_autofree char *path = write_file ("a_<b>&.json", TRACE);

  fnl_ui_screenshot ("welcome");
  fnl_ui_click ("open_trace_button");
  fnl_ui_choose_file (path);
  fnl_ui_assert_table ("timers/table", "name,count", "Tick|2\n");
  g_assert_cmpstr (gtk_window_get_title (GTK_WINDOW (window)), ==, "a_<b>&.json");

  fnl_ui_press ("ctrl+n");
  fnl_ui_wait_until (get_newest_window () != window);
  fnl_ui_find ("recent_list");
  fnl_ui_screenshot ("welcome-recent");
  fnl_ui_click ("recent_list/a_<b>&.json");
  fnl_ui_wait_until (get_session (get_newest_window ()) != NULL);
}

static void
test_failure_keeps_the_trace (FnlWindow *window)
{
  g_autofree char *good = write_file ("good.json", TRACE);
  g_autofree char *bad = write_file ("notes.txt", "Dear diary\n");
  const FnlSession *session;

  fnl_ui_open (window, good);
  session = get_session (window);
  fnl_ui_open (window, bad);
  fnl_ui_screenshot ("error");

  g_assert_nonnull (strstr (fnl_ui_get_text ("notice/message"), "notes.txt"));
  g_assert_nonnull (strstr (fnl_ui_get_text ("notice/message"), "Chrome"));
  g_assert_true (get_session (window) == session);
  g_assert_cmpstr (gtk_window_get_title (GTK_WINDOW (window)), ==, "good.json");

  fnl_ui_click ("notice/dismiss_button");
  fnl_ui_wait_until (fnl_ui_lookup ("notice") == NULL);
}

static void
test_encoding (FnlWindow *window)
{
  g_autofree char *path = fnl_test_dup_scratch_path ("wide.json");
  gsize size;
  g_autofree char *wide = g_convert (TRACE, -1, "UTF-16", "UTF-8", NULL, &size, NULL);

  g_assert_true (g_file_set_contents (path, wide, (gssize) size, NULL));
  fnl_ui_open (window, path);
  g_assert_nonnull (strstr (fnl_ui_get_text ("notice/message"), "encoding"));

  fnl_ui_press ("ctrl+o");
  fnl_ui_click ("GtkFileChooserDialog/Unicode (UTF-8)");
  fnl_ui_click ("Unicode (UTF-16)");
  fnl_ui_screenshot ("encoding");
  fnl_ui_choose_file (path);
  fnl_ui_assert_table ("timers/table", "name,count", "Tick|2\n");
  g_assert_cmpstr (fnl_document_get_read_options (fnl_window_get_document (window))->encoding, ==,
                   "UTF-16");
}

static void
test_cut_file (FnlWindow *window)
{
  g_autofree char *cut = g_strndup (TRACE, strlen (TRACE) - 12);
  g_autofree char *path = write_file ("cut.json", cut);

  fnl_ui_open (window, path);
  fnl_ui_assert_table ("timers/table", "name,count", "Tick|1\n");
  fnl_ui_click ("notice/problems_button");
  fnl_ui_assert_table ("problems_table", "severity", "Loss\n");
  fnl_ui_screenshot ("cut");

  g_assert_true (g_file_set_contents (path, TRACE, -1, NULL));
  fnl_ui_press ("ctrl+r");
  fnl_ui_assert_table ("timers/table", "name,count", "Tick|2\n");
  g_assert_null (fnl_ui_lookup ("notice"));
}

static void
test_cancel (FnlWindow *window)
{
  g_autofree char *good = write_file ("good.json", TRACE);
  g_autofree char *path = fnl_test_dup_scratch_path ("slow.json");
  g_autoptr (GFile) file = g_file_new_for_path (path);
  const FnlSession *session;
  int pipe_fd;

  /* A pipe that nothing is written to loads for as long as the test likes. */
  g_assert_no_errno (mkfifo (path, 0600));
  pipe_fd = open (path, O_RDWR | O_CLOEXEC);

  fnl_ui_open (window, good);
  session = get_session (window);
  fnl_window_open (window, file);
  g_assert_cmpstr (fnl_ui_get_text ("progress_label"), ==, "Loading slow.json…");
  fnl_ui_click_at (fnl_ui_center_while_busy ("cancel_button"), FNL_UI_LEFT);

  fnl_ui_wait_until (!fnl_document_is_loading (fnl_window_get_document (window)));
  g_assert_true (get_session (window) == session);
  g_assert_null (fnl_ui_lookup ("notice"));
  close (pipe_fd);
}

static void
test_reload_with_options (FnlWindow *window)
{
  g_autofree char *path = write_file ("ticks.json", TRACE);

  fnl_ui_open (window, path);
  g_assert_cmpuint (fnl_session_get_counts (get_session (window)).game_frames, ==, 0);

  fnl_document_reload (fnl_window_get_document (window),
                       &(FnlReadOptions){ .frame_marker = "Tick" });
  fnl_ui_settle ();
  g_assert_cmpuint (fnl_session_get_counts (get_session (window)).game_frames, ==, 2);
  g_assert_cmpstr (fnl_document_get_read_options (fnl_window_get_document (window))->frame_marker,
                   ==, "Tick");
}

static GdkContentProvider *
on_drag_prepare (GtkDragSource *source, double x, double y, const char *uris)
{
  g_autoptr (GBytes) bytes = g_bytes_new (uris, strlen (uris));

  return gdk_content_provider_new_for_bytes ("text/uri-list", bytes);
}

static gboolean
is_drag_accepted (GtkDragSource *source)
{
  GdkDrag *drag = gtk_drag_source_get_drag (source);

  return drag != NULL && gdk_drag_get_selected_action (drag) != 0;
}

static void
test_drop (FnlWindow *window)
{
  g_autofree char *first = write_file ("first.json", TRACE);
  g_autofree char *second = write_file ("second.json", TRACE);
  g_autofree char *uris = g_strdup_printf ("file://%s\r\nfile://%s\r\n", first, second);
  GtkWidget *origin = gtk_label_new ("Files");
  GtkWindow *files = g_object_new (GTK_TYPE_WINDOW, "decorated", FALSE, "child", origin, NULL);
  GtkDragSource *source = gtk_drag_source_new ();
  gint64 start = g_get_monotonic_time ();
  FnlUiPoint goal;

  g_signal_connect (source, "prepare", G_CALLBACK (on_drag_prepare), uris);
  gtk_widget_add_controller (origin, GTK_EVENT_CONTROLLER (source));
  gtk_window_present (files);

  /* GTK begins a drag only a moment after the press, and asks the target as the pointer moves. */
  fnl_ui_move (fnl_ui_center_of ("Files"));
  goal = fnl_ui_center_of ("welcome");
  fnl_ui_set_button_down (FNL_UI_LEFT, TRUE);
  for (int i = 0; !is_drag_accepted (source); i++)
    {
      fnl_ui_move ((FnlUiPoint){ goal.x + i % 2, goal.y });
      fnl_ui_iterate (start, "the drag to be accepted");
    }
  fnl_ui_set_button_down (FNL_UI_LEFT, FALSE);

  fnl_ui_wait_until (get_newest_window () != window);
  fnl_ui_settle ();
  g_assert_cmpstr (gtk_window_get_title (GTK_WINDOW (window)), ==, "first.json");
  g_assert_cmpstr (gtk_window_get_title (GTK_WINDOW (get_newest_window ())), ==, "second.json");
}

static void
test_remembers_layout (FnlWindow *window)
{
  g_autofree char *path = write_file ("good.json", TRACE);
  GtkApplication *application = gtk_window_get_application (GTK_WINDOW (window));
  FnlUiPoint edge;
  int width;

  fnl_ui_open (window, path);
  width = gtk_widget_get_width (fnl_ui_find ("side_dock"));
  edge = fnl_ui_point_in (fnl_ui_find ("side_dock"), -1, 200);
  fnl_ui_drag (edge, (FnlUiPoint){ edge.x - 100, edge.y }, FNL_UI_LEFT);
  fnl_ui_wait_until (gtk_widget_get_width (fnl_ui_find ("side_dock")) > width + 90);
  width = gtk_widget_get_width (fnl_ui_find ("side_dock"));
  fnl_ui_press ("ctrl+F9");
  g_settings_reset (fnl_settings_get (), "window-size");
  fnl_ui_press ("ctrl+w");
  fnl_ui_wait_until (fnl_ui_lookup ("FnlWindow") == NULL);

  window = fnl_window_new (application);
  gtk_window_present (GTK_WINDOW (window));
  fnl_ui_open (window, path);
  g_assert_cmpint (gtk_widget_get_width (GTK_WIDGET (window)), <=, 1280);
  g_assert_cmpint (gtk_widget_get_width (fnl_ui_find ("side_dock")), ==, width);
  fnl_ui_find ("bottom_dock/calls");
}

static void
test_main_menu (FnlWindow *window)
{
  fnl_ui_click ("main_menu_button");
  fnl_ui_click ("Appearance");
  fnl_ui_click ("Dark");
  fnl_ui_wait_until (adw_style_manager_get_dark (adw_style_manager_get_default ()));

  fnl_ui_click ("main_menu_button");
  fnl_ui_click ("About Fenceline");
  gtk_window_close (fnl_ui_find ("AdwAboutWindow"));

  fnl_ui_press ("ctrl+question");
  fnl_ui_find ("GtkShortcutsWindow");
}

static gboolean
file_starts_with (const char *path, const char *start)
{
  g_autofree char *text = NULL;

  return g_file_get_contents (path, &text, NULL, NULL) && g_str_has_prefix (text, start);
}

/* The viewer of Markdown is a command that copies the page. */
static void
test_help (FnlWindow *window)
{
  g_autofree char *copy = write_file ("copy.md", "");
  g_autofree char *quoted = g_shell_quote (copy);
  g_autofree char *command = g_strconcat ("cp %f ", quoted, NULL);
  g_autoptr (GAppInfo) viewer =
      g_app_info_create_from_commandline (command, "Viewer", G_APP_INFO_CREATE_NONE, NULL);

  g_assert_true (g_app_info_set_as_default_for_type (viewer, "text/markdown", NULL));
  fnl_ui_press ("F1");
  fnl_ui_wait_until (file_starts_with (copy, "# Getting started"));
}

static void
test_panels_by_keyboard (FnlWindow *window)
{
  g_autofree char *path = write_file ("good.json", TRACE);

  fnl_ui_open (window, path);
  g_assert_true (gtk_widget_grab_focus (fnl_ui_find ("side_dock")));

  fnl_ui_press ("ctrl+F9 F6 ctrl+Next");
  fnl_ui_find ("flame");
  fnl_ui_press ("ctrl+m");
  fnl_ui_wait_until (fnl_ui_lookup ("timeline_slot") == NULL);
  fnl_ui_press ("ctrl+m");
  fnl_ui_find ("timeline_slot");
}

/* A sanitizer reserves terabytes of addresses, so it cannot run under a limit. */
#if !SANITIZED

/* The name never ends. */
static void
test_out_of_memory (void)
{
  static const char script[] =
      "{ printf '[{\"ph\":\"X\",\"name\":\"'; tr '\\0' n </dev/zero; } 2>/dev/null"
      " | (ulimit -d 150000; exec \"$0\" /dev/stdin)";
  g_autoptr (FnlTestRun) run =
      fnl_test_run ((const char *[]){ "sh", "-c", script, APP_PATH, NULL });

  /* GTK complains too if a repaint meets the limit, which may be before or after the reader does.
   */
  if (strstr (run->err, "fenceline: Out of memory\n") == NULL)
    g_error ("The app ended with status %d, and printed: %s", run->status, run->err);
  g_assert_cmpint (run->status, ==, 3);
}

#endif

void
add_window_tests (void)
{
#if !SANITIZED
  g_test_add_func ("/window/out-of-memory", test_out_of_memory);
#endif
  fnl_ui_add_test ("/window/dialog-and-recent-files", test_dialog_and_recent_files);
  fnl_ui_add_test ("/window/failure-keeps-the-trace", test_failure_keeps_the_trace);
  fnl_ui_add_test ("/window/cut-file", test_cut_file);
  fnl_ui_add_test ("/window/encoding", test_encoding);
  fnl_ui_add_test ("/window/cancel", test_cancel);
  fnl_ui_add_test ("/window/reload-with-options", test_reload_with_options);
  fnl_ui_add_test ("/window/drop", test_drop);
  fnl_ui_add_test ("/window/remembers-layout", test_remembers_layout);
  fnl_ui_add_test ("/window/main-menu", test_main_menu);
  fnl_ui_add_test ("/window/help", test_help);
  fnl_ui_add_test ("/window/panels-by-keyboard", test_panels_by_keyboard);
}
