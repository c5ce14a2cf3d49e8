/* The widget for the ruler and the tracks. It takes the pointer and the timeline's keys. */

#pragma once

#include <gtk/gtk.h>

#include "state/fnl-timeline.h"

/* The signal "resized" is emitted after each size allocation. */
#define FNL_TYPE_TRACK_AREA (fnl_track_area_get_type ())
G_DECLARE_FINAL_TYPE (FnlTrackArea, fnl_track_area, FNL, TRACK_AREA, GtkWidget)

/* Call this once, before the widget is shown. */
void fnl_track_area_set_timeline (FnlTrackArea *self,
                                  FnlTimeline *timeline,
                                  GMenuModel *context_menu);

/* The time at the pointer, or else at the selected item or the middle of the view. */
FnlTime fnl_track_area_get_focus_time (FnlTrackArea *self);
