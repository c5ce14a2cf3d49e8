/* Chooses the outermost passes of a range or of the newest frame. fnl-passes-merge.c sums them
 * up. */

#include "config.h"

#include "fnl-passes-private.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "fnl-basics.h"
#include "fnl-gpu-frames.h"
#include "frames/fnl-frame-summary.h"

#define SMOOTHING 0.2
#define MAX_PATH_SIZE 512
#define MAX_FRAMES_BEHIND 4
#define MAX_PASSES_CHECKED 100000

/* A live view looks for the newest frames only among this many passes at the end of each lane. */
#define N_LATEST_ROOTS 20000

gboolean
fnl_session_has_passes (const FnlSession *session)
{
  for (guint i = 0; i < session->n_tracks; i++)
    if (session->tracks[i]->kind == FNL_TRACK_GPU_QUEUE && session->tracks[i]->n_spans > 0)
      return TRUE;

  return fnl_paged_array_length (&session->listed_passes) > 0;
}

gboolean
fnl_session_may_have_statistics (const FnlSession *session)
{
  guint64 n_checked = 0;
  FnlArg arg;

  for (FnlTrackId id = 0; id < session->n_tracks && session->is_complete; id++)
    {
      const FnlTrack *track = session->tracks[id];

      for (guint lane = 0; track->kind == FNL_TRACK_GPU_QUEUE && lane < track->n_lanes; lane++)
        for (guint depth = 0; depth < track->lanes[lane].n_rows; depth++)
          for (guint64 i = track->lanes[lane].rows[depth].first;
               i < track->lanes[lane].rows[depth].end; i++)
            if (++n_checked > MAX_PASSES_CHECKED
                || fnl_args_find (
                    fnl_track_get_span_args (track, (FnlSpanRef){ id, lane, depth, i }),
                    FNL_ARG_STATISTICS, &arg))
              return TRUE;
    }

  return !session->is_complete;
}

static FnlPasses *
passes_new (FnlSession *session)
{
  FnlPasses *self = g_atomic_rc_box_new0 (FnlPasses);

  self->session = fnl_session_ref (session);
  self->passes = g_array_new (FALSE, FALSE, sizeof (FnlPass));
  self->boxes = g_array_new (FALSE, FALSE, sizeof (FnlPassBox));
  self->total = (FnlPass){ NC_ ("placeholder", "Frame total"), FNL_ID_NONE, FNL_TABLE_NO_ROW,
                           G_MAXUINT64, .longest = FNL_SPAN_REF_NONE };
  self->n_frames = 1;
  self->has_times = TRUE;
  self->frame_number = FNL_FRAME_NONE;

  return self;
}

FnlPasses *
fnl_passes_ref (FnlPasses *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
passes_clear (gpointer data)
{
  FnlPasses *self = data;

  g_array_unref (self->passes);
  g_array_unref (self->boxes);
  fnl_session_unref (self->session);
}

void
fnl_passes_unref (FnlPasses *self)
{
  g_atomic_rc_box_release_full (self, passes_clear);
}

/* Fills @self from a capture that has only a flat list of passes, as O3DE's do. A parent in that
 * list has no time of its own, so the frame's time is the sum of all entries. The first entry holds
 * the whole frame's pipeline statistics. */
static void
add_listed_passes (FnlPasses *self)
{
  const FnlPagedArray *listed = &self->session->listed_passes;

  self->is_listed = TRUE;

  FNL_FOR_ALL (FnlListedPass, source, listed)
    {
      double time = source->duration != FNL_TIME_NONE ? (double) source->duration : (double) NAN;
      FnlPass pass = {
        source->name,
        FNL_ID_NONE,
        FNL_TABLE_NO_ROW,
        source_index,
        .is_root = source_index == listed->first,
        .calls = 1,
        .time = time,
        .median = time,
        .p95 = time,
        .longest = FNL_SPAN_REF_NONE,
        .statistics = source->statistics,
        .measured_time = time,
      };

      g_array_append_val (self->passes, pass);
      self->has_statistics |= source->has_statistics;
      self->total.time += time;
    }

  self->has_times = !isnan (self->total.time);
  self->total.statistics = fnl_passes_get (self, 0)->statistics;
  self->total.median = self->total.p95 = self->total.measured_time = self->total.time;
}

static const FnlPagedArray *
get_frames (const FnlSession *session)
{
  return &session->frames[fnl_query_mode_get_frame_kind (FNL_PER_GPU_FRAME, session)];
}

typedef struct
{
  const FnlGpuFrames *frames; /* NULL if the trace has no frames */
  guint64 first_frame;
  guint64 end_frame;
  FnlRange range;
  guint64 max_per_lane;
} RootSearch;

static void
add_roots (GArray *roots, const FnlTrack *track, guint16 lane, const RootSearch *search)
{
  const FnlRow *row = fnl_track_get_row (track, lane, 0);
  FnlRowCursor cursor;
  FnlSpan span;

  if (row == NULL)
    return;

  fnl_row_cursor_init (&cursor, row, row->end - MIN (row->end - row->first, search->max_per_lane));
  while (fnl_row_cursor_next (&cursor, &span))
    {
      FnlRootPass root = { .span = { track->id, lane, 0, cursor.index - 1 } };

      if (search->frames != NULL)
        root.frame = fnl_gpu_frames_find_for_span (search->frames, root.span, span.start);

      if (search->frames != NULL
              ? root.frame >= search->first_frame && root.frame < search->end_frame
              : fnl_range_contains (search->range, span.start))
        g_array_append_val (roots, root);
    }
}

FNL_DEFINE_ASCENDING (compare_roots, FnlRootPass, frame)

static GArray *
list_roots (const FnlSession *session, RootSearch search)
{
  GArray *roots = g_array_new (FALSE, FALSE, sizeof (FnlRootPass));
  g_auto (FnlGpuFrames) frames = { 0 };

  fnl_gpu_frames_init (&frames, session);
  if (fnl_paged_array_length (get_frames (session)) > 0)
    search.frames = &frames;

  for (guint i = 0; i < session->n_tracks; i++)
    for (guint lane = 0;
         session->tracks[i]->kind == FNL_TRACK_GPU_QUEUE && lane < session->tracks[i]->n_lanes;
         lane++)
      add_roots (roots, session->tracks[i], lane, &search);

  g_array_sort (roots, compare_roots);

  return roots;
}

static void
merge_roots (FnlPasses *self, const GArray *roots, GCancellable *cancellable)
{
  const FnlPagedArray *frames = get_frames (self->session);

  if (roots->len > 0 && fnl_paged_array_length (frames) > 0)
    self->frame_number =
        fnl_paged_array_at (frames, FnlFrame,
                            g_array_index (roots, FnlRootPass, roots->len - 1).frame)
            ->number;

  fnl_passes_merge (self, roots, cancellable);
}

/* If @range is exactly one game frame, finds the frame of @kind with the same number. That is the
 * frame that renders it, although it mostly runs after @range. */
static gboolean
find_namesake (const FnlSession *session, FnlFrameKind kind, FnlRange range, guint64 *index)
{
  const FnlPagedArray *frames = &session->frames[kind];
  guint64 near = fnl_paged_array_search (frames, range.start);
  guint64 game;

  if (!fnl_session_find_frame (session, FNL_FRAME_GAME, range.start, &game)
      || !fnl_range_equal (fnl_frames_get_range (session, FNL_FRAME_GAME, game), range))
    return FALSE;

  for (guint64 i = near - MIN (near - frames->first, 1);
       i < MIN (near + MAX_FRAMES_BEHIND, frames->end); i++)
    if ((guint64) fnl_paged_array_at (frames, FnlFrame, i)->number
        == fnl_frames_get_number (session, game))
      {
        *index = i;
        return TRUE;
      }

  return FALSE;
}

FnlPasses *
fnl_passes_new (FnlSession *session, FnlRange range, GCancellable *cancellable, GError **error)
{
  g_autoptr (FnlPasses) self = NULL;
  FnlFrameKind kind;
  RootSearch search = { .range = range, .max_per_lane = G_MAXUINT64 };
  /* If @range has no whole frame, its middle picks one. Its start would not do, since a game frame
   * starts during the previous rendering frame. */
  FnlTime middle = range.start / 2 + range.end / 2;
  g_autoptr (GArray) roots = NULL;

  g_return_val_if_fail (session != NULL, NULL);

  self = passes_new (session);
  if (fnl_paged_array_length (&session->listed_passes) > 0)
    {
      add_listed_passes (self);
      return g_steal_pointer (&self);
    }

  kind = fnl_query_mode_get_frame_kind (FNL_PER_GPU_FRAME, session);
  fnl_session_get_whole_frames (session, kind, range, &search.first_frame, &search.end_frame);
  if (find_namesake (session, kind, range, &search.first_frame))
    search.end_frame = search.first_frame + 1;
  else if (search.first_frame < search.end_frame)
    self->n_frames = search.end_frame - search.first_frame;
  else if (fnl_session_find_frame (session, kind, middle, &search.first_frame))
    search.end_frame = search.first_frame + 1;
  else
    search.end_frame = 0;

  roots = list_roots (session, search);
  merge_roots (self, roots, cancellable);

  return g_cancellable_set_error_if_cancelled (cancellable, error) ? NULL : g_steal_pointer (&self);
}

/* The index of the first of @roots that is in the same frame as the one at @end - 1. */
static guint
find_frame_start (const GArray *roots, guint end)
{
  guint start = end;

  while (start > 0
         && g_array_index (roots, FnlRootPass, start - 1).frame
                == g_array_index (roots, FnlRootPass, end - 1).frame)
    start--;

  return start;
}

static void
smooth (FnlPass *pass, const FnlPass *previous)
{
  pass->time = previous->time + SMOOTHING * (pass->time - previous->time);
}

FnlPasses *
fnl_passes_new_latest (FnlSession *session, FnlPasses *previous)
{
  g_autoptr (FnlPasses) self = NULL;
  g_autoptr (GArray) roots = NULL;
  guint newest;

  g_return_val_if_fail (session != NULL, NULL);

  self = passes_new (session);
  roots = list_roots (session, (RootSearch){ .end_frame = FNL_NO_FRAME,
                                             .range = FNL_RANGE_ALL,
                                             .max_per_lane = N_LATEST_ROOTS });
  newest = find_frame_start (roots, roots->len);
  /* Skip the newest frame, since more of its passes may still arrive. */
  if (newest > 0)
    g_array_set_size (roots, newest);
  g_array_remove_range (roots, 0, find_frame_start (roots, roots->len));

  if (previous != NULL)
    g_array_append_vals (self->passes, previous->passes->data, previous->passes->len);

  merge_roots (self, roots, NULL);
  if (previous == NULL || previous->passes->len == 0)
    return g_steal_pointer (&self);

  if (self->frame_number == previous->frame_number && self->frame_number != FNL_FRAME_NONE)
    return fnl_passes_ref (previous);

  smooth (&self->total, &previous->total);
  for (guint i = 0; i < previous->passes->len; i++)
    smooth (&g_array_index (self->passes, FnlPass, i), fnl_passes_get (previous, i));

  return g_steal_pointer (&self);
}

char *
fnl_passes_dup_path (const FnlPasses *self, guint index)
{
  const FnlPass *pass = fnl_passes_get (self, index);
  GString *path = g_string_new (pass->name);

  while (pass->parent != FNL_TABLE_NO_ROW)
    {
      gboolean fits;

      pass = fnl_passes_get (self, pass->parent);
      fits = path->len + strlen (pass->name) < MAX_PATH_SIZE;
      g_string_prepend (path, " / ");
      g_string_prepend (path, fits ? pass->name : "…");
      if (!fits)
        break;
    }

  return g_string_free (path, FALSE);
}
