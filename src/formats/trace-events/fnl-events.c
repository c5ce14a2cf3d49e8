#include "config.h"

#include "fnl-events.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "build/fnl-span-matcher.h"
#include "fnl-event-hash.h"
#include "fnl-phrase.h"
#include "syntax/fnl-json-number.h"

/* A counter's name and id are cut to this length, as the name of each of its series repeats
 * them. */
#define MAX_REPEATED_LENGTH 256

typedef struct
{
  FnlCounterId id;
  FnlProcess *process;
  FnlNameId name;
} Counter;

/* An event of the phase b, n, e, S, T, p or F, which belongs to no thread. */
typedef struct
{
  FnlTime time;
  guint64 key; /* the category and the id */
  guint64 family;
  FnlEventTrack *track;
  FnlArgs args;
  FnlNameId name;
  char phase;
} AsyncEvent;

/* A GPU kernel. A flow that ends on it tells when, and by which thread, it was launched. */
typedef struct
{
  FnlGpuWork work;
  FnlEventTrack *queue;
  FnlNameId name;
} Kernel;

G_STATIC_ASSERT (FNL_NAME_EMPTY == FNL_SPAN_UNNAMED);

/* Nothing in the format marks GPU work. These are the categories of PyTorch, old and new. */
static const char *const kernel_categories[] = { "kernel", "gpu_memcpy", "gpu_memset", "Kernel",
                                                 "Memcpy", "Memset",     NULL };

FnlEvents *
fnl_events_new (FnlBuilder *builder)
{
  FnlEvents *self = g_new0 (FnlEvents, 1);

  self->tracks = fnl_track_set_new (builder);
  self->names = self->tracks->names;
  fnl_paged_array_init (&self->flow_marks, sizeof (FnlFlowMark));
  fnl_paged_array_init (&self->kernels, sizeof (Kernel));
  fnl_paged_array_init (&self->async_events, sizeof (AsyncEvent));
  self->async_args = g_string_chunk_new (4096);
  self->counters = g_array_new (FALSE, TRUE, sizeof (Counter));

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

/* Flows, and the kernels that they end on */

void
fnl_events_add_flow_mark (FnlEvents *self, const FnlFlowMark *mark)
{
  *(FnlFlowMark *) fnl_paged_array_append (&self->flow_marks) = *mark;
}

static guint64
get_kernel_key (const FnlEventTrack *queue, FnlTime start)
{
  return fnl_hash_pair (GPOINTER_TO_SIZE (queue), start);
}

static void
add_kernel (FnlEvents *self, FnlEventTrack *queue, FnlRange range, FnlNameId name)
{
  fnl_id_map_insert (&self->kernel_indices, get_kernel_key (queue, range.start), self->kernels.end);
  fnl_paged_array_push (&self->kernels, Kernel,
                        { range.start, range.end, FNL_MOMENT_NONE, FNL_FRAME_NONE }, queue, name);
}

static FnlMoment
get_moment (FnlEvents *self, const FnlFlowMark *mark)
{
  return (FnlMoment){ mark->time, fnl_track_writer_get_id (
                                      fnl_track_set_open (self->tracks, mark->scopes->track)) };
}

/* The kernel that starts where the flow ends, or NULL. */
static Kernel *
find_kernel (FnlEvents *self, const FnlFlowMark *mark)
{
  guint64 index;

  if (mark->phase != FNL_FLOW_FINISH || mark->scopes->track->kind != FNL_TRACK_GPU_QUEUE)
    return NULL;

  index =
      fnl_id_map_lookup (&self->kernel_indices, get_kernel_key (mark->scopes->track, mark->time));

  return index != FNL_ID_MAP_MISSING ? fnl_paged_array_edit (&self->kernels, index) : NULL;
}

static void
find_launches (FnlEvents *self)
{
  g_auto (FnlIdMap) starts = { 0 };

  fnl_paged_array_sort (&self->flow_marks);

  for (guint64 i = 0, ahead = 0; i < self->flow_marks.end; i++)
    {
      const FnlFlowMark *mark = fnl_paged_array_get (&self->flow_marks, i);
      Kernel *kernel = find_kernel (self, mark);
      guint64 start;

      /* Look ahead, since a flow's start may be sorted after an end that has the same time. */
      for (; ahead < self->flow_marks.end; ahead++)
        {
          const FnlFlowMark *other = fnl_paged_array_get (&self->flow_marks, ahead);

          if (other->time > mark->time)
            break;
          if (other->phase == FNL_FLOW_START)
            fnl_id_map_insert (&starts, other->id, ahead);
        }

      start = fnl_id_map_lookup (&starts, mark->id);

      if (kernel != NULL && start != FNL_ID_MAP_MISSING)
        kernel->work.submit = get_moment (self, fnl_paged_array_get (&self->flow_marks, start));
    }
}

static void
write_flow_mark (FnlEvents *self, const FnlFlowMark *mark)
{
  FnlFlowEnd end = { mark->time, get_moment (self, mark).track, mark->binding, FNL_ID_NONE };
  const Kernel *kernel = find_kernel (self, mark);
  gboolean is_named = mark->binding != FNL_BIND_TIMER && mark->name != FNL_NAME_EMPTY;

  /* Bind the flow to the kernel by its timer. By time alone, a neighbour or an enclosing wait could
   * be chosen. */
  if (kernel != NULL || mark->binding == FNL_BIND_TIMER)
    {
      end.binding = FNL_BIND_TIMER;
      end.timer = fnl_name_table_get_timer (self->names, kernel != NULL ? kernel->name : mark->name,
                                            mark->scopes->track->kind);
    }

  fnl_builder_add_flow_event (self->tracks->builder, mark->id, mark->phase, &end,
                              is_named ? fnl_name_table_get (self->names, mark->name).data : NULL);
}

static void
write_flows (FnlEvents *self)
{
  if (self->kernels.end > 0)
    find_launches (self);

  FNL_FOR_ALL (FnlFlowMark, mark, &self->flow_marks)
    write_flow_mark (self, mark);

  FNL_FOR_ALL (Kernel, kernel, &self->kernels)
    fnl_track_writer_add_work (fnl_track_set_open (self->tracks, kernel->queue), &kernel->work);

  fnl_paged_array_clear (&self->flow_marks);
}

/* Events */

static gboolean
is_kernel (const FnlTraceEvent *event)
{
  return fnl_slice_find (event->category, kernel_categories) >= 0;
}

/* A thread is a GPU stream if its first span is a kernel. PyTorch puts waits for a whole device on
 * the stream -1. */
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
    add_kernel (self, track, range, event->name);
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

/* Each process gets a track for each category. Spans of one id nest, unless they are of the old
 * phases S and F. */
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

/* Counters with the same @name differ if their @salt does. */
static FnlCounterId
get_counter (FnlEvents *self, FnlProcess *process, FnlSlice name, guint64 salt)
{
  guint64 key = fnl_hash_text (GPOINTER_TO_SIZE (process) ^ salt, name);
  Counter *counter = fnl_id_map_ensure_record (&self->counter_indices, key, self->counters);

  if (counter->process == NULL)
    *counter = (Counter){ fnl_builder_add_counter (self->tracks->builder, "", NULL, FNL_UNIT_NONE),
                          process, fnl_name_table_add (self->names, name) };

  return counter->id;
}

FnlCounterId
fnl_events_get_counter (FnlEvents *self, FnlProcess *process, FnlSlice name)
{
  return get_counter (self, process, name, 0);
}

double
fnl_arg_to_double (const FnlArg *arg)
{
  if (arg->type == FNL_ARG_INT || arg->type == FNL_ARG_UINT)
    return arg->type == FNL_ARG_INT ? (double) arg->int_value : (double) arg->uint_value;

  return arg->type == FNL_ARG_DOUBLE ? arg->double_value : (double) NAN;
}

/* Reads @arg as a number. A string that holds a number counts too. */
static gboolean
get_number (const FnlArg *arg, double *value)
{
  if (arg->type == FNL_ARG_STRING)
    return fnl_json_parse_double (fnl_slice (arg->text), value);

  *value = fnl_arg_to_double (arg);

  return isfinite (*value);
}

static gboolean
has_long_name (const FnlEvents *self, const FnlTraceEvent *event)
{
  return MAX (fnl_name_table_get (self->names, event->name).length, event->id_text.length)
         > MAX_REPEATED_LENGTH;
}

static FnlCounterId
get_series (FnlEvents *self, const FnlTraceEvent *event, const char *key)
{
  FnlSlice counter = fnl_name_table_get (self->names, event->name);
  g_autoptr (GString) name =
      fnl_slice_append (g_string_new (NULL), fnl_slice_head (counter, MAX_REPEATED_LENGTH));

  if (event->id_text.length > 0)
    {
      fnl_slice_append (g_string_append (name, " ["),
                        fnl_slice_head (event->id_text, MAX_REPEATED_LENGTH));
      g_string_append_c (name, ']');
    }

  if (name->len == 0)
    g_string_append (name, key);
  else if (!g_str_equal (key, "value") && !fnl_slice_is (counter, key))
    {
      g_string_append (name, ": ");
      g_string_append (name, key);
    }

  /* Names that differ only past the cut are still different counters. */
  return get_counter (self, event->process, fnl_slice_from_string (name),
                      has_long_name (self, event) ? fnl_hash_pair (event->name, event->id) : 0);
}

static FnlEventOutcome
add_counter_values (FnlEvents *self, const FnlTraceEvent *event)
{
  g_autoptr (GArray) args = fnl_args_list (event->args);
  FnlEventOutcome outcome = has_long_name (self, event) ? FNL_EVENT_LONG_NAME : FNL_EVENT_TAKEN;

  FNL_ARRAY_FOREACH (const FnlArg, arg, args)
    {
      double value;

      if (get_number (arg, &value))
        fnl_builder_add_counter_value (self->tracks->builder, get_series (self, event, arg->key),
                                       event->time, value);
      else
        outcome = FNL_EVENT_BAD_VALUE;
    }

  return outcome;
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

  if (get_number (arg, &value))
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
    return add_counter_values (self, event);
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
        MAX_REPEATED_LENGTH);
  else
    fnl_builder_add_problem (
        builder, "bad-sample", FNL_PROBLEM_LOSS, 1, FNL_MOMENT_NONE,
        N_ ("A value of the counter at byte %s is no finite number, and was skipped."), place);
}

void
fnl_events_finish (FnlEvents *self)
{
  write_async_events (self);
  write_flows (self);
  fnl_track_set_finish (self->tracks);

  FNL_ARRAY_FOREACH (const Counter, counter, self->counters)
    fnl_builder_describe_counter (self->tracks->builder, counter->id,
                                  fnl_name_table_get (self->names, counter->name).data,
                                  counter->process->title, FNL_UNIT_NONE);
}
