/* A walk of the tree would mispredict a branch at almost every span, so this goes row by row. It
 * takes a batch of a row's spans, then all their children in batches, and so on down. A batch is
 * finished when the row below has no more children for it. */

#include "config.h"

#include "fnl-span-meter.h"

#include "spans/fnl-span-walker.h"

/* How many spans the search for a parent compares at once. */
#define LOOKAHEAD 6

/* A Bloom filter holds the timers of at most this many levels, so that it does not fill up. */
#define BAND_DEPTH 16

/* The search through filters takes longer with each band. So the levels from this depth on are one
 * last band, whose batches have a single span, and whose timers are looked up in a table. */
#define DEEP_DEPTH (4 * BAND_DEPTH)

/* The state of one row. */
typedef struct Level
{
  const struct Level *above;      /* NULL for the stand-in above the first row */
  const struct Level *above_band; /* the nearest level that its filters leave out */

  guint64 index; /* the next span to unpack */
  guint64 end_index;
  gboolean is_started;

  guint n_unpacked;
  guint first; /* the batch: the spans from `first` up to `end` */
  guint end;
  guint parent; /* the first span of the batch that may get further children */

  FnlSpan spans[FNL_METER_BATCH];
  FnlTime ends[FNL_METER_BATCH + LOOKAHEAD]; /* of the batch, and then a few that stop a search */
  FnlMeasure measures[FNL_METER_BATCH];
  guint64 filters[FNL_METER_BATCH];      /* the timers from a span up to the top of its band */
  guint16 parents[FNL_METER_BATCH];      /* indices into `above` */
  guint16 band_parents[FNL_METER_BATCH]; /* its ancestors' indices into `above_band` */
} Level;

struct _FnlSpanMeter
{
  const FnlTimerId *canonical;
  GPtrArray *levels;   /* Level, by depth */
  GArray *deep_depths; /* guint16, by timer: where it last was the outermost in the last band */
  Level top;           /* has one span, which stands in as the parent of the outermost ones */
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

/* The two bits that stand for @timer in a filter. */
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

/* The first span of @above from @index on that ends at or after @time. How many it has to pass
 * cannot be predicted, so it counts them without a branch. */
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

/* Makes up to @max_length unpacked spans of @level its batch, as far as they are children of the
 * batch @above, and notes their parents. Returns FALSE if it took none, and skipped none. */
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

      /* A span whose parent was dropped with an older chunk is skipped, between two batches. */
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

/* Starts the measures of the batch of @level, and takes its time from its parents. These are loops
 * of their own, because a store to a parent holds up the loads after it. */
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

/* Marks the single span in the batch of a @level of the last band, if it is recursive. */
static void
find_deep_recursion (FnlSpanMeter *self, Level *level)
{
  FnlMeasure *measure = &level->measures[level->first];
  const Level *outer;
  guint16 *depth;

  if (measure->timer >= self->deep_depths->len)
    g_array_set_size (self->deep_depths, measure->timer + 1);
  depth = &g_array_index (self->deep_depths, guint16, measure->timer);

  /* The table is never cleared, so an entry counts only if that ancestor still has the timer. */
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

/* The level at @depth, with spans unpacked for another batch unless the slice has no more. */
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

/* Reports the batch of @level, once all its children in the slice have been measured. */
static void
finish_batch (Level *level, const FnlLaneSlice *slice, FnlMeasureFunc func, gpointer data)
{
  guint first = level->first;
  FnlMeasure *last;
  FnlRange later;
  const FnlRow *below;

  /* Spans that started before the slice were read only for the sake of their children. */
  while (first < level->end && !fnl_lane_slice_has_span (slice, &level->spans[first]))
    first++;
  if (first == level->end)
    return;

  /* The last span may have children that start after the slice. */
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
