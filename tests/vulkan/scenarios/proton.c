/* Scenarios with the habits of DXVK, vkd3d-proton and FFmpeg. */

#include "config.h"

#include "scenario.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define KIB 1024
#define N_THREADS 4
#define N_SUBMITS 50
#define N_CHURNED 3000
#define BUFFER_USAGE_FLAGS_2 1000470006

static void
submit (VkQueue queue, VkSubmitInfo info)
{
  info.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO;
  DEMO_CHECK (vkQueueSubmit (queue, 1, &info, VK_NULL_HANDLE));
}

/* One batch without commands signals a semaphore, and another waits for it. */
static void
pass_baton (const DemoGpu *gpu)
{
  const VkPipelineStageFlags stage = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
  VkSemaphore baton = demo_gpu_create_semaphore (gpu, VK_SEMAPHORE_TYPE_BINARY, "Baton");
  VkQueue queue = gpu->queues[GRAPHICS].handle;

  submit (queue, (VkSubmitInfo){ .signalSemaphoreCount = 1, .pSignalSemaphores = &baton });
  submit (queue, (VkSubmitInfo){ .waitSemaphoreCount = 1,
                                 .pWaitSemaphores = &baton,
                                 .pWaitDstStageMask = &stage });
  DEMO_CHECK (vkQueueWaitIdle (queue));
  vkDestroySemaphore (gpu->device, baton, NULL);
}

/* For the three-queue layer with THREE_QUEUES_SPARSE. */
void
scenario_sparse_queue (const Stage *stage)
{
  DemoGpu gpu = *stage->gpu;

  gpu.queues[GRAPHICS].family = 2;
  gpu = open_device (&gpu, GRAPHICS, 1, NULL, NULL);
  pass_baton (&gpu);
  close_device (&gpu, GRAPHICS);
}

void
scenario_only_signals (const Stage *stage)
{
  VkCommandBuffer commands = begin_primary (stage->gpu, GRAPHICS, ONE_TIME);

  dispatch (stage, commands, 0, 1000);
  demo_gpu_submit (stage->gpu, GRAPHICS, &(DemoBatch){ finish (commands) });
  pass_baton (stage->gpu);
}

typedef struct
{
  pthread_t thread;
  VkQueue queue;
  VkCommandBuffer buffers[N_SUBMITS];
} Submitter;

static void *
submit_all (void *data)
{
  const Submitter *self = data;

  for (int i = 0; i < N_SUBMITS; i++)
    submit (self->queue,
            (VkSubmitInfo){ .commandBufferCount = 1, .pCommandBuffers = &self->buffers[i] });

  return NULL;
}

/* Threads submit to one queue at once, which needs WITNESS_SERIALIZE. */
void
scenario_shared_queue (const Stage *stage)
{
  Submitter submitters[N_THREADS];

  for (Submitter *each = submitters; each < submitters + N_THREADS; each++)
    for (int i = 0; i < N_SUBMITS; i++)
      {
        each->queue = stage->gpu->queues[GRAPHICS].handle;
        each->buffers[i] = begin_primary (stage->gpu, GRAPHICS, ONE_TIME);
        dispatch (stage, each->buffers[i], 0, 1);
        finish (each->buffers[i]);
      }

  for (Submitter *each = submitters; each < submitters + N_THREADS; each++)
    if (pthread_create (&each->thread, NULL, submit_all, each) != 0)
      demo_fail (DEMO_EXIT_FAILURE, "No thread");
  for (Submitter *each = submitters; each < submitters + N_THREADS; each++)
    pthread_join (each->thread, NULL);
  DEMO_CHECK (vkDeviceWaitIdle (stage->gpu->device));
}

/* Twenty batches, each over before the next is submitted. */
void
scenario_steady (const Stage *stage)
{
  for (int i = 0; i < 20; i++)
    {
      VkCommandBuffer commands = begin_primary (stage->gpu, GRAPHICS, ONE_TIME);

      dispatch (stage, commands, 0, 100);
      run (stage->gpu, GRAPHICS, 1, (VkCommandBuffer[]){ finish (commands) });
      demo_sleep_until (demo_now () + 3 * DEMO_MILLISECOND);
    }
}

/* The pool for statistics is made only when it is needed, in the middle of a pass. */
void
scenario_late_statistics (const Stage *stage)
{
  const VkQueryPoolCreateInfo info = {
    VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, .queryType = VK_QUERY_TYPE_PIPELINE_STATISTICS,
    .queryCount = 1, .pipelineStatistics = VK_QUERY_PIPELINE_STATISTIC_INPUT_ASSEMBLY_VERTICES_BIT
  };
  VkCommandBuffer commands = begin_primary (stage->gpu, GRAPHICS, ONE_TIME);
  VkQueryPool pool;
  uint32_t n_vertices;

  begin_rendering (commands, 0, 0);
  draw (stage, commands, TARGET_DYNAMIC, "Before", 3);

  DEMO_CHECK (vkCreateQueryPool (stage->gpu->device, &info, NULL, &pool));
  vkResetQueryPool (stage->gpu->device, pool, 0, 1);
  vkCmdBeginQuery (commands, pool, 0, 0);
  draw (stage, commands, TARGET_DYNAMIC, "During", 9);
  vkCmdEndQuery (commands, pool, 0);

  draw (stage, commands, TARGET_DYNAMIC, "After", 6);
  vkCmdEndRendering (commands);
  demo_gpu_run (stage->gpu, finish (commands));

  DEMO_CHECK (vkGetQueryPoolResults (stage->gpu->device, pool, 0, 1, sizeof n_vertices, &n_vertices,
                                     sizeof n_vertices, VK_QUERY_RESULT_WAIT_BIT));
  if (n_vertices != 9)
    demo_fail (DEMO_EXIT_FAILURE, "The game's own query counted %u vertices", n_vertices);
  vkDestroyQueryPool (stage->gpu->device, pool, NULL);
}

static VkDeviceMemory
allocate_block (const DemoGpu *gpu)
{
  const VkMemoryAllocateInfo info = { VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, 1024 * KIB };
  VkDeviceMemory memory;

  DEMO_CHECK (vkAllocateMemory (gpu->device, &info, NULL, &memory));

  return memory;
}

/* The usage is given only in the wide form of VK_KHR_maintenance5. */
static VkBuffer
bind_buffer (const DemoGpu *gpu,
             VkDeviceMemory block,
             const char *name,
             VkDeviceSize size,
             uint64_t usage)
{
  const struct
  {
    uint32_t type;
    const void *next;
    uint64_t usage;
  } wide = { BUFFER_USAGE_FLAGS_2, NULL, usage };
  const VkBufferCreateInfo info = { VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, &wide, .size = size };
  VkBuffer buffer;

  DEMO_CHECK (vkCreateBuffer (gpu->device, &info, NULL, &buffer));
  demo_gpu_set_name (gpu, VK_OBJECT_TYPE_BUFFER, (uint64_t) buffer, name);
  DEMO_CHECK (vkBindBufferMemory (gpu->device, buffer, block, 0));

  return buffer;
}

/* Each of three blocks has a buffer over all of it, but only the last buffer is real use. */
void
scenario_backing (const Stage *stage)
{
  const DemoGpu *gpu = stage->gpu;
  const uint64_t geometry = VK_BUFFER_USAGE_INDEX_BUFFER_BIT | VK_BUFFER_USAGE_VERTEX_BUFFER_BIT;
  VkDeviceMemory shared = allocate_block (gpu);
  VkDeviceMemory recycled;

  bind_buffer (gpu, shared, "Under a resource", 1024 * KIB, VK_BUFFER_USAGE_TRANSFER_DST_BIT);
  bind_buffer (gpu, shared, "Placed", 64 * KIB, geometry);
  bind_buffer (gpu, allocate_block (gpu), "For every use", 1024 * KIB,
               geometry | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT);

  recycled = allocate_block (gpu);
  vkDestroyBuffer (gpu->device, bind_buffer (gpu, recycled, "Gone", 1024 * KIB, geometry), NULL);
  bind_buffer (gpu, recycled, "Terrain", 1024 * KIB, geometry);

  demo_gpu_run (gpu, record_label (gpu, GRAPHICS, ONE_TIME, "Last words"));
  exit (EXIT_SUCCESS);
}

static void
run_last_work (const Stage *stage)
{
  demo_gpu_run (stage->gpu, record_label (stage->gpu, GRAPHICS, ONE_TIME, "Last words"));
}

/* It ends as TerminateProcess does under Wine, without running any exit handler. The _exit() of a
 * child before that must not end the recording. */
void
scenario_terminated (const Stage *stage)
{
  pid_t child = fork ();

  if (child == 0)
    _exit (EXIT_SUCCESS);
  waitpid (child, NULL, 0);

  run_last_work (stage);
  _exit (EXIT_SUCCESS);
}

/* Wine ends a program that has crashed in the same way, with the low byte of the exception's code
 * as its status. */
void
scenario_terminated_by_crash (const Stage *stage)
{
  run_last_work (stage);
  _exit (5);
}

static struct
{
  VkDeviceMemory block;
  VkBuffer buffers[N_CHURNED];
} churn;

static VkBuffer
bind_churned (const DemoGpu *gpu)
{
  return bind_buffer (gpu, churn.block, "Churned", KIB, VK_BUFFER_USAGE_TRANSFER_DST_BIT);
}

static void *
replace_buffers (void *gpu)
{
  for (int i = 0; true; i = (i + 1) % N_CHURNED)
    {
      VkBuffer old = churn.buffers[i];

      churn.buffers[i] = bind_churned (gpu);
      vkDestroyBuffer (((const DemoGpu *) gpu)->device, old, NULL);
    }

  return NULL;
}

/* Allocates much more memory and exits, while a thread keeps replacing its buffers. */
void
scenario_memory_churn (const Stage *stage)
{
  const VkMemoryAllocateInfo info = { VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, 4096 * KIB };
  VkDeviceMemory memory;
  pthread_t thread;

  run_last_work (stage);
  churn.block = allocate_block (stage->gpu);
  for (int i = 0; i < N_CHURNED; i++)
    churn.buffers[i] = bind_churned (stage->gpu);

  pthread_create (&thread, NULL, replace_buffers, (void *) stage->gpu);
  DEMO_CHECK (vkAllocateMemory (stage->gpu->device, &info, NULL, &memory));
  _exit (EXIT_SUCCESS);
}
