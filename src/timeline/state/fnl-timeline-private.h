/* The fields and internal functions of FnlTimeline, shared by the files fnl-timeline-*.c. */

#pragma once

#include "fnl-timeline-controls.h"
#include "fnl-worker.h"

/* One thing that the user hid: a strip, or else a family of strips. */
typedef struct
{
  FnlStrip *strip;
  FnlStripFamily family;
  gboolean joins_previous; /* hidden by the same command as the previous entry */
} FnlHiding;

struct _FnlTimeline
{
  GObject parent_instance;

  FnlSelection *selection;
  FnlScene scene;
  FnlFrameBars bars;   /* what `scene.bars` points to */
  FnlSceneCache cache; /* what `scene.cache` points to */

  gboolean shows_all;      /* the view keeps fitting the whole trace while that grows */
  gboolean follows_frames; /* a live view's length goes by the frames, until the user zooms */
  GArray *history;         /* FnlRange: the views to go back and forward to */
  guint history_position;

  char *track_filter;
  FnlStrip *task_strip; /* the lane of the selected task's stages, or NULL */
  FnlStrip *path_strip; /* the lane of a frame's critical path, or NULL */
  gboolean is_reordered;

  GArray *hidings; /* FnlHiding, oldest first */
  guint32 n_plots_added;
  GHashTable
      *remembered_strips; /* a strip's key to its settings, for plots that are still to come */

  FnlWorker *links_worker;
  GArray *trail; /* FnlTrailStop */

  char *search;
  FnlTimerId highlighted;
  FnlWorker *search_worker;
  gboolean matches_are_current; /* FALSE while `scene.matches` are those of an earlier search */
  int pending_match_step;       /* 1 or -1 if a step was asked for before the search was done */
};

void fnl_timeline_emit (FnlTimeline *self, FnlTimelineChange change);

/* The "reset" functions start over for another trace. The "update" functions catch up with a newer
 * snapshot of the same one. */

void fnl_timeline_reset_view (FnlTimeline *self);
void fnl_timeline_update_view (FnlTimeline *self);
void fnl_timeline_reset_frame_bars (FnlTimeline *self);
void fnl_timeline_reset_strips (FnlTimeline *self);

/* Brings the strips up to date with the snapshot. With @ids_were_freed, a strip whose name has
 * changed stands for something else, and loses its settings. Returns whether any strip is new or
 * was reset. */
gboolean fnl_timeline_update_strips (FnlTimeline *self, gboolean ids_were_freed);

/* Gives groups of tracks their headings, and puts all strips in order unless the user has. */
void fnl_timeline_arrange_strips (FnlTimeline *self);
void fnl_timeline_remove_strip (FnlTimeline *self, FnlStrip *strip);

/* Gives a new plot the settings that a restored view had for it. */
void fnl_timeline_recall_plot (FnlTimeline *self, FnlStrip *strip);

/* For a strip that a panel has added: frees all its interned texts, and names it @title. */
void fnl_strip_retitle (FnlStrip *strip, const char *title);

/* Ends the trail unless it leads to the selected item, and the session still has all of it. */
void fnl_timeline_check_trail (FnlTimeline *self);

/* Selects @item and pans to it, showing its track if need be. It never zooms. */
void fnl_timeline_walk_to (FnlTimeline *self, FnlItem item);

/* @is_new means that the selection or the search has changed, and not only the snapshot. */
void fnl_timeline_update_links (FnlTimeline *self, gboolean is_new);
void fnl_timeline_update_matches (FnlTimeline *self, gboolean is_new);

extern const FnlWorkerFuncs fnl_timeline_links_job;
extern const FnlWorkerFuncs fnl_timeline_search_job;

/* Undoes whatever hides @strip: the user's choice, the filter, a switch or a folded heading. */
void fnl_timeline_unhide_strip (FnlTimeline *self, FnlStrip *strip);

/* Makes or refills the lane of steps in @slot, or removes it if @n_steps is 0. */
void fnl_timeline_set_steps (FnlTimeline *self,
                             FnlStrip **slot,
                             const char *title,
                             const FnlStep *steps,
                             guint n_steps);

/* Brings @range into view, zooming only if it would be too wide or too thin. */
void fnl_timeline_reveal_range (FnlTimeline *self, FnlRange range);

/* Scrolls the dock of @strip until @row shows, or all of the strip if @row is NULL. */
void fnl_timeline_scroll_into_view (FnlTimeline *self, const FnlStrip *strip, const FnlRect *row);
