/* Writes a session as Chrome trace events. This file has the helpers for writing an event, and
 * writes the tracks, timers, frames and spans. */

#include "config.h"

#include <inttypes.h>

#include "fnl-export-chrome-private.h"
#include "syntax/fnl-json-text.h"

#define FLUSH_SIZE 60000

/* The JSON writer's depth between events: inside the root object and its array. */
#define EVENT_DEPTH 2

typedef enum
{
  TIMER_UNUSED,
  TIMER_USED,
  TIMER_NEEDS_LOCATION, /* named like an earlier timer, so its spans carry file and line */
} TimerUse;

typedef struct
{
  FnlChromeWriter *writer;
  guint8 *timer_uses;    /* TimerUse, for each timer */
  gboolean *needs_edges; /* by track id: write spans as 'B' and 'E' events instead of 'X' */

  const FnlTrack *track; /* the track whose spans are being visited */
  guint lane;
} Spans;

static void
end_event (FnlChromeWriter *self)
{
  while (self->json->depth > EVENT_DEPTH)
    fnl_json_end (self->json);
}

void
fnl_chrome_begin_event (FnlChromeWriter *self,
                        char phase,
                        const char *name,
                        const char *category,
                        guint pid,
                        guint tid)
{
  GString *text = self->json->text;

  end_event (self);
  if (text->len > FLUSH_SIZE)
    {
      fnl_export_write (self->export, text->str, text->len);
      g_string_truncate (text, 0);
    }

  fnl_json_begin_object (self->json, NULL, FNL_JSON_INLINE);
  fnl_json_add_string (self->json, "name", name);
  fnl_json_add_string (self->json, "ph", (char[]){ phase, '\0' });
  fnl_chrome_add_text (self, "cat", category);
  fnl_json_add_uint (self->json, "pid", pid);
  fnl_json_add_uint (self->json, "tid", tid);
}

static guint
get_pid (const FnlChromeWriter *self, FnlTrackId track)
{
  return track != FNL_ID_NONE ? self->pids[track] : 0;
}

/* Writes @time with integer arithmetic, since a double would lose nanoseconds. */
static void
add_microseconds (FnlChromeWriter *self, const char *key, FnlTime time)
{
  g_string_append_printf (fnl_json_begin_value (self->json, key), "%s%" PRId64 ".%03d",
                          time < 0 ? "-" : "", ABS (time) / 1000, (int) (ABS (time) % 1000));
}

void
fnl_chrome_add_timestamp (FnlChromeWriter *self, FnlTime time)
{
  add_microseconds (self, "ts", fnl_export_clamp (self->export, time));
}

void
fnl_chrome_add_interval (FnlChromeWriter *self, FnlRange range)
{
  fnl_chrome_add_timestamp (self, range.start);
  add_microseconds (self, "dur",
                    fnl_export_clamp (self->export, range.end)
                        - fnl_export_clamp (self->export, range.start));
}

void
fnl_chrome_begin_moment (FnlChromeWriter *self,
                         char phase,
                         const char *name,
                         const char *category,
                         FnlMoment moment)
{
  fnl_chrome_begin_event (self, phase, name, category, get_pid (self, moment.track),
                          TID (moment.track));
  fnl_chrome_add_timestamp (self, moment.time);
}

void
fnl_chrome_begin_record (FnlChromeWriter *self, const char *category, FnlMoment moment)
{
  fnl_chrome_begin_event (self, 'M', category, category, get_pid (self, moment.track),
                          TID (moment.track));
  fnl_chrome_begin_args (self);
  fnl_chrome_add_nanoseconds (self, "time_ns", moment.time);
}

void
fnl_chrome_begin_args (FnlChromeWriter *self)
{
  fnl_json_begin_object (self->json, "args", FNL_JSON_INLINE);
}

void
fnl_chrome_add_text (FnlChromeWriter *self, const char *key, const char *text)
{
  if (text != NULL)
    fnl_json_add_string (self->json, key, text);
}

void
fnl_chrome_add_nanoseconds (FnlChromeWriter *self, const char *key, FnlTime time)
{
  if (time != FNL_TIME_NONE)
    fnl_json_add_int (self->json, key, time);
}

void
fnl_chrome_add_statistics (FnlChromeWriter *self, const FnlPipelineStatistics *statistics)
{
  fnl_json_begin_array (self->json, FNL_KEY_STATISTICS, FNL_JSON_INLINE);
  for (guint i = 0; i < FNL_N_STATISTICS; i++)
    fnl_json_add_uint (self->json, NULL, statistics->counts[i]);
  fnl_json_end (self->json);
}

static void
add_arg (FnlChromeWriter *self, const FnlArg *arg)
{
  switch (arg->type)
    {
    case FNL_ARG_STRING:
      fnl_json_add_string (self->json, arg->key, arg->text);
      break;
    case FNL_ARG_JSON:
      fnl_json_append_unchecked (fnl_json_begin_value (self->json, arg->key),
                                 fnl_slice (arg->text));
      break;
    case FNL_ARG_INT:
      fnl_json_add_int (self->json, arg->key, arg->int_value);
      break;
    case FNL_ARG_UINT:
      fnl_json_add_uint (self->json, arg->key, arg->uint_value);
      break;
    case FNL_ARG_DOUBLE:
      fnl_json_add_double (self->json, arg->key, arg->double_value);
      break;
    case FNL_ARG_FRAME:
      fnl_json_add_int (self->json, FNL_KEY_PASS_FRAME, arg->int_value);
      break;
    case FNL_ARG_STATISTICS:
      fnl_chrome_add_statistics (self, &arg->statistics);
      break;
    }
}

void
fnl_chrome_add_args (FnlChromeWriter *self, FnlArgs args)
{
  g_autoptr (GArray) list = args.size > 0 ? fnl_args_list (args) : NULL;

  if (list == NULL || list->len == 0)
    return;

  fnl_chrome_begin_args (self);
  FNL_ARRAY_FOREACH (const FnlArg, arg, list)
    add_arg (self, arg);
}

static void
write_name (FnlChromeWriter *self,
            const char *what,
            const char *category,
            guint pid,
            guint tid,
            const char *name)
{
  fnl_chrome_begin_event (self, 'M', what, category, pid, tid);
  fnl_chrome_begin_args (self);
  fnl_json_add_string (self->json, "name", name);
}

guint
fnl_chrome_ensure_process (FnlChromeWriter *self, const char *group)
{
  const char *name = group != NULL ? group : "Trace";
  guint pid = GPOINTER_TO_UINT (g_hash_table_lookup (self->groups, name));

  if (pid == 0)
    {
      pid = g_hash_table_size (self->groups) + 1;
      g_hash_table_insert (self->groups, (gpointer) name, GUINT_TO_POINTER (pid));
      write_name (self, "process_name", NULL, pid, 0, name);
    }

  return pid;
}

guint
fnl_chrome_add_thread (FnlChromeWriter *self, guint pid, const char *name)
{
  write_name (self, "thread_name", NULL, pid, ++self->last_tid, name);

  return self->last_tid;
}

static void
declare_tracks (FnlChromeWriter *self)
{
  for (guint i = 0; i < self->session->n_tracks; i++)
    {
      const FnlTrack *track = self->session->tracks[i];

      if (!fnl_export_keeps_name (self->export, FNL_ID_TRACK, i))
        continue;

      self->pids[i] = fnl_chrome_ensure_process (self, track->info.group);
      write_name (self, "thread_name", fnl_chrome_track_categories[track->kind], self->pids[i],
                  TID (i), track->info.name);
      fnl_chrome_add_text (self, "group", track->info.group);
      fnl_json_add_int (self->json, "group_order", track->info.group_order);
      fnl_json_add_int (self->json, "order", track->info.order);
      fnl_json_add_uint (self->json, "system_id", track->info.system_id);
    }
}

static void
declare_problems (FnlChromeWriter *self)
{
  FNL_FOR_ALL (FnlProblem, problem, &self->session->problems)
    if (fnl_export_keeps_problem (self->export, problem))
      {
        fnl_chrome_begin_record (self, FNL_CATEGORY_PROBLEM, problem->moment);
        fnl_json_add_string (self->json, "code", problem->code);
        fnl_json_add_boolean (self->json, "is_loss", problem->severity == FNL_PROBLEM_LOSS);
        fnl_json_add_uint (self->json, "count", problem->count);
        fnl_json_add_string (self->json, "message", problem->message);
        if (!g_str_equal (problem->phrase, problem->message))
          fnl_json_add_string (self->json, "phrase", problem->phrase);
      }
}

/* Visits the spans of @track, last lane first, because on import the later of two spans with equal
 * times gets the first lane. */
static void
walk_lanes (Spans *spans, const FnlTrack *track, FnlExportSpanFunc enter, FnlExportSpanFunc leave)
{
  spans->track = track;

  for (spans->lane = track->n_lanes; spans->lane-- > 0;)
    {
      g_autoptr (FnlExportLane) lane =
          fnl_export_lane_new (spans->writer->export, track, spans->lane, enter, leave, spans);

      fnl_export_lane_advance (lane, G_MAXINT64);
    }
}

static void
use_timer (Spans *spans, FnlTimerId id)
{
  spans->timer_uses[id] = TIMER_USED;
  spans->timer_uses[fnl_session_get_timer (spans->writer->session, id)->canonical] = TIMER_USED;
}

/* Marks the span's timer as used, and notes if its track needs 'B' and 'E' events. An 'X' event has
 * only times, from which a reader can tell neither a span's lane nor the parent of a zero-length
 * span. */
static void
survey_span (const FnlSpan *span, FnlArgs args, gpointer data)
{
  Spans *spans = data;

  use_timer (spans, span->timer);
  spans->needs_edges[spans->track->id] |= spans->lane > 0 || span->start == span->end;
}

/* Marks the timers to declare even without a span: those that flows are bound to, and all waits.
 * Dropping the waits could change the analyses, which guess waits from names if no timer is flagged
 * as one. */
static void
survey_other_timers (Spans *spans)
{
  const FnlExport *export = spans->writer->export;

  FNL_FOR_RANGE (FnlFlow, flow, &export->session->flows.outgoing, export->range)
    {
      if (flow->near.binding == FNL_BIND_TIMER)
        use_timer (spans, flow->near.timer);
      if (flow->far.binding == FNL_BIND_TIMER)
        use_timer (spans, flow->far.timer);
    }

  FNL_FOR_ALL (FnlTimer, timer, &export->session->timers)
    if ((timer->flags & FNL_TIMER_IS_WAIT) != 0)
      use_timer (spans, timer_index);
}

static void
declare_timer (FnlChromeWriter *self, FnlTimerId id, const FnlTimer *timer)
{
  fnl_chrome_begin_record (self, FNL_CATEGORY_TIMER, FNL_MOMENT_NONE);
  fnl_json_add_uint (self->json, "id", id);
  fnl_json_add_string (self->json, "name", timer->name);
  fnl_json_add_string (self->json, "on", fnl_chrome_track_categories[timer->kind]);
  fnl_chrome_add_text (self, "file", timer->file);
  if (timer->line != 0)
    fnl_json_add_uint (self->json, "line", timer->line);
  if ((timer->flags & FNL_TIMER_IS_WAIT) != 0)
    fnl_json_add_boolean (self->json, "is_wait", TRUE);
}

/* Declares the canonical timers first, because on import a name's first timer becomes canonical. */
static void
declare_timers (Spans *spans)
{
  FnlIdMap names[FNL_N_TRACK_KINDS] = { 0 }; /* sets of the (interned) names declared so far */

  for (guint pass = 0; pass < 2; pass++)
    FNL_FOR_ALL (FnlTimer, timer, &spans->writer->session->timers)
      if (spans->timer_uses[timer_index] != TIMER_UNUSED
          && (timer->canonical == timer_index) == (pass == 0))
        {
          if (fnl_id_map_lookup (&names[timer->kind], (guintptr) timer->name) != FNL_ID_MAP_MISSING
              && (timer->file != NULL || timer->line != 0))
            spans->timer_uses[timer_index] = TIMER_NEEDS_LOCATION;

          fnl_id_map_insert (&names[timer->kind], (guintptr) timer->name, TRUE);
          declare_timer (spans->writer, timer_index, timer);
        }

  for (guint kind = 0; kind < FNL_N_TRACK_KINDS; kind++)
    fnl_id_map_clear (&names[kind]);
}

/* Whether the current lane is written as async events. Further lanes and async tracks are, because
 * other viewers require the spans of a thread to nest. */
static gboolean
is_async (const Spans *spans)
{
  return spans->lane > 0 || spans->track->kind == FNL_TRACK_ASYNC;
}

/* @phase is 'X', 'B' or 'E'. */
static void
write_span_event (const Spans *spans, char phase, const FnlSpan *span, FnlArgs args)
{
  FnlChromeWriter *self = spans->writer;
  const FnlTrack *track = spans->track;
  const FnlTimer *timer = fnl_session_get_timer (self->session, span->timer);
  const char *category =
      track->kind != FNL_TRACK_THREAD ? fnl_chrome_track_categories[track->kind] : NULL;

  fnl_chrome_begin_event (self, is_async (spans) ? g_ascii_tolower (phase) : phase, timer->name,
                          is_async (spans) ? FNL_CATEGORY_LANE : category, self->pids[track->id],
                          TID (track->id));

  if (phase == 'X')
    fnl_chrome_add_interval (self, (FnlRange){ span->start, span->end });
  else
    fnl_chrome_add_timestamp (self, phase == 'B' ? span->start : span->end);

  if (is_async (spans))
    {
      fnl_json_begin_object (self->json, "id2", FNL_JSON_INLINE);
      g_string_append_printf (fnl_json_begin_value (self->json, "local"), "\"%u.%u\"",
                              TID (track->id), spans->lane);
      fnl_json_end (self->json);
    }

  if (phase != 'E' && spans->timer_uses[span->timer] == TIMER_NEEDS_LOCATION)
    {
      fnl_chrome_add_text (self, ".file", timer->file);
      fnl_json_add_uint (self->json, ".line", timer->line);
    }

  fnl_chrome_add_args (self, args);
}

static gboolean
has_edges (const Spans *spans)
{
  return is_async (spans) || spans->needs_edges[spans->track->id];
}

static void
enter_span (const FnlSpan *span, FnlArgs args, gpointer data)
{
  if (has_edges (data) || (span->flags & FNL_SPAN_OPEN) != 0)
    write_span_event (data, 'B', span, args);
}

/* Ends a span. A complete ("X") event is written here, after the span's children, because on import
 * the later of two spans with equal times becomes the parent. */
static void
leave_span (const FnlSpan *span, FnlArgs args, gpointer data)
{
  if ((span->flags & FNL_SPAN_OPEN) == 0)
    write_span_event (data, has_edges (data) ? 'E' : 'X', span,
                      has_edges (data) ? FNL_NO_ARGS : args);
}

static void
write_spans (FnlChromeWriter *self)
{
  const FnlSession *session = self->session;
  g_autofree guint8 *timer_uses = g_new0 (guint8, session->timers.end);
  g_autofree gboolean *needs_edges = g_new0 (gboolean, session->n_tracks);
  Spans spans = { self, timer_uses, needs_edges };

  for (guint i = 0; i < session->n_tracks; i++)
    walk_lanes (&spans, session->tracks[i], survey_span, NULL);

  survey_other_timers (&spans);
  declare_timers (&spans);

  for (guint i = 0; i < session->n_tracks; i++)
    walk_lanes (&spans, session->tracks[i], enter_span, leave_span);
}

static void
write_frames (FnlChromeWriter *self, FnlFrameKind kind)
{
  const FnlFrame *hang = fnl_session_get_unfinished_frame (self->session, kind);
  const FnlPagedArray *frames = &self->session->frames[kind];
  gboolean is_game = kind == FNL_FRAME_GAME;
  guint64 first, end;
  guint pid, tid;

  fnl_session_get_whole_frames (self->session, kind, self->export->range, &first, &end);

  /* Unlike other frames, an unfinished one is exported even if only a part is in the range. */
  if (hang != NULL && fnl_export_meets (self->export, hang->start, hang->end))
    {
      first = first < end ? first : frames->end - 1;
      end = frames->end;
    }

  if (first == end)
    return;

  pid = fnl_chrome_ensure_process (self, "Frames");
  tid = fnl_chrome_add_thread (self, pid, is_game ? "Game frames" : "Rendering frames");

  FNL_FOR_INDICES (FnlFrame, frame, frames, first, end)
    {
      fnl_chrome_begin_event (self, 'X', is_game ? "Frame" : "Rendering frame",
                              is_game ? FNL_CATEGORY_GAME_FRAME : FNL_CATEGORY_RENDER_FRAME, pid,
                              tid);
      fnl_chrome_add_interval (self, (FnlRange){ frame->start, frame->end });
      fnl_chrome_begin_args (self);
      fnl_json_add_int (self->json, "number", frame->number);
      if (frame->is_unfinished)
        fnl_json_add_boolean (self->json, "unfinished", TRUE);
    }
}

void
fnl_export_chrome (FnlExport *export)
{
  const FnlSession *session = export->session;
  FnlRange extent = fnl_range_intersect (export->range, session->extent);
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (GHashTable) groups = g_hash_table_new (g_str_hash, g_str_equal);
  g_autofree guint *pids = g_new0 (guint, session->n_tracks);
  FnlJsonWriter json = { text, .is_compact = TRUE };
  FnlChromeWriter self = { export, session, &json, groups, pids, .last_tid = session->n_tracks };

  fnl_json_begin_object (&json, NULL, FNL_JSON_INLINE);
  fnl_json_add_string (&json, "displayTimeUnit", "ns");
  fnl_json_begin_array (&json, "traceEvents", FNL_JSON_LINES);

  fnl_chrome_begin_record (&self, FNL_CATEGORY_SESSION, FNL_MOMENT_NONE);
  fnl_json_add_int (&json, "start_ns", extent.start);
  fnl_json_add_int (&json, "end_ns", extent.end);

  declare_tracks (&self);
  declare_problems (&self);
  for (FnlFrameKind kind = 0; kind < FNL_N_FRAME_KINDS; kind++)
    write_frames (&self, kind);
  write_spans (&self);
  fnl_chrome_write_records (&self);
  fnl_chrome_begin_record (&self, FNL_CATEGORY_END, FNL_MOMENT_NONE);

  while (json.depth > 0)
    fnl_json_end (&json);
  g_string_append_c (text, '\n');
  fnl_export_write (export, text->str, text->len);
}
