#include "config.h"

/* Keeps the arrows and the task lane in step with the selection, and follows arrows. */

#include <glib/gi18n-lib.h>

#include "fnl-timeline-private.h"

/* With more tasks, flows or waits than this, the arrows are worked out off the main thread. */
#define MAX_QUICK_SIZE 20000
#define MAX_NAMED_TRACKS 3

typedef struct
{
  FnlSession *session;
  FnlItem item;
  FnlTaskSwitches switches;
} Job;

static void
job_free (gpointer data)
{
  Job *job = data;

  fnl_session_unref (job->session);
  g_free (job);
}

static void
show_task_stages (FnlTimeline *self)
{
  static const struct
  {
    const char *label;
    FnlStepState state;
  } stretches[FNL_N_TASK_STAGES - 1] = {
    { N_ ("Not launched"), FNL_STEP_BLOCKED },
    { N_ ("Waiting for prerequisites"), FNL_STEP_BLOCKED },
    { N_ ("Queued"), FNL_STEP_QUEUED },
    { N_ ("Executing"), FNL_STEP_RUNNING },
    { N_ ("Waiting for nested tasks"), FNL_STEP_BLOCKED },
    { N_ ("Not destroyed"), FNL_STEP_BLOCKED },
  };
  const FnlTask *task =
      self->session != NULL ? fnl_tasks_get (&self->session->tasks, self->links->task) : NULL;
  FnlItem item = { FNL_ITEM_TASK, FNL_ID_NONE, .task = self->links->task };
  g_autofree char *title = task != NULL ? fnl_item_dup_title (&item, self->session) : NULL;
  FnlStep steps[G_N_ELEMENTS (stretches)];
  guint n_steps = 0;

  for (guint from = 0, to = 1; task != NULL && to < FNL_N_TASK_STAGES; to++)
    {
      if (task->times[to] == FNL_TIME_NONE)
        continue;

      if (task->times[from] != FNL_TIME_NONE && task->times[to] >= task->times[from])
        steps[n_steps++] = (FnlStep){ { task->times[from], task->times[to] },
                                      stretches[from].state,
                                      _ (stretches[from].label),
                                      item };
      from = to;
    }
  fnl_timeline_set_steps (self, &self->task_strip, title, steps, n_steps);
}

/* Returns whether the tracks have to be painted again. */
static gboolean
set_links (FnlTimeline *self, FnlLinks *links)
{
  gboolean had_any =
      self->links != NULL && (self->links->links->len > 0 || self->task_strip != NULL);

  g_clear_pointer (&self->links, fnl_links_free);
  self->links = links;

  for (guint i = 0; i < self->track_strips->len; i++)
    fnl_timeline_get_track_strip (self, i)->has_link = FALSE;
  for (guint i = 0; i < links->links->len; i++)
    {
      const FnlLink *link = &g_array_index (links->links, FnlLink, i);

      fnl_timeline_get_track_strip (self, link->from.track)->has_link = TRUE;
      fnl_timeline_get_track_strip (self, link->to.track)->has_link = TRUE;
    }
  show_task_stages (self);

  return had_any || links->links->len > 0 || self->task_strip != NULL;
}

static void
run_job (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  const Job *job = data;

  g_task_return_pointer (task, fnl_links_new (job->session, &job->item, job->switches),
                         (GDestroyNotify) fnl_links_free);
}

static void
on_job_done (GObject *source, GAsyncResult *result, gpointer data)
{
  FnlTimeline *self = FNL_TIMELINE (source);
  FnlLinks *links = g_task_propagate_pointer (G_TASK (result), NULL);

  if (links == NULL)
    return;

  g_clear_object (&self->links_job);
  fnl_timeline_emit (self, set_links (self, links) ? FNL_CHANGE_LAYOUT : FNL_CHANGE_OVERLAY);
}

static gboolean
is_quick (const FnlSession *session, const FnlItem *item)
{
  if (item->kind == FNL_ITEM_FENCE)
    return fnl_paged_array_length (&session->fences[item->fence.fence].waits) <= MAX_QUICK_SIZE;

  return session->tasks.count + fnl_paged_array_length (&session->flows.outgoing) <= MAX_QUICK_SIZE;
}

void
fnl_timeline_update_links (FnlTimeline *self, gboolean is_new)
{
  Job job = { self->session, self->selection };
  g_autoptr (GTask) task = NULL;
  gboolean has_selection = self->selection.kind != FNL_ITEM_NONE;
  FnlLinks *links = NULL;

  if (!is_new && (self->links_job != NULL || !has_selection))
    return;

  g_cancellable_cancel (self->links_job);
  g_clear_object (&self->links_job);
  for (guint i = FNL_SWITCH_FIRST_TASK; i < FNL_N_SWITCHES; i++)
    job.switches |= self->switches[i] << (i - FNL_SWITCH_FIRST_TASK);

  if (has_selection && is_quick (job.session, &job.item))
    links = fnl_links_new (job.session, &job.item, job.switches);
  else if (has_selection)
    {
      self->links_job = g_cancellable_new ();
      task = g_task_new (self, self->links_job, on_job_done, NULL);
      fnl_session_ref (job.session);
      g_task_set_task_data (task, g_memdup2 (&job, sizeof job), job_free);
      g_task_run_in_thread (task, run_job);
    }

  if (is_new)
    self->chosen_link = FNL_NO_LINK;
  if ((links != NULL || is_new)
      && set_links (self, links != NULL ? links : fnl_links_new_for_arrows (NULL, 0)))
    self->layout.is_valid = FALSE;
}

const FnlLinks *
fnl_timeline_get_links (FnlTimeline *self)
{
  return self->links;
}

/* The far end of the link at @index, if it leads from the selection in that direction. */
static const FnlLinkEnd *
get_destination (FnlTimeline *self, guint index, gboolean forward)
{
  const FnlLink *link;
  const FnlLinkEnd *far;

  if (index >= self->links->links->len)
    return NULL;

  link = &g_array_index (self->links->links, FnlLink, index);
  far = forward ? &link->to : &link->from;

  return (forward ? link->from.is_own : link->to.is_own) && !far->is_own
                 && far->item.kind != FNL_ITEM_NONE
             ? far
             : NULL;
}

void
fnl_timeline_follow_link (FnlTimeline *self, gboolean forward)
{
  const FnlLinkEnd *best = get_destination (self, self->chosen_link, forward);
  gboolean is_chosen = best != NULL;
  FnlItem item;

  /* Unless one is chosen: what it waited for longest, or what it let go first. */
  for (guint i = 0; !is_chosen && i < self->links->links->len; i++)
    {
      const FnlLinkEnd *end = get_destination (self, i, forward);

      if (end != NULL
          && (best == NULL || (forward ? end->time < best->time : end->time > best->time)))
        best = end;
    }
  if (best == NULL)
    return;

  item = best->item;
  fnl_timeline_go_to (self, &item);
}

void
fnl_timeline_choose_link (FnlTimeline *self, gboolean forward)
{
  guint n_links = self->links->links->len;

  for (guint i = 1; i <= n_links; i++)
    {
      guint index = (self->chosen_link + i) % n_links;

      if (get_destination (self, index, forward) != NULL)
        {
          self->chosen_link = index;
          fnl_timeline_emit (self, FNL_CHANGE_OVERLAY);
          return;
        }
    }
}

static GPtrArray *
list_hidden_linked_strips (FnlTimeline *self)
{
  GPtrArray *hidden = g_ptr_array_new ();

  for (guint i = 0; i < self->strips->len; i++)
    {
      FnlStrip *strip = g_ptr_array_index (self->strips, i);

      if (strip->has_link && !fnl_timeline_wants_strip (self, strip))
        g_ptr_array_add (hidden, strip);
    }

  return hidden;
}

char *
fnl_timeline_dup_link_notice (FnlTimeline *self, gboolean *has_hidden_tracks)
{
  g_autoptr (GPtrArray) hidden = list_hidden_linked_strips (self);
  g_autoptr (GString) names = g_string_new (NULL);
  g_autoptr (GString) notice = g_string_new (NULL);
  guint n_left_out = MIN (self->links->n_left_out, G_MAXUINT);

  for (guint i = 0; i < MIN (hidden->len, MAX_NAMED_TRACKS); i++)
    g_string_append_printf (names, "%s%s", i > 0 ? ", " : "",
                            fnl_strip_get_name (g_ptr_array_index (hidden, i), self->session));
  if (hidden->len > MAX_NAMED_TRACKS)
    {
      guint rest = hidden->len - MAX_NAMED_TRACKS;
      g_autofree char *listed = g_strdup (names->str);

      g_string_printf (names,
                       g_dngettext (GETTEXT_PACKAGE, "%s and %u other", "%s and %u others", rest),
                       listed, rest);
    }

  if (hidden->len > 0)
    g_string_append_printf (notice,
                            g_dngettext (GETTEXT_PACKAGE, "Arrows end on a hidden track: %s.",
                                         "Arrows end on hidden tracks: %s.", hidden->len),
                            names->str);
  if (hidden->len > 0 && n_left_out > 0)
    g_string_append_c (notice, ' ');
  if (n_left_out > 0)
    g_string_append_printf (notice,
                            g_dngettext (GETTEXT_PACKAGE, "%u more relation is not drawn.",
                                         "%u more relations are not drawn.", n_left_out),
                            n_left_out);

  *has_hidden_tracks = hidden->len > 0;

  return notice->len > 0 ? g_string_free (g_steal_pointer (&notice), FALSE) : NULL;
}

void
fnl_timeline_show_linked_tracks (FnlTimeline *self)
{
  g_autoptr (GPtrArray) hidden = list_hidden_linked_strips (self);

  for (guint i = 0; i < hidden->len; i++)
    fnl_timeline_unhide_strip (self, g_ptr_array_index (hidden, i));
}
