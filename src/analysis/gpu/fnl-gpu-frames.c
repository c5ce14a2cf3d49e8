#include "config.h"

#include "fnl-gpu-frames.h"

#include "fnl-queue-batches-private.h"

void
fnl_gpu_frames_init (FnlGpuFrames *self, const FnlSession *session)
{
  FnlFrameKind kind = fnl_query_mode_get_frame_kind (FNL_PER_GPU_FRAME, session);
  const FnlPagedArray *frames = &session->frames[kind];

  *self = (FnlGpuFrames){ .session = session, .kind = kind };

  for (guint64 i = frames->first; i < frames->end; i++)
    fnl_id_map_insert (&self->indices, fnl_paged_array_at (frames, FnlFrame, i)->number, i);
}

void
fnl_gpu_frames_clear (FnlGpuFrames *self)
{
  fnl_id_map_clear (&self->indices);
}

G_STATIC_ASSERT (FNL_NO_FRAME == FNL_ID_MAP_MISSING);

/* The frame that @time is in. A time between two frames counts for the earlier one. */
static guint64
find_by_time (const FnlGpuFrames *self, FnlTime time)
{
  const FnlPagedArray *frames = &self->session->frames[self->kind];
  guint64 index;

  if (!fnl_session_find_frame (self->session, self->kind, time, &index))
    return FNL_NO_FRAME;

  if (index + 1 == frames->end && time >= fnl_paged_array_at (frames, FnlFrame, index)->end)
    return FNL_NO_FRAME;

  return index;
}

/* The index of the frame with @number, for work submitted at @time. Frames that the Vulkan layer
 * reported before the game's own first frame were renumbered below 0, but their GPU work still has
 * the old numbers. So such frames are found by @time instead. */
static guint64
find_by_number (const FnlGpuFrames *self, gint64 number, FnlTime time)
{
  const FnlPagedArray *frames = &self->session->frames[self->kind];
  guint64 index;

  if (time != FNL_TIME_NONE && fnl_paged_array_length (frames) > 0
      && fnl_paged_array_at (frames, FnlFrame, frames->first)->number < 0
      && (index = find_by_time (self, time)) != FNL_NO_FRAME
      && fnl_paged_array_at (frames, FnlFrame, index)->number < 0)
    return index;

  return fnl_id_map_lookup (&self->indices, number);
}

static guint64
find_for_batch (const FnlGpuFrames *self, const FnlGpuWork *work, FnlTime own_time)
{
  guint64 index = find_by_number (self, work->frame, work->submit.time);

  if (index != FNL_NO_FRAME)
    return index;

  return find_by_time (self, work->submit.time != FNL_TIME_NONE ? work->submit.time : own_time);
}

guint64
fnl_gpu_frames_find_for_work (const FnlGpuFrames *self, const FnlGpuWork *work)
{
  return find_for_batch (self, work, work->start);
}

guint64
fnl_gpu_frames_find_for_span (const FnlGpuFrames *self, FnlSpanRef span, FnlTime start)
{
  const FnlTrack *track = self->session->tracks[span.track];
  FnlGpuWork work = fnl_track_find_work (track, start);
  FnlMoment submit;
  guint64 index;
  FnlArg arg;

  if (fnl_args_find (fnl_track_get_span_args (track, span), FNL_ARG_FRAME, &arg)
      && (index = find_by_number (self, arg.int_value, work.submit.time)) != FNL_NO_FRAME)
    return index;

  if (work.start != FNL_TIME_NONE)
    return find_for_batch (self, &work, start);

  submit = fnl_queue_find_launch (self->session, span.track, start);

  return find_by_time (self, submit.time != FNL_TIME_NONE ? submit.time : start);
}
