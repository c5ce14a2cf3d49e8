#include "config.h"

/* Keeps the arrows, and the strip with the selected task's stages, in step with the selection. */

#include <glib/gi18n-lib.h>

#include "fnl-basics.h"
#include "fnl-timeline-private.h"
#include "fnl-waits.h"

/* With more tasks, flows or waits than this, the arrows are worked out off the main thread. */
#define MAX_QUICK_SIZE 20000
#define MAX_NAMED_TRACKS 3

typedef struct
{
  FnlSession *session;
  FnlItem item;
  FnlTaskSwitches switches;
  char *wait_pattern;
  FnlLinks *links;
} Job;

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
  gboolean has_task = self->scene.session != NULL
                      && fnl_tasks_has (&self->scene.session->tasks, self->scene.links->task);
  FnlTask task = has_task ? fnl_tasks_get (&self->scene.session->tasks, self->scene.links->task)
                          : fnl_task_make_empty ();
  FnlItem item = { FNL_ITEM_TASK, FNL_ID_NONE, .task = self->scene.links->task };
  g_autofree char *title = has_task ? fnl_item_dup_title (&item, self->scene.session) : NULL;
  FnlStep steps[G_N_ELEMENTS (stretches)];
  guint n_steps = 0;

  for (guint from = 0, to = 1; to < FNL_N_TASK_STAGES; to++)
    {
      if (task.times[to] == FNL_TIME_NONE)
        continue;

      if (task.times[from] != FNL_TIME_NONE && task.times[to] >= task.times[from])
        steps[n_steps++] = (FnlStep){ { task.times[from], task.times[to] },
                                      stretches[from].state,
                                      _ (stretches[from].label),
                                      item };
      from = to;
    }
  fnl_timeline_set_steps (self, &self->task_strip, title, steps, n_steps);
}

static void
mark_linked_strips (FnlTimeline *self, const FnlLinks *links)
{
  FNL_ARRAY_FOREACH (const FnlLink, link, links->links)
    {
      fnl_scene_get_track_strip (&self->scene, link->from.track)->has_link = TRUE;
      fnl_scene_get_track_strip (&self->scene, link->to.track)->has_link = TRUE;
    }
}

/* Replaces the arrows of the selection. Returns whether the tracks have to be painted again. */
static gboolean
set_links (FnlTimeline *self, FnlLinks *links)
{
  gboolean had_any =
      self->scene.links != NULL && (self->scene.links->links->len > 0 || self->task_strip != NULL);

  g_clear_pointer (&self->scene.links, fnl_links_free);
  self->scene.links = links;

  FNL_PTR_ARRAY_FOREACH (FnlStrip, strip, self->scene.by_id[FNL_STRIP_TRACK])
    strip->has_link = FALSE;
  mark_linked_strips (self, links);
  mark_linked_strips (self, self->scene.trail_links);
  show_task_stages (self);

  return had_any || links->links->len > 0 || self->task_strip != NULL;
}

static FnlTaskSwitches
get_task_switches (FnlTimeline *self)
{
  FnlTaskSwitches switches = 0;

  for (guint i = FNL_SWITCH_FIRST_TASK; i < FNL_N_SWITCHES; i++)
    switches |= self->scene.switches[i] << (i - FNL_SWITCH_FIRST_TASK);

  return switches;
}

static gpointer
prepare_job (gpointer owner)
{
  FnlTimeline *self = owner;
  Job job = { fnl_session_ref (self->scene.session), self->scene.item, get_task_switches (self),
              g_strdup (self->scene.wait_pattern) };

  return g_memdup2 (&job, sizeof job);
}

static void
run_job (gpointer data, GCancellable *cancellable)
{
  Job *job = data;
  g_autoptr (FnlWordPattern) waits = fnl_wait_names_new (job->session, job->wait_pattern);

  job->links = fnl_links_new (job->session, &job->item, job->switches, waits);
}

static void
finish_job (gpointer owner, gpointer job)
{
  gboolean needs_layout = set_links (owner, g_steal_pointer (&((Job *) job)->links));

  fnl_timeline_emit (owner, needs_layout ? FNL_CHANGE_LAYOUT : FNL_CHANGE_OVERLAY);
}

static void
free_job (gpointer data)
{
  g_autofree Job *job = data;

  g_clear_pointer (&job->links, fnl_links_free);
  fnl_session_unref (job->session);
  g_free (job->wait_pattern);
}

const FnlWorkerFuncs fnl_timeline_links_job = { prepare_job, run_job, finish_job, free_job };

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
  const FnlItem *item = &self->scene.item;
  FnlLinks *links = NULL;

  if (is_new)
    {
      fnl_worker_cancel (self->links_worker);
      self->scene.chosen_link = FNL_NO_LINK;
    }

  if (item->kind != FNL_ITEM_NONE && is_quick (self->scene.session, item)
      && !fnl_worker_is_busy (self->links_worker))
    links = fnl_links_new (self->scene.session, item, get_task_switches (self),
                           fnl_scene_get_wait_names (&self->scene));
  else if (item->kind != FNL_ITEM_NONE)
    fnl_worker_queue (self->links_worker);

  /* Remove the previous selection's arrows at once, even if the new ones are not ready. */
  if ((links != NULL || is_new) && set_links (self, links ?: fnl_links_new_for_arrows (NULL, 0)))
    self->scene.layout.is_valid = FALSE;
}

static GPtrArray *
list_hidden_linked_strips (FnlTimeline *self)
{
  GPtrArray *hidden = g_ptr_array_new ();

  FNL_PTR_ARRAY_FOREACH (FnlStrip, strip, self->scene.strips)
    if (strip->has_link && !fnl_scene_wants_strip (&self->scene, strip))
      g_ptr_array_add (hidden, strip);

  return hidden;
}

char *
fnl_timeline_dup_link_notice (FnlTimeline *self, gboolean *has_hidden_tracks)
{
  g_autoptr (GPtrArray) hidden = list_hidden_linked_strips (self);
  g_autoptr (GPtrArray) names = g_ptr_array_new_null_terminated (1, NULL, TRUE);
  g_autofree char *list = NULL;
  g_autoptr (GString) notice = g_string_new (NULL);
  guint n_left_out = MIN (self->scene.links->n_left_out, G_MAXUINT);

  for (guint i = 0; i < MIN (hidden->len, MAX_NAMED_TRACKS); i++)
    g_ptr_array_add (names, (char *) ((FnlStrip *) g_ptr_array_index (hidden, i))->name);
  list = fnl_names_join (names, hidden->len);

  if (hidden->len > 0)
    g_string_append_printf (notice,
                            g_dngettext (GETTEXT_PACKAGE, "Arrows end on a hidden track: %s.",
                                         "Arrows end on hidden tracks: %s.", hidden->len),
                            list);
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

  FNL_PTR_ARRAY_FOREACH (FnlStrip, strip, hidden)
    fnl_timeline_unhide_strip (self, strip);
}
