#include "config.h"

#include "fnl-chunk-ref.h"

FnlChunkRef
fnl_chunk_ref_make (GBytes *bytes, FnlStore *store)
{
  const FnlChunk *chunk = g_bytes_get_data (bytes, NULL);
  FnlChunkRef ref = { bytes, chunk, chunk->extent, chunk->covered,
                      chunk->levels[0].resolution_bits };
  GBytes *mapped = store != NULL ? fnl_store_put_and_map (store, bytes, &ref.blob) : NULL;

  if (mapped != NULL)
    {
      g_bytes_unref (bytes);
      ref.bytes = mapped;
      ref.chunk = g_bytes_get_data (mapped, NULL);
      ref.store = store;
    }

  return ref;
}

/* Makes a placeholder for a damaged chunk. Its columns are 0 bits wide, so it needs no data, yet
 * keeps the row sorted and its span indices valid. */
static const FnlChunk *
make_stand_in (const FnlChunkRef *ref)
{
  FnlChunk *chunk = fnl_store_allocate (ref->store, sizeof (FnlChunk) + sizeof (FnlChunkLevel));

  chunk->extent = (FnlRange){ ref->extent.start, ref->extent.start };
  chunk->n_levels = 1;
  chunk->levels[0].count = FNL_CHUNK_LENGTH;

  return chunk;
}

/* Threads that verify a chunk at the same time get equivalent results, so no lock is needed. */
const FnlChunk *
fnl_chunk_ref_verify (const FnlChunkRef *ref)
{
  const FnlChunk *chunk = fnl_store_verify (ref->store, &ref->blob, ref->bytes)
                              ? g_bytes_get_data (ref->bytes, NULL)
                              : make_stand_in (ref);

  g_atomic_pointer_set (&((FnlChunkRef *) ref)->chunk, chunk);

  return chunk;
}
