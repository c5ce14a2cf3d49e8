/* Reads the JSON that CapFrameX saves: one or more runs, each with an array for each of
 * PresentMon's columns and the readings of hardware sensors. The runs are laid end to end. */

#include "config.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "fnl-error.h"
#include "fnl-frame-log.h"
#include "fnl-id-map.h"
#include "fnl-presents.h"
#include "syntax/fnl-json-capture.h"
#include "syntax/fnl-json-number.h"
#include "syntax/fnl-json-text.h"
#include "trace-events/fnl-event-hash.h"

#define MAX_COLUMNS 128

/* The nesting depths of the values in the JSON. */
enum
{
  DEPTH_ROOT,
  DEPTH_SECTION,
  DEPTH_RUN,
  DEPTH_RUN_MEMBER,
};

typedef struct
{
  const char *name; /* interned in the session */
  FnlUnit unit;
  GArray *values; /* FnlCounterValue */
} Sensor;

typedef struct
{
  FnlCapture capture;
  FnlFrameTime frame_time;
  FnlPresents presents;
  GArray *sensors;
  FnlIdMap sensor_indices; /* hash of a sensor's key -> index in `sensors` */
  guint n_runs;
  double run_start; /* the current run's start in the session, in milliseconds */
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

/* Pairs of CapFrameX's name for a column and PresentMon's. */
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
  FNL_JSON_FOR_MEMBERS (fact, info)
    if (fact.value.type > FNL_JSON_NULL && fact.value.type < FNL_JSON_ARRAY
        && fact.value.text.length > 0)
      fnl_builder_set_stat_metadata (self->capture.builder, intern_text (self, fact.key),
                                     intern_text (self, fact.value));

  fnl_capture_set_detail (&self->capture, "Process", fnl_json_get_member (info, "ProcessName"));
}

/* Arrays of numbers */

/* Converts the JSON @array to doubles; @key is its name in errors. Booleans become 0 and 1, and
 * null and non-finite numbers NAN. Any other item fails the load. */
static GArray *
read_numbers (FnlCapture *capture, FnlSlice key, FnlJsonValue array)
{
  /* .NET writes the numbers that are not finite as strings. */
  static const char *const not_finite[] = { "NaN", "Infinity", "-Infinity", NULL };
  GArray *numbers = g_array_new (FALSE, FALSE, sizeof (double));
  FnlJsonCursor cursor = fnl_json_enter (array);
  FnlJsonValue item;

  while (array.type == FNL_JSON_ARRAY && fnl_json_next_item (&cursor, &item))
    {
      double number;

      if (item.type == FNL_JSON_BOOLEAN)
        number = fnl_slice_is (item.text, "true");
      else if (!fnl_json_parse_double (item.text, &number))
        {
          if (item.type > FNL_JSON_NUMBER && fnl_slice_find (item.text, not_finite) < 0)
            fnl_capture_reject (capture, key, item, _ ("an array of numbers"));

          number = NAN;
        }

      g_array_append_val (numbers, number);
    }

  return numbers;
}

/* The number at @index in @values. If fnl_is_wrapped_value() rejects it, this reports a problem
 * under @name and returns NAN. */
static double
get_measured (FnlBuilder *builder,
              const char *name,
              const GArray *values,
              guint index,
              gboolean is_small)
{
  if (!fnl_is_wrapped_value (g_array_index (values, double, index), is_small))
    return g_array_index (values, double, index);

  fnl_builder_add_problem (
      builder, "wrapped-value", FNL_PROBLEM_NOTE, 1, FNL_MOMENT_NONE,
      N_ ("Value %u of “%s” is no measurement but a counter that wrapped around, and was left out."),
      index + 1, name);
  return NAN;
}

/* Sensors */

static char *
dup_text (const CapframexReader *self, FnlJsonValue value)
{
  FnlSlice text = fnl_json_get_text (value, self->capture.scratch);

  return g_strndup (text.length > 0 ? text.data : "", text.length);
}

/* Finds or adds the sensor under @key. Its title includes its type, since one name such as "GPU
 * Core" is used for a load, a clock and a temperature. */
static Sensor *
get_sensor (CapframexReader *self, FnlJsonValue key, FnlJsonValue entry)
{
  g_autofree char *id = dup_text (self, key);
  g_autofree char *name = dup_text (self, fnl_json_get_member (entry, "Name"));
  g_autofree char *type = dup_text (self, fnl_json_get_member (entry, "Type"));
  g_autofree char *title = *name != '\0' && *type != '\0' ? g_strdup_printf ("%s (%s)", name, type)
                                                          : g_strdup (*name != '\0' ? name : id);
  Sensor *sensor = fnl_id_map_ensure_record (&self->sensor_indices,
                                             fnl_hash_text (0, fnl_slice (id)), self->sensors);

  if (sensor->values == NULL)
    *sensor = (Sensor){ fnl_builder_intern (self->capture.builder, title, -1),
                        g_str_equal (type, "Load") ? FNL_UNIT_PERCENT : FNL_UNIT_NONE,
                        g_array_new (FALSE, FALSE, sizeof (FnlCounterValue)) };

  return sensor;
}

/* Reads the values of a sensor. In the older "SensorData", @entry is the array itself; in
 * "SensorData2" it is an object with the array under "Values". */
static GArray *
read_sensor_values (CapframexReader *self, FnlSlice key, FnlJsonValue entry)
{
  return read_numbers (&self->capture, key,
                       entry.type == FNL_JSON_OBJECT ? fnl_json_get_member (entry, "Values")
                                                     : entry);
}

static void
add_sensor_values (CapframexReader *self,
                   Sensor *sensor,
                   const GArray *seconds,
                   const GArray *values)
{
  for (guint i = 0; i < MIN (values->len, seconds->len); i++)
    {
      double time =
          self->run_start * FNL_MILLISECOND + g_array_index (seconds, double, i) * FNL_SECOND;
      double value = get_measured (self->capture.builder, sensor->name, values, i, FALSE);

      if (time >= 0 && time < (double) FNL_TIME_LIMIT)
        g_array_append_vals (sensor->values, &(FnlCounterValue){ llround (time), value }, 1);
    }
}

/* Reads the "SensorData" or "SensorData2" of the current run. */
static void
read_sensors (CapframexReader *self, FnlJsonValue object)
{
  static const char *const clocks[] = { "MeasureTime", "BetweenMeasureTime", "BetweenMeasureTimes",
                                        NULL };
  g_autoptr (GArray) seconds =
      read_sensor_values (self, fnl_slice (clocks[0]), fnl_json_get_member (object, clocks[0]));
  FnlJsonCursor cursor = fnl_json_enter (object);
  FnlJsonValue key, entry;

  while (object.type == FNL_JSON_OBJECT && fnl_json_next_member (&cursor, &key, &entry))
    if (fnl_slice_find (key.text, clocks) < 0)
      {
        g_autoptr (GArray) values = read_sensor_values (self, key.text, entry);

        if (values->len > 0)
          add_sensor_values (self, get_sensor (self, key, entry), seconds, values);
      }
}

static void
write_sensors (const CapframexReader *self)
{
  FnlBuilder *builder = self->capture.builder;

  FNL_ARRAY_FOREACH (const Sensor, sensor, self->sensors)
    {
      FnlCounterId counter =
          fnl_builder_add_counter (builder, sensor->name, "Sensors", sensor->unit);

      FNL_ARRAY_FOREACH (const FnlCounterValue, point, sensor->values)
        fnl_builder_add_counter_value (builder, counter, point->time, point->value);
    }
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

  FNL_ARRAY_FOREACH (FnlPresentSeries, column, columns)
    if (g_str_equal (column->name, heading))
      return column;

  if (columns->len == MAX_COLUMNS)
    {
      g_set_error (&self->capture.error, FNL_ERROR, FNL_ERROR_LIMIT,
                   _ ("The capture has more than %d columns."), MAX_COLUMNS);
      return NULL;
    }

  return fnl_presents_add_series (&self->presents, heading, unit);
}

/* Whether @column holds durations and all @values are zero, which is how CapFrameX saves a column
 * that PresentMon did not measure. */
static gboolean
is_unmeasured (const FnlPresentSeries *column, const GArray *values)
{
  for (guint i = 0; i < values->len; i++)
    if (fabs (g_array_index (values, double, i)) > 0)
      return FALSE;

  return column->unit == FNL_UNIT_MILLISECONDS;
}

/* Appends one run's values to their column. It skips the rows that are being left out, which have
 * NAN in @intervals. */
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

  values = read_numbers (&self->capture, key.text, array);
  if (values->len != intervals->len)
    fnl_capture_reject (&self->capture, key.text, array, _ ("one value for each frame"));

  if (self->capture.error != NULL || (column = get_column (self, heading)) == NULL
      || is_unmeasured (column, values))
    return;

  /* Pad with NAN for the rows of earlier runs that lacked this column. */
  while (column->values->len < self->presents.rows->len)
    g_array_append_vals (column->values, &(double){ NAN }, 1);

  for (guint i = 0; i < values->len; i++)
    if (!isnan (g_array_index (intervals, double, i)))
      {
        double value = get_measured (self->capture.builder, heading, values, i,
                                     column->unit == FNL_UNIT_MILLISECONDS);

        g_array_append_val (column->values, value);
      }
}

/* Rows */

/* Reads a run's frame times. An impossible one is reported, and set to NAN to drop its row. */
static GArray *
read_intervals (CapframexReader *self, const FnlCaptureObject *data)
{
  static const char key[] = "MsBetweenPresents";
  GArray *intervals =
      read_numbers (&self->capture, fnl_slice (key), fnl_capture_get (data, key, FNL_JSON_ARRAY));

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
  FNL_ARRAY_FOREACH (FnlPresentSeries, column, self->presents.series)
    g_array_set_size (column->values, MIN (column->values->len, self->presents.rows->len));
}

/* JSON stream callbacks and the format */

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
    read_sensors (self, value);
}

static void
init (gpointer reader, const FnlReadOptions *options)
{
  CapframexReader *self = reader;

  fnl_presents_init (&self->presents);
  self->frame_time = options->frame_time;
  self->sensors = g_array_new (FALSE, TRUE, sizeof (Sensor));
}

static void
clear (gpointer reader)
{
  CapframexReader *self = reader;

  fnl_presents_clear (&self->presents);
  FNL_ARRAY_FOREACH (Sensor, sensor, self->sensors)
    g_array_unref (sensor->values);
  g_array_unref (self->sensors);
  fnl_id_map_clear (&self->sensor_indices);
}

static gboolean
finish (gpointer reader, GError **error)
{
  CapframexReader *self = reader;

  if (!fnl_presents_write (&self->presents, self->frame_time, self->capture.builder, error))
    return FALSE;

  /* Add the sensors last, because a session is recognised as a frame log by its first counter. */
  write_sensors (self);

  return TRUE;
}

static const FnlCaptureDialect dialect = {
  { "Runs" }, 1U << FNL_JSON_ARRAY, sizeof (CapframexReader), { choose, take }, init, finish, clear
};

FNL_DEFINE_DIALECT (fnl_capframex_format,
                    fnl_capture,
                    dialect,
                    "capframex-json",
                    "json",
                    N_ ("CapFrameX capture"));
