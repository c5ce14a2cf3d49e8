/* The triggers of the spans of threads, and of tasks. */

#include "config.h"

#include "fnl-trigger-private.h"

#include "fnl-waits.h"
#include "tasks/fnl-task-arrows.h"
#include "tasks/fnl-task-path.h"
#include "threads/fnl-thread-states.h"

/* One search looks at up to MAX_SPANS_BACK spans or fence markers, and MAX_RECORDS flows or context
 * switches. */
#define MAX_SPANS_BACK 256
#define MAX_RECORDS 100000

/* However short a wait is, its thread may take this long to resume after being released. */
#define LEAST_LATENCY FNL_MILLISECOND

typedef struct
{
  const FnlSession *session;
  const FnlWordPattern *waits;
  const FnlTrack *track;
  FnlItem span;
  gboolean is_marked; /* the span is marked as a wait, by its flag or its name */
  FnlTrigger latest;
  /* The latest candidate trigger that came before the wait began, and so did not end it. */
  FnlTrigger early;
} Search;

/* Keeps @trigger if it is the latest so far, since a wait ends with the last thing it waited for. A
 * fence that is never signalled beats any other trigger. */
static void
consider (Search *search, FnlTrigger trigger)
{
  gboolean is_early =
      trigger.kind != FNL_TRIGGER_UNSIGNALLED && trigger.from.time < search->span.range.start;
  FnlTrigger *best = is_early ? &search->early : &search->latest;

  if (best->kind != FNL_TRIGGER_UNSIGNALLED
      && (trigger.kind == FNL_TRIGGER_UNSIGNALLED || trigger.from.time > best->from.time))
    *best = trigger;
}

static FnlTrigger
trigger_of_finish (FnlTaskIndex task, const FnlSession *session)
{
  FnlTaskIndex last = fnl_tasks_find_last_to_finish (&session->tasks, task);

  if (last == FNL_TASK_NONE)
    return FNL_NO_TRIGGER;

  return (FnlTrigger){ FNL_TRIGGER_TASK, fnl_item_of_task (session, last),
                       fnl_tasks_get_finish (&session->tasks, last) };
}

static gboolean
consider_tasks (Search *search)
{
  const FnlTaskWait *wait = fnl_item_find_task_wait (&search->span, search->session);
  g_autoptr (GArray) tasks = wait != NULL ? fnl_task_wait_list_tasks (search->session, wait) : NULL;

  for (guint i = 0; tasks != NULL && i < tasks->len; i++)
    consider (search, trigger_of_finish (g_array_index (tasks, FnlTaskIndex, i), search->session));

  return wait != NULL;
}

static void
consider_fences (Search *search)
{
  const FnlPagedArray *markers = &search->track->fence_markers;
  guint64 first = fnl_paged_array_search (markers, search->span.range.start);
  guint64 end = fnl_paged_array_search (markers, search->span.range.end);

  FNL_FOR_INDICES (FnlFenceMarker, marker, markers, first, MIN (end, first + MAX_SPANS_BACK))
    if (marker->operation == FNL_FENCE_WAIT
        && (search->is_marked
            || fnl_span_ref_equal (fnl_track_find_innermost (search->track, marker->time),
                                   search->span.span)))
      consider (search, fnl_trigger_of_fence_wait (marker, search->session));
}

/* Offers @release, a moment on another thread, as the wait's trigger. Its item is left empty, since
 * find_release() looks that up only for the winner. */
static void
consider_thread (Search *search, FnlTriggerKind kind, FnlMoment release)
{
  consider (search, (FnlTrigger){ kind, FNL_NO_ITEM, release });
}

static const char *
get_name (const Search *search)
{
  FnlSpan span;

  fnl_session_get_span (search->session, search->span.span, &span);

  return fnl_session_get_timer (search->session, span.timer)->name;
}

/* Whether @flow could have ended a wait on @track: it must come from another thread, and start no
 * later than @wait_end. */
static gboolean
can_release (const FnlFlow *flow, const FnlSession *session, FnlTrackId track, FnlTime wait_end)
{
  return flow->near.track == track && flow->far.track != track
         && flow->far.track < session->n_tracks && flow->far.time <= wait_end;
}

FnlMoment
fnl_wait_find_lock_release (const FnlSession *session,
                            FnlSpanRef wait,
                            guint max_flows,
                            gboolean *is_handover)
{
  const FnlPagedArray *flows = &session->flows.incoming;
  FnlMoment handover = FNL_MOMENT_NONE;
  guint64 first, end;
  FnlSpan span;

  fnl_session_get_span (session, wait, &span);
  first = fnl_paged_array_search (flows, span.start);
  end = fnl_paged_array_search (flows, span.end + 1);

  for (guint64 i = end; handover.time == FNL_TIME_NONE && i-- > first && end - i <= max_flows;)
    {
      FnlFlow flow = fnl_paged_array_value (flows, FnlFlow, i);

      if (can_release (&flow, session, wait.track, span.end)
          && g_strcmp0 (flow.name, fnl_session_get_timer (session, span.timer)->name) == 0)
        handover = (FnlMoment){ flow.far.time, flow.far.track };
    }

  if (is_handover != NULL)
    *is_handover = handover.time != FNL_TIME_NONE;

  return handover.time != FNL_TIME_NONE
             ? handover
             : (FnlMoment){ span.end, fnl_wait_find_lock_holder (session, wait) };
}

/* Offers flows from other threads as the wait's trigger. A flow counts only if it starts shortly
 * before the wait ends, and leads into the wait or into a span right after it. */
static void
consider_flows (Search *search)
{
  const FnlSession *session = search->session;
  const FnlPagedArray *flows = &session->flows.incoming;
  FnlRange wait = search->span.range;
  FnlItem next = fnl_item_locate_span (session, fnl_track_find_next (search->track, wait.end));
  FnlTime latency = MAX (fnl_wait_get_latency (wait), LEAST_LATENCY);
  gboolean goes_on = next.kind != FNL_ITEM_NONE && next.range.start - wait.end <= latency;
  guint64 first = fnl_paged_array_search (flows, wait.start);
  guint64 end = fnl_paged_array_search (flows, (goes_on ? next.range.start : wait.end) + 1);

  FNL_FOR_INDICES (FnlFlow, flow, flows, MAX (first, end - MIN (end, MAX_RECORDS)), end)
    if (can_release (flow, session, search->track->id, wait.end)
        && wait.end - flow->far.time <= latency)
      consider_thread (search, FNL_TRIGGER_THREAD, (FnlMoment){ flow->far.time, flow->far.track });
}

/* Offers the flow that handed over the lock, and any other flows, as the wait's trigger. A lock
 * holder that is known without such a flow is used only if no flow fits. */
static void
consider_lock_and_flows (Search *search)
{
  g_autoptr (FnlWordPattern) conditions = fnl_word_pattern_new (FNL_CONDITION_WAIT_PATTERN);
  gboolean is_condition = fnl_word_pattern_matches (conditions, get_name (search));
  gboolean is_handover;
  FnlMoment release =
      fnl_wait_find_lock_release (search->session, search->span.span, MAX_RECORDS, &is_handover);

  if (release.track == FNL_ID_NONE)
    release.track =
        fnl_thread_find_sampled_holder (search->session, search->track->id, search->span.range);

  if (is_handover)
    consider_thread (search, is_condition ? FNL_TRIGGER_THREAD : FNL_TRIGGER_LOCK, release);
  consider_flows (search);
  if (!is_handover && release.track != FNL_ID_NONE && search->latest.kind == FNL_TRIGGER_NONE)
    consider_thread (search, FNL_TRIGGER_LOCK, release);
}

static void
consider_waker (Search *search)
{
  const FnlPagedArray *turns = &search->session->context_switches;
  guint64 first = fnl_paged_array_search (turns, search->span.range.start);
  guint64 end = fnl_paged_array_search (turns, search->span.range.end);

  for (guint64 i = end; i-- > first && end - i <= MAX_RECORDS;)
    {
      const FnlContextSwitch *turn = fnl_paged_array_get (turns, i);
      FnlTrackId waker;

      if (turn->thread != search->track->info.system_id || turn->waker == 0)
        continue;

      waker = fnl_thread_find_waker (search->session, search->track->id, turn->ready);
      if (waker != FNL_ID_NONE && search->session->tracks[waker]->kind == FNL_TRACK_THREAD)
        consider_thread (search, FNL_TRIGGER_THREAD, (FnlMoment){ turn->ready, waker });
      return;
    }
}

/* If the span is a wait for the display, offers busy GPU work as its trigger. No driver reports
 * what a present waits for, so this is inferred from timing. */
static void
consider_gpu (Search *search)
{
  g_autoptr (FnlWordPattern) presents = fnl_word_pattern_new (FNL_DISPLAY_WAIT_PATTERN);

  if (fnl_word_pattern_matches (presents, get_name (search)))
    consider (search, fnl_trigger_of_present (search->span.range, search->session));
}

/* Looks for what ended the span, trying the most exact evidence first, and stores it in
 * `search->latest`. Returns whether the span is a wait. */
static gboolean
find_release (Search *search)
{
  gboolean waits_for_tasks = consider_tasks (search);

  consider_fences (search);
  if (search->is_marked && search->latest.kind == FNL_TRIGGER_NONE)
    consider_lock_and_flows (search);
  if (search->is_marked && search->latest.kind == FNL_TRIGGER_NONE)
    consider_waker (search);
  if (search->is_marked && search->latest.kind == FNL_TRIGGER_NONE)
    consider_gpu (search);

  if (search->latest.kind == FNL_TRIGGER_LOCK || search->latest.kind == FNL_TRIGGER_THREAD)
    search->latest.item =
        fnl_thread_find_work (search->session, search->span.range.start, search->latest.from);
  else if (search->latest.kind == FNL_TRIGGER_NONE && (search->is_marked || waits_for_tasks)
           && search->early.item.kind != FNL_ITEM_NONE)
    search->latest = (FnlTrigger){ FNL_TRIGGER_NOT_NEEDED, search->early.item, FNL_MOMENT_NONE };

  return search->is_marked || waits_for_tasks || search->latest.kind != FNL_TRIGGER_NONE;
}

static FnlItem
find_earlier_wait (const Search *search)
{
  const FnlLane *lane = &search->track->lanes[search->span.span.lane];
  FnlItem latest = FNL_NO_ITEM;

  for (guint depth = 0; depth < lane->n_rows; depth++)
    {
      guint64 end = fnl_row_search (&lane->rows[depth], search->span.range.start + 1);

      for (guint64 i = end; i-- > lane->rows[depth].first && end - i <= MAX_SPANS_BACK;)
        {
          FnlItem other = fnl_item_locate_span (
              search->session, (FnlSpanRef){ search->track->id, search->span.span.lane, depth, i });

          if (latest.kind != FNL_ITEM_NONE && other.range.end < latest.range.end)
            break;
          if (!fnl_item_equal (&other, &search->span)
              && fnl_span_is_wait (other.span, search->session, search->waits))
            {
              latest = other;
              break;
            }
        }
    }

  return latest;
}

FnlTrigger
fnl_trigger_of_span (FnlSpanRef ref, const FnlSession *session, const FnlWordPattern *waits)
{
  Search search = { session,
                    waits,
                    session->tracks[ref.track],
                    fnl_item_locate_span (session, ref),
                    fnl_span_is_wait (ref, session, waits),
                    FNL_NO_TRIGGER,
                    FNL_NO_TRIGGER };
  FnlRange range = search.span.range;
  FnlTaskIndex task = fnl_item_find_task (&search.span, session);
  FnlTrigger inner;
  FnlItem other;

  if (find_release (&search))
    {
      search.latest.to = range.end;
      search.latest.ends_wait = TRUE;
      return search.latest;
    }

  other = fnl_item_locate_span (session, fnl_track_find_chief_span (search.track, range));
  if (fnl_span_is_wait (other.span, session, waits) && other.span.depth > ref.depth)
    return (FnlTrigger){ FNL_TRIGGER_INNER_WAIT, other, { other.range.end, ref.track }, range.end };

  if (task != FNL_TASK_NONE)
    return fnl_trigger_of_task (task, session);

  if ((inner = fnl_trigger_of_inner_block (ref.track, range, session)).kind != FNL_TRIGGER_NONE)
    return inner;

  other = find_earlier_wait (&search);
  if (other.kind == FNL_ITEM_NONE)
    return FNL_NO_TRIGGER;

  return (
      FnlTrigger){ FNL_TRIGGER_EARLIER_WAIT, other, { other.range.end, ref.track }, range.start };
}

/* A task's trigger is whichever came later: its launch, or the finish of its last prerequisite. */
FnlTrigger
fnl_trigger_of_task (FnlTaskIndex task, const FnlSession *session)
{
  FnlTask record = fnl_tasks_get (&session->tasks, task);
  FnlMoment launch = fnl_task_get_launch (&record);
  FnlTrigger trigger = trigger_of_finish (
      fnl_tasks_find_last_relative (&session->tasks, task, FNL_TASK_PREREQUISITE), session);
  FnlItem item = { FNL_ITEM_TASK, .task = task };
  FnlRange range = { 0 };

  if (launch.time > trigger.from.time && launch.track < session->n_tracks)
    trigger = (FnlTrigger){ FNL_TRIGGER_LAUNCH,
                            fnl_item_locate_span (
                                session, fnl_track_find_innermost (session->tracks[launch.track],
                                                                   launch.time)),
                            launch };

  fnl_item_get_range (&item, session, &range);
  trigger.to = range.start;

  return trigger;
}
