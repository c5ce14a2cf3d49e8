/* Remembers the longest or shortest instance of a timer cheaply, and finds it again afterwards. */

#pragma once

#include "fnl-session.h"

/* Identifies a span by its start and not by its index in the row, which would be too slow to look
 * up for every span measured. */
typedef struct
{
  FnlTime length;
  FnlTime start;
  FnlTrackId track;
  guint16 lane;
  guint16 depth;
} FnlSpanLocator;

#define FNL_SPAN_LOCATOR_NONE ((FnlSpanLocator){ .length = -1, .track = FNL_ID_NONE })

/* These replace @self with @other if @other is longer or shorter, respectively. Ties go to the
 * earlier start and then to the lower track, lane and depth, so the result does not depend on the
 * order of calls. */
void fnl_span_locator_keep_longer (FnlSpanLocator *self, const FnlSpanLocator *other);
void fnl_span_locator_keep_shorter (FnlSpanLocator *self, const FnlSpanLocator *other);

/* Finds the span that @self identifies. @timer is that span's `canonical` timer id. */
FnlSpanRef fnl_span_locator_find_span (const FnlSpanLocator *self,
                                       const FnlSession *session,
                                       FnlTimerId timer);
