/* End-to-end tests: the real application on an X server of its own, driven by xdotool's key and
 * pointer events. It runs inside the test program, so a test can assert on the timeline, the panels
 * and any widget. Any warning fails the test.
 *
 * A widget is named by a path such as "timers/filter". Each part is the name, the template id or
 * the label text of a widget on screen, somewhere inside the one before. Every call that takes a
 * path waits until there is such a widget. Each event is handled by the time that its call returns.
 */

#pragma once

#include "fnl-test.h"
#include "widgets/table/fnl-table-view.h"
#include "window/fnl-window.h"

G_BEGIN_DECLS

/* On the screen. */
typedef struct
{
  int x;
  int y;
} FnlUiPoint;

typedef enum
{
  FNL_UI_LEFT = 1,
  FNL_UI_RIGHT = 3,
  FNL_UI_WHEEL_UP = 4,
  FNL_UI_WHEEL_DOWN = 5,
  FNL_UI_WHEEL_LEFT = 6,
  FNL_UI_WHEEL_RIGHT = 7,
} FnlUiButton;

/* Starts the server and the application. The XDG directories are in a folder of their own, for
 * child processes too. */
void fnl_ui_init (int *argc, char ***argv);

/* GTK's name for the renderer of the windows. It is "cairo", unless FENCELINE_TEST_RENDERER asks
 * for "gl" or "vulkan", which run on Mesa's software drivers. */
const char *fnl_ui_get_renderer_name (void);

/* Fails if GTK has fallen back to another renderer than @name. */
void fnl_ui_assert_renderer (FnlWindow *window, const char *name);

/* Like fnl_ui_init(), on the compositor that @start_compositor puts into WAYLAND_DISPLAY. The calls
 * for input, points and screenshots need X11. */
void fnl_ui_init_on_wayland (int *argc, char ***argv, void (*start_compositor) (void));

int fnl_ui_run (void);

/* @func gets a new 1280 x 720 window with the default settings. All windows go afterwards. */
typedef void (*FnlUiTestFunc) (FnlWindow *window);
void fnl_ui_add_test (const char *path, FnlUiTestFunc func);

/* Waiting */

/* Runs the main loop until @condition holds, and fails if it never does. */
#define fnl_ui_wait_until(condition)                                                               \
  for (gint64 fnl_ui_since = g_get_monotonic_time (); !(condition);)                               \
  fnl_ui_iterate (fnl_ui_since, G_STRLOC ": " #condition)

void fnl_ui_iterate (gint64 since, const char *awaited);
void fnl_ui_wait_for_paint (void);

/* Until nothing loads, and every panel and table on screen is up to date and painted. With a live
 * game, wait for a condition instead. */
void fnl_ui_settle (void);

/* These three settle. */

void fnl_ui_open (FnlWindow *window, const char *path);

/* FALSE after a skip. */
gboolean fnl_ui_open_sample (FnlWindow *window, const char *relative_path);

/* Takes @session. */
void fnl_ui_show_session (FnlWindow *window, FnlSession *session);

FnlTimeline *fnl_ui_get_timeline (FnlWindow *window);

/* Clicks the panel's tab. */
void fnl_ui_show_panel (const char *id);

/* Widgets */

gpointer fnl_ui_find (const char *path);

/* NULL when there is none now. */
gpointer fnl_ui_lookup (const char *path);

/* Of a label or an entry. */
const char *fnl_ui_get_text (const char *path);

/* @x and @y are in the widget's own coordinates. */
FnlUiPoint fnl_ui_point_in (gpointer widget, double x, double y);

/* Waits for loads and answers that could move the widget, as fnl_ui_click() does. */
FnlUiPoint fnl_ui_center_of (const char *path);

/* Waits only for the widget to hold still: for a test that keeps a load from ending. */
FnlUiPoint fnl_ui_center_while_busy (const char *path);

/* Input */

/* Keys as xdotool names them, separated by spaces: "ctrl+f Return". */
void fnl_ui_press (const char *keys);
void fnl_ui_type (const char *text);

/* Holds a key, such as "ctrl", or lets it go. */
void fnl_ui_set_key_down (const char *key, gboolean down);

void fnl_ui_move (FnlUiPoint point);
void fnl_ui_click (const char *path);
void fnl_ui_click_at (FnlUiPoint point, FnlUiButton button);
void fnl_ui_double_click_at (FnlUiPoint point);
void fnl_ui_set_button_down (FnlUiButton button, gboolean down);
void fnl_ui_drag (FnlUiPoint from, FnlUiPoint to, FnlUiButton button);

/* Gives @path to the file dialog that is open, or about to be. */
void fnl_ui_choose_file (const char *path);

/* The same for saving over a file that exists, which the dialog asks about. */
void fnl_ui_replace_file (const char *path);

/* Tables, by the path of an FnlTableView. A row is named by the text of any of its cells, a column
 * by its key. */

/* The texts of some columns ("name,count") in all rows that show: "A|2\nB|3\n". */
char *fnl_ui_dup_table (const char *path, const char *keys);

/* Waits for the table to read so. */
void fnl_ui_assert_table (const char *path, const char *keys, const char *expected);

/* Waits for the row. A NULL @row_text names the heading. */
FnlUiPoint fnl_ui_cell (const char *path, const char *row_text, const char *key);

/* The text in the first selected row, or NULL. */
char *fnl_ui_dup_selected (const char *path, const char *key);

/* The rest */

char *fnl_ui_dup_clipboard (void);

/* Saves the window and its menus as NAME.png, in the folder that FENCELINE_SCREENSHOT_DIR names.
 * Without that it does nothing. */
void fnl_ui_screenshot (const char *name);

G_END_DECLS
