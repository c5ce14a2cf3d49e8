/* Frames, GPU queues and memory snapshots, which both a game and a layer may report. Once the game
 * reports ("claims") one of them itself, the layer's reports of it are ignored. */

#pragma once

#include "fnl-trace-core.h"
#include "fnl-wire-writer.h"

uint64_t fnl_trace_frames_apply (FnlTraceFrameOp op,
                                 FnlTraceFrameType type,
                                 int64_t start,
                                 int64_t end,
                                 bool fallback);

/* The frames that have begun and not ended, by type. A frame is recorded only when it ends, so the
 * sender reports these separately to make a hang visible. */
typedef struct
{
  int64_t starts[FNL_TRACE_FRAME_RENDER + 1]; /* 0 if no frame of the type is open */
  uint64_t numbers[FNL_TRACE_FRAME_RENDER + 1];
} FnlTraceOpenFrames;

/* Call this after reading the clock and before draining the threads' chunks. That order ensures
 * that no frame is reported as open past its end, and that each ended frame gets drained. */
FnlTraceOpenFrames fnl_trace_frames_get_open (void);

/* Writes the @open frames that are old enough to be a hitch. @is_quitting says that the game is
 * shutting down, so that an open frame may be no hang, but only the last turn of its main loop. */
void fnl_trace_frames_write_open (const FnlTraceOpenFrames *open,
                                  FnlWireOutput *output,
                                  int64_t now,
                                  bool is_quitting);

/* Forgets the open frames, so that one from before a fork or a shutdown does not show as a hang in
 * the next recording. */
void fnl_trace_frames_forget_open (void);

uint32_t fnl_trace_queues_add (uint64_t handle, bool fallback);

/* Whether the game itself reports the GPU queue that a layer registered as @queue. For a @queue of
 * 0, which is the host, returns whether the game reports any queue. */
bool fnl_trace_queues_is_claimed (uint32_t queue);

/* Returns whether the game takes memory snapshots itself. @claim says that it does from now on. */
bool fnl_trace_memory_is_claimed (bool claim);
