/* The sampled calls that a search finds: the outermost function of each stack that matches. */

#pragma once

#include <gio/gio.h>

#include "fnl-item.h"
#include "instances/fnl-span-search.h"

typedef struct _FnlCallMatches FnlCallMatches;

/* Finds the calls whose names match @search. There are none if it is NULL, or has conditions on a
 * span's length or arguments. This blocks. */
FnlCallMatches *fnl_call_matches_new (const FnlSession *session,
                                      const FnlSpanSearch *search,
                                      GCancellable *cancellable);
void fnl_call_matches_free (FnlCallMatches *self);

gboolean fnl_call_matches_has_location (const FnlCallMatches *self, FnlLocationId location);

/* Finds the first match on @track that lasts beyond @time. */
gboolean fnl_call_matches_find_from (const FnlCallMatches *self,
                                     FnlTrackId track,
                                     FnlTime time,
                                     FnlSampledCall *call);

/* The functions below order matches by start, then track, and look only at @tracks (FnlTrackId). */

/* Counts the matches that come before @place. */
guint64 fnl_call_matches_count_before (const FnlCallMatches *self,
                                       const GArray *tracks,
                                       FnlMoment place);

/* Returns the first match at or after @place if @forward, and otherwise the last one before it.
 * Returns FNL_NO_ITEM if there is none. */
FnlItem fnl_call_matches_find_nearest (const FnlCallMatches *self,
                                       const GArray *tracks,
                                       FnlMoment place,
                                       gboolean forward);
