/* Finds a thread's scheduling state at any time: running, ready or blocked. */

#pragma once

#include "fnl-session.h"

typedef enum
{
  FNL_THREAD_UNKNOWN,
  FNL_THREAD_RUNNING,
  FNL_THREAD_READY, /* preempted or woken, and waiting for a core */
  FNL_THREAD_BLOCKED,
} FnlThreadState;

/* The time for which a thread stayed in one state. */
typedef struct
{
  FnlRange range;
  FnlThreadState state;
} FnlThreadStretch;

/* Whether @track is a thread for which the trace tells when it ran on a core or waited for one. */
gboolean fnl_track_has_states (const FnlTrack *track);

/* The thread's state at @time, and how long it lasted. A thread that is neither running nor ready
 * is blocked if @time is in a sampled wait, or in a gap between two running or ready periods where
 * no data was lost. Otherwise the state is unknown, with an empty range. */
FnlThreadStretch fnl_thread_find_stretch (const FnlSession *session,
                                          FnlTrackId track,
                                          FnlTime time);

/* The sampled wait that tells where the thread was blocked for most of @range, or
 * FNL_SAMPLED_WAIT_NONE. */
FnlSampledWait fnl_thread_find_sampled_wait (const FnlSession *session,
                                             FnlTrackId track,
                                             FnlRange range);

/* The OS id of the other thread that woke @track at exactly @time, or 0. */
guint32 fnl_thread_find_waker_id (const FnlSession *session, FnlTrackId track, FnlTime time);

/* Like fnl_thread_find_waker_id(), but returns the waker's track, which takes a search of all
 * tracks. If the waker has none, returns the track of the core it ran on, or else FNL_ID_NONE. */
FnlTrackId fnl_thread_find_waker (const FnlSession *session, FnlTrackId track, FnlTime time);
