/* The base of all panels. A panel asks a question of the session and shows the answer.
 *
 * While it is on screen, and only then, the question is asked again on another thread whenever the
 * timeline changes in a way that interests it. A new selection cancels the work; a newer snapshot
 * lets it finish first. A subclass sets the property "content" in its template, and has the
 * timeline from `constructed` on. */

#pragma once

#include <adwaita.h>

#include "document/fnl-document.h"
#include "widgets/table/fnl-table-view.h"

G_BEGIN_DECLS

/* The state of the FnlSelection when the question was asked. */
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

/* Any member may be left out. */
struct _FnlPanelClass
{
  AdwBinClass parent_class;

  /* What changes the answer, besides the session. */
  FnlTimelineChange interests;

  /* The changes of the timeline after which the cells of the tables need other styles. */
  FnlTimelineChange restyles;

  /* Whether the panel has a tab. Called for each snapshot, so it must be quick. */
  gboolean (*is_present) (const FnlSession *session);

  /* Whether a file opens straight onto this panel. */
  gboolean (*suits) (const FnlSession *session);

  /* A copy of whatever `compute` needs to know of the panel's own controls. */
  gpointer (*dup_options) (FnlPanel *self);
  GDestroyNotify free_options; /* g_free() unless set */

  /* On another thread. The message of an error takes the place of the content. */
  gpointer (*compute) (const FnlPanelQuery *query, GCancellable *cancellable, GError **error);
  GDestroyNotify free_result; /* fnl_table_unref() unless set */

  /* Both arguments are freed afterwards. */
  void (*present) (FnlPanel *self, const FnlPanelQuery *query, gpointer result);

  /* Another trace has come: forget its ids, tables and choices. Called even while hidden. */
  void (*reset) (FnlPanel *self);

  /* Follows every change of the timeline, even while hidden. */
  void (*timeline_changed) (FnlPanel *self, FnlTimelineChange change);
};

FnlDocument *fnl_panel_get_document (gpointer self);
FnlSelection *fnl_panel_get_selection (gpointer self);

/* For moving the view and adding plots. What a panel asks about is in the selection. */
FnlTimeline *fnl_panel_get_timeline (gpointer self);

/* For a panel whose result is a table: @view gets each one, and is emptied for another trace. */
void fnl_panel_set_table_view (FnlPanel *self, FnlTableView *view);

/* For a panel whose question depends on a drop-down list: a query's `choice` follows @chooser. */
void fnl_panel_set_chooser (FnlPanel *self, GtkDropDown *chooser);

/* Gives a table cell the colour that @timer has on the timeline, in bold if it is highlighted. */
void fnl_panel_style_timer_cell (gpointer self, FnlCellStyle *style, FnlTimerId timer);

/* Asks again, since the panel's own controls have changed. */
void fnl_panel_refresh (gpointer self);

/* While paused, newer snapshots are not asked about; otherwise at most once in @milliseconds. */
void fnl_panel_set_paused (FnlPanel *self, gboolean paused);
void fnl_panel_set_interval (FnlPanel *self, guint milliseconds);

/* Whether an answer is on its way. */
gboolean fnl_panel_is_busy (FnlPanel *self);

gboolean fnl_panel_is_present (FnlPanel *self, const FnlSession *session);

G_END_DECLS
