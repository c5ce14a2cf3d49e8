/* The base class of all panels. A panel runs an analysis of the session, its "query", and shows the
 * result.
 *
 * While the panel is on screen, and only then, `compute` runs on another thread whenever the
 * timeline changes in a way that is listed in `interests`. A new selection cancels that work; a
 * newer snapshot of the same trace lets it finish first.
 *
 * A subclass sets the property "content" in its template. The table views and panels inside the
 * content are given the panel's document, and the table views are emptied when another trace is
 * opened. A panel has no document yet in its `init`. */

#pragma once

#include <adwaita.h>

#include "document/fnl-document.h"
#include "widgets/table/fnl-table-view.h"

/* The state of the FnlSelection when the query was started. */
typedef struct
{
  FnlSession *session;
  FnlRange range; /* FNL_RANGE_ALL when none is selected */
  GArray *tracks; /* FnlTrackId: the visible tracks */
  FnlItem selection;
  FnlTaskIndex task;
  FnlTime budget;
  char *wait_pattern; /* matches the timers that count as waits */
  guint choice;       /* the selected item of the list given to fnl_panel_set_chooser() */
  gpointer options;   /* the result of the class's `dup_options`, or NULL */
} FnlPanelQuery;

#define FNL_TYPE_PANEL (fnl_panel_get_type ())
G_DECLARE_DERIVABLE_TYPE (FnlPanel, fnl_panel, FNL, PANEL, AdwBin)

/* The virtual functions and settings of a panel. Any member may be left out. */
struct _FnlPanelClass
{
  AdwBinClass parent_class;

  /* The timeline changes that make `compute` run again. A new session always does. */
  FnlTimelineChange interests;

  /* The timeline changes that affect cell styles, and so redraw the panel's tables. */
  FnlTimelineChange restyles;

  /* Whether the panel gets a tab for @session. Called for each snapshot, so it must be quick. */
  gboolean (*is_present) (const FnlSession *session);

  /* Whether to bring this panel to the front when @session has finished loading. */
  gboolean (*suits) (const FnlSession *session);

  /* Copies the state of the panel's controls for `compute`, which gets it as `query->options`. */
  gpointer (*dup_options) (FnlPanel *self);
  GDestroyNotify free_options; /* frees the result of `dup_options`; g_free() by default */

  /* Computes the result, on another thread. If it sets @error, the message replaces the content. */
  gpointer (*compute) (const FnlPanelQuery *query, GCancellable *cancellable, GError **error);
  GDestroyNotify free_result; /* frees the result of `compute`; fnl_table_unref() by default */

  /* Shows the answer, on the main thread. @query and @result are freed afterwards. */
  void (*present) (FnlPanel *self, const FnlPanelQuery *query, gpointer result);

  /* Called once, when the panel gets its document. It is also a signal. */
  void (*attached) (FnlPanel *self);

  /* Forgets the trace's ids, choices and cached results. Emitted as a signal when another trace is
   * opened, even while the panel is hidden. Dispose calls it directly, with no signal. */
  void (*reset) (FnlPanel *self);

  /* Called for every change of the timeline, even while the panel is hidden. Also a signal. */
  void (*timeline_changed) (FnlPanel *self, FnlTimelineChange change);
};

FnlDocument *fnl_panel_get_document (gpointer self);
FnlSelection *fnl_panel_get_selection (gpointer self);
FnlSession *fnl_panel_get_session (gpointer self);

/* The timeline, for moving the view and adding plots. The range is in the FnlSelection. */
FnlTimeline *fnl_panel_get_timeline (gpointer self);

/* For a panel whose result is an FnlTable: @view shows each result. */
void fnl_panel_set_table_view (FnlPanel *self, FnlTableView *view);

/* Refreshes the panel whenever @chooser changes. Its selected index becomes `query->choice`. */
void fnl_panel_set_chooser (FnlPanel *self, GtkDropDown *chooser);

/* Gives a table cell the colour that @timer has on the timeline, in bold if it is highlighted. */
void fnl_panel_style_timer_cell (gpointer self, FnlCellStyle *style, FnlTimerId timer);

/* Computes the answer again. Call it when the panel's own controls have changed. */
void fnl_panel_refresh (gpointer self);

/* Like fnl_panel_refresh(), but does not dim the shown result meanwhile. Use it when the new result
 * only adds to the shown one. */
void fnl_panel_fill_in (gpointer self);

/* A paused panel ignores newer snapshots of a live session. An unpaused one refreshes for them at
 * most once in the interval that fnl_panel_set_interval() sets. */
void fnl_panel_set_paused (FnlPanel *self, gboolean paused);
void fnl_panel_set_interval (FnlPanel *self, guint milliseconds);

/* Whether `compute` is running or due to run. */
gboolean fnl_panel_is_busy (FnlPanel *self);

gboolean fnl_panel_is_present (FnlPanel *self, const FnlSession *session);
