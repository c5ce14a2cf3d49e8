/* Turns trace events, in any order, into calls of a builder. */

#pragma once

#include "fnl-async-spans.h"
#include "fnl-flow-list.h"

G_BEGIN_DECLS

typedef enum
{
  FNL_EVENT_TAKEN,
  FNL_EVENT_NOT_SHOWN, /* of a phase that has no place on a timeline */
  FNL_EVENT_UNKNOWN_PHASE,
  FNL_EVENT_NO_ID,
  FNL_EVENT_BAD_VALUE, /* a value of a counter is no finite number; the others were taken */
  FNL_EVENT_LONG_NAME, /* of a counter; it was cut */
} FnlEventOutcome;

typedef struct
{
  FnlTrackSet *tracks;
  FnlNameTable *names; /* those of `tracks` */
  FnlFlowList *flows;

  /* private */
  FnlAsyncSpans *async_spans;
  GArray *counters;
  FnlIdMap counter_indices;
} FnlEvents;

FnlEvents *fnl_events_new (FnlBuilder *builder);
void fnl_events_free (FnlEvents *self);

FnlEventOutcome fnl_events_add (FnlEvents *self, const FnlTraceEvent *event);

/* Adds the problem that @outcome stands for, if any. @offset is that of the event in the input. */
void fnl_events_report (FnlEvents *self, FnlEventOutcome outcome, char phase, guint64 offset);

/* The counter of that process and name, made on first use. */
FnlCounterId fnl_events_get_counter (FnlEvents *self, FnlProcess *process, FnlSlice name);

void fnl_events_finish (FnlEvents *self);

G_END_DECLS
