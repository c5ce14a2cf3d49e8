#include "config.h"

#include "fnl-matches.h"

#include "build/fnl-row-writer.h"
#include "fnl-basics.h"
#include "fnl-parallel.h"
#include "instances/fnl-span-search.h"

/* A row's matches are copied so that they show at any zoom. A dense row needs no copy for that: it
 * has more than DENSE_COUNT matches, and more than one in DENSE_PART of its spans match. */
#define DENSE_COUNT 65536
#define DENSE_PART 32

/* The number of a row's matches before one of its chunks, so that counting can start there. */
typedef struct
{
  gint64 index; /* the index of the chunk's first span in the row */
  guint64 count;
} Tally;

typedef struct
{
  FnlSpanRef place; /* the track, lane and depth of the row; `index` is unused */
  guint64 count;
  FnlRow *copy;    /* a row of only the matching spans; NULL if there are none or too many */
  GArray *tallies; /* Tally, for each chunk that has matches; or NULL */
} RowMatches;

struct _FnlMatches
{
  FnlSession *session;
  FnlSpanSearch *search; /* NULL if the matches are the spans of one highlighted timer */
  FnlCallMatches *calls;
  guint8 *verdicts;        /* timer id -> FnlNameVerdict: how its name matches the search */
  FnlTimerMask mask;       /* the timers whose names match, for skipping chunks without them */
  gboolean has_conditions; /* some timers match only in some of their spans */
  GArray *rows;            /* RowMatches for every row, sorted by track, lane and depth */
  /* For each track id, the index of its first row in `rows`; then the number of rows. */
  guint *first_rows;
  GCancellable *cancellable;
};

static const FnlRow *
get_source (const FnlMatches *self, const RowMatches *row)
{
  return fnl_track_get_row (self->session->tracks[row->place.track], row->place.lane,
                            row->place.depth);
}

/* Whether the search must look at the arguments in @row, which can match where a name does not. */
static gboolean
searches_args (const FnlMatches *self, const FnlRow *row)
{
  return self->search != NULL && fnl_paged_array_length (&row->args) > 0;
}

/* Whether the span @index of @row matches. @cursor keeps the position in the row's arguments
 * between calls, and must start as 0. */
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
  /* A row with very many matches gets no copy of them, and the painter recognises them by their
   * timer. Matches that depend on a span's arguments or length are therefore always copied. */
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
  self->calls = fnl_call_matches_new (session, self->search, cancellable);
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
  fnl_call_matches_free (self->calls);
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

/* Returns the row's index in `rows`, or G_MAXUINT if the searched snapshot did not have it yet. */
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

const FnlCallMatches *
fnl_matches_get_calls (const FnlMatches *self)
{
  return self->calls;
}

guint64
fnl_matches_count (const FnlMatches *self, const GArray *tracks)
{
  guint64 count =
      fnl_call_matches_count_before (self->calls, tracks, (FnlMoment){ FNL_TIME_LIMIT, 0 });

  FNL_ARRAY_FOREACH (const FnlTrackId, id, tracks)
    if (*id < self->session->n_tracks)
      for (guint row = self->first_rows[*id]; row < self->first_rows[*id + 1]; row++)
        count += g_array_index (self->rows, RowMatches, row).count;

  return count;
}

/* The sort key of a match: its start, then its row, then its index in that row. */
typedef struct
{
  FnlTime start;
  guint row;
  guint64 index;
} Position;

/* Finds the first match of @row at or after @index, or with a @step of -1 at or before it. */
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

      /* Look up the next match's start in the row of matches, to skip the spans in between. */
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

  FNL_ARRAY_FOREACH (const FnlTrackId, id, tracks)
    {
      if (*id >= self->session->n_tracks)
        continue;

      for (guint position = self->first_rows[*id]; position < self->first_rows[*id + 1]; position++)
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

/* Finds the next matching span from @position and the next matching sampled call from @place, and
 * returns the nearer. If both start at the same time, the span counts as the earlier. */
static FnlItem
find_nearest_item (const FnlMatches *self,
                   const GArray *tracks,
                   Position position,
                   FnlMoment place,
                   gboolean forward)
{
  FnlItem span =
      fnl_item_locate_span (self->session, find_nearest (self, tracks, position, forward ? 1 : -1));
  FnlItem call = fnl_call_matches_find_nearest (self->calls, tracks, place, forward);

  if (span.kind == FNL_ITEM_NONE || call.kind == FNL_ITEM_NONE)
    return span.kind != FNL_ITEM_NONE ? span : call;

  return (span.range.start <= call.range.start) == !!forward ? span : call;
}

FnlItem
fnl_matches_step (const FnlMatches *self,
                  const GArray *tracks,
                  const FnlItem *from,
                  FnlTime time,
                  gboolean forward)
{
  FnlSpanRef ref = fnl_item_find_span (from, self->session);
  FnlTime edge = forward ? -FNL_TIME_LIMIT : FNL_TIME_LIMIT;
  Position position = { time, G_MAXUINT };
  FnlMoment place = { time, 0 };
  FnlItem found;
  FnlSpan span;

  if (fnl_session_get_span (self->session, ref, &span))
    {
      position =
          (Position){ span.start, find_row (self, ref.track, ref.lane, ref.depth), ref.index };
      place.time = span.start;
    }
  else if (from->kind == FNL_ITEM_CALL)
    {
      position.start = from->call.range.start + 1;
      place = (FnlMoment){ from->call.range.start, from->track + !!forward };
    }

  found = find_nearest_item (self, tracks, position, place, forward);
  if (found.kind != FNL_ITEM_NONE)
    return found;

  return find_nearest_item (self, tracks, (Position){ edge, G_MAXUINT }, (FnlMoment){ edge, 0 },
                            forward);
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

/* Counts the matching spans on @tracks that come before @position. */
static guint64
count_spans_before (const FnlMatches *self, const GArray *tracks, Position position)
{
  guint64 count = 0;

  FNL_ARRAY_FOREACH (const FnlTrackId, id, tracks)
    for (guint i = *id < self->session->n_tracks ? self->first_rows[*id] : 0;
         *id < self->session->n_tracks && i < self->first_rows[*id + 1]; i++)
      {
        const RowMatches *row = &g_array_index (self->rows, RowMatches, i);
        FnlTime until = position.start + (i < position.row);

        if (i == position.row)
          count += count_before (self, row, position.index);
        else if (row->copy != NULL)
          count += fnl_row_search_start (row->copy, until);
        else if (row->count > 0)
          count += count_before (self, row, fnl_row_search_start (get_source (self, row), until));
      }

  return count;
}

guint64
fnl_matches_get_number (const FnlMatches *self, const GArray *tracks, const FnlItem *item)
{
  FnlSpanRef ref = fnl_item_find_span (item, self->session);
  Position position = { .row = find_row (self, ref.track, ref.lane, ref.depth),
                        .index = ref.index };
  FnlMoment place = { 0 };
  gboolean is_match_on_tracks = FALSE;
  FnlSpan span;

  if (item->kind == FNL_ITEM_CALL)
    {
      FnlItem match;

      place = (FnlMoment){ item->call.range.start, item->track };
      match = fnl_call_matches_find_nearest (self->calls, tracks, place, TRUE);
      is_match_on_tracks = fnl_item_equal (&match, item);
    }
  else if (position.row != G_MAXUINT && fnl_session_get_span (self->session, ref, &span)
           && is_match (self, &g_array_index (self->rows, RowMatches, position.row), ref.index,
                        &span, &(guint64){ 0 }))
    {
      place.time = span.start;
      FNL_ARRAY_FOREACH (const FnlTrackId, id, tracks)
        is_match_on_tracks |= *id == ref.track;
    }

  if (!is_match_on_tracks)
    return 0;

  position.start = place.time;

  return 1 + count_spans_before (self, tracks, position)
         + fnl_call_matches_count_before (self->calls, tracks, place);
}
