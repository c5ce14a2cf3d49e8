#include "config.h"

#include "fnl-stat-sheet-private.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "fnl-error.h"
#include "fnl-text.h"
#include "frames/fnl-frame-summary.h"
#include "math/fnl-summary-private.h"
#include "scan/fnl-span-scan-private.h"

#define ALWAYS_ALLOWED_CELLS (1 << 25)
#define CELLS_PER_VALUE 256

static gboolean
is_log_column (const FnlCounter *counter)
{
  return g_strcmp0 (counter->group, FNL_FRAME_LOG_GROUP) == 0;
}

gboolean
fnl_session_is_frame_log (const FnlSession *session)
{
  return session->n_counters > 0 && is_log_column (&session->counters[0]);
}

const FnlCounter *
fnl_session_find_sampled_frame_times (const FnlSession *session)
{
  for (guint i = 0; fnl_session_is_frame_log (session) && session->frames[FNL_FRAME_GAME].end == 0
                    && i < session->n_counters;
       i++)
    if (g_str_equal (session->counters[i].name, FNL_SAMPLED_FRAME_TIME))
      return &session->counters[i];

  return NULL;
}

guint
fnl_stat_sheet_count (const FnlSession *session)
{
  const FnlFrameStats *stats = &session->frame_stats;

  if (fnl_session_is_frame_log (session))
    return 1;

  return MAX (fnl_paged_array_length (&stats->captures),
              fnl_paged_array_length (&stats->markers) > 0
                  || fnl_paged_array_length (&stats->events) > 0);
}

static const FnlStatCapture *
get_capture (const FnlSession *session, guint index)
{
  static const FnlStatCapture whole_trace = { -FNL_TIME_LIMIT, FNL_TIME_NONE, "", FNL_ID_NONE,
                                              FNL_ID_NONE };
  const FnlPagedArray *captures = &session->frame_stats.captures;

  return fnl_paged_array_has (captures, captures->first + index)
             ? fnl_paged_array_get (captures, captures->first + index)
             : &whole_trace;
}

char *
fnl_stat_sheet_dup_title (const FnlSession *session, guint index)
{
  const char *name = get_capture (session, index)->name;

  return name[0] != '\0' ? g_strdup (name)
                         : g_strdup_printf (NC_ ("placeholder", "Capture %u"), index + 1);
}

FnlTime
fnl_frames_get_placement (const FnlPagedArray *frames, guint64 index)
{
  FnlTime start = fnl_paged_array_at (frames, FnlFrame, index)->start;

  return index > frames->first ? MIN (start, fnl_paged_array_at (frames, FnlFrame, index - 1)->end)
                               : start;
}

/* The index of the game frame that holds @time. Returns one past the last frame if @time is
 * FNL_TIME_NONE or lies after the last complete frame. */
static guint64
find_frame (const FnlSession *session, FnlTime time)
{
  const FnlPagedArray *frames = &session->frames[FNL_FRAME_GAME];
  guint64 index;

  if (time != FNL_TIME_NONE && !fnl_session_find_frame (session, FNL_FRAME_GAME, time, &index))
    return frames->first;

  if (time == FNL_TIME_NONE
      || (index + 1 == frames->end
          && time >= fnl_frames_get_range (session, FNL_FRAME_GAME, index).end))
    return frames->end;

  return index;
}

static FnlStatSheet *
new_with_rows (FnlSession *session, guint64 first, guint64 end)
{
  FnlStatSheet *self = g_atomic_rc_box_new0 (FnlStatSheet);

  self->session = fnl_session_ref (session);
  self->first_frame = first;
  self->n_rows = MIN (end - first, G_MAXINT);
  self->times[FNL_FRAME_GAME] = g_new0 (FnlTime, self->n_rows + 1);
  self->names = g_string_chunk_new (4096);

  return self;
}

/* Sets the time at which each row's value is plotted. With @at_starts that is its frame's start.
 * Otherwise the times are made to increase strictly, so that an empty frame keeps its own value. */
static void
place_frames (FnlStatSheet *self, gboolean at_starts)
{
  const FnlPagedArray *frames = &self->session->frames[FNL_FRAME_GAME];
  FnlTime *times = self->times[FNL_FRAME_GAME];
  FnlTime earliest = -FNL_TIME_LIMIT;

  for (guint row = 0; row < self->n_rows; row++)
    {
      FnlRange frame = fnl_stat_sheet_get_row_range (self, row);

      times[row] = at_starts
                       ? frame.start
                       : MAX (earliest, fnl_frames_get_placement (frames, self->first_frame + row));
      earliest = times[row] + 1;
      times[row + 1] = MAX (earliest, frame.end);
    }
}

static FnlStatSheet *
new_from_log (FnlSession *session)
{
  const FnlCounter *sampled = fnl_session_find_sampled_frame_times (session);
  const FnlPagedArray *rows = sampled != NULL ? &sampled->values : &session->frames[FNL_FRAME_GAME];
  FnlStatSheet *self = new_with_rows (session, rows->first, rows->end);

  self->is_sampled = sampled != NULL;
  for (guint row = 0; self->is_sampled && row < self->n_rows; row++)
    self->times[FNL_FRAME_GAME][row] =
        fnl_paged_array_at (rows, FnlCounterValue, rows->first + row)->time;
  if (!self->is_sampled)
    place_frames (self, TRUE);

  self->series = g_new0 (FnlStatSeries, session->n_counters);
  for (guint i = 0; i < session->n_counters; i++)
    if (is_log_column (&session->counters[i]))
      {
        self->series[self->n_series].source = i;
        fnl_counter_init_copy (&self->series[self->n_series++].counter, &session->counters[i]);
      }

  return self;
}

/* Fails if frames times series is far more than the @n_values that the trace holds. Reading a sheet
 * costs time for every cell, so a small, sparse trace could otherwise take very long. */
static gboolean
check_size (guint64 n_frames, guint64 n_series, guint64 n_values, GError **error)
{
  char frames[FNL_NUMBER_TEXT_SIZE], series[FNL_NUMBER_TEXT_SIZE];

  if (n_frames == 0
      || n_series <= (ALWAYS_ALLOWED_CELLS + CELLS_PER_VALUE * (n_frames + n_values)) / n_frames)
    return TRUE;

  g_set_error (
      error, FNL_ERROR, FNL_ERROR_LIMIT,
      _ ("Frames (%s) times series (%s) is past the limit for a sheet with so little in it"),
      fnl_text_format_count (n_frames, frames), fnl_text_format_count (n_series, series));

  return FALSE;
}

static gboolean
check_sheet_size (const FnlStatSheet *self, GError **error)
{
  guint64 n_values = 0;

  for (guint i = 0; i < self->n_series; i++)
    n_values += fnl_paged_array_length (&self->series[i].counter.values);

  return check_size (self->n_rows, self->n_series, n_values, error);
}

FnlStatSheet *
fnl_stat_sheet_new (FnlSession *session, guint index, GCancellable *cancellable, GError **error)
{
  const FnlStatCapture *capture;
  g_autoptr (FnlStatSheet) self = NULL;

  g_return_val_if_fail (session != NULL, NULL);

  capture = get_capture (session, index);
  if (fnl_session_is_frame_log (session))
    self = new_from_log (session);
  else
    {
      self = new_with_rows (session, find_frame (session, capture->start),
                            find_frame (session, capture->end));
      place_frames (self, FALSE);
      if (!fnl_stat_sheet_fold_markers (self, capture, cancellable, error))
        return NULL;
    }

  if (!check_sheet_size (self, error))
    return NULL;

  fnl_stat_sheet_gather_events (self);

  return g_steal_pointer (&self);
}

static void
add_timer_series (FnlStatSheet *self, const FnlTimer *timer, const FnlTime *totals)
{
  g_autofree char *name =
      g_strconcat (timer->kind == FNL_TRACK_GPU_QUEUE ? "GPU/" : "Timers/", timer->name, NULL);
  FnlStatSeries *series = &self->series[self->n_series++];

  series->source = FNL_ID_NONE;
  fnl_counter_init (&series->counter, g_string_chunk_insert (self->names, name), NULL,
                    FNL_UNIT_MILLISECONDS);

  for (guint row = 0; row < self->n_rows; row++)
    if (row == 0 || totals[row] != totals[row - 1])
      fnl_counter_append (&series->counter, self->times[FNL_FRAME_GAME][row],
                          (double) totals[row] / FNL_MILLISECOND);

  fnl_counter_update (&series->counter);
}

FnlStatSheet *
fnl_stat_sheet_new_from_timers (FnlSession *session,
                                const FnlQuery *query,
                                const GArray *timers,
                                GCancellable *cancellable,
                                GError **error)
{
  g_autofree FnlTime *totals = NULL;
  g_autoptr (FnlStatSheet) self = NULL;
  g_auto (FnlScan) scan = { 0 };

  g_return_val_if_fail (session != NULL && query != NULL && timers != NULL, NULL);

  fnl_scan_init (&scan, session, &(FnlQuery){ query->range, query->tracks, FNL_PER_GAME_FRAME });
  if (!check_size (scan.n_frames, timers->len, scan.n_spans, error))
    return NULL;

  self = new_with_rows (session, scan.first_frame, scan.first_frame + scan.n_frames);
  self->series = g_new0 (FnlStatSeries, timers->len);
  place_frames (self, FALSE);

  totals = fnl_scan_dup_frame_totals (&scan, (const FnlTimerId *) timers->data, timers->len,
                                      cancellable, error);
  if (totals == NULL)
    return NULL;

  for (guint i = 0; i < timers->len; i++)
    add_timer_series (self, fnl_session_get_timer (session, g_array_index (timers, FnlTimerId, i)),
                      totals + (gsize) i * self->n_rows);

  fnl_stat_sheet_gather_events (self);

  return g_steal_pointer (&self);
}

gboolean
fnl_stat_sheet_choose (FnlSession *session,
                       FnlRange range,
                       FnlStatSheet **sheet,
                       GCancellable *cancellable,
                       GError **error)
{
  g_autoptr (FnlStatSheet) best = NULL;
  guint most_rows = 0;

  g_return_val_if_fail (session != NULL && sheet != NULL, FALSE);

  for (guint i = 0; i < fnl_stat_sheet_count (session); i++)
    {
      g_autoptr (FnlStatSheet) other = fnl_stat_sheet_new (session, i, cancellable, error);
      guint first, end;

      if (other == NULL)
        return FALSE;

      fnl_stat_sheet_get_rows (other, range, &first, &end);

      if (end > first + most_rows)
        {
          g_clear_pointer (&best, fnl_stat_sheet_unref);
          best = g_steal_pointer (&other);
          most_rows = end - first;
        }
    }

  *sheet = g_steal_pointer (&best);

  return TRUE;
}

FnlStatSheet *
fnl_stat_sheet_ref (FnlStatSheet *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear_sheet (gpointer data)
{
  FnlStatSheet *self = data;

  for (guint i = 0; i < self->n_series; i++)
    fnl_counter_clear (&self->series[i].counter);
  for (guint kind = 0; kind < FNL_N_FRAME_KINDS; kind++)
    g_free (self->times[kind]);

  g_free (self->series);
  g_free (self->events);
  g_string_chunk_free (self->names);
  fnl_session_unref (self->session);
}

void
fnl_stat_sheet_unref (FnlStatSheet *self)
{
  g_atomic_rc_box_release_full (self, clear_sheet);
}

FnlRange
fnl_stat_sheet_get_row_range (const FnlStatSheet *self, guint row)
{
  if (self->is_sampled)
    return (FnlRange){ self->times[FNL_FRAME_GAME][row], self->times[FNL_FRAME_GAME][row] };

  return fnl_frames_get_range (self->session, FNL_FRAME_GAME, self->first_frame + row);
}

void
fnl_stat_sheet_get_rows (const FnlStatSheet *self, FnlRange range, guint *first, guint *end)
{
  const FnlCounter *sampled =
      self->is_sampled ? fnl_session_find_sampled_frame_times (self->session) : NULL;
  guint64 first_index, end_index;

  if (sampled != NULL)
    {
      first_index = fnl_paged_array_search (&sampled->values, range.start);
      end_index = fnl_paged_array_search (&sampled->values, range.end);
    }
  else
    fnl_session_get_whole_frames (self->session, FNL_FRAME_GAME, range, &first_index, &end_index);

  *first =
      CLAMP (first_index, self->first_frame, self->first_frame + self->n_rows) - self->first_frame;
  *end = CLAMP (end_index, self->first_frame + *first, self->first_frame + self->n_rows)
         - self->first_frame;
}

void
fnl_stat_sheet_read (const FnlStatSheet *self,
                     const FnlStatSeries *series,
                     guint first,
                     guint end,
                     double *values)
{
  const FnlPagedArray *points = &series->counter.values;
  const FnlTime *times = self->times[series->frame_kind];
  guint64 next = fnl_paged_array_search (points, times[first]);
  double value = next > points->first
                     ? fnl_paged_array_at (points, FnlCounterValue, next - 1)->value
                     : (double) NAN;

  for (guint row = first; row < end; row++)
    {
      for (; next < points->end
             && fnl_paged_array_at (points, FnlCounterValue, next)->time <= times[row];
           next++)
        value = fnl_paged_array_at (points, FnlCounterValue, next)->value;

      values[row - first] = value;
    }
}

/* Selects the value at @rank (from 0) in sorted order. @magnitudes holds the bits of the absolute
 * values, those of the @n_negative negative values first. Non-negative doubles sort like their
 * bits, so the integer fnl_select_value() works on them. */
static double
select_value (FnlTime *magnitudes, guint count, guint n_negative, guint64 rank)
{
  union
  {
    FnlTime bits;
    double value;
  } magnitude = { rank < n_negative
                      ? fnl_select_value (magnitudes, n_negative, n_negative - 1 - rank)
                      : fnl_select_value (magnitudes + n_negative, count - n_negative,
                                          rank - n_negative) };

  return rank < n_negative ? -magnitude.value : magnitude.value;
}

static void
find_percentiles (FnlStatSummary *summary, const double *values)
{
  g_autofree FnlTime *magnitudes = g_new (FnlTime, summary->count);
  guint n_negative = 0, n_others = 0;
  guint64 ranks[FNL_N_RANKS];
  double picks[FNL_N_RANKS];

  for (guint i = 0; i < summary->count; i++)
    memcpy (&magnitudes[values[i] < 0 ? n_negative++ : summary->count - ++n_others],
            &(double){ fabs (values[i]) }, sizeof (double));

  fnl_summary_get_ranks (summary->count, 0, ranks);
  for (guint i = 0; i < FNL_N_RANKS; i++)
    picks[i] = select_value (magnitudes, summary->count, n_negative, ranks[i]);

  summary->median = picks[0] / 2 + picks[1] / 2;
  summary->p95 = picks[2];
  summary->p99 = picks[3];
}

FnlStatSummary
fnl_stat_sheet_summarize (const FnlStatSheet *self, const FnlStatSeries *series, FnlRange range)
{
  FnlStatSummary summary = { 0, NAN, NAN, NAN, NAN, NAN, NAN, NAN };
  g_autofree double *values = NULL;
  long double total = 0;
  guint first, end;

  fnl_stat_sheet_get_rows (self, range, &first, &end);
  values = g_new (double, end - first);
  fnl_stat_sheet_read (self, series, first, end, values);

  for (guint i = 0; i < end - first; i++)
    if (!isnan (values[i]))
      {
        total += (long double) values[i];
        summary.min = summary.min < values[i] ? summary.min : values[i];
        summary.max = summary.max > values[i] ? summary.max : values[i];
        values[summary.count++] = values[i];
      }

  if (summary.count == 0)
    return summary;

  summary.total = (double) total;
  summary.mean = (double) (total / summary.count);
  find_percentiles (&summary, values);

  return summary;
}
