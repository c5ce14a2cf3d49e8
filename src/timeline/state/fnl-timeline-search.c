#include "config.h"

/* Runs searches and highlights off the main thread. */

#include "fnl-filter.h"
#include "fnl-low-priority.h"
#include "fnl-timeline-private.h"

typedef struct
{
  FnlSession *session;
  char *text;
  FnlTimerId timer;
} Job;

static void
job_free (gpointer data)
{
  Job *job = data;

  fnl_session_unref (job->session);
  g_free (job->text);
  g_free (job);
}

static void
run_job (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  const Job *job = data;

  g_task_return_pointer (task, fnl_matches_new (job->session, job->text, job->timer, cancellable),
                         (GDestroyNotify) fnl_matches_free);
}

static void
on_job_done (GObject *source, GAsyncResult *result, gpointer data)
{
  FnlTimeline *self = FNL_TIMELINE (source);
  FnlMatches *matches = g_task_propagate_pointer (G_TASK (result), NULL);
  int step = self->pending_match_step;

  if (matches == NULL)
    return;

  g_clear_object (&self->matches_job);
  g_clear_pointer (&self->matches, fnl_matches_free);
  self->matches = matches;
  self->matches_are_current = TRUE;
  self->pending_match_step = 0;
  fnl_timeline_emit (self, FNL_CHANGE_HIGHLIGHT);
  if (step != 0)
    fnl_timeline_step_match (self, step > 0);

  /* While a trace grows, its next snapshot starts the next search. */
  if (self->session->is_complete && fnl_matches_get_session (matches) != self->session)
    fnl_timeline_update_matches (self, FALSE);
}

void
fnl_timeline_update_matches (FnlTimeline *self, gboolean is_new)
{
  g_autoptr (FnlFilter) filter = fnl_filter_new (self->search);
  g_autoptr (GTask) task = NULL;
  Job *job;

  if (!is_new && self->matches_job != NULL)
    return;

  g_cancellable_cancel (self->matches_job);
  g_clear_object (&self->matches_job);
  if (is_new)
    {
      self->matches_are_current = FALSE;
      self->pending_match_step = 0;
    }

  if (self->session == NULL || (filter == NULL && self->highlighted == FNL_ID_NONE))
    {
      g_clear_pointer (&self->matches, fnl_matches_free);
      return;
    }

  job = g_new (Job, 1);
  *job =
      (Job){ fnl_session_ref (self->session),
             self->highlighted == FNL_ID_NONE ? g_strdup (self->search) : NULL, self->highlighted };
  self->matches_job = g_cancellable_new ();
  task = g_task_new (self, self->matches_job, on_job_done, NULL);
  g_task_set_task_data (task, job, job_free);
  fnl_run_at_low_priority (task, run_job);
}

void
fnl_timeline_highlight_timer (FnlTimeline *self, FnlTimerId timer)
{
  timer = self->session != NULL && timer < self->session->timers.end
              ? fnl_session_get_timer (self->session, timer)->canonical
              : FNL_ID_NONE;
  if (timer == self->highlighted)
    return;

  self->highlighted = timer;
  fnl_timeline_update_matches (self, TRUE);
  fnl_timeline_emit (self, FNL_CHANGE_HIGHLIGHT);
}

FnlTimerId
fnl_timeline_get_highlighted_timer (FnlTimeline *self)
{
  return self->highlighted;
}

gboolean
fnl_timeline_get_match_count (FnlTimeline *self, guint64 *count)
{
  g_autoptr (GArray) tracks = NULL;

  if (!self->matches_are_current)
    return FALSE;

  tracks = fnl_timeline_list_visible_tracks (self);
  *count = fnl_matches_count (self->matches, tracks);

  return TRUE;
}

void
fnl_timeline_step_match (FnlTimeline *self, gboolean forward)
{
  g_autoptr (GArray) tracks = NULL;
  FnlRange view = fnl_timeline_get_view (self);

  if (!self->matches_are_current)
    {
      self->pending_match_step = forward ? 1 : -1;
      return;
    }

  tracks = fnl_timeline_list_visible_tracks (self);
  fnl_timeline_go_to_span (self,
                           fnl_matches_step (self->matches, tracks,
                                             fnl_item_find_span (&self->selection, self->session),
                                             forward ? view.start : view.end, forward));
}
