/* Measures spans row by row, since a walk of the tree would mispredict a branch at almost every
 * span. It takes a batch of a row's spans, then all their children in batches, and so on down. A
 * batch is finished when the row below has no more children for it. */

#include "config.h"

#include "fnl-span-meter.h"

#include "spans/fnl-span-walker.h"

/* How many spans the search for a parent compares at once. */
#define LOOKAHEAD 6

/* Rows are grouped into bands of this many. A span's Bloom filter holds only the timers of its
 * ancestors in the same band, so that it does not fill up. */
#define BAND_DEPTH 16

/* Finding recursion takes one Bloom filter test for every BAND_DEPTH rows above a span. To bound
 * that cost, spans from this depth on are measured one at a time, and look their timers up in
 * `deep_depths`. */
#define DEEP_DEPTH (4 * BAND_DEPTH)

/* The state of one row. */
typedef struct Level
{
  const struct Level *above; /* the row above; NULL for the dummy root above the first row */
  /* The nearest ancestor row outside this row's group of BAND_DEPTH rows. */
  const struct Level *above_band;

  guint64 index; /* the index in the row of the next span to unpack */
  guint64 end_index;
  gboolean is_started;

  guint n_unpacked;
  guint first; /* the current batch is the unpacked spans from `first` up to `end` */
  guint end;
  guint parent; /* the first span of the batch that may get further children */

  FnlSpan spans[FNL_METER_BATCH];
  /* The end time of each span of the batch, then sentinels that stop the search for a parent. */
  FnlTime ends[FNL_METER_BATCH + LOOKAHEAD];
  FnlMeasure measures[FNL_METER_BATCH];
  /* For each span, a Bloom filter for finding recursion: its timer, and its ancestors' timers
   * within the same group of BAND_DEPTH rows. */
  guint64 filters[FNL_METER_BATCH];
  /* For each span, the index of its parent in the level `above`. */
  guint16 parents[FNL_METER_BATCH];
  /* For each span, the index of its ancestor in the level `above_band`. */
  guint16 band_parents[FNL_METER_BATCH];
} Level;

struct _FnlSpanMeter
{
  const FnlTimerId *canonical;
  GPtrArray *levels; /* Level, by depth */
  /* guint16, indexed by timer id: the depth of the timer's latest outermost span, counting only the
   * rows from DEEP_DEPTH on. */
  GArray *deep_depths;
  Level top; /* a dummy root, whose one span is the parent of the outermost spans */
};

FnlTimerId *
fnl_session_dup_canonical_timers (const FnlSession *session)
{
  FnlTimerId *canonical = g_new (FnlTimerId, session->timers.end);

  for (FnlTimerId id = 0; id < session->timers.end; id++)
    canonical[id] = fnl_session_get_timer (session, id)->canonical;

  return canonical;
}

/* Ends the batch of @level before the span @end. */
static void
end_batch (Level *level, guint end)
{
  level->parent = level->first;
  level->end = end;
  for (guint i = end; i < end + LOOKAHEAD; i++)
    level->ends[i] = G_MAXINT64;
}

FnlSpanMeter *
fnl_span_meter_new (const FnlTimerId *canonical)
{
  FnlSpanMeter *self = g_new0 (FnlSpanMeter, 1);

  self->canonical = canonical;
  self->levels = g_ptr_array_new_with_free_func (g_free);
  self->deep_depths = g_array_new (FALSE, TRUE, sizeof (guint16));
  self->top.spans[0] = (FnlSpan){ -FNL_TIME_LIMIT, FNL_TIME_LIMIT };
  self->top.ends[0] = FNL_TIME_LIMIT;
  end_batch (&self->top, 1);

  return self;
}

void
fnl_span_meter_free (FnlSpanMeter *self)
{
  g_ptr_array_unref (self->levels);
  g_array_unref (self->deep_depths);
  g_free (self);
}

/* The two bits that stand for @timer in a Bloom filter. */
static inline guint64
get_filter_bits (FnlTimerId timer)
{
  guint64 hash = timer * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15);

  return G_GUINT64_CONSTANT (1) << (hash >> 58) | G_GUINT64_CONSTANT (1) << (hash >> 32 & 63);
}

static inline gboolean
is_band_start (guint depth)
{
  return depth % BAND_DEPTH == 0 && depth <= DEEP_DEPTH;
}

/* Whether the span @index of @level, or one of its ancestors, has @timer. */
static gboolean
path_has_timer (const Level *level, guint index, FnlTimerId timer)
{
  guint64 bits = get_filter_bits (timer);

  while (level->above != NULL)
    if ((level->filters[index] & bits) != bits)
      {
        index = level->band_parents[index];
        level = level->above_band;
      }
    else if (level->measures[index].timer == timer)
      return TRUE;
    else
      {
        index = level->parents[index];
        level = level->above;
      }

  return FALSE;
}

/* The index of the first span of @above, from @index on, that ends at or after @time. The number of
 * spans to skip is unpredictable, so they are counted without branching. */
static inline gsize
skip_ended (const Level *above, gsize index, FnlTime time)
{
  const FnlTime *ends = above->ends;

  G_STATIC_ASSERT (LOOKAHEAD == 6);

  while (G_UNLIKELY (ends[index + 5] < time))
    index += 6;

  return index + ((ends[index] < time) + (gsize) (ends[index + 1] < time))
         + ((ends[index + 2] < time) + (gsize) (ends[index + 3] < time)) + (ends[index + 4] < time);
}

/* Forms the next batch of @level from up to @max_length unpacked spans that are children of the
 * batch of @above, and records their parents. Returns FALSE if no span was taken or skipped. */
static gboolean
take_children (Level *restrict level, Level *restrict above, gsize max_length)
{
  gsize parent = above->parent;
  gsize first = level->end;
  gsize end = MIN (first + max_length, level->n_unpacked);
  gsize i;

  level->first = first;
  for (i = first; i < end; i++)
    {
      const FnlSpan *span = &level->spans[i];

      parent = skip_ended (above, parent, span->start);
      while (G_UNLIKELY (above->ends[parent] == span->start)
             && !fnl_span_holds (&above->spans[parent], span))
        parent++;
      if (parent >= above->end)
        break;

      /* The span's parent was dropped with an older chunk. Skip the span, but end the batch first
       * if it has begun, since a batch has no holes. */
      if (G_UNLIKELY (span->start < above->spans[parent].start))
        {
          if (i > level->first)
            break;

          level->first++;
        }

      level->parents[i] = parent;
      level->ends[i] = span->end;
    }

  above->parent = parent;
  end_batch (level, i);

  return i > first;
}

/* Initialises the measures of the batch of @level, and subtracts each span's time from its parent's
 * exclusive time. These are separate loops, because a store to a parent stalls the loads after
 * it. */
static void
measure_batch (Level *restrict level,
               Level *restrict above,
               guint depth,
               FnlRange range,
               const FnlTimerId *canonical)
{
  gboolean starts_band = is_band_start (depth);
  guint64 kept_bits = starts_band ? 0 : G_MAXUINT64;

  for (gsize i = level->first; i < level->end; i++)
    {
      const FnlSpan *span = &level->spans[i];
      FnlTimerId timer = canonical[span->timer];
      guint64 bits = get_filter_bits (timer);
      guint64 filter = above->filters[level->parents[i]] & kept_bits;
      FnlTime length = span->end - span->start;

      if (G_UNLIKELY (span->start < range.start || span->end > range.end))
        length = fnl_span_get_length_in (span, range);

      level->filters[i] = filter | bits;
      level->measures[i] = (FnlMeasure){ length, length, { span->start }, timer, depth };
      if (G_UNLIKELY ((filter & bits) == bits || depth >= BAND_DEPTH) && depth < DEEP_DEPTH
          && path_has_timer (above, level->parents[i], timer))
        level->measures[i].inclusive = FNL_RECURSIVE;
    }

  for (gsize i = level->first; i < level->end; i++)
    above->measures[level->parents[i]].exclusive -= level->measures[i].exclusive;

  for (gsize i = level->first; i < level->end && depth >= BAND_DEPTH; i++)
    level->band_parents[i] =
        starts_band ? level->parents[i] : above->band_parents[level->parents[i]];
}

/* Marks a span as recursive if an ancestor has its timer. This is for a @level at DEEP_DEPTH or
 * deeper, whose batch is that one span. */
static void
find_deep_recursion (FnlSpanMeter *self, Level *level)
{
  FnlMeasure *measure = &level->measures[level->first];
  const Level *outer;
  guint16 *depth;

  if (measure->timer >= self->deep_depths->len)
    g_array_set_size (self->deep_depths, measure->timer + 1);
  depth = &g_array_index (self->deep_depths, guint16, measure->timer);

  /* `deep_depths` is never cleared, so an entry is valid only if the ancestor at that depth still
   * has the timer. */
  outer = *depth >= DEEP_DEPTH && *depth < measure->depth ? self->levels->pdata[*depth] : NULL;
  if (outer != NULL && outer->measures[outer->first].timer == measure->timer)
    {
      measure->inclusive = FNL_RECURSIVE;
      return;
    }

  *depth = measure->depth;
  if (path_has_timer (level->above_band, level->band_parents[level->first], measure->timer))
    measure->inclusive = FNL_RECURSIVE;
}

/* Returns the Level at @depth, refilled with the slice's next spans if its buffer is used up. */
static Level *
prepare_level (FnlSpanMeter *self, const FnlLaneSlice *slice, guint depth)
{
  const FnlRow *row = &slice->track->lanes[slice->lane].rows[depth];
  Level *level;

  if (depth == self->levels->len)
    {
      level = g_new0 (Level, 1);
      level->above = depth > 0 ? g_ptr_array_index (self->levels, depth - 1) : &self->top;
      level->above_band = is_band_start (depth) ? level->above : level->above->above_band;
      g_ptr_array_add (self->levels, level);
    }

  level = g_ptr_array_index (self->levels, depth);
  if (!level->is_started)
    {
      level->is_started = TRUE;
      level->index = fnl_row_search (row, slice->starts.start);
      level->end_index = fnl_row_search_start (row, slice->starts.end);
      level->end = level->n_unpacked = 0;
    }

  if (level->end == level->n_unpacked && level->index < level->end_index)
    {
      level->n_unpacked = fnl_row_read (row, level->index, level->spans,
                                        MIN (level->end_index - level->index, FNL_METER_BATCH));
      level->index += level->n_unpacked;
      level->end = 0;
    }

  return level;
}

/* Passes the measures of the batch of @level to @func. Call it once all the batch's children in the
 * slice have been measured. */
static void
finish_batch (Level *level, const FnlLaneSlice *slice, FnlMeasureFunc func, gpointer data)
{
  guint first = level->first;
  FnlMeasure *last;
  FnlRange later;
  const FnlRow *below;

  /* Leave out spans that started before the slice: they were read only as parents of later ones. */
  while (first < level->end && !fnl_lane_slice_has_span (slice, &level->spans[first]))
    first++;
  if (first == level->end)
    return;

  /* The last span may have children that start after the slice. Subtract those from its exclusive
   * time too. */
  last = &level->measures[level->end - 1];
  later = (FnlRange){ slice->starts.end, MIN (level->spans[level->end - 1].end, slice->range.end) };
  if (later.start < later.end
      && (below = fnl_track_get_row (slice->track, slice->lane, last->depth + 1)) != NULL)
    {
      FnlSpan child;

      if (fnl_row_get (below, fnl_row_search_start (below, later.start), &child)
          && child.start < later.end)
        last->exclusive -= fnl_row_measure (below, (FnlRange){ child.start, later.end });
    }

  func (slice, level->measures + first, level->end - first, data);
}

void
fnl_span_meter_run (FnlSpanMeter *self,
                    const FnlLaneSlice *slice,
                    FnlMeasureFunc func,
                    gpointer data,
                    GCancellable *cancellable)
{
  guint n_rows = MIN (slice->track->lanes[slice->lane].n_rows, slice->max_rows ?: FNL_MAX_DEPTH);
  guint depth = 0;

  self->top.parent = 0;
  self->top.measures[0].exclusive = G_MAXINT64;

  while (!g_cancellable_is_cancelled (cancellable))
    {
      Level *above = depth > 0 ? g_ptr_array_index (self->levels, depth - 1) : &self->top;
      Level *level = depth < n_rows ? prepare_level (self, slice, depth) : NULL;
      gboolean is_deep = depth >= DEEP_DEPTH;

      if (level != NULL && take_children (level, above, is_deep ? 1 : FNL_METER_BATCH))
        {
          measure_batch (level, above, depth++, slice->range, self->canonical);
          if (is_deep && level->first < level->end)
            find_deep_recursion (self, level);
        }
      else if (depth-- > 0)
        finish_batch (above, slice, func, data);
      else
        break;
    }

  for (guint i = 0; i < self->levels->len && ((Level *) self->levels->pdata[i])->is_started; i++)
    ((Level *) self->levels->pdata[i])->is_started = FALSE;
}
