/* The baseline that a stack tree is compared with. */

#pragma once

#include "fnl-context-tree-private.h"
#include "fnl-stack-tree.h"

/* Fills @contexts with the baseline that @options ask for, under the timer ids of @session. Sets
 * @scale to the factor that makes its times comparable with those of @query. */
gboolean fnl_stack_baseline_fill (FnlContextTree *contexts,
                                  double *scale,
                                  FnlSession *session,
                                  const FnlQuery *query,
                                  const FnlStackOptions *options,
                                  GCancellable *cancellable,
                                  GError **error);

static inline guint
fnl_stack_options_get_limit (const FnlStackOptions *options)
{
  return options->is_inverted ? FNL_MAX_INVERTED_STACKS : FNL_MAX_STACK_NODES;
}

/* Sets @error because listing the stacks was cancelled or exceeded @limit. Returns FALSE. */
gboolean fnl_stacks_refuse (guint limit, GCancellable *cancellable, GError **error);
