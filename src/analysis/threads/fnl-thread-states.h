/* What a thread was doing for the scheduler at any time: running, ready or blocked. */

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

/* Whether @track is a thread whose turns on a core are known. */
gboolean fnl_track_has_states (const FnlTrack *track);

/* The stretch that holds @time. A thread was blocked between two turns, unless data was lost there,
 * and during its sampled waits. An unknown stretch has an empty range. */
FnlThreadStretch fnl_thread_find_stretch (const FnlSession *session,
                                          FnlTrackId track,
                                          FnlTime time);

/* The sampled wait that tells where the thread was blocked for most of @range, or
 * FNL_SAMPLED_WAIT_NONE. */
FnlSampledWait fnl_thread_find_sampled_wait (const FnlSession *session,
                                             FnlTrackId track,
                                             FnlRange range);

/* The system's id of the other thread that made @track ready at exactly @time, or 0. */
guint32 fnl_thread_find_waker_id (const FnlSession *session, FnlTrackId track, FnlTime time);

/* The same as a track, which takes a search through all tracks. For a waker without a
 * track it is that of the core that it ran on. Otherwise FNL_ID_NONE. */
FnlTrackId fnl_thread_find_waker (const FnlSession *session, FnlTrackId track, FnlTime time);
