#include "config.h"

#include "fnl-plot-set.h"

#include "fnl-worker.h"

typedef struct
{
  char *key;
  GVariant *subject;
  gboolean was_shown;
} Plot;

struct _FnlPlotSet
{
  const FnlPlotFuncs *funcs;
  FnlPanel *panel;
  FnlWorker *worker;
  GArray *plots;
  guint choice;
};

typedef struct
{
  const FnlPlotFuncs *funcs;
  FnlSession *session;
  GPtrArray *subjects;
  guint choice;
  gpointer result;
} Job;

static void
plot_clear (gpointer data)
{
  Plot *plot = data;

  g_free (plot->key);
  g_variant_unref (plot->subject);
}

static Plot *
get_plot (FnlPlotSet *self, guint index)
{
  return &g_array_index (self->plots, Plot, index);
}

static void
remove_plot (FnlPlotSet *self, guint index)
{
  g_autofree char *key = g_steal_pointer (&get_plot (self, index)->key);

  g_array_remove_index (self->plots, index);
  fnl_timeline_remove_plot (fnl_panel_get_timeline (self->panel), key);
}

/* The user can also remove a plot on the timeline itself, and then it must not come back. */
static void
forget_removed (FnlPlotSet *self)
{
  for (guint i = self->plots->len; i-- > 0;)
    if (get_plot (self, i)->was_shown
        && !fnl_timeline_has_plot (fnl_panel_get_timeline (self->panel), get_plot (self, i)->key))
      g_array_remove_index (self->plots, i);
}

static gpointer
prepare_job (gpointer owner)
{
  FnlPlotSet *self = owner;
  Job *job;

  forget_removed (self);
  if (self->plots->len == 0)
    return NULL;

  job = g_new (Job, 1);
  *job = (Job){ self->funcs,
                fnl_session_ref (fnl_document_get_session (fnl_panel_get_document (self->panel))),
                g_ptr_array_new_with_free_func ((GDestroyNotify) g_variant_unref), self->choice };
  for (guint i = 0; i < self->plots->len; i++)
    g_ptr_array_add (job->subjects, g_variant_ref (get_plot (self, i)->subject));

  return job;
}

static void
run_job (gpointer data, GCancellable *cancellable)
{
  Job *job = data;

  job->result = job->funcs->compute (job->session, job->subjects, job->choice, cancellable);
}

static void
finish_job (gpointer owner, gpointer data)
{
  FnlPlotSet *self = owner;
  Job *job = data;

  forget_removed (self);
  for (guint i = 0; job->result != NULL && i < self->plots->len; i++)
    {
      Plot *plot = get_plot (self, i);
      guint index;

      if (g_ptr_array_find (job->subjects, plot->subject, &index))
        {
          plot->was_shown = TRUE;
          self->funcs->show (fnl_panel_get_timeline (self->panel), plot->key, plot->subject,
                             job->result, index);
        }
    }
}

static void
free_job (gpointer data)
{
  Job *job = data;

  g_clear_pointer (&job->result, job->funcs->free_result);
  g_ptr_array_unref (job->subjects);
  fnl_session_unref (job->session);
  g_free (job);
}

static void
on_timeline_changed (FnlPlotSet *self, FnlTimelineChange change)
{
  if ((change & FNL_CHANGE_SESSION) == 0)
    return;

  for (guint i = self->plots->len; self->funcs->is_lost != NULL && i-- > 0;)
    if (self->funcs->is_lost (fnl_panel_get_timeline (self->panel), get_plot (self, i)->subject))
      remove_plot (self, i);

  if (self->plots->len > 0)
    fnl_worker_queue (self->worker);
}

static void
on_reset (FnlPlotSet *self)
{
  g_array_set_size (self->plots, 0);
  fnl_worker_cancel (self->worker);
  self->choice = 0;
}

static void
plot_set_free (gpointer data)
{
  FnlPlotSet *self = data;

  fnl_worker_free (self->worker);
  g_array_unref (self->plots);
  g_free (self);
}

FnlPlotSet *
fnl_plot_set_new (FnlPanel *panel, const FnlPlotFuncs *funcs)
{
  static const FnlWorkerFuncs worker_funcs = { prepare_job, run_job, finish_job, free_job };
  FnlPlotSet *self = g_new0 (FnlPlotSet, 1);

  self->funcs = funcs;
  self->panel = panel;
  self->worker = fnl_worker_new (&worker_funcs, self);
  self->plots = g_array_new (FALSE, FALSE, sizeof (Plot));
  g_array_set_clear_func (self->plots, plot_clear);
  g_signal_connect_swapped (panel, "timeline-changed", G_CALLBACK (on_timeline_changed), self);
  g_signal_connect_swapped (panel, "reset", G_CALLBACK (on_reset), self);
  g_object_set_data_full (G_OBJECT (panel), "plot-set", self, plot_set_free);

  return self;
}

void
fnl_plot_set_toggle (FnlPlotSet *self, const char *key, GVariant *subject)
{
  g_autoptr (GVariant) owned = g_variant_ref_sink (subject);

  forget_removed (self);
  for (guint i = 0; i < self->plots->len; i++)
    if (g_str_equal (get_plot (self, i)->key, key))
      {
        remove_plot (self, i);
        return;
      }

  g_array_append_vals (self->plots, &(Plot){ g_strdup (key), g_steal_pointer (&owned) }, 1);
  fnl_worker_restart (self->worker);
}

void
fnl_plot_set_choose (FnlPlotSet *self, guint choice)
{
  self->choice = choice;
  fnl_worker_restart (self->worker);
}
