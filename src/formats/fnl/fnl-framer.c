#include "config.h"

#include "fnl-framer.h"

#include <glib/gi18n-lib.h>
#include <lz4.h>
#include <xxhash.h>

#include "fnl-error.h"

struct _FnlFramer
{
  FnlFramerFuncs funcs;
  gpointer data;
  GByteArray *carry; /* the start of what a chunk ended in */
  gsize needed;      /* how long that must be to be of use */
  guint64 offset;
  gboolean is_lost;
};

FnlFramer *
fnl_framer_new (const FnlFramerFuncs *funcs, gpointer data)
{
  FnlFramer *self = g_new (FnlFramer, 1);

  *self = (FnlFramer){
    .funcs = *funcs, .data = data, .carry = g_byte_array_new (), .needed = FNL_WIRE_HEADER_SIZE
  };
  return self;
}

void
fnl_framer_free (FnlFramer *self)
{
  g_byte_array_unref (self->carry);
  g_free (self);
}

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

static gsize
skip_damage (FnlFramer *self, const guint8 *data, gsize size)
{
  const guint8 *next = memchr (data + 1, FNL_WIRE_BLOCK_MAGIC[0], size - 1);

  if (!self->is_lost && self->funcs.damage != NULL)
    self->funcs.damage (self->offset, self->data);
  self->is_lost = TRUE;

  return next != NULL ? (gsize) (next - data) : size;
}

/* Takes all that is whole from the front of @data. Returns how much that was, or -1. */
static gssize
consume (FnlFramer *self, const guint8 *data, gsize size, GError **error)
{
  gsize done = 0;

  while (size - done >= self->needed)
    {
      FnlFramedBlock block = { .offset = self->offset };
      gsize step;

      /* A pipe gets a new header from each program that writes to it. */
      if (self->offset == 0
          || (!self->is_lost && memcmp (data + done, FNL_WIRE_MAGIC, FNL_WIRE_MAGIC_SIZE) == 0))
        {
          if (!check_header (data + done, error))
            return -1;
          step = FNL_WIRE_HEADER_SIZE;
        }
      else if (!fnl_wire_parse_block_header (data + done, &block.header))
        step = skip_damage (self, data + done, size - done);
      else
        {
          step = self->needed = FNL_WIRE_BLOCK_HEADER_SIZE + block.header.stored_size;
          if (size - done < step)
            break;

          self->is_lost = FALSE;
          block.payload = data + done + FNL_WIRE_BLOCK_HEADER_SIZE;
          if (!self->funcs.block (&block, self->data, error))
            return -1;
        }

      done += step;
      self->offset += step;
      self->needed = FNL_WIRE_BLOCK_HEADER_SIZE;
    }

  return done;
}

gboolean
fnl_framer_feed (FnlFramer *self, const guint8 *data, gsize size, GError **error)
{
  gssize done;

  while (self->carry->len > 0 && size > 0)
    {
      gsize taken = MIN (size, self->needed - self->carry->len);

      g_byte_array_append (self->carry, data, taken);
      data += taken;
      size -= taken;

      if ((done = consume (self, self->carry->data, self->carry->len, error)) < 0)
        return FALSE;
      g_byte_array_remove_range (self->carry, 0, done);
    }

  if (size == 0)
    return TRUE;
  if ((done = consume (self, data, size, error)) < 0)
    return FALSE;

  g_byte_array_append (self->carry, data + done, size - done);
  return TRUE;
}

gboolean
fnl_framer_has_header (const FnlFramer *self)
{
  return self->offset > 0;
}

guint64
fnl_framer_get_offset (const FnlFramer *self)
{
  return self->offset;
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
