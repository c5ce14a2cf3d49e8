/* The frames of a session: finished ones, an unfinished last one during a hang, and frames that are
 * guessed for a trace that has none. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "fnl-part.h"

void
fnl_builder_add_frame (FnlBuilder *self, FnlFrameKind kind, FnlRange range, gint64 number)
{
  g_return_if_fail (kind < FNL_N_FRAME_KINDS);

  if (!fnl_builder_accept_range (self, &range))
    return;

  self->numbers_frames[kind] |= number != FNL_FRAME_NONE;
  fnl_paged_array_push (&self->session->frames[kind], FnlFrame, range.start, range.end, number);
}

void
fnl_builder_number_frames_as_prelude (FnlBuilder *self, FnlFrameKind kind, guint64 count)
{
  FnlPagedArray *frames;

  g_return_if_fail (kind < FNL_N_FRAME_KINDS);

  frames = &self->session->frames[kind];
  for (guint64 i = 1; i <= MIN (count, fnl_paged_array_length (frames)); i++)
    ((FnlFrame *) fnl_paged_array_edit (frames, frames->end - i))->number = -(gint64) i;
}

void
fnl_builder_set_open_frame (FnlBuilder *self, FnlFrameKind kind, FnlRange range, gint64 number)
{
  if (fnl_time_is_valid (range.start))
    self->open_frames[kind] = (FnlOpenFrame){ range, number, FALSE, FNL_ID_NONE };
}

void
fnl_builder_presume_open_frame (FnlBuilder *self, FnlFrameKind kind, FnlMoment start, gint64 number)
{
  if (fnl_time_is_valid (start.time))
    self->open_frames[kind] =
        (FnlOpenFrame){ { start.time, FNL_TIME_LIMIT }, number, TRUE, start.track };
}

static void
guess_frames (FnlBuilder *self, FnlSession *snapshot)
{
  const char *loop;

  if (snapshot->frames[FNL_FRAME_GAME].end > 0 || fnl_session_use_spans_named_frame (snapshot)
      || snapshot->frames[FNL_FRAME_RENDER].end > 0
      || (loop = fnl_session_use_main_loop (snapshot)) == NULL)
    return;

  fnl_builder_add_problem (
      self, FNL_LOOP_NOTE, FNL_PROBLEM_NOTE, 1, FNL_MOMENT_NONE,
      N_ ("The trace marks no frames, so they were taken from “%s”, which repeats like a game’s loop"),
      loop);
  fnl_builder_update_problems (self);
  fnl_paged_array_clear (&snapshot->problems);
  fnl_paged_array_init_copy (&snapshot->problems, &self->session->problems);
}

static void
publish (FnlBuilder *self, FnlSession *snapshot)
{
  for (FnlFrameKind kind = 0; kind < FNL_N_FRAME_KINDS; kind++)
    fnl_session_add_unfinished_frame (snapshot, kind, &self->open_frames[kind]);
  if (snapshot->is_complete)
    guess_frames (self, snapshot);
}

/* Sorts the frames, and numbers by their index those that have no frame number from the trace. */
static void
update (FnlBuilder *self)
{
  for (FnlFrameKind kind = 0; kind < FNL_N_FRAME_KINDS; kind++)
    {
      FnlPagedArray *frames = &self->session->frames[kind];

      for (guint64 i = fnl_paged_array_sort (frames); i < frames->end; i++)
        if (!self->numbers_frames[kind]
            || fnl_paged_array_at (frames, FnlFrame, i)->number == FNL_FRAME_NONE)
          ((FnlFrame *) fnl_paged_array_edit (frames, i))->number = (gint64) i;
    }
}

static void
add_counts (const FnlSession *session, FnlSessionCounts *counts)
{
  counts->game_frames = fnl_paged_array_length (&session->frames[FNL_FRAME_GAME]);
  counts->render_frames = fnl_paged_array_length (&session->frames[FNL_FRAME_RENDER]);
}

/* A flight recorder drops a frame once its start is too old (MOMENTS), and does not clip it, since
 * that would give it a wrong length. */
static const FnlPartArray arrays[] = {
  FNL_ARRAY (frames[FNL_FRAME_GAME], MOMENTS, FnlFrame, start, end, number, is_unfinished),
  FNL_ARRAY (frames[FNL_FRAME_RENDER], MOMENTS, FnlFrame, start, end, number, is_unfinished),
};

const FnlPart fnl_frames_part = {
  .arrays = arrays,
  .n_arrays = G_N_ELEMENTS (arrays),
  .add_counts = add_counts,
  .update = update,
  .publish = publish,
};
