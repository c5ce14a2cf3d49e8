/* Frames, GPU queues and memory snapshots: what both a game and a layer may report. The game wins.
 */

#pragma once

#include "fnl-trace-core.h"

uint64_t fnl_trace_frames_apply (FnlTraceFrameOp op,
                                 FnlTraceFrameType type,
                                 int64_t start,
                                 int64_t end,
                                 bool fallback);

uint32_t fnl_trace_queues_add (uint64_t handle, bool fallback);

/* Whether the game reports the queue that a layer knows as @queue. Of the host: any queue. */
bool fnl_trace_queues_is_claimed (uint32_t queue);

/* Whether the game takes memory snapshots itself, which it says with @claim. */
bool fnl_trace_memory_is_claimed (bool claim);
