/* Records the Vulkan commands of each of a frame's batches. */

#include "config.h"

#include "demo-renderer-private.h"

#define BOX_VERTICES 36
#define DRIFT_GROUP_SIZE 64
#define MEASURING_TRIES 3
#define MEASURING_LENGTH (8 * DEMO_MILLISECOND)

#define ATTACHED VK_IMAGE_LAYOUT_ATTACHMENT_OPTIMAL
#define SAMPLED VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL
#define DISCARDED VK_IMAGE_LAYOUT_UNDEFINED

typedef struct
{
  const char *name;
  DemoPipelineKind pipeline;
  const DemoImage *colour, *depth;
  bool keeps; /* loads what an earlier pass drew, instead of clearing */
  uint32_t n_vertices;
  uint32_t repeats;
} Draw;

static VkRenderingAttachmentInfo
attach (VkCommandBuffer commands, const DemoImage *image, bool keeps)
{
  if (image == NULL)
    return (VkRenderingAttachmentInfo){ VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO };

  demo_image_transition (image, commands, keeps ? ATTACHED : DISCARDED, ATTACHED);

  return (VkRenderingAttachmentInfo){
    .sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
    .imageView = image->view,
    .imageLayout = ATTACHED,
    .loadOp = keeps ? VK_ATTACHMENT_LOAD_OP_LOAD : VK_ATTACHMENT_LOAD_OP_CLEAR,
    .clearValue.depthStencil.depth = 1,
  };
}

/* If the window's aspect ratio differs from the picture's, the picture is cropped to fill it. */
static VkViewport
get_viewport (const DemoRenderer *renderer, const Draw *draw, VkExtent2D target)
{
  float width = (float) target.width, height = (float) target.height;

  if (draw->pipeline == DEMO_PIPELINE_TONEMAP)
    {
      float aspect = demo_renderer_get_aspect (renderer);

      width = fmaxf (width, height * aspect);
      height = width / aspect;
    }

  return (VkViewport){
    ((float) target.width - width) / 2, ((float) target.height - height) / 2, width, height, 0, 1
  };
}

static void
record_draw (DemoRenderer *renderer,
             const DemoFrame *frame,
             VkCommandBuffer commands,
             const Draw *draw)
{
  const VkRenderingAttachmentInfo colour = attach (commands, draw->colour, draw->keeps);
  const VkRenderingAttachmentInfo depth = attach (commands, draw->depth, draw->keeps);
  const VkRenderingInfo info = {
    .sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
    .renderArea.extent = (draw->colour ?: draw->depth)->size,
    .layerCount = 1,
    .colorAttachmentCount = draw->colour != NULL,
    .pColorAttachments = &colour,
    .pDepthAttachment = draw->depth != NULL ? &depth : NULL,
  };
  const VkViewport viewport = get_viewport (renderer, draw, info.renderArea.extent);

  vkCmdBeginRendering (commands, &info);
  demo_pipelines_bind (renderer->pipelines, commands, draw->pipeline, frame->set);
  vkCmdSetViewportWithCount (commands, 1, &viewport);
  vkCmdSetScissorWithCount (commands, 1, &info.renderArea);
  vkCmdDraw (commands, draw->n_vertices, 1 + draw->repeats, 0, 0);
  vkCmdEndRendering (commands);
}

/* Begins a pass, with a debug label for the Vulkan layer and for debuggers. */
static void
begin_pass (const DemoGpu *gpu,
            DemoQueueKind queue,
            VkCommandBuffer commands,
            const char *name,
            uint32_t flags)
{
  demo_gpu_begin_label (gpu, commands, name);
  fnl_trace_vk_begin (gpu->trace, gpu->queues[queue].handle, commands, name, flags);
}

static void
end_pass (const DemoGpu *gpu, VkCommandBuffer commands)
{
  fnl_trace_vk_end (gpu->trace, commands);
  demo_gpu_end_label (gpu, commands);
}

static void
record_pass (DemoRenderer *renderer,
             const DemoFrame *frame,
             VkCommandBuffer commands,
             const Draw *draw)
{
  begin_pass (renderer->gpu, DEMO_QUEUE_GRAPHICS, commands, draw->name, FNL_TRACE_VK_STATISTICS);
  record_draw (renderer, frame, commands, draw);
  end_pass (renderer->gpu, commands);
}

static void
record_upload (DemoRenderer *renderer, const DemoFrame *frame, VkCommandBuffer commands)
{
  const DemoBindings *to = &frame->bindings;
  const VkBufferCopy view = { offsetof (DemoStaging, scene.view), 0, sizeof (DemoView) };
  const VkBufferCopy boxes = { offsetof (DemoStaging, scene.boxes), 0,
                               frame->n_boxes * sizeof (DemoBox) };
  const VkBufferImageCopy clouds =
      demo_image_get_region (&to->clouds, offsetof (DemoStaging, clouds));

  begin_pass (renderer->gpu, DEMO_QUEUE_TRANSFER, commands, "Upload", 0);

  begin_pass (renderer->gpu, DEMO_QUEUE_TRANSFER, commands, "Copy scene", FNL_TRACE_VK_STATISTICS);
  vkCmdCopyBuffer (commands, frame->staging.handle, to->view.handle, 1, &view);
  vkCmdCopyBuffer (commands, frame->staging.handle, to->boxes.handle, 1, &boxes);
  end_pass (renderer->gpu, commands);

  begin_pass (renderer->gpu, DEMO_QUEUE_TRANSFER, commands, "Copy clouds", FNL_TRACE_VK_STATISTICS);
  demo_image_transition (&to->clouds, commands, DISCARDED, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL);
  vkCmdCopyBufferToImage (commands, frame->staging.handle, to->clouds.handle,
                          VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, 1, &clouds);
  demo_image_transition (&to->clouds, commands, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, SAMPLED);
  end_pass (renderer->gpu, commands);

  end_pass (renderer->gpu, commands);
}

static void
record_simulation (DemoRenderer *renderer, const DemoFrame *frame, VkCommandBuffer commands)
{
  demo_pipelines_bind (renderer->pipelines, commands, DEMO_PIPELINE_DRIFT, frame->set);
  begin_pass (renderer->gpu, DEMO_QUEUE_COMPUTE, commands, "Simulate fireflies",
              FNL_TRACE_VK_STATISTICS);
  vkCmdDispatch (commands, DEMO_N_FIREFLIES / DRIFT_GROUP_SIZE, 1, 1);
  end_pass (renderer->gpu, commands);
}

static void
record_shadows (DemoRenderer *renderer, const DemoFrame *frame, VkCommandBuffer commands)
{
  const DemoImage *map = &frame->bindings.shadow_map;

  record_pass (
      renderer, frame, commands,
      &(Draw){ "Shadows", DEMO_PIPELINE_SHADOWS, NULL, map, false, frame->n_boxes * BOX_VERTICES });
  demo_image_transition (map, commands, ATTACHED, SAMPLED);
}

static Draw
get_bloom (const DemoFrame *frame, uint32_t repeats)
{
  return (Draw){ "Bloom", DEMO_PIPELINE_BLOOM, &frame->bindings.bloom, NULL, false, 3, repeats };
}

static void
record_picture (DemoRenderer *renderer, const DemoFrame *frame, VkCommandBuffer commands)
{
  const DemoImage *scene = &frame->bindings.scene, *depth = &renderer->depth;
  const Draw bloom = get_bloom (frame, frame->bloom_repeats);

  begin_pass (renderer->gpu, DEMO_QUEUE_GRAPHICS, commands, "Main", 0);
  record_pass (
      renderer, frame, commands,
      &(Draw){ "Opaque", DEMO_PIPELINE_BOXES, scene, depth, false, frame->n_boxes * BOX_VERTICES });
  record_pass (renderer, frame, commands,
               &(Draw){ "Sky", DEMO_PIPELINE_SKY, scene, depth, true, 3 });
  record_pass (
      renderer, frame, commands,
      &(Draw){ "Fireflies", DEMO_PIPELINE_FIREFLIES, scene, depth, true, DEMO_N_FIREFLIES * 3 });
  demo_image_transition (scene, commands, ATTACHED, SAMPLED);
  end_pass (renderer->gpu, commands);

  begin_pass (renderer->gpu, DEMO_QUEUE_GRAPHICS, commands, "Post", 0);
  record_pass (renderer, frame, commands, &bloom);
  demo_image_transition (bloom.colour, commands, ATTACHED, SAMPLED);
  record_pass (renderer, frame, commands,
               &(Draw){ "Tonemap", DEMO_PIPELINE_TONEMAP, &frame->output, NULL, false, 3 });
  demo_image_transition (&frame->output, commands, ATTACHED,
                         renderer->window != NULL ? VK_IMAGE_LAYOUT_PRESENT_SRC_KHR
                                                  : VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL);
  end_pass (renderer->gpu, commands);
}

const DemoStage demo_stages[DEMO_N_STAGES] = {
  { DEMO_QUEUE_TRANSFER, DEMO_FENCE_STREAMED, DEMO_FENCE_UPLOADED, "Submit upload", record_upload },
  { DEMO_QUEUE_COMPUTE, DEMO_FENCE_UPLOADED, DEMO_FENCE_SIMULATED, "Submit simulation",
    record_simulation },
  { DEMO_QUEUE_GRAPHICS, DEMO_FENCE_UPLOADED, DEMO_FENCE_NONE, "Submit shadows", record_shadows },
  { DEMO_QUEUE_GRAPHICS, DEMO_FENCE_SIMULATED, DEMO_FENCE_DRAWN, "Submit picture", record_picture },
};

/* Times a few runs of the bloom pass and returns the shortest, as other programs may delay some. */
static int64_t
time_bloom (DemoRenderer *renderer, VkCommandBuffer commands, uint32_t repeats)
{
  const DemoFrame *frame = &renderer->frames[0];
  const Draw bloom = get_bloom (frame, repeats);
  int64_t best = INT64_MAX;

  demo_gpu_begin_commands (commands, 0);
  demo_image_transition (&frame->bindings.scene, commands, DISCARDED, SAMPLED);
  record_draw (renderer, frame, commands, &bloom);
  DEMO_CHECK (vkEndCommandBuffer (commands));

  for (int i = 0; i < MEASURING_TRIES; i++)
    {
      int64_t start = demo_now (), length;

      demo_gpu_run (renderer->gpu, commands);
      length = demo_now () - start;
      best = length < best ? length : best;
    }

  return best;
}

uint32_t
demo_passes_measure_bloom (DemoRenderer *renderer, int64_t length)
{
  VkCommandBuffer commands = demo_gpu_allocate_commands (renderer->gpu, DEMO_QUEUE_GRAPHICS,
                                                         VK_COMMAND_BUFFER_LEVEL_PRIMARY);
  bool on_cpu = renderer->gpu->properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
  uint32_t repeats = 0;
  int64_t taken;

  /* Warm up: the driver may compile the shader at the first draw. */
  time_bloom (renderer, commands, 0);

  do
    {
      int64_t cpu_time = demo_read_clock (CLOCK_PROCESS_CPUTIME_ID);

      repeats = 4 * repeats + 4;
      taken = time_bloom (renderer, commands, repeats);

      /* Go by CPU time on a software driver, so that a busy machine does not inflate the result. */
      cpu_time = (demo_read_clock (CLOCK_PROCESS_CPUTIME_ID) - cpu_time) / MEASURING_TRIES;
      if (on_cpu && cpu_time < taken)
        taken = cpu_time;
    }
  while (taken < MEASURING_LENGTH && repeats < UINT16_MAX);

  return (uint32_t) fmin ((double) repeats * (double) length / (double) taken, INT32_MAX);
}
