#include "config.h"

#include "fnl-plot-set.h"

#include "fnl-worker.h"

#define DATA_KEY "plot-set"
#define MAX_RESTORED_PLOTS 100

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

/* Forgets the plots that the user has removed on the timeline itself, so that the next update does
 * not add them again. */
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
  *job = (Job){ self->funcs, fnl_session_ref (fnl_panel_get_session (self->panel)),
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

static guint
find_plot (FnlPlotSet *self, const char *key)
{
  guint index = 0;

  forget_removed (self);
  while (index < self->plots->len && !g_str_equal (get_plot (self, index)->key, key))
    index++;

  return index < self->plots->len ? index : G_MAXUINT;
}

static void
add_plot (FnlPlotSet *self, const char *key, GVariant *subject)
{
  g_array_append_vals (self->plots, &(Plot){ g_strdup (key), g_variant_ref (subject) }, 1);
  fnl_worker_restart (self->worker);
}

static void
on_save_view (GObject *panel, GVariantDict *view)
{
  FnlPlotSet *self = g_object_get_data (panel, DATA_KEY);
  GVariantBuilder subjects;

  forget_removed (self);
  g_variant_builder_init (&subjects, G_VARIANT_TYPE ("av"));
  for (guint i = 0; i < self->plots->len; i++)
    g_variant_builder_add (&subjects, "v", get_plot (self, i)->subject);

  g_variant_dict_insert_value (view, self->funcs->name, g_variant_builder_end (&subjects));
}

static void
on_restore_view (GObject *panel, GVariantDict *view)
{
  FnlPlotSet *self = g_object_get_data (panel, DATA_KEY);
  const FnlSession *session = fnl_panel_get_session (panel);
  g_autoptr (GVariant) subjects =
      g_variant_dict_lookup_value (view, self->funcs->name, G_VARIANT_TYPE ("av"));

  for (gsize i = 0;
       subjects != NULL && i < MIN (g_variant_n_children (subjects), MAX_RESTORED_PLOTS); i++)
    {
      g_autoptr (GVariant) subject = NULL;
      g_autofree char *key = NULL;

      g_variant_get_child (subjects, i, "v", &subject);
      if (g_variant_is_of_type (subject, G_VARIANT_TYPE (self->funcs->subject_type))
          && (key = self->funcs->revive (session, &subject)) != NULL
          && find_plot (self, key) == G_MAXUINT)
        add_plot (self, key, subject);
    }
}

static void
on_attached (FnlPanel *panel)
{
  FnlDocument *document = fnl_panel_get_document (panel);

  g_signal_connect_object (document, "save-view", G_CALLBACK (on_save_view), panel,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (document, "restore-view", G_CALLBACK (on_restore_view), panel,
                           G_CONNECT_SWAPPED);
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
  g_signal_connect (panel, "attached", G_CALLBACK (on_attached), NULL);
  g_object_set_data_full (G_OBJECT (panel), DATA_KEY, self, plot_set_free);

  return self;
}

void
fnl_plot_set_toggle (FnlPlotSet *self, const char *key, GVariant *subject)
{
  g_autoptr (GVariant) owned = g_variant_ref_sink (subject);
  guint index = find_plot (self, key);

  if (index != G_MAXUINT)
    remove_plot (self, index);
  else
    add_plot (self, key, owned);
}

void
fnl_plot_set_choose (FnlPlotSet *self, guint choice)
{
  self->choice = choice;
  fnl_worker_restart (self->worker);
}
