#include "config.h"

#include "fnl-blob-arena.h"

#include <string.h>
#include <xxhash.h>

/* An FnlBlobRef has this many bits for the entry's offset in its block, which limits a block's
 * size. An entry that exceeds the limit gets a bigger block of its own. */
#define OFFSET_BITS 16
#define LARGEST_BLOCK (1 << OFFSET_BITS)
#define SMALLEST_BLOCK 256

/* An entry starts with its size: either one byte, or the byte LONG_ENTRY and then four bytes. */
#define LONG_ENTRY 255

/* A repeated string is stored as a back-reference of two bytes: the high bits 10, with which no
 * UTF-8 string can start, and then 14 bits of distance. */
#define REFERENCE_MASK 0xc0
#define REFERENCE_BITS 0x80
#define REFERENCE_SIZE 2
#define MAX_DISTANCE 0x3fff

#define N_RECENT_STRINGS 256

typedef struct
{
  GBytes *bytes;
  /* The data of `bytes`. Appending is safe, as a copy of the arena never reads newer entries. */
  char *data;
  gsize size;
  FnlTime latest;
} Block;

void
fnl_blob_arena_init (FnlBlobArena *heap)
{
  fnl_paged_array_init_holding_bytes (&heap->blocks, sizeof (Block));
  heap->used = 0;
  heap->recent_strings = NULL;
}

void
fnl_blob_arena_init_copy (FnlBlobArena *heap, const FnlBlobArena *source)
{
  fnl_paged_array_init_copy (&heap->blocks, &source->blocks);
  heap->used = source->used;
  heap->recent_strings = NULL;
}

void
fnl_blob_arena_clear (FnlBlobArena *heap)
{
  fnl_paged_array_clear (&heap->blocks);
  g_clear_pointer (&heap->recent_strings, g_free);
}

static Block *
find_room (FnlBlobArena *heap, gsize needed)
{
  gsize size = SMALLEST_BLOCK;
  Block *block;

  if (fnl_paged_array_length (&heap->blocks) > 0)
    {
      block = fnl_paged_array_edit (&heap->blocks, heap->blocks.end - 1);
      if (heap->used + needed <= block->size && heap->used < LARGEST_BLOCK)
        return block;

      size = MIN (block->size * 2, LARGEST_BLOCK);
    }

  block = fnl_paged_array_append (&heap->blocks);
  block->size = MAX (size, needed);
  block->data = g_malloc0 (block->size);
  block->bytes = g_bytes_new_take (block->data, block->size);
  block->latest = FNL_TIME_NONE;
  heap->used = 0;
  g_clear_pointer (&heap->recent_strings, g_free);

  return block;
}

static gsize
get_header_size (guint8 first_byte)
{
  return first_byte == LONG_ENTRY ? 1 + sizeof (guint32) : 1;
}

void
fnl_blob_writer_begin (FnlBlobWriter *self, FnlBlobArena *heap, FnlTime time, guint32 max_size)
{
  guint8 first_byte = max_size < LONG_ENTRY ? 0 : LONG_ENTRY;
  Block *block = find_room (heap, get_header_size (first_byte) + max_size);

  block->latest = MAX (block->latest, time);
  *self = (FnlBlobWriter){ heap, (guint8 *) block->data, heap->used };
  self->block[self->start] = first_byte;
  heap->used += get_header_size (first_byte);
}

gboolean
fnl_blob_writer_resume (FnlBlobWriter *self,
                        FnlBlobArena *heap,
                        FnlBlobRef ref,
                        FnlTime time,
                        gsize max_size)
{
  gsize start = ref % LARGEST_BLOCK, size;
  Block *block;

  if (ref >> OFFSET_BITS != heap->blocks.end || fnl_paged_array_length (&heap->blocks) == 0)
    return FALSE;

  block = fnl_paged_array_edit (&heap->blocks, heap->blocks.end - 1);
  size = (guint8) block->data[start];
  if (size + max_size >= LONG_ENTRY || start + 1 + size != heap->used
      || heap->used + max_size > block->size)
    return FALSE;

  block->latest = MAX (block->latest, time);
  *self = (FnlBlobWriter){ heap, (guint8 *) block->data, start };

  return TRUE;
}

void
fnl_blob_writer_add_data (FnlBlobWriter *self, gconstpointer data, gsize size)
{
  memcpy (self->block + self->heap->used, data, size);
  self->heap->used += size;
}

void
fnl_blob_writer_add_string (FnlBlobWriter *self, const char *text)
{
  FnlBlobArena *heap = self->heap;
  gsize size = strlen (text) + 1, distance;
  guint16 *recent;

  if (heap->recent_strings == NULL)
    heap->recent_strings = g_new0 (guint16, N_RECENT_STRINGS);
  recent = &heap->recent_strings[XXH3_64bits (text, size) % N_RECENT_STRINGS];
  distance = heap->used - *recent;

  /* An offset of 0 marks an empty hash slot. No string can be there, since a block starts with an
   * entry's size. */
  if (size > REFERENCE_SIZE && *recent != 0 && distance <= MAX_DISTANCE
      && g_str_equal ((const char *) self->block + *recent, text))
    {
      guint8 reference[REFERENCE_SIZE] = { REFERENCE_BITS | distance >> 8, distance & 0xff };

      fnl_blob_writer_add_data (self, reference, sizeof reference);
      return;
    }

  *recent = heap->used <= G_MAXUINT16 ? heap->used : 0;
  fnl_blob_writer_add_data (self, text, size);
}

FnlBlobRef
fnl_blob_writer_end (FnlBlobWriter *self)
{
  guint8 *header = self->block + self->start;
  guint32 size = self->heap->used - self->start - get_header_size (*header);

  if (*header == LONG_ENTRY)
    memcpy (header + 1, &size, sizeof size);
  else
    *header = size;

  return self->heap->blocks.end << OFFSET_BITS | self->start;
}

const char *
fnl_blob_read_string (const guint8 *data, gsize size, gsize *n_read)
{
  if (size >= REFERENCE_SIZE && (data[0] & REFERENCE_MASK) == REFERENCE_BITS)
    {
      *n_read = REFERENCE_SIZE;
      return (const char *) data - ((data[0] << 8 | data[1]) & MAX_DISTANCE);
    }

  *n_read = size > 0 ? strnlen ((const char *) data, size) + 1 : 1;

  return *n_read <= size ? (const char *) data : NULL;
}

FnlBlobRef
fnl_blob_arena_add (FnlBlobArena *heap, FnlTime time, gconstpointer data, guint32 size)
{
  FnlBlobWriter writer;
  FnlBlobRef ref;

  if (size == 0)
    return 0;

  fnl_blob_writer_begin (&writer, heap, time, size + 1);
  fnl_blob_writer_add_data (&writer, data, size);
  ref = fnl_blob_writer_end (&writer);
  fnl_blob_writer_add_data (&writer, "", 1);

  return ref;
}

gboolean
fnl_blob_arena_has (const FnlBlobArena *heap, FnlBlobRef ref)
{
  guint64 n_blocks = ref >> OFFSET_BITS;

  return n_blocks < heap->blocks.end
         || (n_blocks == heap->blocks.end && ref % LARGEST_BLOCK < heap->used);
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

      length = (guint8) *entry;
      data = entry + get_header_size (length);
      if (length == LONG_ENTRY)
        memcpy (&length, entry + 1, sizeof length);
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
  /* Mark the block as full, so that nothing is appended to it: it may be a read-only mapping. */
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
