/* The server, the application, and the life of a test. */

#include "config.h"

#include "fnl-ui.h"

#include <cairo-xlib.h>
#include <ftw.h>
#include <gdk/x11/gdkx.h>
#include <glib/gstdio.h>

#include "fnl-application.h"
#include "fnl-program.h"
#include "fnl-settings.h"
#include "fnl-test-display.h"
#include "fnl-ui-leaks.h"

#define PATIENCE (60 * G_TIME_SPAN_SECOND)

static char *home;
static FnlApplication *application;

static void save_screen (const char *name);

static void
isolate_environment (void)
{
  static const char *const folders[] = { "HOME",          "XDG_CACHE_HOME", "XDG_CONFIG_HOME",
                                         "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_RUNTIME_DIR" };
  static const char *const variables[][2] = {
    { "ADW_DISABLE_PORTAL", "1" },
    { "DBUS_SESSION_BUS_ADDRESS", "disabled:" },
    { "GIO_USE_VFS", "local" },
    { "GIO_USE_VOLUME_MONITOR", "unix" },
    { "GSETTINGS_BACKEND", "memory" },
    { "GSETTINGS_SCHEMA_DIR", FNL_SCHEMA_DIR },
    { "GTK_A11Y", "none" },
    { "GTK_IM_MODULE", "gtk-im-context-simple" },
  };

  home = g_dir_make_tmp ("fenceline-ui-XXXXXX", NULL);
  g_assert_nonnull (home);

  for (guint i = 0; i < G_N_ELEMENTS (folders); i++)
    g_setenv (folders[i], home, TRUE);

  for (guint i = 0; i < G_N_ELEMENTS (variables); i++)
    g_setenv (variables[i][0], variables[i][1], TRUE);
}

const char *
fnl_ui_get_renderer_name (void)
{
  const char *name = g_getenv ("FENCELINE_TEST_RENDERER") ?: "cairo";

  /* These versions had another name for the GL renderer that they use by default. */
  if (g_str_equal (name, "gl") && GTK_CHECK_VERSION (4, 14, 0) && !GTK_CHECK_VERSION (4, 20, 0))
    return "ngl";

  return name;
}

static void
choose_renderer (void)
{
  const char *name = fnl_ui_get_renderer_name ();

  g_setenv ("GSK_RENDERER", name, TRUE);
  g_setenv ("LIBGL_ALWAYS_SOFTWARE", "1", TRUE);

  if (g_str_equal (name, "vulkan"))
    g_setenv ("VK_LOADER_DRIVERS_SELECT", "lvp*", TRUE);
  else if (g_str_equal (name, "cairo") && GTK_CHECK_VERSION (4, 16, 0))
    g_setenv ("GDK_DISABLE", "gl,vulkan", TRUE);
  else if (g_str_equal (name, "cairo"))
    g_setenv ("GDK_DEBUG", "gl-disable", TRUE);
}

void
fnl_ui_assert_renderer (FnlWindow *window, const char *name)
{
  const char *type_name = G_OBJECT_TYPE_NAME (gtk_native_get_renderer (GTK_NATIVE (window)));
  g_autofree char *actual = g_ascii_strdown (type_name, -1);
  gboolean lost_prefix = GTK_CHECK_VERSION (4, 18, 0) && g_str_equal (name, "ngl");
  g_autofree char *expected = g_strconcat ("gsk", lost_prefix ? "gl" : name, "renderer", NULL);

  g_assert_cmpstr (actual, ==, expected);
}

/* With libadwaita 1.7 and GTK 4.18, any message dialog warns as it lays out its heading. */
static gboolean
is_from_message_dialog (const GLogField *fields, gsize n_fields)
{
  gboolean is_about_label = FALSE;
  GListModel *windows;

  if (!GTK_CHECK_VERSION (4, 18, 0) || ADW_CHECK_VERSION (1, 9, 0))
    return FALSE;

  for (gsize i = 0; i < n_fields; i++)
    is_about_label |= g_str_equal (fields[i].key, "MESSAGE")
                      && g_str_has_prefix (fields[i].value, "Trying to measure GtkLabel");
  if (!is_about_label)
    return FALSE;

  windows = gtk_window_get_toplevels ();
  for (guint i = 0; i < g_list_model_get_n_items (windows); i++)
    {
      g_autoptr (GtkWindow) window = g_list_model_get_item (windows, i);

      if (ADW_IS_MESSAGE_DIALOG (window))
        return TRUE;
    }

  return FALSE;
}

/* GTK logs past the handler that makes a test's warnings fatal. */
static GLogWriterOutput
fail_on_warning (GLogLevelFlags level, const GLogField *fields, gsize n_fields, gpointer data)
{
  if (is_from_message_dialog (fields, n_fields))
    return G_LOG_WRITER_HANDLED;

  g_log_writer_default (level, fields, n_fields, data);
  if (level & (G_LOG_LEVEL_WARNING | G_LOG_LEVEL_CRITICAL))
    abort ();

  return G_LOG_WRITER_HANDLED;
}

static void
init (int *argc, char ***argv, const char *backend, void (*start_server) (void))
{
  g_autoptr (GError) error = NULL;

  /* GLib's own isolation would hide the system's icons and schemas. */
  isolate_environment ();
  choose_renderer ();
  g_setenv ("GDK_BACKEND", backend, TRUE);
  fnl_program_init_locale ();
  g_test_init (argc, argv, NULL);
  g_log_set_writer_func (fail_on_warning, NULL, NULL);
  start_server ();

  application = fnl_application_new ();
  g_application_register (G_APPLICATION (application), NULL, &error);
  g_assert_no_error (error);

  fnl_ui_excuse_library_leaks ();
  g_object_set (gtk_settings_get_default (), "gtk-enable-animations", FALSE, "gtk-cursor-blink",
                FALSE, "gtk-double-click-time", 1, "gtk-font-name", "Cantarell 11",
                "gtk-recent-files-enabled", FALSE, NULL);
}

void
fnl_ui_init (int *argc, char ***argv)
{
  init (argc, argv, "x11", fnl_test_ensure_display);
}

void
fnl_ui_init_on_wayland (int *argc, char ***argv, void (*start_compositor) (void))
{
  init (argc, argv, "wayland", start_compositor);
}

static int
remove_entry (const char *path, const struct stat *status, int type, struct FTW *walk)
{
  return remove (path);
}

int
fnl_ui_run (void)
{
  int status = g_test_run ();

  g_clear_object (&application);
  nftw (home, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
  g_clear_pointer (&home, g_free);

  /* The server ends with this process, since losing it any earlier would be fatal to GDK. */
  return status;
}

static void
reset_settings (void)
{
  g_autoptr (GSettingsSchema) schema = NULL;
  g_auto (GStrv) keys = NULL;

  g_object_get (fnl_settings_get (), "settings-schema", &schema, NULL);
  keys = g_settings_schema_list_keys (schema);
  for (guint i = 0; keys[i] != NULL; i++)
    g_settings_reset (fnl_settings_get (), keys[i]);

  g_settings_set (fnl_settings_get (), "window-size", "(ii)", 1280, 720);
}

static void
destroy_windows (void)
{
  GListModel *windows = gtk_window_get_toplevels ();

  while (g_list_model_get_n_items (windows) > 0)
    {
      g_autoptr (GtkWindow) window =
          g_list_model_get_item (windows, g_list_model_get_n_items (windows) - 1);

      gtk_window_destroy (window);
    }
}

/* Tests share samples, and must not get the view in which another test left one. */
static void
forget_views (void)
{
  g_autofree char *folder = g_build_filename (g_get_user_state_dir (), "fenceline", "views", NULL);
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  const char *name;

  while (dir != NULL && (name = g_dir_read_name (dir)) != NULL)
    {
      g_autofree char *path = g_build_filename (folder, name, NULL);

      g_assert_cmpint (g_unlink (path), ==, 0);
    }
}

static void
run_test (gconstpointer data)
{
  FnlWindow *window;

  reset_settings ();
  forget_views ();
  window = fnl_window_new (GTK_APPLICATION (application));
  g_object_add_weak_pointer (G_OBJECT (window), (gpointer *) &window);
  gtk_window_present (GTK_WINDOW (window));
  fnl_ui_wait_until (gtk_widget_get_mapped (GTK_WIDGET (window)));
  fnl_ui_settle ();
  fnl_ui_assert_renderer (window, fnl_ui_get_renderer_name ());

  ((FnlUiTestFunc) data) (window);

  destroy_windows ();
  fnl_ui_wait_until (window == NULL);
}

void
fnl_ui_add_test (const char *path, FnlUiTestFunc func)
{
  g_test_add_data_func (path, (gconstpointer) func, run_test);
}

static gboolean
wake_up (gpointer data)
{
  return G_SOURCE_CONTINUE;
}

void
fnl_ui_iterate (gint64 since, const char *awaited)
{
  guint source = g_timeout_add (20, wake_up, NULL);

  if (g_get_monotonic_time () - since
      > (g_getenv ("FENCELINE_SCREENSHOT_DIR") != NULL ? PATIENCE / 4 : PATIENCE))
    {
      save_screen ("failure");
      g_error ("Gave up waiting for %s", awaited);
    }

  g_main_context_iteration (NULL, TRUE);
  g_source_remove (source);
}

void
fnl_ui_open (FnlWindow *window, const char *path)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);

  fnl_window_open (window, file);
  fnl_ui_settle ();
}

gboolean
fnl_ui_open_sample (FnlWindow *window, const char *relative_path)
{
  g_autofree char *path = fnl_test_dup_sample_path (relative_path);

  if (path != NULL)
    fnl_ui_open (window, path);

  return path != NULL;
}

FnlTimeline *
fnl_ui_get_timeline (FnlWindow *window)
{
  return fnl_document_get_timeline (fnl_window_get_document (window));
}

void
fnl_ui_show_session (FnlWindow *window, FnlSession *session)
{
  fnl_document_set_session (fnl_window_get_document (window), session, "Test");
  fnl_session_unref (session);
  fnl_ui_settle ();
}

static void
on_clipboard_read (GObject *source, GAsyncResult *result, gpointer data)
{
  *(char **) data =
      gdk_clipboard_read_text_finish (GDK_CLIPBOARD (source), result, NULL) ?: g_strdup ("");
}

char *
fnl_ui_dup_clipboard (void)
{
  char *text = NULL;

  gdk_clipboard_read_text_async (gdk_display_get_clipboard (gdk_display_get_default ()), NULL,
                                 on_clipboard_read, &text);
  fnl_ui_wait_until (text != NULL);

  return text;
}

static void
save_screen (const char *name)
{
  const char *folder = g_getenv ("FENCELINE_SCREENSHOT_DIR");
  GList *windows = g_list_last (gtk_application_get_windows (GTK_APPLICATION (application)));
  Display *display = gdk_x11_display_get_xdisplay (gdk_display_get_default ());
  g_autofree char *path = NULL;
  cairo_surface_t *screen;
  FnlUiPoint corner;

  if (folder == NULL || windows == NULL)
    return;

  path = g_strdup_printf ("%s/%s.png", folder, name);
  corner = fnl_ui_point_in (windows->data, gtk_widget_get_width (windows->data),
                            gtk_widget_get_height (windows->data));
  screen = cairo_xlib_surface_create (display, DefaultRootWindow (display),
                                      DefaultVisual (display, 0), corner.x, corner.y);
  g_assert_cmpint (cairo_surface_write_to_png (screen, path), ==, CAIRO_STATUS_SUCCESS);
  cairo_surface_destroy (screen);
}

void
fnl_ui_screenshot (const char *name)
{
  if (g_getenv ("FENCELINE_SCREENSHOT_DIR") != NULL)
    fnl_ui_wait_for_paint ();

  save_screen (name);
}
