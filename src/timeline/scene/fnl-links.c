#include "config.h"

#include "fnl-links.h"

#include "gpu/fnl-fences.h"

#define MAX_LINKS_OF_A_KIND 200

static const struct
{
  FnlColor color;
  FnlArrowWeight weight;
} styles[FNL_N_ARROW_KINDS] = {
  [FNL_ARROW_LAUNCH] = { 0xFFFFDC1A, FNL_WEIGHT_FAINT },
  [FNL_ARROW_SCHEDULE] = { 0xFF8BC24A, FNL_WEIGHT_PLAIN },
  [FNL_ARROW_START] = { 0xFF26BBFF, FNL_WEIGHT_PLAIN },
  [FNL_ARROW_COMPLETE] = { 0xFFFFDC1A, FNL_WEIGHT_PLAIN },
  [FNL_ARROW_DESTROY] = { 0xFFFE9B07, FNL_WEIGHT_FAINT },
  [FNL_ARROW_PREREQUISITE] = { 0xFFFF729C, FNL_WEIGHT_BOLD },
  [FNL_ARROW_SUBSEQUENT] = { 0xFFFE9B07, FNL_WEIGHT_BOLD },
  [FNL_ARROW_PARENT] = { 0xFFB68F55, FNL_WEIGHT_FAINT },
  [FNL_ARROW_NESTED_ADDED] = { 0xFFB68F55, FNL_WEIGHT_PLAIN },
  [FNL_ARROW_NESTED_FINISHED] = { 0xFF804D39, FNL_WEIGHT_BOLD },
  [FNL_ARROW_CRITICAL_PATH] = { 0xFFA139BF, FNL_WEIGHT_BOLD },
  [FNL_ARROW_WAIT] = { 0xFF2AC3B5, FNL_WEIGHT_FAINT },
  [FNL_ARROW_FRAME_PATH] = { 0xFFED333B, FNL_WEIGHT_PLAIN },
  [FNL_ARROW_FLOW] = { 0, FNL_WEIGHT_PLAIN },
  [FNL_ARROW_FENCE] = { FNL_COLOR_SIGNAL, FNL_WEIGHT_PLAIN },
  [FNL_ARROW_SUBMIT] = { 0xFF3584E4, FNL_WEIGHT_PLAIN },
  [FNL_ARROW_RELEASE] = { 0xFF2AC3B5, FNL_WEIGHT_BOLD },
  [FNL_ARROW_TRAIL] = { 0xFFD9308F, FNL_WEIGHT_BOLD },
};

FnlColor
fnl_arrow_kind_get_color (FnlArrowKind kind)
{
  return styles[kind].color;
}

FnlArrowWeight
fnl_arrow_kind_get_weight (FnlArrowKind kind)
{
  return styles[kind].weight;
}

void
fnl_links_free (FnlLinks *self)
{
  g_array_unref (self->links);
  g_free (self);
}

static void
add (FnlLinks *self, FnlArrowKind kind, FnlLinkEnd from, FnlLinkEnd to)
{
  g_array_append_vals (self->links, &(FnlLink){ kind, from, to }, 1);
}

static FnlLinkEnd
end_on_span (FnlTime time, FnlTrackId track, FnlSpanRef span, gboolean is_own)
{
  return (FnlLinkEnd){ time,       track,  FNL_PART_ROWS,          span.lane,
                       span.depth, is_own, fnl_item_of_span (span) };
}

static FnlLinkEnd
end_of_arrow (const FnlLinks *self, const FnlArrowEnd *end)
{
  FnlLinkEnd converted = { end->time, end->track, FNL_PART_ROWS,
                           end->lane, end->depth, .item = fnl_item_of_span (end->span) };

  converted.is_own = end->task == self->task;
  if (end->task != FNL_TASK_NONE && !converted.is_own)
    converted.item = (FnlItem){ FNL_ITEM_TASK, end->track, .task = end->task };

  return converted;
}

static void
add_arrows (FnlLinks *self, const FnlArrow *arrows, guint n_arrows)
{
  for (guint i = 0; i < n_arrows; i++)
    {
      FnlLinkEnd from = end_of_arrow (self, &arrows[i].from);
      FnlLinkEnd to = end_of_arrow (self, &arrows[i].to);

      if (arrows[i].kind == FNL_ARROW_WAIT)
        {
          from.is_own |= arrows[i].from.task == FNL_TASK_NONE;
          to.is_own |= arrows[i].to.task == FNL_TASK_NONE;
        }
      add (self, arrows[i].kind, from, to);
    }
}

static void
take_task_arrows (FnlLinks *self, FnlTaskArrows *arrows)
{
  add_arrows (self, (const FnlArrow *) (gconstpointer) arrows->arrows->data, arrows->arrows->len);
  for (guint relation = 0; relation < FNL_N_TASK_RELATIONS; relation++)
    self->n_left_out += arrows->left_out[relation];
  fnl_task_arrows_free (arrows);
}

FnlLinks *
fnl_links_new_for_arrows (const FnlArrow *arrows, guint n_arrows)
{
  FnlLinks *self = g_new0 (FnlLinks, 1);

  self->links = g_array_new (FALSE, FALSE, sizeof (FnlLink));
  self->task = FNL_TASK_NONE;
  add_arrows (self, arrows, n_arrows);

  return self;
}

/* Returns the latest start of any span on @track before @start. A flow can bind to the next span
 * that begins, so the flows of a span at @start must be searched for from that time on. */
static FnlTime
find_previous_start (const FnlTrack *track, FnlTime start)
{
  FnlTime previous = -FNL_TIME_LIMIT;

  for (guint lane = 0; lane < track->n_lanes; lane++)
    for (guint depth = 0; depth < track->lanes[lane].n_rows; depth++)
      {
        const FnlRow *row = &track->lanes[lane].rows[depth];
        FnlSpan span;

        if (fnl_row_get (row, fnl_row_search_start (row, start) - 1, &span))
          previous = MAX (previous, span.start);
      }

  return previous;
}

static void
add_flows (FnlLinks *self,
           const FnlSession *session,
           FnlSpanRef ref,
           FnlRange range,
           gboolean outgoing)
{
  const FnlPagedArray *flows = outgoing ? &session->flows.outgoing : &session->flows.incoming;
  FnlRange searched = { find_previous_start (session->tracks[ref.track], range.start),
                        range.end + 1 };
  guint count = 0;

  FNL_FOR_RANGE (FnlFlow, flow, flows, searched)
    {
      FnlSpanRef other;
      FnlLinkEnd near;
      FnlLinkEnd far;
      FnlSpan span;

      if (flow->near.track != ref.track || flow->far.track >= session->n_tracks
          || !fnl_span_ref_equal (fnl_session_bind_flow_end (session, &flow->near), ref))
        continue;

      if (++count > MAX_LINKS_OF_A_KIND)
        {
          self->n_left_out++;
          continue;
        }

      other = fnl_session_bind_flow_end (session, &flow->far);
      near = end_on_span (MAX (flow->near.time, range.start), ref.track, ref, TRUE);
      far = end_on_span (flow->far.time, flow->far.track, other, FALSE);
      if (fnl_session_get_span (session, other, &span))
        far.time = MAX (far.time, span.start);
      add (self, FNL_ARROW_FLOW, outgoing ? near : far, outgoing ? far : near);
    }
}

static FnlLinkEnd
end_on_item (FnlMoment moment, const FnlItem *item, const FnlSession *session, gboolean is_own)
{
  FnlSpanRef span = fnl_item_find_span (item, session);

  return (FnlLinkEnd){ moment.time,
                       moment.track,
                       fnl_strip_part_of_item (item),
                       span.lane,
                       item->kind == FNL_ITEM_CALL ? item->call.depth : span.depth,
                       is_own,
                       *item };
}

FnlLink
fnl_link_of_trigger (FnlArrowKind kind,
                     const FnlTrigger *trigger,
                     const FnlItem *item,
                     const FnlSession *session)
{
  FnlMoment from = trigger->from;

  /* Start a signal's arrow at its marker, even if the marker has only a CPU time and the signal
   * took effect later. A GPU clock may run ahead, so clamp the start to the arrow's end. */
  if (trigger->item.kind == FNL_ITEM_FENCE)
    from.time = trigger->item.fence.time;
  from.time = MIN (from.time, trigger->to);

  return (FnlLink){ kind, end_on_item (from, &trigger->item, session, FALSE),
                    end_on_item ((FnlMoment){ trigger->to, item->track }, item, session, TRUE) };
}

static void
add_released_waits (FnlLinks *self,
                    const FnlSession *session,
                    const FnlItem *signal,
                    const FnlWordPattern *waits)
{
  g_autoptr (GArray) markers = fnl_fence_list_released_waits (session, &signal->fence);
  guint n_shown = MIN (markers->len, MAX_LINKS_OF_A_KIND);
  FnlMoment from = { signal->fence.time, signal->track };

  self->n_left_out += markers->len - n_shown;
  for (guint i = 0; i < n_shown; i++)
    {
      FnlItem waiter =
          fnl_fence_wait_find_waiter (&g_array_index (markers, FnlFenceMarker, i), session, waits);
      FnlMoment to = { MAX (waiter.range.end, from.time), waiter.track };

      add (self, FNL_ARROW_FENCE, end_on_item (from, signal, session, TRUE),
           end_on_item (to, &waiter, session, FALSE));
    }
}

/* If @item is a wait, adds the arrow from the item that ended it. A flow that shows the same thing
 * is removed. */
static void
add_release (FnlLinks *self,
             const FnlSession *session,
             const FnlItem *item,
             const FnlWordPattern *waits)
{
  FnlTrigger trigger = fnl_item_find_trigger (item, session, waits);

  if (!trigger.ends_wait || trigger.from.track >= session->n_tracks)
    return;

  for (guint i = self->links->len; i-- > 0;)
    {
      const FnlLink *link = &g_array_index (self->links, FnlLink, i);

      if (link->kind == FNL_ARROW_FLOW && link->to.is_own && link->from.time == trigger.from.time)
        g_array_remove_index (self->links, i);
    }

  g_array_prepend_vals (
      self->links, (FnlLink[]){ fnl_link_of_trigger (FNL_ARROW_RELEASE, &trigger, item, session) },
      1);
}

static void
add_submit_link (FnlLinks *self,
                 const FnlSession *session,
                 FnlTrackId queue,
                 const FnlGpuWork *work,
                 gboolean from_submit)
{
  FnlLinkEnd to = { work->start, queue, FNL_PART_LINE, .is_own = !from_submit,
                    .item = fnl_item_of_work (queue, work) };
  FnlArrowEnd submit;

  if (fnl_arrow_end_init (&submit, session, work->submit))
    add (self, FNL_ARROW_SUBMIT, end_on_span (submit.time, submit.track, submit.span, from_submit),
         to);
}

/* Adds arrows from the span @ref to the GPU batches that it, and not a child, submitted. Batches
 * are sorted by start, so the search goes on until it has met 64 submitted after the span. */
static void
add_submitted_work (FnlLinks *self, const FnlSession *session, FnlSpanRef ref, FnlRange range)
{
  for (FnlTrackId id = 0; id < session->n_tracks; id++)
    {
      const FnlPagedArray *batches = &session->tracks[id]->work;
      guint n_later = 0;

      for (guint64 i = fnl_paged_array_search (batches, range.start);
           i < batches->end && n_later < 64 && self->links->len < MAX_LINKS_OF_A_KIND; i++)
        {
          FnlGpuWork work = fnl_paged_array_value (batches, FnlGpuWork, i);

          if (work.submit.time > range.end || work.submit.time == FNL_TIME_NONE)
            n_later++;
          else if (work.submit.track == ref.track && work.submit.time >= range.start
                   && fnl_span_ref_equal (
                       fnl_track_find_innermost (session->tracks[ref.track], work.submit.time),
                       ref))
            add_submit_link (self, session, id, &work, TRUE);
        }
    }
}

FnlLinks *
fnl_links_new (const FnlSession *session,
               const FnlItem *item,
               FnlTaskSwitches switches,
               const FnlWordPattern *waits)
{
  FnlLinks *self = fnl_links_new_for_arrows (NULL, 0);
  const FnlTaskWait *wait;
  FnlGpuWork work;
  FnlRange range;

  if (!fnl_item_get_range (item, session, &range))
    return self;

  if (item->kind == FNL_ITEM_FENCE && item->fence.operation == FNL_FENCE_SIGNAL)
    add_released_waits (self, session, item, waits);

  if (item->kind == FNL_ITEM_SPAN)
    {
      add_flows (self, session, item->span, range, FALSE);
      add_flows (self, session, item->span, range, TRUE);
    }

  /* Add submit arrows only if the item has no flows. Some traces have a flow from each launch to
   * its GPU kernel, which a submit arrow would repeat. */
  if (self->links->len == 0 && (work = fnl_item_find_work (item, session)).start != FNL_TIME_NONE)
    add_submit_link (self, session, item->track, &work, FALSE);
  else if (self->links->len == 0 && item->kind == FNL_ITEM_SPAN)
    add_submitted_work (self, session, item->span, range);

  self->task = fnl_item_find_task (item, session);
  if (self->task != FNL_TASK_NONE)
    take_task_arrows (self, fnl_task_arrows_new (session, self->task, switches));
  if ((wait = fnl_item_find_task_wait (item, session)) != NULL)
    take_task_arrows (self, fnl_task_arrows_new_for_wait (session, wait));

  add_release (self, session, item, waits);

  return self;
}
