/* An arrow between two places on the timeline, as plain data. */

#pragma once

#include "fnl-session.h"

typedef enum
{
  /* Arrows between the stages of one task's life. */
  FNL_ARROW_LAUNCH,   /* from a task's creation to its launch */
  FNL_ARROW_SCHEDULE, /* from a task's launch to when it was scheduled */
  FNL_ARROW_START,    /* from when a task was scheduled to its start */
  FNL_ARROW_COMPLETE, /* from a task's finish to its completion */
  FNL_ARROW_DESTROY,  /* from a task's completion to its destruction */
  /* Arrows between related tasks. */
  FNL_ARROW_PREREQUISITE,    /* from a prerequisite's finish to the task's start */
  FNL_ARROW_SUBSEQUENT,      /* from the task's completion to a subsequent's start */
  FNL_ARROW_PARENT,          /* from the task's completion to its parent's */
  FNL_ARROW_NESTED_ADDED,    /* from where a nested task was added to where it started */
  FNL_ARROW_NESTED_FINISHED, /* from a nested task's finish to its parent's completion */
  FNL_ARROW_CRITICAL_PATH,
  /* Between a thread's wait and a task that it waited for. */
  FNL_ARROW_WAIT,
  /* From one step of a frame's critical path to the next. */
  FNL_ARROW_FRAME_PATH,

  FNL_ARROW_FLOW,
  FNL_ARROW_FENCE,   /* from a signal to the end of a wait that it released */
  FNL_ARROW_SUBMIT,  /* from a submit to the start of its batch */
  FNL_ARROW_RELEASE, /* from the selected wait's trigger to the end of that wait */
  FNL_ARROW_TRAIL,   /* a step that the user took from a wait towards its cause */
  FNL_N_ARROW_KINDS,
} FnlArrowKind;

typedef struct
{
  FnlTime time;
  FnlTrackId track;
  guint16 lane; /* with `depth`, the row of `span`; the track's first row if there is no span */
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

/* Initialises @end at @moment, on the deepest span that is open then. Returns FALSE if @moment
 * lacks a time or a track. */
gboolean fnl_arrow_end_init (FnlArrowEnd *end, const FnlSession *session, FnlMoment moment);

/* Puts @end on the row of @span. */
void fnl_arrow_end_set_span (FnlArrowEnd *end, FnlSpanRef span);

/* The translated name of @kind, for a legend. */
const char *fnl_arrow_kind_get_title (FnlArrowKind kind);
