/* Turns events of Chrome's trace event model, in any order, into calls of a builder. Chrome's JSON,
 * Perfetto's legacy events and Android's atrace text all follow that model. */

#pragma once

#include "fnl-track-set.h"

typedef struct
{
  char phase;           /* the letter in Chrome's "ph" */
  char reach;           /* an instant's scope: 'g' (global), 'p' (process), or else its thread */
  FnlTime time;         /* always a valid time, except in metadata events */
  FnlTime duration;     /* see fnl_trace_event_get_range() */
  FnlScopeList *scopes; /* the list of begins and ends of the event's thread */
  FnlProcess *process;
  FnlNameId name;
  FnlSlice category;
  FnlArgs args;

  gboolean has_id;
  guint64 id; /* a hash of Chrome's `id`, `scope` and, for a local id, the process */
  FnlSlice id_text;
  gboolean binds_to_enclosing;

  /* Chrome's `flow_in`, `flow_out` and `bind_id`, which put a flow on the event's own span. */
  gboolean flows_in;
  gboolean flows_out;
  guint64 bind_id;
} FnlTraceEvent;

/* The range of a complete ('X') event. A duration of -1 ns or -1 µs marks a span that was still
 * running, and gives an end of FNL_TIME_NONE. Any other negative one is an error, which
 * FnlTrackWriter reports. */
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
  FNL_EVENT_NOT_SHOWN, /* the event's phase has no place on a timeline */
  FNL_EVENT_UNKNOWN_PHASE,
  FNL_EVENT_NO_ID,
  FNL_EVENT_BAD_VALUE, /* one of a counter event's values is not finite; the others were added */
  FNL_EVENT_LONG_NAME, /* a counter's name or id was truncated */
} FnlEventOutcome;

/* One end of a flow. It is buffered until the input ends, since the track of `scopes` may not be
 * known before. */
typedef struct
{
  FnlTime time;
  guint64 id;
  FnlScopeList *scopes;
  FnlFlowPhase phase;
  FnlFlowBinding binding;
  FnlNameId name; /* the bound span's name for FNL_BIND_TIMER, else the flow's name */
} FnlFlowMark;

typedef struct
{
  FnlTrackSet *tracks;
  FnlNameTable *names; /* the name table of `tracks` */

  /* private */
  FnlPagedArray async_events; /* buffered until the input ends, to be sorted */
  GStringChunk *async_args;
  FnlPagedArray flow_marks;
  FnlPagedArray kernels;
  FnlIdMap kernel_indices; /* hash of a queue and a start time -> index in `kernels` */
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
