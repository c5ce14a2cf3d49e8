/* A packed run of a row's spans: immutable, and free of pointers so that it can be mapped from a
 * file. Outside the model, read it only through the calls of fnl-row.h. */

#pragma once

#include <string.h>

#include "fnl-model-types.h"

#define FNL_CHUNK_LENGTH 2048
#define FNL_TIMER_MASK_BITS 512

/* Has a bit for each timer id, modulo its width. */
typedef struct
{
  guint64 words[FNL_TIMER_MASK_BITS / 64];
} FnlTimerMask;

/* Three columns, each packed to the bits that its largest value needs. */
typedef struct
{
  guint32 starts; /* offsets from the start of the chunk, in bytes */
  guint32 lengths;
  guint32 timers; /* each with the flags in its low bits */
  guint16 count;
  guint8 start_bits;
  guint8 length_bits;
  guint8 timer_bits;
  guint8 flag_bits;
  /* The level merges spans shorter than 2 to this power; 0 merges nothing. */
  guint8 resolution_bits;
} FnlChunkLevel;

typedef struct
{
  FnlRange extent;
  FnlTime longest;
  FnlTime covered; /* the sum of the lengths of its finest level */
  FnlTimerId first_timer;
  guint32 n_levels;
  FnlTimerMask timers;
  FnlChunkLevel levels[]; /* finest first; only a tail has more than one */
} FnlChunk;

/* Indexed by a number of decimal digits: the longest length that has so many. Entry 0 sets no
 * limit. */
extern const FnlTime fnl_longest_of_digits[];

/* The length of @span. For a merged one, a length with as many digits as that of its longest. */
static inline FnlTime
fnl_span_estimate_longest (const FnlSpan *span)
{
  return MIN (span->end - span->start, fnl_longest_of_digits[span->flags >> FNL_SPAN_MERGED_SHIFT]);
}

static inline void
fnl_timer_mask_add (FnlTimerMask *mask, FnlTimerId timer)
{
  mask->words[timer % FNL_TIMER_MASK_BITS / 64] |= G_GUINT64_CONSTANT (1) << (timer % 64);
}

/* A position in one of a level's columns. */
typedef struct
{
  const guint8 *bytes;
  gsize position; /* in bits */
  guint64 mask;
  guint bits;
} FnlBitReader;

static inline FnlBitReader
fnl_bit_reader_make (const FnlChunk *chunk, guint32 offset, guint bits, guint first)
{
  return (FnlBitReader){ (const guint8 *) chunk + offset, (gsize) first * bits,
                         bits < 64 ? (G_GUINT64_CONSTANT (1) << bits) - 1 : G_MAXUINT64, bits };
}

static inline guint64
fnl_bit_reader_next (FnlBitReader *reader)
{
  gsize position = reader->position;
  guint64 word;

  memcpy (&word, reader->bytes + position / 8, sizeof word);
  reader->position += reader->bits;

  return GUINT64_FROM_LE (word) >> (position % 8) & reader->mask;
}

static inline FnlSpan
fnl_chunk_read (const FnlChunk *chunk, const FnlChunkLevel *level, guint index)
{
  FnlBitReader starts = fnl_bit_reader_make (chunk, level->starts, level->start_bits, index);
  FnlBitReader lengths = fnl_bit_reader_make (chunk, level->lengths, level->length_bits, index);
  FnlBitReader timers = fnl_bit_reader_make (chunk, level->timers, level->timer_bits, index);
  FnlTime start = chunk->extent.start + (FnlTime) fnl_bit_reader_next (&starts);
  FnlTime length = (FnlTime) fnl_bit_reader_next (&lengths);
  guint64 timer = fnl_bit_reader_next (&timers);

  return (FnlSpan){
    .start = start,
    .end = start + length,
    .timer = chunk->first_timer + (FnlTimerId) (timer >> level->flag_bits),
    .flags = timer & ((1U << level->flag_bits) - 1),
  };
}

/* Unpacks @count spans of a @level, from the span @first on. */
void fnl_chunk_unpack (const FnlChunk *chunk,
                       const FnlChunkLevel *level,
                       guint first,
                       guint count,
                       FnlSpan *restrict spans);
