/* Reads GPU counters: their descriptors and their values. */

#include "config.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "fnl-perfetto-private.h"
#include "trace-events/fnl-event-hash.h"

enum
{
  COUNTERS_DESCRIPTOR = 1,
  COUNTERS_VALUES = 2,
  COUNTERS_GPU = 3,
  COUNTERS_DESCRIPTOR_IID = 4
};
enum
{
  VALUE_ID = 1,
  VALUE_INT = 2,
  VALUE_DOUBLE = 3
};
enum
{
  DESCRIPTOR_SPECS = 1
};
enum
{
  SPEC_ID = 1,
  SPEC_NAME = 2,
  SPEC_NUMERATORS = 7,
  SPEC_DENOMINATORS = 8,
  SPEC_DIRECTION = 11
};
enum
{
  DIRECTION_ONWARD = 2
};

#define GLOBAL_SCOPE 0

static const char *const unit_symbols[] = {
  "",
  "bit",
  "kbit",
  "Mbit",
  "Gbit",
  "Tbit",
  "Pbit",
  "B",
  "kB",
  "MB",
  "GB",
  "TB",
  "PB",
  "Hz",
  "kHz",
  "MHz",
  "GHz",
  "THz",
  "PHz",
  "ns",
  "µs",
  "ms",
  "s",
  "min",
  "h",
  "vertices",
  "pixels",
  "triangles",
  "mW",
  "W",
  "kW",
  "J",
  "V",
  "A",
  "°C",
  "°F",
  "K",
  "%",
  "primitives",
  "fragments",
  "instructions",
};

/* Appends the symbols of the units in the field @number of @spec. Returns FALSE if it has none. */
static gboolean
append_units (GString *out,
              FnlMessage spec,
              guint number,
              const char *first_separator,
              const char *separator)
{
  FnlNumbers units = fnl_message_get_numbers (spec, FNL_VARINT (number));
  gsize old_length = out->len;
  guint64 unit;

  while (fnl_numbers_next (&units, &unit))
    if (unit > 0 && unit < G_N_ELEMENTS (unit_symbols))
      {
        g_string_append (out, out->len == old_length ? first_separator : separator);
        g_string_append (out, unit_symbols[unit]);
      }

  return out->len > old_length;
}

static void
read_specs (FnlPerfetto *self, FnlMessage descriptor, guint64 scope)
{
  FnlMessage spec;

  while (fnl_message_next_message (&descriptor, DESCRIPTOR_SPECS, &spec))
    {
      FnlSlice text = fnl_message_get_text (spec, SPEC_NAME);
      GString *name = fnl_slice_append (g_string_truncate (self->scratch, 0), text);
      gboolean has_unit = append_units (name, spec, SPEC_NUMERATORS, " (", "·");

      if (append_units (name, spec, SPEC_DENOMINATORS, has_unit ? "/" : " (1/", "/") || has_unit)
        g_string_append_c (name, ')');

      fnl_id_map_insert (
          &self->gpu.specs, fnl_hash_pair (scope, fnl_message_get_uint (spec, SPEC_ID)),
          (guint64) fnl_name_table_add (self->events->names, fnl_slice_from_string (name)) << 1
              | (fnl_message_get_uint (spec, SPEC_DIRECTION) == DIRECTION_ONWARD));
    }
}

guint64
fnl_perfetto_intern_gpu_counters (FnlPerfetto *self, FnlMessage descriptor)
{
  read_specs (self, descriptor, ++self->gpu.n_scopes);

  return self->gpu.n_scopes;
}

/* For a GPU counter whose values each cover the time since its previous timestamp: returns that
 * previous timestamp, and stores @time for the next call. */
static FnlTime
find_start (FnlPerfettoGpu *gpu, FnlCounterId counter, FnlTime time)
{
  guint64 last = fnl_id_map_lookup (&gpu->last_times, counter);

  fnl_id_map_insert (&gpu->last_times, counter, time + FNL_TIME_LIMIT);

  return last != FNL_ID_MAP_MISSING ? MIN ((FnlTime) last - FNL_TIME_LIMIT, time) : time;
}

static void
read_value (FnlPerfetto *self, FnlMessage entry, guint64 scope, FnlProcess *device, FnlTime time)
{
  guint64 id = fnl_message_get_uint (entry, VALUE_ID);
  guint64 spec = fnl_id_map_lookup (&self->gpu.specs, fnl_hash_pair (scope, id));
  FnlNameId name = spec != FNL_ID_MAP_MISSING
                       ? spec >> 1
                       : fnl_perfetto_make_name (self, NC_ ("placeholder", "Counter %s"), id);
  FnlCounterId counter =
      fnl_events_get_counter (self->events, device, fnl_name_table_get (self->events->names, name));
  gboolean holds_onward = spec != FNL_ID_MAP_MISSING && (spec & 1) != 0;
  double value = (double) (gint64) fnl_message_get_uint (entry, VALUE_INT);
  FnlField field;

  if (fnl_message_find (entry, FNL_FIXED64 (VALUE_DOUBLE), &field))
    value = fnl_bits_to_double (field.value);

  if (isfinite (value))
    fnl_builder_add_counter_value (self->builder, counter,
                                   holds_onward ? time : find_start (&self->gpu, counter, time),
                                   value);
  else
    fnl_events_report (self->events, FNL_EVENT_BAD_VALUE, 'C', self->offset);
}

void
fnl_perfetto_read_gpu_counters (FnlPerfetto *self, FnlMessage event)
{
  guint64 iid = fnl_message_get_uint (event, COUNTERS_DESCRIPTOR_IID);
  guint64 scope =
      iid != 0 ? fnl_perfetto_get_interned (self, FNL_INTERNED_GPU_COUNTERS, iid) : GLOBAL_SCOPE;
  FnlTime time = fnl_message_has (event, FNL_BYTES (COUNTERS_VALUES)) ? fnl_perfetto_get_time (self)
                                                                      : FNL_TIME_NONE;
  FnlProcess *device =
      fnl_perfetto_get_device (self, (guint32) fnl_message_get_uint (event, COUNTERS_GPU));
  FnlMessage entry;

  read_specs (self, fnl_message_get_message (event, COUNTERS_DESCRIPTOR), GLOBAL_SCOPE);

  if (time == FNL_TIME_NONE)
    return;

  fnl_builder_extend (self->builder, time);

  while (fnl_message_next_message (&event, COUNTERS_VALUES, &entry))
    read_value (self, entry, scope, device, time);
}
