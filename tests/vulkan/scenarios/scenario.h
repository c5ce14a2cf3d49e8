/* A Vulkan program that does one exactly known thing, for the layer to be checked against. It does
 * not link the trace library. */

#pragma once

#include "gpu/demo-gpu.h"

#define GRAPHICS DEMO_QUEUE_GRAPHICS
#define ONE_TIME VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT
#define SIMULTANEOUS VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT
#define CONTINUES VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT

#define TWO_VIEWS 3

/* None has attachments. */
typedef enum
{
  TARGET_FIRST_SUBPASS,
  TARGET_SECOND_SUBPASS,
  TARGET_DYNAMIC,
  TARGET_MULTIVIEW,
  N_TARGETS,
} Target;

typedef struct
{
  DemoGpu *gpu;
  VkRenderPass pass; /* "Two steps" */
  VkFramebuffer framebuffer;
  VkPipelineLayout layout;
  VkPipeline drawing[N_TARGETS];
  VkPipeline computing[2]; /* "First kernel", and one without a name; 8 invocations a group */
} Stage;

extern const DemoShader idle_kernel;

Stage stage_create (DemoGpu *gpu);
void stage_destroy (const Stage *stage);

VkPipeline create_drawing (const Stage *stage,
                           Target target,
                           VkShaderStageFlagBits kind,
                           DemoShader code);

/* Fails if the device lacks it. */
void *get_function (const DemoGpu *gpu, const char *name);

VkCommandBuffer begin_primary (const DemoGpu *gpu,
                               DemoQueueKind queue,
                               VkCommandBufferUsageFlags usage);

/* With CONTINUES, it is for the second subpass. */
VkCommandBuffer begin_secondary (const Stage *stage, VkCommandBufferUsageFlags usage);
VkCommandBuffer finish (VkCommandBuffer commands);

void begin_render_pass (const Stage *stage, VkCommandBuffer commands);
void begin_rendering (VkCommandBuffer commands, VkRenderingFlags flags, uint32_t view_mask);

/* Inside a label of its own, unless @label is NULL. */
void draw (const Stage *stage,
           VkCommandBuffer commands,
           Target target,
           const char *label,
           uint32_t n_vertices);
void dispatch (const Stage *stage, VkCommandBuffer commands, int kernel, uint32_t n_groups);

/* A label around a barrier, which any queue admits. */
void add_label (const DemoGpu *gpu, VkCommandBuffer commands, const char *name);

/* A finished primary with nothing but an empty label. */
VkCommandBuffer record_label (const DemoGpu *gpu,
                              DemoQueueKind queue,
                              VkCommandBufferUsageFlags usage,
                              const char *name);

/* Another device with @n_queues of the family of one @kind, and no features but those of @chain. */
DemoGpu open_device (const DemoGpu *first,
                     DemoQueueKind kind,
                     uint32_t n_queues,
                     const void *chain,
                     const char *extension);
void close_device (const DemoGpu *gpu, DemoQueueKind kind);

/* One batch through vkQueueSubmit, and a wait for its fence. */
void run (const DemoGpu *gpu, DemoQueueKind queue, uint32_t count, const VkCommandBuffer *buffers);

/* clang-format off */
#define SCENARIOS(X) \
  X (backing) \
  X (batons) \
  X (bound_memory) \
  X (boundaries) \
  X (cost) \
  X (counts) \
  X (devices) \
  X (end_rendering2) \
  X (features_1_4) \
  X (fork) \
  X (frame_boundaries) \
  X (heavy_dispatch) \
  X (host_signal) \
  X (idle_buffers) \
  X (labelled_parts) \
  X (labels) \
  X (late_statistics) \
  X (lost_device) \
  X (markers) \
  X (memory_churn) \
  X (mesh) \
  X (never_reused) \
  X (newer_waits) \
  X (only_signals) \
  X (own_statistics) \
  X (rays) \
  X (repeats) \
  X (reuse) \
  X (reused_late) \
  X (reused_very_late) \
  X (rival_queues) \
  X (secondaries) \
  X (shader_objects) \
  X (shared_queue) \
  X (spare_queue) \
  X (sparse_queue) \
  X (steady) \
  X (suspended) \
  X (terminated) \
  X (terminated_by_crash) \
  X (transfer_reuse) \
  X (unknown_features) \
  X (unknown_pass) \
  X (unknown_work)
/* clang-format on */

#define DECLARE_SCENARIO(name) void scenario_##name (const Stage *stage);
SCENARIOS (DECLARE_SCENARIO)
