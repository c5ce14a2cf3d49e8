#include "config.h"

#include "fnl-framer.h"

#include <glib/gi18n-lib.h>
#include <lz4.h>
#include <xxhash.h>

#include "fnl-error.h"
#include "fnl-reader.h"
#include "io/fnl-carry.h"

struct _FnlFramer
{
  FnlFramerFuncs funcs;
  gpointer data;
  FnlCarry carry;
  gboolean is_lost; /* set while skipping damaged bytes */
  GError *error;
};

static gboolean
check_header (const guint8 *data, GError **error)
{
  guint major = fnl_wire_load32 (data + FNL_WIRE_MAGIC_SIZE) & 0xffff;

  if (memcmp (data, FNL_WIRE_MAGIC, FNL_WIRE_MAGIC_SIZE) != 0)
    g_set_error_literal (error, FNL_ERROR, FNL_ERROR_UNKNOWN_FORMAT,
                         _ ("This is not a Fenceline stream"));
  else if (major != FNL_WIRE_MAJOR)
    g_set_error (
        error, FNL_ERROR, FNL_ERROR_UNSUPPORTED,
        _ ("This recording is in version %u of the format, and this Fenceline reads version %u"),
        major, FNL_WIRE_MAJOR);
  else
    return TRUE;

  return FALSE;
}

/* Reports damage at @data, once for each run of it, and returns how many bytes to skip to the next
 * possible start of a block. */
static gsize
skip_damage (FnlFramer *self, const guint8 *data, gsize size, guint64 offset)
{
  const guint8 *next = memchr (data + 1, FNL_WIRE_BLOCK_MAGIC[0], size - 1);

  if (!self->is_lost && self->funcs.damage != NULL)
    self->funcs.damage (offset, self->data);
  self->is_lost = TRUE;

  return next != NULL ? (gsize) (next - data) : size;
}

/* Consumes the stream header, block or damaged bytes at the start of @data. Returns their size, or
 * 0 if more input is needed or `self->error` was set. */
static gsize
take_item (FnlFramer *self, const guint8 *data, gsize size, guint64 offset)
{
  FnlFramedBlock block = { .offset = offset };

  if (size < (offset == 0 ? FNL_WIRE_HEADER_SIZE : FNL_WIRE_BLOCK_HEADER_SIZE))
    return 0;

  /* A header may also come mid-stream, since each program that writes to a pipe sends one. */
  if (offset == 0 || (!self->is_lost && memcmp (data, FNL_WIRE_MAGIC, FNL_WIRE_MAGIC_SIZE) == 0))
    return check_header (data, &self->error) ? FNL_WIRE_HEADER_SIZE : 0;
  if (!fnl_wire_parse_block_header (data, &block.header))
    return skip_damage (self, data, size, offset);
  if (size - FNL_WIRE_BLOCK_HEADER_SIZE < block.header.stored_size)
    return 0;

  self->is_lost = FALSE;
  block.payload = data + FNL_WIRE_BLOCK_HEADER_SIZE;
  return self->funcs.block (&block, self->data, &self->error)
             ? FNL_WIRE_BLOCK_HEADER_SIZE + block.header.stored_size
             : 0;
}

static gsize
consume (const guint8 *data, gsize size, gpointer framer)
{
  FnlFramer *self = framer;
  gsize done = 0;

  for (gsize step = 1; step > 0 && self->error == NULL; done += step)
    step = take_item (self, data + done, size - done, self->carry.offset + done);

  return done;
}

FnlFramer *
fnl_framer_new (const FnlFramerFuncs *funcs, gpointer data)
{
  FnlFramer *self = g_new (FnlFramer, 1);

  *self = (FnlFramer){ .funcs = *funcs, .data = data };
  fnl_carry_init (&self->carry, consume, self);
  return self;
}

void
fnl_framer_free (FnlFramer *self)
{
  fnl_carry_clear (&self->carry);
  g_free (self);
}

gboolean
fnl_framer_feed (FnlFramer *self, const guint8 *data, gsize size, GError **error)
{
  /* Flush after each chunk, so that a live stream's blocks are read as soon as they are whole. */
  fnl_carry_feed (&self->carry, data, size);
  fnl_carry_flush (&self->carry);

  return fnl_reader_check (&self->error, error);
}

guint64
fnl_framer_get_offset (const FnlFramer *self)
{
  return self->carry.offset;
}

const guint8 *
fnl_framed_block_unpack (const FnlFramedBlock *block, GByteArray *scratch)
{
  const FnlWireBlockHeader *header = &block->header;

  if (XXH32 (block->payload, header->stored_size, 0) != header->checksum)
    return NULL;

  if (header->codec == FNL_WIRE_CODEC_NONE)
    return header->size == header->stored_size ? block->payload : NULL;
  if (header->codec != FNL_WIRE_CODEC_LZ4)
    return NULL;

  g_byte_array_set_size (scratch, header->size + FNL_PAYLOAD_PADDING);
  memset (scratch->data + header->size, 0, FNL_PAYLOAD_PADDING);
  if (LZ4_decompress_safe ((const char *) block->payload, (char *) scratch->data,
                           header->stored_size, header->size)
      != (int) header->size)
    return NULL;

  return scratch->data;
}
