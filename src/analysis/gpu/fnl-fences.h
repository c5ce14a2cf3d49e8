/* Matches the signals of fences with the waits they release. For the other direction, from a wait
 * to its signal, see fnl_fence_resolve(). */

#pragma once

#include "fnl-query.h"
#include "fnl-table.h"

/* Lists the waits (FnlFenceMarker) that @signal releases, sorted by time. */
GArray *fnl_fence_list_released_waits (const FnlSession *session, const FnlFenceMarker *signal);

/* Lists the waits (FnlFenceMarker) in @range that no signal releases, sorted by fence and time. */
GArray *fnl_fence_list_unreleased_waits (const FnlSession *session, FnlRange range);

/* A table of the waits in @range, by time, each with the signal that releases it. */
FnlTable *fnl_fence_table_new (FnlSession *session,
                               FnlRange range,
                               GCancellable *cancellable,
                               GError **error);
