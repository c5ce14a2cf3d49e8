/* The demo's Vulkan device and queues, with helpers for commands, semaphores and shaders. */

#pragma once

#include "demo-util.h"

#include <fenceline/trace-vulkan.h>

#define DEMO_CHECK(call) demo_check_result (call, #call)

typedef enum
{
  DEMO_QUEUE_GRAPHICS,
  DEMO_QUEUE_COMPUTE,
  DEMO_QUEUE_TRANSFER,
  DEMO_N_QUEUES,
} DemoQueueKind;

typedef struct
{
  VkQueue handle;
  DemoQueueKind kind; /* DEMO_QUEUE_GRAPHICS if the device has no family of the wanted kind */
  const char *name;
  uint32_t family;
  VkCommandPool pool;
} DemoQueue;

typedef struct
{
  VkInstance instance;
  VkPhysicalDevice physical;
  VkPhysicalDeviceProperties properties;
  VkPhysicalDeviceMemoryProperties memory;
  VkDevice device;
  DemoQueue queues[DEMO_N_QUEUES];
  uint32_t families[DEMO_N_QUEUES];
  uint32_t n_families;
  bool has_budget;
  FnlTraceVk *trace; /* NULL if timing the GPU is left to Fenceline's Vulkan layer */

  /* Extension functions. Each is NULL if the driver lacks its extension. */
  PFN_vkSetDebugUtilsObjectNameEXT set_name;
  PFN_vkCmdBeginDebugUtilsLabelEXT begin_label;
  PFN_vkCmdEndDebugUtilsLabelEXT end_label;
} DemoGpu;

/* A value of a timeline semaphore, or a binary semaphore. */
typedef struct
{
  VkSemaphore semaphore;
  uint64_t value;
} DemoSync;

/* One batch of a submit. `waits` and `signals` end at the first null semaphore. */
typedef struct
{
  VkCommandBuffer commands;
  DemoSync waits[3];
  DemoSync signals[2];
} DemoBatch;

typedef struct
{
  const uint32_t *code;
  size_t size;
} DemoShader;

#define DEMO_SHADER(code)                                                                          \
  {                                                                                                \
    code, sizeof code                                                                              \
  }

void demo_check_result (VkResult result, const char *call);

typedef enum
{
  DEMO_GPU_WINDOW = 1 << 0,
  DEMO_GPU_TRACED = 1 << 1,
} DemoGpuFlags;

DemoGpu *demo_gpu_new (DemoGpuFlags flags);
void demo_gpu_free (DemoGpu *gpu);

void demo_gpu_set_name (const DemoGpu *gpu, VkObjectType type, uint64_t handle, const char *name);
void demo_gpu_begin_label (const DemoGpu *gpu, VkCommandBuffer commands, const char *name);
void demo_gpu_end_label (const DemoGpu *gpu, VkCommandBuffer commands);

VkSemaphore demo_gpu_create_semaphore (const DemoGpu *gpu, VkSemaphoreType type, const char *name);
void demo_gpu_signal (const DemoGpu *gpu, DemoSync sync);
void demo_gpu_wait (const DemoGpu *gpu, DemoSync sync);

/* Creates a shader stage. The caller destroys its module, which is null if @shader has no code. */
VkPipelineShaderStageCreateInfo demo_gpu_create_stage (const DemoGpu *gpu,
                                                       VkShaderStageFlagBits kind,
                                                       DemoShader shader);
VkPipeline demo_gpu_create_compute (const DemoGpu *gpu, VkPipelineLayout layout, DemoShader shader);

/* Allocates a command buffer, which lives as long as @gpu. */
VkCommandBuffer demo_gpu_allocate_commands (const DemoGpu *gpu,
                                            DemoQueueKind kind,
                                            VkCommandBufferLevel level);
void demo_gpu_begin_commands (VkCommandBuffer commands, VkCommandBufferUsageFlags flags);
void demo_gpu_submit (const DemoGpu *gpu, DemoQueueKind kind, const DemoBatch *batch);

/* Submits @commands to the graphics queue and waits for them. They are not timed, being part of no
 * frame. */
void demo_gpu_run (const DemoGpu *gpu, VkCommandBuffer commands);

/* Records a barrier that makes earlier transfer writes readable through mapped memory. */
void demo_gpu_publish_to_host (VkCommandBuffer commands);
