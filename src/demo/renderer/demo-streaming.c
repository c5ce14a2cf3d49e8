/* The streaming thread, which generates each frame's cloud texture as if it were loading it. */

#include "config.h"

#include "demo-renderer-private.h"

#define OCTAVES 3
#define COARSEST_CELLS 4

static float
blend (float from, float to, float share)
{
  return from + (to - from) * share * share * (3 - 2 * share);
}

/* Smooth noise that repeats every @cells. */
static float
get_noise (float x, float y, uint32_t cells)
{
  uint32_t column = (uint32_t) x, row = (uint32_t) y;
  float corners[2][2];

  for (uint32_t i = 0; i < 4; i++)
    corners[i / 2][i % 2] =
        demo_random ((column + i % 2) % cells + (row + i / 2) % cells * 64 + cells * 4096);

  x -= (float) column;

  return blend (blend (corners[0][0], corners[0][1], x), blend (corners[1][0], corners[1][1], x),
                y - (float) row);
}

static void
make_clouds (uint8_t clouds[DEMO_CLOUDS_SIZE][DEMO_CLOUDS_SIZE], float time)
{
  for (int y = 0; y < DEMO_CLOUDS_SIZE; y++)
    for (int x = 0; x < DEMO_CLOUDS_SIZE; x++)
      {
        float cover = 0;

        for (int octave = 0; octave < OCTAVES; octave++)
          {
            uint32_t cells = COARSEST_CELLS << octave;
            float scale = (float) cells / DEMO_CLOUDS_SIZE;

            cover += get_noise ((float) x * scale + time * 0.06f * (float) (1 + 2 * octave),
                                (float) y * scale, cells)
                     / (float) (2 << octave);
          }

        clouds[y][x] = (uint8_t) (cover * 290);
      }
}

void
demo_streaming_run (void *data)
{
  DemoRenderer *renderer = data;

  for (uint64_t number = 1; demo_progress_wait (&renderer->clouds_wanted, number); number++)
    {
      const DemoFrame *frame = &renderer->frames[number % DEMO_FRAMES_IN_FLIGHT];
      int64_t delay = demo_options_get_delay (renderer->options, DEMO_PLANT_FENCE_STALL, number);
      DemoStaging *staging = frame->staging.mapped;

      /* To cause a fence stall on purpose, sleep as if the disk were slow. The sleep has no scope,
       * so that only the fence reveals it. */
      if (delay > 0)
        demo_sleep_until (demo_now () + delay);

      FNL_TRACE_SCOPE ("Stream clouds");
      make_clouds (staging->clouds, frame->time);
      fnl_trace_async_end (number);
      demo_gpu_signal (renderer->gpu, (DemoSync){ renderer->fences[DEMO_FENCE_STREAMED], number });
      demo_progress_set (&renderer->clouds_ready, number);
    }
}
