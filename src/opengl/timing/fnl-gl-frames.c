#include "config.h"

#include "fnl-gl-frames.h"

#include <fenceline/trace.h>

/* A timeout, counted in swaps. If the window that defines frames misses this many, another window
 * takes over. If the game or the Vulkan layer reports no frame for this many, we report frames
 * again. */
#define PATIENCE 8

/* A game with several windows has one series of frames: that of the `leader` window. */
static struct
{
  pthread_mutex_t lock;
  uintptr_t leader;
  uintptr_t context;  /* the context that was current at the last swap of the `leader` window */
  uint32_t n_missed;  /* swaps of other windows since the `leader` window last swapped */
  uint32_t n_yielded; /* how many more swaps to ignore, as the game or the layer reports frames */
  uint64_t number;    /* the frame number at our last swap; it changes if others report frames */
  int64_t start;      /* the start time of the open frame, or 0 before the first */
} frames = { PTHREAD_MUTEX_INITIALIZER };

void
fnl_gl_frames_begin (bool expects_layer)
{
  pthread_mutex_lock (&frames.lock);
  if (frames.start == 0)
    {
      frames.start = fnl_trace_now ();
      frames.number = fnl_trace_frame_current (FNL_TRACE_FRAME_GAME);
      frames.n_yielded = expects_layer ? PATIENCE : 0;
    }
  pthread_mutex_unlock (&frames.lock);
}

/* Reports a frame, unless the game or the Vulkan layer has lately reported any. The trace library
 * ignores our frames in favour of the game's, but would count both ours and the layer's. */
static void
end_frame (void)
{
  int64_t now = fnl_trace_now ();

  if (fnl_trace_frame_current (FNL_TRACE_FRAME_GAME) != frames.number)
    frames.n_yielded = PATIENCE;

  if (frames.n_yielded > 0)
    frames.n_yielded--;
  else
    {
      fnl_trace_frame_at (FNL_TRACE_FRAME_GAME, frames.start, now);
      fnl_trace_frame_announce (FNL_TRACE_FRAME_GAME, now);
    }

  frames.number = fnl_trace_frame_current (FNL_TRACE_FRAME_GAME);
  frames.start = now;
}

void
fnl_gl_frames_add_swap (uintptr_t window, uintptr_t context)
{
  pthread_mutex_lock (&frames.lock);
  if (window == frames.leader || frames.leader == 0 || ++frames.n_missed > PATIENCE)
    {
      frames.leader = window;
      frames.context = context;
      frames.n_missed = 0;
      end_frame ();
    }
  pthread_mutex_unlock (&frames.lock);
}

void
fnl_gl_frames_end_context (uintptr_t context)
{
  pthread_mutex_lock (&frames.lock);
  if (frames.leader != 0 && (context == 0 || context == frames.context))
    {
      frames.leader = 0;
      if (frames.n_yielded == 0)
        fnl_trace_frame_announce (FNL_TRACE_FRAME_GAME, 0);
    }
  pthread_mutex_unlock (&frames.lock);
}
