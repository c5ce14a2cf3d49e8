/* The fields and internal functions of FnlTimeline, shared by the files fnl-timeline-*.c. */

#pragma once

#include "fnl-timeline-controls.h"
#include "fnl-worker.h"

/* An entry of the undo list: a `strip` that the user hid, or if that is NULL a whole `family`. */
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
  FnlFrameBars bars;   /* the storage that `scene.bars` points to */
  FnlSceneCache cache; /* the storage that `scene.cache` points to */

  gboolean shows_all;      /* the view keeps fitting the whole trace while that grows */
  gboolean follows_frames; /* a live view zooms to fit a few frames, until the user zooms */
  GArray *history;         /* FnlRange: the views to go back and forward to */
  guint history_position;

  char *track_filter;
  FnlStrip *task_strip; /* the strip with the selected task's stages, or NULL */
  FnlStrip *path_strip; /* the strip with a frame's critical path, or NULL */
  gboolean is_reordered;

  GArray *hidings; /* FnlHiding: the undo list, oldest first */
  guint32 n_plots_added;
  GHashTable *remembered_strips; /* strip key -> saved settings, for plots added later */

  FnlWorker *links_worker;
  GArray *trail; /* FnlTrailStop */

  char *search;
  FnlTimerId highlighted;
  FnlWorker *search_worker;
  gboolean matches_are_current; /* FALSE while `scene.matches` are those of an earlier search */
  /* The step to take when the search ends: 1 to the next match, -1 to the previous, or 0. */
  int pending_match_step;
};

void fnl_timeline_emit (FnlTimeline *self, FnlTimelineChange change);

/* The "reset" functions start over for another trace. The "update" functions catch up with a newer
 * snapshot of the same one. */

void fnl_timeline_reset_view (FnlTimeline *self);
void fnl_timeline_update_view (FnlTimeline *self);
void fnl_timeline_reset_frame_bars (FnlTimeline *self);
void fnl_timeline_reset_strips (FnlTimeline *self);

/* Brings the strips up to date with the snapshot. @ids_were_freed says that a flight recorder may
 * have reused ids, so a strip whose name has changed is a different one and loses its settings.
 * Returns whether any strip is new or was reset. */
gboolean fnl_timeline_update_strips (FnlTimeline *self, gboolean ids_were_freed);

/* Adds headings for groups of tracks, and sorts all strips unless the user has reordered them. */
void fnl_timeline_arrange_strips (FnlTimeline *self);
void fnl_timeline_remove_strip (FnlTimeline *self, FnlStrip *strip);

/* Gives a new plot the settings that a restored view had for it. */
void fnl_timeline_recall_plot (FnlTimeline *self, FnlStrip *strip);

/* Applies the @settings of a saved view to @strip, or the defaults if they are NULL. */
void fnl_strip_apply_settings (FnlStrip *strip, GVariant *settings);

/* Names @strip @title, and frees all the strings that it has interned. Only for strips that do not
 * come from the session, such as plots and headings. */
void fnl_strip_retitle (FnlStrip *strip, const char *title);

/* Clears the trail unless it ends at the selected item and the session still has all its items. */
void fnl_timeline_check_trail (FnlTimeline *self);

/* Selects @item and pans to it, showing its track if need be. It zooms only if @item is more than
 * twice as long as the view. */
void fnl_timeline_walk_to (FnlTimeline *self, FnlItem item);

/* Recomputes the arrows or the search matches. @is_new means that the selection or the search has
 * changed, and not only the snapshot. */
void fnl_timeline_update_links (FnlTimeline *self, gboolean is_new);
void fnl_timeline_update_matches (FnlTimeline *self, gboolean is_new);

extern const FnlWorkerFuncs fnl_timeline_links_job;
extern const FnlWorkerFuncs fnl_timeline_search_job;

/* Undoes whatever hides @strip: the user's choice, the track filter, an option such as "show-gpu",
 * or a folded heading. */
void fnl_timeline_unhide_strip (FnlTimeline *self, FnlStrip *strip);

/* Creates or refills the strip of steps that @slot points to, or removes it if @n_steps is 0. */
void fnl_timeline_set_steps (FnlTimeline *self,
                             FnlStrip **slot,
                             const char *title,
                             const FnlStep *steps,
                             guint n_steps);

/* Brings @range into view, zooming only if it would be too wide or too thin. */
void fnl_timeline_reveal_range (FnlTimeline *self, FnlRange range);

/* Scrolls the section of @strip until @row is visible, or all of the strip if @row is NULL. */
void fnl_timeline_scroll_into_view (FnlTimeline *self, const FnlStrip *strip, const FnlRect *row);
