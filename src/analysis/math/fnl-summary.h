/* The exact statistics of a set of lengths. */

#pragma once

#include "fnl-time.h"

/* The statistics of a set of durations, in nanoseconds. All are 0 when there are no values. */
typedef struct
{
  guint64 count;
  double total; /* summed in 128 bits, and rounded once */
  FnlTime min;
  FnlTime max;
  double mean;
  double median; /* for an even count, the mean of the middle two values */
  FnlTime p95;   /* nearest rank: the value at rank ceil (0.95 * count) */
  FnlTime p99;
} FnlSummary;

/* The figures of an FnlSummary, in the order of table columns. */
typedef enum
{
  FNL_FIGURE_TOTAL,
  FNL_FIGURE_MIN,
  FNL_FIGURE_MAX,
  FNL_FIGURE_MEAN,
  FNL_FIGURE_MEDIAN,
  FNL_FIGURE_P95,
  FNL_FIGURE_P99,
  FNL_N_FIGURES,
} FnlFigure;

/* Summarizes @values together with @n_zeros zeros. @values must not be negative, and get
 * reordered. */
FnlSummary fnl_summary_of_values (FnlTime *values, gsize n_values, guint64 n_zeros);

double fnl_summary_get_figure (const FnlSummary *self, FnlFigure figure);

/* The figure's name in files and JSON, such as "p95". */
const char *fnl_figure_get_key (FnlFigure figure);

/* The figure's translated name. */
const char *fnl_figure_get_title (FnlFigure figure);
