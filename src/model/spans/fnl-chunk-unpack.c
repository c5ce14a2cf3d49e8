#include "config.h"

#include "fnl-chunk.h"

/* Reads one column after the other, since the state of all three does not fit into registers. */
void
fnl_chunk_unpack (const FnlChunk *chunk,
                  const FnlChunkLevel *level,
                  guint first,
                  guint count,
                  FnlSpan *restrict spans)
{
  FnlBitReader starts = fnl_bit_reader_make (chunk, level->starts, level->start_bits, first);
  FnlBitReader lengths = fnl_bit_reader_make (chunk, level->lengths, level->length_bits, first);
  FnlBitReader timers = fnl_bit_reader_make (chunk, level->timers, level->timer_bits, first);
  FnlTime base = chunk->extent.start;
  FnlTimerId first_timer = chunk->first_timer;
  guint flag_bits = level->flag_bits;

  for (FnlSpan *span = spans; span < spans + count; span++)
    {
      span->start = base + (FnlTime) fnl_bit_reader_next (&starts);
      span->end = span->start + (FnlTime) fnl_bit_reader_next (&lengths);
    }

  for (FnlSpan *span = spans; span < spans + count; span++)
    {
      guint64 timer = fnl_bit_reader_next (&timers);

      span->timer = first_timer + (FnlTimerId) (timer >> flag_bits);
      span->flags = timer & ((1U << flag_bits) - 1);
      span->depth = 0;
    }
}
