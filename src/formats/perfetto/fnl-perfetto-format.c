/* The entry points of the Perfetto reader. Splits the file, and the content of its compressed
 * packets, into packets. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "fnl-error.h"
#include "fnl-parallel.h"
#include "fnl-perfetto-private.h"
#include "fnl-reader.h"
#include "io/fnl-carry.h"

typedef struct _Reader Reader;

/* A sequence of packets to read: the file itself, or the content of one compressed packet. */
typedef struct
{
  Reader *reader;
  FnlCarry carry;
  gboolean is_inner;
  gboolean is_broken;

  FnlPacketBatch batches[2]; /* the batch being imported, and the one being filled */
  const guint8 *data;        /* the start of the bytes that consume() is working on */
  const guint8 *end;
} Run;

struct _Reader
{
  FnlPerfetto perfetto;
  Run file;
  guint64 n_read; /* input bytes up to the end of the current packet */
  GError *error;
};

static gsize consume (const guint8 *data, gsize size, gpointer user_data);

static gboolean
is_text (FnlMessage packet)
{
  for (const guint8 *at = packet.at; at < packet.end; at++)
    if (!g_ascii_isprint (*at) && !g_ascii_isspace (*at))
      return FALSE;

  return TRUE;
}

/* A trace starts with the tag 0x0a, which is also a newline. To rule out a text file, the first
 * packets are parsed. */
static FnlSniffResult
sniff (const guint8 *data, gsize size)
{
  for (const guint8 *at = data; at < data + size;)
    {
      gboolean is_damaged = FALSE;
      FnlMessage packet = { .is_damaged = &is_damaged };
      FnlFraming status = fnl_find_packet (at, data + size, &packet);

      if (status == FNL_FRAMING_CUT)
        return size == FNL_SNIFF_SIZE && at == data && !is_text (packet) ? FNL_SNIFF_YES
                                                                         : FNL_SNIFF_NEED_MORE;

      /* Searching for field 0, which cannot exist, parses every field and so finds any damage. */
      if (status == FNL_FRAMING_BAD || fnl_message_has (packet, FNL_VARINT (0)) || is_damaged)
        return FNL_SNIFF_NO;

      if (!is_text (packet))
        return FNL_SNIFF_YES;

      at = packet.end;
    }

  return FNL_SNIFF_NEED_MORE;
}

static void
clear_run (Run *run)
{
  fnl_carry_clear (&run->carry);
  g_free (run->batches[0].packets);
  g_free (run->batches[1].packets);
}

static gboolean
check_expansion (Reader *self)
{
  if (self->error == NULL && fnl_is_expansion_too_large (self->n_read, self->perfetto.n_expanded))
    g_set_error (
        &self->error, FNL_ERROR, FNL_ERROR_LIMIT,
        _ ("Its compressed packets and interned texts grow to more than %d times the size of the file."),
        FNL_MAX_EXPANSION);

  return self->error == NULL;
}

static gboolean
take_inflated (const guint8 *data, gsize size, gpointer user_data, GError **error)
{
  Run *run = user_data;

  run->reader->perfetto.n_expanded += size;

  if (!check_expansion (run->reader))
    return FALSE;

  fnl_carry_feed (&run->carry, data, size);

  return TRUE;
}

static void
read_compressed (Reader *self, FnlCompressedPackets packets)
{
  Run run = { .reader = self, .is_inner = TRUE };
  g_autoptr (FnlInflater) inflater = fnl_inflater_new (packets.compression, take_inflated, &run);
  g_autofree char *damage = NULL;

  fnl_carry_init (&run.carry, consume, &run);

  fnl_inflater_feed (inflater, (const guint8 *) packets.bytes.data, packets.bytes.length, NULL);
  fnl_carry_flush (&run.carry);
  damage = fnl_inflater_dup_damage (inflater);

  if (damage != NULL || run.carry.pending->len > 0)
    fnl_perfetto_report (&self->perfetto, "bad-packet", FNL_PROBLEM_LOSS,
                         N_ ("Its compressed content is cut or damaged."));

  clear_run (&run);
}

static void
read_packet (Run *run, FnlMessage packet)
{
  FnlPerfetto *perfetto = &run->reader->perfetto;
  FnlCompressedPackets inner = fnl_perfetto_read_packet (perfetto, packet);

  if (!run->is_inner)
    run->reader->n_read = perfetto->offset + (packet.end - packet.at);

  if (!check_expansion (run->reader))
    return;

  if (G_UNLIKELY (*packet.is_damaged))
    fnl_perfetto_report (perfetto, "bad-packet", FNL_PROBLEM_LOSS,
                         N_ ("It is malformed, and all or part of it was skipped."));
  else if (G_UNLIKELY (inner.bytes.data != NULL) && run->is_inner)
    fnl_perfetto_report (perfetto, "bad-packet", FNL_PROBLEM_LOSS,
                         N_ ("It is compressed twice, and was skipped."));
  else if (G_UNLIKELY (inner.bytes.data != NULL))
    read_compressed (run->reader, inner);
}

static void
set_offset (Run *run, const guint8 *position)
{
  if (!run->is_inner)
    run->reader->perfetto.offset = run->carry.offset + (position - run->data);
}

static void
read_batch (Run *run, const FnlPacketBatch *batch)
{
  const guint8 *position = batch->start;

  for (guint i = 0; i < batch->length && run->reader->error == NULL; i++)
    {
      const FnlPacket *packet = &batch->packets[i];

      set_offset (run, position);
      position = packet->data + packet->size;

      if (packet->type == 0 || !fnl_perfetto_read_plain_packet (&run->reader->perfetto, packet))
        read_packet (run, (FnlMessage){ packet->data, position, &(gboolean){ FALSE } });
    }
}

static void
run_stage (gsize index, guint worker, gpointer data)
{
  Run *run = data;

  if (index == 0)
    read_batch (run, &run->batches[0]);
  else
    fnl_packet_batch_fill (&run->batches[1], run->batches[0].stop, run->end);
}

static gsize
consume (const guint8 *data, gsize size, gpointer user_data)
{
  Run *run = user_data;
  FnlPacketBatch *batch = &run->batches[0];

  if (run->is_broken || run->reader->error != NULL)
    return size;

  run->data = data;
  run->end = data + size;
  fnl_packet_batch_fill (batch, data, run->end);

  while (batch->status == FNL_FRAMING_WHOLE)
    {
      FnlPacketBatch done = *batch;

      fnl_parallel_for (2, run_stage, run);
      *batch = run->batches[1];
      run->batches[1] = done;
    }

  read_batch (run, batch);
  set_offset (run, batch->stop);

  if (batch->status == FNL_FRAMING_CUT)
    return batch->stop - data;

  /* The framing is damaged, so skip the rest of the input: later packets may depend on the lost
   * ones, and would be misread. */
  run->is_broken = TRUE;
  fnl_perfetto_report (
      &run->reader->perfetto, "bad-packet", FNL_PROBLEM_LOSS,
      N_ ("Its frame is damaged, or it claims more than 256 MiB; all from there on was skipped."));

  return size;
}

static gpointer
create (FnlBuilder *builder, const FnlReadOptions *options)
{
  Reader *self = g_new0 (Reader, 1);

  self->perfetto = (FnlPerfetto){
    .builder = builder,
    .events = fnl_events_new (builder),
    .clocks = fnl_clocks_new (builder),
    .gpu.queue_names = g_array_new (FALSE, FALSE, sizeof (FnlNameId)),
    .gpu.stage_names = g_array_new (FALSE, FALSE, sizeof (FnlNameId)),
    .kernel = fnl_perfetto_kernel_new (),
    .state_args = g_string_chunk_new (4096),
    .frame_timeline = fnl_frame_timeline_new (options->process),
    .sequences = g_ptr_array_new_with_free_func ((GDestroyNotify) fnl_sequence_free),
    .tracks = g_ptr_array_new_with_free_func ((GDestroyNotify) fnl_perfetto_track_free),
    .args = g_byte_array_new (),
    .scratch = g_string_new (NULL),
  };
  fnl_paged_array_init (&self->perfetto.state_changes, sizeof (FnlStateChange));
  self->file.reader = self;
  fnl_carry_init (&self->file.carry, consume, &self->file);

  return self;
}

static void
destroy (gpointer reader)
{
  Reader *self = reader;
  FnlPerfetto *perfetto = &self->perfetto;

  fnl_events_free (perfetto->events);
  fnl_clocks_free (perfetto->clocks);
  g_array_unref (perfetto->gpu.queue_names);
  g_array_unref (perfetto->gpu.stage_names);
  fnl_id_map_clear (&perfetto->gpu.specs);
  fnl_id_map_clear (&perfetto->gpu.last_times);
  fnl_perfetto_kernel_free (perfetto->kernel);
  fnl_paged_array_clear (&perfetto->state_changes);
  g_string_chunk_free (perfetto->state_args);
  fnl_frame_timeline_free (perfetto->frame_timeline);
  g_ptr_array_unref (perfetto->sequences);
  g_ptr_array_unref (perfetto->tracks);
  fnl_id_map_clear (&perfetto->sequence_indices);
  fnl_id_map_clear (&perfetto->track_indices);
  g_byte_array_unref (perfetto->args);
  g_string_free (perfetto->scratch, TRUE);
  clear_run (&self->file);
  g_clear_error (&self->error);
  g_free (self);
}

static gboolean
feed (gpointer reader, const guint8 *data, gsize size, GError **error)
{
  Reader *self = reader;

  fnl_carry_feed (&self->file.carry, data, size);

  return fnl_reader_check (&self->error, error);
}

static gboolean
finish (gpointer reader, GError **error)
{
  Reader *self = reader;
  FnlPerfetto *perfetto = &self->perfetto;

  fnl_carry_flush (&self->file.carry);

  if (!fnl_reader_check (&self->error, error))
    return FALSE;

  if (perfetto->n_packets == 0)
    {
      g_set_error_literal (error, FNL_ERROR, FNL_ERROR_DAMAGED,
                           _ ("The first packet of this Perfetto trace is cut or damaged."));
      return FALSE;
    }

  if (self->file.carry.pending->len > 0)
    fnl_perfetto_report (perfetto, "truncated", FNL_PROBLEM_LOSS, N_ ("The file ends inside it."));

  fnl_perfetto_set_count (perfetto, NC_ ("detail", "Packets"), perfetto->n_packets);
  fnl_perfetto_set_count (perfetto, NC_ ("detail", "Counter values on events"),
                          perfetto->n_extra_values);
  fnl_perfetto_place_threads (perfetto);
  fnl_perfetto_add_states (perfetto);
  fnl_perfetto_place_tracks (perfetto);
  if (!fnl_perfetto_add_frame_timeline (perfetto, error))
    return FALSE;

  fnl_events_finish (perfetto->events);
  fnl_perfetto_add_counters (perfetto);
  fnl_perfetto_add_switches (perfetto);

  return TRUE;
}

const FnlFormat fnl_perfetto_format = {
  .id = "perfetto",
  .title = N_ ("Perfetto protobuf"),
  .suffixes = { "pftrace", "perfetto-trace" },
  .is_binary = TRUE,
  .wants_large_chunks = TRUE,
  .sniff = sniff,
  .create = create,
  .feed = feed,
  .finish = finish,
  .destroy = destroy,
};
