/* Packs spans into a chunk, and works out its detail levels. */

#pragma once

#include "fnl-row.h"

#define FNL_CROWN_LENGTH (FNL_CHUNK_LENGTH / FNL_ROW_FAN_OUT)

/* A chunk's crown: its spans, merged until few are left. The tier above is made of crowns. */
typedef struct
{
  FnlSpan spans[FNL_CROWN_LENGTH];
  FnlTime longest[FNL_CROWN_LENGTH]; /* the length of the longest span that each stands for */
  guint8 joins_at[FNL_CROWN_LENGTH]; /* private */
  guint count;
  guint resolution_bits;
} FnlCrown;

typedef struct
{
  const FnlSpan *spans;
  const FnlTime *longest; /* NULL when none of them is merged */
  guint count;            /* from 1 to FNL_CHUNK_LENGTH */
  guint resolution_bits;  /* the coarsest that any was merged at */
} FnlChunkInput;

/* Packs a full chunk. */
GBytes *fnl_chunk_pack (const FnlChunkInput *input);

void fnl_chunk_make_crown (const FnlChunkInput *input, FnlCrown *crown);

/* Packs a tier's tail: the spans that do not fill a chunk yet. No higher tier sums them up, so the
 * tail gets coarser levels of its own. */
GBytes *fnl_chunk_pack_tail (const FnlChunkInput *input);
