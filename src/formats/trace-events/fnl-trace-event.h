/* An event of Chrome's trace event model, which its JSON, Perfetto's legacy events and Android's
 * atrace text all follow. */

#pragma once

#include "fnl-track-set.h"

G_BEGIN_DECLS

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

G_END_DECLS
