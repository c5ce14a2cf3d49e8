/* Makes game frames for a trace that has none, from the spans or instants with a given name. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "fnl-error.h"
#include "fnl-parallel.h"
#include "fnl-session-private.h"

/* A loop that covers less than this share of the trace is only a phase, not the main loop. */
#define MIN_LOOP_SHARE 0.25

/* One span or instant that has the frame marker's name. */
typedef struct
{
  FnlTime start;
  FnlTime end; /* equal to `start` for an instant, and for a span that never ends */
  gboolean is_open;
} Mark;

/* Adds to @found each span of @row whose timer is set in @is_marker. @mask has the same timers, so
 * that chunks without them are skipped. */
static void
collect_row (const FnlRow *row,
             const guint8 *is_marker,
             const FnlTimerMask *mask,
             FnlPagedArray *found)
{
  guint64 index = row->first;

  while ((index = fnl_row_skip_to_timers (row, index, mask)) < row->end)
    {
      FnlRowCursor cursor;
      FnlSpan span;

      fnl_row_cursor_init (&cursor, row, index);
      index += FNL_CHUNK_LENGTH;
      while (cursor.index < index && fnl_row_cursor_next (&cursor, &span))
        if (is_marker[span.timer])
          {
            gboolean is_open = (span.flags & FNL_SPAN_OPEN) != 0;

            fnl_paged_array_push (found, Mark, span.start, is_open ? span.start : span.end,
                                  is_open);
          }
    }
}

typedef struct
{
  const FnlSession *session;
  gboolean threads_only;
  guint8 *is_marker; /* indexed by timer id: whether the timer has the frame marker's name */
  FnlTimerMask mask;
  FnlPagedArray *found; /* one array of Mark for each track */
} Search;

static void
search_track (gsize index, guint worker, gpointer data)
{
  const Search *search = data;
  const FnlTrack *track = search->session->tracks[index];

  fnl_paged_array_init (&search->found[index], sizeof (Mark));
  if (search->threads_only && track->kind != FNL_TRACK_THREAD)
    return;

  for (guint lane = 0; lane < track->n_lanes; lane++)
    for (guint depth = 0; depth < track->lanes[lane].n_rows; depth++)
      collect_row (&track->lanes[lane].rows[depth], search->is_marker, &search->mask,
                   &search->found[index]);
}

/* Finds the track with the most spans named @name, and sets @best to those spans. Returns how many
 * tracks have such spans. */
static guint
find_spans (const FnlSession *session,
            const char *name,
            gboolean threads_only,
            FnlPagedArray *best,
            FnlTrackId *best_track)
{
  g_autofree guint8 *is_marker = g_new0 (guint8, session->timers.end);
  g_autofree FnlPagedArray *found = g_new (FnlPagedArray, session->n_tracks);
  Search search = { session, threads_only, is_marker, .found = found };
  gboolean has_marker = FALSE;
  guint n_tracks = 0;

  FNL_FOR_ALL (FnlTimer, timer, &session->timers)
    if (g_str_equal (timer->name, name))
      {
        has_marker = is_marker[timer_index] = TRUE;
        fnl_timer_mask_add (&search.mask, timer_index);
      }

  fnl_paged_array_init (best, sizeof (Mark));
  *best_track = FNL_ID_NONE;
  if (!has_marker)
    return 0;

  fnl_parallel_for (session->n_tracks, search_track, &search);
  for (guint i = 0; i < session->n_tracks; i++)
    {
      n_tracks += found[i].end > 0;
      if (found[i].end > best->end)
        {
          fnl_paged_array_clear (best);
          fnl_paged_array_init_copy (best, &found[i]);
          *best_track = i;
        }
      fnl_paged_array_clear (&found[i]);
    }

  return n_tracks;
}

static void
collect_instants (const FnlPagedArray *instants,
                  const FnlBlobArena *heap,
                  const char *name,
                  FnlPagedArray *found)
{
  FNL_FOR_ALL (FnlMarker, instant, instants)
    if (g_str_equal (fnl_blob_arena_get (heap, instant->text, NULL), name))
      fnl_paged_array_push (found, Mark, instant->time, instant->time);
}

/* Adds the instants and bookmarks named @name to @found. Returns the last track that has such an
 * instant, or FNL_ID_NONE. */
static FnlTrackId
find_instants (const FnlSession *session, const char *name, FnlPagedArray *found)
{
  FnlTrackId thread = FNL_ID_NONE;

  collect_instants (&session->bookmarks, &session->heap, name, found);
  for (guint i = 0; i < session->n_tracks; i++)
    {
      guint64 n_before = found->end;

      collect_instants (&session->tracks[i]->instants, &session->tracks[i]->heap, name, found);
      if (found->end > n_before)
        thread = i;
    }

  return thread;
}

/* Makes a frame from each of @marks to the next. The last mark has no successor, so it makes a
 * whole frame only if the marks are back to back, as the spans of a main loop are. */
static void
set_game_frames (FnlSession *session, FnlPagedArray *marks, FnlTrackId thread)
{
  FnlPagedArray *frames = &session->frames[FNL_FRAME_GAME];
  FnlOpenFrame open = { .number = FNL_FRAME_NONE, .thread = thread };
  FnlTime first_start, filled = 0;
  Mark last;

  fnl_paged_array_clear (frames);
  fnl_paged_array_sort (marks);
  last = *fnl_paged_array_at (marks, Mark, 0);
  first_start = last.start;

  for (guint64 i = 1; i < marks->end; i++)
    {
      const Mark *mark = fnl_paged_array_get (marks, i);

      /* Skip a marker that is nested in the previous one. One that only overlaps its end does start
       * a frame. */
      if (mark->start == last.start ? last.end > last.start || last.is_open
                                    : mark->start < last.end && mark->end <= last.end)
        continue;

      fnl_paged_array_push (frames, FnlFrame, last.start, mark->start, (gint64) frames->end);
      filled += last.end - last.start;
      last = *mark;
    }

  if (last.end > last.start
      && (double) filled >= FNL_BACK_TO_BACK_SHARE * (double) (last.start - first_start))
    {
      fnl_paged_array_push (frames, FnlFrame, last.start, last.end, (gint64) frames->end);
      return;
    }

  /* The last frame runs to the end of the trace. If its marker span has ended, the game may have
   * left its loop and not hung, so the frame is only presumed to be open. */
  open.range = (FnlRange){ last.start, session->extent.end };
  open.is_presumed = !last.is_open;
  if (!fnl_session_add_unfinished_frame (session, FNL_FRAME_GAME, &open))
    {
      open.range.end = last.end;
      open.is_presumed = FALSE;
      fnl_session_add_unfinished_frame (session, FNL_FRAME_GAME, &open);
    }
}

static void
forget_loop_note (FnlSession *self)
{
  g_auto (FnlPagedArray) problems = { 0 };

  fnl_paged_array_init_copy (&problems, &self->problems);
  fnl_paged_array_clear (&self->problems);
  FNL_FOR_ALL (FnlProblem, problem, &problems)
    if (!g_str_equal (problem->code, FNL_LOOP_NOTE))
      *(FnlProblem *) fnl_paged_array_append (&self->problems) = *problem;
}

gboolean
fnl_session_use_spans_named_frame (FnlSession *self)
{
  g_auto (FnlPagedArray) marks = { 0 };
  FnlTrackId thread;

  if (find_spans (self, "Frame", TRUE, &marks, &thread) == 1)
    set_game_frames (self, &marks, thread);

  return self->frames[FNL_FRAME_GAME].end > 0;
}

const char *
fnl_session_use_main_loop (FnlSession *self)
{
  const char *name = fnl_session_find_main_loop (self);
  g_auto (FnlPagedArray) marks = { 0 };
  FnlTrackId thread;
  const Mark *last;
  FnlTime length;

  if (name == NULL || find_spans (self, name, TRUE, &marks, &thread) == 0)
    return NULL;

  fnl_paged_array_sort (&marks);
  last = fnl_paged_array_get (&marks, marks.end - 1);

  /* A loop whose last span is still open lasts to the end of the trace. */
  length =
      (last->is_open ? self->extent.end : last->end) - fnl_paged_array_at (&marks, Mark, 0)->start;
  if ((double) length < MIN_LOOP_SHARE * (double) fnl_range_length (self->extent))
    return NULL;

  set_game_frames (self, &marks, thread);

  return name;
}

/* The shortest timer name that contains @part, or NULL. Compilers decorate names, so “Game::Update”
 * may be “void __cdecl Game::Update(float)” in full. */
static const char *
find_full_name (const FnlSession *session, const char *part)
{
  const char *shortest = NULL;

  FNL_FOR_ALL (FnlTimer, timer, &session->timers)
    if (strstr (timer->name, part) != NULL
        && (shortest == NULL || strlen (timer->name) < strlen (shortest)))
      shortest = timer->name;

  return shortest;
}

FnlSession *
fnl_session_new_with_frame_marker (const FnlSession *self, const char *name, GError **error)
{
  g_autoptr (FnlSession) copy = fnl_session_copy (self);
  g_auto (FnlPagedArray) marks = { 0 };
  const char *full_name;
  FnlTrackId thread;

  if (find_spans (self, name, FALSE, &marks, &thread) == 0)
    thread = find_instants (self, name, &marks);
  if (marks.end > 0)
    set_game_frames (copy, &marks, thread);

  if (marks.end == 0 && *name != '\0' && (full_name = find_full_name (self, name)) != NULL
      && !g_str_equal (full_name, name))
    {
      g_set_error (
          error, FNL_ERROR, FNL_ERROR_NO_DATA,
          _ ("The trace has no span named “%s”. A marker needs the whole name, such as “%s”"), name,
          full_name);
      return NULL;
    }

  if (marks.end == 0 || copy->frames[FNL_FRAME_GAME].end == 0)
    {
      g_set_error (
          error, FNL_ERROR, FNL_ERROR_NO_DATA,
          _ ("“%s” marks no frame: the trace has no span of that name that ends, nor two such instants"),
          name);
      return NULL;
    }

  forget_loop_note (copy);

  return g_steal_pointer (&copy);
}
