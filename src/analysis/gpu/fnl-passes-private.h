#pragma once

#include "fnl-passes.h"

G_BEGIN_DECLS

/* An outermost pass, and the index of the frame that it belongs to. */
typedef struct
{
  guint64 frame;
  FnlSpanRef span;
} FnlRootPass;

/* Adds the passes under @roots (FnlRootPass, by frame) to those that @self has, and works out all
 * figures. */
void fnl_passes_merge (FnlPasses *self, const GArray *roots, GCancellable *cancellable);

G_END_DECLS
