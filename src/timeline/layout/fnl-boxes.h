/* Reduces a row of spans or fence markers to at most one box for each pixel column. */

#pragma once

#include "fnl-gpu.h"
#include "fnl-viewport.h"
#include "spans/fnl-row.h"

typedef struct
{
  int left; /* in pixel columns; `right` is exclusive */
  int right;
  FnlSpan span; /* the longest of the spans that share the box */
} FnlSpanBox;

/* Fills @boxes with the visible spans of @row, and returns the number of boxes. @boxes needs room
 * for the viewport's width plus one. */
guint fnl_boxes_of_row (const FnlRow *row, const FnlViewport *viewport, FnlSpanBox *boxes);

/* Starts read-ahead of the mapped chunks that fnl_boxes_of_row() will read. */
void fnl_boxes_prefetch_row (const FnlRow *row, const FnlViewport *viewport);

/* A box of fence markers. Each pixel column shows its latest marker, and neighbouring columns that
 * show the same operation (signal or wait) form one box. */
typedef struct
{
  int left; /* in pixel columns; `right` is exclusive */
  int right;
  int label_room; /* free columns after the box; 0 if too few for a label */
  guint64 first;  /* the box stands for the markers from `first` up to `end` */
  guint64 end;
  FnlFenceMarker latest; /* the marker shown; without `label_room`, only `operation` is set */
} FnlFenceBox;

/* Fills @boxes with the visible @markers, and returns the number of boxes. @boxes needs room for
 * the viewport's width. @times (FnlTime) caches the time of every 64th marker; pass it empty at
 * first, and keep it for later calls. */
guint fnl_boxes_of_fences (const FnlPagedArray *markers,
                           const FnlViewport *viewport,
                           GArray *times,
                           FnlFenceBox *boxes);

/* The size in pixels of the triangle that marks a signal or a wait, at the left of its box. */
#define FNL_FENCE_MARK_SIZE 8

/* fnl_fence_box_find() searches only this many of a box's latest markers, to stay quick. */
#define FNL_MAX_MARKERS_CHECKED 8

/* The index of the latest marker with @operation in @box, or the box's `end` if none is found. */
guint64 fnl_fence_box_find (const FnlFenceBox *box,
                            const FnlPagedArray *markers,
                            FnlFenceOperation operation);

/* An iterator over the pixel columns that hold elements of an array sorted by time. */
typedef struct
{
  int column;
  guint64 first; /* the current column has the elements from `first` up to `end` */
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
