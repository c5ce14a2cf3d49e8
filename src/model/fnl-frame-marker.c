#include "config.h"

/* Game frames for a trace that marks none, from spans or instants of one name. */

#include <glib/gi18n-lib.h>

#include "fnl-error.h"
#include "fnl-session-private.h"

typedef struct
{
  const FnlSession *session;
  guint8 *is_marker; /* for each timer */
  FnlTimerMask mask;
  gboolean is_empty;
} Marker;

static void
marker_init (Marker *marker, const FnlSession *session, const char *name)
{
  *marker = (Marker){ session, g_new0 (guint8, session->timers.end), .is_empty = TRUE };

  for (FnlTimerId id = 0; id < session->timers.end; id++)
    if (g_str_equal (fnl_session_get_timer (session, id)->name, name))
      {
        marker->is_marker[id] = TRUE;
        marker->is_empty = FALSE;
        fnl_timer_mask_add (&marker->mask, id);
      }
}

static void
marker_clear (Marker *marker)
{
  g_free (marker->is_marker);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Marker, marker_clear)

static void
collect_row (const Marker *marker, const FnlRow *row, FnlPagedArray *found)
{
  guint64 index = row->first;

  while ((index = fnl_row_skip_to_timers (row, index, &marker->mask)) < row->end)
    {
      FnlRowCursor cursor;
      FnlSpan span;

      fnl_row_cursor_init (&cursor, row, index);
      index += FNL_CHUNK_LENGTH;
      while (cursor.index < index && fnl_row_cursor_next (&cursor, &span))
        if (marker->is_marker[span.timer] && !(span.flags & FNL_SPAN_OPEN))
          fnl_paged_array_push (found, FnlRange, span.start, span.end);
    }
}

/* Sets @best to the marker's spans on the track that has most. Returns how many tracks have any. */
static guint
find_spans (const Marker *marker, gboolean threads_only, FnlPagedArray *best)
{
  guint n_tracks = 0;

  fnl_paged_array_init (best, sizeof (FnlRange));
  for (guint i = 0; i < marker->session->n_tracks && !marker->is_empty; i++)
    {
      const FnlTrack *track = marker->session->tracks[i];
      g_auto (FnlPagedArray) found = { 0 };

      if (threads_only && track->kind != FNL_TRACK_THREAD)
        continue;

      fnl_paged_array_init (&found, sizeof (FnlRange));
      for (guint lane = 0; lane < track->n_lanes; lane++)
        for (guint depth = 0; depth < track->lanes[lane].n_rows; depth++)
          collect_row (marker, &track->lanes[lane].rows[depth], &found);

      n_tracks += found.end > 0;
      if (found.end > best->end)
        {
          fnl_paged_array_clear (best);
          fnl_paged_array_init_copy (best, &found);
        }
    }

  return n_tracks;
}

static void
collect_instants (const FnlPagedArray *instants,
                  const FnlHeap *heap,
                  const char *name,
                  FnlPagedArray *found)
{
  for (guint64 i = instants->first; i < instants->end; i++)
    {
      const FnlMarker *instant = fnl_paged_array_get (instants, i);

      if (g_str_equal (fnl_heap_get (heap, instant->text, NULL), name))
        fnl_paged_array_push (found, FnlRange, instant->time, instant->time);
    }
}

/* Adds the stretches between the instants named @name to the empty @found. */
static void
find_instants (const FnlSession *session, const char *name, FnlPagedArray *found)
{
  collect_instants (&session->bookmarks, &session->heap, name, found);
  for (guint i = 0; i < session->n_tracks; i++)
    collect_instants (&session->tracks[i]->instants, &session->tracks[i]->heap, name, found);
  if (found->end == 0)
    return;

  fnl_paged_array_sort (found);
  for (guint64 i = 0; i + 1 < found->end; i++)
    {
      FnlTime next = fnl_paged_array_at (found, FnlRange, i + 1)->start;

      ((FnlRange *) fnl_paged_array_edit (found, i))->end = next;
    }
  fnl_paged_array_truncate (found, found->end - 1);
}

static void
set_game_frames (FnlSession *session, FnlPagedArray *ranges)
{
  FnlPagedArray *frames = &session->frames[FNL_FRAME_GAME];
  FnlTime last_end = FNL_TIME_NONE;

  fnl_paged_array_clear (frames);
  fnl_paged_array_sort (ranges);
  for (guint64 i = 0; i < ranges->end; i++)
    {
      const FnlRange *range = fnl_paged_array_get (ranges, i);
      gint64 number = (gint64) frames->end;

      /* One inside another is no further frame. */
      if (range->start < last_end)
        continue;

      fnl_paged_array_push (frames, FnlFrame, range->start, range->end, number);
      last_end = range->end;
    }
}

void
fnl_session_guess_frames (FnlSession *self)
{
  g_auto (Marker) marker = { 0 };
  g_auto (FnlPagedArray) ranges = { 0 };

  marker_init (&marker, self, "Frame");
  if (find_spans (&marker, TRUE, &ranges) == 1)
    set_game_frames (self, &ranges);
}

FnlSession *
fnl_session_new_with_frame_marker (const FnlSession *self, const char *name, GError **error)
{
  g_auto (Marker) marker = { 0 };
  g_auto (FnlPagedArray) ranges = { 0 };
  FnlSession *copy;

  marker_init (&marker, self, name);
  if (find_spans (&marker, FALSE, &ranges) == 0)
    find_instants (self, name, &ranges);

  if (ranges.end == 0)
    {
      g_set_error (
          error, FNL_ERROR, FNL_ERROR_NO_DATA,
          _ ("“%s” marks no frame: the trace has no span of that name that ends, nor two such instants"),
          name);
      return NULL;
    }

  copy = fnl_session_copy (self);
  set_game_frames (copy, &ranges);

  return copy;
}
