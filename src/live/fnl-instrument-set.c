#include "config.h"

#include "fnl-instrument-set.h"

#include "fnl-basics.h"
#include "fnl-wire-parse.h"

/* The instruments' latest blocks are kept in two buffers, each readable on its own. When the newer
 * buffer reaches this size, the older is dropped. */
#define HALF_SIZE (8 << 20)

struct _FnlInstrumentSet
{
  GPtrArray *instruments;
  GPid game;
  FnlTime clock_offset;
  FnlTime complete_until;
  FnlTime wanted_until;
  GQueue notices;
  FnlTime stopped_at; /* the monotonic time of fnl_instrument_set_stop(), or 0 before it */
  gboolean needs_fresh_start;
  guint64 size_written;

  GByteArray *kept[2];   /* the latest blocks, older buffer first; both NULL if none are kept */
  FnlWireOutput *blocks; /* the output of the running fnl_instrument_set_produce(), or NULL */
};

static void
instrument_free (gpointer data)
{
  ((FnlInstrument *) data)->free (data);
}

FnlInstrumentSet *
fnl_instrument_set_new (void)
{
  FnlInstrumentSet *self = g_new0 (FnlInstrumentSet, 1);

  self->instruments = g_ptr_array_new_with_free_func (instrument_free);
  self->complete_until = self->wanted_until = FNL_TIME_LIMIT;
  return self;
}

void
fnl_instrument_set_free (FnlInstrumentSet *self)
{
  fnl_instrument_set_keep_blocks (self, FALSE);
  g_ptr_array_unref (self->instruments);
  g_queue_clear_full (&self->notices, g_free);
  g_free (self);
}

void
fnl_instrument_set_add (FnlInstrumentSet *self, FnlInstrument *instrument)
{
  g_return_if_fail (instrument != NULL);
  g_return_if_fail (self->instruments->len < FNL_WIRE_FIRST_VIEWER_ID / FNL_N_INSTRUMENT_IDS);

  g_ptr_array_add (self->instruments, instrument);
}

gboolean
fnl_instrument_set_is_empty (const FnlInstrumentSet *self)
{
  return self->instruments->len == 0;
}

gboolean
fnl_instrument_set_stands_alone (const FnlInstrumentSet *self)
{
  FNL_PTR_ARRAY_FOREACH (FnlInstrument, instrument, self->instruments)
    if (instrument->stands_alone)
      return TRUE;

  return FALSE;
}

gboolean
fnl_instrument_set_prepare (FnlInstrumentSet *self, GSubprocessLauncher *launcher, GError **error)
{
  FNL_PTR_ARRAY_FOREACH (FnlInstrument, instrument, self->instruments)
    if (instrument->prepare != NULL && !instrument->prepare (instrument, launcher, error))
      return FALSE;

  return TRUE;
}

void
fnl_instrument_set_start (FnlInstrumentSet *self, GPid pid, FnlTime clock_offset)
{
  self->game = pid;
  self->clock_offset = clock_offset;
  FNL_PTR_ARRAY_FOREACH (FnlInstrument, instrument, self->instruments)
    if (instrument->process_started != NULL)
      instrument->process_started (instrument, pid);
}

void
fnl_instrument_set_name_game (FnlInstrumentSet *self, GPid pid)
{
  self->needs_fresh_start |= pid != self->game;
  self->game = pid;
}

void
fnl_instrument_set_hold_after (FnlInstrumentSet *self, FnlTime time)
{
  self->wanted_until = time;
}

void
fnl_instrument_set_refresh (FnlInstrumentSet *self)
{
  self->needs_fresh_start = TRUE;
}

void
fnl_instrument_set_keep_blocks (FnlInstrumentSet *self, gboolean keeps)
{
  self->needs_fresh_start |= keeps && self->kept[0] == NULL;
  for (guint i = 0; i < G_N_ELEMENTS (self->kept); i++)
    if (!keeps)
      g_clear_pointer (&self->kept[i], g_byte_array_unref);
    else if (self->kept[i] == NULL)
      self->kept[i] = g_byte_array_new ();
}

static void
write_block (const guint8 *bytes, size_t size, void *data)
{
  FnlInstrumentSet *self = data;

  self->size_written += size;
  if (self->kept[1] != NULL)
    g_byte_array_append (self->kept[1], bytes, size);
  self->blocks->write (bytes, size, self->blocks->data);
}

/* Writes the blocks in the last @n_bytes of @kept, or all if it has fewer bytes. */
static void
repeat_blocks (const GByteArray *kept, guint64 n_bytes, const FnlWireOutput *blocks)
{
  for (gsize at = kept->len - MIN (n_bytes, kept->len), size; at < kept->len; at += size)
    {
      FnlWireBlockHeader header;

      fnl_wire_parse_block_header (kept->data + at, &header);
      size = FNL_WIRE_BLOCK_HEADER_SIZE + header.stored_size;
      blocks->write (kept->data + at, size, blocks->data);
    }
}

void
fnl_instrument_set_produce (FnlInstrumentSet *self,
                            FnlWireOutput *blocks,
                            FnlTime now,
                            FnlStreamContinuity continuity,
                            guint64 *position)
{
  gboolean is_fresh = continuity != FNL_STREAM_GOES_ON || self->needs_fresh_start;

  self->needs_fresh_start = FALSE;
  if (position != NULL && self->kept[1] != NULL)
    {
      guint64 n_missed = self->size_written - *position;

      repeat_blocks (self->kept[0], n_missed - MIN (n_missed, self->kept[1]->len), blocks);
      repeat_blocks (self->kept[1], n_missed, blocks);
    }

  if (self->kept[1] != NULL && self->kept[1]->len >= HALF_SIZE)
    {
      g_byte_array_unref (self->kept[0]);
      self->kept[0] = self->kept[1];
      self->kept[1] = g_byte_array_new ();
      is_fresh = TRUE;
    }

  self->blocks = blocks;
  self->complete_until = FNL_TIME_LIMIT;
  for (guint i = 0; i < self->instruments->len; i++)
    {
      FnlInstrument *instrument = self->instruments->pdata[i];
      FnlInstrumentOutput output = {
        .blocks = { write_block, self },
        .first_id = FNL_WIRE_FIRST_VIEWER_ID + i * FNL_N_INSTRUMENT_IDS,
        .now = now,
        .clock_offset = self->clock_offset,
        .game = self->game,
        .is_fresh = is_fresh,
        .wanted_until = self->wanted_until,
        .complete_until = FNL_TIME_LIMIT,
      };

      instrument->produce (instrument, &output);
      self->complete_until = MIN (self->complete_until, output.complete_until);
      if (output.notice != NULL)
        g_queue_push_tail (&self->notices, output.notice);
    }
  self->blocks = NULL;
  if (position != NULL)
    *position = self->size_written;
}

FnlTime
fnl_instrument_set_get_complete_until (const FnlInstrumentSet *self)
{
  return self->complete_until;
}

char *
fnl_instrument_set_pop_notice (FnlInstrumentSet *self)
{
  return g_queue_pop_head (&self->notices);
}

FnlTime
fnl_instrument_set_get_time (const FnlInstrumentSet *self)
{
  return self->stopped_at ?: g_get_monotonic_time () * FNL_MICROSECOND;
}

void
fnl_instrument_set_stop (FnlInstrumentSet *self)
{
  if (self->stopped_at != 0)
    return;

  self->stopped_at = fnl_instrument_set_get_time (self);
  FNL_PTR_ARRAY_FOREACH (FnlInstrument, instrument, self->instruments)
    if (instrument->stop != NULL)
      instrument->stop (instrument);
}
