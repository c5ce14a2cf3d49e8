#include "fnl-trace-pool.h"

#include <sys/mman.h>

#include "sender/fnl-trace-keeper.h"

enum
{
  MAX_GROUPS = 1024,
  GROUP = 32,      /* how many chunks share one word of the bitmap `taken` */
  WAKE_EVERY = 64, /* wake the sender at least once for this many chunks taken */
};

static struct
{
  FnlTraceChunk *chunks;
  size_t n_groups;
  uint32_t wake_every;
  uint32_t n_taken;
  uint32_t taken[MAX_GROUPS];
} pool;

bool
fnl_trace_pool_init (size_t bytes)
{
  size_t n_groups = bytes / (GROUP * sizeof (FnlTraceChunk));
  void *chunks;

  if (pool.chunks != NULL)
    return true;

  n_groups = n_groups < 1 ? 1 : n_groups > MAX_GROUPS ? MAX_GROUPS : n_groups;
  chunks = mmap (NULL, n_groups * GROUP * sizeof (FnlTraceChunk), PROT_READ | PROT_WRITE,
                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (chunks == MAP_FAILED)
    return false;

  pool.chunks = chunks;
  pool.wake_every =
      n_groups * GROUP / 4 < WAKE_EVERY ? (uint32_t) n_groups * GROUP / 4 : WAKE_EVERY;
  __atomic_store_n (&pool.n_groups, n_groups, __ATOMIC_RELEASE);
  return true;
}

/* Claims the lowest free chunk, so that pages further up are not touched unless they are needed. */
static FnlTraceChunk *
claim (void)
{
  size_t n_groups = __atomic_load_n (&pool.n_groups, __ATOMIC_ACQUIRE);

  for (size_t group = 0; group < n_groups; group++)
    {
      uint32_t taken = __atomic_load_n (&pool.taken[group], __ATOMIC_RELAXED);

      while (taken != UINT32_MAX)
        {
          int index = __builtin_ctz (~taken);

          taken = __atomic_fetch_or (&pool.taken[group], 1u << index, __ATOMIC_ACQUIRE);
          if (!(taken & 1u << index))
            return &pool.chunks[group * GROUP + (size_t) index];
        }
    }
  return NULL;
}

FnlTraceChunk *
fnl_trace_pool_take (void)
{
  FnlTraceChunk *chunk = claim ();

  if (chunk == NULL)
    return NULL;

  if (__atomic_add_fetch (&pool.n_taken, 1, __ATOMIC_RELAXED) % pool.wake_every == 0)
    fnl_trace_keeper_wake ();

  chunk->next = NULL;
  chunk->used = 0;
  return chunk;
}

void
fnl_trace_pool_give_back (FnlTraceChunk *chunk)
{
  size_t index = (size_t) (chunk - pool.chunks);

  __atomic_fetch_and (&pool.taken[index / GROUP], ~(1u << index % GROUP), __ATOMIC_RELEASE);
}

bool
fnl_trace_pool_is_half_taken (void)
{
  size_t n_groups = __atomic_load_n (&pool.n_groups, __ATOMIC_ACQUIRE);
  size_t n_taken = 0;

  for (size_t group = 0; group < n_groups; group++)
    n_taken += (size_t) __builtin_popcount (__atomic_load_n (&pool.taken[group], __ATOMIC_RELAXED));
  return n_taken >= n_groups * GROUP / 2;
}

void
fnl_trace_pool_reset (void)
{
  if (pool.chunks != NULL)
    munmap (pool.chunks, pool.n_groups * GROUP * sizeof (FnlTraceChunk));
  memset (&pool, 0, sizeof pool);
}
