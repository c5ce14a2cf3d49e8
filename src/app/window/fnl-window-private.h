/* The fields and private functions of FnlWindow. */

#pragma once

#include "fnl-window.h"
#include "fnl-workspace.h"
#include "live/fnl-live-bar.h"
#include "widgets/fnl-notice.h"

struct _FnlWindow
{
  AdwApplicationWindow parent_instance;

  FnlDocument *document;
  gboolean awaits_demo; /* the demo's window is about to open over this one */
  /* The recordings (FnlSpool) that a crash left, still to be offered for recovery. */
  GPtrArray *abandoned_spools;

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

FnlWindow *fnl_window_present_another (FnlWindow *self);
void fnl_window_update_live (FnlWindow *self);

/* Each of these adds the actions and signal handlers from one of the fnl-window-*.c files. */
void fnl_window_init_actions (FnlWindow *self);
void fnl_window_init_files (FnlWindow *self);
void fnl_window_init_finding (FnlWindow *self);
void fnl_window_init_live (FnlWindow *self);
void fnl_window_init_saving (FnlWindow *self);
