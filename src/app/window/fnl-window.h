/* A window shows one session, from a file or from a running game. */

#pragma once

#include <adwaita.h>

#include "fnl-reader.h"
#include "panels/fnl-panel.h"

G_BEGIN_DECLS

#define FNL_TYPE_WINDOW (fnl_window_get_type ())
G_DECLARE_FINAL_TYPE (FnlWindow, fnl_window, FNL, WINDOW, AdwApplicationWindow)

FnlWindow *fnl_window_new (GtkApplication *application);

/* The window that holds @widget. */
FnlWindow *fnl_window_of (gpointer widget);

FnlTimeline *fnl_window_get_timeline (FnlWindow *self);

/* Files */

/* What is on screen stays unless the load succeeds. A session that came from no file is never
 * replaced: the file then gets a window of its own. */
void fnl_window_open (FnlWindow *self, GFile *file);

/* Reads the file again, with @options, which are copied. */
void fnl_window_reload (FnlWindow *self, const FnlReadOptions *options);

/* NULL when the session came from no file. */
GFile *fnl_window_get_file (FnlWindow *self);
const FnlReadOptions *fnl_window_get_read_options (FnlWindow *self);
gboolean fnl_window_is_loading (FnlWindow *self);

/* Shows a session that comes from no file, such as each snapshot of a live game, and cancels any
 * load. NULL goes back to the welcome page. */
void fnl_window_show_session (FnlWindow *self,
                              FnlSession *session,
                              const char *title,
                              const char *subtitle);

typedef struct
{
  /* On another thread. */
  gboolean (*write) (gconstpointer data, const char *path, GError **error);
  GDestroyNotify free_data;

  /* Optional, and only after success. @window is NULL when it has been closed. */
  void (*saved) (FnlWindow *window, GFile *file, gpointer data);
} FnlSaveFuncs;

/* Writes @data, which it takes, and then tells the user how that went. The program does not end
 * meanwhile. */
void fnl_window_save_file (FnlWindow *self, GFile *file, const FnlSaveFuncs *funcs, gpointer data);

/* Panels, by their ids in fnl-panel-list.c */

FnlPanel *fnl_window_get_panel (FnlWindow *self, const char *id);

/* Does nothing when the panel is absent. The action "win.show-panel" does the same. */
void fnl_window_show_panel (FnlWindow *self, const char *id);

/* Messages, in plain text */

/* Stays until it is dismissed. */
void fnl_window_show_error (FnlWindow *self, const char *message);

/* The same for the first loss of @session, if it has any. */
void fnl_window_show_losses (FnlWindow *self, const FnlSession *session);

/* Goes away by itself. */
void fnl_window_show_toast (FnlWindow *self, const char *message);

G_END_DECLS
