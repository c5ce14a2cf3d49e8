/* The exact statistics of a set of lengths. */

#pragma once

#include "fnl-time.h"

G_BEGIN_DECLS

/* In nanoseconds. All 0 when there are no values. */
typedef struct
{
  guint64 count;
  double total; /* summed in 128 bits, and rounded once */
  FnlTime min;
  FnlTime max;
  double mean;
  double median; /* of an even number of values, the mean of the middle two */
  FnlTime p95;   /* the value at rank ceil (p / 100 * count) */
  FnlTime p99;
} FnlSummary;

/* Of @values, which are not negative and get reordered, together with @n_zeros zeros. */
FnlSummary fnl_summary_of_values (FnlTime *values, gsize n_values, guint64 n_zeros);

G_END_DECLS
