/* Reads the records in a block of events. GPU events and GPU memory are read in other files. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "fnl-native-private.h"

/* A frame that began at most this long before the stream's first data still counts as complete,
 * since a game takes a moment to start sending. */
#define FIRST_DATA_DELAY (100 * FNL_MILLISECOND)

gboolean
fnl_native_read_arg (GByteArray *args, const FnlWireFields *record)
{
  FnlPipelineStatistics statistics;

  switch (record->type)
    {
    case FNL_WIRE_ARG_INT:
      fnl_args_add_int (args, record->pair.key, -1, fnl_wire_to_signed (record->value));
      return TRUE;
    case FNL_WIRE_ARG_UINT:
      fnl_args_add_uint (args, record->pair.key, -1, record->value);
      return TRUE;
    case FNL_WIRE_ARG_DOUBLE:
      fnl_args_add_double (args, record->pair.key, -1, fnl_wire_to_double (record->value));
      return TRUE;
    case FNL_WIRE_ARG_STRING:
      fnl_args_add_string (args, record->pair.key, -1, record->pair.value, -1);
      return TRUE;
    case FNL_WIRE_ARG_JSON:
      fnl_args_add_json (args, record->pair.key, -1, record->pair.value, -1);
      return TRUE;
    case FNL_WIRE_ARG_FRAME:
      fnl_args_add_frame (args, fnl_wire_to_signed (record->value));
      return TRUE;
    case FNL_WIRE_ARG_STATISTICS:
      statistics = fnl_native_get_statistics (record->numbers);
      fnl_args_add_statistics (args, &statistics);
      return TRUE;
    default:
      return FALSE;
    }
}

static FnlMoment
get_moment (FnlNativeReader *self, const FnlWireFields *record)
{
  return (FnlMoment){ record->time, fnl_native_ensure_track_id (self, record->thread) };
}

static void
read_gap (FnlNativeReader *self, const FnlWireFields *record)
{
  FnlMoment moment = get_moment (self, record);

  fnl_builder_add_gap (self->builder, moment.track, fnl_native_range (record, record->gap.length));
  if (!fnl_time_is_valid (moment.time))
    moment.time = FNL_TIME_NONE;

  if (record->gap.n_events > 0)
    fnl_builder_add_problem (
        self->builder, "dropped-events", FNL_PROBLEM_LOSS, record->gap.n_events, moment,
        N_ ("The game recorded faster than it could send, and dropped events."));
  if (record->gap.n_bytes > 0)
    fnl_builder_add_problem (
        self->builder, "dropped-blocks", FNL_PROBLEM_LOSS, 1, moment,
        N_ ("The receiver fell behind, and the game dropped what it could not keep."));

  if (record->thread != 0)
    fnl_native_track_interrupt (fnl_native_ensure_thread (self, record->thread));
  else
    self->n_total_gaps++;
}

static void
read_log_line (FnlNativeReader *self, const FnlWireFields *record)
{
  static const FnlLogLevel levels[] = {
    [FNL_TRACE_LOG_DEBUG] = FNL_LOG_DEBUG,     [FNL_TRACE_LOG_INFO] = FNL_LOG_INFO,
    [FNL_TRACE_LOG_WARNING] = FNL_LOG_WARNING, [FNL_TRACE_LOG_ERROR] = FNL_LOG_ERROR,
    [FNL_WIRE_LOG_FATAL] = FNL_LOG_FATAL,
  };
  FnlLogLine line = {
    .time = record->time,
    .track = fnl_native_ensure_track_id (self, record->thread),
    .level = record->log.level < G_N_ELEMENTS (levels) ? levels[record->log.level] : FNL_LOG_INFO,
    .line = (guint32) record->log.line,
    .category = fnl_native_or_null (record->log_text.category),
    .file = fnl_native_or_null (record->log_text.file),
  };

  fnl_builder_add_log_line (self->builder, &line, record->log_text.message, -1);
}

static FnlFlowEnd
get_flow_end (FnlNativeReader *self, FnlTime time, guint64 thread, guint64 binding, guint64 site)
{
  static const FnlFlowBinding bindings[] = { FNL_BIND_ENCLOSING, FNL_BIND_NEXT, FNL_BIND_TIMER };
  FnlNativeTrack *track = fnl_native_ensure_thread (self, thread);
  FnlFlowEnd end = { time, track->id, bindings[binding < G_N_ELEMENTS (bindings) ? binding : 0],
                     FNL_ID_NONE };

  if (end.binding == FNL_BIND_TIMER)
    end.timer = fnl_native_ensure_site (self, site, track->kind);

  return end;
}

static void
read_flow (FnlNativeReader *self, const FnlWireFields *record)
{
  static const FnlFlowPhase phases[] = { FNL_FLOW_START, FNL_FLOW_STEP, FNL_FLOW_FINISH };
  const char *name = fnl_native_or_null (record->name);
  FnlFlowEnd here = get_flow_end (self, record->time, record->thread, 0, 0);
  FnlFlowEnd there;

  if (record->type == FNL_WIRE_LOCK_HANDOVER)
    {
      there = get_flow_end (self, fnl_wire_to_signed (record->lock_handover.release_time),
                            record->lock_handover.releaser, 0, 0);
      fnl_builder_add_flow (self->builder, &there, &here, name);
    }
  else if (record->type == FNL_WIRE_ARROW)
    {
      here = get_flow_end (self, record->time, record->thread, record->arrow.binding,
                           record->arrow.site);
      there =
          get_flow_end (self, fnl_wire_to_optional (record->arrow.to_time, record->time),
                        record->arrow.to_thread, record->arrow.to_binding, record->arrow.to_site);
      fnl_builder_add_flow (self->builder, &here, &there, name);
    }
  else if (record->flow.phase < G_N_ELEMENTS (phases))
    fnl_builder_add_flow_event (self->builder, record->flow.id, phases[record->flow.phase], &here,
                                name);
  else
    fnl_native_report_unknown (self);
}

static void
read_task (FnlNativeReader *self, const FnlWireFields *record)
{
  G_STATIC_ASSERT ((int) FNL_TRACE_TASK_DESTROYED == (int) FNL_TASK_DESTROYED);

  if (*record->name != '\0')
    fnl_builder_set_task_name (self->builder, record->task.id, record->name);
  if (record->task.moment < FNL_N_TASK_STAGES)
    fnl_builder_set_task_moment (self->builder, record->task.id, record->task.moment,
                                 get_moment (self, record));
  else
    fnl_native_report_unknown (self);
}

static void
read_task_wait (FnlNativeReader *self, const FnlWireFields *record)
{
  FnlNativeTrack *track = fnl_native_ensure_thread (self, record->thread);

  if (track->awaited == NULL)
    track->awaited = g_array_new (FALSE, FALSE, sizeof (guint64));

  if (record->type == FNL_WIRE_TASK_WAIT_FOR)
    g_array_append_val (track->awaited, record->id);
  else
    {
      fnl_builder_begin_task_wait (self->builder, (FnlMoment){ record->time, track->id },
                                   (const guint64 *) (gconstpointer) track->awaited->data,
                                   track->awaited->len);
      g_array_set_size (track->awaited, 0);
    }
}

static void
read_stat_marker (FnlNativeReader *self, const FnlWireFields *record)
{
  static const FnlStatOperation operations[] = { FNL_STAT_SET, FNL_STAT_MIN, FNL_STAT_MAX,
                                                 FNL_STAT_ACCUMULATE };
  FnlStatMarker marker = { .time = record->time,
                           .stat = record->stat_value.stat,
                           .track = fnl_native_ensure_track_id (self, record->thread),
                           .is_float = record->type == FNL_WIRE_STAT_DOUBLE };

  if (record->type == FNL_WIRE_STAT_BEGIN)
    marker.operation = record->stat_scope.is_exclusive ? FNL_STAT_BEGIN_EXCLUSIVE : FNL_STAT_BEGIN;
  else if (record->type == FNL_WIRE_STAT_END)
    marker.operation = record->stat_scope.is_exclusive ? FNL_STAT_END_EXCLUSIVE : FNL_STAT_END;
  else if (record->stat_value.operation < G_N_ELEMENTS (operations))
    marker.operation = operations[record->stat_value.operation];
  else
    {
      fnl_native_report_unknown (self);
      return;
    }

  if (marker.is_float)
    marker.float_value = fnl_wire_to_double (record->stat_value.value);
  else
    marker.int_value = fnl_wire_to_signed (record->stat_value.value);
  fnl_builder_add_stat_marker (self->builder, &marker);
}

static void
read_event_with_args (FnlNativeReader *self, const FnlWireFields *record)
{
  FnlArgs args = fnl_args_view (self->args);

  if (record->type == FNL_WIRE_BOOKMARK)
    fnl_builder_add_bookmark (self->builder, record->time, record->text, -1, args);
  else
    {
      FnlNativeTrack *track = fnl_native_ensure_thread (self, record->thread);

      if (record->type == FNL_WIRE_INSTANT)
        fnl_track_writer_add_instant (track->writer, record->time, record->text, -1, args);
      else
        fnl_track_writer_add_family_span (
            track->writer, record->time, fnl_wire_to_optional (record->span.end, record->time),
            fnl_native_ensure_site (self, record->span.site, track->kind), args, record->span.lane);
    }

  g_byte_array_set_size (self->args, 0);
}

/* Whether a frame was under way long before the viewer attached, so that most of its data is
 * missing. Frame 1 is exempt, since it may begin before the game sends anything. */
static gboolean
is_partial_frame (const FnlNativeReader *self, FnlRange range, gint64 number)
{
  return number > 1 && range.start < self->data_start - FIRST_DATA_DELAY
         && range.end > self->data_start && fnl_time_is_valid (range.end);
}

/* Counts the frames that the Vulkan layer reports before the game reports its own. The game starts
 * again at 1, so the layer's frames are then renumbered to avoid duplicates. */
static void
note_frame_source (FnlNativeReader *self, gboolean is_of_layer, gint64 number)
{
  if (is_of_layer)
    self->last_layer_frame = number;
  else if (number <= self->last_layer_frame)
    fnl_builder_number_frames_as_prelude (self->builder, FNL_FRAME_GAME, self->n_layer_frames);
  self->n_layer_frames = is_of_layer ? self->n_layer_frames + 1 : 0;
}

/* Reads the record of a finished or a still open frame. If the game does not report open frames,
 * the frame after a finished one is only presumed to have begun, since the game may be quitting. */
static void
read_frame (FnlNativeReader *self, const FnlWireFields *record)
{
  FnlFrameKind kind = record->frame.type == FNL_TRACE_FRAME_GAME && !self->is_guest
                          ? FNL_FRAME_GAME
                          : FNL_FRAME_RENDER;
  FnlRange range = fnl_native_range (record, record->frame.length);
  gint64 number = fnl_wire_to_signed (record->frame.number);
  FnlMoment start;

  if (record->frame.type > FNL_TRACE_FRAME_RENDER)
    {
      fnl_native_report_unknown (self);
      return;
    }

  if (self->is_guest && record->frame.type == FNL_TRACE_FRAME_RENDER)
    return;

  if (record->type == FNL_WIRE_FRAME)
    self->frame_threads[kind] = record->thread;
  start = (FnlMoment){ range.start,
                       (FnlTrackId) fnl_id_map_lookup (&self->threads, self->frame_threads[kind]) };

  if (record->type == FNL_WIRE_FRAME)
    {
      if (kind == FNL_FRAME_GAME)
        note_frame_source (self, record->frame.is_of_layer != 0, number);
      if (!is_partial_frame (self, range, number))
        fnl_builder_add_frame (self->builder, kind, range, number);
      else if (kind == FNL_FRAME_GAME)
        self->partial_frame_start = range.start;
      start.time = range.end;
      if (!record->frame.reports_open_frames && number < G_MAXINT64)
        fnl_builder_presume_open_frame (self->builder, kind, start, number + 1);
    }
  else if (record->open_frame.is_quitting)
    fnl_builder_presume_open_frame (self->builder, kind, start, number);
  else
    fnl_builder_set_open_frame (self->builder, kind, range, number);
}

static void
read_context_switch (FnlNativeReader *self, const FnlWireFields *record)
{
  guint64 wait = record->context_switch.wait;
  FnlContextSwitch turn = {
    .ready = record->time,
    .start = fnl_native_range (record, wait).end,
    .end = fnl_native_range (record, fnl_size_add (wait, record->context_switch.length)).end,
    .thread = record->context_switch.thread,
    .waker = record->context_switch.waker,
    .core = record->context_switch.core,
    .state = record->context_switch.state < FNL_N_LEFT_STATES ? record->context_switch.state
                                                              : FNL_LEFT_UNKNOWN,
  };

  fnl_builder_restore_context_switch (self->builder, &turn);
}

void
fnl_native_read_event (FnlNativeReader *self, const FnlWireFields *record)
{
  FnlBuilder *builder = self->builder;

  switch (record->type)
    {
    case FNL_WIRE_GAP:
      read_gap (self, record);
      break;
    case FNL_WIRE_CONTEXT_SWITCH:
      read_context_switch (self, record);
      break;
    case FNL_WIRE_LOG:
      read_log_line (self, record);
      break;
    case FNL_WIRE_FRAME:
    case FNL_WIRE_OPEN_FRAME:
      read_frame (self, record);
      break;
    case FNL_WIRE_TASK:
      read_task (self, record);
      break;
    case FNL_WIRE_BOOKMARK:
    case FNL_WIRE_INSTANT:
    case FNL_WIRE_SPAN:
      read_event_with_args (self, record);
      break;
    case FNL_WIRE_FLOW:
    case FNL_WIRE_LOCK_HANDOVER:
    case FNL_WIRE_ARROW:
      read_flow (self, record);
      break;
    case FNL_WIRE_TASK_WAIT_FOR:
    case FNL_WIRE_TASK_WAIT_BEGIN:
      read_task_wait (self, record);
      break;
    case FNL_WIRE_ASYNC_BEGIN:
    case FNL_WIRE_ASYNC_END:
    case FNL_WIRE_CAPTURE_END:
      fnl_native_stage_ordered (self, record);
      break;
    case FNL_WIRE_STAT_BEGIN ... FNL_WIRE_STAT_DOUBLE:
      read_stat_marker (self, record);
      break;
    case FNL_WIRE_GPU_WORK ... FNL_WIRE_GPU_SETTLED:
    case FNL_WIRE_LISTED_PASS:
      fnl_native_read_gpu_event (self, record);
      break;
    case FNL_WIRE_MEMORY_BEGIN ... FNL_WIRE_MEMORY_END:
      fnl_native_read_memory_event (self, record);
      break;

    case FNL_WIRE_CPU_TIME:
      if (record->time != self->partial_frame_start && !self->is_guest)
        fnl_builder_add_cpu_time (builder,
                                  fnl_native_ensure_thread (self, record->cpu_time.thread)->id,
                                  record->time, MIN (record->cpu_time.nanoseconds, G_MAXINT64));
      break;
    case FNL_WIRE_RUN_DELAY:
      if (record->time != self->partial_frame_start && !self->is_guest)
        fnl_builder_add_run_delay (builder,
                                   fnl_native_ensure_thread (self, record->run_delay.thread)->id,
                                   record->time, MIN (record->run_delay.nanoseconds, G_MAXINT64));
      break;
    case FNL_WIRE_COUNTER_VALUE:
      fnl_builder_add_counter_value (
          builder, fnl_native_ensure_counter (self, record->counter_value.counter), record->time,
          fnl_wire_to_double (record->counter_value.value));
      break;
    case FNL_WIRE_RUNNING:
      fnl_track_writer_add_running (fnl_native_ensure_thread (self, record->thread)->writer,
                                    fnl_native_range (record, record->length));
      break;
    case FNL_WIRE_TASK_DEPENDS:
      fnl_builder_link_tasks (
          builder, record->task_depends.nests_if_started ? FNL_LINK_BY_TIME : FNL_LINK_PREREQUISITE,
          record->task_depends.prerequisite, record->task_depends.task, record->time);
      break;
    case FNL_WIRE_TASK_NEST:
      fnl_builder_link_tasks (builder, FNL_LINK_NESTED, record->task_nest.nested,
                              record->task_nest.parent, record->time);
      break;
    case FNL_WIRE_TASK_WAIT_END:
      fnl_builder_end_task_wait (builder, get_moment (self, record));
      break;
    case FNL_WIRE_STAT_EVENT:
      fnl_builder_add_stat_event (builder, get_moment (self, record), (gint32) record->id,
                                  record->text);
      break;

    default:
      if (self->args->len <= FNL_MAX_ARGS_SIZE && !fnl_native_read_arg (self->args, record))
        fnl_native_report_unknown (self);
    }
}
