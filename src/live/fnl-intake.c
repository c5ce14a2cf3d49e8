#include "config.h"

#include "fnl-intake.h"

#include "fnl-spool.h"
#include "fnl/fnl-native.h"

/* A flight recorder's limit is divided among this many spool segments, since the spool can be
 * trimmed only by whole segments. */
#define SEGMENTS_KEPT 8

#define CHECKPOINT_INTERVAL (2 * G_TIME_SPAN_SECOND)

/* Freeing unused names reads every span, so the name table must grow by at least this many bytes
 * before its growth triggers that. */
#define MIN_NAMES_GROWTH (64 << 10)

struct _FnlIntake
{
  const FnlProtocol *protocol;
  char *title;
  FnlConnection connection;
  gboolean is_recognised; /* the peer speaks the protocol */
  FnlBuilder *builder;    /* NULL once the intake is finished */

  FnlStreamContinuity continuity; /* whether the stream keeps the instruments' earlier blocks */
  guint64 added_size;
  guint64 instruments_position;
  GByteArray *side_bytes; /* the instruments' blocks, if the game's stream is not .fnl */
  gpointer side_reader;   /* reads `side_bytes` into `builder`; or NULL */

  gboolean is_forgetting_due;
  FnlTime forgot_at;      /* the end of the trace when unused names were last freed */
  gsize names_size_after; /* bytes of names left when unused ones were last freed */

  FnlSpool *spool;
  gboolean is_spooling; /* received data is still being appended to the spool */
  GError *spool_error;
  FnlTime segment_start;
  guint64 segment_size;
  gint64 next_checkpoint; /* on the monotonic clock; 0 before the first checkpoint */

  GMutex mutex; /* guards `has_all_bytes` and `open_end`, which a saving thread reads */
  gboolean has_all_bytes;
  /* The time of the .fnl end block to append to a saved spool, or FNL_TIME_NONE for no block. */
  FnlTime open_end;
  gboolean keeps_spool;
};

static const FnlReadOptions default_options;

FnlIntake *
fnl_intake_new (const FnlProtocol *protocol, const char *title, const char *token)
{
  FnlIntake *self;

  g_return_val_if_fail (protocol != NULL && title != NULL, NULL);

  self = g_atomic_rc_box_new0 (FnlIntake);
  self->protocol = protocol;
  self->title = g_strdup (title);
  self->builder = fnl_builder_new ();
  self->side_bytes = g_byte_array_new ();
  self->continuity = FNL_STREAM_IS_NEW;
  self->segment_start = self->open_end = self->forgot_at = FNL_TIME_NONE;
  g_mutex_init (&self->mutex);

  fnl_builder_set_format (self->builder, protocol->format->id);
  self->connection = (FnlConnection){
    .accepted = g_byte_array_new (),
    .replies = g_byte_array_new (),
    .reader = protocol->format->create (self->builder, &default_options),
    .prologue = fnl_prologue_new (),
    .watermark = FNL_TIME_NONE,
  };
  if (protocol->hello != NULL)
    protocol->hello (&self->connection, token);

  return self;
}

FnlIntake *
fnl_intake_ref (FnlIntake *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear_readers (FnlIntake *self)
{
  g_clear_pointer (&self->connection.reader, self->protocol->format->destroy);
  g_clear_pointer (&self->side_reader, fnl_native_format.destroy);
  g_clear_pointer (&self->builder, fnl_builder_free);
}

static void
clear (gpointer data)
{
  FnlIntake *self = data;

  if (self->spool != NULL && !self->keeps_spool)
    fnl_spool_discard (self->spool);

  clear_readers (self);
  g_clear_pointer (&self->connection.state, self->protocol->free_state);
  g_byte_array_unref (self->connection.accepted);
  g_byte_array_unref (self->connection.replies);
  fnl_prologue_free (self->connection.prologue);
  g_byte_array_unref (self->side_bytes);
  g_clear_pointer (&self->spool, fnl_spool_free);
  g_clear_error (&self->spool_error);
  g_mutex_clear (&self->mutex);
  g_free (self->title);
}

void
fnl_intake_unref (FnlIntake *self)
{
  g_atomic_rc_box_release_full (self, clear);
}

gboolean
fnl_intake_keep_spool (FnlIntake *self)
{
  return self->keeps_spool = self->spool != NULL && fnl_spool_get_size (self->spool) > 0;
}

char *
fnl_intake_dup_notes_path (FnlIntake *self)
{
  return self->spool != NULL ? fnl_spool_dup_notes_path (self->spool) : NULL;
}

void
fnl_intake_mark_saved (FnlIntake *self)
{
  if (self->spool != NULL)
    fnl_spool_mark_saved (self->spool);
}

static void
share_state (FnlIntake *self, gboolean has_all_bytes, FnlTime open_end)
{
  g_mutex_lock (&self->mutex);
  self->has_all_bytes = has_all_bytes;
  self->open_end = open_end;
  g_mutex_unlock (&self->mutex);
}

/* Records the result of a write to the spool. A failure, such as a full disk, ends spooling but not
 * the recording. */
static void
check_spool (FnlIntake *self, gboolean succeeded)
{
  self->is_spooling = succeeded;
  share_state (self, self->has_all_bytes && succeeded, self->connection.watermark);
}

FnlConnection *
fnl_intake_get_connection (FnlIntake *self)
{
  return &self->connection;
}

static void
start_spool (FnlIntake *self)
{
  g_autoptr (GByteArray) no_prologue = g_byte_array_new ();

  self->spool = fnl_spool_new (self->title, self->protocol->extension, &self->spool_error);
  if (self->spool == NULL || self->protocol->spool_policy == FNL_SPOOL_CHECKPOINTS)
    return;

  share_state (self, TRUE, FNL_TIME_NONE);
  check_spool (self, fnl_spool_start_segment (self->spool, no_prologue, &self->spool_error));
}

/* Writes the bytes that the protocol has accepted to the spool, and feeds them to the reader. */
static gboolean
pass_on (FnlIntake *self, GError **error)
{
  GByteArray *bytes = self->connection.accepted;
  gboolean succeeded;

  if (self->is_spooling)
    check_spool (self, fnl_spool_append (self->spool, bytes->data, bytes->len, &self->spool_error));
  self->segment_size += bytes->len;

  succeeded =
      bytes->len == 0
      || self->protocol->format->feed (self->connection.reader, bytes->data, bytes->len, error);
  g_byte_array_set_size (bytes, 0);
  return succeeded;
}

gboolean
fnl_intake_feed (FnlIntake *self, const guint8 *data, gsize size, GError **error)
{
  FnlSniffResult result = self->protocol->accept (&self->connection, data, size, error);

  if (result != FNL_SNIFF_YES)
    return result == FNL_SNIFF_NEED_MORE;

  if (!self->is_recognised)
    start_spool (self);
  self->is_recognised = TRUE;
  return pass_on (self, error);
}

/* Writes the instruments' blocks to the spool's side file, and feeds them to their own reader. */
static gboolean
pass_side_on (FnlIntake *self, GError **error)
{
  GByteArray *bytes = self->side_bytes;
  gboolean succeeded = fnl_native_format.feed (self->side_reader, bytes->data, bytes->len, error);

  if (self->is_spooling)
    check_spool (self, fnl_spool_append_side (self->spool, bytes, &self->spool_error));
  g_byte_array_set_size (bytes, 0);
  return succeeded;
}

/* Adds an instrument's block to the game's stream if that is .fnl, or else to the side stream. */
static void
add_block (const guint8 *bytes, size_t size, void *data)
{
  FnlIntake *self = data;
  FnlWireOutput side = fnl_wire_output_for_bytes (self->side_bytes);
  FnlFramedBlock block = { .payload = bytes + FNL_WIRE_BLOCK_HEADER_SIZE };

  self->added_size += size;
  if (self->protocol->spool_policy == FNL_SPOOL_BLOCKS)
    {
      fnl_wire_parse_block_header (bytes, &block.header);
      fnl_connection_accept_block (&self->connection, &block);
      return;
    }

  if (self->side_reader == NULL)
    {
      self->side_reader = fnl_native_format.create (self->builder, &default_options);
      if (self->protocol->hosts_layer)
        fnl_native_make_guest (self->side_reader);
      fnl_wire_write_header (&side);
    }
  g_byte_array_append (self->side_bytes, bytes, size);
}

static void
write_end (GByteArray *bytes, FnlTime time)
{
  FnlWireOutput output = fnl_wire_output_for_bytes (bytes);

  fnl_wire_write_mark (&output, FNL_WIRE_BLOCK_END, time);
}

/* Gives the spool and the reader the blocks that Fenceline has added. If the game has sent its end
 * block already, that is repeated, since a stream that does not finish with one counts as cut
 * off. */
static gboolean
pass_added_on (FnlIntake *self, GError **error)
{
  FnlConnection *connection = &self->connection;

  if (connection->has_ended && connection->accepted->len > 0)
    write_end (connection->accepted, connection->watermark);
  return pass_on (self, error);
}

gboolean
fnl_intake_advance (FnlIntake *self, GPid pid, FnlTime time, GError **error)
{
  FnlWireOutput blocks = { add_block, self };

  g_return_val_if_fail (self->protocol->spool_policy == FNL_SPOOL_BLOCKS, FALSE);

  if (!self->is_recognised)
    {
      start_spool (self);
      fnl_wire_write_record (&blocks, FNL_WIRE_BLOCK_DEFINITIONS, 0,
                             FNL_WIRE_RECORD (FNL_WIRE_PROCESS, FNL_WIRE_NUMBERS (pid),
                                              FNL_WIRE_STRINGS (self->title)));
    }
  self->is_recognised = self->connection.has_started = TRUE;

  fnl_wire_write_mark (&blocks, FNL_WIRE_BLOCK_WATERMARK, time);
  return pass_added_on (self, error);
}

FnlTime
fnl_intake_get_time (const FnlIntake *self)
{
  FnlRange extent = fnl_builder_get_extent (self->builder);

  return extent.end >= extent.start ? extent.end : FNL_TIME_NONE;
}

guint64
fnl_intake_get_added_size (const FnlIntake *self)
{
  return self->added_size;
}

gboolean
fnl_intake_run_instruments (FnlIntake *self, FnlInstrumentSet *instruments, GError **error)
{
  FnlTime now = fnl_intake_get_time (self);

  /* Instruments need the game's current time, so they do not run until it has sent a timestamp. */
  if (fnl_instrument_set_is_empty (instruments) || now == FNL_TIME_NONE)
    return TRUE;

  fnl_instrument_set_produce (instruments, &(FnlWireOutput){ add_block, self }, now,
                              self->continuity, &self->instruments_position);
  self->continuity = FNL_STREAM_GOES_ON;
  return self->side_reader != NULL ? pass_side_on (self, error) : pass_added_on (self, error);
}

gboolean
fnl_intake_has_forgotten (const FnlIntake *self)
{
  return self->continuity == FNL_STREAM_HAS_FORGOTTEN;
}

static void
outdate_definitions (FnlIntake *self)
{
  if (self->continuity == FNL_STREAM_GOES_ON)
    self->continuity = FNL_STREAM_HAS_FORGOTTEN;
}

static gsize
get_names_size (const FnlIntake *self)
{
  return fnl_builder_get_names_size (self->builder)
         + fnl_prologue_get_memory_size (self->connection.prologue);
}

static void
forget_in_readers (gpointer data, FnlUsage *usage)
{
  FnlIntake *self = data;

  self->protocol->format->forget (self->connection.reader, usage);
  if (self->side_reader != NULL)
    fnl_native_format.forget (self->side_reader, usage);
}

FnlSession *
fnl_intake_snapshot (FnlIntake *self)
{
  const FnlFormat *format = self->protocol->format;

  if (format->flush != NULL)
    format->flush (self->connection.reader);
  if (self->side_reader != NULL)
    fnl_native_format.flush (self->side_reader);

  if (self->is_forgetting_due && format->forget != NULL)
    {
      fnl_builder_forget_unused (self->builder, forget_in_readers, self);
      fnl_prologue_prune (self->connection.prologue, self->connection.reader);
      self->is_forgetting_due = FALSE;
      outdate_definitions (self);
      self->forgot_at = fnl_builder_get_extent (self->builder).end;
      self->names_size_after = get_names_size (self);
    }

  return fnl_builder_snapshot (self->builder);
}

gsize
fnl_intake_get_memory_size (const FnlIntake *self, const FnlSession *session)
{
  return self->builder != NULL ? fnl_builder_get_droppable_size (self->builder, session)
                               : fnl_session_get_memory_size (session);
}

/* Replaces the spool with a saved copy of @session, if a checkpoint is due. Checkpoints are spaced
 * so that they take at most a tenth of the time. */
static void
save_checkpoint (FnlIntake *self, const FnlSession *session)
{
  gint64 now = g_get_monotonic_time ();
  gboolean succeeded;

  if (now < self->next_checkpoint || self->spool == NULL)
    return;

  self->is_spooling = FALSE;
  share_state (self, FALSE, FNL_TIME_NONE);
  succeeded = fnl_spool_replace (self->spool, session, &self->spool_error);
  self->next_checkpoint =
      succeeded ? now + MAX (CHECKPOINT_INTERVAL, 10 * (g_get_monotonic_time () - now))
                : G_MAXINT64;
}

FnlSession *
fnl_intake_finish (FnlIntake *self, gboolean is_detached, GError **error)
{
  FnlSession *session = NULL;

  if (is_detached && self->protocol->spool_policy == FNL_SPOOL_BLOCKS)
    write_end (self->connection.accepted, self->connection.watermark);
  write_end (self->side_bytes, FNL_TIME_NONE);
  if (!pass_on (self, error)
      || (self->side_reader != NULL
          && !(pass_side_on (self, error) && fnl_native_format.finish (self->side_reader, error))))
    return NULL;

  share_state (self, self->has_all_bytes, FNL_TIME_NONE);
  if (self->protocol->format->finish (self->connection.reader, error))
    session = fnl_builder_finish (self->builder);

  /* Save a final checkpoint now, unless an earlier one has failed. */
  if (session != NULL && self->protocol->spool_policy == FNL_SPOOL_CHECKPOINTS
      && self->next_checkpoint != G_MAXINT64)
    {
      self->next_checkpoint = 0;
      save_checkpoint (self, session);
    }

  clear_readers (self);
  return session;
}

/* Drops the data before @horizon. Also has the next snapshot free unused names if all data has been
 * replaced since that was last done, if the names have grown by a quarter, or if they take more
 * than an eighth of `keep_size`. */
static void
trim_memory (FnlIntake *self, const FnlFlightSettings *settings, FnlTime horizon)
{
  gsize names_size = get_names_size (self);

  fnl_builder_drop_before (self->builder, horizon);
  self->is_forgetting_due =
      horizon >= self->forgot_at
      || names_size > self->names_size_after + MAX (self->names_size_after / 4, MIN_NAMES_GROWTH)
      || (settings->keep_size > 0 && names_size > settings->keep_size / 8);
}

static void
rotate_segments (FnlIntake *self, const FnlFlightSettings *settings)
{
  gboolean is_old =
      settings->keep_time > 0
      && self->connection.watermark - self->segment_start > settings->keep_time / SEGMENTS_KEPT;
  gboolean is_large =
      settings->keep_size > 0 && self->segment_size > settings->keep_size / SEGMENTS_KEPT;
  g_autoptr (GByteArray) prologue = NULL;

  if (!is_old && !is_large)
    return;

  fnl_prologue_prune (self->connection.prologue, self->connection.reader);
  prologue = fnl_prologue_dup_bytes (self->connection.prologue);
  fnl_spool_set_time (self->spool, self->connection.watermark);
  self->segment_start = self->connection.watermark;
  self->segment_size = 0;
  outdate_definitions (self);

  share_state (self, FALSE, self->connection.watermark);
  check_spool (self, fnl_spool_start_segment (self->spool, prologue, &self->spool_error));
}

static void
trim_segments (FnlIntake *self, const FnlFlightSettings *settings, const FnlSession *session)
{
  FnlTime watermark = self->connection.watermark;

  if (self->segment_start == FNL_TIME_NONE)
    self->segment_start = session->origin;

  /* Once the session has dropped old data, the spool may reach further back than what is shown.
   * Clear `has_all_bytes`, so that saving exports the session and does not copy the spool. */
  if (session->extent.start > session->origin)
    share_state (self, FALSE, watermark);
  rotate_segments (self, settings);
  fnl_spool_trim (self->spool,
                  settings->keep_time > 0 ? watermark - settings->keep_time : FNL_TIME_NONE,
                  settings->keep_size > 0 ? settings->keep_size : G_MAXUINT64);
}

void
fnl_intake_trim (FnlIntake *self,
                 const FnlFlightSettings *settings,
                 const FnlSession *session,
                 FnlTime horizon)
{
  FnlSpoolPolicy policy = self->protocol->spool_policy;
  gboolean is_limited = self->is_spooling && (settings->keep_time > 0 || settings->keep_size > 0);

  if (horizon > session->extent.start)
    trim_memory (self, settings, horizon);

  if (policy == FNL_SPOOL_BLOCKS && is_limited)
    trim_segments (self, settings, session);
  else if (policy == FNL_SPOOL_CHECKPOINTS || self->next_checkpoint > 0
           || (is_limited && session->extent.start > session->origin))
    save_checkpoint (self, session);
}

GError *
fnl_intake_steal_spool_error (FnlIntake *self)
{
  return g_steal_pointer (&self->spool_error);
}

gboolean
fnl_intake_has_all_bytes (FnlIntake *self)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);

  return self->has_all_bytes;
}

const char *
fnl_intake_get_extension (FnlIntake *self)
{
  return fnl_intake_has_all_bytes (self) ? fnl_spool_get_extension (self->spool) : "fnl";
}

gboolean
fnl_intake_save_bytes (FnlIntake *self, const char *path, GCancellable *cancellable, GError **error)
{
  g_autoptr (GByteArray) end = g_byte_array_new ();

  /* Standard output has no extension to choose a format by, so use one that holds the instruments'
   * data too. */
  if (g_str_equal (path, "-") && self->protocol->spool_policy != FNL_SPOOL_BLOCKS)
    return fnl_spool_save (self->spool, path, cancellable, error);

  g_mutex_lock (&self->mutex);
  if (self->open_end != FNL_TIME_NONE)
    write_end (end, self->open_end);
  g_mutex_unlock (&self->mutex);

  return fnl_spool_copy (self->spool, path, end, cancellable, error);
}
