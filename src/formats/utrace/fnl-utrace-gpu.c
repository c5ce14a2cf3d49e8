/* The GPU profiler, in its form up to Unreal 5.5 (a block of passes for each frame) and in the one
 * from 5.6 on (queues with work, waits, breadcrumbs and fences). */

#include "config.h"

#include "fnl-utrace-private.h"

#define OLD_QUEUE_KEY(gpu) (G_GUINT64_CONSTANT (1) << 32 | (gpu))

typedef struct
{
  const char *name;       /* the builder's; empty when each instance has its own */
  FnlUtraceArgSpec *args; /* or NULL */
} Spec;

typedef struct
{
  FnlTime start; /* FNL_TIME_NONE when the GPU gave none */
  FnlTimerId timer;
  GByteArray *args;
} Pass;

typedef struct
{
  guint64 key;
  FnlTrackWriter *writer;
  FnlFenceId fence; /* FNL_ID_NONE until it is needed, like the counters */
  FnlCounterId counters[2];
  guint64 totals[2];
  GArray *open_passes;
  GArray *open_work; /* FnlGpuWork */
  guint n_ignored_passes;
  FnlTime latest_start;
  FnlTime latest_end;
} Queue;

typedef struct
{
  FnlUtrace *reader;
  GPtrArray *queues;
  FnlIdMap queue_indices;
  GHashTable *specs; /* by id */
} Gpu;

static const struct
{
  const char *field;
  const char *title;
} statistics[] = { { "NumDraws", "draw calls" }, { "NumPrimitives", "primitives" } };

/* Queues */

static void
clear_pass (gpointer data)
{
  g_byte_array_unref (((Pass *) data)->args);
}

static void
name_queue (Gpu *self, Queue *queue, const char *type)
{
  FnlBuilder *builder = self->reader->builder;
  FnlTrackId track = fnl_track_writer_get_id (queue->writer);
  FnlTrackInfo info = fnl_builder_get_track_info (builder, track);
  guint kind = queue->key & 0xff, gpu = queue->key >> 8 & 0xff, index = queue->key >> 16 & 0xff;
  g_autofree char *name = queue->key >= OLD_QUEUE_KEY (0) ? g_strdup_printf ("GPU%u", kind)
                          : type != NULL ? g_strdup_printf ("GPU%u-%s%u", gpu, type, index)
                                         : g_strdup_printf ("GPU%u-Queue%u.%u", gpu, kind, index);

  info.name = name;
  info.order = gpu << 16 | kind << 8 | index;
  fnl_builder_set_track_info (builder, track, &info);

  if (queue->fence != FNL_ID_NONE)
    fnl_builder_set_fence_name (builder, queue->fence, name);
}

static const char *
get_queue_name (Gpu *self, const Queue *queue)
{
  return fnl_builder_get_track_info (self->reader->builder, fnl_track_writer_get_id (queue->writer))
      .name;
}

static Queue *
get_queue (Gpu *self, guint64 key)
{
  guint64 index = fnl_id_map_lookup (&self->queue_indices, key);
  Queue *queue;

  if (index != FNL_ID_MAP_MISSING)
    return self->queues->pdata[index];

  queue = g_new (Queue, 1);
  *queue = (Queue){
    .key = key,
    .writer = fnl_builder_add_track (self->reader->builder, FNL_TRACK_GPU_QUEUE, ""),
    .fence = FNL_ID_NONE,
    .counters = { FNL_ID_NONE, FNL_ID_NONE },
    .open_passes = g_array_new (FALSE, FALSE, sizeof (Pass)),
    .open_work = g_array_new (FALSE, FALSE, sizeof (FnlGpuWork)),
    .latest_start = FNL_TIME_NONE,
    .latest_end = FNL_TIME_NONE,
  };
  g_array_set_clear_func (queue->open_passes, clear_pass);
  fnl_id_map_insert (&self->queue_indices, key, self->queues->len);
  g_ptr_array_add (self->queues, queue);
  name_queue (self, queue, NULL);

  return queue;
}

static Queue *
get_queue_in (Gpu *self, const FnlUtraceEvent *event, const char *field)
{
  return get_queue (self, (guint32) fnl_utrace_event_get_uint (event, field));
}

/* FNL_TIME_NONE, as a problem, for the 0 that stands for an unknown time. */
static FnlTime
get_gpu_time (Gpu *self, const FnlUtraceEvent *event, const char *field)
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

  name_queue (data, get_queue_in (data, event, "QueueId"), type);
}

/* Passes */

static const Spec *
find_spec (const Gpu *self, guint64 id)
{
  return g_hash_table_lookup (self->specs, GUINT_TO_POINTER ((guint32) id));
}

static void
on_pass_spec (gpointer data, const FnlUtraceEvent *event)
{
  Gpu *self = data;
  gboolean is_breadcrumb = fnl_utrace_event_has (event, "SpecId");
  guint32 id = fnl_utrace_event_get_uint (event, is_breadcrumb ? "SpecId" : "EventType");
  g_autofree char *name =
      fnl_utrace_event_dup_name (event, is_breadcrumb ? "StaticName" : "Name", 0);
  Spec spec = { fnl_builder_intern (self->reader->builder, name, -1),
                is_breadcrumb ? fnl_utrace_arg_spec_new (event) : NULL };

  g_hash_table_insert (self->specs, GUINT_TO_POINTER (id), g_memdup2 (&spec, sizeof spec));
}

/* Takes @args. */
static void
begin_pass (Gpu *self,
            Queue *queue,
            const FnlUtraceEvent *event,
            FnlTime time,
            const char *name,
            GByteArray *args)
{
  Pass pass = { time,
                fnl_builder_intern_timer (self->reader->builder, FNL_TRACK_GPU_QUEUE,
                                          name != NULL ? name : "Unknown pass", -1),
                args };

  if (queue->open_passes->len < FNL_MAX_DEPTH)
    {
      g_array_append_val (queue->open_passes, pass);
      return;
    }

  fnl_utrace_report (self->reader, FNL_UTRACE_DEEP_SCOPE, event->offset);
  queue->n_ignored_passes++;
  clear_pass (&pass);
}

/* Takes the innermost pass off the stack, and writes it if it @is_written. */
static void
pop_pass (Queue *queue, gboolean is_written, FnlTime end)
{
  const Pass *pass = &g_array_index (queue->open_passes, Pass, queue->open_passes->len - 1);

  if (is_written && pass->start != FNL_TIME_NONE)
    {
      fnl_track_writer_add_span (queue->writer, pass->start, end, pass->timer,
                                 fnl_args_view (pass->args));
      queue->latest_start = MAX (queue->latest_start, pass->start);
      queue->latest_end = MAX (queue->latest_end, end);
    }

  g_array_set_size (queue->open_passes, queue->open_passes->len - 1);
}

static void
end_pass (Gpu *self, Queue *queue, const FnlUtraceEvent *event, FnlTime time)
{
  if (queue->n_ignored_passes > 0)
    queue->n_ignored_passes--;
  else if (queue->open_passes->len == 0)
    fnl_utrace_report (self->reader, FNL_UTRACE_STRAY_END, event->offset);
  else
    pop_pass (queue, time != FNL_TIME_NONE, time);

  /* The next pass may begin before the last has ended, but not before it has begun. */
  if (queue->open_passes->len == 0 && queue->latest_start != FNL_TIME_NONE)
    fnl_track_writer_settle (queue->writer, queue->latest_start + 1);
}

static gboolean
is_breadcrumb_ready (gpointer data, const FnlUtraceEvent *event)
{
  return find_spec (data, fnl_utrace_event_get_uint (event, "SpecId")) != NULL;
}

static void
on_begin_breadcrumb (gpointer data, const FnlUtraceEvent *event)
{
  Gpu *self = data;
  const Spec *spec = find_spec (self, fnl_utrace_event_get_uint (event, "SpecId"));
  g_autoptr (GArray) values =
      fnl_utrace_list_cbor_values (fnl_utrace_event_get_bytes (event, "Metadata"));
  const char *name = spec != NULL ? spec->name : NULL;
  GByteArray *args = g_byte_array_new ();
  g_autofree char *formatted = NULL;

  if (spec != NULL && spec->args != NULL && name[0] == '\0')
    name = formatted = fnl_utrace_dup_formatted (spec->args->format, values);

  fnl_utrace_add_values (spec != NULL ? spec->args : NULL, values, args);
  begin_pass (self, get_queue_in (self, event, "QueueId"), event,
              get_gpu_time (self, event, "GPUTimestampTOP"), name, args);
}

static void
on_end_breadcrumb (gpointer data, const FnlUtraceEvent *event)
{
  end_pass (data, get_queue_in (data, event, "QueueId"), event,
            get_gpu_time (data, event, "GPUTimestampBOP"));
}

/* The frames of the older form */

typedef struct
{
  guint64 microseconds;
  gboolean is_begin;
  guint64 spec;
} FrameRecord;

static gboolean
take_frame_record (FnlUtraceBytes *bytes, FrameRecord *record)
{
  FnlUtraceBytes rest = *bytes;
  guint64 head;

  if (!fnl_utrace_take_varint (&rest, &head)
      || ((head & 1) && !fnl_utrace_take_uint (&rest, 4, &record->spec)))
    return FALSE;

  record->microseconds += head >> 1;
  record->is_begin = head & 1;
  *bytes = rest;

  return TRUE;
}

static gboolean
is_frame_ready (gpointer data, const FnlUtraceEvent *event)
{
  FnlUtraceBytes bytes = fnl_utrace_event_get_bytes (event, "Data");
  FrameRecord record = { 0 };

  while (take_frame_record (&bytes, &record))
    if (record.is_begin && find_spec (data, record.spec) == NULL)
      return FALSE;

  return TRUE;
}

static void
on_frame (gpointer data, const FnlUtraceEvent *event)
{
  Gpu *self = data;
  Queue *queue = get_queue (self, OLD_QUEUE_KEY (g_str_has_suffix (event->type->name, "2")));
  FnlUtraceBytes bytes = fnl_utrace_event_get_bytes (event, "Data");
  FrameRecord record = { fnl_utrace_event_get_uint (event, "TimestampBase")
                         + fnl_utrace_event_get_uint (event, "CalibrationBias") };
  FnlGpuWork work = {
    .submit = FNL_MOMENT_NONE,
    .frame = fnl_utrace_frames_translate (
        self->reader->frames, fnl_utrace_event_get_uint (event, "RenderingFrameNumber"),
        fnl_utrace_clock_convert_microseconds (&self->reader->clock, record.microseconds))
  };

  while (take_frame_record (&bytes, &record))
    {
      const Spec *spec = record.is_begin ? find_spec (self, record.spec) : NULL;
      guint depth = queue->open_passes->len;

      work.end = fnl_utrace_clock_convert_microseconds (&self->reader->clock, record.microseconds);
      if (work.end == FNL_TIME_NONE)
        fnl_utrace_report (self->reader, FNL_UTRACE_BAD_TIME, event->offset);

      if (record.is_begin)
        {
          GByteArray *args = g_byte_array_new ();

          fnl_args_add_frame (args, work.frame);
          begin_pass (self, queue, event, work.end, spec != NULL ? spec->name : NULL, args);
          continue;
        }

      /* This form has no batches of work; the outermost passes tell when the GPU was busy. */
      if (depth == 1
          && (work.start = g_array_index (queue->open_passes, Pass, 0).start) != FNL_TIME_NONE
          && work.end != FNL_TIME_NONE)
        fnl_track_writer_add_work (queue->writer, &work);

      end_pass (self, queue, event, work.end);
    }

  if (bytes.at < bytes.end)
    fnl_utrace_report (self->reader, FNL_UTRACE_BAD_EVENT, event->offset);
}

/* Work, waits and fences */

static void
on_begin_work (gpointer data, const FnlUtraceEvent *event)
{
  Gpu *self = data;
  Queue *queue = get_queue_in (self, event, "QueueId");
  FnlGpuWork work = { .start = get_gpu_time (self, event, "GPUTimestampTOP"),
                      .submit = FNL_MOMENT_NONE,
                      .frame = FNL_FRAME_NONE };

  if (fnl_utrace_event_get_uint (event, "CPUTimestamp") != 0)
    work.submit = fnl_utrace_get_moment (self->reader, event, "CPUTimestamp");

  if (queue->open_work->len < FNL_MAX_DEPTH)
    g_array_append_val (queue->open_work, work);
  else
    fnl_utrace_report (self->reader, FNL_UTRACE_UNPAIRED_MARK, event->offset);
}

static void
on_end_work (gpointer data, const FnlUtraceEvent *event)
{
  Gpu *self = data;
  Queue *queue = get_queue_in (self, event, "QueueId");
  FnlTime end = get_gpu_time (self, event, "GPUTimestampBOP");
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
  FnlTime start = get_gpu_time (data, event, "StartTime");
  FnlTime end = start != FNL_TIME_NONE ? get_gpu_time (data, event, "EndTime") : FNL_TIME_NONE;

  if (end != FNL_TIME_NONE)
    fnl_track_writer_add_stall (get_queue_in (data, event, "QueueId")->writer,
                                (FnlRange){ start, MAX (start, end) });
}

static void
on_fence (gpointer data, const FnlUtraceEvent *event)
{
  Gpu *self = data;
  gboolean is_wait = g_str_has_suffix (event->type->name, "WaitFence");
  Queue *queue = get_queue_in (self, event, "QueueId");
  Queue *owner = is_wait ? get_queue_in (self, event, "QueueToWaitForId") : queue;
  FnlTime time = get_gpu_time (self, event, "CPUTimestamp");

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
                                    .operation = is_wait ? FNL_FENCE_WAIT : FNL_FENCE_SIGNAL,
                                });
}

static void
on_statistics (gpointer data, const FnlUtraceEvent *event)
{
  Gpu *self = data;
  Queue *queue = get_queue_in (self, event, "QueueId");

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

/* Neither this event nor the statistics have a time; they take that of the queue's last end. */
static void
on_frame_boundary (gpointer data, const FnlUtraceEvent *event)
{
  Gpu *self = data;
  Queue *queue = get_queue_in (self, event, "QueueId");

  for (gsize i = 0; i < G_N_ELEMENTS (statistics); i++)
    {
      if (queue->counters[i] != FNL_ID_NONE && queue->latest_end != FNL_TIME_NONE)
        fnl_builder_add_sample (self->reader->builder, queue->counters[i], queue->latest_end,
                                (double) queue->totals[i]);
      queue->totals[i] = 0;
    }
}

/* The part */

static void
end_round (gpointer data)
{
  Gpu *self = data;

  for (guint i = 0; self->reader->is_finishing && i < self->queues->len; i++)
    for (Queue *queue = self->queues->pdata[i]; queue->open_passes->len > 0;)
      pop_pass (queue, TRUE, FNL_TIME_NONE);
}

static void
free_queue (gpointer data)
{
  Queue *queue = data;

  g_array_unref (queue->open_passes);
  g_array_unref (queue->open_work);
  g_free (queue);
}

static void
free_spec (gpointer data)
{
  g_clear_pointer (&((Spec *) data)->args, fnl_utrace_arg_spec_free);
  g_free (data);
}

static gpointer
create (FnlUtrace *reader)
{
  Gpu *self = g_new0 (Gpu, 1);

  self->reader = reader;
  self->queues = g_ptr_array_new_with_free_func (free_queue);
  self->specs = g_hash_table_new_full (NULL, NULL, NULL, free_spec);

  return self;
}

static void
destroy (gpointer data)
{
  Gpu *self = data;

  g_ptr_array_unref (self->queues);
  fnl_id_map_clear (&self->queue_indices);
  g_hash_table_unref (self->specs);
  g_free (self);
}

static const FnlUtraceHandler handlers[] = {
  { "GpuProfiler.EventSpec", on_pass_spec },
  { "GpuProfiler.Frame", on_frame, is_frame_ready },
  { "GpuProfiler.Frame2", on_frame, is_frame_ready },
  { "GpuProfiler.QueueSpec", on_queue_spec },
  { "GpuProfiler.EventBreadcrumbSpec", on_pass_spec },
  { "GpuProfiler.EventBeginBreadcrumb", on_begin_breadcrumb, is_breadcrumb_ready },
  { "GpuProfiler.EventEndBreadcrumb", on_end_breadcrumb },
  { "GpuProfiler.EventBeginWork", on_begin_work },
  { "GpuProfiler.EventEndWork", on_end_work },
  { "GpuProfiler.EventWait", on_wait },
  { "GpuProfiler.SignalFence", on_fence },
  { "GpuProfiler.WaitFence", on_fence },
  { "GpuProfiler.EventStats", on_statistics },
  { "GpuProfiler.EventFrameBoundary", on_frame_boundary },
  { NULL },
};

const FnlUtracePart fnl_utrace_gpu_part = { handlers, create, end_round, destroy };
