#include "config.h"

#include "fnl-limiter.h"

#include "fnl-frame-summary.h"
#include "fnl-gpu-frames.h"
#include "fnl-queue-private.h"
#include "fnl-scan-private.h"
#include "fnl-summary-private.h"
#include "fnl-waits.h"

/* Shares of a frame. */
#define SATURATED 0.85
#define MOSTLY_BUSY 0.5
#define PACED 0.1

typedef enum
{
  ROLE_WORK,
  ROLE_WAIT,
  ROLE_PACING,
} Role;

typedef struct
{
  FnlTrackId track;
  FnlTime busy;
  FnlTime pacing;
} ThreadLoad;

typedef struct
{
  ThreadLoad current; /* a frame's threads are measured one after the other */
  ThreadLoad own;     /* the thread that runs the frames */
  ThreadLoad busiest;
  FnlTime pacing;
  FnlTime gpu_during;
  FnlTime gpu_for;
  FnlTime gpu_for_until; /* the end of what `gpu_for` has counted */
} Load;

typedef struct
{
  const FnlSession *session;
  guint64 first_frame;
  guint64 n_frames;
  FnlTrackId own_thread;
  guint8 *roles; /* Role, by timer */
  Load *loads;
} Survey;

static guint8 *
dup_roles (const FnlSession *session, const char *wait_pattern)
{
  g_autoptr (FnlWaits) waits = fnl_waits_new (session, wait_pattern);
  g_autoptr (FnlWordPattern) pacing =
      fnl_word_pattern_new (FNL_DISPLAY_WAIT_PATTERN "," FNL_CAP_WAIT_PATTERN);
  guint8 *roles = g_malloc0 (waits->n_timers);

  for (FnlTimerId id = 0; id < waits->n_timers; id++)
    if (fnl_waits_has (waits, id))
      roles[id] = fnl_word_pattern_matches (pacing, fnl_session_get_timer (session, id)->name)
                      ? ROLE_PACING
                      : ROLE_WAIT;

  return roles;
}

static FnlRange
get_frame (const Survey *survey, guint64 offset)
{
  return fnl_frames_get_range (survey->session, FNL_FRAME_GAME, survey->first_frame + offset);
}

static void
note_thread (const Survey *survey, Load *load, ThreadLoad thread)
{
  if (thread.track == survey->own_thread)
    load->own = (ThreadLoad){ thread.track, MAX (load->own.busy, thread.busy),
                              MAX (load->own.pacing, thread.pacing) };

  if (thread.busy > load->busiest.busy)
    load->busiest = thread;

  load->pacing = MAX (load->pacing, thread.pacing);
}

static void
measure_threads (const FnlBatch *batch, gpointer data)
{
  const Survey *survey = data;
  Load *load = &survey->loads[batch->frame - survey->first_frame];
  FnlRange frame = batch->piece->range;

  if (load->current.track != batch->piece->track->id)
    load->current = (ThreadLoad){ batch->piece->track->id };

  for (const FnlMeasure *it = batch->measures; it < batch->measures + batch->n_measures; it++)
    {
      /* Such as a thread's main loop, or a load in the background. */
      gboolean spans_frames = it->start < frame.start && it->inclusive == fnl_range_length (frame);

      if (survey->roles[it->timer] == ROLE_PACING)
        load->current.pacing = fnl_length_add (load->current.pacing, it->exclusive);
      else if (survey->roles[it->timer] == ROLE_WORK && !spans_frames)
        load->current.busy =
            MIN (fnl_length_add (load->current.busy, it->exclusive), fnl_range_length (frame));
    }

  note_thread (survey, load, load->current);
}

/* For threads that have few spans or none, the system's account of their time stands in. */
static void
measure_cpu_times (const Survey *survey, const FnlCounter *counter)
{
  for (guint64 i = 0; i < survey->n_frames; i++)
    {
      FnlRange frame = get_frame (survey, i);
      guint64 index = fnl_paged_array_search (&counter->samples, frame.start);
      const FnlSample *sample =
          index < counter->samples.end ? fnl_paged_array_get (&counter->samples, index) : NULL;

      if (sample != NULL && sample->time < frame.end && sample->value > 0)
        note_thread (
            survey, &survey->loads[i],
            (ThreadLoad){ counter->cpu_time_of, sample->value < (double) fnl_range_length (frame)
                                                    ? (FnlTime) sample->value
                                                    : fnl_range_length (frame) });
    }
}

/* The part of @batch after *@until, which then moves to its end. Batches come in order of start. */
static FnlRange
take_new_part (const FnlGpuWork *batch, FnlTime *until)
{
  FnlRange part = { MAX (batch->start, *until), MAX (batch->end, *until) };

  *until = part.end;

  return part;
}

static void
measure_gpu (const Survey *survey)
{
  const FnlSession *session = survey->session;
  g_autoptr (GArray) batches = fnl_queues_list_batches (
      session, fnl_gpu_frames_get_reach (session, survey->first_frame,
                                         survey->first_frame + survey->n_frames));
  g_auto (FnlGpuFrames) frames = { 0 };
  FnlTime until = -FNL_TIME_LIMIT;
  guint64 next = 0;

  if (batches->len > 0)
    fnl_gpu_frames_init (&frames, session, FNL_FRAME_GAME);

  for (guint i = 0; i < batches->len; i++)
    {
      const FnlGpuWork *batch = &g_array_index (batches, FnlQueueBatch, i).work;
      guint64 owner = fnl_gpu_frames_find_for_work (&frames, batch) - survey->first_frame;
      FnlRange part = take_new_part (batch, &until);

      if (owner < survey->n_frames)
        survey->loads[owner].gpu_for +=
            fnl_range_length (take_new_part (batch, &survey->loads[owner].gpu_for_until));

      while (next < survey->n_frames && get_frame (survey, next).end <= part.start)
        next++;

      for (guint64 frame = next;
           frame < survey->n_frames && get_frame (survey, frame).start < part.end; frame++)
        survey->loads[frame].gpu_during +=
            fnl_range_length (fnl_range_intersect (part, get_frame (survey, frame)));
    }
}

static FnlFrameLimit
judge (const Load *load, FnlTime length)
{
  FnlFrameLimit limit = { FNL_LIMITER_UNKNOWN, load->busiest.track, load->busiest.busy,
                          MAX (load->gpu_during, load->gpu_for), load->pacing };
  double frame = (double) MAX (length, 1);
  double own = (double) load->own.busy / frame;
  double gpu = (double) limit.gpu / frame;
  double busiest = (double) MAX (limit.cpu, limit.gpu) / frame;

  /* A thread in the background may be busier than the one that runs the frames, and not matter. */
  if (own >= SATURATED && load->own.busy >= load->gpu_during)
    return (FnlFrameLimit){ FNL_LIMITER_CPU, load->own.track, load->own.busy, limit.gpu,
                            limit.pacing };

  if (gpu >= SATURATED)
    limit.limiter = FNL_LIMITER_GPU;
  else if ((double) load->own.pacing / frame >= MAX (PACED, (1 - own) / 2)
           || (busiest < SATURATED
               && (double) load->pacing / frame >= MAX (PACED, (1 - busiest) / 2)))
    limit.limiter = FNL_LIMITER_PACING;
  else if (busiest >= MOSTLY_BUSY)
    limit.limiter = limit.gpu > limit.cpu ? FNL_LIMITER_GPU : FNL_LIMITER_CPU;

  return limit;
}

FnlFrameLimits *
fnl_frame_limits_new (const FnlSession *session,
                      FnlRange range,
                      const char *wait_pattern,
                      GCancellable *cancellable,
                      GError **error)
{
  g_autoptr (GArray) threads = fnl_query_list_tracks_of_kinds (session, 1 << FNL_TRACK_THREAD);
  g_autofree guint8 *roles = dup_roles (session, wait_pattern);
  g_autofree Load *loads = NULL;
  g_auto (FnlScan) scan = { 0 };
  FnlFrameLimits *limits;
  Survey survey;

  fnl_scan_init (&scan, session, &(FnlQuery){ range, threads, FNL_PER_GAME_FRAME });
  loads = g_new (Load, scan.n_frames);
  survey =
      (Survey){ session, scan.first_frame, scan.n_frames, fnl_frames_find_thread (session), roles,
                loads };

  for (guint64 i = 0; i < scan.n_frames; i++)
    loads[i] = (Load){
      { FNL_ID_NONE }, { FNL_ID_NONE }, { FNL_ID_NONE }, .gpu_for_until = -FNL_TIME_LIMIT
    };

  if (!fnl_scan_run (&scan, measure_threads, NULL, &survey, cancellable, error))
    return NULL;

  for (guint i = 0; i < session->n_counters; i++)
    if (session->counters[i].cpu_time_of != FNL_ID_NONE)
      measure_cpu_times (&survey, &session->counters[i]);

  if (scan.n_frames > 0)
    measure_gpu (&survey);

  limits = g_malloc (sizeof (FnlFrameLimits) + scan.n_frames * sizeof (FnlFrameLimit));
  limits->first_frame = scan.first_frame;
  limits->n_frames = scan.n_frames;

  for (guint64 i = 0; i < scan.n_frames; i++)
    limits->frames[i] = judge (&loads[i], fnl_range_length (get_frame (&survey, i)));

  return limits;
}
