/* Tasks, the links between them, and the waits on them. */

#pragma once

#include "fnl-model-types.h"
#include "fnl-paged-array.h"

/* An index into `records` of FnlTasks; not the id that the game gave the task. */
typedef guint64 FnlTaskIndex;

#define FNL_TASK_NONE G_MAXUINT64

typedef enum
{
  FNL_TASK_CREATED,
  FNL_TASK_LAUNCHED,
  FNL_TASK_SCHEDULED,
  FNL_TASK_STARTED,
  FNL_TASK_FINISHED,
  FNL_TASK_COMPLETED,
  FNL_TASK_DESTROYED,
  FNL_N_TASK_STAGES,
} FnlTaskStage;

typedef enum
{
  FNL_TASK_PREREQUISITE,
  FNL_TASK_SUBSEQUENT,
  FNL_TASK_PARENT,
  FNL_TASK_NESTED,
  FNL_N_TASK_RELATIONS,
} FnlTaskRelation;

/* A task. One that has no times was only mentioned by a link or a wait, and counts as not in the
 * trace. */
typedef struct
{
  guint64 id;
  const char *name;                     /* or NULL */
  FnlTime times[FNL_N_TASK_STAGES];     /* or FNL_TIME_NONE */
  FnlTrackId tracks[FNL_N_TASK_STAGES]; /* or FNL_ID_NONE */

  /* private */
  guint64 last_link_in;
  guint64 last_link_out;
} FnlTask;

typedef enum
{
  FNL_LINK_PREREQUISITE, /* the link's `to` task starts after its `from` task */
  /* The link's `from` task is nested in its `to` task, which completes after it. */
  FNL_LINK_NESTED,
  /* NESTED if the `to` task had started by the link's time, and otherwise PREREQUISITE. */
  FNL_LINK_BY_TIME,
} FnlTaskLinkKind;

typedef struct
{
  FnlTaskIndex from;
  FnlTaskIndex to;
  FnlTime time; /* when the game added the link, or FNL_TIME_NONE */
  FnlTaskLinkKind kind;

  /* private */
  guint64 previous_in;
  guint64 previous_out;
} FnlTaskLink;

typedef struct
{
  FnlTime start;
  FnlTaskIndex task;
  FnlTrackId track;
} FnlTaskRun;

typedef struct
{
  FnlTime start;
  FnlTime end; /* FNL_TIME_NONE while the wait has not ended */
  FnlTrackId track;
  guint32 n_tasks;
  guint64 first_task; /* where the wait's list of tasks starts in `awaited` of FnlTasks */
} FnlTaskWait;

typedef struct
{
  guint64 count;         /* the number of tasks for which fnl_tasks_has() is TRUE */
  FnlPagedArray records; /* packed FnlTask, in order of first mention */
  FnlPagedArray links;   /* packed FnlTaskLink, in order of arrival */
  FnlPagedArray runs;    /* packed FnlTaskRun, by start */
  FnlPagedArray waits;   /* FnlTaskWait, in order of arrival */
  FnlPagedArray awaited; /* packed FnlTaskIndex: the tasks of each wait, one list after another */
} FnlTasks;

/* Whether the task is in the trace, and was not dropped. */
gboolean fnl_tasks_has (const FnlTasks *tasks, FnlTaskIndex index);

/* Returns a copy of the task. For a task that is not in the trace, or was dropped, all times are
 * FNL_TIME_NONE. */
FnlTask fnl_tasks_get (const FnlTasks *tasks, FnlTaskIndex index);

/* These unpack one member, which is quicker than fnl_tasks_get(). @index must be in `records`. */
guint64 fnl_tasks_get_id (const FnlTasks *tasks, FnlTaskIndex index);
FnlTime fnl_tasks_get_time (const FnlTasks *tasks, FnlTaskIndex index, FnlTaskStage stage);
FnlTrackId fnl_tasks_get_track (const FnlTasks *tasks, FnlTaskIndex index, FnlTaskStage stage);

/* The range from the task's earliest time to its latest, like fnl_task_get_extent(). */
FnlRange fnl_tasks_get_extent (const FnlTasks *tasks, FnlTaskIndex index);

/* The time from the task's start to its finish; 0 if either is missing or they are out of order. */
FnlTime fnl_tasks_get_execution_time (const FnlTasks *tasks, FnlTaskIndex index);

/* A task without an id, a name, times or links. */
FnlTask fnl_task_make_empty (void);

/* The task with the game's @id, or FNL_TASK_NONE. Takes linear time. */
FnlTaskIndex fnl_tasks_find_by_id (const FnlTasks *tasks, guint64 id);

/* The innermost task that was executing on @track at @time, or FNL_TASK_NONE. */
FnlTaskIndex fnl_tasks_find_executing (const FnlTasks *tasks, FnlTrackId track, FnlTime time);

/* The longest wait of @track that lies within @range. Failing that, the innermost wait that
 * contains @range, or NULL. */
const FnlTaskWait *fnl_tasks_find_wait (const FnlTasks *tasks, FnlTrackId track, FnlRange range);

/* The range from the task's earliest time to its latest. If it has no times, start > end. */
FnlRange fnl_task_get_extent (const FnlTask *task);

static inline FnlMoment
fnl_task_get_moment (const FnlTask *task, FnlTaskStage stage)
{
  return (FnlMoment){ task->times[stage], task->tracks[stage] };
}

/* When and where the task finished. The track is the one that it started on. */
static inline FnlMoment
fnl_tasks_get_finish (const FnlTasks *tasks, FnlTaskIndex index)
{
  return (FnlMoment){ fnl_tasks_get_time (tasks, index, FNL_TASK_FINISHED),
                      fnl_tasks_get_track (tasks, index, FNL_TASK_STARTED) };
}

/* The task's launch, or its creation if the trace reports no launch. */
static inline FnlMoment
fnl_task_get_launch (const FnlTask *task)
{
  return fnl_task_get_moment (
      task, task->times[FNL_TASK_LAUNCHED] != FNL_TIME_NONE ? FNL_TASK_LAUNCHED : FNL_TASK_CREATED);
}

/* Whether the `from` task of the link at index @link is nested in the `to` task, rather than being
 * its prerequisite. */
gboolean fnl_task_link_is_nested (const FnlTasks *tasks, guint64 link);

/* Iterates over the tasks that have one relation to a task, such as its prerequisites. It goes from
 * the newest link to the oldest, and skips tasks that are not in the trace. */
typedef struct
{
  FnlTaskIndex task; /* the related task that the iterator is at */
  guint64 link;      /* the index of the link to `task` */
  guint64 next_link; /* the iterator's position; save and restore it to resume from there */

  /* private */
  const FnlTasks *tasks;
  FnlTaskRelation relation;
} FnlTaskRelatives;

void fnl_task_relatives_init (FnlTaskRelatives *relatives,
                              const FnlTasks *tasks,
                              FnlTaskIndex task,
                              FnlTaskRelation relation);
gboolean fnl_task_relatives_next (FnlTaskRelatives *relatives);
