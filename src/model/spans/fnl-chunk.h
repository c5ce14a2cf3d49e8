/* A packed run of a row's spans: immutable, and free of pointers so that it can be mapped from a
 * file. Outside the model, read it only through the calls of fnl-row.h. */

#pragma once

#include <string.h>

#include "fnl-model-types.h"

#define FNL_CHUNK_LENGTH 2048
#define FNL_TIMER_MASK_BITS 512

/* A Bloom-like set of timers: a timer sets bit (id % FNL_TIMER_MASK_BITS). */
typedef struct
{
  guint64 words[FNL_TIMER_MASK_BITS / 64];
} FnlTimerMask;

/* One detail level of a chunk: three columns (starts, lengths and timers), each packed to the bits
 * that its largest value needs. */
typedef struct
{
  guint32 starts; /* the column's byte offset in the chunk, as are `lengths` and `timers` */
  guint32 lengths;
  guint32 timers; /* each value of this column has the span's flags in its low bits */
  guint16 count;
  guint8 start_bits;
  guint8 length_bits;
  guint8 timer_bits;
  guint8 flag_bits;
  /* Spans shorter than 2^resolution_bits ns may be merged at this level; 0 means none are. */
  guint8 resolution_bits;
} FnlChunkLevel;

typedef struct
{
  FnlRange extent;
  FnlTime longest;
  FnlTime covered; /* the total length of the spans at the finest detail level */
  FnlTimerId first_timer;
  guint32 n_levels;
  FnlTimerMask timers;
  FnlChunkLevel levels[]; /* finest first; only a tier's tail has more than one detail level */
} FnlChunk;

/* Entry N is the longest length that has N decimal digits: 9, 99, 999 and so on. Entry 0 is
 * G_MAXINT64, for no limit. */
extern const FnlTime fnl_longest_of_digits[];

/* The length of @span. For a merged span, an estimate of its longest original span, with the right
 * number of decimal digits. */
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

/* A cursor that reads the values of one bit-packed column of a chunk. */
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
