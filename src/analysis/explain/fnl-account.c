#include "config.h"

#include "fnl-account-private.h"

#include "fnl-basics.h"
#include "fnl-frame-path-private.h"
#include "frame-stats/fnl-stat-sheet.h"
#include "frames/fnl-frame-summary.h"
#include "frames/fnl-frame-thread.h"
#include "gpu/fnl-queue-batches-private.h"

/* A frame of usual length counts as paced if a cap takes more than 1/PACED_DIVISOR of it. */
#define PACED_DIVISOR 10

#define LONE_CALL_PATTERN                                                                          \
  "sleep, usleep, nanosleep, sdl delay, ^fread, ^pread, ^fwrite, ^pwrite, ^fsync, ^fdatasync, ^fopen, ^open$"

FNL_DEFINE_ASCENDING (compare_task_waits, FnlTaskWait, start)

static void
gather_thread_facts (FnlAccountant *self, FnlRange range)
{
  const FnlSession *session = self->session;

  for (FnlTrackId id = 0; id < session->n_tracks; id++)
    if (session->tracks[id]->kind == FNL_TRACK_THREAD && session->tracks[id]->info.system_id != 0)
      fnl_id_map_insert (&self->threads_by_id, session->tracks[id]->info.system_id, id);

  for (guint i = 0; i < session->n_counters; i++)
    if (session->counters[i].cpu_time_of == FNL_ID_NONE)
      continue;
    else if (session->counters[i].is_run_delay)
      self->tracks[session->counters[i].cpu_time_of].run_delays = &session->counters[i];
    else
      self->tracks[session->counters[i].cpu_time_of].cpu_times = &session->counters[i];

  FNL_FOR_ALL (FnlTaskWait, wait, &session->tasks.waits)
    {
      if (wait->track >= session->n_tracks || wait->start >= range.end || wait->end <= range.start)
        continue;

      if (self->tracks[wait->track].task_waits == NULL)
        self->tracks[wait->track].task_waits = g_array_new (FALSE, FALSE, sizeof (FnlTaskWait));

      g_array_append_vals (self->tracks[wait->track].task_waits, wait, 1);
    }

  for (FnlTrackId id = 0; id < session->n_tracks; id++)
    if (self->tracks[id].task_waits != NULL)
      g_array_sort (self->tracks[id].task_waits, compare_task_waits);
}

static void
gather_gpu_facts (FnlAccountant *self, FnlRange range)
{
  g_autoptr (GArray) batches = fnl_queues_list_batches (self->session, range);

  FNL_ARRAY_FOREACH (const FnlQueueBatch, batch, batches)
    {
      FnlTrackFacts *facts = &self->tracks[batch->queue];
      guint n_busy = self->gpu_busy->len;
      FnlRange *last = n_busy > 0 ? &g_array_index (self->gpu_busy, FnlRange, n_busy - 1) : NULL;

      if (facts->batches == NULL)
        {
          facts->batches = g_array_new (FALSE, FALSE, sizeof (FnlGpuWork));
          g_array_append_val (self->queues, batch->queue);
        }

      g_array_append_val (facts->batches, batch->work);

      if (last != NULL && batch->work.start <= last->end)
        last->end = MAX (last->end, batch->work.end);
      else
        g_array_append_vals (self->gpu_busy, &(FnlRange){ batch->work.start, batch->work.end }, 1);
    }
}

static FnlTime
find_thread_activity (guint id, FnlTime time, gconstpointer data)
{
  const FnlAccountant *self = data;
  const FnlTrack *track = self->session->tracks[id];
  const FnlCounter *cpu_times = self->tracks[id].cpu_times;
  const FnlPagedArray *samples = &fnl_samples_get_thread (&self->session->samples, id)->samples;
  FnlTime next = FNL_TIME_LIMIT;
  guint64 index;

  if (track->kind != FNL_TRACK_THREAD || fnl_track_is_profiler_thread (track))
    return FNL_TIME_LIMIT;

  if (cpu_times != NULL
      && (index = fnl_paged_array_search (&cpu_times->values, time)) < cpu_times->values.end)
    next = fnl_paged_array_at (&cpu_times->values, FnlCounterValue, index)->time;

  if ((index = fnl_paged_array_search (samples, time)) < samples->end)
    next = MIN (next, fnl_paged_array_get_time (samples, index));

  for (guint lane = 0; lane < track->n_lanes; lane++)
    {
      FnlTime start = fnl_lane_find_activity (&track->lanes[lane], time);

      next = MIN (next, start);
    }

  return next;
}

static FnlTime
measure_work (guint64 index, gconstpointer data)
{
  const FnlAccountant *self = data;
  g_autoptr (GArray) segments = NULL;

  if (self->log != NULL)
    return fnl_log_measure_work (self->log, index);

  if (self->game_thread == FNL_ID_NONE)
    return 0;

  segments = fnl_accountant_list_activity (self, self->game_thread, index);

  return fnl_segments_sum_work (segments);
}

FnlAccountant *
fnl_accountant_new (const FnlSession *session,
                    guint64 first_frame,
                    guint64 n_frames,
                    const char *wait_pattern)
{
  FnlAccountant *self = g_new (FnlAccountant, 1);
  FnlRange range = { FNL_TIME_LIMIT, -FNL_TIME_LIMIT };

  *self = (FnlAccountant){
    .session = session,
    .first_frame = first_frame,
    .n_frames = n_frames,
    .log = fnl_session_is_frame_log (session) ? fnl_log_columns_new (session, wait_pattern) : NULL,
    .game_thread = fnl_frames_find_thread (session, FNL_FRAME_GAME),
    .render_thread = fnl_frames_find_thread (session, FNL_FRAME_RENDER),
    .waits = fnl_waits_new (session, wait_pattern),
    .display_names = fnl_word_pattern_new (FNL_DISPLAY_WAIT_PATTERN),
    .cap_names = fnl_word_pattern_new (FNL_CAP_WAIT_PATTERN),
    .condition_names = fnl_word_pattern_new (FNL_CONDITION_WAIT_PATTERN),
    .lone_call_names = fnl_word_pattern_new (LONE_CALL_PATTERN),
    .tracks = g_new0 (FnlTrackFacts, session->n_tracks),
    .queues = g_array_new (FALSE, FALSE, sizeof (FnlTrackId)),
    .gpu_busy = g_array_new (FALSE, FALSE, sizeof (FnlRange)),
  };

  for (guint64 i = first_frame; i < first_frame + n_frames; i++)
    {
      FnlRange frame = fnl_frames_get_range (session, FNL_FRAME_GAME, i);

      range = (FnlRange){ MIN (range.start, frame.start), MAX (range.end, frame.end) };
    }

  self->range = range;
  gather_thread_facts (self, range);

  if (n_frames > 0)
    gather_gpu_facts (self, range);

  self->active_threads =
      fnl_frame_blocks_new (&session->frames[FNL_FRAME_GAME], first_frame, n_frames,
                            session->n_tracks, find_thread_activity, self);
  self->cadences = fnl_cadences_new (session, first_frame, n_frames, measure_work, self);

  return self;
}

void
fnl_accountant_free (FnlAccountant *self)
{
  for (FnlTrackId id = 0; id < self->session->n_tracks; id++)
    {
      g_clear_pointer (&self->tracks[id].batches, g_array_unref);
      g_clear_pointer (&self->tracks[id].task_waits, g_array_unref);
    }

  g_free (self->cadences);
  fnl_frame_blocks_free (self->active_threads);
  fnl_word_pattern_free (self->display_names);
  fnl_word_pattern_free (self->cap_names);
  fnl_word_pattern_free (self->condition_names);
  fnl_word_pattern_free (self->lone_call_names);
  fnl_id_map_clear (&self->threads_by_id);
  g_array_unref (self->queues);
  g_array_unref (self->gpu_busy);
  g_free (self->tracks);
  g_free (self->waits);
  g_clear_pointer (&self->log, fnl_log_columns_free);
  g_free (self);
}

GArray *
fnl_accountant_list_activity (const FnlAccountant *self, FnlTrackId thread, guint64 index)
{
  return fnl_thread_list_activity (
      self->session->tracks[thread], fnl_frames_get_range (self->session, FNL_FRAME_GAME, index),
      self->waits, self->tracks[thread].cpu_times, self->tracks[thread].run_delays);
}

FnlTime
fnl_accountant_measure_gpu (const FnlAccountant *self, FnlRange range)
{
  FnlTime total = 0;

  for (guint i = fnl_array_count_before (self->gpu_busy, range.end);
       i-- > 0 && g_array_index (self->gpu_busy, FnlRange, i).end > range.start;)
    total +=
        fnl_range_length (fnl_range_intersect (g_array_index (self->gpu_busy, FnlRange, i), range));

  return total;
}

FnlLimiter
fnl_path_step_get_limiter (const FnlPathStep *step, const FnlSession *session)
{
  static const FnlLimiter on_thread[FNL_N_USES] = {
    [FNL_USE_WORK] = FNL_LIMITER_CPU,         [FNL_USE_INTERRUPTED] = FNL_LIMITER_CPU,
    [FNL_USE_PREEMPTED] = FNL_LIMITER_CPU,    [FNL_USE_OFF_CPU] = FNL_LIMITER_BLOCKED,
    [FNL_USE_WAIT] = FNL_LIMITER_BLOCKED,     [FNL_USE_UNSIGNALLED] = FNL_LIMITER_BLOCKED,
    [FNL_USE_PACING] = FNL_LIMITER_PACING,    [FNL_USE_QUEUED] = FNL_LIMITER_BLOCKED,
    [FNL_USE_UNTRACED] = FNL_LIMITER_UNKNOWN,
  };

  if (session->tracks[step->track]->kind == FNL_TRACK_GPU_QUEUE)
    return step->use != FNL_USE_UNTRACED ? FNL_LIMITER_GPU : FNL_LIMITER_UNKNOWN;

  return on_thread[step->use];
}

/* The thread with the most time in the steps that count towards @limiter, or FNL_ID_NONE. */
static FnlTrackId
find_chief_thread (const FnlSession *session, const FnlFramePath *path, FnlLimiter limiter)
{
  g_auto (FnlIdMap) totals = { 0 };
  FnlTrackId chief = FNL_ID_NONE;
  guint64 most = 0;

  FNL_ARRAY_FOREACH (const FnlPathStep, step, path->steps)
    {
      guint64 total = fnl_id_map_lookup (&totals, step->track);

      if (fnl_path_step_get_limiter (step, session) != limiter)
        continue;

      total = (total != FNL_ID_MAP_MISSING ? total : 0) + fnl_range_length (step->range);
      fnl_id_map_insert (&totals, step->track, total);

      if (total > most)
        {
          chief = step->track;
          most = total;
        }
    }

  return chief;
}

/* Finds what limits the frame: the limiter with the most time on the critical path. A frame cap
 * wins even with less time, since less work would not make the frame shorter. */
static FnlFrameLimit
find_limit (FnlPathWalk *walk)
{
  const FnlFramePath *path = walk->path;
  const FnlFrame *frame = fnl_paged_array_get (&walk->session->frames[FNL_FRAME_GAME], walk->frame);
  FnlTime totals[FNL_N_LIMITERS] = { 0 };
  FnlFrameLimit limit = { FNL_LIMITER_UNKNOWN };
  const FnlTrackFacts *tracks = walk->accountant->tracks;
  FnlTrackId game_thread = walk->accountant->game_thread;
  FnlTrackId thread;

  FNL_ARRAY_FOREACH (const FnlPathStep, step, path->steps)
    totals[fnl_path_step_get_limiter (step, walk->session)] += fnl_range_length (step->range);

  for (FnlLimiter limiter = 0; limiter < FNL_N_LIMITERS; limiter++)
    if (totals[limiter] > totals[limit.limiter])
      limit.limiter = limiter;

  if (!walk->cadence.is_slow
      && totals[FNL_LIMITER_PACING] > fnl_range_length (path->range) / PACED_DIVISOR)
    limit.limiter = FNL_LIMITER_PACING;

  thread = fnl_limiter_is_thread (limit.limiter)
               ? find_chief_thread (walk->session, path, limit.limiter)
               : game_thread;

  if (thread != FNL_ID_NONE)
    {
      limit.thread = walk->session->tracks[thread]->info.name;
      limit.cpu = fnl_segments_sum_work (fnl_walk_get_segments (walk, thread));
      limit.lacks_cpu_time =
          (frame->is_unfinished
           || (game_thread != FNL_ID_NONE && tracks[game_thread].cpu_times != NULL))
          && !fnl_thread_is_measured (walk->session->tracks[thread], path->range,
                                      tracks[thread].cpu_times);
    }

  /* The thread's busy time leaves out spin waits. Use its work on the critical path if that is
   * more, since the path counts a spin as work when it finds nothing that ended the spin. */
  if (limit.limiter == FNL_LIMITER_CPU)
    limit.cpu = MAX (limit.cpu, fnl_frame_path_sum_use (path, thread, FNL_USE_WORK));

  limit.gpu = fnl_accountant_measure_gpu (walk->accountant, path->range);
  limit.pacing = totals[FNL_LIMITER_PACING];

  return limit;
}

FnlFrameAccount
fnl_accountant_take_account (const FnlAccountant *self, guint64 index)
{
  g_auto (FnlPathWalk) walk = { 0 };

  if (self->log != NULL)
    return fnl_log_take_account (self, index);

  fnl_walk_frame (&walk, self, index);

  return (FnlFrameAccount){ walk.path, find_limit (&walk) };
}
