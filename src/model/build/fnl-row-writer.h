/* Makes a row: packs its spans into chunks, and merges those into tiers of detail levels. */

#pragma once

#include "spans/fnl-row.h"

typedef struct _FnlRowWriter FnlRowWriter;

/* The settings that all row writers of one builder share. */
typedef struct
{
  FnlStore *store;       /* the store that full chunks move to, or NULL */
  gboolean skips_levels; /* make no detail levels; the rows catch up once this is unset */
} FnlRowOptions;

FnlRowWriter *fnl_row_writer_new (void);
void fnl_row_writer_free (FnlRowWriter *self);

/* Appends @span, which must not start before the previous span's end. */
void fnl_row_writer_append (FnlRowWriter *self, FnlSpan span, FnlBlobRef args);

/* Sets @row to all that was appended, followed by @open_span unless that is NULL. */
void fnl_row_writer_snapshot (FnlRowWriter *self,
                              const FnlSpan *open_span,
                              FnlBlobRef open_args,
                              FnlRow *row);

/* Drops the spans that end at or before @time, and clips one that lasts across it. Returns a
 * pointer to the clipped span's FnlBlobRef of arguments, or NULL if there is no such span or it has
 * none. */
FnlBlobRef *fnl_row_writer_drop_before (FnlRowWriter *self, FnlTime time);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlRowWriter, fnl_row_writer_free)
