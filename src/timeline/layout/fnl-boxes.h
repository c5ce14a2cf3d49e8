/* Reduces a row of spans or fence markers to at most one box for each pixel column. */

#pragma once

#include "fnl-gpu.h"
#include "fnl-viewport.h"
#include "spans/fnl-row.h"

typedef struct
{
  int left; /* columns; `right` is not included */
  int right;
  FnlSpan span; /* the longest of the spans that share the box */
} FnlSpanBox;

/* Fills @boxes, which needs room for one more than the viewport's width, and returns their
 * number. */
guint fnl_boxes_of_row (const FnlRow *row, const FnlViewport *viewport, FnlSpanBox *boxes);

/* Asks the disk in advance for the chunks that fnl_boxes_of_row() will read. */
void fnl_boxes_prefetch_row (const FnlRow *row, const FnlViewport *viewport);

/* Each column shows its latest marker, and neighbouring columns that show the same operation
 * (signal or wait) form one box. */
typedef struct
{
  int left; /* columns; `right` is not included */
  int right;
  int label_room; /* the free columns after it; 0 when they are too few for a label */
  guint64 first;  /* the indices of the markers that it stands for */
  guint64 end;
  FnlFenceMarker latest; /* the marker that it shows; without label room, only its operation */
} FnlFenceBox;

/* Fills @boxes, which needs room for the viewport's width, and returns their number. @times
 * (FnlTime) is a search index of every 64th marker; pass it empty at first, and keep it for later
 * calls. */
guint fnl_boxes_of_fences (const FnlPagedArray *markers,
                           const FnlViewport *viewport,
                           GArray *times,
                           FnlFenceBox *boxes);

/* The side of the triangle that marks a signal or a wait, at the left of its box. */
#define FNL_FENCE_MARK_SIZE 8

/* Only this many of a box's latest markers are looked at, so that dense rows stay quick. */
#define FNL_MAX_MARKERS_CHECKED 8

/* The index of the latest marker of @operation in @box, or the box's `end`. */
guint64 fnl_fence_box_find (const FnlFenceBox *box,
                            const FnlPagedArray *markers,
                            FnlFenceOperation operation);

/* Steps through the columns that hold elements of an array sorted by time. */
typedef struct
{
  int column;
  guint64 first; /* the indices of the elements in the current column */
  guint64 end;

  /* private */
  const FnlPagedArray *array;
  const FnlViewport *viewport;
  double shift;
} FnlColumns;

/* An element belongs to the column that contains its x. With @to_nearest, x is rounded first. */
void fnl_columns_init (FnlColumns *columns,
                       const FnlPagedArray *array,
                       const FnlViewport *viewport,
                       gboolean to_nearest);
gboolean fnl_columns_next (FnlColumns *columns);
