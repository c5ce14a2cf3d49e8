#include "config.h"

/* Cuts a session at the horizon by the rules of a saved range, so that saving it changes nothing:
 * what ended before goes, and what lasts across starts there. */

#include "fnl-builder-private.h"
#include "fnl-track-writer-private.h"

/* A counter that is no longer set keeps its value, unless more than this many do already, and more
 * than are still set. */
#define MIN_HELD_COUNTERS 256

void
fnl_filter_front (FnlPagedArray *array, guint64 end, FnlKeepFunc keeps, gpointer data)
{
  g_autofree gpointer element = g_malloc (array->element_size);
  guint64 first = end;

  for (guint64 index = end; index-- > array->first;)
    {
      memcpy (element, fnl_paged_array_get (array, index), array->element_size);
      if (keeps (element, data)
          && memcmp (element, fnl_paged_array_get (array, --first), array->element_size) != 0)
        memcpy (fnl_paged_array_edit (array, first), element, array->element_size);
    }

  fnl_paged_array_drop_front (array, first);
}

void
fnl_drop_moments_before (FnlPagedArray *array, FnlTime time)
{
  fnl_paged_array_sort (array);
  fnl_paged_array_drop_front (array, fnl_paged_array_search (array, time));
}

gboolean
fnl_cut_interval (gpointer element, gpointer time)
{
  FnlRange *interval = element;
  FnlTime horizon = *(const FnlTime *) time;

  if (interval->start >= horizon)
    return TRUE;

  interval->start = horizon;
  return interval->end > horizon || interval->end == FNL_TIME_NONE;
}

void
fnl_drop_intervals_before (FnlPagedArray *array, FnlTime time)
{
  fnl_paged_array_sort (array);
  fnl_filter_front (array, fnl_paged_array_search (array, time), fnl_cut_interval, &time);
}

static gboolean
is_still_set (const FnlCounter *counter, FnlTime time)
{
  return fnl_paged_array_search (&counter->values, time + 1) < counter->values.end;
}

static void
drop_samples (FnlSession *session, FnlTime time)
{
  guint n_set = 0;
  guint n_held = 0;

  for (guint i = 0; i < session->n_counters; i++)
    n_set += is_still_set (&session->counters[i], time);

  for (guint i = 0; i < session->n_counters; i++)
    {
      FnlCounter *counter = &session->counters[i];

      fnl_counter_drop_before (counter, time);
      if (!is_still_set (counter, time)
          && (fnl_paged_array_length (&counter->values) == 0
              || ++n_held > MAX (n_set, MIN_HELD_COUNTERS)))
        fnl_counter_clear (counter);
    }
}

static void
drop_records (FnlSession *session, FnlTime time)
{
  /* A frame that has lost its start is no longer whole. */
  for (FnlFrameKind kind = 0; kind < FNL_N_FRAME_KINDS; kind++)
    fnl_drop_moments_before (&session->frames[kind], time);
  fnl_drop_moments_before (&session->bookmarks, time);
  fnl_drop_moments_before (&session->log, time);
  fnl_drop_intervals_before (&session->gaps, time);
  fnl_drop_moments_before (&session->frame_stats.markers, time);
  fnl_drop_moments_before (&session->frame_stats.events, time);
  fnl_drop_intervals_before (&session->frame_stats.captures, time);
  fnl_blob_arena_drop_before (&session->heap, time);
}

void
fnl_builder_drop_before (FnlBuilder *self, FnlTime time)
{
  FnlRange extent = fnl_builder_get_extent (self);

  if (extent.start <= extent.end && time > extent.start)
    self->horizon = MAX (self->horizon, MIN (time, extent.end));
}

void
fnl_builder_cut_at_horizon (FnlBuilder *self)
{
  FnlTime time = self->horizon;
  FnlTime start = fnl_builder_get_extent (self).start;

  /* Either the horizon has moved on, or something from before it has come late. */
  gboolean has_older_data = start < time;

  for (guint i = 0; i < self->tracks->len && fnl_builder_has_dropped (self); i++)
    {
      FnlTrackWriter *track = g_ptr_array_index (self->tracks, i);

      /* A scope that has just ended may have begun before the horizon. */
      if (has_older_data || track->changed)
        fnl_track_writer_drop_before (track, time);
    }

  if (!has_older_data)
    return;

  self->origin = MIN (self->origin, start);
  self->extent = (FnlRange){ time, MAX (self->extent.end, time) };
  drop_records (self->session, time);
  drop_samples (self->session, time);
  fnl_builder_drop_flows (self, time);
  fnl_builder_drop_fences (self, time);
  fnl_builder_drop_tasks (self, time);
  fnl_builder_drop_cores (self, time);
}
