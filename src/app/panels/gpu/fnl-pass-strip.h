/* A small timeline of the passes of one frame. A click goes to the pass on the main timeline. */

#pragma once

#include <gtk/gtk.h>

#include "gpu/fnl-passes.h"
#include "state/fnl-timeline.h"

#define FNL_TYPE_PASS_STRIP (fnl_pass_strip_get_type ())
G_DECLARE_FINAL_TYPE (FnlPassStrip, fnl_pass_strip, FNL, PASS_STRIP, GtkWidget)

/* The widget hides while there are no passes with start times. */
void fnl_pass_strip_set_passes (FnlPassStrip *self, FnlPasses *passes, FnlTimeline *timeline);
