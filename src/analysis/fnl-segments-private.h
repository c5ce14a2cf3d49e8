/* A track as one line: which span is innermost at each moment. */

#pragma once

#include "fnl-session.h"

G_BEGIN_DECLS

typedef struct
{
  FnlRange range;
  FnlSpan span; /* its timer is FNL_ID_NONE where there is none */
  guint lane;
} FnlSegment;

/* Segments (FnlSegment) that tile @range, from the lane that covers most of it. */
GArray *fnl_segments_list (const FnlTrack *track, FnlRange range);

G_END_DECLS
