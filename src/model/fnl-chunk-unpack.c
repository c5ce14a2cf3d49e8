#include "config.h"

#include "fnl-chunk.h"

typedef struct
{
  const guint8 *bytes;
  gsize position; /* in bits */
  guint64 mask;
  guint bits;
} BitReader;

static inline BitReader
bit_reader_make (const FnlChunk *chunk, guint32 column, guint bits, guint first)
{
  return (BitReader){ (const guint8 *) chunk + column, (gsize) first * bits,
                      bits < 64 ? (G_GUINT64_CONSTANT (1) << bits) - 1 : G_MAXUINT64, bits };
}

static inline guint64
read_bits (BitReader *reader)
{
  gsize position = reader->position;
  guint64 word;

  memcpy (&word, reader->bytes + position / 8, sizeof word);
  reader->position += reader->bits;

  return GUINT64_FROM_LE (word) >> (position % 8) & reader->mask;
}

/* The columns are read in turn, as the state of all three does not fit into registers. */
void
fnl_chunk_unpack (const FnlChunk *chunk,
                  const FnlChunkLevel *level,
                  guint first,
                  guint count,
                  FnlSpan *restrict spans)
{
  BitReader starts = bit_reader_make (chunk, level->starts, level->start_bits, first);
  BitReader lengths = bit_reader_make (chunk, level->lengths, level->length_bits, first);
  BitReader timers = bit_reader_make (chunk, level->timers, level->timer_bits, first);
  FnlTime base = chunk->extent.start;
  FnlTimerId first_timer = chunk->first_timer;
  guint flag_bits = level->flag_bits;

  for (FnlSpan *span = spans; span < spans + count; span++)
    {
      span->start = base + (FnlTime) read_bits (&starts);
      span->end = span->start + (FnlTime) read_bits (&lengths);
    }

  for (FnlSpan *span = spans; span < spans + count; span++)
    {
      guint64 timer = read_bits (&timers);

      span->timer = first_timer + (FnlTimerId) (timer >> flag_bits);
      span->flags = timer & ((1U << flag_bits) - 1);
      span->depth = 0;
    }
}
