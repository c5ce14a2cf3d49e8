/* Many lists of inclusive and exclusive times that grow at once. A pair takes 4 bytes if its two
 * times are the same, as for most spans, and 8 if not.
 *
 * The lists are chains of small blocks from one pool. An array for each would put the ends of
 * thousands of lists on as many pages, and each value would then miss the TLB. */

#pragma once

#include "totals/fnl-span-meter.h"

/* A word of a list is a time, shifted left, with these tags in its lowest bits. A time that is too
 * long for that takes three words: the tags shifted left, and then the time. */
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

/* Whether the times differ cannot be predicted, so this writes both words and then counts one or
 * two. */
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

/* Writes the times that have @tag to @out, in no particular order. Returns the end of what it
 * wrote, after which @out needs room for one more. */
FnlTime *fnl_duration_list_unpack (const FnlDurationList *self, FnlDurationTags tag, FnlTime *out);
