/* Draws a histogram of lengths. */

#pragma once

#include <gtk/gtk.h>

#include "math/fnl-histogram.h"

G_BEGIN_DECLS

#define FNL_TYPE_HISTOGRAM_VIEW (fnl_histogram_view_get_type ())
G_DECLARE_FINAL_TYPE (FnlHistogramView, fnl_histogram_view, FNL, HISTOGRAM_VIEW, GtkWidget)

/* Copies @histogram, which may be NULL. */
void fnl_histogram_view_set_histogram (FnlHistogramView *self, const FnlHistogram *histogram);
const FnlHistogram *fnl_histogram_view_get_histogram (FnlHistogramView *self);

/* Draws a line for the shares of @other, which has the same bins, until the histogram changes. */
void fnl_histogram_view_set_outline (FnlHistogramView *self, const FnlHistogram *other);

G_END_DECLS
