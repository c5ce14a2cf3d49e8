/* The middle of the window: frame bars, tracks, scrollbars, search, and their menus. */

#pragma once

#include <adwaita.h>

#include "state/fnl-timeline.h"

/* The property "searching" tells whether the search bar shows. */
#define FNL_TYPE_TIMELINE_VIEW (fnl_timeline_view_get_type ())
G_DECLARE_FINAL_TYPE (FnlTimelineView, fnl_timeline_view, FNL, TIMELINE_VIEW, AdwBin)

GtkWidget *fnl_timeline_view_new (FnlTimeline *timeline);
