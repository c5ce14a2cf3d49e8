/* Finds the triggers of a thread's running, ready and blocked stretches, and of its sampled
 * calls. */

#include "config.h"

#include "fnl-trigger-private.h"

/* The search for when a thread was last blocked goes back through at most this many stretches. */
#define MAX_STRETCHES_BACK 256

FnlItem
fnl_thread_find_work (const FnlSession *session, FnlTime since, FnlMoment release)
{
  const FnlTrack *thread = session->tracks[release.track];
  FnlRange range = { since, release.time };
  /* A waking thread without a track is represented by the track of its core. That core may have run
   * other threads earlier in the range, so do not use the span that fills most of it. */
  FnlSpanRef span = thread->kind != FNL_TRACK_CORE ? fnl_track_find_chief_span (thread, range)
                                                   : FNL_SPAN_REF_NONE;
  FnlSampledCall call;

  if (span.track == FNL_ID_NONE
      && fnl_thread_find_chief_call (session, release.track, range, &call))
    return fnl_item_of_call (release.track, &call);

  if (span.track == FNL_ID_NONE)
    span = fnl_track_find_innermost (thread, release.time);
  if (span.track != FNL_ID_NONE)
    return fnl_item_locate_span (session, span);

  if (fnl_thread_find_innermost_call (session, release.track, release.time - 1, &call))
    return fnl_item_of_call (release.track, &call);

  return fnl_item_find_stretch (session, release.track, release.time - 1);
}

FnlTrackId
fnl_thread_find_sampled_holder (const FnlSession *session, FnlTrackId track, FnlRange range)
{
  FnlTrackId holder = fnl_thread_find_sampled_wait (session, track, range).holder;

  return holder < session->n_tracks && holder != track ? holder : FNL_ID_NONE;
}

static gboolean
is_blocked (const FnlItem *item)
{
  return item->kind == FNL_ITEM_STRETCH && item->stretch.state == FNL_THREAD_BLOCKED;
}

FnlTrigger
fnl_trigger_of_inner_block (FnlTrackId track, FnlRange range, const FnlSession *session)
{
  /* Look only at the middle of @range, since a stretch that fills most of it must contain that. */
  FnlItem block =
      fnl_item_find_stretch (session, track, range.start + fnl_range_length (range) / 2);

  if (!is_blocked (&block)
      || fnl_range_length (fnl_range_intersect (range, block.range))
             <= fnl_range_length (range) / 2)
    return FNL_NO_TRIGGER;

  return (FnlTrigger){ FNL_TRIGGER_INNER_WAIT, block, { block.range.end, track }, range.end };
}

static FnlTrigger
find_earlier_block (FnlTrackId track, FnlTime time, const FnlSession *session)
{
  FnlItem before = fnl_item_find_stretch (session, track, time - 1);

  for (guint i = 0; i < MAX_STRETCHES_BACK && before.kind != FNL_ITEM_NONE && !is_blocked (&before);
       i++)
    before = fnl_item_find_stretch (session, track, before.range.start - 1);

  if (!is_blocked (&before))
    return FNL_NO_TRIGGER;

  return (FnlTrigger){ FNL_TRIGGER_EARLIER_WAIT, before, { before.range.end, track }, time };
}

static FnlTrigger
find_release (FnlTrackId track, FnlRange block, const FnlSession *session)
{
  FnlTrigger trigger = { FNL_TRIGGER_LOCK,
                         FNL_NO_ITEM,
                         { block.end, fnl_thread_find_sampled_holder (session, track, block) },
                         block.end,
                         TRUE };

  if (trigger.from.track == FNL_ID_NONE)
    {
      trigger.kind = FNL_TRIGGER_THREAD;
      trigger.from.track = fnl_thread_find_waker (session, track, block.end);
    }

  if (trigger.from.track == FNL_ID_NONE)
    return (FnlTrigger){ FNL_TRIGGER_NONE, FNL_NO_ITEM, FNL_MOMENT_NONE, block.end, TRUE };

  trigger.item = fnl_thread_find_work (session, block.start, trigger.from);

  return trigger;
}

FnlTrigger
fnl_trigger_of_stretch (FnlTrackId track, FnlThreadStretch stretch, const FnlSession *session)
{
  return stretch.state == FNL_THREAD_BLOCKED
             ? find_release (track, stretch.range, session)
             : find_earlier_block (track, stretch.range.start, session);
}

FnlTrigger
fnl_trigger_of_call (FnlTrackId track, FnlRange range, const FnlSession *session)
{
  FnlTrigger inner = fnl_trigger_of_inner_block (track, range, session);

  if (inner.kind == FNL_TRIGGER_NONE)
    return find_earlier_block (track, range.start, session);

  /* A call that lies within a blocked stretch is itself the wait, so it gets the wait's trigger. */
  return range.start >= inner.item.range.start && range.end <= inner.item.range.end
             ? find_release (track, inner.item.range, session)
             : inner;
}
