/* Arrows between spans. Their ends are kept as times, and bound to spans when asked for, so a flow
 * may arrive before its spans. */

#pragma once

#include "fnl-model-types.h"
#include "fnl-paged-array.h"

typedef enum
{
  FNL_BIND_ENCLOSING, /* the innermost span that holds the time */
  FNL_BIND_NEXT,      /* the first span that starts at or after the time */
  FNL_BIND_TIMER,     /* the span of `timer` that starts at the time */
} FnlFlowBinding;

typedef struct
{
  FnlTime time;
  FnlTrackId track;
  FnlFlowBinding binding;
  FnlTimerId timer;
} FnlFlowEnd;

typedef struct
{
  FnlFlowEnd near; /* the end by which the flow's array is sorted */
  FnlFlowEnd far;
  const char *name; /* or NULL */
} FnlFlow;

/* The flows of a session. Each arrow is in both arrays. */
typedef struct
{
  FnlPagedArray outgoing; /* packed FnlFlow, `near` being where it starts */
  FnlPagedArray incoming; /* packed FnlFlow, `near` being where it ends */
} FnlFlows;

typedef enum
{
  FNL_FLOW_START,  /* opens a chain; an id may have several open, and the oldest goes on first */
  FNL_FLOW_STEP,   /* an arrow from the chain's last event */
  FNL_FLOW_FINISH, /* like a step, and closes the chain */
  FNL_FLOW_TARGET, /* an arrow from the id's latest source, which may have many targets */
  FNL_FLOW_SOURCE, /* becomes the id's latest source */
  FNL_FLOW_RELAY,  /* a target if the id has a source, then a source */
  FNL_FLOW_LAST_TARGET, /* a target, after which the id has no source */
} FnlFlowPhase;
