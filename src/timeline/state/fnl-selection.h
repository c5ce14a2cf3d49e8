/* The input of the panels' queries: a session, the selected range and item, the visible tracks, and
 * the frame budget. It knows nothing of zoom or drawing. Main thread only.
 *
 * The signal "changed" (guint: FnlTimelineChange flags) tells of a new session, range, item or
 * budget. The budget is the property "budget" (gint64, nanoseconds). */

#pragma once

#include <gio/gio.h>

#include "fnl-item.h"

/* The flags of the "changed" signal of both FnlSelection and FnlTimeline. */
typedef enum
{
  FNL_CHANGE_SESSION = 1 << 0, /* a newer snapshot, or another trace (see its `lineage`) */
  FNL_CHANGE_VIEW = 1 << 1,    /* the visible time or the scroll position */
  FNL_CHANGE_TRACKS = 1 << 2,  /* which tracks and plots are shown */
  FNL_CHANGE_RANGE = 1 << 3,
  FNL_CHANGE_SELECTION = 1 << 4, /* the selected item */
  FNL_CHANGE_HIGHLIGHT = 1 << 5,
  FNL_CHANGE_OPTIONS = 1 << 6, /* the budget, or an option of the view */
  FNL_CHANGE_LAYOUT = 1 << 7,  /* only how things are arranged or drawn */
  FNL_CHANGE_OVERLAY = 1 << 8, /* only what is drawn over the tracks */
} FnlTimelineChange;

#define FNL_TYPE_SELECTION (fnl_selection_get_type ())
G_DECLARE_FINAL_TYPE (FnlSelection, fnl_selection, FNL, SELECTION, GObject)

/* @session may be NULL. A newer snapshot of the same trace keeps the range and the item. */
void fnl_selection_set_session (FnlSelection *self, FnlSession *session);
FnlSession *fnl_selection_get_session (FnlSelection *self);

/* Whether a flight recorder has freed or reused the id @timer since the previous snapshot. Call it
 * from a handler of FNL_CHANGE_SESSION. */
gboolean fnl_selection_has_lost_timer (FnlSelection *self, FnlTimerId timer);

/* Whether all of @range is older than what a flight recorder keeps. */
gboolean fnl_selection_is_dropped (FnlSelection *self, FnlRange range);

/* The range is FNL_RANGE_ALL while none is selected. Setting an empty range clears it. */
void fnl_selection_set_range (FnlSelection *self, FnlRange range);
FnlRange fnl_selection_get_range (FnlSelection *self);
gboolean fnl_selection_has_range (FnlSelection *self);

/* Names @range for people: "Frame 82", "Frames 1 to 303", "2.5 ms from 4.562 s" or "Whole trace".
 */
char *fnl_range_dup_title (FnlRange range, const FnlSession *session);

/* An @item of NULL selects nothing. The getter never returns NULL. */
void fnl_selection_set_item (FnlSelection *self, const FnlItem *item);
const FnlItem *fnl_selection_get_item (FnlSelection *self);

/* The selected task, or the task that executes the selected span; or FNL_TASK_NONE. */
FnlTaskIndex fnl_selection_get_task (FnlSelection *self);

/* The timer of the selected span or task, as the canonical id for its name; or FNL_ID_NONE. */
FnlTimerId fnl_selection_get_timer (FnlSelection *self);

/* The timer that a panel about @timer should show after @change: a newly selected one, or else
 * @timer, or FNL_ID_NONE if a flight recorder has dropped that. */
FnlTimerId fnl_selection_follow_timer (FnlSelection *self,
                                       FnlTimelineChange change,
                                       FnlTimerId timer);

/* A new array of the tracks (FnlTrackId) that the user has not hidden or filtered out. */
GArray *fnl_selection_list_tracks (FnlSelection *self);

/* Sets the visible tracks, and takes ownership of @tracks. It emits no signal: only the timeline
 * calls it, and that emits FNL_CHANGE_TRACKS itself. */
void fnl_selection_take_tracks (FnlSelection *self, GArray *tracks);

FnlTime fnl_selection_get_budget (FnlSelection *self);
