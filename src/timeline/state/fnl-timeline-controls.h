/* The functions that a widget needs to show a timeline and to pass the user's input to it.
 * Positions are logical pixels from the timeline's top left corner. */

#pragma once

#include "fnl-timeline.h"
#include "layout/fnl-hit.h"
#include "paint/fnl-painter.h"

/* The limits of the property "text-scale", which is the size of the user's font relative to 11
 * points at 96 dpi. */
#define FNL_MIN_TEXT_SCALE 0.9
#define FNL_MAX_TEXT_SCALE 3.0

void fnl_timeline_set_size (FnlTimeline *self, int width, int height);

/* Returns the scene with its layout up to date, as painting and hit tests need it. */
const FnlScene *fnl_timeline_lay_out (FnlTimeline *self);

/* Moving the view */

void fnl_timeline_zoom (FnlTimeline *self, double factor, double x);
void fnl_timeline_pan (FnlTimeline *self, double pixels);
void fnl_timeline_fit_all (FnlTimeline *self);

/* Sets the initial view of a trace that has just loaded, unless the user has moved the view
 * already. It folds large groups, and zooms to the frames if they fill less than half of the
 * trace. */
void fnl_timeline_show_first_screen (FnlTimeline *self);

/* Shows the end of the trace, and follows it if it still grows. */
void fnl_timeline_go_to_end (FnlTimeline *self);

/* Zooms to the selected item or the range; when both exist, repeated calls alternate. */
void fnl_timeline_fit_selection (FnlTimeline *self);

/* Selects and shows the frame that is @step frames after the selected one. */
void fnl_timeline_step_frame (FnlTimeline *self, int step);

/* Adds the current view to the Back history. Call it before a gesture moves the view. */
void fnl_timeline_remember_view (FnlTimeline *self);
gboolean fnl_timeline_can_travel (FnlTimeline *self, gboolean forward);
void fnl_timeline_travel (FnlTimeline *self, gboolean forward);

/* The position, height and scroll offset of the main section, whose strips are not pinned. */
const FnlSectionLayout *fnl_timeline_get_scroll (FnlTimeline *self);
void fnl_timeline_scroll_to (FnlTimeline *self, int position);
void fnl_timeline_scroll_to_selection (FnlTimeline *self);

/* Scrolls the section at @y if its strips overflow it, and otherwise the main section. */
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
  FNL_MOVE_TRACK_ABOVE, /* this and _BELOW also stop at parts of a track, such as its fences */
  FNL_MOVE_TRACK_BELOW,
} FnlSelectionMove;

/* Moves the selection to a neighbouring item. With nothing selected, it selects an item in view. */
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
  gboolean is_forward; /* the direction of the step that led here */
} FnlTrailStop;

/* Returns the trail: an FnlTrailStop for each item that fnl_timeline_follow_link() has visited, the
 * selected one last. It is empty before the first step, and after any other change of the
 * selection. */
const GArray *fnl_timeline_get_trail (FnlTimeline *self);
void fnl_timeline_return_to_stop (FnlTimeline *self, guint position);

/* Returns a message for the user about arrows that are not drawn or that end on hidden tracks, or
 * NULL if there are none. */
char *fnl_timeline_dup_link_notice (FnlTimeline *self, gboolean *has_hidden_tracks);
void fnl_timeline_show_linked_tracks (FnlTimeline *self);

/* Searching for the text in the property "search" */

/* Sets @count to the number of matches on visible tracks, and @selected to the position of the
 * selected item among them, or 0. Returns FALSE while the search runs, and when there is no
 * search. */
gboolean fnl_timeline_get_match_count (FnlTimeline *self, guint64 *count, guint64 *selected);
void fnl_timeline_step_match (FnlTimeline *self, gboolean forward);

/* Whether a move to the next or previous match is waiting for the search to finish. */
gboolean fnl_timeline_is_awaiting_match (FnlTimeline *self);

/* Whether a search or the arrows are still being worked out in the background. */
gboolean fnl_timeline_is_busy (FnlTimeline *self);

/* Arranging strips */

void fnl_timeline_set_current_strip (FnlTimeline *self, FnlStrip *strip);

void fnl_timeline_set_strip_collapsed (FnlTimeline *self, FnlStrip *strip, gboolean collapsed);
void fnl_timeline_set_strip_section (FnlTimeline *self, FnlStrip *strip, FnlStripSection section);
void fnl_timeline_set_strip_depth (FnlTimeline *self, FnlStrip *strip, guint max_depth);
void fnl_timeline_set_whole_stacks (FnlTimeline *self, FnlStrip *strip, gboolean is_whole);
void fnl_timeline_set_strip_height (FnlTimeline *self, FnlStrip *strip, int height);
void fnl_timeline_set_strip_scale (FnlTimeline *self, FnlStrip *strip, FnlGraphScale scale);

/* Moves @strip to the position of @target, and pins or unpins it to match. */
void fnl_timeline_move_strip (FnlTimeline *self, FnlStrip *strip, FnlStrip *target);

/* The shown strip above or below @strip, or NULL. */
FnlStrip *fnl_timeline_find_neighbour (FnlTimeline *self, const FnlStrip *strip, gboolean below);

/* Hiding strips */

/* Hiding a plot or a strip of steps removes it, and hiding a heading hides its tracks. */
void fnl_timeline_set_strip_hidden (FnlTimeline *self, FnlStrip *strip, gboolean hidden);

/* Shows or hides all tracks that pass the filter. */
void fnl_timeline_set_tracks_hidden (FnlTimeline *self, gboolean hidden);

/* Shows all tracks: unhides those that the user hid, clears the track filter, and turns on
 * "show-gpu", "show-cpu" and "show-graphs". */
void fnl_timeline_show_all_tracks (FnlTimeline *self);

/* Undoes the user's last command that hid strips. Returns FALSE if there is none to undo. */
gboolean fnl_timeline_undo_hiding (FnlTimeline *self);

/* Zooming and panning the frame bars, independently of the timeline */

void fnl_timeline_zoom_frame_bars (FnlTimeline *self, double factor, double x);
void fnl_timeline_pan_frame_bars (FnlTimeline *self, double pixels);
void fnl_timeline_scale_frame_bars (FnlTimeline *self, double factor);
