#include "config.h"

#include "fnl-fence-array.h"

#include "build/fnl-builder-private.h"
#include "fnl-race-notes.h"

#define BLOCK_LENGTH 64

/* A reference-counted block of fences, which keeps their pages alive for snapshots to share. */
typedef struct
{
  FnlTime first_time; /* the time of the block's earliest signal or wait */
  gsize memory_size;  /* the bytes in the pages of the block's fences */
  FnlFence fences[BLOCK_LENGTH];
} Block;

typedef struct
{
  /* TRUE in a snapshot, where `blocks` own the fences' pages and `fences` borrows them. Otherwise
   * `fences` owns the pages. In a builder, `blocks` caches the last snapshot's blocks, with NULL
   * for each that has changed since. A session restored from the cache has no blocks. */
  gboolean is_copy;
  Block **blocks;
  FnlFence fences[];
} Table; /* a session's array of fences, with a hidden header before it */

static Table *
get_table (FnlFence *fences)
{
  return G_STRUCT_MEMBER_P (fences, -(glong) offsetof (Table, fences));
}

static gsize
get_table_size (gsize length)
{
  return sizeof (Table) + length * sizeof (FnlFence);
}

static guint
count_blocks (guint length)
{
  return length / BLOCK_LENGTH + (length % BLOCK_LENGTH > 0);
}

void
fnl_fence_clear_markers (FnlFence *fence)
{
  fnl_paged_array_clear (&fence->signals);
  fnl_paged_array_clear (&fence->waits);
  fnl_paged_array_clear (&fence->highest);
}

static FnlTime
get_first_time (const FnlPagedArray *markers)
{
  return fnl_paged_array_length (markers) > 0 ? fnl_paged_array_get_time (markers, markers->first)
                                              : G_MAXINT64;
}

FnlTime
fnl_fence_get_first_time (const FnlFence *fence)
{
  return MIN (get_first_time (&fence->signals), get_first_time (&fence->waits));
}

static gsize
get_pages_size (const FnlFence *fence)
{
  return fnl_paged_array_get_memory_size (&fence->signals)
         + fnl_paged_array_get_memory_size (&fence->waits)
         + fnl_paged_array_get_memory_size (&fence->highest);
}

/* Makes block number @index from an array of @length @fences. */
static Block *
block_new (const FnlFence *fences, guint length, guint index)
{
  Block *block = g_atomic_rc_box_new0 (Block);
  const FnlFence *source = fences + (gsize) index * BLOCK_LENGTH;

  block->first_time = G_MAXINT64;
  for (guint i = 0; i < BLOCK_LENGTH && source < fences + length; i++, source++)
    {
      FnlTime first_time = fnl_fence_get_first_time (source);

      fnl_paged_array_init_copy (&block->fences[i].signals, &source->signals);
      fnl_paged_array_init_copy (&block->fences[i].waits, &source->waits);
      fnl_paged_array_init_copy (&block->fences[i].highest, &source->highest);
      block->first_time = MIN (block->first_time, first_time);
      block->memory_size += get_pages_size (source);
    }

  return block;
}

static void
block_clear (gpointer data)
{
  Block *block = data;

  fnl_note_last_unref (block);
  for (guint i = 0; i < BLOCK_LENGTH; i++)
    fnl_fence_clear_markers (&block->fences[i]);
}

static void
block_unref (Block *block)
{
  fnl_note_unref (block);
  g_atomic_rc_box_release_full (block, block_clear);
}

FnlFence *
fnl_fence_array_new (guint length)
{
  return length > 0 ? ((Table *) g_malloc0 (get_table_size (length)))->fences : NULL;
}

FnlFence *
fnl_fence_array_grow (FnlFence *fences, guint length)
{
  Table *table = fences != NULL ? get_table (fences) : g_malloc0 (get_table_size (1));

  /* The capacity is not stored: the array is full, and doubles, if @length is a power of two. */
  if (length > 0 && (length & (length - 1)) == 0)
    table = g_realloc (table, get_table_size ((gsize) length * 2));
  if (table->blocks == NULL || length % BLOCK_LENGTH == 0)
    {
      table->blocks = fnl_grow_array (table->blocks, length / BLOCK_LENGTH, sizeof (Block *));
      table->blocks[length / BLOCK_LENGTH] = NULL;
    }

  *fnl_fence_array_edit (table->fences, length) = (FnlFence){ 0 };
  return table->fences;
}

FnlFence *
fnl_fence_array_copy (FnlFence *fences, guint length)
{
  Table *source, *copy;

  if (length == 0)
    return NULL;

  source = get_table (fences);
  copy = g_memdup2 (source, get_table_size (length));
  copy->is_copy = TRUE;
  copy->blocks = g_new (Block *, count_blocks (length));

  for (guint i = 0; i < count_blocks (length); i++)
    {
      if (source->blocks != NULL && source->blocks[i] == NULL)
        source->blocks[i] = block_new (fences, length, i);
      copy->blocks[i] = source->blocks != NULL ? g_atomic_rc_box_acquire (source->blocks[i])
                                               : block_new (fences, length, i);
    }

  return copy->fences;
}

void
fnl_fence_array_free (FnlFence *fences, guint length)
{
  Table *table;

  if (fences == NULL)
    return;

  table = get_table (fences);
  for (guint i = 0; !table->is_copy && i < length; i++)
    fnl_fence_clear_markers (&fences[i]);
  for (guint i = 0; table->blocks != NULL && i < count_blocks (length); i++)
    g_clear_pointer (&table->blocks[i], block_unref);
  g_free (table->blocks);
  g_free (table);
}

gsize
fnl_fence_array_get_memory_size (FnlFence *fences, guint length)
{
  gsize size = length * sizeof (FnlFence);

  if (length > 0 && get_table (fences)->is_copy)
    for (guint i = 0; i < count_blocks (length); i++)
      size += get_table (fences)->blocks[i]->memory_size;
  else
    for (guint i = 0; i < length; i++)
      size += get_pages_size (&fences[i]);

  return size;
}

FnlFence *
fnl_fence_array_edit (FnlFence *fences, FnlFenceId id)
{
  g_clear_pointer (&get_table (fences)->blocks[id / BLOCK_LENGTH], block_unref);

  return &fences[id];
}

FnlFenceId
fnl_fence_array_skip_unchanged (FnlFence *fences, guint length, FnlFenceId id, FnlTime time)
{
  for (; id < length; id += BLOCK_LENGTH - id % BLOCK_LENGTH)
    {
      const Block *block = get_table (fences)->blocks[id / BLOCK_LENGTH];

      if (block == NULL || block->first_time < time)
        break;
    }

  return id;
}
