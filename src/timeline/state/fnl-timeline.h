/* What the user sees of a session and has selected in it. The timeline widget, the panels and the
 * `render` command all share one of these. Main thread only.
 *
 * The signal "changed" (guint: FnlTimelineChange flags) follows every change. The view options are
 * properties, so that settings and actions can be bound to them; "budget" (gint64, nanoseconds) is
 * the frame budget that everything uses. */

#pragma once

#include <gio/gio.h>

#include "fnl-arrow.h"
#include "fnl-item-facts.h"
#include "fnl-theme.h"

G_BEGIN_DECLS

typedef enum
{
  FNL_CHANGE_SESSION = 1 << 0, /* a newer snapshot, or another trace (see its `lineage`) */
  FNL_CHANGE_VIEW = 1 << 1,    /* the visible time or the scroll position */
  FNL_CHANGE_TRACKS = 1 << 2,  /* which tracks and plots show */
  FNL_CHANGE_RANGE = 1 << 3,
  FNL_CHANGE_SELECTION = 1 << 4,
  FNL_CHANGE_HIGHLIGHT = 1 << 5,
  FNL_CHANGE_OPTIONS = 1 << 6,
  FNL_CHANGE_LAYOUT = 1 << 7,  /* only how things are arranged or drawn */
  FNL_CHANGE_OVERLAY = 1 << 8, /* only what is drawn over the tracks */
} FnlTimelineChange;

#define FNL_TYPE_TIMELINE (fnl_timeline_get_type ())
G_DECLARE_FINAL_TYPE (FnlTimeline, fnl_timeline, FNL, TIMELINE, GObject)

FnlTimeline *fnl_timeline_new (void);

/* A snapshot of the same lineage keeps the view and the selection. The session may be NULL. */
void fnl_timeline_set_session (FnlTimeline *self, FnlSession *session);
FnlSession *fnl_timeline_get_session (FnlTimeline *self);

/* For a handler of FNL_CHANGE_SESSION: whether a flight recorder has taken the id @timer away from
 * the timer that had it in the snapshot before. */
gboolean fnl_timeline_has_lost_timer (FnlTimeline *self, FnlTimerId timer);

/* Whether all of @range is older than what a flight recorder keeps. */
gboolean fnl_timeline_is_dropped (FnlTimeline *self, FnlRange range);

/* The view */

FnlRange fnl_timeline_get_view (FnlTimeline *self);
void fnl_timeline_set_view (FnlTimeline *self, FnlRange range);

/* Zooms to @range with a margin, as a step that the user can go back from. */
void fnl_timeline_fit (FnlTimeline *self, FnlRange range);

/* While it follows (the property "following"), the view stays at the end of each new snapshot.
 * Panning away ends that. */
void fnl_timeline_set_following (FnlTimeline *self, gboolean following);
gboolean fnl_timeline_get_following (FnlTimeline *self);

FnlTime fnl_timeline_get_budget (FnlTimeline *self);

/* The selected range, which the panels sum up. FNL_RANGE_ALL when there is none. */

FnlRange fnl_timeline_get_range (FnlTimeline *self);
void fnl_timeline_set_range (FnlTimeline *self, FnlRange range);
gboolean fnl_timeline_has_range (FnlTimeline *self);

/* Makes a frame the range, and fits it. */
void fnl_timeline_select_frame (FnlTimeline *self, FnlFrameKind kind, guint64 index);

/* The selected item */

const FnlItem *fnl_timeline_get_selection (FnlTimeline *self);
void fnl_timeline_select (FnlTimeline *self, const FnlItem *item);

/* Selects @item and brings it into view, showing its track and zooming if need be. */
void fnl_timeline_go_to (FnlTimeline *self, const FnlItem *item);
void fnl_timeline_go_to_span (FnlTimeline *self, FnlSpanRef span);

/* The selected task, or the one executing at the selected span; or FNL_TASK_NONE. */
FnlTaskIndex fnl_timeline_get_selected_task (FnlTimeline *self);

/* The canonical timer of the selected span, or of the one that executes the selected task; or
 * FNL_ID_NONE. */
FnlTimerId fnl_timeline_get_selected_timer (FnlTimeline *self);

/* Fades all but the instances of @timer; FNL_ID_NONE ends that. */
void fnl_timeline_highlight_timer (FnlTimeline *self, FnlTimerId timer);
FnlTimerId fnl_timeline_get_highlighted_timer (FnlTimeline *self);

/* Tracks */

/* The ids (FnlTrackId) of the tracks that the user has not hidden or filtered out. */
GArray *fnl_timeline_list_visible_tracks (FnlTimeline *self);

void fnl_timeline_set_counter_visible (FnlTimeline *self, FnlCounterId counter, gboolean visible);
gboolean fnl_timeline_get_counter_visible (FnlTimeline *self, FnlCounterId counter);

/* Plots: graphs of values worked out elsewhere, such as a timer's total in each frame. */

typedef enum
{
  FNL_PLOT_STACKED = 1 << 0, /* the series add up, and are not overlaid */
  FNL_PLOT_BUDGET = 1 << 1,  /* with the frame budget as a line */
} FnlPlotFlags;

/* Adds the plot that @key names, or replaces its data. @series, which share a unit, are copied. */
void fnl_timeline_set_plot (FnlTimeline *self,
                            const char *key,
                            const char *title,
                            const FnlCounter *series,
                            guint n_series,
                            FnlPlotFlags flags);
void fnl_timeline_remove_plot (FnlTimeline *self, const char *key);

/* FALSE also once the user has removed it. */
gboolean fnl_timeline_has_plot (FnlTimeline *self, const char *key);

/* Marks that an analysis puts on the timeline. Another trace removes them. */

typedef struct
{
  const char *title;
  FnlColor color;
} FnlCategory;

/* Colours and stripes the bars of the game frames from @first on: @categories has a byte for each,
 * an index into @legend. Everything is copied. With @n_frames of 0 the bars go by the budget again.
 */
void fnl_timeline_set_frame_categories (FnlTimeline *self,
                                        guint64 first,
                                        const guint8 *categories,
                                        guint64 n_frames,
                                        const FnlCategory *legend,
                                        guint n_categories);

typedef enum
{
  FNL_STEP_RUNNING,
  FNL_STEP_QUEUED,
  FNL_STEP_BLOCKED,
} FnlStepState;

typedef struct
{
  FnlRange range;
  FnlStepState state;
  const char *label;
  FnlItem item; /* where a click goes */
} FnlStep;

/* Docks a lane of @steps, in order of time, at the top, and draws @arrows. Everything is copied.
 * With
 * @n_steps of 0 the lane goes, as it does when the user removes it. */
void fnl_timeline_set_path (FnlTimeline *self,
                            const char *title,
                            const FnlStep *steps,
                            guint n_steps,
                            const FnlArrow *arrows,
                            guint n_arrows);
gboolean fnl_timeline_has_path (FnlTimeline *self);

const FnlTheme *fnl_timeline_get_theme (FnlTimeline *self);

/* So that a timer looks the same everywhere. Waits, by their flag or by the property
 * "wait-pattern", are grey. */
FnlColor fnl_timeline_get_timer_color (FnlTimeline *self, FnlTimerId id);

G_END_DECLS
