#include "config.h"

#include "fnl-item-facts.h"

#include <glib/gi18n-lib.h>

#include "fnl-text.h"
#include "gpu/fnl-fences.h"
#include "tasks/fnl-task-arrows.h"

/* A span with more children than this gets no exclusive time, as summing would delay its
 * tooltip. */
#define MAX_CHILDREN_TO_SUM 2000000
#define MAX_NAMES_LISTED 8

typedef struct
{
  const FnlSession *session;
  GArray *list;
} Facts;

static void
fact_clear (gpointer data)
{
  FnlFact *fact = data;

  g_free (fact->label);
  g_free (fact->value);
}

static void
take (Facts *facts, const char *label, char *value)
{
  FnlFact fact = { g_strdup (label), value };

  g_array_append_val (facts->list, fact);
}

static void
add (Facts *facts, const char *label, const char *value)
{
  if (value != NULL && *value != '\0')
    take (facts, label, g_strdup (value));
}

static void
add_length (Facts *facts, const char *label, FnlTime length)
{
  char text[FNL_TIME_TEXT_SIZE];

  add (facts, label, fnl_time_format ((double) length, text));
}

static void
add_count (Facts *facts, const char *label, guint64 count)
{
  char text[FNL_NUMBER_TEXT_SIZE];

  add (facts, label, fnl_text_format_count (count, text));
}

static const char *
get_track_name (const Facts *facts, FnlTrackId track)
{
  return track < facts->session->n_tracks ? facts->session->tracks[track]->info.name : NULL;
}

static void
add_moment (Facts *facts, const char *label, FnlTime time, FnlTrackId track)
{
  char text[FNL_TIME_TEXT_SIZE];

  if (time == FNL_TIME_NONE)
    return;

  fnl_time_format_moment (time - facts->session->origin, 1, text);
  if (get_track_name (facts, track) == NULL)
    add (facts, label, text);
  else
    /* Translators: a time, and the name of a thread or a GPU queue. */
    take (facts, label, g_strdup_printf (_ ("%s on %s"), text, get_track_name (facts, track)));
}

static void
add_source (Facts *facts, const char *file, guint32 line)
{
  if (file != NULL)
    take (facts, _ ("Source"), line > 0 ? g_strdup_printf ("%s:%u", file, line) : g_strdup (file));
}

static void
add_args (Facts *facts, FnlArgs args)
{
  g_autoptr (GArray) list = fnl_args_list (args);

  FNL_ARRAY_FOREACH (const FnlArg, arg, list)
    {
      if (arg->type != FNL_ARG_STATISTICS)
        take (facts, arg->type == FNL_ARG_FRAME ? _ ("Frame") : arg->key, fnl_arg_dup_text (arg));
      else
        for (FnlStatistic statistic = 0; statistic < FNL_N_STATISTICS; statistic++)
          if (arg->statistics.counts[statistic] > 0)
            add_count (facts, fnl_statistic_get_title (statistic),
                       arg->statistics.counts[statistic]);
    }
}

static char *
dup_task_title (const FnlTask *task)
{
  g_autofree char *id = g_strdup_printf ("%" G_GUINT64_FORMAT, task->id);

  return task->name != NULL && *task->name != '\0' ? g_strdup_printf ("%s #%s", task->name, id)
                                                   : g_strdup_printf (_ ("Task %s"), id);
}

char *
fnl_names_join (const GPtrArray *names, guint n_names)
{
  g_autofree char *listed = g_strjoinv (", ", (char **) names->pdata);
  guint n_others = n_names - names->len;

  if (n_others == 0)
    return g_steal_pointer (&listed);

  /* Translators: %s is a list of names. */
  return g_strdup_printf (
      g_dngettext (GETTEXT_PACKAGE, "%s and %u other", "%s and %u others", n_others), listed,
      n_others);
}

static void
add_task_names (Facts *facts, const char *label, const GArray *tasks)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new_null_terminated (1, g_free, TRUE);

  for (guint i = 0; i < MIN (tasks->len, MAX_NAMES_LISTED); i++)
    g_ptr_array_add (names, dup_task_title (fnl_tasks_get (
                                &facts->session->tasks, g_array_index (tasks, FnlTaskIndex, i))));
  if (tasks->len > 0)
    take (facts, label, fnl_names_join (names, tasks->len));
}

static void
add_task (Facts *facts, FnlTaskIndex index)
{
  static const char *const relations[FNL_N_TASK_RELATIONS] = { N_ ("Prerequisites"),
                                                               N_ ("Subsequents"), N_ ("Parents"),
                                                               N_ ("Nested tasks") };
  const FnlTask *task = fnl_tasks_get (&facts->session->tasks, index);

  for (FnlTaskStage stage = 0; stage < FNL_N_TASK_STAGES; stage++)
    add_moment (facts, fnl_task_stage_get_title (stage), task->times[stage], task->tracks[stage]);

  for (FnlTaskRelation relation = 0; relation < FNL_N_TASK_RELATIONS; relation++)
    {
      g_autoptr (GArray) relatives = fnl_task_list_relatives (facts->session, index, relation);

      add_task_names (facts, _ (relations[relation]), relatives);
    }
}

static void
add_submit (Facts *facts, const FnlGpuWork *work)
{
  add_moment (facts, _ ("Submitted"), work->submit.time, work->submit.track);
  if (work->submit.time != FNL_TIME_NONE)
    add_length (facts, _ ("Queued for"), MAX (work->start - work->submit.time, 0));
}

static void
add_exclusive_time (Facts *facts, const FnlTrack *track, FnlSpanRef ref, FnlTime length)
{
  FnlRowCursor cursor;
  FnlSpan child;
  guint64 first;
  guint64 end;

  fnl_track_get_children (track, ref, &first, &end);
  if (first == end)
    return;

  if (end - first <= MAX_CHILDREN_TO_SUM)
    {
      fnl_row_cursor_init (&cursor, fnl_track_get_row (track, ref.lane, ref.depth + 1), first);
      while (cursor.index < end && fnl_row_cursor_next (&cursor, &child))
        length -= child.end - child.start;
      add_length (facts, _ ("Exclusive"), length);
    }
  add_count (facts, _ ("Children"), end - first);
}

static void
add_span (Facts *facts, const FnlItem *item)
{
  const FnlSession *session = facts->session;
  const FnlTrack *track = session->tracks[item->span.track];
  const FnlGpuWork *work = fnl_item_find_work (item, session);
  const FnlTaskWait *wait = fnl_item_find_task_wait (item, session);
  FnlTaskIndex task = fnl_item_find_task (item, session);
  const FnlTimer *timer;
  FnlSpan span;

  fnl_session_get_span (session, item->span, &span);
  timer = fnl_session_get_timer (session, span.timer);

  add_length (facts, span.flags & FNL_SPAN_OPEN ? _ ("Open for") : _ ("Length"),
              span.end - span.start);
  add_exclusive_time (facts, track, item->span, span.end - span.start);
  add_moment (facts, _ ("Start"), span.start, track->id);
  add (facts, _ ("Group"), track->info.group);
  if (work != NULL)
    add_submit (facts, work);
  add_args (facts, fnl_track_get_span_args (track, item->span));
  add_source (facts, timer->file, timer->line);

  if (wait != NULL)
    {
      g_autoptr (GArray) awaited = fnl_task_wait_list_tasks (session, wait);

      add_task_names (facts, _ ("Waits for"), awaited);
    }
  if (task != FNL_TASK_NONE)
    {
      take (facts, _ ("Task"), dup_task_title (fnl_tasks_get (&session->tasks, task)));
      add_task (facts, task);
    }
}

static void
add_fence (Facts *facts, const FnlFenceMarker *marker)
{
  const FnlFence *fence = &facts->session->fences[marker->fence];

  add (facts, _ ("Fence"), fence->name);
  if (marker->has_gpu_time)
    add_moment (facts, _ ("GPU time"), marker->time, marker->track);
  else
    add (facts, _ ("Track"), get_track_name (facts, marker->track));
  add_moment (facts, _ ("CPU time"), marker->cpu.time, marker->cpu.track);

  if (marker->operation == FNL_FENCE_SIGNAL)
    {
      g_autoptr (GArray) released = fnl_fence_list_released_waits (facts->session, marker);

      add_count (facts, _ ("Waits released"), released->len);
    }
  else
    {
      const FnlFenceMarker *signal = fnl_fence_resolve (fence, marker->value);

      if (signal == NULL)
        add (facts, _ ("Released"), _ ("Never: no signal reaches this value"));
      else
        {
          add_moment (facts, _ ("Released"), signal->time, signal->track);
          take (facts, _ ("By value"), g_strdup_printf ("%" G_GUINT64_FORMAT, signal->value));
        }
    }
}

static void
add_marker (Facts *facts, const FnlItem *item)
{
  const FnlBlobArena *heap = item->kind == FNL_ITEM_INSTANT
                                 ? &facts->session->tracks[item->track]->heap
                                 : &facts->session->heap;
  FnlArgs args;

  args.data = (const guint8 *) fnl_blob_arena_get (heap, item->marker.args, &args.size);
  add_moment (facts, _ ("Time"), item->marker.time,
              item->kind == FNL_ITEM_INSTANT ? item->track : FNL_ID_NONE);
  add_args (facts, args);
}

/* Looks the line up again, since the category and file of @selected may point into an older
 * snapshot that a flight recorder has freed. */
static void
add_log_origin (Facts *facts, const FnlLogLine *selected)
{
  FnlRange moment = { selected->time, selected->time + 1 };

  FNL_FOR_RANGE (FnlLogLine, line, &facts->session->log, moment)
    if (line->text == selected->text)
      {
        add (facts, _ ("Category"), line->category);
        add_source (facts, line->file, line->line);
        return;
      }
}

GArray *
fnl_item_list_facts (const FnlItem *item, const FnlSession *session)
{
  Facts facts = { session, g_array_new (FALSE, FALSE, sizeof (FnlFact)) };
  FnlRange range;

  g_array_set_clear_func (facts.list, fact_clear);
  if (!fnl_item_get_range (item, session, &range))
    return facts.list;

  switch (item->kind)
    {
    case FNL_ITEM_SPAN:
      add_span (&facts, item);
      break;
    case FNL_ITEM_INSTANT:
    case FNL_ITEM_BOOKMARK:
      add_marker (&facts, item);
      break;
    case FNL_ITEM_LOG_LINE:
      add_moment (&facts, _ ("Time"), item->log_line.time, item->log_line.track);
      add_log_origin (&facts, &item->log_line);
      break;
    case FNL_ITEM_GPU_WORK:
      add_length (&facts, _ ("Length"), fnl_range_length (range));
      add_moment (&facts, _ ("Start"), range.start, item->track);
      add_submit (&facts, &item->work);
      if (item->work.frame != FNL_FRAME_NONE)
        take (&facts, _ ("Frame"), g_strdup_printf ("%" G_GINT64_FORMAT, item->work.frame));
      break;
    case FNL_ITEM_FENCE:
      add_fence (&facts, &item->fence);
      break;
    case FNL_ITEM_TASK:
      add_length (&facts, _ ("Execution"),
                  fnl_task_get_execution_time (fnl_tasks_get (&session->tasks, item->task)));
      add_task (&facts, item->task);
      break;
    default:
      break;
    }

  return facts.list;
}

char *
fnl_item_dup_title (const FnlItem *item, const FnlSession *session)
{
  g_autofree char *value = NULL;
  FnlRange range;
  FnlSpan span;

  if (!fnl_item_get_range (item, session, &range))
    return g_strdup ("");

  switch (item->kind)
    {
    case FNL_ITEM_SPAN:
      fnl_session_get_span (session, item->span, &span);
      return g_strdup (fnl_session_get_timer (session, span.timer)->name);
    case FNL_ITEM_INSTANT:
      return g_strdup (
          fnl_blob_arena_get (&session->tracks[item->track]->heap, item->marker.text, NULL));
    case FNL_ITEM_BOOKMARK:
      return g_strdup (fnl_session_get_text (session, item->marker.text));
    case FNL_ITEM_LOG_LINE:
      return g_strdup (fnl_session_get_text (session, item->log_line.text));
    case FNL_ITEM_GPU_WORK:
      return g_strdup (_ ("GPU work"));
    case FNL_ITEM_FENCE:
      value = g_strdup_printf ("%" G_GUINT64_FORMAT, item->fence.value);
      return item->fence.operation == FNL_FENCE_SIGNAL ? g_strdup_printf (_ ("Signal %s"), value)
                                                       : g_strdup_printf (_ ("Wait for %s"), value);
    case FNL_ITEM_TASK:
      return dup_task_title (fnl_tasks_get (&session->tasks, item->task));
    default:
      return g_strdup ("");
    }
}
