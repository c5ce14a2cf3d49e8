/* What the call trees of timers and of sampled functions share. */

#pragma once

#include "fnl-call-tree.h"
#include "stacks/fnl-context-tree-private.h"

/* Makes a table with the FnlCallColumn columns and a row for each node of @tree. The tree's keys
 * are functions if @is_sampled, and timers otherwise. */
FnlTable *fnl_call_table_new (FnlSession *session, const FnlContextTree *tree, gboolean is_sampled);
