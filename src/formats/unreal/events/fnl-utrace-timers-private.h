/* The CPU timers of a trace, and the arguments of their instances. The trace describes each timer
 * in a "spec" event, and scopes refer to the timer by the spec's id. */

#pragma once

#include "unreal/fnl-utrace-private.h"

/* Spec ids for timers that the reader makes up. They lie above the trace's own 32-bit ids. */
#define FNL_UTRACE_SPEC_COROUTINE G_MAXUINT64
#define FNL_UTRACE_SPEC_RESUMED (G_MAXUINT64 - 1)
#define FNL_UTRACE_SPEC_UNKNOWN (G_MAXUINT64 - 2)

/* All functions but fnl_utrace_timers_ensure() may be called from several threads at once. */

/* A lookup table from spec id to timer, for small ids only. An entry is FNL_ID_NONE if that spec
 * has no timer yet. */
const FnlTimerId *fnl_utrace_timers_get_table (const FnlUtraceTimers *self, guint *length);

/* The timer for the spec id @spec, or FNL_ID_NONE if there is none yet. */
FnlTimerId fnl_utrace_timers_find (const FnlUtraceTimers *self, guint64 spec);

/* Whether the set of arguments with the id @metadata has arrived, along with the spec event that
 * names its timer. */
gboolean fnl_utrace_timers_has_metadata (const FnlUtraceTimers *self, guint64 metadata);

/* Appends the set of arguments with the id @metadata to @args. Returns the spec id of the set's
 * timer, or FNL_UTRACE_SPEC_UNKNOWN if there is no such set. */
guint64 fnl_utrace_timers_add_args (const FnlUtraceTimers *self,
                                    guint64 metadata,
                                    GByteArray *args);

/* Returns the timer for the id @spec. It is made on first use, and named when its spec event
 * arrives. If that never does, the problem is reported at the file position @offset. */
FnlTimerId fnl_utrace_timers_ensure (FnlUtraceTimers *self, guint64 spec, guint64 offset);
