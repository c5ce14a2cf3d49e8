#include "config.h"

#include "fnl-span-locator.h"

static void
keep_better (FnlSpanLocator *self, const FnlSpanLocator *other, gboolean other_is_better)
{
  if (other->track == FNL_ID_NONE)
    return;

  if (other->length == self->length)
    other_is_better = other->start != self->start   ? other->start < self->start
                      : other->track != self->track ? other->track < self->track
                      : other->lane != self->lane   ? other->lane < self->lane
                                                    : other->depth < self->depth;

  if (other_is_better || self->track == FNL_ID_NONE)
    *self = *other;
}

void
fnl_span_locator_keep_longer (FnlSpanLocator *self, const FnlSpanLocator *other)
{
  keep_better (self, other, other->length > self->length);
}

void
fnl_span_locator_keep_shorter (FnlSpanLocator *self, const FnlSpanLocator *other)
{
  keep_better (self, other, other->length < self->length);
}

FnlSpanRef
fnl_span_locator_find_span (const FnlSpanLocator *self, const FnlSession *session, FnlTimerId timer)
{
  const FnlRow *row;
  FnlSpan span;

  if (self->track == FNL_ID_NONE)
    return FNL_SPAN_REF_NONE;

  row = fnl_track_get_row (session->tracks[self->track], self->lane, self->depth);

  /* Spans of no length can share their start with others, so check each span with this start. */
  for (guint64 i = fnl_row_search_start (row, self->start);
       fnl_row_get (row, i, &span) && span.start == self->start; i++)
    if (fnl_session_get_timer (session, span.timer)->canonical == timer
        && span.end - span.start >= self->length)
      return (FnlSpanRef){ self->track, self->lane, self->depth, i };

  return FNL_SPAN_REF_NONE;
}
