/* The state of a walk along a frame's critical path, and its main loop. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "fnl-basics.h"
#include "fnl-frame-path-private.h"
#include "frames/fnl-frame-summary.h"
#include "math/fnl-summary-private.h"

/* The walk gives up after this many jumps between tracks at one instant, which means that the
 * dependencies form a cycle. */
#define MAX_MOVES_AT_ONCE 64

/* A thread's usual work time is its median over this many frames on each side. */
#define USUAL_REACH 4

/* In a hitch, a thread's pauses count as interrupted work, and not as sleeps, only if its work
 * exceeded its usual work by more than 1/LEAST_EXTRA_WORK_DIVISOR of the pauses' total length. */
#define LEAST_EXTRA_WORK_DIVISOR 4

/* One track's segments and task runs within the frame. Each array is made on first use. */
typedef struct
{
  GArray *segments;
  GArray *task_runs;
} View;

static View *
get_view (FnlPathWalk *walk, FnlTrackId track)
{
  return fnl_id_map_ensure_record (&walk->view_indices, track, walk->views);
}

static void
view_clear (gpointer data)
{
  View *view = data;

  g_clear_pointer (&view->segments, g_array_unref);
  g_clear_pointer (&view->task_runs, g_array_unref);
}

static FnlTime
measure_usual_work (const FnlPathWalk *walk, FnlTrackId thread)
{
  const FnlPagedArray *frames = &walk->session->frames[FNL_FRAME_GAME];
  FnlTime work[2 * USUAL_REACH + 1];
  guint n_frames = 0;

  for (guint64 i = walk->frame - MIN (USUAL_REACH, walk->frame - frames->first);
       i <= walk->frame + USUAL_REACH && i < frames->end; i++)
    {
      g_autoptr (GArray) segments = fnl_accountant_list_activity (walk->accountant, thread, i);

      work[n_frames++] = fnl_segments_sum_work (segments);
    }

  return fnl_select_value (work, n_frames, (n_frames - 1) / 2);
}

/* A timer that does its usual work and then sleeps looks like work that was interrupted. So if
 * @thread worked hardly more in this hitch than in the frames around it, mark its interruptions as
 * sleeps: work is not what made the frame long. */
static void
tell_sleeps_from_interruptions (const FnlPathWalk *walk, FnlTrackId thread, GArray *segments)
{
  FnlSegment *all = (FnlSegment *) segments->data;
  FnlTime interrupted = 0;

  for (guint i = 0; i < segments->len; i++)
    interrupted += all[i].is_interruption ? fnl_range_length (all[i].range) : 0;

  if (interrupted == 0
      || fnl_segments_sum_work (segments) - measure_usual_work (walk, thread)
             > interrupted / LEAST_EXTRA_WORK_DIVISOR)
    return;

  for (guint i = 0; i < segments->len; i++)
    all[i].is_interruption = FALSE;
}

const GArray *
fnl_walk_get_segments (FnlPathWalk *walk, FnlTrackId track)
{
  View *view = get_view (walk, track);

  if (view->segments != NULL)
    return view->segments;

  if (walk->session->tracks[track]->kind == FNL_TRACK_GPU_QUEUE)
    view->segments = fnl_segments_list (walk->session->tracks[track], walk->path->range);
  else
    view->segments = fnl_accountant_list_activity (walk->accountant, track, walk->frame);

  if (walk->cadence.is_hitch)
    tell_sleeps_from_interruptions (walk, track, view->segments);

  return view->segments;
}

const GArray *
fnl_walk_get_task_runs (FnlPathWalk *walk, FnlTrackId track)
{
  const FnlTasks *tasks = &walk->session->tasks;
  View *view = get_view (walk, track);

  if (view->task_runs != NULL)
    return view->task_runs;

  view->task_runs = g_array_new (FALSE, FALSE, sizeof (FnlTaskRun));
  FNL_FOR_RANGE (FnlTaskRun, run, &tasks->runs, walk->path->range)
    if (fnl_paged_array_has (&tasks->records, run->task)
        && fnl_tasks_get_track (tasks, run->task, FNL_TASK_STARTED) == track)
      g_array_append_val (view->task_runs, *run);

  return view->task_runs;
}

void
fnl_walk_step (FnlPathWalk *walk, FnlTime time, FnlTimeUse use, const char *name, FnlItem evidence)
{
  FnlFramePath *path = walk->path;
  FnlPathStep step = {
    { MAX (time, walk->home.time), walk->time }, walk->track, use, NULL, evidence
  };

  if (step.range.start >= step.range.end)
    return;

  if (evidence.kind == FNL_ITEM_NONE)
    step.evidence = fnl_item_of_range (walk->track, step.range);

  step.name = g_string_chunk_insert (path->names, name != NULL ? name : FNL_NO_SPAN_NAME);
  g_array_append_val (path->steps, step);
  path->totals[fnl_time_use_get_state (use)] += fnl_range_length (step.range);
  walk->time = step.range.start;
}

void
fnl_walk_move (FnlPathWalk *walk, FnlTrackId track)
{
  if (track >= walk->session->n_tracks)
    return;

  walk->track = track;
  walk->is_after_signal = FALSE;
  walk->is_guess = FALSE;
}

void
fnl_walk_follow_signal (FnlPathWalk *walk, const FnlFenceMarker *signal, FnlMoment runner_up)
{
  fnl_walk_move (walk, signal->track);
  walk->is_after_signal = TRUE;
  walk->signal = *signal;
  walk->runner_up = runner_up;
}

void
fnl_walk_begin_detour (FnlPathWalk *walk, FnlTime time)
{
  g_array_append_val (walk->earlier_homes, walk->home);
  walk->home = (FnlMoment){ MAX (time, walk->home.time), walk->track };
}

static void
end_detour (FnlPathWalk *walk)
{
  fnl_walk_move (walk, walk->home.track);
  walk->home = g_array_index (walk->earlier_homes, FnlMoment, walk->earlier_homes->len - 1);
  g_array_set_size (walk->earlier_homes, walk->earlier_homes->len - 1);
}

gboolean
fnl_walk_can_reach (const FnlPathWalk *walk, FnlMoment moment)
{
  return moment.time <= walk->time && moment.track != walk->track
         && moment.track < walk->session->n_tracks;
}

const char *
fnl_walk_get_segment_name (const FnlPathWalk *walk, const FnlSegment *segment)
{
  return segment->span.timer != FNL_ID_NONE
             ? fnl_session_get_timer (walk->session, segment->span.timer)->name
             : NULL;
}

gboolean
fnl_walk_segment_is_named (const FnlPathWalk *walk,
                           const FnlSegment *segment,
                           const FnlWordPattern *names)
{
  const char *name = fnl_walk_get_segment_name (walk, segment);

  return name != NULL && fnl_word_pattern_matches (names, name);
}

FnlItem
fnl_walk_get_segment_evidence (const FnlPathWalk *walk, const FnlSegment *segment)
{
  const FnlTrack *track = walk->session->tracks[walk->track];

  if (segment->span.timer == FNL_ID_NONE)
    return FNL_NO_ITEM;

  return fnl_item_locate_span (walk->session,
                               fnl_track_find_span (track, segment->lane, &segment->span));
}

/* The track on which the backward walk starts: the game thread or, in a trace without one, the GPU
 * queue whose last batch started latest. */
static FnlTrackId
find_first_track (const FnlAccountant *accountant, FnlRange frame)
{
  FnlMoment last = FNL_MOMENT_NONE;

  if (accountant->game_thread != FNL_ID_NONE)
    return accountant->game_thread;

  for (guint i = 0; i < accountant->queues->len; i++)
    {
      FnlTrackId queue = g_array_index (accountant->queues, FnlTrackId, i);
      const GArray *batches = accountant->tracks[queue].batches;
      guint n_started = fnl_array_count_before (batches, frame.end);

      if (n_started > 0 && g_array_index (batches, FnlGpuWork, n_started - 1).start > last.time)
        last = (FnlMoment){ g_array_index (batches, FnlGpuWork, n_started - 1).start, queue };
    }

  return last.track;
}

void
fnl_walk_frame (FnlPathWalk *walk, const FnlAccountant *accountant, guint64 index)
{
  FnlRange frame = fnl_frames_get_range (accountant->session, FNL_FRAME_GAME, index);
  guint n_moves = 0;

  *walk = (FnlPathWalk){
    .accountant = accountant,
    .session = accountant->session,
    .frame = index,
    .cadence = fnl_cadences_get (accountant->cadences, index),
    .path = fnl_frame_path_new (frame),
    .track = find_first_track (accountant, frame),
    .time = frame.end,
    .link = FNL_MOMENT_NONE,
    .home = { frame.start, accountant->game_thread },
    .earlier_homes = g_array_new (FALSE, FALSE, sizeof (FnlMoment)),
    .views = g_array_new (FALSE, TRUE, sizeof (View)),
  };
  g_array_set_clear_func (walk->views, view_clear);

  if (walk->track == FNL_ID_NONE)
    walk->path->totals[FNL_PATH_UNTRACED] = fnl_range_length (frame);

  while (walk->track != FNL_ID_NONE && walk->time > frame.start)
    {
      FnlTime before = walk->time;

      if (walk->time == walk->home.time)
        end_detour (walk);
      else if (n_moves >= MAX_MOVES_AT_ONCE)
        fnl_walk_step (walk, frame.start, FNL_USE_UNTRACED,
                       NC_ ("placeholder", "Links that go round in a circle"), FNL_NO_ITEM);
      else if (walk->session->tracks[walk->track]->kind == FNL_TRACK_GPU_QUEUE)
        fnl_walk_queue (walk);
      else
        fnl_walk_thread (walk);

      n_moves = walk->time == before ? n_moves + 1 : 0;
    }

  fnl_array_reverse (walk->path->steps);
}

void
fnl_walk_clear (FnlPathWalk *walk)
{
  g_clear_pointer (&walk->views, g_array_unref);
  g_clear_pointer (&walk->earlier_homes, g_array_unref);
  fnl_id_map_clear (&walk->view_indices);
}
