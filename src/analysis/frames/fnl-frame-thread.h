/* Which thread runs the frames. */

#pragma once

#include "fnl-session.h"

/* The thread that Unreal names for @kind; else the one whose spans start or end with the frames;
 * else, in a game that is seen only through its driver, the one with the most CPU time. It is never
 * a driver's helper or one of Fenceline's own. FNL_ID_NONE when there is none. */
FnlTrackId fnl_frames_find_thread (const FnlSession *session, FnlFrameKind kind);

/* Whether the trace library or the Vulkan layer started @track. */
gboolean fnl_track_is_profiler_thread (const FnlTrack *track);
