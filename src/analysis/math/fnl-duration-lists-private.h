/* Many lists of lengths that grow at once, in 4 bytes a value.
 *
 * The lists are chains of small blocks from one pool. An array for each would put the ends of
 * thousands of lists on as many pages, and each value would then miss the TLB. */

#pragma once

#include "fnl-time.h"

/* Marks a value that does not fit into one word. Its upper and lower halves follow. */
#define FNL_LONG_DURATION G_MAXUINT32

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
  guint32 room; /* the free words in the last block */
  guint32 count;
} FnlDurationList;

/* Frees the memory of every list that grew from @pool. */
void fnl_duration_pool_clear (FnlDurationPool *pool);

void fnl_duration_list_grow (FnlDurationList *self, FnlDurationPool *pool);

static inline void
fnl_duration_list_append (FnlDurationList *self, FnlDurationPool *pool, FnlTime value)
{
  guint n_words = value >= FNL_LONG_DURATION ? 3 : 1;

  if (G_UNLIKELY (self->room < n_words))
    fnl_duration_list_grow (self, pool);

  if (G_UNLIKELY (n_words > 1))
    {
      *self->next++ = FNL_LONG_DURATION;
      *self->next++ = value >> 32;
    }

  *self->next++ = (guint32) value;
  self->room -= n_words;
  self->count++;
}

/* Writes the values to @out in no particular order, and returns the end of what it wrote. */
FnlTime *fnl_duration_list_unpack (const FnlDurationList *self, FnlTime *out);
