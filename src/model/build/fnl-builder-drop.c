/* Drops a flight recorder's old data: what ended before the builder's `horizon` goes, and what
 * lasts across it is clipped. A saved range is cut by the same rules, so saving changes nothing. */

#include "config.h"

#include "fnl-track-writer-private.h"
#include "parts/fnl-part.h"

void
fnl_filter_front (FnlPagedArray *array, guint64 end, FnlKeepFunc keeps, gpointer data)
{
  gsize size = array->element_size;
  g_autofree gpointer element = g_malloc0 (size);
  g_autofree gpointer replaced = g_malloc0 (size);
  guint64 first = end;

  for (guint64 index = end; index-- > array->first;)
    if (keeps (fnl_paged_array_read (array, index, element), data)
        && memcmp (element, fnl_paged_array_read (array, --first, replaced), size) != 0)
      memcpy (fnl_paged_array_edit (array, first), element, size);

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

  /* Nothing new is old enough to drop. Still cut the tracks that have changed: a span that was open
   * at the last drop may have ended since, and been stored with its unclipped start. */
  if (start >= time)
    {
      for (guint i = 0; i < self->tracks->len && fnl_builder_has_dropped (self); i++)
        if (fnl_builder_get_track (self, i)->changed)
          fnl_track_writer_drop_before (fnl_builder_get_track (self, i), time);
      return;
    }

  self->origin = MIN (self->origin, start);
  self->extent = (FnlRange){ time, MAX (self->extent.end, time) };
  fnl_blob_arena_drop_before (&self->session->heap, time);
  FNL_FOR_PARTS (part)
    FNL_FOR_ARRAYS (array, part)
      if (array->kind == FNL_ARRAY_MOMENTS)
        fnl_drop_moments_before (fnl_session_get_array (self->session, array), time);
      else if (array->kind == FNL_ARRAY_INTERVALS)
        fnl_drop_intervals_before (fnl_session_get_array (self->session, array), time);
  FNL_CALL_PARTS (drop, self, time);
}
