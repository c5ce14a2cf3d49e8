/* The sampled calls that a search finds: in each stack, the outermost function whose name matches.
 */

#pragma once

#include <gio/gio.h>

#include "fnl-item.h"
#include "instances/fnl-span-search.h"

typedef struct _FnlCallMatches FnlCallMatches;

/* Finds the calls that match @search; none if that is NULL or has conditions. This blocks. */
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

/* Matches are in order of their start, and then of their track. These look only at @tracks
 * (FnlTrackId). */

/* Counts the matches that come before @place. */
guint64 fnl_call_matches_count_before (const FnlCallMatches *self,
                                       const GArray *tracks,
                                       FnlMoment place);

/* The first match from @place on, or the last one before it; or FNL_NO_ITEM. */
FnlItem fnl_call_matches_find_nearest (const FnlCallMatches *self,
                                       const GArray *tracks,
                                       FnlMoment place,
                                       gboolean forward);
