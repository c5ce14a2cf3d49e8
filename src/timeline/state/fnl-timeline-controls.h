/* What a widget needs to show a timeline and to let the user work it. Positions are logical pixels
 * from the timeline's top left corner. */

#pragma once

#include "fnl-canvas.h"
#include "fnl-links.h"
#include "layout/fnl-strip.h"

G_BEGIN_DECLS

/* The column of track names. Time starts at its right. */
#define FNL_HEADER_WIDTH 176
#define FNL_ROW_HEIGHT 18
#define FNL_COMPACT_ROW_HEIGHT 5
#define FNL_FRAME_BARS_HEIGHT 56

/* The limits of the property "text-scale": the size of the user's font over 11 points at 96 dpi. */
#define FNL_MIN_TEXT_SCALE 0.9
#define FNL_MAX_TEXT_SCALE 3.0

/* A @size in pixels that has to hold text, enlarged for a text scale above 1. */
int fnl_timeline_grow (const FnlTimeline *self, int size);

/* Size and painting. See fnl_canvas_begin() for what @cr must be like. */

void fnl_timeline_set_size (FnlTimeline *self, int width, int height);

/* Whether strips may have come, gone or moved since they were last laid out. */
gboolean fnl_timeline_needs_layout (FnlTimeline *self);

/* The ruler and the tracks, which do not change with the selection. */
void fnl_timeline_paint (FnlTimeline *self, cairo_t *cr, int top);

/* The range, the selection and its arrows. @cr may be transformed. */
void fnl_timeline_paint_overlay (FnlTimeline *self, cairo_t *cr, int top);

/* The height of the frame bars, or 0 when the trace has no frames. */
int fnl_timeline_get_bars_height (FnlTimeline *self);

/* Writes the frame bars and the timeline at its present size; see fnl_picture_write(). */
gboolean fnl_timeline_save_picture (FnlTimeline *self, const char *path, GError **error);

/* Moving the view */

void fnl_timeline_zoom (FnlTimeline *self, double factor, double x);
void fnl_timeline_pan (FnlTimeline *self, double pixels);
void fnl_timeline_fit_all (FnlTimeline *self);

/* Shows the end of the trace, and follows it if it still grows. */
void fnl_timeline_go_to_end (FnlTimeline *self);

/* Fits the selected item or the range; when both exist, each in turn. */
void fnl_timeline_fit_selection (FnlTimeline *self);

/* Selects and shows the frame @step frames on. */
void fnl_timeline_step_frame (FnlTimeline *self, int step);

/* Keeps the present view to go back to; call it before a gesture moves away. */
void fnl_timeline_remember_view (FnlTimeline *self);
gboolean fnl_timeline_can_travel (FnlTimeline *self, gboolean forward);
void fnl_timeline_travel (FnlTimeline *self, gboolean forward);

FnlTime fnl_timeline_get_time_at (FnlTimeline *self, double x);
double fnl_timeline_get_x (FnlTimeline *self, FnlTime time);

typedef struct
{
  int position;
  int page;
  int total;
} FnlScroll;

FnlScroll fnl_timeline_get_scroll (FnlTimeline *self);
void fnl_timeline_scroll_to (FnlTimeline *self, int position);
void fnl_timeline_scroll_to_selection (FnlTimeline *self);

/* Scrolls the dock at @y, which may be one of the two fixed ones if that has more than fits. */
void fnl_timeline_scroll_at (FnlTimeline *self, double y, int pixels);

/* When tracks change their height with the view, the one at @y stays where it is. */
void fnl_timeline_set_anchor (FnlTimeline *self, double y);

/* What is where */

typedef enum
{
  FNL_AREA_NONE,
  FNL_AREA_RULER,
  FNL_AREA_FRAMES,
  FNL_AREA_MARKERS,
  FNL_AREA_HEADER,
  FNL_AREA_STRIP,
  FNL_AREA_ARROW,
} FnlArea;

typedef struct
{
  FnlArea area;
  FnlTime time;
  FnlStrip *strip;   /* or NULL */
  FnlItem item;      /* for an arrow, its other end */
  const char *label; /* of an arrow or a step */
  FnlRange range;    /* of a step or a stall */
  guint64 frame;
  guint64 first_marker; /* of a fence box, among those of its track */
  guint64 end_marker;
} FnlHit;

/* Its pointers last until the timeline changes. */
FnlHit fnl_timeline_hit_test (FnlTimeline *self, double x, double y);

/* Pango markup, or NULL when there is nothing to say. */
char *fnl_timeline_dup_tooltip (FnlTimeline *self, const FnlHit *hit);

/* What is selected, in a sentence for assistive technology. */
char *fnl_timeline_dup_description (FnlTimeline *self);

int fnl_timeline_get_strip_top (FnlTimeline *self, const FnlStrip *strip);

/* The visible part of @item. FALSE when there is none. */
gboolean fnl_timeline_get_item_bounds (FnlTimeline *self, const FnlItem *item, FnlRect *bounds);

/* Moving the selection */

typedef enum
{
  FNL_MOVE_PREVIOUS,
  FNL_MOVE_NEXT,
  FNL_MOVE_PARENT,
  FNL_MOVE_CHILD,       /* the longest */
  FNL_MOVE_TRACK_ABOVE, /* these two go through every kind of row */
  FNL_MOVE_TRACK_BELOW,
} FnlSelectionMove;

/* With nothing selected, each picks a span in view. */
void fnl_timeline_walk (FnlTimeline *self, FnlSelectionMove walk);

/* The arrows of the selection; never NULL. */
const FnlLinks *fnl_timeline_get_links (FnlTimeline *self);

/* Goes along the chosen arrow that leaves the selection, or back along one that comes to it. */
void fnl_timeline_follow_link (FnlTimeline *self, gboolean forward);
void fnl_timeline_choose_link (FnlTimeline *self, gboolean forward);

/* Tells of arrows that are left out or end on hidden tracks; or NULL. */
char *fnl_timeline_dup_link_notice (FnlTimeline *self, gboolean *has_hidden_tracks);
void fnl_timeline_show_linked_tracks (FnlTimeline *self);

/* Searching, for what the property "search" holds */

/* FALSE while the search still runs, and when there is none. */
gboolean fnl_timeline_get_match_count (FnlTimeline *self, guint64 *count);
void fnl_timeline_step_match (FnlTimeline *self, gboolean forward);

/* Whether work in the background will change it yet. */
gboolean fnl_timeline_is_busy (FnlTimeline *self);

/* Arranging strips */

/* FnlStrip, from the top. */
const GPtrArray *fnl_timeline_get_strips (FnlTimeline *self);
FnlStrip *fnl_timeline_get_track_strip (FnlTimeline *self, FnlTrackId track);

/* The strip that the keys for one act on: that of the selection, or the last one clicked. May be
 * NULL. */
FnlStrip *fnl_timeline_get_current_strip (FnlTimeline *self);
void fnl_timeline_set_current_strip (FnlTimeline *self, FnlStrip *strip);

/* Hiding a plot or a lane of steps removes it. */
void fnl_timeline_set_strip_hidden (FnlTimeline *self, FnlStrip *strip, gboolean hidden);
void fnl_timeline_set_strip_collapsed (FnlTimeline *self, FnlStrip *strip, gboolean collapsed);
void fnl_timeline_set_strip_dock (FnlTimeline *self, FnlStrip *strip, FnlDock dock);
void fnl_timeline_set_strip_depth (FnlTimeline *self, FnlStrip *strip, guint max_depth);

/* Shows or hides all tracks that pass the filter. */
void fnl_timeline_set_tracks_hidden (FnlTimeline *self, gboolean hidden);

/* Puts @strip in the place, and the dock, of @target. */
void fnl_timeline_move_strip (FnlTimeline *self, FnlStrip *strip, FnlStrip *target);

/* The shown strip above or below @strip, or NULL. */
FnlStrip *fnl_timeline_find_neighbour (FnlTimeline *self, const FnlStrip *strip, gboolean below);

/* The frame bars, which are as wide as the timeline and have a zoom of their own */

/* FALSE when the trace has no frames. */
gboolean fnl_timeline_get_frame_kind (FnlTimeline *self, FnlFrameKind *kind);
void fnl_timeline_paint_frame_bars (FnlTimeline *self, cairo_t *cr);

/* The worst frame of the bar at @x. */
gboolean fnl_timeline_find_frame_bar (FnlTimeline *self, double x, guint64 *index);
char *fnl_timeline_dup_frame_tooltip (FnlTimeline *self, guint64 index);
void fnl_timeline_zoom_frame_bars (FnlTimeline *self, double factor, double x);
void fnl_timeline_pan_frame_bars (FnlTimeline *self, double pixels);
void fnl_timeline_scale_frame_bars (FnlTimeline *self, double factor);

G_END_DECLS
