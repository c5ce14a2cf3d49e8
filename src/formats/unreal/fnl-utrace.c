/* Reads the header of an Unreal trace, sorts its packets into streams, and starts a round when
 * enough have come. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "fnl-error.h"
#include "fnl-utrace-private.h"
#include "fnl-utrace.h"
#include "io/fnl-carry.h"

#define MAGIC_SIZE 4
#define PACKET_HEADER_SIZE 4
#define PACKET_IS_COMPRESSED 0x8000
#define PACKET_IS_NUMBERED 0x4000
#define PACKET_NUMBER_SIZE 8
#define SYNC_STREAM 0x3fff
#define SYNCS_AFTER_CONNECT 3

#define ROUND_SIZE (2 << 20)

typedef struct
{
  FnlUtrace *shared;
  FnlCarry carry;
  GError *error;
  guint64 round_position;
  guint n_syncs;
  gboolean is_lost; /* where the next packet begins is unknown */
} PacketReader;

static void
read_round (PacketReader *self)
{
  self->round_position = self->shared->next_place.position;
  fnl_utrace_read_round (self->shared);
}

static gboolean
has_magic (const guint8 *data, const char *magic)
{
  return memcmp (data, magic, MAGIC_SIZE) == 0;
}

/* Takes the header off @bytes once it is whole. */
static void
read_header (PacketReader *self, FnlUtraceBytes *bytes, GError **error)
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

  self->shared->protocol = versions.at[1];
  self->shared->next_place.offset = rest.at - bytes->at;
  *bytes = rest;
}

static void
queue_packet (PacketReader *self, guint flags, FnlUtraceBytes payload)
{
  FnlUtrace *reader = self->shared;
  guint16 id = flags % FNL_UTRACE_N_THREAD_IDS;
  FnlUtraceRecord record = {
    .kind = flags & PACKET_IS_COMPRESSED ? FNL_UTRACE_RECORD_COMPRESSED_PACKET
                                         : FNL_UTRACE_RECORD_PACKET,
    .size = fnl_utrace_bytes_left (payload),
    .place = reader->next_place,
  };
  gsize decoded_size =
      flags & PACKET_IS_COMPRESSED && record.size >= 2 ? fnl_utrace_load (payload.at, 2) : 0;

  if (id == SYNC_STREAM)
    {
      if (++self->n_syncs == SYNCS_AFTER_CONNECT)
        reader->synced_position = reader->next_place.position;
      return;
    }

  fnl_utrace_queue_push (&fnl_utrace_get_stream (reader, id)->packets, record, payload);
  reader->next_place.position += PACKET_HEADER_SIZE + MAX (record.size, decoded_size);
}

/* Takes a packet off @bytes. Returns FALSE if there is no whole one. */
static gboolean
read_packet (PacketReader *self, FnlUtraceBytes *bytes)
{
  FnlUtrace *reader = self->shared;
  FnlUtraceBytes rest = *bytes, payload, number;
  guint64 size, flags;

  if (!fnl_utrace_take_uint (&rest, 2, &size) || !fnl_utrace_take_uint (&rest, 2, &flags))
    return FALSE;

  if (size < PACKET_HEADER_SIZE)
    {
      fnl_utrace_report (reader, FNL_UTRACE_BAD_PACKET_SIZE, reader->next_place.offset);
      self->is_lost = TRUE;
      return FALSE;
    }

  if (!fnl_utrace_take (&rest, size - PACKET_HEADER_SIZE, &payload)
      || (reader->protocol >= 7 && (flags & PACKET_IS_NUMBERED)
          && !fnl_utrace_take (&rest, PACKET_NUMBER_SIZE, &number)))
    return FALSE;

  queue_packet (self, flags, payload);
  reader->next_place.offset += rest.at - bytes->at;
  *bytes = rest;

  if (reader->next_place.position - self->round_position >= ROUND_SIZE)
    read_round (self);

  return TRUE;
}

static gsize
consume (const guint8 *data, gsize size, gpointer user_data)
{
  PacketReader *self = user_data;
  FnlUtraceBytes bytes = fnl_utrace_bytes (data, size);

  if (self->shared->protocol == 0 && self->error == NULL)
    read_header (self, &bytes, &self->error);

  while (self->shared->protocol != 0 && !self->is_lost && read_packet (self, &bytes))
    ;

  return self->is_lost ? size : size - fnl_utrace_bytes_left (bytes);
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
  PacketReader *self = data;

  fnl_carry_feed (&self->carry, chunk, size);

  /* FnlCarry may hold the first bytes back, but an unsupported header should be refused at once. */
  if (self->shared->protocol == 0)
    fnl_carry_flush (&self->carry);

  return fnl_reader_check (&self->error, error) && check_clock (self->shared, error);
}

static void
flush (gpointer data)
{
  PacketReader *self = data;

  fnl_carry_flush (&self->carry);

  if (self->shared->next_place.position > self->round_position)
    read_round (self);
}

static void
forget (gpointer data, FnlUsage *usage)
{
  fnl_utrace_forget (((PacketReader *) data)->shared, usage);
}

static gboolean
finish (gpointer data, GError **error)
{
  PacketReader *self = data;
  FnlUtrace *reader = self->shared;
  gboolean is_cut;

  if (reader->protocol == 0)
    {
      g_set_error_literal (error, FNL_ERROR, FNL_ERROR_DAMAGED,
                           _ ("This Unreal trace ends inside its header"));
      return FALSE;
    }

  fnl_carry_flush (&self->carry);
  is_cut = self->carry.pending->len > 0;
  reader->is_finishing = TRUE;
  read_round (self);

  for (guint i = 0; i < reader->streams->len; i++)
    is_cut |= fnl_utrace_framer_is_busy (((FnlUtraceStream *) reader->streams->pdata[i])->framer);

  if (is_cut && !self->is_lost)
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
  PacketReader *self = g_new0 (PacketReader, 1);

  self->shared = fnl_utrace_new (builder);
  self->shared->given_tick_rate = options->tick_rate;
  fnl_carry_init (&self->carry, consume, self);

  return self;
}

static void
destroy (gpointer data)
{
  PacketReader *self = data;

  fnl_utrace_free (self->shared);
  fnl_carry_clear (&self->carry);
  g_free (self);
}

gboolean
fnl_utrace_get_clock_start (gconstpointer reader, FnlTime *start)
{
  const FnlUtraceClock *clock = &((const PacketReader *) reader)->shared->clock;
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
  .forget = forget,
  .destroy = destroy,
};
