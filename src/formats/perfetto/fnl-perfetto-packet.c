#include "config.h"

/* One packet: the state of its sequence, its time, and its payload. */

#include <glib/gi18n-lib.h>

#include "fnl-perfetto-fields.h"
#include "fnl-perfetto-private.h"
#include "fnl-text.h"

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
enum
{
  THREAD_REFERENCE_US = 6
};

typedef struct
{
  guint32 sequence;
  guint32 clock;
  guint64 flags;
  gboolean has_timestamp;
  gboolean follows_loss;
  gboolean has_state; /* defaults or interned data */
  FnlField payload;
} Header;

void
fnl_perfetto_report (FnlPerfetto *self,
                     const char *code,
                     FnlProblemSeverity severity,
                     const char *cause)
{
  char place[FNL_NUMBER_TEXT_SIZE];

  /* Translators: a place in a file, then a sentence that says what is wrong there. */
  fnl_builder_add_problem (self->builder, code, severity, 1, FNL_MOMENT_NONE,
                           _ ("Packet at byte %s: %s"), fnl_text_format_count (self->offset, place),
                           cause);
}

void
fnl_perfetto_set_count (FnlPerfetto *self, const char *title, guint64 count)
{
  g_autofree char *text = g_strdup_printf ("%" G_GUINT64_FORMAT, count);

  if (count > 0)
    fnl_builder_set_detail (self->builder, title, text);
}

FnlNameId
fnl_perfetto_get_name (FnlPerfetto *self, FnlMessage message, guint number)
{
  return fnl_name_table_add (self->events->names, fnl_message_get_text (message, number));
}

FnlTime
fnl_perfetto_get_time (FnlPerfetto *self)
{
  if (G_LIKELY (self->clock != NULL))
    return fnl_clocks_convert (self->clocks, self->clock, self->timestamp);

  fnl_perfetto_report (self, "bad-time", FNL_PROBLEM_LOSS,
                       _ ("Its event has no time, and was skipped."));

  return FNL_TIME_NONE;
}

static void
clear_state (FnlPerfetto *self, FnlSequence *sequence)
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

static FnlSequence *
get_sequence (FnlPerfetto *self, guint32 id)
{
  guint64 index = fnl_id_map_lookup (&self->sequence_indices, id);
  FnlSequence *sequence;

  if (index != FNL_ID_MAP_MISSING)
    return self->sequences->pdata[index];

  sequence = g_new0 (FnlSequence, 1);
  sequence->id = id;
  sequence->sums = g_array_new (FALSE, TRUE, sizeof (double));
  sequence->event_names = g_array_new (FALSE, TRUE, sizeof (FnlNameId));
  clear_state (self, sequence);
  fnl_id_map_insert (&self->sequence_indices, id, self->sequences->len);
  g_ptr_array_add (self->sequences, sequence);

  return sequence;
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

  fnl_perfetto_report (self, "unknown-interned-id", FNL_PROBLEM_NOTE,
                       _ ("It uses a name that its writer has not defined."));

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

/* FNL_ID_MAP_MISSING for a table that is of no use. */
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

static void
read_state (FnlPerfetto *self, FnlMessage packet)
{
  FnlMessage defaults = fnl_message_get_message (packet, PACKET_DEFAULTS);
  FnlMessage data;

  if (defaults.at != NULL)
    read_defaults (self, defaults);

  while (fnl_message_next_message (&packet, PACKET_INTERNED, &data))
    read_interned_data (self, data);
}

static gboolean
is_payload (guint64 number)
{
  static const guint payloads[] = {
    PACKET_FTRACE, PACKET_PROCESS_TREE, PACKET_CLOCK_SNAPSHOT, PACKET_PROCESS, PACKET_THREAD,
    PACKET_ZLIB,   PACKET_GPU_COUNTERS, PACKET_GPU_STAGE,      PACKET_TRACK,   PACKET_ZSTD,
  };

  for (guint i = 0; i < G_N_ELEMENTS (payloads); i++)
    if (number == payloads[i])
      return TRUE;

  return FALSE;
}

static inline void
read_header (FnlPerfetto *self, FnlMessage packet, Header *header)
{
  FnlField field;

  while (fnl_message_next (&packet, &field))
    if (field.tag == FNL_VARINT (PACKET_TIMESTAMP))
      {
        header->has_timestamp = TRUE;
        self->timestamp = field.value;
      }
    else if (field.tag == FNL_BYTES (PACKET_TRACK_EVENT))
      header->payload = field;
    else if (field.tag == FNL_VARINT (PACKET_SEQUENCE))
      header->sequence = field.value;
    else if (field.tag == FNL_VARINT (PACKET_FLAGS))
      header->flags |= field.value;
    else if (field.tag == FNL_VARINT (PACKET_CLOCK))
      header->clock = field.value;
    else if (field.tag == FNL_VARINT (PACKET_STATE_CLEARED) && field.value != 0)
      header->flags |= FLAG_STATE_CLEARED;
    else if (field.tag == FNL_VARINT (PACKET_DROPPED))
      header->follows_loss = field.value != 0;
    else if (field.tag == FNL_BYTES (PACKET_INTERNED) || field.tag == FNL_BYTES (PACKET_DEFAULTS))
      header->has_state = TRUE;
    else if ((field.tag & 7) == FNL_BYTES (0) && is_payload (field.tag >> 3))
      header->payload = field;
}

/* FALSE when the packet needs state that was lost. */
static gboolean
enter_sequence (FnlPerfetto *self, const Header *header)
{
  FnlSequence *sequence = self->sequence;

  if (sequence == NULL || sequence->id != header->sequence)
    sequence = self->sequence = get_sequence (self, header->sequence);

  /* The first packet of any writer claims to follow a loss. */
  if (header->follows_loss && sequence->has_packets)
    fnl_perfetto_report (self, "lost-packets", FNL_PROBLEM_LOSS,
                         _ ("The recorder lost packets before it."));

  sequence->has_packets = TRUE;

  if ((header->flags & FLAG_STATE_CLEARED) != 0)
    {
      clear_state (self, sequence);
      sequence->is_valid = TRUE;
    }
  else if (header->follows_loss)
    sequence->is_valid = FALSE;

  if (G_LIKELY (sequence->is_valid || (header->flags & FLAG_NEEDS_STATE) == 0))
    return TRUE;

  fnl_perfetto_report (
      self, "skipped-packets", FNL_PROBLEM_LOSS,
      _ ("It depends on earlier packets that are not in the file, and was skipped."));

  return FALSE;
}

static void
read_snapshot (FnlPerfetto *self, FnlMessage snapshot)
{
  if (!fnl_clocks_add_snapshot (self->clocks, self->sequence->id, snapshot))
    fnl_perfetto_report (self, "too-many-clocks", FNL_PROBLEM_NOTE,
                         _ ("Only the first 16 clocks of its snapshot were read."));
}

static void
read_payload (FnlPerfetto *self, guint number, FnlMessage payload)
{
  if (G_LIKELY (number == PACKET_TRACK_EVENT))
    fnl_perfetto_read_event (self, payload);
  else if (number == PACKET_TRACK)
    fnl_perfetto_read_track (self, payload);
  else if (number == PACKET_CLOCK_SNAPSHOT)
    read_snapshot (self, payload);
  else if (number == PACKET_GPU_STAGE)
    fnl_perfetto_read_stage (self, payload);
  else if (number == PACKET_GPU_COUNTERS)
    fnl_perfetto_read_gpu_counters (self, payload);
  else if (number == PACKET_FTRACE)
    fnl_perfetto_read_ftrace (self, payload);
  else if (number == PACKET_PROCESS_TREE)
    fnl_perfetto_read_process_tree (self, payload);
  else if (number == PACKET_PROCESS)
    fnl_perfetto_read_process (self, payload);
  else if (number == PACKET_THREAD)
    {
      self->sequence->thread = fnl_perfetto_read_thread (self, payload);
      self->sequence->reference_us = fnl_message_get_uint (payload, THREAD_REFERENCE_US);
    }
}

FnlCompressedPackets
fnl_perfetto_read_packet (FnlPerfetto *self, FnlMessage packet)
{
  FnlCompressedPackets none = { { NULL } };
  Header header = { 0 };
  guint number;

  read_header (self, packet, &header);
  number = header.payload.tag >> 3;

  if (G_UNLIKELY (*packet.is_damaged))
    return none;

  if (G_UNLIKELY (number == PACKET_ZLIB || number == PACKET_ZSTD))
    return (FnlCompressedPackets){ fnl_field_get_text (&header.payload),
                                   number == PACKET_ZLIB ? FNL_COMPRESSION_ZLIB
                                                         : FNL_COMPRESSION_ZSTD };

  self->n_packets++;

  if (!enter_sequence (self, &header))
    return none;

  if (header.has_state)
    read_state (self, packet);

  self->clock = NULL;

  if (header.has_timestamp)
    {
      self->clock = header.clock != 0 ? fnl_clocks_get (self->clocks, header.sequence, header.clock)
                                      : self->sequence->default_clock;
      self->timestamp = fnl_clock_read (self->clock, self->timestamp);
    }

  if (number != 0)
    read_payload (self, number, fnl_field_get_message (&header.payload, &packet));

  return none;
}

gboolean
fnl_perfetto_read_plain_packet (FnlPerfetto *self, const FnlPacket *packet)
{
  FnlSequence *sequence = self->sequence;
  FnlPerfettoTrack *track;
  FnlNameId name;
  FnlTime time;

  if (sequence == NULL || sequence->id != packet->sequence
      || (packet->needs_state && !sequence->is_valid)
      || packet->name_iid >= sequence->event_names->len)
    return FALSE;

  track =
      packet->track != 0 ? fnl_perfetto_get_track (self, packet->track) : sequence->default_track;

  if (track == NULL || track->scopes == NULL)
    return FALSE;

  self->n_packets++;
  name = g_array_index (sequence->event_names, FnlNameId, packet->name_iid);
  time = fnl_clocks_convert (self->clocks, sequence->default_clock,
                             fnl_clock_read (sequence->default_clock, packet->timestamp));

  if (time != FNL_TIME_NONE)
    fnl_scope_list_add (track->scopes, packet->type == TYPE_BEGIN ? FNL_SCOPE_BEGIN : FNL_SCOPE_END,
                        time, name, FNL_NO_ARGS);

  return TRUE;
}
