/* Key and pointer events, through xdotool. */

#include "config.h"

#include "fnl-ui.h"

#include <gdk/x11/gdkx.h>

#include "fnl-ui-leaks.h"

/* Long enough that a loaded machine cannot split a double click. */
#define DOUBLE_CLICK_MS 60000

static gboolean
has_event_before (Display *x_display, unsigned long request)
{
  XEvent event;

  if (XPending (x_display) == 0)
    return FALSE;

  XPeekEvent (x_display, &event);
  return event.xany.serial < request;
}

/* Handles the events that the server had sent before this call; a live window keeps causing new
 * ones. It then waits for a frame, because GDK holds back pointer motion until the next one. */
static void
handle_events (void)
{
  GdkDisplay *display = gdk_display_get_default ();
  Display *x_display = gdk_x11_display_get_xdisplay (display);
  unsigned long sync_request = XNextRequest (x_display);

  gdk_display_sync (display);
  fnl_ui_wait_until (!has_event_before (x_display, sync_request));
  fnl_ui_wait_for_paint ();
}

static void
on_exited (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (GError) error = NULL;

  g_subprocess_wait_check_finish (G_SUBPROCESS (source), result, &error);
  g_assert_no_error (error);
  *(gboolean *) data = TRUE;
}

static void
run_xdotool (const char *const *argv)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GSubprocess) process =
      g_subprocess_newv (argv, G_SUBPROCESS_FLAGS_INHERIT_FDS, &error);
  gboolean has_exited = FALSE;

  g_assert_no_error (error);
  g_subprocess_wait_check_async (process, NULL, on_exited, &has_exited);
  fnl_ui_wait_until (has_exited);
  handle_events ();
}

static void send_commands (const char *format, ...) G_GNUC_PRINTF (1, 2);

static void
send_commands (const char *format, ...)
{
  g_autoptr (GString) line = g_string_new ("xdotool ");
  g_auto (GStrv) argv = NULL;
  va_list args;

  va_start (args, format);
  g_string_append_vprintf (line, format, args);
  va_end (args);

  argv = g_strsplit (line->str, " ", -1);
  run_xdotool ((const char *const *) argv);
}

/* What a window manager would do: give the keyboard to the newest window. */
static void
focus_newest_window (void)
{
  GListModel *windows = gtk_window_get_toplevels ();

  for (guint i = g_list_model_get_n_items (windows); i-- > 0;)
    {
      g_autoptr (GtkWidget) window = g_list_model_get_item (windows, i);

      if (gtk_widget_get_mapped (window))
        {
          GdkSurface *surface = gtk_native_get_surface (GTK_NATIVE (window));

          if (!gtk_window_is_active (GTK_WINDOW (window)))
            send_commands ("windowfocus %lu", gdk_x11_surface_get_xid (surface));
          return;
        }
    }
}

void
fnl_ui_press (const char *keys)
{
  focus_newest_window ();
  send_commands ("key --delay 0 %s", keys);
}

void
fnl_ui_type (const char *text)
{
  const char *const argv[] = { "xdotool", "type", "--delay", "0", "--", text, NULL };

  focus_newest_window ();
  run_xdotool (argv);
}

void
fnl_ui_set_key_down (const char *key, gboolean down)
{
  focus_newest_window ();
  send_commands ("%s %s", down ? "keydown" : "keyup", key);
}

void
fnl_ui_move (FnlUiPoint point)
{
  send_commands ("mousemove %d %d", point.x, point.y);
}

void
fnl_ui_click_at (FnlUiPoint point, FnlUiButton button)
{
  focus_newest_window ();
  send_commands ("mousemove %d %d mousedown %d mouseup %d", point.x, point.y, button, button);
}

void
fnl_ui_click (const char *path)
{
  fnl_ui_click_at (fnl_ui_center_of (path), FNL_UI_LEFT);
}

/* Otherwise the time is so short that no two clicks ever count as one double. */
void
fnl_ui_double_click_at (FnlUiPoint point)
{
  g_object_set (gtk_settings_get_default (), "gtk-double-click-time", DOUBLE_CLICK_MS, NULL);
  fnl_ui_click_at (point, FNL_UI_LEFT);
  g_object_set (gtk_settings_get_default (), "gtk-double-click-time", 1, NULL);
  fnl_ui_click_at (point, FNL_UI_LEFT);
}

void
fnl_ui_set_button_down (FnlUiButton button, gboolean down)
{
  focus_newest_window ();
  send_commands ("%s %d", down ? "mousedown" : "mouseup", button);
}

void
fnl_ui_drag (FnlUiPoint from, FnlUiPoint to, FnlUiButton button)
{
  focus_newest_window ();
  send_commands ("mousemove %d %d mousedown %d", from.x, from.y, button);
  fnl_ui_move ((FnlUiPoint){ (from.x + to.x) / 2, (from.y + to.y) / 2 });
  fnl_ui_move (to);
  send_commands ("mouseup %d", button);
}

static void
enter_path (const char *path)
{
  GtkFileChooser *chooser = fnl_ui_find ("GtkFileChooserDialog");
  gboolean saves = gtk_file_chooser_get_action (chooser) == GTK_FILE_CHOOSER_ACTION_SAVE;
  const char *name = strrchr (path, '/') + 1;
  g_autofree char *folder = g_strndup (path, name - path);
  GtkEditable *entry;

  fnl_ui_wait_for_paint ();
  if (gtk_file_chooser_get_action (chooser) == GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER)
    fnl_ui_excuse_first_folder (chooser);
  fnl_ui_press (saves ? "ctrl+a" : "ctrl+l");

  /* The dialog would list and sort each folder as it is typed, the machine's /tmp among them. */
  entry = GTK_EDITABLE (gtk_window_get_focus (GTK_WINDOW (chooser)));
  gtk_editable_set_text (entry, folder);
  gtk_editable_set_position (entry, -1);
  fnl_ui_type (name);
  fnl_ui_press ("Return");
}

void
fnl_ui_choose_file (const char *path)
{
  enter_path (path);
  fnl_ui_wait_until (fnl_ui_lookup ("GtkFileChooserDialog") == NULL);
}

void
fnl_ui_replace_file (const char *path)
{
  enter_path (path);
  fnl_ui_click ("GtkMessageDialog/Replace");
  fnl_ui_wait_until (fnl_ui_lookup ("GtkFileChooserDialog") == NULL);
}
