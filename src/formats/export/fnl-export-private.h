/* What the writers of .fnl and of Chrome JSON share: the output, and which parts of a session
 * belong to the exported range. */

#pragma once

#include "fnl-export.h"
#include "fnl-output.h"
#include "fnl-usage.h"

typedef struct
{
  const FnlSession *session;
  FnlRange range;        /* unbounded on a side where nothing is cut off */
  const FnlUsage *usage; /* NULL where nothing is cut, and every name is written */
  FnlOutput *output;
  GCancellable *cancellable;
  gboolean has_failed;
} FnlExport;

void fnl_export_write (FnlExport *self, gconstpointer data, gsize size);
gboolean fnl_export_is_stopped (const FnlExport *self);

/* Whether something from @start to @end, which may be FNL_TIME_NONE, meets the range. */
gboolean fnl_export_meets (const FnlExport *self, FnlTime start, FnlTime end);

static inline FnlTime
fnl_export_clamp (const FnlExport *self, FnlTime time)
{
  return CLAMP (time, self->range.start, self->range.end);
}

/* Loops over a counter's values in @range, starting with the one that holds at its start. */
#define FNL_EXPORT_FOR_VALUES(item, counter, range)                                                \
  FNL_FOR_INDICES (FnlCounterValue, item, &(counter)->values,                                      \
                   fnl_export_find_first_value (counter, (range).start),                           \
                   fnl_paged_array_search (&(counter)->values, (range).end))

guint64 fnl_export_find_first_value (const FnlCounter *counter, FnlTime time);

FnlArgs fnl_export_get_bookmark_args (const FnlExport *self, const FnlMarker *bookmark);

gboolean fnl_export_keeps_name (const FnlExport *self, FnlIdKind kind, guint64 id);
gboolean fnl_export_keeps_snapshot (const FnlExport *self, const FnlGpuMemorySnapshot *snapshot);
gboolean fnl_export_keeps_problem (const FnlExport *self, const FnlProblem *problem);

/* Whether the task at @index is exported, which it is if its life meets the range. A task that the
 * trace only refers to by id is kept when nothing is cut. */
gboolean fnl_export_has_task (const FnlExport *self, FnlTaskIndex index);

/* When @task reached @stage. The start and the end of its execution are clamped to the range, like
 * the span that it ran in. Other moments outside the range are FNL_MOMENT_NONE. */
FnlMoment fnl_export_get_task_moment (const FnlExport *self,
                                      const FnlTask *task,
                                      FnlTaskStage stage);

/* A callback that gets a span cut to the range. A span whose end was cut is no longer flagged as
 * open. */
typedef void (*FnlExportSpanFunc) (const FnlSpan *span, FnlArgs args, gpointer data);

typedef struct _FnlExportLane FnlExportLane;

/* Walks the spans of a lane in order of nesting. @enter is called before a span's children and
 * @leave after them; either may be NULL. */
FnlExportLane *fnl_export_lane_new (const FnlExport *export,
                                    const FnlTrack *track,
                                    guint lane,
                                    FnlExportSpanFunc enter,
                                    FnlExportSpanFunc leave,
                                    gpointer data);
void fnl_export_lane_free (FnlExportLane *self);

/* Visits the spans that start before @time. Returns FALSE once the lane's last span has been left.
 */
gboolean fnl_export_lane_advance (FnlExportLane *self, FnlTime time);

void fnl_export_native (FnlExport *export);
void fnl_export_chrome (FnlExport *export);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlExportLane, fnl_export_lane_free)
