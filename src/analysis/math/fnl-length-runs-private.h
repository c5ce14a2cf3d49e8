/* Computes exact statistics (FnlSummary) over runs of one shared array of lengths, without visiting
 * each value. This serves long spans: the per-frame times of a span that covers a thousand frames
 * are just a run of the frame lengths. */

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

/* Computes the statistics of the values in @runs (FnlLengthRun) and @others (FnlTime), padded with
 * zeros to the number of lengths in @self. @others is modified. */
FnlSummary fnl_length_index_summarize (const FnlLengthIndex *self,
                                       const GArray *runs,
                                       GArray *others);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlLengthIndex, fnl_length_index_free)
