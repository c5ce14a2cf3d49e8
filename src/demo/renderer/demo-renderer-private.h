/* The renderer's state, shared by the files that set it up, record passes and stream textures. */

#pragma once

#include "demo-pipelines.h"
#include "demo-renderer.h"
#include "gpu/demo-memory.h"
#include "gpu/demo-window.h"
#include "threads/demo-thread.h"

#define DEMO_FRAMES_IN_FLIGHT 2
#define DEMO_N_STAGES 4
#define DEMO_N_FIREFLIES 512
#define DEMO_CLOUDS_SIZE 64

/* The timeline semaphores. Each reaches a frame's number when its stage of that frame is done. */
typedef enum
{
  DEMO_FENCE_NONE,
  DEMO_FENCE_STREAMED, /* signalled by the host */
  DEMO_FENCE_UPLOADED,
  DEMO_FENCE_SIMULATED,
  DEMO_FENCE_DRAWN,
  DEMO_N_FENCES,
} DemoFence;

typedef struct
{
  DemoScene scene;
  uint8_t clouds[DEMO_CLOUDS_SIZE][DEMO_CLOUDS_SIZE];
} DemoStaging;

/* The resources and state of one frame in flight. */
typedef struct
{
  DemoBuffer staging; /* holds a DemoStaging */
  DemoBindings bindings;
  VkDescriptorSet set;
  VkCommandBuffer commands[DEMO_N_STAGES];
  VkSemaphore acquired;

  float time;
  uint32_t n_boxes;
  uint32_t bloom_repeats;
  DemoImage output;
} DemoFrame;

struct DemoRenderer
{
  const DemoOptions *options;
  VkExtent2D size;
  DemoGpu *gpu;
  DemoMemory *memory;
  DemoWindow *window; /* NULL when headless */
  DemoPipelines *pipelines;
  VkSemaphore fences[DEMO_N_FENCES];
  DemoImage depth, offscreen;
  DemoBuffer screenshot;
  DemoFrame frames[DEMO_FRAMES_IN_FLIGHT];
  uint32_t heavy_repeats;

  DemoScene scene; /* owned in turn by the game thread and the render thread */
  DemoProgress handed_over, taken, clouds_wanted, clouds_ready;
  DemoThread thread, streaming_thread;
};

/* One of the batches that make a frame. */
typedef struct
{
  DemoQueueKind queue;
  DemoFence wait;
  DemoFence signal;
  const char *name;
  void (*record) (DemoRenderer *renderer, const DemoFrame *frame, VkCommandBuffer commands);
} DemoStage;

/* The batches of a frame, in the order in which they are submitted. */
extern const DemoStage demo_stages[DEMO_N_STAGES];

/* Returns how many bloom draws take @length nanoseconds on this device. Needs an idle GPU. */
uint32_t demo_passes_measure_bloom (DemoRenderer *renderer, int64_t length);

/* Saves the last frame as a PPM picture. Needs an idle GPU. */
void demo_screenshot_save (DemoRenderer *renderer, const char *path);

/* Create and destroy the renderer's window, memory, pipelines and other Vulkan objects. */
void demo_resources_create (DemoRenderer *renderer);
void demo_resources_destroy (DemoRenderer *renderer);

/* The streaming thread: makes each frame's clouds, and tells the GPU when they are ready. */
void demo_streaming_run (void *data);
