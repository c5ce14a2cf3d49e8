/* Flows: arrows between spans. An arrow's ends are stored as times and resolved to spans on demand,
 * so a flow may arrive before its spans. */

#pragma once

#include "fnl-model-types.h"
#include "fnl-paged-array.h"

typedef enum
{
  FNL_BIND_ENCLOSING, /* the flow's end is on the innermost span that contains its time */
  FNL_BIND_NEXT,      /* the flow's end is on the first span that starts at or after its time */
  FNL_BIND_TIMER,     /* the flow's end is on the span of its `timer` that starts at its time */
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
  FnlFlowEnd near; /* the sort key: the start of an outgoing arrow, or the end of an incoming one */
  FnlFlowEnd far;
  const char *name; /* or NULL */
} FnlFlow;

/* The flows of a session. Each arrow is in both arrays. */
typedef struct
{
  FnlPagedArray outgoing; /* packed FnlFlow; `near` is the arrow's start */
  FnlPagedArray incoming; /* packed FnlFlow; `near` is the arrow's end */
} FnlFlows;

typedef enum
{
  /* Opens a chain of arrows. If a flow id has several open chains, its next event continues the
   * oldest. */
  FNL_FLOW_START,
  FNL_FLOW_STEP,   /* continues a chain, with an arrow from the chain's last event */
  FNL_FLOW_FINISH, /* like FNL_FLOW_STEP, but also closes the chain */
  FNL_FLOW_TARGET, /* gets an arrow from the flow id's latest source, which may have many targets */
  FNL_FLOW_SOURCE, /* later targets with the same flow id get their arrows from here */
  /* Acts as FNL_FLOW_TARGET if the flow id has a source, then as FNL_FLOW_SOURCE. */
  FNL_FLOW_RELAY,
  FNL_FLOW_LAST_TARGET, /* like FNL_FLOW_TARGET, but the flow id has no source afterwards */
} FnlFlowPhase;
