/* Splits the input into packets, and decodes the simple ones that only begin or end a span. This
 * needs no state from earlier packets, so one thread can fill a batch while another imports the
 * previous batch. */

#pragma once

#include "syntax/fnl-protobuf.h"

#define FNL_MAX_PACKET_SIZE (256 << 20)

typedef enum
{
  FNL_FRAMING_WHOLE,
  FNL_FRAMING_CUT,
  FNL_FRAMING_BAD,
} FnlFraming;

typedef struct
{
  const guint8 *data;
  guint32 size;

  /* Decoded fields of a packet that only begins or ends a span. In any other packet, `type` is 0.
   */
  guint8 type;
  guint8 needs_state;
  guint32 sequence;
  guint32 name_iid; /* the interned id of the span's name, or 0 */
  guint64 timestamp;
  guint64 track; /* the track's uuid, or 0 for the sequence's default track */
} FnlPacket;

typedef struct
{
  FnlPacket *packets; /* the batch's owner must g_free() this */
  guint length;
  guint capacity;

  const guint8 *start;
  const guint8 *stop; /* where the next batch starts */
  FnlFraming status;  /* whether the packet at `stop` is whole, cut off or damaged */
} FnlPacketBatch;

/* Finds the packet that starts at @at. If it is cut short, @packet gets as much of it as there is.
 */
FnlFraming fnl_find_packet (const guint8 *at, const guint8 *end, FnlMessage *packet);

void fnl_packet_batch_fill (FnlPacketBatch *batch, const guint8 *start, const guint8 *end);
