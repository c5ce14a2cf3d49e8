/* Packs spans into a chunk, and works out its detail levels. */

#pragma once

#include "fnl-row.h"

#define FNL_CROWN_LENGTH (FNL_CHUNK_LENGTH / FNL_ROW_FAN_OUT)

/* A crown is a chunk's spans, merged until few are left. Crowns are joined into the chunks of the
 * next tier. */
typedef struct
{
  FnlSpan spans[FNL_CROWN_LENGTH];
  FnlTime longest[FNL_CROWN_LENGTH]; /* for each span, the longest length merged into it */
  guint8 joins_at[FNL_CROWN_LENGTH]; /* private */
  guint count;
  guint resolution_bits;
} FnlCrown;

typedef struct
{
  const FnlSpan *spans;
  /* For each span, the longest length merged into it; NULL if no span is merged. */
  const FnlTime *longest;
  guint count;           /* from 1 to FNL_CHUNK_LENGTH */
  guint resolution_bits; /* log2 of the coarsest resolution at which any span was merged */
} FnlChunkInput;

/* Packs a full chunk. */
GBytes *fnl_chunk_pack (const FnlChunkInput *input);

void fnl_chunk_make_crown (const FnlChunkInput *input, FnlCrown *crown);

/* Packs a tier's tail: the spans that do not fill a chunk yet. No higher tier covers them, so the
 * tail gets coarser detail levels of its own. */
GBytes *fnl_chunk_pack_tail (const FnlChunkInput *input);
