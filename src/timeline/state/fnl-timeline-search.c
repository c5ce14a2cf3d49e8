#include "config.h"

/* Runs searches and highlights off the main thread. */

#include "fnl-timeline-private.h"
#include "instances/fnl-span-search.h"

typedef struct
{
  FnlSession *session;
  char *text;
  FnlTimerId timer;
  FnlMatches *matches;
} Job;

static gpointer
prepare_job (gpointer owner)
{
  FnlTimeline *self = owner;
  Job job = { fnl_session_ref (self->scene.session),
              self->highlighted == FNL_ID_NONE ? g_strdup (self->search) : NULL,
              self->highlighted };

  return g_memdup2 (&job, sizeof job);
}

static void
run_job (gpointer data, GCancellable *cancellable)
{
  Job *job = data;

  job->matches = fnl_matches_new (job->session, job->text, job->timer, cancellable);
}

static void
finish_job (gpointer owner, gpointer job)
{
  FnlTimeline *self = owner;
  int step = self->pending_match_step;

  g_clear_pointer (&self->scene.matches, fnl_matches_free);
  self->scene.matches = g_steal_pointer (&((Job *) job)->matches);
  self->matches_are_current = TRUE;
  self->pending_match_step = 0;
  fnl_timeline_emit (self, FNL_CHANGE_HIGHLIGHT);
  if (step != 0)
    fnl_timeline_step_match (self, step > 0);
}

static void
free_job (gpointer data)
{
  g_autofree Job *job = data;

  g_clear_pointer (&job->matches, fnl_matches_free);
  fnl_session_unref (job->session);
  g_free (job->text);
}

const FnlWorkerFuncs fnl_timeline_search_job = { prepare_job, run_job, finish_job, free_job };

void
fnl_timeline_update_matches (FnlTimeline *self, gboolean is_new)
{
  g_autoptr (FnlSpanSearch) search = fnl_span_search_new (self->search);

  if (is_new)
    {
      fnl_worker_cancel (self->search_worker);
      self->matches_are_current = FALSE;
      self->pending_match_step = 0;
    }

  if (self->scene.session != NULL && (search != NULL || self->highlighted != FNL_ID_NONE))
    fnl_worker_queue (self->search_worker);
  else
    g_clear_pointer (&self->scene.matches, fnl_matches_free);
}

void
fnl_timeline_highlight_timer (FnlTimeline *self, FnlTimerId timer)
{
  timer = self->scene.session != NULL && timer < self->scene.session->timers.end
              ? fnl_session_get_timer (self->scene.session, timer)->canonical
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
fnl_timeline_get_match_count (FnlTimeline *self, guint64 *count, guint64 *selected)
{
  g_autoptr (GArray) tracks = NULL;

  if (!self->matches_are_current)
    return FALSE;

  tracks = fnl_selection_list_tracks (self->selection);
  *count = fnl_matches_count (self->scene.matches, tracks);
  *selected = fnl_matches_get_number (self->scene.matches, tracks, &self->scene.item);

  return TRUE;
}

void
fnl_timeline_step_match (FnlTimeline *self, gboolean forward)
{
  g_autoptr (GArray) tracks = NULL;
  FnlRange view = fnl_timeline_get_view (self);
  FnlItem match;

  if (!self->matches_are_current)
    {
      self->pending_match_step = forward ? 1 : -1;
      fnl_timeline_emit (self, FNL_CHANGE_HIGHLIGHT);
      return;
    }

  tracks = fnl_selection_list_tracks (self->selection);
  match = fnl_matches_step (self->scene.matches, tracks, &self->scene.item,
                            forward ? view.start : view.end, forward);
  fnl_timeline_go_to (self, &match);
}

gboolean
fnl_timeline_is_awaiting_match (FnlTimeline *self)
{
  return self->pending_match_step != 0 && fnl_worker_is_busy (self->search_worker);
}
