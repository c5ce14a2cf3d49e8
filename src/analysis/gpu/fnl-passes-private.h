/* The interface between fnl-passes.c, which chooses the outermost passes, and fnl-passes-merge.c,
 * which sums them up. */

#pragma once

#include "fnl-passes.h"

/* An outermost pass, and the index of the frame that it belongs to. */
typedef struct
{
  guint64 frame;
  FnlSpanRef span;
} FnlRootPass;

/* Merges the spans under @roots (FnlRootPass, sorted by frame) into @self, and computes all
 * figures. */
void fnl_passes_merge (FnlPasses *self, const GArray *roots, GCancellable *cancellable);
