/* The spans at one depth of a lane: sorted, not overlapping, and numbered from 0. */

#pragma once

#include "fnl-blob-arena.h"
#include "fnl-chunk-ref.h"

/* A chunk of tier 0 holds the original spans. A chunk of a higher tier holds the merged spans of
 * this many chunks of the tier below. */
#define FNL_ROW_FAN_OUT 6

typedef struct
{
  FnlPagedArray chunks; /* FnlChunkRef */
  FnlChunkRef tail;     /* the last spans of the tier, which do not fill a chunk yet */
} FnlRowTier;

/* A zero-filled struct is an empty row. */
typedef struct
{
  guint64 first; /* the index of the first span; above 0 once old spans were dropped */
  guint64 end;

  /* private */
  FnlRowTier *tiers;
  guint n_tiers;
  FnlPagedArray args; /* packed FnlRowArgs, only for the spans that have arguments */
} FnlRow;

typedef struct
{
  gint64 index;
  FnlBlobRef args;
} FnlRowArgs;

void fnl_row_init_copy (FnlRow *row, const FnlRow *source);
void fnl_row_clear (FnlRow *row);

/* Reads the span @index. Returns FALSE if there is none, or it was dropped. */
gboolean fnl_row_get (const FnlRow *row, guint64 index, FnlSpan *span);

/* The start time of the chunk that holds the span @index. It approximates the span's start without
 * reading from the disk. */
FnlTime fnl_row_get_start_near (const FnlRow *row, guint64 index);

/* The index of the first span that ends at or after @time, or `row->end`. */
guint64 fnl_row_search (const FnlRow *row, FnlTime time);

/* The index of the first span that starts at or after @time, or `row->end`. */
guint64 fnl_row_search_start (const FnlRow *row, FnlTime time);

/* Whether any span touches @range, its edges included. A chunk is read only if @range lies wholly
 * within it; fnl_row_prefetch_touches() prefetches that chunk from the disk. */
gboolean fnl_row_touches (const FnlRow *row, FnlRange range);
void fnl_row_prefetch_touches (const FnlRow *row, FnlRange range);

/* The longest span that touches @range, its edges included. */
gboolean fnl_row_find_longest (const FnlRow *row, FnlRange range, guint64 *index);

/* The time within @range that the row's spans cover. Only the chunks at its edges are read. */
FnlTime fnl_row_measure (const FnlRow *row, FnlRange range);

/* Unpacks up to @max_spans from @index on, stopping at the end of a chunk. Returns how many. */
guint fnl_row_read (const FnlRow *row, guint64 index, FnlSpan *spans, guint max_spans);

/* Moves @index past the chunks that have none of the timers of @mask. */
guint64 fnl_row_skip_to_timers (const FnlRow *row, guint64 index, const FnlTimerMask *mask);

typedef void (*FnlRowVisitFunc) (const FnlSpan *spans, guint n_spans, gpointer data);

/* Visits the spans that touch @range, in order and in batches. Neighbours shorter than @resolution
 * may be merged, so the cost is proportional to the range's length divided by @resolution,
 * if the row was made with detail levels. */
void fnl_row_visit (const FnlRow *row,
                    FnlRange range,
                    FnlTime resolution,
                    FnlRowVisitFunc func,
                    gpointer data);

/* Asks the disk for the chunks that fnl_row_visit() would read, without waiting for them. */
void fnl_row_prefetch (const FnlRow *row, FnlRange range, FnlTime resolution);

gsize fnl_row_get_memory_size (const FnlRow *row);

/* Reads a row one span after another. */
typedef struct
{
  guint64 index; /* the index of the next span */

  /* private */
  const FnlRow *row;
  const FnlChunk *chunk;
  guint64 chunk_end;
} FnlRowCursor;

void fnl_row_cursor_init (FnlRowCursor *cursor, const FnlRow *row, guint64 index);
gboolean fnl_row_cursor_enter_chunk (FnlRowCursor *cursor);

static inline gboolean
fnl_row_cursor_next (FnlRowCursor *cursor, FnlSpan *span)
{
  if (G_UNLIKELY (cursor->index >= cursor->chunk_end) && !fnl_row_cursor_enter_chunk (cursor))
    return FALSE;

  *span = fnl_chunk_read (cursor->chunk, cursor->chunk->levels, cursor->index++ % FNL_CHUNK_LENGTH);

  return TRUE;
}
