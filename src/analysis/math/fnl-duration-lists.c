#include "config.h"

#include "fnl-duration-lists-private.h"

#include <sys/mman.h>

/* Blocks and slabs start small, for the many timers and ranges that have few values. */
#define MIN_BLOCK_SIZE 32
#define MAX_BLOCK_SIZE 512
#define MIN_SLAB_SIZE (1 << 14)
#define MAX_SLAB_SIZE (1 << 21)

#define CACHE_LINE_SIZE 64

struct _FnlDurationBlock
{
  FnlDurationBlock *previous;
  guint16 size;
  guint16 n_previous_words;
  guint32 words[];
};

void
fnl_duration_pool_clear (FnlDurationPool *pool)
{
  g_slist_free_full (pool->slabs, g_aligned_free);
  *pool = (FnlDurationPool){ 0 };
}

static void
add_slab (FnlDurationPool *pool)
{
  pool->room = pool->slab_size = CLAMP (2 * pool->slab_size, MIN_SLAB_SIZE, MAX_SLAB_SIZE);
  pool->next = g_aligned_alloc (1, pool->slab_size, pool->slab_size);
  pool->slabs = g_slist_prepend (pool->slabs, pool->next);

#ifdef MADV_HUGEPAGE
  if (pool->slab_size == MAX_SLAB_SIZE)
    madvise (pool->next, pool->slab_size, MADV_HUGEPAGE);
#endif
}

static guint
count_last_words (const FnlDurationList *self)
{
  return self->last != NULL ? self->next - self->last->words : 0;
}

void
fnl_duration_list_grow (FnlDurationList *self, FnlDurationPool *pool)
{
  guint size = self->last != NULL ? MIN (2 * self->last->size, MAX_BLOCK_SIZE) : MIN_BLOCK_SIZE;
  FnlDurationBlock *block;

  if (pool->room < size)
    add_slab (pool);

  block = (FnlDurationBlock *) pool->next;
  block->previous = self->last;
  block->size = size;
  block->n_previous_words = count_last_words (self);
  pool->next += size;
  pool->room -= size;

  self->last = block;
  self->next = block->words;
  self->room = (size - offsetof (FnlDurationBlock, words)) / sizeof (guint32);
}

FnlTime *
fnl_duration_list_unpack (const FnlDurationList *self, FnlTime *out)
{
  guint n_words = count_last_words (self);

  for (const FnlDurationBlock *block = self->last; block != NULL; block = block->previous)
    {
      for (guint offset = 0; block->previous != NULL && offset < block->size;
           offset += CACHE_LINE_SIZE)
        __builtin_prefetch ((const guint8 *) block->previous + offset);

      for (guint i = 0; i < n_words; i++)
        {
          FnlTime value = block->words[i];

          if (G_UNLIKELY (value == FNL_LONG_DURATION))
            {
              value = (FnlTime) block->words[i + 1] << 32 | block->words[i + 2];
              i += 2;
            }

          *out++ = value;
        }

      n_words = block->n_previous_words;
    }

  return out;
}
