/* Keeps the incremental state of each packet sequence: its interned data and its defaults. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "fnl-perfetto-fields.h"
#include "fnl-perfetto-private.h"

enum
{
  DEFAULTS_EVENT = 11,
  DEFAULTS_CLOCK = 58
};
enum
{
  EVENT_DEFAULTS_TRACK = 11,
  EVENT_DEFAULTS_COUNTERS = 31,
  EVENT_DEFAULTS_DOUBLE_COUNTERS = 45
};
enum
{
  ENTRY_IID = 1,
  ENTRY_VALUE = 2
};
enum
{
  LOCATION_FILE = 2,
  LOCATION_LINE = 4
};
void
fnl_perfetto_clear_state (FnlPerfetto *self, FnlSequence *sequence)
{
  fnl_id_map_clear (&sequence->interned);
  fnl_id_map_clear (&sequence->counter_sums);
  g_array_set_size (sequence->sums, 0);
  g_array_set_size (sequence->event_names, 1);
  sequence->default_clock = fnl_clocks_get (self->clocks, sequence->id, FNL_CLOCK_BOOTTIME);
  sequence->default_track = NULL;
  sequence->extra_counters[0].length = sequence->extra_counters[1].length = 0;
}

void
fnl_sequence_free (FnlSequence *sequence)
{
  fnl_id_map_clear (&sequence->interned);
  fnl_id_map_clear (&sequence->counter_sums);
  g_array_unref (sequence->sums);
  g_array_unref (sequence->event_names);
  g_free (sequence);
}

FnlSequence *
fnl_perfetto_get_sequence (FnlPerfetto *self, guint32 id)
{
  FnlSequence *sequence = fnl_id_map_find_item (&self->sequence_indices, id, self->sequences);

  if (sequence != NULL)
    return sequence;

  sequence = g_new0 (FnlSequence, 1);
  sequence->id = id;
  sequence->sums = g_array_new (FALSE, TRUE, sizeof (double));
  sequence->event_names = g_array_new (FALSE, TRUE, sizeof (FnlNameId));
  fnl_perfetto_clear_state (self, sequence);

  return fnl_id_map_add_item (&self->sequence_indices, id, self->sequences, sequence);
}

static guint64
get_interned_key (guint table, guint64 iid)
{
  return iid ^ (guint64) table << 56;
}

guint64
fnl_perfetto_find_interned (const FnlPerfetto *self, FnlInternedTable table, guint64 iid)
{
  return fnl_id_map_lookup (&self->sequence->interned, get_interned_key (table, iid));
}

guint64
fnl_perfetto_get_interned (FnlPerfetto *self, FnlInternedTable table, guint64 iid)
{
  guint64 value = fnl_perfetto_find_interned (self, table, iid);

  if (G_LIKELY (value != FNL_ID_MAP_MISSING))
    return value;

  /* An undefined name of a span counts as a loss, since the span is then missing from its timer's
   * figures. Other undefined ids are only notes. */
  fnl_perfetto_report (self, "unknown-interned-id",
                       table == FNL_INTERNED_EVENT_NAMES || table == FNL_INTERNED_GPU_SPECIFICATIONS
                           ? FNL_PROBLEM_LOSS
                           : FNL_PROBLEM_NOTE,
                       N_ ("It uses a name that its writer has not defined."));

  return 0;
}

FnlSlice
fnl_perfetto_expand_name (FnlPerfetto *self, FnlNameId name)
{
  FnlSlice text = fnl_name_table_get (self->events->names, name);

  self->n_expanded += text.length;

  return text;
}

FnlSlice
fnl_perfetto_expand_interned (FnlPerfetto *self, FnlInternedTable table, guint64 iid)
{
  return fnl_perfetto_expand_name (self, fnl_perfetto_get_interned (self, table, iid));
}

guint64
fnl_perfetto_read_location (FnlPerfetto *self, FnlMessage location)
{
  return (guint64) fnl_perfetto_get_name (self, location, LOCATION_FILE) << 32
         | (guint32) fnl_message_get_uint (location, LOCATION_LINE);
}

/* The value to store for an @entry of the interned table with this @tag, or FNL_ID_MAP_MISSING if
 * Fenceline does not use that table. */
static guint64
read_interned_value (FnlPerfetto *self, guint64 tag, FnlMessage entry)
{
  switch (tag)
    {
    case FNL_BYTES (FNL_INTERNED_CATEGORIES):
    case FNL_BYTES (FNL_INTERNED_EVENT_NAMES):
    case FNL_BYTES (FNL_INTERNED_ANNOTATION_NAMES):
    case FNL_BYTES (FNL_INTERNED_ANNOTATION_STRINGS):
    case FNL_BYTES (FNL_INTERNED_LOG_BODIES):
    case FNL_BYTES (FNL_INTERNED_GPU_SPECIFICATIONS):
      return fnl_perfetto_get_name (self, entry, ENTRY_VALUE);

    case FNL_BYTES (FNL_INTERNED_SOURCE_LOCATIONS):
      return fnl_perfetto_read_location (self, entry);

    case FNL_BYTES (FNL_INTERNED_GRAPHICS_CONTEXTS):
      return (guint32) fnl_message_get_uint (entry, ENTRY_VALUE);

    case FNL_BYTES (FNL_INTERNED_GPU_COUNTERS):
      return fnl_perfetto_intern_gpu_counters (self, fnl_message_get_message (entry, ENTRY_VALUE));

    default:
      return FNL_ID_MAP_MISSING;
    }
}

static void
intern (FnlSequence *sequence, FnlInternedTable table, guint64 iid, guint64 value)
{
  GArray *names = sequence->event_names;

  fnl_id_map_insert (&sequence->interned, get_interned_key (table, iid), value);

  if (table == FNL_INTERNED_EVENT_NAMES && iid > 0 && iid <= names->len)
    {
      g_array_set_size (names, MAX (names->len, iid + 1));
      g_array_index (names, FnlNameId, iid) = value;
    }
}

static void
read_interned_data (FnlPerfetto *self, FnlMessage data)
{
  FnlField field;

  while (fnl_message_next (&data, &field))
    {
      FnlMessage entry = (field.tag & 7) == FNL_BYTES (0) ? fnl_field_get_message (&field, &data)
                                                          : (FnlMessage){ NULL };
      guint64 value = read_interned_value (self, field.tag, entry);

      if (value != FNL_ID_MAP_MISSING)
        intern (self->sequence, field.tag >> 3, fnl_message_get_uint (entry, ENTRY_IID), value);
    }
}

void
fnl_uuid_list_read (FnlUuidList *list, FnlMessage message, guint number)
{
  FnlNumbers uuids = fnl_message_get_numbers (message, FNL_VARINT (number));

  list->length = 0;

  while (list->length < G_N_ELEMENTS (list->uuids)
         && fnl_numbers_next (&uuids, &list->uuids[list->length]))
    list->length++;
}

static void
read_defaults (FnlPerfetto *self, FnlMessage defaults)
{
  FnlSequence *sequence = self->sequence;
  FnlMessage event = fnl_message_get_message (defaults, DEFAULTS_EVENT);
  guint32 clock = fnl_message_get_uint (defaults, DEFAULTS_CLOCK);
  guint64 uuid = fnl_message_get_uint (event, EVENT_DEFAULTS_TRACK);

  sequence->default_clock =
      fnl_clocks_get (self->clocks, sequence->id, clock != 0 ? clock : FNL_CLOCK_BOOTTIME);
  sequence->default_track = uuid != 0 ? fnl_perfetto_get_track (self, uuid) : NULL;
  fnl_uuid_list_read (&sequence->extra_counters[0], event, EVENT_DEFAULTS_COUNTERS);
  fnl_uuid_list_read (&sequence->extra_counters[1], event, EVENT_DEFAULTS_DOUBLE_COUNTERS);
}

void
fnl_perfetto_read_state (FnlPerfetto *self, FnlMessage packet)
{
  FnlMessage defaults = fnl_message_get_message (packet, PACKET_DEFAULTS);
  FnlMessage data;

  if (defaults.at != NULL)
    read_defaults (self, defaults);

  while (fnl_message_next_message (&packet, PACKET_INTERNED, &data))
    read_interned_data (self, data);
}
