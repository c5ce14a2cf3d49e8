/* Reads the frame times, timers and stats of all runs, and lines the runs up. */

#include "config.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "fnl-basics.h"
#include "fnl-compare-private.h"
#include "fnl-error.h"
#include "fnl-waits.h"
#include "frame-stats/fnl-stat-sheet.h"
#include "frames/fnl-frame-summary.h"
#include "frames/fnl-frame-thread.h"
#include "frames/fnl-log-columns-private.h"
#include "samples/fnl-stack-totals-private.h"
#include "samples/fnl-tick-margin.h"
#include "scan/fnl-span-scan-private.h"

/* A timer helps to align two runs only if it takes this share of the frame time in both. */
#define LANDMARK_SHARE 0.002

/* Spans that last for several frames are added up in bulk, not frame by frame, if the average frame
 * has more than this many timers with such spans. */
#define MAX_PASSING_PER_FRAME 64

/* Collects the compared timers or stats of one kind, such as GPU passes, by name across all
 * runs. */
typedef struct
{
  FnlSubjects *all;
  GPtrArray *list;
  GHashTable *by_name;
  const char *kind;
  guint64 *n_frames;
} Family;

typedef struct
{
  Family *family;
  guint run;
  FnlScan scan;
  const FnlWaits *waits;
  FnlSubject **by_timer;
  GMutex mutex;
} Reading;

static Family
family_start (FnlSubjects *all, GPtrArray *list, const char *kind)
{
  return (Family){ all, list, g_hash_table_new (g_str_hash, g_str_equal), kind,
                   g_new0 (guint64, all->n_runs) };
}

/* Frees the temporary data of @family. First sets each run's frame count in every series, so that a
 * timer or stat that a run lacks reads as zeros there. */
static void
family_finish (Family *family)
{
  GHashTableIter iter;
  gpointer subject;

  for (g_hash_table_iter_init (&iter, family->by_name);
       g_hash_table_iter_next (&iter, NULL, &subject);)
    for (guint run = 0; run < family->all->n_runs; run++)
      ((FnlSubject *) subject)->runs[run].values.n_frames = family->n_frames[run];

  g_hash_table_unref (family->by_name);
  g_free (family->n_frames);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Family, family_finish)

static FnlSubject *
subject_new (guint n_runs)
{
  FnlSubject *self = g_malloc0 (sizeof *self + n_runs * sizeof *self->runs);

  self->n_runs = n_runs;

  return self;
}

static void
subject_free (gpointer data)
{
  FnlSubject *self = data;

  for (guint run = 0; run < self->n_runs; run++)
    fnl_frame_series_clear (&self->runs[run].values);

  g_free (self);
}

static FnlSubject *
family_ensure (Family *family, const char *name, guint run)
{
  FnlSubject *subject = g_hash_table_lookup (family->by_name, name);

  if (subject == NULL)
    {
      subject = subject_new (family->all->n_runs);
      subject->name = g_string_chunk_insert (family->all->names, name);
      subject->kind = family->kind;
      g_hash_table_insert (family->by_name, (gpointer) subject->name, subject);
      g_ptr_array_add (family->list, subject);
    }

  subject->runs[run].values.n_frames = family->n_frames[run];

  return subject;
}

static void
note_highest (FnlMeasurement *self, FnlRange frame, double value)
{
  if (self->count == 0 || value > self->highest
      || (value == self->highest && frame.start < self->highest_frame.start))
    {
      self->highest = value;
      self->highest_frame = frame;
    }
}

static void
add_value (FnlMeasurement *self, guint64 offset, FnlRange frame, double value, guint64 count)
{
  note_highest (self, frame, value);
  fnl_frame_series_add (&self->values, offset, value);
  self->total += value;
  self->count += count;
}

/* Whether the frame at @offset, out of @n_frames, is slow. GPU work may be counted in rendering
 * frames, whose number can differ, so @offset is scaled to the number of game frames. */
static gboolean
is_slow (const FnlSlowFrames *slow_frames, guint64 offset, guint64 n_frames)
{
  return slow_frames->is_slow[offset * slow_frames->n_frames / n_frames];
}

static FnlMeasurement *
ensure_measurement (Reading *reading, FnlTimerId timer)
{
  FnlSubject **subject = &reading->by_timer[timer];

  if (*subject == NULL)
    {
      *subject =
          family_ensure (reading->family,
                         fnl_session_get_timer (reading->scan.session, timer)->name, reading->run);
      (*subject)->is_cost = !fnl_waits_has (reading->waits, timer);
    }

  return &(*subject)->runs[reading->run];
}

/* Adds in bulk the spans that last for many frames, if there are too many to visit in each frame.
 * Sums stay exact, but a timer's highest value in a frame counts only one of its overlapping
 * spans. */
static void
read_passing (Reading *reading)
{
  FnlScan *scan = &reading->scan;
  const FnlSlowFrames *slow_frames = &reading->family->all->runs[reading->run].slow_frames;
  g_autoptr (GArray) passing = fnl_scan_take_passing (scan, MAX_PASSING_PER_FRAME * scan->n_frames);
  g_autofree double *sums = NULL, *slow_sums = NULL;

  if (passing == NULL)
    return;

  sums = g_new0 (double, scan->n_frames + 1);
  slow_sums = g_new0 (double, scan->n_frames + 1);

  for (guint64 i = 0; i < scan->n_frames; i++)
    {
      double length = (double) fnl_frames_get_length (scan->session, scan->first_frame + i);

      sums[i + 1] = sums[i] + length;
      slow_sums[i + 1] = slow_sums[i] + (slow_frames->is_slow[i] ? length : 0);
    }

  FNL_ARRAY_FOREACH (const FnlPassingSpans, spans, passing)
    {
      const FnlFrameRun *frames = spans->frames;
      FnlMeasurement *measurement = ensure_measurement (reading, spans->timer);
      guint64 first = frames->first - scan->first_frame, end = first + frames->count;

      note_highest (measurement, frames->longest,
                    spans->n_exclusive * (double) frames->lengths.max);
      fnl_frame_series_add_run (&measurement->values, first, end, sums, spans->n_exclusive);
      measurement->count += spans->count * frames->lengths.count;
      measurement->total += spans->n_exclusive * (sums[end] - sums[first]);
      measurement->inclusive += spans->n_inclusive * (sums[end] - sums[first]);
      measurement->in_slow_frames += spans->n_exclusive * (slow_sums[end] - slow_sums[first]);
    }
}

static void
read_frame (const FnlBatch *batch, gpointer data)
{
  Reading *reading = data;
  const FnlScan *scan = &reading->scan;
  FnlRange frame = fnl_frames_get_range (scan->session, scan->frame_kind, batch->frame);
  guint64 offset = batch->frame - scan->first_frame;
  gboolean is_slow_frame =
      is_slow (&reading->family->all->runs[reading->run].slow_frames, offset, scan->n_frames);

  g_mutex_lock (&reading->mutex);

  for (const FnlMeasure *it = batch->measures; it < batch->measures + batch->n_measures; it++)
    {
      FnlMeasurement *measurement = ensure_measurement (reading, it->timer);

      add_value (measurement, offset, frame, (double) it->exclusive, it->count);
      measurement->inclusive += (double) it->inclusive;
      measurement->in_slow_frames += is_slow_frame ? (double) it->exclusive : 0;
    }

  g_mutex_unlock (&reading->mutex);
}

static gboolean
read_timers (FnlSubjects *self,
             const char *wait_pattern,
             FnlTrackKind kind,
             GCancellable *cancellable,
             GError **error)
{
  g_auto (Family) family = family_start (self, self->timers, fnl_track_kind_get_key (kind));
  gboolean is_done = TRUE;

  for (guint run = 0; run < self->n_runs && is_done; run++)
    {
      const FnlSession *session = self->runs[run].session;
      g_autoptr (GArray) tracks = fnl_query_list_tracks_of_kinds (session, 1 << kind);
      g_autoptr (FnlWaits) waits = fnl_waits_new (session, wait_pattern);
      g_autofree FnlSubject **by_timer = g_new0 (FnlSubject *, session->timers.end);
      Reading reading = { &family, run, .waits = waits, .by_timer = by_timer };

      g_mutex_init (&reading.mutex);
      fnl_scan_init (
          &reading.scan, session,
          &(FnlQuery){ self->runs[run].range, tracks,
                       kind == FNL_TRACK_GPU_QUEUE ? FNL_PER_GPU_FRAME : FNL_PER_GAME_FRAME });
      family.n_frames[run] = reading.scan.n_frames;
      read_passing (&reading);
      is_done = fnl_scan_run (&reading.scan, NULL, read_frame, &reading, cancellable, error);
      fnl_scan_clear (&reading.scan);
      g_mutex_clear (&reading.mutex);
    }

  return is_done;
}

static void
read_run_samples (Family *family, guint run, FnlSampleStates state)
{
  const FnlComparedRun *it = &family->all->runs[run];
  const FnlSamples *samples = &it->session->samples;
  FnlTrackId game_thread = fnl_frames_find_thread (it->session, FNL_FRAME_GAME);
  g_autofree FnlSubject **by_stack = g_new0 (FnlSubject *, samples->stacks.end + 1);
  guint64 first, end;

  fnl_session_get_whole_frames (it->session, FNL_FRAME_GAME, it->range, &first, &end);
  family->n_frames[run] = it->lengths->len;

  for (guint64 i = 0; i < it->lengths->len; i++)
    {
      FnlRange frame = fnl_frames_get_range (it->session, FNL_FRAME_GAME, first + i);
      g_auto (FnlStackTotals) totals = { 0 };

      /* Blocked samples count only for the game thread, since other threads block whenever they are
       * idle. */
      for (FnlTrackId track = 0; track < samples->n_threads; track++)
        if (state == FNL_SAMPLES_RUNNING || track == game_thread)
          fnl_stack_totals_add (&totals, it->session, track, frame, state);

      FNL_FOR_TOTALS (total, &totals)
        {
          FnlSubject **subject = &by_stack[total->stack];

          if (*subject == NULL)
            *subject = family_ensure (
                family,
                fnl_samples_get_location (samples, fnl_stack_get_owner (samples, total->stack))
                    ->name,
                run);

          (*subject)->is_cost = state == FNL_SAMPLES_RUNNING;
          add_value (&(*subject)->runs[run], i, frame, (double) total->time, total->count);
          (*subject)->runs[run].in_slow_frames +=
              it->slow_frames.is_slow[i] ? (double) total->time : 0;
        }
    }
}

static gboolean
has_enough_samples (const FnlSubject *function)
{
  for (guint run = 0; run < function->n_runs; run++)
    if (function->runs[run].count >= FNL_MIN_COMPARED_SAMPLES || !function->is_cost)
      return TRUE;

  return FALSE;
}

/* The error that the timing of stack samples may cause in a before/after difference: the mean
 * sampling margin of the runs before, plus that of the runs after. */
static FnlTime
measure_margin (const FnlSubjects *self)
{
  FnlTime margin = 0;

  for (FnlSide side = 0; side < FNL_N_SIDES; side++)
    for (guint run = self->first_runs[side]; run < self->first_runs[side + 1]; run++)
      margin += fnl_tick_margin_measure (self->runs[run].session, self->runs[run].range)
                / fnl_subjects_count_runs (self, side);

  return margin;
}

/* Reads each sampled function's time in each frame. That includes the system code that it calls,
 * but not the other game functions that it calls. */
static void
read_functions (FnlSubjects *self, GCancellable *cancellable)
{
  FnlTime margin = measure_margin (self);

  for (guint run = 0; run < self->n_runs; run++)
    if (!fnl_samples_has_any (&self->runs[run].session->samples))
      return;

  for (FnlSampleStates state = FNL_SAMPLES_RUNNING; state <= FNL_SAMPLES_BLOCKED; state++)
    {
      g_auto (Family) family =
          family_start (self, self->functions, fnl_sample_state_get_key (state));

      for (guint run = 0; run < self->n_runs && !g_cancellable_is_cancelled (cancellable); run++)
        read_run_samples (&family, run, state);
    }

  for (guint i = self->functions->len; i-- > 0;)
    {
      FnlSubject *function = self->functions->pdata[i];

      function->margin = function->is_cost ? margin : 0;
      if (!has_enough_samples (function))
        g_ptr_array_remove_index_fast (self->functions, i);
    }
}

static FnlSubject *
read_log_column (Family *family,
                 guint run,
                 const FnlLogColumns *log,
                 const FnlCounter *column,
                 const char *name)
{
  const FnlComparedRun *it = &family->all->runs[run];
  FnlSubject *subject = family_ensure (family, name, run);
  FnlMeasurement *measurement = &subject->runs[run];
  guint64 first, end;

  /* If several columns have the same name, only the first is read. */
  if (measurement->count > 0)
    return subject;

  fnl_session_get_whole_frames (it->session, FNL_FRAME_GAME, it->range, &first, &end);

  for (guint64 i = 0; i < family->n_frames[run]; i++)
    {
      double time = (double) fnl_log_read_time (log, column, first + i);

      add_value (measurement, i, fnl_frames_get_range (it->session, FNL_FRAME_GAME, first + i),
                 time, 1);
      measurement->inclusive += time;
      measurement->in_slow_frames += it->slow_frames.is_slow[i] ? time : 0;
    }

  return subject;
}

/* Reads a frame log's columns of busy times as timers. PresentMon's CPU time is left out, since it
 * includes the game's own sleeps and waits. */
static void
read_log_timers (FnlSubjects *self, const char *wait_pattern)
{
  g_auto (Family) cpu =
      family_start (self, self->timers, fnl_track_kind_get_key (FNL_TRACK_THREAD));
  g_auto (Family) gpu =
      family_start (self, self->timers, fnl_track_kind_get_key (FNL_TRACK_GPU_QUEUE));
  guint first_timer = self->timers->len;

  for (guint run = 0; run < self->n_runs; run++)
    {
      g_autoptr (FnlLogColumns) log = NULL;

      cpu.n_frames[run] = gpu.n_frames[run] = self->runs[run].lengths->len;

      if (!fnl_session_is_frame_log (self->runs[run].session))
        continue;

      log = fnl_log_columns_new (self->runs[run].session, wait_pattern);

      FNL_ARRAY_FOREACH (const FnlLogSeries, it, log->series)
        read_log_column (it->thread != NULL ? &cpu : &gpu, run, log, it->column, it->column->name)
            ->is_cost = !it->is_wait;

      for (const FnlLogThread *it = log->threads; it < log->threads + FNL_N_LOG_THREADS; it++)
        if (it->busy != NULL && !g_str_equal (it->name, FNL_LOG_CPU))
          read_log_column (&cpu, run, log, it->busy, it->name)->is_total = TRUE;

      if (log->gpu != NULL)
        read_log_column (&gpu, run, log, log->gpu, "GPU")->is_total = TRUE;
    }

  /* A column that some run lacks was just not logged there, so it must not count as a
   * regression. */
  for (guint i = first_timer; i < self->timers->len; i++)
    {
      FnlSubject *subject = self->timers->pdata[i];

      subject->is_cost |= subject->is_total;

      for (guint run = 0; run < self->n_runs; run++)
        subject->is_cost &=
            subject->is_total ? subject->runs[run].total > 0 : subject->runs[run].count > 0;
    }
}

static void
read_sheet (Family *family, guint run, const FnlStatSheet *sheet, FnlRange range)
{
  g_autofree double *values = NULL;
  guint first, end;

  fnl_stat_sheet_get_rows (sheet, range, &first, &end);
  family->n_frames[run] = end - first;
  values = g_new (double, end - first);

  for (guint i = 0; i < sheet->n_series && first < end; i++)
    {
      FnlMeasurement *stat = &family_ensure (family, sheet->series[i].counter.name, run)->runs[run];

      /* If several series have the same name, only the first is read. */
      if (stat->count > 0)
        continue;

      fnl_stat_sheet_read (sheet, &sheet->series[i], first, end, values);

      for (guint row = first; row < end; row++)
        if (isfinite (values[row - first]))
          add_value (stat, row - first, fnl_stat_sheet_get_row_range (sheet, row),
                     values[row - first], 1);
    }
}

static gboolean
read_stats (FnlSubjects *self, GCancellable *cancellable, GError **error)
{
  g_auto (Family) family = family_start (self, self->stats, "stat");

  for (guint run = 0; run < self->n_runs; run++)
    {
      const FnlComparedRun *it = &self->runs[run];
      g_autoptr (FnlStatSheet) sheet = NULL;

      if (!fnl_stat_sheet_choose (it->session, it->range, &sheet, cancellable, error))
        return FALSE;

      if (sheet != NULL)
        read_sheet (&family, run, sheet, it->range);
    }

  return TRUE;
}

static gboolean
read_frame_times (FnlComparedRun *run, FnlMeasurement *frame, GError **error)
{
  run->lengths = fnl_frames_list_lengths (run->session, FNL_FRAME_GAME, run->range);

  if (run->lengths->len == 0)
    {
      g_set_error_literal (error, FNL_ERROR, FNL_ERROR_NO_DATA,
                           _ ("Both sides need at least one whole frame"));
      return FALSE;
    }

  fnl_slow_frames_init (&run->slow_frames, run->lengths);
  frame->values.n_frames = frame->count = run->lengths->len;

  for (guint i = 0; i < run->lengths->len; i++)
    {
      double length = (double) g_array_index (run->lengths, FnlTime, i);

      fnl_frame_series_add (&frame->values, i, length);
      frame->total += length;
      frame->in_slow_frames += run->slow_frames.is_slow[i] ? length : 0;
    }

  return TRUE;
}

/* Aligns @run with the reference run, by the frame time and the timers that are costly in both. */
static FnlPairing
pair_with_reference (const FnlSubjects *self, guint run)
{
  g_autoptr (GArray) pairs = g_array_new (FALSE, FALSE, sizeof (FnlSeriesPair));
  guint reference = self->first_runs[FNL_AFTER];

  for (guint i = 0; i <= self->timers->len; i++)
    {
      const FnlSubject *subject = i == 0 ? self->frame : self->timers->pdata[i - 1];
      FnlSeriesPair pair = { &subject->runs[reference].values, &subject->runs[run].values };

      if (subject->runs[run].total >= LANDMARK_SHARE * self->frame->runs[run].total
          && subject->runs[reference].total >= LANDMARK_SHARE * self->frame->runs[reference].total)
        g_array_append_val (pairs, pair);
    }

  return fnl_pairing_find ((const FnlSeriesPair *) pairs->data, pairs->len);
}

/* Cuts the reference run's frames into equal ranges, called cells, and keeps the cells for which
 * every other run has matching frames. */
static void
choose_cells (FnlSubjects *self)
{
  self->n_grid_cells = FNL_MAX_CELLS;

  for (guint run = 0; run < self->n_runs; run++)
    self->n_grid_cells = MIN (self->n_grid_cells, self->runs[run].lengths->len);

  self->first_cell = self->n_cells = 0;

  for (guint cell = 0; cell < self->n_grid_cells; cell++)
    {
      gboolean is_shared = TRUE;

      for (guint run = 0; run < self->n_runs; run++)
        {
          double middle =
              fnl_pairing_map (&self->runs[run].pairing, (cell + 0.5) / self->n_grid_cells);

          is_shared &= middle > 0 && middle < 1;
        }

      if (is_shared && self->n_cells++ == 0)
        self->first_cell = cell;
    }
}

static void
pair_runs (FnlSubjects *self)
{
  for (guint run = 0; run < self->n_runs; run++)
    self->runs[run].pairing = run == self->first_runs[FNL_AFTER] ? FNL_PAIRING_SIDE_BY_SIDE
                                                                 : pair_with_reference (self, run);

  choose_cells (self);

  if (2 * self->n_cells >= MIN (self->n_grid_cells, 4 * FNL_MIN_CELLS))
    return;

  /* The runs have too little in common to be one replay, so match them linearly from start to
   * end. */
  for (guint run = 0; run < self->n_runs; run++)
    self->runs[run].pairing = FNL_PAIRING_SIDE_BY_SIDE;

  choose_cells (self);
}

gboolean
fnl_subjects_init (FnlSubjects *self,
                   const FnlCompareQuery *query,
                   GCancellable *cancellable,
                   GError **error)
{
  guint n_before = query->n_runs[FNL_BEFORE], n_runs = n_before + query->n_runs[FNL_AFTER];

  *self = (FnlSubjects){
    .runs = g_new0 (FnlComparedRun, n_runs),
    .n_runs = n_runs,
    .first_runs = { 0, n_before, n_runs },
    .frame = subject_new (n_runs),
    .timers = g_ptr_array_new_with_free_func (subject_free),
    .functions = g_ptr_array_new_with_free_func (subject_free),
    .stats = g_ptr_array_new_with_free_func (subject_free),
    .names = g_string_chunk_new (4096),
  };
  self->frame->is_cost = TRUE;

  for (guint run = 0; run < n_runs; run++)
    {
      FnlSide side = run < n_before ? FNL_BEFORE : FNL_AFTER;
      const FnlRun *given = &query->runs[side][run - self->first_runs[side]];

      self->runs[run].session = given->session;
      self->runs[run].range = given->range;

      if (!read_frame_times (&self->runs[run], &self->frame->runs[run], error))
        return FALSE;
    }

  if (!read_timers (self, query->wait_pattern, FNL_TRACK_THREAD, cancellable, error)
      || !read_timers (self, query->wait_pattern, FNL_TRACK_GPU_QUEUE, cancellable, error)
      || !read_timers (self, query->wait_pattern, FNL_TRACK_ASYNC, cancellable, error)
      || !read_stats (self, cancellable, error))
    return FALSE;

  read_log_timers (self, query->wait_pattern);
  read_functions (self, cancellable);
  pair_runs (self);

  return TRUE;
}

void
fnl_subjects_clear (FnlSubjects *self)
{
  for (guint run = 0; run < self->n_runs; run++)
    {
      g_clear_pointer (&self->runs[run].lengths, g_array_unref);
      fnl_slow_frames_clear (&self->runs[run].slow_frames);
    }

  g_clear_pointer (&self->runs, g_free);
  g_clear_pointer (&self->frame, subject_free);
  g_clear_pointer (&self->timers, g_ptr_array_unref);
  g_clear_pointer (&self->functions, g_ptr_array_unref);
  g_clear_pointer (&self->stats, g_ptr_array_unref);
  g_clear_pointer (&self->names, g_string_chunk_free);
}

static double
get_edge (const FnlSubjects *self, const FnlPairing *pairing, guint cell)
{
  return fnl_pairing_map (pairing, (double) (self->first_cell + cell) / self->n_grid_cells);
}

FnlRunPart
fnl_subjects_get_paired_stretch (const FnlSubjects *self, guint run)
{
  const FnlPairing *pairing = &self->runs[run].pairing;

  return (FnlRunPart){ fmax (get_edge (self, pairing, 0), 0),
                       fmin (get_edge (self, pairing, self->n_cells), 1) };
}

void
fnl_subjects_read_cells (const FnlSubjects *self,
                         const FnlSubject *subject,
                         guint run,
                         double cells[FNL_MAX_CELLS])
{
  const FnlPairing *pairing = &self->runs[run].pairing;
  double from = get_edge (self, pairing, 0);
  FnlRunningTotal total;

  fnl_running_total_init (&total, &subject->runs[run].values);

  for (guint cell = 0; cell < self->n_cells; cell++)
    {
      double to = get_edge (self, pairing, cell + 1);

      cells[cell] = fnl_running_total_get_mean (&total, from, to);
      from = to;
    }
}
