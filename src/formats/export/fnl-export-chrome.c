/* A session as Chrome trace events. Each group of tracks is a process, and each track a thread. */

#include "config.h"

#include <inttypes.h>
#include <math.h>

#include "events/fnl-gpu-events.h"
#include "fnl-export-private.h"
#include "json/fnl-json-text.h"

#define FLUSH_SIZE 60000

typedef struct
{
  FnlExport *export;
  const FnlSession *session;
  GString *text;
  gboolean has_events;
  GHashTable *groups; /* the pid of each */
  guint *pids;        /* of each track */
  guint last_tid;

  const FnlTrack *track; /* whose spans are being written */
  guint lane;
} Writer;

static void
add_string (Writer *self, const char *text)
{
  fnl_json_append_string (self->text, fnl_slice (text));
}

/* Exact, where a double would not be. */
static void
add_time (Writer *self, const char *key, FnlTime time)
{
  g_string_append_printf (self->text, ",\"%s\":%s%" PRId64 ".%03d", key, time < 0 ? "-" : "",
                          ABS (time) / 1000, (int) (ABS (time) % 1000));
}

static void
add_category (Writer *self, const char *category)
{
  g_string_append (self->text, ",\"cat\":");
  add_string (self, category);
}

static void
add_track_kind (Writer *self, const FnlTrack *track)
{
  if (track->kind == FNL_TRACK_GPU_QUEUE || track->kind == FNL_TRACK_CORE)
    add_category (self, track->kind == FNL_TRACK_CORE ? FNL_CATEGORY_CORE : FNL_CATEGORY_QUEUE);
}

static void
begin_event (Writer *self, char phase, const char *name, guint pid, guint tid)
{
  if (self->has_events)
    g_string_append (self->text, "},\n");
  self->has_events = TRUE;

  if (self->text->len > FLUSH_SIZE)
    {
      fnl_export_write (self->export, self->text->str, self->text->len);
      g_string_truncate (self->text, 0);
    }

  g_string_append (self->text, "{\"name\":");
  add_string (self, name);
  g_string_append_printf (self->text, ",\"ph\":\"%c\",\"pid\":%u,\"tid\":%u", phase, pid, tid);
}

static void
begin_track_event (Writer *self, char phase, const char *name, FnlTrackId track, FnlTime time)
{
  begin_event (self, phase, name, track != FNL_ID_NONE ? self->pids[track] : 0, track + 1);
  add_time (self, "ts", time);
}

static void
add_arg (Writer *self, const FnlArg *arg)
{
  add_string (self, arg->type == FNL_ARG_FRAME        ? "frame"
                    : arg->type == FNL_ARG_STATISTICS ? "pipeline_statistics"
                                                      : arg->key);
  g_string_append_c (self->text, ':');

  if (arg->type == FNL_ARG_STRING)
    add_string (self, arg->text);
  else if (arg->type == FNL_ARG_JSON)
    fnl_json_append_unchecked (self->text, fnl_slice (arg->text));
  else if (arg->type == FNL_ARG_UINT)
    g_string_append_printf (self->text, "%" PRIu64, arg->uint_value);
  else if (arg->type == FNL_ARG_DOUBLE)
    fnl_json_append_double (self->text, arg->double_value);
  else if (arg->type != FNL_ARG_STATISTICS)
    g_string_append_printf (self->text, "%" PRId64, arg->int_value);
  else
    for (guint i = 0; i < FNL_N_STATISTICS; i++)
      g_string_append_printf (self->text, "%c%" PRIu64 "%s", i == 0 ? '[' : ',',
                              arg->statistics.counts[i], i + 1 == FNL_N_STATISTICS ? "]" : "");
}

static void
add_args (Writer *self, FnlArgs args)
{
  g_autoptr (GArray) list = args.size > 0 ? fnl_args_list (args) : NULL;

  if (list == NULL || list->len == 0)
    return;

  for (guint i = 0; i < list->len; i++)
    {
      g_string_append (self->text, i == 0 ? ",\"args\":{" : ",");
      add_arg (self, &g_array_index (list, FnlArg, i));
    }
  g_string_append_c (self->text, '}');
}

static void
write_name (Writer *self, const char *what, guint pid, guint tid, const char *name)
{
  begin_event (self, 'M', what, pid, tid);
  g_string_append (self->text, ",\"args\":{\"name\":");
  add_string (self, name);
  g_string_append_c (self->text, '}');
}

static guint
ensure_process (Writer *self, const char *group)
{
  guint pid = group != NULL ? GPOINTER_TO_UINT (g_hash_table_lookup (self->groups, group)) : 0;

  if (group != NULL && pid == 0)
    {
      pid = g_hash_table_size (self->groups) + 1;
      g_hash_table_insert (self->groups, (gpointer) group, GUINT_TO_POINTER (pid));
      write_name (self, "process_name", pid, 0, group);
    }

  return pid;
}

/* A thread that stands for something that is no track in the session. */
static guint
add_thread (Writer *self, guint pid, const char *name)
{
  write_name (self, "thread_name", pid, ++self->last_tid, name);
  return self->last_tid;
}

static void
write_complete (Writer *self, const char *name, guint pid, guint tid, FnlTime start, FnlTime end)
{
  start = fnl_export_clamp (self->export, start);
  begin_event (self, 'X', name, pid, tid);
  add_time (self, "ts", start);
  if (end != FNL_TIME_NONE)
    add_time (self, "dur", fnl_export_clamp (self->export, end) - start);
}

/* As it is left, so that of two equal spans the parent comes later. */
static void
write_span (const FnlSpan *span, FnlArgs args, gpointer data)
{
  Writer *self = data;

  write_complete (self, fnl_session_get_timer (self->session, span->timer)->name,
                  self->pids[self->track->id], self->track->id + 1, span->start,
                  (span->flags & FNL_SPAN_OPEN) != 0 ? FNL_TIME_NONE : span->end);
  add_track_kind (self, self->track);
  add_args (self, args);
}

static void
write_async_edge (Writer *self, char phase, FnlTimerId timer, FnlTime time)
{
  begin_track_event (self, phase, fnl_session_get_timer (self->session, timer)->name,
                     self->track->id, time);
  add_category (self, self->track->info.name);
  g_string_append_printf (self->text, ",\"id\":\"%u.%u\"", self->track->id, self->lane);
}

static void
begin_async (const FnlSpan *span, FnlArgs args, gpointer data)
{
  write_async_edge (data, 'b', span->timer, span->start);
  add_args (data, args);
}

static void
end_async (const FnlSpan *span, FnlArgs args, gpointer data)
{
  if ((span->flags & FNL_SPAN_OPEN) == 0)
    write_async_edge (data, 'e', span->timer, span->end);
}

/* Ends the arguments that have been begun. */
static void
add_submit (Writer *self, FnlMoment submit)
{
  if (submit.time != FNL_TIME_NONE)
    g_string_append_printf (self->text, ",\"submit_ns\":%" PRId64, submit.time);

  if (submit.track != FNL_ID_NONE && self->session->tracks[submit.track]->kind == FNL_TRACK_THREAD)
    g_string_append_printf (self->text, ",\"submit_pid\":%u,\"submit_tid\":%u",
                            self->pids[submit.track], submit.track + 1);

  g_string_append_c (self->text, '}');
}

static void
write_gpu_interval (Writer *self, guint tid, gboolean is_work, FnlRange range, FnlMoment submit)
{
  if (!fnl_export_meets (self->export, range.start, range.end))
    return;

  write_complete (self, is_work ? "GPU work" : "GPU wait", self->pids[self->track->id], tid,
                  range.start, range.end);
  add_category (self, is_work ? FNL_CATEGORY_WORK : FNL_CATEGORY_STALL);
  g_string_append_printf (self->text, ",\"args\":{\"queue\":%u", self->track->id + 1);
  add_submit (self, submit);
}

static void
write_fence_marker (Writer *self, const FnlFenceMarker *marker)
{
  gboolean is_signal = marker->operation == FNL_FENCE_SIGNAL;

  begin_track_event (self, 'i', is_signal ? "Fence signal" : "Fence wait", marker->track,
                     marker->time);
  add_category (self, is_signal ? FNL_CATEGORY_SIGNAL : FNL_CATEGORY_WAIT);
  g_string_append (self->text, ",\"args\":{\"fence\":");
  add_string (self, self->session->fences[marker->fence].name);
  g_string_append_printf (self->text, ",\"value\":%" PRIu64 ",\"fence_id\":%u,\"has_gpu_time\":%s",
                          marker->value, marker->fence, marker->has_gpu_time ? "true" : "false");
  add_submit (self, marker->cpu);
}

/* Work need not nest with the passes, which other viewers demand of the spans of one thread. */
static void
write_gpu_records (Writer *self, const FnlTrack *track)
{
  g_autofree char *name = g_strconcat (track->info.name, " (work)", NULL);
  guint tid =
      track->work.end + track->stalls.end > 0 ? add_thread (self, self->pids[track->id], name) : 0;

  FNL_EXPORT_FOR_ALL (FnlGpuWork, work, &track->work)
    write_gpu_interval (self, tid, TRUE, (FnlRange){ work->start, work->end }, work->submit);

  FNL_EXPORT_FOR_ALL (FnlRange, stall, &track->stalls)
    write_gpu_interval (self, tid, FALSE, *stall, FNL_MOMENT_NONE);

  FNL_EXPORT_FOR_RANGE (FnlFenceMarker, marker, &track->fence_markers, self->export->range)
    write_fence_marker (self, marker);
}

static void
write_track (Writer *self, const FnlTrack *track)
{
  gboolean is_async = track->kind == FNL_TRACK_ASYNC;

  if (!is_async)
    write_name (self, "thread_name", self->pids[track->id], track->id + 1, track->info.name);
  add_track_kind (self, track);

  self->track = track;
  for (self->lane = 0; self->lane < track->n_lanes; self->lane++)
    {
      g_autoptr (FnlExportLane) lane =
          fnl_export_lane_new (self->export, track, self->lane, is_async ? begin_async : NULL,
                               is_async ? end_async : write_span, self);

      fnl_export_lane_advance (lane, G_MAXINT64);
    }

  FNL_EXPORT_FOR_RANGE (FnlMarker, instant, &track->instants, self->export->range)
    {
      begin_track_event (self, 'i', fnl_heap_get (&track->heap, instant->text, NULL), track->id,
                         instant->time);
      add_args (self, fnl_track_get_args (track, instant->args));
    }

  write_gpu_records (self, track);
}

/* The format has no frames. Spans named "Frame" are taken for them, unless there are such already.
 */
static void
write_frames (Writer *self, FnlFrameKind kind, const char *name, const char *thread_name)
{
  guint64 first, end;
  guint pid, tid;

  fnl_session_get_whole_frames (self->session, kind, self->export->range, &first, &end);
  if (first == end || fnl_session_find_timer (self->session, FNL_TRACK_THREAD, name) != FNL_ID_NONE)
    return;

  pid = ensure_process (self, "Frames");
  tid = add_thread (self, pid, thread_name);
  FNL_EXPORT_FOR_INDICES (FnlFrame, frame, &self->session->frames[kind], first, end)
    write_complete (self, name, pid, tid, frame->start, frame->end);
}

static void
write_messages (Writer *self)
{
  const FnlSession *session = self->session;

  FNL_EXPORT_FOR_RANGE (FnlMarker, bookmark, &session->bookmarks, self->export->range)
    {
      begin_track_event (self, 'i', fnl_session_get_text (session, bookmark->text), FNL_ID_NONE,
                         bookmark->time);
      g_string_append (self->text, ",\"s\":\"g\"");
      add_args (self, fnl_export_get_bookmark_args (self->export, bookmark));
    }

  FNL_EXPORT_FOR_RANGE (FnlLogLine, line, &session->log, self->export->range)
    {
      begin_track_event (self, 'i', fnl_session_get_text (session, line->text), line->track,
                         line->time);
      add_category (self, "log");
    }
}

static void
write_counter (Writer *self, const FnlCounter *counter)
{
  guint pid = ensure_process (self, counter->group);

  FNL_EXPORT_FOR_SAMPLES (sample, counter, self->export->range)
    if (isfinite (sample->value))
      {
        begin_event (self, 'C', counter->name, pid, 0);
        add_time (self, "ts", fnl_export_clamp (self->export, sample->time));
        g_string_append (self->text, ",\"args\":{\"value\":");
        fnl_json_append_double (self->text, sample->value);
        g_string_append_c (self->text, '}');
      }
}

static void
write_flows (Writer *self)
{
  FNL_EXPORT_FOR_RANGE (FnlFlow, flow, &self->session->flows.outgoing, self->export->range)
    for (guint is_end = 0; is_end <= 1 && fnl_range_contains (self->export->range, flow->far.time);
         is_end++)
      {
        const FnlFlowEnd *end = is_end ? &flow->far : &flow->near;

        begin_track_event (self, is_end ? 'f' : 's', flow->name != NULL ? flow->name : "",
                           end->track, end->time);
        g_string_append_printf (self->text, ",\"cat\":\"flow\",\"id\":%" PRIu64 "%s", flow_index,
                                is_end && end->binding != FNL_BIND_NEXT ? ",\"bp\":\"e\"" : "");
      }
}

void
fnl_export_chrome (FnlExport *export)
{
  const FnlSession *session = export->session;
  g_autoptr (GString) text = g_string_new ("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n");
  g_autoptr (GHashTable) groups = g_hash_table_new (g_str_hash, g_str_equal);
  g_autofree guint *pids = g_new (guint, session->n_tracks);
  Writer self = { export,           session,      text,
                  .groups = groups, .pids = pids, .last_tid = session->n_tracks };

  for (guint i = 0; i < session->n_tracks; i++)
    pids[i] = ensure_process (&self, session->tracks[i]->info.group);

  for (guint i = 0; i < session->n_tracks; i++)
    write_track (&self, session->tracks[i]);

  write_frames (&self, FNL_FRAME_GAME, "Frame", "Game frames");
  write_frames (&self, FNL_FRAME_RENDER, "Rendering frame", "Rendering frames");
  write_messages (&self);
  write_flows (&self);
  for (guint i = 0; i < session->n_counters && !fnl_export_is_stopped (export); i++)
    write_counter (&self, &session->counters[i]);

  g_string_append (text, self.has_events ? "}\n]}\n" : "]}\n");
  fnl_export_write (export, text->str, text->len);
}
