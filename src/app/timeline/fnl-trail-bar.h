/* A row of buttons for the stops of the timeline's trail. It is hidden while the trail is empty. */

#pragma once

#include <gtk/gtk.h>

#include "state/fnl-timeline.h"

#define FNL_TYPE_TRAIL_BAR (fnl_trail_bar_get_type ())
G_DECLARE_FINAL_TYPE (FnlTrailBar, fnl_trail_bar, FNL, TRAIL_BAR, GtkBox)

void fnl_trail_bar_set_timeline (FnlTrailBar *self, FnlTimeline *timeline);
