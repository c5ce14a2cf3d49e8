/* How a row holds a chunk, which may be in memory or in a store. */

#pragma once

#include "fnl-chunk.h"
#include "store/fnl-store.h"

typedef struct
{
  GBytes *bytes;
  const FnlChunk *chunk; /* NULL until one that an earlier process stored has been verified */

  /* Copied from the chunk, so that choosing a chunk touches no mapped page. */
  FnlRange extent;
  FnlTime covered;
  guint resolution_bits; /* of its finest level */

  FnlStore *store; /* or NULL; `bytes` keeps it alive */
  FnlBlob blob;
} FnlChunkRef;

/* Takes ownership of @bytes. The chunk moves to @store, unless that is NULL or refuses it. */
FnlChunkRef fnl_chunk_ref_make (GBytes *bytes, FnlStore *store);

const FnlChunk *fnl_chunk_ref_verify (const FnlChunkRef *ref);

/* A damaged chunk is reported by its store, and reads as spans of no length at its start. */
static inline const FnlChunk *
fnl_chunk_ref_get (const FnlChunkRef *ref)
{
  const FnlChunk *chunk = g_atomic_pointer_get (&((FnlChunkRef *) ref)->chunk);

  return G_LIKELY (chunk != NULL) ? chunk : fnl_chunk_ref_verify (ref);
}
