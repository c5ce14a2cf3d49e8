#include "config.h"

#include "fnl-frame-rate.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "fnl-findings.h"
#include "fnl-frame-summary.h"
#include "fnl-stat-sheet.h"
#include "fnl-summary-private.h"

static GArray *
list_sampled_lengths (const FnlCounter *counter, FnlRange range)
{
  GArray *lengths = g_array_new (FALSE, FALSE, sizeof (FnlTime));
  guint64 end = fnl_paged_array_search (&counter->samples, range.end);

  for (guint64 i = fnl_paged_array_search (&counter->samples, range.start); i < end; i++)
    {
      double length = fnl_paged_array_at (&counter->samples, FnlSample, i)->value * FNL_MILLISECOND;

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

/* The mean rate of the slowest of every @share frames. */
static double
find_low (FnlTime *lengths, gsize count, gsize share)
{
  gsize n_slowest = (count + share - 1) / share;
  FnlTime threshold = fnl_select_value (lengths, count, count - n_slowest);
  double total = (double) threshold * (double) n_slowest;

  for (gsize i = 0; i < count; i++)
    total += (double) MAX (lengths[i] - threshold, 0);

  return get_rate ((double) n_slowest, total);
}

FnlFrameRate *
fnl_frame_rate_new (const FnlSession *session, FnlRange range, FnlTime budget, guint max_bins)
{
  const FnlCounter *sampled = fnl_session_find_sampled_frame_times (session);
  g_autoptr (GArray) all = sampled != NULL
                               ? list_sampled_lengths (sampled, range)
                               : fnl_frames_list_lengths (session, FNL_FRAME_GAME, range);
  FnlTime *lengths = (FnlTime *) all->data;
  FnlFrameRate *self = g_new0 (FnlFrameRate, 1);

  self->is_sampled = sampled != NULL;
  self->lengths = fnl_summary_of_values (lengths, all->len, 0);
  self->histogram =
      fnl_histogram_new (all->len > 0 ? self->lengths.min : 1, self->lengths.max, max_bins);
  if (all->len == 0)
    return self;

  for (guint i = 0; i < all->len; i++)
    {
      self->n_over_budget += lengths[i] > budget;
      fnl_histogram_add (self->histogram, lengths[i], 1);
    }

  self->mean = get_rate (all->len, self->lengths.total);
  self->low_1_percent = find_low (lengths, all->len, 100);
  self->low_01_percent = find_low (lengths, all->len, 1000);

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
        findings, FNL_NO_EVIDENCE, FNL_CELL_NUMBER (histogram->edges[bin]),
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
  const FnlPagedArray *chains = &session->frame_stats.swap_chains;

  for (guint64 i = chains->first; i < chains->end; i++)
    {
      const FnlSwapChain *chain = fnl_paged_array_get (chains, i);

      fnl_findings_add (findings, FNL_NO_EVIDENCE, FNL_CELL_TEXT (chain->selector),
                        FNL_CELL_INTEGER (chain->n_frames));
    }

  return fnl_findings_free_to_table (findings);
}
