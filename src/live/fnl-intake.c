#include "config.h"

#include "fnl-intake.h"

#include <glib/gi18n-lib.h>

#include "fnl-decoder.h"
#include "fnl-error.h"
#include "fnl-spool.h"
#include "fnl/fnl-prologue.h"
#include "unreal/fnl-utrace.h"

/* The spool is trimmed by whole segments, so it holds up to this share more than it must. */
#define SEGMENTS_KEPT 8

#define CHECKPOINT_INTERVAL (2 * G_TIME_SPAN_SECOND)

/* Looking for unused names reads all that is kept, so it waits for at least this much of new ones.
 */
#define MIN_NAMES_GROWTH (64 << 10)

struct _FnlIntake
{
  FnlStreamKind kind;
  char *title;
  FnlDecoder *decoder;
  gboolean has_started;
  GByteArray *accepted; /* what goes to the decoder and the spool next */

  /* Of a Fenceline stream, which is passed on in whole blocks. */
  FnlFramer *framer;
  FnlPrologue *prologue;
  FnlTime watermark;
  gboolean has_ended;

  gboolean is_forgetting_due;
  FnlTime forgot_at;      /* the end of the trace when names were last forgotten */
  gsize names_size_after; /* what was left of them */

  FnlSpool *spool;
  gboolean is_spooling;
  GError *spool_error;
  FnlTime segment_start;
  guint64 segment_size;
  gint64 next_checkpoint;

  GMutex mutex;
  gboolean has_all_bytes;
  gboolean keeps_spool;
  FnlTime open_end; /* where a copy must be ended, while more may come */
};

static gboolean
accept_block (const FnlFramedBlock *block, gpointer data, GError **error)
{
  FnlIntake *self = data;
  const FnlWireBlockHeader *header = &block->header;

  g_byte_array_append (self->accepted, block->payload - FNL_WIRE_BLOCK_HEADER_SIZE,
                       FNL_WIRE_BLOCK_HEADER_SIZE + header->stored_size);
  if (header->type == FNL_WIRE_BLOCK_DEFINITIONS)
    fnl_prologue_add_block (self->prologue, block);
  else if (header->type == FNL_WIRE_BLOCK_WATERMARK && fnl_time_is_valid (header->time))
    self->watermark = header->time;
  self->has_ended = header->type == FNL_WIRE_BLOCK_END;

  return TRUE;
}

/* Passes one junk byte on, so that the decoder reports the damaged block. */
static void
accept_damage (guint64 offset, gpointer data)
{
  g_byte_array_append (((FnlIntake *) data)->accepted, (const guint8[]){ 0 }, 1);
}

FnlIntake *
fnl_intake_new (FnlStreamKind kind, const char *title)
{
  static const FnlFramerFuncs funcs = { accept_block, accept_damage };
  FnlIntake *self = g_atomic_rc_box_new0 (FnlIntake);

  self->kind = kind;
  self->title = g_strdup (title);
  self->decoder = fnl_decoder_new (NULL);
  self->accepted = g_byte_array_new ();
  self->framer = fnl_framer_new (&funcs, self);
  self->prologue = fnl_prologue_new ();
  self->watermark = self->segment_start = self->open_end = self->forgot_at = FNL_TIME_NONE;
  g_mutex_init (&self->mutex);

  if (kind == FNL_STREAM_FENCELINE)
    {
      FnlWireOutput output = fnl_wire_output_for_bytes (self->accepted);

      fnl_wire_write_header (&output);
    }

  return self;
}

FnlIntake *
fnl_intake_ref (FnlIntake *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear (gpointer data)
{
  FnlIntake *self = data;

  if (self->spool != NULL && !self->keeps_spool)
    fnl_spool_discard (self->spool);

  g_clear_pointer (&self->spool, fnl_spool_free);
  g_clear_pointer (&self->decoder, fnl_decoder_free);
  g_clear_error (&self->spool_error);
  g_byte_array_unref (self->accepted);
  fnl_framer_free (self->framer);
  fnl_prologue_free (self->prologue);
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

static void
share_state (FnlIntake *self, gboolean has_all_bytes, FnlTime open_end)
{
  g_mutex_lock (&self->mutex);
  self->has_all_bytes = has_all_bytes;
  self->open_end = open_end;
  g_mutex_unlock (&self->mutex);
}

/* A full disk ends the spool, and not the recording. */
static void
check_spool (FnlIntake *self, gboolean succeeded)
{
  self->is_spooling = succeeded;
  share_state (self, self->has_all_bytes && succeeded, self->watermark);
}

static void
start (FnlIntake *self)
{
  g_autoptr (GByteArray) nothing = g_byte_array_new ();

  self->has_started = TRUE;
  self->spool = fnl_spool_new (self->title, self->kind == FNL_STREAM_UNREAL ? "utrace" : "fnl",
                               &self->spool_error);
  share_state (self, TRUE, FNL_TIME_NONE);
  check_spool (self, self->spool != NULL
                         && fnl_spool_start_segment (self->spool, nothing, &self->spool_error));
}

static gboolean
pass_on (FnlIntake *self, GError **error)
{
  GByteArray *bytes = self->accepted;
  gboolean succeeded;

  if (self->is_spooling)
    check_spool (self, fnl_spool_append (self->spool, bytes->data, bytes->len, &self->spool_error));
  self->segment_size += bytes->len;

  succeeded = bytes->len == 0 || fnl_decoder_feed (self->decoder, bytes->data, bytes->len, error);
  g_byte_array_set_size (bytes, 0);
  return succeeded;
}

/* Fills `accepted`, and says whether the stream is of its kind. */
static FnlSniffResult
take_in (FnlIntake *self, const guint8 *data, gsize size, GError **error)
{
  FnlSniffResult result;

  if (self->kind == FNL_STREAM_FENCELINE)
    {
      if (!fnl_framer_feed (self->framer, data, size, error))
        return FNL_SNIFF_NO;
      return fnl_framer_get_offset (self->framer) > 0 ? FNL_SNIFF_YES : FNL_SNIFF_NEED_MORE;
    }

  g_byte_array_append (self->accepted, data, size);
  result = self->has_started ? FNL_SNIFF_YES
                             : fnl_utrace_format.sniff (self->accepted->data, self->accepted->len);
  if (result == FNL_SNIFF_NO)
    g_set_error_literal (error, FNL_ERROR, FNL_ERROR_UNKNOWN_FORMAT,
                         _ ("Something that is not an Unreal game connected"));

  return result;
}

gboolean
fnl_intake_feed (FnlIntake *self, const guint8 *data, gsize size, GError **error)
{
  FnlSniffResult result = take_in (self, data, size, error);

  if (result != FNL_SNIFF_YES)
    return result == FNL_SNIFF_NEED_MORE;

  if (!self->has_started)
    start (self);
  return pass_on (self, error);
}

gboolean
fnl_intake_has_started (const FnlIntake *self)
{
  return self->has_started && (self->kind == FNL_STREAM_UNREAL || self->watermark != FNL_TIME_NONE);
}

guint32
fnl_intake_get_kinds (const FnlIntake *self)
{
  return fnl_prologue_get_kinds (self->prologue);
}

gboolean
fnl_intake_has_ended (const FnlIntake *self)
{
  return self->has_ended;
}

static gsize
get_names_size (const FnlIntake *self)
{
  return fnl_builder_get_names_size (fnl_decoder_get_builder (self->decoder))
         + fnl_prologue_get_memory_size (self->prologue);
}

static void
prune_prologue (FnlIntake *self)
{
  if (self->kind == FNL_STREAM_FENCELINE)
    fnl_prologue_prune (self->prologue, fnl_decoder_get_reader (self->decoder));
}

FnlSession *
fnl_intake_snapshot (FnlIntake *self)
{
  if (self->is_forgetting_due)
    {
      fnl_decoder_forget_unused (self->decoder);
      prune_prologue (self);
      self->is_forgetting_due = FALSE;
      self->forgot_at = fnl_builder_get_extent (fnl_decoder_get_builder (self->decoder)).end;
      self->names_size_after = get_names_size (self);
    }

  return fnl_decoder_snapshot (self->decoder);
}

gsize
fnl_intake_get_memory_size (const FnlIntake *self, const FnlSession *session)
{
  return self->decoder != NULL
             ? fnl_builder_get_droppable_size (fnl_decoder_get_builder (self->decoder), session)
             : fnl_session_get_memory_size (session);
}

FnlSession *
fnl_intake_finish (FnlIntake *self, gboolean is_detached, GError **error)
{
  FnlWireOutput output = fnl_wire_output_for_bytes (self->accepted);
  g_autoptr (FnlDecoder) decoder = NULL;

  if (is_detached && self->kind == FNL_STREAM_FENCELINE)
    fnl_wire_write_mark (&output, FNL_WIRE_BLOCK_END, self->watermark);
  if (!pass_on (self, error))
    return NULL;

  share_state (self, self->has_all_bytes, FNL_TIME_NONE);
  decoder = g_steal_pointer (&self->decoder);
  return fnl_decoder_finish (decoder, error);
}

/* Names are looked at when all the data has been replaced since the last time, when they have grown
 * by a quarter, and at every step while they take a good part of a limit on size. */
static void
trim_memory (FnlIntake *self, const FnlFlightSettings *settings, FnlTime horizon)
{
  gsize names_size = get_names_size (self);

  fnl_builder_drop_before (fnl_decoder_get_builder (self->decoder), horizon);
  self->is_forgetting_due =
      horizon >= self->forgot_at
      || names_size > self->names_size_after + MAX (self->names_size_after / 4, MIN_NAMES_GROWTH)
      || (settings->keep_size > 0 && names_size > settings->keep_size / 8);
}

/* An Unreal stream cannot be read without its start, so what is kept of it is saved now and then.
 */
static void
save_checkpoint (FnlIntake *self, const FnlSession *session)
{
  gint64 now = g_get_monotonic_time ();
  gboolean succeeded;

  if (now < self->next_checkpoint || session->extent.start == session->origin)
    return;

  self->is_spooling = FALSE;
  share_state (self, FALSE, FNL_TIME_NONE);
  succeeded = fnl_spool_replace (self->spool, session, &self->spool_error);
  self->next_checkpoint =
      succeeded ? now + MAX (CHECKPOINT_INTERVAL, 10 * (g_get_monotonic_time () - now))
                : G_MAXINT64;
}

static void
rotate_segments (FnlIntake *self, const FnlFlightSettings *settings)
{
  gboolean is_old = settings->keep_time > 0
                    && self->watermark - self->segment_start > settings->keep_time / SEGMENTS_KEPT;
  gboolean is_large =
      settings->keep_size > 0 && self->segment_size > settings->keep_size / SEGMENTS_KEPT;
  g_autoptr (GByteArray) prologue = NULL;

  if (!is_old && !is_large)
    return;

  prune_prologue (self);
  prologue = fnl_prologue_dup_bytes (self->prologue);
  fnl_spool_set_time (self->spool, self->watermark);
  self->segment_start = self->watermark;
  self->segment_size = 0;

  share_state (self, FALSE, self->watermark);
  check_spool (self, fnl_spool_start_segment (self->spool, prologue, &self->spool_error));
}

void
fnl_intake_trim (FnlIntake *self,
                 const FnlFlightSettings *settings,
                 const FnlSession *session,
                 FnlTime horizon)
{
  gboolean has_limit = settings->keep_time > 0 || settings->keep_size > 0;

  if (horizon > session->extent.start)
    trim_memory (self, settings, horizon);

  if (self->kind == FNL_STREAM_UNREAL)
    {
      if (self->next_checkpoint > 0 || (self->is_spooling && has_limit))
        save_checkpoint (self, session);
    }
  else if (self->is_spooling && has_limit)
    {
      if (self->segment_start == FNL_TIME_NONE)
        self->segment_start = session->origin;

      /* What is saved must be what is shown, even while the spool still has more. */
      if (session->extent.start > session->origin)
        share_state (self, FALSE, self->watermark);
      rotate_segments (self, settings);
      fnl_spool_trim (self->spool,
                      settings->keep_time > 0 ? self->watermark - settings->keep_time
                                              : FNL_TIME_NONE,
                      settings->keep_size > 0 ? settings->keep_size : G_MAXUINT64);
    }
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

gboolean
fnl_intake_save_bytes (FnlIntake *self, const char *path, GCancellable *cancellable, GError **error)
{
  g_autoptr (FnlOutput) output = fnl_output_new (path, error);
  g_autoptr (GByteArray) end = g_byte_array_new ();
  FnlWireOutput end_output = fnl_wire_output_for_bytes (end);

  g_mutex_lock (&self->mutex);
  if (self->open_end != FNL_TIME_NONE)
    fnl_wire_write_mark (&end_output, FNL_WIRE_BLOCK_END, self->open_end);
  g_mutex_unlock (&self->mutex);

  if (output == NULL || !fnl_spool_copy (self->spool, output, cancellable, error))
    return FALSE;

  fnl_output_write (output, end->data, end->len);
  return fnl_output_commit (output, error);
}
