/* Walks the spans of a query as trees, on all cores. */

#pragma once

#include "fnl-lane-slices-private.h"

/* What one worker knows of the path to the span that it is at. */
typedef struct
{
  FnlTimerId timer;
  guint node;
  gboolean is_wanted;
} FnlWalkLevel;

/* The next spans of a slice. Each comes after its ancestors, and has its canonical timer. */
typedef struct
{
  const FnlSpan *spans;
  guint n_spans;
  FnlLaneSlice slice;
  guint worker;

  /* For the callback, from one batch of the slice to the next. They start as zeros. */
  FnlWalkLevel *path; /* by depth */
  FnlTime time;
  guint64 state;
} FnlWalkBatch;

/* Returning FALSE ends the whole walk. */
typedef gboolean (*FnlWalkFunc) (FnlWalkBatch *batch, gpointer data);

/* Returns FALSE if @func or @cancellable ended the walk. */
gboolean fnl_spans_walk (const FnlSession *session,
                         const FnlQuery *query,
                         FnlWalkFunc func,
                         gpointer data,
                         GCancellable *cancellable);
