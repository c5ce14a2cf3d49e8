#include "config.h"

#include <glib/gi18n-lib.h>

#include "fnl-error.h"
#include "fnl-export-private.h"
#include "spans/fnl-span-walker.h"

#define N_BUFFERED 64

typedef struct
{
  FnlSpan span;
  FnlArgs args;
} OpenSpan;

struct _FnlExportLane
{
  const FnlExport *export;
  const FnlTrack *track;
  guint lane;
  FnlExportSpanFunc enter;
  FnlExportSpanFunc leave;
  gpointer data;

  FnlSpanWalker *walker;
  FnlSpan buffer[N_BUFFERED];
  guint n_buffered;
  guint n_used;
  guint64 *next_indices; /* for each row seen so far, the index of its next span */
  guint n_rows_seen;
  OpenSpan *open;
  guint depth;
};

FnlExportLane *
fnl_export_lane_new (const FnlExport *export,
                     const FnlTrack *track,
                     guint lane,
                     FnlExportSpanFunc enter,
                     FnlExportSpanFunc leave,
                     gpointer data)
{
  FnlExportLane *self = g_new (FnlExportLane, 1);

  *self = (FnlExportLane){
    export,
    track,
    lane,
    enter,
    leave,
    data,
    .walker = fnl_span_walker_new (&track->lanes[lane], export->range),
    .next_indices = g_new (guint64, track->lanes[lane].n_rows),
    .open = g_new (OpenSpan, track->lanes[lane].n_rows),
  };

  return self;
}

void
fnl_export_lane_free (FnlExportLane *self)
{
  fnl_span_walker_free (self->walker);
  g_free (self->next_indices);
  g_free (self->open);
  g_free (self);
}

static void
leave_down_to (FnlExportLane *self, guint depth)
{
  for (; self->depth > depth; self->depth--)
    if (self->leave != NULL)
      self->leave (&self->open[self->depth - 1].span, self->open[self->depth - 1].args, self->data);
}

static void
visit (FnlExportLane *self, const FnlSpan *span)
{
  FnlSpanRef ref = { self->track->id, self->lane, span->depth };
  OpenSpan *open;

  if (span->depth == self->n_rows_seen)
    self->next_indices[self->n_rows_seen++] =
        fnl_track_find_span (self->track, self->lane, span).index;
  ref.index = self->next_indices[span->depth]++;

  leave_down_to (self, span->depth);
  if (span->depth > self->depth || !fnl_span_is_in_range (span, self->export->range))
    return;

  open = &self->open[self->depth++];
  *open = (OpenSpan){ *span, fnl_track_get_span_args (self->track, ref) };
  open->span.start = fnl_export_clamp (self->export, span->start);
  open->span.end = fnl_export_clamp (self->export, span->end);
  if (open->span.end < span->end)
    open->span.flags &= ~FNL_SPAN_OPEN;

  if (self->enter != NULL)
    self->enter (&open->span, open->args, self->data);
}

gboolean
fnl_export_lane_advance (FnlExportLane *self, FnlTime time)
{
  do
    {
      for (; self->n_used < self->n_buffered; self->n_used++)
        {
          if (self->buffer[self->n_used].start >= time)
            return TRUE;
          visit (self, &self->buffer[self->n_used]);
        }

      self->n_used = 0;
      self->n_buffered = fnl_export_is_stopped (self->export)
                             ? 0
                             : fnl_span_walker_read (self->walker, self->buffer, N_BUFFERED);
    }
  while (self->n_buffered > 0);

  leave_down_to (self, 0);
  return FALSE;
}

void
fnl_export_write (FnlExport *self, gconstpointer data, gsize size)
{
  self->has_failed |= !fnl_output_write (self->output, data, size);
}

gboolean
fnl_export_is_stopped (const FnlExport *self)
{
  return self->has_failed || g_cancellable_is_cancelled (self->cancellable);
}

gboolean
fnl_export_meets (const FnlExport *self, FnlTime start, FnlTime end)
{
  return fnl_interval_meets (self->range, start, end);
}

guint64
fnl_export_find_first_value (const FnlCounter *counter, FnlTime time)
{
  const FnlPagedArray *values = &counter->values;
  guint64 index = fnl_paged_array_search (values, time);
  gboolean is_exact =
      index < values->end && fnl_paged_array_at (values, FnlCounterValue, index)->time == time;

  return index > values->first && !is_exact && counter->cpu_time_of == FNL_ID_NONE ? index - 1
                                                                                   : index;
}

FnlArgs
fnl_export_get_bookmark_args (const FnlExport *self, const FnlMarker *bookmark)
{
  FnlArgs args = FNL_NO_ARGS;

  args.data =
      (const guint8 *) fnl_blob_arena_get (&self->session->heap, bookmark->args, &args.size);
  return args;
}

gboolean
fnl_export_keeps_problem (const FnlExport *self, const FnlProblem *problem)
{
  /* The builder finds these problems again in the saved data, so saving them would count them
   * twice. */
  static const char *const found_again[] = { "fence-value-limit", "fence-went-backwards",
                                             "task-out-of-order", "task-missing",
                                             "task-cycle",        NULL };
  FnlTime time = problem->moment.time;

  /* A problem records only when it first occurred, so one that occurred more than once is treated
   * as lasting to the end of the trace. */
  return !g_strv_contains (found_again, problem->code)
         && (time == FNL_TIME_NONE
             || fnl_export_meets (self, time, problem->count > 1 ? FNL_TIME_NONE : time));
}

gboolean
fnl_export_has_task (const FnlExport *self, FnlTaskIndex index)
{
  const FnlTasks *tasks = &self->session->tasks;
  FnlRange extent;

  if (!fnl_paged_array_has (&tasks->records, index))
    return FALSE;
  if (fnl_range_equal (self->range, FNL_RANGE_ALL))
    return TRUE;

  extent = fnl_tasks_get_extent (tasks, index);
  return extent.start <= extent.end && fnl_export_meets (self, extent.start, extent.end);
}

FnlMoment
fnl_export_get_task_moment (const FnlExport *self, const FnlTask *task, FnlTaskStage stage)
{
  FnlTime started = task->times[FNL_TASK_STARTED];
  FnlTime time = task->times[stage];
  gboolean bounds_kept_execution =
      (stage == FNL_TASK_STARTED || stage == FNL_TASK_FINISHED) && started != FNL_TIME_NONE
      && fnl_export_meets (self, started, task->times[FNL_TASK_FINISHED]);

  if (time == FNL_TIME_NONE || !(bounds_kept_execution || fnl_range_contains (self->range, time)))
    return FNL_MOMENT_NONE;

  return (FnlMoment){ fnl_export_clamp (self, time), task->tracks[stage] };
}

gboolean
fnl_export_keeps_name (const FnlExport *self, FnlIdKind kind, guint64 id)
{
  return self->usage == NULL || fnl_usage_has (self->usage, kind, id);
}

gboolean
fnl_export_keeps_snapshot (const FnlExport *self, const FnlGpuMemorySnapshot *snapshot)
{
  /* A flight recorder keeps its newest memory snapshots however old they are, so treat a snapshot
   * from before the session's start as taken at that start. */
  return snapshot->time == FNL_TIME_NONE
         || fnl_range_contains (self->range, MAX (snapshot->time, self->session->extent.start))
         || fnl_range_contains (self->range, snapshot->time);
}

/* The range to export: @range, but unbounded on a side where it cuts nothing off. */
static FnlRange
get_cut (const FnlSession *session, FnlRange range)
{
  /* If a flight recorder has dropped data, the start stays bounded, so that the export leaves out
   * names that only the dropped data used. */
  FnlRange cut = { MAX (range.start, session->extent.start), range.end };

  if (range.start <= session->origin && session->extent.start == session->origin)
    cut.start = FNL_RANGE_ALL.start;
  if (range.end >= session->extent.end)
    cut.end = FNL_RANGE_ALL.end;

  return (FnlRange){ cut.start, MAX (cut.start, cut.end) };
}

char *
fnl_export_dup_omissions (const FnlSession *session, FnlRange range, FnlExportFormat format)
{
  FnlExport export = { session, get_cut (session, range) };
  g_autoptr (GString) text = g_string_new (NULL);
  guint n_snapshots = 0;

  for (guint i = 0; i < session->memory_snapshots->len; i++)
    n_snapshots += fnl_export_keeps_snapshot (&export, session->memory_snapshots->pdata[i]);

  if (format == FNL_EXPORT_CHROME_JSON && n_snapshots > 0)
    g_string_append_printf (
        text,
        g_dngettext (
            GETTEXT_PACKAGE,
            "Chrome JSON cannot hold GPU memory, so %u snapshot is left out; .fnl keeps it.",
            "Chrome JSON cannot hold GPU memory, so %u snapshots are left out; .fnl keeps them.",
            n_snapshots),
        n_snapshots);

  if (format == FNL_EXPORT_CHROME_JSON && fnl_samples_has_any (&session->samples))
    g_string_append_printf (text, "%s%s", text->len > 0 ? " " : "",
                            _ ("Stack samples are left out of Chrome JSON; .fnl keeps them."));

  if (fnl_paged_array_length (&session->frame_stats.swap_chains) > 1)
    g_string_append_printf (
        text, "%s%s", text->len > 0 ? " " : "",
        _ ("A saved trace holds one swap chain, so the others of this log are left out."));

  return text->len > 0 ? g_strdup (text->str) : NULL;
}

static gboolean
has_only_memory (const FnlSession *session)
{
  static const FnlSessionCounts nothing = { 0 };
  FnlSessionCounts counts = fnl_session_get_counts (session);

  return session->memory_snapshots->len > 0 && memcmp (&counts, &nothing, sizeof counts) == 0
         && session->listed_passes.end == 0 && session->frame_stats.markers.end == 0;
}

gboolean
fnl_export_guess_format (const char *path, FnlExportFormat *format, GError **error)
{
  g_autofree char *lower = NULL;

  g_return_val_if_fail (path != NULL, FALSE);

  lower = g_ascii_strdown (path, -1);
  *format = g_str_has_suffix (lower, ".json") ? FNL_EXPORT_CHROME_JSON : FNL_EXPORT_FNL;
  if (*format == FNL_EXPORT_CHROME_JSON || g_str_has_suffix (lower, ".fnl"))
    return TRUE;

  g_set_error_literal (error, FNL_ERROR, FNL_ERROR_INVALID_VALUE,
                       _ ("The name of the file must end in .fnl or .json"));
  return FALSE;
}

gboolean
fnl_export (const FnlSession *session,
            FnlRange range,
            FnlExportFormat format,
            const char *path,
            GCancellable *cancellable,
            GError **error)
{
  g_autoptr (FnlOutput) output = NULL;
  g_autoptr (FnlUsage) usage = NULL;
  FnlExport self = { session, .cancellable = cancellable };

  g_return_val_if_fail (session != NULL, FALSE);
  g_return_val_if_fail (path != NULL, FALSE);

  self.range = get_cut (session, range);

  if (format == FNL_EXPORT_CHROME_JSON && has_only_memory (session))
    {
      g_set_error_literal (
          error, FNL_ERROR, FNL_ERROR_NO_DATA,
          _ ("Nothing would be left: this has only GPU memory, which Chrome JSON cannot hold. Save it as .fnl."));
      return FALSE;
    }

  if ((self.output = output = fnl_output_new (path, error)) == NULL)
    return FALSE;

  if (!fnl_range_equal (self.range, FNL_RANGE_ALL))
    self.usage = usage = fnl_usage_new (session, self.range);

  if (format == FNL_EXPORT_FNL)
    fnl_export_native (&self);
  else
    fnl_export_chrome (&self);

  return !g_cancellable_set_error_if_cancelled (cancellable, error)
         && fnl_output_commit (output, error);
}
