#include "config.h"

#include "fnl-timer-plots.h"

#include <glib/gi18n-lib.h>

#include "timers/fnl-timer-plot.h"

/* The GVariant type that describes a plot: FnlTimerId, FnlQueryMode, and the timer's FnlTrackKind
 * and name. The last two find the timer again when a saved view is restored. */
#define SUBJECT "(uuus)"
#define KEY "timer-%u"

static gpointer
compute (FnlSession *session, const GPtrArray *subjects, guint choice, GCancellable *cancellable)
{
  GArray *series = g_array_new (FALSE, TRUE, sizeof (FnlCounter));

  g_array_set_clear_func (series, (GDestroyNotify) fnl_counter_clear);
  g_array_set_size (series, subjects->len);
  for (guint i = 0; i < subjects->len; i++)
    {
      guint32 timer, mode;

      g_variant_get (subjects->pdata[i], SUBJECT, &timer, &mode, NULL, NULL);
      fnl_timer_plot_init (&g_array_index (series, FnlCounter, i), session,
                           &(FnlQuery){ .range = FNL_RANGE_ALL, .mode = mode }, timer, cancellable,
                           NULL);
    }

  return series;
}

static void
show (FnlTimeline *timeline, const char *key, GVariant *subject, gpointer result, guint index)
{
  const FnlCounter *series = &g_array_index ((GArray *) result, FnlCounter, index);
  /* Translators: %s is the name of a timer */
  g_autofree char *title = g_strdup_printf (_ ("%s per frame"), series->name);

  fnl_timeline_set_plot (timeline, key, title, series, 1, 0);
}

static gboolean
is_lost (FnlTimeline *timeline, GVariant *subject)
{
  guint32 timer;

  g_variant_get (subject, SUBJECT, &timer, NULL, NULL, NULL);

  return fnl_selection_has_lost_timer (fnl_timeline_get_selection (timeline), timer);
}

static GVariant *
subject_new (const FnlSession *session, FnlTimerId id, FnlQueryMode mode)
{
  const FnlTimer *timer = fnl_session_get_timer (session, id);

  return g_variant_new (SUBJECT, id, mode, timer->kind, timer->name);
}

static char *
revive (const FnlSession *session, GVariant **subject)
{
  g_autofree char *name = NULL;
  guint32 mode, kind;
  FnlTimerId timer;

  g_variant_get (*subject, SUBJECT, NULL, &mode, &kind, &name);
  if (mode > FNL_PER_GPU_FRAME
      || (timer = fnl_session_find_timer (session, kind, name)) == FNL_ID_NONE)
    return NULL;

  g_variant_unref (*subject);
  *subject = g_variant_ref_sink (subject_new (session, timer, mode));

  return g_strdup_printf (KEY, timer);
}

FnlPlotSet *
fnl_timer_plots_new (FnlPanel *panel)
{
  static const FnlPlotFuncs funcs = {
    "timer-plots", SUBJECT, revive, compute, (GDestroyNotify) g_array_unref, show, is_lost
  };

  return fnl_plot_set_new (panel, &funcs);
}

void
fnl_timer_plots_toggle (FnlPlotSet *plots,
                        const FnlSession *session,
                        FnlTimerId timer,
                        FnlQueryMode mode)
{
  g_autofree char *key = g_strdup_printf (KEY, timer);

  fnl_plot_set_toggle (plots, key, subject_new (session, timer, mode));
}
