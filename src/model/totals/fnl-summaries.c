#include "config.h"

#include "fnl-summaries-private.h"

static void
stretch_clear (gpointer data)
{
  g_clear_pointer (&((FnlStretch *) data)->packed, g_bytes_unref);
}

GArray *
fnl_stretch_array_new (void)
{
  GArray *stretches = g_array_new (FALSE, TRUE, sizeof (FnlStretch));

  g_array_set_clear_func (stretches, stretch_clear);

  return stretches;
}

FnlLaneSlice
fnl_stretch_get_slice (const FnlStretch *self, const FnlSession *session)
{
  return (FnlLaneSlice){ 0, session->tracks[self->track], self->lane, FNL_RANGE_ALL, self->starts };
}

gboolean
fnl_stretch_add_totals (const FnlStretch *self, const FnlSession *session, FnlTimerTotals *totals)
{
  FnlLaneSlice slice = fnl_stretch_get_slice (self, session);

  /* Verifying the checksum is far quicker than adding the totals, so do it on every use. */
  if (self->store != NULL && !fnl_store_verify (self->store, &self->blob, self->packed))
    return FALSE;

  fnl_timer_totals_add_packed (totals, self->packed, &slice);

  return TRUE;
}

/* The index of the first stretch in the lane of @slice, or in a later lane. */
static guint
search_lane (const GArray *stretches, const FnlLaneSlice *slice)
{
  guint low = 0;
  guint high = stretches->len;

  while (low < high)
    {
      guint middle = low + (high - low) / 2;
      const FnlStretch *it = &g_array_index (stretches, FnlStretch, middle);

      if (it->track != slice->track->id ? it->track < slice->track->id : it->lane < slice->lane)
        low = middle + 1;
      else
        high = middle;
    }

  return low;
}

/* Whether all spans of @stretch lie wholly within @range. FALSE if it starts where @range does:
 * spans that began before @range count as starting then, and the summary lacks them. */
static gboolean
lies_within (const FnlStretch *stretch, FnlRange range)
{
  return (stretch->starts.start > range.start || range.start <= -FNL_TIME_LIMIT)
         && MAX (stretch->starts.end, stretch->reach) <= range.end;
}

static void
add_gap (GArray *gaps, FnlLaneSlice lane, FnlRange starts)
{
  lane.starts = starts;
  if (starts.start < starts.end)
    g_array_append_val (gaps, lane);
}

void
fnl_session_divide_lane (const FnlSession *session,
                         const FnlLaneSlice *lane,
                         GPtrArray *stretches,
                         GArray *gaps)
{
  const GArray *all = fnl_session_get_stretches (session);
  FnlTime done = lane->range.start;

  for (guint i = all != NULL ? search_lane (all, lane) : 0; all != NULL && i < all->len; i++)
    {
      const FnlStretch *stretch = &g_array_index (all, FnlStretch, i);

      if (stretch->track != lane->track->id || stretch->lane != lane->lane)
        break;
      if (stretch->starts.start < done || !lies_within (stretch, lane->range))
        continue;

      add_gap (gaps, *lane, (FnlRange){ done, stretch->starts.start });
      g_ptr_array_add (stretches, (gpointer) stretch);
      if (stretch->store != NULL)
        fnl_store_prefetch (stretch->packed);
      done = stretch->starts.end;
    }

  add_gap (gaps, *lane, (FnlRange){ done, lane->range.end });
}
