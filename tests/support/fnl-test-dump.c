#include "config.h"

#include <inttypes.h>

#include "fnl-test-session.h"
#include "spans/fnl-span-walker.h"

#define add g_string_append_printf

typedef void (*DumpItemFunc) (GString *out, const FnlSession *session, guint index);

static const char *
or_dash (const char *text)
{
  return text != NULL ? text : "-";
}

static void
add_time (GString *out, FnlTime time)
{
  if (time == FNL_TIME_NONE)
    g_string_append (out, "none");
  else
    add (out, "%" PRId64, time);
}

static void
add_range (GString *out, const char *label, FnlTime start, FnlTime end)
{
  add (out, "%s%" PRId64 "..", label, start);
  add_time (out, end);
}

static void
add_double (GString *out, double value)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  g_string_append (out, g_ascii_formatd (text, sizeof text, "%.15g", value));
}

static const char *
get_track_name (const FnlSession *session, FnlTrackId id)
{
  return id < session->n_tracks ? session->tracks[id]->info.name : "-";
}

static void
add_moment (GString *out, const FnlSession *session, const char *label, FnlMoment moment)
{
  g_string_append (out, label);
  add_time (out, moment.time);
  add (out, "@%s", get_track_name (session, moment.track));
}

static void
add_statistics (GString *out, const FnlPipelineStatistics *statistics)
{
  for (guint i = 0; i < FNL_N_STATISTICS; i++)
    add (out, "%s%" PRIu64, i > 0 ? "/" : "", statistics->counts[i]);
}

static void
end_line_with_args (GString *out, FnlArgs args)
{
  g_autoptr (GArray) list = args.size > 0 ? fnl_args_list (args) : NULL;

  for (guint i = 0; list != NULL && i < list->len; i++)
    {
      const FnlArg *arg = &g_array_index (list, FnlArg, i);

      add (out, " %s=", arg->key);

      if (arg->type == FNL_ARG_STRING)
        add (out, "'%s'", arg->text);
      else if (arg->type == FNL_ARG_JSON)
        g_string_append (out, arg->text);
      else if (arg->type == FNL_ARG_UINT)
        add (out, "%" PRIu64, arg->uint_value);
      else if (arg->type == FNL_ARG_DOUBLE)
        add_double (out, arg->double_value);
      else if (arg->type == FNL_ARG_STATISTICS)
        add_statistics (out, &arg->statistics);
      else
        add (out, "%" PRId64, arg->int_value);
    }

  g_string_append_c (out, '\n');
}

static void
dump_lane (GString *out, const FnlSession *session, const FnlTrack *track, guint lane)
{
  g_autoptr (FnlSpanWalker) walker = fnl_span_walker_new (&track->lanes[lane], FNL_RANGE_ALL);
  g_autofree guint64 *n_seen = g_new0 (guint64, track->lanes[lane].n_rows);
  FnlSpan span;

  if (lane > 0)
    g_string_append (out, " lane\n");

  while (fnl_span_walker_read (walker, &span, 1) > 0)
    {
      guint64 index = track->lanes[lane].rows[span.depth].first + n_seen[span.depth]++;
      FnlSpanRef ref = { track->id, lane, span.depth, index };

      add (out, "%*s%" PRId64 "..%" PRId64 " %s%s", span.depth + 1, "", span.start, span.end,
           fnl_session_get_timer (session, span.timer)->name,
           (span.flags & FNL_SPAN_OPEN) != 0 ? " (open)" : "");
      end_line_with_args (out, fnl_track_get_span_args (track, ref));
    }
}

static void
dump_gpu_records (GString *out, const FnlSession *session, const FnlTrack *track)
{
  FNL_FOR_ALL (FnlGpuWork, work, &track->work)
    {
      add_range (out, " work ", work->start, work->end);
      add_moment (out, session, " submit ", work->submit);
      if (work->frame != FNL_FRAME_NONE)
        add (out, " frame %" PRId64, work->frame);
      g_string_append_c (out, '\n');
    }

  FNL_FOR_ALL (FnlRange, stall, &track->stalls)
    add (out, " stall %" PRId64 "..%" PRId64 "\n", stall->start, stall->end);

  FNL_FOR_ALL (FnlFenceMarker, marker, &track->fence_markers)
    {
      add (out, " %s %" PRId64 " %s=%" PRIu64,
           marker->operation == FNL_FENCE_WAIT ? "wait" : "signal", marker->time,
           session->fences[marker->fence].name, marker->value);
      add_moment (out, session, " cpu ", marker->cpu);
      g_string_append_c (out, '\n');
    }
}

static void
dump_track (GString *out, const FnlSession *session, guint id)
{
  static const char *const kinds[FNL_N_TRACK_KINDS] = { "thread", "queue", "async", "core" };
  const FnlTrack *track = session->tracks[id];

  add (out, "%s %s/%s\n", kinds[track->kind], or_dash (track->info.group), track->info.name);

  for (guint lane = 0; lane < track->n_lanes; lane++)
    dump_lane (out, session, track, lane);

  FNL_FOR_ALL (FnlMarker, instant, &track->instants)
    {
      add (out, " instant %" PRId64 " %s", instant->time,
           fnl_blob_arena_get (&track->heap, instant->text, NULL));
      end_line_with_args (out, fnl_track_get_args (track, instant->args));
    }

  dump_gpu_records (out, session, track);
}

static void
dump_counter (GString *out, const FnlSession *session, guint id)
{
  static const char *const units[] = { "", " (bytes)", " (ns)", " (ms)", " (%)" };
  const FnlCounter *counter = &session->counters[id];

  add (out, "counter %s/%s%s\n", or_dash (counter->group), counter->name,
       counter->unit < G_N_ELEMENTS (units) ? units[counter->unit] : " (other)");

  FNL_FOR_ALL (FnlCounterValue, sample, &counter->values)
    {
      add (out, " %" PRId64 " ", sample->time);
      add_double (out, sample->value);
      g_string_append_c (out, '\n');
    }
}

static int
compare_texts (gconstpointer a, gconstpointer b)
{
  return strcmp (*(char *const *) a, *(char *const *) b);
}

static void
dump_sorted (GString *out, const FnlSession *session, guint count, DumpItemFunc dump_item)
{
  g_autoptr (GPtrArray) texts = g_ptr_array_new_with_free_func (g_free);

  for (guint i = 0; i < count; i++)
    {
      GString *text = g_string_new (NULL);

      dump_item (text, session, i);
      g_ptr_array_add (texts, g_string_free (text, FALSE));
    }

  g_ptr_array_sort (texts, compare_texts);

  for (guint i = 0; i < count; i++)
    g_string_append (out, texts->pdata[i]);
}

static void
dump_summary (GString *out, const FnlSession *session)
{
  add (out, "format %s\nextent %" PRId64 "..%" PRId64 "\n", or_dash (session->format),
       session->extent.start, session->extent.end);

  FNL_FOR_ALL (FnlKeyValue, detail, &session->details)
    add (out, "detail %s=%s\n", detail->key, detail->value);
}

static void
dump_tracks (GString *out, const FnlSession *session)
{
  static const char *const states[FNL_N_LEFT_STATES] = { "unknown", "preempted", "blocked" };

  dump_sorted (out, session, session->n_tracks, dump_track);

  FNL_FOR_ALL (FnlContextSwitch, turn, &session->context_switches)
    add (out, "switch %u on %u %" PRId64 " %" PRId64 "..%" PRId64 " waker %u %s\n", turn->thread,
         turn->core, turn->ready, turn->start, turn->end, turn->waker, states[turn->state]);
}

static void
dump_frames (GString *out, const FnlSession *session)
{
  for (guint kind = 0; kind < FNL_N_FRAME_KINDS; kind++)
    FNL_FOR_ALL (FnlFrame, frame, &session->frames[kind])
      add (out, "%s frame %" PRId64 " %" PRId64 "..%" PRId64 "%s\n",
           kind == FNL_FRAME_GAME ? "game" : "render", frame->number, frame->start, frame->end,
           frame->is_unfinished ? " unfinished" : "");
}

static void
dump_markers (GString *out, const FnlSession *session)
{
  FNL_FOR_ALL (FnlMarker, bookmark, &session->bookmarks)
    {
      FnlArgs args = FNL_NO_ARGS;

      args.data = (const guint8 *) fnl_blob_arena_get (&session->heap, bookmark->args, &args.size);

      add (out, "bookmark %" PRId64 " %s", bookmark->time,
           fnl_session_get_text (session, bookmark->text));
      end_line_with_args (out, args);
    }

  FNL_FOR_ALL (FnlLogLine, line, &session->log)
    {
      add_moment (out, session, "log ", (FnlMoment){ line->time, line->track });
      add (out, " level %d %s %s:%u %s\n", line->level, or_dash (line->category),
           or_dash (line->file), line->line, fnl_session_get_text (session, line->text));
    }
}

static void
dump_counters (GString *out, const FnlSession *session)
{
  dump_sorted (out, session, session->n_counters, dump_counter);
}

static void
add_flow_end (GString *out, const FnlSession *session, const char *label, const FnlFlowEnd *end)
{
  FnlSpan span;

  add_moment (out, session, label, (FnlMoment){ end->time, end->track });

  if (fnl_session_get_span (session, fnl_session_bind_flow_end (session, end), &span))
    add (out, " (%s)", fnl_session_get_timer (session, span.timer)->name);
}

static void
dump_flow (GString *out, const FnlSession *session, guint index)
{
  const FnlPagedArray *flows = &session->flows.outgoing;
  FnlFlow flow = fnl_paged_array_value (flows, FnlFlow, flows->first + index);

  add (out, "flow %s", or_dash (flow.name));
  add_flow_end (out, session, " ", &flow.near);
  add_flow_end (out, session, " > ", &flow.far);
  g_string_append_c (out, '\n');
}

static void
dump_flows (GString *out, const FnlSession *session)
{
  dump_sorted (out, session, fnl_paged_array_length (&session->flows.outgoing), dump_flow);
}

static guint64
get_task_id (const FnlTasks *tasks, FnlTaskIndex index)
{
  if (!fnl_paged_array_has (&tasks->records, index))
    return 0;

  return fnl_tasks_get_id (tasks, index);
}

static void
dump_task (GString *out, const FnlSession *session, guint index)
{
  const FnlPagedArray *records = &session->tasks.records;
  FnlTask task = fnl_paged_array_value (records, FnlTask, records->first + index);

  add (out, "task %" PRIu64 " %s", task.id, or_dash (task.name));
  for (guint stage = 0; stage < FNL_N_TASK_STAGES; stage++)
    add_moment (out, session, " ", fnl_task_get_moment (&task, stage));
  g_string_append_c (out, '\n');
}

static void
dump_tasks (GString *out, const FnlSession *session)
{
  const FnlTasks *tasks = &session->tasks;

  dump_sorted (out, session, fnl_paged_array_length (&tasks->records), dump_task);

  FNL_FOR_ALL (FnlTaskLink, link, &tasks->links)
    {
      add (out, "link %" PRIu64 ">%" PRIu64 " kind %d ", get_task_id (tasks, link->from),
           get_task_id (tasks, link->to), link->kind);
      add_time (out, link->time);
      g_string_append_c (out, '\n');
    }

  FNL_FOR_ALL (FnlTaskWait, wait, &tasks->waits)
    {
      add_range (out, "task wait ", wait->start, wait->end);
      add (out, " @%s", get_track_name (session, wait->track));
      for (guint64 i = wait->first_task; i < wait->first_task + wait->n_tasks; i++)
        add (out, " %" PRIu64,
             get_task_id (tasks, fnl_paged_array_value (&tasks->awaited, FnlTaskIndex, i)));
      g_string_append_c (out, '\n');
    }
}

static void
dump_frame_stats (GString *out, const FnlSession *session)
{
  const FnlFrameStats *stats = &session->frame_stats;

  FNL_FOR_ALL (FnlStatCategory, category, &stats->categories)
    add (out, "stat category %d %s\n", category->index, category->name);

  FNL_FOR_ALL (FnlStatDefinition, stat, &stats->definitions)
    add (out, "stat %" PRIu64 " %s category %d%s\n", stat->id, stat->name, stat->category,
         stat->is_inline ? " inline" : "");

  FNL_FOR_ALL (FnlStatMarker, marker, &stats->markers)
    {
      add_moment (out, session, "stat marker ", (FnlMoment){ marker->time, marker->track });
      add (out, " %" PRIu64 " operation %d ", marker->stat, marker->operation);
      add_double (out, marker->is_float ? marker->float_value : (double) marker->int_value);
      g_string_append_c (out, '\n');
    }

  FNL_FOR_ALL (FnlStatEvent, event, &stats->events)
    {
      add_moment (out, session, "stat event ", (FnlMoment){ event->time, event->track });
      add (out, " category %d %s\n", event->category, fnl_session_get_text (session, event->text));
    }

  FNL_FOR_ALL (FnlStatCapture, capture, &stats->captures)
    {
      add_range (out, "stat capture ", capture->start, capture->end);
      add (out, " %s render %s rhi %s%s\n", or_dash (capture->name),
           get_track_name (session, capture->render_thread),
           get_track_name (session, capture->rhi_thread), capture->wants_counts ? " counts" : "");
    }

  FNL_FOR_ALL (FnlKeyValue, pair, &stats->metadata)
    add (out, "stat metadata %s=%s\n", pair->key, pair->value);
}

static void
dump_passes (GString *out, const FnlSession *session)
{
  FNL_FOR_ALL (FnlListedPass, pass, &session->listed_passes)
    {
      add (out, "pass %s ", pass->name);
      add_time (out, pass->duration);
      if (pass->has_statistics)
        add_statistics (g_string_append_c (out, ' '), &pass->statistics);
      g_string_append_c (out, '\n');
    }
}

static void
dump_memory_snapshot (GString *out, const FnlGpuMemorySnapshot *snapshot)
{
  static const char *const sides[] = { "host", "device" };
  static const char *const kinds[] = { "buffer", "image", "unknown" };

  add_time (g_string_append (out, "memory "), snapshot->time);
  add (out, " %s%s\n", snapshot->flag_set == FNL_GPU_MEMORY_FLAGS_O3DE ? "o3de" : "vulkan",
       snapshot->totals_are_sums ? " sums" : "");

  for (guint i = 0; i < snapshot->heaps->len; i++)
    {
      const FnlGpuMemoryHeap *heap = &g_array_index (snapshot->heaps, FnlGpuMemoryHeap, i);

      add (out, " heap %s %s %" PRIu64 "/%" PRIu64 "/%" PRIu64 "\n", heap->name, sides[heap->side],
           heap->used, heap->allocated, heap->budget);
    }

  for (guint i = 0; i < snapshot->pools->len; i++)
    {
      const FnlGpuMemoryPool *pool = &g_array_index (snapshot->pools, FnlGpuMemoryPool, i);

      add (out, " pool %s %s heap %d %" PRIu64 "/%" PRIu64 "/%" PRIu64 " dedicated %" PRIu64 " ",
           pool->name, sides[pool->side], (int) pool->heap, pool->used, pool->allocated,
           pool->budget, pool->dedicated);
      add_double (out, pool->fragmentation);
      g_string_append_c (out, '\n');
    }

  for (guint i = 0; i < snapshot->allocations->len; i++)
    {
      const FnlGpuMemoryAllocation *item =
          &g_array_index (snapshot->allocations, FnlGpuMemoryAllocation, i);

      add (out, " %s '%s' pool %u size %" PRIu64 " flags %" PRIu64 " ", kinds[item->kind],
           item->name, item->pool, item->size, item->flags);
      add_double (out, item->fragmentation);
      g_string_append_c (out, '\n');
    }
}

static void
dump_memory (GString *out, const FnlSession *session)
{
  for (guint i = 0; session->memory_snapshots != NULL && i < session->memory_snapshots->len; i++)
    dump_memory_snapshot (out, session->memory_snapshots->pdata[i]);
}

static void
dump_problem (GString *out, const FnlSession *session, guint index)
{
  const FnlProblem *problem = fnl_paged_array_get (&session->problems, index);

  add (out, "%s %s x%" PRIu64 "\n", problem->severity == FNL_PROBLEM_LOSS ? "loss" : "note",
       problem->code, problem->count);
}

static void
dump_problems (GString *out, const FnlSession *session)
{
  dump_sorted (out, session, session->problems.end, dump_problem);

  FNL_FOR_ALL (FnlGap, gap, &session->gaps)
    add (out, "gap %" PRId64 "..%" PRId64 " @%s\n", gap->start, gap->end,
         get_track_name (session, gap->track));
}

static void
add_stack (GString *out, const FnlSamples *samples, FnlStackId stack)
{
  for (; stack != FNL_ID_NONE; stack = fnl_samples_get_stack (samples, stack)->caller)
    {
      const FnlLocation *it = fnl_samples_get_leaf (samples, stack);

      add (out, " < %s!%s %s:%u %u", it->module ?: "", it->name, it->file ?: "", it->line,
           it->flags);
    }
  add (out, "\n");
}

static void
dump_thread_samples (GString *out, const FnlSession *session, guint id)
{
  const FnlThreadSamples *thread = &session->samples.threads[id];
  const char *name = session->tracks[id]->info.name;

  FNL_FOR_ALL (FnlSample, sample, &thread->samples)
    {
      add (out, "sample %s %" PRId64 " %u", name, sample->time, sample->weight);
      add_stack (out, &session->samples, sample->stack);
    }

  FNL_FOR_ALL (FnlSampledWait, wait, &thread->waits)
    {
      FnlRange range = fnl_session_get_wait_range (session, wait);

      add (out, "wait %s %" PRId64 "..%" PRId64 " holder %s%s", name, range.start, range.end,
           wait->holder != FNL_ID_NONE ? session->tracks[wait->holder]->info.name : "-",
           wait->is_guess ? " guess" : "");
      add_stack (out, &session->samples, wait->stack);
    }
}

static void
dump_samples (GString *out, const FnlSession *session)
{
  dump_sorted (out, session, session->samples.n_threads, dump_thread_samples);
}

char *
fnl_test_dump_session (const FnlSession *session, FnlDumpParts parts)
{
  /* In the order of FnlDumpParts. */
  static void (*const dumpers[]) (GString *, const FnlSession *) = {
    dump_summary, dump_tracks,      dump_frames, dump_markers, dump_counters, dump_flows,
    dump_tasks,   dump_frame_stats, dump_passes, dump_memory,  dump_problems, dump_samples,
  };
  GString *out = g_string_new (NULL);

  for (guint i = 0; i < G_N_ELEMENTS (dumpers); i++)
    if ((parts & (1U << i)) != 0)
      dumpers[i](out, session);

  return g_string_free (out, FALSE);
}
