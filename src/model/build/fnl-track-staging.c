/* Writes the spans of a track that come in any order: stages, sorts and nests them into lanes. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "fnl-builder-private.h"
#include "fnl-track-writer-private.h"

#define INSERTION_RUN 32

void
fnl_track_writer_add_family_span (FnlTrackWriter *self,
                                  FnlTime start,
                                  FnlTime end,
                                  FnlTimerId timer,
                                  FnlArgs args,
                                  guint64 family)
{
  FnlStagedSpan span = { start, end == FNL_TIME_NONE ? FNL_END_UNKNOWN : MAX (start, end), timer };
  FnlTime latest = end == FNL_TIME_NONE ? start : span.end;

  if (G_UNLIKELY (!fnl_time_is_valid (start) || !fnl_time_is_valid (latest)))
    {
      fnl_track_writer_accept_time (self, FNL_TIME_NONE);
      return;
    }

  if (G_UNLIKELY (end != FNL_TIME_NONE && end < start))
    fnl_builder_add_problem (
        self->builder, "negative-length", FNL_PROBLEM_LOSS, 1, (FnlMoment){ start, self->id },
        N_ ("The span “%.80s” ends before it begins, and was given no length."),
        fnl_session_get_timer (self->builder->session, timer)->name);

  self->extent = (FnlRange){ MIN (self->extent.start, start), MAX (self->extent.end, latest) };

  if (args.size > 0 || family != 0)
    {
      FnlStagedExtra extra = { fnl_track_writer_keep_args (self, latest, args), family };

      g_array_append_val (self->staged_extras, extra);
      span.extra = self->staged_extras->len;
    }

  if (self->n_staged == self->staged_capacity)
    {
      self->staged_capacity = MAX (8, self->staged_capacity * 2);
      self->staged = g_renew (FnlStagedSpan, self->staged, self->staged_capacity);
    }
  self->staged[self->n_staged++] = span;
}

/* Nearly every span has valid times and no arguments, so that case has a fast path here. */
void
fnl_track_writer_add_span (FnlTrackWriter *self,
                           FnlTime start,
                           FnlTime end,
                           FnlTimerId timer,
                           FnlArgs args)
{
  if (G_UNLIKELY (args.size > 0 || !fnl_time_is_valid (start) || !fnl_time_is_valid (end)
                  || end < start || self->n_staged == self->staged_capacity))
    {
      fnl_track_writer_add_family_span (self, start, end, timer, args, 0);
      return;
    }

  self->extent = (FnlRange){ MIN (self->extent.start, start), MAX (self->extent.end, end) };
  self->staged[self->n_staged++] = (FnlStagedSpan){ start, end, timer };
}

/* Whether @older, which was added first, also sorts before @newer. Spans sort by start, then the
 * longer first, then the newer first. */
static inline gboolean
stays_ahead (const FnlStagedSpan *older, const FnlStagedSpan *newer)
{
  return older->start != newer->start ? older->start < newer->start : older->end > newer->end;
}

/* Merges the sorted runs before and after @middle. Traces are mostly out of order only locally, so
 * it finds the few spans around @middle that have to move, and touches no others. */
static void
merge_runs (FnlStagedSpan *first, FnlStagedSpan *middle, const FnlStagedSpan *end)
{
  g_autofree FnlStagedSpan *moving = NULL;
  const FnlStagedSpan *newer = middle;
  gsize n_moving;

  if (first == middle || middle == end || stays_ahead (middle - 1, middle))
    return;

  for (const FnlStagedSpan *high = middle; first < high;)
    {
      FnlStagedSpan *probe = first + (high - first) / 2;

      if (stays_ahead (probe, middle))
        first = probe + 1;
      else
        high = probe;
    }

  n_moving = middle - first;
  moving = g_memdup2 (first, n_moving * sizeof *first);
  for (gsize i = 0; i < n_moving;)
    *first++ = newer == end || stays_ahead (&moving[i], newer) ? moving[i++] : *newer++;
}

static void
sort_spans (FnlStagedSpan *spans, gsize count)
{
  if (count > INSERTION_RUN)
    {
      sort_spans (spans, count / 2);
      sort_spans (spans + count / 2, count - count / 2);
      merge_runs (spans, spans + count / 2, spans + count);
      return;
    }

  for (gsize i = 1; i < count; i++)
    {
      FnlStagedSpan span = spans[i];
      gsize place = i;

      for (; place > 0 && !stays_ahead (&spans[place - 1], &span); place--)
        spans[place] = spans[place - 1];
      spans[place] = span;
    }
}

/* The best lanes for a span among those considered so far. */
typedef struct
{
  FnlLaneWriter *holding; /* the lane of the innermost span that can be the parent */
  const FnlLaneLevel *parent;
  FnlLaneWriter *idle; /* the first lane with no span open */
} LaneChoice;

static inline void
consider_lane (LaneChoice *choice, FnlLaneWriter *lane, const FnlStagedSpan *span, guint64 family)
{
  const FnlLaneLevel *parent = choice->parent;
  const FnlLaneLevel *top;

  while (lane->depth > 0 && lane->levels[lane->depth - 1].end <= span->start)
    lane->depth--;

  /* Skip the lane if its row is already filled past the span's start. That happens only for a span
   * that arrives after fnl_track_writer_settle() has passed its time. */
  if (lane->depth < lane->n_levels && lane->levels[lane->depth].row->last_end > span->start)
    return;

  if (lane->depth == 0)
    {
      choice->idle = choice->idle != NULL ? choice->idle : lane;
      return;
    }

  top = &lane->levels[lane->depth - 1];
  if (top->start <= span->start && top->end >= span->end && top->family == family
      && (parent == NULL || top->start > parent->start
          || (top->start == parent->start && top->end < parent->end)))
    {
      choice->holding = lane;
      choice->parent = top;
    }
}

/* The lane whose stack @span goes on, or NULL if that would exceed FNL_MAX_LANES. */
static FnlLaneWriter *
choose_lane (FnlTrackWriter *self, const FnlStagedSpan *span, guint64 family)
{
  guint64 endless = self->endless_lanes.length > 0
                        ? fnl_id_map_lookup (&self->endless_lanes, family)
                        : FNL_ID_MAP_MISSING;
  LaneChoice choice = { 0 };
  FnlLaneWriter *lane;

  for (; endless != FNL_ID_MAP_MISSING; endless = lane->next_endless)
    consider_lane (&choice, lane = g_ptr_array_index (self->lanes, endless), span, family);

  for (guint i = 0; i < self->reusable_lanes->len; i++)
    consider_lane (&choice, g_ptr_array_index (self->reusable_lanes, i), span, family);

  if (choice.holding != NULL || choice.idle != NULL)
    return choice.holding != NULL ? choice.holding : choice.idle;

  if (self->lanes->len >= FNL_MAX_LANES)
    return NULL;

  lane = fnl_track_writer_add_lane (self);
  g_ptr_array_add (self->reusable_lanes, lane);

  return lane;
}

static void
mark_endless (FnlTrackWriter *self, FnlLaneWriter *lane, guint64 family)
{
  g_ptr_array_remove (self->reusable_lanes, lane);
  lane->next_endless = fnl_id_map_lookup (&self->endless_lanes, family);
  fnl_id_map_insert (&self->endless_lanes, family, lane->index);
}

static void
nest (FnlTrackWriter *self, const FnlStagedSpan *span)
{
  FnlStagedExtra extra = span->extra != 0
                             ? g_array_index (self->staged_extras, FnlStagedExtra, span->extra - 1)
                             : (FnlStagedExtra){ 0 };
  FnlLaneWriter *lane = choose_lane (self, span, extra.family);
  FnlLaneLevel *level;

  if (lane == NULL)
    {
      fnl_builder_add_problem (self->builder, "too-many-lanes", FNL_PROBLEM_LOSS, 1,
                               (FnlMoment){ span->start, self->id },
                               N_ ("A span was left out: more than %d overlap without nesting."),
                               FNL_MAX_LANES);
      return;
    }
  if (lane->depth == lane->n_levels && !fnl_lane_writer_deepen (lane))
    {
      fnl_track_writer_report_too_deep (self, span->start);
      return;
    }

  level = &lane->levels[lane->depth];
  *level = (FnlLaneLevel){ span->start,  span->end,   extra.args,
                           extra.family, span->timer, .row = level->row };

  /* A span that never ends stays on the stack, where snapshots find it. */
  if (span->end != FNL_END_UNKNOWN)
    fnl_row_writer_push (level->row, fnl_lane_writer_get_span (lane, lane->depth, span->end),
                         extra.args);
  else if (lane->depth == 0)
    mark_endless (self, lane, extra.family);
  lane->depth++;
}

/* Removes the first @count staged spans, and their entries in `staged_extras`. */
static void
unstage (FnlTrackWriter *self, gsize count)
{
  g_autoptr (GArray) old_extras = self->staged_extras;

  self->n_staged_sorted = self->n_staged -= count;
  self->staged_extras = g_array_new (FALSE, FALSE, sizeof (FnlStagedExtra));
  for (gsize i = 0; i < self->n_staged; i++)
    {
      FnlStagedSpan *span = &self->staged[i];

      *span = span[count];
      if (span->extra != 0)
        {
          g_array_append_vals (self->staged_extras,
                               &g_array_index (old_extras, FnlStagedExtra, span->extra - 1), 1);
          span->extra = self->staged_extras->len;
        }
    }

  if (self->n_staged == 0)
    {
      g_clear_pointer (&self->staged, g_free);
      self->staged_capacity = 0;
    }
}

void
fnl_track_writer_settle (FnlTrackWriter *self, FnlTime time)
{
  gsize count = 0;

  if (self->n_staged == 0)
    return;

  sort_spans (self->staged + self->n_staged_sorted, self->n_staged - self->n_staged_sorted);
  merge_runs (self->staged, self->staged + self->n_staged_sorted, self->staged + self->n_staged);
  self->n_staged_sorted = self->n_staged;

  for (; count < self->n_staged && self->staged[count].start < time; count++)
    nest (self, &self->staged[count]);

  if (count > 0)
    {
      unstage (self, count);
      self->changed = TRUE;
    }
}
