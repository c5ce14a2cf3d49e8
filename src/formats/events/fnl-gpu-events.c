#include "config.h"

#include "fnl-gpu-events.h"

void
fnl_gpu_events_apply_kind (FnlEventTrack *track, FnlSlice category)
{
  gboolean is_queue = fnl_slice_is (category, FNL_CATEGORY_QUEUE);

  if (track->is_kind_known || (!is_queue && !fnl_slice_is (category, FNL_CATEGORY_CORE)))
    return;

  track->kind = is_queue ? FNL_TRACK_GPU_QUEUE : FNL_TRACK_CORE;
  track->is_kind_known = TRUE;
}

static gboolean
find_arg (FnlArgs args, const char *key, FnlArg *arg)
{
  while (fnl_args_next (&args, arg))
    if (g_str_equal (arg->key, key))
      return TRUE;

  return FALSE;
}

static gboolean
find_int (const FnlTraceEvent *event, const char *key, gint64 *value)
{
  FnlArg arg;

  if (!find_arg (event->args, key, &arg) || arg.type != FNL_ARG_INT)
    return FALSE;

  *value = arg.int_value;

  return TRUE;
}

static FnlMoment
read_submit (FnlTrackSet *tracks, const FnlTraceEvent *event)
{
  FnlMoment submit = FNL_MOMENT_NONE;
  gint64 time, pid, tid;

  if (find_int (event, "submit_ns", &time) && fnl_time_is_valid (time))
    submit.time = time;

  if (find_int (event, "submit_pid", &pid) && find_int (event, "submit_tid", &tid))
    submit.track = fnl_track_writer_get_id (fnl_track_set_open (
        tracks, fnl_track_set_get_thread (tracks, fnl_owner_id (pid), fnl_owner_id (tid))));

  return submit;
}

static gboolean
add_interval (FnlTrackSet *tracks, const FnlTraceEvent *event, gboolean is_work)
{
  FnlEventTrack *queue;
  FnlRange range;
  gint64 tid;

  if (event->phase != 'X' || event->duration < 0 || !find_int (event, "queue", &tid))
    return FALSE;

  queue = fnl_track_set_get_thread (tracks, event->process->id, fnl_owner_id (tid));
  fnl_gpu_events_apply_kind (queue, fnl_slice (FNL_CATEGORY_QUEUE));
  if (queue->kind != FNL_TRACK_GPU_QUEUE)
    return FALSE;

  range = (FnlRange){ event->time, event->time + event->duration };
  fnl_track_set_open (tracks, queue);

  if (is_work)
    fnl_track_writer_add_work (
        queue->writer,
        &(FnlGpuWork){ range.start, range.end, read_submit (tracks, event), FNL_FRAME_NONE });
  else
    fnl_track_writer_add_stall (queue->writer, range);

  return TRUE;
}

static gboolean
add_fence_marker (FnlTrackSet *tracks,
                  FnlIdMap *fences,
                  const FnlTraceEvent *event,
                  FnlFenceOperation operation)
{
  FnlFenceMarker marker = { .time = event->time, .operation = operation };
  FnlArg name, value, has_gpu_time;
  gint64 id;

  if (event->phase != 'i' || event->scopes->track == NULL || !find_int (event, "fence_id", &id)
      || !find_arg (event->args, "fence", &name) || name.type != FNL_ARG_STRING
      || !find_arg (event->args, "value", &value)
      || (value.type != FNL_ARG_UINT && (value.type != FNL_ARG_INT || value.int_value < 0)))
    return FALSE;

  if (fnl_id_map_lookup (fences, id) == FNL_ID_MAP_MISSING)
    fnl_id_map_insert (fences, id, fnl_builder_add_fence (tracks->builder, name.text));

  marker.fence = fnl_id_map_lookup (fences, id);
  marker.value = value.type == FNL_ARG_UINT ? value.uint_value : (guint64) value.int_value;
  marker.track = fnl_track_writer_get_id (fnl_track_set_open (tracks, event->scopes->track));
  marker.cpu = read_submit (tracks, event);
  marker.has_gpu_time = find_arg (event->args, "has_gpu_time", &has_gpu_time)
                        && has_gpu_time.type == FNL_ARG_JSON
                        && g_str_equal (has_gpu_time.text, "true");
  fnl_builder_add_fence_marker (tracks->builder, &marker);

  return TRUE;
}

gboolean
fnl_gpu_events_add (FnlTrackSet *tracks, FnlIdMap *fences, const FnlTraceEvent *event)
{
  gboolean is_work = fnl_slice_is (event->category, FNL_CATEGORY_WORK);
  gboolean is_signal = fnl_slice_is (event->category, FNL_CATEGORY_SIGNAL);

  if (is_work || fnl_slice_is (event->category, FNL_CATEGORY_STALL))
    return add_interval (tracks, event, is_work);

  if (is_signal || fnl_slice_is (event->category, FNL_CATEGORY_WAIT))
    return add_fence_marker (tracks, fences, event, is_signal ? FNL_FENCE_SIGNAL : FNL_FENCE_WAIT);

  return FALSE;
}
