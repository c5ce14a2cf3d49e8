/* The JSON that CapFrameX saves: one or more runs, each with an array for each of PresentMon's
 * columns and the readings of hardware sensors. The runs are laid end to end. */

#include "config.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "fnl-capframex-sensors.h"
#include "fnl-error.h"
#include "fnl-frame-log.h"
#include "fnl-presents.h"
#include "syntax/fnl-json-number.h"
#include "syntax/fnl-json-text.h"

#define MAX_COLUMNS 128

/* How deep the keys of the file lie. */
enum
{
  DEPTH_ROOT,
  DEPTH_SECTION,
  DEPTH_RUN,
  DEPTH_RUN_MEMBER,
};

typedef struct
{
  FnlCapture capture;
  FnlFrameTime frame_time;
  FnlPresents presents;
  FnlCapframexSensors *sensors;
  guint n_runs;
  double run_start; /* in milliseconds, like `elapsed` */
  double elapsed;
} CapframexReader;

/* PresentMon's present modes, indexed by the numbers that CapFrameX saves. */
static const char *const present_modes[] = {
  "Unknown",
  "Hardware: Legacy Flip",
  "Hardware: Legacy Copy to front buffer",
  "Hardware: Independent Flip",
  "Composed: Flip",
  "Composed: Copy with GPU GDI",
  "Composed: Copy with CPU GDI",
  "Composed: Composition Atlas",
  "Hardware Composed: Independent Flip",
  "Other",
};

/* CapFrameX's own names for columns of PresentMon. */
static const char *const renamed_columns[][2] = {
  { "GpuActive", "MsGPUBusy" },
  { "CpuActive", "MsCPUBusy" },
  { "PcLatency", "MsPCLatency" },
};

static const char *
intern_text (CapframexReader *self, FnlJsonValue value)
{
  FnlSlice text = fnl_json_get_text (value, self->capture.scratch);

  return fnl_builder_intern (self->capture.builder, text.data, (gssize) text.length);
}

static void
read_info (CapframexReader *self, FnlJsonValue info)
{
  FnlJsonCursor cursor = fnl_json_enter (info);
  FnlJsonValue key, value;

  while (fnl_json_next_member (&cursor, &key, &value))
    if (value.type > FNL_JSON_NULL && value.type < FNL_JSON_ARRAY && value.text.length > 0)
      fnl_builder_set_stat_metadata (self->capture.builder, intern_text (self, key),
                                     intern_text (self, value));

  fnl_capture_set_detail (&self->capture, "Process", fnl_json_get_member (info, "ProcessName"));
}

/* Columns */

/* The column called @heading, made on first use. Past MAX_COLUMNS it fails the load and returns
 * NULL. */
static FnlPresentSeries *
get_column (CapframexReader *self, const char *heading)
{
  GArray *columns = self->presents.series;
  FnlUnit unit;

  for (gsize i = 0; i < G_N_ELEMENTS (renamed_columns); i++)
    if (g_str_equal (heading, renamed_columns[i][0]))
      heading = renamed_columns[i][1];

  heading = fnl_presents_find_column (heading, &unit) ?: heading;

  for (guint i = 0; i < columns->len; i++)
    if (g_str_equal (g_array_index (columns, FnlPresentSeries, i).name, heading))
      return &g_array_index (columns, FnlPresentSeries, i);

  if (columns->len == MAX_COLUMNS)
    {
      g_set_error (&self->capture.error, FNL_ERROR, FNL_ERROR_LIMIT,
                   _ ("The capture has more than %d columns."), MAX_COLUMNS);
      return NULL;
    }

  return fnl_presents_add_series (&self->presents, heading, unit);
}

/* CapFrameX fills the durations that PresentMon did not measure with zeros. */
static gboolean
is_unmeasured (const FnlPresentSeries *column, const GArray *values)
{
  for (guint i = 0; i < values->len; i++)
    if (fabs (g_array_index (values, double, i)) > 0)
      return FALSE;

  return column->unit == FNL_UNIT_MILLISECONDS;
}

/* Adds a run's values to their column, except for the rows that are left out, whose entry in
 * @intervals is NAN. */
static void
read_column (CapframexReader *self, FnlJsonValue key, FnlJsonValue array, const GArray *intervals)
{
  const char *heading = intern_text (self, key);
  FnlJsonCursor cursor = fnl_json_enter (array);
  g_autoptr (GArray) values = NULL;
  FnlJsonValue first;
  FnlPresentSeries *column;

  if (array.type != FNL_JSON_ARRAY || !fnl_json_next_item (&cursor, &first)
      || fnl_presents_is_clock (heading) || g_str_equal (heading, "PresentMode")
      || g_str_equal (heading, "FrameType"))
    return;

  values = fnl_capframex_read_numbers (&self->capture, key.text, array);
  if (values->len != intervals->len)
    fnl_capture_reject (&self->capture, key.text, array, _ ("one value for each frame"));

  if (self->capture.error != NULL || (column = get_column (self, heading)) == NULL
      || is_unmeasured (column, values))
    return;

  /* Earlier runs may have lacked the column. */
  while (column->values->len < self->presents.rows->len)
    g_array_append_vals (column->values, &(double){ NAN }, 1);

  for (guint i = 0; i < values->len; i++)
    if (!isnan (g_array_index (intervals, double, i)))
      {
        double value = g_array_index (values, double, i);

        if (fnl_is_wrapped_value (value, column->unit == FNL_UNIT_MILLISECONDS))
          {
            fnl_capframex_report_wrapped (self->capture.builder, heading, i);
            value = NAN;
          }

        g_array_append_val (column->values, value);
      }
}

/* Rows */

/* The frame times of a run. One that makes no sense is reported and becomes NAN, and its row is
 * left out. */
static GArray *
read_intervals (CapframexReader *self, const FnlCaptureObject *data)
{
  static const char key[] = "MsBetweenPresents";
  GArray *intervals = fnl_capframex_read_numbers (&self->capture, fnl_slice (key),
                                                  fnl_capture_get (data, key, FNL_JSON_ARRAY));

  for (guint i = 0; i < intervals->len; i++)
    if (!fnl_is_frame_time (g_array_index (intervals, double, i)))
      {
        g_array_index (intervals, double, i) = NAN;
        fnl_builder_add_problem (
            self->capture.builder, "bad-frame-time", FNL_PROBLEM_LOSS, 1, FNL_MOMENT_NONE,
            N_ ("Present %u of run %u has no frame time that makes sense, and was left out."),
            i + 1, self->n_runs);
      }

  return intervals;
}

/* The next item of an array, or NAN if it is no number or the array has ended. */
static double
next_number (FnlJsonCursor *cursor)
{
  FnlJsonValue item;
  double number;

  return fnl_json_next_item (cursor, &item) && fnl_json_parse_double (item.text, &number)
             ? number
             : (double) NAN;
}

static void
set_mode (CapframexReader *self, double number)
{
  const char *mode;

  if (!(number >= 0 && number < (int) G_N_ELEMENTS (present_modes)))
    return;

  mode = present_modes[(int) number];
  if (self->presents.mode == NULL)
    fnl_builder_set_stat_metadata (self->capture.builder, "PresentMode", mode);

  fnl_presents_set_mode (&self->presents, mode);
}

static void
add_rows (CapframexReader *self, const FnlCaptureObject *data, const GArray *intervals)
{
  FnlJsonCursor clocks = fnl_json_enter (fnl_capture_find (data, "TimeInSeconds"));
  FnlJsonCursor modes = fnl_json_enter (fnl_capture_find (data, "PresentMode"));
  FnlJsonCursor types = fnl_json_enter (fnl_capture_find (data, "FrameType"));

  for (guint i = 0; i < intervals->len; i++)
    {
      FnlPresent row = { g_array_index (intervals, double, i), next_number (&clocks) };
      FnlJsonValue type;

      set_mode (self, next_number (&modes));
      row.is_generated = fnl_json_next_item (&types, &type) && type.type == FNL_JSON_STRING
                         && fnl_presents_is_generator (type.text.data, type.text.length);

      if (!isnan (row.interval))
        {
          g_array_append_val (self->presents.rows, row);
          self->elapsed += row.interval;
        }
    }
}

static void
read_capture_data (CapframexReader *self, FnlSlice name, FnlJsonValue object)
{
  FnlJsonCursor cursor = fnl_json_enter (object);
  FnlCaptureObject data = fnl_capture_open (&self->capture, name, object);
  g_autoptr (GArray) intervals = read_intervals (self, &data);
  FnlJsonValue key, array;

  while (self->capture.error == NULL && fnl_json_next_member (&cursor, &key, &array))
    read_column (self, key, array, intervals);

  if (self->n_runs > 1)
    {
      g_autofree char *text = g_strdup_printf ("Run %u", self->n_runs);

      fnl_presents_add_event (&self->presents, text);
    }

  add_rows (self, &data, intervals);
  self->capture.has_content = self->presents.rows->len > 0;

  /* If the file repeats a key, that column has too many values, so cut each to the number of
   * rows. */
  for (guint i = 0; i < self->presents.series->len; i++)
    {
      GArray *values = g_array_index (self->presents.series, FnlPresentSeries, i).values;

      g_array_set_size (values, MIN (values->len, self->presents.rows->len));
    }
}

/* The file */

static FnlJsonAction
choose (gpointer data, guint depth, FnlSlice key, FnlJsonType type)
{
  static const char *const run_members[] = { "CaptureData", "SensorData", "SensorData2", NULL };
  CapframexReader *self = data;

  if (depth == DEPTH_RUN_MEMBER)
    return type != FNL_JSON_NULL && fnl_slice_find (key, run_members) >= 0 ? FNL_JSON_TAKE
                                                                           : FNL_JSON_SKIP;

  if (depth == DEPTH_SECTION && fnl_slice_is (key, "Info"))
    return FNL_JSON_TAKE;

  if (depth == DEPTH_SECTION)
    return fnl_slice_is (key, "Runs") && type == FNL_JSON_ARRAY ? FNL_JSON_ENTER : FNL_JSON_SKIP;

  if (type != FNL_JSON_OBJECT)
    return FNL_JSON_SKIP;

  if (depth == DEPTH_RUN)
    {
      self->n_runs++;
      self->run_start = self->elapsed;
    }

  return FNL_JSON_ENTER;
}

static void
take (gpointer data, guint depth, FnlSlice key, FnlJsonValue value)
{
  CapframexReader *self = data;

  if (self->capture.error != NULL)
    return;

  if (depth == DEPTH_SECTION)
    read_info (self, value);
  else if (fnl_slice_is (key, "CaptureData"))
    read_capture_data (self, key, value);
  else
    fnl_capframex_sensors_read (self->sensors, value, self->run_start);
}

static FnlSniffResult
sniff (const guint8 *data, gsize size)
{
  return fnl_capture_sniff (data, size, (const char *[]){ "Runs", NULL }, 1U << FNL_JSON_ARRAY);
}

static gpointer
create (FnlBuilder *builder, const FnlReadOptions *options)
{
  static const FnlJsonHandler handler = { choose, take };
  CapframexReader *self = g_new0 (CapframexReader, 1);

  fnl_capture_init (&self->capture, builder, &handler);
  fnl_presents_init (&self->presents);
  self->frame_time = options->frame_time;
  self->sensors = fnl_capframex_sensors_new (&self->capture);

  return self;
}

static void
destroy (gpointer reader)
{
  CapframexReader *self = reader;

  fnl_capture_clear (&self->capture);
  fnl_presents_clear (&self->presents);
  fnl_capframex_sensors_free (self->sensors);
  g_free (self);
}

static gboolean
finish (gpointer reader, GError **error)
{
  CapframexReader *self = reader;

  if (!fnl_capture_finish (&self->capture, "Runs", error)
      || !fnl_presents_write (&self->presents, self->frame_time, self->capture.builder, error))
    return FALSE;

  /* The sensors come last, because a session is recognised as a frame log by its first counter. */
  fnl_capframex_sensors_write (self->sensors);

  return TRUE;
}

const FnlFormat fnl_capframex_format = {
  .id = "capframex-json",
  .title = N_ ("CapFrameX capture"),
  .suffixes = { "json" },
  .sniff = sniff,
  .create = create,
  .feed = fnl_capture_feed,
  .finish = finish,
  .destroy = destroy,
};
