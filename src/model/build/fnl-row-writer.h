/* Makes a row: seals its spans into chunks, and sums those up in the higher tiers. */

#pragma once

#include "spans/fnl-row.h"

typedef struct _FnlRowWriter FnlRowWriter;

/* What the rows of one builder share. */
typedef struct
{
  FnlStore *store;       /* where sealed chunks move, or NULL */
  gboolean skips_levels; /* once this is unset, each row makes the levels that it left out */
} FnlRowOptions;

FnlRowWriter *fnl_row_writer_new (void);
void fnl_row_writer_free (FnlRowWriter *self);

/* @span must not start before the end of the one before. */
void fnl_row_writer_append (FnlRowWriter *self, FnlSpan span, FnlBlobRef args);

/* Sets @row to all that was appended, followed by @open_span unless that is NULL. */
void fnl_row_writer_snapshot (FnlRowWriter *self,
                              const FnlSpan *open_span,
                              FnlBlobRef open_args,
                              FnlRow *row);

/* Drops the spans that end at or before @time, and cuts one that lasts across it. Returns where the
 * cut span's arguments are referred to, or NULL if there is no such span or it has none. */
FnlBlobRef *fnl_row_writer_drop_before (FnlRowWriter *self, FnlTime time);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlRowWriter, fnl_row_writer_free)
