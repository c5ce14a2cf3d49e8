/* What the call trees of timers and of sampled functions share. */

#pragma once

#include "fnl-call-tree.h"
#include "stacks/fnl-context-tree-private.h"

/* A table of FnlCallColumn over the nodes of @tree, whose keys are timers or else functions. */
FnlTable *fnl_call_table_new (FnlSession *session, const FnlContextTree *tree, gboolean is_sampled);
