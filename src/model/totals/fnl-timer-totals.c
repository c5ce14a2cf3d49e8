#include "config.h"

#include "fnl-timer-totals.h"

/* The fields of one timer's packed total. Each fits into 64 bits, since the times that are added up
 * within one lane do not overlap. */
typedef enum
{
  FIELD_TIMER,
  FIELD_MAX_DEPTH,
  FIELD_COUNT,
  FIELD_N_RECURSIVE,
  FIELD_INCLUSIVE,
  FIELD_EXCLUSIVE,
  FIELD_MIN_EXCLUSIVE,
  FIELD_MAX_EXCLUSIVE,
  FIELD_LONGEST, /* three fields: the length, start and depth of the longest instance */
  FIELD_SHORTEST = FIELD_LONGEST + 3,
  N_FIELDS = FIELD_SHORTEST + 3,
} Field;

/* The header of packed totals. The totals follow it, each field in as many bytes as its largest
 * value needs. */
typedef struct
{
  FnlTime origin; /* the packed start times are relative to this */
  guint32 n_timers;
  guint8 sizes[N_FIELDS];
} PackedHeader;

void
fnl_timer_totals_init (FnlTimerTotals *self, gsize n_timers)
{
  self->timers = g_array_new (FALSE, FALSE, sizeof (FnlTimerTotal));
  self->slots = g_new0 (guint32, n_timers);
}

void
fnl_timer_totals_clear (FnlTimerTotals *self)
{
  g_clear_pointer (&self->timers, g_array_unref);
  g_clear_pointer (&self->slots, g_free);
}

void
fnl_timer_totals_reset (FnlTimerTotals *self)
{
  FNL_ARRAY_FOREACH (const FnlTimerTotal, total, self->timers)
    self->slots[total->timer] = 0;
  g_array_set_size (self->timers, 0);
}

static G_GNUC_NO_INLINE void
add_timer (FnlTimerTotals *self, FnlTimerId timer)
{
  FnlTimerTotal empty = {
    .min_exclusive = G_MAXINT64,
    .longest = FNL_SPAN_LOCATOR_NONE,
    .shortest = FNL_SPAN_LOCATOR_NONE,
    .timer = timer,
  };

  g_array_append_val (self->timers, empty);
  self->slots[timer] = self->timers->len;
}

static inline guint32
ensure_index (FnlTimerTotals *self, FnlTimerId timer)
{
  if (G_UNLIKELY (self->slots[timer] == 0))
    add_timer (self, timer);

  return self->slots[timer] - 1;
}

FnlTimerTotal *
fnl_timer_totals_ensure (FnlTimerTotals *self, FnlTimerId timer)
{
  guint32 index = ensure_index (self, timer);

  return &g_array_index (self->timers, FnlTimerTotal, index);
}

void
fnl_timer_totals_add_instances (const FnlLaneSlice *slice,
                                const FnlMeasure *measures,
                                guint n_measures,
                                gpointer totals)
{
  FnlTimerTotals *self = totals;
  guint32 indices[FNL_METER_BATCH];
  FnlTimerTotal *timers;

  g_assert (n_measures <= FNL_METER_BATCH);

  /* Look up and prefetch all the totals first, so that their cache misses overlap. */
  for (guint i = 0; i < n_measures; i++)
    {
      indices[i] = ensure_index (self, measures[i].timer);
      __builtin_prefetch (&g_array_index (self->timers, FnlTimerTotal, indices[i]).exclusive);
      __builtin_prefetch (&g_array_index (self->timers, FnlTimerTotal, indices[i]).shortest);
    }

  timers = (FnlTimerTotal *) self->timers->data;
  for (guint i = 0; i < n_measures; i++)
    {
      const FnlMeasure *it = &measures[i];
      FnlTimerTotal *total = &timers[indices[i]];

      total->count++;
      total->max_depth = MAX (total->max_depth, it->depth);
      total->exclusive += (guint64) it->exclusive;
      total->min_exclusive = MIN (total->min_exclusive, it->exclusive);
      total->max_exclusive = MAX (total->max_exclusive, it->exclusive);

      if (G_UNLIKELY (it->inclusive == FNL_RECURSIVE))
        {
          total->n_recursive++;
          continue;
        }

      total->inclusive += (guint64) it->inclusive;
      if (G_UNLIKELY (it->inclusive >= total->longest.length
                      || it->inclusive <= total->shortest.length))
        {
          FnlSpanLocator locator = fnl_span_locator_of (slice, it, it->inclusive);

          fnl_span_locator_keep_longer (&total->longest, &locator);
          fnl_span_locator_keep_shorter (&total->shortest, &locator);
        }
    }
}

void
fnl_timer_totals_add (FnlTimerTotals *self, const FnlTimerTotal *other)
{
  FnlTimerTotal *total = fnl_timer_totals_ensure (self, other->timer);

  total->inclusive += other->inclusive;
  total->exclusive += other->exclusive;
  total->count += other->count;
  total->max_depth = MAX (total->max_depth, other->max_depth);
  total->n_recursive += other->n_recursive;
  total->min_exclusive = MIN (total->min_exclusive, other->min_exclusive);
  total->max_exclusive = MAX (total->max_exclusive, other->max_exclusive);
  fnl_span_locator_keep_longer (&total->longest, &other->longest);
  fnl_span_locator_keep_shorter (&total->shortest, &other->shortest);
}

static void
locator_to_fields (const FnlSpanLocator *locator, FnlTime origin, guint64 fields[3])
{
  gboolean exists = locator->track != FNL_ID_NONE;

  fields[0] = exists ? locator->length : 0;
  fields[1] = exists ? locator->start - origin : 0;
  fields[2] = locator->depth;
}

static FnlSpanLocator
locator_from_fields (const guint64 fields[3], FnlTime origin, const FnlLaneSlice *slice)
{
  return (FnlSpanLocator){ (FnlTime) fields[0], origin + (FnlTime) fields[1], slice->track->id,
                           slice->lane, fields[2] };
}

static void
total_to_fields (const FnlTimerTotal *total, FnlTime origin, guint64 fields[N_FIELDS])
{
  fields[FIELD_TIMER] = total->timer;
  fields[FIELD_MAX_DEPTH] = total->max_depth;
  fields[FIELD_COUNT] = total->count;
  fields[FIELD_N_RECURSIVE] = total->n_recursive;
  fields[FIELD_INCLUSIVE] = (guint64) total->inclusive;
  fields[FIELD_EXCLUSIVE] = (guint64) total->exclusive;
  fields[FIELD_MIN_EXCLUSIVE] = total->min_exclusive;
  fields[FIELD_MAX_EXCLUSIVE] = total->max_exclusive;
  locator_to_fields (&total->longest, origin, &fields[FIELD_LONGEST]);
  locator_to_fields (&total->shortest, origin, &fields[FIELD_SHORTEST]);
}

static FnlTimerTotal
total_from_fields (const guint64 fields[N_FIELDS], FnlTime origin, const FnlLaneSlice *slice)
{
  FnlTimerTotal total = {
    .inclusive = fields[FIELD_INCLUSIVE],
    .exclusive = fields[FIELD_EXCLUSIVE],
    .count = fields[FIELD_COUNT],
    .n_recursive = fields[FIELD_N_RECURSIVE],
    .min_exclusive = (FnlTime) fields[FIELD_MIN_EXCLUSIVE],
    .max_exclusive = (FnlTime) fields[FIELD_MAX_EXCLUSIVE],
    .longest = locator_from_fields (&fields[FIELD_LONGEST], origin, slice),
    .shortest = locator_from_fields (&fields[FIELD_SHORTEST], origin, slice),
    .timer = fields[FIELD_TIMER],
    .max_depth = fields[FIELD_MAX_DEPTH],
  };

  if (total.n_recursive == total.count)
    total.longest = total.shortest = FNL_SPAN_LOCATOR_NONE;

  return total;
}

static PackedHeader
plan_packing (const FnlTimerTotals *self)
{
  PackedHeader header = { FNL_TIME_LIMIT, self->timers->len };
  guint64 bits[N_FIELDS] = { 0 };

  FNL_ARRAY_FOREACH (const FnlTimerTotal, total, self->timers)
    if (total->n_recursive < total->count)
      header.origin = MIN (header.origin, MIN (total->longest.start, total->shortest.start));

  FNL_ARRAY_FOREACH (const FnlTimerTotal, total, self->timers)
    {
      guint64 fields[N_FIELDS];

      total_to_fields (total, header.origin, fields);
      for (Field field = 0; field < N_FIELDS; field++)
        bits[field] |= fields[field];
    }

  for (Field field = 0; field < N_FIELDS; field++)
    for (; bits[field] != 0; bits[field] >>= 8)
      header.sizes[field]++;

  return header;
}

GBytes *
fnl_timer_totals_pack (const FnlTimerTotals *self)
{
  PackedHeader header = plan_packing (self);
  /* Add 8 bytes of padding, since fields are loaded and stored 8 bytes at a time. */
  gsize size = sizeof header + sizeof (guint64);
  guint8 *packed, *out;

  for (Field field = 0; field < N_FIELDS; field++)
    size += (gsize) header.sizes[field] * header.n_timers;

  packed = g_malloc0 (size);
  memcpy (packed, &header, offsetof (PackedHeader, sizes) + sizeof header.sizes);
  out = packed + sizeof header;

  FNL_ARRAY_FOREACH (const FnlTimerTotal, total, self->timers)
    {
      guint64 fields[N_FIELDS];

      total_to_fields (total, header.origin, fields);
      for (Field field = 0; field < N_FIELDS; out += header.sizes[field++])
        memcpy (out, &(guint64){ GUINT64_TO_LE (fields[field]) }, sizeof (guint64));
    }

  return g_bytes_new_take (packed, size);
}

void
fnl_timer_totals_add_packed (FnlTimerTotals *self, GBytes *packed, const FnlLaneSlice *slice)
{
  const PackedHeader *header = g_bytes_get_data (packed, NULL);
  const guint8 *in = (const guint8 *) (header + 1);
  guint64 masks[N_FIELDS];

  for (Field field = 0; field < N_FIELDS; field++)
    masks[field] = header->sizes[field] > 0 ? G_MAXUINT64 >> (64 - 8 * header->sizes[field]) : 0;

  for (guint i = 0; i < header->n_timers; i++)
    {
      guint64 fields[N_FIELDS];
      FnlTimerTotal total;

      for (Field field = 0; field < N_FIELDS; in += header->sizes[field++])
        {
          guint64 word;

          memcpy (&word, in, sizeof word);
          fields[field] = GUINT64_FROM_LE (word) & masks[field];
        }

      total = total_from_fields (fields, header->origin, slice);
      fnl_timer_totals_add (self, &total);
    }
}
