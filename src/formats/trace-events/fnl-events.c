#include "config.h"

#include "fnl-events-private.h"

#include <glib/gi18n-lib.h>

#include "build/fnl-span-matcher.h"
#include "fnl-event-hash.h"
#include "fnl-phrase.h"

/* A buffered async event: one of Chrome's phases b, n, e, S, T, p or F. */
typedef struct
{
  FnlTime time;
  guint64 key; /* a hash of the category and the id, which pairs begins with ends */
  guint64 family;
  FnlEventTrack *track;
  FnlArgs args;
  FnlNameId name;
  char phase;
} AsyncEvent;

G_STATIC_ASSERT (FNL_NAME_EMPTY == FNL_SPAN_UNNAMED);

/* Chrome's format does not mark GPU work, so it is recognised by these categories, which new and
 * old versions of PyTorch use. */
static const char *const kernel_categories[] = { "kernel", "gpu_memcpy", "gpu_memset", "Kernel",
                                                 "Memcpy", "Memset",     NULL };

FnlEvents *
fnl_events_new (FnlBuilder *builder)
{
  FnlEvents *self = g_new0 (FnlEvents, 1);

  self->tracks = fnl_track_set_new (builder);
  self->names = self->tracks->names;
  fnl_events_init_flows (self);
  fnl_paged_array_init (&self->async_events, sizeof (AsyncEvent));
  self->async_args = g_string_chunk_new (4096);
  fnl_events_init_counters (self);

  return self;
}

void
fnl_events_free (FnlEvents *self)
{
  fnl_paged_array_clear (&self->flow_marks);
  fnl_paged_array_clear (&self->kernels);
  fnl_id_map_clear (&self->kernel_indices);
  fnl_paged_array_clear (&self->async_events);
  g_string_chunk_free (self->async_args);
  fnl_track_set_free (self->tracks);
  g_array_unref (self->counters);
  fnl_id_map_clear (&self->counter_indices);
  g_free (self);
}

static gboolean
is_kernel (const FnlTraceEvent *event)
{
  return fnl_slice_find (event->category, kernel_categories) >= 0;
}

/* Makes @track a GPU queue if its first span, @event, has one of PyTorch's GPU categories. The
 * exception is tid -1, where PyTorch puts waits for a whole device. */
static void
decide_kind (FnlEventTrack *track, const FnlTraceEvent *event)
{
  if (track == NULL || track->is_kind_known)
    return;

  track->is_kind_known = TRUE;

  if (is_kernel (event) || fnl_slice_is (event->category, "gpu_user_annotation")
      || (fnl_slice_is (event->category, "cuda_sync") && track->id.number != -1))
    track->kind = FNL_TRACK_GPU_QUEUE;
}

static void
add_bound_flow (FnlEvents *self, const FnlTraceEvent *event, FnlFlowBinding binding)
{
  FnlFlowMark mark = { event->time,    event->bind_id, event->scopes,
                       FNL_FLOW_RELAY, binding,        event->name };

  if (!event->flows_in || !event->flows_out)
    mark.phase = event->flows_in ? FNL_FLOW_TARGET : FNL_FLOW_SOURCE;

  if (event->flows_in || event->flows_out)
    fnl_events_add_flow_mark (self, &mark);
}

static void
add_whole_span (FnlEvents *self, const FnlTraceEvent *event)
{
  FnlEventTrack *track = event->scopes->track;
  FnlRange range = fnl_trace_event_get_range (event->time, event->duration);

  if (track == NULL)
    {
      fnl_scope_list_add_whole (event->scopes, range, event->name, event->args);
      return;
    }

  fnl_track_set_add_span (self->tracks, track, range, event->name, event->args);

  if (track->kind == FNL_TRACK_GPU_QUEUE && event->duration >= 0 && is_kernel (event))
    fnl_events_add_kernel (self, track, range, event->name);
}

static void
add_span (FnlEvents *self, const FnlTraceEvent *event)
{
  decide_kind (event->scopes->track, event);
  add_bound_flow (self, event, FNL_BIND_TIMER);

  if (event->phase == 'X')
    add_whole_span (self, event);
  else
    fnl_scope_list_add (event->scopes, FNL_SCOPE_BEGIN, event->time, event->name, event->args);
}

static void
add_instant (FnlEvents *self, const FnlTraceEvent *event)
{
  FnlSlice text = fnl_name_table_get (self->names, event->name);

  add_bound_flow (self, event, FNL_BIND_ENCLOSING);

  if (event->reach == 'g' || event->reach == 'p')
    fnl_builder_add_bookmark (self->tracks->builder, event->time, text.data, (gssize) text.length,
                              event->args);
  else
    fnl_scope_list_add (event->scopes, FNL_SCOPE_INSTANT, event->time, event->name, event->args);
}

static void
add_flow_event (FnlEvents *self, const FnlTraceEvent *event)
{
  FnlFlowMark mark = {
    .time = event->time,
    .id = fnl_hash_text (fnl_hash_pair (event->id, event->name), event->category),
    .scopes = event->scopes,
    .phase = FNL_FLOW_FINISH,
    .binding =
        event->phase == 'f' && !event->binds_to_enclosing ? FNL_BIND_NEXT : FNL_BIND_ENCLOSING,
    .name = event->name,
  };

  if (event->phase != 'f')
    mark.phase = event->phase == 's' ? FNL_FLOW_START : FNL_FLOW_STEP;

  fnl_events_add_flow_mark (self, &mark);
}

/* Buffers an async event, on a track for its process and category. Spans with the same id nest,
 * except those of the old phases 'S' and 'F'. */
static void
add_async_event (FnlEvents *self, const FnlTraceEvent *event)
{
  FnlNameId category = fnl_name_table_add (self->names, event->category);
  FnlEventTrack *track =
      fnl_track_set_get_track (self->tracks, event->process, FNL_TRACK_ASYNC, category);
  gboolean is_old_kind = event->phase == 'S' || event->phase == 'F';
  guint64 key = fnl_hash_pair (event->id, (guint64) category << 1 | is_old_kind);

  track->name = category;
  fnl_paged_array_push (&self->async_events, AsyncEvent, event->time, key,
                        is_old_kind ? self->async_events.end : key, track,
                        fnl_args_keep (event->args, self->async_args), event->name, event->phase);
}

static void
write_async_events (FnlEvents *self)
{
  FnlSpanMatcher matcher = { 0 };

  fnl_paged_array_sort (&self->async_events);
  FNL_FOR_ALL (AsyncEvent, event, &self->async_events)
    if (event->phase == 'b' || event->phase == 'S')
      fnl_span_matcher_begin (
          &matcher,
          &(FnlOpenSpan){ fnl_track_set_open (self->tracks, event->track), event->time,
                          fnl_name_table_get_timer (self->names, event->name, FNL_TRACK_ASYNC),
                          event->args, event->family, event->key, event->name });
    else if (event->phase == 'e' || event->phase == 'F')
      fnl_span_matcher_end (&matcher, self->tracks->builder,
                            (FnlMoment){ event->time, FNL_ID_NONE }, event->key, event->name,
                            event->args);
    else
      {
        FnlSlice text = fnl_name_table_get (self->names, event->name);

        fnl_track_writer_add_instant (fnl_track_set_open (self->tracks, event->track), event->time,
                                      text.data, (gssize) text.length, event->args);
      }

  fnl_span_matcher_finish (&matcher);
  fnl_paged_array_clear (&self->async_events);
}

static void
take_name (FnlEvents *self, const FnlArg *arg, FnlNameId *name)
{
  g_autofree char *text = fnl_arg_dup_text (arg);

  *name = fnl_name_table_add (self->names, fnl_slice (text));
}

static void
take_sort_index (const FnlArg *arg, gint64 *sort_index)
{
  double value;

  if (fnl_events_read_number (arg, &value))
    *sort_index = (gint64) CLAMP (value, -1e18, 1e18);
}

static void
add_metadata (FnlEvents *self, const FnlTraceEvent *event)
{
  FnlSlice name = fnl_name_table_get (self->names, event->name);
  FnlEventTrack *thread = event->scopes->track;
  FnlArgs args = event->args;
  FnlArg arg;

  while (fnl_args_next (&args, &arg))
    if (fnl_slice_is (name, "process_name") && g_str_equal (arg.key, "name"))
      take_name (self, &arg, &event->process->name);
    else if (fnl_slice_is (name, "process_labels") && g_str_equal (arg.key, "labels"))
      take_name (self, &arg, &event->process->labels);
    else if (fnl_slice_is (name, "process_sort_index") && g_str_equal (arg.key, "sort_index"))
      take_sort_index (&arg, &event->process->sort_index);
    else if (thread != NULL && fnl_slice_is (name, "thread_name") && g_str_equal (arg.key, "name"))
      take_name (self, &arg, &thread->name);
    else if (thread != NULL && fnl_slice_is (name, "thread_sort_index")
             && g_str_equal (arg.key, "sort_index"))
      take_sort_index (&arg, &thread->sort_index);
}

static gboolean
is_among (char phase, const char *phases)
{
  return phase != '\0' && strchr (phases, phase) != NULL;
}

FnlEventOutcome
fnl_events_add (FnlEvents *self, const FnlTraceEvent *event)
{
  if (event->phase == 'X' || event->phase == 'B')
    add_span (self, event);
  else if (event->phase == 'E')
    fnl_scope_list_add (event->scopes, FNL_SCOPE_END, event->time, FNL_NAME_EMPTY, event->args);
  else if (is_among (event->phase, "iIR"))
    add_instant (self, event);
  else if (event->phase == 'C')
    return fnl_events_add_counter_values (self, event);
  else if (event->phase == 'M')
    add_metadata (self, event);
  else if (!is_among (event->phase, "stfbneSTpF"))
    return is_among (event->phase, "PNODVvc()=") ? FNL_EVENT_NOT_SHOWN : FNL_EVENT_UNKNOWN_PHASE;
  else if (!event->has_id)
    return FNL_EVENT_NO_ID;
  else if (is_among (event->phase, "stf"))
    add_flow_event (self, event);
  else
    add_async_event (self, event);

  return FNL_EVENT_TAKEN;
}

void
fnl_events_report (FnlEvents *self, FnlEventOutcome outcome, char phase, guint64 offset)
{
  FnlBuilder *builder = self->tracks->builder;
  char place[FNL_NUMBER_TEXT_SIZE];

  if (outcome == FNL_EVENT_TAKEN)
    return;

  fnl_phrase_count (offset, place);

  if (outcome == FNL_EVENT_NOT_SHOWN)
    fnl_builder_add_problem (
        builder, "not-shown", FNL_PROBLEM_NOTE, 1, FNL_MOMENT_NONE,
        N_ ("The event at byte %s is of the phase “%c”, which has no place on a timeline."), place,
        phase);
  else if (outcome == FNL_EVENT_UNKNOWN_PHASE)
    fnl_builder_add_problem (
        builder, "unknown-phase", FNL_PROBLEM_LOSS, 1, FNL_MOMENT_NONE,
        N_ ("The event at byte %s has no phase that is known, and was skipped."), place);
  else if (outcome == FNL_EVENT_NO_ID)
    fnl_builder_add_problem (
        builder, "missing-id", FNL_PROBLEM_LOSS, 1, FNL_MOMENT_NONE,
        N_ ("The event at byte %s needs an id for its phase “%c”, and was skipped."), place, phase);
  else if (outcome == FNL_EVENT_LONG_NAME)
    fnl_builder_add_problem (
        builder, "text-too-long", FNL_PROBLEM_NOTE, 1, FNL_MOMENT_NONE,
        N_ ("The name or the id of the counter at byte %s was cut to %d bytes."), place,
        FNL_MAX_COUNTER_NAME_LENGTH);
  else
    fnl_builder_add_problem (
        builder, "bad-sample", FNL_PROBLEM_LOSS, 1, FNL_MOMENT_NONE,
        N_ ("A value of the counter at byte %s is no finite number, and was skipped."), place);
}

void
fnl_events_finish (FnlEvents *self)
{
  write_async_events (self);
  fnl_events_write_flows (self);
  fnl_track_set_finish (self->tracks);
  fnl_events_name_counters (self);
}
