/* Reads the spans of a lane as a tree: each before its children, siblings in order of time. */

#pragma once

#include "fnl-track.h"

typedef struct _FnlSpanWalker FnlSpanWalker;

/* Walks what starts before the end of @range and ends at or after its start, so every span comes
 * with all its ancestors. Spans are not cut; fnl_span_is_in_range() tells which ones count. */
FnlSpanWalker *fnl_span_walker_new (const FnlLane *lane, FnlRange range);
void fnl_span_walker_free (FnlSpanWalker *self);

/* Gives up to @max_spans, with their depths. Returns 0 at the end. */
guint fnl_span_walker_read (FnlSpanWalker *self, FnlSpan *spans, guint max_spans);

/* Whether @span, from the row below @parent and not a child of an earlier span, is its child. */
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
