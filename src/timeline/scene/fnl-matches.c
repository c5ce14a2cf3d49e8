#include "config.h"

#include "fnl-matches.h"

#include "build/fnl-row-writer.h"
#include "fnl-basics.h"
#include "fnl-parallel.h"
#include "instances/fnl-span-search.h"

/* A row is dense, and its matches are not copied, when they exceed both DENSE_COUNT and one in
 * DENSE_PART of its spans. So many matches are visible at any zoom without a copy. */
#define DENSE_COUNT 65536
#define DENSE_PART 32

/* How many matches a row has before one of its chunks. */
typedef struct
{
  gint64 index; /* of the chunk's first span */
  guint64 count;
} Tally;

typedef struct
{
  FnlSpanRef place; /* the track, lane and depth of the row; `index` is unused */
  guint64 count;
  FnlRow *copy;    /* only the matching spans; NULL when there are none or the row is dense */
  GArray *tallies; /* Tally, for each chunk that has matches; or NULL */
} RowMatches;

struct _FnlMatches
{
  FnlSession *session;
  FnlSpanSearch *search;   /* NULL for a highlight */
  guint8 *verdicts;        /* FnlNameVerdict, for each timer */
  FnlTimerMask mask;       /* of the timers whose names pass */
  gboolean has_conditions; /* some timers match only in some of their spans */
  GArray *rows;            /* RowMatches, by track, lane and depth */
  guint *first_rows;       /* each track's first index into `rows`, and then their count */
  GCancellable *cancellable;
};

static const FnlRow *
get_source (const FnlMatches *self, const RowMatches *row)
{
  return fnl_track_get_row (self->session->tracks[row->place.track], row->place.lane,
                            row->place.depth);
}

/* Whether a span of @row can match although its timer's name does not. */
static gboolean
searches_args (const FnlMatches *self, const FnlRow *row)
{
  return self->search != NULL && fnl_paged_array_length (&row->args) > 0;
}

/* @cursor is as for fnl_track_next_span_args(). */
static inline gboolean
is_match (const FnlMatches *self,
          const RowMatches *row,
          guint64 index,
          const FnlSpan *span,
          guint64 *cursor)
{
  FnlNameVerdict verdict = self->verdicts[span->timer];
  const FnlRow *source;

  if (verdict == FNL_NAME_SUFFICES || self->search == NULL)
    return verdict == FNL_NAME_SUFFICES;

  source = get_source (self, row);

  return (verdict == FNL_NAME_PASSES || searches_args (self, source))
         && fnl_span_search_passes (
             self->search, fnl_session_get_timer (self->session, span->timer)->name, verdict,
             span->end - span->start,
             fnl_track_next_span_args (self->session->tracks[row->place.track], source, index,
                                       cursor));
}

static void
search_row (gsize position, guint worker, gpointer data)
{
  FnlMatches *self = data;
  RowMatches *row = &g_array_index (self->rows, RowMatches, position);
  const FnlRow *source = get_source (self, row);
  g_autoptr (FnlRowWriter) writer = fnl_row_writer_new ();
  gboolean has_args = searches_args (self, source);
  /* The painter can tell a dense row's matches only by their timer, so matches that depend on
   * arguments or conditions are always copied. */
  guint64 dense_count = has_args || self->has_conditions
                            ? G_MAXUINT64
                            : MAX (DENSE_COUNT, (source->end - source->first) / DENSE_PART);
  FnlSpan spans[FNL_CHUNK_LENGTH];
  guint64 index = source->first, cursor = 0;

  while ((index = has_args ? index : fnl_row_skip_to_timers (source, index, &self->mask))
             < source->end
         && !g_cancellable_is_cancelled (self->cancellable))
    {
      guint n_spans = fnl_row_read (source, index, spans, G_N_ELEMENTS (spans));
      Tally tally = { (gint64) index, row->count };

      for (guint i = 0; i < n_spans; i++)
        if (is_match (self, row, index + i, &spans[i], &cursor) && ++row->count <= dense_count)
          fnl_row_writer_append (writer, spans[i], 0);

      if (row->count > 0 && row->tallies == NULL)
        row->tallies = g_array_new (FALSE, FALSE, sizeof (Tally));
      if (row->count > tally.count)
        g_array_append_val (row->tallies, tally);
      index += n_spans;
    }

  if (row->count > 0 && row->count <= dense_count)
    {
      row->copy = g_new (FnlRow, 1);
      fnl_row_writer_snapshot (writer, NULL, 0, row->copy);
    }
}

static void
pick_timers (FnlMatches *self, const char *text, FnlTimerId picked)
{
  self->search = fnl_span_search_new (text);
  self->verdicts = g_new0 (guint8, self->session->timers.end);
  for (FnlTimerId id = 0; id < self->session->timers.end; id++)
    {
      const FnlTimer *timer = fnl_session_get_timer (self->session, id);

      self->verdicts[id] = text != NULL ? fnl_span_search_judge_name (self->search, timer->name)
                           : timer->canonical == picked ? FNL_NAME_SUFFICES
                                                        : FNL_NAME_FAILS;
      self->has_conditions |= self->verdicts[id] == FNL_NAME_PASSES;
      if (self->verdicts[id] != FNL_NAME_FAILS)
        fnl_timer_mask_add (&self->mask, id);
    }
}

FnlMatches *
fnl_matches_new (FnlSession *session, const char *text, FnlTimerId timer, GCancellable *cancellable)
{
  FnlMatches *self = g_new0 (FnlMatches, 1);

  self->session = fnl_session_ref (session);
  self->rows = g_array_new (FALSE, FALSE, sizeof (RowMatches));
  self->first_rows = g_new0 (guint, session->n_tracks + 1);
  pick_timers (self, text, timer);

  for (FnlTrackId id = 0; id < session->n_tracks; id++)
    {
      const FnlTrack *track = session->tracks[id];

      for (guint lane = 0; lane < track->n_lanes; lane++)
        for (guint depth = 0; depth < track->lanes[lane].n_rows; depth++)
          g_array_append_vals (self->rows, &(RowMatches){ .place = { id, lane, depth } }, 1);
      self->first_rows[id + 1] = self->rows->len;
    }

  self->cancellable = cancellable;
  fnl_parallel_for (self->rows->len, search_row, self);
  self->cancellable = NULL;

  return self;
}

void
fnl_matches_free (FnlMatches *self)
{
  FNL_ARRAY_FOREACH (RowMatches, row, self->rows)
    {
      if (row->copy != NULL)
        fnl_row_clear (row->copy);
      g_free (row->copy);
      g_clear_pointer (&row->tallies, g_array_unref);
    }
  g_array_unref (self->rows);
  g_free (self->first_rows);
  g_free (self->verdicts);
  g_clear_pointer (&self->search, fnl_span_search_free);
  fnl_session_unref (self->session);
  g_free (self);
}

gboolean
fnl_matches_has_timer (const FnlMatches *self, FnlTimerId timer)
{
  return timer < self->session->timers.end && self->verdicts[timer] == FNL_NAME_SUFFICES;
}

/* The place in `rows`, or G_MAXUINT for a row that the snapshot did not have yet. */
static guint
find_row (const FnlMatches *self, FnlTrackId id, guint lane, guint depth)
{
  guint position;

  if (id >= self->session->n_tracks
      || fnl_track_get_row (self->session->tracks[id], lane, depth) == NULL)
    return G_MAXUINT;

  position = self->first_rows[id] + depth;
  for (guint i = 0; i < lane; i++)
    position += self->session->tracks[id]->lanes[i].n_rows;

  return position;
}

const FnlRow *
fnl_matches_get_row (const FnlMatches *self, FnlTrackId track, guint lane, guint depth)
{
  guint position = find_row (self, track, lane, depth);

  return position != G_MAXUINT ? g_array_index (self->rows, RowMatches, position).copy : NULL;
}

guint64
fnl_matches_count (const FnlMatches *self, const GArray *tracks)
{
  guint64 count = 0;

  FNL_ARRAY_FOREACH (const FnlTrackId, id, tracks)
    if (*id < self->session->n_tracks)
      for (guint row = self->first_rows[*id]; row < self->first_rows[*id + 1]; row++)
        count += g_array_index (self->rows, RowMatches, row).count;

  return count;
}

/* Matches are in order of their start, then of their row, then of their place in it. */
typedef struct
{
  FnlTime start;
  guint row;
  guint64 index;
} Position;

/* Finds the first match of @row at or after @index; with a @step of -1, the last at or before
 * it. */
static gboolean
scan_row (const FnlMatches *self, const RowMatches *row, guint64 index, int step, Position *found)
{
  const FnlRow *source = get_source (self, row);
  FnlSpan span;

  for (; fnl_row_get (source, index, &span); index += step)
    {
      FnlSpan match;

      if (is_match (self, row, index, &span, &(guint64){ 0 }))
        {
          found->start = span.start;
          found->index = index;
          return TRUE;
        }
      if (row->copy == NULL)
        continue;

      /* The copy tells when the next match starts, which saves reading the spans in between. */
      if (!fnl_row_get (row->copy,
                        step > 0 ? fnl_row_search_start (row->copy, span.start)
                                 : fnl_row_search_start (row->copy, span.start + 1) - 1,
                        &match))
        return FALSE;
      if (match.start != span.start)
        index = step > 0 ? fnl_row_search_start (source, match.start) - 1
                         : fnl_row_search_start (source, match.start + 1);
    }

  return FALSE;
}

static FnlSpanRef
find_nearest (const FnlMatches *self, const GArray *tracks, Position from, int step)
{
  FnlSpanRef nearest = FNL_SPAN_REF_NONE;
  Position best = { 0 };

  for (guint i = 0; i < tracks->len; i++)
    {
      FnlTrackId id = g_array_index (tracks, FnlTrackId, i);

      if (id >= self->session->n_tracks)
        continue;

      for (guint position = self->first_rows[id]; position < self->first_rows[id + 1]; position++)
        {
          const RowMatches *row = &g_array_index (self->rows, RowMatches, position);
          Position found = { .row = position };
          guint64 index = from.index + step;

          if (row->count == 0)
            continue;

          if (position != from.row)
            index =
                fnl_row_search_start (get_source (self, row),
                                      from.start + (position < from.row && from.row != G_MAXUINT))
                - (step < 0);

          if (scan_row (self, row, index, step, &found)
              && (nearest.track == FNL_ID_NONE
                  || (found.start < best.start
                      || (found.start == best.start && found.row < best.row))
                         == (step > 0)))
            {
              best = found;
              nearest = row->place;
              nearest.index = found.index;
            }
        }
    }

  return nearest;
}

FnlSpanRef
fnl_matches_step (const FnlMatches *self,
                  const GArray *tracks,
                  FnlSpanRef from,
                  FnlTime time,
                  gboolean forward)
{
  Position position = { time, G_MAXUINT };
  FnlSpanRef found;
  FnlSpan span;

  if (fnl_session_get_span (self->session, from, &span))
    position =
        (Position){ span.start, find_row (self, from.track, from.lane, from.depth), from.index };

  found = find_nearest (self, tracks, position, forward ? 1 : -1);
  if (found.track != FNL_ID_NONE)
    return found;

  return find_nearest (self, tracks,
                       (Position){ forward ? -FNL_TIME_LIMIT : FNL_TIME_LIMIT, G_MAXUINT },
                       forward ? 1 : -1);
}

/* Counts the matches of @row before its span @end. */
static guint64
count_before (const FnlMatches *self, const RowMatches *row, guint64 end)
{
  guint n_tallies = row->count > 0 ? fnl_array_count_before (row->tallies, (gint64) end) : 0;
  FnlSpan spans[FNL_CHUNK_LENGTH];
  guint64 cursor = 0;
  Tally tally;
  guint n_spans;

  if (n_tallies == 0)
    return 0;

  tally = g_array_index (row->tallies, Tally, n_tallies - 1);
  n_spans = fnl_row_read (get_source (self, row), tally.index, spans,
                          MIN (end - tally.index, G_N_ELEMENTS (spans)));
  for (guint i = 0; i < n_spans; i++)
    tally.count += is_match (self, row, tally.index + i, &spans[i], &cursor);

  return tally.count;
}

guint64
fnl_matches_get_number (const FnlMatches *self, const GArray *tracks, FnlSpanRef ref)
{
  guint own = find_row (self, ref.track, ref.lane, ref.depth);
  gboolean is_on_tracks = FALSE;
  guint64 number = 1;
  FnlSpan span;

  if (own == G_MAXUINT || !fnl_session_get_span (self->session, ref, &span)
      || !is_match (self, &g_array_index (self->rows, RowMatches, own), ref.index, &span,
                    &(guint64){ 0 }))
    return 0;

  FNL_ARRAY_FOREACH (const FnlTrackId, id, tracks)
    for (guint i = *id < self->session->n_tracks ? self->first_rows[*id] : 0;
         *id < self->session->n_tracks && i < self->first_rows[*id + 1]; i++)
      {
        const RowMatches *row = &g_array_index (self->rows, RowMatches, i);
        FnlTime until = span.start + (i < own);

        is_on_tracks |= i == own;
        if (i == own)
          number += count_before (self, row, ref.index);
        else if (row->copy != NULL)
          number += fnl_row_search_start (row->copy, until);
        else if (row->count > 0)
          number += count_before (self, row, fnl_row_search_start (get_source (self, row), until));
      }

  return is_on_tracks ? number : 0;
}
