/* Holds the ends of flows until their tracks are known. A flow that ends on a GPU kernel also tells
 * when, and by which thread, that was launched. */

#pragma once

#include "fnl-track-set.h"

typedef struct
{
  FnlTime time;
  guint64 id;
  FnlScopeList *scopes;
  FnlFlowPhase phase;
  FnlFlowBinding binding;
  FnlNameId name; /* of the span for FNL_BIND_TIMER, else of the flow */
} FnlFlowMark;

typedef struct _FnlFlowList FnlFlowList;

FnlFlowList *fnl_flow_list_new (FnlTrackSet *tracks);
void fnl_flow_list_free (FnlFlowList *self);

void fnl_flow_list_add (FnlFlowList *self, const FnlFlowMark *mark);

/* Notes a kernel, which becomes a batch of work on @queue. The caller adds its span. */
void fnl_flow_list_add_kernel (FnlFlowList *self,
                               FnlEventTrack *queue,
                               FnlRange range,
                               FnlNameId name);

void fnl_flow_list_finish (FnlFlowList *self);
