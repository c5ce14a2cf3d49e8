#include "config.h"

#include "fnl-o3de-regions.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "fnl-basics.h"
#include "fnl-error.h"
#include "fnl-phrase.h"
#include "trace-events/fnl-track-set.h"

/* A frame ends where a region of this name does. */
#define FRAME_REGION "Component application tick"

typedef struct
{
  gint64 start;
  gint64 end;
  FnlEventTrack *thread;
  FnlNameId name;
  guint32 depth;
} CpuRegion;

struct _FnlO3deRegions
{
  FnlTrackSet *tracks;
  GString *name;
  FnlPagedArray regions;
  FnlPagedArray frame_ends; /* gint64 */
  FnlIdMap laid_lengths;    /* by depth, for regions that have only a length */
};

FnlO3deRegions *
fnl_o3de_regions_new (FnlBuilder *builder)
{
  FnlO3deRegions *self = g_new0 (FnlO3deRegions, 1);

  self->tracks = fnl_track_set_new (builder);
  self->name = g_string_new (NULL);
  fnl_paged_array_init (&self->regions, sizeof (CpuRegion));
  fnl_paged_array_init (&self->frame_ends, sizeof (gint64));

  return self;
}

void
fnl_o3de_regions_free (FnlO3deRegions *self)
{
  fnl_track_set_free (self->tracks);
  g_string_free (self->name, TRUE);
  fnl_paged_array_clear (&self->regions);
  fnl_paged_array_clear (&self->frame_ends);
  fnl_id_map_clear (&self->laid_lengths);
  g_free (self);
}

static FnlEventTrack *
get_thread (FnlO3deRegions *self, guint64 number, gboolean is_depth)
{
  FnlTrackSet *tracks = self->tracks;
  FnlEventTrack *thread =
      fnl_track_set_get_track (tracks, tracks->no_process, FNL_TRACK_THREAD, number);

  if (thread->name == FNL_NAME_EMPTY)
    {
      g_autofree char *digits = g_strdup_printf ("%" G_GUINT64_FORMAT, number);
      g_autofree char *name = g_strdup_printf (
          is_depth ? NC_ ("placeholder", "Depth %s") : NC_ ("placeholder", "Thread %s"), digits);

      thread->id = fnl_owner_id ((gint64) number);
      thread->name = fnl_name_table_add (tracks->names, fnl_slice (name));
    }

  return thread;
}

/* Adds a region of the oldest captures, which have no start times. Laid end to end, on one track
 * for each depth, the regions at least have the right totals. */
static void
lay_end_to_end (FnlO3deRegions *self, const FnlCaptureObject *entry, const CpuRegion *region)
{
  guint64 laid = fnl_id_map_lookup (&self->laid_lengths, region->depth);
  FnlTime start = laid != FNL_ID_MAP_MISSING ? (FnlTime) laid : 0;
  guint64 length = fnl_capture_get_uint (entry, "elapsedInNanoseconds");
  FnlTime end = start + (FnlTime) MIN (length, (guint64) FNL_TIME_LIMIT);

  fnl_track_set_add_span (self->tracks, get_thread (self, region->depth, TRUE),
                          (FnlRange){ start, end }, region->name, FNL_NO_ARGS);

  if (fnl_time_is_valid (end))
    fnl_id_map_insert (&self->laid_lengths, region->depth, end);
}

void
fnl_o3de_regions_add (FnlO3deRegions *self, const FnlCaptureObject *entry)
{
  FnlSlice text = fnl_capture_get_text (entry, "groupName");
  CpuRegion region = { 0 };

  fnl_slice_append (g_string_truncate (self->name, 0), text);
  text = fnl_capture_get_text (entry, "regionName");
  fnl_slice_append (g_string_append_c (self->name, '/'), text);
  region.name = fnl_name_table_add (self->tracks->names, fnl_slice_from_string (self->name));
  region.depth = fnl_capture_get_uint32 (entry, "stackDepth");

  if (fnl_capture_has (entry, "elapsedInNanoseconds"))
    {
      lay_end_to_end (self, entry, &region);
      return;
    }

  region.start = fnl_capture_get_int (entry, "startTick");
  region.end = fnl_capture_get_int (entry, "endTick");
  region.thread = get_thread (self, fnl_capture_find_uint (entry, "threadId"), FALSE);

  if (region.end < region.start)
    fnl_capture_reject (entry->capture, fnl_slice ("endTick"), fnl_capture_find (entry, "endTick"),
                        _ ("a time that is not before “startTick”"));

  *(CpuRegion *) fnl_paged_array_append (&self->regions) = region;

  if (fnl_slice_is (text, FRAME_REGION))
    *(gint64 *) fnl_paged_array_append (&self->frame_ends) = region.end;
}

/* Converts ticks to nanoseconds. A result out of range fails fnl_time_is_valid(). */
static FnlTime
to_time (gint64 ticks, gint64 rate)
{
  gint64 seconds = ticks / rate;

  if (seconds <= -FNL_TIME_LIMIT / FNL_SECOND || seconds >= FNL_TIME_LIMIT / FNL_SECOND)
    return FNL_TIME_LIMIT;

  return seconds * FNL_SECOND
         + llround ((double) (ticks % rate) * ((double) FNL_SECOND / (double) rate));
}

static int
compare_depths (gconstpointer a_pointer, gconstpointer b_pointer)
{
  const CpuRegion *a = *(const CpuRegion *const *) a_pointer;
  const CpuRegion *b = *(const CpuRegion *const *) b_pointer;

  return FNL_COMPARE (b->depth, a->depth);
}

/* Adds the regions by start, and the deepest first, because of two spans with the same times the
 * later one becomes the parent. */
static void
add_spans (FnlO3deRegions *self, gint64 rate)
{
  g_autoptr (GPtrArray) starting = g_ptr_array_new ();

  fnl_paged_array_sort (&self->regions);

  for (guint64 i = 0; i < self->regions.end; i++)
    {
      const CpuRegion *latest = fnl_paged_array_get (&self->regions, i);

      g_ptr_array_add (starting, (gpointer) latest);

      if (i + 1 < self->regions.end
          && fnl_paged_array_at (&self->regions, CpuRegion, i + 1)->start == latest->start)
        continue;

      g_ptr_array_sort (starting, compare_depths);

      for (guint j = 0; j < starting->len; j++)
        {
          const CpuRegion *region = starting->pdata[j];
          FnlRange range = { to_time (region->start, rate), to_time (region->end, rate) };

          fnl_track_set_add_span (self->tracks, region->thread, range, region->name, FNL_NO_ARGS);
        }

      g_ptr_array_set_size (starting, 0);
    }

  fnl_paged_array_clear (&self->regions);
}

gboolean
fnl_o3de_regions_finish (FnlO3deRegions *self, guint64 ticks_per_second, GError **error)
{
  FnlBuilder *builder = self->tracks->builder;
  gint64 rate;

  if (ticks_per_second == 0 && self->regions.end > 0)
    {
      g_set_error_literal (
          error, FNL_ERROR, FNL_ERROR_NO_TICK_RATE,
          _ ("The capture does not say how fast its clock runs. Give its ticks a second with --tick-rate: 1000000000 if it was recorded on Linux, and usually 10000000 if on Windows."));
      return FALSE;
    }

  fnl_paged_array_sort (&self->frame_ends);
  rate = (gint64) CLAMP (ticks_per_second, 1, G_MAXINT64);
  add_spans (self, rate);

  for (guint64 i = 1; i < self->frame_ends.end; i++)
    {
      FnlRange range = { to_time (*fnl_paged_array_at (&self->frame_ends, gint64, i - 1), rate),
                         to_time (*fnl_paged_array_at (&self->frame_ends, gint64, i), rate) };

      if (range.end > range.start)
        fnl_builder_add_frame (builder, FNL_FRAME_GAME, range, FNL_FRAME_NONE);
    }

  if (self->laid_lengths.length > 0)
    fnl_builder_add_problem (
        builder, "no-start-times", FNL_PROBLEM_LOSS, 1, FNL_MOMENT_NONE,
        N_ ("The file has lengths but no start times. Its regions are laid end to end, so only their inclusive times mean anything."));

  fnl_track_set_finish (self->tracks);

  return TRUE;
}
