/* What the headers for Vulkan and OpenGL share. Nothing in this folder is for games to use, but
 * Fenceline's Vulkan layer and OpenGL library use some of it.
 *
 * SPDX-License-Identifier: MIT */

#pragma once

#include "../trace.h"

#ifdef FNL_TRACE_DISABLE

/* With tracing disabled, the functions are only declared, so arguments are still type-checked. */
#define FNL_TRACE_GPU_API_ FNL_TRACE_API

#else

#include <stdlib.h>
#include <string.h>

#define FNL_TRACE_GPU_API_ static inline

/* These headers are compiled as C and as C++ with the game's warning flags, so casts and NULL need
 * a form for each language. */
#ifdef __cplusplus
#define FNL_TRACE_CAST_(type, value) (static_cast<type> (value))
#define FNL_TRACE_REINTERPRET_(type, value) (reinterpret_cast<type> (value))
#define FNL_TRACE_NULL_ nullptr
#else
#define FNL_TRACE_CAST_(type, value) ((type) (value))
#define FNL_TRACE_REINTERPRET_(type, value) ((type) (value))
#define FNL_TRACE_NULL_ NULL
#endif

#define FNL_TRACE_NEW_(type, n) FNL_TRACE_CAST_ (type *, calloc (n, sizeof (type)))
#define FNL_TRACE_ZEROED_(type, name)                                                              \
  type name;                                                                                       \
  memset (&name, 0, sizeof name)

#define FNL_TRACE_GPU_NAME_SIZE_ 64

/* How often to recalibrate the GPU's clock, in ns. Clocks that differ by 50 parts in a million
 * drift 5 microseconds apart in this time. */
#define FNL_TRACE_GPU_CALIBRATION_PERIOD_ 100000000

/* If GPU work seems more than this many nanoseconds too early or too late, the GPU's clock is taken
 * to have jumped. A suspend can cause that: the counter may run on through it, or restart. */
#define FNL_TRACE_GPU_JUMP_ 5000000

static inline int64_t
fnl_trace_later_ (int64_t a, int64_t b)
{
  return a > b ? a : b;
}

/* Copies @name. A long one is truncated at a UTF-8 character boundary. */
static inline void
fnl_trace_gpu_copy_name_ (char *to, const char *name)
{
  size_t length = 0;

  for (; name && name[length] != 0 && length < FNL_TRACE_GPU_NAME_SIZE_ - 1; length++)
    to[length] = name[length];
  while (length > 0 && (name[length] & 0xc0) == 0x80)
    length--;
  to[length] = 0;
}

/* Describes the graphics call that this thread is making: its time, thread and frame. */
static inline FnlTraceGpuSubmit
fnl_trace_gpu_get_call_ (void)
{
  bool has_render_frames = fnl_trace_frame_is_reported (FNL_TRACE_FRAME_RENDER);
  FnlTraceGpuSubmit call = { fnl_trace_now (), fnl_trace_thread_id (),
                             fnl_trace_frame_current (has_render_frames ? FNL_TRACE_FRAME_RENDER
                                                                        : FNL_TRACE_FRAME_GAME) };

  return call;
}

/* One moment on both the GPU's clock and the host's. `time` is 0 until it is set. */
typedef struct
{
  double period; /* nanoseconds a tick */
  uint64_t ticks;
  int64_t time;
} FnlTraceGpuClock_;

/* Converts GPU @ticks to host time. A counter with few @valid_bits wraps around, so this picks the
 * time that is closest to the calibration point in @clock. */
static inline int64_t
fnl_trace_gpu_clock_convert_ (const FnlTraceGpuClock_ *clock, uint64_t ticks, uint32_t valid_bits)
{
  uint32_t unused_bits = valid_bits > 0 && valid_bits < 64 ? 64 - valid_bits : 0;
  int64_t elapsed = FNL_TRACE_CAST_ (int64_t, (ticks - clock->ticks) << unused_bits) >> unused_bits;
  double offset = FNL_TRACE_CAST_ (double, elapsed) * clock->period;

  /* Ignore an absurd offset, so that no timestamp from a driver can overflow the sum. */
  return clock->time + (offset > -1e18 && offset < 1e18 ? FNL_TRACE_CAST_ (int64_t, offset) : 0);
}

/* A batch's first and last timestamps, and the host's times between which it must have run. */
typedef struct
{
  uint64_t first, last;
  uint32_t valid_bits;
  int64_t earliest, latest;
} FnlTraceGpuBounds_;

static inline bool
fnl_trace_gpu_clock_fits_ (const FnlTraceGpuClock_ *clock, const FnlTraceGpuBounds_ *batch)
{
  int64_t start = fnl_trace_gpu_clock_convert_ (clock, batch->first, batch->valid_bits);
  int64_t end = fnl_trace_gpu_clock_convert_ (clock, batch->last, batch->valid_bits);

  return clock->time != 0 && batch->earliest - start <= FNL_TRACE_GPU_JUMP_
         && start - end <= FNL_TRACE_GPU_JUMP_ && end - batch->latest <= FNL_TRACE_GPU_JUMP_;
}

/* If @clock puts @batch outside the times between which it must have run, shifts @clock so that the
 * batch starts at the earliest of those. Returns false if the clock jumped during the batch, whose
 * length is then unknown. */
static inline bool
fnl_trace_gpu_clock_fit_ (FnlTraceGpuClock_ *clock, const FnlTraceGpuBounds_ *batch)
{
  if (fnl_trace_gpu_clock_fits_ (clock, batch))
    return true;

  clock->ticks = batch->first;
  clock->time = batch->earliest;
  if (fnl_trace_gpu_clock_fits_ (clock, batch))
    return true;

  fnl_trace_problem ("untimed-batch", "The GPU's clock jumped during a batch, which was left out.");
  return false;
}

#endif
