#include "config.h"

#include "fnl-timer-plots.h"

#include <glib/gi18n-lib.h>

#include "fnl-worker.h"
#include "timers/fnl-timer-plot.h"

typedef struct
{
  char key[24];
  FnlTimerId timer;
  FnlQueryMode mode;
  gboolean was_shown;
} Plot;

struct _FnlTimerPlots
{
  FnlTimeline *timeline;
  FnlWorker *worker;
  GArray *plots;
};

typedef struct
{
  FnlSession *session;
  GArray *plots;
  GArray *series; /* FnlCounter, one for each plot */
} Job;

/* The timeline has its own way to remove a plot. */
static void
forget_removed (FnlTimerPlots *self)
{
  for (guint i = self->plots->len; i-- > 0;)
    {
      const Plot *plot = &g_array_index (self->plots, Plot, i);

      if (plot->was_shown && !fnl_timeline_has_plot (self->timeline, plot->key))
        g_array_remove_index (self->plots, i);
    }
}

static Plot *
find_plot (FnlTimerPlots *self, FnlTimerId timer)
{
  for (guint i = 0; i < self->plots->len; i++)
    if (g_array_index (self->plots, Plot, i).timer == timer)
      return &g_array_index (self->plots, Plot, i);

  return NULL;
}

static gpointer
prepare_job (gpointer owner)
{
  FnlTimerPlots *self = owner;
  Job *job;

  forget_removed (self);
  if (self->plots->len == 0)
    return NULL;

  job = g_new (Job, 1);
  job->session = fnl_session_ref (fnl_timeline_get_session (self->timeline));
  job->plots = g_array_copy (self->plots);
  job->series = g_array_new (FALSE, TRUE, sizeof (FnlCounter));
  g_array_set_clear_func (job->series, (GDestroyNotify) fnl_counter_clear);
  g_array_set_size (job->series, job->plots->len);

  return job;
}

static void
run_job (gpointer data, GCancellable *cancellable)
{
  Job *job = data;

  for (guint i = 0; i < job->plots->len; i++)
    {
      const Plot *plot = &g_array_index (job->plots, Plot, i);

      fnl_timer_plot_init (&g_array_index (job->series, FnlCounter, i), job->session,
                           &(FnlQuery){ .range = FNL_RANGE_ALL, .mode = plot->mode }, plot->timer,
                           cancellable, NULL);
    }
}

static void
finish_job (gpointer owner, gpointer data)
{
  FnlTimerPlots *self = owner;
  Job *job = data;

  forget_removed (self);

  for (guint i = 0; i < job->plots->len; i++)
    {
      const FnlCounter *series = &g_array_index (job->series, FnlCounter, i);
      Plot *plot = find_plot (self, g_array_index (job->plots, Plot, i).timer);
      /* Translators: %s is the name of a timer */
      g_autofree char *title = g_strdup_printf (_ ("%s per frame"), series->name);

      if (plot != NULL)
        {
          plot->was_shown = TRUE;
          fnl_timeline_set_plot (self->timeline, plot->key, title, series, 1, 0);
        }
    }
}

static void
free_job (gpointer data)
{
  Job *job = data;

  g_array_unref (job->series);
  g_array_unref (job->plots);
  fnl_session_unref (job->session);
  g_free (job);
}

static void
on_timeline_changed (FnlTimerPlots *self, FnlTimelineChange change)
{
  if ((change & FNL_CHANGE_SESSION) == 0)
    return;

  for (guint i = self->plots->len; i-- > 0;)
    {
      Plot plot = g_array_index (self->plots, Plot, i);

      if (fnl_selection_has_lost_timer (fnl_timeline_get_selection (self->timeline), plot.timer))
        {
          g_array_remove_index (self->plots, i);
          fnl_timeline_remove_plot (self->timeline, plot.key);
        }
    }

  if (self->plots->len > 0)
    fnl_worker_queue (self->worker);
}

FnlTimerPlots *
fnl_timer_plots_new (FnlTimeline *timeline)
{
  static const FnlWorkerFuncs funcs = { prepare_job, run_job, finish_job, free_job };
  FnlTimerPlots *self = g_new (FnlTimerPlots, 1);

  self->timeline = g_object_ref (timeline);
  self->worker = fnl_worker_new (&funcs, self);
  self->plots = g_array_new (FALSE, FALSE, sizeof (Plot));
  g_signal_connect_swapped (timeline, "changed", G_CALLBACK (on_timeline_changed), self);

  return self;
}

void
fnl_timer_plots_free (FnlTimerPlots *self)
{
  g_signal_handlers_disconnect_by_data (self->timeline, self);
  g_object_unref (self->timeline);
  fnl_worker_free (self->worker);
  g_array_unref (self->plots);
  g_free (self);
}

void
fnl_timer_plots_toggle (FnlTimerPlots *self, FnlTimerId timer, FnlQueryMode mode)
{
  Plot added = { .timer = timer, .mode = mode };
  Plot *plot;

  forget_removed (self);
  plot = find_plot (self, timer);

  if (plot != NULL)
    {
      plot->was_shown = TRUE;
      fnl_timeline_remove_plot (self->timeline, plot->key);
      return;
    }

  g_snprintf (added.key, sizeof added.key, "timer-%u", timer);
  g_array_append_val (self->plots, added);
  fnl_worker_restart (self->worker);
}

void
fnl_timer_plots_clear (FnlTimerPlots *self)
{
  g_array_set_size (self->plots, 0);
  fnl_worker_cancel (self->worker);
}
