#include "fnl-trace-heap.h"

#include <sys/mman.h>

/* AddressSanitizer must be told which bytes are in use, or it would miss every overflow here. */
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(memory, size) ((void) 0)
#define ASAN_UNPOISON_MEMORY_REGION(memory, size) ((void) 0)
#endif

enum
{
  SMALLEST_ORDER = 6,
  SLAB_SIZE = 64 << 10,
  MAX_SIZE = 1 << 30,
};

typedef struct FnlTraceHeapBlock
{
  struct FnlTraceHeapBlock *next_unused;
  size_t order; /* the block, with this header, has 2^order bytes */
} __attribute__ ((aligned (16))) Block;

static FnlTraceHeap sender_heap;

static size_t
get_room (const Block *block)
{
  return ((size_t) 1 << block->order) - sizeof (Block);
}

/* Puts @block on its free list with one store, so the list stays valid if the thread dies here. */
static void
add_unused (FnlTraceHeap *self, Block *block)
{
  ASAN_POISON_MEMORY_REGION (block + 1, get_room (block));
  block->next_unused = self->unused[block->order];
  __atomic_store_n (&self->unused[block->order], block, __ATOMIC_RELEASE);
}

static bool
add_slab (FnlTraceHeap *self, size_t order)
{
  size_t block_size = (size_t) 1 << order;
  size_t size = block_size > SLAB_SIZE ? block_size : SLAB_SIZE;
  char *slab = mmap (NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

  if (slab == MAP_FAILED)
    return false;

  for (size_t offset = 0; offset < size; offset += block_size)
    {
      Block *block = (void *) (slab + offset);

      block->order = order;
      add_unused (self, block);
    }
  return true;
}

static void *
take (FnlTraceHeap *self, size_t size)
{
  size_t order = SMALLEST_ORDER;
  Block *block;

  if (size > MAX_SIZE)
    return NULL;
  while (((size_t) 1 << order) < sizeof (Block) + size)
    order++;
  if (self->unused[order] == NULL && !add_slab (self, order))
    return NULL;

  block = self->unused[order];
  self->unused[order] = block->next_unused;
  ASAN_UNPOISON_MEMORY_REGION (block + 1, size);
  return block + 1;
}

void *
fnl_trace_heap_alloc (FnlTraceHeap *self, size_t size)
{
  void *memory = take (self, size);

  return memory ? memset (memory, 0, size) : NULL;
}

void
fnl_trace_heap_free (FnlTraceHeap *self, void *memory)
{
  if (memory != NULL)
    add_unused (self, (Block *) memory - 1);
}

void *
fnl_trace_sender_heap_resize (void *memory, size_t size)
{
  size_t room = memory ? get_room ((Block *) memory - 1) : 0;
  void *larger;

  if (size == 0)
    {
      fnl_trace_heap_free (&sender_heap, memory);
      return NULL;
    }

  ASAN_UNPOISON_MEMORY_REGION (memory, size < room ? size : room);
  if (size <= room)
    return memory;

  if ((larger = take (&sender_heap, size)) != NULL && memory != NULL)
    {
      memcpy (larger, memory, room);
      fnl_trace_heap_free (&sender_heap, memory);
    }
  return larger;
}

void
fnl_trace_sender_heap_forget (void)
{
  sender_heap = (FnlTraceHeap){ 0 };
}
