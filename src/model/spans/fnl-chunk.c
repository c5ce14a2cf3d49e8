#include "config.h"

#include "fnl-chunk-private.h"

/* At a resolution of 2^k ns, neighbouring spans merge when both are shorter than that and start in
 * the same cell of a grid that is 2^k ns wide. So a long span is never merged, the picture does not
 * depend on where the view starts, and one pass tells how many spans each resolution would
 * leave. */

#define N_RESOLUTIONS 64
#define MAX_LEVELS 5

/* The widest bit field that one 8-byte load can read, at any bit offset within the first byte. */
#define MAX_SHIFTED_BITS 56

const FnlTime fnl_longest_of_digits[] = { G_MAXINT64,
                                          9,
                                          99,
                                          999,
                                          9999,
                                          99999,
                                          999999,
                                          9999999,
                                          99999999,
                                          999999999,
                                          9999999999,
                                          99999999999,
                                          999999999999,
                                          9999999999999,
                                          99999999999999,
                                          999999999999999,
                                          9999999999999999,
                                          99999999999999999,
                                          999999999999999999,
                                          G_MAXINT64 };

/* A chunk's spans at one detail level, as they are merged to ever coarser resolutions. */
typedef struct
{
  const FnlSpan *spans;
  const FnlTime *longest;
  /* For each span, log2 of the finest resolution at which it merges with the previous span. */
  const guint8 *joins_at;
  guint count;
  guint resolution_bits;
} Stage;

typedef struct
{
  FnlTime longest;
  FnlTime covered;
  FnlTimerId first_timer;
  FnlTimerId last_timer;
  guint flags; /* the bitwise OR of all the spans' flags */
  FnlTimerMask timers;
} Survey;

typedef struct
{
  guint8 *out;
  guint64 pending;
  guint n_pending;
} BitWriter;

static inline guint
bit_length (guint64 value)
{
  return value == 0 ? 0 : 64 - __builtin_clzll (value);
}

static inline guint
count_digits (FnlTime length)
{
  /* 1233 / 4096 is just under log10 (2), so this count of digits is right or one too few. */
  guint digits = MAX (bit_length (length) * 1233 >> 12, 1);

  return digits + (length > fnl_longest_of_digits[digits]);
}

/* The width in bits of a column whose values go up to @largest. Widths above MAX_SHIFTED_BITS are
 * rounded up to 64, so that one load always reads a whole value. */
static guint8
column_width (guint64 largest)
{
  return bit_length (largest) <= MAX_SHIFTED_BITS ? bit_length (largest) : 64;
}

static inline void
write_bits (BitWriter *writer, guint64 value, guint bits)
{
  guint64 word = GUINT64_TO_LE (writer->pending |= value << writer->n_pending);
  guint n_bytes = (writer->n_pending + bits) / 8;

  memcpy (writer->out, &word, sizeof word);
  writer->out += n_bytes;
  writer->pending = n_bytes < 8 ? writer->pending >> (n_bytes * 8) : 0;
  writer->n_pending = (writer->n_pending + bits) % 8;
}

static inline FnlTime
longest_of (const Stage *stage, guint i)
{
  return stage->longest != NULL ? stage->longest[i] : stage->spans[i].end - stage->spans[i].start;
}

/* Sets @joins_at to the resolution at which each span merges with the previous one, and @counts to
 * the number of spans that each resolution leaves. */
static void
find_joins (const Stage *stage, guint8 *restrict joins_at, guint counts[N_RESOLUTIONS])
{
  guint histogram[N_RESOLUTIONS + 1] = { 0 };
  guint64 previous_start = stage->spans[0].start;
  guint64 previous_longest = 0;
  guint remaining = stage->count;

  for (guint i = 0; i < stage->count; i++)
    {
      guint64 start = stage->spans[i].start;
      guint64 longest = longest_of (stage, i);

      joins_at[i] = bit_length ((previous_start ^ start) | previous_longest | longest);
      histogram[joins_at[i]]++;
      previous_start = start;
      previous_longest = longest;
    }
  histogram[joins_at[0]]--;

  for (guint k = 0; k < N_RESOLUTIONS; k++)
    counts[k] = remaining -= histogram[k];
}

/* Merges the spans of @stage at the finest resolution that leaves at most @max_count. The result
 * points into @crown. */
static Stage
merge (const Stage *stage, const guint counts[N_RESOLUTIONS], guint max_count, FnlCrown *crown)
{
  guint resolution_bits = stage->resolution_bits;
  guint count = 0;

  while (counts[resolution_bits] > max_count && resolution_bits + 1 < N_RESOLUTIONS)
    resolution_bits++;

  for (guint i = 0; i < stage->count; count++)
    {
      guint first = i;
      guint best = i;
      FnlTime longest = longest_of (stage, i);

      for (i++; i < stage->count && stage->joins_at[i] <= resolution_bits; i++)
        {
          FnlTime candidate = longest_of (stage, i);

          best = candidate > longest ? i : best;
          longest = MAX (longest, candidate);
        }

      crown->spans[count] = (FnlSpan){
        .start = stage->spans[first].start,
        .end = stage->spans[i - 1].end,
        .timer = stage->spans[best].timer,
        .flags = i - first > 1 ? count_digits (longest) << FNL_SPAN_MERGED_SHIFT
                               : stage->spans[first].flags,
      };
      crown->longest[count] = longest;
      crown->joins_at[count] = stage->joins_at[first];
    }

  crown->count = count;
  crown->resolution_bits = resolution_bits;

  return (Stage){ crown->spans, crown->longest, crown->joins_at, count, resolution_bits };
}

/* Gathers, in one pass over the spans, the figures that a chunk's header and column widths need. */
static Survey
survey (const Stage *stage)
{
  guint8 has_timer[FNL_TIMER_MASK_BITS] = { 0 };
  Survey found = { .first_timer = FNL_ID_NONE };

  for (const FnlSpan *span = stage->spans; span < stage->spans + stage->count; span++)
    {
      found.longest = MAX (found.longest, span->end - span->start);
      found.covered += span->end - span->start;
      found.first_timer = MIN (found.first_timer, span->timer);
      found.last_timer = MAX (found.last_timer, span->timer);
      found.flags |= span->flags;
      has_timer[span->timer % FNL_TIMER_MASK_BITS] = TRUE;
    }

  for (guint word = 0; word < G_N_ELEMENTS (found.timers.words); word++)
    {
      guint64 bits = 0;

      for (guint bit = 64; bit-- > 0;)
        bits = bits << 1 | has_timer[word * 64 + bit];
      found.timers.words[word] = bits;
    }

  return found;
}

/* Lays out the columns of one detail level in @level, from the byte @offset of the chunk on.
 * Returns the offset after them. */
static gsize
plan_level (const Stage *stage,
            const Survey *found,
            const FnlChunk *header,
            gsize offset,
            FnlChunkLevel *level)
{
  level->count = stage->count;
  level->resolution_bits = stage->resolution_bits;
  level->start_bits = column_width (stage->spans[stage->count - 1].start - header->extent.start);
  level->length_bits = column_width (found->longest);
  level->flag_bits = bit_length (found->flags);
  level->timer_bits = bit_length (found->last_timer - header->first_timer) + level->flag_bits;
  level->starts = offset;
  level->lengths = level->starts + (stage->count * level->start_bits + 7) / 8;
  level->timers = level->lengths + (stage->count * level->length_bits + 7) / 8;

  return level->timers + (stage->count * level->timer_bits + 7) / 8;
}

typedef enum
{
  COLUMN_STARTS,
  COLUMN_LENGTHS,
  COLUMN_TIMERS,
} Column;

static inline guint64
get_cell (const FnlSpan *span, Column column, const FnlChunk *header, guint flag_bits)
{
  if (column == COLUMN_TIMERS)
    return (guint64) (span->timer - header->first_timer) << flag_bits | span->flags;

  return column == COLUMN_STARTS ? span->start - header->extent.start : span->end - span->start;
}

/* Each write_bits() depends on the previous one, so for speed it is given two values at once where
 * they fit. */
G_ALWAYS_INLINE static inline void
write_column (const Stage *stage,
              const FnlChunk *header,
              Column column,
              guint flag_bits,
              guint8 *out,
              guint bits)
{
  const FnlSpan *span = stage->spans;
  const FnlSpan *end = span + stage->count;
  BitWriter writer = { out };

  for (; 2 * bits <= MAX_SHIFTED_BITS && span + 1 < end; span += 2)
    write_bits (&writer,
                get_cell (span, column, header, flag_bits)
                    | get_cell (span + 1, column, header, flag_bits) << bits,
                2 * bits);
  for (; span < end; span++)
    write_bits (&writer, get_cell (span, column, header, flag_bits), bits);
}

/* Writes the columns of one detail level. Each write also zeroes the bytes after it, so the columns
 * must be written in order. */
static void
write_level (const Stage *stage, FnlChunk *chunk, FnlChunkLevel level)
{
  const FnlChunk header = *chunk;
  guint8 *bytes = (guint8 *) chunk;

  write_column (stage, &header, COLUMN_STARTS, 0, bytes + level.starts, level.start_bits);
  write_column (stage, &header, COLUMN_LENGTHS, 0, bytes + level.lengths, level.length_bits);
  write_column (stage, &header, COLUMN_TIMERS, level.flag_bits, bytes + level.timers,
                level.timer_bits);
}

static GBytes *
pack_levels (const Stage *stages, guint n_levels)
{
  Survey found = survey (&stages[0]);
  FnlChunk header = {
    .extent = { stages[0].spans[0].start, stages[0].spans[stages[0].count - 1].end },
    .longest = found.longest,
    .covered = found.covered,
    .first_timer = found.first_timer,
    .n_levels = n_levels,
    .timers = found.timers,
  };
  FnlChunkLevel levels[MAX_LEVELS] = { { 0 } };
  gsize size = sizeof header + n_levels * sizeof (FnlChunkLevel);
  FnlChunk *chunk;

  for (guint i = 0; i < n_levels; i++)
    {
      if (i > 0)
        found = survey (&stages[i]);
      size = plan_level (&stages[i], &found, &header, size, &levels[i]);
    }

  /* Pad the size, since loads and stores take 8 bytes at once and chunks may lie end to end. */
  size = (size + 15) / 8 * 8;
  chunk = g_malloc (size);
  memset ((guint8 *) chunk + size - 16, 0, 16);
  *chunk = header;
  memcpy (chunk->levels, levels, n_levels * sizeof (FnlChunkLevel));
  for (guint i = 0; i < n_levels; i++)
    write_level (&stages[i], chunk, levels[i]);

  return g_bytes_new_take (chunk, size);
}

GBytes *
fnl_chunk_pack (const FnlChunkInput *input)
{
  Stage stage = { input->spans, input->longest, NULL, input->count, input->resolution_bits };

  g_return_val_if_fail (input->count > 0 && input->count <= FNL_CHUNK_LENGTH, NULL);

  return pack_levels (&stage, 1);
}

void
fnl_chunk_make_crown (const FnlChunkInput *input, FnlCrown *crown)
{
  guint8 joins_at[FNL_CHUNK_LENGTH];
  guint counts[N_RESOLUTIONS];
  Stage stage = { input->spans, input->longest, joins_at, input->count, input->resolution_bits };

  g_assert (input->count > 0 && input->count <= FNL_CHUNK_LENGTH);

  find_joins (&stage, joins_at, counts);
  merge (&stage, counts, FNL_CROWN_LENGTH, crown);
}

GBytes *
fnl_chunk_pack_tail (const FnlChunkInput *input)
{
  guint8 joins_at[FNL_CHUNK_LENGTH];
  guint counts[N_RESOLUTIONS];
  FnlCrown crowns[MAX_LEVELS - 1];
  Stage stages[MAX_LEVELS] = { { input->spans, input->longest, joins_at, input->count,
                                 input->resolution_bits } };
  guint n_levels = 1;

  g_return_val_if_fail (input->count > 0 && input->count <= FNL_CHUNK_LENGTH, NULL);

  find_joins (&stages[0], joins_at, counts);
  for (guint i = 0; i + 1 < MAX_LEVELS && stages[i].count >= 2 * FNL_ROW_FAN_OUT; i++)
    stages[n_levels++] = merge (&stages[i], counts, stages[i].count / FNL_ROW_FAN_OUT, &crowns[i]);

  return pack_levels (stages, n_levels);
}

/* Unpacks the timers in a loop of their own, since the readers of all three columns do not fit into
 * registers at once. */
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

  /* A fast path for chunks whose spans have no flags, which most are. */
  for (FnlSpan *span = spans; span < spans + count && flag_bits == 0; span++)
    {
      span->timer = first_timer + (FnlTimerId) fnl_bit_reader_next (&timers);
      span->flags = span->depth = 0;
    }

  for (FnlSpan *span = spans; span < spans + count && flag_bits > 0; span++)
    {
      guint64 timer = fnl_bit_reader_next (&timers);

      span->timer = first_timer + (FnlTimerId) (timer >> flag_bits);
      span->flags = timer & ((1U << flag_bits) - 1);
      span->depth = 0;
    }
}
