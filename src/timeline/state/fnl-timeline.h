/* The state of the timeline: zoom, arrangement of strips, search and arrows. It follows an
 * FnlSelection, and keeps an FnlScene to paint from. The widgets, the panels and the `render`
 * command share one. This header has what panels need; fnl-timeline-controls.h has the rest. Main
 * thread only.
 *
 * The signal "changed" (guint: FnlTimelineChange flags) follows every change, those of the
 * selection included. View options are properties, so that settings and actions can be bound. */

#pragma once

#include "fnl-selection.h"
#include "scene/fnl-item-facts.h"
#include "scene/fnl-scene.h"

#define FNL_TYPE_TIMELINE (fnl_timeline_get_type ())
G_DECLARE_FINAL_TYPE (FnlTimeline, fnl_timeline, FNL, TIMELINE, GObject)

FnlTimeline *fnl_timeline_new (void);

FnlSelection *fnl_timeline_get_selection (FnlTimeline *self);

/* Shortcuts to set and get the selection's session. Setting a newer snapshot of the same trace
 * keeps the view. */
void fnl_timeline_set_session (FnlTimeline *self, FnlSession *session);
FnlSession *fnl_timeline_get_session (FnlTimeline *self);

/* The scene lasts as long as the timeline. Its layout may be stale; see fnl_timeline_lay_out(). */
const FnlScene *fnl_timeline_get_scene (FnlTimeline *self);

/* The view */

FnlRange fnl_timeline_get_view (FnlTimeline *self);

/* Shows exactly @range, even where that reaches past the trace. */
void fnl_timeline_set_view (FnlTimeline *self, FnlRange range);

/* Zooms to @range with a margin, as a step that the user can go back from. */
void fnl_timeline_fit (FnlTimeline *self, FnlRange range);

/* While the property "following" is set, the view stays at the end of each new snapshot. Panning
 * unsets it. */
void fnl_timeline_set_following (FnlTimeline *self, gboolean following);
gboolean fnl_timeline_get_following (FnlTimeline *self);

/* Selects the frame at @index as the range, and zooms to it. */
void fnl_timeline_select_frame (FnlTimeline *self, FnlFrameKind kind, guint64 index);

/* Selects @item and brings it into view, showing its track and zooming if need be. An
 * FNL_ITEM_RANGE cannot be selected, so for that it shows the item's track and its sampled
 * stacks. */
void fnl_timeline_go_to (FnlTimeline *self, const FnlItem *item);
void fnl_timeline_go_to_span (FnlTimeline *self, FnlSpanRef span);

/* Counts the tracks with data that are hidden or filtered out, and so left out of the panels. */
guint fnl_timeline_count_hidden_tracks (FnlTimeline *self);

/* Counts the graphs that the user has hidden, but not the counters that are hidden by default. */
guint fnl_timeline_count_hidden_graphs (FnlTimeline *self);

/* Fades all but the instances of @timer; FNL_ID_NONE ends that. */
void fnl_timeline_highlight_timer (FnlTimeline *self, FnlTimerId timer);
FnlTimerId fnl_timeline_get_highlighted_timer (FnlTimeline *self);

void fnl_timeline_set_counter_visible (FnlTimeline *self, FnlCounterId counter, gboolean visible);
gboolean fnl_timeline_get_counter_visible (FnlTimeline *self, FnlCounterId counter);

/* Plots: graphs of values worked out elsewhere, such as a timer's total in each frame. */

/* Adds the plot that @key names, or replaces its data. @series, which share a unit, are copied. */
void fnl_timeline_set_plot (FnlTimeline *self,
                            const char *key,
                            const char *title,
                            const FnlCounter *series,
                            guint n_series,
                            FnlPlotFlags flags);
void fnl_timeline_remove_plot (FnlTimeline *self, const char *key);

/* Whether the plot @key exists. The user may have removed it from the timeline. */
gboolean fnl_timeline_has_plot (FnlTimeline *self, const char *key);

/* Annotations that analyses add to the timeline. They are removed when another trace is set. */

/* Colours and stripes the frame bars by category. @categories has an index into @legend for each
 * game frame from @first on. Everything is copied. If @n_frames is 0, the bars are coloured by the
 * frame budget again. */
void fnl_timeline_set_frame_categories (FnlTimeline *self,
                                        guint64 first,
                                        const guint8 *categories,
                                        guint64 n_frames,
                                        const FnlCategory *legend,
                                        guint n_categories);

/* Pins a strip with @steps, which must be in order of time, to the top, and draws @arrows.
 * Everything is copied. An @n_steps of 0 removes the strip, which the user can do too. */
void fnl_timeline_set_path (FnlTimeline *self,
                            const char *title,
                            const FnlStep *steps,
                            guint n_steps,
                            const FnlArrow *arrows,
                            guint n_arrows);
gboolean fnl_timeline_has_path (FnlTimeline *self);

/* Shows the first line of each of the user's notes on the timeline. Everything is copied. */
void fnl_timeline_set_notes (FnlTimeline *self, const FnlNoteMark *marks, guint n_marks);

/* Saved views. A view holds the visible time, the range, and the arrangement of the strips. Strips
 * are identified by name, so a view also suits a later run of the same game. */

void fnl_timeline_save_view (FnlTimeline *self, GVariantDict *view);

/* Restores a saved @view, and ignores any entry that is not valid. Without @with_time, the visible
 * time and the range stay as they are. */
void fnl_timeline_restore_view (FnlTimeline *self, GVariantDict *view, gboolean with_time);
