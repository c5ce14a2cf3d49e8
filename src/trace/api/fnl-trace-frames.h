/* Frames, GPU queues and memory snapshots, which both a game and a layer may report. Once the game
 * has claimed one of them, the layer's are ignored. */

#pragma once

#include "fnl-trace-core.h"
#include "fnl-wire-writer.h"

uint64_t fnl_trace_frames_apply (FnlTraceFrameOp op,
                                 FnlTraceFrameType type,
                                 int64_t start,
                                 int64_t end,
                                 bool fallback);

/* A frame is only recorded when it ends, so the sender reports those that have not. */
typedef struct
{
  int64_t starts[FNL_TRACE_FRAME_RENDER + 1]; /* 0 for none */
  uint64_t numbers[FNL_TRACE_FRAME_RENDER + 1];
} FnlTraceOpenFrames;

/* Call it after reading the clock and before draining the threads. Then each frame in the result
 * was still open at that time, and each that has ended is drained. */
FnlTraceOpenFrames fnl_trace_frames_get_open (void);

/* @is_quitting says that the game ends the recording itself, so it may just have left its loop. */
void fnl_trace_frames_write_open (const FnlTraceOpenFrames *open,
                                  FnlWireOutput *output,
                                  int64_t now,
                                  bool is_quitting);

/* A frame of the parent process, or from before a shutdown, is no hang of a new recording. */
void fnl_trace_frames_forget_open (void);

uint32_t fnl_trace_queues_add (uint64_t handle, bool fallback);

/* Whether the game reports the queue that a layer knows as @queue. For 0, the host: any queue. */
bool fnl_trace_queues_is_claimed (uint32_t queue);

/* Returns whether the game takes memory snapshots itself. @claim says that it does from now on. */
bool fnl_trace_memory_is_claimed (bool claim);
