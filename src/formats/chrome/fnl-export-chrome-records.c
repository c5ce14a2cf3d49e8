/* Writes a session's records as Chrome trace events: GPU work, messages, counters, flows, tasks and
 * frame stats. */

#include "config.h"

#include <math.h>

#include "fnl-export-chrome-private.h"

static void
add_submit (FnlChromeWriter *self, FnlMoment submit)
{
  fnl_chrome_add_nanoseconds (self, "submit_ns", submit.time);

  if (submit.track != FNL_ID_NONE)
    {
      fnl_json_add_uint (self->json, "submit_pid", self->pids[submit.track]);
      fnl_json_add_uint (self->json, "submit_tid", TID (submit.track));
    }
}

/* JSON has no NaN or infinity, so those values are written as strings. */
static void
add_any_double (FnlChromeWriter *self, const char *key, double value)
{
  if (isfinite (value))
    fnl_json_add_double (self->json, key, value);
  else
    fnl_json_add_string (self->json, key, isnan (value) ? "nan" : value > 0 ? "inf" : "-inf");
}

/* Begins the event for a batch or a stall of @queue, or returns FALSE if it is outside the exported
 * range. It goes on a separate thread, @tid, because it may overlap the queue's passes, and other
 * viewers require the spans of a thread to nest. */
static gboolean
begin_queue_interval (FnlChromeWriter *self,
                      const FnlTrack *queue,
                      guint *tid,
                      gboolean is_work,
                      FnlRange range)
{
  if (!fnl_export_meets (self->export, range.start, range.end))
    return FALSE;

  if (*tid == 0)
    {
      g_autofree char *name =
          g_strconcat (queue->info.name, is_work ? " (work)" : " (waits)", NULL);

      *tid = fnl_chrome_add_thread (self, self->pids[queue->id], name);
    }

  fnl_chrome_begin_event (self, 'X', is_work ? "GPU work" : "GPU wait",
                          is_work ? FNL_CATEGORY_WORK : FNL_CATEGORY_STALL, self->pids[queue->id],
                          *tid);
  fnl_chrome_add_interval (self, range);
  fnl_chrome_begin_args (self);
  fnl_json_add_uint (self->json, "queue", TID (queue->id));

  return TRUE;
}

static void
write_gpu_records (FnlChromeWriter *self, const FnlTrack *track)
{
  guint work_tid = 0, stall_tid = 0;

  FNL_FOR_ALL (FnlGpuWork, work, &track->work)
    if (begin_queue_interval (self, track, &work_tid, TRUE, (FnlRange){ work->start, work->end }))
      {
        add_submit (self, work->submit);
        if (work->frame != FNL_FRAME_NONE)
          fnl_json_add_int (self->json, FNL_KEY_PASS_FRAME, work->frame);
      }

  /* Skip the stalls of threads, since they are saved as part of the context switches. */
  FNL_FOR_ALL (FnlRange, stall, &track->stalls)
    if (track->kind != FNL_TRACK_THREAD)
      begin_queue_interval (self, track, &stall_tid, FALSE, *stall);

  FNL_FOR_RANGE (FnlFenceMarker, marker, &track->fence_markers, self->export->range)
    {
      gboolean is_signal = marker->operation == FNL_FENCE_SIGNAL;

      fnl_chrome_begin_moment (self, 'i', is_signal ? "Fence signal" : "Fence wait",
                               is_signal ? FNL_CATEGORY_SIGNAL : FNL_CATEGORY_WAIT,
                               (FnlMoment){ marker->time, marker->track });
      fnl_chrome_begin_args (self);
      fnl_json_add_string (self->json, "fence", self->session->fences[marker->fence].name);
      fnl_json_add_uint (self->json, "value", marker->value);
      fnl_json_add_uint (self->json, "fence_id", marker->fence);
      fnl_json_add_boolean (self->json, "has_gpu_time", marker->has_gpu_time);
      add_submit (self, marker->cpu);
    }
}

/* Begins a metadata event with `time_ns` and `end_ns` clamped to the exported range. @end may be
 * FNL_TIME_NONE. */
static void
begin_lasting_record (FnlChromeWriter *self, const char *category, FnlMoment start, FnlTime end)
{
  start.time = fnl_export_clamp (self->export, start.time);
  fnl_chrome_begin_record (self, category, start);
  if (end != FNL_TIME_NONE)
    fnl_json_add_int (self->json, "end_ns", fnl_export_clamp (self->export, end));
}

static void
write_running (FnlChromeWriter *self, const FnlTrack *track)
{
  const FnlRow *line = &track->lines[FNL_LINE_BUSY];
  FnlRowCursor cursor;
  FnlSpan span;

  fnl_row_cursor_init (&cursor, line, fnl_row_search (line, self->export->range.start));
  while (fnl_row_cursor_next (&cursor, &span) && span.start < self->export->range.end)
    begin_lasting_record (self, FNL_CATEGORY_RUNNING, (FnlMoment){ span.start, track->id },
                          span.end);
}

static void
write_context_switches (FnlChromeWriter *self)
{
  FNL_FOR_ALL (FnlContextSwitch, whole, &self->session->context_switches)
    {
      FnlContextSwitch turn = *whole;

      if (!fnl_context_switch_cut (&turn, self->export->range))
        continue;

      begin_lasting_record (self, FNL_CATEGORY_CONTEXT_SWITCH,
                            (FnlMoment){ turn.start, FNL_ID_NONE }, turn.end);
      fnl_json_add_int (self->json, "ready_ns", turn.ready);
      fnl_json_add_uint (self->json, "thread", turn.thread);
      fnl_json_add_uint (self->json, "waker", turn.waker);
      fnl_json_add_uint (self->json, "core", turn.core);
      fnl_json_add_string (self->json, "state", fnl_chrome_left_states[turn.state]);
    }
}

static void
write_tracks (FnlChromeWriter *self)
{
  for (guint i = 0; i < self->session->n_tracks; i++)
    {
      const FnlTrack *track = self->session->tracks[i];

      FNL_FOR_RANGE (FnlMarker, instant, &track->instants, self->export->range)
        {
          fnl_chrome_begin_moment (self, 'i',
                                   fnl_blob_arena_get (&track->heap, instant->text, NULL), NULL,
                                   (FnlMoment){ instant->time, i });
          fnl_chrome_add_args (self, fnl_track_get_args (track, instant->args));
        }

      write_gpu_records (self, track);
      if (track->kind == FNL_TRACK_THREAD)
        write_running (self, track);
    }
}

/* Begins an instant event, which is global if it belongs to no track. */
static void
begin_instant (FnlChromeWriter *self, const char *name, const char *category, FnlMoment moment)
{
  fnl_chrome_begin_moment (self, 'i', name, category, moment);
  if (moment.track == FNL_ID_NONE)
    fnl_json_add_string (self->json, "s", "g");
}

static void
write_messages (FnlChromeWriter *self)
{
  const FnlSession *session = self->session;

  FNL_FOR_RANGE (FnlMarker, bookmark, &session->bookmarks, self->export->range)
    {
      begin_instant (self, fnl_session_get_text (session, bookmark->text), NULL,
                     (FnlMoment){ bookmark->time, FNL_ID_NONE });
      fnl_chrome_add_args (self, fnl_export_get_bookmark_args (self->export, bookmark));
    }

  FNL_FOR_RANGE (FnlLogLine, line, &session->log, self->export->range)
    {
      begin_instant (self, fnl_session_get_text (session, line->text), FNL_CATEGORY_LOG,
                     (FnlMoment){ line->time, line->track });
      fnl_chrome_begin_args (self);
      fnl_json_add_string (self->json, "level", fnl_chrome_log_levels[line->level]);
      fnl_chrome_add_text (self, "category", line->category);
      fnl_chrome_add_text (self, "file", line->file);
      if (line->line != 0)
        fnl_json_add_uint (self->json, "line", line->line);
    }

  FNL_FOR_ALL (FnlGap, gap, &session->gaps)
    if (fnl_export_meets (self->export, gap->start, gap->end))
      {
        begin_instant (self, "Data lost", FNL_CATEGORY_GAP, (FnlMoment){ gap->start, gap->track });
        fnl_chrome_begin_args (self);
        fnl_json_add_int (self->json, "end_ns", fnl_export_clamp (self->export, gap->end));
      }
}

static void
write_pairs (FnlChromeWriter *self, const char *category, const FnlPagedArray *pairs)
{
  FNL_FOR_ALL (FnlKeyValue, pair, pairs)
    {
      fnl_chrome_begin_record (self, category, FNL_MOMENT_NONE);
      fnl_json_add_string (self->json, "key", pair->key);
      fnl_json_add_string (self->json, "value", pair->value);
    }
}

static void
write_details (FnlChromeWriter *self)
{
  write_pairs (self, FNL_CATEGORY_DETAIL, &self->session->details);

  FNL_FOR_ALL (FnlSwapChain, chain, &self->session->frame_stats.swap_chains)
    if (chain->is_chosen)
      {
        fnl_chrome_begin_record (self, FNL_CATEGORY_SWAP_CHAIN, FNL_MOMENT_NONE);
        fnl_json_add_string (self->json, "selector", chain->selector);
        fnl_json_add_uint (self->json, "frames", chain->n_frames);
      }
}

static void
write_cpu_times (FnlChromeWriter *self, const FnlCounter *counter)
{
  g_autofree char *name = g_strconcat (counter->group, ": ", counter->name, NULL);

  FNL_EXPORT_FOR_VALUES (point, counter, self->export->range)
    {
      fnl_chrome_begin_moment (
          self, 'C', name, counter->is_run_delay ? FNL_CATEGORY_RUN_DELAY : FNL_CATEGORY_CPU_TIME,
          (FnlMoment){ point->time, counter->cpu_time_of });
      fnl_chrome_begin_args (self);
      g_string_append_printf (fnl_json_begin_value (self->json, "ns"), "%.0f", point->value);
    }
}

/* Each counter gets a tid of its own, so that Fenceline's reader can tell counters of the same name
 * apart. Other viewers ignore it, since their counters belong to a process. */
static void
write_counter (FnlChromeWriter *self, const FnlCounter *counter)
{
  guint pid = fnl_chrome_ensure_process (self, counter->group);
  guint tid = ++self->last_tid;

  fnl_chrome_begin_event (self, 'M', FNL_CATEGORY_COUNTER, FNL_CATEGORY_COUNTER, pid, tid);
  fnl_chrome_begin_args (self);
  fnl_json_add_string (self->json, "name", counter->name);
  fnl_chrome_add_text (self, "group", counter->group);
  fnl_json_add_string (self->json, "unit", fnl_chrome_units[counter->unit]);

  FNL_EXPORT_FOR_VALUES (point, counter, self->export->range)
    {
      if (isfinite (point->value))
        {
          fnl_chrome_begin_event (self, 'C', counter->name, FNL_CATEGORY_COUNTER, pid, tid);
          fnl_chrome_add_timestamp (self, point->time);
          fnl_chrome_begin_args (self);
        }
      else
        {
          fnl_chrome_begin_event (self, 'M', FNL_CATEGORY_ODD_VALUE, FNL_CATEGORY_ODD_VALUE, pid,
                                  tid);
          fnl_chrome_begin_args (self);
          fnl_json_add_int (self->json, "time_ns", fnl_export_clamp (self->export, point->time));
        }

      add_any_double (self, "value", point->value);
    }
}

static void
write_counters (FnlChromeWriter *self)
{
  for (guint i = 0; i < self->session->n_counters && !fnl_export_is_stopped (self->export); i++)
    if (self->session->counters[i].cpu_time_of != FNL_ID_NONE)
      write_cpu_times (self, &self->session->counters[i]);
    else if (fnl_export_keeps_name (self->export, FNL_ID_COUNTER, i))
      write_counter (self, &self->session->counters[i]);
}

static void
begin_flow_event (FnlChromeWriter *self, char phase, const FnlFlow *flow, guint64 id)
{
  const FnlFlowEnd *end = phase == 's' ? &flow->near : &flow->far;

  fnl_chrome_begin_moment (self, phase, flow->name != NULL ? flow->name : "", FNL_CATEGORY_FLOW,
                           (FnlMoment){ end->time, end->track });
  fnl_json_add_uint (self->json, "id", id);
}

static void
add_binding (FnlChromeWriter *self,
             const char *binding_key,
             const char *timer_key,
             const FnlFlowEnd *end)
{
  if (end->binding != FNL_BIND_ENCLOSING)
    fnl_json_add_string (self->json, binding_key, fnl_chrome_flow_bindings[end->binding]);
  if (end->binding == FNL_BIND_TIMER)
    fnl_json_add_uint (self->json, timer_key, end->timer);
}

static void
write_flows (FnlChromeWriter *self)
{
  FNL_FOR_RANGE (FnlFlow, flow, &self->session->flows.outgoing, self->export->range)
    if (fnl_range_contains (self->export->range, flow->far.time))
      {
        begin_flow_event (self, 's', flow, flow_index);
        fnl_chrome_begin_args (self);
        fnl_json_add_int (self->json, "to_ns", flow->far.time);
        fnl_json_add_uint (self->json, "to_tid", TID (flow->far.track));
        add_binding (self, "binding", "timer", &flow->near);
        add_binding (self, "to_binding", "to_timer", &flow->far);

        begin_flow_event (self, 'f', flow, flow_index);
        if (flow->far.binding != FNL_BIND_NEXT)
          fnl_json_add_string (self->json, "bp", "e");
      }
}

static void
write_task (FnlChromeWriter *self, const FnlTask *task)
{
  const char *name = task->name;

  for (FnlTaskStage stage = 0; stage < FNL_N_TASK_STAGES; stage++)
    {
      FnlMoment moment = fnl_export_get_task_moment (self->export, task, stage);

      if (moment.time == FNL_TIME_NONE)
        continue;

      fnl_chrome_begin_record (self, FNL_CATEGORY_TASK, moment);
      fnl_json_add_uint (self->json, "task", task->id);
      fnl_json_add_string (self->json, "stage", fnl_chrome_task_stages[stage]);
      fnl_chrome_add_text (self, "name", g_steal_pointer (&name));
    }
}

static void
write_task_link (FnlChromeWriter *self, const FnlTaskLink *link)
{
  const FnlTasks *tasks = &self->session->tasks;

  if (!fnl_export_has_task (self->export, link->from)
      || !fnl_export_has_task (self->export, link->to))
    return;

  fnl_chrome_begin_record (self, FNL_CATEGORY_TASK_LINK, FNL_MOMENT_NONE);
  fnl_json_add_string (self->json, "kind", fnl_chrome_task_link_kinds[link->kind]);
  fnl_json_add_uint (self->json, "from", fnl_tasks_get_id (tasks, link->from));
  fnl_json_add_uint (self->json, "to", fnl_tasks_get_id (tasks, link->to));
  if (link->time != FNL_TIME_NONE)
    fnl_json_add_int (self->json, "time_ns", fnl_export_clamp (self->export, link->time));
}

static void
write_task_wait (FnlChromeWriter *self, const FnlTaskWait *wait)
{
  const FnlPagedArray *awaited = &self->session->tasks.awaited;

  begin_lasting_record (self, FNL_CATEGORY_TASK_WAIT, (FnlMoment){ wait->start, wait->track },
                        wait->end);
  fnl_json_begin_array (self->json, "tasks", FNL_JSON_INLINE);

  FNL_FOR_INDICES (FnlTaskIndex, index, awaited, MAX (wait->first_task, awaited->first),
                   wait->first_task + wait->n_tasks)
    if (fnl_export_has_task (self->export, *index))
      fnl_json_add_uint (self->json, NULL, fnl_tasks_get_id (&self->session->tasks, *index));
}

static void
write_tasks (FnlChromeWriter *self)
{
  const FnlTasks *tasks = &self->session->tasks;

  FNL_FOR_ALL (FnlTask, task, &tasks->records)
    if (fnl_export_has_task (self->export, task_index))
      write_task (self, task);

  FNL_FOR_ALL (FnlTaskLink, link, &tasks->links)
    write_task_link (self, link);

  FNL_FOR_ALL (FnlTaskWait, wait, &tasks->waits)
    if (fnl_export_meets (self->export, wait->start, wait->end))
      write_task_wait (self, wait);
}

static void
declare_frame_stats (FnlChromeWriter *self)
{
  const FnlFrameStats *stats = &self->session->frame_stats;

  write_pairs (self, FNL_CATEGORY_STAT_METADATA, &stats->metadata);

  FNL_FOR_ALL (FnlStatCategory, category, &stats->categories)
    if (fnl_export_keeps_name (self->export, FNL_ID_STAT_CATEGORY, (guint32) category->index))
      {
        fnl_chrome_begin_record (self, FNL_CATEGORY_STAT_CATEGORY, FNL_MOMENT_NONE);
        fnl_json_add_int (self->json, "category", category->index);
        fnl_json_add_string (self->json, "name", category->name);
      }

  FNL_FOR_ALL (FnlStatDefinition, stat, &stats->definitions)
    if (fnl_export_keeps_name (self->export, FNL_ID_STAT, stat->id))
      {
        fnl_chrome_begin_record (self, FNL_CATEGORY_STAT, FNL_MOMENT_NONE);
        fnl_json_add_uint (self->json, "stat", stat->id);
        fnl_json_add_string (self->json, "name", stat->name);
        fnl_json_add_int (self->json, "category", stat->category);
        fnl_json_add_boolean (self->json, "is_inline", stat->is_inline);
      }

  FNL_FOR_ALL (FnlStatCapture, capture, &stats->captures)
    if (fnl_export_meets (self->export, capture->start, capture->end))
      {
        begin_lasting_record (
            self, FNL_CATEGORY_STAT_CAPTURE, (FnlMoment){ capture->start, FNL_ID_NONE },
            capture->end < self->export->range.end ? capture->end : FNL_TIME_NONE);
        fnl_chrome_add_text (self, "name", capture->name);
        fnl_json_add_uint (self->json, "render_tid", TID (capture->render_thread));
        fnl_json_add_uint (self->json, "rhi_tid", TID (capture->rhi_thread));
        fnl_json_add_boolean (self->json, "wants_counts", capture->wants_counts);
      }
}

static void
write_frame_stats (FnlChromeWriter *self)
{
  const FnlFrameStats *stats = &self->session->frame_stats;

  FNL_FOR_RANGE (FnlStatMarker, marker, &stats->markers, self->export->range)
    {
      fnl_chrome_begin_record (self, FNL_CATEGORY_STAT_MARKER,
                               (FnlMoment){ marker->time, marker->track });
      fnl_json_add_uint (self->json, "stat", marker->stat);
      fnl_json_add_string (self->json, "operation", fnl_chrome_stat_operations[marker->operation]);
      if (marker->is_float)
        add_any_double (self, "float", marker->float_value);
      else if (marker->int_value != 0)
        fnl_json_add_int (self->json, "int", marker->int_value);
    }

  FNL_FOR_RANGE (FnlStatEvent, event, &stats->events, self->export->range)
    {
      fnl_chrome_begin_record (self, FNL_CATEGORY_STAT_EVENT,
                               (FnlMoment){ event->time, event->track });
      fnl_json_add_int (self->json, "category", event->category);
      fnl_json_add_string (self->json, "text", fnl_session_get_text (self->session, event->text));
    }
}

static void
write_listed_passes (FnlChromeWriter *self)
{
  FNL_FOR_ALL (FnlListedPass, pass, &self->session->listed_passes)
    {
      fnl_chrome_begin_record (self, FNL_CATEGORY_LISTED_PASS, FNL_MOMENT_NONE);
      fnl_json_add_string (self->json, "name", pass->name);
      fnl_chrome_add_nanoseconds (self, "duration_ns", pass->duration);
      if (pass->has_statistics)
        fnl_chrome_add_statistics (self, &pass->statistics);
    }
}

void
fnl_chrome_write_records (FnlChromeWriter *self)
{
  static void (*const parts[]) (FnlChromeWriter *) = {
    write_details,          write_tracks,      write_messages,
    write_counters,         write_flows,       write_tasks,
    declare_frame_stats,    write_frame_stats, write_listed_passes,
    write_context_switches,
  };

  for (guint i = 0; i < G_N_ELEMENTS (parts) && !fnl_export_is_stopped (self->export); i++)
    parts[i](self);
}
