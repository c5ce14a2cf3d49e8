#include "config.h"

#include "demo-renderer-private.h"
#include "threads/demo-phase.h"

#include <stdlib.h>

static void
wait_for_gpu (DemoRenderer *renderer, uint64_t number)
{
  DEMO_WAIT_PHASE ("Wait for GPU");

  demo_gpu_wait (renderer->gpu, (DemoSync){ renderer->fences[DEMO_FENCE_DRAWN], number });
}

static void
take_scene (DemoRenderer *renderer, DemoFrame *frame, uint64_t number)
{
  DemoStaging *staging = frame->staging.mapped;
  bool is_heavy = demo_options_get_delay (renderer->options, DEMO_PLANT_HEAVY_PASS, number) > 0;
  DEMO_PHASE ("Stage scene");

  fnl_trace_flow_end (number);
  staging->scene = renderer->scene;
  frame->time = renderer->scene.view.eye[3];
  frame->n_boxes = renderer->scene.n_boxes;
  frame->bloom_repeats = is_heavy ? renderer->heavy_repeats : 0;

  fnl_trace_async_begin (number, "Streaming requests", "Clouds");
  demo_progress_set (&renderer->clouds_wanted, number);
}

/* Checks that all positions are finite. To simulate a late submit, it repeats to use up time. */
static void
check_scene (DemoRenderer *renderer, uint64_t number)
{
  int64_t deadline =
      demo_now () + demo_options_get_delay (renderer->options, DEMO_PLANT_LATE_SUBMIT, number);
  DEMO_PHASE ("Check scene");

  do
    for (uint32_t i = 0; i < renderer->scene.n_boxes; i++)
      if (!isfinite (demo_length (renderer->scene.boxes[i].centre)))
        demo_fail (DEMO_EXIT_FAILURE, _ ("A box has left the world"));
  while (demo_now () < deadline);
}

static void
record_frame (DemoRenderer *renderer, const DemoFrame *frame)
{
  DEMO_PHASE ("Record commands");

  for (int i = 0; i < DEMO_N_STAGES; i++)
    {
      demo_gpu_begin_commands (frame->commands[i], VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
      demo_stages[i].record (renderer, frame, frame->commands[i]);
      DEMO_CHECK (vkEndCommandBuffer (frame->commands[i]));
    }
}

static void
submit_frame (DemoRenderer *renderer, const DemoFrame *frame, uint64_t number, VkSemaphore drawn)
{
  DEMO_PHASE ("Submit");

  for (int i = 0; i < DEMO_N_STAGES; i++)
    {
      const DemoStage *stage = &demo_stages[i];
      DemoBatch batch = {
        .commands = frame->commands[i],
        .waits = { { renderer->fences[stage->wait], number } },
        .signals = { { renderer->fences[stage->signal], number } },
      };
      FNL_TRACE_SCOPE_NAMED (stage->name);

      if (i == DEMO_N_STAGES - 1)
        {
          batch.waits[1].semaphore = frame->acquired;
          batch.signals[1].semaphore = drawn;
        }

      demo_gpu_submit (renderer->gpu, stage->queue, &batch);
    }
}

static void
present (DemoRenderer *renderer, uint64_t number)
{
  DEMO_WAIT_PHASE ("Present");

  /* Wait until the streaming thread has signalled its semaphore. Vulkan lets a present depend only
   * on signals that have been submitted, or made by the host. */
  demo_progress_wait (&renderer->clouds_ready, number);
  demo_window_present (renderer->window);
}

static void
render_frame (DemoRenderer *renderer, uint64_t number)
{
  DemoFrame *frame = &renderer->frames[number % DEMO_FRAMES_IN_FLIGHT];
  VkSemaphore drawn = VK_NULL_HANDLE;
  DEMO_PHASE ("Render");

  if (number > DEMO_FRAMES_IN_FLIGHT)
    wait_for_gpu (renderer, number - DEMO_FRAMES_IN_FLIGHT);

  take_scene (renderer, frame, number);
  check_scene (renderer, number);
  demo_progress_set (&renderer->taken, number);

  if (renderer->window != NULL)
    {
      FNL_TRACE_WAIT_SCOPE ("Acquire image");
      frame->output = demo_window_acquire (renderer->window, frame->acquired, &drawn);
    }

  record_frame (renderer, frame);
  submit_frame (renderer, frame, number, drawn);

  if (renderer->window != NULL)
    present (renderer, number);
}

static bool
wait_for_scene (DemoRenderer *renderer, uint64_t number)
{
  DEMO_EXCLUSIVE_TIMER ("Wait for game thread");

  return demo_progress_wait (&renderer->handed_over, number);
}

static void
run_render_thread (void *data)
{
  DemoRenderer *renderer = data;
  uint64_t last = 0;

  while (wait_for_scene (renderer, last + 1))
    {
      fnl_trace_frame_begin (FNL_TRACE_FRAME_RENDER);
      render_frame (renderer, ++last);
    }

  for (uint64_t number = last > DEMO_FRAMES_IN_FLIGHT ? last - DEMO_FRAMES_IN_FLIGHT + 1 : 1;
       number <= last; number++)
    wait_for_gpu (renderer, number);
  fnl_trace_frame_end (FNL_TRACE_FRAME_RENDER);

  if (renderer->options->screenshot != NULL && last > 0)
    demo_screenshot_save (renderer, renderer->options->screenshot);
}

static void
handle_command (const FnlTraceCommand *command, void *data)
{
  const DemoRenderer *renderer = data;

  if (command->type == FNL_TRACE_COMMAND_MEMORY_SNAPSHOT && renderer->options->report_gpu)
    demo_memory_report (renderer->memory);
}

DemoRenderer *
demo_renderer_new (const DemoOptions *options)
{
  DemoRenderer *renderer = demo_alloc (sizeof *renderer);
  FNL_TRACE_SCOPE ("Start renderer");

  renderer->options = options;
  renderer->gpu = demo_gpu_new ((options->headless ? 0 : DEMO_GPU_WINDOW)
                                | (options->report_gpu ? DEMO_GPU_TRACED : 0));
  demo_resources_create (renderer);
  if (options->plant == DEMO_PLANT_HEAVY_PASS)
    renderer->heavy_repeats = demo_passes_measure_bloom (renderer, options->plant_length);

  /* Report one memory snapshot unasked, since a recording to a file has no viewer to request it. */
  if (options->report_gpu)
    demo_memory_report (renderer->memory);
  fnl_trace_add_command_handler (handle_command, renderer);

  renderer->handed_over = DEMO_PROGRESS_INIT ("Wait for game thread");
  renderer->taken = DEMO_PROGRESS_INIT ("Wait for render thread");
  renderer->clouds_wanted = DEMO_PROGRESS_INIT (NULL);
  renderer->clouds_ready = DEMO_PROGRESS_INIT (NULL);
  renderer->thread = demo_thread_start ("RenderThread", run_render_thread, renderer);
  renderer->streaming_thread = demo_thread_start ("Streaming", demo_streaming_run, renderer);

  return renderer;
}

void
demo_renderer_free (DemoRenderer *renderer)
{
  demo_progress_close (&renderer->handed_over);
  pthread_join (renderer->thread.handle, NULL);
  demo_progress_close (&renderer->clouds_wanted);
  pthread_join (renderer->streaming_thread.handle, NULL);
  fnl_trace_remove_command_handler (handle_command, renderer);

  demo_resources_destroy (renderer);
  demo_gpu_free (renderer->gpu);
  free (renderer);
}

const char *
demo_renderer_get_device_name (const DemoRenderer *renderer)
{
  return renderer->gpu->properties.deviceName;
}

uint32_t
demo_renderer_get_thread (const DemoRenderer *renderer)
{
  return renderer->thread.id;
}

float
demo_renderer_get_aspect (const DemoRenderer *renderer)
{
  return (float) renderer->size.width / (float) renderer->size.height;
}

bool
demo_renderer_poll (DemoRenderer *renderer)
{
  return renderer->window == NULL || demo_window_poll (renderer->window);
}

DemoScene *
demo_renderer_claim_scene (DemoRenderer *renderer, uint64_t frame)
{
  DEMO_EXCLUSIVE_TIMER ("Wait for render thread");

  demo_progress_wait (&renderer->taken, frame - 1);

  return &renderer->scene;
}

void
demo_renderer_hand_over (DemoRenderer *renderer, uint64_t frame)
{
  DEMO_PHASE ("Hand over scene");

  fnl_trace_flow_begin (frame, "Scene");
  demo_progress_set (&renderer->handed_over, frame);
}
