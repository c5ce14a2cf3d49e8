/* What a widget needs to show a timeline and to let the user work it. Positions are logical pixels
 * from the timeline's top left corner. */

#pragma once

#include "fnl-timeline.h"
#include "layout/fnl-hit.h"
#include "paint/fnl-painter.h"

/* The limits of the property "text-scale": the size of the user's font over 11 points at 96 dpi. */
#define FNL_MIN_TEXT_SCALE 0.9
#define FNL_MAX_TEXT_SCALE 3.0

void fnl_timeline_set_size (FnlTimeline *self, int width, int height);

/* Returns the scene with its layout up to date, as painting and hit tests need it. */
const FnlScene *fnl_timeline_lay_out (FnlTimeline *self);

/* Moving the view */

void fnl_timeline_zoom (FnlTimeline *self, double factor, double x);
void fnl_timeline_pan (FnlTimeline *self, double pixels);
void fnl_timeline_fit_all (FnlTimeline *self);

/* For a trace that has just loaded: unless the user has moved the view, goes to the part that most
 * likely matters. */
void fnl_timeline_show_first_screen (FnlTimeline *self);

/* Shows the end of the trace, and follows it if it still grows. */
void fnl_timeline_go_to_end (FnlTimeline *self);

/* Zooms to the selected item or the range; when both exist, repeated calls alternate. */
void fnl_timeline_fit_selection (FnlTimeline *self);

/* Selects and shows the frame that is @step frames after the selected one. */
void fnl_timeline_step_frame (FnlTimeline *self, int step);

/* Keeps the present view to go back to; call it before a gesture moves away. */
void fnl_timeline_remember_view (FnlTimeline *self);
gboolean fnl_timeline_can_travel (FnlTimeline *self, gboolean forward);
void fnl_timeline_travel (FnlTimeline *self, gboolean forward);

/* The place, height and scroll position of the strips that are not docked. */
const FnlDockLayout *fnl_timeline_get_scroll (FnlTimeline *self);
void fnl_timeline_scroll_to (FnlTimeline *self, int position);
void fnl_timeline_scroll_to_selection (FnlTimeline *self);

/* Scrolls the dock at @y if it has more than fits, and otherwise the undocked strips. */
void fnl_timeline_scroll_at (FnlTimeline *self, double y, int pixels);

/* Keeps the track at @y in place when a change of the view alters the heights of tracks. A @y of 0
 * unsets the anchor. */
void fnl_timeline_set_anchor (FnlTimeline *self, double y);

/* A sentence on what is selected, for assistive technology. */
char *fnl_timeline_dup_description (FnlTimeline *self);

/* Moving the selection */

typedef enum
{
  FNL_MOVE_PREVIOUS,
  FNL_MOVE_NEXT,
  FNL_MOVE_PARENT,
  FNL_MOVE_CHILD,       /* to the longest child */
  FNL_MOVE_TRACK_ABOVE, /* above and below stop at each part of a track */
  FNL_MOVE_TRACK_BELOW,
} FnlSelectionMove;

/* Moves the selected item. With nothing selected, it picks something in view. */
void fnl_timeline_walk (FnlTimeline *self, FnlSelectionMove walk);

/* Selects the longest outermost span of the current strip, and brings it into view. */
void fnl_timeline_go_to_longest (FnlTimeline *self);

/* Steps from the selected item back to its trigger, or @forward to what it led to, and adds the
 * step to the trail. An arrow that the user has chosen has priority. A step in the opposite
 * direction to the last one undoes that step. Returns FALSE if there is nowhere to go. */
gboolean fnl_timeline_follow_link (FnlTimeline *self, gboolean forward);
void fnl_timeline_choose_link (FnlTimeline *self, gboolean forward);

typedef struct
{
  FnlItem item;
  gboolean is_forward; /* the step that led here */
} FnlTrailStop;

/* The items (FnlTrailStop) that steps have led through, the selected one last. It is empty before
 * the first step, and after any other change of the selection. */
const GArray *fnl_timeline_get_trail (FnlTimeline *self);
void fnl_timeline_return_to_stop (FnlTimeline *self, guint position);

/* A sentence on the arrows that are left out or end on hidden tracks, or NULL if there are none. */
char *fnl_timeline_dup_link_notice (FnlTimeline *self, gboolean *has_hidden_tracks);
void fnl_timeline_show_linked_tracks (FnlTimeline *self);

/* Searching, for what the property "search" holds */

/* Counts the matches on visible tracks, and gets the number of the @selected one, or 0. FALSE while
 * the search runs, and when there is no search. */
gboolean fnl_timeline_get_match_count (FnlTimeline *self, guint64 *count, guint64 *selected);
void fnl_timeline_step_match (FnlTimeline *self, gboolean forward);

/* Whether a step to a match was asked for, and will be taken when the search is done. */
gboolean fnl_timeline_is_awaiting_match (FnlTimeline *self);

/* Whether a search or the arrows are still being worked out in the background. */
gboolean fnl_timeline_is_busy (FnlTimeline *self);

/* Arranging strips */

void fnl_timeline_set_current_strip (FnlTimeline *self, FnlStrip *strip);

void fnl_timeline_set_strip_collapsed (FnlTimeline *self, FnlStrip *strip, gboolean collapsed);
void fnl_timeline_set_strip_dock (FnlTimeline *self, FnlStrip *strip, FnlDock dock);
void fnl_timeline_set_strip_depth (FnlTimeline *self, FnlStrip *strip, guint max_depth);
void fnl_timeline_set_whole_stacks (FnlTimeline *self, FnlStrip *strip, gboolean is_whole);
void fnl_timeline_set_strip_height (FnlTimeline *self, FnlStrip *strip, int height);
void fnl_timeline_set_strip_scale (FnlTimeline *self, FnlStrip *strip, FnlGraphScale scale);

/* Puts @strip in the place, and the dock, of @target. */
void fnl_timeline_move_strip (FnlTimeline *self, FnlStrip *strip, FnlStrip *target);

/* The shown strip above or below @strip, or NULL. */
FnlStrip *fnl_timeline_find_neighbour (FnlTimeline *self, const FnlStrip *strip, gboolean below);

/* Hiding strips */

/* Hiding a plot or a lane of steps removes it, and hiding a heading hides its tracks. */
void fnl_timeline_set_strip_hidden (FnlTimeline *self, FnlStrip *strip, gboolean hidden);

/* Shows or hides all tracks that pass the filter. */
void fnl_timeline_set_tracks_hidden (FnlTimeline *self, gboolean hidden);

/* Undoes all that hides tracks: the user's choices, the filter and the switches. */
void fnl_timeline_show_all_tracks (FnlTimeline *self);

/* Shows again what the user hid last. Returns FALSE if there is no such thing. */
gboolean fnl_timeline_undo_hiding (FnlTimeline *self);

/* The frame bars, which are as wide as the timeline and have a zoom of their own */

void fnl_timeline_zoom_frame_bars (FnlTimeline *self, double factor, double x);
void fnl_timeline_pan_frame_bars (FnlTimeline *self, double pixels);
void fnl_timeline_scale_frame_bars (FnlTimeline *self, double factor);
