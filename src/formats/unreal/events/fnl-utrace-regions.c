/* Regions: spans that belong to no thread. Each category has a track. */

#include "config.h"

#include <glib/gi18n-lib.h>
#include <xxhash.h>

#include "build/fnl-span-matcher.h"
#include "unreal/fnl-utrace-private.h"

/* The flight recorder keeps up to this many tracks whose spans have all been dropped, so that they
 * stay in place in the window. */
#define N_LASTING_TRACKS 64

typedef struct
{
  FnlUtrace *reader;
  GHashTable *tracks; /* category name -> FnlTrackWriter */
  FnlSpanMatcher matcher;
  guint64 n_regions;
} Regions;

/* The key that pairs a region's begin with its end: the id in @id_field, or a hash of the region's
 * name if the event has no id. */
static guint64
get_key (const FnlUtraceEvent *event, const char *id_field)
{
  g_autofree char *name = fnl_utrace_event_dup_text (event, "RegionName");

  if (fnl_utrace_event_has (event, id_field))
    return fnl_utrace_event_get_uint (event, id_field);

  return XXH3_64bits (name, strlen (name));
}

static FnlTrackWriter *
get_track (Regions *self, const char *category)
{
  FnlBuilder *builder = self->reader->builder;
  const char *name = category[0] != '\0' ? category : NC_ ("placeholder", "Regions");
  FnlTrackWriter *track = g_hash_table_lookup (self->tracks, name);

  if (track == NULL)
    g_hash_table_insert (self->tracks, g_strdup (name),
                         track = fnl_builder_add_track (builder, FNL_TRACK_ASYNC, name));

  return track;
}

static void
on_begin (gpointer data, const FnlUtraceEvent *event)
{
  Regions *self = data;
  g_autofree char *name = fnl_utrace_event_dup_text (event, "RegionName");
  g_autofree char *category = fnl_utrace_event_dup_text (event, "Category");
  FnlOpenSpan region = {
    .start = fnl_utrace_get_time (
        self->reader, event, fnl_utrace_event_has (event, "CycleAndId") ? "CycleAndId" : "Cycle"),
    .timer = fnl_builder_intern_timer (self->reader->builder, FNL_TRACK_ASYNC, name, -1),
    .track = get_track (self, category),
    .family = self->n_regions++,
    .id = get_key (event, "CycleAndId"),
  };

  fnl_span_matcher_begin (&self->matcher, &region);
}

static void
on_end (gpointer data, const FnlUtraceEvent *event)
{
  Regions *self = data;
  FnlOpenSpan *open =
      fnl_span_matcher_find (&self->matcher, get_key (event, "RegionId"), FNL_SPAN_UNNAMED);
  FnlTime end = fnl_utrace_get_time (self->reader, event, "Cycle");
  FnlOpenSpan region;

  if (open == NULL || end == FNL_TIME_NONE)
    {
      fnl_utrace_report (self->reader,
                         open != NULL ? FNL_UTRACE_BAD_TIME : FNL_UTRACE_UNPAIRED_MARK,
                         event->offset);
      return;
    }

  region = *open;
  fnl_span_matcher_close (&self->matcher, open, end, FNL_NO_ARGS);
  fnl_track_writer_settle (region.track, region.start + 1);
}

static void
end_round (gpointer data)
{
  Regions *self = data;

  if (self->reader->is_finishing)
    fnl_span_matcher_finish (&self->matcher);
}

static gboolean
is_track_unused (gpointer category, gpointer track, gpointer usage)
{
  return !fnl_usage_has (usage, FNL_ID_TRACK, fnl_track_writer_get_id (track));
}

static void
forget (gpointer data, FnlUsage *usage)
{
  Regions *self = data;
  g_auto (FnlIdMap) ids = { 0 };
  GHashTableIter iter;
  gpointer track;

  fnl_span_matcher_add_usage (&self->matcher, usage);
  for (g_hash_table_iter_init (&iter, self->tracks); g_hash_table_iter_next (&iter, NULL, &track);)
    fnl_id_map_insert (&ids, fnl_track_writer_get_id (track), fnl_track_writer_get_id (track));
  fnl_usage_prune_map (usage, FNL_ID_TRACK, &ids, N_LASTING_TRACKS);
  g_hash_table_foreach_remove (self->tracks, is_track_unused, usage);
}

static void
init (gpointer data)
{
  Regions *self = data;

  self->tracks = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
}

static void
clear (gpointer data)
{
  Regions *self = data;

  fnl_span_matcher_clear (&self->matcher);
  g_hash_table_unref (self->tracks);
}

static const FnlUtraceHandler handlers[] = {
  { "Misc.RegionBegin", on_begin },
  { "Misc.RegionBeginWithId", on_begin },
  { "Misc.RegionEnd", on_end },
  { "Misc.RegionEndWithId", on_end },
  { NULL },
};

const FnlUtracePart fnl_utrace_regions_part = { handlers, sizeof (Regions), init, end_round, clear,
                                                forget };
