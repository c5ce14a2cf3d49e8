#include "config.h"

#include "fnl-session-private.h"

#include <glib/gi18n-lib.h>

#include "fnl-phrase.h"
#include "fnl-race-notes.h"
#include "parts/fnl-part.h"

static FnlTime *
memo_new (void)
{
  return g_memdup2 (&(FnlTime){ FNL_TIME_NONE }, sizeof (FnlTime));
}

FnlSession *
fnl_session_new (void)
{
  static int n_lineages;
  FnlSession *self = g_atomic_rc_box_new0 (FnlSession);

  self->format = "";
  self->lineage = g_atomic_int_add (&n_lineages, 1) + 1;
  self->names = fnl_interner_new ();
  self->median_frame_memo = memo_new ();
  self->memory_snapshots =
      g_ptr_array_new_with_free_func ((GDestroyNotify) fnl_gpu_memory_snapshot_unref);
  fnl_blob_arena_init (&self->heap);
  FNL_FOR_PARTS (part)
    FNL_FOR_ARRAYS (array, part)
      if (array->packing != NULL)
        fnl_paged_array_init_packed (fnl_session_get_array (self, array), array->packing);
      else
        fnl_paged_array_init (fnl_session_get_array (self, array), array->layout.size);

  return self;
}

FnlSession *
fnl_session_copy (const FnlSession *source)
{
  FnlSession *self = g_atomic_rc_box_dup (sizeof *source, (FnlSession *) source);

  FNL_FOR_PARTS (part)
    FNL_FOR_ARRAYS (array, part)
      fnl_paged_array_init_copy (fnl_session_get_array (self, array),
                                 fnl_session_get_array (source, array));
  FNL_CALL_PARTS (copy, self, source);
  fnl_blob_arena_init_copy (&self->heap, &source->heap);
  fnl_interner_ref (self->names);
  self->median_frame_memo = memo_new ();

  return self;
}

FnlSession *
fnl_session_ref (FnlSession *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
session_clear (gpointer data)
{
  FnlSession *self = data;

  fnl_note_last_unref (self);
  FNL_FOR_PARTS (part)
    FNL_FOR_ARRAYS (array, part)
      fnl_paged_array_clear (fnl_session_get_array (self, array));
  FNL_CALL_PARTS (clear, self);
  fnl_blob_arena_clear (&self->heap);
  fnl_interner_unref (self->names);
  g_free (self->median_frame_memo);
}

void
fnl_session_unref (FnlSession *self)
{
  fnl_note_unref (self);
  g_atomic_rc_box_release_full (self, session_clear);
}

FnlTimerId
fnl_session_find_timer (const FnlSession *self, FnlTrackKind kind, const char *name)
{
  for (FnlTimerId id = 0; id < self->timers.end; id++)
    {
      const FnlTimer *timer = fnl_session_get_timer (self, id);

      if (timer->kind == kind && g_str_equal (timer->name, name))
        return timer->canonical;
    }

  return FNL_ID_NONE;
}

FnlTrackId
fnl_session_find_thread (const FnlSession *self, guint64 system_id)
{
  for (FnlTrackId id = self->n_tracks; id-- > 0;)
    if (self->tracks[id]->kind == FNL_TRACK_THREAD && self->tracks[id]->info.system_id == system_id)
      return id;

  return FNL_ID_NONE;
}

gboolean
fnl_session_get_span (const FnlSession *self, FnlSpanRef ref, FnlSpan *span)
{
  const FnlRow *row = ref.track < self->n_tracks
                          ? fnl_track_get_row (self->tracks[ref.track], ref.lane, ref.depth)
                          : NULL;

  if (row == NULL || !fnl_row_get (row, ref.index, span))
    return FALSE;

  span->depth = ref.depth;

  return TRUE;
}

static FnlSpanRef
find_span_of_timer (const FnlTrack *track, FnlTime start, FnlTimerId timer)
{
  for (guint lane = 0; lane < track->n_lanes; lane++)
    for (guint depth = 0; depth < track->lanes[lane].n_rows; depth++)
      {
        const FnlRow *row = &track->lanes[lane].rows[depth];
        FnlSpan span;

        for (guint64 i = fnl_row_search_start (row, start);
             fnl_row_get (row, i, &span) && span.start == start; i++)
          if (span.timer == timer)
            return (FnlSpanRef){ track->id, lane, depth, i };
      }

  return FNL_SPAN_REF_NONE;
}

FnlSpanRef
fnl_session_bind_flow_end (const FnlSession *self, const FnlFlowEnd *end)
{
  if (end->track >= self->n_tracks)
    return FNL_SPAN_REF_NONE;

  switch (end->binding)
    {
    case FNL_BIND_NEXT:
      return fnl_track_find_next (self->tracks[end->track], end->time);
    case FNL_BIND_TIMER:
      return find_span_of_timer (self->tracks[end->track], end->time, end->timer);
    case FNL_BIND_ENCLOSING:
    default:
      return fnl_track_find_innermost (self->tracks[end->track], end->time);
    }
}

gboolean
fnl_session_has_game_frames (const FnlSession *self)
{
  return fnl_paged_array_length (&self->frames[FNL_FRAME_GAME]) > 0;
}

gboolean
fnl_session_find_frame (const FnlSession *self, FnlFrameKind kind, FnlTime time, guint64 *index)
{
  guint64 next = fnl_paged_array_search (&self->frames[kind], time + 1);

  *index = next - 1;

  return next > self->frames[kind].first;
}

gboolean
fnl_session_find_frame_by_number (const FnlSession *self,
                                  FnlFrameKind kind,
                                  gint64 number,
                                  guint64 *index)
{
  const FnlPagedArray *frames = &self->frames[kind];

  for (*index = frames->first; *index < frames->end; (*index)++)
    if (fnl_paged_array_at (frames, FnlFrame, *index)->number == number)
      return TRUE;

  return FALSE;
}

void
fnl_session_get_whole_frames (const FnlSession *self,
                              FnlFrameKind kind,
                              FnlRange range,
                              guint64 *first,
                              guint64 *end)
{
  const FnlPagedArray *frames = &self->frames[kind];

  *first = fnl_paged_array_search (frames, range.start);
  *end = MAX (*first, fnl_paged_array_search (frames, range.end));
  while (*end > *first && fnl_paged_array_at (frames, FnlFrame, *end - 1)->end > range.end)
    (*end)--;
}

FnlSessionCounts
fnl_session_get_counts (const FnlSession *self)
{
  FnlSessionCounts counts = { 0 };

  FNL_CALL_PARTS (add_counts, self, &counts);

  return counts;
}

gboolean
fnl_session_fills_tracks (const FnlSession *self)
{
  FNL_FOR_PARTS (part)
    if (part->fills_tracks != NULL && part->fills_tracks (self))
      return TRUE;

  return FALSE;
}

gboolean
fnl_session_is_lossy (const FnlSession *self)
{
  FNL_FOR_ALL (FnlProblem, problem, &self->problems)
    if (problem->severity == FNL_PROBLEM_LOSS)
      return TRUE;

  return FALSE;
}

char *
fnl_session_dup_problem_text (const FnlSession *self, const FnlProblem *problem)
{
  const char *track = problem->moment.track < self->n_tracks
                          ? self->tracks[problem->moment.track]->info.name
                          : NULL;
  g_autofree char *message = fnl_phrase_dup_translated (problem->phrase);
  char time[FNL_TIME_TEXT_SIZE];

  if (!fnl_time_is_valid (problem->moment.time))
    /* Translators: a problem, then the name of the track where it first occurs. */
    return track != NULL ? g_strdup_printf (_ ("%s First on “%s”."), message, track)
                         : g_steal_pointer (&message);

  fnl_time_format_moment (problem->moment.time - self->origin, FNL_MICROSECOND, time);
  if (track == NULL)
    /* Translators: a problem, then the time when it first occurs. */
    return g_strdup_printf (_ ("%s First at %s."), message, time);

  /* Translators: a problem, then the time and the track where it first occurs. */
  return g_strdup_printf (_ ("%s First at %s on “%s”."), message, time, track);
}

gsize
fnl_session_get_memory_size (const FnlSession *self)
{
  gsize size = sizeof *self + fnl_blob_arena_get_memory_size (&self->heap);

  FNL_FOR_PARTS (part)
    FNL_FOR_ARRAYS (array, part)
      size += fnl_paged_array_get_memory_size (fnl_session_get_array (self, array));
  FNL_CALL_PARTS (add_size, self, &size);

  return size;
}
