/* What the event model has no place for: GPU queues, their work and their fences. Fenceline's
 * export writes them as plain events, which other viewers can show, with categories that bring them
 * back. */

#pragma once

#include "fnl-trace-event.h"

G_BEGIN_DECLS

/* On a thread's name and its spans: what kind of track it is. */
#define FNL_CATEGORY_QUEUE "fenceline.queue"
#define FNL_CATEGORY_CORE "fenceline.core"

/* Whole spans, on a thread of their own. The argument `queue` is the tid of their queue. */
#define FNL_CATEGORY_WORK "fenceline.work"
#define FNL_CATEGORY_STALL "fenceline.stall"

/* Instants, with the arguments `fence`, `fence_id`, `value` and `has_gpu_time`. These and work may
 * also have `submit_ns`, `submit_pid` and `submit_tid`. */
#define FNL_CATEGORY_SIGNAL "fenceline.signal"
#define FNL_CATEGORY_WAIT "fenceline.wait"

/* Makes @track of the kind that @category names, unless its kind is known already. */
void fnl_gpu_events_apply_kind (FnlEventTrack *track, FnlSlice category);

/* FALSE when @event is none of the above. @fences leads from a `fence_id` to the builder's. */
gboolean fnl_gpu_events_add (FnlTrackSet *tracks, FnlIdMap *fences, const FnlTraceEvent *event);

G_END_DECLS
