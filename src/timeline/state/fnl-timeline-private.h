/* The timeline's insides, which its files share: fnl-timeline-CONCERN.c. */

#pragma once

#include "fnl-filter.h"
#include "fnl-matches.h"
#include "fnl-timeline-controls.h"
#include "fnl-word-pattern.h"
#include "layout/fnl-viewport.h"

G_BEGIN_DECLS

/* The properties that are on or off. */
typedef enum
{
  FNL_SWITCH_DARK,
  FNL_SWITCH_FOLLOWING,
  FNL_SWITCH_COLOR_BY_LENGTH,
  FNL_SWITCH_HIDE_EMPTY,
  FNL_SWITCH_SHOW_GPU,
  FNL_SWITCH_SHOW_CPU,
  FNL_SWITCH_SHOW_GRAPHS,
  FNL_SWITCH_SHOW_BOOKMARKS,
  FNL_SWITCH_SHOW_LOG,
  FNL_SWITCH_RENDER_FRAMES,
  FNL_SWITCH_GPU_OVERLAYS,
  FNL_SWITCH_GPU_LINES,
  FNL_SWITCH_FENCE_LINES,
  FNL_SWITCH_FIRST_TASK, /* seven, in the order of the bits of FnlTaskSwitches */
  FNL_N_SWITCHES = FNL_SWITCH_FIRST_TASK + 7,
} FnlTimelineSwitch;

#define FNL_TICKS_HEIGHT 22
#define FNL_BAND_HEIGHT 17

typedef struct
{
  int top; /* on the timeline */
  int height;
  int content_height;
  int scroll;
} FnlDockLayout;

typedef struct
{
  gboolean is_valid;
  gboolean is_fresh; /* heights need not keep to what they were */
  int frames_top;    /* the bands under the ticks; each ends where the next starts */
  int markers_top;
  int ruler_height;
  FnlDockLayout docks[FNL_N_DOCKS];
  double anchor;
  FnlRange view; /* that it was made for */
} FnlLayout;

/* The worst frame of each bar; kept, as finding them reads every frame. */
typedef struct
{
  double first; /* the frames that the bars span */
  double count; /* 0 for all */
  double height_factor;

  GArray *worst;
  guint64 worst_first;
  guint64 worst_end;
  double worst_density;
  double mean;

  guint64 first_categorized;
  GByteArray *categories;
  GArray *legend; /* FnlCategory, with titles of its own */
} FnlFrameBars;

struct _FnlTimeline
{
  GObject parent_instance;

  FnlSession *session;
  FnlSession *previous; /* while a newer snapshot takes over that may have reused its ids */

  gboolean switches[FNL_N_SWITCHES];
  FnlTime budget;
  guint max_depth;
  int nominal_row_height; /* the property "row-height" */
  int row_height;         /* that, grown for the text scale */
  double text_scale;
  char *track_filter;
  char *search;
  char *font_family;
  GHashTable *labels; /* a name to its translation, or to NULL */
  char *wait_pattern;
  FnlWordPattern *wait_names; /* made when the first colour is needed */
  FnlColor *timer_colors;     /* by id; 0 until one is asked for */

  int width;
  int height;
  FnlViewport viewport;
  gboolean shows_all; /* and goes on doing so as the trace grows */
  GArray *history;    /* FnlRange */
  guint history_position;
  FnlLayout layout;
  FnlFrameBars bars;

  GPtrArray *strips;
  GPtrArray *track_strips; /* by id; borrowed, like the next four */
  GPtrArray *counter_strips;
  FnlStrip *current_strip;
  FnlStrip *task_strip;
  FnlStrip *path_strip;
  gboolean is_reordered;
  guint32 n_plots_added;

  FnlRange range;
  FnlItem selection;
  FnlLinks *links;
  FnlLinks *path_links; /* or NULL */
  guint chosen_link;
  GCancellable *links_job;

  FnlTimerId highlighted;
  FnlMatches *matches; /* those of the search before, until the new one is done */
  gboolean matches_are_current;
  GCancellable *matches_job;
  int pending_match_step; /* asked for before the search was done */

  FnlFont *fonts[FNL_N_FONTS];
  int font_scale;
};

#define FNL_NO_LINK G_MAXUINT

void fnl_timeline_emit (FnlTimeline *self, FnlTimelineChange change);

/* Each concern starts over for another trace, and catches up with a newer snapshot. */

void fnl_timeline_reset_view (FnlTimeline *self);
void fnl_timeline_update_view (FnlTimeline *self);

void fnl_timeline_reset_strips (FnlTimeline *self);
/* TRUE when there are new ones. */
gboolean fnl_timeline_update_strips (FnlTimeline *self);
/* Resets those whose id was another track's or counter's in `previous`. TRUE when there are any. */
gboolean fnl_timeline_renew_strips (FnlTimeline *self);

void fnl_timeline_reset_frame_bars (FnlTimeline *self);

/* For each snapshot, since names may come late. */
void fnl_timeline_reset_timer_colors (FnlTimeline *self);

/* NULL for a frame that has none. */
const FnlCategory *fnl_timeline_get_frame_category (FnlTimeline *self, guint64 index);

/* With @is_new, what is there is of no use any more. */
void fnl_timeline_update_links (FnlTimeline *self, gboolean is_new);
void fnl_timeline_update_matches (FnlTimeline *self, gboolean is_new);

/* Strips */

/* Not hidden by the user, by the filter or by a switch; it may still be empty. */
gboolean fnl_timeline_wants_strip (FnlTimeline *self, const FnlStrip *strip);
void fnl_timeline_unhide_strip (FnlTimeline *self, FnlStrip *strip);

/* Makes, fills or, with @n_steps of 0, removes the docked strip in @slot. */
void fnl_timeline_set_steps (FnlTimeline *self,
                             FnlStrip **slot,
                             const char *title,
                             const FnlStep *steps,
                             guint n_steps);

/* Brings @range into view, zooming only if it would be too wide or too thin. */
void fnl_timeline_reveal_range (FnlTimeline *self, FnlRange range);

/* Layout. All but the first need it up to date. */

const FnlLayout *fnl_timeline_lay_out (FnlTimeline *self);
FnlRect fnl_timeline_get_dock_bounds (FnlTimeline *self, FnlDock dock);
FnlStrip *fnl_timeline_find_strip (FnlTimeline *self, double y);

/* Scrolls the dock of @strip so that the y and height of @part show. */
void fnl_timeline_scroll_into_view (FnlTimeline *self, const FnlStrip *strip, FnlRect part);

/* Where a row of a track is; one that is not shown is at the nearest that is. Only y and height are
 * set. */
FnlRect fnl_timeline_get_place (FnlTimeline *self,
                                const FnlStrip *strip,
                                FnlStripPlace place,
                                guint lane,
                                guint depth);

/* The row of @strip at @y. */
gboolean fnl_timeline_find_row (FnlTimeline *self,
                                const FnlStrip *strip,
                                double y,
                                guint *lane,
                                guint *depth);

/* The strip and the row of @item, wherever it is scrolled to. NULL for one on the ruler or not
 * shown. */
FnlStrip *fnl_timeline_place_item (FnlTimeline *self, const FnlItem *item, FnlRect *row);

/* Arrows */

typedef struct
{
  double x[4];
  double y[4];
} FnlCurve;

/* FALSE when @link is not in view. */
gboolean fnl_timeline_get_curve (FnlTimeline *self, const FnlLink *link, FnlCurve *curve);

/* With their legend. */
void fnl_timeline_paint_arrows (FnlTimeline *self, FnlCanvas *canvas);

/* @name, translated if it is a placeholder. Valid until the next call. */
const char *fnl_timeline_get_label (FnlTimeline *self, const char *name);

void fnl_timeline_begin_canvas (FnlTimeline *self,
                                FnlCanvas *canvas,
                                cairo_t *cr,
                                int top,
                                int height,
                                gboolean as_paths);

/* The events of frame stats are drawn and switched as bookmarks. */
static inline gboolean
fnl_timeline_shows_events (const FnlTimeline *self)
{
  return self->switches[FNL_SWITCH_SHOW_BOOKMARKS] && self->session->frame_stats.events.end > 0;
}

G_END_DECLS
