/* Walks the spans of a query as trees, on all cores. */

#pragma once

#include "fnl-lane-slices-private.h"

/* One level of the path from the outermost span to the span that the walk is visiting. */
typedef struct
{
  FnlTimerId timer;
  guint node;
  gboolean is_wanted;
} FnlWalkLevel;

/* A batch of a slice's spans, in depth-first order. Their timer ids are the canonical ones. */
typedef struct
{
  const FnlSpan *spans;
  guint n_spans;
  FnlLaneSlice slice;
  guint worker;

  /* State that the callback keeps from one batch of a slice to the next. It starts as zeros. */
  FnlWalkLevel *path; /* the current span and its ancestors, indexed by depth */
  FnlTime time;
  guint64 state;
} FnlWalkBatch;

/* Called for each batch of spans. Returning FALSE ends the whole walk. */
typedef gboolean (*FnlWalkFunc) (FnlWalkBatch *batch, gpointer data);

/* Calls @func for each batch of the spans of @query. Returns FALSE if @func or @cancellable ended
 * the walk. */
gboolean fnl_spans_walk (const FnlSession *session,
                         const FnlQuery *query,
                         FnlWalkFunc func,
                         gpointer data,
                         GCancellable *cancellable);
