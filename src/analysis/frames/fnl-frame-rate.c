#include "config.h"

#include "fnl-frame-rate.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "fnl-findings.h"
#include "fnl-frame-summary.h"
#include "frame-stats/fnl-stat-sheet.h"
#include "frames/fnl-frame-sources.h"
#include "math/fnl-summary-private.h"

/* An Android app draws only when it has something to show. A gap between its frames of more than
 * this many median intervals is such a pause, and is left out of the frame rate. */
#define MIN_PAUSE 2

static const char *const measure_keys[] = {
  [FNL_FRAME_MEASURE_PRESENTED] = FNL_FRAME_TIME_PRESENTED_TEXT,
  [FNL_FRAME_MEASURE_DISPLAYED] = FNL_FRAME_TIME_DISPLAYED_TEXT,
  [FNL_FRAME_MEASURE_DRAWN] = FNL_FRAME_TIME_DRAWN_TEXT,
};

const char *
fnl_frame_measure_get_key (FnlFrameMeasure measure)
{
  return measure_keys[measure];
}

static FnlFrameMeasure
find_measure (const FnlSession *session)
{
  const char *key = fnl_session_find_detail (session, FNL_FRAME_TIME_DETAIL);

  for (guint measure = 0; key != NULL && measure < G_N_ELEMENTS (measure_keys); measure++)
    if (g_strcmp0 (key, measure_keys[measure]) == 0)
      return measure;

  return FNL_FRAME_MEASURE_UNSTATED;
}

static GArray *
list_sampled_lengths (const FnlCounter *counter, FnlRange range)
{
  GArray *lengths = g_array_new (FALSE, FALSE, sizeof (FnlTime));

  FNL_FOR_RANGE (FnlCounterValue, reading, &counter->values, range)
    {
      double length = reading->value * FNL_MILLISECOND;

      if (length >= 0 && length < (double) FNL_TIME_LIMIT)
        g_array_append_vals (lengths, &(FnlTime){ llround (length) }, 1);
    }

  return lengths;
}

static double
get_rate (double count, double total)
{
  return total > 0 ? count * FNL_SECOND / total : 0;
}

/* The mean rate of the slowest 1/@divisor of the frames. Reorders @lengths. */
static double
find_low (FnlTime *lengths, gsize count, gsize divisor)
{
  gsize n_slowest = (count + divisor - 1) / divisor;
  FnlTime threshold = fnl_select_value (lengths, count, count - n_slowest);
  double total = (double) threshold * (double) n_slowest;

  for (gsize i = 0; i < count; i++)
    total += (double) MAX (lengths[i] - threshold, 0);

  return get_rate ((double) n_slowest, total);
}

/* Sets the mean frame rate and the 1% and 0.1% lows from @intervals (FnlTime), which it
 * reorders. */
static void
set_rates (FnlFrameRate *self, GArray *intervals)
{
  FnlTime *times = (FnlTime *) intervals->data;
  double total = 0;

  if (intervals->len == 0)
    return;

  for (guint i = 0; i < intervals->len; i++)
    total += (double) times[i];

  self->mean = get_rate (intervals->len, total);
  self->low_1_percent = find_low (times, intervals->len, 100);
  self->low_01_percent = find_low (times, intervals->len, 1000);
}

/* The times (FnlTime) from each frame's start to the next one's, except across gaps above
 * @max_gap. */
static GArray *
list_intervals (const FnlPagedArray *frames, guint64 first, guint64 end, double max_gap)
{
  GArray *intervals = g_array_new (FALSE, FALSE, sizeof (FnlTime));

  for (guint64 i = first + 1; i < end; i++)
    {
      const FnlFrame *previous = fnl_paged_array_get (frames, i - 1);
      const FnlFrame *frame = fnl_paged_array_get (frames, i);

      if ((double) (frame->start - previous->end) <= max_gap)
        g_array_append_vals (intervals, &(FnlTime){ frame->start - previous->start }, 1);
    }

  return intervals;
}

/* Sets the frame rates of an Android app from its frames' starts, leaving out pauses. An app that
 * draws for 4 ms at each tick of a 60 Hz display runs at 60 frames a second, not 250, and it is not
 * slow while it has nothing to draw. */
static void
set_drawn_rates (FnlFrameRate *self, const FnlPagedArray *frames, guint64 first, guint64 end)
{
  g_autoptr (GArray) all = list_intervals (frames, first, end, INFINITY);
  g_autoptr (GArray) unpaused = NULL;
  FnlTime usual;

  if (all->len == 0)
    return;

  usual = fnl_select_value ((FnlTime *) all->data, all->len, (all->len - 1) / 2);
  unpaused = list_intervals (frames, first, end, MIN_PAUSE * (double) usual);
  set_rates (self, unpaused);
}

static void
measure_drawn_frames (FnlFrameRate *self, const FnlSession *session, FnlRange range)
{
  const FnlPagedArray *frames = &session->frames[FNL_FRAME_GAME];
  FnlRange starts;
  guint64 first, end;

  fnl_session_get_whole_frames (session, FNL_FRAME_GAME, range, &first, &end);
  if (first == end)
    return;

  set_drawn_rates (self, frames, first, end);

  starts = (FnlRange){ fnl_paged_array_at (frames, FnlFrame, first)->start,
                       fnl_paged_array_at (frames, FnlFrame, end - 1)->start + 1 };
  FNL_FOR_RANGE (FnlMarker, bookmark, &session->bookmarks, starts)
    self->n_missed_deadlines +=
        g_str_equal (fnl_session_get_text (session, bookmark->text), FNL_MISSED_DEADLINE_BOOKMARK);
}

/* Sets the rate of the frames that the game itself rendered, for a frame log with frame generation.
 * Only such logs have FNL_FRAME_RENDER frames. */
static void
measure_rendered_frames (FnlFrameRate *self, const FnlSession *session, FnlRange range)
{
  FnlSummary rendered;

  self->has_generated =
      fnl_session_is_frame_log (session) && session->frames[FNL_FRAME_RENDER].end > 0;
  if (!self->has_generated)
    return;

  rendered = fnl_frames_summarize (session, FNL_FRAME_RENDER, range);
  self->n_rendered = rendered.count;
  self->rendered_mean = get_rate ((double) rendered.count, rendered.total);
}

FnlFrameRate *
fnl_frame_rate_new (const FnlSession *session, FnlRange range, FnlTime budget, guint max_bins)
{
  const FnlCounter *sampled;
  g_autoptr (GArray) all = NULL;
  FnlTime *lengths;
  FnlFrameRate *self;

  g_return_val_if_fail (session != NULL, NULL);

  sampled = fnl_session_find_sampled_frame_times (session);
  all = sampled != NULL ? list_sampled_lengths (sampled, range)
                        : fnl_frames_list_lengths (session, FNL_FRAME_GAME, range);
  lengths = (FnlTime *) all->data;
  self = g_new0 (FnlFrameRate, 1);
  self->is_sampled = sampled != NULL;
  self->measure = find_measure (session);
  measure_rendered_frames (self, session, range);
  self->lengths = fnl_summary_of_values (lengths, all->len, 0);
  self->histogram =
      fnl_histogram_new (all->len > 0 ? self->lengths.min : 1, self->lengths.max, max_bins);
  if (all->len == 0)
    return self;

  for (guint i = 0; i < all->len; i++)
    {
      self->n_over_budget += lengths[i] > budget;
      self->n_just_over_budget +=
          lengths[i] > budget && lengths[i] <= fnl_budget_add_slack (budget);
      fnl_histogram_add (self->histogram, lengths[i], 1);
    }

  if (self->measure == FNL_FRAME_MEASURE_DRAWN)
    measure_drawn_frames (self, session, range);
  else
    set_rates (self, all);

  return self;
}

void
fnl_frame_rate_free (FnlFrameRate *self)
{
  fnl_histogram_free (self->histogram);
  g_free (self);
}

FnlTable *
fnl_frame_rate_table_new (const FnlFrameRate *self, FnlSession *session)
{
  static const FnlColumn columns[] = {
    { "from_ns", N_ ("From"), FNL_COLUMN_DURATION },
    { "to_ns", N_ ("Up To"), FNL_COLUMN_DURATION },
    { "count", N_ ("Count"), FNL_COLUMN_COUNT },
    { "share", N_ ("Share"), FNL_COLUMN_SHARE },
  };
  FnlFindings *findings = fnl_findings_new (session, columns, G_N_ELEMENTS (columns));
  const FnlHistogram *histogram = self->histogram;

  for (guint bin = 0; bin < histogram->n_bins; bin++)
    fnl_findings_add (
        findings, FNL_NO_ITEM, FNL_CELL_NUMBER (histogram->edges[bin]),
        FNL_CELL_NUMBER (histogram->edges[bin + 1]), FNL_CELL_INTEGER (histogram->counts[bin]),
        FNL_CELL_NUMBER ((double) histogram->counts[bin] / (double) histogram->total_count));

  return fnl_findings_free_to_table (findings);
}

FnlTable *
fnl_swap_chain_table_new (FnlSession *session)
{
  static const FnlColumn columns[] = {
    { "process", N_ ("Process, Id and Swap Chain"), FNL_COLUMN_TEXT },
    { "count", N_ ("Frames"), FNL_COLUMN_COUNT },
  };
  FnlFindings *findings = fnl_findings_new (session, columns, G_N_ELEMENTS (columns));

  FNL_FOR_ALL (FnlSwapChain, chain, &session->frame_stats.swap_chains)
    fnl_findings_add (findings, FNL_NO_ITEM, FNL_CELL_TEXT (chain->selector),
                      FNL_CELL_INTEGER (chain->n_frames));

  return fnl_findings_free_to_table (findings);
}
