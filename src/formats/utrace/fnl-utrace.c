/* The header, the packets, and the rounds in which they are read. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "fnl-error.h"
#include "fnl-parallel.h"
#include "fnl-utrace-private.h"
#include "fnl-utrace.h"

#define MAGIC_SIZE 4
#define PACKET_HEADER_SIZE 4
#define PACKET_IS_COMPRESSED 0x8000
#define PACKET_IS_NUMBERED 0x4000
#define PACKET_NUMBER_SIZE 8
#define THREADLESS_STREAM 0x3ffe
#define SYNC_STREAM 0x3fff
#define SYNCS_AFTER_CONNECT 3

#define ROUND_SIZE (2 << 20)
#define FALLBACK_FREQUENCY 10000000

static const FnlUtracePart *const parts[] = {
  &fnl_utrace_process_part, &fnl_utrace_timers_part, &fnl_utrace_frames_part,
  &fnl_utrace_regions_part, &fnl_utrace_log_part,    &fnl_utrace_counters_part,
  &fnl_utrace_gpu_part,     &fnl_utrace_tasks_part,  &fnl_utrace_csv_part,
};

static const struct
{
  const char *name;
  FnlUtraceRole role;
} roles[] = {
  { "$Trace.NewTrace", FNL_UTRACE_ROLE_CLOCK },
  { "$Trace.Timing", FNL_UTRACE_ROLE_CLOCK },
  { "$Trace.ThreadTiming", FNL_UTRACE_ROLE_THREAD_TIMING },
  { "CpuProfiler.EventBatch", FNL_UTRACE_ROLE_BATCH_1 },
  { "CpuProfiler.EndCapture", FNL_UTRACE_ROLE_BATCH_1 },
  { "CpuProfiler.EventBatchV2", FNL_UTRACE_ROLE_BATCH_2 },
  { "CpuProfiler.EventBatchV3", FNL_UTRACE_ROLE_BATCH_3 },
  { "CpuProfiler.EndThread", FNL_UTRACE_ROLE_END_THREAD },
};

typedef struct
{
  FnlUtrace shared;
  gpointer part_data[G_N_ELEMENTS (parts)];
  GByteArray *unread; /* the header or the packet that the last chunk cut */
  guint64 round_position;
  guint n_syncs;
  gboolean expects_batches;
  gboolean is_lost; /* where the next packet begins is unknown */
} Reader;

/* Streams */

FnlUtraceStream *
fnl_utrace_get_stream (FnlUtrace *reader, guint16 id)
{
  guint first_thread = reader->protocol == 4 ? 1 : 2;
  FnlUtraceStream *stream = reader->streams_by_id[id];

  if (stream != NULL)
    return stream;

  stream = g_new (FnlUtraceStream, 1);
  *stream = (FnlUtraceStream){ .reader = reader, .id = id, .track = FNL_ID_NONE };
  stream->framer = fnl_utrace_framer_new (stream);

  if (id >= first_thread && id < THREADLESS_STREAM)
    {
      g_autofree char *name = g_strdup_printf (_ ("Thread %u"), id);
      FnlTrackWriter *writer = fnl_builder_add_track (reader->builder, FNL_TRACK_THREAD, name);

      stream->track = fnl_track_writer_get_id (writer);
      stream->scopes = fnl_utrace_scopes_new (stream, writer);
    }

  g_ptr_array_add (reader->streams, stream);

  return reader->streams_by_id[id] = stream;
}

static void
free_stream (gpointer data)
{
  FnlUtraceStream *stream = data;

  g_clear_pointer (&stream->scopes, fnl_utrace_scopes_free);
  fnl_utrace_framer_free (stream->framer);
  fnl_utrace_queue_clear (&stream->packets);
  fnl_utrace_queue_clear (&stream->setup_records);
  fnl_utrace_queue_clear (&stream->handled_records);
  fnl_utrace_queue_clear (&stream->scope_records);
  g_free (stream);
}

/* Declarations and the clock */

static void
assign_role (Reader *self, FnlUtraceType *type)
{
  static const char scope_logger[] = "Cpu.";

  self->expects_batches |= g_str_has_prefix (type->name, "CpuProfiler.");

  if (g_str_has_prefix (type->name, scope_logger))
    {
      type->role = FNL_UTRACE_ROLE_MARKED_SCOPE;
      type->timer = fnl_builder_intern_timer (self->shared.builder, FNL_TRACK_THREAD,
                                              type->name + strlen (scope_logger), -1);
    }

  for (gsize i = 0; i < G_N_ELEMENTS (roles); i++)
    if (g_str_equal (roles[i].name, type->name))
      type->role = roles[i].role;

  for (gsize i = 0; i < G_N_ELEMENTS (parts); i++)
    for (const FnlUtraceHandler *handler = parts[i]->handlers; handler->name != NULL; handler++)
      if (g_str_equal (handler->name, type->name))
        {
          type->role = FNL_UTRACE_ROLE_HANDLED;
          type->handler = handler;
          type->handler_data = self->part_data[i];
        }
}

/* TRUE for a new type. */
static gboolean
declare (Reader *self, const FnlUtraceRecord *record)
{
  g_autoptr (FnlUtraceType) type =
      fnl_utrace_type_new (fnl_utrace_record_get_body (record), self->shared.protocol);
  FnlUtraceType **slot = type != NULL ? &self->shared.types[type->uid] : NULL;

  if (slot != NULL && *slot == NULL)
    {
      assign_role (self, type);
      *slot = g_steal_pointer (&type);
      return TRUE;
    }

  if (slot == NULL || !g_str_equal ((*slot)->name, type->name)
      || (*slot)->fixed_size != type->fixed_size)
    fnl_utrace_report (&self->shared, FNL_UTRACE_BAD_DECLARATION, record->place.offset);

  return FALSE;
}

static void
set_clock (FnlUtrace *reader, const FnlUtraceEvent *event)
{
  double unix_time = fnl_utrace_event_get_double (event, "StartDateTime");
  g_autoptr (GDateTime) date = NULL;
  g_autofree char *text = NULL;

  if (reader->clock.frequency > 0
      || !fnl_utrace_clock_init (&reader->clock, fnl_utrace_event_get_uint (event, "StartCycle"),
                                 fnl_utrace_event_get_uint (event, "CycleFrequency")))
    return;

  fnl_builder_extend (reader->builder, 0);

  if (unix_time > 0 && unix_time < G_MAXUINT32
      && (date = g_date_time_new_from_unix_utc ((gint64) unix_time)) != NULL)
    {
      text = g_date_time_format_iso8601 (date);
      fnl_builder_set_detail (reader->builder, "Started", text);
    }
}

/* TRUE when there are new types. */
static gboolean
apply_setup (Reader *self, FnlUtraceStream *stream)
{
  gboolean has_new_types = FALSE;
  const FnlUtraceRecord *record;

  for (; (record = fnl_utrace_queue_peek (&stream->setup_records)) != NULL;
       fnl_utrace_queue_pop (&stream->setup_records))
    {
      FnlUtraceEvent event = fnl_utrace_record_get_event (record, stream);

      if (record->kind == FNL_UTRACE_RECORD_DECLARATION)
        has_new_types |= declare (self, record);
      else
        set_clock (&self->shared, &event);
    }

  return has_new_types;
}

static gboolean
ensure_clock (FnlUtrace *reader)
{
  if (reader->clock.frequency > 0)
    return TRUE;

  if (fnl_utrace_may_wait (reader, (FnlUtracePlace){ 0 }))
    return FALSE;

  fnl_utrace_report (reader, FNL_UTRACE_NO_CLOCK, 0);

  return fnl_utrace_clock_init (&reader->clock, 0, FALLBACK_FREQUENCY);
}

/* Rounds */

static gsize
get_backlog (const FnlUtraceStream *stream)
{
  return stream->packets.end - stream->packets.start + stream->scope_records.end
         - stream->scope_records.start;
}

static int
compare_backlogs (gconstpointer a, gconstpointer b)
{
  gsize x = get_backlog (*(FnlUtraceStream *const *) a),
        y = get_backlog (*(FnlUtraceStream *const *) b);

  return (x < y) - (x > y);
}

/* The busiest go first, so that the cores finish together. */
static void
run_on_busy_streams (FnlUtrace *reader, FnlParallelFunc func)
{
  g_autoptr (GPtrArray) busy = g_ptr_array_new ();

  for (guint i = 0; i < reader->streams->len; i++)
    if (get_backlog (reader->streams->pdata[i]) > 0)
      g_ptr_array_add (busy, reader->streams->pdata[i]);

  g_ptr_array_sort (busy, compare_backlogs);
  fnl_parallel_for (busy->len, func, busy->pdata);
}

static void
frame_in_parallel (gsize index, guint worker, gpointer data)
{
  fnl_utrace_framer_run (((FnlUtraceStream **) data)[index]->framer, FALSE);
}

static void
write_in_parallel (gsize index, guint worker, gpointer data)
{
  FnlUtraceStream *stream = ((FnlUtraceStream **) data)[index];

  if (stream->scopes != NULL)
    fnl_utrace_scopes_run (stream->scopes, FALSE);
}

/* TRUE when there are new types. */
static gboolean
frame_in_turn (Reader *self, gboolean may_give_up)
{
  gboolean has_new_types = FALSE;

  for (guint i = 0; i < self->shared.streams->len; i++)
    {
      FnlUtraceStream *stream = self->shared.streams->pdata[i];

      do
        fnl_utrace_framer_run (stream->framer, may_give_up);
      while (apply_setup (self, stream) && (has_new_types = TRUE));
    }

  return has_new_types;
}

static void
frame_all (Reader *self)
{
  FnlUtraceStream *declarations = fnl_utrace_get_stream (&self->shared, 0);

  fnl_utrace_framer_run (declarations->framer, FALSE);
  apply_setup (self, declarations);
  run_on_busy_streams (&self->shared, frame_in_parallel);

  /* Protocol 4 may declare a type on any stream, which lets the others go on. */
  while (frame_in_turn (self, FALSE))
    ;

  frame_in_turn (self, TRUE);
}

static void
read_round (Reader *self)
{
  FnlUtrace *reader = &self->shared;

  self->round_position = reader->next_place.position;

  frame_all (self);
  if (!ensure_clock (reader))
    return;

  fnl_utrace_dispatch (reader);
  run_on_busy_streams (reader, write_in_parallel);

  for (guint i = 0; i < reader->streams->len; i++)
    {
      FnlUtraceStream *stream = reader->streams->pdata[i];

      if (stream->scopes == NULL)
        continue;

      fnl_utrace_scopes_run (stream->scopes, TRUE);
      if (reader->is_finishing || !self->expects_batches)
        fnl_utrace_scopes_release (stream->scopes);
    }

  for (gsize i = 0; i < G_N_ELEMENTS (parts); i++)
    if (parts[i]->end_round != NULL)
      parts[i]->end_round (self->part_data[i]);
}

/* The input */

static gboolean
has_magic (const guint8 *data, const char *magic)
{
  return memcmp (data, magic, MAGIC_SIZE) == 0;
}

/* Takes the header off @bytes once it is whole. */
static gboolean
read_header (Reader *self, FnlUtraceBytes *bytes, GError **error)
{
  FnlUtraceBytes rest = *bytes, magic, metadata, versions;
  guint64 metadata_size = 0;

  if (!fnl_utrace_take (&rest, MAGIC_SIZE, &magic))
    return TRUE;

  if (!has_magic (magic.at, "2CRT") && !has_magic (magic.at, "ECRT"))
    {
      g_set_error_literal (
          error, FNL_ERROR, FNL_ERROR_UNSUPPORTED,
          _ ("This Unreal trace was written by a big-endian machine, which is not supported"));
      return FALSE;
    }

  if ((has_magic (magic.at, "2CRT") && !fnl_utrace_take_uint (&rest, 2, &metadata_size))
      || !fnl_utrace_take (&rest, metadata_size, &metadata)
      || !fnl_utrace_take (&rest, 2, &versions))
    return TRUE;

  if (versions.at[0] < 3 || versions.at[0] > 4 || versions.at[1] < 4 || versions.at[1] > 7)
    {
      g_set_error (
          error, FNL_ERROR, FNL_ERROR_UNSUPPORTED,
          _ ("This Unreal trace has transport %u and protocol %u; Fenceline reads transports 3 and 4 with protocols 4 to 7"),
          versions.at[0], versions.at[1]);
      return FALSE;
    }

  self->shared.protocol = versions.at[1];
  self->shared.next_place.offset = rest.at - bytes->at;
  *bytes = rest;

  return TRUE;
}

static void
queue_packet (Reader *self, guint flags, FnlUtraceBytes payload)
{
  FnlUtrace *reader = &self->shared;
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

  memcpy (fnl_utrace_queue_push (&fnl_utrace_get_stream (reader, id)->packets, &record), payload.at,
          record.size);
  reader->next_place.position += PACKET_HEADER_SIZE + MAX (record.size, decoded_size);
}

/* Takes a packet off @bytes. FALSE when there is no whole one. */
static gboolean
read_packet (Reader *self, FnlUtraceBytes *bytes)
{
  FnlUtrace *reader = &self->shared;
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

static gboolean
feed (gpointer data, const guint8 *chunk, gsize size, GError **error)
{
  Reader *self = data;

  /* A piece at a time, which stays in the cache until its packets are queued. */
  for (gsize done = 0; done < size && !self->is_lost; done += G_MAXUINT16)
    {
      FnlUtraceBytes bytes;

      g_byte_array_append (self->unread, chunk + done, MIN (size - done, G_MAXUINT16));
      bytes = fnl_utrace_bytes (self->unread->data, self->unread->len);

      if (self->shared.protocol == 0 && !read_header (self, &bytes, error))
        return FALSE;

      while (self->shared.protocol != 0 && read_packet (self, &bytes))
        ;

      if (bytes.at > self->unread->data)
        g_byte_array_remove_range (self->unread, 0, bytes.at - self->unread->data);
    }

  return TRUE;
}

static void
flush (gpointer data)
{
  Reader *self = data;

  if (self->shared.next_place.position > self->round_position)
    read_round (self);
}

static gboolean
finish (gpointer data, GError **error)
{
  Reader *self = data;
  FnlUtrace *reader = &self->shared;
  gboolean is_cut = self->unread->len > 0;

  if (reader->protocol == 0)
    {
      g_set_error_literal (error, FNL_ERROR, FNL_ERROR_DAMAGED,
                           _ ("This Unreal trace ends inside its header"));
      return FALSE;
    }

  reader->is_finishing = TRUE;
  read_round (self);

  for (guint i = 0; i < reader->streams->len; i++)
    is_cut |= fnl_utrace_framer_is_busy (((FnlUtraceStream *) reader->streams->pdata[i])->framer);

  if (is_cut && !self->is_lost)
    fnl_utrace_report (reader, FNL_UTRACE_TRUNCATED, reader->next_place.offset);

  return TRUE;
}

static FnlSniffResult
sniff (const guint8 *data, gsize size)
{
  static const char *const magics[] = { "2CRT", "ECRT", "TRC2", "TRCE" };

  for (gsize i = 0; i < G_N_ELEMENTS (magics); i++)
    if (size == 0 || memcmp (data, magics[i], MIN (size, MAGIC_SIZE)) == 0)
      return size < MAGIC_SIZE ? FNL_SNIFF_NEED_MORE : FNL_SNIFF_YES;

  return FNL_SNIFF_NO;
}

static gpointer
create (FnlBuilder *builder, const FnlReadOptions *options)
{
  Reader *self = g_new0 (Reader, 1);

  self->shared.builder = builder;
  self->shared.types = g_new0 (FnlUtraceType *, FNL_UTRACE_N_UIDS);
  self->shared.streams_by_id = g_new0 (FnlUtraceStream *, FNL_UTRACE_N_THREAD_IDS);
  self->shared.streams = g_ptr_array_new_with_free_func (free_stream);
  self->shared.synced_position = G_MAXUINT64;
  self->unread = g_byte_array_new ();

  for (gsize i = 0; i < G_N_ELEMENTS (parts); i++)
    self->part_data[i] =
        parts[i]->create != NULL ? parts[i]->create (&self->shared) : &self->shared;

  return self;
}

static void
destroy (gpointer data)
{
  Reader *self = data;

  for (gsize i = 0; i < G_N_ELEMENTS (parts); i++)
    if (parts[i]->destroy != NULL)
      parts[i]->destroy (self->part_data[i]);

  for (gsize uid = 0; uid < FNL_UTRACE_N_UIDS; uid++)
    g_clear_pointer (&self->shared.types[uid], fnl_utrace_type_free);

  g_free (self->shared.types);
  g_free (self->shared.streams_by_id);
  g_ptr_array_unref (self->shared.streams);
  g_byte_array_unref (self->unread);
  g_free (self);
}

const FnlFormat fnl_utrace_format = {
  .id = "utrace",
  .title = N_ ("Unreal trace"),
  .sniff = sniff,
  .create = create,
  .feed = feed,
  .finish = finish,
  .flush = flush,
  .destroy = destroy,
};
