/* The fixed set of chunks that threads record into. Taking and returning one needs no lock. */

#pragma once

#include "fnl-trace-core.h"

enum
{
  FNL_TRACE_CHUNK_SIZE = 32 << 10,
  FNL_TRACE_CHUNK_WORDS = FNL_TRACE_CHUNK_SIZE / 8 - 4,
};

/* The owning thread appends to `words` and then publishes `used`, up to which the sender reads. It
 * sets `next` when the chunk is full. */
typedef struct FnlTraceChunk
{
  struct FnlTraceChunk *next;
  uint64_t lost_before; /* how many events found no room between the chunk before and this */
  int64_t lost_since;
  uint32_t used;
  uint64_t words[FNL_TRACE_CHUNK_WORDS];
} __attribute__ ((aligned (64))) FnlTraceChunk;

/* Only the first call counts: threads may hold chunks for as long as the process lives. The sender
 * is woken when the pool is filling up. */
bool fnl_trace_pool_init (size_t bytes);

/* Returns NULL when all chunks are taken. */
FnlTraceChunk *fnl_trace_pool_take (void);
void fnl_trace_pool_give_back (FnlTraceChunk *chunk);

/* Unmaps the pool in the child of a fork. */
void fnl_trace_pool_reset (void);
