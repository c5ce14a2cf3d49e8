/* The reader of .fnl: takes a stream's blocks, and passes each to the file that reads its type. */

#include "config.h"

#include "fnl-native.h"

#include <glib/gi18n-lib.h>

#include "fnl-error.h"
#include "fnl-native-extension.h"
#include "fnl-parallel.h"

/* Blocks of scopes are read in batches of this many bytes: enough to keep all cores busy, and small
 * enough for the CPU's cache. */
#define BATCH_SIZE (4 << 20)

/* Buffered flows and GPU passes take many times the memory of their records, so they are flushed to
 * the builder after this many bytes of events. Each pass left in the buffer raises that threshold,
 * since it must be sorted again at every flush. */
#define EVENT_BATCH_SIZE (256 << 10)
#define EVENT_BYTES_PER_LEFT_PASS 16

static void
settle (FnlNativeReader *self, gboolean is_final)
{
  fnl_native_read_scopes (self);
  fnl_native_settle_ordered (self, is_final);

  self->n_left_passes = 0;
  for (guint i = 0; i < self->tracks->len; i++)
    {
      FnlNativeTrack *track = self->tracks->pdata[i];

      if (track == NULL || track->passes == NULL)
        continue;

      fnl_native_settle_passes (self, track, is_final);
      self->n_left_passes += track->passes->len;
    }

  if (self->watermark != FNL_TIME_NONE)
    fnl_builder_settle_flows (self->builder, self->watermark);
  self->n_unsettled_bytes = self->n_event_bytes = 0;
  self->latest_left_event = self->latest_event;
}

/* Whether to flush the buffered events now. Only events before the watermark (the time up to which
 * the game has sent its data) can be flushed. So wait until it has passed the events that the last
 * flush left, or they would be sorted again and again. */
static gboolean
has_many_events_to_settle (const FnlNativeReader *self)
{
  return self->watermark > self->latest_left_event
         && self->n_event_bytes
                > EVENT_BATCH_SIZE + self->n_left_passes * EVENT_BYTES_PER_LEFT_PASS;
}

static void
set_refusal (GError **error, guint64 reason)
{
  const char *message = _ ("The game refused the connection");

  if (reason == FNL_WIRE_REFUSED_TOKEN)
    message = _ ("The game refused the connection: the token is wrong or missing");
  else if (reason == FNL_WIRE_REFUSED_BUSY)
    message = _ ("The game refused the connection: it has too many viewers already");
  else if (reason == FNL_WIRE_REFUSED_USER)
    message = _ ("The game refused the connection: it is another user’s, and has no token");

  g_set_error_literal (error, FNL_ERROR, FNL_ERROR_NO_DATA, message);
}

static gboolean
read_records (FnlNativeReader *self,
              const FnlFramedBlock *block,
              FnlNativeRecordFunc func,
              GError **error)
{
  const guint8 *at = fnl_framed_block_unpack (block, self->scratch->payload);
  const guint8 *end = at != NULL ? at + block->header.size : NULL;
  FnlWireFields record = { 0 };

  while (at != NULL && at < end && (at = fnl_wire_parse_record (at, end, &record)) != NULL)
    {
      if (record.type == FNL_WIRE_REFUSED)
        {
          set_refusal (error, record.reason);
          return FALSE;
        }

      if (record.thread == 0)
        record.thread = block->header.thread;
      fnl_renumbering_apply (self->renumbering, &record);
      func (self, &record);
    }

  if (at == NULL)
    fnl_native_report_block (self, block->offset);
  else
    self->previous = block->header;

  return TRUE;
}

/* Reads the record with which a file continues after an exec or a shutdown of the trace library.
 * The scopes that were open then will never get their ends, so they are closed here. */
static void
read_program (FnlNativeReader *self, const FnlWireFields *record)
{
  fnl_native_read_scopes (self);
  for (guint i = 0; i < self->tracks->len; i++)
    {
      FnlNativeTrack *track = self->tracks->pdata[i];

      while (track != NULL && !self->is_guest && fnl_track_writer_get_depth (track->writer) > 0)
        fnl_track_writer_end (track->writer, MAX (self->watermark, track->last_scope_time));
    }

  if (fnl_renumbering_start_program (self->renumbering, record))
    {
      fnl_id_map_clear (&self->sites);
      g_array_set_size (self->small_sites, 1);
      g_hash_table_remove_all (self->problem_counts);
    }
}

static gboolean
repeats_previous (const FnlNativeReader *self, const FnlWireBlockHeader *header)
{
  return self->previous.type == header->type && self->previous.checksum == header->checksum
         && self->previous.stored_size == header->stored_size;
}

static gboolean
read_extension_block (FnlNativeReader *self, const FnlFramedBlock *block, GError **error)
{
  const FnlNativeExtension *extension = fnl_native_find_extension (block->header.type);

  if (extension != NULL)
    return read_records (self, block, extension->read, error);

  fnl_native_report_unknown (self);
  return TRUE;
}

static gboolean
read_block (const FnlFramedBlock *block, gpointer data, GError **error)
{
  FnlNativeReader *self = data;
  const FnlWireBlockHeader *header = &block->header;
  gsize size = FNL_WIRE_BLOCK_HEADER_SIZE + header->stored_size;

  if (self->n_unsettled_bytes + size > BATCH_SIZE || has_many_events_to_settle (self))
    settle (self, FALSE);
  self->n_unsettled_bytes += size;
  self->has_ended = header->type == FNL_WIRE_BLOCK_END;

  switch (header->type)
    {
    case FNL_WIRE_BLOCK_DEFINITIONS:
      return repeats_previous (self, header)
             || read_records (self, block, fnl_native_read_definition, error);

    case FNL_WIRE_BLOCK_EVENTS:
      self->n_event_bytes += header->size;
      self->latest_event = MAX (self->latest_event, header->time);
      return read_records (self, block, fnl_native_read_event, error);

    case FNL_WIRE_BLOCK_PROGRAM:
      return read_records (self, block, read_program, error);

    case FNL_WIRE_BLOCK_SCOPES:
      if (self->is_guest)
        fnl_builder_add_problem (
            self->builder, "scopes-left-out", FNL_PROBLEM_NOTE, 1, FNL_MOMENT_NONE,
            N_ ("The threads show Tracy’s zones, so the CPU spans of the Vulkan layer and the trace library were left out."));
      else
        fnl_native_set_scopes_aside (self, block);
      return TRUE;

    case FNL_WIRE_BLOCK_WATERMARK:
    case FNL_WIRE_BLOCK_END:
      if (fnl_time_is_valid (header->time))
        {
          fnl_builder_extend (self->builder, header->time);
          self->watermark = MAX (self->watermark, header->time);
          self->data_start = MIN (self->data_start, header->time);
        }
      return TRUE;

    default:
      return read_extension_block (self, block, error);
    }
}

static void
report_damage (guint64 offset, gpointer data)
{
  fnl_native_report_block (data, offset);
}

static FnlSniffResult
sniff (const guint8 *data, gsize size)
{
  return fnl_sniff_prefix (data, size, FNL_WIRE_MAGIC);
}

static GHashTable *
new_name_table (GDestroyNotify free_value)
{
  return g_hash_table_new_full (g_str_hash, g_str_equal, g_free, free_value);
}

static GHashTable *
new_id_table (void)
{
  return g_hash_table_new_full (fnl_id_hash, g_int64_equal, g_free, g_free);
}

static gpointer
create (FnlBuilder *builder, const FnlReadOptions *options)
{
  static const FnlFramerFuncs funcs = { read_block, report_damage };
  FnlNativeReader *self = g_new (FnlNativeReader, 1);

  *self = (FnlNativeReader){
    .builder = builder,
    .framer = fnl_framer_new (&funcs, self),
    .renumbering = fnl_renumbering_new (),
    .scratch = g_new (FnlNativeScratch, fnl_parallel_get_n_workers ()),
    .watermark = FNL_TIME_NONE,
    .latest_event = FNL_TIME_NONE,
    .latest_left_event = FNL_TIME_NONE,
    .data_start = FNL_TIME_LIMIT,
    .partial_frame_start = FNL_TIME_NONE,
    .last_capture_end = FNL_TIME_NONE,
    .batch = g_byte_array_sized_new (BATCH_SIZE),
    .busy_tracks = g_ptr_array_new (),
    .tracks = g_ptr_array_new_with_free_func (fnl_native_track_free),
    .small_sites = g_array_new (FALSE, FALSE, sizeof (FnlTimerId)),
    .queue_names = new_id_table (),
    .fence_names = new_id_table (),
    .problem_counts = new_name_table (g_free),
    .async_tracks = new_name_table (NULL),
    .args = g_byte_array_new (),
    .ordered = fnl_native_ordered_new (),
  };

  fnl_native_init_extensions (self);
  g_array_append_vals (self->small_sites, &(FnlTimerId){ FNL_ID_NONE }, 1);
  for (guint i = 0; i < fnl_parallel_get_n_workers (); i++)
    fnl_native_scratch_init (&self->scratch[i]);
  for (guint i = 0; i < 2 * FNL_N_TRACK_KINDS; i++)
    self->named_timers[i / 2][i % 2] = new_name_table (NULL);

  return self;
}

void
fnl_native_make_guest (gpointer reader)
{
  ((FnlNativeReader *) reader)->is_guest = TRUE;
}

static gboolean
feed (gpointer reader, const guint8 *data, gsize size, GError **error)
{
  return fnl_framer_feed (((FnlNativeReader *) reader)->framer, data, size, error);
}

static void
flush (gpointer reader)
{
  settle (reader, FALSE);
}

static gboolean
finish (gpointer reader, GError **error)
{
  FnlNativeReader *self = reader;
  char offset[24];

  if (fnl_framer_get_offset (self->framer) == 0)
    {
      g_set_error_literal (error, FNL_ERROR, FNL_ERROR_DAMAGED,
                           _ ("The recording ends inside its header"));
      return FALSE;
    }

  settle (self, TRUE);

  g_snprintf (offset, sizeof offset, "%" G_GUINT64_FORMAT, fnl_framer_get_offset (self->framer));
  if (!self->has_ended)
    fnl_builder_add_problem (
        self->builder, "cut-off", FNL_PROBLEM_LOSS, 1, FNL_MOMENT_NONE,
        N_ ("The recording breaks off after byte %s: the game crashed or was killed, or the file was cut"),
        offset);

  return TRUE;
}

static void
destroy (gpointer reader)
{
  FnlNativeReader *self = reader;
  FnlIdMap *maps[] = { &self->threads, &self->queues,     &self->sites, &self->counters,
                       &self->fences,  &self->categories, &self->stats, &self->captures };
  GHashTable *tables[] = { self->queue_names, self->fence_names, self->problem_counts,
                           self->async_tracks };

  for (guint i = 0; i < G_N_ELEMENTS (maps); i++)
    fnl_id_map_clear (maps[i]);
  for (guint i = 0; i < G_N_ELEMENTS (tables); i++)
    g_hash_table_unref (tables[i]);
  for (guint i = 0; i < 2 * FNL_N_TRACK_KINDS; i++)
    g_hash_table_unref (self->named_timers[i / 2][i % 2]);
  for (guint i = 0; i < fnl_parallel_get_n_workers (); i++)
    fnl_native_scratch_clear (&self->scratch[i]);

  fnl_native_clear_extensions (self);
  g_clear_pointer (&self->memory, fnl_gpu_memory_snapshot_unref);
  fnl_span_matcher_clear (&self->open_async);
  fnl_framer_free (self->framer);
  fnl_renumbering_free (self->renumbering);
  g_byte_array_unref (self->batch);
  g_byte_array_unref (self->args);
  g_ptr_array_unref (self->busy_tracks);
  g_ptr_array_unref (self->tracks);
  g_array_unref (self->small_sites);
  g_array_unref (self->ordered);
  g_free (self->scratch);
  g_free (self);
}

const FnlFormat fnl_native_format = {
  .id = "fnl",
  .title = N_ ("Fenceline recording"),
  .suffixes = { "fnl" },
  .is_binary = TRUE,
  .sniff = sniff,
  .create = create,
  .feed = feed,
  .finish = finish,
  .flush = flush,
  .forget = fnl_native_forget,
  .destroy = destroy,
};
