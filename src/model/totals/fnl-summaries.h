/* Summaries are precomputed timer totals for stretches of each lane. The totals of a long range
 * then need only a few summaries, and the spans at its two edges.
 *
 * Only a complete session has summaries: until then, a late name may still join two timers, and so
 * make a span recursive. Summaries are added once, and only speed queries up; no result depends on
 * them. */

#pragma once

#include "fnl-timer-totals.h"

/* A summary: the timer totals of a lane's spans that start within `starts`, none clipped. */
typedef struct
{
  FnlRange starts;
  FnlTime reach; /* the latest end of any span in the stretch */
  FnlTrackId track;
  guint32 lane;
  guint32 n_timers;

  /* private */
  GBytes *packed;
  FnlStore *store; /* NULL if `packed` is in memory; otherwise `packed` holds a reference to it */
  FnlBlob blob;
} FnlStretch;

/* Makes the summaries of a complete @session, unless it has them. This reads every span, on all
 * cores. If @store is not NULL, the summaries are written to it and mapped from there. Returns
 * FALSE if cancelled. */
gboolean fnl_session_summarize (const FnlSession *session,
                                FnlStore *store,
                                GCancellable *cancellable);

/* Plans how to total the spans of @lane, whose `starts` must equal its `range`. The longest
 * stretches that lie wholly in the range go to @stretches (const FnlStretch *), and their summaries
 * can be added up. The rest goes to @gaps (FnlLaneSlice), and has to be measured span by span.
 * Without summaries, all of @lane is one gap. */
void fnl_session_divide_lane (const FnlSession *session,
                              const FnlLaneSlice *lane,
                              GPtrArray *stretches,
                              GArray *gaps);

/* The slice that @self sums up. */
FnlLaneSlice fnl_stretch_get_slice (const FnlStretch *self, const FnlSession *session);

/* Adds the stretch's summary to @totals. Returns FALSE, and adds nothing, if it is damaged. */
gboolean fnl_stretch_add_totals (const FnlStretch *self,
                                 const FnlSession *session,
                                 FnlTimerTotals *totals);
