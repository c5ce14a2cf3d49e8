#include "config.h"

/* The frames that a source does not give whole: those that have not ended, and those of a trace
 * that marks none. */

#include <glib/gi18n-lib.h>

#include "fnl-builder-private.h"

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

void
fnl_builder_add_unfinished_frames (FnlBuilder *self, FnlSession *snapshot)
{
  for (FnlFrameKind kind = 0; kind < FNL_N_FRAME_KINDS; kind++)
    fnl_session_add_unfinished_frame (snapshot, kind, &self->open_frames[kind]);
}

void
fnl_builder_guess_frames (FnlBuilder *self, FnlSession *snapshot)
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
