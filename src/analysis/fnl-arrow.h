/* An arrow between two places on the timeline, as plain data. */

#pragma once

#include "fnl-session.h"

typedef enum
{
  /* The transitions of a task. */
  FNL_ARROW_LAUNCH,   /* created to launched */
  FNL_ARROW_SCHEDULE, /* launched to scheduled */
  FNL_ARROW_START,    /* scheduled to started */
  FNL_ARROW_COMPLETE, /* finished to completed */
  FNL_ARROW_DESTROY,  /* completed to destroyed */
  /* The connections between tasks. */
  FNL_ARROW_PREREQUISITE,    /* a prerequisite's finish to this start */
  FNL_ARROW_SUBSEQUENT,      /* this completion to a subsequent's start */
  FNL_ARROW_PARENT,          /* this completion to a parent's completion */
  FNL_ARROW_NESTED_ADDED,    /* where a nested task was added to its start */
  FNL_ARROW_NESTED_FINISHED, /* a nested task's finish to this completion */
  FNL_ARROW_CRITICAL_PATH,
  /* Between a thread's wait and a task that it waited for. */
  FNL_ARROW_WAIT,
  /* From one step of a frame's critical path to the next. */
  FNL_ARROW_FRAME_PATH,

  FNL_ARROW_FLOW,
  FNL_ARROW_FENCE,   /* from a signal to the end of a wait that it released */
  FNL_ARROW_SUBMIT,  /* from a submit to the start of its batch */
  FNL_ARROW_RELEASE, /* from whatever ended the selected wait to its end */
  FNL_ARROW_TRAIL,   /* a step that the user has taken */
  FNL_N_ARROW_KINDS,
} FnlArrowKind;

typedef struct
{
  FnlTime time;
  FnlTrackId track;
  guint16 lane; /* the row of `span`, or the first row when there is none */
  guint16 depth;
  FnlTaskIndex task; /* or FNL_TASK_NONE */
  FnlSpanRef span;   /* or FNL_SPAN_REF_NONE */
} FnlArrowEnd;

typedef struct
{
  FnlArrowKind kind;
  FnlArrowEnd from;
  FnlArrowEnd to;
} FnlArrow;

/* Puts @end on the deepest span that is open at @moment. FALSE if @moment lacks a time or a
 * track. */
gboolean fnl_arrow_end_init (FnlArrowEnd *end, const FnlSession *session, FnlMoment moment);

/* Puts @end on the row of @span. */
void fnl_arrow_end_set_span (FnlArrowEnd *end, FnlSpanRef span);

/* The translated name of @kind, for a legend. */
const char *fnl_arrow_kind_get_title (FnlArrowKind kind);
