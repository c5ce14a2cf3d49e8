/* Reduces a row of fence markers to boxes: each pixel column shows its latest marker, and
 * neighbouring columns that show the same operation (signal or wait) form one box. */

#pragma once

#include "fnl-gpu.h"
#include "fnl-viewport.h"

G_BEGIN_DECLS

typedef struct
{
  int left; /* columns; `right` is not included */
  int right;
  int label_room; /* the free columns after it; 0 when they are too few for a label */
  guint64 first;  /* the indices of the markers that it stands for */
  guint64 end;
  FnlFenceMarker latest; /* the marker that it shows */
} FnlFenceBox;

/* @boxes needs room for the viewport's width. Returns how many boxes there are. @times (FnlTime) is
 * a search index of every 64th marker; pass it empty at first, and keep it for later calls. */
guint fnl_boxes_of_fences (const FnlPagedArray *markers,
                           const FnlViewport *viewport,
                           GArray *times,
                           FnlFenceBox *boxes);

G_END_DECLS
