/* Shared by the writers of .fnl and of Chrome JSON: the output, and the tests for which parts of a
 * session belong to the exported range. */

#pragma once

#include "fnl-export.h"
#include "fnl-output.h"
#include "fnl-usage.h"

typedef struct
{
  const FnlSession *session;
  FnlRange range;        /* the exported range; unbounded on a side where nothing is cut off */
  const FnlUsage *usage; /* the ids used in `range`; NULL if the whole session is exported */
  FnlOutput *output;
  GCancellable *cancellable;
  gboolean has_failed;
} FnlExport;

void fnl_export_write (FnlExport *self, gconstpointer data, gsize size);
gboolean fnl_export_is_stopped (const FnlExport *self);

/* Whether the time from @start to @end (or FNL_TIME_NONE) overlaps the exported range. */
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

/* Whether the task at @index is exported: its lifetime must overlap the exported range. A task
 * without any times is exported only with the whole session. */
gboolean fnl_export_has_task (const FnlExport *self, FnlTaskIndex index);

/* When @task reached @stage. The start and the end of its execution are clamped to the exported
 * range, like the span that it ran in. Other moments outside that range give FNL_MOMENT_NONE. */
FnlMoment fnl_export_get_task_moment (const FnlExport *self,
                                      const FnlTask *task,
                                      FnlTaskStage stage);

/* A callback that gets a span clamped to the exported range. If its end was clamped, FNL_SPAN_OPEN
 * is cleared. */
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

/* Visits the spans that start before @time. Returns FALSE once the whole lane has been visited. */
gboolean fnl_export_lane_advance (FnlExportLane *self, FnlTime time);

void fnl_export_native (FnlExport *export);
void fnl_export_chrome (FnlExport *export);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlExportLane, fnl_export_lane_free)
