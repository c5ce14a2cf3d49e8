#include "config.h"

#include "fnl-usage.h"

#define SPAN_BATCH 256

/* The kinds before FNL_ID_STAT are indices into a session; stats have the game's own ids. */
#define N_INDEXED_KINDS FNL_ID_STAT

struct _FnlUsage
{
  const FnlSession *session;
  guint8 *is_used[N_INDEXED_KINDS];
  guint64 lengths[N_INDEXED_KINDS];
  FnlIdMap sets[FNL_N_ID_KINDS - N_INDEXED_KINDS];
  guint64 counts[FNL_N_ID_KINDS];
};

#define FOR_INDICES(Type, item, array, from, to)                                                   \
  for (guint64 index = (from), end = (to); index < end; index++)                                   \
    for (const Type *item = fnl_paged_array_get (array, index); item != NULL; item = NULL)

#define FOR_ALL(Type, item, array) FOR_INDICES (Type, item, array, (array)->first, (array)->end)

#define FOR_RANGE(Type, item, array, range)                                                        \
  FOR_INDICES (Type, item, array, fnl_paged_array_search (array, (range).start),                   \
               fnl_paged_array_search (array, (range).end))

gboolean
fnl_usage_has (const FnlUsage *self, FnlIdKind kind, guint64 id)
{
  if (kind >= N_INDEXED_KINDS)
    return fnl_id_map_lookup (&self->sets[kind - N_INDEXED_KINDS], id) != FNL_ID_MAP_MISSING;

  return id < self->lengths[kind] && self->is_used[kind][id];
}

guint64
fnl_usage_count (const FnlUsage *self, FnlIdKind kind)
{
  return self->counts[kind];
}

void
fnl_usage_add (FnlUsage *self, FnlIdKind kind, guint64 id)
{
  if (fnl_usage_has (self, kind, id) || (kind < N_INDEXED_KINDS && id >= self->lengths[kind]))
    return;

  self->counts[kind]++;
  if (kind >= N_INDEXED_KINDS)
    fnl_id_map_insert (&self->sets[kind - N_INDEXED_KINDS], id, 0);
  else
    self->is_used[kind][id] = TRUE;

  if (kind == FNL_ID_TIMER)
    fnl_usage_add (self, kind, fnl_session_get_timer (self->session, id)->canonical);
}

static void
add_track (FnlUsage *self, FnlTrackId id)
{
  fnl_usage_add (self, FNL_ID_TRACK, id);
}

void
fnl_usage_add_flow_end (FnlUsage *self, const FnlFlowEnd *end)
{
  add_track (self, end->track);
  if (end->binding == FNL_BIND_TIMER)
    fnl_usage_add (self, FNL_ID_TIMER, end->timer);
}

/* @end is FNL_TIME_NONE for what still lasts. */
static gboolean
meets (FnlRange range, FnlTime start, FnlTime end)
{
  return fnl_span_is_in_range (&(FnlSpan){ start, end != FNL_TIME_NONE ? end : FNL_TIME_LIMIT },
                               range);
}

static void
add_row (FnlUsage *self, FnlTrackId track, const FnlRow *row, FnlRange range)
{
  guint64 end = fnl_row_search_start (row, range.end);
  FnlSpan spans[SPAN_BATCH];

  for (guint64 index = fnl_row_search (row, range.start); index < end;)
    {
      guint count = fnl_row_read (row, index, spans, MIN (end - index, SPAN_BATCH));

      for (guint i = 0; i < count; i++)
        if (!fnl_usage_has (self, FNL_ID_TIMER, spans[i].timer))
          fnl_usage_add (self, FNL_ID_TIMER, spans[i].timer);
      add_track (self, track);
      index += count;
    }
}

static void
add_track_contents (FnlUsage *self, const FnlTrack *track, FnlRange range)
{
  for (guint lane = 0; lane < track->n_lanes; lane++)
    for (guint depth = 0; depth < track->lanes[lane].n_rows; depth++)
      add_row (self, track->id, &track->lanes[lane].rows[depth], range);

  for (guint line = 0; line < FNL_N_LINES; line++)
    if (fnl_row_search (&track->lines[line], range.start)
        < fnl_row_search_start (&track->lines[line], range.end))
      add_track (self, track->id);

  FOR_RANGE (FnlMarker, instant, &track->instants, range)
    add_track (self, track->id);

  FOR_ALL (FnlGpuWork, work, &track->work)
    if (meets (range, work->start, work->end))
      {
        add_track (self, track->id);
        add_track (self, work->submit.track);
      }

  FOR_RANGE (FnlFenceMarker, marker, &track->fence_markers, range)
    {
      add_track (self, track->id);
      add_track (self, marker->cpu.track);
      fnl_usage_add (self, FNL_ID_FENCE, marker->fence);
    }
}

/* A value from before the range still holds in it, unless it is a frame's CPU time. */
static void
add_counters (FnlUsage *self, FnlRange range)
{
  for (FnlCounterId id = 0; id < self->session->n_counters; id++)
    {
      const FnlCounter *counter = &self->session->counters[id];
      guint64 first = counter->cpu_time_of != FNL_ID_NONE
                          ? fnl_paged_array_search (&counter->values, range.start)
                          : counter->values.first;

      if (first < fnl_paged_array_search (&counter->values, range.end))
        {
          fnl_usage_add (self, FNL_ID_COUNTER, id);
          add_track (self, counter->cpu_time_of);
        }
    }
}

static void
add_records (FnlUsage *self, FnlRange range)
{
  const FnlSession *session = self->session;

  FOR_RANGE (FnlLogLine, line, &session->log, range)
    add_track (self, line->track);

  FOR_ALL (FnlGap, gap, &session->gaps)
    if (meets (range, gap->start, gap->end))
      add_track (self, gap->track);

  FOR_ALL (FnlProblem, problem, &session->problems)
    add_track (self, problem->moment.track);

  FOR_RANGE (FnlFlow, flow, &session->flows.outgoing, range)
    {
      fnl_usage_add_flow_end (self, &flow->near);
      fnl_usage_add_flow_end (self, &flow->far);
    }

  FOR_ALL (FnlTask, task, &session->tasks.records)
    {
      FnlRange extent = fnl_task_get_extent (task);

      if (extent.start <= extent.end && meets (range, extent.start, extent.end))
        for (guint stage = 0; stage < FNL_N_TASK_STAGES; stage++)
          add_track (self, task->tracks[stage]);
    }

  FOR_ALL (FnlTaskWait, wait, &session->tasks.waits)
    if (meets (range, wait->start, wait->end))
      add_track (self, wait->track);
}

static void
add_frame_stats (FnlUsage *self, FnlRange range)
{
  const FnlFrameStats *stats = &self->session->frame_stats;

  FOR_RANGE (FnlStatMarker, marker, &stats->markers, range)
    {
      add_track (self, marker->track);
      fnl_usage_add (self, FNL_ID_STAT, marker->stat);
    }

  FOR_RANGE (FnlStatEvent, event, &stats->events, range)
    {
      add_track (self, event->track);
      fnl_usage_add (self, FNL_ID_STAT_CATEGORY, (guint32) event->category);
    }

  FOR_ALL (FnlStatDefinition, stat, &stats->definitions)
    if (fnl_usage_has (self, FNL_ID_STAT, stat->id))
      fnl_usage_add (self, FNL_ID_STAT_CATEGORY, (guint32) stat->category);

  FOR_ALL (FnlStatCapture, capture, &stats->captures)
    if (meets (range, capture->start, capture->end))
      {
        add_track (self, capture->render_thread);
        add_track (self, capture->rhi_thread);
      }
}

/* One flagged timer shows that the source flags its waits, so that names must not decide. */
static void
add_first_wait_timer (FnlUsage *self)
{
  FOR_ALL (FnlTimer, timer, &self->session->timers)
    if (timer->kind == FNL_TRACK_THREAD && (timer->flags & FNL_TIMER_IS_WAIT) != 0)
      {
        fnl_usage_add (self, FNL_ID_TIMER, index);
        return;
      }
}

FnlUsage *
fnl_usage_new (const FnlSession *session, FnlRange range)
{
  FnlUsage *self = g_new (FnlUsage, 1);

  *self = (FnlUsage){ session, .lengths = { [FNL_ID_TIMER] = session->timers.end,
                                            [FNL_ID_TRACK] = session->n_tracks,
                                            [FNL_ID_COUNTER] = session->n_counters,
                                            [FNL_ID_FENCE] = session->n_fences } };
  for (guint kind = 0; kind < N_INDEXED_KINDS; kind++)
    self->is_used[kind] = g_new0 (guint8, self->lengths[kind]);

  for (FnlTrackId id = 0; id < session->n_tracks; id++)
    add_track_contents (self, session->tracks[id], range);
  add_counters (self, range);
  add_records (self, range);
  add_frame_stats (self, range);
  add_first_wait_timer (self);

  return self;
}

void
fnl_usage_free (FnlUsage *self)
{
  for (guint kind = 0; kind < N_INDEXED_KINDS; kind++)
    g_free (self->is_used[kind]);
  for (guint i = 0; i < G_N_ELEMENTS (self->sets); i++)
    fnl_id_map_clear (&self->sets[i]);
  g_free (self);
}

static int
compare_keys (gconstpointer a, gconstpointer b)
{
  guint64 left = ((const FnlIdMapEntry *) a)->key;
  guint64 right = ((const FnlIdMapEntry *) b)->key;

  return FNL_COMPARE (left, right);
}

guint
fnl_usage_choose_spares (GArray *entries, guint n_spares)
{
  if (entries->len <= n_spares)
    return entries->len;

  g_array_sort (entries, compare_keys);
  for (guint i = n_spares / 2; i < n_spares; i++)
    {
      FnlIdMapEntry *low = &g_array_index (entries, FnlIdMapEntry, i);
      FnlIdMapEntry *high = low + (entries->len - n_spares);
      FnlIdMapEntry moved = *low;

      *low = *high;
      *high = moved;
    }

  return n_spares;
}

void
fnl_usage_prune_map (FnlUsage *self, FnlIdKind kind, FnlIdMap *map, guint n_spares)
{
  g_autoptr (GArray) entries = fnl_id_map_list (map);

  for (guint i = entries->len; i-- > 0;)
    if (fnl_usage_has (self, kind, g_array_index (entries, FnlIdMapEntry, i).value))
      g_array_remove_index_fast (entries, i);

  n_spares = fnl_usage_choose_spares (entries, n_spares);
  for (guint i = 0; i < entries->len; i++)
    {
      const FnlIdMapEntry *entry = &g_array_index (entries, FnlIdMapEntry, i);

      if (i < n_spares)
        fnl_usage_add (self, kind, entry->value);
      else
        fnl_id_map_remove (map, entry->key);
    }
}
