/* The popover that filters the tracks by name, and shows and hides each. */

#pragma once

#include <gtk/gtk.h>

#include "state/fnl-timeline.h"

#define FNL_TYPE_TRACK_LIST (fnl_track_list_get_type ())
G_DECLARE_FINAL_TYPE (FnlTrackList, fnl_track_list, FNL, TRACK_LIST, GtkPopover)

/* Call this once, before the widget is shown. */
void fnl_track_list_set_timeline (FnlTrackList *self, FnlTimeline *timeline);
