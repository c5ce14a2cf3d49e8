/* The timer totals of stretches of each lane, so that those of a long range cost only its two edges
 * and a few summaries.
 *
 * Only a complete session has summaries. Until then, a late name may still make two timers one, and
 * so make an instance recursive. They are an index that is added once; no answer depends on it. */

#pragma once

#include "fnl-timer-totals.h"

/* The totals of the spans that start within `starts`, each with its full length. */
typedef struct
{
  FnlRange starts;
  FnlTime reach; /* the latest end of those spans */
  FnlTrackId track;
  guint32 lane;
  guint32 n_timers;

  /* private */
  GBytes *packed;
  FnlStore *store; /* or NULL; `packed` keeps it alive */
  FnlBlob blob;
} FnlStretch;

/* Gives a complete @session its summaries, unless it has them. That reads every span, on all cores.
 * They move to @store unless that is NULL. Returns FALSE if it was cancelled. */
gboolean fnl_session_summarize (const FnlSession *session,
                                FnlStore *store,
                                GCancellable *cancellable);

/* Works out how to total the spans of @lane in its range, which its `starts` must equal. The
 * longest stretches that the range holds whole go to @stretches (const FnlStretch *), and their
 * summaries can be added up. The rest goes to @gaps (FnlLaneSlice), and has to be measured span by
 * span. Without summaries, all of @lane is one gap. */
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
