#include "config.h"

#include "fnl-row.h"

#define VISIT_BATCH 256

void
fnl_row_init_copy (FnlRow *row, const FnlRow *source)
{
  *row = *source;
  row->tiers = g_memdup2 (source->tiers, source->n_tiers * sizeof (FnlRowTier));
  for (guint i = 0; i < row->n_tiers; i++)
    {
      fnl_paged_array_init_copy (&row->tiers[i].chunks, &source->tiers[i].chunks);
      if (row->tiers[i].tail.bytes != NULL)
        g_bytes_ref (row->tiers[i].tail.bytes);
    }
  fnl_paged_array_init_copy (&row->args, &source->args);
}

void
fnl_row_clear (FnlRow *row)
{
  for (guint i = 0; i < row->n_tiers; i++)
    {
      fnl_paged_array_clear (&row->tiers[i].chunks);
      g_clear_pointer (&row->tiers[i].tail.bytes, g_bytes_unref);
    }
  g_free (row->tiers);
  fnl_paged_array_clear (&row->args);
  *row = (FnlRow){ 0 };
}

/* The chunk @number of @tier. The number after the last full chunk gives the tier's tail. */
static const FnlChunkRef *
get_ref (const FnlRowTier *tier, guint64 number)
{
  return number < tier->chunks.end ? fnl_paged_array_get (&tier->chunks, number) : &tier->tail;
}

/* The chunk that has the span @index. */
static const FnlChunk *
get_chunk (const FnlRow *row, guint64 index)
{
  return fnl_chunk_ref_get (get_ref (row->tiers, index / FNL_CHUNK_LENGTH));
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

FnlTime
fnl_row_get_start_near (const FnlRow *row, guint64 index)
{
  return get_ref (row->tiers, index / FNL_CHUNK_LENGTH)->extent.start;
}

/* The index of the first of @chunks that ends at or after @time, or `chunks->end`. */
static guint64
search_chunks (const FnlPagedArray *chunks, FnlTime time)
{
  guint64 low = chunks->first;
  guint64 high = chunks->end;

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
  const FnlChunk *chunk;
  guint64 index;

  if (row->n_tiers == 0)
    return row->end;

  index = search_chunks (&row->tiers[0].chunks, time) * FNL_CHUNK_LENGTH;
  if (index >= row->end)
    return row->end;

  chunk = get_chunk (row, index);

  return MAX (row->first, index + search_level (chunk, chunk->levels, time));
}

guint64
fnl_row_search_start (const FnlRow *row, FnlTime time)
{
  guint64 index = fnl_row_search (row, time);
  FnlSpan span;

  /* Spans of a row do not overlap, so at most one starts before @time and ends at or after it. */
  return fnl_row_get (row, index, &span) && span.start < time ? index + 1 : index;
}

/* The first chunk that ends at or after @time, or NULL. */
static const FnlChunkRef *
find_chunk (const FnlRow *row, FnlTime time)
{
  const FnlChunkRef *ref;

  if (row->n_tiers == 0)
    return NULL;

  ref = get_ref (row->tiers, search_chunks (&row->tiers[0].chunks, time));

  return ref->bytes != NULL && ref->extent.end >= time ? ref : NULL;
}

static gboolean
lies_within (FnlRange range, const FnlChunkRef *ref)
{
  return ref->extent.start < range.start && ref->extent.end > range.end;
}

gboolean
fnl_row_touches (const FnlRow *row, FnlRange range)
{
  const FnlChunkRef *ref = find_chunk (row, range.start);
  const FnlChunk *chunk;
  guint index;

  if (ref == NULL || !lies_within (range, ref))
    return ref != NULL && ref->extent.start <= range.end;

  /* A damaged chunk reads as empty whatever its extent says, so the search may find no span, and
   * its result must be checked. */
  chunk = fnl_chunk_ref_get (ref);
  index = search_level (chunk, chunk->levels, range.start);

  return index < chunk->levels->count
         && fnl_chunk_read (chunk, chunk->levels, index).start <= range.end;
}

/* Asks the system to read a stored chunk from the disk, without waiting for it. */
static void
prefetch_chunk (const FnlChunkRef *ref)
{
  if (ref->store != NULL)
    fnl_store_prefetch (ref->bytes);
}

void
fnl_row_prefetch_touches (const FnlRow *row, FnlRange range)
{
  const FnlChunkRef *ref = find_chunk (row, range.start);

  if (ref != NULL && lies_within (range, ref))
    prefetch_chunk (ref);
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

FnlTime
fnl_row_measure (const FnlRow *row, FnlRange range)
{
  guint64 end = fnl_row_search_start (row, range.end);
  FnlTime covered = 0;

  for (guint64 i = fnl_row_search (row, range.start); i < end; i = get_chunk_end (row, i))
    {
      const FnlChunkRef *ref = get_ref (row->tiers, i / FNL_CHUNK_LENGTH);
      const FnlChunk *chunk;

      if (i % FNL_CHUNK_LENGTH == 0 && ref->extent.start >= range.start
          && ref->extent.end <= range.end)
        {
          covered += ref->covered;
          continue;
        }

      chunk = fnl_chunk_ref_get (ref);
      for (guint64 j = i; j < MIN (get_chunk_end (row, i), end); j++)
        {
          FnlSpan span = fnl_chunk_read (chunk, chunk->levels, j % FNL_CHUNK_LENGTH);

          covered += fnl_span_get_length_in (&span, range);
        }
    }

  return covered;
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
  fnl_chunk_unpack (chunk, chunk->levels, index % FNL_CHUNK_LENGTH, count, spans);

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
  FnlRowVisitFunc func; /* NULL to only prefetch the chunks */
  gpointer data;
} Visit;

static void
give_spans (const Visit *visit, const FnlChunkRef *ref)
{
  const FnlChunk *chunk = fnl_chunk_ref_get (ref);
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

      fnl_chunk_unpack (chunk, level, index, count, spans);
      visit->func (spans, count, visit->data);
    }
}

/* Visits the chunk @number of @tier if its resolution is fine enough, or else recurses into the
 * chunks that it covers in the tier below. */
static void
descend (const Visit *visit, const FnlRowTier *tier, guint64 number)
{
  const FnlChunkRef *ref = get_ref (tier, number);
  const FnlPagedArray *below;

  if (ref->bytes == NULL || ref->extent.end < visit->range.start
      || ref->extent.start > visit->range.end)
    return;

  if (ref->resolution_bits <= visit->resolution_bits || tier == visit->row->tiers)
    {
      if (visit->func != NULL)
        give_spans (visit, ref);
      else
        prefetch_chunk (ref);
      return;
    }

  below = &tier[-1].chunks;
  for (guint64 i = MAX (number * FNL_ROW_FAN_OUT, below->first);
       i < MIN ((number + 1) * FNL_ROW_FAN_OUT, below->end); i++)
    descend (visit, tier - 1, i);
}

/* The tails of the tiers, from the highest tier down, cover the whole row in order, so the visit
 * descends from each. A row without detail levels has only tier 0, whose full chunks are visited
 * first. */
void
fnl_row_visit (const FnlRow *row,
               FnlRange range,
               FnlTime resolution,
               FnlRowVisitFunc func,
               gpointer data)
{
  Visit visit = { row, range, 63 - __builtin_clzll (MAX (resolution, 1)), func, data };
  FnlSpan first;

  /* Start at the row's first remaining span, since chunks may still hold spans that a flight
   * recorder has dropped. */
  if (row->first > 0)
    visit.range.start =
        fnl_row_get (row, row->first, &first) ? MAX (range.start, first.start) : G_MAXINT64;

  if (row->n_tiers == 1)
    for (guint64 i = row->tiers->chunks.first; i < row->tiers->chunks.end; i++)
      descend (&visit, row->tiers, i);

  for (guint i = row->n_tiers; i-- > 0;)
    descend (&visit, &row->tiers[i], row->tiers[i].chunks.end);
}

void
fnl_row_prefetch (const FnlRow *row, FnlRange range, FnlTime resolution)
{
  fnl_row_visit (row, range, resolution, NULL, NULL);
}

gsize
fnl_row_get_memory_size (const FnlRow *row)
{
  gsize size = sizeof *row + fnl_paged_array_get_memory_size (&row->args);

  for (guint i = 0; i < row->n_tiers; i++)
    {
      const FnlRowTier *tier = &row->tiers[i];

      size += sizeof *tier + fnl_paged_array_get_memory_size (&tier->chunks)
              + (tier->tail.bytes != NULL ? g_bytes_get_size (tier->tail.bytes) : 0);
    }

  return size;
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
