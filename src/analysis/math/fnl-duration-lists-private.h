/* Many growing lists of (inclusive, exclusive) time pairs. A pair takes 4 bytes if its two times
 * are equal, as for most spans, and 8 if not.
 *
 * The lists are chains of small blocks from one pool. With a separate array for each list, appends
 * would be spread over thousands of pages, and each would miss the TLB. */

#pragma once

#include "totals/fnl-span-meter.h"

/* A list stores each time as a 32-bit word: the time shifted left, with these tags in the low bits.
 * A time that does not fit takes three words: the tags shifted left, and then the 64-bit time. */
typedef enum
{
  FNL_DURATION_EXCLUSIVE = 1 << 0,
  FNL_DURATION_INCLUSIVE = 1 << 1,
} FnlDurationTags;

#define FNL_DURATION_TAG_BITS 2
#define FNL_MAX_SHORT_DURATION (G_MAXUINT32 >> FNL_DURATION_TAG_BITS)

typedef struct _FnlDurationBlock FnlDurationBlock;

/* A zero-filled pool or list is a valid empty one. */
typedef struct
{
  GSList *slabs;
  guint8 *next;
  gsize room;
  gsize slab_size;
} FnlDurationPool;

typedef struct
{
  guint32 *next;
  FnlDurationBlock *last;
  guint32 room;             /* the free words in the last block */
  gboolean has_differences; /* whether the two times of any pair differ */
} FnlDurationList;

/* Frees the memory of every list that grew from @pool. */
void fnl_duration_pool_clear (FnlDurationPool *pool);

void fnl_duration_list_grow (FnlDurationList *self, FnlDurationPool *pool);

void fnl_duration_list_append_long (FnlDurationList *self,
                                    FnlDurationPool *pool,
                                    const FnlMeasure *pair);

/* Appends @pair. To avoid an unpredictable branch, this always writes two words, and then advances
 * by one or two. */
static inline void
fnl_duration_list_append (FnlDurationList *self, FnlDurationPool *pool, const FnlMeasure *pair)
{
  guint is_same = pair->inclusive == pair->exclusive;
  guint n_words = 2 - (is_same | (pair->inclusive == FNL_RECURSIVE));
  guint32 words[] = {
    (guint32) pair->exclusive << FNL_DURATION_TAG_BITS | FNL_DURATION_EXCLUSIVE
        | is_same * FNL_DURATION_INCLUSIVE,
    (guint32) pair->inclusive << FNL_DURATION_TAG_BITS | FNL_DURATION_INCLUSIVE,
  };

  if (G_UNLIKELY (MAX (pair->inclusive, pair->exclusive) > FNL_MAX_SHORT_DURATION))
    {
      fnl_duration_list_append_long (self, pool, pair);
      return;
    }

  if (G_UNLIKELY (self->room < G_N_ELEMENTS (words)))
    fnl_duration_list_grow (self, pool);

  memcpy (self->next, words, sizeof words);
  self->next += n_words;
  self->room -= n_words;
  self->has_differences |= !is_same;
}

/* Writes the times that have @tag to @out, in no particular order, and returns a pointer past the
 * last. @out needs one spare element, which may be overwritten. */
FnlTime *fnl_duration_list_unpack (const FnlDurationList *self, FnlDurationTags tag, FnlTime *out);
