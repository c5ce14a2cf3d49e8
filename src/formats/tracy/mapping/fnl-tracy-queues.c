/* Maps Tracy's GPU contexts to queues. Each outermost GPU zone is also added as a batch of work,
 * which gives the queue its busy time and an arrow from the thread that recorded the zone. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "fnl-tracy-trace-private.h"

/* A game reads its GPU timestamps some frames late, so its last zones never get any. A zone without
 * timestamps counts as a loss only if a zone recorded this much later has them. */
#define COLLECTION_LAG FNL_SECOND

struct _FnlTracyQueue
{
  FnlTracyTrace *trace;
  FnlTrackWriter *writer;
  guint64 n_untimed;
  FnlTime first_untimed; /* the CPU time of the first zone without GPU times */
  FnlTime last_timed;    /* the CPU time of the last zone with GPU times */
};

FnlTracyQueue *
fnl_tracy_add_queue (FnlTracyTrace *self, guint8 api)
{
  static const char *const apis[] = { "GPU",         "OpenGL",      "Vulkan", "OpenCL",
                                      "Direct3D 12", "Direct3D 11", "Metal",  "GPU",
                                      "CUDA",        "ROCm",        "WebGPU" };
  g_autofree char *name =
      g_strdup_printf ("%s %u", apis[api < G_N_ELEMENTS (apis) ? api : 0], self->queues->len);
  FnlTracyQueue *queue = g_new0 (FnlTracyQueue, 1);

  queue->trace = self;
  queue->writer = fnl_builder_add_track (self->builder, FNL_TRACK_GPU_QUEUE, name);
  queue->first_untimed = FNL_TIME_LIMIT;
  queue->last_timed = -FNL_TIME_LIMIT;
  g_ptr_array_add (self->queues, queue);

  return queue;
}

void
fnl_tracy_queue_set_name (FnlTracyQueue *self, FnlSlice name)
{
  FnlTrackId track = fnl_track_writer_get_id (self->writer);
  FnlTrackInfo info = fnl_builder_get_track_info (self->trace->builder, track);
  g_autofree char *text = g_strndup (name.data, name.length);

  info.name = text;
  if (name.length > 0)
    fnl_builder_set_track_info (self->trace->builder, track, &info);
}

/* When @zone was submitted. Tracy does not record submits, so this is the end of the zone's
 * recording, unless the GPU began before that, as it may with OpenGL. */
static FnlMoment
get_submit (FnlTracyQueue *self, const FnlTracyGpuZone *zone)
{
  gboolean has_ended = fnl_time_is_valid (zone->cpu.end) && zone->cpu.end <= zone->gpu.start;
  FnlTracyThread *thread = fnl_tracy_ensure_thread (self->trace, zone->thread);

  return (FnlMoment){ has_ended ? zone->cpu.end : zone->cpu.start,
                      zone->thread != 0 ? fnl_tracy_thread_get_track (thread) : FNL_ID_NONE };
}

void
fnl_tracy_queue_add_zone (FnlTracyQueue *self, const FnlTracyGpuZone *zone)
{
  if (!fnl_time_is_valid (zone->gpu.start) || !fnl_time_is_valid (zone->gpu.end)
      || !fnl_time_is_valid (zone->cpu.start))
    {
      self->n_untimed++;
      if (fnl_time_is_valid (zone->cpu.start))
        self->first_untimed = MIN (self->first_untimed, zone->cpu.start);
      return;
    }

  /* Zones that different threads recorded may overlap but must never nest, so each nests only among
   * the zones of its own thread. */
  self->last_timed = MAX (self->last_timed, zone->cpu.start);
  fnl_track_writer_add_family_span (self->writer, zone->gpu.start, zone->gpu.end, zone->timer,
                                    FNL_NO_ARGS, zone->thread);
  if (zone->is_outermost)
    fnl_track_writer_add_work (self->writer,
                               &(FnlGpuWork){ zone->gpu.start, MAX (zone->gpu.start, zone->gpu.end),
                                              get_submit (self, zone), FNL_FRAME_NONE });
}

void
fnl_tracy_queue_settle (FnlTracyQueue *self, FnlTime time)
{
  fnl_track_writer_settle (self->writer, time);
}

void
fnl_tracy_queues_finish (FnlTracyTrace *self)
{
  FNL_PTR_ARRAY_FOREACH (const FnlTracyQueue, queue, self->queues)
    {
      gboolean is_loss = queue->first_untimed < queue->last_timed - COLLECTION_LAG;

      if (queue->n_untimed > 0)
        fnl_builder_add_problem (
            self->builder, is_loss ? "untimed-gpu-event" : "uncollected-gpu-zones",
            is_loss ? FNL_PROBLEM_LOSS : FNL_PROBLEM_NOTE, queue->n_untimed,
            fnl_time_is_valid (queue->first_untimed)
                ? (FnlMoment){ queue->first_untimed, fnl_track_writer_get_id (queue->writer) }
                : FNL_MOMENT_NONE,
            N_ ("The game never sent the times of a GPU zone, so it was left out."));
    }
}

void
fnl_tracy_queues_hold (FnlTracyTrace *self, FnlUsage *usage)
{
  FNL_PTR_ARRAY_FOREACH (const FnlTracyQueue, queue, self->queues)
    fnl_usage_add (usage, FNL_ID_TRACK, fnl_track_writer_get_id (queue->writer));
}
