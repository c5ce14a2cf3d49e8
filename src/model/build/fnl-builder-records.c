#include "config.h"

/* The parts of a session that are plain lists: details, frames, bookmarks, the log, counters, frame
 * stats. */

#include <glib/gi18n-lib.h>

#include "fnl-builder-private.h"

void
fnl_builder_set_format (FnlBuilder *self, const char *format)
{
  self->session->format = fnl_builder_intern (self, format, -1);
}

void
fnl_builder_set_pair (FnlBuilder *self,
                      FnlPagedArray *pairs,
                      FnlIdMap *by_key,
                      const char *key,
                      const char *value)
{
  FnlKeyValue pair = { fnl_builder_intern (self, key, -1), fnl_builder_intern (self, value, -1) };
  guint64 index = fnl_id_map_lookup (by_key, (guintptr) pair.key);

  if (index == FNL_ID_MAP_MISSING)
    {
      index = pairs->end;
      fnl_paged_array_append (pairs);
      fnl_id_map_insert (by_key, (guintptr) pair.key, index);
    }
  *(FnlKeyValue *) fnl_paged_array_edit (pairs, index) = pair;
}

void
fnl_builder_set_detail (FnlBuilder *self, const char *key, const char *value)
{
  fnl_builder_set_pair (self, &self->session->details, &self->details_by_key, key, value);
}

void
fnl_builder_extend (FnlBuilder *self, FnlTime time)
{
  fnl_builder_accept_time (self, time);
}

static gboolean
accept_range (FnlBuilder *self, FnlRange *range)
{
  range->end = MAX (range->start, range->end);

  return fnl_builder_accept_time (self, range->start) && fnl_builder_accept_time (self, range->end);
}

void
fnl_builder_add_gap (FnlBuilder *self, FnlTrackId track, FnlRange range)
{
  if (accept_range (self, &range))
    fnl_paged_array_push (&self->session->gaps, FnlGap, range.start, range.end, track);
}

void
fnl_builder_add_frame (FnlBuilder *self, FnlFrameKind kind, FnlRange range, gint64 number)
{
  if (!accept_range (self, &range))
    return;

  self->numbers_frames[kind] |= number != FNL_FRAME_NONE;
  fnl_paged_array_push (&self->session->frames[kind], FnlFrame, range.start, range.end, number);
}

void
fnl_builder_add_bookmark (FnlBuilder *self,
                          FnlTime time,
                          const char *text,
                          gssize length,
                          FnlArgs args)
{
  FnlSession *session = self->session;
  FnlMarker marker = { time };

  if (!fnl_builder_accept_time (self, time))
    return;

  marker.text = fnl_builder_keep_text (self, &session->heap, time, text, length);
  marker.args =
      fnl_builder_keep_args (self, &session->heap, (FnlMoment){ time, FNL_ID_NONE }, args);
  *(FnlMarker *) fnl_paged_array_append (&session->bookmarks) = marker;
}

void
fnl_builder_add_log_line (FnlBuilder *self, const FnlLogLine *line, const char *text, gssize length)
{
  FnlLogLine *added;

  if (!fnl_builder_accept_time (self, line->time))
    return;

  added = fnl_paged_array_append (&self->session->log);
  *added = *line;
  added->text = fnl_builder_keep_text (self, &self->session->heap, line->time, text, length);
  added->category = fnl_builder_intern_optional (self, line->category);
  added->file = fnl_builder_intern_optional (self, line->file);
}

FnlCounterId
fnl_builder_add_counter (FnlBuilder *self, const char *name, const char *group, FnlUnit unit)
{
  FnlSession *session = self->session;
  FnlCounterId id = fnl_builder_take_vacant_id (self, FNL_ID_COUNTER);

  if (id == FNL_ID_NONE)
    {
      id = session->n_counters++;
      session->counters = fnl_grow_array (session->counters, id, sizeof (FnlCounter));
    }
  fnl_counter_init (&session->counters[id], NULL, NULL, unit);
  fnl_builder_describe_counter (self, id, name, group, unit);

  return id;
}

void
fnl_builder_describe_counter (FnlBuilder *self,
                              FnlCounterId id,
                              const char *name,
                              const char *group,
                              FnlUnit unit)
{
  FnlCounter *counter = &self->session->counters[id];

  counter->name = fnl_builder_intern (self, name, -1);
  counter->group = fnl_builder_intern_optional (self, group);
  counter->unit = unit;
}

void
fnl_builder_add_counter_value (FnlBuilder *self, FnlCounterId id, FnlTime time, double value)
{
  if (fnl_builder_accept_time (self, time))
    fnl_counter_append (&self->session->counters[id], time, value);
}

void
fnl_builder_add_cpu_time (FnlBuilder *self, FnlTrackId track, FnlTime time, FnlTime cpu_time)
{
  guint64 id = fnl_id_map_lookup (&self->cpu_time_counters, track);

  if (id == FNL_ID_MAP_MISSING)
    {
      id = fnl_builder_add_counter (self, "", NC_ ("placeholder", "CPU time per frame"),
                                    FNL_UNIT_NANOSECONDS);
      self->session->counters[id].cpu_time_of = track;
      fnl_id_map_insert (&self->cpu_time_counters, track, id);
    }
  fnl_builder_add_counter_value (self, id, time, (double) cpu_time);
}

void
fnl_builder_add_stat_category (FnlBuilder *self, gint32 index, const char *name)
{
  fnl_paged_array_push (&self->session->frame_stats.categories, FnlStatCategory, index,
                        fnl_builder_intern (self, name, -1));
}

void
fnl_builder_define_stat (FnlBuilder *self, const FnlStatDefinition *definition)
{
  FnlStatDefinition *added = fnl_paged_array_append (&self->session->frame_stats.definitions);

  *added = *definition;
  added->name = fnl_builder_intern (self, definition->name != NULL ? definition->name : "", -1);
}

void
fnl_builder_add_stat_marker (FnlBuilder *self, const FnlStatMarker *marker)
{
  if (fnl_builder_accept_time (self, marker->time))
    *(FnlStatMarker *) fnl_paged_array_append (&self->session->frame_stats.markers) = *marker;
}

void
fnl_builder_add_stat_event (FnlBuilder *self, FnlMoment moment, gint32 category, const char *text)
{
  FnlSession *session = self->session;

  if (fnl_builder_accept_time (self, moment.time))
    fnl_paged_array_push (&session->frame_stats.events, FnlStatEvent, moment.time,
                          fnl_builder_keep_text (self, &session->heap, moment.time, text, -1),
                          moment.track, category);
}

void
fnl_builder_set_stat_metadata (FnlBuilder *self, const char *key, const char *value)
{
  fnl_builder_set_pair (self, &self->session->frame_stats.metadata, &self->metadata_by_key, key,
                        value);
}

void
fnl_builder_add_swap_chain (FnlBuilder *self, const FnlSwapChain *swap_chain)
{
  FnlSwapChain *added = fnl_paged_array_append (&self->session->frame_stats.swap_chains);

  *added = *swap_chain;
  added->selector = fnl_builder_intern (self, swap_chain->selector, -1);
}

void
fnl_builder_begin_stat_capture (FnlBuilder *self, const FnlStatCapture *capture)
{
  FnlRange extent = self->extent;
  FnlStatCapture *added;

  if (!fnl_builder_widen (self, &extent, capture->start, FNL_ID_NONE))
    return;

  self->extent.end = extent.end;
  added = fnl_paged_array_append (&self->session->frame_stats.captures);
  *added = *capture;
  added->name = fnl_builder_intern (self, capture->name != NULL ? capture->name : "", -1);
  added->end =
      fnl_time_is_valid (capture->end) ? MAX (capture->start, capture->end) : FNL_TIME_NONE;
}

void
fnl_builder_end_stat_capture (FnlBuilder *self, FnlTime time)
{
  FnlPagedArray *captures = &self->session->frame_stats.captures;
  guint64 next;

  if (!fnl_builder_accept_time (self, time))
    return;

  /* A capture that begins at the same time is the next one, unless no other is open. */
  fnl_paged_array_sort (captures);
  next = fnl_paged_array_search (captures, time);
  for (guint64 i = MAX (next, captures->first + 1) - 1; i <= next && i < captures->end; i++)
    {
      FnlStatCapture *capture = fnl_paged_array_edit (captures, i);

      if (capture->start <= time && capture->end == FNL_TIME_NONE)
        {
          capture->end = time;
          return;
        }
    }
}

static void
update_frames (FnlBuilder *self, FnlFrameKind kind)
{
  FnlPagedArray *frames = &self->session->frames[kind];

  for (guint64 i = fnl_paged_array_sort (frames); i < frames->end; i++)
    if (!self->numbers_frames[kind]
        || fnl_paged_array_at (frames, FnlFrame, i)->number == FNL_FRAME_NONE)
      ((FnlFrame *) fnl_paged_array_edit (frames, i))->number = (gint64) i;
}

void
fnl_builder_update_records (FnlBuilder *self)
{
  FnlSession *session = self->session;

  for (FnlFrameKind kind = 0; kind < FNL_N_FRAME_KINDS; kind++)
    update_frames (self, kind);
  fnl_paged_array_sort (&session->bookmarks);
  fnl_paged_array_sort (&session->log);
  fnl_paged_array_sort (&session->gaps);
  fnl_paged_array_sort (&session->flows.outgoing);
  fnl_paged_array_sort (&session->flows.incoming);
  fnl_paged_array_sort (&session->tasks.runs);
  fnl_paged_array_sort (&session->frame_stats.markers);
  fnl_paged_array_sort (&session->frame_stats.events);
  fnl_paged_array_sort (&session->frame_stats.captures);

  for (guint i = 0; i < session->n_counters; i++)
    {
      FnlCounter *counter = &session->counters[i];

      fnl_counter_update (counter);
      if (counter->cpu_time_of != FNL_ID_NONE)
        counter->name = fnl_builder_get_track_info (self, counter->cpu_time_of).name;
    }
}

void
fnl_builder_cut_stat_captures (FnlSession *snapshot)
{
  if (snapshot->extent.start < snapshot->extent.end)
    fnl_drop_intervals_before (&snapshot->frame_stats.captures, snapshot->extent.start);
}
