/* Cuts a .fnl stream into its blocks, and resynchronises at the next valid block after damage. */

#pragma once

#include <glib.h>

#include "fnl-wire-parse.h"

/* The padding needed after a payload, since decoding may read this many bytes past its end. */
#define FNL_PAYLOAD_PADDING (4 * FNL_WIRE_MAX_VARINT)

typedef struct
{
  FnlWireBlockHeader header;
  const guint8 *payload; /* directly follows the header's bytes; not yet verified or decompressed */
  guint64 offset;        /* the block header's position in the stream */
} FnlFramedBlock;

typedef struct
{
  gboolean (*block) (const FnlFramedBlock *block, gpointer data, GError **error);
  /* Called once for each run of bytes that belong to no block. May be NULL. */
  void (*damage) (guint64 offset, gpointer data);
} FnlFramerFuncs;

typedef struct _FnlFramer FnlFramer;

FnlFramer *fnl_framer_new (const FnlFramerFuncs *funcs, gpointer data);
void fnl_framer_free (FnlFramer *self);

/* Fails if the stream has another format or major version, or if the `block` callback fails. */
gboolean fnl_framer_feed (FnlFramer *self, const guint8 *data, gsize size, GError **error);

/* The stream offset at which the last whole block ended; 0 until the header is complete. */
guint64 fnl_framer_get_offset (const FnlFramer *self);

/* Verifies and decompresses a payload. Returns its header.size bytes, or NULL if it is damaged.
 * They are valid while @block and @scratch are unchanged, and are followed by FNL_PAYLOAD_PADDING
 * if the stored payload was. */
const guint8 *fnl_framed_block_unpack (const FnlFramedBlock *block, GByteArray *scratch);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FnlFramer, fnl_framer_free)
