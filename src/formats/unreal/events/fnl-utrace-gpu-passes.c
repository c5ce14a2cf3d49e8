/* Reads the passes of Unreal's GPU profiler. Up to Unreal 5.5 one event holds all passes of a
 * frame. From 5.6 on, each pass (a "breadcrumb") has a begin event and an end event. */

#include "config.h"

#include "fnl-utrace-gpu-private.h"

static const FnlUtracePassSpec *
find_spec (const FnlUtrace *reader, guint64 id)
{
  return g_hash_table_lookup (reader->gpu->pass_specs, GUINT_TO_POINTER ((guint32) id));
}

static void
on_pass_spec (gpointer data, const FnlUtraceEvent *event)
{
  FnlUtrace *reader = data;
  gboolean is_breadcrumb = fnl_utrace_event_has (event, "SpecId");
  guint32 id = fnl_utrace_event_get_uint (event, is_breadcrumb ? "SpecId" : "EventType");
  g_autofree char *name =
      fnl_utrace_event_dup_name (event, is_breadcrumb ? "StaticName" : "Name", 0);
  FnlUtracePassSpec spec = { fnl_utrace_intern (reader, name),
                             is_breadcrumb ? fnl_utrace_arg_spec_new (event) : NULL };

  g_hash_table_insert (reader->gpu->pass_specs, GUINT_TO_POINTER (id),
                       g_memdup2 (&spec, sizeof spec));
}

static void
begin_pass (FnlUtrace *reader,
            FnlUtraceGpuQueue *queue,
            const FnlUtraceEvent *event,
            FnlTime time,
            const char *name,
            const GByteArray *args)
{
  FnlTimerId timer =
      fnl_builder_intern_timer (reader->builder, FNL_TRACK_GPU_QUEUE, name ?: "Unknown pass", -1);

  if (queue->passes.open.length < FNL_MAX_DEPTH)
    {
      fnl_span_matcher_begin (&queue->passes,
                              &(FnlOpenSpan){ queue->writer, time, timer, fnl_args_view (args) });
      return;
    }

  fnl_utrace_report (reader, FNL_UTRACE_DEEP_SCOPE, event->offset);
  queue->n_ignored_passes++;
}

/* Takes the innermost pass off the stack. If @is_written is set, it becomes a span that ends at
 * @end; otherwise it is discarded. */
static void
pop_pass (FnlUtraceGpuQueue *queue, gboolean is_written, FnlTime end)
{
  FnlOpenSpan *pass = g_queue_peek_tail (&queue->passes.open);

  if (is_written && pass->start != FNL_TIME_NONE)
    {
      queue->latest_start = MAX (queue->latest_start, pass->start);
      queue->latest_end = MAX (queue->latest_end, end);
      fnl_span_matcher_close (&queue->passes, pass, end, FNL_NO_ARGS);
    }
  else
    fnl_span_matcher_drop (&queue->passes, pass);
}

static void
end_pass (FnlUtrace *reader, FnlUtraceGpuQueue *queue, const FnlUtraceEvent *event, FnlTime time)
{
  if (queue->n_ignored_passes > 0)
    queue->n_ignored_passes--;
  else if (queue->passes.open.length == 0)
    fnl_utrace_report (reader, FNL_UTRACE_STRAY_END, event->offset);
  else
    pop_pass (queue, time != FNL_TIME_NONE, time);

  /* Passes may overlap, but they begin in order. So once none is open, tell the track that no
   * further span will start at or before the latest start. */
  if (queue->passes.open.length == 0 && queue->latest_start != FNL_TIME_NONE)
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
  FnlUtrace *reader = data;
  const FnlUtracePassSpec *spec = find_spec (reader, fnl_utrace_event_get_uint (event, "SpecId"));
  g_autoptr (GArray) values =
      fnl_utrace_list_cbor_values (fnl_utrace_event_get_bytes (event, "Metadata"));
  const char *name = spec != NULL ? spec->name : NULL;
  g_autoptr (GByteArray) args = g_byte_array_new ();
  g_autofree char *formatted = NULL;

  if (spec != NULL && spec->args != NULL && name[0] == '\0')
    name = formatted = fnl_utrace_dup_formatted (spec->args->format, values);

  fnl_utrace_add_values (spec != NULL ? spec->args : NULL, values, args);
  begin_pass (reader, fnl_utrace_get_gpu_queue_in (reader->gpu, event, "QueueId"), event,
              fnl_utrace_get_gpu_time (reader->gpu, event, "GPUTimestampTOP"), name, args);
}

static void
on_end_breadcrumb (gpointer data, const FnlUtraceEvent *event)
{
  FnlUtrace *reader = data;

  end_pass (reader, fnl_utrace_get_gpu_queue_in (reader->gpu, event, "QueueId"), event,
            fnl_utrace_get_gpu_time (reader->gpu, event, "GPUTimestampBOP"));
}

/* Up to Unreal 5.5: one event with all passes of a frame */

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
  FnlUtrace *reader = data;
  FnlUtraceGpuQueue *queue = fnl_utrace_get_gpu_queue (
      reader->gpu, FNL_UTRACE_OLD_QUEUE_KEY (g_str_has_suffix (event->type->name, "2")));
  FnlUtraceBytes bytes = fnl_utrace_event_get_bytes (event, "Data");
  FrameRecord record = { fnl_utrace_event_get_uint (event, "TimestampBase")
                         + fnl_utrace_event_get_uint (event, "CalibrationBias") };
  FnlGpuWork work = { .submit = FNL_MOMENT_NONE,
                      .frame = fnl_utrace_frames_translate (
                          reader->frames, fnl_utrace_event_get_uint (event, "RenderingFrameNumber"),
                          fnl_utrace_clock_convert_microseconds (&reader->clock,
                                                                 record.microseconds)) };

  while (take_frame_record (&bytes, &record))
    {
      const FnlUtracePassSpec *spec = record.is_begin ? find_spec (reader, record.spec) : NULL;
      const FnlOpenSpan *outermost = g_queue_peek_head (&queue->passes.open);

      work.end = fnl_utrace_clock_convert_microseconds (&reader->clock, record.microseconds);
      if (work.end == FNL_TIME_NONE)
        fnl_utrace_report (reader, FNL_UTRACE_BAD_TIME, event->offset);

      if (record.is_begin)
        {
          g_autoptr (GByteArray) args = g_byte_array_new ();

          fnl_args_add_frame (args, work.frame);
          begin_pass (reader, queue, event, work.end, spec != NULL ? spec->name : NULL, args);
          continue;
        }

      /* Up to 5.5, Unreal does not report batches of GPU work, so each outermost pass is taken as
       * one, to show when the GPU was busy. */
      if (queue->passes.open.length == 1 && (work.start = outermost->start) != FNL_TIME_NONE
          && work.end != FNL_TIME_NONE)
        fnl_track_writer_add_work (queue->writer, &work);

      end_pass (reader, queue, event, work.end);
    }

  if (bytes.at < bytes.end)
    fnl_utrace_report (reader, FNL_UTRACE_BAD_EVENT, event->offset);
}

static void
end_round (gpointer data)
{
  FnlUtrace *reader = data;

  FNL_PTR_ARRAY_FOREACH (FnlUtraceGpuQueue, queue, reader->gpu->queues)
    while (reader->is_finishing && queue->passes.open.length > 0)
      pop_pass (queue, TRUE, FNL_TIME_NONE);
}

static const FnlUtraceHandler handlers[] = {
  { "GpuProfiler.EventSpec", on_pass_spec },
  { "GpuProfiler.Frame", on_frame, is_frame_ready },
  { "GpuProfiler.Frame2", on_frame, is_frame_ready },
  { "GpuProfiler.EventBreadcrumbSpec", on_pass_spec },
  { "GpuProfiler.EventBeginBreadcrumb", on_begin_breadcrumb, is_breadcrumb_ready },
  { "GpuProfiler.EventEndBreadcrumb", on_end_breadcrumb },
  { NULL },
};

const FnlUtracePart fnl_utrace_gpu_passes_part = { handlers, .end_round = end_round };
