/* The track writer's state. fnl-track-scopes.c handles the spans that come in order of time,
 * fnl-track-staging.c those that do not, and fnl-track-writer.c all other data. */

#pragma once

#include "fnl-builder.h"
#include "fnl-id-map.h"
#include "fnl-row-writer-private.h"

/* The end of a span that has not ended. */
#define FNL_END_UNKNOWN G_MAXINT64

/* One depth of a lane: its row, and the span that is open at that depth. */
typedef struct
{
  FnlTime start;
  FnlTime end;
  FnlBlobRef args;
  guint64 family;
  FnlTimerId timer;
  gboolean has_children;
  FnlRowWriter *row;
} FnlLaneLevel;

typedef struct
{
  FnlLaneLevel *levels;
  guint n_levels;
  guint depth; /* the number of open spans */
  const FnlRowOptions *row_options;
  /* Links the lanes whose outermost span never ends and has the same `family`: the index of the
   * previous such lane, or FNL_ID_MAP_MISSING. */
  guint64 next_endless;
  guint index;
} FnlLaneWriter;

typedef struct
{
  FnlTime start;
  FnlTime end;
  FnlTimerId timer;
  guint32 extra; /* 1 + the span's index in `staged_extras`, or 0 for none */
} FnlStagedSpan;

typedef struct
{
  FnlBlobRef args;
  guint64 family;
} FnlStagedExtra;

/* Turns intervals, sorted by start, into the row of their union. */
typedef struct
{
  FnlRowWriter *row;
  FnlSpan last; /* the latest interval, which may still grow */
  guint64 n_taken;
} FnlLineWriter;

struct _FnlTrackWriter
{
  FnlBuilder *builder;
  FnlTrackId id;
  FnlTrackKind kind;
  FnlTrackInfo info;
  FnlRange extent;    /* start > end until the track has data */
  FnlTrack *snapshot; /* the latest snapshot of the track */
  gboolean changed;   /* the track has changed since `snapshot` was made */

  GPtrArray *lanes; /* FnlLaneWriter */

  FnlLaneWriter *scope_lane; /* the lane for begins and ends; NULL until the first */
  FnlTime scope_time;
  guint64 n_scopes_too_deep; /* open spans that were left out, being too deep */

  /* The lanes that are searched for room for any span. Lanes whose outermost span never ends are
   * left out: there may be thousands, and each takes only spans of that span's `family`. */
  GPtrArray *reusable_lanes; /* FnlLaneWriter, in the order of `lanes` */
  /* From a span `family` to the index of the latest lane whose outermost span is of that family and
   * never ends. */
  FnlIdMap endless_lanes;

  FnlStagedSpan *staged;
  gsize n_staged;
  gsize n_staged_sorted;
  gsize staged_capacity;
  GArray *staged_extras;

  FnlPagedArray instants;
  FnlPagedArray work;
  FnlPagedArray stalls;
  FnlPagedArray running; /* FnlRange */
  FnlPagedArray fence_markers;
  FnlLineWriter lines[FNL_N_LINES];
  FnlBlobArena heap;
};

FnlTrackWriter *fnl_track_writer_new (FnlBuilder *builder, FnlTrackId id, FnlTrackKind kind);
void fnl_track_writer_free (FnlTrackWriter *self);

/* Returns a snapshot of the track. Its open spans are clipped to @extent, and run to its end. */
FnlTrack *fnl_track_writer_snapshot (FnlTrackWriter *self, FnlRange extent);
void fnl_track_writer_drop_before (FnlTrackWriter *self, FnlTime time);

/* Frees the buffers of a track whose data has all been dropped. */
void fnl_track_writer_shrink (FnlTrackWriter *self);

/* Widens the track's extent to include @time, or reports an invalid time and returns FALSE. */
gboolean fnl_track_writer_accept_time (FnlTrackWriter *self, FnlTime time);

FnlBlobRef fnl_track_writer_keep_args (FnlTrackWriter *self, FnlTime time, FnlArgs args);

/* Copies *@args to a new arena entry and updates *@args, so that the arguments survive when the
 * data before @time is dropped. Does nothing if @args is NULL. */
void fnl_track_writer_renew_args (FnlTrackWriter *self, FnlBlobRef *args, FnlTime time);

FnlLaneWriter *fnl_track_writer_add_lane (FnlTrackWriter *self);
void fnl_track_writer_report_too_deep (FnlTrackWriter *self, FnlTime time);

/* Adds a level below the lane's deepest. Returns FALSE at FNL_MAX_DEPTH. */
gboolean fnl_lane_writer_deepen (FnlLaneWriter *lane);

/* The open span at @depth, with the flags that it needs if it ends at @end. */
static inline FnlSpan
fnl_lane_writer_get_span (const FnlLaneWriter *lane, guint depth, FnlTime end)
{
  const FnlLaneLevel *level = &lane->levels[depth];
  FnlSpan span = { level->start, end, level->timer };

  if (G_UNLIKELY (span.start == end))
    span.flags = (depth > 0 && level[-1].start == end ? FNL_SPAN_LEADING : 0)
                 | (level->has_children ? FNL_SPAN_EMPTY_PARENT : 0);

  return span;
}
