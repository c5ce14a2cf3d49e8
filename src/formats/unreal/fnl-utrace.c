/* Reads the header of an Unreal trace and sorts its packets into per-thread streams. After every
 * ROUND_SIZE bytes, fnl_utrace_read_round() parses them. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "fnl-error.h"
#include "fnl-utrace-private.h"
#include "fnl-utrace.h"

#define MAGIC_SIZE 4
#define PACKET_HEADER_SIZE 4
#define PACKET_IS_COMPRESSED 0x8000
#define PACKET_IS_NUMBERED 0x4000
#define PACKET_NUMBER_SIZE 8
#define SYNC_STREAM 0x3fff
#define SYNCS_AFTER_CONNECT 3

#define ROUND_SIZE (2 << 20)

static gboolean
has_magic (const guint8 *data, const char *magic)
{
  return memcmp (data, magic, MAGIC_SIZE) == 0;
}

/* Parses the file header, if it is complete, and advances @bytes past it. */
static void
read_header (FnlUtrace *reader, FnlUtraceBytes *bytes, GError **error)
{
  FnlUtraceBytes rest = *bytes, magic, metadata, versions;
  guint64 metadata_size = 0;

  if (!fnl_utrace_take (&rest, MAGIC_SIZE, &magic))
    return;

  if (!has_magic (magic.at, "2CRT") && !has_magic (magic.at, "ECRT"))
    {
      g_set_error_literal (
          error, FNL_ERROR, FNL_ERROR_UNSUPPORTED,
          _ ("This Unreal trace was written by a big-endian machine, which is not supported"));
      return;
    }

  if ((has_magic (magic.at, "2CRT") && !fnl_utrace_take_uint (&rest, 2, &metadata_size))
      || !fnl_utrace_take (&rest, metadata_size, &metadata)
      || !fnl_utrace_take (&rest, 2, &versions))
    return;

  if (versions.at[0] < 3 || versions.at[0] > 4 || versions.at[1] < 4 || versions.at[1] > 7)
    {
      g_set_error (
          error, FNL_ERROR, FNL_ERROR_UNSUPPORTED,
          _ ("This Unreal trace has transport %u and protocol %u; Fenceline reads transports 3 and 4 with protocols 4 to 7"),
          versions.at[0], versions.at[1]);
      return;
    }

  reader->protocol = versions.at[1];
  reader->next_place.offset = rest.at - bytes->at;
  *bytes = rest;
}

static void
queue_packet (FnlUtrace *reader, guint flags, FnlUtraceBytes payload)
{
  guint16 id = flags % FNL_UTRACE_N_THREAD_IDS;
  FnlUtraceRecord record = {
    .kind = flags & PACKET_IS_COMPRESSED ? FNL_UTRACE_RECORD_COMPRESSED_PACKET
                                         : FNL_UTRACE_RECORD_PACKET,
    .size = fnl_utrace_bytes_left (payload),
    .place = reader->next_place,
  };
  gsize decoded_size =
      flags & PACKET_IS_COMPRESSED && record.size >= 2 ? fnl_read_le (payload.at, 2) : 0;

  if (id == SYNC_STREAM)
    {
      if (++reader->n_syncs == SYNCS_AFTER_CONNECT)
        reader->synced_position = reader->next_place.position;
      return;
    }

  fnl_utrace_queue_push (&fnl_utrace_get_stream (reader, id)->packets, record, payload);
  reader->next_place.position += PACKET_HEADER_SIZE + MAX (record.size, decoded_size);
}

/* Queues the next packet and advances @bytes past it. FALSE if it is cut off or has a bad size. */
static gboolean
read_packet (FnlUtrace *reader, FnlUtraceBytes *bytes)
{
  FnlUtraceBytes rest = *bytes, payload, number;
  guint64 size, flags;

  if (!fnl_utrace_take_uint (&rest, 2, &size) || !fnl_utrace_take_uint (&rest, 2, &flags))
    return FALSE;

  if (size < PACKET_HEADER_SIZE)
    {
      fnl_utrace_report (reader, FNL_UTRACE_BAD_PACKET_SIZE, reader->next_place.offset);
      reader->is_lost = TRUE;
      return FALSE;
    }

  if (!fnl_utrace_take (&rest, size - PACKET_HEADER_SIZE, &payload)
      || (reader->protocol >= 7 && (flags & PACKET_IS_NUMBERED)
          && !fnl_utrace_take (&rest, PACKET_NUMBER_SIZE, &number)))
    return FALSE;

  queue_packet (reader, flags, payload);
  reader->next_place.offset += rest.at - bytes->at;
  *bytes = rest;

  if (reader->next_place.position - reader->round_position >= ROUND_SIZE)
    fnl_utrace_read_round (reader);

  return TRUE;
}

static gsize
consume (const guint8 *data, gsize size, gpointer user_data)
{
  FnlUtrace *reader = user_data;
  FnlUtraceBytes bytes = fnl_utrace_bytes (data, size);

  if (reader->protocol == 0 && reader->error == NULL)
    read_header (reader, &bytes, &reader->error);

  while (reader->protocol != 0 && !reader->is_lost && read_packet (reader, &bytes))
    ;

  return reader->is_lost ? size : size - fnl_utrace_bytes_left (bytes);
}

static gboolean
check_clock (const FnlUtrace *reader, GError **error)
{
  if (reader->needs_tick_rate)
    g_set_error_literal (
        error, FNL_ERROR, FNL_ERROR_NO_TICK_RATE,
        _ ("This Unreal trace has lost the event that says how fast its clock runs. Give its ticks a second with --tick-rate, which is usually 10000000 on Windows."));

  return !reader->needs_tick_rate;
}

static gboolean
feed (gpointer data, const guint8 *chunk, gsize size, GError **error)
{
  FnlUtrace *reader = data;

  fnl_carry_feed (&reader->carry, chunk, size);

  /* FnlCarry may be buffering the header, so flush it to refuse an unsupported trace at once. */
  if (reader->protocol == 0)
    fnl_carry_flush (&reader->carry);

  return fnl_reader_check (&reader->error, error) && check_clock (reader, error);
}

static void
flush (gpointer data)
{
  FnlUtrace *reader = data;

  fnl_carry_flush (&reader->carry);

  if (reader->next_place.position > reader->round_position)
    fnl_utrace_read_round (reader);
}

static gboolean
finish (gpointer data, GError **error)
{
  FnlUtrace *reader = data;
  gboolean is_cut;

  if (reader->protocol == 0)
    {
      g_set_error_literal (error, FNL_ERROR, FNL_ERROR_DAMAGED,
                           _ ("This Unreal trace ends inside its header"));
      return FALSE;
    }

  fnl_carry_flush (&reader->carry);
  is_cut = reader->carry.pending->len > 0;
  reader->is_finishing = TRUE;
  fnl_utrace_read_round (reader);

  FNL_PTR_ARRAY_FOREACH (const FnlUtraceStream, stream, reader->streams)
    is_cut |= fnl_utrace_framer_is_busy (stream->framer);

  if (is_cut && !reader->is_lost)
    fnl_utrace_report (reader, FNL_UTRACE_TRUNCATED, reader->next_place.offset);
  fnl_utrace_report_unread (reader);

  return check_clock (reader, error);
}

static FnlSniffResult
sniff (const guint8 *data, gsize size)
{
  static const char *const magics[] = { "2CRT", "ECRT", "TRC2", "TRCE" };

  for (gsize i = 0; i < G_N_ELEMENTS (magics); i++)
    if (fnl_sniff_prefix (data, size, magics[i]) != FNL_SNIFF_NO)
      return fnl_sniff_prefix (data, size, magics[i]);

  return FNL_SNIFF_NO;
}

static gpointer
create (FnlBuilder *builder, const FnlReadOptions *options)
{
  FnlUtrace *reader = fnl_utrace_new (builder);

  reader->given_tick_rate = options->tick_rate;
  fnl_carry_init (&reader->carry, consume, reader);

  return reader;
}

gboolean
fnl_utrace_get_clock_start (gconstpointer reader, FnlTime *start)
{
  const FnlUtraceClock *clock = &((const FnlUtrace *) reader)->clock;
  __uint128_t time = clock->frequency > 0
                         ? (__uint128_t) clock->start_cycle * FNL_SECOND / clock->frequency
                         : FNL_TIME_LIMIT;

  *start = (FnlTime) time;
  return time < FNL_TIME_LIMIT;
}

const FnlFormat fnl_utrace_format = {
  .id = "utrace",
  .title = N_ ("Unreal trace"),
  .suffixes = { "utrace" },
  .is_binary = TRUE,
  .sniff = sniff,
  .create = create,
  .feed = feed,
  .finish = finish,
  .flush = flush,
  .forget = fnl_utrace_forget,
  .destroy = fnl_utrace_free,
};
