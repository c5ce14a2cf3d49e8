/* The timers that are plotted per frame on the timeline. The plots grow with a live session. */

#pragma once

#include "fnl-query.h"
#include "state/fnl-timeline.h"

G_BEGIN_DECLS

typedef struct _FnlTimerPlots FnlTimerPlots;

FnlTimerPlots *fnl_timer_plots_new (FnlTimeline *timeline);
void fnl_timer_plots_free (FnlTimerPlots *self);

/* Plots @timer by the frames of @mode, or removes its plot. */
void fnl_timer_plots_toggle (FnlTimerPlots *self, FnlTimerId timer, FnlQueryMode mode);

/* For when another trace has come. */
void fnl_timer_plots_clear (FnlTimerPlots *self);

G_END_DECLS
