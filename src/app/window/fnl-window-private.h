#pragma once

#include "document/fnl-loader.h"
#include "fnl-input.h"
#include "fnl-window.h"
#include "fnl-worker.h"
#include "fnl-workspace.h"
#include "live/fnl-live-bar.h"
#include "widgets/fnl-notice.h"

G_BEGIN_DECLS

struct _FnlWindow
{
  AdwApplicationWindow parent_instance;

  FnlTimeline *timeline;
  GFile *file;
  FnlInput *input; /* keeps saves from replacing the file */
  FnlReadOptions options;
  guint damage_source; /* watches the index that the file came from */

  /* While a file loads, and what to go back to should that fail. */
  FnlLoader *loader;
  FnlSession *previous_session;
  FnlRange previous_view;
  FnlRange previous_range;

  FnlWorker *frames_worker;
  char *wanted_marker; /* for its next job */

  FnlRecording *recording;
  gboolean is_saved; /* all of it */

  /* From the template. */
  AdwToastOverlay *toasts;
  AdwWindowTitle *title;
  GMenu *recent_menu;
  GtkWidget *session_buttons;
  GtkToggleButton *search_button;
  GtkRevealer *progress_revealer;
  GtkLabel *progress_label;
  GtkProgressBar *progress_bar;
  FnlLiveBar *live_bar;
  FnlNotice *notice;
  FnlNotice *frames_notice;
  GtkStack *pages;
  FnlWorkspace *workspace;
};

/* fnl-window.c */
void fnl_window_set_heading (FnlWindow *self, const char *title, const char *subtitle);

/* fnl-window-actions.c */
void fnl_window_init_actions (FnlWindow *self);
void fnl_window_update_actions (FnlWindow *self);
void fnl_window_set_action_enabled (FnlWindow *self, const char *name, gboolean enabled);

/* fnl-window-cache.c */
void fnl_window_watch_damage (FnlWindow *self, GCancellable *damaged); /* NULL stops */
void fnl_window_clear_cache (FnlWindow *self);

/* fnl-window-export.c */
void fnl_window_init_export (FnlWindow *self);

/* fnl-window-files.c */
void fnl_window_init_files (FnlWindow *self);
void fnl_window_dispose_files (FnlWindow *self);
void fnl_window_choose_files (FnlWindow *self);
void fnl_window_cancel_load (FnlWindow *self);

/* fnl-window-frames.c */
void fnl_window_init_frames (FnlWindow *self);
void fnl_window_dispose_frames (FnlWindow *self);

/* live/fnl-window-live.c */
void fnl_window_init_live (FnlWindow *self);
void fnl_window_update_live (FnlWindow *self);

G_END_DECLS
