/* The fixed set of chunks that threads record into. Taking and returning one needs no lock. */

#pragma once

#include "fnl-trace-core.h"

enum
{
  FNL_TRACE_CHUNK_SIZE = 32 << 10,
  FNL_TRACE_CHUNK_WORDS = FNL_TRACE_CHUNK_SIZE / 8 - 4,
};

/* A buffer of one thread's entries. The thread appends to `words` and then publishes `used`, up to
 * which the sender reads. The thread sets `next` when it moves on to another chunk. */
typedef struct FnlTraceChunk
{
  struct FnlTraceChunk *next;
  uint64_t lost_before; /* events lost just before this chunk, because the pool was empty */
  int64_t lost_since;
  uint32_t used;
  uint64_t words[FNL_TRACE_CHUNK_WORDS];
} __attribute__ ((aligned (64))) FnlTraceChunk;

/* Maps a pool of @bytes. Later calls keep the first pool, since threads may hold its chunks for as
 * long as the process lives. */
bool fnl_trace_pool_init (size_t bytes);

/* Returns a free chunk, or NULL if all are taken. Wakes the sender after every few chunks. */
FnlTraceChunk *fnl_trace_pool_take (void);
void fnl_trace_pool_give_back (FnlTraceChunk *chunk);

/* Whether at least half of the chunks are taken. The sender then drains all entries at once, and
 * does not wait for later ones to explain an unmatched end. */
bool fnl_trace_pool_is_half_taken (void);

/* Unmaps the pool in the child of a fork. */
void fnl_trace_pool_reset (void);
