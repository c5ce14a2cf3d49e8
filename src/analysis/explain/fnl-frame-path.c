#include "config.h"

#include "fnl-frame-path.h"

#include <glib/gi18n-lib.h>

#include "fnl-record-table-private.h"

FnlFramePath *
fnl_frame_path_new (FnlRange range)
{
  FnlFramePath *self = g_new (FnlFramePath, 1);

  *self = (FnlFramePath){
    .range = range,
    .steps = g_array_new (FALSE, FALSE, sizeof (FnlPathStep)),
    .locks = g_array_new (FALSE, FALSE, sizeof (FnlLockWait)),
    .names = g_string_chunk_new (512),
  };

  return self;
}

FnlTime
fnl_frame_path_sum_use (const FnlFramePath *self, FnlTrackId track, FnlTimeUse use)
{
  FnlTime total = 0;

  FNL_ARRAY_FOREACH (const FnlPathStep, step, self->steps)
    total += step->track == track && step->use == use ? fnl_range_length (step->range) : 0;

  return total;
}

/* Lists an arrow for each change of track on the path. Queued steps are skipped, so that an arrow
 * stretches across the delay until the next track starts. */
GArray *
fnl_frame_path_list_arrows (const FnlFramePath *self, const FnlSession *session)
{
  GArray *arrows = g_array_new (FALSE, FALSE, sizeof (FnlArrow));
  const FnlPathStep *from = NULL;

  FNL_ARRAY_FOREACH (const FnlPathStep, to, self->steps)
    {
      FnlArrow arrow = { FNL_ARROW_FRAME_PATH };

      if (to->use == FNL_USE_QUEUED)
        continue;

      if (from != NULL && from->track != to->track
          && fnl_arrow_end_init (&arrow.from, session, (FnlMoment){ from->range.end, from->track })
          && fnl_arrow_end_init (&arrow.to, session, (FnlMoment){ to->range.start, to->track }))
        g_array_append_val (arrows, arrow);

      from = to;
    }

  return arrows;
}

void
fnl_frame_path_free (FnlFramePath *self)
{
  g_array_unref (self->steps);
  g_array_unref (self->locks);
  g_string_chunk_free (self->names);
  g_free (self);
}

FnlTable *
fnl_frame_path_table_new (FnlSession *session, const FnlFramePath *path)
{
  static const FnlColumn columns[] = {
    { "name", N_ ("Step"), FNL_COLUMN_TEXT },   { "length_ns", N_ ("Length"), FNL_COLUMN_DURATION },
    { "state", "", FNL_COLUMN_TEXT },           { "state_text", N_ ("State"), FNL_COLUMN_TEXT },
    { "track", N_ ("Track"), FNL_COLUMN_TEXT }, { "start_ns", N_ ("Start"), FNL_COLUMN_MOMENT },
  };
  FnlFindings *findings = fnl_findings_new (session, columns, G_N_ELEMENTS (columns));

  FNL_ARRAY_FOREACH (const FnlPathStep, step, path->steps)
    {
      FnlPathState state = fnl_time_use_get_state (step->use);

      fnl_findings_add (findings, step->evidence, FNL_CELL_TEXT (step->name),
                        FNL_CELL_NUMBER (fnl_range_length (step->range)),
                        FNL_CELL_TEXT (fnl_path_state_get_key (state)),
                        FNL_CELL_TEXT (fnl_path_state_get_title (state)),
                        fnl_cell_of_track (session, step->track),
                        fnl_cell_of_moment (session, step->range.start));
    }

  return fnl_findings_free_to_table (findings);
}

FnlPathState
fnl_time_use_get_state (FnlTimeUse use)
{
  static const FnlPathState states[FNL_N_USES] = {
    [FNL_USE_WORK] = FNL_PATH_RUNNING,        [FNL_USE_INTERRUPTED] = FNL_PATH_BLOCKED,
    [FNL_USE_PREEMPTED] = FNL_PATH_PREEMPTED, [FNL_USE_OFF_CPU] = FNL_PATH_BLOCKED,
    [FNL_USE_WAIT] = FNL_PATH_BLOCKED,        [FNL_USE_UNSIGNALLED] = FNL_PATH_BLOCKED,
    [FNL_USE_PACING] = FNL_PATH_BLOCKED,      [FNL_USE_QUEUED] = FNL_PATH_QUEUED,
    [FNL_USE_UNTRACED] = FNL_PATH_UNTRACED,
  };

  return states[use];
}

const char *
fnl_path_state_get_key (FnlPathState state)
{
  static const char *const keys[FNL_N_PATH_STATES] = { "running", "queued", "blocked", "preempted",
                                                       "untraced" };

  return keys[state];
}

const char *
fnl_path_state_get_title (FnlPathState state)
{
  static const char *const titles[FNL_N_PATH_STATES] = { N_ ("Running"), N_ ("Queued"),
                                                         N_ ("Blocked"), N_ ("Preempted"),
                                                         N_ ("Untraced") };

  return _ (titles[state]);
}
