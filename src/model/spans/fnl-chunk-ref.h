/* A row's reference to a chunk, which is either in memory or mapped from the cache's FnlStore. */

#pragma once

#include "fnl-chunk.h"
#include "store/fnl-store.h"

typedef struct
{
  GBytes *bytes;
  /* NULL until a chunk restored from the cache has passed its checksum test. */
  const FnlChunk *chunk;

  /* Copied from the chunk, so that searching among chunks causes no page faults. */
  FnlRange extent;
  FnlTime covered;
  guint resolution_bits; /* log2 of the resolution of the chunk's finest detail level */

  FnlStore *store; /* NULL for a chunk in memory; `bytes` holds a reference to the store */
  FnlBlob blob;
} FnlChunkRef;

/* Takes ownership of @bytes. If @store is not NULL and accepts the write, the chunk is mapped from
 * there and its memory is freed. */
FnlChunkRef fnl_chunk_ref_make (GBytes *bytes, FnlStore *store);

const FnlChunk *fnl_chunk_ref_verify (const FnlChunkRef *ref);

/* Returns the chunk, verifying its checksum on first use. A damaged chunk is reported by its
 * FnlStore, and reads as spans of no length at the chunk's start. */
static inline const FnlChunk *
fnl_chunk_ref_get (const FnlChunkRef *ref)
{
  const FnlChunk *chunk = g_atomic_pointer_get (&((FnlChunkRef *) ref)->chunk);

  return G_LIKELY (chunk != NULL) ? chunk : fnl_chunk_ref_verify (ref);
}
