/* A session's frame stats: the data of Unreal's CSV profiler, and a frame log's metadata. */

#include "config.h"

#include "fnl-part.h"

/* How many unused stats and categories a flight recorder keeps, as a game may use them again. */
#define N_SPARE_STATS 8192
#define N_SPARE_CATEGORIES 1024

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

  /* Two captures may be open: the last that began before @time, and one that begins exactly at
   * @time. Prefer to end the earlier one. */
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

/* A capture may have begun long before the trace's first data, so clip it to the trace's start. */
static void
publish (FnlBuilder *self, FnlSession *snapshot)
{
  if (snapshot->extent.start < snapshot->extent.end)
    fnl_drop_intervals_before (&snapshot->frame_stats.captures, snapshot->extent.start);
}

static void
add_usage (FnlUsage *usage, const FnlSession *session, FnlRange range)
{
  const FnlFrameStats *stats = &session->frame_stats;

  FNL_FOR_RANGE (FnlStatMarker, marker, &stats->markers, range)
    {
      fnl_usage_add (usage, FNL_ID_TRACK, marker->track);
      fnl_usage_add (usage, FNL_ID_STAT, marker->stat);
    }

  FNL_FOR_RANGE (FnlStatEvent, event, &stats->events, range)
    {
      fnl_usage_add (usage, FNL_ID_TRACK, event->track);
      fnl_usage_add (usage, FNL_ID_STAT_CATEGORY, (guint32) event->category);
    }

  FNL_FOR_ALL (FnlStatDefinition, stat, &stats->definitions)
    if (fnl_usage_has (usage, FNL_ID_STAT, stat->id))
      fnl_usage_add (usage, FNL_ID_STAT_CATEGORY, (guint32) stat->category);

  FNL_FOR_ALL (FnlStatCapture, capture, &stats->captures)
    if (fnl_interval_meets (range, capture->start, capture->end))
      {
        fnl_usage_add (usage, FNL_ID_TRACK, capture->render_thread);
        fnl_usage_add (usage, FNL_ID_TRACK, capture->rhi_thread);
      }
}

static void
clear_builder (FnlBuilder *self)
{
  fnl_id_map_clear (&self->metadata_by_key);
}

static void
hold (FnlBuilder *self, FnlUsage *usage)
{
  const FnlFrameStats *stats = &self->session->frame_stats;
  g_auto (FnlIdMap) ids = { 0 };

  FNL_FOR_ALL (FnlStatDefinition, stat, &stats->definitions)
    if (stat->id != FNL_ID_MAP_MISSING)
      fnl_id_map_insert (&ids, stat->id, stat->id);
  fnl_usage_prune_map (usage, FNL_ID_STAT, &ids, N_SPARE_STATS);
  fnl_id_map_clear (&ids);

  FNL_FOR_ALL (FnlStatCategory, category, &stats->categories)
    fnl_id_map_insert (&ids, (guint32) category->index, (guint32) category->index);
  fnl_usage_prune_map (usage, FNL_ID_STAT_CATEGORY, &ids, N_SPARE_CATEGORIES);
}

static gboolean
is_stat_used (gpointer stat, gpointer usage)
{
  return fnl_usage_has (usage, FNL_ID_STAT, ((const FnlStatDefinition *) stat)->id);
}

static gboolean
is_category_used (gpointer category, gpointer usage)
{
  return fnl_usage_has (usage, FNL_ID_STAT_CATEGORY,
                        (guint32) ((const FnlStatCategory *) category)->index);
}

static void
forget (FnlBuilder *self, FnlUsage *usage)
{
  FnlFrameStats *stats = &self->session->frame_stats;

  fnl_filter_front (&stats->definitions, stats->definitions.end, is_stat_used, usage);
  fnl_filter_front (&stats->categories, stats->categories.end, is_category_used, usage);
  fnl_builder_move_keys (self, &self->metadata_by_key);
}

static guint64
count_stats (const FnlSession *session)
{
  return fnl_paged_array_length (&session->frame_stats.definitions);
}

static guint64
count_categories (const FnlSession *session)
{
  return fnl_paged_array_length (&session->frame_stats.categories);
}

static const FnlIdType id_types[] = {
  {
      .kind = FNL_ID_STAT,
      .is_sparse = TRUE,
      .size_in_snapshot = sizeof (FnlStatDefinition),
      .size_in_all = 2 * sizeof (FnlStatDefinition) + 64,
      .count = count_stats,
  },
  {
      .kind = FNL_ID_STAT_CATEGORY,
      .is_sparse = TRUE,
      .size_in_snapshot = sizeof (FnlStatCategory),
      .size_in_all = 2 * sizeof (FnlStatCategory) + 64,
      .count = count_categories,
  },
};

static const FnlPartArray arrays[] = {
  FNL_ARRAY (frame_stats.categories, LIST, FnlStatCategory, index, name),
  FNL_ARRAY (frame_stats.definitions, LIST, FnlStatDefinition, id, name, category, is_inline),
  FNL_ARRAY (frame_stats.markers,
             MOMENTS,
             FnlStatMarker,
             time,
             stat,
             int_value,
             track,
             operation,
             is_float),
  FNL_ARRAY (frame_stats.events, MOMENTS, FnlStatEvent, time, text, track, category),
  FNL_ARRAY (frame_stats.captures,
             INTERVALS,
             FnlStatCapture,
             start,
             end,
             name,
             render_thread,
             rhi_thread,
             wants_counts),
  FNL_ARRAY (frame_stats.metadata, LIST, FnlKeyValue, key, value),
  FNL_ARRAY (frame_stats.swap_chains, LIST, FnlSwapChain, selector, n_frames, is_chosen),
};

const FnlPart fnl_frame_stats_part = {
  .arrays = arrays,
  .n_arrays = G_N_ELEMENTS (arrays),
  .id_types = id_types,
  .n_id_types = G_N_ELEMENTS (id_types),
  .add_usage = add_usage,
  .clear_builder = clear_builder,
  .publish = publish,
  .hold = hold,
  .forget = forget,
};
