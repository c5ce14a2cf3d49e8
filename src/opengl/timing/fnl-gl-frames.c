#include "config.h"

#include "fnl-gl-frames.h"

#include <fenceline/trace.h>

/* After this many swaps in a row, frames are taken from another window, or are reported here again
 * once another source has stopped. */
#define PATIENCE 8

/* A game with several windows has one series of frames: that of the `leader`. */
static struct
{
  pthread_mutex_t lock;
  uintptr_t leader;
  uintptr_t context;  /* the context that drew the `leader` */
  uint32_t n_missed;  /* swaps since the leader's last */
  uint32_t n_yielded; /* swaps that are still left to the other source */
  uint64_t number;    /* of the open frame, unless another source has reported one since */
  int64_t start;      /* of the open frame, or 0 */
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

/* The trace library lets the game's own frames win over ours, but would count those of the Vulkan
 * layer as well. So a frame is reported only while nobody else reports any. */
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
