/* Packs spans into a chunk, and works out its detail levels. */

#pragma once

#include "fnl-row.h"

G_BEGIN_DECLS

#define FNL_CROWN_LENGTH (FNL_CHUNK_LENGTH / FNL_ROW_FAN_OUT)

/* What a chunk gives to the tier above: itself, merged until few spans are left. */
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

/* A full chunk, whose coarser form is @crown. */
GBytes *fnl_chunk_pack (const FnlChunkInput *input, FnlCrown *crown);

/* A chunk that no tier above sums up yet, and that so has coarser levels of its own. */
GBytes *fnl_chunk_pack_tail (const FnlChunkInput *input);

G_END_DECLS
