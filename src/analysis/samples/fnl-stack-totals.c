#include "config.h"

#include "fnl-stack-totals-private.h"

#include <glib/gi18n-lib.h>

#include "instances/fnl-instances.h"

void
fnl_stack_totals_clear (FnlStackTotals *self)
{
  g_clear_pointer (&self->entries, g_array_unref);
  fnl_id_map_clear (&self->indices);
  g_clear_pointer (&self->places, g_free);
}

static FnlStackTotal *
ensure_total (FnlStackTotals *self, FnlStackId stack)
{
  if (self->places == NULL)
    return fnl_id_map_ensure_record (&self->indices, stack, self->entries);

  if (self->places[stack] == 0)
    self->places[stack] = g_array_set_size (self->entries, self->entries->len + 1)->len;

  return &g_array_index (self->entries, FnlStackTotal, self->places[stack] - 1);
}

static void
add (FnlStackTotals *self, FnlStackId stack, FnlTime time)
{
  FnlStackTotal *total = ensure_total (self, stack);

  total->stack = stack;
  total->time = fnl_length_add (total->time, time);
  total->count++;
}

void
fnl_stack_totals_add (FnlStackTotals *self,
                      const FnlSession *session,
                      FnlTrackId track,
                      FnlRange range,
                      FnlSampleStates states)
{
  const FnlThreadSamples *thread = fnl_samples_get_thread (&session->samples, track);

  if (self->entries == NULL)
    self->entries = g_array_new (FALSE, TRUE, sizeof (FnlStackTotal));

  if ((states & FNL_SAMPLES_RUNNING) != 0)
    FNL_FOR_RANGE (FnlSample, sample, &thread->samples, range)
      add (self, sample->stack, sample->weight);

  if ((states & FNL_SAMPLES_BLOCKED) != 0)
    FNL_FOR_WAITS (wait, thread, range)
      {
        FnlRange part = fnl_range_intersect (fnl_session_get_wait_range (session, wait), range);

        if (part.start < part.end)
          add (self, wait->stack, fnl_range_length (part));
      }
}

static gboolean
add_instances (FnlStackTotals *self,
               FnlSession *session,
               const FnlQuery *query,
               const FnlSampleQuery *samples,
               GCancellable *cancellable,
               GError **error)
{
  g_autoptr (FnlInstances) instances = fnl_instances_new (
      session, query, samples->within, samples->n_within, NULL, cancellable, error);
  g_autofree FnlTime *added_until = g_new (FnlTime, session->n_tracks);

  if (instances == NULL)
    return FALSE;

  for (FnlTrackId track = 0; track < session->n_tracks; track++)
    added_until[track] = -FNL_TIME_LIMIT;

  /* Instances can nest, so skip the part of each that was already added for its thread. */
  for (guint i = 0; i < fnl_instances_get_count (instances); i++)
    {
      FnlItem span = fnl_instances_get_item (instances, i);

      span.range.start = MAX (span.range.start, added_until[span.track]);
      if (span.range.start >= span.range.end)
        continue;

      fnl_stack_totals_add (self, session, span.track, span.range, samples->states);
      added_until[span.track] = span.range.end;
    }

  return TRUE;
}

gboolean
fnl_stack_totals_add_query (FnlStackTotals *self,
                            FnlSession *session,
                            const FnlQuery *query,
                            const FnlSampleQuery *samples,
                            GCancellable *cancellable,
                            GError **error)
{
  guint n_tracks = query->tracks != NULL ? query->tracks->len : session->n_tracks;

  if (self->entries == NULL && self->places == NULL)
    self->places = g_new0 (guint32, session->samples.stacks.end);

  if (samples->n_within > 0)
    return add_instances (self, session, query, samples, cancellable, error);

  for (guint i = 0; i < n_tracks && !g_cancellable_is_cancelled (cancellable); i++)
    fnl_stack_totals_add (self, session,
                          query->tracks != NULL ? g_array_index (query->tracks, FnlTrackId, i) : i,
                          query->range, samples->states);

  return !g_cancellable_set_error_if_cancelled (cancellable, error);
}

FnlFunctionId
fnl_stack_get_owner (const FnlSamples *samples, FnlStackId stack)
{
  FnlStackGist gist = fnl_samples_get_gist (samples, stack);

  return fnl_samples_get_leaf (samples, gist.caller != FNL_ID_NONE ? gist.caller : gist.call)
      ->function;
}

const char *
fnl_sample_state_get_key (FnlSampleStates state)
{
  return state == FNL_SAMPLES_BLOCKED ? "blocked" : "running";
}

const char *
fnl_sample_state_get_title (FnlSampleStates state)
{
  return state == FNL_SAMPLES_BLOCKED ? C_ ("thread state", "blocked")
                                      : C_ ("thread state", "running");
}

GArray *
fnl_stack_totals_list_code (const FnlStackTotals *self,
                            const FnlSamples *samples,
                            gboolean by_line,
                            FnlIdMap *indices)
{
  GArray *rows = g_array_new (FALSE, TRUE, sizeof (FnlCodeTotal));

  FNL_FOR_TOTALS (total, self)
    for (FnlStackId at = total->stack; at != FNL_ID_NONE;
         at = fnl_samples_get_stack (samples, at)->caller)
      {
        FnlLocationId id = by_line ? fnl_samples_get_stack (samples, at)->location
                                   : fnl_samples_get_leaf (samples, at)->function;
        FnlCodeTotal *row = fnl_id_map_ensure_record (indices, id, rows);

        if (row->seen_in == total_index + 1)
          continue;

        row->location = id;
        row->seen_in = total_index + 1;
        row->total_time = fnl_length_add (row->total_time, total->time);
        row->total_count += total->count;
        if (at == total->stack)
          {
            row->self_time = fnl_length_add (row->self_time, total->time);
            row->self_count += total->count;
          }
      }

  return rows;
}
