/* A widget that draws a histogram of durations. */

#pragma once

#include <gtk/gtk.h>

#include "math/fnl-histogram.h"

#define FNL_TYPE_HISTOGRAM_VIEW (fnl_histogram_view_get_type ())
G_DECLARE_FINAL_TYPE (FnlHistogramView, fnl_histogram_view, FNL, HISTOGRAM_VIEW, GtkWidget)

/* Copies @histogram, which may be NULL. */
void fnl_histogram_view_set_histogram (FnlHistogramView *self, const FnlHistogram *histogram);
const FnlHistogram *fnl_histogram_view_get_histogram (FnlHistogramView *self);

/* Outlines @other, which must have the same bins, over the bars until another histogram is set. */
void fnl_histogram_view_set_outline (FnlHistogramView *self, const FnlHistogram *other);

/* Marks @budget with a line, if it lies among the values. */
void fnl_histogram_view_set_budget (FnlHistogramView *self, FnlTime budget);

/* Lets the user drag over bins. The signal "bins-chosen" then gives two durations (gint64): the
 * start of the first chosen bin, and the end of the last. */
void fnl_histogram_view_set_draggable (FnlHistogramView *self, gboolean draggable);
