/* Reads the events of GPU queues. Passes are buffered until their nesting is known, because a
 * game's pipeline statistics for a pass include its nested passes, and the model stores them
 * exclusive. */

#include "config.h"

#include "fnl-native-private.h"

/* How long passes are buffered to wait for nested ones, on a queue that sends no
 * FNL_WIRE_GPU_SETTLED to say when its data is complete. */
#define PASS_PATIENCE FNL_SECOND

typedef struct
{
  FnlRange range;
  FnlTimerId timer;
  gint64 frame;
  gboolean has_statistics;
  FnlPipelineStatistics statistics;
} Pass;

FnlPipelineStatistics
fnl_native_get_statistics (const guint64 *numbers)
{
  FnlPipelineStatistics statistics;

  memcpy (statistics.counts, numbers, sizeof statistics.counts);
  return statistics;
}

static FnlMoment
get_submit (FnlNativeReader *self, const FnlWireFields *record)
{
  return (FnlMoment){ fnl_wire_to_optional (record->gpu_work.submit_time, record->time),
                      fnl_native_ensure_track_id (self, record->gpu_work.submit_thread) };
}

static void
stage_pass (FnlNativeReader *self, FnlNativeTrack *queue, const FnlWireFields *record)
{
  Pass pass = {
    .range = fnl_native_range (record, record->gpu_pass.length),
    .timer = fnl_native_ensure_name (self, queue->kind, record->name, 0),
    .frame = fnl_wire_to_optional (record->gpu_pass.frame, 0),
    .has_statistics = record->gpu_pass.has_counts != 0,
    .statistics = fnl_native_get_statistics (record->gpu_pass.counts),
  };

  if (queue->passes == NULL)
    queue->passes = g_array_new (FALSE, FALSE, sizeof pass);
  g_array_append_val (queue->passes, pass);
}

static void
read_fence_marker (FnlNativeReader *self, const FnlWireFields *record)
{
  FnlNativeTrack *track =
      record->gpu_fence.queue != 0
          ? fnl_native_ensure_queue (self, record->gpu_fence.queue)
          : fnl_native_ensure_thread (self, record->gpu_fence.submit_thread != 0
                                                ? record->gpu_fence.submit_thread
                                                : record->thread);
  FnlFenceMarker marker = {
    .time = record->time,
    .has_gpu_time = record->gpu_fence.has_gpu_time != 0,
    .cpu = get_submit (self, record),
    .fence = fnl_native_ensure_fence (self, record->gpu_fence.fence),
    .value = record->gpu_fence.value,
    .track = track->id,
    .operation = record->type == FNL_WIRE_GPU_FENCE_SIGNAL ? FNL_FENCE_SIGNAL : FNL_FENCE_WAIT,
  };

  fnl_builder_add_fence_marker (self->builder, &marker);
}

static void
read_queue_event (FnlNativeReader *self, FnlNativeTrack *queue, const FnlWireFields *record)
{
  FnlRange range = fnl_native_range (record, record->gpu_work.length);

  if (record->type == FNL_WIRE_GPU_WORK)
    fnl_track_writer_add_work (queue->writer,
                               &(FnlGpuWork){ range.start, range.end, get_submit (self, record),
                                              fnl_wire_to_optional (record->gpu_work.frame, 0) });
  else if (record->type == FNL_WIRE_GPU_WAIT)
    fnl_track_writer_add_stall (queue->writer, range);
  else if (record->type == FNL_WIRE_GPU_PASS)
    stage_pass (self, queue, record);
  else if (fnl_time_is_valid (record->time))
    queue->settled = MAX (queue->settled, record->time);
}

void
fnl_native_read_gpu_event (FnlNativeReader *self, const FnlWireFields *record)
{
  if (record->type == FNL_WIRE_LISTED_PASS)
    fnl_builder_add_listed_pass (
        self->builder,
        &(FnlListedPass){ record->name, fnl_wire_to_optional (record->listed_pass.length, 0),
                          record->listed_pass.has_counts != 0,
                          fnl_native_get_statistics (record->listed_pass.counts) });
  else if (record->type == FNL_WIRE_GPU_FENCE_SIGNAL || record->type == FNL_WIRE_GPU_FENCE_WAIT)
    read_fence_marker (self, record);
  else
    read_queue_event (self, fnl_native_ensure_queue (self, record->gpu_work.queue), record);
}

/* Sorts parents before their children. Passes with equal times keep their order, since the sort is
 * stable, and the game reports the outer one first. */
static int
compare_passes (gconstpointer a, gconstpointer b)
{
  const FnlRange *x = a, *y = b;

  if (x->start != y->start)
    return x->start < y->start ? -1 : 1;

  return (x->end < y->end) - (x->end > y->end);
}

static gboolean
is_sorted (const GArray *passes)
{
  for (guint i = 1; i < passes->len; i++)
    if (compare_passes (&g_array_index (passes, Pass, i - 1), &g_array_index (passes, Pass, i)) > 0)
      return FALSE;

  return TRUE;
}

/* Makes pipeline statistics exclusive: subtracts each pass's counts from the nearest enclosing pass
 * that has statistics. */
static void
separate_statistics (Pass *passes, guint n_passes)
{
  g_autoptr (GPtrArray) around = g_ptr_array_new ();

  for (Pass *pass = passes; pass < passes + n_passes; pass++)
    {
      Pass *parent;

      if (!pass->has_statistics)
        continue;

      while (around->len > 0
             && ((Pass *) around->pdata[around->len - 1])->range.end < pass->range.end)
        g_ptr_array_set_size (around, around->len - 1);
      parent = around->len > 0 ? around->pdata[around->len - 1] : NULL;

      for (guint i = 0; parent != NULL && i < FNL_N_STATISTICS; i++)
        parent->statistics.counts[i] -=
            MIN (parent->statistics.counts[i], pass->statistics.counts[i]);
      g_ptr_array_add (around, pass);
    }
}

static void
add_pass (FnlNativeTrack *queue, const Pass *pass, GByteArray *args)
{
  g_byte_array_set_size (args, 0);
  if (pass->frame != FNL_FRAME_NONE)
    fnl_args_add_frame (args, pass->frame);
  if (pass->has_statistics)
    fnl_args_add_statistics (args, &pass->statistics);

  fnl_track_writer_add_span (queue->writer, pass->range.start, pass->range.end, pass->timer,
                             fnl_args_view (args));
}

void
fnl_native_settle_passes (FnlNativeReader *self, FnlNativeTrack *queue, gboolean is_final)
{
  FnlTime time = queue->settled;
  guint n_ready = 0;
  Pass *passes;

  if (queue->passes == NULL || queue->passes->len == 0)
    return;

  if (time == FNL_TIME_NONE && self->watermark != FNL_TIME_NONE)
    time = self->watermark - PASS_PATIENCE;

  /* Count the passes that ended by `time`, for which no nested pass can still arrive. */
  if (!is_sorted (queue->passes))
    g_array_sort (queue->passes, compare_passes);
  passes = &g_array_index (queue->passes, Pass, 0);
  while (n_ready < queue->passes->len
         && (is_final || (passes[n_ready].range.end <= time && passes[n_ready].range.start < time)))
    n_ready++;
  if (n_ready == 0)
    return;

  /* Add in reverse, since the model makes the later of two spans with equal times the parent. */
  separate_statistics (passes, n_ready);
  for (guint i = n_ready; i-- > 0;)
    add_pass (queue, &passes[i], self->scratch->args);

  if (!is_final)
    fnl_track_writer_settle (queue->writer, n_ready < queue->passes->len
                                                ? MIN (time, passes[n_ready].range.start)
                                                : time);
  g_array_remove_range (queue->passes, 0, n_ready);
}

void
fnl_native_add_pass_usage (const FnlNativeTrack *queue, FnlUsage *usage)
{
  for (guint i = 0; queue->passes != NULL && i < queue->passes->len; i++)
    {
      fnl_usage_add (usage, FNL_ID_TRACK, queue->id);
      fnl_usage_add (usage, FNL_ID_TIMER, g_array_index (queue->passes, Pass, i).timer);
    }
}
