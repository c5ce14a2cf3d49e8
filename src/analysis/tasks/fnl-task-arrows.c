#include "config.h"

#include "fnl-task-arrows.h"

#include "fnl-basics.h"
#include "fnl-task-path.h"

typedef struct
{
  const FnlSession *session;
  FnlTaskArrows *result;
} Drawing;

/* Scores @span as the span that executed @task during @run: their overlap from 0 to 1, plus 1 if
 * their names are equal. */
static double
rate_span (const FnlSession *session, const FnlTask *task, FnlRange run, const FnlSpan *span)
{
  FnlTime common =
      fnl_range_length (fnl_range_intersect (run, (FnlRange){ span->start, span->end }));
  FnlTime both = MAX (run.end, span->end) - MIN (run.start, span->start);
  gboolean has_name =
      g_strcmp0 (task->name, fnl_session_get_timer (session, span->timer)->name) == 0;

  return common > 0 ? has_name + (double) common / (double) both : 0;
}

/* An engine may report a task's start just before or just after it opens the task's span, so the
 * span open at that time may be the wrong one. Search for the span that fits the task best. */
FnlSpanRef
fnl_task_find_span (const FnlSession *session, FnlTaskIndex task)
{
  FnlTask record = fnl_tasks_get (&session->tasks, task);
  const FnlTrack *track;
  FnlSpanRef best;
  double best_rating = 0;
  FnlRange run;

  if (record.times[FNL_TASK_STARTED] == FNL_TIME_NONE
      || record.tracks[FNL_TASK_STARTED] >= session->n_tracks)
    return FNL_SPAN_REF_NONE;

  track = session->tracks[record.tracks[FNL_TASK_STARTED]];
  run = (FnlRange){ record.times[FNL_TASK_STARTED], record.times[FNL_TASK_FINISHED] };
  run.end = MAX (run.start, run.end != FNL_TIME_NONE ? run.end : session->extent.end);
  best = fnl_track_find_innermost (track, run.start);

  for (guint lane = 0; lane < track->n_lanes; lane++)
    for (guint depth = 0; depth < track->lanes[lane].n_rows; depth++)
      {
        const FnlRow *row = &track->lanes[lane].rows[depth];
        FnlRange inside = { run.start + 1, MAX (run.start + 1, run.end - 1) };
        guint64 index;
        FnlSpan span;
        double rating;

        if (!fnl_row_find_longest (row, inside, &index) || !fnl_row_get (row, index, &span))
          break;

        if ((rating = rate_span (session, &record, run, &span)) > best_rating)
          {
            best = (FnlSpanRef){ track->id, lane, depth, index };
            best_rating = rating;
          }
      }

  return best;
}

static FnlMoment
get_moment (const FnlSession *session, FnlTaskIndex task, FnlTaskStage stage)
{
  const FnlTasks *tasks = &session->tasks;

  if (stage == FNL_TASK_FINISHED && fnl_tasks_get_finish (tasks, task).track != FNL_ID_NONE)
    return fnl_tasks_get_finish (tasks, task);

  return (FnlMoment){ fnl_tasks_get_time (tasks, task, stage),
                      fnl_tasks_get_track (tasks, task, stage) };
}

/* An arrow's end at @moment. Its time is FNL_TIME_NONE if it cannot be placed. */
static FnlArrowEnd
make_end (const Drawing *drawing, FnlTaskIndex task, FnlMoment moment)
{
  FnlArrowEnd end;

  if (!fnl_arrow_end_init (&end, drawing->session, moment))
    end.time = FNL_TIME_NONE;

  end.task = task;

  return end;
}

static FnlArrowEnd
make_task_end (const Drawing *drawing, FnlTaskIndex task, FnlTaskStage stage)
{
  FnlArrowEnd end = make_end (drawing, task, get_moment (drawing->session, task, stage));
  FnlSpanRef span = FNL_SPAN_REF_NONE;

  if (stage == FNL_TASK_STARTED || stage == FNL_TASK_FINISHED)
    span = fnl_task_find_span (drawing->session, task);

  if (span.track != FNL_ID_NONE)
    fnl_arrow_end_set_span (&end, span);

  return end;
}

static void
add_arrow (const Drawing *drawing, FnlArrowKind kind, FnlArrowEnd from, FnlArrowEnd to)
{
  FnlArrow arrow = { kind, from, to };

  if (from.time != FNL_TIME_NONE && to.time != FNL_TIME_NONE)
    g_array_append_val (drawing->result->arrows, arrow);
}

static void
add_transitions (const Drawing *drawing, FnlTaskIndex task)
{
  static const FnlTaskStage starts[] = {
    [FNL_ARROW_LAUNCH] = FNL_TASK_CREATED,    [FNL_ARROW_SCHEDULE] = FNL_TASK_LAUNCHED,
    [FNL_ARROW_START] = FNL_TASK_SCHEDULED,   [FNL_ARROW_COMPLETE] = FNL_TASK_FINISHED,
    [FNL_ARROW_DESTROY] = FNL_TASK_COMPLETED,
  };

  for (FnlArrowKind kind = 0; kind < G_N_ELEMENTS (starts); kind++)
    {
      FnlArrowEnd from = make_task_end (drawing, task, starts[kind]);
      FnlArrowEnd to = make_task_end (drawing, task, starts[kind] + 1);

      if (kind == FNL_ARROW_START || from.time != to.time || from.track != to.track)
        add_arrow (drawing, kind, from, to);
    }
}

static void
add_connection (const Drawing *drawing,
                FnlTaskIndex task,
                FnlTaskRelation relation,
                const FnlTaskRelatives *relative)
{
  static const struct
  {
    FnlArrowKind kind;
    FnlTaskStage own_stage;
    FnlTaskStage other_stage;
    gboolean comes_in;
  } rules[FNL_N_TASK_RELATIONS] = {
    [FNL_TASK_PREREQUISITE] = { FNL_ARROW_PREREQUISITE, FNL_TASK_STARTED, FNL_TASK_FINISHED, TRUE },
    [FNL_TASK_SUBSEQUENT] = { FNL_ARROW_SUBSEQUENT, FNL_TASK_COMPLETED, FNL_TASK_STARTED, FALSE },
    [FNL_TASK_PARENT] = { FNL_ARROW_PARENT, FNL_TASK_COMPLETED, FNL_TASK_COMPLETED, FALSE },
    [FNL_TASK_NESTED] = { FNL_ARROW_NESTED_FINISHED, FNL_TASK_COMPLETED, FNL_TASK_FINISHED, TRUE },
  };
  FnlArrowEnd own = make_task_end (drawing, task, rules[relation].own_stage);
  FnlArrowEnd other = make_task_end (drawing, relative->task, rules[relation].other_stage);

  if (relation == FNL_TASK_NESTED)
    {
      FnlMoment added = {
        fnl_paged_array_value (&drawing->session->tasks.links, FnlTaskLink, relative->link).time,
        get_moment (drawing->session, task, FNL_TASK_STARTED).track
      };

      add_arrow (drawing, FNL_ARROW_NESTED_ADDED, make_end (drawing, task, added),
                 make_task_end (drawing, relative->task, FNL_TASK_STARTED));
    }

  if (rules[relation].comes_in)
    add_arrow (drawing, rules[relation].kind, other, own);
  else
    add_arrow (drawing, rules[relation].kind, own, other);
}

static void
add_connections (const Drawing *drawing, FnlTaskIndex task, FnlTaskRelation relation)
{
  /* A ring buffer. Related tasks come latest first, so it ends up holding the earliest ones. */
  FnlTaskRelatives earliest[FNL_MAX_SHOWN_RELATIVES];
  FnlTaskRelatives relatives;
  guint64 count = 0;
  guint64 n_shown;

  fnl_task_relatives_init (&relatives, &drawing->session->tasks, task, relation);

  while (fnl_task_relatives_next (&relatives))
    earliest[count++ % FNL_MAX_SHOWN_RELATIVES] = relatives;

  n_shown = MIN (count, FNL_MAX_SHOWN_RELATIVES);
  drawing->result->left_out[relation] = count - n_shown;

  for (guint64 i = 1; i <= n_shown; i++)
    add_connection (drawing, task, relation, &earliest[(count - i) % FNL_MAX_SHOWN_RELATIVES]);
}

static void
add_critical_path (const Drawing *drawing, FnlTaskIndex task)
{
  double total;
  g_autoptr (GArray) path = fnl_task_find_critical_path (drawing->session, task, &total);
  FnlArrowEnd from =
      make_task_end (drawing, g_array_index (path, FnlTaskIndex, 0), FNL_TASK_CREATED);

  for (guint i = 0; i < path->len; i++)
    {
      FnlTaskIndex next = g_array_index (path, FnlTaskIndex, i);
      FnlArrowEnd start;

      if (get_moment (drawing->session, next, FNL_TASK_STARTED).time == FNL_TIME_NONE)
        continue;

      start = make_task_end (drawing, next, FNL_TASK_STARTED);
      add_arrow (drawing, FNL_ARROW_CRITICAL_PATH, from, start);
      from = start;

      if (start.time != FNL_TIME_NONE)
        from.time = get_moment (drawing->session, next, FNL_TASK_FINISHED).time;
    }
}

static Drawing
start_drawing (const FnlSession *session)
{
  Drawing drawing = { session, g_new0 (FnlTaskArrows, 1) };

  drawing.result->arrows = g_array_new (FALSE, FALSE, sizeof (FnlArrow));

  return drawing;
}

FnlTaskArrows *
fnl_task_arrows_new (const FnlSession *session, FnlTaskIndex task, FnlTaskSwitches switches)
{
  Drawing drawing;

  g_return_val_if_fail (session != NULL, NULL);

  drawing = start_drawing (session);
  if (!fnl_tasks_has (&session->tasks, task))
    return drawing.result;

  if ((switches & FNL_SHOW_TRANSITIONS) != 0)
    add_transitions (&drawing, task);

  for (FnlTaskRelation relation = 0; relation < FNL_N_TASK_RELATIONS; relation++)
    {
      if ((switches & FNL_SHOW_CONNECTIONS) != 0)
        add_connections (&drawing, task, relation);

      if ((switches & FNL_SHOW_PREREQUISITES << relation) != 0)
        {
          g_autoptr (GArray) relatives = fnl_task_list_relatives (session, task, relation);

          for (guint i = 0; i < relatives->len; i++)
            add_transitions (&drawing, g_array_index (relatives, FnlTaskIndex, i));
        }
    }

  if ((switches & FNL_SHOW_CRITICAL_PATH) != 0)
    add_critical_path (&drawing, task);

  return drawing.result;
}

FnlTaskArrows *
fnl_task_arrows_new_for_wait (const FnlSession *session, const FnlTaskWait *wait)
{
  Drawing drawing = start_drawing (session);
  g_autoptr (GArray) tasks = fnl_task_wait_list_tasks (session, wait);
  FnlArrowEnd start = make_end (&drawing, FNL_TASK_NONE, (FnlMoment){ wait->start, wait->track });
  FnlArrowEnd end = start;
  guint n_shown = MIN (tasks->len, FNL_MAX_SHOWN_RELATIVES);

  end.time = start.time != FNL_TIME_NONE ? wait->end : FNL_TIME_NONE;
  drawing.result->left_out[FNL_TASK_PREREQUISITE] = tasks->len - n_shown;

  for (guint i = 0; i < n_shown; i++)
    {
      FnlTaskIndex task = g_array_index (tasks, FnlTaskIndex, i);
      FnlArrowEnd started = make_task_end (&drawing, task, FNL_TASK_STARTED);

      /* Skip the arrow to a task that was already running, since it would point back in time. */
      if (started.time >= start.time)
        add_arrow (&drawing, FNL_ARROW_WAIT, start, started);
      add_arrow (&drawing, FNL_ARROW_WAIT, make_task_end (&drawing, task, FNL_TASK_COMPLETED), end);
    }

  return drawing.result;
}

void
fnl_task_arrows_free (FnlTaskArrows *self)
{
  g_array_unref (self->arrows);
  g_free (self);
}

GArray *
fnl_task_wait_list_tasks (const FnlSession *session, const FnlTaskWait *wait)
{
  const FnlPagedArray *awaited = &session->tasks.awaited;
  GArray *tasks = g_array_new (FALSE, FALSE, sizeof (FnlTaskIndex));

  FNL_FOR_INDICES (FnlTaskIndex, task, awaited, MAX (wait->first_task, awaited->first),
                   wait->first_task + wait->n_tasks)
    if (fnl_tasks_has (&session->tasks, *task))
      g_array_append_vals (tasks, task, 1);

  return tasks;
}

GArray *
fnl_task_list_relatives (const FnlSession *session, FnlTaskIndex task, FnlTaskRelation relation)
{
  GArray *tasks = g_array_new (FALSE, FALSE, sizeof (FnlTaskIndex));
  FnlTaskRelatives relatives;

  fnl_task_relatives_init (&relatives, &session->tasks, task, relation);

  while (fnl_task_relatives_next (&relatives))
    g_array_append_val (tasks, relatives.task);

  fnl_array_reverse (tasks);

  return tasks;
}
