/* A track of a snapshot: a thread, a GPU queue or the like. Read-only. */

#pragma once

#include "fnl-gpu.h"
#include "spans/fnl-row.h"

/* A lane holds spans that nest, in one row for each depth. A span's parent is in the row above. */
typedef struct
{
  FnlRow *rows;
  guint n_rows;
} FnlLane;

typedef enum
{
  FNL_LINE_BUSY, /* the times when a GPU queue was executing, or a thread was on a core */
  /* The times when a GPU queue was stalled, or a thread was ready but had no core. */
  FNL_LINE_WAITING,
  FNL_N_LINES,
} FnlLineKind;

/* An instant on a track, or a bookmark of the session. Its FnlBlobRefs point into the `heap` arena
 * of that track or session. */
typedef struct
{
  FnlTime time;
  FnlBlobRef text;
  FnlBlobRef args;
} FnlMarker;

typedef struct
{
  const char *name;
  const char *group;  /* the name of the process or of Unreal's thread group, or NULL */
  gint64 group_order; /* groups with a lower value are shown first */
  gint64 order;       /* the track's sort key within its group */
  guint64 system_id;  /* the operating system's number for a thread or a core */
} FnlTrackInfo;

typedef struct
{
  FnlTrackId id;
  FnlTrackKind kind;
  FnlTrackInfo info;

  FnlLane *lanes;
  guint n_lanes;
  guint64 n_spans; /* including spans that never ended */
  guint64 n_open_spans;

  FnlPagedArray instants; /* FnlMarker, by time */
  FnlPagedArray work;     /* packed FnlGpuWork, by start; batches may overlap */
  /* Packed FnlRange, by start: GPU stalls, or a thread's waits for a core. */
  FnlPagedArray stalls;
  FnlPagedArray fence_markers; /* packed FnlFenceMarker, by time */
  /* The merged busy intervals and the merged waiting intervals, for drawing and for totals. */
  FnlRow lines[FNL_N_LINES];
  FnlBlobArena heap;
} FnlTrack;

FnlTrack *fnl_track_ref (FnlTrack *self);
void fnl_track_unref (FnlTrack *self);

/* The row at @depth of @lane, or NULL if the track has none. */
const FnlRow *fnl_track_get_row (const FnlTrack *self, guint lane, guint depth);

gboolean fnl_track_is_empty (const FnlTrack *self);

FnlArgs fnl_track_get_span_args (const FnlTrack *self, FnlSpanRef ref);
FnlArgs fnl_track_get_args (const FnlTrack *self, FnlBlobRef ref);

/* The arguments of the span @index of @row, for a caller that iterates over the row in order.
 * @cursor keeps the position between calls, and must start as 0. */
FnlArgs fnl_track_next_span_args (const FnlTrack *self,
                                  const FnlRow *row,
                                  guint64 index,
                                  guint64 *cursor);

/* The functions that return an FnlSpanRef give FNL_SPAN_REF_NONE if there is no such span. */

/* The deepest span that contains @time, its edges included. If several lanes have one, the span
 * that started last wins. */
FnlSpanRef fnl_track_find_innermost (const FnlTrack *self, FnlTime time);

/* The first span that starts at or after @time. On a tie, the outermost wins. */
FnlSpanRef fnl_track_find_next (const FnlTrack *self, FnlTime time);

/* The reference to @span, which an FnlSpanWalker of @lane returned. */
FnlSpanRef fnl_track_find_span (const FnlTrack *self, guint lane, const FnlSpan *span);

FnlSpanRef fnl_track_get_parent (const FnlTrack *self, FnlSpanRef ref);

/* Gets the indices, from @first up to @end, of the children of @ref in the row below it. */
void fnl_track_get_children (const FnlTrack *self, FnlSpanRef ref, guint64 *first, guint64 *end);

/* The latest-starting GPU batch that contains @time, or FNL_GPU_WORK_NONE. */
FnlGpuWork fnl_track_find_work (const FnlTrack *self, FnlTime time);

/* The latest-starting stall that contains @time. If there is none, both ends are FNL_TIME_NONE. */
FnlRange fnl_track_find_stall (const FnlTrack *self, FnlTime time);

gsize fnl_track_get_memory_size (const FnlTrack *self);
