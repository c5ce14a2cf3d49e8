/* Makes and destroys the renderer's images, buffers and other objects. */

#include "config.h"

#include "demo-renderer-private.h"

#define BLOOM_SHRINK 4

static const char *const fence_names[DEMO_N_FENCES] = { NULL, "Streamed", "Uploaded", "Simulated",
                                                        "Drawn" };

/* Creates the render targets, and returns those that the shaders read. */
static DemoBindings
create_targets (DemoRenderer *renderer)
{
  const VkImageUsageFlags colour = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
                          depth = VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT,
                          sampled = VK_IMAGE_USAGE_SAMPLED_BIT;
  DemoMemory *memory = renderer->memory;
  VkExtent2D size = renderer->size;
  VkExtent2D bloom_size = { size.width / BLOOM_SHRINK, size.height / BLOOM_SHRINK };
  VkExtent2D shadow_size = { 2 * size.width, size.width };

  renderer->depth = demo_memory_create_image (memory, DEMO_POOL_ATTACHMENTS, "Depth", size,
                                              DEMO_DEPTH_FORMAT, depth);
  if (renderer->window == NULL)
    renderer->offscreen =
        demo_memory_create_image (memory, DEMO_POOL_ATTACHMENTS, "Picture", size,
                                  DEMO_COLOUR_FORMAT, colour | VK_IMAGE_USAGE_TRANSFER_SRC_BIT);
  if (renderer->options->screenshot != NULL)
    renderer->screenshot = demo_memory_create_buffer (memory, DEMO_POOL_READBACK, "Screenshot",
                                                      (VkDeviceSize) size.width * size.height * 4,
                                                      VK_BUFFER_USAGE_TRANSFER_DST_BIT);

  return (DemoBindings){
    .shadow_map = demo_memory_create_image (memory, DEMO_POOL_ATTACHMENTS, "Shadow map",
                                            shadow_size, DEMO_DEPTH_FORMAT, depth | sampled),
    .scene = demo_memory_create_image (memory, DEMO_POOL_ATTACHMENTS, "Scene color", size,
                                       DEMO_COLOUR_FORMAT, colour | sampled),
    .bloom = demo_memory_create_image (memory, DEMO_POOL_ATTACHMENTS, "Bloom", bloom_size,
                                       DEMO_COLOUR_FORMAT, colour | sampled),
  };
}

static void
create_frame (DemoRenderer *renderer, DemoFrame *frame, const DemoBindings *targets)
{
  const VkBufferUsageFlags copied = VK_BUFFER_USAGE_TRANSFER_DST_BIT,
                           storage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT;
  const VkExtent2D clouds_size = { DEMO_CLOUDS_SIZE, DEMO_CLOUDS_SIZE };
  DemoMemory *memory = renderer->memory;
  DemoBindings *bindings = &frame->bindings;

  *bindings = *targets;
  bindings->view = demo_memory_create_buffer (memory, DEMO_POOL_SCENE, "View", sizeof (DemoView),
                                              copied | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT);
  bindings->boxes = demo_memory_create_buffer (memory, DEMO_POOL_SCENE, "Boxes",
                                               DEMO_MAX_BOXES * sizeof (DemoBox), copied | storage);
  bindings->fireflies = demo_memory_create_buffer (memory, DEMO_POOL_SCENE, "Fireflies",
                                                   DEMO_N_FIREFLIES * sizeof (DemoVector), storage);
  bindings->clouds =
      demo_memory_create_image (memory, DEMO_POOL_SCENE, "Clouds", clouds_size, VK_FORMAT_R8_UNORM,
                                VK_IMAGE_USAGE_TRANSFER_DST_BIT | VK_IMAGE_USAGE_SAMPLED_BIT);
  frame->staging =
      demo_memory_create_buffer (memory, DEMO_POOL_STAGING, "Frame upload", sizeof (DemoStaging),
                                 VK_BUFFER_USAGE_TRANSFER_SRC_BIT);
  frame->set = demo_pipelines_create_set (renderer->pipelines, bindings);
  frame->output = renderer->offscreen;

  if (renderer->window != NULL)
    frame->acquired =
        demo_gpu_create_semaphore (renderer->gpu, VK_SEMAPHORE_TYPE_BINARY, "Image acquired");
  for (int i = 0; i < DEMO_N_STAGES; i++)
    frame->commands[i] = demo_gpu_allocate_commands (renderer->gpu, demo_stages[i].queue,
                                                     VK_COMMAND_BUFFER_LEVEL_PRIMARY);
}

static VkExtent2D
choose_size (const DemoOptions *options, const DemoGpu *gpu)
{
  if (options->width > 0)
    return (VkExtent2D){ options->width, options->height };

  return gpu->properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU ? (VkExtent2D){ 640, 360 }
                                                                   : (VkExtent2D){ 1280, 720 };
}

void
demo_resources_create (DemoRenderer *renderer)
{
  DemoGpu *gpu = renderer->gpu;
  DemoBindings targets;

  renderer->size = choose_size (renderer->options, gpu);
  if (!renderer->options->headless)
    renderer->window = demo_window_new (gpu, renderer->size);
  renderer->memory = demo_memory_new (gpu);
  renderer->pipelines = demo_pipelines_new (
      gpu,
      renderer->window != NULL ? demo_window_get_format (renderer->window) : DEMO_COLOUR_FORMAT,
      DEMO_FRAMES_IN_FLIGHT);

  for (DemoFence fence = DEMO_FENCE_STREAMED; fence < DEMO_N_FENCES; fence++)
    renderer->fences[fence] =
        demo_gpu_create_semaphore (gpu, VK_SEMAPHORE_TYPE_TIMELINE, fence_names[fence]);

  targets = create_targets (renderer);
  for (int i = 0; i < DEMO_FRAMES_IN_FLIGHT; i++)
    create_frame (renderer, &renderer->frames[i], &targets);
}

void
demo_resources_destroy (DemoRenderer *renderer)
{
  VkDevice device = renderer->gpu->device;

  DEMO_CHECK (vkDeviceWaitIdle (device));
  for (int i = 0; i < DEMO_FRAMES_IN_FLIGHT; i++)
    vkDestroySemaphore (device, renderer->frames[i].acquired, NULL);
  for (DemoFence fence = 0; fence < DEMO_N_FENCES; fence++)
    vkDestroySemaphore (device, renderer->fences[fence], NULL);

  demo_pipelines_free (renderer->pipelines);
  demo_memory_free (renderer->memory);
  if (renderer->window != NULL)
    demo_window_free (renderer->window);
}
