/* The searches for triggers on threads and on GPU queues, and what they share. */

#pragma once

#include "fnl-trigger.h"

#define FNL_NO_TRIGGER ((FnlTrigger){ FNL_TRIGGER_NONE, FNL_NO_ITEM, FNL_MOMENT_NONE })

/* The deepest span of @track that covers more than half of @range, or FNL_SPAN_REF_NONE. */
FnlSpanRef fnl_track_find_chief_span (const FnlTrack *track, FnlRange range);

gboolean fnl_span_is_wait (FnlSpanRef ref, const FnlSession *session, const FnlWordPattern *waits);

/* Finds when and on which thread the lock that the span @wait waited for was released. That is the
 * start of the handover, a flow with the wait's name, if one is among the last @max_flows flows
 * that end during the wait. Otherwise it is the wait's end, on the holder recorded in the span (or
 * FNL_ID_NONE). @is_handover, which may be NULL, tells which. */
FnlMoment fnl_wait_find_lock_release (const FnlSession *session,
                                      FnlSpanRef wait,
                                      guint max_flows,
                                      gboolean *is_handover);

/* The trigger of the fence wait @marker: the signal that releases it, or FNL_TRIGGER_UNSIGNALLED.
 * The result's `to` is not set. */
FnlTrigger fnl_trigger_of_fence_wait (const FnlFenceMarker *marker, const FnlSession *session);

FnlTrigger fnl_trigger_of_signal (const FnlFenceMarker *signal, const FnlSession *session);
FnlTrigger fnl_trigger_of_stall (const FnlTrack *queue, FnlRange stall, const FnlSession *session);

/* The trigger of a thread's @wait for the display: the longest pass of a GPU queue that worked for
 * most of the wait and until its end. FNL_NO_TRIGGER if no queue did. */
FnlTrigger fnl_trigger_of_present (FnlRange wait, const FnlSession *session);

/* The trigger of the batch of @queue that runs at @time. */
FnlTrigger fnl_trigger_of_batch (const FnlTrack *queue, FnlTime time, const FnlSession *session);

FnlTrigger fnl_trigger_of_task (FnlTaskIndex task, const FnlSession *session);
FnlTrigger fnl_trigger_of_span (FnlSpanRef ref,
                                const FnlSession *session,
                                const FnlWordPattern *waits);

/* What the releasing thread did for most of the time from @since to @release, which tells more than
 * the brief call that ended the wait. Returns a span, else a sampled call, else the thread's
 * state. */
FnlItem fnl_thread_find_work (const FnlSession *session, FnlTime since, FnlMoment release);

/* The other thread whose mutex kept @track blocked for most of @range, according to stack samples;
 * or FNL_ID_NONE. */
FnlTrackId fnl_thread_find_sampled_holder (const FnlSession *session,
                                           FnlTrackId track,
                                           FnlRange range);

/* If @track was blocked in one stretch for most of @range, returns that stretch as an
 * FNL_TRIGGER_INNER_WAIT. Otherwise returns FNL_NO_TRIGGER. */
FnlTrigger fnl_trigger_of_inner_block (FnlTrackId track, FnlRange range, const FnlSession *session);

FnlTrigger fnl_trigger_of_stretch (FnlTrackId track,
                                   FnlThreadStretch stretch,
                                   const FnlSession *session);
FnlTrigger fnl_trigger_of_call (FnlTrackId track, FnlRange range, const FnlSession *session);
