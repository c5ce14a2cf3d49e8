#include "config.h"

#include "fnl-chunk-private.h"

/* At a resolution of 2^k, neighbours merge when both are shorter than that and start in the same
 * cell of a grid that is 2^k wide. So a long span is never swallowed, what is drawn does not depend
 * on where the view starts, and one pass tells how many spans each resolution would leave. */

#define N_RESOLUTIONS 64
/* A level is kept when it leaves at most this part of the one before. */
#define MIN_SHRINKAGE 7
#define MAX_LEVELS 5
#define LEVEL_CAPACITY (FNL_CHUNK_LENGTH / MIN_SHRINKAGE)

G_STATIC_ASSERT (LEVEL_CAPACITY >= FNL_CROWN_LENGTH);

/* Spans on their way through ever coarser resolutions. */
typedef struct
{
  const FnlSpan *spans;
  const FnlTime *longest;
  const guint8 *joins_at; /* the finest resolution at which each merges with the one before */
  guint count;
} Stage;

typedef struct
{
  FnlSpan spans[LEVEL_CAPACITY];
  FnlTime longest[LEVEL_CAPACITY];
  guint8 joins_at[LEVEL_CAPACITY];
} StageBuffer;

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

/* A value must be reachable by one 8-byte load from the byte that it starts in. */
static guint8
column_width (guint64 largest)
{
  return bit_length (largest) <= 56 ? bit_length (largest) : 64;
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

/* Fills in @header, @joins_at, and how many spans each resolution leaves. */
static void
survey (const Stage *stage, FnlChunk *header, guint8 *joins_at, guint counts[N_RESOLUTIONS])
{
  guint histogram[N_RESOLUTIONS + 1] = { 0 };
  guint64 previous_start = stage->spans[0].start;
  guint64 previous_longest = 0;
  FnlTimerId first_timer = FNL_ID_NONE;
  FnlTime overall_longest = 0;
  guint remaining = stage->count;

  for (guint i = 0; i < stage->count; i++)
    {
      const FnlSpan *span = &stage->spans[i];
      FnlTime longest = longest_of (stage, i);

      joins_at[i] = bit_length ((previous_start ^ (guint64) span->start) | previous_longest
                                | (guint64) longest);
      histogram[joins_at[i]]++;
      previous_start = span->start;
      previous_longest = longest;
      overall_longest = MAX (overall_longest, longest);
      first_timer = MIN (first_timer, span->timer);
      fnl_timer_mask_add (&header->timers, span->timer);
    }
  histogram[joins_at[0]]--;

  for (guint k = 0; k < N_RESOLUTIONS; k++)
    counts[k] = remaining -= histogram[k];

  header->extent = (FnlRange){ stage->spans[0].start, stage->spans[stage->count - 1].end };
  header->longest = overall_longest;
  header->first_timer = first_timer;
}

static Stage
merge (const Stage *stage, guint resolution_bits, StageBuffer *buffer)
{
  guint count = 0;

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

      buffer->spans[count] = (FnlSpan){
        .start = stage->spans[first].start,
        .end = stage->spans[i - 1].end,
        .timer = stage->spans[best].timer,
        .flags = i - first > 1 ? FNL_SPAN_MERGED : stage->spans[first].flags,
      };
      buffer->longest[count] = longest;
      buffer->joins_at[count] = stage->joins_at[first];
    }

  return (Stage){ buffer->spans, buffer->longest, buffer->joins_at, count };
}

/* Places the columns of @stage at @offset, and returns the offset after them. */
static gsize
plan_level (const Stage *stage, const FnlChunk *header, gsize offset, FnlChunkLevel *level)
{
  guint64 lengths = 0;
  guint64 timers = 0;
  guint flags = 0;

  for (guint i = 0; i < stage->count; i++)
    {
      lengths |= stage->spans[i].end - stage->spans[i].start;
      timers |= stage->spans[i].timer - header->first_timer;
      flags |= stage->spans[i].flags;
    }

  level->count = stage->count;
  level->start_bits = column_width (stage->spans[stage->count - 1].start - header->extent.start);
  level->length_bits = column_width (lengths);
  level->flag_bits = bit_length (flags);
  level->timer_bits = bit_length (timers) + level->flag_bits;
  level->starts = offset;
  level->lengths = level->starts + (stage->count * level->start_bits + 7) / 8;
  level->timers = level->lengths + (stage->count * level->length_bits + 7) / 8;

  return level->timers + (stage->count * level->timer_bits + 7) / 8;
}

/* Each write spills zeros into what follows, so the columns are filled in order. */
static void
write_level (const Stage *stage, FnlChunk *chunk, FnlChunkLevel level)
{
  BitWriter starts = { (guint8 *) chunk + level.starts };
  BitWriter lengths = { (guint8 *) chunk + level.lengths };
  BitWriter timers = { (guint8 *) chunk + level.timers };
  const FnlSpan *end = stage->spans + stage->count;
  FnlTime base = chunk->extent.start;
  FnlTimerId first_timer = chunk->first_timer;

  for (const FnlSpan *span = stage->spans; span < end; span++)
    write_bits (&starts, span->start - base, level.start_bits);
  for (const FnlSpan *span = stage->spans; span < end; span++)
    write_bits (&lengths, span->end - span->start, level.length_bits);
  for (const FnlSpan *span = stage->spans; span < end; span++)
    write_bits (&timers, (guint64) (span->timer - first_timer) << level.flag_bits | span->flags,
                level.timer_bits);
}

static void
fill_crown (const Stage *stage, guint resolution_bits, FnlCrown *crown)
{
  StageBuffer buffer;
  Stage merged = merge (stage, resolution_bits, &buffer);

  memcpy (crown->spans, merged.spans, merged.count * sizeof (FnlSpan));
  memcpy (crown->longest, merged.longest, merged.count * sizeof (FnlTime));
  crown->count = merged.count;
  crown->resolution_bits = resolution_bits;
}

GBytes *
fnl_chunk_pack (const FnlChunkInput *input, FnlCrown *crown)
{
  guint8 joins_at[FNL_CHUNK_LENGTH];
  guint counts[N_RESOLUTIONS];
  StageBuffer buffers[MAX_LEVELS - 1];
  Stage stages[MAX_LEVELS] = { { input->spans, input->longest, joins_at, input->count } };
  FnlChunkLevel levels[MAX_LEVELS] = { { .resolution_bits = input->resolution_bits } };
  FnlChunk header = { .n_levels = 1 };
  FnlChunk *chunk;
  gsize size;

  g_return_val_if_fail (input->count > 0 && input->count <= FNL_CHUNK_LENGTH, NULL);

  survey (&stages[0], &header, joins_at, counts);

  for (guint k = input->resolution_bits; k < N_RESOLUTIONS; k++)
    {
      const Stage *finer = &stages[header.n_levels - 1];

      if (crown != NULL && counts[k] <= FNL_CROWN_LENGTH)
        fill_crown (finer, k, g_steal_pointer (&crown));

      if (header.n_levels < MAX_LEVELS && counts[k] * MIN_SHRINKAGE <= finer->count)
        {
          stages[header.n_levels] = merge (finer, k, &buffers[header.n_levels - 1]);
          levels[header.n_levels++].resolution_bits = k;
        }
    }

  size = sizeof header + header.n_levels * sizeof (FnlChunkLevel);
  for (guint i = 0; i < header.n_levels; i++)
    size = plan_level (&stages[i], &header, size, &levels[i]);

  /* Loads and stores take 8 bytes at a time, and chunks may be laid end to end. */
  size = (size + 15) / 8 * 8;
  chunk = g_malloc (size);
  memset ((guint8 *) chunk + size - 16, 0, 16);
  *chunk = header;
  memcpy (chunk->levels, levels, header.n_levels * sizeof (FnlChunkLevel));
  for (guint i = 0; i < header.n_levels; i++)
    write_level (&stages[i], chunk, levels[i]);

  return g_bytes_new_take (chunk, size);
}
