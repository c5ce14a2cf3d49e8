#include "config.h"

#include "fnl-packet-batch.h"

#include "fnl-perfetto-fields.h"

#define PACKET_TAG FNL_BYTES (1)
#define MIN_PACKET_SIZE 2

/* The most packets in a batch: enough to be worth waking a thread for, but few enough that a chunk
 * of input has several batches, so that one can be decoded while another is imported. */
#define MAX_LENGTH 4096

inline FnlFraming
fnl_find_packet (const guint8 *at, const guint8 *end, FnlMessage *packet)
{
  guint64 size;

  if (at == end)
    return FNL_FRAMING_CUT;

  if (*at != PACKET_TAG)
    return FNL_FRAMING_BAD;

  packet->at = fnl_read_varint (at + 1, end, &size);
  packet->end = packet->at;

  if (packet->at == NULL)
    return end - at > FNL_MAX_VARINT_SIZE ? FNL_FRAMING_BAD : FNL_FRAMING_CUT;

  if (size > FNL_MAX_PACKET_SIZE)
    return FNL_FRAMING_BAD;

  packet->end = end;

  if (size > (guint64) (end - packet->at))
    return FNL_FRAMING_CUT;

  packet->end = packet->at + size;

  return FNL_FRAMING_WHOLE;
}

/* Fast path: decodes a track event that has only the common fields, each a one-byte tag and a
 * varint. The event ends at @end, but bytes up to @limit may be read. */
static inline gboolean
decode_event (const guint8 *at, const guint8 *end, const guint8 *limit, FnlPacket *packet)
{
  while (at < end)
    {
      guint8 tag = *at;
      guint64 value;

      at = fnl_read_varint (at + 1, limit, &value);

      if (at == NULL || value == 0)
        return FALSE;

      if (tag == FNL_VARINT (EVENT_TYPE) && value <= TYPE_END)
        packet->type = value;
      else if (tag == FNL_VARINT (EVENT_NAME_IID) && value <= G_MAXUINT32)
        packet->name_iid = value;
      else if (tag == FNL_VARINT (EVENT_TRACK))
        packet->track = value;
      else if (tag != FNL_VARINT (EVENT_CATEGORY_IIDS))
        return FALSE;
    }

  return at == end;
}

static inline gboolean
decode_packet (const guint8 *at, const guint8 *end, const guint8 *limit, FnlPacket *packet)
{
  gboolean has_timestamp = FALSE;
  guint n_events = 0;

  while (at < end)
    {
      guint8 tag = *at;
      guint64 value;

      at = fnl_read_varint (at + 1, limit, &value);

      if (at == NULL || at > end)
        return FALSE;

      if (tag == FNL_VARINT (PACKET_TIMESTAMP))
        {
          has_timestamp = TRUE;
          packet->timestamp = value;
        }
      else if (tag == FNL_BYTES (PACKET_TRACK_EVENT))
        {
          if (value > (guint64) (end - at) || !decode_event (at, at + value, limit, packet))
            return FALSE;

          at += value;
          n_events++;
        }
      else if (tag == FNL_VARINT (PACKET_FLAGS) && value == FLAG_NEEDS_STATE)
        packet->needs_state = TRUE;
      else if (tag == FNL_VARINT (PACKET_SEQUENCE))
        packet->sequence = value;
      else
        return FALSE;
    }

  return has_timestamp && n_events == 1;
}

void
fnl_packet_batch_fill (FnlPacketBatch *batch, const guint8 *start, const guint8 *end)
{
  guint max_length = MIN ((end - start) / MIN_PACKET_SIZE + 1, MAX_LENGTH);
  FnlFraming status = FNL_FRAMING_WHOLE;
  const guint8 *at = start;
  guint length = 0;
  FnlMessage message;

  if (batch->capacity < max_length)
    {
      batch->capacity = max_length;
      batch->packets = g_renew (FnlPacket, batch->packets, max_length);
    }

  for (; length < max_length && (status = fnl_find_packet (at, end, &message)) == FNL_FRAMING_WHOLE;
       at = message.end)
    {
      FnlPacket *packet = &batch->packets[length++];

      *packet = (FnlPacket){ message.at, message.end - message.at };

      if (!decode_packet (message.at, message.end, end, packet))
        packet->type = 0;
    }

  *batch = (FnlPacketBatch){ batch->packets, length, batch->capacity, start, at, status };
}
