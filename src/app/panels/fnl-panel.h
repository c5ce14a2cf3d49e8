/* The base class of all panels. A panel runs an analysis of the session, its "query", and shows the
 * result.
 *
 * While the panel is on screen, and only then, `compute` runs on another thread whenever the
 * timeline changes in a way that interests it. A new selection cancels that work; a newer snapshot
 * of the same trace lets it finish first.
 *
 * A subclass sets the property "content" in its template. The table views and panels in there get
 * the property "document" from it, and its table views are emptied for another trace. A panel has
 * no document yet in its `init`. */

#pragma once

#include <adwaita.h>

#include "document/fnl-document.h"
#include "widgets/table/fnl-table-view.h"

/* The state of the FnlSelection when the query was started. */
typedef struct
{
  FnlSession *session;
  FnlRange range; /* FNL_RANGE_ALL when none is selected */
  GArray *tracks; /* FnlTrackId: the visible ones */
  FnlItem selection;
  FnlTaskIndex task;
  FnlTime budget;
  char *wait_pattern; /* matches the timers that count as waits */
  guint choice;       /* the selected item of the list given to fnl_panel_set_chooser() */
  gpointer options;   /* from dup_options, or NULL */
} FnlPanelQuery;

#define FNL_TYPE_PANEL (fnl_panel_get_type ())
G_DECLARE_DERIVABLE_TYPE (FnlPanel, fnl_panel, FNL, PANEL, AdwBin)

/* The virtual functions and settings of a panel. Any member may be left out. */
struct _FnlPanelClass
{
  AdwBinClass parent_class;

  /* The changes of the timeline that call for a new answer. A new session always does. */
  FnlTimelineChange interests;

  /* The changes of the timeline after which the cells of the tables need other styles. */
  FnlTimelineChange restyles;

  /* Whether the panel has a tab. Called for each snapshot, so it must be quick. */
  gboolean (*is_present) (const FnlSession *session);

  /* Whether to bring this panel to the front when @session has finished loading. */
  gboolean (*suits) (const FnlSession *session);

  /* A copy of whatever `compute` needs to know of the panel's own controls. */
  gpointer (*dup_options) (FnlPanel *self);
  GDestroyNotify free_options; /* g_free() unless set */

  /* Runs on another thread. If it sets @error, the message takes the place of the content. */
  gpointer (*compute) (const FnlPanelQuery *query, GCancellable *cancellable, GError **error);
  GDestroyNotify free_result; /* fnl_table_unref() unless set */

  /* Shows the answer, on the main thread. @query and @result are freed afterwards. */
  void (*present) (FnlPanel *self, const FnlPanelQuery *query, gpointer result);

  /* Called once, when the panel gets its document. It is also a signal. */
  void (*attached) (FnlPanel *self);

  /* Another trace has come: forget the ids and choices of the last one. Called even while the panel
   * is hidden. It is also a signal. */
  void (*reset) (FnlPanel *self);

  /* Called for every change of the timeline, even while the panel is hidden. It is also a
   * signal. */
  void (*timeline_changed) (FnlPanel *self, FnlTimelineChange change);
};

FnlDocument *fnl_panel_get_document (gpointer self);
FnlSelection *fnl_panel_get_selection (gpointer self);

/* The timeline, for moving the view and adding plots. The session and the range are in the
 * FnlSelection. */
FnlTimeline *fnl_panel_get_timeline (gpointer self);

/* For a panel whose result is an FnlTable: @view shows each result. */
void fnl_panel_set_table_view (FnlPanel *self, FnlTableView *view);

/* For a panel whose question depends on a drop-down list: a query's `choice` follows @chooser. */
void fnl_panel_set_chooser (FnlPanel *self, GtkDropDown *chooser);

/* Gives a table cell the colour that @timer has on the timeline, in bold if it is highlighted. */
void fnl_panel_style_timer_cell (gpointer self, FnlCellStyle *style, FnlTimerId timer);

/* Computes the answer again. Call it when the panel's own controls have changed. */
void fnl_panel_refresh (gpointer self);

/* Like fnl_panel_refresh(), for an answer that only adds to the one that shows. That one is not
 * dimmed meanwhile. */
void fnl_panel_fill_in (gpointer self);

/* A paused panel ignores newer snapshots. Otherwise it follows them at most once in
 * @milliseconds. */
void fnl_panel_set_paused (FnlPanel *self, gboolean paused);
void fnl_panel_set_interval (FnlPanel *self, guint milliseconds);

/* Whether `compute` is running or due to run. */
gboolean fnl_panel_is_busy (FnlPanel *self);

gboolean fnl_panel_is_present (FnlPanel *self, const FnlSession *session);
