/* Follows the critical path on a GPU queue: back through a batch's passes, and then to whichever
 * came last: the end of the previous batch, the signal of the batch's fence, or its submit. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "fnl-basics.h"
#include "fnl-frame-path-private.h"
#include "gpu/fnl-queue-batches-private.h"

/* Batches with a gap of at most this between them count as running back to back. */
#define BACK_TO_BACK (100 * FNL_MICROSECOND)

/* Adds a step to the critical path for each pass of @batch. A step lasts until the next pass
 * starts, and the first starts with the batch. Short gaps between a pass's children get no
 * steps. */
static void
walk_passes (FnlPathWalk *walk, const GArray *segments, const FnlGpuWork *batch)
{
  const FnlSegment *pass = NULL;

  for (guint i = fnl_array_count_before (segments, walk->time); i-- > 0;)
    {
      const FnlSegment *segment = &g_array_index (segments, FnlSegment, i);

      if (segment->range.end <= batch->start)
        break;

      if (segment->span.timer == FNL_ID_NONE
          || (pass != NULL && segment->span.end > pass->range.start
              && fnl_range_length (segment->range) < BACK_TO_BACK))
        continue;

      if (pass != NULL)
        fnl_walk_step (walk, pass->range.start, FNL_USE_WORK,
                       fnl_walk_get_segment_name (walk, pass),
                       fnl_walk_get_segment_evidence (walk, pass));

      pass = segment;
    }

  if (pass != NULL)
    fnl_walk_step (walk, batch->start, FNL_USE_WORK, fnl_walk_get_segment_name (walk, pass),
                   fnl_walk_get_segment_evidence (walk, pass));
  else
    fnl_walk_step (walk, batch->start, FNL_USE_WORK, NC_ ("placeholder", "GPU work"),
                   fnl_item_of_work (walk->track, batch));
}

static void
leave_batch (FnlPathWalk *walk, const FnlGpuWork *before, const FnlGpuWork *batch)
{
  const FnlSession *session = walk->session;
  FnlQueueBlocker blocker =
      fnl_queue_find_blocker (session, session->tracks[walk->track], before, batch);
  FnlItem evidence = fnl_item_of_work (walk->track, batch);
  FnlTime free_since = before != NULL ? before->end : -FNL_TIME_LIMIT;
  FnlTime submit = batch->submit.time;

  if (blocker.signal.time != FNL_TIME_NONE && blocker.release > MAX (free_since, submit))
    {
      g_autofree char *name = g_strdup_printf (NC_ ("placeholder", "After “%s” was signalled"),
                                               session->fences[blocker.wait.fence].name);

      fnl_walk_step (walk, blocker.release, FNL_USE_QUEUED, name,
                     fnl_item_of_fence (&blocker.wait));
      fnl_walk_follow_signal (walk, &blocker.signal,
                              submit > free_since ? batch->submit
                                                  : (FnlMoment){ free_since, walk->track });
    }
  else if (submit > free_since)
    {
      fnl_walk_step (walk, submit, FNL_USE_QUEUED, NC_ ("placeholder", "After the submit"),
                     evidence);
      fnl_walk_move (walk,
                     batch->submit.track != FNL_ID_NONE ? batch->submit.track : walk->home.track);
    }
  else if (submit != FNL_TIME_NONE || batch->start - free_since <= BACK_TO_BACK)
    fnl_walk_step (walk, free_since, FNL_USE_QUEUED, NC_ ("placeholder", "After earlier work"),
                   evidence);
  else if (walk->home.track != FNL_ID_NONE)
    fnl_walk_move (walk, walk->home.track);
  else
    fnl_walk_step (walk, free_since, FNL_USE_UNTRACED,
                   NC_ ("placeholder", "Idle, with no submit time"), evidence);
}

void
fnl_walk_queue (FnlPathWalk *walk)
{
  const GArray *batches = walk->accountant->tracks[walk->track].batches;
  guint n_started = batches != NULL ? fnl_array_count_before (batches, walk->time) : 0;
  const FnlGpuWork *batch;

  if (n_started == 0)
    {
      fnl_walk_step (walk, walk->home.time, FNL_USE_UNTRACED, NULL, FNL_NO_ITEM);
      return;
    }

  batch = &g_array_index (batches, FnlGpuWork, n_started - 1);

  /* Batches can overlap. If this one ended early, inside the previous batch, follow that
   * instead. */
  if (n_started > 1 && batch->end < walk->time && batch[-1].end > batch->end)
    batch = &g_array_index (batches, FnlGpuWork, --n_started - 1);

  fnl_walk_step (walk, batch->end,
                 walk->time - batch->end <= BACK_TO_BACK ? FNL_USE_QUEUED : FNL_USE_UNTRACED,
                 NC_ ("placeholder", "After the batch"), FNL_NO_ITEM);
  walk_passes (walk, fnl_walk_get_segments (walk, walk->track), batch);
  leave_batch (walk, n_started > 1 ? batch - 1 : NULL, batch);
}
