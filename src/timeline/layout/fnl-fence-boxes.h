/* What a row of fence markers looks like at one zoom: each column shows its latest marker, and
 * neighbouring columns of one kind form a box. */

#pragma once

#include "fnl-gpu.h"
#include "fnl-viewport.h"

G_BEGIN_DECLS

typedef struct
{
  int left; /* columns; `right` is not included */
  int right;
  int label_room; /* the free columns after it; 0 when they are too few for a label */
  guint64 first;  /* its markers */
  guint64 end;
  FnlFenceMarker latest; /* the one that it shows */
} FnlFenceBox;

/* @boxes needs room for the viewport's width. @samples (FnlTime) starts empty and is kept for the
 * next call, which it only speeds up. */
guint fnl_boxes_of_fences (const FnlPagedArray *markers,
                           const FnlViewport *viewport,
                           GArray *samples,
                           FnlFenceBox *boxes);

G_END_DECLS
