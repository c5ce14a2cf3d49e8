/* The row writer's struct, exposed so that appending a span can be inlined. */

#pragma once

#include "fnl-row-writer.h"

struct _FnlRowWriter
{
  FnlSpan *pending;
  guint n_pending;
  guint capacity;
  FnlTime last_end; /* not updated by fnl_track_writer_add_events() */

  const FnlRowOptions *options; /* they must outlast the writer */
  FnlRow row;                   /* its tails are cached from the latest snapshot, until outdated */
  GArray *crowns;    /* for each tier above the first, merged spans not yet sealed; or NULL */
  guint64 n_crowned; /* how many chunks of the first tier the second has taken in */
};

/* Grows `pending`, or seals it once it fills a chunk. */
void fnl_row_writer_make_room (FnlRowWriter *self);

static inline void
fnl_row_writer_push (FnlRowWriter *self, FnlSpan span, FnlBlobRef args)
{
  FnlSpan *slot = &self->pending[self->n_pending++];

  if (G_UNLIKELY (args != 0))
    fnl_paged_array_push (&self->row.args, FnlRowArgs, (gint64) self->row.end, args);

  /* Field by field: GCC copies a whole span through the stack with loads that are wider than the
   * stores before them, and each such load stalls the CPU. */
  slot->start = span.start;
  slot->end = span.end;
  slot->timer = span.timer;
  slot->flags = span.flags;
  slot->depth = span.depth;
  self->last_end = span.end;
  self->row.end++;
  if (G_UNLIKELY (self->n_pending == self->capacity))
    fnl_row_writer_make_room (self);
}
