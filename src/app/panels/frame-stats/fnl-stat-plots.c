#include "config.h"

#include "fnl-stat-plots.h"

#include "fnl-worker.h"

typedef struct
{
  GStrv patterns;
  gboolean is_stacked;
  gboolean was_shown;
} Plot;

struct _FnlStatPlots
{
  FnlTimeline *timeline;
  FnlWorker *worker;
  GHashTable *plots; /* by their keys on the timeline */
  guint capture;
};

typedef struct
{
  FnlSession *session;
  guint capture;
  FnlStatSheet *sheet;
} Job;

static gboolean
matches (const char *name, const char *const *patterns)
{
  for (; *patterns != NULL; patterns++)
    if (g_str_has_suffix (*patterns, "/") ? g_str_has_prefix (name, *patterns)
                                          : g_str_equal (name, *patterns))
      return TRUE;

  return FALSE;
}

GArray *
fnl_stat_sheet_list_matches (const FnlStatSheet *sheet, const char *const *patterns)
{
  GArray *indices = g_array_new (FALSE, FALSE, sizeof (guint));

  for (guint i = 0; i < sheet->n_series; i++)
    if (patterns == NULL || matches (sheet->series[i].counter.name, patterns))
      g_array_append_val (indices, i);

  return indices;
}

static char *
dup_key (const char *const *patterns, gboolean is_stacked)
{
  g_autofree char *joined = g_strjoinv (",", (char **) patterns);

  return g_strconcat (is_stacked ? "stacked-stats:" : "stats:", joined, NULL);
}

static char *
dup_title (const Plot *plot)
{
  GString *title = g_string_new (NULL);

  for (char **pattern = plot->patterns; *pattern != NULL; pattern++)
    g_string_append_printf (title, "%s%s%s", pattern > plot->patterns ? ", " : "", *pattern,
                            g_str_has_suffix (*pattern, "/") ? "*" : "");

  return g_string_free (title, FALSE);
}

static void
free_plot (gpointer data)
{
  g_strfreev (((Plot *) data)->patterns);
  g_free (data);
}

/* The timeline has its own way to remove a plot. */
static gboolean
was_removed (gpointer key, gpointer plot, gpointer timeline)
{
  return ((const Plot *) plot)->was_shown && !fnl_timeline_has_plot (timeline, key);
}

static void
show_plot (FnlStatPlots *self, const char *key, Plot *plot, const FnlStatSheet *sheet)
{
  g_autoptr (GArray) indices =
      fnl_stat_sheet_list_matches (sheet, (const char *const *) plot->patterns);
  g_autofree FnlCounter *counters = g_new (FnlCounter, indices->len + 1);
  g_autofree char *title = dup_title (plot);
  FnlUnit unit = FNL_UNIT_NONE;

  /* Views that own nothing, so their unit can give way when the series disagree. */
  for (guint i = 0; i < indices->len; i++)
    {
      counters[i] = sheet->series[g_array_index (indices, guint, i)].counter;
      unit = i == 0 || counters[i].unit == unit ? counters[i].unit : FNL_UNIT_NONE;
    }
  for (guint i = 0; i < indices->len; i++)
    counters[i].unit = unit;

  fnl_timeline_set_plot (self->timeline, key, title, counters, indices->len,
                         !plot->is_stacked               ? 0
                         : unit == FNL_UNIT_MILLISECONDS ? FNL_PLOT_STACKED | FNL_PLOT_BUDGET
                                                         : FNL_PLOT_STACKED);
  plot->was_shown = TRUE;
}

static gpointer
prepare_job (gpointer owner)
{
  FnlStatPlots *self = owner;

  g_hash_table_foreach_remove (self->plots, was_removed, self->timeline);
  if (g_hash_table_size (self->plots) == 0)
    return NULL;

  return g_memdup2 (
      &(Job){ fnl_session_ref (fnl_timeline_get_session (self->timeline)), self->capture },
      sizeof (Job));
}

static void
run_job (gpointer data, GCancellable *cancellable)
{
  Job *job = data;

  job->sheet = fnl_stat_sheet_new (job->session, job->capture, cancellable, NULL);
}

static void
finish_job (gpointer owner, gpointer data)
{
  FnlStatPlots *self = owner;
  GHashTableIter iter;
  gpointer key, plot;

  g_hash_table_foreach_remove (self->plots, was_removed, self->timeline);

  /* The panel says why there is none. */
  if (((Job *) data)->sheet == NULL)
    return;

  for (g_hash_table_iter_init (&iter, self->plots); g_hash_table_iter_next (&iter, &key, &plot);)
    show_plot (self, key, plot, ((Job *) data)->sheet);
}

static void
free_job (gpointer data)
{
  Job *job = data;

  g_clear_pointer (&job->sheet, fnl_stat_sheet_unref);
  fnl_session_unref (job->session);
  g_free (job);
}

static void
on_timeline_changed (FnlStatPlots *self, FnlTimelineChange change)
{
  if ((change & FNL_CHANGE_SESSION) && g_hash_table_size (self->plots) > 0)
    fnl_worker_queue (self->worker);
}

FnlStatPlots *
fnl_stat_plots_new (FnlTimeline *timeline)
{
  static const FnlWorkerFuncs funcs = { prepare_job, run_job, finish_job, free_job };
  FnlStatPlots *self = g_new0 (FnlStatPlots, 1);

  self->timeline = g_object_ref (timeline);
  self->worker = fnl_worker_new (&funcs, self);
  self->plots = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, free_plot);
  g_signal_connect_swapped (timeline, "changed", G_CALLBACK (on_timeline_changed), self);

  return self;
}

void
fnl_stat_plots_free (FnlStatPlots *self)
{
  g_signal_handlers_disconnect_by_data (self->timeline, self);
  g_object_unref (self->timeline);
  fnl_worker_free (self->worker);
  g_hash_table_unref (self->plots);
  g_free (self);
}

void
fnl_stat_plots_set_capture (FnlStatPlots *self, guint capture)
{
  self->capture = capture;
  fnl_worker_restart (self->worker);
}

gboolean
fnl_stat_plots_has (FnlStatPlots *self, const char *const *patterns, gboolean is_stacked)
{
  g_autofree char *key = dup_key (patterns, is_stacked);

  return fnl_timeline_has_plot (self->timeline, key);
}

void
fnl_stat_plots_toggle (FnlStatPlots *self, const char *const *patterns, gboolean is_stacked)
{
  g_autofree char *key = dup_key (patterns, is_stacked);

  g_hash_table_foreach_remove (self->plots, was_removed, self->timeline);

  if (g_hash_table_remove (self->plots, key))
    {
      fnl_timeline_remove_plot (self->timeline, key);
      return;
    }

  g_hash_table_insert (
      self->plots, g_steal_pointer (&key),
      g_memdup2 (&(Plot){ g_strdupv ((char **) patterns), is_stacked }, sizeof (Plot)));
  fnl_worker_restart (self->worker);
}

void
fnl_stat_plots_reset (FnlStatPlots *self)
{
  g_hash_table_remove_all (self->plots);
  fnl_worker_cancel (self->worker);
  self->capture = 0;
}
