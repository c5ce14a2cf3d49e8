#include "config.h"

#include "fnl-row.h"

#define VISIT_BATCH 256

void
fnl_row_init_copy (FnlRow *row, const FnlRow *source)
{
  *row = *source;
  for (guint tier = 0; tier < FNL_ROW_N_TIERS; tier++)
    fnl_paged_array_init_copy (&row->tiers[tier], &source->tiers[tier]);
  fnl_paged_array_init_copy (&row->args, &source->args);
  if (row->tail.bytes != NULL)
    g_bytes_ref (row->tail.bytes);
}

void
fnl_row_clear (FnlRow *row)
{
  for (guint tier = 0; tier < FNL_ROW_N_TIERS; tier++)
    fnl_paged_array_clear (&row->tiers[tier]);
  fnl_paged_array_clear (&row->args);
  g_clear_pointer (&row->tail.bytes, g_bytes_unref);
  *row = (FnlRow){ 0 };
}

/* The chunk that has the span @index. */
static const FnlChunk *
get_chunk (const FnlRow *row, guint64 index)
{
  guint64 number = index / FNL_CHUNK_LENGTH;

  return number < row->tiers[0].end
             ? fnl_chunk_ref_get (fnl_paged_array_get (&row->tiers[0], number))
             : row->tail.chunk;
}

static guint64
get_chunk_end (const FnlRow *row, guint64 index)
{
  return MIN ((index / FNL_CHUNK_LENGTH + 1) * FNL_CHUNK_LENGTH, row->end);
}

gboolean
fnl_row_get (const FnlRow *row, guint64 index, FnlSpan *span)
{
  const FnlChunk *chunk;

  if (index < row->first || index >= row->end)
    return FALSE;

  chunk = get_chunk (row, index);
  *span = fnl_chunk_read (chunk, chunk->levels, index % FNL_CHUNK_LENGTH);

  return TRUE;
}

/* The first of the chunks from @low up to @high that ends at or after @time. */
static guint64
search_chunks (const FnlPagedArray *chunks, guint64 low, guint64 high, FnlTime time)
{
  while (low < high)
    {
      guint64 middle = low + (high - low) / 2;

      if (fnl_paged_array_at (chunks, FnlChunkRef, middle)->extent.end < time)
        low = middle + 1;
      else
        high = middle;
    }

  return low;
}

static guint
search_level (const FnlChunk *chunk, const FnlChunkLevel *level, FnlTime time)
{
  guint low = 0;
  guint high = time > chunk->extent.start ? level->count : 0;

  while (low < high)
    {
      guint middle = (low + high) / 2;

      if (fnl_chunk_read (chunk, level, middle).end < time)
        low = middle + 1;
      else
        high = middle;
    }

  return low;
}

guint64
fnl_row_search (const FnlRow *row, FnlTime time)
{
  const FnlPagedArray *chunks = &row->tiers[0];
  guint64 index = search_chunks (chunks, chunks->first, chunks->end, time) * FNL_CHUNK_LENGTH;
  const FnlChunk *chunk;

  if (index >= row->end)
    return row->end;

  chunk = get_chunk (row, index);

  return index + search_level (chunk, chunk->levels, time);
}

guint64
fnl_row_search_start (const FnlRow *row, FnlTime time)
{
  guint64 index = fnl_row_search (row, time);
  FnlSpan span;

  /* Only one span can start before a time and not end before it. */
  return fnl_row_get (row, index, &span) && span.start < time ? index + 1 : index;
}

gboolean
fnl_row_find_longest (const FnlRow *row, FnlRange range, guint64 *index)
{
  guint64 end = fnl_row_search_start (row, range.end + 1);
  FnlTime longest = -1;

  for (guint64 i = fnl_row_search (row, range.start); i < end;)
    {
      const FnlChunk *chunk = get_chunk (row, i);
      guint64 chunk_end = MIN (get_chunk_end (row, i), end);

      for (; i < chunk_end && chunk->longest > longest; i++)
        {
          FnlSpan span = fnl_chunk_read (chunk, chunk->levels, i % FNL_CHUNK_LENGTH);

          if (span.end - span.start > longest)
            {
              longest = span.end - span.start;
              *index = i;
            }
        }
      i = chunk_end;
    }

  return longest >= 0;
}

static void
unpack (const FnlChunk *chunk,
        FnlChunkLevel level,
        guint first,
        guint count,
        FnlSpan *restrict spans)
{
  /* Copying a whole span would first put it together on the stack, and stall on reading it back. */
  for (guint i = 0; i < count; i++)
    {
      FnlSpan span = fnl_chunk_read (chunk, &level, first + i);

      spans[i].start = span.start;
      spans[i].end = span.end;
      spans[i].timer = span.timer;
      spans[i].flags = span.flags;
      spans[i].depth = 0;
    }
}

guint
fnl_row_read (const FnlRow *row, guint64 index, FnlSpan *spans, guint max_spans)
{
  const FnlChunk *chunk;
  guint count;

  if (index < row->first || index >= row->end)
    return 0;

  chunk = get_chunk (row, index);
  count = MIN (get_chunk_end (row, index) - index, max_spans);
  unpack (chunk, chunk->levels[0], index % FNL_CHUNK_LENGTH, count, spans);

  return count;
}

guint64
fnl_row_skip_to_timers (const FnlRow *row, guint64 index, const FnlTimerMask *mask)
{
  for (index = MAX (index, row->first); index < row->end; index = get_chunk_end (row, index))
    {
      const FnlTimerMask *present = &get_chunk (row, index)->timers;

      for (guint i = 0; i < G_N_ELEMENTS (mask->words); i++)
        if (present->words[i] & mask->words[i])
          return index;
    }

  return row->end;
}

typedef struct
{
  const FnlRow *row;
  FnlRange range;
  guint resolution_bits;
  FnlRowVisitFunc func;
  gpointer data;
} Visit;

static void
visit_chunk (const Visit *visit, const FnlChunk *chunk)
{
  const FnlChunkLevel *level = &chunk->levels[chunk->n_levels - 1];
  FnlSpan spans[VISIT_BATCH];
  guint end;

  while (level->resolution_bits > visit->resolution_bits)
    level--;

  end = level->count;
  if (chunk->extent.end > visit->range.end)
    {
      end = search_level (chunk, level, visit->range.end + 1);
      end += fnl_chunk_read (chunk, level, end).start <= visit->range.end;
    }

  for (guint index = search_level (chunk, level, visit->range.start); index < end;
       index += VISIT_BATCH)
    {
      guint count = MIN (end - index, VISIT_BATCH);

      unpack (chunk, *level, index, count, spans);
      visit->func (spans, count, visit->data);
    }
}

static void
visit_tier (const Visit *visit, guint tier, guint64 first, guint64 end)
{
  const FnlPagedArray *chunks = &visit->row->tiers[tier];

  for (guint64 i = search_chunks (chunks, MAX (first, chunks->first), end, visit->range.start);
       i < end; i++)
    {
      const FnlChunkRef *ref = fnl_paged_array_get (chunks, i);
      const FnlChunk *chunk;

      if (ref->extent.start > visit->range.end)
        break;

      chunk = fnl_chunk_ref_get (ref);
      if (tier == 0 || chunk->levels[0].resolution_bits <= visit->resolution_bits)
        visit_chunk (visit, chunk);
      else
        visit_tier (visit, tier - 1, i * FNL_ROW_FAN_OUT, (i + 1) * FNL_ROW_FAN_OUT);
    }
}

void
fnl_row_visit (const FnlRow *row,
               FnlRange range,
               FnlTime resolution,
               FnlRowVisitFunc func,
               gpointer data)
{
  Visit visit = { row, range, 63 - __builtin_clzll (MAX (resolution, 1)), func, data };
  guint64 covered = 0;

  /* Each tier adds the chunks that the one above does not sum up yet. */
  for (guint tier = FNL_ROW_N_TIERS; tier-- > 0;)
    {
      visit_tier (&visit, tier, covered, row->tiers[tier].end);
      covered = row->tiers[tier].end * FNL_ROW_FAN_OUT;
    }

  if (row->tail.chunk != NULL)
    visit_chunk (&visit, row->tail.chunk);
}

gsize
fnl_row_get_memory_size (const FnlRow *row)
{
  gsize size = sizeof *row + fnl_paged_array_get_memory_size (&row->args);

  for (guint tier = 0; tier < FNL_ROW_N_TIERS; tier++)
    size += fnl_paged_array_get_memory_size (&row->tiers[tier]);

  return size + (row->tail.bytes != NULL ? g_bytes_get_size (row->tail.bytes) : 0);
}

void
fnl_row_cursor_init (FnlRowCursor *cursor, const FnlRow *row, guint64 index)
{
  *cursor = (FnlRowCursor){ .index = MAX (index, row->first), .row = row };
}

gboolean
fnl_row_cursor_enter_chunk (FnlRowCursor *cursor)
{
  if (cursor->index >= cursor->row->end)
    return FALSE;

  cursor->chunk = get_chunk (cursor->row, cursor->index);
  cursor->chunk_end = get_chunk_end (cursor->row, cursor->index);

  return TRUE;
}
