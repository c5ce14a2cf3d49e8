/* The row writer's struct, exposed so that appending a span can be inlined. */

#pragma once

#include "fnl-row-writer.h"

struct _FnlRowWriter
{
  FnlSpan *pending;
  guint n_pending;
  guint capacity;
  FnlTime last_end; /* the last span's end; fnl_track_writer_add_events() may leave it stale */

  const FnlRowOptions *options; /* not owned; must outlast the writer */
  /* The row so far. Each tier's `tail` chunk is only a cache, which snapshots refresh. */
  FnlRow row;
  GArray *crowns;    /* for each tier from 1 on, its merged spans not yet in a chunk; or NULL */
  guint64 n_crowned; /* how many chunks of tier 0 have been merged into tier 1 */
};

/* Grows `pending`, or packs its spans into a chunk once there are enough. */
void fnl_row_writer_make_room (FnlRowWriter *self);

static inline void
fnl_row_writer_push (FnlRowWriter *self, FnlSpan span, FnlBlobRef args)
{
  FnlSpan *slot = &self->pending[self->n_pending++];

  if (G_UNLIKELY (args != 0))
    fnl_paged_array_push (&self->row.args, FnlRowArgs, (gint64) self->row.end, args);

  /* Store the span field by field. GCC would copy a whole one through the stack, with loads that
   * are wider than the stores before them, and each such load stalls the CPU. */
  G_STATIC_ASSERT (sizeof (FnlSpan) == 24);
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
