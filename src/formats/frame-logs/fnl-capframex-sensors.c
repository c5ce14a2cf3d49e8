#include "config.h"

#include "fnl-capframex-sensors.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "fnl-frame-log.h"
#include "syntax/fnl-json-number.h"
#include "syntax/fnl-json-text.h"

typedef struct
{
  const char *name; /* the session's copy */
  FnlUnit unit;
  GArray *values; /* FnlCounterValue */
} Sensor;

struct _FnlCapframexSensors
{
  FnlCapture *capture;
  GPtrArray *sensors;
  GHashTable *by_id;
};

/* Arrays of numbers */

GArray *
fnl_capframex_read_numbers (FnlCapture *capture, FnlSlice key, FnlJsonValue array)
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

void
fnl_capframex_report_wrapped (FnlBuilder *builder, const char *name, guint index)
{
  fnl_builder_add_problem (
      builder, "wrapped-value", FNL_PROBLEM_NOTE, 1, FNL_MOMENT_NONE,
      N_ ("Value %u of “%s” is no measurement but a counter that wrapped around, and was left out."),
      index + 1, name);
}

/* Sensors */

static void
free_sensor (gpointer data)
{
  g_array_unref (((Sensor *) data)->values);
  g_free (data);
}

FnlCapframexSensors *
fnl_capframex_sensors_new (FnlCapture *capture)
{
  FnlCapframexSensors sensors = { capture, g_ptr_array_new_with_free_func (free_sensor),
                                  g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL) };

  return g_memdup2 (&sensors, sizeof sensors);
}

void
fnl_capframex_sensors_free (FnlCapframexSensors *self)
{
  g_hash_table_unref (self->by_id);
  g_ptr_array_unref (self->sensors);
  g_free (self);
}

static char *
dup_text (const FnlCapframexSensors *self, FnlJsonValue value)
{
  FnlSlice text = fnl_json_get_text (value, self->capture->scratch);

  return g_strndup (text.length > 0 ? text.data : "", text.length);
}

/* A sensor's name needs its type: "GPU Core" is a load, a clock and a temperature. */
static Sensor *
get_sensor (FnlCapframexSensors *self, FnlJsonValue key, FnlJsonValue entry)
{
  g_autofree char *id = dup_text (self, key);
  g_autofree char *name = dup_text (self, fnl_json_get_member (entry, "Name"));
  g_autofree char *type = dup_text (self, fnl_json_get_member (entry, "Type"));
  g_autofree char *title = *name != '\0' && *type != '\0' ? g_strdup_printf ("%s (%s)", name, type)
                                                          : g_strdup (*name != '\0' ? name : id);
  Sensor *sensor = g_hash_table_lookup (self->by_id, id);

  if (sensor == NULL)
    {
      sensor = g_new (Sensor, 1);
      *sensor = (Sensor){ fnl_builder_intern (self->capture->builder, title, -1),
                          g_str_equal (type, "Load") ? FNL_UNIT_PERCENT : FNL_UNIT_NONE,
                          g_array_new (FALSE, FALSE, sizeof (FnlCounterValue)) };
      g_ptr_array_add (self->sensors, sensor);
      g_hash_table_insert (self->by_id, g_steal_pointer (&id), sensor);
    }

  return sensor;
}

/* Reads the values of a sensor. In the older "SensorData", @entry is the array itself; in
 * "SensorData2" it has it under "Values". */
static GArray *
read_values (const FnlCapframexSensors *self, FnlSlice key, FnlJsonValue entry)
{
  return fnl_capframex_read_numbers (
      self->capture, key,
      entry.type == FNL_JSON_OBJECT ? fnl_json_get_member (entry, "Values") : entry);
}

static void
add_values (FnlCapframexSensors *self,
            Sensor *sensor,
            const GArray *seconds,
            const GArray *values,
            double run_start)
{
  for (guint i = 0; i < MIN (values->len, seconds->len); i++)
    {
      double time = run_start * FNL_MILLISECOND + g_array_index (seconds, double, i) * FNL_SECOND;
      double value = g_array_index (values, double, i);

      if (fnl_is_wrapped_value (value, FALSE))
        {
          fnl_capframex_report_wrapped (self->capture->builder, sensor->name, i);
          value = NAN;
        }

      if (time >= 0 && time < (double) FNL_TIME_LIMIT)
        g_array_append_vals (sensor->values, &(FnlCounterValue){ llround (time), value }, 1);
    }
}

void
fnl_capframex_sensors_read (FnlCapframexSensors *self, FnlJsonValue object, double run_start)
{
  static const char *const clocks[] = { "MeasureTime", "BetweenMeasureTime", "BetweenMeasureTimes",
                                        NULL };
  g_autoptr (GArray) seconds =
      read_values (self, fnl_slice (clocks[0]), fnl_json_get_member (object, clocks[0]));
  FnlJsonCursor cursor = fnl_json_enter (object);
  FnlJsonValue key, entry;

  while (object.type == FNL_JSON_OBJECT && fnl_json_next_member (&cursor, &key, &entry))
    if (fnl_slice_find (key.text, clocks) < 0)
      {
        g_autoptr (GArray) values = read_values (self, key.text, entry);

        if (values->len > 0)
          add_values (self, get_sensor (self, key, entry), seconds, values, run_start);
      }
}

void
fnl_capframex_sensors_write (const FnlCapframexSensors *self)
{
  FnlBuilder *builder = self->capture->builder;

  for (guint i = 0; i < self->sensors->len; i++)
    {
      const Sensor *sensor = self->sensors->pdata[i];
      FnlCounterId counter =
          fnl_builder_add_counter (builder, sensor->name, "Sensors", sensor->unit);

      for (guint j = 0; j < sensor->values->len; j++)
        {
          const FnlCounterValue *point = &g_array_index (sensor->values, FnlCounterValue, j);

          fnl_builder_add_counter_value (builder, counter, point->time, point->value);
        }
    }
}
