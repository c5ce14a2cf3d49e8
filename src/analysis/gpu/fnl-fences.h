/* Which signal releases which wait. fnl_fence_resolve() goes from a wait to its signal. */

#pragma once

#include "fnl-query.h"
#include "fnl-table.h"

/* The waits (FnlFenceMarker) that @signal releases, by time. */
GArray *fnl_fence_list_released_waits (const FnlSession *session, const FnlFenceMarker *signal);

/* The waits (FnlFenceMarker) in @range that nothing releases, by fence and then by time. */
GArray *fnl_fence_list_unreleased_waits (const FnlSession *session, FnlRange range);

/* A table of the waits in @range, by time, each with the signal that releases it. */
FnlTable *fnl_fence_table_new (FnlSession *session,
                               FnlRange range,
                               GCancellable *cancellable,
                               GError **error);
