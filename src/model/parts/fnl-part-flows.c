/* The flows of a session. Flow events are staged, and matched by id into arrows. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "fnl-part.h"

/* While a flow id has more open chains of arrows than this, a flight recorder drops the oldest
 * chain if its last event is too old to keep. */
#define MAX_OLD_CHAINS 1024

typedef struct
{
  FnlFlowEnd end;
  guint64 id;
  const char *name;
  FnlFlowPhase phase;
} FlowEvent;

/* The earlier events of one flow id, from which its next event may get an arrow. */
typedef struct
{
  guint64 id;
  GQueue open; /* FlowEvent: the last event of each open chain of arrows, oldest chain first */
  FlowEvent source;
  gboolean has_source;
  FnlTime latest;
} Chains;

static void
chains_free (gpointer data)
{
  Chains *chains = data;

  g_queue_clear_full (&chains->open, g_free);
  g_free (chains);
}

static void
init_builder (FnlBuilder *self)
{
  self->flow_events = g_array_new (FALSE, FALSE, sizeof (FlowEvent));
  self->flow_chains = g_hash_table_new_full (fnl_id_hash, g_int64_equal, NULL, chains_free);
}

static void
clear_builder (FnlBuilder *self)
{
  g_array_unref (self->flow_events);
  g_hash_table_unref (self->flow_chains);
}

static void
add_arrow (FnlBuilder *self,
           const FnlFlowEnd *from,
           const FnlFlowEnd *to,
           const char *interned_name)
{
  if (MIN (from->time, to->time) < self->horizon)
    return;

  fnl_paged_array_push (&self->session->flows.outgoing, FnlFlow, *from, *to, interned_name);
  fnl_paged_array_push (&self->session->flows.incoming, FnlFlow, *to, *from, interned_name);
}

void
fnl_builder_add_flow (FnlBuilder *self,
                      const FnlFlowEnd *from,
                      const FnlFlowEnd *to,
                      const char *name)
{
  if (fnl_builder_accept_time (self, from->time) && fnl_builder_accept_time (self, to->time))
    add_arrow (self, from, to, fnl_builder_intern_optional (self, name));
}

void
fnl_builder_add_flow_event (FnlBuilder *self,
                            guint64 id,
                            FnlFlowPhase phase,
                            const FnlFlowEnd *end,
                            const char *name)
{
  FlowEvent event = { *end, id, fnl_builder_intern_optional (self, name), phase };

  if (fnl_builder_accept_time (self, end->time))
    g_array_append_val (self->flow_events, event);
}

static int
rank_phase (FnlFlowPhase phase)
{
  if (phase == FNL_FLOW_START || phase == FNL_FLOW_SOURCE)
    return 0;

  return phase == FNL_FLOW_STEP || phase == FNL_FLOW_RELAY ? 1 : 2;
}

static int
compare_events (gconstpointer a, gconstpointer b)
{
  const FlowEvent *left = a;
  const FlowEvent *right = b;

  return FNL_COMPARE (left->end.time, right->end.time)
             ?: rank_phase (left->phase) - rank_phase (right->phase);
}

static void
link_events (FnlBuilder *self, const FlowEvent *from, const FlowEvent *to)
{
  if (from != NULL)
    add_arrow (self, &from->end, &to->end, from->name != NULL ? from->name : to->name);
  else if (to->phase != FNL_FLOW_RELAY && !fnl_builder_has_dropped (self))
    fnl_builder_add_problem (self, "flow-without-start", FNL_PROBLEM_NOTE, 1,
                             (FnlMoment){ to->end.time, to->end.track },
                             N_ ("A flow that has no start gets no arrow."));
}

static void
match_event (FnlBuilder *self, Chains *chains, const FlowEvent *event)
{
  FlowEvent *oldest = g_queue_peek_head (&chains->open);

  switch (event->phase)
    {
    case FNL_FLOW_START:
      g_queue_push_tail (&chains->open, g_memdup2 (event, sizeof *event));
      break;
    case FNL_FLOW_STEP:
      link_events (self, oldest, event);
      if (oldest != NULL)
        oldest->end = event->end;
      break;
    case FNL_FLOW_FINISH:
      link_events (self, oldest, event);
      g_free (g_queue_pop_head (&chains->open));
      break;
    case FNL_FLOW_TARGET:
    case FNL_FLOW_RELAY:
    case FNL_FLOW_LAST_TARGET:
      link_events (self, chains->has_source ? &chains->source : NULL, event);
      chains->has_source &= event->phase != FNL_FLOW_LAST_TARGET;
      break;
    case FNL_FLOW_SOURCE:
    default:
      break;
    }

  if (event->phase == FNL_FLOW_SOURCE || event->phase == FNL_FLOW_RELAY)
    {
      chains->source = *event;
      chains->has_source = TRUE;
    }
  chains->latest = event->end.time;
}

void
fnl_builder_settle_flows (FnlBuilder *self, FnlTime time)
{
  guint count = 0;

  g_array_sort (self->flow_events, compare_events);
  for (; count < self->flow_events->len; count++)
    {
      const FlowEvent *event = &g_array_index (self->flow_events, FlowEvent, count);
      Chains *chains;

      if (event->end.time >= time)
        break;

      chains = g_hash_table_lookup (self->flow_chains, &event->id);
      if (chains == NULL)
        {
          chains = g_new0 (Chains, 1);
          chains->id = event->id;
          g_hash_table_add (self->flow_chains, chains);
        }

      match_event (self, chains, event);
      if (!chains->has_source && g_queue_is_empty (&chains->open))
        g_hash_table_remove (self->flow_chains, &event->id);
    }

  if (count > 0)
    g_array_remove_range (self->flow_events, 0, count);
}

static void
finish (FnlBuilder *self)
{
  fnl_builder_settle_flows (self, FNL_TIME_LIMIT);
}

static gboolean
drop_old_chains (gpointer key, gpointer value, gpointer data)
{
  FnlTime time = *(const FnlTime *) data;
  Chains *chains = value;

  while (chains->open.length > MAX_OLD_CHAINS
         && ((const FlowEvent *) g_queue_peek_head (&chains->open))->end.time < time)
    g_free (g_queue_pop_head (&chains->open));

  return chains->latest < time;
}

static gboolean
is_arrow_kept (gpointer element, gpointer time)
{
  const FnlFlow *flow = element;

  return MIN (flow->near.time, flow->far.time) >= *(const FnlTime *) time;
}

/* The latest time reached by an arrow whose `near` end is before @time, and at least @time. */
static FnlTime
get_reach (const FnlPagedArray *flows, FnlTime time)
{
  FNL_FOR_INDICES (FnlFlow, flow, flows, flows->first, fnl_paged_array_search (flows, time))
    time = MAX (time, flow->far.time);

  return time;
}

static void
drop (FnlBuilder *self, FnlTime time)
{
  FnlFlows *flows = &self->session->flows;
  FnlTime reach = MAX (get_reach (&flows->outgoing, time), get_reach (&flows->incoming, time));

  fnl_filter_front (&flows->outgoing, fnl_paged_array_search (&flows->outgoing, reach + 1),
                    is_arrow_kept, &time);
  fnl_filter_front (&flows->incoming, fnl_paged_array_search (&flows->incoming, reach + 1),
                    is_arrow_kept, &time);
  g_hash_table_foreach_remove (self->flow_chains, drop_old_chains, &time);
}

/* Calls @func for each event that may still get an arrow. */
static void
visit_waiting_events (FnlBuilder *self, GFunc func, gpointer data)
{
  GHashTableIter iter;
  Chains *chains;

  FNL_ARRAY_FOREACH (FlowEvent, event, self->flow_events)
    func (event, data);

  g_hash_table_iter_init (&iter, self->flow_chains);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &chains))
    {
      g_queue_foreach (&chains->open, func, data);
      if (chains->has_source)
        func (&chains->source, data);
    }
}

static void
add_end_usage (FnlUsage *usage, const FnlFlowEnd *end)
{
  fnl_usage_add (usage, FNL_ID_TRACK, end->track);
  if (end->binding == FNL_BIND_TIMER)
    fnl_usage_add (usage, FNL_ID_TIMER, end->timer);
}

static void
add_event_usage (gpointer event, gpointer usage)
{
  add_end_usage (usage, &((const FlowEvent *) event)->end);
}

static void
hold (FnlBuilder *self, FnlUsage *usage)
{
  visit_waiting_events (self, add_event_usage, usage);
}

static void
move_event_name (gpointer event, gpointer builder)
{
  fnl_builder_move_name (builder, &((FlowEvent *) event)->name);
}

static void
forget (FnlBuilder *self, FnlUsage *usage)
{
  visit_waiting_events (self, move_event_name, self);
}

static void
add_usage (FnlUsage *usage, const FnlSession *session, FnlRange range)
{
  FNL_FOR_RANGE (FnlFlow, flow, &session->flows.outgoing, range)
    {
      add_end_usage (usage, &flow->near);
      add_end_usage (usage, &flow->far);
    }
}

static void
add_counts (const FnlSession *session, FnlSessionCounts *counts)
{
  counts->flows = fnl_paged_array_length (&session->flows.outgoing);
}

static const FnlPartArray arrays[] = {
  FNL_PACKED_ARRAY (flows.outgoing, SORTED, fnl_flow_packing),
  FNL_PACKED_ARRAY (flows.incoming, SORTED, fnl_flow_packing),
};

const FnlPart fnl_flows_part = {
  .arrays = arrays,
  .n_arrays = G_N_ELEMENTS (arrays),
  .add_counts = add_counts,
  .add_usage = add_usage,
  .init_builder = init_builder,
  .clear_builder = clear_builder,
  .finish = finish,
  .drop = drop,
  .hold = hold,
  .forget = forget,
};
