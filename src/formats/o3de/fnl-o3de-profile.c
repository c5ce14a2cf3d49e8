/* Reads O3DE's profiling captures: pass times, pipeline statistics, CPU regions and benchmark data.
 * The keys inside "ClassData" tell which kind a file is. */

#include "config.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "fnl-basics.h"
#include "fnl-error.h"
#include "syntax/fnl-json-capture.h"
#include "syntax/fnl-json-number.h"
#include "trace-events/fnl-track-set.h"

#define MILLISECOND_DIGITS 6

/* The end of each CPU region with this name is the end of a frame. */
#define FRAME_REGION "Component application tick"

typedef struct
{
  gint64 start;
  gint64 end;
  FnlEventTrack *thread;
  FnlNameId name;
  guint32 depth;
} CpuRegion;

typedef enum
{
  LIST_TIMESTAMPS,
  LIST_STATISTICS,
  LIST_REGIONS,
  LIST_OLD_REGIONS,
} ListKind;

typedef struct
{
  FnlCapture capture;
  ListKind list;
  guint64 ticks_per_second; /* as stated in the file, or 0 */
  guint64 given_tick_rate;  /* from the read options, or 0 */
  guint64 total_duration;

  /* CPU regions are buffered to the end, because the file states its tick rate after them. */
  FnlTrackSet *tracks;
  GString *name;
  GArray *regions;          /* CpuRegion */
  FnlPagedArray frame_ends; /* gint64 */
  FnlIdMap laid_lengths;    /* depth -> total length so far of regions without start times */
} ProfileReader;

/* The JSON key and the format id of each ListKind. */
static const char *const list_keys[] = {
  "timestampEntries",
  "pipelineStatisticsEntries",
  "cpuProfilingStatisticsSerializerEntries",
  "cpuProfilingStatisticsSerializerEntry",
  NULL,
};
static const char *const list_formats[] = { "o3de-pass-timestamps", "o3de-pipeline-statistics",
                                            "o3de-cpu", "o3de-cpu" };

static const char *const statistic_keys[FNL_N_STATISTICS] = {
  "vertexCount",
  "primitiveCount",
  "vertexShaderInvocationCount",
  "rasterizedPrimitiveCount",
  "renderedPrimitiveCount",
  "pixelShaderInvocationCount",
  "computeShaderInvocationCount",
};

static void
set_kind (ProfileReader *self, const char *format)
{
  self->capture.has_content = TRUE;
  fnl_builder_set_format (self->capture.builder, format);
}

static FnlTime
read_duration (ProfileReader *self, const FnlCaptureObject *entry)
{
  static const char key[] = "timestampResultInNanoseconds";
  guint64 duration = fnl_capture_get_uint (entry, key);

  if (duration < FNL_TIME_LIMIT - self->total_duration)
    {
      self->total_duration += duration;
      return (FnlTime) duration;
    }

  fnl_capture_reject (&self->capture, fnl_slice (key), fnl_capture_find (entry, key),
                      _ ("a time of less than 146 years"));

  return 0;
}

static void
read_pass (ProfileReader *self, const FnlCaptureObject *entry)
{
  static const char result_key[] = "pipelineStatisticsResult";
  FnlSlice name = fnl_capture_get_text (entry, "passName");
  FnlListedPass pass = {
    fnl_builder_intern (self->capture.builder, name.data, (gssize) name.length), FNL_TIME_NONE
  };
  FnlCaptureObject result;

  if (self->list == LIST_TIMESTAMPS)
    pass.duration = read_duration (self, entry);
  else
    {
      result = fnl_capture_open (&self->capture, fnl_slice (result_key),
                                 fnl_capture_get (entry, result_key, FNL_JSON_OBJECT));
      pass.has_statistics = TRUE;

      for (guint i = 0; i < FNL_N_STATISTICS; i++)
        pass.statistics.counts[i] = fnl_capture_get_uint (&result, statistic_keys[i]);
    }

  fnl_builder_add_listed_pass (self->capture.builder, &pass);
}

static void
read_frame_time (ProfileReader *self, FnlSlice key, FnlJsonValue value)
{
  FnlTime length;

  set_kind (self, "o3de-cpu-frame-time");

  if (fnl_json_parse_scaled (value.text, MILLISECOND_DIGITS, &length) && length >= 0)
    fnl_builder_add_frame (self->capture.builder, FNL_FRAME_GAME, (FnlRange){ 0, length },
                           FNL_FRAME_NONE);
  else
    fnl_capture_reject (&self->capture, key, value, _ ("a number of milliseconds"));
}

static void
read_class_member (ProfileReader *self, FnlSlice key, FnlJsonValue value)
{
  FnlCapture *capture = &self->capture;

  if (fnl_slice_find (key, list_keys) >= 0)
    fnl_capture_expect (capture, key, value, FNL_JSON_ARRAY);
  else if (fnl_slice_is (key, "timeTicksPerSecond"))
    self->ticks_per_second = fnl_capture_to_uint (capture, key, value);
  else if (fnl_slice_is (key, "frameTime"))
    read_frame_time (self, key, value);
  else if (fnl_slice_is (key, "benchmarkName"))
    {
      set_kind (self, "o3de-benchmark-metadata");
      fnl_capture_set_detail (capture, NC_ ("detail", "Benchmark"), value);
    }
  else if (fnl_slice_is (key, "gpuInfo")
           && fnl_capture_expect (capture, key, value, FNL_JSON_OBJECT))
    {
      fnl_capture_set_detail (capture, "GPU", fnl_json_get_member (value, "description"));
      fnl_capture_set_detail (capture, NC_ ("detail", "Driver version"),
                              fnl_json_get_member (value, "driverVersion"));
    }
}

/* CPU regions */

static FnlEventTrack *
get_thread (ProfileReader *self, guint64 number, gboolean is_depth)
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

/* Adds a CPU region from O3DE's oldest format, which has no start times. Such regions are laid end
 * to end, on one track for each depth, so that at least their totals are right. */
static void
lay_end_to_end (ProfileReader *self, const FnlCaptureObject *entry, const CpuRegion *region)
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

static void
read_region (ProfileReader *self, const FnlCaptureObject *entry)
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

  g_array_append_val (self->regions, region);

  if (fnl_slice_is (text, FRAME_REGION))
    *(gint64 *) fnl_paged_array_append (&self->frame_ends) = region.end;
}

/* Converts ticks to nanoseconds. On overflow it returns an invalid time. */
static FnlTime
to_time (gint64 ticks, gint64 rate)
{
  gint64 seconds = ticks / rate;

  if (seconds <= -FNL_TIME_LIMIT / FNL_SECOND || seconds >= FNL_TIME_LIMIT / FNL_SECOND)
    return FNL_TIME_LIMIT;

  return seconds * FNL_SECOND
         + llround ((double) (ticks % rate) * ((double) FNL_SECOND / (double) rate));
}

/* Sorts by start, and on a tie the deepest first, because the builder makes the later of two spans
 * with equal times the parent. */
static int
compare_regions (gconstpointer a_pointer, gconstpointer b_pointer)
{
  const CpuRegion *a = a_pointer, *b = b_pointer;

  return FNL_COMPARE (a->start, b->start) ?: FNL_COMPARE (b->depth, a->depth);
}

/* Adds the buffered CPU regions to the session. Fails if there are any and neither the file nor the
 * user gave a tick rate. */
static gboolean
finish (gpointer reader, GError **error)
{
  ProfileReader *self = reader;
  guint64 ticks_per_second = self->ticks_per_second ?: self->given_tick_rate;
  FnlBuilder *builder = self->tracks->builder;
  gint64 rate;

  if (ticks_per_second == 0 && self->regions->len > 0)
    {
      g_set_error_literal (
          error, FNL_ERROR, FNL_ERROR_NO_TICK_RATE,
          _ ("The capture does not say how fast its clock runs. Give its ticks a second with --tick-rate: 1000000000 if it was recorded on Linux, and usually 10000000 if on Windows."));
      return FALSE;
    }

  fnl_paged_array_sort (&self->frame_ends);
  rate = (gint64) CLAMP (ticks_per_second, 1, G_MAXINT64);
  g_array_sort (self->regions, compare_regions);
  FNL_ARRAY_FOREACH (const CpuRegion, region, self->regions)
    fnl_track_set_add_span (
        self->tracks, region->thread,
        (FnlRange){ to_time (region->start, rate), to_time (region->end, rate) }, region->name,
        FNL_NO_ARGS);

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

/* JSON stream callbacks and the format */

static FnlJsonAction
choose (gpointer data, guint depth, FnlSlice key, FnlJsonType type)
{
  ProfileReader *self = data;
  int list = depth == 2 && type == FNL_JSON_ARRAY ? fnl_slice_find (key, list_keys) : -1;

  if (list >= 0)
    {
      self->list = list;
      set_kind (self, list_formats[list]);
      return FNL_JSON_ENTER;
    }

  if (type == FNL_JSON_OBJECT && (depth == 0 || (depth == 1 && fnl_slice_is (key, "ClassData"))))
    return FNL_JSON_ENTER;

  return depth < 2 ? FNL_JSON_SKIP : FNL_JSON_TAKE;
}

static void
take (gpointer data, guint depth, FnlSlice key, FnlJsonValue value)
{
  ProfileReader *self = data;
  FnlCaptureObject entry;

  if (depth == 2)
    {
      read_class_member (self, key, value);
      return;
    }

  entry = fnl_capture_open (&self->capture, fnl_slice (list_keys[self->list]), value);

  if (self->list == LIST_TIMESTAMPS || self->list == LIST_STATISTICS)
    read_pass (self, &entry);
  else
    read_region (self, &entry);
}

static void
init (gpointer reader, const FnlReadOptions *options)
{
  ProfileReader *self = reader;

  self->tracks = fnl_track_set_new (self->capture.builder);
  self->name = g_string_new (NULL);
  self->regions = g_array_new (FALSE, FALSE, sizeof (CpuRegion));
  fnl_paged_array_init (&self->frame_ends, sizeof (gint64));
  self->given_tick_rate = options->tick_rate;
}

static void
clear (gpointer reader)
{
  ProfileReader *self = reader;

  fnl_track_set_free (self->tracks);
  g_string_free (self->name, TRUE);
  g_array_unref (self->regions);
  fnl_paged_array_clear (&self->frame_ends);
  fnl_id_map_clear (&self->laid_lengths);
}

static const FnlCaptureDialect dialect = { { "ClassData" },
                                           1U << FNL_JSON_OBJECT,
                                           sizeof (ProfileReader),
                                           { choose, take },
                                           init,
                                           finish,
                                           clear };

FNL_DEFINE_DIALECT (fnl_o3de_profile_format,
                    fnl_capture,
                    dialect,
                    "o3de-profile",
                    "json",
                    N_ ("O3DE pass and CPU captures"));
