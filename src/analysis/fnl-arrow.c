#include "config.h"

#include "fnl-arrow.h"

#include <glib/gi18n-lib.h>

static const char *const titles[FNL_N_ARROW_KINDS] = {
  [FNL_ARROW_LAUNCH] = N_ ("Created to launched"),
  [FNL_ARROW_SCHEDULE] = N_ ("Launched to scheduled"),
  [FNL_ARROW_START] = N_ ("Scheduled to started"),
  [FNL_ARROW_COMPLETE] = N_ ("Finished to completed"),
  [FNL_ARROW_DESTROY] = N_ ("Completed to destroyed"),
  [FNL_ARROW_PREREQUISITE] = N_ ("From a prerequisite"),
  [FNL_ARROW_SUBSEQUENT] = N_ ("To a subsequent"),
  [FNL_ARROW_PARENT] = N_ ("To a parent"),
  [FNL_ARROW_NESTED_ADDED] = N_ ("To a nested task"),
  [FNL_ARROW_NESTED_FINISHED] = N_ ("From a nested task"),
  [FNL_ARROW_CRITICAL_PATH] = N_ ("Critical path"),
  [FNL_ARROW_WAIT] = N_ ("Waited for"),
  [FNL_ARROW_FRAME_PATH] = N_ ("The frame’s critical path"),
  [FNL_ARROW_FLOW] = N_ ("Flow"),
  [FNL_ARROW_FENCE] = N_ ("Signal to the end of its wait"),
  [FNL_ARROW_SUBMIT] = N_ ("Submit to GPU work"),
  [FNL_ARROW_RELEASE] = N_ ("What ended the wait"),
  [FNL_ARROW_TRAIL] = N_ ("Your trail"),
};

void
fnl_arrow_end_set_span (FnlArrowEnd *end, FnlSpanRef span)
{
  end->span = span;
  end->lane = span.lane;
  end->depth = span.depth;
}

gboolean
fnl_arrow_end_init (FnlArrowEnd *end, const FnlSession *session, FnlMoment moment)
{
  *end =
      (FnlArrowEnd){ moment.time, moment.track, .task = FNL_TASK_NONE, .span = FNL_SPAN_REF_NONE };

  if (moment.time == FNL_TIME_NONE || moment.track >= session->n_tracks)
    return FALSE;

  fnl_arrow_end_set_span (end,
                          fnl_track_find_innermost (session->tracks[moment.track], moment.time));

  return TRUE;
}

const char *
fnl_arrow_kind_get_title (FnlArrowKind kind)
{
  return _ (titles[kind]);
}
