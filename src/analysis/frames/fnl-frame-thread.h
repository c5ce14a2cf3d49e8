/* Finds the thread that runs the game's frame loop. */

#pragma once

#include "fnl-session.h"

/* Finds the thread that runs the frames of @kind, or FNL_ID_NONE. That is Unreal's GameThread or
 * RenderThread; else the thread whose spans start or end with the frames; else, for game frames,
 * the one with the most CPU time. It is never a driver's helper thread or one of Fenceline's
 * own. */
FnlTrackId fnl_frames_find_thread (const FnlSession *session, FnlFrameKind kind);

/* Whether the trace library or the Vulkan layer started @track. */
gboolean fnl_track_is_profiler_thread (const FnlTrack *track);
