/* The spans that a search or a highlight picks out. They are kept as rows of their own, so that a
 * match shows at any zoom, however short it is among its neighbours. */

#pragma once

#include <gio/gio.h>

#include "fnl-call-matches.h"

typedef struct _FnlMatches FnlMatches;

/* Finds the spans that pass the search @text (fnl-span-search.h) or, when that is NULL, those of
 * @timer. This blocks, and may be called from any thread. */
FnlMatches *fnl_matches_new (FnlSession *session,
                             const char *text,
                             FnlTimerId timer,
                             GCancellable *cancellable);
void fnl_matches_free (FnlMatches *self);

/* Whether all spans of @timer match. */
gboolean fnl_matches_has_timer (const FnlMatches *self, FnlTimerId timer);

/* The matching spans of one row. NULL when there are none, or so many that the row itself shows
 * them at any zoom. */
const FnlRow *fnl_matches_get_row (const FnlMatches *self,
                                   FnlTrackId track,
                                   guint lane,
                                   guint depth);

/* Returns the sampled calls that match. Counting and stepping through matches includes them. */
const FnlCallMatches *fnl_matches_get_calls (const FnlMatches *self);

/* Counts the matches on @tracks (FnlTrackId). */
guint64 fnl_matches_count (const FnlMatches *self, const GArray *tracks);

/* Returns the position of @item, from 1, among the matches on @tracks; or 0 if it is no match. */
guint64 fnl_matches_get_number (const FnlMatches *self, const GArray *tracks, const FnlItem *item);

/* The next or previous match on @tracks, counted from the item @from if that is a span or a call,
 * and otherwise from @time. Wraps around at the ends of the trace. */
FnlItem fnl_matches_step (const FnlMatches *self,
                          const GArray *tracks,
                          const FnlItem *from,
                          FnlTime time,
                          gboolean forward);
