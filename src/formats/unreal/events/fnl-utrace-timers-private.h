/* The CPU timers that a trace specifies, and the arguments that it sends for their instances. */

#pragma once

#include "unreal/fnl-utrace-private.h"

/* Ids that no spec can have. */
#define FNL_UTRACE_SPEC_COROUTINE G_MAXUINT64
#define FNL_UTRACE_SPEC_RESUMED (G_MAXUINT64 - 1)
#define FNL_UTRACE_SPEC_UNKNOWN (G_MAXUINT64 - 2)

/* All functions but fnl_utrace_timers_ensure() may be called from several threads at once. */

/* The timers of the lower spec ids, as an array indexed by id. It has FNL_ID_NONE where there is
 * none yet. */
const FnlTimerId *fnl_utrace_timers_get_table (const FnlUtraceTimers *self, guint *length);

/* The timer of @spec, or FNL_ID_NONE if there is none yet. */
FnlTimerId fnl_utrace_timers_find (const FnlUtraceTimers *self, guint64 spec);

/* Whether the arguments with the id @metadata have been read, and so has their timer's spec. */
gboolean fnl_utrace_timers_has_metadata (const FnlUtraceTimers *self, guint64 metadata);

/* Adds the set of arguments @metadata to @args, and returns its spec or FNL_UTRACE_SPEC_UNKNOWN. */
guint64 fnl_utrace_timers_add_args (const FnlUtraceTimers *self,
                                    guint64 metadata,
                                    GByteArray *args);

/* The timer of @spec, made on first use and named when the spec comes. @offset is the place to
 * report if it never does. */
FnlTimerId fnl_utrace_timers_ensure (FnlUtraceTimers *self, guint64 spec, guint64 offset);
