#include "config.h"

#include "fnl-frame-path-private.h"

#include <glib/gi18n-lib.h>

#include "fnl-frame-summary.h"
#include "fnl-gpu-frames.h"
#include "fnl-queue-private.h"
#include "fnl-rows-private.h"

/* Links that go round in a circle take the walk from track to track at one moment. */
#define MAX_MOVES_AT_ONCE 64

static void
list_tasks (const FnlPathWalk *walk, FnlTrackView *view)
{
  const FnlTasks *tasks = &walk->session->tasks;
  FnlRange range = walk->path->range;
  guint64 end = fnl_paged_array_search (&tasks->runs, range.end);

  for (guint64 i = fnl_paged_array_search (&tasks->runs, range.start); i < end; i++)
    {
      const FnlTaskRun *run = fnl_paged_array_get (&tasks->runs, i);
      const FnlTask *task = fnl_tasks_get (tasks, run->task);

      if (task != NULL && task->tracks[FNL_TASK_STARTED] == walk->track)
        g_array_append_vals (view->tasks, run, 1);
    }

  for (guint64 i = tasks->waits.first; i < tasks->waits.end; i++)
    {
      const FnlTaskWait *wait = fnl_paged_array_get (&tasks->waits, i);

      if (wait->track == walk->track && wait->start < range.end && wait->end > range.start)
        g_ptr_array_add (view->task_waits, (gpointer) wait);
    }
}

const FnlTrackView *
fnl_walk_get_view (FnlPathWalk *walk)
{
  const FnlTrack *track = walk->session->tracks[walk->track];
  FnlTrackView *view = &walk->views[walk->track];

  if (view->segments != NULL)
    return view;

  *view = (FnlTrackView){ fnl_segments_list (track, walk->path->range), NULL,
                          g_array_new (FALSE, FALSE, sizeof (FnlTaskRun)), g_ptr_array_new () };

  if (track->kind == FNL_TRACK_GPU_QUEUE)
    view->batches = fnl_queue_list_batches (walk->session, track, walk->path->range);
  else
    list_tasks (walk, view);

  return view;
}

static void
view_clear (FnlTrackView *view)
{
  g_clear_pointer (&view->segments, g_array_unref);
  g_clear_pointer (&view->batches, g_array_unref);
  g_clear_pointer (&view->tasks, g_array_unref);
  g_clear_pointer (&view->task_waits, g_ptr_array_unref);
}

void
fnl_walk_step (FnlPathWalk *walk,
               FnlTime time,
               FnlPathState state,
               const char *name,
               FnlEvidence evidence)
{
  FnlFramePath *path = walk->path;
  FnlPathStep step = {
    { MAX (time, path->range.start), walk->time }, walk->track, state, NULL, evidence
  };

  if (step.range.start >= step.range.end)
    return;

  if (evidence.kind == FNL_EVIDENCE_NONE)
    step.evidence = fnl_evidence_of_range (walk->track, step.range);

  step.name = g_string_chunk_insert_const (path->names, name != NULL ? name : _ ("No span"));
  g_array_append_val (path->steps, step);
  path->totals[state] += fnl_range_length (step.range);
  walk->time = step.range.start;
}

void
fnl_walk_move (FnlPathWalk *walk, FnlTrackId track)
{
  if (track >= walk->session->n_tracks)
    return;

  walk->track = track;
  walk->signal = NULL;
}

void
fnl_walk_follow_signal (FnlPathWalk *walk, const FnlFenceMarker *signal, FnlMoment runner_up)
{
  walk->track = signal->track;
  walk->signal = signal;
  walk->runner_up = runner_up;
}

const char *
fnl_walk_get_segment_name (const FnlPathWalk *walk, const FnlSegment *segment)
{
  return segment->span.timer != FNL_ID_NONE
             ? fnl_session_get_timer (walk->session, segment->span.timer)->name
             : NULL;
}

FnlEvidence
fnl_walk_get_segment_evidence (const FnlPathWalk *walk, const FnlSegment *segment)
{
  const FnlTrack *track = walk->session->tracks[walk->track];

  return fnl_evidence_of_span (walk->session,
                               fnl_track_find_span (track, segment->lane, &segment->span));
}

/* The end of the frame's last GPU work, or of the frame itself. */
static FnlMoment
find_end (const FnlSession *session, guint64 frame)
{
  FnlRange range = fnl_frames_get_range (session, FNL_FRAME_GAME, frame);
  g_autoptr (GArray) batches =
      fnl_queues_list_batches (session, fnl_gpu_frames_get_reach (session, frame, frame + 1));
  FnlMoment end = { range.end, fnl_frames_find_thread (session) };
  g_auto (FnlGpuFrames) frames = { 0 };

  fnl_gpu_frames_init (&frames, session, FNL_FRAME_GAME);

  for (guint i = 0; i < batches->len; i++)
    {
      const FnlQueueBatch *batch = &g_array_index (batches, FnlQueueBatch, i);

      if ((batch->work.end > end.time || end.track == FNL_ID_NONE) && batch->work.end > range.start
          && fnl_gpu_frames_find_for_work (&frames, &batch->work) == frame)
        end = (FnlMoment){ batch->work.end, batch->queue };
    }

  return end;
}

static void
walk_back (FnlPathWalk *walk)
{
  guint n_moves = 0;

  while (walk->time > walk->path->range.start)
    {
      FnlTime before = walk->time;

      if (n_moves == MAX_MOVES_AT_ONCE)
        fnl_walk_step (walk, walk->path->range.start, FNL_PATH_UNTRACED,
                       _ ("Links that go round in a circle"), FNL_NO_EVIDENCE);
      else if (walk->session->tracks[walk->track]->kind == FNL_TRACK_GPU_QUEUE)
        fnl_walk_queue (walk);
      else
        fnl_walk_thread (walk);

      n_moves = walk->time == before ? n_moves + 1 : 0;
    }
}

/* Each arrow passes over the steps in which the next track was only about to start. */
static void
add_arrows (FnlFramePath *self, const FnlSession *session)
{
  const FnlPathStep *from = NULL;

  for (guint i = 0; i < self->steps->len; i++)
    {
      const FnlPathStep *to = &g_array_index (self->steps, FnlPathStep, i);
      FnlArrow arrow = { FNL_ARROW_FRAME_PATH };

      if (to->state == FNL_PATH_QUEUED)
        continue;

      if (from != NULL && from->track != to->track
          && fnl_arrow_end_init (&arrow.from, session, (FnlMoment){ from->range.end, from->track })
          && fnl_arrow_end_init (&arrow.to, session, (FnlMoment){ to->range.start, to->track }))
        g_array_append_val (self->arrows, arrow);

      from = to;
    }
}

FnlFramePath *
fnl_frame_path_new (const FnlSession *session, guint64 frame, const char *wait_pattern)
{
  g_autoptr (FnlWaits) waits = fnl_waits_new (session, wait_pattern);
  g_autofree FnlTrackView *views = g_new0 (FnlTrackView, session->n_tracks);
  FnlFramePath *self = g_new (FnlFramePath, 1);
  FnlMoment end = find_end (session, frame);

  *self = (FnlFramePath){
    .range = { fnl_frames_get_range (session, FNL_FRAME_GAME, frame).start, end.time },
    .steps = g_array_new (FALSE, FALSE, sizeof (FnlPathStep)),
    .arrows = g_array_new (FALSE, FALSE, sizeof (FnlArrow)),
    .names = g_string_chunk_new (1024),
  };

  if (end.track != FNL_ID_NONE)
    walk_back (&(FnlPathWalk){ session, waits, self, views, end.track, end.time });

  for (guint i = 0; i < session->n_tracks; i++)
    view_clear (&views[i]);

  fnl_array_reverse (self->steps);
  add_arrows (self, session);

  return self;
}

void
fnl_frame_path_free (FnlFramePath *self)
{
  g_array_unref (self->steps);
  g_array_unref (self->arrows);
  g_string_chunk_free (self->names);
  g_free (self);
}

FnlTable *
fnl_frame_path_table_new (FnlSession *session, const FnlFramePath *path)
{
  static const FnlColumn columns[] = {
    { "name", N_ ("Step"), FNL_COLUMN_TEXT },   { "length_ns", N_ ("Length"), FNL_COLUMN_DURATION },
    { "state", "", FNL_COLUMN_TEXT },           { "state_text", N_ ("State"), FNL_COLUMN_TEXT },
    { "track", N_ ("Track"), FNL_COLUMN_TEXT }, { "start_ns", N_ ("Start"), FNL_COLUMN_MOMENT },
  };
  FnlFindings *findings = fnl_findings_new (session, columns, G_N_ELEMENTS (columns));

  for (guint i = 0; i < path->steps->len; i++)
    {
      const FnlPathStep *step = &g_array_index (path->steps, FnlPathStep, i);

      fnl_findings_add (findings, step->evidence, FNL_CELL_TEXT (step->name),
                        FNL_CELL_NUMBER (fnl_range_length (step->range)),
                        FNL_CELL_TEXT (fnl_path_state_get_key (step->state)),
                        FNL_CELL_TEXT (fnl_path_state_get_title (step->state)),
                        fnl_cell_of_track (session, step->track),
                        fnl_cell_of_moment (session, step->range.start));
    }

  return fnl_findings_free_to_table (findings);
}

const char *
fnl_path_state_get_key (FnlPathState state)
{
  static const char *const keys[FNL_N_PATH_STATES] = { "running", "queued", "blocked", "untraced" };

  return keys[state];
}

const char *
fnl_path_state_get_title (FnlPathState state)
{
  static const char *const titles[FNL_N_PATH_STATES] = { N_ ("Running"), N_ ("Queued"),
                                                         N_ ("Blocked"), N_ ("Untraced") };

  return _ (titles[state]);
}
