/* The searches for triggers on threads and on GPU queues, and what they share. */

#pragma once

#include "fnl-trigger.h"

#define FNL_NO_TRIGGER ((FnlTrigger){ FNL_TRIGGER_NONE, FNL_NO_ITEM, FNL_MOMENT_NONE })

/* The deepest span of @track that covers at least half of @range, or FNL_SPAN_REF_NONE. */
FnlSpanRef fnl_track_find_chief_span (const FnlTrack *track, FnlRange range);

gboolean fnl_span_is_wait (FnlSpanRef ref, const FnlSession *session, const FnlWordPattern *waits);

/* Which thread released the lock that the span @wait waited for, and when. That is the start of the
 * handover: a flow of the wait's own name, among the last @max_flows that end during the wait.
 * Without one, it is the wait's end on the holder that the wait names, or on FNL_ID_NONE.
 * @is_handover may be NULL. */
FnlMoment fnl_wait_find_lock_release (const FnlSession *session,
                                      FnlSpanRef wait,
                                      guint max_flows,
                                      gboolean *is_handover);

/* The signal that releases the fence wait @marker, or the lack of one. `to` is not set. */
FnlTrigger fnl_trigger_of_fence_wait (const FnlFenceMarker *marker, const FnlSession *session);

FnlTrigger fnl_trigger_of_signal (const FnlFenceMarker *signal, const FnlSession *session);
FnlTrigger fnl_trigger_of_stall (const FnlTrack *queue, FnlRange stall, const FnlSession *session);

/* The trigger of a thread's @wait for the display, if a GPU queue worked for most of the wait and
 * until its end. */
FnlTrigger fnl_trigger_of_present (FnlRange wait, const FnlSession *session);

/* The trigger of the batch of @queue that runs at @time. */
FnlTrigger fnl_trigger_of_batch (const FnlTrack *queue, FnlTime time, const FnlSession *session);

FnlTrigger fnl_trigger_of_task (FnlTaskIndex task, const FnlSession *session);
FnlTrigger fnl_trigger_of_span (FnlSpanRef ref,
                                const FnlSession *session,
                                const FnlWordPattern *waits);

/* What the thread of @release did for most of the time @since a wait began, which tells more than
 * the brief call that ended the wait. It is a span, or else a sampled call, or else its turn. */
FnlItem fnl_thread_find_work (const FnlSession *session, FnlTime since, FnlMoment release);

/* The other thread whose mutex kept @track blocked for most of @range, or FNL_ID_NONE. */
FnlTrackId fnl_thread_find_sampled_holder (const FnlSession *session,
                                           FnlTrackId track,
                                           FnlRange range);

/* The trigger of an item that lasts for @range, if one blocked stretch of @track fills most of
 * it. */
FnlTrigger fnl_trigger_of_inner_block (FnlTrackId track, FnlRange range, const FnlSession *session);

FnlTrigger fnl_trigger_of_stretch (FnlTrackId track,
                                   FnlThreadStretch stretch,
                                   const FnlSession *session);
FnlTrigger fnl_trigger_of_call (FnlTrackId track, FnlRange range, const FnlSession *session);
