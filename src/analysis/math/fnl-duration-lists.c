#include "config.h"

#include "fnl-duration-lists-private.h"

#include "fnl-huge-pages.h"

/* Blocks and slabs start small and then double, because most lists hold only a few values. */
#define MIN_BLOCK_SIZE 32
#define MAX_BLOCK_SIZE 512
#define MIN_SLAB_SIZE (1 << 14)
#define MAX_SLAB_SIZE FNL_HUGE_PAGE_SIZE

#define CACHE_LINE_SIZE 64

#define N_LONG_WORDS 3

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
  pool->next = fnl_alloc_on_huge_pages (pool->slab_size);
  pool->slabs = g_slist_prepend (pool->slabs, pool->next);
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

static void
append_long (FnlDurationList *self, FnlDurationPool *pool, FnlTime time, FnlDurationTags tag)
{
  if (self->room < N_LONG_WORDS)
    fnl_duration_list_grow (self, pool);

  self->next[0] = tag << FNL_DURATION_TAG_BITS;
  memcpy (self->next + 1, &time, sizeof time);
  self->next += N_LONG_WORDS;
  self->room -= N_LONG_WORDS;
}

void
fnl_duration_list_append_long (FnlDurationList *self, FnlDurationPool *pool, const FnlMeasure *pair)
{
  append_long (self, pool, pair->exclusive, FNL_DURATION_EXCLUSIVE);
  if (pair->inclusive != FNL_RECURSIVE)
    append_long (self, pool, pair->inclusive, FNL_DURATION_INCLUSIVE);
  self->has_differences |= pair->inclusive != pair->exclusive;
}

FnlTime *
fnl_duration_list_unpack (const FnlDurationList *self, FnlDurationTags tag, FnlTime *out)
{
  guint n_words = count_last_words (self);

  for (const FnlDurationBlock *block = self->last; block != NULL; block = block->previous)
    {
      for (guint offset = 0; block->previous != NULL && offset < block->size;
           offset += CACHE_LINE_SIZE)
        __builtin_prefetch ((const guint8 *) block->previous + offset);

      for (const guint32 *at = block->words; at < block->words + n_words; at++)
        {
          guint32 word = *at;

          *out = word >> FNL_DURATION_TAG_BITS;
          if (G_UNLIKELY ((word & (FNL_DURATION_EXCLUSIVE | FNL_DURATION_INCLUSIVE)) == 0))
            {
              word >>= FNL_DURATION_TAG_BITS;
              memcpy (out, at + 1, sizeof *out);
              at += N_LONG_WORDS - 1;
            }

          out += (word & tag) != 0;
        }

      n_words = block->n_previous_words;
    }

  return out;
}
