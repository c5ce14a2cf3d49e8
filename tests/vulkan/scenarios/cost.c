/* The scenario of the layer's benchmark. */

#include "config.h"

#include "scenario.h"

#include <stdio.h>

/* Prints @n_passes, and the CPU time that a submit with so many takes on this thread, and in the
 * whole process. */
static void
measure_submits (const Stage *stage, int n_submits, int n_passes)
{
  VkCommandBuffer buffers[10];
  int64_t thread = demo_read_clock (CLOCK_THREAD_CPUTIME_ID),
          process = demo_read_clock (CLOCK_PROCESS_CPUTIME_ID);

  for (size_t i = 0; i < DEMO_COUNT (buffers); i++)
    buffers[i] = demo_gpu_allocate_commands (stage->gpu, GRAPHICS, VK_COMMAND_BUFFER_LEVEL_PRIMARY);

  for (int i = 0; i < n_submits; i++)
    {
      VkCommandBuffer commands = buffers[i % DEMO_COUNT (buffers)];

      demo_gpu_begin_commands (commands, ONE_TIME);
      for (int pass = 0; pass < n_passes; pass++)
        {
          begin_rendering (commands, 0, 0);
          vkCmdEndRendering (commands);
        }
      demo_gpu_submit (stage->gpu, GRAPHICS, &(DemoBatch){ finish (commands) });
      if ((i + 1) % DEMO_COUNT (buffers) == 0)
        DEMO_CHECK (vkQueueWaitIdle (stage->gpu->queues[GRAPHICS].handle));
    }

  printf ("%d %d %d ", n_passes,
          (int) ((demo_read_clock (CLOCK_THREAD_CPUTIME_ID) - thread) / n_submits),
          (int) ((demo_read_clock (CLOCK_PROCESS_CPUTIME_ID) - process) / n_submits));
}

void
scenario_cost (const Stage *stage)
{
  measure_submits (stage, 10000, 0);
  measure_submits (stage, 300, 100);
}
