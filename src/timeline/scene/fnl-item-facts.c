#include "config.h"

#include "fnl-item-facts.h"

#include <glib/gi18n-lib.h>
#include <string.h>

#include "fnl-placeholder.h"
#include "fnl-text.h"
#include "fnl-thread-facts.h"
#include "gpu/fnl-fences.h"
#include "tasks/fnl-task-arrows.h"
#include "triggers/fnl-trigger.h"

/* A span with more children than this gets no exclusive time: summing would delay its tooltip. */
#define MAX_CHILDREN_TO_SUM 2000000
#define MAX_NAMES_LISTED 8

typedef struct
{
  const FnlSession *session;
  const FnlWordPattern *waits;
  GArray *list;
  gboolean are_details; /* facts added from now on get `is_detail`, so tooltips leave them out */
} Facts;

static void
fact_clear (gpointer data)
{
  FnlFact *fact = data;

  g_free (fact->label);
  g_free (fact->value);
  g_free (fact->file);
}

GArray *
fnl_facts_new (void)
{
  GArray *facts = g_array_new (FALSE, FALSE, sizeof (FnlFact));

  g_array_set_clear_func (facts, fact_clear);

  return facts;
}

FnlFact *
fnl_facts_add (GArray *facts, const char *label, const char *value)
{
  g_array_append_vals (facts, &(FnlFact){ g_strdup (label), g_strdup (value), .link = FNL_NO_ITEM },
                       1);

  return &g_array_index (facts, FnlFact, facts->len - 1);
}

void
fnl_facts_add_source (GArray *facts, const char *file, guint32 line, gboolean is_detail)
{
  FnlFact *fact;

  if (file == NULL)
    return;

  fact = fnl_facts_add (facts, _ ("Source"), NULL);
  fact->value = line > 0 ? g_strdup_printf ("%s:%u", file, line) : g_strdup (file);
  fact->is_detail = is_detail;
  fact->file = g_strdup (file);
  fact->line = line;
}

char *
fnl_facts_dup_text (const GArray *facts, const char *title)
{
  GString *text = g_string_new (title);

  FNL_ARRAY_FOREACH (const FnlFact, fact, facts)
    g_string_append_printf (text, "\n%s%s %s", fact->label, *fact->label != '\0' ? ":" : " ",
                            fact->value);

  return g_string_free (text, FALSE);
}

static FnlFact *
take (Facts *facts, const char *label, char *value)
{
  FnlFact *fact = fnl_facts_add (facts->list, label, NULL);

  fact->value = value;
  fact->is_detail = facts->are_details;

  return fact;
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

static char *
dup_on_track (const Facts *facts, const char *text, FnlTrackId track)
{
  if (get_track_name (facts, track) == NULL)
    return g_strdup (text);

  /* Translators: a time or a name, and the name of a thread or a GPU queue. */
  return g_strdup_printf (_ ("%s on %s"), text, get_track_name (facts, track));
}

static void
add_moment (Facts *facts, const char *label, FnlTime time, FnlTrackId track)
{
  char text[FNL_TIME_TEXT_SIZE];

  if (time != FNL_TIME_NONE)
    take (facts, label,
          dup_on_track (facts, fnl_time_format_moment (time - facts->session->origin, 1, text),
                        track));
}

/* Adds a fact that names @item and links to it. Its track is named too, unless it is @own_track. */
static void
add_link (Facts *facts, const char *label, FnlItem item, FnlTrackId own_track)
{
  g_autofree char *title = fnl_item_dup_title (&item, facts->session);

  if (item.kind != FNL_ITEM_NONE)
    take (facts, label,
          dup_on_track (facts, title, item.track != own_track ? item.track : FNL_ID_NONE))
        ->link = item;
}

/* Adds a fact that links to the span that is open at @moment, or else gives the time. */
static void
add_place (Facts *facts, const char *label, FnlMoment moment)
{
  FnlArrowEnd end;

  if (fnl_arrow_end_init (&end, facts->session, moment) && end.span.track != FNL_ID_NONE)
    add_link (facts, label, fnl_item_of_span (end.span), FNL_ID_NONE);
  else
    add_moment (facts, label, moment.time, moment.track);
}

char *
fnl_fence_dup_value_text (const char *name, guint64 value)
{
  const char *gap = *name == '\0' ? "" : g_ascii_isdigit (name[strlen (name) - 1]) ? " = " : " ";

  return g_strdup_printf ("%s%s%" G_GUINT64_FORMAT, name, gap, value);
}

static char *
dup_fence_value (const FnlFenceMarker *marker, const FnlSession *session)
{
  g_autofree char *name = fnl_name_dup_label (session->fences[marker->fence].name);

  return fnl_fence_dup_value_text (name, marker->value);
}

static char *
dup_trigger_text (const Facts *facts, const FnlTrigger *trigger, FnlTrackId own_track)
{
  const char *track = get_track_name (facts, trigger->from.track);
  g_autofree char *title = trigger->item.kind == FNL_ITEM_FENCE
                               ? dup_fence_value (&trigger->item.fence, facts->session)
                               : fnl_item_dup_title (&trigger->item, facts->session);

  if (trigger->kind == FNL_TRIGGER_NONE)
    return g_strdup (_ ("The trace does not say"));
  if (trigger->kind == FNL_TRIGGER_UNSIGNALLED)
    return g_strdup_printf (_ ("%s, which no signal reaches"), title);
  if (trigger->kind == FNL_TRIGGER_NOT_NEEDED)
    /* Translators: a task or the value of a fence, which a thread did not have to wait for. */
    return g_strdup_printf (_ ("Nothing: %s was already done"), title);
  if (*title == '\0'
      || (trigger->item.kind == FNL_ITEM_STRETCH && trigger->from.track != own_track))
    return g_strdup (track ?: "");
  if (trigger->kind == FNL_TRIGGER_SIGNAL)
    /* Translators: a fence and its value, and the thread or GPU queue that signalled it. */
    return g_strdup_printf (_ ("%s, from %s"), title, track);
  if ((trigger->kind == FNL_TRIGGER_LOCK || trigger->kind == FNL_TRIGGER_THREAD)
      && facts->session->tracks[trigger->from.track]->kind != FNL_TRACK_CORE)
    /* Translators: a thread, and the span that it was in. */
    return g_strdup_printf (_ ("%s, in %s"), track, title);

  return dup_on_track (facts, title,
                       trigger->from.track != own_track ? trigger->from.track : FNL_ID_NONE);
}

/* Adds the trigger of @item: what a wait waited for, or what any other item came after. */
static void
add_trigger (Facts *facts, const FnlItem *item)
{
  FnlTrigger trigger = fnl_item_find_trigger (item, facts->session, facts->waits);
  const char *label = trigger.kind == FNL_TRIGGER_LOCK       ? _ ("Lock held by")
                      : trigger.kind == FNL_TRIGGER_BUSY_GPU ? _ ("Likely waited for")
                      : trigger.kind == FNL_TRIGGER_THREAD && item->kind != FNL_ITEM_SPAN
                          ? _ ("Woken by")
                      : trigger.ends_wait                      ? _ ("Waited for")
                      : trigger.kind == FNL_TRIGGER_INNER_WAIT ? _ ("Mostly in")
                                                               : _ ("Came after");
  FnlFact *fact;

  /* A trigger that is a submit is left out, since the fact "Submitted by" already names it. */
  if (!trigger.ends_wait
      && (trigger.kind == FNL_TRIGGER_NONE || trigger.kind == FNL_TRIGGER_SUBMIT))
    return;

  /* Do not call the cause unknown if the item has a stack, which shows what it waited for. */
  if (trigger.kind == FNL_TRIGGER_NONE && fnl_item_find_stack (item, facts->session) != FNL_ID_NONE)
    return;

  fact = take (facts, label, dup_trigger_text (facts, &trigger, item->track));
  fact->is_detail =
      !trigger.ends_wait
      && !(trigger.kind == FNL_TRIGGER_INNER_WAIT && trigger.item.kind == FNL_ITEM_STRETCH);
  if (trigger.kind != FNL_TRIGGER_UNSIGNALLED)
    fact->link = trigger.item;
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
dup_task_title (FnlTask task)
{
  g_autofree char *id = g_strdup_printf ("%" G_GUINT64_FORMAT, task.id);

  return task.name != NULL && *task.name != '\0' ? g_strdup_printf ("%s #%s", task.name, id)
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

/* Adds "and N others" if a list of @n_items was cut off at MAX_NAMES_LISTED. */
static void
add_rest (Facts *facts, guint n_items)
{
  guint n_others = n_items - MAX_NAMES_LISTED;

  if (n_items > MAX_NAMES_LISTED)
    take (facts, "",
          g_strdup_printf (g_dngettext (GETTEXT_PACKAGE, "and %u other", "and %u others", n_others),
                           n_others));
}

static void
add_task_links (Facts *facts, const char *label, const GArray *tasks)
{
  for (guint i = 0; i < MIN (tasks->len, MAX_NAMES_LISTED); i++)
    {
      FnlItem task = fnl_item_of_task (facts->session, g_array_index (tasks, FnlTaskIndex, i));

      add_link (facts, i == 0 ? label : "", task, task.track);
    }
  add_rest (facts, tasks->len);
}

static void
add_stage (Facts *facts, const char *label, FnlTime start, FnlTime end)
{
  if (start != FNL_TIME_NONE && end != FNL_TIME_NONE && end >= start)
    add_length (facts, label, end - start);
}

static void
add_task_stages (Facts *facts, const FnlTask *task)
{
  const FnlTime *times = task->times;
  FnlTime launch = fnl_task_get_launch (task).time;

  add_stage (facts, _ ("Blocked"), launch, times[FNL_TASK_SCHEDULED]);
  if (times[FNL_TASK_SCHEDULED] != FNL_TIME_NONE)
    add_stage (facts, _ ("Queued"), times[FNL_TASK_SCHEDULED], times[FNL_TASK_STARTED]);
  else
    add_stage (facts, _ ("Until its start"), launch, times[FNL_TASK_STARTED]);
  add_stage (facts, _ ("Running"), times[FNL_TASK_STARTED], times[FNL_TASK_FINISHED]);
}

static void
add_task_relatives (Facts *facts, FnlTaskIndex index)
{
  static const char *const relations[FNL_N_TASK_RELATIONS] = { N_ ("Prerequisites"),
                                                               N_ ("Subsequents"), N_ ("Parents"),
                                                               N_ ("Nested tasks") };
  FnlTask task = fnl_tasks_get (&facts->session->tasks, index);

  for (FnlTaskRelation relation = 0; relation < FNL_N_TASK_RELATIONS; relation++)
    {
      g_autoptr (GArray) relatives = fnl_task_list_relatives (facts->session, index, relation);

      add_task_links (facts, _ (relations[relation]), relatives);
    }
  add_place (facts, _ ("Launched by"), fnl_task_get_launch (&task));
}

static void
add_task (Facts *facts, const FnlItem *item)
{
  FnlTask task = fnl_tasks_get (&facts->session->tasks, item->task);

  add_task_stages (facts, &task);
  add_trigger (facts, item);
  facts->are_details = TRUE;
  add_task_relatives (facts, item->task);
  add_link (facts, _ ("Span"), fnl_item_of_span (fnl_item_find_span (item, facts->session)),
            FNL_ID_NONE);
  add_moment (facts, _ ("Start"), task.times[FNL_TASK_STARTED], FNL_ID_NONE);
}

static void
add_submit (Facts *facts, const FnlGpuWork *work)
{
  if (work->submit.time != FNL_TIME_NONE)
    add_length (facts, _ ("Queued for"), MAX (work->start - work->submit.time, 0));
  add_place (facts, _ ("Submitted by"), work->submit);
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
  FnlGpuWork work = fnl_item_find_work (item, session);
  const FnlTaskWait *wait = fnl_item_find_task_wait (item, session);
  FnlTaskIndex task = fnl_item_find_task (item, session);
  const FnlTimer *timer;
  FnlSpan span;

  fnl_session_get_span (session, item->span, &span);
  timer = fnl_session_get_timer (session, span.timer);

  add_length (facts, span.flags & FNL_SPAN_OPEN ? _ ("Open for") : _ ("Length"),
              span.end - span.start);
  add_trigger (facts, item);
  add_exclusive_time (facts, track, item->span, span.end - span.start);
  if (task != FNL_TASK_NONE)
    {
      FnlTask record = fnl_tasks_get (&session->tasks, task);

      add_link (facts, _ ("Task"), fnl_item_of_task (session, task), track->id);
      add_task_stages (facts, &record);
    }
  if (work.start != FNL_TIME_NONE)
    add_submit (facts, &work);
  add_args (facts, fnl_track_get_span_args (track, item->span));

  facts->are_details = TRUE;
  if (wait != NULL)
    {
      g_autoptr (GArray) awaited = fnl_task_wait_list_tasks (session, wait);

      add_task_links (facts, _ ("Awaited tasks"), awaited);
    }
  if (task != FNL_TASK_NONE)
    add_task_relatives (facts, task);
  add_link (facts, _ ("Parent"), fnl_item_of_span (fnl_track_get_parent (track, item->span)),
            track->id);
  fnl_facts_add_source (facts->list, timer->file, timer->line, facts->are_details);
  add_moment (facts, _ ("Start"), span.start, track->id);
  add (facts, _ ("Group"), track->info.group);
}

static void
add_released_waits (Facts *facts, const FnlFenceMarker *signal)
{
  g_autoptr (GArray) waits = fnl_fence_list_released_waits (facts->session, signal);

  for (guint i = 0; i < MIN (waits->len, MAX_NAMES_LISTED); i++)
    add_link (facts, i == 0 ? _ ("Released") : "",
              fnl_fence_wait_find_waiter (&g_array_index (waits, FnlFenceMarker, i), facts->session,
                                          facts->waits),
              FNL_ID_NONE);
  add_rest (facts, waits->len);
}

static void
add_fence (Facts *facts, const FnlItem *item)
{
  const FnlFenceMarker *marker = &item->fence;

  if (marker->operation == FNL_FENCE_SIGNAL)
    add_released_waits (facts, marker);
  else
    add_length (facts, _ ("Length"),
                fnl_fence_wait_find_waiter (marker, facts->session, facts->waits).range.end
                    - marker->time);
  add_trigger (facts, item);

  facts->are_details = TRUE;
  if (marker->cpu.track != marker->track)
    add_place (facts, _ ("Submitted by"), marker->cpu);
  add_moment (facts, marker->has_gpu_time ? _ ("GPU time") : _ ("CPU time"), marker->time,
              marker->track);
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

/* Adds a log line's category and source. The line is looked up again, since the strings of
 * @selected may point into an older snapshot that a flight recorder has freed. */
static void
add_log_origin (Facts *facts, const FnlLogLine *selected)
{
  FnlRange moment = { selected->time, selected->time + 1 };

  FNL_FOR_RANGE (FnlLogLine, line, &facts->session->log, moment)
    if (line->text == selected->text)
      {
        add (facts, _ ("Category"), line->category);
        fnl_facts_add_source (facts->list, line->file, line->line, facts->are_details);
        return;
      }
}

static void
add_thread_item (Facts *facts, const FnlItem *item, FnlRange range)
{
  if (item->kind == FNL_ITEM_CALL)
    fnl_facts_add_call_figures (facts->list, item, facts->session);
  else
    add_length (facts, _ ("Length"), fnl_range_length (range));

  add_trigger (facts, item);
  if (item->kind == FNL_ITEM_CALL)
    fnl_facts_add_call_place (facts->list, item, facts->session);

  facts->are_details = TRUE;
  add_moment (facts, _ ("Start"), range.start, item->track);
  fnl_facts_add_stack (facts->list, item, range, facts->session);
}

GArray *
fnl_item_list_facts (const FnlItem *item, const FnlSession *session, const FnlWordPattern *waits)
{
  Facts facts = { session, waits, fnl_facts_new () };
  FnlRange range;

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
    case FNL_ITEM_STALL:
      add_length (&facts, _ ("Length"), fnl_range_length (range));
      add_trigger (&facts, item);
      if (item->kind == FNL_ITEM_GPU_WORK)
        add_submit (&facts, &item->work);
      if (item->kind == FNL_ITEM_GPU_WORK && item->work.frame != FNL_FRAME_NONE)
        take (&facts, _ ("Frame"), g_strdup_printf ("%" G_GINT64_FORMAT, item->work.frame));
      facts.are_details = TRUE;
      add_moment (&facts, _ ("Start"), range.start, item->track);
      break;
    case FNL_ITEM_FENCE:
      add_fence (&facts, item);
      break;
    case FNL_ITEM_TASK:
      add_task (&facts, item);
      break;
    case FNL_ITEM_STRETCH:
    case FNL_ITEM_CALL:
      add_thread_item (&facts, item, range);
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
    case FNL_ITEM_STALL:
      return g_strdup (_ ("Queue stall"));
    case FNL_ITEM_FENCE:
      value = dup_fence_value (&item->fence, session);
      return item->fence.operation == FNL_FENCE_SIGNAL ? g_strdup_printf (_ ("Signal %s"), value)
                                                       : g_strdup_printf (_ ("Wait for %s"), value);
    case FNL_ITEM_TASK:
      return dup_task_title (fnl_tasks_get (&session->tasks, item->task));
    case FNL_ITEM_STRETCH:
    case FNL_ITEM_CALL:
      return fnl_thread_item_dup_title (item, range, session);
    default:
      return g_strdup ("");
    }
}
