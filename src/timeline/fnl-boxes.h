/* What a row looks like at one zoom: at most one box for each column, whatever the row holds. */

#pragma once

#include "fnl-gpu.h"
#include "fnl-row.h"
#include "fnl-viewport.h"

G_BEGIN_DECLS

typedef struct
{
  int left; /* columns; `right` is not included */
  int right;
  FnlSpan span; /* of several in one column, the longest */
} FnlSpanBox;

/* @boxes needs room for the viewport's width. Returns how many there are. */
guint fnl_boxes_of_row (const FnlRow *row, const FnlViewport *viewport, FnlSpanBox *boxes);

typedef struct
{
  int left;
  int right;
  FnlFenceOperation operation;
  int label_room; /* the free columns after it; 0 when they are too few for a label */
  guint64 first;  /* its markers; the last is the one that it shows */
  guint64 end;
} FnlFenceBox;

/* @samples (FnlTime) starts empty and is kept for the next call, which it only speeds up. */
guint fnl_boxes_of_fences (const FnlPagedArray *markers,
                           const FnlViewport *viewport,
                           GArray *samples,
                           FnlFenceBox *boxes);

/* Steps through the columns that hold elements of an array sorted by time. */
typedef struct
{
  int column;
  guint64 first; /* the elements in it */
  guint64 end;

  /* private */
  const FnlPagedArray *array;
  const FnlViewport *viewport;
  double shift;
  const guint64 *guesses; /* at the end of each column; or NULL */
} FnlColumns;

/* An element is in the column that its x lies in, or with @to_nearest the one that it rounds to. */
void fnl_columns_init (FnlColumns *columns,
                       const FnlPagedArray *array,
                       const FnlViewport *viewport,
                       gboolean to_nearest);
gboolean fnl_columns_next (FnlColumns *columns);

G_END_DECLS
