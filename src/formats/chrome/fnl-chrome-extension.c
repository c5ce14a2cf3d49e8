/* Reads the events in which Fenceline's export stores a session's details, tracks, timers, frames,
 * log, flows and counters. */

#include "config.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "fnl-chrome-private.h"
#include "trace-events/fnl-event-hash.h"

const char *const fnl_chrome_track_categories[] = {
  [FNL_TRACK_THREAD] = FNL_CATEGORY_PREFIX "thread",
  [FNL_TRACK_GPU_QUEUE] = FNL_CATEGORY_PREFIX "queue",
  [FNL_TRACK_ASYNC] = FNL_CATEGORY_PREFIX "async",
  [FNL_TRACK_CORE] = FNL_CATEGORY_PREFIX "core",
  [FNL_N_TRACK_KINDS] = NULL,
};
const char *const fnl_chrome_log_levels[] = {
  [FNL_LOG_FATAL] = "fatal", [FNL_LOG_ERROR] = "error", [FNL_LOG_WARNING] = "warning",
  [FNL_LOG_INFO] = "info",   [FNL_LOG_DEBUG] = "debug", NULL,
};
const char *const fnl_chrome_left_states[] = {
  [FNL_LEFT_UNKNOWN] = "unknown",
  [FNL_LEFT_PREEMPTED] = "preempted",
  [FNL_LEFT_BLOCKED] = "blocked",
  NULL,
};
const char *const fnl_chrome_units[] = {
  [FNL_UNIT_NONE] = "none",       [FNL_UNIT_BYTES] = "bytes",     [FNL_UNIT_NANOSECONDS] = "ns",
  [FNL_UNIT_MILLISECONDS] = "ms", [FNL_UNIT_PERCENT] = "percent", NULL,
};
const char *const fnl_chrome_flow_bindings[] = { [FNL_BIND_ENCLOSING] = "enclosing",
                                                 [FNL_BIND_NEXT] = "next",
                                                 [FNL_BIND_TIMER] = "timer",
                                                 NULL };

gboolean
fnl_extension_find_arg (const FnlChromeReader *self, const char *key, FnlArg *arg)
{
  for (FnlArgs args = self->event->args; fnl_args_next (&args, arg);)
    if (g_str_equal (arg->key, key))
      return TRUE;

  return FALSE;
}

gboolean
fnl_extension_find_uint (const FnlChromeReader *self, const char *key, guint64 *value)
{
  FnlArg arg;

  if (!fnl_extension_find_arg (self, key, &arg)
      || (arg.type != FNL_ARG_UINT && (arg.type != FNL_ARG_INT || arg.int_value < 0)))
    return FALSE;

  *value = arg.uint_value;

  return TRUE;
}

gint64
fnl_extension_get_int (const FnlChromeReader *self, const char *key, gint64 fallback)
{
  FnlArg arg;

  return fnl_extension_find_arg (self, key, &arg) && arg.type == FNL_ARG_INT ? arg.int_value
                                                                             : fallback;
}

gboolean
fnl_extension_get_boolean (const FnlChromeReader *self, const char *key)
{
  FnlArg arg;

  return fnl_extension_find_arg (self, key, &arg) && arg.type == FNL_ARG_JSON
         && g_str_equal (arg.text, "true");
}

const char *
fnl_extension_get_text (const FnlChromeReader *self, const char *key)
{
  FnlArg arg;

  return fnl_extension_find_arg (self, key, &arg) && arg.type == FNL_ARG_STRING ? arg.text : NULL;
}

double
fnl_extension_get_double (const FnlChromeReader *self, const char *key)
{
  FnlArg arg;

  if (!fnl_extension_find_arg (self, key, &arg))
    return NAN;

  return arg.type == FNL_ARG_STRING ? g_ascii_strtod (arg.text, NULL) : fnl_arg_get_number (&arg);
}

int
fnl_extension_get_choice (const FnlChromeReader *self, const char *key, const char *const *names)
{
  const char *text = fnl_extension_get_text (self, key);

  return text != NULL ? fnl_slice_find (fnl_slice (text), names) : -1;
}

FnlTime
fnl_extension_get_time (const FnlChromeReader *self, const char *key)
{
  FnlTime time = fnl_extension_get_int (self, key, FNL_TIME_NONE);

  return fnl_time_is_valid (time) ? time : FNL_TIME_NONE;
}

FnlTrackId
fnl_extension_get_track (const FnlChromeReader *self, const char *key)
{
  guint64 tid, id = FNL_ID_MAP_MISSING;

  if (fnl_extension_find_uint (self, key, &tid))
    id = fnl_id_map_lookup (&self->tracks, tid);

  return id != FNL_ID_MAP_MISSING ? id : FNL_ID_NONE;
}

/* The track of the current event, or FNL_ID_NONE if the export did not declare that track. */
static FnlTrackId
get_own_track (const FnlChromeReader *self)
{
  const FnlEventTrack *track = self->event->scopes->track;

  return track->is_described ? fnl_track_writer_get_id (track->writer) : FNL_ID_NONE;
}

FnlMoment
fnl_extension_get_moment (const FnlChromeReader *self)
{
  return (FnlMoment){ fnl_extension_get_time (self, "time_ns"), get_own_track (self) };
}

void
fnl_extension_apply_kind (FnlEventTrack *track, FnlTrackKind kind)
{
  if (!track->is_kind_known)
    track->kind = kind;

  track->is_kind_known = TRUE;
}

static const char *
get_name (const FnlChromeReader *self)
{
  return fnl_name_table_get (self->events->names, self->event->name).data;
}

static void
read_session (FnlChromeReader *self)
{
  FnlTime start = fnl_extension_get_time (self, "start_ns");
  FnlTime end = fnl_extension_get_time (self, "end_ns");

  if (!fnl_extension_require (self, start != FNL_TIME_NONE && end != FNL_TIME_NONE))
    return;

  fnl_builder_extend (self->builder, start);
  fnl_builder_extend (self->builder, end);
  self->is_within_export = TRUE;
}

static void
read_end (FnlChromeReader *self)
{
  self->is_within_export = FALSE;
}

static void
read_pair (FnlChromeReader *self)
{
  const char *key = fnl_extension_get_text (self, "key");
  const char *value = fnl_extension_get_text (self, "value");

  if (!fnl_extension_require (self, key != NULL && value != NULL))
    return;

  if (fnl_slice_is (self->event->category, FNL_CATEGORY_DETAIL))
    fnl_builder_set_detail (self->builder, key, value);
  else
    fnl_builder_set_stat_metadata (self->builder, key, value);
}

static void
read_problem (FnlChromeReader *self)
{
  const char *code = fnl_extension_get_text (self, "code");
  const char *message =
      fnl_extension_get_text (self, "phrase") ?: fnl_extension_get_text (self, "message");
  gboolean is_loss = fnl_extension_get_boolean (self, "is_loss");
  guint64 count;

  if (fnl_extension_require (self, code != NULL && message != NULL
                                       && fnl_extension_find_uint (self, "count", &count)))
    fnl_builder_add_problem (self->builder, code, is_loss ? FNL_PROBLEM_LOSS : FNL_PROBLEM_NOTE,
                             count, fnl_extension_get_moment (self), "%s", message);
}

/* Reads a gap in the data, or a stretch that a thread spent on a core. */
static void
read_stretch (FnlChromeReader *self)
{
  gboolean is_gap = fnl_slice_is (self->event->category, FNL_CATEGORY_GAP);
  FnlRange range = { is_gap ? self->event->time : fnl_extension_get_time (self, "time_ns"),
                     fnl_extension_get_time (self, "end_ns") };
  FnlTrackId track = get_own_track (self);

  if (!fnl_extension_require (self, range.start != FNL_TIME_NONE && range.end != FNL_TIME_NONE
                                        && (is_gap || track != FNL_ID_NONE)))
    return;

  if (is_gap)
    fnl_builder_add_gap (self->builder, track, range);
  else
    fnl_track_writer_add_running (fnl_builder_get_track (self->builder, track), range);
}

/* Reads the declaration of a track. The track is created now, and not with its first span, so that
 * tracks get their ids in the same order as in the exported session. */
static void
declare_track (FnlChromeReader *self, FnlEventTrack *track)
{
  FnlTrackInfo info = {
    .name = fnl_extension_get_text (self, "name"),
    .group = fnl_extension_get_text (self, "group"),
    .group_order = fnl_extension_get_int (self, "group_order", 0),
    .order = fnl_extension_get_int (self, "order", 0),
  };
  FnlTrackId id;

  if (!fnl_extension_find_uint (self, "system_id", &info.system_id))
    return;

  id = fnl_track_writer_get_id (fnl_track_set_open (self->events->tracks, track));
  fnl_builder_set_track_info (self->builder, id, &info);
  fnl_id_map_insert (&self->tracks, track->id.number, id);
  track->is_described = TRUE;
}

/* Reads the declaration of a timer. If several share a name and a kind, spans without a source
 * location go to the one that was declared first. */
static void
read_timer (FnlChromeReader *self)
{
  FnlNameTable *names = self->events->names;
  const char *text = fnl_extension_get_text (self, "name");
  const char *file = fnl_extension_get_text (self, "file");
  guint32 line = (guint32) fnl_extension_get_int (self, "line", 0);
  int kind = fnl_extension_get_choice (self, "on", fnl_chrome_track_categories);
  FnlNameId name;
  FnlTimerId timer;
  guint64 id;

  if (!fnl_extension_require (self, text != NULL && kind >= 0
                                        && fnl_extension_find_uint (self, "id", &id)))
    return;

  name = fnl_name_table_add (names, fnl_slice (text));
  if (fnl_name_table_find_timer (names, name, kind) != FNL_ID_NONE)
    name = fnl_name_table_locate (
        names, name, fnl_name_table_add (names, fnl_slice (file != NULL ? file : "")), line);

  timer = fnl_builder_reserve_timer (self->builder, kind);
  fnl_builder_define_timer (self->builder, timer, text, file, line,
                            fnl_extension_get_boolean (self, "is_wait") ? FNL_TIMER_IS_WAIT : 0);
  if (fnl_name_table_find_timer (names, name, kind) == FNL_ID_NONE)
    fnl_name_table_set_timer (names, name, kind, timer);
  fnl_id_map_insert (&self->timers, id, fnl_name_table_find_timer (names, name, kind));
}

/* The list of begins and ends for the current event's lane. The export names the lane in the async
 * id, as "TID.LANE". Lane 0 uses the thread's own list. */
static FnlScopeList *
get_lane (FnlChromeReader *self)
{
  const FnlTraceEvent *event = self->event;
  FnlSlice id = event->id_text;
  guint64 key = fnl_hash_pair (GPOINTER_TO_SIZE (event->scopes), event->id);
  FnlScopeList *list = fnl_id_map_find_item (&self->lanes, key, self->lane_lists);

  if (id.length >= 2 && memcmp (id.data + id.length - 2, ".0", 2) == 0)
    return event->scopes;

  if (list != NULL)
    return list;

  list = fnl_track_set_add_list (self->events->tracks);
  list->track = event->scopes->track;
  list->family = self->lane_lists->len + 1;

  return fnl_id_map_add_item (&self->lanes, key, self->lane_lists, list);
}

static void
read_lane_edge (FnlChromeReader *self)
{
  const FnlTraceEvent *event = self->event;

  if (fnl_extension_require (self, event->has_id && get_own_track (self) != FNL_ID_NONE))
    fnl_scope_list_add (get_lane (self), event->phase == 'b' ? FNL_SCOPE_BEGIN : FNL_SCOPE_END,
                        event->time, event->name, event->args);
}

static void
read_frame (FnlChromeReader *self)
{
  const FnlTraceEvent *event = self->event;
  FnlFrameKind kind =
      fnl_slice_is (event->category, FNL_CATEGORY_GAME_FRAME) ? FNL_FRAME_GAME : FNL_FRAME_RENDER;
  gint64 number = fnl_extension_get_int (self, "number", FNL_FRAME_NONE);
  FnlRange range;

  if (!fnl_extension_require (self, event->duration >= 0))
    return;

  range = (FnlRange){ event->time, event->time + event->duration };
  fnl_builder_extend (self->builder, range.start);
  fnl_builder_extend (self->builder, range.end);

  if (fnl_extension_get_boolean (self, "unfinished"))
    fnl_builder_set_open_frame (self->builder, kind, range, number);
  else
    fnl_builder_add_frame (self->builder, kind, range, number);
}

static void
read_log_line (FnlChromeReader *self)
{
  int level = fnl_extension_get_choice (self, "level", fnl_chrome_log_levels);
  FnlLogLine line = {
    .time = self->event->time,
    .category = fnl_extension_get_text (self, "category"),
    .file = fnl_extension_get_text (self, "file"),
    .line = (guint32) fnl_extension_get_int (self, "line", 0),
    .track = get_own_track (self),
    .level = level >= 0 ? level : FNL_LOG_INFO,
  };

  fnl_builder_add_log_line (self->builder, &line, get_name (self), -1);
}

static gboolean
bind_flow_end (FnlChromeReader *self,
               const char *binding_key,
               const char *timer_key,
               FnlFlowEnd *end)
{
  int binding = fnl_extension_get_choice (self, binding_key, fnl_chrome_flow_bindings);
  guint64 timer = fnl_id_map_lookup (&self->timers, fnl_extension_get_int (self, timer_key, -1));

  end->binding = MAX (binding, 0);
  end->timer = timer != FNL_ID_MAP_MISSING ? timer : FNL_ID_NONE;

  return end->time != FNL_TIME_NONE && end->track != FNL_ID_NONE
         && (end->binding != FNL_BIND_TIMER || end->timer != FNL_ID_NONE);
}

/* Reads a flow from its start event, whose arguments describe both ends. */
static void
read_flow (FnlChromeReader *self)
{
  FnlFlowEnd from = { self->event->time, get_own_track (self) };
  FnlFlowEnd to = { fnl_extension_get_time (self, "to_ns"),
                    fnl_extension_get_track (self, "to_tid") };

  if (fnl_extension_require (self, bind_flow_end (self, "binding", "timer", &from)
                                       && bind_flow_end (self, "to_binding", "to_timer", &to)))
    fnl_builder_add_flow (self->builder, &from, &to,
                          self->event->name != FNL_NAME_EMPTY ? get_name (self) : NULL);
}

static void
skip_flow_finish (FnlChromeReader *self)
{
  fnl_extension_require (self, get_own_track (self) != FNL_ID_NONE);
}

static void
read_counter (FnlChromeReader *self)
{
  const char *name = fnl_extension_get_text (self, "name");
  int unit = fnl_extension_get_choice (self, "unit", fnl_chrome_units);

  if (fnl_extension_require (self, name != NULL))
    fnl_id_map_insert (&self->counters, self->event->scopes->track->id.number,
                       fnl_builder_add_counter (self->builder, name,
                                                fnl_extension_get_text (self, "group"),
                                                unit >= 0 ? unit : FNL_UNIT_NONE));
}

static void
read_counter_value (FnlChromeReader *self)
{
  const FnlTraceEvent *event = self->event;
  guint64 counter = fnl_id_map_lookup (&self->counters, event->scopes->track->id.number);
  FnlTime time = event->phase == 'C' ? event->time : fnl_extension_get_time (self, "time_ns");

  if (fnl_extension_require (self, counter != FNL_ID_MAP_MISSING && time != FNL_TIME_NONE))
    fnl_builder_add_counter_value (self->builder, counter, time,
                                   fnl_extension_get_double (self, "value"));
}

static void
read_thread_time (FnlChromeReader *self)
{
  FnlTrackId track = get_own_track (self);
  FnlTime length = fnl_extension_get_int (self, "ns", -1);

  if (!fnl_extension_require (self, track != FNL_ID_NONE && length >= 0))
    return;

  if (fnl_slice_is (self->event->category, FNL_CATEGORY_CPU_TIME))
    fnl_builder_add_cpu_time (self->builder, track, self->event->time, length);
  else
    fnl_builder_add_run_delay (self->builder, track, self->event->time, length);
}

static void
read_context_switch (FnlChromeReader *self)
{
  int state = fnl_extension_get_choice (self, "state", fnl_chrome_left_states);
  FnlContextSwitch turn = {
    .ready = fnl_extension_get_time (self, "ready_ns"),
    .start = fnl_extension_get_time (self, "time_ns"),
    .end = fnl_extension_get_time (self, "end_ns"),
    .thread = fnl_extension_get_int (self, "thread", 0),
    .waker = fnl_extension_get_int (self, "waker", 0),
    .core = fnl_extension_get_int (self, "core", 0),
    .state = state >= 0 ? state : FNL_LEFT_UNKNOWN,
  };

  if (fnl_extension_require (self, turn.start != FNL_TIME_NONE && turn.end != FNL_TIME_NONE))
    fnl_builder_restore_context_switch (self->builder, &turn);
}

static const FnlExtensionReader readers[] = {
  { FNL_CATEGORY_COUNTER, 'C', read_counter_value },
  { FNL_CATEGORY_LANE, 'b', read_lane_edge },
  { FNL_CATEGORY_LANE, 'e', read_lane_edge },
  { FNL_CATEGORY_FLOW, 's', read_flow },
  { FNL_CATEGORY_FLOW, 'f', skip_flow_finish },
  { FNL_CATEGORY_GAME_FRAME, 'X', read_frame },
  { FNL_CATEGORY_RENDER_FRAME, 'X', read_frame },
  { FNL_CATEGORY_CPU_TIME, 'C', read_thread_time },
  { FNL_CATEGORY_RUN_DELAY, 'C', read_thread_time },
  { FNL_CATEGORY_RUNNING, 'M', read_stretch },
  { FNL_CATEGORY_CONTEXT_SWITCH, 'M', read_context_switch },
  { FNL_CATEGORY_LOG, 'i', read_log_line },
  { FNL_CATEGORY_GAP, 'i', read_stretch },
  { FNL_CATEGORY_ODD_VALUE, 'M', read_counter_value },
  { FNL_CATEGORY_COUNTER, 'M', read_counter },
  { FNL_CATEGORY_TIMER, 'M', read_timer },
  { FNL_CATEGORY_PROBLEM, 'M', read_problem },
  { FNL_CATEGORY_DETAIL, 'M', read_pair },
  { FNL_CATEGORY_STAT_METADATA, 'M', read_pair },
  { FNL_CATEGORY_SESSION, 'M', read_session },
  { FNL_CATEGORY_END, 'M', read_end },
  { NULL },
};

static FnlExtensionFunc
find_reader (const FnlExtensionReader *reader, const FnlTraceEvent *event)
{
  for (; reader->category != NULL; reader++)
    if (reader->phase == event->phase && fnl_slice_is (event->category, reader->category))
      return reader->read;

  return NULL;
}

gboolean
fnl_chrome_extension_read (FnlChromeReader *self, FnlTraceEvent *event, guint64 offset)
{
  FnlEventTrack *track = event->scopes->track;
  char place[FNL_NUMBER_TEXT_SIZE];
  FnlExtensionFunc read;
  int kind;

  if (!fnl_slice_has_prefix (event->category, FNL_CATEGORY_PREFIX))
    return FALSE;

  self->event = event;
  self->is_incomplete = FALSE;

  if ((kind = fnl_slice_find (event->category, fnl_chrome_track_categories)) >= 0)
    fnl_extension_apply_kind (track, kind);
  if (kind >= 0 && event->phase == 'M')
    declare_track (self, track);
  if (track->kind == FNL_TRACK_GPU_QUEUE && strchr ("XBb", event->phase) != NULL)
    event->args = fnl_extension_restore_pass_args (self, event->args);

  if (kind >= 0
      || (read = find_reader (readers, event) ?: find_reader (fnl_extension_record_readers, event))
             == NULL)
    return FALSE;

  read (self);
  if (!self->is_incomplete)
    return TRUE;

  /* Report a metadata event that lacks an argument, since it is lost. An event of any other phase
   * is not lost: the caller adds it as an ordinary event. */
  if (event->phase == 'M')
    fnl_builder_add_problem (
        self->builder, "bad-record", FNL_PROBLEM_LOSS, 1, FNL_MOMENT_NONE,
        N_ ("The event at byte %s lacks an argument that its category needs, and was skipped."),
        fnl_phrase_count (offset, place));

  return FALSE;
}
