/* Reads one packet: its sequence, its time, and its payload. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "fnl-perfetto-fields.h"
#include "fnl-perfetto-private.h"
#include "fnl-phrase.h"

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
  gboolean has_state; /* the packet has defaults or interned data */
  FnlField payload;
  guint unread; /* the number of a payload field that Fenceline does not read, or 0 */
} Header;

void
fnl_perfetto_report (FnlPerfetto *self,
                     const char *code,
                     FnlProblemSeverity severity,
                     const char *format,
                     ...)
{
  g_autofree char *cause = NULL;
  char place[FNL_NUMBER_TEXT_SIZE];
  va_list arguments;

  va_start (arguments, format);
  cause = fnl_phrase_new_valist (format, arguments);
  va_end (arguments);

  /* Translators: a place in a file, then a sentence that says what is wrong there. */
  fnl_builder_add_problem (self->builder, code, severity, 1, FNL_MOMENT_NONE,
                           N_ ("Packet at byte %s: %s"), fnl_phrase_count (self->offset, place),
                           cause);
}

void
fnl_perfetto_set_count (FnlPerfetto *self, const char *title, guint64 count)
{
  if (count > 0)
    fnl_builder_set_number_detail (self->builder, title, count);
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
                       N_ ("Its event has no time, and was skipped."));

  return FNL_TIME_NONE;
}

static void
read_snapshot (FnlPerfetto *self, FnlMessage snapshot)
{
  if (!fnl_clocks_add_snapshot (self->clocks, self->sequence->id, snapshot))
    fnl_perfetto_report (self, "too-many-clocks", FNL_PROBLEM_NOTE,
                         N_ ("Only the first 16 clocks of its snapshot were read."));
}

static void
read_process (FnlPerfetto *self, FnlMessage descriptor)
{
  fnl_perfetto_read_process (self, descriptor);
}

static void
read_thread (FnlPerfetto *self, FnlMessage descriptor)
{
  self->sequence->thread = fnl_perfetto_read_thread (self, descriptor);
  self->sequence->reference_us = fnl_message_get_uint (descriptor, THREAD_REFERENCE_US);
}

/* The reader of each kind of payload, by its field number in TracePacket. Compressed packets have
 * none, since fnl_perfetto_read_packet() returns them to its caller. */
static void (*const payload_readers[]) (FnlPerfetto *, FnlMessage) = {
  [PACKET_FTRACE] = fnl_perfetto_read_ftrace,
  [PACKET_PROCESS_TREE] = fnl_perfetto_read_process_tree,
  [PACKET_CLOCK_SNAPSHOT] = read_snapshot,
  [PACKET_TRACK_EVENT] = fnl_perfetto_read_event,
  [PACKET_PROCESS] = read_process,
  [PACKET_THREAD] = read_thread,
  [PACKET_GPU_COUNTERS] = fnl_perfetto_read_gpu_counters,
  [PACKET_GPU_STAGE] = fnl_perfetto_read_stage,
  [PACKET_TRACK] = fnl_perfetto_read_track,
  [PACKET_FRAME_TIMELINE] = fnl_perfetto_read_frame_event,
};

static gboolean
is_payload (guint64 number)
{
  return number == PACKET_ZLIB || number == PACKET_ZSTD
         || (number < G_N_ELEMENTS (payload_readers) && payload_readers[number] != NULL);
}

/* Fields that describe the recording or the machine, and hold no events: the configuration (33),
 * statistics of the recorder (34, 35), the synchronization marker (36), the system, its packages
 * and its CPUs (45, 47, 67), Chrome's metadata (51), the service's life cycle (69), descriptors of
 * extensions (72), hints for Perfetto's viewer (78, 90), and the trace's identity (89, 124). */
static gboolean
is_bookkeeping (guint64 number)
{
  static const guint8 numbers[] = { 33, 34, 35, 36, 45, 47, 51, 67, 69, 72, 78, 89, 90, 124 };

  return number <= G_MAXUINT8 && memchr (numbers, (int) number, sizeof numbers) != NULL;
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
    else if ((field.tag & 7) == FNL_BYTES (0) && !is_bookkeeping (field.tag >> 3))
      header->unread = field.tag >> 3;
}

/* Makes the packet's sequence current. Returns FALSE if the packet needs state that was lost. */
static gboolean
enter_sequence (FnlPerfetto *self, const Header *header)
{
  FnlSequence *sequence = self->sequence;

  if (sequence == NULL || sequence->id != header->sequence)
    sequence = self->sequence = fnl_perfetto_get_sequence (self, header->sequence);

  /* Perfetto flags a sequence's first packet as following a loss too, so do not report that. */
  if (header->follows_loss && sequence->has_packets)
    fnl_perfetto_report (self, "lost-packets", FNL_PROBLEM_LOSS,
                         N_ ("The recorder lost packets before it."));

  sequence->has_packets = TRUE;

  if ((header->flags & FLAG_STATE_CLEARED) != 0)
    {
      fnl_perfetto_clear_state (self, sequence);
      sequence->is_valid = TRUE;
    }
  else if (header->follows_loss)
    sequence->is_valid = FALSE;

  if (G_LIKELY (sequence->is_valid || (header->flags & FLAG_NEEDS_STATE) == 0))
    return TRUE;

  fnl_perfetto_report (
      self, "skipped-packets", FNL_PROBLEM_LOSS,
      N_ ("It depends on earlier packets that are not in the file, and was skipped."));

  return FALSE;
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
    fnl_perfetto_read_state (self, packet);

  self->clock = NULL;

  if (header.has_timestamp)
    {
      self->clock = header.clock != 0 ? fnl_clocks_get (self->clocks, header.sequence, header.clock)
                                      : self->sequence->default_clock;
      self->timestamp = fnl_clock_read (self->clock, self->timestamp);
    }

  if (number != 0)
    payload_readers[number](self, fnl_field_get_message (&header.payload, &packet));
  else if (header.unread != 0)
    fnl_perfetto_report (
        self, "unread-packets", FNL_PROBLEM_NOTE,
        N_ ("It holds data of a kind that Fenceline does not show (field %u of TracePacket), and was skipped."),
        header.unread);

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
