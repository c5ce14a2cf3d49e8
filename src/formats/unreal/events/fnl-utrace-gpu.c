/* The queues of the GPU profiler, and what Unreal 5.6 and later tell of them besides their passes:
 * work, waits, fences and statistics. */

#include "config.h"

#include "fnl-utrace-gpu-private.h"

static const struct
{
  const char *field;
  const char *title;
} statistics[] = { { "NumDraws", "draw calls" }, { "NumPrimitives", "primitives" } };

/* Queues */

static void
name_queue (FnlUtraceGpu *self, FnlUtraceGpuQueue *queue, const char *type)
{
  FnlBuilder *builder = self->reader->builder;
  FnlTrackId track = fnl_track_writer_get_id (queue->writer);
  FnlTrackInfo info = fnl_builder_get_track_info (builder, track);
  guint kind = queue->key & 0xff, gpu = queue->key >> 8 & 0xff, index = queue->key >> 16 & 0xff;
  g_autofree char *name = queue->key >= FNL_UTRACE_OLD_QUEUE_KEY (0)
                              ? g_strdup_printf ("GPU%u", kind)
                          : type != NULL ? g_strdup_printf ("GPU%u-%s%u", gpu, type, index)
                                         : g_strdup_printf ("GPU%u-Queue%u.%u", gpu, kind, index);

  info.name = name;
  info.order = gpu << 16 | kind << 8 | index;
  fnl_builder_set_track_info (builder, track, &info);

  if (queue->fence != FNL_ID_NONE)
    fnl_builder_set_fence_name (builder, queue->fence, name);
}

static const char *
get_queue_name (FnlUtraceGpu *self, const FnlUtraceGpuQueue *queue)
{
  return fnl_builder_get_track_info (self->reader->builder, fnl_track_writer_get_id (queue->writer))
      .name;
}

FnlUtraceGpuQueue *
fnl_utrace_get_gpu_queue (FnlUtraceGpu *self, guint64 key)
{
  FnlUtraceGpuQueue *queue = fnl_id_map_find_item (&self->queue_indices, key, self->queues);

  if (queue != NULL)
    return queue;

  queue = g_new (FnlUtraceGpuQueue, 1);
  *queue = (FnlUtraceGpuQueue){
    .key = key,
    .writer = fnl_builder_add_track (self->reader->builder, FNL_TRACK_GPU_QUEUE, ""),
    .fence = FNL_ID_NONE,
    .counters = { FNL_ID_NONE, FNL_ID_NONE },
    .open_work = g_array_new (FALSE, FALSE, sizeof (FnlGpuWork)),
    .latest_start = FNL_TIME_NONE,
    .latest_end = FNL_TIME_NONE,
  };
  fnl_id_map_add_item (&self->queue_indices, key, self->queues, queue);
  name_queue (self, queue, NULL);

  return queue;
}

FnlUtraceGpuQueue *
fnl_utrace_get_gpu_queue_in (FnlUtraceGpu *self, const FnlUtraceEvent *event, const char *field)
{
  return fnl_utrace_get_gpu_queue (self, (guint32) fnl_utrace_event_get_uint (event, field));
}

FnlTime
fnl_utrace_get_gpu_time (FnlUtraceGpu *self, const FnlUtraceEvent *event, const char *field)
{
  FnlTime time = fnl_utrace_event_get_uint (event, field) != 0
                     ? fnl_utrace_get_time (self->reader, event, field)
                     : FNL_TIME_NONE;

  if (time == FNL_TIME_NONE)
    fnl_utrace_report (self->reader, FNL_UTRACE_UNTIMED_GPU_EVENT, event->offset);

  return time;
}

static void
on_queue_spec (gpointer data, const FnlUtraceEvent *event)
{
  g_autofree char *type = fnl_utrace_event_dup_text (event, "TypeString");

  name_queue (data, fnl_utrace_get_gpu_queue_in (data, event, "QueueId"), type);
}

/* Work, waits and fences */

static void
on_begin_work (gpointer data, const FnlUtraceEvent *event)
{
  FnlUtraceGpu *self = data;
  FnlUtraceGpuQueue *queue = fnl_utrace_get_gpu_queue_in (self, event, "QueueId");
  FnlGpuWork work = { .start = fnl_utrace_get_gpu_time (self, event, "GPUTimestampTOP"),
                      .submit = FNL_MOMENT_NONE,
                      .frame = FNL_FRAME_NONE };

  if (fnl_utrace_event_get_uint (event, "CPUTimestamp") != 0)
    work.submit = fnl_utrace_get_moment (self->reader, event, "CPUTimestamp");

  if (queue->open_work->len < FNL_MAX_DEPTH)
    g_array_append_val (queue->open_work, work);
  else
    fnl_utrace_report (self->reader, FNL_UTRACE_DEEP_SCOPE, event->offset);
}

static void
on_end_work (gpointer data, const FnlUtraceEvent *event)
{
  FnlUtraceGpu *self = data;
  FnlUtraceGpuQueue *queue = fnl_utrace_get_gpu_queue_in (self, event, "QueueId");
  FnlTime end = fnl_utrace_get_gpu_time (self, event, "GPUTimestampBOP");
  FnlGpuWork work;

  if (queue->open_work->len == 0)
    {
      fnl_utrace_report (self->reader, FNL_UTRACE_UNPAIRED_MARK, event->offset);
      return;
    }

  work = g_array_index (queue->open_work, FnlGpuWork, queue->open_work->len - 1);
  work.end = MAX (work.start, end);
  g_array_set_size (queue->open_work, queue->open_work->len - 1);
  queue->latest_end = MAX (queue->latest_end, end);

  if (work.start != FNL_TIME_NONE && end != FNL_TIME_NONE)
    fnl_track_writer_add_work (queue->writer, &work);
}

static void
on_wait (gpointer data, const FnlUtraceEvent *event)
{
  FnlTime start = fnl_utrace_get_gpu_time (data, event, "StartTime");
  FnlTime end =
      start != FNL_TIME_NONE ? fnl_utrace_get_gpu_time (data, event, "EndTime") : FNL_TIME_NONE;

  if (end != FNL_TIME_NONE)
    fnl_track_writer_add_stall (fnl_utrace_get_gpu_queue_in (data, event, "QueueId")->writer,
                                (FnlRange){ start, MAX (start, end) });
}

static void
on_fence (gpointer data, const FnlUtraceEvent *event)
{
  FnlUtraceGpu *self = data;
  FnlFenceOperation operation = event->type->handler->variant;
  FnlUtraceGpuQueue *queue = fnl_utrace_get_gpu_queue_in (self, event, "QueueId");
  FnlUtraceGpuQueue *owner = operation == FNL_FENCE_WAIT
                                 ? fnl_utrace_get_gpu_queue_in (self, event, "QueueToWaitForId")
                                 : queue;
  FnlTime time = fnl_utrace_get_gpu_time (self, event, "CPUTimestamp");

  if (time == FNL_TIME_NONE)
    return;

  if (owner->fence == FNL_ID_NONE)
    owner->fence = fnl_builder_add_fence (self->reader->builder, get_queue_name (self, owner));

  fnl_builder_add_fence_marker (self->reader->builder,
                                &(FnlFenceMarker){
                                    .time = time,
                                    .cpu = { time, event->track },
                                    .value = fnl_utrace_event_get_uint (event, "Value"),
                                    .fence = owner->fence,
                                    .track = fnl_track_writer_get_id (queue->writer),
                                    .operation = operation,
                                });
}

static void
on_statistics (gpointer data, const FnlUtraceEvent *event)
{
  FnlUtraceGpu *self = data;
  FnlUtraceGpuQueue *queue = fnl_utrace_get_gpu_queue_in (self, event, "QueueId");

  for (gsize i = 0; i < G_N_ELEMENTS (statistics); i++)
    {
      queue->totals[i] += fnl_utrace_event_get_uint (event, statistics[i].field);
      if (queue->counters[i] == FNL_ID_NONE)
        {
          g_autofree char *name =
              g_strdup_printf ("%s %s", get_queue_name (self, queue), statistics[i].title);

          queue->counters[i] =
              fnl_builder_add_counter (self->reader->builder, name, "GPU", FNL_UNIT_NONE);
        }
    }
}

/* Adds the frame's totals of draw calls and primitives to their counters. The events carry no
 * timestamp, so the values are placed at the end of the queue's latest work or pass. */
static void
on_frame_boundary (gpointer data, const FnlUtraceEvent *event)
{
  FnlUtraceGpu *self = data;
  FnlUtraceGpuQueue *queue = fnl_utrace_get_gpu_queue_in (self, event, "QueueId");

  for (gsize i = 0; i < G_N_ELEMENTS (statistics); i++)
    {
      if (queue->counters[i] != FNL_ID_NONE && queue->latest_end != FNL_TIME_NONE)
        fnl_builder_add_counter_value (self->reader->builder, queue->counters[i], queue->latest_end,
                                       (double) queue->totals[i]);
      queue->totals[i] = 0;
    }
}

/* Setup, cleanup and the table of handlers */

static void
free_spec (gpointer data)
{
  g_clear_pointer (&((FnlUtracePassSpec *) data)->args, fnl_utrace_arg_spec_free);
  g_free (data);
}

static void
free_queue (gpointer data)
{
  FnlUtraceGpuQueue *queue = data;

  fnl_span_matcher_clear (&queue->passes);
  g_array_unref (queue->open_work);
  g_free (queue);
}

static void
init (gpointer data)
{
  FnlUtraceGpu *self = data;

  self->reader->gpu = self;
  self->queues = g_ptr_array_new_with_free_func (free_queue);
  self->pass_specs = g_hash_table_new_full (NULL, NULL, NULL, free_spec);
}

static void
clear (gpointer data)
{
  FnlUtraceGpu *self = data;

  g_ptr_array_unref (self->queues);
  fnl_id_map_clear (&self->queue_indices);
  g_hash_table_unref (self->pass_specs);
}

/* Marks all queues' ids as in use for the flight recorder, since a game has only a few queues. */
static void
forget (gpointer data, FnlUsage *usage)
{
  FnlUtraceGpu *self = data;

  FNL_PTR_ARRAY_FOREACH (const FnlUtraceGpuQueue, queue, self->queues)
    {
      fnl_usage_add (usage, FNL_ID_TRACK, fnl_track_writer_get_id (queue->writer));
      fnl_usage_add (usage, FNL_ID_FENCE, queue->fence);
      for (gsize counter = 0; counter < G_N_ELEMENTS (queue->counters); counter++)
        fnl_usage_add (usage, FNL_ID_COUNTER, queue->counters[counter]);
      fnl_span_matcher_add_usage (&queue->passes, usage);
    }
}

static const FnlUtraceHandler handlers[] = {
  { "GpuProfiler.QueueSpec", on_queue_spec },
  { "GpuProfiler.EventBeginWork", on_begin_work },
  { "GpuProfiler.EventEndWork", on_end_work },
  { "GpuProfiler.EventWait", on_wait },
  { "GpuProfiler.SignalFence", on_fence, .variant = FNL_FENCE_SIGNAL },
  { "GpuProfiler.WaitFence", on_fence, .variant = FNL_FENCE_WAIT },
  { "GpuProfiler.EventStats", on_statistics },
  { "GpuProfiler.EventFrameBoundary", on_frame_boundary },
  { NULL },
};

const FnlUtracePart fnl_utrace_gpu_part = { handlers, sizeof (FnlUtraceGpu), init, NULL, clear,
                                            forget };
