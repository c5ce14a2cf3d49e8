/* Regions: spans that belong to no thread. Each category has a track. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "unreal/fnl-utrace-private.h"

/* A flight recorder keeps this many empty tracks, so that they keep their place in the window. */
#define N_LASTING_TRACKS 64

typedef struct
{
  FnlTime start;
  FnlTimerId timer;
  FnlTrackWriter *track;
  guint64 family;
  char *key;   /* its name or its id, as the end will give it */
  GList *link; /* in `open` */
} OpenRegion;

typedef struct
{
  FnlUtrace *reader;
  GHashTable *tracks; /* by category */
  GQueue open;        /* OpenRegion, in the order of their begins */
  GHashTable *by_key; /* GPtrArray of OpenRegion */
  guint64 n_regions;
} Regions;

static char *
dup_key (const FnlUtraceEvent *event, const char *id_field)
{
  g_autofree char *name = fnl_utrace_event_dup_text (event, "RegionName");

  if (fnl_utrace_event_has (event, id_field))
    return g_strdup_printf ("#%" G_GUINT64_FORMAT, fnl_utrace_event_get_uint (event, id_field));

  return g_strconcat ("=", name, NULL);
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
  OpenRegion *region = g_new (OpenRegion, 1);
  GPtrArray *alike;

  *region = (OpenRegion){
    .start = fnl_utrace_get_time (
        self->reader, event, fnl_utrace_event_has (event, "CycleAndId") ? "CycleAndId" : "Cycle"),
    .timer = fnl_builder_intern_timer (self->reader->builder, FNL_TRACK_ASYNC, name, -1),
    .track = get_track (self, category),
    .family = self->n_regions++,
    .key = dup_key (event, "CycleAndId"),
  };
  g_queue_push_tail (&self->open, region);
  region->link = self->open.tail;

  if ((alike = g_hash_table_lookup (self->by_key, region->key)) == NULL)
    g_hash_table_insert (self->by_key, g_strdup (region->key), alike = g_ptr_array_new ());
  g_ptr_array_add (alike, region);
}

static void
free_region (gpointer data)
{
  g_free (((OpenRegion *) data)->key);
  g_free (data);
}

static void
write_region (Regions *self, OpenRegion *region, FnlTime end)
{
  fnl_track_writer_add_family_span (region->track, region->start, end, region->timer, FNL_NO_ARGS,
                                    region->family);
  g_queue_delete_link (&self->open, region->link);

  if (end != FNL_TIME_NONE)
    fnl_track_writer_settle (region->track, region->start + 1);

  free_region (region);
}

static void
on_end (gpointer data, const FnlUtraceEvent *event)
{
  Regions *self = data;
  g_autofree char *key = dup_key (event, "RegionId");
  GPtrArray *alike = g_hash_table_lookup (self->by_key, key);
  FnlTime end = fnl_utrace_get_time (self->reader, event, "Cycle");

  if (alike == NULL || end == FNL_TIME_NONE)
    {
      fnl_utrace_report (self->reader,
                         alike == NULL ? FNL_UTRACE_UNPAIRED_MARK : FNL_UTRACE_BAD_TIME,
                         event->offset);
      return;
    }

  write_region (self, g_ptr_array_steal_index (alike, alike->len - 1), end);
  if (alike->len == 0)
    g_hash_table_remove (self->by_key, key);
}

static void
end_round (gpointer data)
{
  Regions *self = data;

  while (self->reader->is_finishing && self->open.head != NULL)
    write_region (self, self->open.head->data, FNL_TIME_NONE);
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

  for (const GList *link = self->open.head; link != NULL; link = link->next)
    {
      const OpenRegion *region = link->data;

      fnl_usage_add (usage, FNL_ID_TIMER, region->timer);
      fnl_usage_add (usage, FNL_ID_TRACK, fnl_track_writer_get_id (region->track));
    }

  for (g_hash_table_iter_init (&iter, self->tracks); g_hash_table_iter_next (&iter, NULL, &track);)
    fnl_id_map_insert (&ids, fnl_track_writer_get_id (track), fnl_track_writer_get_id (track));
  fnl_usage_prune_map (usage, FNL_ID_TRACK, &ids, N_LASTING_TRACKS);
  g_hash_table_foreach_remove (self->tracks, is_track_unused, usage);
}

static gpointer
create (FnlUtrace *reader)
{
  Regions *self = g_new0 (Regions, 1);

  self->reader = reader;
  self->tracks = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->by_key =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_ptr_array_unref);

  return self;
}

static void
destroy (gpointer data)
{
  Regions *self = data;

  g_queue_clear_full (&self->open, free_region);
  g_hash_table_unref (self->tracks);
  g_hash_table_unref (self->by_key);
  g_free (self);
}

static const FnlUtraceHandler handlers[] = {
  { "Misc.RegionBegin", on_begin },
  { "Misc.RegionBeginWithId", on_begin },
  { "Misc.RegionEnd", on_end },
  { "Misc.RegionEndWithId", on_end },
  { NULL },
};

const FnlUtracePart fnl_utrace_regions_part = { handlers, create, end_round, destroy, forget };
