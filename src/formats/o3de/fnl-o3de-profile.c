/* Reads O3DE's profiling captures: pass times, pipeline statistics, CPU regions and benchmark data.
 * The keys inside "ClassData" tell which kind a file is. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "fnl-o3de-regions.h"
#include "syntax/fnl-json-number.h"

#define MILLISECOND_DIGITS 6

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
  FnlO3deRegions *regions;
  guint64 ticks_per_second; /* the file's, or 0 */
  guint64 given_tick_rate;  /* the user's, or 0 */
  guint64 total_duration;
} ProfileReader;

/* The key and the format id of each ListKind. */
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
    fnl_o3de_regions_add (self->regions, &entry);
}

static FnlSniffResult
sniff (const guint8 *data, gsize size)
{
  return fnl_capture_sniff (data, size, (const char *[]){ "ClassData", NULL },
                            1U << FNL_JSON_OBJECT);
}

static gpointer
create (FnlBuilder *builder, const FnlReadOptions *options)
{
  static const FnlJsonHandler handler = { choose, take };
  ProfileReader *self = g_new0 (ProfileReader, 1);

  fnl_capture_init (&self->capture, builder, &handler);
  self->regions = fnl_o3de_regions_new (builder);
  self->given_tick_rate = options->tick_rate;

  return self;
}

static void
destroy (gpointer reader)
{
  ProfileReader *self = reader;

  fnl_capture_clear (&self->capture);
  fnl_o3de_regions_free (self->regions);
  g_free (self);
}

static gboolean
finish (gpointer reader, GError **error)
{
  ProfileReader *self = reader;

  return fnl_capture_finish (&self->capture, "ClassData", error)
         && fnl_o3de_regions_finish (self->regions, self->ticks_per_second ?: self->given_tick_rate,
                                     error);
}

const FnlFormat fnl_o3de_profile_format = {
  .id = "o3de-profile",
  .title = N_ ("O3DE pass and CPU captures"),
  .suffixes = { "json" },
  .sniff = sniff,
  .create = create,
  .feed = fnl_capture_feed,
  .finish = finish,
  .destroy = destroy,
};
