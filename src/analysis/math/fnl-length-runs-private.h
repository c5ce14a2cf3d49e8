/* Exact summaries of values that are multiples of consecutive lengths from one shared list, without
 * visiting each value. A span that covers a thousand frames has their lengths as its values. */

#pragma once

#include "fnl-summary.h"

/* The lengths from the index `first` up to `end`, each multiplied by `factor`, which is not 0. */
typedef struct
{
  gsize first;
  gsize end;
  guint64 factor;
} FnlLengthRun;

typedef struct _FnlLengthIndex FnlLengthIndex;

/* Indexes a copy of @lengths, which must not be negative. */
FnlLengthIndex *fnl_length_index_new (const FnlTime *lengths, gsize n_lengths);
void fnl_length_index_free (FnlLengthIndex *self);

/* Summarizes the values of @runs (FnlLengthRun) together with @others (FnlTime), which it uses as
 * scratch space, and enough zeros to have one value for each length of the index. */
FnlSummary fnl_length_index_summarize (const FnlLengthIndex *self,
                                       const GArray *runs,
                                       GArray *others);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlLengthIndex, fnl_length_index_free)
