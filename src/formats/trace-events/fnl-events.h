/* Turns events of Chrome's trace event model, in any order, into calls of a builder. Chrome's JSON,
 * Perfetto's legacy events and Android's atrace text all follow that model. */

#pragma once

#include "fnl-track-set.h"

typedef struct
{
  char phase;           /* "ph" */
  char reach;           /* of an instant: 'g', 'p', or anything else for its thread */
  FnlTime time;         /* valid, except for metadata */
  FnlTime duration;     /* see fnl_trace_event_get_range() */
  FnlScopeList *scopes; /* of its thread */
  FnlProcess *process;
  FnlNameId name;
  FnlSlice category;
  FnlArgs args;

  gboolean has_id;
  guint64 id; /* a hash of the id, its scope, and the process if the id is local */
  FnlSlice id_text;
  gboolean binds_to_enclosing;

  /* Chrome's `flow_in`, `flow_out` and `bind_id`, which put a flow on the event's own span. */
  gboolean flows_in;
  gboolean flows_out;
  guint64 bind_id;
} FnlTraceEvent;

/* A duration of -1 marks a span that was still running, whose end is FNL_TIME_NONE. Writers give
 * that in microseconds. Any other negative one is a fault, which the track's writer reports. */
static inline FnlRange
fnl_trace_event_get_range (FnlTime start, FnlTime duration)
{
  return (FnlRange){ start, duration == -1 || duration == -FNL_MICROSECOND
                                ? FNL_TIME_NONE
                                : MAX (start + duration, -FNL_TIME_LIMIT) };
}

typedef enum
{
  FNL_EVENT_TAKEN,
  FNL_EVENT_NOT_SHOWN, /* of a phase that has no place on a timeline */
  FNL_EVENT_UNKNOWN_PHASE,
  FNL_EVENT_NO_ID,
  FNL_EVENT_BAD_VALUE, /* a value of a counter is no finite number; the others were taken */
  FNL_EVENT_LONG_NAME, /* of a counter; it was cut */
} FnlEventOutcome;

/* One end of a flow. It is held until the track of its `scopes` is known. */
typedef struct
{
  FnlTime time;
  guint64 id;
  FnlScopeList *scopes;
  FnlFlowPhase phase;
  FnlFlowBinding binding;
  FnlNameId name; /* of the span for FNL_BIND_TIMER, else of the flow */
} FnlFlowMark;

typedef struct
{
  FnlTrackSet *tracks;
  FnlNameTable *names; /* the name table of `tracks` */

  /* private */
  FnlPagedArray async_events; /* held until the input ends */
  GStringChunk *async_args;
  FnlPagedArray flow_marks;
  FnlPagedArray kernels;
  FnlIdMap kernel_indices; /* by queue and start */
  GArray *counters;
  FnlIdMap counter_indices;
} FnlEvents;

FnlEvents *fnl_events_new (FnlBuilder *builder);
void fnl_events_free (FnlEvents *self);

FnlEventOutcome fnl_events_add (FnlEvents *self, const FnlTraceEvent *event);

void fnl_events_add_flow_mark (FnlEvents *self, const FnlFlowMark *mark);

/* Adds the problem that @outcome stands for, if any. @offset is that of the event in the input. */
void fnl_events_report (FnlEvents *self, FnlEventOutcome outcome, char phase, guint64 offset);

/* The counter of that process and name, made on first use. */
FnlCounterId fnl_events_get_counter (FnlEvents *self, FnlProcess *process, FnlSlice name);

void fnl_events_finish (FnlEvents *self);
