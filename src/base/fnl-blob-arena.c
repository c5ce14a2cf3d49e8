#include "config.h"

#include "fnl-blob-arena.h"

#include <string.h>

/* An entry larger than a block gets a block of its own, so offsets stay below the block size. */
#define OFFSET_BITS 16
#define LARGEST_BLOCK (1 << OFFSET_BITS)
#define SMALLEST_BLOCK 256

typedef struct
{
  GBytes *bytes;
  char *data; /* the writer appends only past the bytes that any copy can see */
  gsize size;
  FnlTime latest;
} Block;

void
fnl_blob_arena_init (FnlBlobArena *heap)
{
  fnl_paged_array_init_holding_bytes (&heap->blocks, sizeof (Block));
  heap->used = 0;
}

void
fnl_blob_arena_init_copy (FnlBlobArena *heap, const FnlBlobArena *source)
{
  fnl_paged_array_init_copy (&heap->blocks, &source->blocks);
  heap->used = source->used;
}

void
fnl_blob_arena_clear (FnlBlobArena *heap)
{
  fnl_paged_array_clear (&heap->blocks);
}

static Block *
find_room (FnlBlobArena *heap, gsize needed)
{
  gsize size = SMALLEST_BLOCK;
  Block *block;

  if (fnl_paged_array_length (&heap->blocks) > 0)
    {
      block = fnl_paged_array_edit (&heap->blocks, heap->blocks.end - 1);
      if (heap->used + needed <= block->size)
        return block;

      size = MIN (block->size * 2, LARGEST_BLOCK);
    }

  block = fnl_paged_array_append (&heap->blocks);
  block->size = MAX (size, needed);
  block->data = g_malloc0 (block->size);
  block->bytes = g_bytes_new_take (block->data, block->size);
  block->latest = FNL_TIME_NONE;
  heap->used = 0;

  return block;
}

FnlBlobRef
fnl_blob_arena_add (FnlBlobArena *heap, FnlTime time, gconstpointer data, guint32 size)
{
  gsize needed = sizeof size + size + 1;
  Block *block;
  gsize offset;

  if (size == 0)
    return 0;

  block = find_room (heap, needed);
  block->latest = MAX (block->latest, time);
  offset = heap->used;
  memcpy (block->data + offset, &size, sizeof size);
  memcpy (block->data + offset + sizeof size, data, size);
  block->data[offset + needed - 1] = '\0';
  heap->used += needed;

  return heap->blocks.end << OFFSET_BITS | offset;
}

const char *
fnl_blob_arena_get (const FnlBlobArena *heap, FnlBlobRef ref, gsize *size)
{
  guint64 index = (ref >> OFFSET_BITS) - 1;
  const char *data = "";
  guint32 length = 0;

  if (fnl_paged_array_has (&heap->blocks, index))
    {
      const char *entry =
          fnl_paged_array_at (&heap->blocks, Block, index)->data + ref % LARGEST_BLOCK;

      memcpy (&length, entry, sizeof length);
      data = entry + sizeof length;
    }
  if (size != NULL)
    *size = length;

  return data;
}

guint64
fnl_blob_arena_get_n_blocks (const FnlBlobArena *heap)
{
  return heap->blocks.end;
}

GBytes *
fnl_blob_arena_get_block (const FnlBlobArena *heap, guint64 index)
{
  return fnl_paged_array_at (&heap->blocks, Block, index)->bytes;
}

void
fnl_blob_arena_take_block (FnlBlobArena *heap, GBytes *bytes)
{
  /* A restored block counts as full, so its read-only mapping is never written to. */
  char *data = (char *) g_bytes_get_data (bytes, &heap->used);

  fnl_paged_array_push (&heap->blocks, Block, bytes, data, heap->used, FNL_TIME_LIMIT);
}

void
fnl_blob_arena_drop_before (FnlBlobArena *heap, FnlTime time)
{
  guint64 index = heap->blocks.first;

  while (index < heap->blocks.end
         && fnl_paged_array_at (&heap->blocks, Block, index)->latest < time)
    index++;

  fnl_paged_array_drop_front (&heap->blocks, index);
}

gsize
fnl_blob_arena_get_memory_size (const FnlBlobArena *heap)
{
  return fnl_paged_array_get_memory_size (&heap->blocks);
}
