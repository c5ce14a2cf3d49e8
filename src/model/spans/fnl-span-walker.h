/* Reads the spans of a lane as a tree: each before its children, siblings in order of time. */

#pragma once

#include "fnl-track.h"

typedef struct _FnlSpanWalker FnlSpanWalker;

/* Walks the spans that start before the end of @range and end at or after its start, so every span
 * comes with all its ancestors. Spans are not clipped; fnl_span_is_in_range() tells which ones
 * overlap @range. */
FnlSpanWalker *fnl_span_walker_new (const FnlLane *lane, FnlRange range);
void fnl_span_walker_free (FnlSpanWalker *self);

/* Reads up to @max_spans spans, with their depths set. Returns how many, or 0 at the end. */
guint fnl_span_walker_read (FnlSpanWalker *self, FnlSpan *spans, guint max_spans);

/* Whether @span is a child of @parent. @span must be from the row below @parent, and not be a child
 * of an earlier span. */
static inline gboolean
fnl_span_holds (const FnlSpan *parent, const FnlSpan *span)
{
  if (G_LIKELY (span->start != parent->end))
    return span->start < parent->end;

  if (span->end != span->start)
    return FALSE;

  return parent->start == parent->end ? (parent->flags & FNL_SPAN_EMPTY_PARENT) != 0
                                      : (span->flags & FNL_SPAN_LEADING) == 0;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlSpanWalker, fnl_span_walker_free)
